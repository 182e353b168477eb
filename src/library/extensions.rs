//! Adding a search provider or a specialist. Their replies are journaled like any other.

use std::sync::Arc;

use futures_util::{FutureExt, TryFutureExt};
use serde_json::{Value, json};

use super::Builder;
use crate::domain::{self, AgentCard, Cause, Failure, Reading, SearchQuery};

/// Any error. Its message becomes a gap in the report.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

fn failure(error: BoxError) -> Failure {
    Failure::new(Cause::Server, error.to_string())
}

/// What a search provider is asked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Query {
    /// As a person would type it.
    pub text: String,
    /// The words that matter, for an index that wants every word to match.
    pub keywords: Vec<String>,
    /// A code of two letters, such as `en`.
    pub lang: String,
    /// The earliest day of interest, as in `2027-03-05`.
    pub since: Option<String>,
    /// The latest.
    pub until: Option<String>,
    /// How many results are wanted.
    pub limit: usize,
}

impl Query {
    fn of(query: SearchQuery) -> Self {
        Self {
            text: query.text,
            keywords: query.keywords,
            lang: query.lang.to_string(),
            since: query.filters.since.map(|day| day.to_string()),
            until: query.filters.until.map(|day| day.to_string()),
            limit: query.limit,
        }
    }
}

/// A search result.
#[derive(Debug, Clone)]
#[must_use]
pub struct Hit {
    url: String,
    title: Option<String>,
    text: Option<String>,
}

impl Hit {
    /// A page, which will be fetched.
    pub fn page(url: &str) -> Self {
        Self { url: url.to_owned(), title: None, text: None }
    }

    /// A document whose text is given, so that nothing is fetched.
    pub fn document(url: &str, title: &str, text: &str) -> Self {
        Self { url: url.to_owned(), title: Some(title.to_owned()), text: Some(text.to_owned()) }
    }

    fn checked(self, provider: &str) -> Result<domain::Hit, Failure> {
        let url = self.url.parse().map_err(|error| {
            Failure::new(Cause::Shape, format!("a result's address is not valid ({error})"))
        })?;
        let reading = self.text.map_or(Reading::Page, Reading::Given);
        Ok(domain::Hit {
            url,
            provider: provider.to_owned(),
            title: self.title,
            author: None,
            published: None,
            doi: None,
            retracted: false,
            reading,
            pmcid: None,
            open_copy: None,
        })
    }
}

/// What a specialist found. Its output is checked against its schema, and each quote against its source.
#[derive(Debug, Clone)]
#[must_use]
pub struct Findings {
    output: Value,
    sources: Vec<Value>,
    summary: Vec<Value>,
    reasons: Vec<String>,
}

impl Findings {
    /// A success with this output.
    pub fn new(output: Value) -> Self {
        Self { output, sources: Vec::new(), summary: Vec::new(), reasons: Vec::new() }
    }

    /// Adds a snapshot that claims can cite by its `uri`.
    pub fn source(mut self, uri: &str, title: &str, text: &str) -> Self {
        self.sources.push(json!({"uri": uri, "title": title, "text": text}));
        self
    }

    /// Adds a statement to the report's summary, with the words of a source that it rests on.
    pub fn claim(mut self, text: &str, uri: &str, quote: &str) -> Self {
        self.summary.push(json!({"text": text, "quotes": [{"source": uri, "text": quote}]}));
        self
    }

    /// Says what is missing, which makes the result partial.
    pub fn gap(mut self, reason: &str) -> Self {
        self.reasons.push(reason.to_owned());
        self
    }

    fn result(self) -> Result<domain::JobResult, Failure> {
        let Self { output, sources, summary, reasons } = self;
        let result = json!({"job_id": "local", "status": "success", "output": output, "sources": sources, "summary": summary, "reasons": reasons});
        serde_json::from_value(result).map_err(|error| failure(error.into()))
    }
}

impl Builder {
    /// Adds a search provider, which is given each query. It is tried before the built-in ones, and they are
    /// asked only if it fails.
    pub fn search<F>(self, name: &'static str, search: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<Hit>, BoxError>> + Send + 'static,
    {
        self.search_provider(name, move |query| search(query.text))
    }

    /// The same, for a provider that also wants each query's language, dates and limit.
    pub fn search_provider<F>(
        mut self,
        name: &'static str,
        search: impl Fn(Query) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<Hit>, BoxError>> + Send + 'static,
    {
        let checked = move |hits: Result<Vec<Hit>, BoxError>| {
            hits.map_err(failure)?.into_iter().map(|hit| hit.checked(name)).collect()
        };
        self.extensions
            .searches
            .push((name, Arc::new(move |query: SearchQuery| search(Query::of(query)).map(checked).boxed())));
        self
    }

    /// Adds a specialist with its JSON Schemas. A request of the kind `agent` calls it, as do a trip's `specialists`.
    pub fn specialist<F>(
        mut self,
        name: &str,
        input: Value,
        output: Value,
        run: impl Fn(Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Findings, BoxError>> + Send + 'static,
    {
        let card = AgentCard { name: name.to_owned(), description: String::new(), input, output };
        self.extensions.specialists.push((
            card,
            Arc::new(move |payload| run(payload).map_err(failure).map(|found| found?.result()).boxed()),
        ));
        self
    }
}
