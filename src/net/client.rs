//! The guarded HTTP client: one attempt at one address. Retries and redirects are the gateway's.

use std::collections::HashMap;
use std::error::Error;
use std::io::ErrorKind;
use std::sync::{Arc, Weak};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::{Host, Url};

use super::resolver::{Guard, Resolver};
use super::{Body, Reach, Request, Response, is_loopback};
use crate::config::Network;
use crate::domain::{Cause, Failure, Outcome};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

pub struct Client {
    network: Network,
    system_proxies: Matcher,
    resolver: Arc<Resolver>,
    routes: Mutex<HashMap<Route, reqwest::Client>>,
    hosts: Mutex<HashMap<String, Weak<Semaphore>>>,
    connections: Arc<Semaphore>,
}

/// Each route has its own connection pool, so no connection outlives the policy that allowed it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Route {
    /// `None` goes through a proxy.
    direct: Option<Reach>,
    /// Loading the system's certificates takes longer than most requests to loopback.
    tls: bool,
}

/// The right to have one request under way.
pub struct Slot {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

/// A reply's body, still to be read.
pub struct Incoming {
    reply: reqwest::Response,
    proxied: bool,
}

impl Incoming {
    pub async fn next(&mut self) -> Outcome<Option<impl AsRef<[u8]> + use<>>> {
        self.reply.chunk().await.map_err(|error| classify(error, self.proxied))
    }
}

impl Client {
    pub fn new(network: Network) -> Self {
        Self {
            connections: Arc::new(Semaphore::new(network.connections)),
            resolver: Arc::new(Resolver::new(network.proxy_fake_ips)),
            network,
            system_proxies: Matcher::from_system(),
            routes: Mutex::default(),
            hosts: Mutex::default(),
        }
    }

    pub fn user_agent(&self) -> String {
        let contact = self.network.contact.as_deref().unwrap_or("research agent; no contact given");
        format!("corrobora/{} ({contact})", env!("CARGO_PKG_VERSION"))
    }

    /// Waits for the host first, so that a slow site's queue holds up nobody else.
    pub async fn slot(&self, url: &Url) -> Slot {
        let name = format!("{}:{:?}", url.host_str().unwrap_or_default(), url.port_or_known_default());
        let host = {
            let mut hosts = self.hosts.lock();
            hosts.get(&name).and_then(Weak::upgrade).unwrap_or_else(|| {
                let host = Arc::new(Semaphore::new(self.network.per_host));
                hosts.retain(|_, host| host.strong_count() > 0);
                hosts.insert(name, Arc::downgrade(&host));
                host
            })
        };
        let host = host.acquire_owned().await.ok();
        Slot { _permits: [host, Arc::clone(&self.connections).acquire_owned().await.ok()] }
    }

    /// Sends `request` once and reads the whole reply. The caller sets the deadline.
    pub async fn send(&self, request: &Request, reach: Reach, _slot: Slot) -> Outcome<Response> {
        let (mut response, mut body) = self.open(request, reach).await?;
        if response.redirect().is_some() {
            return Ok(response);
        }
        let most = self.network.max_bytes;
        if body.reply.content_length().is_some_and(|length| length > most as u64) {
            return Err(too_large(most));
        }
        // Chunks arrive decompressed, so this also stops a small file that unpacks to a huge one.
        while let Some(chunk) = body.next().await? {
            if response.body.len() + chunk.as_ref().len() > most {
                return Err(too_large(most));
            }
            response.body.extend_from_slice(chunk.as_ref());
        }
        Ok(response)
    }

    /// Sends `request` once, and returns the reply's head and a way to read its body.
    pub async fn open(&self, request: &Request, reach: Reach) -> Outcome<(Response, Incoming)> {
        let url = &request.url;
        reach.check_url(url)?;
        let proxied = self.is_proxied(url);
        if proxied {
            self.check_for_proxy(url, reach).await?;
        }
        let route = Route { direct: (!proxied).then_some(reach), tls: proxied || url.scheme() == "https" };
        let sent = build(&self.client(route)?, request).send().await;
        let reply = sent.map_err(|error| classify(error, proxied))?;
        let text =
            |value: &reqwest::header::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let headers = reply.headers().iter().map(|(name, value)| (name.to_string(), text(value))).collect();
        Ok((
            Response { status: reply.status().as_u16(), headers, body: Vec::new() },
            Incoming { reply, proxied },
        ))
    }

    fn is_proxied(&self, url: &Url) -> bool {
        let by_system =
            || url.as_str().parse().is_ok_and(|uri| self.system_proxies.intercept(&uri).is_some());
        !is_loopback(url) && (self.network.proxy.is_some() || by_system())
    }

