//! A lead's manifest: who it is, what it may do, and how it is prompted.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{ConfigError, toml_file};
use crate::domain::did_you_mean;

/// The newest version of the action protocol that this program speaks.
const PROTOCOL: i64 = 1;
/// More steps than any research needs. It bounds a manifest's mistake.
const MOST_STEPS: usize = 200;

pub const BUILT_IN_MANIFEST: &str = include_str!("lead.toml");

/// What a lead can be granted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Search,
    Extract,
    Trends,
    DomainCheck,
    MarketSnapshot,
}

impl Tool {
    pub const ALL: [Self; 5] =
        [Self::Search, Self::Extract, Self::Trends, Self::DomainCheck, Self::MarketSnapshot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Extract => "extract",
            Self::Trends => "trends",
            Self::DomainCheck => "domain_check",
            Self::MarketSnapshot => "market_snapshot",
        }
    }
}

/// `lead.toml` explains each value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub protocol: u32,
    pub name: String,
    pub when_to_use: String,
    pub intro: String,
    pub model: String,
    pub capabilities: Vec<Tool>,
    pub prompt: String,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub steps: usize,
    pub searches: usize,
    pub tools: usize,
    pub fruitless: usize,
    pub pages_a_search: usize,
    pub passages: usize,
}

impl Manifest {
    /// The file at `path`, or the built-in one. What a file leaves out is as in the built-in one,
    /// except that it must name its protocol and its capabilities.
    pub fn read(path: Option<&Path>) -> Result<Self, ConfigError> {
        let read = || {
            let mut table: toml::Table =
                toml::from_str(BUILT_IN_MANIFEST).map_err(|error| error.to_string())?;
            if let Some(path) = path {
                overlay(&mut table, own_values(path)?)?;
            }
            let manifest: Self = table
                .try_into()
                .map_err(|error: toml::de::Error| error.to_string().trim().replace('\n', " "))?;
            match manifest.limits.steps {
                1..=MOST_STEPS => Ok(manifest),
                _ => Err(format!("`limits.steps` must be from 1 to {MOST_STEPS}")),
            }
        };
        read().map_err(|problem| ConfigError {
            origin: path.unwrap_or(Path::new("lead.toml")).display().to_string(),
            problem,
        })
    }
}

fn own_values(path: &Path) -> Result<toml::Table, String> {
    let mut own = toml_file::read_toml(path)?;
    match own.get("protocol").and_then(toml::Value::as_integer) {
        Some(1..=PROTOCOL) => {}
        Some(other) => {
            return Err(format!(
                "it is for protocol {other}, and this corrobora speaks up to {PROTOCOL}; upgrade to use it"
            ));
        }
        None => {
            return Err(format!(
                "it must say `protocol = {PROTOCOL}`; `corrobora lead --example` prints a whole one"
            ));
        }
    }
    if !own.contains_key("capabilities") {
        return Err("it must list its `capabilities`, such as [\"search\", \"extract\"]".to_owned());
    }
    if let Some(name) = own.remove("prompt_file") {
        let file = path.with_file_name(name.as_str().ok_or("`prompt_file` must be a file's name")?);
        let prompt =
            toml_file::read_text(&file).map_err(|problem| format!("{} {problem}", file.display()))?;
        own.insert("prompt".to_owned(), prompt.replace("\r\n", "\n").into());
    }
    Ok(own)
}

fn overlay(base: &mut toml::Table, own: toml::Table) -> Result<(), String> {
    for (key, value) in own {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(own)) => overlay(inner, own)?,
            (Some(known), value) => *known = value,
            (None, _) => {
                let near = did_you_mean(&key, base.keys().map(String::as_str))
                    .map(|near| format!("; did you mean `{near}`?"));
                return Err(format!("there is no such value as `{key}`{}", near.unwrap_or_default()));
            }
        }
    }
    Ok(())
}
