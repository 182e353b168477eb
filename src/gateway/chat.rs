//! Asking the user's language model for a reply of a given form, and Perplexity for its own answer.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use super::call::{Answer, Call};
use crate::config::Model;
use crate::domain::{
    BYTES_A_TOKEN, Capability, Cause, Completion, Ending, Failure, Outcome, Prompt, Spend, shorten,
};
use crate::net::Response;
use crate::providers::Chat;
use crate::providers::perplexity::{self, Synthesis};
use crate::read::model_reply;

/// A reply that is cut off, too large or malformed is asked for again, this many times in all.
const ATTEMPTS: usize = 3;
/// Reasoning counts against the cap on a reply, and can take several times the answer.
const MORE_ROOM: u64 = 4;
/// For the chat template, and the note on a malformed reply.
const SPARE_TOKENS: u64 = 160;

/// What is wanted of a model.
pub struct LlmRequest<'a> {
    /// For the live feed.
    pub purpose: &'a str,
    pub system: String,
    pub schema: Value,
    pub max_tokens: u64,
    /// Makes the user's message, in no more than so many bytes if it can.
    pub pack: &'a (dyn Fn(usize) -> String + Sync),
}

impl Context {
    /// The model's reply as a `T`. No other model is ever asked in its place.
    pub async fn ask_model<T: DeserializeOwned>(&self, model: &Model, errand: LlmRequest<'_>) -> Outcome<T> {
        // Not every server enforces a schema, so the model is shown it too.
        let system =
            format!("{}\nReply with one JSON object like: {}", errand.system, outline(&errand.schema));
        let (mut context, mut wanted, mut note) = (model.context, errand.max_tokens, String::new());
        let mut failure = Failure::new(Cause::Shape, "it gave no reply");
        let mut last = None;
        for _ in 0..ATTEMPTS {
            let max_tokens = wanted.min(context / 2);
            let room = ((context - max_tokens).saturating_sub(SPARE_TOKENS) as usize * BYTES_A_TOKEN)
                .saturating_sub(system.len());
            let user = self.gateway.config.secrets.scrub((errand.pack)(room) + &note);
            let prompt = Prompt { system: system.clone(), user, schema: errand.schema.clone(), max_tokens };
            if last
                .replace((prompt.user.clone(), max_tokens))
                .is_some_and(|last| last == (prompt.user.clone(), max_tokens))
            {
                break;
            }
            let completion = self.complete(model, errand.purpose, &prompt).await?;
            failure = match completion.ending {
                Ending::Whole => match model_reply(&completion.text) {
                    Ok(reply) => return Ok(reply),
                    Err(problem) => {
                        let problem = shorten(&problem, 120);
                        note = format!(
                            "\n\nYour last reply could not be used: {problem}. Reply with the JSON object alone."
                        );
                        Failure::new(Cause::Shape, "its reply was not in the form that was asked for")
                            .remedy("Choose a model that supports structured output.")
                    }
                },
                Ending::Refused => return Err(Failure::new(Cause::Policy, "it declined to answer")),
                Ending::CutOff => {
                    wanted = max_tokens * MORE_ROOM;
                    Failure::new(Cause::TooLarge, "its reply was cut off")
                        .remedy("Raise `model_context`, or choose a model that reasons less.")
                }
                Ending::Overflowed => {
                    context = context.min((prompt.bytes() / BYTES_A_TOKEN) as u64 + max_tokens) / 2;
                    Failure::new(Cause::TooLarge, "the prompt does not fit its context")
                        .remedy("Give the model a larger context, and set `model_context` to it.")
                }
            };
        }
        Err(failure)
    }

    async fn complete(&self, model: &Model, purpose: &str, prompt: &Prompt) -> Outcome<Completion> {
        let (chat, estimate) = (Chat { model }, |bytes: usize| bytes.div_ceil(BYTES_A_TOKEN) as u64);
        let (service, request) = (chat.service(), chat.request(&self.scope.settings, prompt)?);
        let (most_read, most_written) = (estimate(prompt.bytes()), prompt.max_tokens);
        let mut call = Call {
            price: Spend {
                calls: 1,
                tokens: most_read + most_written,
                usd: model.cost(most_read, most_written),
            },
            ..self.service_call(Capability::Chat, service, purpose.to_owned(), &request)
        };
        if model.url.is_some() {
            call.allowed = self.reach(true).check_url(&request.url);
        }
        let parse = |response: &Response| {
            let completion = chat.parse(response, prompt)?;
            let (read, written) = completion.tokens.unwrap_or((most_read, estimate(completion.text.len())));
            let cost = Some(completion.cost.unwrap_or(model.cost(read, written)));
            Ok(Answer { cost, tokens: Some(read.saturating_add(written)), ..Answer::new(completion) })
        };
        let answer = self.call(call, self.send(Capability::Chat, service, request, parse)).await;
        answer.map(|answer| answer.value).map_err(|failure| match failure.cause {
            Cause::Unreachable if failure.remedy.is_none() => {
                failure.remedy("Check that its server is running, and its address.")
            }
            _ => failure,
        })
    }

    pub async fn ask_perplexity(&self, question: &str) -> Outcome<Synthesis> {
        let service = &perplexity::SERVICE;
        let request = perplexity::request(&self.endpoint(service)?, question);
        let mut call = self.service_call(Capability::Synthesis, service, question.to_owned(), &request);
        call.price.tokens = perplexity::MAX_TOKENS;
        let parse = |response: &Response| {
            perplexity::parse(response).map(|found| Answer {
                cost: found.cost,
                tokens: found.tokens,
                ..Answer::new(found)
            })
        };
        Ok(self.call(call, self.send(Capability::Synthesis, service, request, parse)).await?.value)
    }
}

/// A schema in far fewer tokens than its JSON takes: `{"cities":["..."]}`.
fn outline(schema: &Value) -> String {
    let names = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let members: Vec<_> =
        names.map(|name| format!("\"{name}\":{}", outline(&schema["properties"][name]))).collect();
    match schema["type"].as_str() {
        Some("object") => format!("{{{}}}", members.join(",")),
        // A small model copies the example, and would give a list of numbers as [1].
        Some("array") if schema["items"]["type"] == "integer" => "[]".to_owned(),
        Some("array") => format!("[{}]", outline(&schema["items"])),
        Some("boolean") => "false".to_owned(),
        Some("integer") => "1".to_owned(),
        _ => "\"...\"".to_owned(),
    }
}
