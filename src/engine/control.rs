//! Everything that is done to a mission from outside its run, from this process or another.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use super::graph::Graph;
use super::views::Views;
use super::{Ended, Engine, EngineError};
use crate::domain::{Event, MissionId, Report, Source, State};
use crate::store::{Index, Lock, Mission, Request, Task};

/// Long enough for another process's look at a mission, which holds its lock for a moment.
const GLANCE: Duration = Duration::from_millis(300);
/// How long an owner is given to act on a pause or cancel.
const HANDOVER: Duration = Duration::from_secs(20);

/// A mission that this process, and no other, may run.
#[derive(Debug)]
pub struct Owned {
    id: MissionId,
    _lock: Lock,
}

impl Owned {
    pub fn id(&self) -> &MissionId {
        &self.id
    }
}

impl Engine {
    /// The events that this process commits from now on.
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        self.store.subscribe()
    }

    /// Stores a new mission as queued.
    pub async fn create(
        &self,
        id: MissionId,
        task: Task,
        refresh_of: Option<MissionId>,
    ) -> Result<Owned, EngineError> {
        (self.playbooks.first_steps)(&task).map_err(EngineError::Task)?;
        let lock =
            Lock::acquire(&self.home, &id, GLANCE).await?.ok_or_else(|| EngineError::Exists(id.clone()))?;
        let key = id.clone();
        let created = self.store.write(move |tx| match tx.mission(&key)? {
            Some(_) => Ok(false),
            None => tx.create_mission(&key, &task, refresh_of.as_ref()).map(|()| true),
        });
        if !created.await? {
            return Err(EngineError::Exists(id));
        }
        // A crash during `delete` may have left a folder of this name.
        self.home.remove_mission(&id)?;
        Ok(Owned { id, _lock: lock })
    }

    /// Takes a mission that nobody is running.
    pub async fn claim(&self, id: &MissionId) -> Result<Owned, EngineError> {
        self.take(id, GLANCE).await?.ok_or_else(|| EngineError::Busy(id.clone()))
    }

    /// Takes a mission, first asking its owner to stop if it has one.
    pub async fn seize(&self, id: &MissionId, request: Request) -> Result<Owned, EngineError> {
        let key = self.stored(id).await?.id;
        self.store.write(move |tx| tx.set_request(&key, request)).await?;
        if let Some(owned) = self.take(id, HANDOVER).await? {
            return Ok(owned);
        }
        let key = id.clone();
        self.store.write(move |tx| tx.withdraw_request(&key)).await?;
        Err(EngineError::Unresponsive(id.clone()))
    }

    /// A mission that is active yet can be locked has lost its owner, and is marked so.
    async fn take(&self, id: &MissionId, patience: Duration) -> Result<Option<Owned>, EngineError> {
        let id = self.stored(id).await?.id;
        let Some(lock) = Lock::acquire(&self.home, &id, patience).await? else { return Ok(None) };
        if self.stored(&id).await?.state.is_active() {
            let key = id.clone();
            let orphaned = self.store.write(move |tx| {
                tx.set_summary(&key, "Its process ended before it did.")?;
                let cancelled = tx.request(&key)? == Some(Request::Cancel);
                tx.transition(&key, if cancelled { State::Cancelled } else { State::Paused }, None)
            });
            orphaned.await?;
            self.show_progress(&id).await?;
        }
        Ok(Some(Owned { id, _lock: lock }))
    }

    pub(super) async fn stored(&self, id: &MissionId) -> Result<Mission, EngineError> {
        let key = id.clone();
        self.store.read(move |tx| tx.mission(&key)).await?.ok_or_else(|| EngineError::Unknown(id.clone()))
    }

    pub async fn status(&self, id: &MissionId) -> Result<Mission, EngineError> {
        let mission = self.stored(id).await?;
        match mission.state.is_active() && self.take(id, Duration::ZERO).await?.is_some() {
            true => self.stored(id).await,
            false => Ok(mission),
        }
    }

    /// The newest first.
    pub async fn list(&self, state: Option<State>, limit: Option<u32>) -> Result<Vec<Mission>, EngineError> {
        self.notice_crashes().await?;
        Ok(self.store.read(move |tx| tx.missions(state, limit)).await?)
    }

    /// The missions whose reports have all the words of `query`.
    pub async fn search(
        &self,
        query: String,
        state: Option<State>,
        limit: u32,
    ) -> Result<Vec<Mission>, EngineError> {
        self.notice_crashes().await?;
        Ok(self.store.read(move |tx| tx.search(&query, state, limit)).await?)
    }

    /// A mission whose process has died is marked so by whoever next takes its lock.
    async fn notice_crashes(&self) -> Result<(), EngineError> {
        let active = self.store.read(|tx| {
            Ok([tx.missions(Some(State::Queued), None)?, tx.missions(Some(State::Running), None)?])
        });
        for mission in active.await?.into_iter().flatten() {
            match self.take(&mission.id, Duration::ZERO).await {
                Ok(_) | Err(EngineError::Unknown(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// For a queued mission. It returns once that has been asked to stop, and has done so.
    pub async fn wait_in_line(&self, owned: &Owned) -> Result<(), EngineError> {
        loop {
            tokio::time::sleep(GLANCE).await;
            let key = owned.id.clone();
            let Some(request) = self.store.read(move |tx| tx.request(&key)).await? else { continue };
            let (key, state) =
                (owned.id.clone(), if request == Request::Cancel { State::Cancelled } else { State::Paused });
            return Ok(self.store.write(move |tx| tx.transition(&key, state, None).map(drop)).await?);
        }
    }

    /// Pauses or cancels, and waits until that has happened. Doing it twice is no error.
    pub async fn stop(&self, id: &MissionId, request: Request) -> Result<Mission, EngineError> {
        let owned = self.seize(id, request).await?;
        let (wanted, action) = match request {
            Request::Pause => (State::Paused, "paused"),
            Request::Cancel => (State::Cancelled, "cancelled"),
        };
        let key = owned.id.clone();
        if self
            .store
            .write(move |tx| tx.set_desk(&key, None).and_then(|()| tx.transition(&key, wanted, None)))
            .await?
        {
            self.show_progress(&owned.id).await?;
        }
        match self.stored(&owned.id).await? {
            mission if mission.state == wanted => Ok(mission),
            Mission { id, state, .. } => Err(EngineError::Illegal { id, state, action }),
        }
    }

    pub async fn task(&self, id: &MissionId) -> Result<Task, EngineError> {
        let key = self.stored(id).await?.id;
        Ok(self.store.read(move |tx| tx.task(&key)).await?)
    }

    /// Replaces the task and keeps the steps: for changes that leave finished steps valid.
    pub async fn amend(&self, owned: &Owned, task: Task) -> Result<(), EngineError> {
        let key = owned.id.clone();
        Ok(self.store.write(move |tx| tx.set_task(&key, &task)).await?)
    }

    /// Queues the mission again with `task`. Its steps start over, and every call that they make
    /// as before is answered from the journal, unless `fresh`. Any old report stays until there is a new one.
    pub async fn requeue(&self, owned: &Owned, task: Task, fresh: bool) -> Result<(), EngineError> {
        (self.playbooks.first_steps)(&task).map_err(EngineError::Task)?;
        let key = owned.id.clone();
        let requeued = self.store.write(move |tx| {
            tx.set_task(&key, &task)?;
            tx.reopen_all_failures(&key, fresh)?;
            tx.start_over(&key)?;
            tx.transition(&key, State::Queued, None).map(drop)
        });
        requeued.await?;
        Ok(self.home.remove_mission(&owned.id)?)
    }

    /// The mission that began the series to which `id` belongs, and the newest of it with a report.
    pub async fn series(&self, id: &MissionId) -> Result<(MissionId, MissionId), EngineError> {
        let Mission { id, state, refresh_of, title, .. } = self.status(id).await?;
        let first = refresh_of.unwrap_or_else(|| id.clone());
        let key = first.clone();
        let latest = self.store.read(move |tx| tx.latest_of_series(&key, &title)).await?;
        Ok((first, latest.ok_or(EngineError::NoReport { id, state })?))
    }

    pub async fn report(&self, id: &MissionId) -> Result<(Report, Vec<Arc<Source>>), EngineError> {
        let Mission { id, state, .. } = self.status(id).await?;
        let key = id.clone();
        self.store
            .read(move |tx| tx.report_with_sources(&key))
            .await?
            .ok_or(EngineError::NoReport { id, state })
    }

    /// How a completed mission ended.
    pub async fn ended(&self, id: &MissionId) -> Result<Ended, EngineError> {
        Ok(Ended { report: Some(self.report(id).await?), mission: self.stored(id).await?, warning: None })
    }

    /// The events numbered above `seq`, and whether more may follow.
    pub async fn events_after(&self, id: &MissionId, seq: u64) -> Result<(Vec<Event>, bool), EngineError> {
        let Mission { id, state, .. } = self.status(id).await?;
        Ok((self.store.read(move |tx| tx.events_after(&id, seq)).await?, state.is_active()))
    }

    /// Cancels the mission if it is running. Its copy under `research/` is the user's, and stays.
    pub async fn delete(&self, id: &MissionId) -> Result<(), EngineError> {
        let owned = self.seize(id, Request::Cancel).await?;
        let key = owned.id.clone();
        let (task, uploads) = (
            self.task(id).await.map(|task| task.input.to_string()).unwrap_or_default(),
            self.home.uploaders(),
        );
        // A refresh or a follow-up reads the files that were sent for an earlier mission.
        let unneeded = self.store.write(move |tx| {
            tx.delete_mission(&key)?;
            let named = uploads.into_iter().filter(|sender| *sender == key || task.contains(sender.as_str()));
            named
                .filter_map(|sender| {
                    tx.is_named_by_a_task(&sender).map(|is_named| (!is_named).then_some(sender)).transpose()
                })
                .collect::<Result<Vec<_>, _>>()
        });
        for sender in unneeded.await? {
            if let Ok(folder) = self.home.uploads(&sender).canonicalize() {
                Index::open(&self.home)?.forget(folder.to_string_lossy().into_owned()).await?;
            }
            self.home.remove_uploads(&sender)?;
        }
        self.home.remove_mission(&owned.id)?;
        Ok(self.store.shrink().await?)
    }

    /// Writes again any view that is missing or damaged, and returns those.
    pub async fn repair_views(&self, id: &MissionId) -> Result<Vec<PathBuf>, EngineError> {
        // An owner keeps its own views.
        let Some(owned) = self.take(id, Duration::ZERO).await? else { return Ok(Vec::new()) };
        let (mission, key) = (self.stored(id).await?, owned.id.clone());
        let (task, steps, report) =
            self.store.read(move |tx| Ok((tx.task(&key)?, tx.steps(&key)?, tx.report(&key)?))).await?;
        let views = Views::new(&self.home, &owned.id);
        Ok(views.repair(&task, &mission, &steps.into_iter().collect(), report.as_ref())?)
    }

    async fn show_progress(&self, id: &MissionId) -> Result<(), EngineError> {
        let key = id.clone();
        let graph: Graph = self.store.read(move |tx| tx.steps(&key)).await?.into_iter().collect();
        Views::new(&self.home, id).progress(&self.stored(id).await?, &graph).await;
        Ok(())
    }
}
