//! HTTP requests and replies as plain data, so that adapters need no client.

use std::time::{Duration, SystemTime};

use serde::Serialize;
use url::Url;

use crate::domain::{Cause, Failure};

/// A GET, or a POST if it has a body. Its serialised form is what the journal and cache hash.
#[derive(Clone, Serialize)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<Body>,
    /// Attached after hashing.
    #[serde(skip)]
    pub login: Option<(String, String)>,
}

#[derive(Clone, Serialize)]
pub enum Body {
    Json(serde_json::Value),
    /// JSON in which the order of the members matters.
    JsonText(String),
    Form(Vec<(&'static str, String)>),
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self { url, headers: Vec::new(), body: None, login: None }
    }

    pub fn post(url: Url, body: Body) -> Self {
        Self { body: Some(body), ..Self::get(url) }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }

    pub fn query_if(self, name: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.query(name, value),
            None => self,
        }
    }
}

#[derive(Debug, Default)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.status, 301..=303 | 307 | 308))
    }

    /// What the status means when the service gives it no meaning of its own.
    pub fn failure(&self) -> Failure {
        let (cause, what) = match self.status {
            300..=399 => (Cause::Redirects, "it redirected the request"),
            401 | 403 | 407 | 451 => (Cause::Refused, "it refused the request"),
            402 => (Cause::Refused, "it wants payment"),
            404 | 410 => (Cause::NotFound, "it was not found"),
            429 => (Cause::RateLimited, "it said that there were too many requests"),
            500..=599 => (Cause::Server, "its server failed"),
            _ => (Cause::Invalid, "it rejected the request"),
        };
        let mut failure = Failure::new(cause, format!("{what} ({})", self.status));
        // The query is left out, since it may repeat a key.
        if let Some(target) = self.redirect().and_then(|location| location.split(['?', '#']).next()) {
            failure.message += &format!(" to {}", crate::domain::shorten(target, 120));
            failure.remedy = Some("If that is where the service now is, give that address.".to_owned());
        }
        failure.retry_after = self.retry_after();
        failure
    }

    fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after")?.trim();
        let date = || {
            let wait = httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now());
            Some(wait.unwrap_or_default())
        };
        value.parse::<u32>().ok().map(|seconds| Duration::from_secs(seconds.into())).or_else(date)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limited(retry_after: &str) -> Option<Duration> {
        let headers = vec![("retry-after".to_owned(), retry_after.to_owned())];
        Response { status: 429, headers, body: Vec::new() }.failure().retry_after
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(limited("7"), Some(Duration::from_secs(7)));
        assert_eq!(limited("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(limited("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > Duration::from_secs(86_400));
        assert_eq!(limited("soon"), None);
    }

    #[test]
    fn only_429_and_5xx_deserve_a_retry() {
        for status in 300..600 {
            let retried = Response { status, ..Response::default() }.failure().cause.deserves_retry();
            assert_eq!(retried, status == 429 || status >= 500, "{status}");
        }
    }
}
