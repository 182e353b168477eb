//! The table of playbooks. Each kind of mission has a folder, whose `PLAYBOOK` lists its steps.
//! The other files here are steps and helpers that several playbooks share.

pub mod agents;
pub mod ask;
pub mod audit;
mod changes;
mod domains;
mod figures;
pub mod market;
mod models;
mod passages;
mod perplexity;
mod reporting;
pub mod research;
mod retractions;
pub mod second_judge;
mod standing;
pub mod travel;
pub mod web;
mod web_steps;
mod writing;

use futures_util::FutureExt;

use self::models::{RankingModels, method, verifying_models};
use self::reporting::{CUT_SHORT, blank_report, distinct, finish, merged, status};
use serde::Deserialize;

use crate::domain::{Cause, Failure, Outcome, Wording};
use crate::engine::{Job, Playbooks, StepFuture, StepSpec};
use crate::gateway::Context;
use crate::store::Task;

static WORDING: Wording = Wording::new(include_str!("wording.toml"));

pub const ALL: Playbooks = Playbooks { first_steps, run };

const PLAYBOOKS: &[Playbook] = &[
    research::ASK_PLAYBOOK,
    research::LEAD_PLAYBOOK,
    audit::PLAYBOOK,
    market::PLAYBOOK,
    agents::PLAYBOOK,
    travel::hotels::PLAYBOOK,
    travel::hotels::REVIEWS_PLAYBOOK,
    travel::hotels::PRICES_PLAYBOOK,
    travel::trip::PLAYBOOK,
];

/// The steps that belong to no one playbook.
const SHARED_STEPS: &[Step] = &[
    Step { kind: web::SEARCH, run: |job, context| web_steps::search(job, context).boxed() },
    Step { kind: web::READ, run: |job, context| web_steps::read(job, context).boxed() },
    Step { kind: perplexity::STEP, run: |job, context| perplexity::run(job, context).boxed() },
    Step { kind: changes::STEP, run: |job, context| changes::run(job, context).boxed() },
];

/// One kind of mission.
struct Playbook {
    kind: &'static str,
    title: Title,
    first_steps: fn(&Task) -> Outcome<Vec<StepSpec>>,
    /// The kinds of step that it defines. It may use those of others too.
    steps: &'static [Step],
}

/// Where a mission's title comes from.
#[derive(PartialEq)]
enum Title {
    /// The user's own words, which may go to a search service.
    Typed,
    FileName,
    /// Made from the brief of a specialist's job.
    Brief,
}

struct Step {
    /// Stored with unfinished missions, so it never changes.
    kind: &'static str,
    run: fn(Job, Context) -> StepFuture,
}

fn playbook(kind: &str) -> Option<&'static Playbook> {
    PLAYBOOKS.iter().find(|playbook| playbook.kind == kind)
}

fn all_steps() -> impl Iterator<Item = &'static Step> {
    PLAYBOOKS.iter().flat_map(|playbook| playbook.steps).chain(SHARED_STEPS)
}

fn first_steps(task: &Task) -> Outcome<Vec<StepSpec>> {
    let playbook = playbook(&task.kind).ok_or_else(|| unknown(&task.kind))?;
    let mut steps = (playbook.first_steps)(task)?;
    let is_from_a_file =
        ask::Ask::deserialize(&task.input).is_ok_and(|ask| ask.suggested_from_files.contains(&task.title));
    if task.settings.perplexity && playbook.title == Title::Typed && !is_from_a_file {
        let step = StepSpec::new(perplexity::STEP, perplexity::STEP, "synthesis", &task.title);
        steps.push(step.after(&steps).optional());
    }
    if let Some(baseline) = &task.baseline {
        steps.push(StepSpec::new(changes::STEP, changes::STEP, "report", baseline).after(&steps).optional());
    }
    Ok(steps)
}

/// The first steps of a playbook that has only one, of the same name as itself.
fn only_step(task: &Task) -> Outcome<Vec<StepSpec>> {
    let kind = task.kind.as_str();
    Ok(vec![StepSpec::new(kind, kind, kind, &task.input)])
}

fn run(kind: &str, job: Job, context: Context) -> StepFuture {
    match all_steps().find(|step| step.kind == kind) {
        Some(step) => (step.run)(job, context),
        None => std::future::ready(Err(unknown(kind))).boxed(),
    }
}

/// Whether a mission of this kind has a file's name for its title, and not words that the user typed.
pub fn is_named_after_a_file(kind: &str) -> bool {
    playbook(kind).is_some_and(|playbook| playbook.title == Title::FileName)
}

fn unknown(kind: &str) -> Failure {
    Failure::new(Cause::Invalid, format!("this corrobora does not know `{kind}`")).remedy("Upgrade it.")
}

/// The last part of a path or an address, with either kind of slash.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// A number of things, as in "1 page" or "2 pages".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[test]
fn every_language_has_every_sentence() {
    WORDING.assert_complete();
    market::WORDING.assert_complete();
    travel::words::WORDING.assert_complete();
}

#[test]
fn no_two_steps_have_one_kind() {
    let mut seen = std::collections::HashSet::new();
    for step in all_steps() {
        assert!(seen.insert(step.kind), "{}", step.kind);
    }
}
