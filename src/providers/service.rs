//! What the gateway has to know of a service: where it is, how it is paid, how fast it may be asked.

use std::time::Duration;

use url::Url;

use crate::config::{Secrets, Settings};
use crate::domain::{Cause, Failure, Lang, Outcome, Usd};
use crate::net::Request;

#[derive(Debug)]
pub struct Service {
    /// As in `--search` and `[rate_limits]`.
    pub name: &'static str,
    pub label: &'static str,
    /// As in `CORROBORA_<ENDPOINT>_URL`.
    pub endpoint: &'static str,
    /// Scheme and host, in which `{lang}` may stand. Empty if the user must name one.
    pub origin: &'static str,
    pub key: Option<Key>,
    /// The list price of one call.
    pub price: Usd,
    /// The least time between calls that the public service asks for.
    pub interval: Duration,
    /// It can take most of a minute to answer.
    pub is_slow: bool,
    /// Its terms forbid a second request while one is under way.
    pub is_serial: bool,
    /// It is one of Wikimedia's sites, which count a client's requests together.
    pub is_wikimedia: bool,
}

#[derive(Debug)]
pub struct Key {
    pub variable: &'static str,
    pub auth: Auth,
    pub required: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Auth {
    Header(&'static str),
    Bearer,
    Query(&'static str),
}

/// Where a service is to be found for one mission.
pub struct Endpoint(Url);

impl Endpoint {
    /// Keeps any path that the configured address has, as behind a reverse proxy.
    pub fn at(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        let base = self.0.path().trim_end_matches('/');
        url.set_path(&format!("{}{path}", base.strip_suffix(path).unwrap_or(base)));
        url
    }
}

impl Service {
    pub const fn new(name: &'static str, label: &'static str, origin: &'static str) -> Self {
        Self {
            name,
            label,
            endpoint: name,
            origin,
            key: None,
            price: Usd(0),
            interval: Duration::ZERO,
            is_slow: false,
            is_serial: false,
            is_wikimedia: false,
        }
    }

    pub const fn keyed(self, variable: &'static str, auth: Auth, micro_usd: u64) -> Self {
        Self { key: Some(Key { variable, auth, required: true }), price: Usd(micro_usd), ..self }
    }

    pub const fn paced(self, millis: u64) -> Self {
        Self { interval: Duration::from_millis(millis), ..self }
    }

    /// A key is sent if there is one.
    pub const fn key_optional(self, variable: &'static str, auth: Auth) -> Self {
        Self { key: Some(Key { variable, auth, required: false }), ..self }
    }

    /// Sets the name in `CORROBORA_<ENDPOINT>_URL`, where that differs from the service's own.
    pub const fn at(self, endpoint: &'static str) -> Self {
        Self { endpoint, ..self }
    }

    pub const fn slow(self) -> Self {
        Self { is_slow: true, ..self }
    }

    pub const fn serial(self) -> Self {
        Self { is_serial: true, ..self }
    }

    pub const fn wikimedia(self) -> Self {
        Self { is_wikimedia: true, ..self }
    }

    pub fn check_key(&self, secrets: &Secrets) -> Outcome<()> {
        match self.key.as_ref().filter(|key| key.required && secrets.key(key.variable).is_none()) {
            Some(key) => {
                Err(Failure::new(Cause::Unconfigured, "it has no key")
                    .remedy(format!("Set {}.", key.variable)))
            }
            None => Ok(()),
        }
    }

    pub fn endpoint(&self, settings: &Settings, lang: Lang) -> Outcome<Endpoint> {
        let usual = || Url::parse(&self.origin.replace("{lang}", lang.code())).ok();
        settings.endpoints.get(self.endpoint).cloned().or_else(usual).map(Endpoint).ok_or_else(|| {
            Failure::new(Cause::Unconfigured, "no instance is named").remedy("Pass --searx-instance URL.")
        })
    }

    /// `request` with its credentials. The result is sent, and never hashed, stored or shown.
    pub fn sign(&self, mut request: Request, secrets: &Secrets) -> Request {
        request.login = secrets.login(&request.url).cloned();
        match self.key.as_ref().and_then(|key| Some((key.auth, secrets.key(key.variable)?))) {
            Some((Auth::Header(name), key)) => request.header(name, key),
            Some((Auth::Bearer, key)) => request.header("authorization", format!("Bearer {key}")),
            Some((Auth::Query(name), key)) => request.query(name, key),
            None => request,
        }
    }

    pub(super) fn bad_key(&self, status: u16) -> Failure {
        let variable = self.key.as_ref().map_or("the key", |key| key.variable);
        Failure::new(Cause::BadKey, format!("it rejected the key ({status})"))
            .remedy(format!("Check {variable}."))
    }

    pub(super) fn out_of_quota(&self, status: u16) -> Failure {
        Failure::new(Cause::Quota, format!("its credit or quota is spent ({status})"))
            .remedy(format!("Add credit at {}, or wait for the quota to renew.", self.label))
    }
}
