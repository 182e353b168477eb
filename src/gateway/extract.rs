//! Reading a page through Firecrawl, where the user has set that up.

use std::sync::Arc;

use chrono::Utc;
use url::Url;

use super::call::Answer;
use super::files::unreadable;
use super::{Context, walls};
use crate::domain::{Capability, Cause, Document, Failure, Gap, Origin, Outcome, Source};
use crate::net::Reach;
use crate::providers::firecrawl::{self, SERVICE};
use crate::read::Hint;

impl Context {
    /// Reads a page through Firecrawl if that is configured, and otherwise or failing that with our own reader.
    /// With the page comes Firecrawl's failure, if that is one for the user to mend.
    pub async fn extract(&self, url: &Url) -> (Outcome<Arc<Source>>, Option<Gap>) {
        let settings = &self.scope.settings;
        let is_configured = self.gateway.config.secrets.key(firecrawl::KEY).is_some()
            || settings.endpoints.contains_key(SERVICE.endpoint);
        let is_admitted = Reach { private: settings.allow_private, offline: false }.check_url(url).is_ok();
        if !(is_configured && is_admitted) {
            return (self.read_page(url).await, None);
        }
        match self.scrape(url).await {
            Ok(Some(source)) => (Ok(source), None),
            other => (
                self.read_page(url).await,
                other
                    .err()
                    .filter(|failure| failure.cause.may_pass())
                    .map(|failure| failure.about(SERVICE.label)),
            ),
        }
    }

    pub(super) async fn scrape(&self, url: &Url) -> Outcome<Option<Arc<Source>>> {
        let request = firecrawl::request(&self.endpoint(&SERVICE)?, url);
        let call = self.service_call(Capability::Page, &SERVICE, url.to_string(), &request);
        let work = async {
            let page = self.send(Capability::Page, &SERVICE, request, firecrawl::parse).await?;
            let (name, bytes) = match page.pdf() {
                Some(pdf) => ("page.pdf", pdf?),
                None => ("page.md", page.markdown.into_bytes()),
            };
            let hint = Hint { name: Some(name.to_owned()), ..Hint::default() };
            let read = self.gateway.parse(bytes, hint).await.map_err(unreadable)?;
            if walls::says_it_is_one(&read) {
                return Err(Failure::new(Cause::Unreadable, "the site showed it a check for robots"));
            }
            let document = Document {
                title: page.title.or(read.title),
                published: page.published.or(read.published),
                ..read
            };
            let uri = page.url.as_ref().unwrap_or(url).to_string();
            let origin = Origin::Service(SERVICE.label.to_owned());
            let source = Source::new(uri, origin, document, page.cached_at.unwrap_or_else(Utc::now));
            Ok(Answer::with_sources((), vec![Arc::new(source)]))
        };
        Ok(self.call(call, work).await?.sources.pop())
    }
}
