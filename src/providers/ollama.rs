//! Ollama's own API, which unlike its OpenAI one can set the size of the context.

use serde_json::{Value, json};
use url::Url;

use super::{Auth, Dialect, Service, query, schema_order};
use crate::config::Model;
use crate::domain::{Completion, Ending, Prompt};
use crate::net::Request;

pub static SERVICE: Service =
    Service::new("ollama", "Ollama", "http://localhost:11434").key_optional("OLLAMA_API_KEY", Auth::Bearer);

/// No text averages more bytes to a token than this, so a lower count of tokens means that the prompt was cut.
const MOST_BYTES_A_TOKEN: u64 = 7;
/// Even a cut prompt keeps this many tokens, about half of the smallest context. A lower count is no sign of a cut.
const LEAST_LEFT: u64 = 1_000;

pub fn request(url: Url, model: &Model, prompt: &Prompt, dialect: Dialect) -> Request {
    let think = match model.effort.as_deref() {
        Some(effort @ ("low" | "medium" | "high")) => json!(effort),
        // Told not to think, gpt-oss says nothing at all.
        _ if dialect.must_think || model.name.contains("gpt-oss") => json!("low"),
        _ => json!(false),
    };
    let options =
        json!({"num_ctx": model.context, "num_predict": prompt.max_tokens, "temperature": model.temperature});
    let body = json!({
        "model": model.name,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "stream": false,
        "format": prompt.schema,
        "think": think,
        "truncate": false,
        "options": query::compact(options),
    });
    Request::post(url, schema_order::body(&body))
}

/// Older servers cut a long prompt in spite of `truncate`, and only their count of its tokens tells.
pub fn parse(bodies: &[Value], prompt: &Prompt) -> Option<Completion> {
    let last = bodies.last().filter(|last| last["message"].is_object() && last["done"] != false)?;
    let [read, written] = ["prompt_eval_count", "eval_count"].map(|count| last[count].as_u64().unwrap_or(0));
    let was_cut = (LEAST_LEFT..prompt.bytes() as u64 / MOST_BYTES_A_TOKEN).contains(&read);
    Some(Completion {
        text: bodies.iter().filter_map(|body| body["message"]["content"].as_str()).collect(),
        ending: match last["done_reason"].as_str() {
            _ if was_cut => Ending::Overflowed,
            Some("length") => Ending::CutOff,
            _ => Ending::Whole,
        },
        tokens: Some((read, written)),
        cost: None,
    })
}
