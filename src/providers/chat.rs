//! What the adapters of language models share.

use serde_json::Value;
use url::Url;

use super::{Dialect, Service, anthropic, ollama, openai, reply};
use crate::config::{Model, Settings, Vendor};
use crate::domain::{BYTES_A_TOKEN, Cause, Completion, Ending, Failure, Lang, Outcome, Prompt};
use crate::net::{Request, Response};

/// A cap on the reply that every hosted model accepts, for those that refuse a higher one.
const SHORT_REPLY_TOKENS: u64 = 4_096;

/// A model, and the way to its server.
pub struct Chat<'a> {
    pub model: &'a Model,
    pub dialect: Dialect,
}

impl Chat<'_> {
    pub fn service(&self) -> &'static Service {
        match self.model.vendor {
            Vendor::OpenRouter => &openai::OPENROUTER,
            Vendor::OpenAi => &openai::OPENAI,
            Vendor::Gemini => &openai::GEMINI,
            Vendor::LmStudio => &openai::LM_STUDIO,
            Vendor::Compatible => &openai::COMPATIBLE,
            Vendor::Anthropic => &anthropic::SERVICE,
            Vendor::Ollama => &ollama::SERVICE,
        }
    }

    pub fn request(&self, settings: &Settings, prompt: &Prompt) -> Outcome<Request> {
        let (model, at) = (self.model, |base, path| self.address(settings, base, path));
        let most = if self.dialect.short_replies { SHORT_REPLY_TOKENS } else { u64::MAX };
        let prompt = &Prompt { max_tokens: prompt.max_tokens.min(most), ..prompt.clone() };
        let base = match model.vendor {
            Vendor::Anthropic => return Ok(anthropic::request(at("/v1", "/messages")?, model, prompt)),
            Vendor::Ollama => return Ok(ollama::request(at("/api", "/chat")?, model, prompt, self.dialect)),
            Vendor::OpenRouter if model.url.is_none() => "/api/v1",
            Vendor::Gemini => "/v1beta/openai",
            _ => "/v1",
        };
        Ok(openai::request(at(base, "/chat/completions")?, model, prompt, self.dialect))
    }

    /// The dialect to try next, if `outcome` says that this one is not understood.
    pub fn next_dialect(&self, outcome: Result<&Completion, &Failure>) -> Option<Dialect> {
        let now = self.dialect;
        let failure = match (self.model.vendor, outcome) {
            (Vendor::Ollama, Ok(reply)) if reply.ending == Ending::Whole && reply.text.trim().is_empty() => {
                return (!now.must_think).then_some(Dialect { must_think: true, ..now });
            }
            (Vendor::Ollama, _) | (_, Ok(_)) => return None,
            (_, Err(failure)) => failure,
        };
        if !matches!(failure.cause, Cause::Invalid | Cause::NotFound) {
            return None;
        }
        let words = failure.message.to_lowercase();
        let names = |names: &[&str]| names.iter().any(|name| words.contains(name));
        // OpenRouter does not say which parameter it is that no provider takes.
        let is_unnamed = words.contains("no endpoints found that");
        let names_the_cap = names(&["max_tokens", "max_completion_tokens"]);
        if names_the_cap && names(&["too large", "at most", "maximum", "less than", "range", "exceed"]) {
            (!now.short_replies).then_some(Dialect { short_replies: true, ..now })
        } else if self.model.vendor == Vendor::Anthropic {
            None
        } else if !now.other_cap_name && (is_unnamed || names_the_cap) {
            Some(Dialect { other_cap_name: true, ..now })
        } else if !now.plain_json && (is_unnamed || names(&["response_format", "json_schema"])) {
            Some(Dialect { plain_json: true, other_cap_name: now.other_cap_name && !is_unnamed, ..now })
        } else {
            None
        }
    }

    /// People give `--model-url` as the server, as its API's base, or as the whole address.
    fn address(&self, settings: &Settings, base: &str, path: &str) -> Outcome<Url> {
        let Some(mut url) = self.model.url.clone() else {
            return Ok(self.service().endpoint(settings, Lang::EN)?.at(&format!("{base}{path}")));
        };
        let given = url.path().trim_end_matches('/').trim_end_matches(path).to_owned();
        let base = match self.model.vendor {
            Vendor::Ollama | Vendor::Anthropic => {
                format!("{}{base}", given.trim_end_matches("/v1").trim_end_matches(base))
            }
            _ if given.is_empty() => base.to_owned(),
            _ => given,
        };
        url.set_path(&format!("{base}{path}"));
        Ok(url)
    }

    pub fn parse(&self, response: &Response, prompt: &Prompt) -> Outcome<Completion> {
        let bodies = bodies(response);
        let error = bodies
            .iter()
            .flat_map(|body| [&body["error"], &body["choices"][0]["error"]])
            .find(|error| !error.is_null());
        if error.is_some() || !response.is_success() {
            return self.failed(response, error.unwrap_or(&Value::Null), prompt);
        }
        let completion = match self.model.vendor {
            Vendor::Anthropic => bodies.first().and_then(anthropic::parse),
            Vendor::Ollama => ollama::parse(&bodies, prompt),
            _ if bodies.iter().any(|body| body["choices"][0]["finish_reason"] == "error") => {
                return Err(Failure::new(Cause::Server, "it failed in the middle of its reply"));
            }
            _ => bodies.first().and_then(openai::parse),
        };
        completion.ok_or_else(|| {
            reply::unrecognised(response).remedy("Check that the address is that of a chat API.")
        })
    }

    /// An error can come under status 200, with a status of its own inside.
    fn failed(&self, response: &Response, error: &Value, prompt: &Prompt) -> Outcome<Completion> {
        const OVERFLOW: [&str; 7] = [
            "context_length_exceeded",
            "exceed_context_size",
            "context length",
            "context size",
            "context window",
            "prompt is too long",
            "input is too long",
        ];
        const WITHDRAWN: [&str; 6] =
            ["deprecated", "decommissioned", "retired", "no longer available", "shut down", "discontinued"];
        const UNKNOWN_MODEL: [&str; 5] = [
            "model_not_found",
            "no endpoints found for",
            "not a valid model",
            "not_found_error",
            "is not found",
        ];
        let inner =
            error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
        let status = if response.is_success() { inner.unwrap_or(502) } else { response.status };
        let service = self.service();
        let all = error.to_string().to_lowercase();
        let words = [&error["metadata"]["raw"], &error["message"], error].into_iter().find_map(reply::text);
        let mut failure = Response { status, headers: response.headers.clone(), body: Vec::new() }.failure();
        failure.message.extend(words.map(|words| format!(": {words}")));
        let says = |signs: &[&str]| signs.iter().any(|sign| all.contains(sign));
        Err(match status {
            _ if says(&OVERFLOW) => {
                return Ok(Completion {
                    text: String::new(),
                    ending: Ending::Overflowed,
                    tokens: Some((0, 0)),
                    cost: None,
                });
            }
            // OpenAI sometimes says this in place of a reply that was cut off. Its tokens may have been charged.
            400 if all.contains("output limit was reached") => {
                let tokens = Some((prompt.bytes().div_ceil(BYTES_A_TOKEN) as u64, prompt.max_tokens));
                return Ok(Completion { text: String::new(), ending: Ending::CutOff, tokens, cost: None });
            }
            // Its message may repeat the key in part, which scrubbing would miss.
            401 => service.bad_key(status),
            400 if all.contains("api key") || all.contains("api_key_invalid") => service.bad_key(status),
            402 if failure.retry_after.is_some() => Failure { cause: Cause::RateLimited, ..failure },
            _ if status == 402 || all.contains("insufficient_quota") || all.contains("credit balance") => {
                service.out_of_quota(status)
            }
            // Moderation refuses one prompt, and the next may pass.
            403 => Failure { cause: Cause::Policy, ..failure },
            404 if self.model.vendor == Vendor::Ollama => {
                failure.remedy(format!("Run `ollama pull {}`.", self.model.name))
            }
            400 | 404 | 410 if says(&WITHDRAWN) && all.contains("model") && !all.contains("parameter") => {
                Failure::new(Cause::NotFound, format!("the model has been withdrawn; {}", failure.message))
                    .remedy("Choose a current one with --model.")
            }
            400 | 404 if says(&UNKNOWN_MODEL) => {
                let message = format!("it has no such model, which may have been withdrawn; {}", failure.message);
                Failure::new(Cause::NotFound, message).remedy("Check the name, or choose a current one with --model.")
            }
            404 if all.contains("no endpoints found") => failure.remedy(
                "Choose a model with structured output, leave out `temperature` and `model_effort`, or loosen your OpenRouter account's rules on providers.",
            ),
            400 | 404 | 422 => {
                failure.remedy("Check the model's name, and that it supports structured output.")
            }
            _ => failure,
        })
    }
}

/// The reply's JSON object, or those of a stream, which some servers send unasked.
fn bodies(response: &Response) -> Vec<Value> {
    let text = String::from_utf8_lossy(&response.body);
    let lines = || {
        text.lines().filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok()).collect()
    };
    match serde_json::from_str(&text) {
        // Gemini wraps an error in a list.
        Ok(Value::Array(bodies)) => bodies,
        Ok(body) => vec![body],
        Err(_) => lines(),
    }
}
