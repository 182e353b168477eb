//! The public API. Its types are its own, so that those within the crate stay free to change.

mod extensions;
mod kinds;
mod request;
mod results;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;

pub use self::extensions::{BoxError, Findings, Hit, Query};
pub use self::kinds::{Depth, EventKind, ReportStatus, State, Verdict};
pub use self::request::Request;
pub use self::results::{Claim, Conflict, Event, Gap, Quote, Report, Section, Source, Status};
use crate::app::{Action, App, AppError, Limits, MissionQueue, Sources};
use crate::config::{Choice, Config, Environment};
use crate::domain::{self, MissionId};
use crate::engine::SavedCopies;
use crate::gateway::Extensions;

/// What went wrong. Its message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A request or a setting makes no sense as it stands.
    #[error("{0}")]
    Invalid(String),
    /// The mission failed, or was paused or cancelled, and so has no report.
    #[error("{0}")]
    Stopped(String),
    /// Anything else, such as a full disk or an unknown mission.
    #[error("{0}")]
    Other(String),
}

fn told(error: impl Into<AppError>) -> Error {
    match error.into() {
        error @ (AppError::Usage(_) | AppError::Config(_)) => Error::Invalid(error.to_string()),
        error => Error::Other(error.to_string()),
    }
}

/// Sets up a [`Corrobora`]. What it is not told comes from the environment and `corrobora.toml`, as for the command.
#[derive(Default)]
#[must_use]
pub struct Builder {
    home: Option<PathBuf>,
    parser: Option<PathBuf>,
    choices: Vec<Choice>,
    extensions: Extensions,
}

impl Builder {
    /// The folder in which missions are kept.
    pub fn home(self, folder: impl AsRef<Path>) -> Self {
        Self { home: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Any setting of the manual, such as `depth` or `model`.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.choices.push(Choice::named(key, value));
        self
    }

    /// Whether to connect to this machine only.
    pub fn offline(self, offline: bool) -> Self {
        self.set("offline", &offline.to_string())
    }

    /// Whether to use the local models, which are downloaded when they are first needed. By default they are used.
    pub fn local_models(self, used: bool) -> Self {
        self.set("no_models", &(!used).to_string())
    }

    /// That of a request which names none.
    pub fn depth(self, depth: Depth) -> Self {
        self.set("depth", depth.name())
    }

    /// The `corrobora` binary, in whose child processes documents are then parsed. Without it they are parsed in
    /// this process, which a hostile file could hang or crash.
    pub fn parser(self, program: impl AsRef<Path>) -> Self {
        Self { parser: Some(program.as_ref().to_owned()), ..self }
    }

    /// Checks the settings, and opens the store.
    pub async fn open(self) -> Result<Corrobora, Error> {
        let environment = Environment::of_process().with_home(self.home.as_deref());
        let config = Config::resolve(self.choices, &environment).map_err(told)?;
        let app = App::new(config, self.parser, self.extensions).map_err(told)?;
        MissionQueue::open(&app, None, Sources::default(), Limits::default())
            .await
            .map(Corrobora)
            .map_err(told)
    }
}

/// Runs missions in the background: four at once, with up to a hundred waiting. A clone shares them.
#[derive(Clone)]
pub struct Corrobora(Arc<MissionQueue>);

impl Corrobora {
    /// The way to make one.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// What the current folder's `corrobora.toml` does, and what of it was not used. Show it to your user.
    pub fn settings_notice(&self) -> Option<&str> {
        self.0.app.config().notice.as_deref()
    }

    /// Returns as soon as the mission is stored.
    pub async fn start(&self, request: Request) -> Result<Mission, Error> {
        Ok(Mission { id: self.0.submit(request.0).await.map_err(told)?, desk: Arc::clone(&self.0) })
    }

    /// A stored mission, whichever process started it.
    pub async fn mission(&self, id: &str) -> Result<Mission, Error> {
        let id = id.parse::<MissionId>().map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Mission {
            id: self.0.app.engine().map_err(told)?.status(&id).await.map_err(told)?.id,
            desk: Arc::clone(&self.0),
        })
    }

    /// All stored missions, the newest first.
    pub async fn list(&self) -> Result<Vec<Status>, Error> {
        let missions = self.0.app.engine().map_err(told)?.list(None, None).await.map_err(told)?;
        Ok(missions.into_iter().map(Status::of).collect())
    }
}

/// A stored mission. It runs on if this is dropped.
#[derive(Clone)]
pub struct Mission {
    desk: Arc<MissionQueue>,
    id: MissionId,
}

impl Mission {
    /// By this, the command line and [`Corrobora::mission`] know it.
    pub fn id(&self) -> &str {
        self.id.as_str()
    }

    /// All its events, from the first until it stops.
    pub fn events(&self) -> BoxStream<'static, Event> {
        self.desk.watch(self.id.clone(), 0).map(|event| Event::of(&event)).boxed()
    }

    /// Waits until it stops.
    pub async fn report(&self) -> Result<Report, Error> {
        self.events().count().await;
        let engine = self.desk.app.engine().map_err(told)?;
        match engine.status(&self.id).await.map_err(told)? {
            mission if mission.state == domain::State::Completed => engine
                .report(&self.id)
                .await
                .map(|(report, sources)| Report::new(report, sources))
                .map_err(told),
            mission => {
                let why = mission.error.map(|failure| format!(": {}", failure.with_remedy()));
                Err(Error::Stopped(format!(
                    "mission {} is {}{}",
                    mission.id,
                    mission.state,
                    why.unwrap_or_default()
                )))
            }
        }
    }

    /// Where it stands now, and if it has failed, why and what to do.
    pub async fn status(&self) -> Result<Status, Error> {
        self.desk.app.engine().map_err(told)?.status(&self.id).await.map(Status::of).map_err(told)
    }

    /// Runs it again, keeping the replies that are still valid. The new report replaces the old.
    pub async fn retry(&self) -> Result<(), Error> {
        self.act(Action::Retry).await
    }

    /// Starts a new mission, which reads everything anew and says what has changed.
    pub async fn refresh(&self) -> Result<Self, Error> {
        let id = self.desk.act(self.id.clone(), Action::Refresh).await.map_err(told)?.id;
        Ok(Self { id, desk: Arc::clone(&self.desk) })
    }

    /// Removes it, and all that no other mission uses. Copies of its report under `research/` are kept.
    pub async fn delete(self) -> Result<(), Error> {
        self.desk.app.delete(&self.id, SavedCopies::Keep).await.map(drop).map_err(told)
    }

    /// Stops it so that it can be resumed.
    pub async fn pause(&self) -> Result<(), Error> {
        self.act(Action::Pause).await
    }

    /// Carries on after a pause, a crash or a failure that may pass. Nothing is paid for twice.
    pub async fn resume(&self) -> Result<(), Error> {
        self.act(Action::Resume).await
    }

    /// Stops it for good.
    pub async fn cancel(&self) -> Result<(), Error> {
        self.act(Action::Cancel).await
    }

    async fn act(&self, action: Action) -> Result<(), Error> {
        self.desk.act(self.id.clone(), action).await.map(drop).map_err(told)
    }
}
