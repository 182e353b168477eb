//! What the steps of the research loop are told: which round it is, what it reads, and what to look for.

use serde::{Deserialize, Serialize};

use super::Research;
use super::allowance::Allowance;
use crate::domain::SearchQuery;

/// What a line of rounds reads. One that has seen the user's own text cannot search the web, so a mission may have two.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Track {
    #[default]
    Web,
    /// The user's files, and whatever else they named.
    Own,
    /// Only with `queries_from_files`.
    Both,
}

/// Work for one round.
pub struct Order {
    /// Unique in its round.
    pub name: String,
    /// The place of the brief's part that it is for.
    pub part: usize,
    /// In words, for the mission's notes.
    pub purpose: String,
    pub queries: Vec<SearchQuery>,
    /// Addresses that a source gives, to be read.
    pub links: Vec<String>,
}

impl Order {
    pub fn described(&self, with_queries: bool) -> String {
        let queries = self.queries.iter().filter(|_| with_queries).map(|query| format!(" [{}]", query.text));
        self.purpose.clone() + &queries.collect::<String>()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Round {
    #[serde(flatten)]
    pub(super) research: Research,
    #[serde(default)]
    pub track: Track,
    /// From 0.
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
    /// Its place among the brief's.
    pub part: usize,
    pub searches: Vec<String>,
    pub links: Vec<String>,
    pub allowance: Allowance,
}
