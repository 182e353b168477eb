//! What passes between an orchestrator and a specialist. `docs/protocol.md` is the contract.

use std::sync::Arc;

use chrono::{DateTime, NaiveDate, Utc};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Caps, Claim, Document, Failure, Gap, Origin, Section, Source, Spend, StepStatus};

pub const PROTOCOL: u32 = 1;

/// All that an orchestrator knows of an agent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AgentCard {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// JSON Schemas.
    pub input: Value,
    pub output: Value,
}

impl AgentCard {
    pub fn of<I: JsonSchema, O: JsonSchema>(name: &str, description: &str) -> Self {
        let input = json!(schemars::schema_for!(I));
        let output = json!(schemars::schema_for!(O));
        Self { name: name.to_owned(), description: description.to_owned(), input, output }
    }
}

/// A job, as it stands on the queue.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub v: u32,
    pub job_id: String,
    pub agent: String,
    pub payload: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<DateTime<Utc>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<Caps>,
    /// The day that counts as today.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub today: Option<NaiveDate>,
    /// Whether anyone reads its events.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub events: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh: bool,
}

/// A job's result, as it stands on the queue. Its claims are JSON, because they are not checked yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JobResult {
    #[serde(default = "first_version")]
    pub v: u32,
    pub job_id: String,
    pub status: StepStatus,
    #[serde(default)]
    pub output: Value,
    #[serde(default)]
    pub reasons: Vec<String>,
    /// The reasons again, each with its cause and remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub summary: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub costs: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    #[serde(default)]
    pub sources: Vec<Snapshot>,
    #[serde(default)]
    pub spend: Spend,
}

fn first_version() -> u32 {
    1
}

/// A source, as a worker returns it. Only `uri` and `text` are needed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    /// What the result's quotes call it.
    pub id: Option<String>,
    pub uri: String,
    #[serde(flatten)]
    pub origin: Option<Origin>,
    pub retrieved_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub document: Document,
}

/// Something that the traveller will pay, for the whole party.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cost {
    #[serde(flatten)]
    pub claim: Claim,
    pub low: Decimal,
    pub high: Decimal,
    pub currency: String,
}

/// What a specialist found. Every quote in it holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Findings {
    pub job_id: String,
    pub status: StepStatus,
    pub output: Value,
    pub summary: Vec<Claim>,
    pub sections: Vec<Section>,
    pub costs: Vec<Cost>,
    pub assumptions: Vec<String>,
    pub gaps: Vec<Gap>,
    #[serde(skip)]
    pub sources: Vec<Arc<Source>>,
}

impl Findings {
    /// A success, or a partial one if there are gaps.
    pub fn new(output: impl Serialize, gaps: Vec<Gap>) -> Self {
        Self {
            job_id: String::new(),
            status: if gaps.is_empty() { StepStatus::Success } else { StepStatus::Partial },
            output: json!(output),
            summary: Vec::new(),
            sections: Vec::new(),
            costs: Vec::new(),
            assumptions: Vec::new(),
            gaps,
            sources: Vec::new(),
        }
    }

    pub fn failed(gaps: Vec<Gap>) -> Self {
        Self { status: StepStatus::Failed, ..Self::new((), gaps) }
    }

    /// Why it failed, if it did.
    pub fn failure(&self) -> Option<Failure> {
        let gap = self.gaps.iter().find(|gap| gap.cause.may_pass()).or(self.gaps.first())?;
        let listed: Vec<String> = self.gaps.iter().map(Gap::to_string).collect();
        (self.status == StepStatus::Failed).then(|| Failure::new(gap.cause, listed.join("\n")))
    }

    pub fn into_result(self, job_id: &str, spend: Spend) -> JobResult {
        let snapshot = |source: &Arc<Source>| Snapshot {
            id: Some(source.id().to_string()),
            uri: source.uri().to_owned(),
            origin: Some(source.origin().clone()),
            retrieved_at: Some(source.retrieved_at()),
            document: source.document().clone(),
        };
        JobResult {
            v: PROTOCOL,
            job_id: job_id.to_owned(),
            status: self.status,
            output: self.output,
            reasons: self.gaps.iter().map(Gap::to_string).collect(),
            gaps: self.gaps,
            summary: self.summary.iter().map(|claim| json!(claim)).collect(),
            sections: self.sections.iter().map(|section| json!(section)).collect(),
            costs: self.costs.iter().map(|cost| json!(cost)).collect(),
            assumptions: self.assumptions,
            sources: self.sources.iter().map(snapshot).collect(),
            spend,
        }
    }
}
