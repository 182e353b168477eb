//! Anthropic's Messages API.

use serde_json::{Value, json};
use url::Url;

use super::{Auth, Service, query, reply, schema_order};
use crate::config::Model;
use crate::domain::{Completion, Ending, Prompt};
use crate::net::Request;

pub static SERVICE: Service = Service::new("anthropic", "Anthropic", "https://api.anthropic.com").keyed(
    "ANTHROPIC_API_KEY",
    Auth::Header("x-api-key"),
    0,
);

const VERSION: &str = "2023-06-01";

/// No temperature is sent, since recent models reject it.
pub fn request(url: Url, model: &Model, prompt: &Prompt) -> Request {
    // Anthropic has no level of effort below "low".
    let effort = model
        .effort
        .as_deref()
        .map(|effort| if matches!(effort, "none" | "minimal") { "low" } else { effort });
    let format = json!({"type": "json_schema", "schema": prompt.schema});
    let body = json!({
        "model": model.name,
        "max_tokens": prompt.max_tokens,
        "system": prompt.system,
        "messages": [{"role": "user", "content": prompt.user}],
        "output_config": query::compact(json!({"format": format, "effort": effort})),
    });
    Request::post(url, schema_order::body(&body))
        .header("anthropic-version", model.anthropic_version.as_deref().unwrap_or(VERSION))
}

pub fn parse(body: &Value) -> Option<Completion> {
    let blocks = reply::items(body.get("content")?);
    let usage = &body["usage"];
    let reason = body["stop_reason"].as_str();
    let texts =
        blocks.iter().filter(|block| block["type"] == "text" && reason != Some("schema_enforcement_failed"));
    let read = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let read = read.iter().filter_map(|count| usage[count].as_u64()).fold(0, u64::saturating_add);
    Some(Completion {
        text: texts.filter_map(|block| block["text"].as_str()).collect(),
        ending: match reason {
            Some("max_tokens") => Ending::CutOff,
            Some("refusal") => Ending::Refused,
            Some("model_context_window_exceeded") => Ending::Overflowed,
            _ => Ending::Whole,
        },
        tokens: usage["output_tokens"].as_u64().map(|written| (read, written)),
        cost: None,
    })
}
