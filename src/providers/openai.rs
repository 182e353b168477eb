//! OpenAI's chat completions, as OpenAI, OpenRouter, Gemini, LM Studio, llama.cpp and many others serve them.

use serde_json::{Value, json};
use url::Url;

use super::{Auth, Dialect, Service, query, reply, schema_order};
use crate::config::{Model, Vendor};
use crate::domain::{Completion, Ending, Prompt, Usd};
use crate::net::Request;

pub static OPENAI: Service =
    Service::new("openai", "OpenAI", "https://api.openai.com").keyed("OPENAI_API_KEY", Auth::Bearer, 0);
pub static OPENROUTER: Service = Service::new("openrouter", "OpenRouter", "https://openrouter.ai").keyed(
    "OPENROUTER_API_KEY",
    Auth::Bearer,
    0,
);
pub static GEMINI: Service = Service::new("gemini", "Gemini", "https://generativelanguage.googleapis.com")
    .keyed("GEMINI_API_KEY", Auth::Bearer, 0);
pub static LM_STUDIO: Service = Service::new("lmstudio", "LM Studio", "http://localhost:1234")
    .key_optional("LMSTUDIO_API_KEY", Auth::Bearer);
/// It has a key of its own, so that no vendor's is sent to just any address.
pub static COMPATIBLE: Service =
    Service::new("model", "The model's server", "").key_optional("CORROBORA_MODEL_API_KEY", Auth::Bearer);

pub fn request(url: Url, model: &Model, prompt: &Prompt, dialect: Dialect) -> Request {
    // OpenAI's reasoning models refuse the older name, and most other servers know only that one.
    let takes_newer_name = (model.vendor == Vendor::OpenAi) != dialect.other_cap_name;
    let cap = if takes_newer_name { "max_completion_tokens" } else { "max_tokens" };
    let format = if dialect.plain_json {
        json!({"type": "json_object"})
    } else {
        json!({"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": prompt.schema}})
    };
    let effort = model.effort.as_deref();
    let is_openrouter = model.vendor == Vendor::OpenRouter;
    let body = json!({
        "model": model.name,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "stream": false,
        cap: prompt.max_tokens,
        "temperature": model.temperature,
        "response_format": format,
        "reasoning_effort": effort.filter(|_| !is_openrouter),
        "reasoning": effort.filter(|_| is_openrouter).map(|effort| json!({"effort": effort})),
        // Without this, OpenRouter drops what a provider does not support.
        "provider": is_openrouter.then(|| json!({"require_parameters": true})),
    });
    Request::post(url, schema_order::body(&query::compact(body)))
}

pub fn parse(body: &Value) -> Option<Completion> {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = choice.get("message")?;
    let refusal = message["refusal"].as_str().filter(|words| !words.is_empty());
    let parts =
        || reply::items(&message["content"]).iter().filter_map(|part| part["text"].as_str()).collect();
    let mut text: String = refusal.or(message["content"].as_str()).map_or_else(parts, str::to_owned);
    // LM Studio enforces the schema on the thoughts of some models, and then has nothing more to say.
    let thoughts = message["reasoning_content"].as_str().unwrap_or_default();
    if text.trim().is_empty()
        && choice["finish_reason"] == "stop"
        && serde_json::from_str(thoughts).is_ok_and(|whole: Value| whole.is_object())
    {
        text = thoughts.to_owned();
    }
    let [read, written, total] =
        ["prompt_tokens", "completion_tokens", "total_tokens"].map(|count| usage[count].as_u64());
    // Gemini charges for thoughts, and counts them only in the total.
    let tokens =
        read.zip(written).map(|(read, written)| (read, written.max(total.unwrap_or(0).saturating_sub(read))));
    Some(Completion {
        text,
        ending: match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Ending::Refused,
            Some("content_filter") => Ending::Refused,
            Some("length") => Ending::CutOff,
            _ => Ending::Whole,
        },
        tokens,
        cost: usage["cost"].as_f64().map(Usd::from),
    })
}
