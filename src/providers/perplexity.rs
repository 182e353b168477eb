//! Perplexity's Agent API, which searches and answers by itself.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Auth, Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Outcome, Usd};
use crate::net::{Body, Request, Response};

pub static SERVICE: Service = Service::new("perplexity", "Perplexity", "https://api.perplexity.ai").keyed(
    "PERPLEXITY_API_KEY",
    Auth::Bearer,
    10_000,
);

pub const MAX_TOKENS: u64 = 1_200;

/// An answer that nobody has checked yet. Its markers, such as `[2]`, may name the wrong lead.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Synthesis {
    pub text: String,
    /// The pages that it found, each with the number by which the text cites it.
    pub leads: Vec<(u64, Url)>,
    pub tokens: Option<u64>,
    pub cost: Option<Usd>,
}

pub fn request(endpoint: &Endpoint, question: &str) -> Request {
    let body = json!({
        "input": question,
        "preset": "fast",
        "instructions": "Answer in plain sentences, in the language of the question, citing a source in each.",
        "tools": [{"type": "web_search"}],
        "max_output_tokens": MAX_TOKENS,
        "store": false,
    });
    Request::post(endpoint.at("/v1/agent"), Body::Json(body))
}

pub fn parse(response: &Response) -> Outcome<Synthesis> {
    let body = match response.status {
        401 => return Err(SERVICE.bad_key(401)),
        402 => return Err(SERVICE.out_of_quota(402)),
        _ => reply::json(response)?,
    };
    let output = reply::list(&body, "/output", response);
    if body["status"].as_str().is_some_and(|status| status != "completed") {
        let why = reply::complaint(response).or_else(|| reply::text(&body["status"])).unwrap_or_default();
        return Err(Failure::new(Cause::Shape, format!("it did not complete its answer: {why}")));
    }
    let output = output?;
    let within = |kind: &'static str, list: &'static str| {
        output.iter().filter(move |item| item["type"] == kind).flat_map(move |item| reply::items(&item[list]))
    };
    let lead = |result: &Value| {
        Some((result["id"].as_u64()?, reply::hit(&SERVICE, result["url"].as_str(), None)?.url))
    };
    Ok(Synthesis {
        text: within("message", "content").filter_map(|part| part["text"].as_str()).collect(),
        leads: within("search_results", "results").filter_map(lead).collect(),
        tokens: body["usage"]["total_tokens"].as_u64(),
        cost: body["usage"]["cost"]["total_cost"].as_f64().map(Usd::from),
    })
}
