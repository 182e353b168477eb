//! When a service may be asked: which refusals make us leave it alone, and which waits are sat out.

use std::time::Duration;

use chrono::Utc;
use tokio::time::Instant;
use url::Url;

use super::Context;
use crate::config::address_of;
use crate::domain::{Capability, Cause, EventKind, Failure, Outcome};
use crate::net::is_loopback;
use crate::providers::Service;

/// DuckDuckGo is reported to lift a block only after an hour with no request.
const AFTER_A_BLOCK: Duration = Duration::from_secs(3600);
const AFTER_A_REFUSAL: Duration = Duration::from_secs(600);
/// The longest wait that is sat out. It is enough for a limit on requests per minute to reset.
const LONGEST_WAIT: Duration = Duration::from_secs(65);
/// At ten a minute, a run that asked Wikipedia more often would seem to hang.
const MOST_RATIONED_REQUESTS: usize = 30;
const COUNTDOWN_STEP: Duration = Duration::from_secs(10);
pub(super) const GIVE_A_CONTACT: &str =
    "Set CORROBORA_CONTACT to your e-mail address: Wikimedia then allows 20 times as many requests.";

/// Decides whether and when this run may ask one service at one address.
pub(super) struct Standing<'a> {
    context: &'a Context,
    service: &'a Service,
    /// The name under which its rests are kept.
    name: String,
    /// It knows us only by our address, so what it says holds for every run on this machine.
    is_anonymous: bool,
    /// There is nobody else to ask, so its waits are sat out and do not count against the deadline.
    is_worth_waiting_for: bool,
    /// Wikimedia's small allowance applies.
    is_rationed: bool,
    is_loopback: bool,
}

impl Context {
    pub(super) fn standing<'a>(
        &'a self,
        service: &'a Service,
        capability: Capability,
        url: &Url,
    ) -> Standing<'a> {
        let config = &self.gateway.config;
        let has_key = service.key.as_ref().is_some_and(|key| config.secrets.key(key.variable).is_some());
        let is_rationed = service.is_wikimedia && config.network.contact.is_none();
        let mut name = if is_rationed { "wikimedia".to_owned() } else { service.name.to_owned() };
        if self.scope.settings.endpoints.contains_key(service.endpoint) {
            name += &format!(" {}", address_of(url));
        }
        name.extend(self.gateway.http.proxy_digest().map(|proxy| format!(" {proxy}")));
        Standing {
            context: self,
            service,
            name,
            is_anonymous: !has_key && !service.origin.is_empty() && capability != Capability::Chat,
            is_worth_waiting_for: service.is_wikimedia || capability == Capability::Chat,
            is_rationed,
            is_loopback: is_loopback(url),
        }
    }
}

