//! The settings that are stored with a mission. Nothing here is secret.

use std::collections::{BTreeMap, BTreeSet};

use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use url::Url;

use super::agents::Profile;
use super::model::{self, Model, ModelSettings};
use super::travel::TravelSettings;
use super::{ConfigError, Depth, Strategy, values};
use crate::domain::{Caps, Filters, Lang};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub depth: Depth,
    /// The only search providers to use, in order. Empty means the usual chain.
    pub search: Vec<String>,
    pub scholar: bool,
    /// By provider name: what replaces its scheme, host and port.
    pub endpoints: BTreeMap<String, Url>,
    pub lang: Option<Lang>,
    pub filters: Filters,
    /// The day that counts as today.
    pub as_of: Option<NaiveDate>,
    pub per_source: bool,
    #[serde(default)]
    pub explain: bool,
    pub allow_private: bool,
    pub offline: bool,
    pub fresh: bool,
    pub no_models: bool,
    pub model: ModelSettings,
    /// A model that has seen local text may word web queries.
    pub queries_from_files: bool,
    /// The mission's requests are made of a file's text, as an audit's addresses or a shortlist's names are.
    pub sends_file_text: bool,
    /// The addresses that are named only by a settings file that the user has not trusted.
    pub untrusted: BTreeSet<String>,
    pub perplexity: bool,
    /// Who is sent the report, and whether that needs no asking.
    pub email: Vec<String>,
    pub yes: bool,
    pub parallel: usize,
    /// Where specialists' jobs are sent. Without it they run in this process.
    pub redis: Option<Url>,
    pub agents: BTreeMap<String, Profile>,
    /// Stored beside the others, as 0.1.0 did.
    #[serde(flatten)]
    pub travel: TravelSettings,

    /// Set for a server's missions: a symbolic link that leads out of a folder is not followed.
    pub confined: bool,
    pub caps: Caps,
    /// Stored apart, once for all the missions that share it.
    #[serde(skip, default = "Strategy::built_in")]
    pub strategy: Arc<Strategy>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            depth: Depth::default(),
            search: Vec::new(),
            scholar: false,
            endpoints: BTreeMap::new(),
            lang: None,
            filters: Filters::default(),
            as_of: None,
            per_source: false,
            explain: false,
            allow_private: false,
            offline: false,
            fresh: false,
            no_models: false,
            model: ModelSettings::default(),
            queries_from_files: false,
            sends_file_text: false,
            untrusted: BTreeSet::new(),
            perplexity: false,
            email: Vec::new(),
            yes: false,
            parallel: 3,
            redis: None,
            agents: BTreeMap::new(),
            travel: TravelSettings::default(),
            confined: false,

            caps: Caps::default(),
            strategy: Strategy::built_in(),
        }
    }
}

impl Settings {
    /// `None` unless the user chose one.
    pub fn model(&self) -> Option<Model> {
        self.checked_model().ok().flatten()
    }

    fn checked_model(&self) -> Result<Option<Model>, String> {
        self.model.resolve(self.endpoints.get(model::ENDPOINT).cloned(), self.caps.usd.is_some())
    }

    /// What the depth allows a model, or less where a cap on tokens or money would leave nothing for the writing.
    pub fn research_effort(&self) -> super::ResearchEffort {
        let mut effort = self.strategy.research(self.depth);
        let mut tokens = self.caps.tokens.unwrap_or(u64::MAX);
        let mut written = tokens;
        if let Some((cap, model)) = self.caps.usd.zip(self.model()) {
            let bought = |price: crate::domain::Usd| {
                cap.0.saturating_mul(1_000_000).checked_div(price.0).unwrap_or(u64::MAX)
            };
            tokens = tokens.min(bought(model.cost(1_000_000, 0)));
            written = written.min(bought(model.cost(0, 1_000_000)));
        }
        // At three bytes to a token, the evidence then takes a third of the cap, and the prose about a fifth.
        if tokens < effort.evidence_bytes as u64 {
            (effort.evidence_bytes, effort.actions, effort.rounds) =
                (tokens as usize, 0, effort.rounds.min(2));
        }
        effort.words = effort.words.min(usize::try_from(written / 12).unwrap_or(usize::MAX).max(300));
        effort
    }

    /// These settings as `agent` has them.
    pub fn for_agent(&self, agent: &str) -> Self {
        let (mut own, profile) = (self.clone(), self.agents.get(agent).cloned().unwrap_or_default());
        own.model.name = profile.model.or(own.model.name);
        own.model.temperature = profile.temperature.or(own.model.temperature);
        // A specialist sends no jobs of its own.
        own.redis = None;
        own
    }

    pub(super) fn set_endpoint(&mut self, provider: &str, value: &str) -> Result<(), String> {
        let mut url = values::endpoint(value)?;
        // A login stays with the process's secrets. These calls fail only for a URL without a host.
        let _ = (url.set_username(""), url.set_password(None));
        url.set_query(None);
        url.set_fragment(None);
        self.endpoints.insert(provider.to_owned(), url);
        Ok(())
    }

    pub(super) fn check(&self) -> Result<(), ConfigError> {
        self.checked_model().map_err(|problem| ConfigError { origin: "the model".to_owned(), problem })?;
        for agent in self.agents.keys() {
            self.for_agent(agent)
                .checked_model()
                .map_err(|problem| ConfigError { origin: format!("the model of agents.{agent}"), problem })?;
        }
        match (self.filters.since, self.filters.until) {
            (Some(since), Some(until)) if since > until => Err(ConfigError {
                origin: "--since and --until".to_owned(),
                problem: format!("{since} is after {until}; swap them"),
            }),
            _ => Ok(()),
        }
    }
}
