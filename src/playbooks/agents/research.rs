//! The web research of one sub-question: its searches, or the reading of pages that were chosen.

use chrono::Datelike;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::domain::{AgentCard, Failure, Filters, Findings, Hit, Outcome, SearchQuery, StepStatus};
use crate::engine::{Job, StepResult, decode};
use crate::gateway::Context;
use crate::playbooks::passages::{Wanted, best_passages};
use crate::playbooks::{RankingModels, counted, web};
use crate::retrieve::Question;

pub const WORKERS: &str = "The research workers";
const PAGES_A_JOB: usize = 3;
const PASSAGES: usize = 6;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Brief {
    /// It is searched for, the best pages are read, and their best passages are returned.
    question: Option<String>,
    /// Searches to make. Their hits are returned, and not read.
    searches: Vec<SearchQuery>,
    /// Hits to read. They are returned as sources.
    read: Vec<Hit>,
    filters: Filters,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Output {
    hits: Vec<Hit>,
}

pub fn card() -> AgentCard {
    AgentCard::of::<Brief, Output>("research", "Searches the web and reads pages, for one sub-question")
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let mut brief: Brief = super::brief(&job)?;
    let settings = &job.settings;
    let question =
        brief.question.as_deref().map(|text| (text, Question::new(text, settings.lang, job.today().year())));
    brief.searches.extend(question.iter().map(|(text, question)| SearchQuery {
        filters: brief.filters.clone(),
        ..web::query(text, question.lang, settings, job.today())
    }));
    if brief.searches.is_empty() && brief.read.is_empty() {
        return Err(super::invalid("it needs a question, searches, or hits to read".to_owned()));
    }
    let (hits, mut gaps) = web::search_all(&context, &brief.searches).await;
    let Some(hits) = hits.or(brief.searches.is_empty().then(Vec::new)) else {
        return Ok(Findings::failed(gaps));
    };
    if question.is_some() {
        let pages = settings.strategy.effort(settings.depth).pages;
        let per_site = settings.strategy.synthesis.pages_per_site;
        brief.read.extend(web::choose(hits.clone(), Default::default(), pages, per_site));
    }
    let read = web::read_hits(&context, &brief.read, &brief.filters).await;
    gaps.extend(read.gaps);
    let wanted: Vec<_> =
        question.into_iter().map(|(_, topic)| Wanted { topic, cues: Vec::new(), most: PASSAGES }).collect();
    let mut summary = Vec::new();
    if let Some(first) = wanted.first() {
        let models = RankingModels::for_passages(&context, &first.topic, &read.sources, &Default::default())
            .await
            .ok();
        summary =
            best_passages(&context, &settings.strategy, models, read.sources.clone(), wanted).await?.concat();
    }
    Ok(Findings { summary, sources: read.sources, ..Findings::new(Output { hits }, gaps) })
}

async fn consult(job: &Job, context: &Context, brief: Brief, sharers: usize) -> Findings {
    let failed = |failure: Failure| Findings::failed(vec![failure.about(WORKERS)]);
    super::consult(job, context, &card(), json!(brief), sharers).await.unwrap_or_else(failed)
}

/// [`web::search_all`], on a worker.
pub async fn search(
    job: &Job,
    context: &Context,
    searches: Vec<SearchQuery>,
) -> (Option<Vec<Hit>>, Vec<crate::domain::Gap>) {
    // Half of what is left is kept for reading.
    let findings =
        consult(job, context, Brief { searches, ..Brief::default() }, 2 * job.settings.parallel).await;
    if findings.status == StepStatus::Failed {
        return (None, findings.gaps);
    }
    (decode(&findings.output).ok().map(|Output { hits }| hits), findings.gaps)
}

/// [`web::read_hits`], spread over the workers.
pub async fn read(job: &Job, context: &Context, hits: &[Hit]) -> StepResult {
    let briefs = hits.chunks(PAGES_A_JOB).map(|some| Brief {
        read: some.to_vec(),
        filters: job.settings.filters.clone(),
        ..Brief::default()
    });
    let all =
        join_all(briefs.map(|brief| consult(job, context, brief, hits.len().div_ceil(PAGES_A_JOB)))).await;
    let (sources, gaps): (Vec<_>, Vec<_>) =
        all.into_iter().map(|findings| (findings.sources, findings.gaps)).unzip();
    let sources = sources.concat();
    let tried: Vec<_> = hits.iter().map(|hit| &hit.url).collect();
    let note = format!("Read {} of {}", sources.len(), counted(tried.len(), "page"));
    StepResult { sources, ..StepResult::new(note, tried, gaps.concat()) }
}