impl Standing<'_> {
    /// The failure that the service is resting from.
    pub fn rest(&self) -> Option<Failure> {
        let (context, now) = (self.context, Utc::now());
        if context.ignores_rests {
            return None;
        }
        let own = context.scope.memory.rests.lock().of(&self.name, now);
        if own.is_some() || !self.is_anonymous {
            return own;
        }
        let mut failure = context.gateway.rests.with(|rests| rests.of(&self.name, now))?;
        if failure.cause != Cause::RateLimited {
            failure.remedy = Some(until_asked_again(&failure));
        }
        Some(failure)
    }

    /// Counts a new request, and refuses it if the run has had its share.
    pub fn admit(&self) -> Outcome<()> {
        let requests = &self.context.scope.memory.rationed_requests;
        if self.is_rationed
            && self.service.name == crate::providers::wikipedia::SERVICE.name
            && requests.fetch_add(1, std::sync::atomic::Ordering::SeqCst) >= MOST_RATIONED_REQUESTS
        {
            let message =
                format!("it allows 10 requests a minute, so one run makes only {MOST_RATIONED_REQUESTS}");
            return Err(Failure::new(Cause::Quota, message).remedy(GIVE_A_CONTACT));
        }
        Ok(())
    }

    /// Returns once the service may be asked, or fails if it is not to be asked soon.
    pub async fn wait(&self) -> Outcome<()> {
        loop {
            let wait = match self.rest() {
                Some(failure) if self.sits_out(&failure) => failure.retry_after.unwrap_or_default(),
                Some(failure) => return Err(failure),
                // The allowance is that of Wikimedia's own servers, not of a copy on this machine.
                None if self.is_rationed && !self.is_loopback => {
                    match self.context.gateway.rests.with(|rests| rests.take_wikimedia_turn(Utc::now())) {
                        Ok(()) => return Ok(()),
                        Err(wait) => wait,
                    }
                }
                None => return Ok(()),
            };
            self.count_down(wait).await;
        }
    }

    /// Whether `failure` asks for a wait that [`Self::wait`] will take.
    pub fn sits_out(&self, failure: &Failure) -> bool {
        self.is_worth_waiting_for
            && !self.context.ignores_rests
            && failure.cause == Cause::RateLimited
            && failure.retry_after.is_some_and(|wait| !wait.is_zero() && wait <= LONGEST_WAIT)
    }

    pub fn note_answer(&self) {
        if self.context.ignores_rests && self.is_anonymous {
            self.context.gateway.rests.with(|rests| rests.end(&self.name));
        }
    }

    /// Stops asking a service whose answer would only be the same, and gives the failure as it is to be told.
    pub fn note_refusal(&self, mut failure: Failure) -> Failure {
        let (context, now) = (self.context, Utc::now());
        if self.is_rationed && matches!(failure.cause, Cause::RateLimited | Cause::Refused) {
            failure = failure.remedy(GIVE_A_CONTACT);
        }
        let (length, is_shared) = match (failure.cause, failure.retry_after) {
            (Cause::RateLimited, Some(wait)) => (wait, self.is_anonymous),
            (Cause::Challenge | Cause::Quota, wait) if self.is_anonymous => {
                (wait.unwrap_or(AFTER_A_BLOCK), true)
            }
            (Cause::Challenge | Cause::Quota | Cause::BadKey | Cause::Refused, _) => (AFTER_A_REFUSAL, false),
            _ => return failure,
        };
        if !is_shared {
            context.scope.memory.rests.lock().begin(&self.name, &failure, length, now);
            return failure;
        }
        failure.message = context.gateway.config.secrets.scrub(failure.message);
        context.gateway.rests.with(|rests| rests.begin(&self.name, &failure, length, now));
        // It is told just as the other steps will be, so that the report has it once.
        self.rest().unwrap_or(failure)
    }

    async fn count_down(&self, wait: Duration) {
        let (context, end) = (self.context, Instant::now() + wait);
        if let Ok(_counting) = context.scope.memory.countdown.try_lock() {
            let mut advice = if self.is_rationed { format!(". {GIVE_A_CONTACT}") } else { String::new() };
            while end > Instant::now() + Duration::from_millis(500) {
                let seconds = (end - Instant::now()).as_secs_f32().round();
                let text = format!("Waiting {seconds} s for {}'s rate limit{advice}", self.service.label);
                context
                    .scope
                    .ledger
                    .emit(EventKind::Narration { step: context.step.clone(), text }, None)
                    .await;
                advice.clear();
                tokio::time::sleep_until(end.min(Instant::now() + COUNTDOWN_STEP)).await;
            }
        }
        tokio::time::sleep_until(end).await;
    }
}

fn until_asked_again(failure: &Failure) -> String {
    let until = Utc::now() + failure.retry_after.unwrap_or_default();
    let remedy = failure.remedy.iter().map(|remedy| format!("{remedy} ")).collect::<String>();
    format!(
        "{remedy}It is left alone until {} UTC, unless `corrobora doctor` finds that it answers.",
        until.format("%H:%M")
    )
}
