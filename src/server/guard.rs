//! What every request must pass, and the headers that every reply carries.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Problem;
use super::rate::Rate;
use crate::domain::sha256_hex;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    /// Digests are compared, so the time that takes tells nothing of the token.
    token: Option<String>,
    hosts: Vec<String>,
    is_public: bool,
    rate: Option<Rate>,
}

impl Guard {
    pub fn new(token: Option<&str>, hosts: Vec<String>, is_public: bool, rate: Option<Rate>) -> Self {
        Self { token: token.map(sha256_hex), hosts, is_public, rate }
    }

    /// A name that is not ours may be a hostile page's own, pointed at this machine. An address cannot be.
    fn is_ours(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => self.is_public || address.is_loopback(),
            Err(_) => self
                .hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|name| name.eq_ignore_ascii_case(authority.host())),
        }
    }

    fn admit(&self, client: IpAddr, headers: &HeaderMap, path: &str) -> Result<(), Problem> {
        // First, so that guesses at the token are counted too.
        self.rate.iter().filter(|_| path.starts_with("/api/")).try_for_each(|rate| rate.admit(client))?;
        let told = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let host = told(header::HOST).unwrap_or_default();
        let bearer = told(header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let needs_token = self.token.is_some() && path.starts_with("/api/") && path != super::openapi::PATH;
        if !self.is_ours(host) {
            Err(Problem(
                StatusCode::FORBIDDEN,
                "this server is not known by that name. Start it with --host NAME".to_owned(),
            ))
        } else if told(header::ORIGIN).is_some_and(|origin| {
            origin.split_once("://").is_none_or(|(_, from)| !from.eq_ignore_ascii_case(host))
        }) {
            Err(Problem(StatusCode::FORBIDDEN, "requests from other sites are refused".to_owned()))
        } else if needs_token && bearer.map(|(_, token)| sha256_hex(token.trim())) != self.token {
            Err(Problem(
                StatusCode::UNAUTHORIZED,
                "send the server's token, as `Authorization: Bearer TOKEN`".to_owned(),
            ))
        } else {
            Ok(())
        }
    }
}

pub async fn check(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(client): ConnectInfo<std::net::SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.admit(client.ip(), request.headers(), request.uri().path()) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
