//! What the rules have made of a question, before it is assembled into a report.

use std::collections::HashMap;

use super::explain::Explained;
use crate::domain::{Claim, Conflict, Section, SourceId};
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
