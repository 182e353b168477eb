//! The second round of `--depth deep`: searches again for what is still unanswered.

use super::compose::compose;
use super::gathered::Gathered;
use super::plan::Plan;
use crate::domain::{Outcome, SearchQuery};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::{counted, web};

pub const STEP: &str = "review";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (plan, gathered): (Plan, _) = (job.input()?, Gathered::from(&job)?);
    if job.outputs::<serde::de::IgnoredAny>(web::SEARCH)?.is_empty() {
        return Ok(StepResult::new(
            "No search provider answered, so there is no second round",
            (),
            Vec::new(),
        ));
    }
    let (settings, planned) = (job.settings.clone(), plan.clone());
    let unanswered = context
        .compute(move |cancelled| compose(&planned, &gathered, &settings, None, cancelled).unanswered)
        .await?;
    let open = plan.sub_questions.iter().filter(|sub| unanswered.contains(&sub.id));
    let mut next: Vec<StepSpec> = open
        .map(|sub| {
            // With no other wording left, the sub-question itself is asked of the topic.
            let fallback = || SearchQuery {
                text: format!("{} {}", plan.question.topic().join(" "), sub.text),
                ..sub.queries[0].clone()
            };
            web::search_step(
                &format!("{}-again", sub.id),
                &[sub.spare_queries.first().cloned().unwrap_or_else(fallback)],
            )
        })
        .collect();
    let note = format!("{} still unanswered", counted(next.len(), "sub-question"));
    context.narrate(&note).await;
    if !next.is_empty() {
        let pages = job.settings.strategy.effort(job.settings.depth).follow_up_pages;
        next.push(web::read_step("read/again", "review", &next, pages, &web::tried(&job)?));
    }
    next.iter_mut().for_each(|step| step.phase = "review".to_owned());
    Ok(StepResult { next, ..StepResult::new(note, (), Vec::new()) })
}
