//! One folder for each kind of mission, with its steps. This file is the table of them.

pub mod agents;
pub mod ask;
pub mod audit;
mod changes;
mod domains;
mod exchange;
mod figures;
pub mod hotels;
pub mod lead;
pub mod market;
mod models;
mod passages;
mod reporting;
mod retractions;
mod synthesis;
pub mod trip;
mod venues;
mod web;
pub use venues::{Names, locate};
mod writing;

use futures_util::FutureExt;

use self::models::{RankingModels, method, verifying_models};
use self::reporting::{CUT_SHORT, blank_report, distinct, finish, merged, status};
use crate::domain::{Cause, Failure, Outcome, Wording};
use crate::engine::{Job, Playbooks, StepFuture, StepSpec};
use crate::gateway::Context;
use crate::store::Task;

static WORDING: Wording = Wording::new(include_str!("wording.toml"));

pub const ALL: Playbooks = Playbooks { first_steps, run };

fn first_steps(task: &Task) -> Outcome<Vec<StepSpec>> {
    let mut steps = match task.kind.as_str() {
        ask::KIND => ask::first_steps(task),
        audit::KIND => audit::first_steps(task),
        lead::KIND if task.settings.model().is_none() => ask::first_steps(task),
        lead::KIND => lead::first_steps(task),
        market::KIND => market::first_steps(task),
        hotels::KIND => hotels::first_steps(&task.input)?,
        trip::KIND => trip::first_steps(&task.input)?,
        kind @ (hotels::REVIEWS | hotels::PRICES | agents::KIND) => {
            vec![StepSpec::new(kind, kind, kind, &task.input)]
        }
        other => return Err(unknown(other)),
    };
    if task.settings.perplexity && task.kind != agents::KIND && !is_named_after_a_file(&task.kind) {
        steps.push(
            StepSpec::new(synthesis::STEP, synthesis::STEP, "synthesis", &task.title)
                .after(&steps)
                .optional(),
        );
    }
    if let Some(baseline) = &task.baseline {
        steps.push(StepSpec::new(changes::STEP, changes::STEP, "report", baseline).after(&steps).optional());
    }
    Ok(steps)
}

fn run(kind: &str, job: Job, context: Context) -> StepFuture {
    match kind {
        ask::plan::STEP => ask::plan::run(job, context).boxed(),
        ask::given::DOCUMENTS => ask::given::documents(job, context).boxed(),
        ask::given::PAGES => ask::given::pages(job, context).boxed(),
        ask::given::EARLIER => ask::given::earlier(job, context).boxed(),
        web::SEARCH => web::search(job, context).boxed(),
        web::READ => web::read(job, context).boxed(),
        ask::hop::STEP => ask::hop::run(job, context).boxed(),
        ask::review::STEP => ask::review::run(job, context).boxed(),
        ask::retractions::STEP => ask::retractions::run(job, context).boxed(),
        ask::report::STEP => ask::report::run(job, context).boxed(),
        audit::cited::STEP => audit::cited::run(job, context).boxed(),
        audit::verdicts::STEP => audit::verdicts::run(job, context).boxed(),
        lead::STEP => lead::run(job, context).boxed(),
        market::plan::STEP => market::plan::run(job, context).boxed(),
        market::data::STEP => market::data::run(job, context).boxed(),
        market::rivals::STEP => market::rivals::run(job, context).boxed(),
        market::brief::STEP => market::brief::run(job, context).boxed(),
        hotels::candidates::STEP => hotels::candidates::run(job, context).boxed(),
        hotels::candidates::SOURCE => hotels::candidates::source(job, context).boxed(),
        hotels::candidates::MERGE => hotels::candidates::merge(job, context).boxed(),
        hotels::reviews::STEP => hotels::reviews::run(job, context).boxed(),
        hotels::prices::STEP => hotels::prices::run(job, context).boxed(),
        hotels::photos::STEP => hotels::photos::run(job, context).boxed(),
        hotels::videos::SEARCH => hotels::videos::search(job, context).boxed(),
        hotels::videos::TRANSCRIPTS => hotels::videos::transcripts(job, context).boxed(),
        hotels::report::STEP => hotels::report::run(job, context).boxed(),
        hotels::REVIEWS => hotels::own_files::reviews(job, context).boxed(),
        hotels::PRICES => hotels::own_files::prices(job, context).boxed(),
        agents::KIND => agents::job::run(job, context).boxed(),
        agents::job::CONSULT => agents::job::consult(job, context).boxed(),
        trip::SIGHTS => trip::sights(job, context).boxed(),
        trip::DOSSIER => trip::dossier(job, context).boxed(),
        synthesis::STEP => synthesis::run(job, context).boxed(),
        changes::STEP => changes::run(job, context).boxed(),
        other => std::future::ready(Err(unknown(other))).boxed(),
    }
}

/// Whether a mission of this kind has a file's name for its title, and not words that the user typed.
pub fn is_named_after_a_file(kind: &str) -> bool {
    [audit::KIND, hotels::REVIEWS, hotels::PRICES].contains(&kind)
}

fn unknown(kind: &str) -> Failure {
    Failure::new(Cause::Invalid, format!("this corrobora does not know `{kind}`")).remedy("Upgrade it.")
}

/// "1 page", "2 pages".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[test]
fn every_language_has_every_sentence() {
    WORDING.assert_complete();
    market::WORDING.assert_complete();
}
