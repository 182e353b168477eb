//! Reading web pages, within the address policy, and their archived copies.

use std::sync::Arc;

use chrono::Utc;
use cookie_store::CookieStore;
use url::Url;

use super::call::{Answer, Call};
use super::exchange::{Deadline, Route};
use super::files::unreadable;
use super::{Context, walls};
use crate::domain::{Capability, Cause, Failure, Origin, Outcome, Source, Spend, Usd};
use crate::net::{Reach, Request, Response};
use crate::providers::wayback;
use crate::read::{Hint, PageFrame, ReadError};

pub(super) const MAX_REDIRECTS: usize = 10;
const ACCEPT: &str = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/*;q=0.8, */*;q=0.5";

/// A page that only sends the reader on is no larger than this.
const SIGNPOST_BYTES: usize = 32 << 10;

impl Context {
    pub async fn read_page(&self, url: &Url) -> Outcome<Arc<Source>> {
        self.read_url(url, self.reach(self.scope.settings.allow_private), false, |_| true).await
    }

    /// Reads a page with what lies outside its main text too, such as price tags and linked data.
    pub async fn read_whole_page(&self, url: &Url) -> Outcome<Arc<Source>> {
        self.read_url(url, self.reach(self.scope.settings.allow_private), true, |_| true).await
    }

    /// The Wayback Machine's newest copy. Its address says that it is one, and of when.
    pub async fn read_archived(&self, url: &Url) -> Outcome<Arc<Source>> {
        let copies = self.endpoint(&wayback::COPIES)?;
        let time = newest_capture(self, url).await?.ok_or_else(no_copy)?;
        let copy = wayback::copy(&copies, &time, url).ok_or_else(no_copy)?;
        let is_configured = self.scope.settings.endpoints.contains_key(wayback::COPIES.endpoint);
        self.read_url(&copy, self.reach(is_configured), false, wayback::is_capture).await
    }

    pub(super) async fn read_url(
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
            let (url, response) = download(self, url, reach).await?;
            if !is_genuine(&response) {
                return Err(no_copy());
            }
            let content_type = response.header("content-type").map(str::to_owned);
            let hint = Hint { name: Some(url.to_string()), content_type, whole, ..Hint::default() };
            let kept =
                if response.body.len() <= PageFrame::MAX_BYTES { response.body.clone() } else { Vec::new() };
            let document = match self.gateway.parse(response.body, hint).await {
                Err(ReadError::NoMainText | ReadError::Empty) if matches!(response.status, 202 | 203) => {
                    return Err(walls::failure());
                }
                parsed => parsed.map_err(unreadable)?,
            };
            // A page of prices may well be all scripts and linked data.
            let is_wall = if whole || kept.is_empty() {
                walls::says_it_is_one(&document)
            } else {
                walls::is_wall(response.status, &kept, &document)
            };
            if is_wall {
                return Err(walls::failure());
            }
            let uri = self.gateway.config.secrets.scrub(url.into());
            Ok(Answer::with_sources((), vec![Arc::new(Source::new(uri, Origin::Page, document, Utc::now()))]))
        };
        only_source(self.call(call, work).await?)
    }

    /// One request, whose reply is a success or a redirect.
    pub(super) async fn hop(
        &self,
        request: Request,
        capability: Capability,
        reach: Reach,
        deadline: &mut Deadline,
    ) -> Outcome<Response> {
        let interpret = |response: Response| {
            if response.is_success() || response.redirect().is_some() {
                Ok(response)
            } else {
                Err(response.failure())
            }
        };
        let route = Route { capability, reach, service: None };
        self.exchange(&request.header("accept", ACCEPT), &route, deadline, interpret).await
    }
}

async fn newest_capture(context: &Context, url: &Url) -> Outcome<Option<String>> {
    let (search, page) = (Capability::Search, url.to_string());
    let request = wayback::request(&context.endpoint(&wayback::INDEX)?, &page);
    // The index often knows nothing of a page that was captured, or is too busy to say.
    if let Ok(Some(time)) = context.ask(search, &wayback::INDEX, page.clone(), request, wayback::parse).await
    {
        return Ok(Some(time));
    }
    let request = wayback::captures_request(&context.endpoint(&wayback::COPIES)?, &page);
    context.ask(search, &wayback::COPIES, page, request, wayback::parse_captures).await
}

/// Follows redirects, checking the address and robots.txt again at each.
async fn download(context: &Context, mut url: Url, reach: Reach) -> Outcome<(Url, Response)> {
    let mut deadline = Deadline::new(context.gateway.config.network.timeout);
    // Some publishers send each new reader off for a cookie, and back. It is kept for this one page.
    let mut cookies = CookieStore::default();
    for _ in 0..=MAX_REDIRECTS {
        reach.check_url(&url)?;
        context.obey_robots(&url, reach).await?;
        let request = with_cookies(Request::get(url.clone()), &cookies);
        let response = context.hop(request, Capability::Page, reach, &mut deadline).await.map_err(advised)?;
        for (_, cookie) in response.headers.iter().filter(|(name, _)| name == "set-cookie") {
            // One that is malformed, or is for another site, is dropped.
            let _ = cookies.parse(cookie, &url);
        }
        url = match (response.redirect(), forwards_to(&response, &url)) {
            (Some(location), _) => follow(&url, location)?,
            (None, Some(next)) => next,
            (None, None) => return Ok((url, response)),
        };
    }
    Err(endless())
}

fn with_cookies(request: Request, cookies: &CookieStore) -> Request {
    let pairs: Vec<String> =
        cookies.get_request_values(&request.url).map(|(name, value)| format!("{name}={value}")).collect();
    if pairs.is_empty() { request } else { request.header("cookie", pairs.join("; ")) }
}

/// Where a page that has next to nothing of its own sends the reader on to.
fn forwards_to(response: &Response, url: &Url) -> Option<Url> {
    let is_html = response.header("content-type").is_none_or(|kind| kind.contains("html"));
    let may_forward = is_html
        && response.body.len() <= SIGNPOST_BYTES
        && response.body.windows(7).any(|word| word.eq_ignore_ascii_case(b"refresh"));
    if !may_forward {
        return None;
    }
    let frame = PageFrame::of(&response.body).filter(|frame| frame.text_bytes < walls::SHELL_BYTES)?;
    follow(url, &frame.forwards_to?).ok().filter(|next| next != url)
}

fn advised(failure: Failure) -> Failure {
    if failure.cause == Cause::Refused { failure.remedy(walls::SAVE_IT) } else { failure }
}

fn no_copy() -> Failure {
    Failure::new(Cause::NotFound, "no archived copy was found")
}

fn endless() -> Failure {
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
