//! `corrobora.toml`, and the reading of any TOML file of settings.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::choices::unknown;
use super::table::{keys, usual_key};
use super::{Choice, ConfigError};

const LARGEST_FILE: u64 = 1 << 20;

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

pub(super) fn read_toml(path: &Path) -> Result<toml::Table, String> {
    parse_toml(&read_text(path)?)
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}. Check the path"))?;
    match bytes.len() as u64 > LARGEST_FILE {
        true => Err(format!(
            "is larger than {} MB, which no file of settings is. Check the path",
            LARGEST_FILE >> 20
        )),
        false => crate::domain::decode_typed(&bytes),
    }
}

/// The error names the line but does not show it, since it may hold a password.
pub fn parse_toml(text: &str) -> Result<toml::Table, String> {
    toml::from_str(text.trim_end_matches(|c: char| c.is_whitespace() || c == '\u{1a}')).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })
}
