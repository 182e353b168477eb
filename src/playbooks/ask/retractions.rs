//! The step that finds the retracted papers among those that were read.

use super::gathered::Gathered;
use crate::domain::Outcome;
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::counted;
use crate::playbooks::retractions::retracted;

/// Its output is the DOIs of the retracted papers.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let gathered = Gathered::from(&job)?;
    // Checking a local paper tells Crossref that the user has it, so that needs `--scholar`. Merely choosing a
    // scholarly search provider is not consent.
    let checked = gathered.sources.iter().filter(|source| job.settings.scholar || !source.is_local());
    let dois = checked.filter_map(|source| source.document().doi.as_deref());
    let (retracted, gap) =
        retracted(&context, dois.filter(|doi| !gathered.retracted.contains(*doi)).collect()).await;
    let note = format!("Found {}", counted(retracted.len(), "retracted paper"));
    Ok(StepResult::new(note, retracted, gap.into_iter().collect()))
}
