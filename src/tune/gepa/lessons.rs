//! From one task's report to its score and, if it failed, a lesson: which module, which check, what to try.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::app::Tried;
use crate::config::Settings;
use crate::domain::{Claim, Report, Source, Verdict, shorten};
use crate::text;
use crate::tune::grade::{self, SUMMARY_BYTES, has_any};
use crate::tune::tasks::{Task, Wanted};

/// A remote call or a thousand tokens take about as long as reading this many kilobytes.
const CALL_WORK: f64 = 100.;

#[derive(Clone, Serialize, Deserialize)]
pub struct Trace {
    pub passed: bool,
    /// It also rewards getting nearer, so that a small batch can tell two candidates apart.
    pub score: f64,
    /// What speed is judged by. Unlike time, it is the same in every run.
    pub work: f64,
    pub seconds: f64,
    pub lesson: Option<Lesson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub module: String,
    pub check: String,
    /// Paths in the strategy, each after `+` to raise it, `-` to lower it, `~` to do either or `"` to rewrite it.
    /// `*` stands for any value of the module.
    pub moves: Vec<String>,
    /// For a reflection model. It never holds the answer.
    pub question: String,
    pub got: String,
}

pub fn trace(task: &Task, tried: &Tried, settings: &Settings) -> Trace {
    let Ok((report, sources)) = &tried.outcome else {
        return Trace { passed: false, score: 0., work: 0., seconds: tried.seconds, lesson: None };
    };
    let passed = grade::by_rule(&task.wanted, report, sources).iter().all(|(_, check)| check.passed);
    let Wanted::Answers(answers) = &task.wanted else {
        return Trace {
            passed,
            score: f64::from(u8::from(passed)),
            work: 0.,
            seconds: tried.seconds,
            lesson: None,
        };
    };
    let read: Vec<&Source> = report
        .sources
        .iter()
        .filter_map(|entry| sources.iter().find(|source| *source.id() == entry.id))
        .map(|source| &**source)
        .collect();
    let bytes: usize = read.iter().map(|source| source.text().len()).sum();
    let has_model = settings.model().is_some();
    let work = bytes as f64 / 1e3
        + CALL_WORK
            * (if task.trial.docs.is_empty() { read.len() } else { 0 }
                + usize::from(has_model) * report.sections.len()) as f64;
    if passed {
        let early = answers.is_empty() || has_any(&grade::opening(report, SUMMARY_BYTES / 3), answers);
        return Trace {
            passed,
            score: if early { 1.1 } else { 1. },
            work,
            seconds: tried.seconds,
            lesson: None,
        };
    }
    let (score, module, check, moves) = diagnose(task, answers, report, &read, has_model);
    let lang = if toml::from_str::<toml::Table>(settings.strategy.text())
        .is_ok_and(|table| table["synthesis"]["least_support"].get(report.lang.code()).is_some())
    {
        report.lang.code()
    } else {
        "other"
    };
    let (depth, planner) = (
        serde_json::json!(settings.depth),
        if settings.strategy.angles(report.lang).is_some() { report.lang.code() } else { "en" },
    );
    let filled = |step: &str| {
        step.replace("{lang}", lang)
            .replace("{planner}", planner)
            .replace("{depth}", depth.as_str().unwrap_or_default())
    };
    // Only the local models read [reranking].
    let moves = moves
        .split_whitespace()
        .filter(|step| !(settings.no_models && step.contains("reranking.")))
        .map(filled)
        .collect();
    let lesson = Lesson {
        module: module.to_owned(),
        check: check.to_owned(),
        moves,
        question: task.trial.question.clone(),
        got: shorten(&grade::opening(report, 400), 300),
    };
    Trace { passed, score, work, seconds: tried.seconds, lesson: Some(lesson) }
}

