//! One request on the wire: its rate limits, its deadline and its retries.

use std::time::Duration;

use tokio::time::Instant;

use super::Context;
use crate::domain::{Capability, Cause, Failure, Outcome};
use crate::net::{Reach, Request, Response, is_loopback};
use crate::providers::Service;

const ATTEMPTS: u32 = 3;
/// How often one request may wait out a service's `Retry-After`. These waits do not count as attempts.
const MAX_WAITS: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// The time that one whole request may still take, over all its retries and redirects. Waiting for
/// our own limits does not use it up, so that a slow page cannot fail the one queued behind it.
pub(super) struct Deadline {
    whole: Duration,
    left: Duration,
    /// The setting that would give it more.
    setting: &'static str,
}

impl Deadline {
    pub fn new(whole: Duration) -> Self {
        Self::by("timeout", whole)
    }

    pub fn by(setting: &'static str, whole: Duration) -> Self {
        Self { whole, left: whole, setting }
    }

    async fn spend<T>(&mut self, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let started = Instant::now();
        let outcome = tokio::time::timeout(self.left, work).await;
        self.left = self.left.saturating_sub(started.elapsed());
        outcome.unwrap_or_else(|_| {
            let message = format!("it did not finish answering within {} s", self.whole.as_secs_f32());
            Err(Failure::new(Cause::Timeout, message)
                .remedy(format!("Try again later, or raise `{}`.", self.setting)))
        })
    }
}

/// The wait after failed attempt number `attempt`, or `None` to give up. `jitter` is from 0 to 1.
fn backoff(attempt: u32, failure: &Failure, left: Duration, jitter: f32) -> Option<Duration> {
    let ceiling = (FIRST_BACKOFF * 2u32.pow(attempt - 1)).min(LONGEST_BACKOFF);
    let wait = failure.retry_after.unwrap_or_default().max(ceiling.mul_f32(jitter));
    (failure.cause.deserves_retry() && attempt < ATTEMPTS && wait <= LONGEST_BACKOFF && wait < left)
        .then_some(wait)
}

/// How a request is to be sent.
pub(super) struct Route<'a> {
    pub capability: Capability,
    pub reach: Reach,
    pub service: Option<&'a Service>,
}

impl Context {
    /// Sends `request` until `interpret` accepts the reply, or no attempts or time are left.
    pub(super) async fn exchange<T>(
        &self,
        request: &Request,
        route: &Route<'_>,
        deadline: &mut Deadline,
        interpret: impl Fn(Response) -> Outcome<T>,
    ) -> Outcome<T> {
        let gateway = &self.gateway;
        self.check_trust(&request.url, is_sensitive(self, request, route))?;
        let chosen = |name: &str| gateway.config.rate_limits.get(name).copied();
        let mut limits = vec![(route.capability.name(), chosen(route.capability.name()).unwrap_or_default())];
        // A service's own limit is for its public servers, not for a copy on this machine.
        let usual =
            |service: &Service| if is_loopback(&request.url) { Duration::ZERO } else { service.interval };
        limits.extend(
            route.service.map(|service| (service.name, chosen(service.name).unwrap_or(usual(service)))),
        );
        let standing = route.service.map(|service| self.standing(service, route.capability, &request.url));
        if let Some(standing) = &standing {
            standing.admit()?;
        }
        let _alone = match route.service.filter(|service| service.is_serial) {
            Some(service) => Some(gateway.flights.join(service.name).await),
            None => None,
        };
        let (mut attempt, mut waits) = (1, 0);
        loop {
            if let Some(standing) = &standing {
                standing.wait().await?;
            }
            gateway.pacing.turn(&limits).await;
            let slot = gateway.http.slot(&request.url).await;
            // Another request may have been turned away while this one queued.
            if standing.as_ref().is_some_and(|standing| standing.rest().is_some()) {
                continue;
            }
            // A mission that is stopping sends nothing new, even for a call that it has begun.
            self.scope.gate.hold_if_closed().await;
            let response = deadline.spend(gateway.http.send(request, route.reach, slot)).await;
            let mut failure = match response.and_then(&interpret) {
                Ok(value) => {
                    if let Some(standing) = &standing {
                        standing.note_answer();
                    }
                    return Ok(value);
                }
                Err(failure) => failure,
            };
            let sitting_out = standing.as_ref().filter(|standing| standing.sits_out(&failure));
            if let Some(standing) = sitting_out {
                failure = standing.note_refusal(failure);
                waits += 1;
                if waits > MAX_WAITS {
                    return Err(failure);
                }
                continue;
            }
            let Some(wait) = backoff(attempt, &failure, deadline.left, fastrand::f32()) else {
                if attempt > 1 {
                    failure.message += &format!(", after {attempt} attempts");
                }
                if failure.cause.deserves_retry() && failure.remedy.is_none() {
                    failure.remedy = Some("Try again later.".to_owned());
                }
                return Err(match &standing {
                    Some(standing) => standing.note_refusal(failure),
                    None => failure,
                });
            };
            tokio::time::sleep(wait).await;
            deadline.left -= wait;
            attempt += 1;
        }
    }
}

/// Whether the request holds a key, a password, or a prompt with the user's passages.
fn is_sensitive(context: &Context, request: &Request, route: &Route<'_>) -> bool {
    let config = &context.gateway.config;
    let key = route.service.and_then(|service| service.key.as_ref());
    // A settings file's own address may be sent the login that the file gave for it.
    let has_login = request.login.is_some() && config.has_untrusted_proxy() && !is_loopback(&request.url);
    route.capability == Capability::Chat
        || has_login
        || key.is_some_and(|key| config.secrets.key(key.variable).is_some())
        || request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLENTY: Duration = Duration::from_secs(600);

    fn limited(retry_after: u64) -> Failure {
        Failure {
            retry_after: Some(Duration::from_secs(retry_after)),
            ..Failure::new(Cause::RateLimited, "")
        }
    }

    #[test]
    fn backoff_doubles_from_a_second_with_full_jitter() {
        let failure = Failure::new(Cause::Server, "");
        let waits =
            |jitter| [1, 2, 3].map(|attempt| backoff(attempt, &failure, PLENTY, jitter).map(|w| w.as_secs()));
        assert_eq!(waits(1.0), [Some(1), Some(2), None]);
        assert_eq!(waits(0.0), [Some(0), Some(0), None]);
    }

    #[test]
    fn retry_after_is_obeyed_or_the_call_is_given_up() {
        assert_eq!(backoff(1, &limited(7), PLENTY, 0.5), Some(Duration::from_secs(7)));
        assert_eq!(backoff(1, &limited(31), PLENTY, 0.5), None);
        assert_eq!(backoff(1, &limited(7), Duration::from_secs(5), 0.5), None);
    }

    #[test]
    fn a_spent_quota_and_our_own_errors_are_not_retried() {
        for cause in [Cause::Quota, Cause::Invalid, Cause::Policy, Cause::NotFound, Cause::Refused] {
            assert_eq!(backoff(1, &Failure::new(cause, ""), PLENTY, 0.5), None);
        }
    }
}
