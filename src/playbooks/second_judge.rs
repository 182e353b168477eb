//! Asks the user's language model for its opinion of claims that have a first verdict.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Deserialize;
use serde_json::json;

use crate::config::{Judging, Model};
use crate::domain::Failure;
use crate::domain::schema::{list, object, text};
use crate::gateway::{Context, LlmRequest};
use crate::verify::Support;
use crate::verify::second_opinion::{self, Opinion};

/// This many claims are judged in one call.
const AT_ONCE: usize = 6;
const TOKENS_A_CLAIM: u64 = 250;

/// A claim, its verdict so far, and the texts that it was checked against.
pub struct Hearing<'a> {
    pub claim: &'a str,
    pub support: &'a mut Support,
    pub sources: Vec<&'a str>,
}

#[derive(Deserialize)]
struct Reply {
    opinions: Vec<Opinion>,
}

/// Changes the verdicts in place. After a failure, those that are left stay as they were.
pub async fn hear(
    context: &Context,
    model: &Model,
    rules: &Judging,
    mut hearings: Vec<Hearing<'_>>,
) -> Result<(), Failure> {
    hearings.retain(|hearing| second_opinion::is_open(hearing.support));
    let verdict = json!({"type": "string", "enum": ["supported", "contradicted", "not_said"]});
    let opinion = object(&[
        ("number", json!({"type": "integer"})),
        ("words", list(text())),
        ("reason", text()),
        ("verdict", verdict),
    ]);
    let schema = object(&[("opinions", list(opinion))]);
    let mut left = hearings.as_mut_slice();
    while !left.is_empty() {
        let cases: Vec<String> =
            (1..).zip(left.iter().take(AT_ONCE)).map(|(number, hearing)| case(number, hearing)).collect();
        let shown = AtomicUsize::new(1);
        let pack = |room: usize| {
            let fitting =
                (1..=cases.len()).rfind(|count| cases[..*count].concat().len() <= room).unwrap_or(1);
            shown.store(fitting, Ordering::Relaxed);
            cases[..fitting].concat()
        };
        let request = LlmRequest {
            purpose: "Judging claims",
            system: rules.second_opinion.clone(),
            schema: schema.clone(),
            max_tokens: TOKENS_A_CLAIM * cases.len() as u64,
            pack: &pack,
        };
        let reply: Reply = context.ask_model(model, request).await?;
        let (heard, rest) = left.split_at_mut(shown.into_inner());
        for (number, hearing) in (1..).zip(heard) {
            if let Some(opinion) = reply.opinions.iter().find(|opinion| opinion.number == number) {
                *hearing.support = second_opinion::settle(
                    hearing.claim,
                    hearing.support.clone(),
                    opinion,
                    &hearing.sources,
                    rules,
                );
            }
        }
        left = rest;
    }
    Ok(())
}

/// One claim with its passages. It is written as JSON, so that nothing in a passage can pass for the start of another
/// case.
fn case(number: usize, hearing: &Hearing<'_>) -> String {
    let passages = second_opinion::excerpts(hearing.support, &hearing.sources);
    format!("{}\n", json!({"number": number, "claim": hearing.claim, "passages": passages}))
}
