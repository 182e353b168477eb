//! Turns a `corrobora.toml` into choices.

use std::path::{Path, PathBuf};

use super::choices::unknown;
use super::table::{keys, usual_key};
use super::toml_file::{parse_toml, read_text};
use super::{Choice, ConfigError};

/// A settings file as it was when it was read.
pub struct SettingsFile {
    /// With every link followed, so that one file has one path.
    pub path: PathBuf,
    /// Of the very text that the choices were read from.
    pub(super) sha256: String,
    pub(super) choices: Vec<Choice>,
}

pub fn read_file(path: &Path) -> Result<SettingsFile, ConfigError> {
    let error = |problem| ConfigError { origin: path.display().to_string(), problem };
    let text = read_text(path).map_err(error)?;
    let table = parse_toml(&text).map_err(error)?;
    let mut choices = Vec::new();
    for (key, value) in table {
        let key = usual_key(&key.to_lowercase().replace('-', "_")).to_owned();
        let entries = match value {
            toml::Value::Table(entries) if ["cache", "rate_limits", "tables"].contains(&key.as_str()) => {
                entries
                    .into_iter()
                    .map(|(name, value)| (format!("{key}.{}", name.to_lowercase()), value))
                    .collect()
            }
            toml::Value::Table(agents) if key == "agents" => {
                agents.into_iter().flat_map(|(agent, profile)| profile_entries(&agent, profile)).collect()
            }
            // Endpoints are among these: a file in a borrowed folder must not redirect the user's keys.
            _ if !keys().any(|known| known == key) => return Err(error(unknown(&key))),
            toml::Value::Table(_) => return Err(error(format!("`{key}` is no table. Write {key} = ..."))),
            value => vec![(key, value)],
        };
        for (key, value) in entries {
            let mut value = as_text(&value);
            if ["strategy", "gtfs", "visa_table"].contains(&key.as_str()) {
                value = path.with_file_name("").join(value).display().to_string();
            }
            choices.push(Choice { origin: format!("{}, `{key}`", path.display()), key, value });
        }
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    Ok(SettingsFile { path, sha256: crate::domain::sha256_hex(text), choices })
}

fn profile_entries(agent: &str, profile: toml::Value) -> Vec<(String, toml::Value)> {
    let path = format!("agents.{}", agent.to_lowercase());
    match profile {
        toml::Value::Table(entries) => entries
            .into_iter()
            .map(|(key, value)| (format!("{path}.{}", key.to_lowercase()), value))
            .collect(),
        other => vec![(path, other)],
    }
}

fn as_text(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Datetime(date) => date.to_string(),
        toml::Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
