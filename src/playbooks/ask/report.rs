//! The report by rules, from all that was gathered.

use serde_json::json;

use super::assumptions::assumptions;
use super::compose::compose;
use super::conclusion::conclusion;
use super::draft::Draft;
use super::gathered::Gathered;
use super::outcome::MAX_CLOSEST;
use super::plan::Plan;
use super::summary;
use crate::domain::{Cause, Failure, Gap, Lang, Outcome, Phrases, Report, fill};
use crate::engine::Job;
use crate::gateway::{Cancelled, Context};
use crate::playbooks::{RankingModels, WORDING, blank_report, method, web};

/// Whether the rules may say that the sources answer.
#[derive(PartialEq)]
pub enum Answering {
    Allowed,
    /// A language model has read the passages and found no answer, so they are only the closest.
    Declined,
}

pub async fn by_rules(
    job: &Job,
    context: &Context,
    plan: Plan,
    gathered: Gathered,
    answering: Answering,
) -> Outcome<Report> {
    let is_summary = !job.settings.per_source
        && plan.parts.is_empty()
        && !summary::documents(&plan.question, &gathered.sources).is_empty();
    let models = if is_summary {
        Err(Failure::new(Cause::Policy, "a summary needs none"))
    } else {
        let parts = plan.parts.iter().map(|part| &part.question);
        let questions: Vec<_> = std::iter::once(&plan.question).chain(&plan.columns).chain(parts).collect();
        RankingModels::fetch_for_all(context, &questions, &gathered.sources, &gathered.stats).await
    };
    let (settings, ranking) = (job.settings.clone(), models.clone().ok());
    let work = move |cancelled: Cancelled<'_>| {
        let models = ranking.as_ref().map(|models| models.until(cancelled));
        (compose(&plan, &gathered, &settings, models.as_ref(), cancelled), plan, gathered)
    };
    let (mut draft, plan, gathered) = context.compute(work).await?;
    if answering == Answering::Declined {
        let quoted = draft
            .summary
            .into_iter()
            .chain(draft.closest)
            .filter(|claim| claim.repeats_its_quote() && !claim.is_answer);
        let closest = quoted.take(MAX_CLOSEST).collect();
        draft = Draft { closest, missing: draft.missing, ranking: draft.ranking, ..Draft::default() };
    }
    let mut report = assemble(job, &plan, draft, gathered);
    report.method = Some(if is_summary {
        report.data["shape"] = json!("summary");
        Phrases::of(plan.lang).answers.by_centrality.clone()
    } else {
        method(models.as_ref().map(|models| &models.scorer), plan.lang)
    });
    Ok(report)
}

/// How a report names a part of the request that it does not answer.
pub fn unanswered(part: &str, lang: Lang) -> Gap {
    Failure::new(Cause::NotFound, WORDING.say(lang, "unanswered", &[])).about(format!("“{part}”"))
}

fn assemble(job: &Job, plan: &Plan, mut draft: Draft, mut gathered: Gathered) -> Report {
    let sources = gathered.entries(&draft.copies);
    gathered.gaps.extend(draft.unanswered_parts.iter().map(|part| unanswered(part, plan.lang)));
    let conclusion = conclusion(plan, &draft, &gathered, &sources);
    draft.sections.extend(conclusion);
    let searched = job.earlier.iter().any(|step| step.kind == web::SEARCH);
    let sub_questions = plan.sub_questions.iter().map(|sub| {
        let queries: Vec<_> = sub.queries.iter().map(|query| &query.text).collect();
        json!({"question": sub.text, "queries": queries, "answered": !draft.unanswered.contains(&sub.id)})
    });

    let mut data = json!({"question_kind": plan.question.kind, "sub_questions": sub_questions.collect::<Vec<_>>(), "topics": []});
    if job.settings.explain {
        data["ranking"] = json!(draft.ranking);
        draft.sections.push(super::explain::table(&draft.ranking));
    }
    let phrases = Phrases::of(plan.lang);
    let mut assumptions = assumptions(plan, searched.then_some(&job.settings.filters), job.today());
    for word in &draft.respellings {
        assumptions.push(fill(&phrases.respelt, &[("typed", &word.typed), ("meant", &word.meant)]));
        // The word may have been meant as typed.
        draft.answer = None;
    }
    if !gathered.stats.named.is_empty() {
        assumptions.push(fill(&phrases.named_files, &[("names", &gathered.stats.named.join(", "))]));
    }
    // The answer may be in a picture of the very source that came closest.
    let unsure = if draft.answer.is_none() { draft.summary.as_slice() } else { &[] };
    let quotes = || unsure.iter().chain(&draft.closest).flat_map(|claim| &claim.quotes);
    for source in gathered.sources.iter().filter(|source| quotes().any(|quote| quote.source() == source.id()))
    {
        if let Some(skipped) = &source.document().skipped {
            assumptions.push(fill(&phrases.skipped, &[("name", &source.title()), ("things", skipped)]));
        }
    }
    Report {
        answer: draft.answer,
        data,
        is_comparison: draft.is_comparison,
        closest: draft.closest,
        summary: draft.summary,
        sections: draft.sections,
        conflicts: draft.conflicts,
        assumptions,
        gaps: gathered.gaps,
        sources,
        ..blank_report(job, super::KIND, plan.as_typed(), plan.lang)
    }
}
