//! The handle that wires everything together, and what can be asked of it.

mod agents;
mod ask;
mod audit;
mod collections;
mod desk;
mod doctor;
mod export;
mod hotels;
mod housekeeping;
pub mod input;
mod lead;
mod live_check;
mod mail;
mod market;
mod missions;
mod originals;
mod pairs;
mod reading;
pub mod remedies;
mod request;
mod samples;
mod server_paths;
mod sheet_files;
mod sheet_layout;
mod sheet_prices;
mod sheet_reviews;
mod sheets;
mod submission;
mod suggestions;
mod trial;
mod trip;
mod trip_file;
mod views;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use agents::Listed;
pub use ask::{LONGEST_QUESTION, Question};
pub use collections::Addition;
pub use desk::{Action, Limits, MissionQueue};
pub use doctor::Check;
pub use export::{Format, Verification, rendered};
pub use hotels::{Lodging, Party};
pub use housekeeping::set_trust;
pub use mail::Parcel;
pub use market::Idea;
pub use pairs::{Citation, Compared, Pair, Statements, Verified};
pub use reading::Read;
pub use request::{Sources, Upload, submission_schema};
pub use sheet_files::{Holding, QUESTION_COLUMN};
pub use sheet_layout::Layout;
pub use sheets::Sheet;
pub use suggestions::suggestions;
pub use trial::{Trial, Tried};
pub use trip::Doubt;
pub use trip_file::TripFile;

use crate::config::{Config, ConfigError, Settings};
use crate::domain::{Capability, Failure, MissionId, did_you_mean, near_miss};
use crate::engine::{Engine, EngineError, Owned};
use crate::gateway::{Context, Extensions, Gateway, Scope};
use crate::store::{Home, StoreError, Task};
use crate::{playbooks, providers};

#[derive(Debug, thiserror::Error)]
pub enum AppError {
    /// What was asked for makes no sense as it stands.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(
        "the models are not ready: {0}. Check the connection, or point CORROBORA_MODELS at a folder that has them"
    )]
    Models(Failure),
    /// A call outside this process failed, as to Redis.
    #[error("{}", .0.with_remedy())]
    Outside(#[from] Failure),
    #[error("there is no collection called {0:?}. `corrobora collections` lists them")]
    NoCollection(String),
    #[error("the file has changed or gone since it was read, so only its stored text can be shown")]
    NoOriginal,
    #[error("{0} missions are waiting already. Try again when some have ended")]
    Full(usize),
    #[error("that idempotency key came with another request, which made mission {0}. Use a new key")]
    KeyUsed(MissionId),
    #[error("another request with that idempotency key is still being stored. Send this one again")]
    KeyBusy,
    #[error("{target} could not be written: {source}")]
    Output { target: String, source: std::io::Error },
}

#[derive(Clone)]
pub struct App {
    config: Arc<Config>,
    gateway: Arc<Gateway>,
    parser: Option<PathBuf>,
    engine: Arc<OnceLock<Engine>>,
    /// In a server: the only folders that a request may have read.
    granted: Option<Arc<[PathBuf]>>,
}

impl App {
    /// `parser` is the program in whose child processes documents are parsed.
    pub fn new(config: Config, parser: Option<PathBuf>, extensions: Extensions) -> Result<Self, AppError> {
        let services = providers::services().map(|service| service.name);
        known(
            "rate_limits",
            config.rate_limits.keys(),
            services.chain(Capability::REMOTE.map(Capability::name)).chain(["email"]),
        )?;
        check_providers(&config.settings)?;
        check_near_misses(&config.settings)?;
        mail::check(&config, &config.settings.email)?;
        let config = Arc::new(config);
        Ok(Self {
            gateway: Arc::new(Gateway::new(Arc::clone(&config), parser.clone(), extensions)),
            parser,
            config,
            engine: Arc::default(),
            granted: None,
        })
    }

    /// Opens the store on first use, so that a command which needs none leaves no home behind.
    pub fn engine(&self) -> Result<&Engine, AppError> {
        if let Some(engine) = self.engine.get() {
            return Ok(engine);
        }
        let engine = Engine::open(self.home(), Arc::clone(&self.gateway), playbooks::ALL)?;
        Ok(self.engine.get_or_init(|| engine))
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How far a download of models has got.
    pub fn download(&self) -> tokio::sync::watch::Receiver<crate::gateway::Download> {
        self.gateway.watch_download()
    }

    pub fn home(&self) -> Home {
        Home::new(self.config.home.clone())
    }

    /// Stores a queued mission.
    async fn create(
        &self,
        kind: &str,
        title: &str,
        input: &impl serde::Serialize,
        mut settings: Settings,
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        let (input, now) = (serde_json::json!(input), chrono::Utc::now());
        // An audit's addresses and a trip's places come from a file.
        settings.sends_file_text |= [playbooks::audit::KIND, playbooks::travel::trip::KIND].contains(&kind);
        // Web research goes to the workers, so a Redis that is down is reported before anything is stored.
        if settings.redis.is_some() && (kind == playbooks::market::KIND || input["web"] == true) {
            self.gateway.queue(&settings).await?;
        }
        let task =
            Task { kind: kind.to_owned(), title: title.to_owned(), input, baseline: None, settings, now };
        Ok(self.engine()?.create(id.unwrap_or_else(|| MissionId::generate(now)), task, None).await?)
    }

    /// For work whose requests are made of a file's text.
    pub fn sending_file_text(&self) -> Self {
        let mut config = Config::clone(&self.config);
        config.settings.sends_file_text = true;
        Self { config: config.into(), ..self.clone() }
    }

    /// For calls that belong to no mission.
    fn context(&self) -> Context {
        Context::new(Arc::clone(&self.gateway), Arc::new(Scope::unrecorded(self.config.settings.clone())), "")
    }
}

/// Other names are allowed, since other programs' variables may end in `_URL`.
fn check_near_misses(settings: &Settings) -> Result<(), AppError> {
    let endpoints = providers::services().map(|service| service.endpoint).chain(["model"]);
    if let Some((name, near)) = near_miss(settings.endpoints.keys().map(String::as_str), endpoints) {
        let [name, near] = [name, near].map(|name| format!("CORROBORA_{}_URL", name.to_uppercase()));
        return Err(AppError::Usage(format!("{name}: there is no such setting; did you mean `{near}`?")));
    }
    // With workers an agent may be anybody's. And the cards take a millisecond to make.
    if settings.redis.is_some() || settings.agents.is_empty() {
        return Ok(());
    }
    let agents = playbooks::agents::cards().map(|card| card.name.as_str());
    near_miss(settings.agents.keys().map(String::as_str), agents).map_or(Ok(()), |(name, near)| {
        Err(AppError::Usage(format!("[agents.{name}]: there is no such agent; did you mean `{near}`?")))
    })
}

fn check_providers(settings: &Settings) -> Result<(), AppError> {
    known(
        "search",
        settings.search.iter(),
        providers::search_providers().map(|provider| provider.service().name),
    )
}

fn known<'a>(
    setting: &str,
    mut given: impl Iterator<Item = &'a String>,
    names: impl Iterator<Item = &'static str> + Clone,
) -> Result<(), AppError> {
    let Some(unknown) = given.find(|name| !names.clone().any(|known| known == *name)) else { return Ok(()) };
    let near = did_you_mean(unknown, names.clone()).map(|near| format!("; did you mean `{near}`?"));
    let all = names.collect::<Vec<_>>().join(", ");
    Err(AppError::Usage(format!(
        "{setting}: `{unknown}` is unknown{} The names are: {all}",
        near.unwrap_or(".".to_owned())
    )))
}
