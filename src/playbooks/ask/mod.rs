//! The main job: a question in, a cited report out.
//!
//! ```text
//! plan ─┬─ documents, pages, earlier ──────┬─ retractions ─ report
//!       └─ search/* ─ read ─ hop ─ review ─┘  (--scholar)
//!                                  (deep)
//! ```

mod answer;
mod assumptions;
mod comparison;
mod compose;
mod conclusion;
mod disputes;
mod explain;
mod explanations;
mod findings;
pub(super) mod gathered;
pub(super) mod given;
mod hop;
mod inquiry;
mod multipart;
mod outcome;
mod outline;
mod per_source;
pub(super) mod plan;
mod prose;
pub(super) mod report;
mod retractions;
mod review;
mod selection;
mod single;
mod summary;
mod tally;

use std::path::PathBuf;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use url::Url;

use self::plan::Plan;
use super::web;
use crate::config::Settings;
use crate::domain::{Gap, MissionId};
use crate::engine::StepSpec;
use crate::playbooks::{Playbook, Step, Title};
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
    /// Further questions, each a column of a table that has a row for every source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    pub web: bool,
}

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| Ok(first_steps(task)),
    steps: &[
        Step { kind: plan::STEP, run: |job, context| plan::run(job, context).boxed() },
        Step { kind: given::DOCUMENTS, run: |job, context| given::documents(job, context).boxed() },
        Step { kind: given::PAGES, run: |job, context| given::pages(job, context).boxed() },
        Step { kind: given::EARLIER, run: |job, context| given::earlier(job, context).boxed() },
        Step { kind: hop::STEP, run: |job, context| hop::run(job, context).boxed() },
        Step { kind: review::STEP, run: |job, context| review::run(job, context).boxed() },
        Step { kind: retractions::STEP, run: |job, context| retractions::run(job, context).boxed() },
        Step { kind: report::STEP, run: |job, context| report::run(job, context).boxed() },
    ],
};

fn first_steps(task: &Task) -> Vec<StepSpec> {
    vec![StepSpec::new(plan::STEP, plan::STEP, "plan", &task.input)]
}

/// The steps that follow the plan.
fn steps(ask: &Ask, plan: &Plan, settings: &Settings, gaps: &[Gap]) -> Vec<StepSpec> {
    let mut steps = Vec::new();
    if !ask.docs.is_empty() {
        steps.push(StepSpec::new(given::DOCUMENTS, given::DOCUMENTS, "read", (&ask.docs, &plan.question)));
    }
    let mut public_pages = None;
    if !ask.urls.is_empty() {
        let pages = StepSpec::new(given::PAGES, given::PAGES, "read", &ask.urls).optional();
        if !settings.allow_private {
            public_pages = Some(pages.clone());
        }
        steps.push(pages);
    }
    steps.extend(
        ask.from.iter().map(|id| StepSpec::new(format!("from/{id}"), given::EARLIER, "read", id).optional()),
    );
    if ask.web {
        let searches: Vec<_> = plan.searches(settings).into_iter().take(searches_allowed(settings)).collect();
        steps.extend(web_steps(ask, plan, settings, &searches, public_pages));
        steps.splice(0..0, searches);
    }
    if settings.scholar || web::searches_papers(settings) {
        steps.push(StepSpec::new(retractions::STEP, retractions::STEP, "check", ()).after(&steps).optional());
    }
    steps.push(StepSpec::new(report::STEP, report::STEP, "report", (plan, gaps)).after(&steps));
    steps
}

/// Reads what the searches find, and searches again. These steps wait for nothing but the web, so that no query
/// can be made of a file's words.
fn web_steps(
    ask: &Ask,
    plan: &Plan,
    settings: &Settings,
    searches: &[StepSpec],
    public_pages: Option<StepSpec>,
) -> Vec<StepSpec> {
    let effort = settings.strategy.effort(settings.depth);
    let mut public = searches.to_vec();
    public.extend(public_pages);
    let first_new = public.len();
    public.push(web::read_step(web::READ, "read", &public, effort.pages, &ask.urls));
    if plan.question.may_need_two_hops(&settings.strategy.answering) {
        public.push(StepSpec::new(hop::STEP, hop::STEP, "read", plan).after(&public).optional());
    }
    if effort.follow_up_pages > 0 {
        public.push(StepSpec::new(review::STEP, review::STEP, "review", plan).after(&public).optional());
    }
    public.split_off(first_new)
}

/// Searches get a third of a cap on calls, since they are useless if nothing can then be read.
fn searches_allowed(settings: &Settings) -> usize {
    let each = settings.strategy.effort(settings.depth).queries.max(1) as u64;
    settings.caps.calls.map_or(usize::MAX, |cap| (cap / 3 / each).max(1) as usize)
}
