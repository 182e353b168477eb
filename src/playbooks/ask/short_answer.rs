//! What comes of asking each source for its answer: a short answer, a dispute, both or neither.

use super::disputes::Dispute;
use crate::domain::Claim;
use crate::retrieve::Candidate;

/// An answer that is sure enough to be printed in bold.
pub struct Short {
    pub claim: Claim,
    /// The sentence that it comes from.
    pub sentence: Candidate,
}

#[derive(Default)]
pub struct Outcome {
    pub short: Option<Short>,
    pub dispute: Option<Dispute>,
}
