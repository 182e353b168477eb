//! Asking the user's language model for a reply of a given form, and Perplexity for its own answer.

use std::collections::HashMap;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use super::call::{Answer, Call};
use crate::config::Model;
use crate::domain::{
    BYTES_A_TOKEN, Capability, Cause, Completion, Ending, Failure, Outcome, Prompt, Spend, shorten,
};
use crate::net::Response;
use crate::providers::perplexity::{self, Synthesis};
use crate::providers::{Chat, Dialect};
use crate::read::model_reply;

/// A reply that is cut off, too large or malformed is asked for again, this many times in all.
const ATTEMPTS: usize = 3;
/// Reasoning counts against the cap on a reply, and can take several times the answer.
const MORE_ROOM: u64 = 4;
/// Left free in the model's context for the chat template, and for our note on a malformed reply.
const SPARE_TOKENS: u64 = 160;

/// Most hosted models reason unasked, so this is added to the cap on each reply. Only what is used is paid for.
const HOSTED_REASONING_TOKENS: u64 = 4_000;
/// Tokens for reasoning are reserved while a call runs, so they are held to a mission's cap divided by this.
const PARTS_OF_A_CAP: u64 = 8;

/// What this process has learnt about each model from its replies, by the model's name and address.
#[derive(Default)]
pub(super) struct Habits(Mutex<HashMap<String, Habit>>);

#[derive(Clone, Copy, Default)]
struct Habit {
    dialect: Dialect,
    /// The extra tokens that it needed to finish a reply, after one was cut off. Later calls allow as many at once.
    reasoning_tokens: u64,
}

impl Habits {
    fn of<T>(&self, model: &Model, work: impl FnOnce(&mut Habit) -> T) -> T {
        work(self.0.lock().entry(format!("{} {:?}", model.label, model.url)).or_default())
    }
}

/// What is wanted of a model.
pub struct LlmRequest<'a> {
    /// What the call is for, as the live feed shows it.
    pub purpose: &'a str,
    pub system: String,
    pub schema: Value,
    pub max_tokens: u64,
    /// Makes the user's message, in no more than so many bytes if it can.
    pub pack: &'a (dyn Fn(usize) -> String + Sync),
}

