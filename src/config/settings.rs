//! The settings that are stored with a mission. Nothing here is secret.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use url::Url;

use super::agents::{self, Profile};
use super::model::{self, ModelSettings};
use super::travel::TravelSettings;
use super::{Choice, ConfigError, Strategy, values};
use crate::domain::{Caps, Filters, Lang};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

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
    /// The addresses that only a settings file names which the user had not trusted.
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

    /// A link that leads out of a folder is not followed. A server's missions are so.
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
    /// Returns whether the choice is one of a mission's settings.
    pub(super) fn apply(&mut self, choice: &Choice) -> Result<bool, String> {
        const DEPTHS: [(&str, Depth); 3] =
            [("quick", Depth::Quick), ("standard", Depth::Standard), ("deep", Depth::Deep)];
        let value = choice.value.trim();
        match choice.key.as_str() {
            "depth" => self.depth = values::one_of(value, &DEPTHS)?,
            "search" => self.search = values::list(value).collect(),
            "scholar" => self.scholar = values::switch(value)?,
            "searx_instance" => self.set_endpoint("searxng", value)?,
            "lang" => self.lang = Some(value.parse().map_err(|error| format!("{error}"))?),
            "region" => self.filters.region = Some(values::region(value)?),
            "since" => self.filters.since = Some(values::date(value, false)?),
            "until" => self.filters.until = Some(values::date(value, true)?),
            "include_domains" => self.filters.include_domains = values::domains(value)?,
            "exclude_domains" => self.filters.exclude_domains = values::domains(value)?,
            "as_of" => self.as_of = Some(values::date(value, true)?),
            "per_source" => self.per_source = values::switch(value)?,
            "explain" => self.explain = values::switch(value)?,
            "allow_private" => self.allow_private = values::switch(value)?,
            "offline" => self.offline = values::switch(value)?,
            "fresh" => self.fresh = values::switch(value)?,
            "no_models" => self.no_models = values::switch(value)?,
            "model" => self.model.name = Some(values::header_text(value)?),
            "model_url" => self.set_endpoint(model::ENDPOINT, value)?,
            "model_context" => self.model.context = Some(values::context(value)?),
            "model_effort" => {
                let known = model::EFFORTS.map(|effort| (effort, effort));
                self.model.effort = Some(values::one_of(value, &known)?.to_owned());
            }
            "model_price" => self.model.price = Some(values::token_prices(value)?),
            "temperature" => self.model.temperature = Some(values::temperature(value)?),
            "anthropic_version" => self.model.anthropic_version = Some(values::header_text(value)?),
            "queries_from_files" => self.queries_from_files = values::switch(value)?,
            "perplexity" => self.perplexity = values::switch(value)?,
            // Not trimmed, so that a line break is seen and refused.
            "email" => self.email = choice.value.split(',').map(str::to_owned).collect(),
            "yes" => self.yes = values::switch(value)?,
            "parallel" => self.parallel = values::count(value, 256)?,
            "max_calls" => self.caps.calls = values::cap(value, values::whole)?,
            "max_tokens" => self.caps.tokens = values::cap(value, values::whole)?,
            "max_cost" => self.caps.usd = values::cap(value, values::dollars)?,
            "max_time" => {
                let seconds = |value: &str| Ok(values::duration(value)?.as_secs_f64().ceil() as u64);
                self.caps.seconds = values::cap(value, seconds)?;
            }
            "strategy" if value == "built-in" => self.strategy = Strategy::built_in(),
            "strategy" => self.strategy = Arc::new(Strategy::read(Path::new(value))?),
            "redis" | "redis_url" => self.redis = Some(agents::without_login(agents::redis_address(value)?)),
            key => match key.split_once('.') {
                Some(("endpoints", provider)) => self.set_endpoint(provider, value)?,
                Some(("agents", rest)) => {
                    let (agent, key) =
                        rest.rsplit_once('.').ok_or("write it as a table, such as [agents.dining]")?;
                    self.agents.entry(agent.to_owned()).or_default().apply(key, value)?;
                }
                _ => return self.travel.apply(key, value),
            },
        }
        Ok(true)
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

    fn set_endpoint(&mut self, provider: &str, value: &str) -> Result<(), String> {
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
