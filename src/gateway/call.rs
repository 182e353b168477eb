//! The path that every call takes: journal, cache, budget, then the work, and one commit for all of it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::{Context, Record};
use crate::domain::{
    CallStatus, Capability, Cause, EventKind, Failure, Outcome, Source, Spend, Usd, sha256_hex,
};
use crate::store::{JournalKey, Reply};

/// Part of every key in the journal and the cache. Raising it makes every stored reply be paid for again.
const REPLIES: u32 = 1;

pub(super) struct Call {
    pub capability: Capability,
    pub provider: &'static str,
    /// What is asked for, in words for the live feed.
    pub target: String,
    /// The hash of everything that the reply depends on, credentials aside.
    pub request: String,
    /// The most that it should cost, which is reserved beforehand. It is zero for a call that the caps do not
    /// count.
    pub price: Spend,
    /// Whether the call can be made at all. A journaled reply is replayed even if it cannot.
    pub allowed: Outcome<()>,
}

impl Call {
    pub fn new(
        capability: Capability,
        provider: &'static str,
        target: String,
        identity: &impl Serialize,
    ) -> Self {
        let request =
            sha256_hex(serde_json::to_vec(&(REPLIES, capability, provider, identity)).unwrap_or_default());
        Self { capability, provider, target, request, price: Spend::default(), allowed: Ok(()) }
    }
}

/// The result of a successful call.
pub(super) struct Answer<T> {
    pub value: T,
    pub sources: Vec<Arc<Source>>,
    /// What the service charged, if it said.
    pub cost: Option<Usd>,
    /// The tokens that it really took. With `None`, all that were reserved count as spent.
    pub tokens: Option<u64>,
    /// How many calls were made on our behalf, as by a worker.
    pub calls: Option<u64>,
}

impl<T> Answer<T> {
    pub fn new(value: T) -> Self {
        Self { value, sources: Vec::new(), cost: None, tokens: None, calls: None }
    }

    pub fn with_sources(value: T, sources: Vec<Arc<Source>>) -> Self {
        Self { sources, ..Self::new(value) }
    }
}

/// Makes identical work wait for the first of its kind, whose result it will then find stored.
#[derive(Default)]
pub(super) struct Flights(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Flights {
    pub async fn join(&self, key: &str) -> OwnedMutexGuard<()> {
        let flight = {
            let mut flights = self.0.lock();
            flights.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
                let flight = Arc::default();
                flights.retain(|_, flight| flight.strong_count() > 0);
                flights.insert(key.to_owned(), Arc::downgrade(&flight));
                flight
            })
        };
        flight.lock_owned().await
    }
}

/// Another release may have stored a reply of another shape. It is then asked for again.
fn is_readable<T: DeserializeOwned>(reply: &Reply) -> bool {
    reply.outcome.iter().all(|value| T::deserialize(value).is_ok())
}

impl Context {
    /// Runs `work` unless its reply is already known.
    pub(super) async fn call<T: Serialize + DeserializeOwned>(
        &self,
        call: Call,
        work: impl Future<Output = Outcome<Answer<T>>> + Send,
    ) -> Outcome<Answer<T>> {
        let work = Box::pin(work.map(|outcome| outcome?.into_json()));
        let reply = Box::pin(reply_to(self, call, work, is_readable::<T>)).await?;
        let value = serde_json::from_value(reply.outcome?).map_err(|error| {
            Failure::new(Cause::Invalid, format!("its stored reply cannot be read ({error})"))
                .remedy("Ask again with --fresh.")
        })?;
        Ok(Answer::with_sources(value, reply.sources))
    }

    /// Runs what a model chose to do, between a call's two events. However it ends, it is replayed
    /// just so, and the prompts that follow from it stay the same.
    pub async fn act<T: Serialize + DeserializeOwned>(
        &self,
        action: &'static str,
        target: &str,
        work: impl Future<Output = Outcome<(T, Vec<Arc<Source>>)>> + Send,
    ) -> Outcome<(T, Vec<Arc<Source>>)> {
        let call = Call::new(Capability::Action, action, target.to_owned(), &target);
        let work = async { work.await.map(|(value, sources)| Answer::with_sources(value, sources)) };
        self.call(call, work).await.map(|answer| (answer.value, answer.sources))
    }

    pub(super) fn journal_key(&self, call: &Call) -> JournalKey {
        let mut occurrences = self.occurrences.lock();
        let seen = occurrences.entry(call.request.clone()).or_default();
        *seen += 1;
        JournalKey {
            step: self.step.clone(),
            request: call.request.clone(),
            occurrence: *seen - 1,
            capability: call.capability,
        }
    }
}

/// A call's work with its types erased, so that the rest of this file is compiled once and not for each caller.
type Work<'a> = BoxFuture<'a, Outcome<Answer<Value>>>;

impl<T: Serialize> Answer<T> {
    fn into_json(self) -> Outcome<Answer<Value>> {
        let Self { value, sources, cost, tokens, calls } = self;
        let value =
            serde_json::to_value(value).map_err(|error| Failure::new(Cause::Invalid, error.to_string()))?;
        Ok(Answer { value, sources, cost, tokens, calls })
    }
}

/// The reply in the journal, or else a new one.
async fn reply_to(
    context: &Context,
    mut call: Call,
    work: Work<'_>,
    is_readable: fn(&Reply) -> bool,
) -> Outcome<Reply> {
    call.allowed =
        call.allowed.and(context.check_tool(call.capability)).and(context.check_privacy(call.capability));
    let key = context.journal_key(&call);
    if let Some(reply) = context.scope.ledger.journaled(&key).await.filter(is_readable) {
        return Ok(without_secrets(context, reply));
    }
    // A service that is not set up is skipped without a trace.
    if let Err(failure @ Failure { cause: Cause::Unconfigured, .. }) = &call.allowed {
        return Err(failure.clone());
    }
    Ok(make_call(context, call, key, work, is_readable).await)
}

