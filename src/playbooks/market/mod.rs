//! A founder's brief on a business idea.
//!
//! ```text
//! plan ─┬─ search/* ─ read/*  (complaints, competitors, risks) ─┬─ brief
//!       ├─ documents, pages                                     │
//!       └─ data/*  (statistics, trends, domains, comments) ─────┘
//! ```

pub(super) mod brief;
pub(super) mod data;
pub(super) mod plan;
pub(super) mod rivals;
mod size;

use serde::{Deserialize, Serialize};

pub use self::size::Assumed;
use super::ask::Ask;
pub use super::domains::domain_names;
use crate::domain::{Industry, Place, Wording};
use crate::engine::StepSpec;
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

pub(super) fn first_steps(task: &Task) -> Vec<StepSpec> {
    vec![StepSpec::new("plan", plan::STEP, "plan", &task.input)]
}
