//! A comparison of hotels that a traveller can book from.
//!
//! ```text
//! candidates ─┬─ reviews ──────────────┬─ report
//!             ├─ prices ───────────────┤
//!             ├─ photos ───────────────┤
//!             └─ videos ─ transcripts ─┘
//! ```
//!
//! Each tool is a module with a step, which is given the candidates.

mod amenities;
mod brief;
mod candidates;
mod digest;
mod headline;
mod history;
mod matrix;
mod own_files;
mod photos;
mod prices;
mod pricing;
mod profile;
mod ranking;
mod record;
mod report;
mod reviews;
mod rooms;
pub(in crate::playbooks) mod specialist;
mod statistics;
mod videos;

use futures_util::FutureExt;
use serde_json::json;

pub use self::brief::{Brief, Budget, OwnFile, Tool, Weights};
pub use self::own_files::{Import, PRICES, REVIEWS};
use crate::engine::StepSpec;
use crate::playbooks::{Playbook, Step, Title, only_step};

pub const KIND: &str = "hotels";

pub(in crate::playbooks) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| first_steps(&task.input),
    steps: &[
        Step { kind: candidates::STEP, run: |job, context| candidates::run(job, context).boxed() },
        Step { kind: candidates::SOURCE, run: |job, context| candidates::source(job, context).boxed() },
        Step { kind: candidates::MERGE, run: |job, context| candidates::merge(job, context).boxed() },
        Step { kind: reviews::STEP, run: |job, context| reviews::run(job, context).boxed() },
        Step { kind: prices::STEP, run: |job, context| prices::run(job, context).boxed() },
        Step { kind: photos::STEP, run: |job, context| photos::run(job, context).boxed() },
        Step { kind: videos::SEARCH, run: |job, context| videos::search(job, context).boxed() },
        Step { kind: videos::TRANSCRIPTS, run: |job, context| videos::transcripts(job, context).boxed() },
        Step { kind: report::STEP, run: |job, context| report::run(job, context).boxed() },
    ],
};

pub(in crate::playbooks) const REVIEWS_PLAYBOOK: Playbook = Playbook {
    kind: REVIEWS,
    title: Title::FileName,
    first_steps: only_step,
    steps: &[Step { kind: REVIEWS, run: |job, context| own_files::reviews(job, context).boxed() }],
};

pub(in crate::playbooks) const PRICES_PLAYBOOK: Playbook = Playbook {
    kind: PRICES,
    title: Title::FileName,
    first_steps: only_step,
    steps: &[Step { kind: PRICES, run: |job, context| own_files::prices(job, context).boxed() }],
};

fn first_steps(input: &serde_json::Value) -> crate::domain::Outcome<Vec<StepSpec>> {
    let brief: Brief = crate::engine::decode(input)?;
    // A step's input is stored, and the user's files can be large, so each goes only to the step that reads it.
    let plain = Brief { own_reviews: None, own_prices: Default::default(), ..brief.clone() };
    let mut steps = vec![StepSpec::new("candidates", candidates::STEP, "candidates", &plain)];
    let tools = [
        (
            "reviews",
            reviews::STEP,
            Tool::Reviews,
            json!(Brief { own_reviews: brief.own_reviews, ..plain.clone() }),
        ),
        (
            "prices",
            prices::STEP,
            Tool::Prices,
            json!(Brief { own_prices: brief.own_prices, ..plain.clone() }),
        ),
        ("photos", photos::STEP, Tool::Photos, json!(())),
        ("videos", videos::SEARCH, Tool::Videos, json!(())),
    ];
    for (name, kind, _, input) in tools.into_iter().filter(|(_, _, tool, _)| plain.uses(*tool)) {
        steps.push(StepSpec::new(name, kind, name, input).after(&steps[..1]).optional());
    }
    if plain.uses(Tool::Videos) {
        steps.push(
            StepSpec::new("transcripts", videos::TRANSCRIPTS, "transcripts", ())
                .after(steps.last())
                .optional(),
        );
    }
    steps.push(StepSpec::new("report", report::STEP, "report", &plain).after(&steps));
    Ok(steps)
}
