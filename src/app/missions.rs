//! What can be done to a stored mission: stop it, delete it, or take it up again.

use chrono::Utc;

use super::{App, AppError, Question, check_providers};
use crate::config::Settings;
use crate::domain::{Cause, Failure, Findings, MissionId, Spend, State};
use crate::engine::{Deleted, EngineError, Job, Owned, SavedCopies};
use crate::playbooks::ask::Ask;
use crate::store::{Mission, Request, Task};

impl App {
    /// With its stored settings. Only where it may connect, how many steps run at once, and who is mailed can change.
    pub async fn resume(&self, id: &MissionId) -> Result<Owned, AppError> {
        let engine = self.engine()?;
        let owned = engine.claim(id).await?;
        let (mission, mut task) = (engine.status(id).await?, engine.task(id).await?);
        if !mission.state.may_become(State::Running) {
            return Err(
                EngineError::Illegal { id: mission.id, state: mission.state, action: "resumed" }.into()
            );
        }
        let Settings { offline, allow_private, parallel, email, yes, .. } =
            self.config.overriding(task.settings.clone())?;
        let stored = &task.settings;
        if (offline, allow_private, parallel, &email, yes)
            != (stored.offline, stored.allow_private, stored.parallel, &stored.email, stored.yes)
        {
            task.settings = Settings { offline, allow_private, parallel, email, yes, ..task.settings };
            engine.amend(&owned, task).await?;
        }
        Ok(owned)
    }

    /// With this run's flags laid over its settings. If it is running elsewhere, it is taken over.
    pub async fn retry(&self, id: &MissionId, changes: Question) -> Result<Owned, AppError> {
        let engine = self.engine()?;
        let mut task = self.overridden(engine.task(id).await?)?;
        if task.input.get("question").is_some() {
            let mut ask: Ask = serde_json::from_value(task.input.clone()).unwrap_or_default();
            if !changes.text.is_empty() {
                ask = self.reworded(ask, &task.kind, &changes.text)?;
                task.title = super::ask::title(&ask);
            }
            let ask = self.with_sources(ask, changes).await?;
            check_something_is_left(&ask)?;
            let changed = serde_json::json!(ask);
            changed
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(name, value)| task.input[name] = value.clone());
        }
        let owned = engine.seize(id, Request::Pause).await?;
        engine.requeue(&owned, task, self.config.settings.fresh).await?;
        Ok(owned)
    }

    /// A new mission with the same task, which bypasses the cache and is compared with the newest
    /// report of the series. So the same command can be repeated, as cron does.
    pub async fn refresh(&self, id: &MissionId, new_id: Option<MissionId>) -> Result<Owned, AppError> {
        let engine = self.engine()?;
        let (first, latest) = engine.series(id).await?;
        let mut task = engine.task(id).await?;
        (task.settings.fresh, task.settings.as_of) = (true, None);
        task.settings.email.clear();
        // The missions that it followed may be gone, but its own report lists their sources.
        if let Some(from) = task.input.get_mut("from").filter(|from| from.get(0).is_some()) {
            *from = serde_json::json!([latest]);
        }
        if let Ok(stay) = serde_json::from_value::<crate::domain::Stay>(task.input["stay"].clone()) {
            stay.check(self.today(), i64::MAX).map_err(AppError::Usage)?;
        }
        let task = Task { baseline: Some(latest), now: Utc::now(), ..self.overridden(task)? };
        Ok(engine.create(new_id.unwrap_or_else(|| MissionId::generate(task.now)), task, Some(first)).await?)
    }

    /// Pauses or cancels. A paused mission's jobs go on, and their results wait for it.
    /// The failure, if any, is why a cancelled one's jobs could not be stopped.
    pub async fn stop(
        &self,
        id: &MissionId,
        request: Request,
    ) -> Result<(Mission, Option<Failure>), AppError> {
        let mission = self.engine()?.stop(id, request).await?;
        let unreached = if request == Request::Cancel {
            self.cancel_jobs(&self.engine()?.task(id).await?, &mission.id).await
        } else {
            None
        };
        Ok((mission, unreached))
    }

    /// The failure, if any, is why its jobs on workers could not be stopped.
    pub async fn delete(
        &self,
        id: &MissionId,
        copies: SavedCopies,
    ) -> Result<(Deleted, Option<Failure>), AppError> {
        let engine = self.engine()?;
        // A mission whose records cannot be read must be deleted all the same.
        let is_completed = engine.status(id).await.is_ok_and(|mission| mission.state == State::Completed);
        let task = engine.task(id).await.ok();
        let deleted = engine.delete(id, copies).await?;
        let unreached = match task {
            Some(task) if !is_completed => self.cancel_jobs(&task, &deleted.id).await,
            _ => None,
        };
        Ok((deleted, unreached))
    }

    async fn cancel_jobs(&self, task: &Task, id: &MissionId) -> Option<Failure> {
        task.settings.redis.as_ref()?;
        let cancel = async {
            let queue = self.gateway.queue(&task.settings).await?;
            for job in queue.jobs_of(&Job::mission_key(id, task.now)).await? {
                let why = Failure::new(Cause::Policy, "it was cancelled").about("The job");
                queue.cancel(&Findings::failed(vec![why]).into_result(&job, Spend::default())).await?;
            }
            Ok(())
        };
        cancel.await.err()
    }

    /// A mission's settings, with this run's flags laid over them.
    pub async fn settings_of(&self, id: &MissionId) -> Result<Settings, AppError> {
        Ok(self.config.overriding(self.engine()?.task(id).await?.settings)?)
    }

    fn overridden(&self, task: Task) -> Result<Task, AppError> {
        let settings = self.config.overriding(task.settings)?;
        check_providers(&settings)?;
        Ok(Task { settings, ..task })
    }
}

/// A retry with nothing to read could only put "no answer" in the place of a good report.
fn check_something_is_left(ask: &Ask) -> Result<(), AppError> {
    let has_others = ask.web || !ask.urls.is_empty() || !ask.from.is_empty();
    match ask.docs.first() {
        Some(gone) if !has_others && !ask.docs.iter().any(|path| path.exists()) => {
            Err(AppError::Usage(format!(
                "{} is no longer there, so the mission was left as it is. Put it back, or give its new place with --docs",
                gone.display()
            )))
        }
        _ => Ok(()),
    }
}
