//! The one path that every outside call takes: journal or cache, budget, rate limit, retry, event.
//!
//! A step sees only its [`Context`]. Each capability adds its methods to that in a file of its own,
//! and all of them go through `call.rs`.

mod budget;
mod call;
mod chat;
mod cpu;
mod data;
mod delegate;
mod demand;
mod documents;
#[cfg(feature = "neural")]
mod download;
mod embedding;
mod exchange;
mod extensions;
mod extract;
mod files;
mod gate;
mod hits;
mod ledger;
#[cfg(feature = "neural")]
mod model_failure;
#[cfg_attr(not(feature = "neural"), path = "no_models.rs")]
mod models;
mod pacing;
mod page;
mod papers;
mod privacy;
mod probes;
mod remit;
mod rests;
mod robots;
mod search;
mod service;
mod statistics;
mod travel;
mod videos;
mod waiting;
mod walls;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use budget::Budget;
pub use chat::LlmRequest;
pub use cpu::Cancelled;
pub use data::{Sighted, Tabled};
pub use delegate::Assignment;
pub use embedding::{IndexProgress, IndexedFolder};
pub use extensions::Extensions;
pub use gate::Gate;
pub use ledger::{Ledger, Record, Unrecorded};
pub use models::listed as listed_models;
use parking_lot::Mutex;
pub use probes::KNOWN_DOI;
pub use search::web_chain;
use tokio::sync::{OnceCell, watch};
pub use travel::VisaTable;

use crate::config::{Config, Settings};
use crate::domain::{Cause, Document, EventKind, Failure, Location, Outcome, Section, sha256_hex};
use crate::net::parser::ParserPool;
use crate::net::{Client, Reach};
use crate::read::{Hint, ReadError};
use crate::store::{Home, Index};
use crate::text::{Need, Scorer};

/// What all the missions of one process share.
pub struct Gateway {
    pub extensions: Extensions,
    config: Arc<Config>,
    home: Home,
    http: Client,
    parser: ParserPool,
    cpu: cpu::Pool,
    pacing: pacing::Pacing,
    rests: rests::SharedRests,
    habits: chat::Habits,
    flights: call::Flights,
    index: OnceCell<Index>,
    models: models::LocalModels,
    download: watch::Sender<Download>,
    queues: tokio::sync::Mutex<HashMap<url::Url, crate::net::queue::Queue>>,
}

/// How far a download of models has got, in bytes. Both are 0 while there is none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Download {
    pub done: u64,
    pub total: u64,
}

impl Gateway {
    /// `parser` is the program in whose child processes documents are parsed. Without one they are
    /// parsed in this process.
    pub fn new(config: Arc<Config>, parser: Option<PathBuf>, extensions: Extensions) -> Self {
        Self {
            extensions,
            home: Home::new(config.home.clone()),
            http: Client::new(config.network.clone()),
            parser: ParserPool::new(parser, config.parse_timeout),
            cpu: cpu::Pool::default(),
            pacing: pacing::Pacing::default(),
            rests: rests::SharedRests::new(Home::new(config.home.clone()).rests()),
            habits: chat::Habits::default(),
            flights: call::Flights::default(),
            index: OnceCell::new(),
            models: models::LocalModels::new(&config.models),
            download: watch::Sender::default(),
            queues: Default::default(),
            config,
        }
    }

    pub async fn parse(&self, bytes: Vec<u8>, hint: Hint) -> Result<Document, ReadError> {
        let mut document = self.parser.parse(bytes, hint).await?;
        // Should a document hold one of the user's keys, it is blotted out without moving any offset.
        for text in std::iter::once(&mut document.text).chain(&mut document.title) {
            self.config.secrets.blot(text);
        }
        for link in &mut document.links {
            if let crate::domain::LinkTarget::Address(address) = &mut link.target {
                self.config.secrets.blot(address);
            }
        }
        for Location { locator, .. } in &mut document.locations {
            let names =
                [&mut locator.message, &mut locator.attachment, &mut locator.sheet, &mut locator.path];
            for name in names.into_iter().flatten() {
                self.config.secrets.blot(name);
            }
        }
        for note in document.unread.iter_mut().chain(&mut document.skipped) {
            self.config.secrets.blot(note);
        }
        Ok(document)
    }

    fn release_parsers(&self) {
        self.parser.release_idle();
    }

    pub fn secrets(&self) -> &crate::config::Secrets {
        &self.config.secrets
    }

    pub fn watch_download(&self) -> watch::Receiver<Download> {
        self.download.subscribe()
    }

