//! The whole text of a paper, from the open copy that an index names.

use std::sync::Arc;

use chrono::Utc;

use super::Context;
use super::call::Answer;
use super::files::unreadable;
use super::hits::given;
use crate::domain::{Capability, Cause, Document, Failure, Hit, Origin, Outcome, PaperId, Reading, Source};
use crate::providers::{Service, europepmc, openalex};
use crate::read::Hint;

/// A text counts as the whole paper only if it is this many times as long as the abstract. A repository's page
/// about a paper has the abstract and little more.
const LONGER_THAN_ITS_ABSTRACT: usize = 2;

impl Context {
    /// `None` if the hit names no open copy, or none can be read. Its abstract then has to do.
    pub(super) async fn whole_paper(&self, hit: &Hit) -> Option<Arc<Source>> {
        let mut paper = match &hit.pmcid {
            Some(pmcid) => self.read_at_europe_pmc(hit, pmcid).await.ok().flatten(),
            None => None,
        };
        if paper.is_none() {
            let copy = hit.open_copy.as_ref().filter(|copy| self.scope.settings.filters.admit_url(copy))?;
            paper = self.read_page(copy).await.ok();
        }
        let paper = paper?;
        if let Reading::Given(summary) = &hit.reading
            && paper.text().len() < LONGER_THAN_ITS_ABSTRACT * summary.len()
        {
            return None;
        }
        // The index knows these better than a PDF does, and a retraction is matched by the index's DOI.
        let own = paper.document().clone();
        let document = Document {
            title: hit.title.clone().or(own.title),
            author: hit.author.clone().or(own.author),
            published: hit.published.clone().or(own.published),
            doi: hit.doi.clone().or(own.doi),
            ..own
        };
        Some(Arc::new(Source::new(
            paper.uri().to_owned(),
            paper.origin().clone(),
            document,
            paper.retrieved_at(),
        )))
    }

    /// A paper that a web search found, as the indexes have it: whole, or else its abstract. It fails if the paper
    /// has been retracted, since the report would not know of that, and no other copy may then be read either.
    pub(super) async fn paper_elsewhere(&self, paper: &PaperId) -> Outcome<Option<Arc<Source>>> {
        let mut summary = None;
        for index in [&europepmc::SERVICE, &openalex::SERVICE] {
            let Some(hit) = look_up(self, index, paper).await else { continue };
            if hit.retracted {
                return Err(Failure::new(Cause::Policy, "this paper has been retracted, so it was not read"));
            }
            if let Some(whole) = self.whole_paper(&hit).await {
                return Ok(Some(whole));
            }
            if let Reading::Given(text) = &hit.reading {
                summary.get_or_insert_with(|| given(&hit, &hit.url, text));
            }
        }
        Ok(summary)
    }

    pub(super) async fn read_at_europe_pmc(&self, hit: &Hit, pmcid: &str) -> Outcome<Option<Arc<Source>>> {
        let service = &europepmc::SERVICE;
        let request = europepmc::full_text_request(&self.endpoint(service)?, pmcid);
        let call = self.service_call(Capability::Page, service, hit.url.to_string(), &request);
        let work = async {
            let html = self.send(Capability::Page, service, request, europepmc::parse_full_text).await?;
            let hint = Hint { content_type: Some("text/html; charset=utf-8".to_owned()), ..Hint::default() };
            let document = self.gateway.parse(html.into_bytes(), hint).await.map_err(unreadable)?;
            let origin = Origin::Service(service.label.to_owned());
            Ok(Answer::with_sources(
                (),
                vec![Arc::new(Source::new(hit.url.to_string(), origin, document, Utc::now()))],
            ))
        };
        Ok(self.call(call, work).await?.sources.pop())
    }
}

async fn look_up(context: &Context, index: &'static Service, paper: &PaperId) -> Option<Hit> {
    let settings = &context.scope.settings;
    let is_allowed = settings.search.is_empty()
        || settings.scholar
        || settings.search.iter().any(|name| name == index.name);
    // What an index gives has its own address, which a filter on domains would drop.
    if !is_allowed || !settings.filters.include_domains.is_empty() {
        return None;
    }
    let endpoint = context.endpoint(index).ok()?;
    let target = paper.to_string();
    let found = match paper {
        _ if index.name == europepmc::SERVICE.name => {
            let request = europepmc::lookup_request(&endpoint, paper);
            context.ask(Capability::Page, index, target, request, europepmc::parse).await
        }
        PaperId::Doi(doi) => {
            let request = openalex::lookup_request(&endpoint, doi);
            context.ask(Capability::Page, index, target, request, openalex::parse).await
        }
        _ => return None,
    };
    let is_it = |hit: &Hit| match paper {
        PaperId::Doi(doi) => hit.doi.as_ref() == Some(doi),
        _ => true,
    };
    found.ok()?.into_iter().find(is_it).filter(|hit| settings.filters.admit_url(&hit.url))
}
