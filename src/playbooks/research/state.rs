//! What the steps of the research loop are told: which round it is, what it reads, and what to look for.

use serde::{Deserialize, Serialize};

use super::Research;
use super::allowance::Allowance;
use crate::domain::SearchQuery;

/// What a series of rounds reads. A step that has seen the user's own text cannot search the web, so a mission may run
/// one series for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Track {
    #[default]
    Web,
    /// The user's files, and whatever else they named.
    Own,
    /// Both in one series, which needs the `queries_from_files` setting.
    Both,
}

/// Work for one round.
pub struct Order {
    /// It names the order's search step, so it must be unique in its round.
    pub name: String,
    /// The place of the brief's part that it is for.
    pub part: usize,
    /// What the order is for, as the mission's notes tell it.
    pub purpose: String,
    pub queries: Vec<SearchQuery>,
    /// Addresses that a source gives, to be read.
    pub links: Vec<String>,
}

impl Order {
    pub fn described(&self, with_queries: bool) -> String {
        let mut text = self.purpose.clone();
        if with_queries {
            text.extend(self.queries.iter().map(|query| format!(" [{}]", query.text)));
        }
        text
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Round {
    #[serde(flatten)]
    pub(super) research: Research,
    #[serde(default)]
    pub track: Track,
    /// The first round is 0.
    #[serde(default)]
    pub number: usize,
    /// The paths of the steps whose results it builds on.
    #[serde(default)]
    pub earlier: Vec<String>,
    /// What a lead's manifest still allows.
    #[serde(default)]
    pub left: Option<Allowance>,
}

#[derive(Serialize, Deserialize)]
pub struct Assignment {
    pub round: Round,
    /// The place of its part among the brief's parts.
    pub part: usize,
    pub searches: Vec<String>,
    pub links: Vec<String>,
    pub allowance: Allowance,
}
