//! What the rules have made of a question, before it is assembled into a report.

use std::collections::HashMap;

use super::explain::Explained;
use crate::domain::{Claim, Conflict, Section, SourceId};
use crate::retrieve::question::Respelling;

#[derive(Default)]
pub struct Draft {
    pub answer: Option<Claim>,
    pub summary: Vec<Claim>,
    /// Whether the summary's groups are the things compared.
    pub is_comparison: bool,
    /// The passages that come closest. There are some only if the summary is empty.
    pub closest: Vec<Claim>,
    pub respellings: Vec<Respelling>,
    /// How the best passages ranked. It is filled only with `--explain`.
    pub ranking: Vec<Explained>,
    pub conflicts: Vec<Conflict>,
    pub sections: Vec<Section>,
    /// A source's own verdict, for the conclusion.
    pub closing: Option<Claim>,
    /// The ids of the sub-questions on which nothing was found.
    pub unanswered: Vec<String>,
    /// The parts of a question of several parts on which nothing was found, as they were typed.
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
