//! What a step is given, and what it gives back.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, Utc};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Settings;
use crate::domain::{Cause, Failure, Gap, MissionId, Outcome, Report, Source, StepStatus};
use crate::gateway::Context;
use crate::store::Task;

pub type StepFuture = BoxFuture<'static, Outcome<StepResult>>;

/// All that the engine knows of playbooks.
#[derive(Clone, Copy)]
pub struct Playbooks {
    /// The steps with which a task begins.
    pub first_steps: fn(&Task) -> Outcome<Vec<StepSpec>>,
    /// Runs a step of the named kind.
    pub run: fn(&str, Job, Context) -> StepFuture,
}

impl Playbooks {
    /// Runs one step. A failure or a crash is its result too, and whether it saw local text is handed on.
    pub(super) async fn run_step(self, spec: &StepSpec, job: Job, context: &Context) -> StepResult {
        let context = context.branch();
        if spec.is_private || job.earlier.iter().any(|step| step.result.is_private) {
            context.note_local_text();
        }
        let step = AssertUnwindSafe((self.run)(&spec.kind, job, context.clone())).catch_unwind();
        let outcome = step.await.unwrap_or_else(|_| Err(bug(format!("step {} crashed", spec.path))));
        let mut result = outcome.unwrap_or_else(|failure| failed(spec, failure));
        result.is_private = context.has_seen_local_text();
        if let Some(report) = &mut result.report {
            report.is_private = result.is_private;
        }
        for next in &mut result.next {
            next.is_private = result.is_private;
        }
        result
    }
}

pub(super) fn failed(spec: &StepSpec, failure: Failure) -> StepResult {
    StepResult::failed_about(failure, format!("Step {}", spec.path))
}

pub(super) fn bug(message: String) -> Failure {
    Failure::new(Cause::Invalid, message).remedy("This is a bug in corrobora; please report it.")
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepSpec {
    /// Unique in the mission. The journal is keyed by it, so it should survive a change of settings.
    pub path: String,
    pub kind: String,
    pub phase: String,
    pub input: Value,
    /// It waits for these steps and for every step that they add, and is given all their results.
    pub needs: Vec<String>,
    /// If it fails, the mission goes on without it.
    pub optional: bool,
    /// The step that added it had seen local text, which its input may therefore hold.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

impl StepSpec {
    pub fn new(path: impl Into<String>, kind: &str, phase: &str, input: impl Serialize) -> Self {
        let kind = kind.to_owned();
        let phase = phase.to_owned();
        let input = serde_json::json!(input);
        Self { path: path.into(), kind, phase, input, needs: Vec::new(), optional: false, is_private: false }
    }

    pub fn after<'a>(self, steps: impl IntoIterator<Item = &'a Self>) -> Self {
        Self { needs: steps.into_iter().map(|step| step.path.clone()).collect(), ..self }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}

/// Self-contained: a step needs nothing else but its context.
pub struct Job {
    pub mission: MissionId,
    pub input: Value,
    /// The results that it waited for, in declared order.
    pub earlier: Vec<Finished>,
    /// When the mission began. The same in every run.
    pub now: DateTime<Utc>,
    pub settings: Arc<Settings>,
}

#[derive(Debug, Clone)]
pub struct Finished {
    pub kind: String,
    pub result: Arc<StepResult>,
}

impl Job {
    pub fn input<T: DeserializeOwned>(&self) -> Outcome<T> {
        decode(&self.input)
    }

    /// The outputs of the earlier steps of `kind` that did not fail.
    pub fn outputs<T: DeserializeOwned>(&self, kind: &str) -> Outcome<Vec<T>> {
        let done =
            self.earlier.iter().filter(|step| step.kind == kind && step.result.status != StepStatus::Failed);
        done.map(|step| decode(&step.result.output)).collect()
    }

    /// The gaps of all the earlier steps.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.earlier.iter().flat_map(|step| &step.result.gaps)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.earlier.iter().flat_map(|step| &step.result.sources)
    }

    /// The newest report of the earlier steps, for a step that adds to it.
    pub fn report(&self) -> Outcome<Report> {
        let written = self.earlier.iter().rev().find_map(|step| step.result.report.clone());
        written.ok_or_else(|| Failure::new(Cause::Invalid, "no earlier step wrote a report"))
    }

    /// Names this mission on a queue that other homes share.
    pub fn mission_key(mission: &MissionId, began: DateTime<Utc>) -> String {
        format!("{mission}-{}", began.timestamp_micros())
    }

    pub fn today(&self) -> NaiveDate {
        self.settings.as_of.unwrap_or(self.now.date_naive())
    }
}

pub fn decode<T: DeserializeOwned>(value: &Value) -> Outcome<T> {
    T::deserialize(value)
        .map_err(|error| Failure::new(Cause::Invalid, format!("a step's data is not valid: {error}")))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepResult {
    pub status: StepStatus,
    /// One line on what was done, then any detail. It becomes a file under `notes/`.
    pub note: String,
    pub output: Value,
    pub gaps: Vec<Gap>,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
    /// The mission's report is the last one, in declared order, that any step gives.
    pub report: Option<Report>,
    /// Further files for the mission's folder, by their paths within it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, File)>,
    /// The step had seen local text. No step that waits for it can search the web.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
    #[serde(skip)]
    pub sources: Vec<Arc<Source>>,
    /// Steps to add to the mission.
    #[serde(skip)]
    pub next: Vec<StepSpec>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum File {
    Json(Value),
    /// One of the step's sources.
    Image(crate::domain::SourceId),
}

impl StepResult {
    /// A success, or a partial one if there are gaps.
    pub fn new(note: impl Into<String>, output: impl Serialize, gaps: Vec<Gap>) -> Self {
        Self {
            status: if gaps.is_empty() { StepStatus::Success } else { StepStatus::Partial },
            note: note.into(),
            output: serde_json::json!(output),
            gaps,
            failure: None,
            report: None,
            files: Vec::new(),
            is_private: false,
            sources: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn reporting(note: impl Into<String>, report: Report) -> Self {
        Self { report: Some(report), ..Self::new(note, (), Vec::new()) }
    }

    /// A failure that the report will tell of as one gap.
    pub fn failed_about(failure: Failure, subject: impl Into<String>) -> Self {
        Self::failed(failure.clone(), vec![failure.about(subject)])
    }

    /// `gaps` is how the report will tell of it, if the step was optional.
    pub fn failed(failure: Failure, gaps: Vec<Gap>) -> Self {
        let result = Self::new(failure.message.clone(), (), gaps);
        Self { status: StepStatus::Failed, failure: Some(failure), ..result }
    }
}
