//! Makes a brief of a request: by rules, or by asking the model.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::json;

use super::Research;
use crate::config::Model;
use crate::domain::brief::{MAX_CONSTRAINTS, MAX_LINE, MAX_PARTS, MAX_SEARCHES, MAX_WORDS};
use crate::domain::schema::{list, object, text};
use crate::domain::{Brief, BriefPart, Cause, Failure, Gap, Outcome, fill, folded, shorten};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::ask::Ask;
use crate::playbooks::ask::plan::Plan;
use crate::playbooks::writing::instruction;
use crate::verify::has_own_link;

const MAX_TOKENS: u64 = 1_200;
const SEARCHES_A_PART: usize = 2;
/// A smaller number is more likely a count of pages or paragraphs, or the example's own.
const LEAST_WORDS: usize = 20;
const PROTOCOL: &str = "Give each part a search of a few precise words, and a second only in English if the request is in \
    another language, or for the other side of a contested point. \"constraints\" are those that the request states, such as \
    a period or a reader. \"form\" is the form that it asks for, or \"\". \"words\" is the length that it asks for, or 0. \
    \"recent\" is whether the answer changes with time.";

pub struct Briefed {
    pub brief: Brief,
    /// The parts of the request that the brief leaves out.
    pub gaps: Vec<Gap>,
}

#[derive(Deserialize)]
struct Reply {
    parts: Vec<ReplyPart>,
    #[serde(default)]
    constraints: Vec<String>,
    #[serde(default)]
    form: String,
    #[serde(default)]
    words: usize,
    #[serde(default)]
    recent: bool,
}

#[derive(Deserialize)]
struct ReplyPart {
    question: String,
    #[serde(default)]
    searches: Vec<String>,
}

pub fn by_rules(ask: &Ask, plan: &Plan) -> Brief {
    let searches = |place: usize| plan.sub_questions[place].queries.iter().map(|query| query.text.clone());
    let mut parts = Vec::new();
    for (place, part) in plan.parts.iter().enumerate() {
        parts.push(BriefPart { question: part.title.clone(), searches: searches(place).collect() });
    }
    if parts.is_empty() {
        let question = &plan.question;
        let is_whole = question.text.chars().count() <= MAX_LINE && !question.leans;
        parts.push(BriefPart {
            question: shorten(if is_whole { &question.text } else { &question.asked }, MAX_LINE),
            searches: lines((0..plan.sub_questions.len()).flat_map(searches), MAX_SEARCHES),
        });
    }
    Brief {
        request: ask.question.clone(),
        web: Some(ask.web),
        constraints: lines(plan.constraints.clone(), MAX_CONSTRAINTS),
        recent: plan.question.wants_the_present,
        parts,
        ..Brief::default()
    }
}

pub async fn by_model(job: &Job, context: &Context, model: &Model, research: &Research) -> Outcome<Briefed> {
    let (strategy, request) = (&job.settings.strategy, &research.ask.question);
    let prompt = fill(&strategy.writing.plan, &[("n", &strategy.effort(job.settings.depth).sub_questions)]);
    let (earlier, is_cut) = (research.conversation.lines(), AtomicBool::new(false));
    let pack = |room: usize| {
        let end = request.floor_char_boundary(room.saturating_sub(earlier.len() + 10).max(MAX_LINE));
        is_cut.store(end < request.len(), Ordering::Relaxed);
        format!("{earlier}Request: {}", &request[..end])
    };
    let asked = LlmRequest {
        purpose: "Planning",
        system: instruction(&format!("{prompt}\n{PROTOCOL}"), research.plan.lang, job.today()),
        schema: object(&[
            ("parts", list(object(&[("question", text()), ("searches", list(text()))]))),
            ("constraints", list(text())),
            ("form", text()),
            ("words", json!({"type": "integer"})),
            ("recent", json!({"type": "boolean"})),
        ]),
        max_tokens: MAX_TOKENS,
        pack: &pack,
    };
    let reply: Reply = context.ask_model(model, asked).await?;

    let (mut parts, mut seen) = (Vec::new(), HashSet::new());
    for ReplyPart { question, searches } in reply.parts {
        if question.contains(char::is_alphanumeric) && seen.insert(folded(&question)) {
            let question = shorten(&question, MAX_LINE);
            parts.push(BriefPart { question, searches: lines(searches, SEARCHES_A_PART) });
        }
    }
    let beyond = parts.split_off(parts.len().min(MAX_PARTS));
    let named = beyond.iter().filter(|part| !has_own_link(&part.question, request));
    let mut gaps: Vec<Gap> = named.map(|part| left_out(&part.question)).collect();
    if is_cut.into_inner() {
        let failure =
            Failure::new(Cause::TooLarge, "its end did not fit the model's context, and was not planned for");
        gaps.push(failure.remedy("Raise `model_context`, or shorten it.").about("The request"));
    }
    let by_rules = research.brief.clone();
    let brief = Brief {
        parts: if parts.is_empty() { by_rules.parts } else { parts },
        constraints: lines(reply.constraints, MAX_CONSTRAINTS),
        form: shorten(&reply.form, MAX_LINE),
        words: if reply.words < LEAST_WORDS { 0 } else { reply.words.min(MAX_WORDS) },
        recent: reply.recent,
        ..by_rules
    };
    Ok(Briefed { brief, gaps })
}

/// The first `most` different texts that have a letter or digit, each on one line.
pub fn lines(texts: impl IntoIterator<Item = String>, most: usize) -> Vec<String> {
    let mut seen = HashSet::new();
    let fit =
        texts.into_iter().filter(|text| text.contains(char::is_alphanumeric) && seen.insert(folded(text)));
    fit.take(most).map(|text| shorten(&text, MAX_LINE)).collect()
}

/// How a report names a part of the request that is beyond the limit.
pub fn left_out(part: &str) -> Gap {
    Failure::new(
        Cause::TooLarge,
        format!("it was not researched, since a request may have {MAX_PARTS} parts"),
    )
    .remedy("Ask it in a follow-up.")
    .about(format!("“{}”", shorten(part, 100)))
}
