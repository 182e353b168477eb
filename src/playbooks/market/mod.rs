//! A founder's brief on a business idea.
//!
//! ```text
//! plan ─┬─ search/* ─ read/*  (the four angles) ────────────────┬─ brief
//!       ├─ documents, pages                                     │
//!       └─ data/*  (statistics, trends, domains, comments) ─────┘
//! ```

mod assumed;
mod brief;
mod data;
mod estimates;
mod plan;
mod price_plans;
mod recalculate;
mod rivals;
mod size;
mod start;

use futures_util::FutureExt;
use regex::Regex;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

pub use self::assumed::Assumed;
use super::ask::Ask;
pub use super::domains::domain_names;
use crate::domain::{Industry, Lang, MissionId, Place, Wording, folded, grouped};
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
    /// An earlier brief, of which only the size is worked out again.
    #[serde(default)]
    pub recalculate: Option<MissionId>,
}

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| Ok(first_steps(task)),
    steps: &[
        Step { kind: start::STEP, run: |job, context| start::run(job, context).boxed() },
        Step { kind: data::STEP, run: |job, context| data::run(job, context).boxed() },
        Step { kind: rivals::STEP, run: |job, context| rivals::run(job, context).boxed() },
        Step { kind: recalculate::STEP, run: |job, context| recalculate::run(job, context).boxed() },
        Step { kind: brief::STEP, run: |job, context| brief::run(job, context).boxed() },
    ],
};

fn first_steps(task: &Task) -> Vec<StepSpec> {
    // A refresh reads everything anew, also that of a brief which was only worked out again.
    if task.input["recalculate"].is_string() && task.baseline.is_none() {
        return vec![StepSpec::new("brief", recalculate::STEP, "report", &task.input)];
    }
    vec![StepSpec::new("plan", start::STEP, "plan", &task.input)]
}

fn money(amount: Decimal, currency: Option<&str>, lang: Lang) -> String {
    let mut amount = amount.normalize();
    if amount.scale() == 1 {
        amount.rescale(2);
    }
    currency.map_or(grouped(amount, lang), |code| format!("{} {code}", grouped(amount, lang)))
}

/// Whether `text` has more than half of a topic's words. Only their beginnings count, so "dental" is "dentists".
fn has_most_of(topic: &[String], text: &str) -> bool {
    let text = format!(" {}", folded(text));
    let has = |word: &&String| {
        let word = folded(word);
        let word = word.trim_end_matches('s');
        text.contains(&format!(" {}", &word[..word.floor_char_boundary((word.len() * 3 / 5).max(4))]))
    };
    2 * topic.iter().filter(has).count() > topic.len()
}

/// Compiles a regular expression that is written in the source.
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
