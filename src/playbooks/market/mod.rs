//! A founder's brief on a business idea.
//!
//! ```text
//! plan ─┬─ search/* ─ read/*  (complaints, competitors, risks) ─┬─ brief
//!       ├─ documents, pages                                     │
//!       └─ data/*  (statistics, trends, domains, comments) ─────┘
//! ```

mod brief;
mod data;
pub(super) mod plan;
mod rivals;
mod size;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

pub use self::size::Assumed;
use super::ask::Ask;
pub use super::domains::domain_names;
use crate::domain::{Industry, Place, Wording};
use crate::engine::StepSpec;
use crate::playbooks::{Playbook, Step, Title};
use crate::store::Task;

pub const KIND: &str = "market";
pub(super) static WORDING: Wording = Wording::new(include_str!("wording.toml"));

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Market {
    /// Its question is the idea.
    #[serde(flatten)]
    pub ask: Ask,
    pub place: Option<Place>,
    pub domains: Vec<String>,
    pub industry: Option<Industry>,
    pub assumed: Assumed,
}

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| Ok(first_steps(task)),
    steps: &[
        Step { kind: plan::STEP, run: |job, context| plan::run(job, context).boxed() },
        Step { kind: data::STEP, run: |job, context| data::run(job, context).boxed() },
        Step { kind: rivals::STEP, run: |job, context| rivals::run(job, context).boxed() },
        Step { kind: brief::STEP, run: |job, context| brief::run(job, context).boxed() },
    ],
};

fn first_steps(task: &Task) -> Vec<StepSpec> {
    vec![StepSpec::new("plan", plan::STEP, "plan", &task.input)]
}
