//! Asking a data service, and keeping its reply as a source that can be quoted row by row.

use std::sync::Arc;

use chrono::Utc;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Context;
use super::call::Answer;
use crate::domain::{Capability, Document, Listing, Origin, Outcome, Quote, Sighting, Source};
use crate::net::{Request, Response};
use crate::providers::Service;

/// What a service said, and the table in which it can be looked up.
pub struct Tabled<T> {
    pub value: T,
    pub source: Option<Arc<Source>>,
}

impl<T> Tabled<T> {
    pub fn rows(&self, rows: std::ops::Range<usize>) -> Option<Quote> {
        self.source.as_ref()?.rows(rows)
    }
}

/// Listings, and the sources in which their facts stand.
#[derive(Debug, Default)]
pub struct Sighted {
    pub sightings: Vec<Sighting>,
    pub sources: Vec<Arc<Source>>,
}

impl Sighted {
    /// Listings that were found in something else, such as a page or the user's file.
    pub fn of(
        by: &str,
        uri: &str,
        origin: Origin,
        title: String,
        listings: Vec<Listing>,
        at: chrono::DateTime<Utc>,
    ) -> Self {
        let source = Listing::table(title, &listings)
            .map(|table| Arc::new(Source::new(uri.to_owned(), origin, table, at)));
        Self::tabled(by, Tabled { value: listings, source })
    }

    pub(super) fn tabled(by: &str, Tabled { value, source }: Tabled<Vec<Listing>>) -> Self {
        Self {
            sightings: source.as_ref().map(|source| Sighting::all(by, value, source)).unwrap_or_default(),
            sources: source.into_iter().collect(),
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.sightings.extend(other.sightings);
        self.sources.extend(other.sources);
    }
}

impl Context {
    /// `table` sets out what `parse` made of the reply, if there is anything. The source's address is
    /// the request's, without its key.
    pub(super) async fn ask_for_table<T: Serialize + DeserializeOwned>(
        &self,
        (capability, service): (Capability, &'static Service),
        target: String,
        request: Request,
        parse: impl Fn(&Response) -> Outcome<T> + Send + Sync,
        table: impl Fn(&T) -> Option<Document> + Send + Sync,
    ) -> Outcome<Tabled<T>> {
        let uri = request.url.to_string();
        let parse = |response: &Response| {
            let value = parse(response)?;
            let origin = Origin::Service(service.label.to_owned());
            let source = table(&value)
                .map(|document| Arc::new(Source::new(uri.clone(), origin, document, Utc::now())));
            Ok(Answer::with_sources(value, source.into_iter().collect()))
        };
        let mut answer = self.ask_service(capability, service, target, request, parse).await?;
        Ok(Tabled { source: answer.sources.pop(), value: answer.value })
    }
}
