//! One file for each outside service: build the request, parse the reply, classify the failure.
//!
//! An adapter does no I/O and never sees a key. The gateway sends what it builds.

mod anthropic;
mod arxiv;
mod brave;
pub mod callback;
pub mod census;
mod chat;
pub mod commons;
pub mod crossref;
mod dialect;
mod duckduckgo;
pub mod europepmc;
pub mod eurostat;
mod exa;
pub mod fastly;
pub mod firecrawl;
pub mod google_hotels;
pub mod govuk;
mod hackernews;
pub mod local_servers;
pub mod motis;
mod ollama;
mod openai;
pub mod openalex;
pub mod overpass;
pub mod passport_index;
pub mod perplexity;
pub mod photon;
mod query;
pub mod rates;
pub mod rdap;
mod reply;
mod schema_order;
mod searxng;
pub mod serpapi;
mod serper;
mod service;
pub mod tables;
mod tavily;
#[cfg(test)]
mod tests;
pub mod trivago;
pub mod wayback;
pub mod wikipedia;
pub mod wikivoyage;
pub mod worldbank;
pub mod youtube;
pub mod yt_dlp;

pub use chat::Chat;
pub use dialect::Dialect;
pub use openai::OPENROUTER;
pub use service::{Auth, Endpoint, Service};

use crate::domain::{Hit, Outcome, SearchQuery, Usd};
use crate::net::{Request, Response};

pub trait SearchProvider: Sync {
    fn service(&self) -> &'static Service;
    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request;
    fn parse(&self, response: &Response, query: &SearchQuery) -> Outcome<Found>;
}

/// A search that worked, even if it found nothing.
#[derive(Debug, Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// What the service says the call cost, where that may differ from its list price.
    pub cost: Option<Usd>,
}

impl FromIterator<Hit> for Found {
    fn from_iter<I: IntoIterator<Item = Hit>>(hits: I) -> Self {
        Self { hits: hits.into_iter().collect(), cost: None }
    }
}

/// Web search, in the order tried. SearXNG is configured only when the user names an instance.
pub static WEB: [&dyn SearchProvider; 8] = [
    &searxng::Searxng,
    &exa::Exa,
    &serper::Serper,
    &tavily::Tavily::Keyed,
    &brave::Brave,
    &duckduckgo::DuckDuckGo,
    &tavily::Tavily::Keyless,
    &wikipedia::Wikipedia,
];

/// Indexes of papers. Each is asked, since they cover different fields.
pub static SCHOLARLY: [&dyn SearchProvider; 3] = [&europepmc::EuropePmc, &openalex::OpenAlex, &arxiv::Arxiv];

/// Asked by `market`, or when `--search` names it.
pub static HACKER_NEWS: &dyn SearchProvider = &hackernews::HackerNews;

/// Where the local models are published.
#[cfg(feature = "neural")]
pub static HUGGING_FACE: Service = Service::new("huggingface", "Hugging Face", "https://huggingface.co");

/// A site whose pages do not change, on which `doctor --live` tries our own reader.
pub static TEST_SITE: Service = Service::new("testsite", "The RFC Editor", "https://www.rfc-editor.org");

pub fn search_providers() -> impl Iterator<Item = &'static dyn SearchProvider> + Clone {
    WEB.iter().chain(&SCHOLARLY).copied().chain([HACKER_NEWS])
}

pub fn services() -> impl Iterator<Item = &'static Service> + Clone {
    search_providers().map(|provider| provider.service()).chain([
        &crossref::SERVICE,
        &wayback::INDEX,
        &openai::OPENAI,
        &openai::OPENROUTER,
        &openai::GEMINI,
        &openai::LM_STUDIO,
        &openai::COMPATIBLE,
        &anthropic::SERVICE,
        &ollama::SERVICE,
        &perplexity::SERVICE,
        &firecrawl::SERVICE,
        &serpapi::SERVICE,
        &fastly::SERVICE,
        &rdap::IANA,
        &rdap::REGISTRY,
        &census::SERVICE,
        &eurostat::SERVICE,
        &worldbank::SERVICE,
        &photon::SERVICE,
        &overpass::SERVICE,
        &wikivoyage::SERVICE,
        &trivago::SERVICE,
        &commons::SERVICE,
        &rates::ECB,
        &rates::FRANKFURTER,
        &youtube::SERVICE,
        &motis::SERVICE,
        &govuk::SERVICE,
        &passport_index::SERVICE,
        &tables::OPENTABLE,
        &tables::SEVENROOMS,
        &tables::OWN,
    ])
}
