//! The reply that ends every turn.

use serde_json::json;

use super::notebook::{Notebook, Turn};
use crate::domain::{Block, Claim, Outcome, Phrases, Report, Section, SectionKind, shorten};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::ask::plan::Plan;
use crate::playbooks::writing::{Writer, exhibits};
use crate::playbooks::{blank_report, counted, finish, is_named_after_a_file};

/// A shorter reply is a remark in the conversation, and not saved as a document.
const SUBSTANTIAL_CHARS: usize = 600;
/// Of the evidence, when it must stand in for the model's text.
const QUOTES_IN_SUMMARY: usize = 3;
const QUOTES_IN_ALL: usize = 12;
/// In words.
const LONGEST_ASIDE: usize = 4;

/// The conversation up to and with `report`.
pub fn turns(report: &Report) -> Vec<Turn> {
    let mut turns: Vec<Turn> = serde_json::from_value(report.data["turns"].clone()).unwrap_or_default();
    let said: Vec<&str> =
        report.answer.iter().chain(&report.summary).map(|claim| claim.text.as_str()).collect();
    turns.push(Turn {
        question: report.question.clone(),
        reply: shorten(&said.join(" "), 300),
        names_a_file: is_named_after_a_file(&report.kind),
    });
    turns
}

pub async fn write(
    (job, context): (&Job, &Context),
    plan: &Plan,
    notebook: Notebook,
    mut writer: Writer<'_>,
    remark: &str,
) -> Outcome<StepResult> {
    let (mut report, findings) =
        (blank_report(job, super::KIND, &plan.question.text, plan.lang), &Phrases::of(plan.lang).findings);
    // "Thanks!" wants no evidence, however much the earlier turns found.
    let is_aside = notebook.actions == 0
        && !remark.is_empty()
        && !report.question.contains(['?', '？'])
        && report.question.split(' ').count() <= LONGEST_ASIDE;
    let shown = if is_aside { Vec::new() } else { exhibits(notebook.best_first(), &notebook.sources) };
    let (title, mut sections) = writer.reply(&notebook.history(), &shown).await.unwrap_or_default();
    // A translation cannot be confirmed, yet marked it serves its reader better than quotes in another language.
    let is_translated = |claim: &Claim| {
        claim
            .quotes
            .first()
            .is_some_and(|quote| crate::text::language_of(quote.text(), plan.lang) != plan.lang)
    };
    if sections
        .iter()
        .flat_map(|section| &section.claims)
        .any(|claim| claim.verdict.holds() || is_translated(claim))
    {
        report.title = title;
        if matches!(sections[0].blocks[..], [Block::Prose { .. }]) {
            report.summary = sections.remove(0).claims;
        } else {
            report.summary = sections[0].claims[..1].to_vec();
        }
    } else {
        let mut quotes = shown.iter().map(|exhibit| exhibit.claim.clone()).take(QUOTES_IN_ALL);
        report.summary = quotes.by_ref().take(QUOTES_IN_SUMMARY).collect();
        let rest: Vec<Claim> = quotes.collect();
        sections.splice(
            0..0,
            (!rest.is_empty()).then(|| Section::new(SectionKind::Topic, findings).with_list(rest)),
        );
    }
    for section in sections {
        match report.sections.last_mut() {
            // One whose heading was not sound goes on from the one before.
            Some(last) if section.title.is_empty() => last.append(section),
            _ if section.title.is_empty() => {
                report.sections.push(Section { title: findings.clone(), ..section })
            }
            _ => report.sections.push(section),
        }
    }
    for chart in &notebook.charts {
        let is_of_it = |claim: &&Claim| {
            claim.working.is_some() && chart.series.iter().any(|series| claim.text.contains(&series.name))
        };
        let mut section = Section::new(SectionKind::Topic, &chart.title).with_list(
            notebook
                .evidence
                .iter()
                .flatten()
                .filter(is_of_it)
                .filter(|claim| !report.claims().any(|said| said == *claim))
                .cloned(),
        );
        section.blocks.retain(|_| !section.claims.is_empty());
        section.blocks.push(Block::Chart(chart.clone()));
        report.sections.push(section);
    }
    if shown.is_empty() {
        report.summary.extend(writer.remark(remark));
    }
    report.gaps.clone_from(&notebook.gaps);
    report.list_sources(&notebook.sources);
    report.data = json!({"turns": notebook.recent_turns(), "actions": notebook.actions});
    writer.sign(&mut report);
    report.is_remark = notebook.actions == 0
        || report.claims().map(|claim| claim.text.chars().count()).sum::<usize>() < SUBSTANTIAL_CHARS;

    let note = notebook
        .log
        .iter()
        .fold(format!("Replied after {}", counted(notebook.actions, "action")), |note, line| {
            format!("{note}\n{line}")
        });
    Ok(StepResult { sources: notebook.sources, ..finish(context, report, !shown.is_empty(), note).await })
}
