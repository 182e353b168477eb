//! The last step: puts the report together from all that was gathered.

use serde_json::json;

use super::assumptions::assumptions;
use super::compose::{Draft, compose};
use super::conclusion::conclusion;
use super::gathered::Gathered;
use super::plan::Plan;
use super::{prose, summary};
use crate::domain::{Cause, Failure, Gap, Outcome, Phrases, Report, SourceEntry, fill};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::writing::Writer;
use crate::playbooks::{RankingModels, blank_report, counted, finish, method, verifying_models, web};

pub const STEP: &str = "report";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let ((plan, unplanned), mut gathered): ((Plan, Vec<Gap>), _) = (job.input()?, Gathered::from(&job)?);
    if let Some(outage) = gathered.outage().filter(|_| unplanned.is_empty()) {
        return Err(outage);
    }
    gathered.gaps.extend(unplanned);
    context.narrate(format!("Weighing the evidence of {}", counted(gathered.sources.len(), "source"))).await;
    let is_summary =
        !job.settings.per_source && !summary::documents(&plan.question, &gathered.sources).is_empty();
    let models = if is_summary {
        Err(Failure::new(Cause::Policy, "a summary needs none"))
    } else {
        let questions: Vec<_> = std::iter::once(&plan.question).chain(&plan.columns).collect();
        RankingModels::fetch_for_all(&context, &questions, &gathered.sources, &gathered.stats).await
    };
    let (settings, ranking) = (job.settings.clone(), models.clone().ok());
    let work = move |cancelled: Cancelled<'_>| {
        let models = ranking.as_ref().map(|models| models.until(cancelled));
        (compose(&plan, &gathered, &settings, models.as_ref(), cancelled), plan, gathered)
    };
    let (mut draft, plan, gathered) = context.compute(work).await?;

    let mut writer = None;
    if let Some(model) = job.settings.model() {
        let verifier = if draft.summary.is_empty() {
            None
        } else {
            verifying_models(&context, plan.question.lang).await.ok()
        };
        writer = Some(Writer::new(&job, &context, model, verifier, plan.as_typed(), plan.lang));
    }
    if let Some(writer) = &mut writer {
        plan.model_failure.iter().for_each(|failure| writer.note(failure.clone()));
        // With no evidence there is no answer, however well a model could word one.
        if !draft.summary.is_empty() && !writer.has_given_up() && !job.settings.per_source {
            context.narrate("Writing, and checking each sentence").await;
            let sound =
                gathered.sources.iter().filter(|source| !gathered.is_retracted(source)).cloned().collect();
            prose::rewrite((&job, &context), &plan, &mut draft, sound, models.clone().ok(), writer).await?;
        }
    }
    let mut report = assemble(&job, &plan, draft, gathered);
    report.method = Some(if is_summary {
        report.data["shape"] = json!("summary");
        Phrases::of(plan.lang).answers.by_centrality.clone()
    } else {
        method(models.as_ref().map(|models| &models.scorer), plan.lang)
    });
    writer.into_iter().for_each(|writer| writer.sign(&mut report));
    let (has_evidence, note) =
        (!report.summary.is_empty(), format!("Wrote {}", counted(report.claims().count(), "claim")));
    Ok(finish(&context, report, has_evidence, note).await)
}

fn assemble(job: &Job, plan: &Plan, mut draft: Draft, gathered: Gathered) -> Report {
    let entries = gathered.sources.iter().map(|source| SourceEntry {
        copy_of: draft.copies.get(source.id()).cloned(),
        retracted: gathered.is_retracted(source),
        ..SourceEntry::from(&**source)
    });
    let sources: Vec<SourceEntry> = entries.collect();
    let conclusion = conclusion(plan, &draft, &gathered, &sources);
    draft.sections.extend(conclusion);
    let searched = job.earlier.iter().any(|step| step.kind == web::SEARCH);
    let sub_questions = plan.sub_questions.iter().map(|sub| {
        let queries: Vec<_> = sub.queries.iter().map(|query| &query.text).collect();
        json!({"question": sub.text, "queries": queries, "answered": !draft.unanswered.contains(&sub.id)})
    });
    let topics: Vec<_> =
        plan.outline.iter().map(|topic| json!({"question": topic.question, "query": topic.query})).collect();
    let mut data = json!({"question_kind": plan.question.kind, "sub_questions": sub_questions.collect::<Vec<_>>(), "topics": topics});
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
    let unsure = draft.summary.iter().filter(|_| draft.answer.is_none());
    let quotes = || unsure.clone().chain(&draft.closest).flat_map(|claim| &claim.quotes);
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