    /// Tells one choice of proxies from another, without their passwords. `None` if there is no proxy.
    pub fn proxy_digest(&self) -> Option<String> {
        let mut proxies = Vec::new();
        if let Some(proxy) = &self.network.proxy {
            proxies.push(crate::config::address_of(proxy));
        } else {
            for example in ["http://example.org", "https://example.org"] {
                let found = example.parse().ok().and_then(|uri| self.system_proxies.intercept(&uri));
                proxies.extend(found.map(|proxy| proxy.uri().to_string()));
            }
        }
        (!proxies.is_empty()).then(|| crate::domain::sha256_hex(proxies.join(" ")))
    }

    /// A proxy resolves names out of our sight, so they are resolved and checked here first.
    async fn check_for_proxy(&self, url: &Url, reach: Reach) -> Outcome<()> {
        let Some(Host::Domain(name)) = url.host().filter(|_| !reach.private) else { return Ok(()) };
        if self.network.proxy_resolves_names {
            return reach.check_name(name);
        }
        match self.resolver.lookup(name, reach).await {
            Ok(_) => Ok(()),
            Err(failure) if failure.cause == Cause::NoNetwork => Err(failure.remedy(
                "Check the address. If only your proxy can resolve names, set `proxy_resolves_names = true`.",
            )),
            Err(failure) => Err(failure),
        }
    }

    fn client(&self, route: Route) -> Outcome<reqwest::Client> {
        let mut routes = self.routes.lock();
        if let Some(client) = routes.get(&route) {
            return Ok(client.clone());
        }
        let unusable = |error: reqwest::Error| {
            Failure::new(Cause::Invalid, format!("the HTTP client could not start: {}", root_cause(&error)))
        };
        let mut builder = reqwest::Client::builder()
            .user_agent(self.user_agent())
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT);
        if !route.tls {
            builder = builder.tls_certs_only([]);
        }
        builder = match (route.direct, &self.network.proxy) {
            (Some(reach), _) => builder.no_proxy().dns_resolver(Guard(Arc::clone(&self.resolver), reach)),
            (None, Some(proxy)) => builder.proxy(reqwest::Proxy::all(proxy.clone()).map_err(unusable)?),
            (None, None) => builder,
        };
        Ok(routes.entry(route).or_insert(builder.build().map_err(unusable)?).clone())
    }
}

fn build(client: &reqwest::Client, request: &Request) -> reqwest::RequestBuilder {
    let post =
        |kind: &str, body: String| client.post(request.url.clone()).header("content-type", kind).body(body);
    let mut builder = match &request.body {
        None => client.get(request.url.clone()),
        Some(Body::Json(value)) => post("application/json", value.to_string()),
        Some(Body::JsonText(text)) => post("application/json", text.clone()),
        Some(Body::Form(pairs)) => {
            let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
            post("application/x-www-form-urlencoded", form)
        }
    };
    for (name, value) in &request.headers {
        builder = builder.header(*name, value);
    }
    match &request.login {
        Some((user, password)) => builder.basic_auth(user, Some(password)),
        None => builder,
    }
}

fn too_large(most: usize) -> Failure {
    Failure::new(Cause::TooLarge, format!("it is larger than {} MB, so it was not read", most >> 20))
        .remedy("Raise `max_page_mb`, or download it and pass it with --docs.")
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &(dyn Error + 'static)), |error| (*error).source())
}

fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

fn classify(error: reqwest::Error, proxied: bool) -> Failure {
    // Some services take the key in the URL.
    let error = error.without_url();
    if let Some(ours) = causes(&error).find_map(|cause| cause.downcast_ref::<Failure>()) {
        return ours.clone();
    }
    let kind =
        causes(&error).find_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
    let detail = root_cause(&error);
    let through = if proxied { " through the proxy" } else { "" };
    match kind {
        _ if error.is_builder() => {
            Failure::new(Cause::Invalid, format!("the request is not valid ({detail})"))
        }
        Some(ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown) => {
            Failure::new(Cause::NoNetwork, "the network is unreachable")
                .remedy("Check the network connection.")
        }
        Some(ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::UnexpectedEof) => {
            Failure::new(Cause::Dropped, "the connection was dropped")
        }
        _ if error.is_connect() => {
            Failure::new(Cause::Unreachable, format!("no connection could be made{through} ({detail})"))
        }
        Some(ErrorKind::InvalidData | ErrorKind::InvalidInput) => {
            Failure::new(Cause::Shape, format!("its reply could not be decoded ({detail})"))
        }
        _ => Failure::new(Cause::Dropped, format!("the connection was dropped ({detail})")),
    }
}
