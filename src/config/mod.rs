//! Settings, resolved once: flags, then the environment, then the folder's `corrobora.toml`, then the home's.
//!
//! [`Settings`] belong to a mission and are stored with it. The rest of [`Config`] belongs to the
//! process, and holds the secrets.

mod agents;
mod choices;
pub mod failpoint;
mod file;
mod judging;
mod manifest;
mod model;
mod overlay;
mod secrets;
mod settings;
mod smtp;
mod strategy;
mod table;
mod toml_file;
mod travel;
mod trust;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

pub use choices::{Choice, Environment};
pub use file::read_file;
pub use judging::Judging;
pub use manifest::{BUILT_IN_MANIFEST, Limits, Manifest, Tool};
pub use model::{DEFAULT_MODEL, Model, Vendor};
pub use secrets::Secrets;
pub use settings::Settings;
pub use smtp::{Security, Smtp, is_this_machine};
pub use strategy::{
    Angle, Answering, Depth, QuestionKind, Ranking, Reranking, ResearchEffort, Retrieval, Strategy, Synthesis,
};
pub use table::{Flag, FlagGroup, SETTINGS, Takes};
pub use toml_file::parse_toml;
pub use trust::TrustedFiles;
use url::Url;
pub use values::duration;

use crate::domain::Capability;

/// Within the home. `gepa apply` writes it.
pub const INSTALLED_STRATEGY: &str = "strategy.toml";

/// A setting that cannot be used, with where it came from.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {problem}")]
pub struct ConfigError {
    pub origin: String,
    pub problem: String,
}

#[derive(Debug, Clone)]
pub struct Config {
    pub home: PathBuf,
    /// Where the local models are kept.
    pub models: PathBuf,
    /// The settings files that were read, the home's first.
    pub files: Vec<PathBuf>,
    /// What the user must be told of the current folder's file, however quiet the run.
    pub notice: Option<String>,
    /// The addresses that the user named, or that a file of theirs does.
    trusted: BTreeSet<String>,
    pub network: Network,
    pub secrets: Secrets,
    pub smtp: Option<Smtp>,
    /// With its password.
    redis: Option<Url>,
    /// How long a job waits while its agent has no worker.
    pub worker_wait: Duration,
    pub email_from: Option<String>,
    /// The version of YouTube's Android app that the direct route to captions names.
    pub youtube_client: String,
    pub parse_timeout: Duration,
    /// For one reply of a language model or of a service that does its own research.
    pub model_timeout: Duration,
    /// The least time between calls, by provider or capability name.
    pub rate_limits: BTreeMap<String, Duration>,
    lifetimes: BTreeMap<Capability, Duration>,
    /// For new missions.
    pub settings: Settings,
    /// What was said for this very run, and so also overrides a stored mission's settings.
    explicit: Vec<Choice>,
}

#[derive(Debug, Clone)]
pub struct Network {
    /// The operator's address, for the User-Agent.
    pub contact: Option<String>,
    pub proxy: Option<Url>,
    /// A proxy answers every name with a made-up address, and carries what is sent there.
    pub proxy_fake_ips: bool,
    /// Only the proxy can resolve public names.
    pub proxy_resolves_names: bool,
    /// For one whole request, retries included.
    pub timeout: Duration,
    pub max_bytes: usize,
    pub per_host: usize,
    pub connections: usize,
}

impl Default for Network {
    fn default() -> Self {
        let timeout = Duration::from_secs(15);
        Self {
            contact: None,
            proxy: None,
            proxy_fake_ips: false,
            proxy_resolves_names: false,
            timeout,
            max_bytes: 20 << 20,
            per_host: 3,
            connections: 16,
        }
    }
}

