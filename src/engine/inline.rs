//! Runs a graph of steps within one step, with no checkpoints of its own.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::graph::{Graph, Ready};

use super::{Job, Playbooks, StepSpec};
use crate::domain::{Cause, Failure, Outcome, Report, Source};
use crate::gateway::Context;

/// The last report of the steps, and all their sources. Their calls are journaled as those of `outer`.
pub async fn run_inline(
    playbooks: Playbooks,
    steps: Vec<StepSpec>,
    outer: &Job,
    context: &Context,
) -> Outcome<(Report, Vec<Arc<Source>>)> {
    let mut graph = Graph::default();
    let mut running = FuturesUnordered::new();
    graph.add(&[], steps)?;
    loop {
        while let Some(Ready { place, spec, earlier }) = graph.start_next() {
            let job = Job {
                mission: outer.mission.clone(),
                input: spec.input.clone(),
                earlier,
                now: outer.now,
                settings: Arc::clone(&outer.settings),
            };
            running.push(async move { (place, playbooks.run_step(&spec, job, context).await) });
        }
        let Some((place, mut result)) = running.next().await else { break };
        graph.add(&place, std::mem::take(&mut result.next))?;
        graph.end(&place, Arc::new(result));
        if let Some(failure) = graph.fatal_failure() {
            return Err(failure.clone());
        }
    }
    let report = graph.report().ok_or_else(|| Failure::new(Cause::Invalid, "no step wrote a report"))?;
    let sources =
        graph.nodes().filter_map(|node| node.result.as_ref()).flat_map(|result| result.sources.clone());
    Ok((report.clone(), sources.collect()))
}
