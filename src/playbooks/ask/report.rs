//! The last step: puts the report together from all that was gathered.

use serde_json::json;

use super::assumptions::assumptions;
use super::compose::{Draft, compose};
use super::conclusion::conclusion;
use super::gathered::Gathered;
use super::plan::Plan;
use super::prose;
use crate::domain::{Cause, Failure, Gap, Outcome, Report, SourceEntry};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::writing::Writer;
use crate::playbooks::{blank_report, counted, finish, method, models_for, web};

pub const STEP: &str = "report";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let ((plan, unplanned), mut gathered): ((Plan, Vec<Gap>), _) = (job.input()?, Gathered::from(&job)?);
    if let Some(outage) = gathered.outage().filter(|_| unplanned.is_empty()) {
        return Err(outage);
    }
    gathered.gaps.extend(unplanned);
    context.narrate(format!("Weighing the evidence of {}", counted(gathered.sources.len(), "source"))).await;
    let models = match gathered.sources.is_empty() {
        true => Err(Failure::new(Cause::Policy, "nothing was read")),
        false => models_for(&context, plan.question.lang).await,
    };
    let (settings, scorer) = (job.settings.clone(), models.clone().ok());
    let work = move |cancelled: Cancelled<'_>| {
        (compose(&plan, &gathered, &settings, scorer.as_deref(), cancelled), plan, gathered)
    };
    let (mut draft, plan, gathered) = context.compute(work).await?;

    let mut writer = job
        .settings
        .model()
        .map(|model| Writer::new(&job, &context, model, models.clone().ok(), &plan.question.text, plan.lang));
    if let Some(writer) = &mut writer {
        plan.model_failure.iter().for_each(|failure| writer.note(failure.clone()));
        // With no evidence there is no answer, however well a model could word one.
        if !draft.summary.is_empty() && !writer.has_given_up() {
            context.narrate("Writing, and checking each sentence").await;
            let sound =
                gathered.sources.iter().filter(|source| !gathered.is_retracted(source)).cloned().collect();
            prose::rewrite((&job, &context), &plan, &mut draft, sound, models.clone().ok(), writer).await?;
        }
    }
    let mut report = assemble(&job, &plan, draft, gathered);
    report.assumptions.push(method(&models, plan.lang));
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
    Report {
        answer: draft.answer,
        data: json!({"question_kind": plan.question.kind, "sub_questions": sub_questions.collect::<Vec<_>>(),
            "topics": plan.outline.iter().map(|topic| json!({"question": topic.question, "query": topic.query})).collect::<Vec<_>>()}),
        summary: draft.summary,
        sections: draft.sections,
        conflicts: draft.conflicts,
        assumptions: assumptions(plan, searched.then_some(&job.settings.filters), job.today()),
        gaps: gathered.gaps,
        sources,
        ..blank_report(job, super::KIND, &plan.question.text, plan.lang)
    }
}
