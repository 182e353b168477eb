//! The step that consults one specialist, and the mission that is nothing more.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::domain::{AgentCard, Claim, Findings, Outcome, Report, StepStatus, Verdict, shorten};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::travel::Words;
use crate::playbooks::{blank_report, finish};

pub const KIND: &str = "agent";
pub const CONSULT: &str = "consult";
const OUTPUT_SHOWN: usize = 2_000;

/// An agent, and all that it is told.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub card: AgentCard,
    pub payload: Value,
}

pub fn step(brief: &Brief, sharers: usize) -> StepSpec {
    StepSpec::new(format!("agent/{}", brief.card.name), CONSULT, "specialists", (brief, sharers)).optional()
}

/// Its output is the agent's name and its findings, even if those tell of a failure.
pub async fn consult(job: Job, context: Context) -> Outcome<StepResult> {
    let (brief, sharers): (Brief, _) = job.input()?;
    let (name, mut findings) = consulted(&job, &context, brief, sharers).await;
    let sources = std::mem::take(&mut findings.sources);
    let note = format!("The {name} specialist has answered");
    Ok(StepResult { sources, ..StepResult::new(note, (&name, &findings), findings.gaps.clone()) })
}

async fn consulted(
    job: &Job,
    context: &Context,
    Brief { card, payload }: Brief,
    sharers: usize,
) -> (String, Findings) {
    context.narrate(format!("Asking the {} specialist", card.name)).await;
    let outcome = super::consult(job, context, &card, payload, sharers).await;
    let mut findings = outcome.unwrap_or_else(|failure| {
        Findings::failed(vec![failure.about(format!("The {} specialist", card.name))])
    });
    if findings.status != StepStatus::Failed && findings.summary.is_empty() && findings.sections.is_empty() {
        findings.summary.push(Claim::new(
            format!(
                "The {} specialist returned: {}",
                card.name,
                shorten(&findings.output.to_string(), OUTPUT_SHOWN)
            ),
            Verdict::Unchecked,
            Vec::new(),
        ));
    }
    (card.name, findings)
}

pub fn record(findings: &Findings) -> Value {
    let reasons: Vec<String> = findings.gaps.iter().map(ToString::to_string).collect();
    json!({"job_id": findings.job_id, "status": findings.status, "output": findings.output, "reasons": reasons})
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (title, brief): (String, Brief) = job.input()?;
    let lang = Words::of_payload(&brief.payload).lang;
    let (name, findings) = consulted(&job, &context, brief, 1).await;
    if let Some(failure) = findings.failure() {
        return Err(failure);
    }
    let mut report = blank_report(&job, KIND, &title, lang);
    report.data = record(&findings);
    report.data["agent"] = name.as_str().into();
    let Findings { summary, sections, assumptions, gaps, sources, .. } = findings;
    report.list_sources(&sources);
    let report = Report { summary, sections, assumptions, gaps, ..report };
    Ok(StepResult {
        sources,
        ..finish(&context, report, true, format!("The {name} specialist has answered")).await
    })
}
