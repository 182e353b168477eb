//! The typed, numbered stream that tells what a mission is doing.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{CallStatus, Capability, MissionId, ReportStatus, Section, Spend, State};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Event {
    pub mission: MissionId,
    /// From 1, without holes, within one mission.
    pub seq: u64,
    pub at: DateTime<Utc>,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventKind {
    State {
        state: State,
    },
    /// A step began, or ended with `status`.
    Step {
        step: String,
        phase: String,
        status: Option<StepStatus>,
    },
    Narration {
        step: String,
        text: String,
    },
    ToolCall {
        step: String,
        call: String,
        capability: Capability,
        provider: String,
        target: String,
    },
    ToolResult {
        step: String,
        call: String,
        provider: String,
        target: String,
        status: CallStatus,
        /// What went wrong, if anything did.
        detail: Option<String>,
        cached: bool,
        spend: Spend,
    },
    Section {
        step: String,
        section: Section,
    },
    /// The report has been saved at `path`, within the home.
    Document {
        title: String,
        path: String,
    },
    Progress {
        percent: u8,
        phase: String,
        spend: Spend,
    },
    /// The last event of every run, however it ended.
    Final {
        state: State,
        status: Option<ReportStatus>,
        next_action: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Success,
    Partial,
    Failed,
}