    pub fn user_agent(&self) -> String {
        self.http.user_agent()
    }
}

/// What all the steps of one run of a mission share.
pub struct Scope {
    pub ledger: Box<dyn Ledger>,
    pub settings: Arc<Settings>,
    pub budget: Budget,
    pub gate: Gate,
    pub memory: RunMemory,
}

/// What one run remembers, and the next begins without.
#[derive(Default)]
pub struct RunMemory {
    /// The refusals that the user can mend before they try again, such as that of a key.
    rests: Mutex<rests::Rests>,
    /// Held by the step that is counting down a wait, so that the others do not.
    countdown: tokio::sync::Mutex<()>,
    /// The requests made of Wikipedia without a contact.
    rationed_requests: std::sync::atomic::AtomicUsize,
    has_told_of_price: AtomicBool,
    has_told_of_rules: AtomicBool,
}

impl Scope {
    /// For calls that belong to no mission: nothing is stored, and nothing is replayed.
    pub fn unrecorded(settings: Settings) -> Self {
        let budget = Budget::new(settings.caps, Default::default(), Default::default());
        Self {
            ledger: Box::new(Unrecorded),
            settings: Arc::new(settings),
            budget,
            gate: Gate::default(),
            memory: RunMemory::default(),
        }
    }
}

/// One step's only way to the world.
#[derive(Clone)]
pub struct Context {
    gateway: Arc<Gateway>,
    scope: Arc<Scope>,
    step: String,
    occurrences: Arc<Mutex<HashMap<String, u32>>>,
    robots: Arc<robots::RobotsMemo>,
    surveys: Arc<documents::Surveys>,
    /// The tools and time that are allowed, if this is a specialist's context.
    remit: Option<Arc<remit::AgentLimits>>,
    /// See `privacy.rs`.
    seen_local_text: Arc<AtomicBool>,
    /// Whether to ask even a service that has told us to stay away, as `doctor` does. See `rests.rs`.
    ignores_rests: bool,
}

impl Context {
    pub fn new(gateway: Arc<Gateway>, scope: Arc<Scope>, step: &str) -> Self {
        Self {
            gateway,
            scope,
            step: step.to_owned(),
            occurrences: Arc::default(),
            robots: Arc::default(),
            surveys: Arc::default(),
            remit: None,
            seen_local_text: Arc::default(),
            ignores_rests: false,
        }
    }

    /// Tells whoever is watching what the step is doing.
    pub async fn narrate(&self, text: impl Into<String>) {
        let text = text.into();
        let once = sha256_hex(format!("{} {text}", self.step));
        self.scope.ledger.emit(EventKind::Narration { step: self.step.clone(), text }, Some(once)).await;
    }

    /// Streams a finished section to the reader, ahead of the report.
    pub async fn publish(&self, section: &Section) {
        // A specialist's sections are shown once they have been checked.
        if self.remit.is_some() {
            return;
        }
        let once = sha256_hex(format!("{} {:?} {}", self.step, section.kind, section.title));
        let event = EventKind::Section { step: self.step.clone(), section: section.clone() };
        self.scope.ledger.emit(event, Some(once)).await;
    }

    /// The local models, fetched if this is their first use, or why the rules must do without them.
    pub async fn models(&self, needs: &[Need]) -> Outcome<Arc<dyn Scorer>> {
        let gateway = &self.gateway;
        let settings = &self.scope.settings;
        if settings.no_models {
            return Err(Failure::new(Cause::Policy, "they are turned off"));
        }
        let models = gateway.fetch_models(settings, needs, false).await;
        if let Err(failure) = &models {
            tell_of_rules(self, failure).await;
        }
        models
    }

    /// Says at the start of a run, and not after its reading, that it will have no local models.
    pub async fn warn_if_rules_stand_in(&self) {
        let settings = &self.scope.settings;
        if !settings.no_models
            && let Err(failure) = self.gateway.expect_models(settings).await
        {
            tell_of_rules(self, &failure).await;
        }
    }

    /// Whether half of any of the mission's caps is used.
    pub fn has_spent_half(&self) -> bool {
        self.scope.budget.is_half_spent()
    }

    fn reach(&self, private: bool) -> Reach {
        Reach { private, offline: self.scope.settings.offline }
    }
}

async fn tell_of_rules(context: &Context, failure: &Failure) {
    if !context.scope.memory.has_told_of_rules.swap(true, Ordering::SeqCst) {
        let why = context.gateway.config.secrets.scrub(failure.with_remedy());
        context
            .narrate(format!("Rules stand in for the local models, and find the answer less often: {why}"))
            .await;
    }
}
