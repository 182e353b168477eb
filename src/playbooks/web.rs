//! Searching the web and choosing which hits to read. `web_steps.rs` runs these as steps of a mission.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::join_all;
use url::Url;

use crate::config::Settings;
use crate::domain::{
    Cause, Failure, Filters, Gap, Hit, Outcome, Reading, SearchQuery, Source, canonical_url,
};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::counted;
use crate::providers;

pub const SEARCH: &str = "search";
pub const READ: &str = "read";
/// The kind of step that reads the pages which the user named.
pub const PAGES: &str = "pages";

/// Wikipedia allows an unnamed client ten requests a minute, searches included.
const MOST_ARTICLES: usize = 5;

/// An index that needs every word to match seldom finds anything for more keywords than this.
pub const MOST_KEYWORDS: usize = 6;

/// A search for `text`, within the mission's filters.
pub fn query(
    text: &str,
    lang: crate::domain::Lang,
    settings: &Settings,
    today: chrono::NaiveDate,
) -> SearchQuery {
    let mut keywords =
        crate::retrieve::Question::new(text, Some(lang), chrono::Datelike::year(&today)).topic();
    keywords.truncate(MOST_KEYWORDS);
    SearchQuery {
        text: text.to_owned(),
        keywords,
        angle: None,
        lang,
        filters: settings.filters.clone(),
        limit: settings.strategy.effort(settings.depth).hits,
        today,
    }
}

pub fn search_step(name: &str, queries: &[SearchQuery]) -> StepSpec {
    StepSpec::new(format!("search/{name}"), SEARCH, "search", queries).optional()
}

pub fn searches_papers(settings: &Settings) -> bool {
    providers::SCHOLARLY.iter().any(|index| settings.search.iter().any(|name| name == index.service().name))
}

/// Runs the queries in turn. The hits are `None` if no provider answered, and an empty list if the providers found
/// nothing.
pub async fn search_all(context: &Context, queries: &[SearchQuery]) -> (Option<Vec<Hit>>, Vec<Gap>) {
    let mut lists = Vec::new();
    let mut gaps = Vec::new();
    let mut answered = false;
    for (number, query) in queries.iter().enumerate() {
        context.narrate(format!("Searching for: {}", query.text)).await;
        // The indexes of papers allow few searches, and a second wording finds little more there.
        let searched = context.search(query, number == 0).await;
        answered |= searched.answered;
        gaps.extend(searched.gaps);
        lists.push(searched.hits);
    }
    (answered.then(|| interleave(lists)), gaps)
}

/// The addresses that the earlier steps tried to read.
pub fn tried(job: &Job) -> Outcome<Vec<Url>> {
    Ok([job.outputs::<Vec<Url>>(READ)?.concat(), job.outputs::<Vec<Url>>(PAGES)?.concat()].concat())
}

/// Reads up to `pages` of the hits of `searches`, leaving out those in `tried`.
pub fn read_step(path: &str, phase: &str, searches: &[StepSpec], pages: usize, tried: &[Url]) -> StepSpec {
    StepSpec::new(path, READ, phase, (pages, tried)).after(searches).optional()
}

pub async fn read_hits(context: &Context, hits: &[Hit], filters: &Filters) -> StepResult {
    // A page's own date, and where it redirected to, are known only now.
    let admitted = |source: &Arc<Source>| {
        filters.admit_date(source.document().published.as_deref())
            && source.uri().parse().is_ok_and(|url| filters.admit_url(&url))
    };
    let (mut outcomes, mut walls) = (Vec::new(), Vec::new());
    for read in join_all(hits.iter().map(|hit| context.read_hit(hit))).await {
        outcomes.push(read.source.map(|source| source.filter(admitted)));
        walls.extend(read.wall);
    }
    let mut result = tally(hits.iter().map(|hit| &hit.url).zip(outcomes));
    if result.sources.is_empty() && result.gaps.len() < hits.len() && *filters != Filters::default() {
        let left_out = Failure::new(Cause::Policy, "they left out every page that was read");
        result.gaps.push(left_out.remedy("Widen the dates or the domains.").about("The filters"));
    }
    result.gaps.extend(walls);
    result
}

/// The result of a step that read pages: the sources, a gap for each failure, and what was tried.
pub fn tally<'a>(outcomes: impl Iterator<Item = (&'a Url, Outcome<Option<Arc<Source>>>)>) -> StepResult {
    let mut tried = Vec::new();
    let mut sources = Vec::new();
    let mut gaps = Vec::new();
    for (url, outcome) in outcomes {
        tried.push(url);
        match outcome {
            Ok(source) => {
                let unread = source.as_ref().and_then(|source| source.document().unread.clone());
                gaps.extend(unread.map(|unread| Failure::new(Cause::Unreadable, unread).about(url.as_str())));
                sources.extend(source);
            }
            Err(failure) => gaps.push(failure.about(url.as_str())),
        }
    }
    let note = format!("Read {} of {}", sources.len(), counted(tried.len(), "page"));
    StepResult { sources, ..StepResult::new(note, tried, gaps) }
}

/// Every list's first, then every list's second, and so on.
pub fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// Up to `limit` hits, each page and paper once. A site's hits beyond `per_site` come last.
pub fn choose(hits: Vec<Hit>, mut tried: HashSet<String>, limit: usize, per_site: usize) -> Vec<Hit> {
    let (mut from_site, mut articles) = (HashMap::<String, usize>::new(), 0);
    let (mut first, mut spare) = (Vec::new(), Vec::new());
    for hit in hits {
        let is_new =
            tried.insert(canonical_url(&hit.url)) & hit.doi.clone().is_none_or(|doi| tried.insert(doi));
        let is_article = matches!(hit.reading, Reading::Wikipedia { .. });
        if !is_new || (is_article && articles == MOST_ARTICLES) {
            continue;
        }
        articles += usize::from(is_article);
        let taken = from_site.entry(hit.url.authority().to_owned()).or_default();
        // Papers share the host of their index, but are independent sources, so they do not count against the site's
        // limit.
        *taken += usize::from(!matches!(hit.reading, Reading::Given(_)));
        if *taken <= per_site { first.push(hit) } else { spare.push(hit) }
    }
    first.into_iter().chain(spare).take(limit).collect()
}
