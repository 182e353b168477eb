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
pub(super) mod candidates;
mod digest;
mod history;
mod matrix;
pub(super) mod own_files;
pub(super) mod photos;
pub(super) mod prices;
mod profile;
mod ranking;
mod record;
pub(super) mod report;
pub(super) mod reviews;
pub(super) mod videos;

use serde_json::json;

pub use self::brief::{Brief, Budget, OwnFile, Tool, Weights};
pub use self::own_files::{PRICES, REVIEWS};
use crate::engine::StepSpec;

pub const KIND: &str = "hotels";

pub(super) fn first_steps(input: &serde_json::Value) -> crate::domain::Outcome<Vec<StepSpec>> {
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