/// Blots the user's keys out of a reply, which may have been stored before a key was set. A source that is changed
/// by this gets a new id.
fn without_secrets(context: &Context, mut reply: Reply) -> Reply {
    let secrets = &context.gateway.config.secrets;
    let Ok(value) = &mut reply.outcome else { return reply };
    secrets.blot_json(value);
    for source in &mut reply.sources {
        let Some(blotted) = secrets.blotted_source(source) else { continue };
        let renamed = value.to_string().replace(source.id().as_str(), blotted.id().as_str());
        if let Ok(renamed) = serde_json::from_str(&renamed) {
            *value = renamed;
        }
        *source = Arc::new(blotted);
    }
    reply
}

/// A proxy can change what a request is answered with, so its replies are shared only with its own users.
fn cache_key(context: &Context, request: &str) -> String {
    match context.gateway.http.proxy_digest() {
        Some(proxy) => format!("{request}@{proxy}"),
        None => request.to_owned(),
    }
}

async fn make_call(
    context: &Context,
    call: Call,
    key: JournalKey,
    work: Work<'_>,
    is_readable: fn(&Reply) -> bool,
) -> Reply {
    let (scope, step) = (&context.scope, context.step.clone());
    let id = format!("{}-{}", &key.request[..12], key.occurrence);
    let provider = call.provider.to_owned();
    let target = context.gateway.config.secrets.scrub(call.target.clone());
    let lifetime = context.gateway.config.lifetime(call.capability);
    let use_cache = call.allowed.is_ok() && !lifetime.is_zero() && !scope.settings.fresh;
    let _flight = if use_cache {
        context.within_remit(async { Ok(context.gateway.flights.join(&key.request).await) }).await.ok()
    } else {
        None
    };
    let _pass = scope.gate.enter(call.price.usd > Usd(0)).await;
    let began = EventKind::ToolCall {
        step: step.clone(),
        call: id.clone(),
        capability: call.capability,
        provider: provider.clone(),
        target: target.clone(),
    };
    scope.ledger.emit(began, None).await;

    let started = std::time::Instant::now();
    let cache_key = cache_key(context, &key.request);
    let known =
        if use_cache { scope.ledger.cached(&cache_key, lifetime).await.filter(is_readable) } else { None };
    let cached = known.is_some();
    let Settled { reply, spend, prepaid } = match known {
        Some(reply) => Settled::free(reply),
        None => pay_for(context, &call, work).await,
    };

    let reply = without_secrets(context, reply);
    let failure = reply.outcome.as_ref().err();
    let status = failure.map_or(CallStatus::Ok, |failure| failure.cause.status());
    let detail = failure.map(|failure| failure.message.clone());
    tracing::debug!(step, provider, target, ?status, detail, cached, took = ?started.elapsed(), "call");
    let event = EventKind::ToolResult { step, call: id, provider, target, status, detail, cached, spend };
    let share_as = (!cached && !lifetime.is_zero()).then_some(cache_key);
    scope.ledger.commit(Record { key, reply: reply.clone(), share_as, spend, prepaid, event }).await;
    reply
}

/// A call's reply, and what it cost.
struct Settled {
    reply: Reply,
    spend: Spend,
    /// What was charged before the call was sent. `spend` replaces it.
    prepaid: Spend,
}

impl Settled {
    fn free(reply: Reply) -> Self {
        Self { reply, spend: Spend::default(), prepaid: Spend::default() }
    }
}

/// Runs `work` within the mission's caps, and settles what it cost with the budget.
async fn pay_for(context: &Context, call: &Call, work: Work<'_>) -> Settled {
    let budget = &context.scope.budget;
    let failed = |mut failure: Failure| {
        failure.message = context.gateway.config.secrets.scrub(failure.message);
        Reply { outcome: Err(failure), sources: Vec::new() }
    };
    // Local work checks the deadline itself, so that it can keep what it has when time is up.
    let local = !Capability::REMOTE.contains(&call.capability);
    if let Err(failure) =
        call.allowed.clone().and_then(|()| if local { Ok(()) } else { budget.reserve(call.price) })
    {
        return Settled::free(failed(failure));
    }
    // What may be paid for is counted before it is sent, so that a call lost to a crash still counts against the caps.
    let is_paid = call.capability == Capability::Search || call.price.usd > Usd(0) || call.price.tokens > 0;
    let prepaid = if is_paid { call.price } else { Spend::default() };
    if prepaid != Spend::default() {
        context.scope.ledger.charge(prepaid).await;
    }
    let outcome = if local { work.await } else { context.within_remit(budget.in_time(work)).await };
    let (reply, spend) = match outcome {
        Ok(Answer { value, sources, cost, tokens, calls }) => {
            let price = call.price;
            (
                Reply { outcome: Ok(value), sources },
                Spend {
                    calls: calls.unwrap_or(price.calls),
                    tokens: tokens.unwrap_or(price.tokens),
                    usd: cost.unwrap_or(price.usd),
                },
            )
        }
        // The service may have done the work and charged for it, so the full price counts against the caps.
        Err(failure) if matches!(failure.cause, Cause::Timeout | Cause::Dropped | Cause::Shape) => {
            (failed(failure), call.price)
        }
        // Services do not charge for a call that they turned down.
        Err(failure) => (failed(failure), Spend { calls: call.price.calls, ..Spend::default() }),
    };
    budget.settle(call.price, spend);
    Settled { reply, spend, prepaid }
}
