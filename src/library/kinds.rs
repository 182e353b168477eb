//! The names that the JSON and the settings have as text, as types that the compiler can check.

use serde::Deserialize;

use crate::domain;

/// How much a mission searches and reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// The fewest searches and pages.
    Quick,
    /// The default.
    Standard,
    /// It also searches again for what is missing.
    Deep,
}

impl Depth {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Standard => "standard",
            Self::Deep => "deep",
        }
    }
}

/// How a claim stands to the passages that it cites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The source's own words.
    Quoted,
    /// Made by code from the cited data.
    Computed,
    /// Reworded, and backed by the cited passage.
    Supported,
    /// The cited passage was not found to back it.
    Unconfirmed,
    /// The cited passage says otherwise.
    Contradicted,
    /// Its source could not be read, or it cites none.
    Unchecked,
    /// A model's own judgement.
    Opinion,
}

/// What an [`Event`](super::Event) tells of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The mission's state has changed.
    State,
    /// A step began or ended.
    Step,
    /// A line for the user on what is being done.
    Narration,
    /// A service or a model is being asked.
    ToolCall,
    /// It has answered, or failed.
    ToolResult,
    /// A section of the report is ready.
    Section,
    /// The report has been saved.
    Document,
    /// How far the mission has come.
    Progress,
    /// The last event of a run, however it ended.
    Final,
    /// A kind that has no name here.
    Other,
}

/// Where a mission stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It waits for its turn.
    Queued,
    /// It is at work.
    Running,
    /// It can be resumed.
    Paused,
    /// It has a report.
    Completed,
    /// It failed for a cause that may pass, and can be resumed.
    FailedRetryable,
    /// It failed, and needs a change before it is retried.
    Failed,
    /// It was stopped for good.
    Cancelled,
}

impl State {
    pub(super) fn of(state: domain::State) -> Self {
        match state {
            domain::State::Queued => Self::Queued,
            domain::State::Running => Self::Running,
            domain::State::Paused => Self::Paused,
            domain::State::Completed => Self::Completed,
            domain::State::FailedRetryable => Self::FailedRetryable,
            domain::State::Failed => Self::Failed,
            domain::State::Cancelled => Self::Cancelled,
        }
    }
}

/// How well a report could answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportStatus {
    /// All that was wanted was had.
    Success,
    /// There is an answer, and there are gaps.
    Partial,
    /// Nothing that was read answers.
    NoEvidence,
}

impl ReportStatus {
    pub(super) fn of(status: domain::ReportStatus) -> Self {
        match status {
            domain::ReportStatus::Success => Self::Success,
            domain::ReportStatus::Partial => Self::Partial,
            domain::ReportStatus::NoEvidence => Self::NoEvidence,
        }
    }
}
