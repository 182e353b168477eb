//! Has the model write the summary and the findings, from the evidence that the rules chose.

use std::sync::Arc;

use super::compose::Draft;
use super::plan::Plan;
use crate::domain::{Block, Claim, Outcome, Phrases, Section, SectionKind, Source, Verdict};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::passages::{Wanted, best_passages};
use crate::playbooks::writing::{Writer, exhibits, summary_or};
use crate::retrieve::Question;

/// The short answer, the disagreements and the rules' own tables stay as they are.
pub async fn rewrite(
    (job, context): (&Job, &Context),
    plan: &Plan,
    draft: &mut Draft,
    sources: Vec<Arc<Source>>,
    models: Option<crate::playbooks::RankingModels>,
    writer: &mut Writer<'_>,
) -> Outcome<()> {
    let strategy = &job.settings.strategy;
    let is_list = |section: &Section| matches!(section.blocks[..], [Block::List { .. }]);
    let wanted = plan.outline.iter().map(|topic| {
        let topic =
            Question::new(&format!("{} {}", topic.question, topic.query), Some(plan.lang), plan.this_year);
        Wanted { topic, cues: Vec::new(), most: strategy.writing.passages }
    });
    let found = best_passages(context, strategy, models, sources.clone(), wanted.collect()).await?;
    let mut topics: Vec<(String, Vec<Claim>)> =
        plan.outline.iter().map(|topic| topic.question.clone()).zip(found).collect();
    if topics.iter().all(|(_, passages)| passages.is_empty()) {
        topics = draft
            .sections
            .iter()
            .filter(|section| is_list(section))
            .map(|section| (section.title.clone(), section.claims.clone()))
            .collect();
    }

    let sides = draft.conflicts.iter().flat_map(|conflict| &conflict.sides);
    let best = (0..2).flat_map(|rank| topics.iter().filter_map(move |(_, passages)| passages.get(rank)));
    let shown = exhibits(draft.summary.iter().chain(sides).chain(best), &sources);
    let written = writer.summary(&strategy.writing.summary, &shown).await;
    if writer.has_given_up() {
        return Ok(());
    }
    // Whatever the model made of it, the summary says that a point is contested.
    let notices =
        draft.summary.iter().filter(|claim| claim.verdict == Verdict::Computed).cloned().collect::<Vec<_>>();
    draft.summary = summary_or(written, std::mem::take(&mut draft.summary));
    draft.is_comparison &= draft.summary.iter().all(|claim| claim.group.is_some());
    draft
        .summary
        .extend(notices.into_iter().filter(|notice| !draft.summary.contains(notice)).collect::<Vec<_>>());
    context
        .publish(
            &Section::new(SectionKind::Summary, &Phrases::of(plan.lang).summary)
                .with_prose(draft.summary.clone()),
        )
        .await;

    let mut sections: Vec<Section> = Vec::new();
    for (title, mut passages) in topics {
        let cited: Vec<_> =
            sections.iter().flat_map(|section| &section.claims).flat_map(|claim| &claim.quotes).collect();
        passages.retain(|passage| !passage.quotes.iter().any(|quote| cited.contains(&quote)));
        if !passages.is_empty() {
            let section = writer.section(SectionKind::Finding, &title, &exhibits(&passages, &sources)).await;
            context.publish(&section).await;
            sections.push(section);
        }
    }
    draft.sections.retain(|section| !is_list(section));
    draft.sections.splice(0..0, sections);
    Ok(())
}
