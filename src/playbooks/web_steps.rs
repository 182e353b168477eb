//! The steps that search the web and read the best hits. If the mission has a queue, its workers do the work.

use url::Url;

use super::agents::research;
use super::counted;
use super::web::{SEARCH, choose, interleave, read_hits, search_all, tried};
use crate::domain::{Cause, Failure, Gap, Hit, Outcome, SearchQuery, canonical_url};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;

pub async fn search(job: Job, context: Context) -> Outcome<StepResult> {
    let queries: Vec<SearchQuery> = job.input()?;
    let (hits, gaps) = search_anywhere(&job, &context, queries).await;
    let Some(hits) = hits else {
        let cause = gaps.first().map_or(Cause::Unconfigured, |gap| gap.cause);
        return Ok(StepResult::failed(Failure::new(cause, "no search provider answered"), gaps));
    };
    let listed: String = hits.iter().map(|hit| format!("\n{}", hit.url)).collect();
    Ok(StepResult::new(format!("Found {}{listed}", counted(hits.len(), "result")), hits, gaps))
}

/// Searches on a worker if the mission has a queue, and otherwise in this process.
pub async fn search_anywhere(
    job: &Job,
    context: &Context,
    queries: Vec<SearchQuery>,
) -> (Option<Vec<Hit>>, Vec<Gap>) {
    match job.settings.redis {
        Some(_) => research::search(job, context, queries).await,
        None => search_all(context, &queries).await,
    }
}

/// Its output is the addresses that it tried.
pub async fn read(job: Job, context: Context) -> Outcome<StepResult> {
    let (pages, earlier): (usize, Vec<Url>) = job.input()?;
    let tried = earlier.iter().chain(&tried(&job)?).map(canonical_url).collect();
    let hits = choose(
        interleave(job.outputs(SEARCH)?),
        tried,
        pages,
        job.settings.strategy.synthesis.pages_per_site,
    );
    if !hits.is_empty() {
        context.narrate(format!("Reading {}", counted(hits.len(), "page"))).await;
    }
    Ok(read_anywhere(&job, &context, &hits).await)
}

/// Reads on the workers if the mission has a queue, and otherwise in this process.
pub async fn read_anywhere(job: &Job, context: &Context, hits: &[Hit]) -> StepResult {
    match job.settings.redis {
        Some(_) => research::read(job, context, hits).await,
        None => read_hits(context, hits, &job.settings.filters).await,
    }
}
