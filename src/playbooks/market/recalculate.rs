//! Works an earlier brief's size out again with other assumptions. Nothing is searched or read anew.

use super::Market;
use super::size::{self, Evidence, states_the_size};
use crate::domain::{Cause, Failure, Outcome, Report, SectionKind};
use crate::engine::{Job, StepResult, decode};
use crate::gateway::Context;
use crate::playbooks::finish;

pub const STEP: &str = "market-recalculate";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let Market { assumed, recalculate, .. } = job.input()?;
    let earlier = recalculate.ok_or_else(|| Failure::new(Cause::Invalid, "no earlier brief is named"))?;
    let (earlier, sources) = context.read_mission(&earlier).await?;
    let evidence: Evidence = decode(&earlier.data["evidence"])?;
    let size = size::size(&assumed, &evidence, earlier.lang);

    let mut report =
        Report { id: job.mission.clone(), created_at: job.now, spend: Default::default(), ..earlier };
    size.add_data(&mut report, &assumed, &evidence);
    report.sections.retain(|section| section.kind != SectionKind::Changes);
    for section in report.sections.iter_mut().filter(|section| section.claims.iter().any(states_the_size)) {
        *section = size.section.clone();
    }
    // It is what the user has just asked about, so it comes first.
    report.summary.retain(|claim| !states_the_size(claim));
    let missing = || size.section.claims.iter().find(|claim| states_the_size(claim)).cloned();
    report.summary.splice(0..0, size.claim.clone().or_else(missing));
    Ok(StepResult { sources, ..finish(&context, report, true, "Worked the size out again").await })
}
