//! Everything that is done to a mission from outside its run, from this process or another.

use std::path::PathBuf;

use std::time::Duration;

use tokio::sync::mpsc;

use super::graph::Graph;
use super::views::Views;
use super::{Engine, EngineError};
use crate::domain::{Event, MissionId, State};
use crate::store::{Lock, Mission, Request, Task};

/// Long enough for another process's look at a mission, which holds its lock for a moment.
const GLANCE: Duration = Duration::from_millis(300);
/// How long an owner is given to act on a pause or cancel.
pub(super) const HANDOVER: Duration = Duration::from_secs(20);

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
        self.store.check_writable()?;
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
        let mission = self.store.read(move |tx| tx.mission(&key)).await?;
        mission.map(|mission| self.shown(mission)).ok_or_else(|| EngineError::Unknown(id.clone()))
    }

    /// Blots the user's keys out of a mission's title and summary, which may have been stored before a key was set.
    fn shown(&self, mut mission: Mission) -> Mission {
        self.gateway.secrets().blot(&mut mission.title);
        self.gateway.secrets().blot(&mut mission.summary);
        mission
    }

    /// Whether an active mission has lost its owner, and is now marked so. Where nothing can be written, that
    /// cannot be told.
    async fn is_orphaned(&self, id: &MissionId) -> Result<bool, EngineError> {
        match self.take(id, Duration::ZERO).await {
            Ok(owned) => Ok(owned.is_some()),
            Err(EngineError::Store(error)) if error.is_about_writing() => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub async fn status(&self, id: &MissionId) -> Result<Mission, EngineError> {
        let mission = self.stored(id).await?;
        if mission.state.is_active() && self.is_orphaned(id).await? {
            return self.stored(id).await;
        }
        Ok(mission)
    }

    /// The newest first.
    pub async fn list(&self, state: Option<State>, limit: Option<u32>) -> Result<Vec<Mission>, EngineError> {
        self.notice_crashes().await?;
        let missions = self.store.read(move |tx| tx.missions(state, limit)).await?;
        Ok(missions.into_iter().map(|mission| self.shown(mission)).collect())
    }

    /// The missions whose reports have all the words of `query`.
    pub async fn search(
        &self,
        query: String,
        state: Option<State>,
        limit: u32,
    ) -> Result<Vec<Mission>, EngineError> {
        self.notice_crashes().await?;
        let missions = self.store.read(move |tx| tx.search(&query, state, limit)).await?;
        Ok(missions.into_iter().map(|mission| self.shown(mission)).collect())
    }

    /// A mission whose process has died is marked so by whoever next takes its lock.
    pub(super) async fn notice_crashes(&self) -> Result<(), EngineError> {
        let active = self.store.read(|tx| {
            Ok([tx.missions(Some(State::Queued), None)?, tx.missions(Some(State::Running), None)?])
        });
        for mission in active.await?.into_iter().flatten() {
            match self.is_orphaned(&mission.id).await {
                Ok(_) | Err(EngineError::Unknown(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Watches a queued mission for a pause or cancel, and returns once it has carried one out.
    pub async fn wait_in_line(&self, owned: &Owned) -> Result<(), EngineError> {
        loop {
            tokio::time::sleep(GLANCE).await;
            let key = owned.id.clone();
            let Some(request) = self.store.read(move |tx| tx.request(&key)).await? else { continue };
            let key = owned.id.clone();
            let state = if request == Request::Cancel { State::Cancelled } else { State::Paused };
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

    /// The events numbered above `seq`, and whether more may follow.
    pub async fn events_after(&self, id: &MissionId, seq: u64) -> Result<(Vec<Event>, bool), EngineError> {
        let Mission { id, state, .. } = self.status(id).await?;
        let events = self.store.read(move |tx| tx.events_after(&id, seq)).await?;
        Ok((self.gateway.secrets().blotted(events), state.is_active()))
    }

    /// Writes again any view that is missing or damaged, and returns those.
    pub async fn repair_views(&self, id: &MissionId) -> Result<Vec<PathBuf>, EngineError> {
        // If the mission is running, its owner keeps the views up to date.
        let Some(owned) = self.take(id, Duration::ZERO).await? else { return Ok(Vec::new()) };
        let mission = self.stored(id).await?;
        let key = owned.id.clone();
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
