//! Chooses the shape of the answer, and drafts the report in it. Pure.

use std::collections::HashMap;

use super::explain::Explained;
use super::gathered::Gathered;
use super::inquiry::Inquiry;
use super::plan::Plan;
use super::{comparison, multipart, per_source, single, summary};
use crate::config::Settings;
use crate::domain::{Claim, Conflict, Section, SourceId};
use crate::gateway::Cancelled;
use crate::retrieve::Models;
use crate::retrieve::parts::Part;
use crate::retrieve::question::Respelling;

#[derive(Default)]
pub struct Draft {
    pub answer: Option<Claim>,
    pub summary: Vec<Claim>,
    /// The summary's groups are the things compared.
    pub is_comparison: bool,
    /// Only where the summary is empty.
    pub closest: Vec<Claim>,
    pub respellings: Vec<Respelling>,
    /// Only with `--explain`.
    pub ranking: Vec<Explained>,
    pub conflicts: Vec<Conflict>,
    pub sections: Vec<Section>,
    /// A source's own verdict, for the conclusion.
    pub closing: Option<Claim>,
    /// The ids of the sub-questions on which nothing was found.
    pub unanswered: Vec<String>,
    /// The same for the parts of a question that has several, as they were typed.
    pub unanswered_parts: Vec<String>,
    /// The question's words that no source has.
    pub missing: Vec<String>,
    /// Each copy, and its original.
    pub copies: HashMap<SourceId, SourceId>,
}

impl Draft {
    /// All that it quotes or computes, but for the closest passages.
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        let sides = self.conflicts.iter().flat_map(|conflict| &conflict.sides);
        let findings = self.sections.iter().flat_map(|section| &section.claims);
        self.answer.iter().chain(&self.summary).chain(sides).chain(findings).chain(&self.closing)
    }
}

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
    // A copy is quoted first only for words of its own, as in contracts made from one template.
    let quoted_first: Vec<SourceId> =
        draft.claims().filter_map(|claim| Some(claim.quotes.first()?.source().clone())).collect();
    for (copy, original) in inquiry.originals.iter().enumerate() {
        if copy != *original && !quoted_first.contains(sources[copy].id()) {
            draft.copies.insert(sources[copy].id().clone(), sources[*original].id().clone());
        }
    }
    draft
}
