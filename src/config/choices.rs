//! What the user chose, as plain names and values, and what the environment says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::ConfigError;
use super::table::{flag_name, keys, names, usual_key};
use crate::domain::{did_you_mean, near_miss};

pub(super) const FILE_NAME: &str = "corrobora.toml";

/// What else may follow `CORROBORA_`, apart from a provider's endpoint.
const ONLY_VARIABLES: [&str; 9] = [
    "callback_secret",
    "config",
    "home",
    "model_api_key",
    "model_url",
    "models",
    "redis_url",
    "smtp_url",
    "token",
];

/// One setting as the user wrote it. Lists are separated by commas.
#[derive(Clone)]
pub struct Choice {
    pub(super) key: String,
    pub(super) value: String,
    pub(super) origin: String,
}

impl Choice {
    pub fn flag(key: &str, value: &str) -> Self {
        Self { key: key.to_owned(), value: value.to_owned(), origin: format!("--{}", flag_name(key)) }
    }

    /// As a request or a program gives it, by the setting's own name.
    pub fn named(key: &str, value: &str) -> Self {
        Self { key: usual_key(key).to_owned(), value: value.to_owned(), origin: format!("`{key}`") }
    }

    pub(super) fn is_endpoint(&self) -> bool {
        ["searx_instance", "model_url", "redis_url"].contains(&self.key.as_str())
            || self.key.starts_with("endpoints.")
    }

    pub(super) fn error(&self, problem: String) -> ConfigError {
        ConfigError { origin: self.origin.clone(), problem }
    }
}

/// Leaves out the value, which may hold a password.
impl std::fmt::Debug for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.origin)
    }
}

/// The process's environment. A variable that is empty counts as unset.
pub struct Environment(pub(super) BTreeMap<String, String>);

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self(variables.into_iter().filter(|(_, value)| !value.trim().is_empty()).collect())
    }
}

impl Environment {
    pub fn of_process() -> Self {
        let unicode = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        std::env::vars_os().filter_map(unicode).collect()
    }

    pub fn with_home(mut self, home: Option<&Path>) -> Self {
        self.0.extend(home.map(|home| ("CORROBORA_HOME".to_owned(), home.display().to_string())));
        self
    }

    pub fn home(&self) -> Result<PathBuf, ConfigError> {
        let chosen = self.0.get("CORROBORA_HOME").map(PathBuf::from);
        let home = chosen.or_else(|| Some(dirs::data_dir()?.join("corrobora")));
        home.and_then(|home| std::path::absolute(home).ok()).ok_or_else(|| ConfigError {
            origin: "CORROBORA_HOME".to_owned(),
            problem: "no home folder was found; set this variable to a folder for missions".to_owned(),
        })
    }

    /// In the user's cache folder, so that every home shares them.
    pub(super) fn models(&self, home: &Path) -> PathBuf {
        let usual = || {
            dirs::cache_dir().map_or_else(|| home.to_owned(), |cache| cache.join("corrobora")).join("models")
        };
        self.0.get("CORROBORA_MODELS").map_or_else(usual, PathBuf::from)
    }

    /// The settings file that takes the place of the current folder's.
    pub(super) fn named_file(&self) -> Option<PathBuf> {
        self.0.get("CORROBORA_CONFIG").map(PathBuf::from)
    }

    /// Only a near miss is refused, since others use the prefix too: Kubernetes sets `CORROBORA_PORT`.
    pub(super) fn check(&self) -> Result<(), ConfigError> {
        if self.0.contains_key("CORROBORA_SEARX_URL") {
            let problem = "there is no such setting; did you mean `CORROBORA_SEARX_INSTANCE`?".to_owned();
            return Err(ConfigError { origin: "CORROBORA_SEARX_URL".to_owned(), problem });
        }
        let given = self.0.keys().filter_map(|name| name.strip_prefix("CORROBORA_"));
        near_miss(given, names().chain(ONLY_VARIABLES)).map_or(Ok(()), |(name, near)| {
            let problem =
                format!("there is no such setting; did you mean `CORROBORA_{}`?", near.to_uppercase());
            Err(ConfigError { origin: format!("CORROBORA_{name}"), problem })
        })
    }

    pub(super) fn choices(&self) -> Vec<Choice> {
        // Of two for one setting, the later wins.
        let aliases = [
            ("parallel", "SCOUTE_PARALLEL_WORKERS"),
            ("model", "OPENROUTER_MODEL"),
            ("model", "RESEARCH_MODEL"),
            ("no_models", "CORROBORA_NO_LOCAL_MODELS"),
            ("endpoints.huggingface", "HF_ENDPOINT"),
        ];
        let plain = keys().map(|key| (key.to_owned(), format!("CORROBORA_{}", key.to_uppercase())));
        let endpoints = self.0.keys().filter_map(|name| {
            let provider = name.strip_prefix("CORROBORA_")?.strip_suffix("_URL")?;
            let provider = provider.to_lowercase();
            Some((
                if ["smtp", "redis"].contains(&provider.as_str()) {
                    format!("{provider}_url")
                } else {
                    format!("endpoints.{provider}")
                },
                name.clone(),
            ))
        });
        aliases
            .into_iter()
            .map(|(key, name)| (key.to_owned(), name.to_owned()))
            .chain(endpoints)
            .chain(plain)
            .filter_map(|(key, origin)| Some(Choice { key, value: self.0.get(&origin)?.clone(), origin }))
            .collect()
    }
}

pub(super) fn unknown(key: &str) -> String {
    match did_you_mean(key, names().chain(["agents", "cache", "rate_limits", "tables"])) {
        Some(table) if table == key => format!("`{key}` must be a table, as in [{key}]"),
        _ if key.ends_with("_url") || ONLY_VARIABLES.contains(&key) => {
            format!(
                "`{key}` cannot be set in the file. Set CORROBORA_{} in the environment",
                key.to_uppercase()
            )
        }
        Some(near) => format!("there is no such setting as `{key}`; did you mean `{near}`?"),
        None => format!("there is no such setting as `{key}`; docs/settings.md lists them"),
    }
}

#[cfg(test)]
mod tests {
    use super::{Choice, Environment, unknown};

    #[test]
    fn a_slip_in_the_newer_name_of_a_setting_is_caught_and_errors_use_that_name() {
        let check = |name: &str| Environment::from_iter([(name.to_owned(), "1".to_owned())]).check();
        assert!(check("CORROBORA_NO_LOCAL_MODELS").is_ok());
        assert!(check("CORROBORA_NO_LOCAL_MODEL").unwrap_err().problem.contains("NO_LOCAL_MODELS"));
        assert!(unknown("no_local_model").contains("did you mean `no_local_models`"));
        assert_eq!(Choice::flag("no_models", "maybe").origin, "--no-local-models");
    }

    #[test]
    fn the_manual_lists_every_setting() {
        let manual = include_str!("../../docs/settings.md");
        for key in super::keys() {
            assert!(manual.contains(&format!("| `{key}` |")), "{key}");
        }
        for name in super::ONLY_VARIABLES.map(|name| format!("`CORROBORA_{}`", name.to_uppercase())) {
            assert!(manual.contains(&name), "{name}");
        }
        let listed = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
        let is_key = |name: &str| name.starts_with(char::is_lowercase) && !name.contains(' ');
        for (key, _) in listed.filter(|(name, _)| is_key(name)) {
            assert!(super::keys().any(|known| known == key), "{key}");
        }
    }
}