impl Config {
    pub fn resolve(flags: Vec<Choice>, env: &Environment) -> Result<Self, ConfigError> {
        env.check()?;
        let home = env.home()?;

        let mut config = Self {
            models: env.models(&home),
            home,
            files: Vec::new(),
            notice: None,
            trusted: BTreeSet::new(),
            network: Network::default(),
            secrets: Secrets::from_environment(env),
            smtp: None,
            redis: None,
            worker_wait: Duration::from_secs(10),
            email_from: None,
            youtube_client: "20.10.38".to_owned(),
            parse_timeout: Duration::from_secs(20),
            model_timeout: Duration::from_secs(300),
            rate_limits: BTreeMap::new(),
            lifetimes: BTreeMap::new(),
            settings: Settings::default(),
            explicit: Vec::new(),
        };
        let installed = config.home.join(INSTALLED_STRATEGY);
        // Another may be named in its place, and `gepa rollback` has to work when it is broken.
        if installed.is_file() && !flags.iter().any(|choice| choice.key == "strategy") {
            let unusable = |problem| ConfigError {
                origin: "the installed strategy".to_owned(),
                problem: format!("{problem}. Mend it, or run `corrobora gepa rollback`"),
            };
            config.settings.strategy = Strategy::read(&installed).map_err(unusable)?.into();
        }
        let from_env = env.choices();
        let later = [from_env.as_slice(), &flags].concat();
        let own_file = config.home.join(choices::FILE_NAME);
        if own_file.is_file() {
            let file = read_file(&own_file)?;
            config.apply_trusted(&file.choices)?;
            config.files.push(file.path);
        }
        config.overlay(env.named_file(), &later)?;
        config.apply_trusted(&later)?;
        config.settings.check()?;
        config.explicit = from_env.into_iter().filter(Choice::is_endpoint).chain(flags).collect();
        Ok(config)
    }

    fn apply_trusted(&mut self, choices: &[Choice]) -> Result<(), ConfigError> {
        for choice in choices {
            self.apply(choice).map_err(|problem| choice.error(problem))?;
            self.trusted.extend(overlay::address(choice).map(|url| address_of(&url)));
        }
        Ok(())
    }

    /// Applies the file that the user `named`, or else the current folder's.
    fn overlay(&mut self, named: Option<PathBuf>, later: &[Choice]) -> Result<(), ConfigError> {
        let is_named = named.is_some();
        let path = named.unwrap_or_else(|| choices::FILE_NAME.into());
        if !is_named && !path.is_file() {
            return Ok(());
        }
        let file = read_file(&path)?;
        if self.files.contains(&file.path) {
            return Ok(());
        }
        let is_trusted = is_named || TrustedFiles::read(&self.home)?.contains(&file);
        let notes = overlay::Overlay { file: &file, is_trusted, later }.apply(self)?;
        let mut notice = format!("Using the settings in {}.", file.path.display());
        for note in &notes {
            notice += &format!("\n  {note}");
        }
        if !is_trusted && !notes.is_empty() {
            notice += "\n  If you wrote the file or have read it, run: corrobora trust";
        }
        // The user knows of a file that they named, so that is mentioned only if there is something to tell.
        if !is_named || !notes.is_empty() {
            self.notice = Some(notice);
        }
        self.files.push(file.path);
        Ok(())
    }

    /// Whether a request to `url` would go to or through an address that the user has not vouched for.
    pub fn distrusts(&self, settings: &Settings, url: &Url) -> bool {
        let address = address_of(url);
        let is_named = settings.untrusted.contains(&address) || self.settings.untrusted.contains(&address);
        let is_proxied =
            matches!(url.scheme(), "http" | "https") && !url.host_str().is_some_and(is_this_machine);
        (is_named && !self.trusted.contains(&address)) || (is_proxied && self.has_untrusted_proxy())
    }

    pub fn has_untrusted_proxy(&self) -> bool {
        self.network.proxy.as_ref().is_some_and(|proxy| !self.trusted.contains(&address_of(proxy)))
    }

    /// A mission's `stored` settings, changed by what was said for this run.
    pub fn overriding(&self, mut stored: Settings) -> Result<Settings, ConfigError> {
        let earlier_model = stored.model.name.clone();
        for choice in &self.explicit {
            table::apply_to_mission(&mut stored, &choice.key, &choice.value)
                .map_err(|problem| choice.error(problem))?;
        }
        if stored.model.name != earlier_model {
            // The stored price was that of the other model, and might let this one pass a cap on money.
            stored.model.price = self.settings.model.price;
        }
        stored.offline |= self.settings.offline;
        stored.check()?;
        Ok(stored)
    }

    /// These settings, as if `flags` had been given too.
    pub fn with(&self, flags: Vec<Choice>) -> Result<Self, ConfigError> {
        let mut config = self.clone();
        config.apply_trusted(&flags)?;
        config.settings.check()?;
        config.explicit.extend(flags);
        Ok(config)
    }

    pub fn manifest(&self, path: Option<&std::path::Path>) -> Result<Manifest, ConfigError> {
        Manifest::read(path)
    }