/// Follows the answer from the sources to the summary, and blames the module where it was lost.
fn diagnose(
    task: &Task,
    answers: &[String],
    report: &Report,
    read: &[&Source],
    has_model: bool,
) -> (f64, &'static str, &'static str, String) {
    let anywhere = |claims: &mut dyn Iterator<Item = &Claim>| {
        claims.filter(|claim| has_any(&claim.text, answers)).count() > 0
    };
    let is_cited =
        report.claims().flat_map(|claim| &claim.quotes).any(|quote| has_any(quote.text(), answers));
    let opens_with_a_notice = !report.conflicts.is_empty()
        && report.summary.first().is_some_and(|claim| claim.verdict == Verdict::Computed);
    let (is_short, is_web) =
        (grade::opening(report, SUMMARY_BYTES).len() < SUMMARY_BYTES * 3 / 4, task.trial.docs.is_empty());
    const MORE_ROOM: &str = "+synthesis.summary_claims +synthesis.summary_bytes -synthesis.summary_score -synthesis.fact_finding_support -synthesis.finding_support +synthesis.repeat";
    const SUPPORT: &str = "~ranking.support_nearby ~ranking.support_document ~ranking.support_own_words ~ranking.support_about ~ranking.support_phrase ~ranking.unseen_word";
    let threshold = |sign: char| {
        format!("{sign}synthesis.least_support.{{lang}} {sign}reranking.least_confidence ").repeat(6)
            + &SUPPORT.replace('~', &sign.to_string())
    };
    match answering_sentence(task, answers, report, read) {
        _ if answers.is_empty() => (0., "synthesis", "it answered a question that has no answer", threshold('+')),
        None if is_web => (0., "planner", "no page that was found has the answer", "\"planner.{planner} +effort.{depth}.sub_questions +effort.{depth}.queries +effort.{depth}.pages +effort.{depth}.hits +synthesis.pages_per_site".to_owned()),
        None => (0., "search", "no file that was chosen has the answer", "+effort.{depth}.files +effort.{depth}.files ~ranking.whole_file -answering.hop_gain +answering.hop_files ~ranking.rarity".to_owned()),
        Some(_) if grade::declines(report) => (0.1, "synthesis", "it declined, though a source has the answer", threshold('-')),
        Some(_) if is_cited && has_model && task.trial.is_for_lead => (0.5, "lead", "the lead cited the answer without giving it first", "\"writing.summary +research.{depth}.evidence_bytes".to_owned()),
        Some(_) if is_cited && has_model => (0.5, "synthesis", "the summary leaves out an answer that its evidence has", "\"writing.summary +research.{depth}.passages".to_owned()),
        Some(_) if opens_with_a_notice && anywhere(&mut report.claims()) => (0.5, "conflicts", "a disagreement pushed the answer out of the summary", "+answering.rival_score +answering.rival_sources +answering.voice_score +answering.stance".to_owned()),
        Some(_) if is_short => (if is_cited { 0.5 } else { 0.25 }, "synthesis", "the summary had room for the answer, and stopped short", MORE_ROOM.to_owned()),
        Some(moves) => (if is_cited { 0.5 } else { 0.25 }, "ranking", "other sentences were ranked above the one with the answer", moves + " * * * \"planner.{planner}"),
    }
}

/// If a source has the answer: how the ranking would have to change for its best sentence to beat the one that led.
fn answering_sentence(task: &Task, answers: &[String], report: &Report, read: &[&Source]) -> Option<String> {
    let set = |text: &str| {
        grade::words(text)
            .split(' ')
            .filter(|word| word.len() > 2)
            .map(|word| word.chars().take(5).collect())
            .collect::<HashSet<String>>()
    };
    let asked = set(&task.trial.question);
    let shared = |text: &str| set(text).intersection(&asked).count();
    let holders = read.iter().filter(|source| has_any(source.text(), answers));
    let sentences = holders.flat_map(|source| {
        text::sentences(source.text(), report.lang).into_iter().map(|range| &source.text()[range])
    });
    let has_answer = read.iter().any(|source| has_any(source.text(), answers));
    let Some(right) =
        sentences.filter(|sentence| has_any(sentence, answers)).max_by_key(|sentence| shared(sentence))
    else {
        return has_answer.then(String::new);
    };
    let led = report
        .summary
        .iter()
        .find(|claim| claim.verdict != Verdict::Computed)
        .map_or("", |claim| &claim.text);
    let has_figure = |text: &str| text.contains(char::is_numeric);
    let moves = [
        if shared(right) > shared(led) {
            "+ranking.own_words +ranking.own_words +ranking.phrase -ranking.about -ranking.title -ranking.paragraph ~ranking.rarity +reranking.weight"
        } else {
            "+ranking.previous +ranking.paragraph -ranking.own_words +ranking.akin_word ~ranking.rarity +reranking.weight +reranking.sentences"
        },
        if has_figure(right) && !has_figure(led) { "+ranking.answer_type" } else { "" },
        if right.len() > 2 * led.len() {
            "-ranking.length"
        } else if led.len() > 2 * right.len() {
            "+ranking.length"
        } else {
            ""
        },
    ];
    Some(moves.join(" "))
}
