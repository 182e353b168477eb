//! Lays a second settings file over the home's: the current folder's, or the one that `CORROBORA_CONFIG` names.
//!
//! A folder may have come from a stranger. So its file never loosens a cap, and until the user has trusted it,
//! it cannot choose who is sent their keys or the text of their files.

use url::Url;

use super::file::SettingsFile;
use super::{Choice, Config, ConfigError, address_of, is_this_machine, model, values};

const UNTIL_TRUSTED: &str = "until you trust the file";

pub(super) struct Overlay<'a> {
    pub file: &'a SettingsFile,
    pub is_trusted: bool,
    /// The environment and the flags, which will be applied after it.
    pub later: &'a [Choice],
}

impl Overlay<'_> {
    /// Gives a line for each setting that sends data anywhere, lifts a guard or was left out.
    pub fn apply(&self, config: &mut Config) -> Result<Vec<String>, ConfigError> {
        let mut notes = Vec::new();
        let home_caps = config.settings.caps;
        let has_cost_cap = home_caps.usd.is_some() || self.is_set_later("max_cost");
        // The price is judged against that of the model, so it comes last.
        let mut choices: Vec<&Choice> = self.file.choices.iter().collect();
        choices.sort_by_key(|choice| choice.key == "model_price");
        for choice in choices {
            // A value is checked even if it will not be used.
            let mut changed = config.clone();
            changed.apply(choice).map_err(|problem| choice.error(problem))?;
            if self.is_set_later(&choice.key) {
                continue;
            }
            if let Some(reason) = self.objection(choice, config, &changed, has_cost_cap) {
                notes.push(format!("`{}` is not used: {reason}.", choice.key));
                continue;
            }
            let caps = changed.settings.caps;
            if caps.tighter(home_caps) != caps {
                notes.push(format!(
                    "`{}` is not used: it would loosen a cap in your home's settings.",
                    choice.key
                ));
                continue;
            }
            *config = changed;
            notes.extend(self.register(choice, config));
        }
        Ok(notes)
    }

    fn is_set_later(&self, key: &str) -> bool {
        self.later.iter().any(|choice| choice.key == key)
    }

    /// Why `choice`, which would turn `before` into `after`, is left out.
    fn objection(
        &self,
        choice: &Choice,
        before: &Config,
        after: &Config,
        has_cost_cap: bool,
    ) -> Option<String> {
        let is_cheaper = choice.key == "model_price" && self.lowers_price(before, after);
        if is_cheaper && has_cost_cap {
            return Some(
                "a lower price would loosen your cap on money. Give it with --model-price".to_owned(),
            );
        }
        if self.is_trusted {
            return None;
        }
        let (old, new) = (&before.settings, &after.settings);
        let effect = match last_part(&choice.key) {
            _ if choice.key.starts_with("tables.") => return None,
            "model_price" => "say what a model costs",
            "model" if !self.stays_with_the_user(&choice.value) => {
                "send your passages to a model that you did not choose"
            }
            "perplexity" if new.perplexity && !old.perplexity => {
                "send your questions to Perplexity, at your cost"
            }
            "queries_from_files" if new.queries_from_files && !old.queries_from_files => {
                "let your files' words into web queries"
            }
            "offline" if old.offline && !new.offline => "lift your home's `offline`",
            "proxy" if before.network.proxy.is_some() => "replace your home's proxy",
            "proxy_fake_ips" | "proxy_resolves_names" => "change how the addresses of pages are checked",
            "allow_private" if new.allow_private && !old.allow_private && self.names_a_remote_service() => {
                "let a service that it names have pages of your own network read"
            }
            _ => return None,
        };
        Some(format!("it cannot {effect} {UNTIL_TRUSTED}"))
    }

    fn lowers_price(&self, before: &Config, after: &Config) -> bool {
        let mut settings = before.settings.clone();
        for choice in
            self.later.iter().filter(|choice| choice.key.starts_with("model") || choice.is_endpoint())
        {
            // A wrong value is reported when it is applied for good.
            let _ = super::table::apply_to_mission(&mut settings, &choice.key, &choice.value);
        }
        let usual = settings
            .model()
            .map(|model| model.price)
            .or(settings.model.price)
            .unwrap_or(model::ASSUMED_PRICE);
        after.settings.model.price.is_some_and(|(prompt, reply)| prompt < usual.0 || reply < usual.1)
    }

    /// Whether a model of this name runs on the user's machine, or at an address that they gave.
    fn stays_with_the_user(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        // Ollama passes a model with "cloud" in its tag on to its own servers.
        let is_local =
            (name.starts_with("ollama:") && !name.contains("cloud")) || name.starts_with("lmstudio:");
        let has_address = self.is_set_later("model_url") || self.is_set_later("endpoints.model");
        // A vendor's prefix would have that vendor's key sent to the user's address.
        let takes_a_key =
            ["openai:", "anthropic:", "gemini:", "openrouter:"].iter().any(|vendor| name.starts_with(vendor));
        is_local || name == model::NO_MODEL || (has_address && !takes_a_key)
    }

    fn names_a_remote_service(&self) -> bool {
        let mut addresses = self.file.choices.iter().filter_map(address);
        addresses.any(|url| !url.host_str().is_some_and(is_this_machine))
    }

    /// Marks the address in `choice` as untrusted, if it is, and says what the choice does.
    fn register(&self, choice: &Choice, config: &mut Config) -> Option<String> {
        let key = &choice.key;
        if let Some(url) = address(choice) {
            let shown = address_of(&url);
            let what = match key.as_str() {
                "proxy" => "requests through",
                "redis" => "jobs to",
                "searx_instance" => "your searches to",
                _ => "the time and size of your party to",
            };
            if self.is_trusted {
                config.trusted.insert(shown.clone());
                return Some(format!("`{key}` sends {what} {shown}."));
            }
            config.settings.untrusted.insert(shown.clone());
            return Some(format!(
                "`{key}` sends {what} {shown}, which gets no key and no text of your files {UNTIL_TRUSTED}."
            ));
        }
        let is_on = values::switch(choice.value.trim());
        let effect = match (last_part(key), is_on) {
            ("allow_private", Ok(true)) => "lets pages on private addresses be read".to_owned(),
            ("proxy_fake_ips", Ok(true)) => "lets pages be read at a proxy's made-up addresses".to_owned(),
            ("proxy_resolves_names", Ok(true)) => {
                "leaves it to the proxy where a page's name leads".to_owned()
            }
            ("offline", Ok(false)) => "allows connections beyond this machine".to_owned(),
            ("queries_from_files", Ok(true)) => "lets your files' words into web queries".to_owned(),
            ("perplexity", Ok(true)) => "sends your questions to Perplexity".to_owned(),
            ("scholar", Ok(true)) => {
                "sends your searches, and the DOIs of papers, to indexes of papers".to_owned()
            }
            ("sevenrooms", Ok(true)) => "asks SevenRooms for tables".to_owned(),
            ("search", _) => format!("sends your searches to {}", quoted(choice)),
            ("model", _) => format!("chooses the language model {}", quoted(choice)),
            ("model_price", _) => format!("counts a model's cost at {}", quoted(choice)),
            ("tools", _) => format!("grants {}", quoted(choice)),
            _ => return None,
        };
        Some(format!("`{key}` {effect}."))
    }
}

/// `model` of `agents.dining.model`.
fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

fn quoted(choice: &Choice) -> String {
    format!("{:?}", crate::domain::shorten(&choice.value, 80))
}

/// The address that `choice` names, if it is a setting that names one.
pub(super) fn address(choice: &Choice) -> Option<Url> {
    let value = choice.value.trim();
    match choice.key.as_str() {
        "proxy" => values::proxy(value).ok(),
        "redis" | "redis_url" => super::agents::redis_address(value).ok(),
        key if choice.is_endpoint() || key.starts_with("tables.") => values::endpoint(value).ok(),
        _ => None,
    }
}