    /// The settings for a new mission, with the first of `models` if the user named none.
    pub fn settings_with<'a>(
        &self,
        models: impl IntoIterator<Item = &'a str>,
    ) -> Result<Settings, ConfigError> {
        let mut settings = self.settings.clone();
        let named = models.into_iter().find(|name| !name.is_empty());
        settings.model.name = settings.model.name.or(named.map(str::to_owned));
        settings.check().map(|()| settings)
    }

    /// The address of a mission's Redis, with the password that this run was given for it.
    pub fn redis_login(&self, stored: &Url) -> Url {
        self.redis
            .clone()
            .filter(|url| agents::without_login(url.clone()) == *stored)
            .unwrap_or(stored.clone())
    }

    /// How long a reply may be served from the cache.
    pub fn lifetime(&self, capability: Capability) -> Duration {
        let hours = match capability {
            Capability::Search => 6,
            Capability::Robots | Capability::Trends | Capability::Places => 24,
            Capability::Domains | Capability::Offers => 1,
            Capability::Page
            | Capability::Retraction
            | Capability::Statistics
            | Capability::Photos
            | Capability::Videos => 7 * 24,
            Capability::Chat
            | Capability::Synthesis
            | Capability::Action
            | Capability::Agent
            | Capability::Tables
            | Capability::Local
            | Capability::Mission => 0,
        };
        self.lifetimes.get(&capability).copied().unwrap_or(Duration::from_secs(hours * 3600))
    }

    fn apply(&mut self, choice: &Choice) -> Result<(), String> {
        let Choice { key, value, .. } = choice;
        if table::apply_to_process(self, key, value)? {
            return Ok(());
        }
        if !table::apply_to_mission(&mut self.settings, key, value)? {
            return Err(choices::unknown(key));
        }
        // A mission stores an address without its login, which stays with this process.
        if matches!(key.as_str(), "redis" | "redis_url") {
            let url = agents::redis_address(value.trim())?;
            self.secrets.conceal(url.password());
            self.redis = Some(url);
        } else if choice.is_endpoint() {
            self.secrets.keep_login(&values::endpoint(value.trim())?);
        }
        Ok(())
    }
}

/// Whether a host's name is of a kind that only private networks use.
pub fn is_local_name(name: &str) -> bool {
    const ENDINGS: [&str; 9] =
        ["localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "arpa"];
    name.trim_end_matches('.').rsplit_once('.').is_none_or(|(_, ending)| ENDINGS.contains(&ending))
}

/// The scheme, host and port of `url`, without any password or path.
pub fn address_of(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}", url.scheme(), url.host_str().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(file: &str, env: &[(&str, &str)], flags: &[(&str, &str)]) -> Result<Config, ConfigError> {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("corrobora.toml"), file).unwrap();
        let home = [("CORROBORA_HOME", home.path().to_str().unwrap())];
        let env = env.iter().chain(&home).map(|(k, v)| (k.to_string(), v.to_string())).collect();
        let flags = flags.iter().map(|(key, value)| Choice::flag(key, value)).collect();
        Config::resolve(flags, &env)
    }

    #[test]
    fn flags_beat_the_environment_which_beats_the_file() {
        let parallel = |env, flags| resolve("parallel = 5", env, flags).unwrap().settings.parallel;
        assert_eq!(parallel(&[], &[]), 5);
        assert_eq!(parallel(&[("SCOUTE_PARALLEL_WORKERS", "6")], &[]), 6);
        assert_eq!(parallel(&[("SCOUTE_PARALLEL_WORKERS", "6"), ("CORROBORA_PARALLEL", "7")], &[]), 7);
        assert_eq!(parallel(&[("CORROBORA_PARALLEL", "7")], &[("parallel", "8")]), 8);
    }

    #[test]
    fn a_mistyped_setting_gets_a_suggestion() {
        let error = resolve("paralel = 5", &[], &[]).unwrap_err().to_string();
        assert!(error.contains("corrobora.toml") && error.contains("did you mean `parallel`"), "{error}");
    }

    #[test]
    fn local_models_are_switched_off_by_either_name() {
        for name in ["no_models", "no_local_models"] {
            let variable = format!("CORROBORA_{}", name.to_uppercase());
            assert!(resolve(&format!("{name} = true"), &[], &[]).unwrap().settings.no_models);
            assert!(resolve("", &[(&variable, "1")], &[]).unwrap().settings.no_models);
        }
    }

    #[test]
    fn a_login_in_an_address_is_kept_out_of_the_stored_settings() {
        let config = resolve("", &[], &[("searx_instance", "http://ann:hunter2pw@127.0.0.1:1/sx")]).unwrap();
        assert!(!serde_json::to_string(&config.settings).unwrap().contains("hunter2pw"));
        assert!(!format!("{config:?}").contains("hunter2pw"));
        let login = config.secrets.login(&"http://127.0.0.1:1/sx/search".parse().unwrap());
        assert_eq!(login, Some(&("ann".to_owned(), "hunter2pw".to_owned())));
    }
}
