//! A question, its sources, and its answer by rules. `research` gathers the sources, and may have a model write instead.

mod answer;
pub(super) mod assumptions;
mod comparison;
pub(super) mod compose;
mod conclusion;
mod disputes;
mod draft;
mod explain;
mod explanations;
mod findings;
pub(super) mod gathered;
pub(super) mod given;
pub(super) mod hop;
pub(super) mod inquiry;
mod multipart;
mod outcome;
mod per_source;
pub(super) mod plan;
pub(super) mod report;
pub(super) mod retractions;
mod selection;
mod short_answer;
mod single;
pub(super) mod summary;
mod tally;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::{Brief, MissionId};

pub const KIND: &str = "ask";

/// What to ask, and of what.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    /// A long request keeps its line breaks, which mark its lists.
    pub question: String,
    pub docs: Vec<PathBuf>,
    pub urls: Vec<Url>,
    /// Missions whose sources are used again.
    pub from: Vec<MissionId>,
    /// The turn before it in a conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<MissionId>,
    /// The questions that this one follows on from, the latest first.
    pub follows: Vec<String>,
    /// The questions of its conversation that we suggested from the user's files. They hold those files' words, so they
    /// are left out of `follows` when the web is searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggested_from_files: Vec<String>,
    /// Further questions, each a column of a table that has a row for every source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    pub web: bool,
    /// The user's own plan, which takes the place of ours.
    pub plan: Option<Brief>,
    /// The mission ends with its plan.
    pub plan_only: bool,
}
