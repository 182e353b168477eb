//! Name resolution that applies the address policy to the very addresses that get connected to.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::Reach;
use crate::config::failpoint;
use crate::domain::{Cause, Failure, Outcome};

/// Just over the five seconds after which system resolvers turn to their second server.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(6);
const MEMORY: Duration = Duration::from_secs(30);

/// The system's resolver. When it is silent, that is found out once and not for every name.
pub struct Resolver {
    /// The setting `proxy_fake_ips`.
    admits_fake_ips: bool,
    health: Mutex<Health>,
}

#[derive(Default, Clone, Copy)]
struct Health {
    answered: Option<Instant>,
    silent: Option<Instant>,
}

impl Resolver {
    pub fn new(admits_fake_ips: bool) -> Self {
        Self { admits_fake_ips, health: Mutex::default() }
    }

    pub async fn lookup(&self, name: &str, reach: Reach) -> Outcome<Vec<SocketAddr>> {
        let unresolved = || {
            Failure::new(Cause::NoNetwork, format!("the name {name} could not be resolved"))
                .remedy("Check the address and the network connection.")
        };
        let health = || self.health.lock();
        let recent = |time: Option<Instant>| time.is_some_and(|time| time.elapsed() < MEMORY);
        let Health { answered, silent } = *health();
        if recent(silent) && !recent(answered) && name != "localhost" {
            return Err(unresolved());
        }
        let Ok(found) = tokio::time::timeout(LOOKUP_TIMEOUT, system_lookup(name)).await else {
            health().silent = Some(Instant::now());
            return Err(unresolved());
        };
        let addresses = found.ok().filter(|found| !found.is_empty()).ok_or_else(unresolved)?;
        health().answered = Some(Instant::now());
        for address in &addresses {
            reach.check_resolved(name, address.ip(), self.admits_fake_ips)?;
        }
        Ok(addresses)
    }
}

async fn system_lookup(name: &str) -> std::io::Result<Vec<SocketAddr>> {
    if failpoint::is_armed("resolver-fails") {
        return Err(std::io::ErrorKind::NotFound.into());
    } else if failpoint::is_armed("resolver-hangs") {
        std::future::pending::<()>().await;
    }
    Ok(tokio::net::lookup_host((name, 0)).await?.collect())
}

/// A [`Resolver`] bound to one [`Reach`], for reqwest to call at connect time.
pub struct Guard(pub Arc<Resolver>, pub Reach);

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let (resolver, reach) = (Arc::clone(&self.0), self.1);
        Box::pin(async move {
            let addresses = resolver.lookup(name.as_str(), reach).await?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
