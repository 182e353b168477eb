//! The budget of steps, searches and other actions that researchers share.

use serde::{Deserialize, Serialize};

use crate::config::Limits;
use crate::domain::{Cause, Failure};

/// How much a researcher may do, or has done.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Allowance {
    /// How many times the model chooses an action.
    pub steps: usize,
    pub searches: usize,
    pub tools: usize,
}

impl Allowance {
    pub fn of(Limits { steps, searches, tools, .. }: Limits) -> Self {
        Self { steps, searches, tools }
    }

    /// An allowance that limits only the steps.
    pub fn steps(steps: usize) -> Self {
        Self { steps, searches: usize::from(u16::MAX), tools: usize::from(u16::MAX) }
    }

    /// The share of the one at `place`, when this is split evenly among `sharers`. The first ones get any remainder.
    pub fn share(self, place: usize, sharers: usize) -> Self {
        let part = |all: usize| all / sharers + usize::from(place < all % sharers);
        Self { steps: part(self.steps), searches: part(self.searches), tools: part(self.tools) }
    }

    pub fn without(self, used: Self) -> Self {
        Self {
            steps: self.steps.saturating_sub(used.steps),
            searches: self.searches.saturating_sub(used.searches),
            tools: self.tools.saturating_sub(used.tools),
        }
    }

    pub fn is_spent(self) -> bool {
        self.steps == 0 || self.searches + self.tools == 0
    }
}

pub fn spent(limit: usize, what: &str) -> Failure {
    Failure::new(Cause::Quota, format!("the budget of {limit} {what} for a turn is spent"))
        .remedy("Ask a follow-up, or raise the limit in a manifest.")
}
