//! Keys and passwords, and their removal from anything that is stored or shown.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Environment;
use crate::domain::Source;

/// A shorter value is more likely a placeholder such as `ollama` than a key, and replacing it would
/// spoil texts.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets {
    keys: BTreeMap<String, String>,
    /// By origin: the user name and password that were written into an endpoint's address.
    logins: BTreeMap<String, (String, String)>,
    concealed: Vec<String>,
}

impl Secrets {
    pub(super) fn from_environment(env: &Environment) -> Self {
        let keys = env.0.iter().filter(|(name, _)| {
            ["_API_KEY", "_API_TOKEN", "CORROBORA_TOKEN", "CORROBORA_CALLBACK_SECRET", "HF_TOKEN"]
                .iter()
                .any(|end| name.ends_with(end))
        });
        let keys = keys.map(|(name, value)| (name.clone(), value.trim().to_owned())).collect();
        Self { keys, ..Self::default() }
    }

    pub fn key(&self, variable: &str) -> Option<&str> {
        self.keys.get(variable).map(String::as_str)
    }

    pub fn login(&self, url: &Url) -> Option<&(String, String)> {
        self.logins.get(&url.origin().ascii_serialization())
    }

    pub(super) fn keep_login(&mut self, url: &Url) {
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if !url.username().is_empty() {
            let password = plain(url.password().unwrap_or_default());
            self.conceal(Some(&password));
            self.logins.insert(url.origin().ascii_serialization(), (plain(url.username()), password));
        }
    }

    pub(super) fn conceal(&mut self, secret: Option<&str>) {
        self.concealed.extend(secret.map(str::to_owned));
    }

    /// Replaces every secret in `text`, also as it would be spelt in a URL.
    pub fn scrub(&self, mut text: String) -> String {
        for secret in self.all() {
            let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            for spelling in [secret, &encoded] {
                if text.contains(spelling) {
                    text = text.replace(spelling, "[redacted]");
                }
            }
        }
        text
    }

    /// Writes over every secret in `text`, keeping its length.
    pub fn blot(&self, text: &mut String) {
        for secret in self.all() {
            if text.contains(secret) {
                *text = text.replace(secret, &"*".repeat(secret.len()));
            }
        }
    }

    /// Blots every text within `value`, and says whether that changed any.
    pub fn blot_json(&self, value: &mut Value) -> bool {
        let mut has_changed = false;
        match value {
            Value::String(text) if self.occur_in(text) => {
                self.blot(text);
                has_changed = true;
            }
            Value::Array(items) => {
                for item in items {
                    has_changed |= self.blot_json(item);
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    has_changed |= self.blot_json(member);
                }
            }
            _ => {}
        }
        has_changed
    }

    /// A stored record, which may be older than a key that it holds, made fit to be shown.
    pub fn blotted<T: Serialize + DeserializeOwned>(&self, record: T) -> T {
        if self.all().next().is_none() {
            return record;
        }
        let mut value = serde_json::json!(record);
        if self.blot_json(&mut value) { serde_json::from_value(value).unwrap_or(record) } else { record }
    }

    /// `None` if the source holds no secret. Offsets into it stay valid.
    pub fn blotted_source(&self, source: &Source) -> Option<Source> {
        if !self.occur_in(source.text())
            && !source.document().title.as_ref().is_some_and(|title| self.occur_in(title))
        {
            return None;
        }
        let mut document = source.document().clone();
        for text in std::iter::once(&mut document.text).chain(&mut document.title) {
            self.blot(text);
        }
        Some(Source::new(source.uri().to_owned(), source.origin().clone(), document, source.retrieved_at()))
    }

    fn occur_in(&self, text: &str) -> bool {
        self.all().any(|secret| text.contains(secret))
    }

    fn all(&self) -> impl Iterator<Item = &String> {
        self.keys.values().chain(&self.concealed).filter(|secret| secret.len() >= SHORTEST_SECRET)
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.keys.keys()).finish()
    }
}
