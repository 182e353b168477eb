//! The main job: a question in, a cited report out.
//!
//! ```text
//! plan ─┬─ documents, pages, earlier ─┬─ hop ─ review ─ retractions ─ report
//!       └─ search/* ─ read ───────────┘        (deep)    (--scholar)
//! ```

mod answer;
mod assumptions;
mod compose;
mod conclusion;
mod disputes;
mod explanations;
pub(super) mod gathered;
pub(super) mod given;
pub(super) mod hop;
mod outline;
mod per_source;
pub(super) mod plan;
mod prose;
pub(super) mod report;
pub(super) mod retractions;
pub(super) mod review;
mod tally;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use self::plan::Plan;
use super::web;
use crate::config::Settings;
use crate::domain::{Gap, MissionId};
use crate::engine::StepSpec;
use crate::store::Task;

pub const KIND: &str = "ask";

/// What to ask, and of what.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ask {
    pub question: String,
    pub docs: Vec<PathBuf>,
    pub urls: Vec<Url>,
    /// Missions whose sources are used again.
    pub from: Vec<MissionId>,
    /// The questions that this one follows on from, the latest first.
    pub follows: Vec<String>,
    pub web: bool,
}

pub(super) fn first_steps(task: &Task) -> Vec<StepSpec> {
    vec![StepSpec::new(plan::STEP, plan::STEP, "plan", &task.input)]
}

/// Those that the plan adds.
fn steps(ask: &Ask, plan: &Plan, settings: &Settings, gaps: &[Gap]) -> Vec<StepSpec> {
    let effort = settings.strategy.effort(settings.depth);
    let mut steps = Vec::new();
    if !ask.docs.is_empty() {
        steps.push(StepSpec::new(given::DOCUMENTS, given::DOCUMENTS, "read", (&ask.docs, &plan.question)));
    }
    if !ask.urls.is_empty() {
        steps.push(StepSpec::new(given::PAGES, given::PAGES, "read", &ask.urls).optional());
    }
    steps.extend(
        ask.from.iter().map(|id| StepSpec::new(format!("from/{id}"), given::EARLIER, "read", id).optional()),
    );
    if ask.web {
        steps.splice(0..0, plan.searches(settings).into_iter().take(searches_allowed(settings)));
        steps.push(web::read_step(web::READ, "read", &steps, effort.pages, &[]));
        if plan.question.may_need_two_hops(&settings.strategy.answering) {
            steps.push(StepSpec::new(hop::STEP, hop::STEP, "read", plan).after(&steps).optional());
        }
        if effort.follow_up_pages > 0 {
            steps.push(StepSpec::new(review::STEP, review::STEP, "review", plan).after(&steps).optional());
        }
    }
    if settings.scholar || web::searches_papers(settings) {
        steps.push(StepSpec::new(retractions::STEP, retractions::STEP, "check", ()).after(&steps).optional());
    }
    steps.push(StepSpec::new(report::STEP, report::STEP, "report", (plan, gaps)).after(&steps));
    steps
}

/// Searches get a third of a cap on calls, since they are useless if nothing can then be read.
fn searches_allowed(settings: &Settings) -> usize {
    let each = settings.strategy.effort(settings.depth).queries.max(1) as u64;
    settings.caps.calls.map_or(usize::MAX, |cap| (cap / 3 / each).max(1) as usize)
}
