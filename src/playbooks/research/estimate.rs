//! What a run with a paid model is likely to cost.

use super::Research;
use crate::config::{Model, Settings};
use crate::domain::{BYTES_A_TOKEN, Usd};

/// The usual size of a prompt's instructions.
const FRAME_BYTES: usize = 2_500;
const SHORT_REPLY_TOKENS: usize = 300;
/// The tokens that one written word costs, with its citation marks and its share of the repairs.
const TOKENS_A_WORD: usize = 3;

/// It assumes that every round and action is used, and that every section needs a repair.
pub fn cost(model: &Model, research: &Research, settings: &Settings) -> Usd {
    let effort = settings.research_effort();
    let parts = research.brief.parts.len().max(settings.strategy.effort(settings.depth).sub_questions);
    let tracks = if research.ask.web && !research.ask.docs.is_empty() { 2 } else { 1 };
    let choices = match &research.manifest {
        Some(manifest) => manifest.limits.steps,
        None => tracks * effort.rounds * parts * effort.actions,
    };
    // One fewer review than rounds, and then the outline and the summary.
    let digests = tracks * effort.rounds.saturating_sub(1) + 2;
    let calls = 1 + choices + digests + 2 * (parts + 1);
    let bytes = calls * FRAME_BYTES
        + research.ask.question.len()
        + choices * super::notebook::EVIDENCE_BYTES
        + digests * super::digest::bytes(&effort)
        + effort.evidence_bytes * 5 / 4;
    let words = if research.brief.words > 0 { research.brief.words } else { effort.words };
    model.cost((bytes / BYTES_A_TOKEN) as u64, (calls * SHORT_REPLY_TOKENS + words * TOKENS_A_WORD) as u64)
}

/// The estimate as a sentence for the user. `None` for a model that costs nothing.
pub fn told(model: &Model, research: &Research, settings: &Settings) -> Option<String> {
    let cost = cost(model, research, settings);
    let read = model.cost(1_000_000, 0);
    let written = model.cost(0, 1_000_000);
    (cost > Usd(0)).then(|| {
        format!("Estimated cost of the model: about {cost}, at {read} and {written} for a million tokens read and written")
    })
}
