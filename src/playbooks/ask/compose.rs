//! Chooses the shape of the answer, and drafts the report in it. Pure.

use super::draft::Draft;
use super::gathered::Gathered;
use super::inquiry::Inquiry;
use super::plan::Plan;
use super::{comparison, multipart, per_source, single, summary};
use crate::config::Settings;
use crate::domain::SourceId;
use crate::gateway::Cancelled;
use crate::retrieve::Models;
use crate::retrieve::parts::Part;

pub fn compose(
    plan: &Plan,
    gathered: &Gathered,
    settings: &Settings,
    models: Option<&Models<'_>>,
    cancelled: Cancelled<'_>,
) -> Draft {
    if !plan.parts.is_empty() {
        let draft = |(place, part): (usize, &Part)| {
            compose(
                &plan.for_part(part.question.clone()),
                &gathered.for_part(place),
                settings,
                models,
                cancelled,
            )
        };
        let drafts = plan.parts.iter().enumerate().map(draft).collect();
        return multipart::joined(plan, &plan.parts, drafts, settings.strategy.synthesis.screen_bytes);
    }
    let sources = gathered.sound_sources();
    let inquiry = Inquiry::new(&sources, gathered.stats.clone(), settings, models, cancelled);
    let mut draft = if settings.per_source {
        per_source::draft(&inquiry, plan)
    } else if let Some(draft) = summary::draft(&inquiry, plan).or_else(|| multipart::draft(&inquiry, plan)) {
        draft
    } else {
        let whole = single::draft(&inquiry, plan, settings.strategy.synthesis.screen_bytes);
        comparison::side_by_side(&inquiry, plan, whole)
    };
    // A source that is quoted for words of its own is not listed as a copy. Contracts made from one template are an
    // example.
    let quoted_first: Vec<SourceId> =
        draft.claims().filter_map(|claim| Some(claim.quotes.first()?.source().clone())).collect();
    for (copy, original) in inquiry.originals.iter().enumerate() {
        if copy != *original && !quoted_first.contains(sources[copy].id()) {
            draft.copies.insert(sources[copy].id().clone(), sources[*original].id().clone());
        }
    }
    draft
}
