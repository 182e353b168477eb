//! Checks somebody else's report against the sources that it cites.
//!
//! ```text
//! cited ─ verdicts
//! ```

mod cited;
mod dead_links;
mod report;
mod verdicts;

use std::collections::BTreeMap;
use std::path::PathBuf;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use crate::domain::MissionId;
use crate::engine::StepSpec;
use crate::playbooks::{Playbook, Step, Title};
use crate::store::Task;
use crate::verify::{Citing, NoClaim, Passage};

pub const KIND: &str = "audit";

#[derive(Debug, Serialize, Deserialize)]
pub struct Audit {
    pub title: String,
    pub passages: Vec<Passage>,
    /// How many headings, questions and other parts of the report were not taken for claims.
    #[serde(default)]
    pub passed_over: BTreeMap<NoClaim, usize>,
    /// What could not be read of the report itself, such as its pictures.
    #[serde(default)]
    pub unread: Vec<String>,
    /// Where to look for saved copies of pages that cannot be read.
    pub docs: Vec<PathBuf>,
    /// The mission that wrote the report, if it is one of ours.
    pub mission: Option<MissionId>,
}

impl Audit {
    pub fn sentences(&self) -> impl Iterator<Item = &Citing> {
        self.passages.iter().flat_map(|passage| match passage {
            Passage::Paragraph(sentences) => sentences.as_slice(),
            Passage::Heading(_) => &[],
        })
    }
}

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::FileName,
    first_steps: |task| Ok(first_steps(task)),
    steps: &[
        Step { kind: cited::STEP, run: |job, context| cited::run(job, context).boxed() },
        Step { kind: verdicts::STEP, run: |job, context| verdicts::run(job, context).boxed() },
    ],
};

fn first_steps(task: &Task) -> Vec<StepSpec> {
    let cited = StepSpec::new(cited::STEP, cited::STEP, "read", &task.input);
    let verdicts = StepSpec::new(verdicts::STEP, verdicts::STEP, "check", &task.input).after([&cited]);
    vec![cited, verdicts]
}