impl Context {
    /// The model's reply as a `T`. No other model is ever asked in its place.
    pub async fn ask_model<T: DeserializeOwned>(&self, model: &Model, request: LlmRequest<'_>) -> Outcome<T> {
        // Not every server enforces a schema, so the model is shown it too.
        let system =
            format!("{}\nReply with one JSON object like: {}", request.system, outline(&request.schema));
        let mut context = model.context;
        let mut wanted = request.max_tokens;
        let mut note = String::new();
        let mut failure = Failure::new(Cause::Shape, "it gave no reply");
        let mut last = None;
        tell_of_a_guessed_price(self, model).await;
        let mut reasoning = room_to_reason(self, model);
        for _ in 0..ATTEMPTS {
            let max_tokens = wanted.min(context / 2);
            let room = ((context - max_tokens).saturating_sub(SPARE_TOKENS) as usize * BYTES_A_TOKEN)
                .saturating_sub(system.len());
            let user = self.gateway.config.secrets.scrub((request.pack)(room) + &note);
            let prompt = Prompt { system: system.clone(), user, schema: request.schema.clone(), max_tokens };
            // The very same request would only fail in the same way.
            let asked = Some((prompt.user.clone(), max_tokens));
            if asked == last {
                break;
            }
            last = asked;
            let completion = complete(self, model, request.purpose, &prompt, reasoning).await?;
            failure = match completion.ending {
                Ending::Whole => match model_reply(&completion.text) {
                    Ok(reply) => {
                        if wanted > request.max_tokens {
                            let taken = reasoning + max_tokens.saturating_sub(request.max_tokens);
                            self.gateway.habits.of(model, |habit| {
                                habit.reasoning_tokens = habit.reasoning_tokens.max(taken);
                            });
                        }
                        return Ok(reply);
                    }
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
                    (wanted, reasoning) = (max_tokens * MORE_ROOM, reasoning * 2);
                    Failure::new(Cause::TooLarge, "its reply was cut off")
                        .remedy("Raise `model_context`, or pass --model-effort low.")
                }
                Ending::Overflowed => {
                    reasoning /= MORE_ROOM;
                    context = context.min((prompt.bytes() / BYTES_A_TOKEN) as u64 + max_tokens) / 2;
                    Failure::new(Cause::TooLarge, "the prompt does not fit its context")
                        .remedy("Give the model a larger context, and set `model_context` to it.")
                }
            };
        }
        Err(failure)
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

async fn tell_of_a_guessed_price(context: &Context, model: &Model) {
    if model.is_capped_by_guess && !context.scope.memory.has_told_of_price.swap(true, Ordering::SeqCst) {
        let read = model.cost(1_000_000, 0);
        let written = model.cost(0, 1_000_000);
        context.narrate(format!(
            "The price of {} is not known, so --max-cost counts {read} and {written} for a million tokens read and written. Give its own with --model-price",
            model.label
        ))
        .await;
    }
}

fn room_to_reason(context: &Context, model: &Model) -> u64 {
    let caps = context.scope.settings.caps;
    let mut usual = if model.is_hosted { HOSTED_REASONING_TOKENS } else { 0 };
    if let Some(tokens) = caps.tokens {
        usual = usual.min(tokens / PARTS_OF_A_CAP);
    }
    if let Some(usd) = caps.usd {
        usual = usual.min(usd.0 / PARTS_OF_A_CAP / model.cost(0, 1).0.max(1));
    }
    usual.max(context.gateway.habits.of(model, |habit| habit.reasoning_tokens))
}

/// Makes one call to the model. Its key in the journal comes from `asked` alone, without the dialect or the tokens
/// for reasoning, so a resumed mission finds it whatever this process has learnt of the model.
async fn complete(
    context: &Context,
    model: &Model,
    purpose: &str,
    asked: &Prompt,
    reasoning: u64,
) -> Outcome<Completion> {
    let usual = Chat { model, dialect: Dialect::default() };
    let service = usual.service();
    let request = usual.request(&context.scope.settings, asked)?;
    let most_read = estimated_tokens(asked.bytes());
    let fitting = model.context.saturating_sub(most_read + SPARE_TOKENS);
    let most_written = (asked.max_tokens + reasoning).min(fitting).max(asked.max_tokens);
    let prompt = Prompt { max_tokens: most_written, ..asked.clone() };
    let mut call = Call {
        price: Spend { calls: 1, tokens: most_read + most_written, usd: model.cost(most_read, most_written) },
        ..context.service_call(Capability::Chat, service, purpose.to_owned(), &request)
    };
    if model.url.is_some() {
        call.allowed = context.reach(true).check_url(&request.url);
    }
    let work = async {
        let completion = send_in_its_dialect(context, model, &prompt).await?;
        let (read, written) =
            completion.tokens.unwrap_or((most_read, estimated_tokens(completion.text.len())));
        let cost = Some(completion.cost.unwrap_or(model.cost(read, written)));
        Ok(Answer { cost, tokens: Some(read.saturating_add(written)), ..Answer::new(completion) })
    };
    let answer = context.call(call, work).await;
    answer.map(|answer| answer.value).map_err(|failure| match failure.cause {
        Cause::Unreachable if failure.remedy.is_none() => {
            failure.remedy("Check that its server is running, and its address.")
        }
        _ => failure,
    })
}

/// Sends the prompt, and tries other dialects while the server rejects its form. A rejected request costs nothing.
async fn send_in_its_dialect(context: &Context, model: &Model, prompt: &Prompt) -> Outcome<Completion> {
    let mut chat = Chat { model, dialect: context.gateway.habits.of(model, |habit| habit.dialect) };
    let mut first = None;
    loop {
        let request = chat.request(&context.scope.settings, prompt)?;
        let parse = |response: &Response| chat.parse(response, prompt);
        let outcome = context.send(Capability::Chat, chat.service(), request, parse).await;
        match chat.next_dialect(outcome.as_ref()) {
            Some(dialect) => {
                first.get_or_insert(outcome);
                chat.dialect = dialect;
            }
            None if outcome.is_ok() => {
                context.gateway.habits.of(model, |habit| habit.dialect = chat.dialect);
                return outcome;
            }
            // No other dialect worked either, and the first reply says best what is wrong.
            None if outcome.as_ref().is_err_and(|failure| failure.cause == Cause::Invalid) => {
                return first.unwrap_or(outcome);
            }
            None => return outcome,
        }
    }
}

fn estimated_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_A_TOKEN) as u64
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
