//! The steps that ask data services.

use serde::{Deserialize, Serialize};

use crate::domain::{Industry, Lang, Outcome, Place, SearchQuery};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::figures::{self, Figures};
use crate::playbooks::web;
use crate::providers::HACKER_NEWS;

pub const STEP: &str = "market-data";
pub const STATISTICS: &str = "statistics";
pub const TRENDS: &str = "trends";
pub const DOMAINS: &str = "domains";
pub const COMMENTS: &str = "comments";
const MOST_COMMENTS: usize = 30;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Statistics(Place, Vec<Industry>),
    Trends(Vec<String>, Option<Place>),
    Domains(Vec<String>),
    Comments(SearchQuery),
}

impl Wanted {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Statistics(..) => STATISTICS,
            Self::Trends(..) => TRENDS,
            Self::Domains(_) => DOMAINS,
            Self::Comments(_) => COMMENTS,
        }
    }
}

/// Its output is its name and its figures.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (wanted, lang): (Wanted, Lang) = job.input()?;
    context.narrate(format!("Looking up {}", wanted.name())).await;
    let (subject, found) = match &wanted {
        Wanted::Statistics(place, industries) => {
            ("Official statistics", figures::snapshot(&context, place, industries, lang).await)
        }
        Wanted::Trends(terms, place) => {
            ("Google Trends, through SerpApi", figures::trends(&context, terms, place.as_ref(), lang).await)
        }
        Wanted::Domains(names) => {
            ("Domain names", Ok(crate::playbooks::domains::domains(&context, names, lang).await))
        }
        Wanted::Comments(query) => ("Hacker News", comments(&context, query).await),
    };
    Ok(match found {
        Ok(figures) => StepResult {
            sources: figures.sources.clone(),
            ..StepResult::new(
                format!("Looked up {}", wanted.name()),
                (wanted.name(), &figures),
                figures.gaps.clone(),
            )
        },
        Err(failure) => StepResult::failed_about(failure, subject),
    })
}

async fn comments(context: &Context, query: &SearchQuery) -> Outcome<Figures> {
    let hits =
        context.search_with(HACKER_NEWS, &SearchQuery { limit: MOST_COMMENTS, ..query.clone() }).await?;
    let StepResult { sources, gaps, .. } = web::read_hits(context, &hits, &query.filters).await;
    Ok(Figures { sources, gaps, ..Figures::default() })
}
