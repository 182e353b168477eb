//! The research behind `ask` and `lead`: a plan, rounds of gathering, and a report. `round.rs` is the loop.
//!
//! ```text
//! plan ─┬─ search/* ─ read ─ researcher/* ─ review ─ (next round) ──────────┬─ retractions ─ report
//!       └─ documents, pages, earlier ─ researcher/* ─ review ─ (next round) ┘
//! ```
//!
//! Researchers exist only with a language model. Without one, the rules plan and review, and `ask` has the report.

mod actions;
mod allowance;
mod briefing;
mod digest;
mod estimate;
mod market_tools;
mod notebook;
mod notes;
mod outline;
mod policy;
mod report;
mod researcher;
mod round;
mod start;
mod state;
mod written;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use super::ask::plan::Plan;
use super::ask::{self, Ask, gathered, given, hop, retractions};
use super::{Playbook, Step, Title, web};
use crate::config::{Manifest, Model};
use crate::domain::{Brief, Conversation, Failure, Gap};
use crate::engine::StepSpec;

pub const LEAD: &str = "lead";

/// The input of a mission of either kind. Only a lead has a manifest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub ask: Ask,
    #[serde(default)]
    pub manifest: Option<Manifest>,
}

/// What every step after the plan knows. The steps of release 0.1.0 stored only the `plan`.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Research {
    /// What the rules make of the request.
    #[serde(flatten)]
    plan: Plan,
    #[serde(default)]
    ask: Ask,
    #[serde(default)]
    manifest: Option<Manifest>,
    #[serde(default)]
    brief: Brief,
    /// The earlier turns, but only those that are allowed to shape a web query.
    #[serde(default)]
    conversation: Conversation,
    #[serde(default)]
    policy: policy::Policy,
}

pub(super) const ASK_PLAYBOOK: Playbook = Playbook {
    kind: ask::KIND,
    title: Title::Typed,
    first_steps: |task| Ok(vec![StepSpec::new(start::STEP, start::STEP, "plan", &task.input)]),
    steps: &[
        Step { kind: start::STEP, run: |job, context| start::run(job, context).boxed() },
        Step { kind: given::DOCUMENTS, run: |job, context| given::documents(job, context).boxed() },
        Step { kind: web::PAGES, run: |job, context| given::pages(job, context).boxed() },
        Step { kind: given::EARLIER, run: |job, context| given::earlier(job, context).boxed() },
        Step { kind: hop::STEP, run: |job, context| hop::run(job, context).boxed() },
        Step { kind: researcher::STEP, run: |job, context| researcher::run(job, context).boxed() },
        Step { kind: round::REVIEW, run: |job, context| round::review(job, context).boxed() },
        Step { kind: gathered::RETRACTIONS, run: |job, context| retractions::run(job, context).boxed() },
        Step { kind: report::STEP, run: |job, context| report::run(job, context).boxed() },
    ],
};

pub(super) const LEAD_PLAYBOOK: Playbook = Playbook {
    kind: LEAD,
    title: Title::Typed,
    first_steps: ASK_PLAYBOOK.first_steps,
    // In release 0.1.0 a whole turn was one step of this kind. An unfinished one begins again from its plan.
    steps: &[Step { kind: LEAD, run: |job, context| start::run(job, context).boxed() }],
};

/// How a report tells that the model failed before it came to write.
fn stopped_early(model: &Model, failure: Failure) -> Gap {
    failure.so("the research stopped early").about(format!("The model {}", model.label))
}
