//! Runs missions in the background for a server or a program: a few at once, with the rest in line.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::sync::{Semaphore, broadcast};
use tokio_util::sync::CancellationToken;

use super::ask::existing;

use super::{App, AppError, Question, Sources};
use crate::domain::{Event, MissionId, sha256_hex};
use crate::engine::Owned;
use crate::store::{Lock, Mission, Request};

/// How long a request waits for another with the same idempotency key to be stored.
const KEY_PATIENCE: Duration = Duration::from_secs(60);

type Watchers = parking_lot::Mutex<HashMap<MissionId, broadcast::Sender<Arc<Event>>>>;

#[derive(Clone, Copy)]
pub struct Limits {
    pub running: usize,
    pub waiting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { running: 4, waiting: 100 }
    }
}

#[derive(Clone, Copy, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Pause,
    Resume,
    Cancel,
    Retry,
    Refresh,
}

pub struct MissionQueue {
    pub app: App,
    /// What is read if a request names nothing.
    pub usual: Sources,
    /// A server has one, by which it finds its unfinished missions after a restart. The library has none.
    name: Option<&'static str>,
    limits: Limits,
    turns: Semaphore,
    held: AtomicUsize,

    pub(super) watchers: Arc<Watchers>,
    pub(super) closing: CancellationToken,
}

/// A mission's place among those that run or wait.
struct Seat(Arc<MissionQueue>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.held.fetch_sub(1, Ordering::SeqCst);
    }
}

impl MissionQueue {
    /// With a `name` it is a server's: requests may read only the folders of `usual`, and what was running is resumed.
    pub async fn open(
        app: &App,
        name: Option<&'static str>,
        mut usual: Sources,
        limits: Limits,
    ) -> Result<Arc<Self>, AppError> {
        usual.docs = Some(usual.docs.iter().flatten().map(|path| existing(path)).collect::<Result<_, _>>()?);
        app.engine()?.store().check_writable()?;
        let mut config = app.config().clone();
        config.settings.confined = name.is_some();
        let app = App {
            config: config.into(),
            granted: name.and(usual.docs.as_deref()).map(Into::into),
            ..app.clone()
        };
        let (watchers, mut events) = (Arc::<Watchers>::default(), app.engine()?.subscribe());
        let all = Arc::downgrade(&watchers);
        tokio::spawn(async move {
            while let Some((event, all)) = events.recv().await.and_then(|event| Some((event, all.upgrade()?)))
            {
                let watching = all.lock().get(&event.mission).cloned();
                watching.map(|watchers| watchers.send(Arc::new(event)));
            }
        });
        let (turns, closing) = (Semaphore::new(limits.running), CancellationToken::new());
        let desk =
            Arc::new(Self { app, usual, name, limits, turns, held: AtomicUsize::new(0), watchers, closing });
        let left = desk
            .app
            .engine()?
            .store()
            .read(move |tx| name.map_or(Ok(Vec::new()), |name| tx.left_at(name)))
            .await?;
        for id in left {
            // One that is refused has ended, or is another server's.
            if let Ok(owned) = desk.app.resume(&id).await {
                desk.held.fetch_add(1, Ordering::SeqCst);
                Seat(Arc::clone(&desk)).launch(owned).await?;
            }
        }
        Ok(desk)
    }

    fn seat(self: &Arc<Self>) -> Result<Seat, AppError> {
        let (before, seat) = (self.held.fetch_add(1, Ordering::SeqCst), Seat(Arc::clone(self)));
        if before < self.limits.running + self.limits.waiting {
            Ok(seat)
        } else {
            Err(AppError::Full(self.limits.waiting))
        }
    }

    /// Returns as soon as the mission is stored. A caller that goes away cannot leave it half begun.
    pub async fn submit(self: &Arc<Self>, request: Map<String, Value>) -> Result<MissionId, AppError> {
        let desk = Arc::clone(self);
        whole(async move {
            let store = desk.app.engine()?.store();
            let Some(key) = request.get("idempotency_key").and_then(Value::as_str).map(sha256_hex) else {
                return desk.seat()?.launch(desk.app.submit(request, &desk.usual).await?).await;
            };
            // Another server on the same home may have been given this key at the same moment.
            let lock = Lock::idempotency_key(&desk.app.home(), &key, KEY_PATIENCE).await?;
            let _alone = lock.ok_or(AppError::KeyBusy)?;
            let digest = sha256_hex(serde_json::json!(request).to_string());
            let sought = key.clone();
            if let Some((id, first)) = store.read(move |tx| tx.keyed(&sought)).await? {
                return if first == digest { Ok(id) } else { Err(AppError::KeyUsed(id)) };
            }
            let (seat, owned) = (desk.seat()?, desk.app.submit(request, &desk.usual).await?);
            let id = owned.id().clone();
            store.write(move |tx| tx.set_key(&id, &key, &digest)).await?;
            seat.launch(owned).await
        })
        .await
    }

    /// Gives the mission as it then stands. After a refresh, that is the new one.
    pub async fn act(self: &Arc<Self>, id: MissionId, action: Action) -> Result<Mission, AppError> {
        let desk = Arc::clone(self);
        whole(async move {
            let app = &desk.app;
            let id = match action {
                Action::Pause => return Ok(app.stop(&id, Request::Pause).await?.0),
                Action::Cancel => return Ok(app.stop(&id, Request::Cancel).await?.0),
                Action::Resume => desk.seat()?.launch(app.resume(&id).await?).await?,
                Action::Retry => desk.seat()?.launch(app.retry(&id, Question::default()).await?).await?,
                Action::Refresh => desk.seat()?.launch(app.refresh(&id, None).await?).await?,
            };
            Ok(app.engine()?.status(&id).await?)
        })
        .await
    }

    /// Pauses what is running, so that the next desk of this name carries on with it.
    pub async fn close(&self) {
        self.closing.cancel();
        while self.held.load(Ordering::SeqCst) > 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

/// Runs `work` to its end, even if the caller stops waiting for it.
async fn whole<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    match tokio::spawn(work).await {
        Ok(done) => done,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down.
        Err(_) => std::future::pending().await,
    }
}

impl Seat {
    async fn launch(self, owned: Owned) -> Result<MissionId, AppError> {
        let (id, key, name) = (owned.id().clone(), owned.id().clone(), self.0.name);
        self.0
            .app
            .engine()?
            .store()
            .write(move |tx| {
                tx.set_desk(&key, name).and_then(|()| tx.transition(&key, crate::domain::State::Queued, None))
            })
            .await?;
        // How it ends, a failure of the store included, is told by its state.
        tokio::spawn(async move { self.run(owned).await });
        Ok(id)
    }

    async fn run(self, owned: Owned) -> Result<(), AppError> {
        let (desk, id) = (&self.0, owned.id().clone());
        let engine = desk.app.engine()?;
        let turn = tokio::select! {
            biased;
            () = desk.closing.cancelled() => return Ok(()),
            turn = desk.turns.acquire() => turn,
            stopped = engine.wait_in_line(&owned) => return Ok(stopped?),
        };
        let ended = engine.run(owned, &desk.closing).await?;
        drop(turn);
        let is_interrupted =
            desk.closing.is_cancelled() && ended.mission.state == crate::domain::State::Paused;
        // By now it may have been resumed, and must then stay marked.
        let unmark = move |tx: &mut crate::store::Tx<'_>| match tx.mission(&id)? {
            Some(mission) if !is_interrupted && !mission.state.is_active() => tx.set_desk(&id, None),
            _ => Ok(()),
        };
        Ok(engine.store().write(unmark).await?)
    }
}
