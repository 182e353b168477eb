//! Which language model the user chose, and how it is to be asked.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::{Usd, did_you_mean, shorten};

/// For `lead` and `market`, when there is an OpenRouter key and no model is named.
pub const DEFAULT_MODEL: &str = "openrouter:openai/gpt-6-luna";
const DEFAULT_MODEL_PRICE: (Usd, Usd) = (Usd(100_000), Usd(500_000));
pub const NO_MODEL: &str = "none";
/// The endpoint that `--model-url` sets.
pub(super) const ENDPOINT: &str = "model";

/// US dollars for a million tokens of prompt and of reply, where a hosted model's price is not set.
pub(super) const ASSUMED_PRICE: (Usd, Usd) = (Usd(3_000_000), Usd(15_000_000));
/// That of the dearest common models. It is counted under a cap on money, where the server does not say what it charged.
const DEAR_PRICE: (Usd, Usd) = (Usd(10_000_000), Usd(50_000_000));
/// How hard a model may be told to reason.
pub(super) const EFFORTS: [&str; 5] = ["none", "minimal", "low", "medium", "high"];
const LOCAL_CONTEXT: u64 = 8_192;
const HOSTED_CONTEXT: u64 = 64_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    OpenRouter,
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
    LmStudio,
    /// llama.cpp, or any other server that speaks OpenAI's protocol.
    Compatible,
}

const VENDORS: [(&str, Vendor); 8] = [
    ("openrouter", Vendor::OpenRouter),
    ("openai", Vendor::OpenAi),
    ("anthropic", Vendor::Anthropic),
    ("gemini", Vendor::Gemini),
    ("ollama", Vendor::Ollama),
    ("lmstudio", Vendor::LmStudio),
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
    pub effort: Option<String>,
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
    /// How hard it is to reason, if the user said.
    pub effort: Option<String>,
    /// It runs at a paid service, and not on a machine of the user's.
    pub is_hosted: bool,
    /// A cap on money is being held by a guess at its price.
    pub is_capped_by_guess: bool,
    pub(super) price: (Usd, Usd),
}

impl Model {
    pub fn cost(&self, prompt_tokens: u64, reply_tokens: u64) -> Usd {
        let [prompt, reply] = [(self.price.0, prompt_tokens), (self.price.1, reply_tokens)]
            .map(|(price, tokens)| price.0.saturating_mul(tokens));
        Usd(prompt.saturating_add(reply).div_ceil(1_000_000))
    }
}

impl ModelSettings {
    /// The model that these settings name, if any. `url` is from `--model-url`.
    pub(super) fn resolve(&self, url: Option<Url>, has_cost_cap: bool) -> Result<Option<Model>, String> {
        let Some(chosen) = self.name.as_deref().or(url.as_ref().map(|_| "default")) else { return Ok(None) };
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
        let is_hosted = !matches!(vendor, Vendor::Ollama | Vendor::LmStudio)
            && url.as_ref().is_none_or(is_a_public_service);
        let is_capped_by_guess =
            is_hosted && self.price.is_none() && has_cost_cap && vendor != Vendor::OpenRouter;
        let assumed_price = if is_capped_by_guess {
            DEAR_PRICE
        } else if vendor == Vendor::OpenRouter && DEFAULT_MODEL.strip_prefix("openrouter:") == Some(name) {
            DEFAULT_MODEL_PRICE
        } else if is_hosted {
            ASSUMED_PRICE
        } else {
            Default::default()
        };
        // llama.cpp names a model by its file, whose path does not belong in a report.
        let shown = name.rsplit(['/', '\\']).next().filter(|_| name.ends_with(".gguf")).unwrap_or(name);
        Ok(Some(Model {
            vendor,
            name: name.to_owned(),
            label: match prefix {
                Some(prefix) => format!("{prefix}:{shown}"),
                None if self.name.is_none() => "llamacpp:default".to_owned(),
                None => shown.to_owned(),
            },
            url,
            context: self.context.unwrap_or(if is_hosted { HOSTED_CONTEXT } else { LOCAL_CONTEXT }),
            temperature: self.temperature,
            anthropic_version: self.anthropic_version.clone(),
            effort: self.effort.clone(),
            is_hosted,
            is_capped_by_guess,
            price: self.price.unwrap_or(assumed_price),
        }))
    }
}

/// Paid services have https and a public name, which a server of the user's own seldom has.
fn is_a_public_service(url: &Url) -> bool {
    url.scheme() == "https" && url.domain().is_some_and(|name| !super::is_local_name(name))
}

fn no_vendor(chosen: &str, prefix: &str) -> String {
    let chosen = shorten(chosen, 80);
    match did_you_mean(prefix, VENDORS.map(|(name, _)| name)) {
        Some(near) => format!("{chosen:?} names no provider; did you mean `{near}:`?"),
        None => format!(
            "{chosen:?} names no provider. Put openrouter:, openai:, anthropic:, gemini:, ollama: or lmstudio: before it, or give --model-url"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, url: bool) -> Result<Option<(Vendor, String, String)>, String> {
        let settings = ModelSettings { name: Some(name.to_owned()), ..ModelSettings::default() };
        settings
            .resolve(url.then(|| "http://localhost:1".parse().unwrap()), false)
            .map(|model| model.map(|model| (model.vendor, model.name, model.label)))
    }

    #[test]
    fn a_cap_on_money_counts_an_unpriced_service_as_dear() {
        let dollars = |name: &str, url: Option<&str>, cap: Option<Usd>| {
            let settings = ModelSettings { name: Some(name.to_owned()), ..ModelSettings::default() };
            settings
                .resolve(url.map(|url| url.parse().unwrap()), cap.is_some())
                .unwrap()
                .unwrap()
                .cost(1_000_000, 1_000_000)
                .0
                / 1_000_000
        };
        let cap = Some(Usd(1));
        assert_eq!([dollars("anthropic:x", None, None), dollars("anthropic:x", None, cap)], [18, 60]);
        assert_eq!(dollars("x", Some("https://api.example.com/v1"), cap), 60);
        for own in ["http://10.0.0.7:8080", "https://gpu.internal", "https://localhost"] {
            assert_eq!(dollars("x", Some(own), cap), 0, "{own}");
        }
        assert_eq!(dollars("lmstudio:x", None, cap), 0);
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
