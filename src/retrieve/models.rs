//! The local models that rank for a question. A call gives `None` once the work has been cancelled.

use crate::domain::{Embedding, ModelFamily};
use crate::text::Scorer;

/// The local models, as one question uses them.
pub struct Models<'a> {
    pub scorer: &'a dyn Scorer,
    pub family: ModelFamily,
    /// Whether nobody waits for the work any more.
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Models<'_> {
    pub fn embed(&self, text: &str) -> Option<Embedding> {
        if (self.cancelled)() { None } else { self.scorer.embed(self.family, text) }
    }

    pub fn relevance(&self, question: &str, passage: &str) -> Option<f32> {
        if (self.cancelled)() { None } else { self.scorer.relevance(self.family, question, passage) }
    }
}
