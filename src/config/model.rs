//! Which language model the user chose, and how it is to be asked.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Settings;
use crate::domain::{Usd, did_you_mean, shorten};

/// For `lead` and `market`, when there is an OpenRouter key and no model is named.
pub const DEFAULT_MODEL: &str = "openrouter:openai/gpt-4.1-mini";
pub const NO_MODEL: &str = "none";
/// The endpoint that `--model-url` sets.
pub(super) const ENDPOINT: &str = "model";

/// US dollars for a million tokens of prompt and of reply, where a hosted model's price is not set.
/// It is on the dear side, so that a cap on money holds.
pub(super) const ASSUMED_PRICE: (Usd, Usd) = (Usd(3_000_000), Usd(15_000_000));
const LOCAL_CONTEXT: u64 = 8_192;
const HOSTED_CONTEXT: u64 = 64_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    OpenRouter,
    OpenAi,
    Anthropic,
    Ollama,
    /// llama.cpp, or any other server that speaks OpenAI's protocol.
    Compatible,
}

const VENDORS: [(&str, Vendor); 6] = [
    ("openrouter", Vendor::OpenRouter),
    ("openai", Vendor::OpenAi),
    ("anthropic", Vendor::Anthropic),
    ("ollama", Vendor::Ollama),
    ("llamacpp", Vendor::Compatible),
    ("llama.cpp", Vendor::Compatible),
];

/// As the user wrote them. They are stored with a mission.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    pub name: Option<String>,
    pub context: Option<u64>,
    pub temperature: Option<f64>,
    pub price: Option<(Usd, Usd)>,
    pub anthropic_version: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub vendor: Vendor,
    /// As its server knows it.
    pub name: String,
    /// As the reader is told it.
    pub label: String,
    /// From `--model-url`. With it, no key is needed.
    pub url: Option<Url>,
    pub context: u64,
    pub temperature: Option<f64>,
    pub anthropic_version: Option<String>,
    pub(super) price: (Usd, Usd),
}

impl Model {
    pub fn cost(&self, prompt_tokens: u64, reply_tokens: u64) -> Usd {
        let [prompt, reply] = [(self.price.0, prompt_tokens), (self.price.1, reply_tokens)]
            .map(|(price, tokens)| price.0.saturating_mul(tokens));
        Usd(prompt.saturating_add(reply).div_ceil(1_000_000))
    }
}

impl Settings {
    /// `None` unless the user chose one.
    pub fn model(&self) -> Option<Model> {
        self.checked_model().ok().flatten()
    }

    pub(super) fn checked_model(&self) -> Result<Option<Model>, String> {
        let (own, url) = (&self.model, self.endpoints.get(ENDPOINT).cloned());
        let Some(chosen) = own.name.as_deref().or(url.as_ref().map(|_| "default")) else { return Ok(None) };
        if chosen.eq_ignore_ascii_case(NO_MODEL) {
            return Ok(None);
        }
        let (prefix, rest) = chosen.split_once(':').unwrap_or((chosen, ""));
        let named = VENDORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(prefix));
        let (prefix, vendor, name) = match named {
            Some((_, Vendor::Compatible)) if url.is_none() => {
                return Err("give the server's address with --model-url".to_owned());
            }
            Some((prefix, Vendor::Compatible)) if rest.is_empty() => {
                (Some(*prefix), Vendor::Compatible, "default")
            }
            Some((prefix, _)) if rest.is_empty() => {
                return Err(format!("name the model too, as in {prefix}:NAME"));
            }
            Some((prefix, vendor)) => (Some(*prefix), *vendor, rest),
            None if url.is_some() => (None, Vendor::Compatible, chosen),
            // All of OpenRouter's names are like owner/model.
            None if prefix.contains('/') => (Some("openrouter"), Vendor::OpenRouter, chosen),
            None => return Err(no_vendor(chosen, prefix)),
        };
        let is_hosted = url.is_none() && vendor != Vendor::Ollama;
        // llama.cpp names a model by its file, whose path does not belong in a report.
        let shown = name.rsplit(['/', '\\']).next().filter(|_| name.ends_with(".gguf")).unwrap_or(name);
        Ok(Some(Model {
            vendor,
            name: name.to_owned(),
            label: match prefix {
                Some(prefix) => format!("{prefix}:{shown}"),
                None if own.name.is_none() => "llamacpp:default".to_owned(),
                None => shown.to_owned(),
            },
            url,
            context: own.context.unwrap_or(if is_hosted { HOSTED_CONTEXT } else { LOCAL_CONTEXT }),
            temperature: own.temperature,
            anthropic_version: own.anthropic_version.clone(),
            price: own.price.unwrap_or(if is_hosted { ASSUMED_PRICE } else { Default::default() }),
        }))
    }
}

fn no_vendor(chosen: &str, prefix: &str) -> String {
    let chosen = shorten(chosen, 80);
    match did_you_mean(prefix, VENDORS.map(|(name, _)| name)) {
        Some(near) => format!("{chosen:?} names no provider; did you mean `{near}:`?"),
        None => format!(
            "{chosen:?} names no provider. Put openrouter:, openai:, anthropic: or ollama: before it, or give --model-url"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, url: bool) -> Result<Option<(Vendor, String, String)>, String> {
        let mut settings = Settings::default();
        settings.model.name = Some(name.to_owned());
        settings.endpoints.extend(url.then(|| (ENDPOINT.to_owned(), "http://localhost:1".parse().unwrap())));
        settings.checked_model().map(|model| model.map(|model| (model.vendor, model.name, model.label)))
    }

    #[test]
    fn a_name_tells_its_provider_or_is_refused() {
        let cases = [
            ("ollama:qwen3:4b", false, Vendor::Ollama, "qwen3:4b", "ollama:qwen3:4b"),
            ("acme/big:free", false, Vendor::OpenRouter, "acme/big:free", "openrouter:acme/big:free"),
            ("acme/big", true, Vendor::Compatible, "acme/big", "acme/big"),
            ("llamacpp:/home/me/a.gguf", true, Vendor::Compatible, "/home/me/a.gguf", "llamacpp:a.gguf"),
        ];
        for (chosen, url, vendor, name, label) in cases {
            assert_eq!(read(chosen, url), Ok(Some((vendor, name.to_owned(), label.to_owned()))));
        }
        assert_eq!(read("None", true), Ok(None));
        for (chosen, advice) in [("olama:x", "`ollama:`"), ("big", "--model-url"), ("openai", "openai:NAME")]
        {
            assert!(read(chosen, false).unwrap_err().contains(advice), "{chosen}");
        }
    }
}
