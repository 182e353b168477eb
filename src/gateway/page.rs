//! Reading web pages, within the address policy, and their archived copies.

use std::sync::Arc;

use chrono::Utc;
use url::Url;

use super::Context;
use super::call::{Answer, Call};
use super::exchange::{Deadline, Route};
use super::files::unreadable;
use crate::domain::{Capability, Cause, Document, Failure, Lang, Origin, Outcome, Source, Spend, Usd};
use crate::net::{Reach, Request, Response};
use crate::providers::wayback;
use crate::read::Hint;

pub(super) const MAX_REDIRECTS: usize = 10;
const ACCEPT: &str = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.5";

pub(super) enum Hop {
    Arrived(Response),
    Moved(String),
}

impl Context {
    pub async fn read_page(&self, url: &Url) -> Outcome<Arc<Source>> {
        self.read_url(url, self.reach(self.scope.settings.allow_private), false, |_| true).await
    }

    /// With what is not main text too: price tags, and linked data.
    pub async fn read_whole_page(&self, url: &Url) -> Outcome<Arc<Source>> {
        self.read_url(url, self.reach(self.scope.settings.allow_private), true, |_| true).await
    }

    /// The Wayback Machine's newest copy. Its address says that it is one, and of when.
    pub async fn read_archived(&self, url: &Url) -> Outcome<Arc<Source>> {
        let settings = &self.scope.settings;
        let index = wayback::INDEX.endpoint(settings, Lang::EN)?;
        // The index sometimes knows a page only with its scheme, and sometimes only without.
        for spelling in [url.as_str(), url.as_str().split_once("://").unwrap_or_default().1] {
            let asked = self.ask(
                Capability::Search,
                &wayback::INDEX,
                url.to_string(),
                wayback::request(&index, spelling),
                wayback::parse,
            );
            let copies = wayback::COPIES.endpoint(settings, Lang::EN)?;
            if let Some(copy) = asked.await?.and_then(|time| wayback::copy(&copies, &time, url)) {
                let is_configured = settings.endpoints.contains_key(wayback::COPIES.endpoint);
                return self.read_url(&copy, self.reach(is_configured), false, wayback::is_capture).await;
            }
        }
        Err(no_copy())
    }

    async fn read_url(
        &self,
        url: &Url,
        reach: Reach,
        whole: bool,
        is_genuine: fn(&Response) -> bool,
    ) -> Outcome<Arc<Source>> {
        let mut url = url.clone();
        url.set_fragment(None);
        let call = Call {
            price: Spend::call(Usd(0)),
            allowed: reach.check_url(&url),
            ..Call::new(Capability::Page, "web", url.to_string(), &(&url, reach.private, whole))
        };
        let work = async {
            let (url, response) = self.download(url, reach).await?;
            if !is_genuine(&response) {
                return Err(no_copy());
            }
            let content_type = response.header("content-type").map(str::to_owned);
            let hint = Hint { name: Some(url.to_string()), content_type, whole, ..Hint::default() };
            let document = self.gateway.parse(response.body, hint).await.map_err(unreadable)?;
            if is_robot_check(&document) {
                return Err(Failure::new(
                    Cause::Challenge,
                    "it showed a check for robots in place of the page",
                )
                .remedy(SAVE_IT));
            }
            let uri = self.gateway.config.secrets.scrub(url.into());
            Ok(Answer::with_sources((), vec![Arc::new(Source::new(uri, Origin::Page, document, Utc::now()))]))
        };
        only_source(self.call(call, work).await?)
    }

    /// Follows redirects, checking the address and robots.txt again at each.
    async fn download(&self, mut url: Url, reach: Reach) -> Outcome<(Url, Response)> {
        let mut allowance = Deadline::new(self.gateway.config.network.timeout);
        for _ in 0..=MAX_REDIRECTS {
            reach.check_url(&url)?;
            self.obey_robots(&url, reach).await?;
            match self.hop(&url, Capability::Page, reach, &mut allowance).await.map_err(advised)? {
                Hop::Arrived(response) => return Ok((url, response)),
                Hop::Moved(location) => url = follow(&url, &location)?,
            }
        }
        Err(endless())
    }

    pub(super) async fn hop(
        &self,
        url: &Url,
        capability: Capability,
        reach: Reach,
        allowance: &mut Deadline,
    ) -> Outcome<Hop> {
        let request = Request::get(url.clone()).header("accept", ACCEPT);
        let interpret = |response: Response| match response.redirect() {
            Some(location) => Ok(Hop::Moved(location.to_owned())),
            None if response.is_success() => Ok(Hop::Arrived(response)),
            None => Err(response.failure()),
        };
        self.exchange(&request, &Route { capability, reach, service: None }, allowance, interpret).await
    }
}

pub(super) const SAVE_IT: &str = "Save the page from a browser and pass it with --docs.";

fn advised(failure: Failure) -> Failure {
    if failure.cause == Cause::Refused { failure.remedy(SAVE_IT) } else { failure }
}

fn no_copy() -> Failure {
    Failure::new(Cause::NotFound, "no archived copy was found")
}

pub(super) fn endless() -> Failure {
    Failure::new(Cause::Redirects, format!("it was still redirecting after {MAX_REDIRECTS} hops"))
}

pub(super) fn follow(from: &Url, location: &str) -> Outcome<Url> {
    let mut url = from
        .join(location)
        .map_err(|_| Failure::new(Cause::Redirects, "it redirected to an invalid address"))?;
    let _ = (url.set_username(""), url.set_password(None));
    url.set_fragment(None);
    Ok(url)
}

fn only_source(answer: Answer<()>) -> Outcome<Arc<Source>> {
    let lost = || {
        Failure::new(Cause::Invalid, "its snapshot is missing from the store")
            .remedy("Ask again with --fresh.")
    };
    answer.sources.into_iter().next().ok_or_else(lost)
}

/// Such checks are served under status 200 too.
fn is_robot_check(document: &Document) -> bool {
    const SIGNS: [&str; 7] = [
        "checking your browser",
        "verify you are human",
        "verify that you are human",
        "are you a robot",
        "not a robot",
        "enable javascript and cookies",
        "complete the captcha",
    ];
    document.text.len() < 600 && SIGNS.iter().any(|sign| document.text.to_lowercase().contains(sign))
}
