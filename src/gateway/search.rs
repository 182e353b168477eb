//! Searching the web and the indexes of papers, and checking papers for retraction.

use futures_util::future::join_all;

use super::Context;
use super::call::Answer;
use crate::config::Settings;
use crate::domain::{Capability, Cause, Failure, Gap, Hit, Outcome, SearchQuery};
use crate::providers::{self, SearchProvider, crossref};

/// What one query brought.
#[derive(Debug, Default)]
pub struct Searched {
    pub hits: Vec<Hit>,
    /// The providers that failed on the way.
    pub gaps: Vec<Gap>,
    /// Whether any provider answered, if only to say that it has nothing.
    pub answered: bool,
}

/// The web providers to try, in order.
pub fn web_chain(settings: &Settings) -> Vec<&'static dyn SearchProvider> {
    if settings.search.is_empty() { providers::WEB.to_vec() } else { named(settings, &providers::WEB) }
}

fn scholarly(settings: &Settings) -> Vec<&'static dyn SearchProvider> {
    match named(settings, &providers::SCHOLARLY) {
        none if none.is_empty() && settings.scholar => providers::SCHOLARLY.to_vec(),
        chosen => chosen,
    }
}

fn named(settings: &Settings, among: &[&'static dyn SearchProvider]) -> Vec<&'static dyn SearchProvider> {
    let find = |name: &String| among.iter().find(|provider| provider.service().name == name).copied();
    settings.search.iter().filter_map(find).collect()
}

impl Context {
    /// Asks the first provider of the chain that answers, and with `papers` each chosen index too.
    pub async fn search(&self, query: &SearchQuery, papers: bool) -> Searched {
        let settings = &self.scope.settings;
        let mut indexes = Vec::new();
        if papers {
            indexes.extend(scholarly(settings));
            indexes.extend(named(settings, &[providers::HACKER_NEWS]));
        }
        let chains = std::iter::once(web_chain(settings)).chain(indexes.into_iter().map(|index| vec![index]));
        let searches: Vec<_> = chains
            .enumerate()
            .map(|(place, chain)| first_to_answer(self, chain, place == 0, query))
            .collect();
        let mut all = Searched::default();
        let mut ranked = Vec::new();
        for searched in join_all(searches).await {
            all.answered |= searched.answered;
            all.gaps.extend(searched.gaps);
            ranked.extend(searched.hits.into_iter().enumerate());
        }
        // Every provider's best comes before anybody's second best.
        ranked.sort_by_key(|(rank, _)| *rank);
        all.hits = ranked.into_iter().map(|(_, hit)| hit).collect();
        all
    }

    /// One provider's hits. Filters are applied here too, since few providers honour them all.
    pub async fn search_with(
        &self,
        provider: &'static dyn SearchProvider,
        query: &SearchQuery,
    ) -> Outcome<Vec<Hit>> {
        let service = provider.service();
        let mut asked = query.clone();
        // Wikimedia allows few requests without a contact. Dropping the keyword that sets one search on a topic
        // apart from the others makes them all the same request, so the cache answers all but the first.
        if service.is_wikimedia
            && self.gateway.config.network.contact.is_none()
            && let Some(angle) = asked.angle.take()
        {
            asked.keywords.pop_if(|last| *last == angle);
        }
        let request = provider.request(&service.endpoint(&self.scope.settings, query.lang)?, &asked);
        let parse = |response: &_| {
            provider
                .parse(response, query)
                .map(|found| Answer { cost: found.cost, ..Answer::new(found.hits) })
        };
        let mut hits =
            self.ask_service(Capability::Search, service, query.text.clone(), request, parse).await?.value;
        hits.retain(|hit| {
            query.filters.admit_url(&hit.url) && query.filters.admit_date(hit.published.as_deref())
        });
        Ok(hits)
    }

    pub async fn is_retracted(&self, doi: &str) -> Outcome<bool> {
        let endpoint = self.endpoint(&crossref::SERVICE)?;
        let request = crossref::request(&endpoint, doi, self.gateway.config.network.contact.as_deref());
        self.ask(
            Capability::Retraction,
            &crossref::SERVICE,
            doi.to_owned(),
            request,
            crossref::parse_retracted,
        )
        .await
    }
}

async fn first_to_answer(
    context: &Context,
    chain: Vec<&'static dyn SearchProvider>,
    is_web: bool,
    query: &SearchQuery,
) -> Searched {
    let chosen = !context.scope.settings.search.is_empty();
    let mut gaps = Vec::new();
    if is_web {
        for (name, search) in &context.gateway.extensions.searches {
            match context.search_own(name, search, query).await {
                Ok(hits) => return Searched { hits, gaps, answered: true },
                Err(failure) => gaps.push(failure.about(*name)),
            }
        }
    }
    for provider in chain {
        match context.search_with(provider, query).await {
            Ok(hits) => return Searched { hits, gaps, answered: true },
            Err(Failure { cause: Cause::Unconfigured, .. }) if !chosen => {}
            Err(failure) => gaps.push(failure.about(provider.service().label)),
        }
    }
    Searched { gaps, ..Searched::default() }
}
