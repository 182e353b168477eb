//! Sending a job to a specialist's workers, and waiting for its result.

use std::time::Duration;

use chrono::{NaiveDate, Utc};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::call::{Answer, Call};
use super::{Context, Gateway, Record};
use crate::config::{Settings, is_this_machine};
use crate::domain::{
    AgentCard, Capability, Cause, EventKind, Failure, Findings, JobResult, Order, Outcome, PROTOCOL, Spend,
    shorten,
};
use crate::net::queue::Queue;
use crate::providers::callback;
use crate::store::Reply;
use crate::verify;

/// How often the result's key is read, in case its notification was lost.
const POLL: Duration = Duration::from_millis(250);
/// How long Redis may be unreachable, as during a restart, before the job is given up.
const OUTAGE: Duration = Duration::from_secs(30);
/// How long after its deadline a partial result is still waited for.
const GRACE: Duration = Duration::from_secs(3);

/// A job to be sent.
pub struct Assignment<'a> {
    pub card: &'a AgentCard,
    pub payload: &'a Value,
    /// Under this name the mission's jobs can be cancelled together.
    pub mission: String,
    pub today: NaiveDate,
    /// How many jobs may be drawing on the mission's caps at once.
    pub sharers: usize,
}

impl Gateway {
    pub async fn queue(&self, settings: &Settings) -> Outcome<Queue> {
        let missing = || {
            Failure::new(Cause::Unconfigured, "no Redis is named")
                .remedy("Pass --redis URL, or set CORROBORA_REDIS_URL.")
        };
        let url = settings.redis.as_ref().ok_or_else(missing)?;
        if settings.offline && !url.host_str().is_some_and(is_this_machine) {
            return Err(Failure::new(Cause::Offline, "with --offline, Redis must be on this machine")
                .remedy("Name a local one, or run without --offline."));
        }
        let mut queues = self.queues.lock().await;
        if !queues.contains_key(url) {
            queues.insert(url.clone(), Queue::open(&self.config.redis_login(url)).await?);
        }
        Ok(queues[url].clone())
    }
}

pub(super) fn with_sources(answer: Answer<Findings>) -> Findings {
    Findings { sources: answer.sources, ..answer.value }
}

impl Context {
    /// The job is sent once, however often the step is run. Its result is checked before it is stored.
    pub async fn delegate(&self, assignment: Assignment<'_>) -> Outcome<Findings> {
        let Assignment { card, payload, today, sharers, .. } = assignment;
        let budget = &self.scope.budget;
        let settings = &self.scope.settings;
        let call = Call::new(Capability::Agent, "workers", card.name.clone(), &(&card.name, payload));
        let job_id = journaled_job_id(self, &call).await;
        let work = async {
            let order = Order {
                v: PROTOCOL,
                job_id,
                agent: card.name.clone(),
                payload: payload.clone(),
                deadline: budget
                    .time_left()
                    .and_then(|left| Utc::now().checked_add_signed(chrono::TimeDelta::from_std(left).ok()?)),
                budget: budget.share(sharers),
                today: Some(today),
                events: true,
                fresh: settings.fresh,
            };
            let result =
                await_result(self, &self.gateway.queue(settings).await?, &order, &assignment.mission).await?;
            let Spend { calls, tokens, usd } = result.spend;
            Ok(Answer {
                cost: Some(usd),
                tokens: Some(tokens),
                calls: Some(calls),
                ..self.accept(result, card).await?
            })
        };
        self.call(call, work).await.map(with_sources)
    }

    /// Checks a specialist's result, and sets its sources apart to be stored.
    pub(super) async fn accept(&self, result: JobResult, card: &AgentCard) -> Outcome<Answer<Findings>> {
        if result.v > PROTOCOL {
            let message =
                format!("its worker speaks version {} of the protocol, and this knows {PROTOCOL}", result.v);
            return Err(Failure::new(Cause::Shape, message).remedy("Upgrade corrobora."));
        }
        let card = card.clone();
        let strategy = self.scope.settings.strategy.clone();
        let mut findings =
            self.compute(move |_| verify::accept(result, &card, &strategy.judging, Utc::now())).await?;
        let sources = std::mem::take(&mut findings.sources);
        Ok(Answer::with_sources(findings, sources))
    }

    pub fn has_callback(&self) -> bool {
        self.scope.settings.endpoints.contains_key(callback::SERVICE.endpoint)
    }

    /// Tells the configured address that a job has its result.
    pub async fn call_back(&self, agent: &str, job_id: &str) -> Outcome<()> {
        let endpoint = self.endpoint(&callback::SERVICE)?;
        let secret = self.gateway.config.secrets.key(callback::SECRET).unwrap_or_default();
        let request = callback::request(&endpoint, agent, job_id, Utc::now().timestamp(), secret);
        self.reach(true).check_url(&request.url)?;
        self.send(Capability::Agent, &callback::SERVICE, request, |response| {
            if response.is_success() { Ok(()) } else { Err(response.failure()) }
        })
        .await
    }
}

/// Journaled before the job is sent, so that a resumed mission waits for the same one.
async fn journaled_job_id(context: &Context, call: &Call) -> String {
    let key = context.journal_key(&Call::new(Capability::Action, "job id", String::new(), &call.request));
    if let Some(Reply { outcome: Ok(Value::String(id)), .. }) = context.scope.ledger.journaled(&key).await {
        return id;
    }
    let id = format!("{:032x}", fastrand::u128(..));
    let event = EventKind::Narration {
        step: context.step.clone(),
        text: format!("Sending a job to the {} workers", call.target),
    };
    let reply = Reply { outcome: Ok(json!(id)), sources: Vec::new() };
    context
        .scope
        .ledger
        .commit(Record {
            key,
            reply,
            share_as: None,
            spend: Spend::default(),
            prepaid: Spend::default(),
            event,
        })
        .await;
    id
}

async fn await_result(context: &Context, queue: &Queue, order: &Order, mission: &str) -> Outcome<JobResult> {
    let Order { job_id, agent, .. } = order;
    let mut notifications = queue.notifications(job_id).await;
    let mut last_event = "0-0".to_owned();
    let mut reached = Instant::now();
    let mut staffed = Instant::now();
    let given_up = loop {
        let look = async {
            // Sending again does nothing, unless Redis has lost the job.
            queue.send(order, mission).await?;
            let result = queue.result(job_id).await?;
            for (entry, event) in queue.events(job_id, &last_event).await? {
                relay(context, event, format!("{job_id} {entry}")).await;
                last_event = entry;
            }
            Outcome::Ok((result, queue.load(agent).await?.workers))
        };
        match look.await {
            Ok((Some(text), _)) => {
                return serde_json::from_str(&context.gateway.config.secrets.scrub(text)).map_err(|error| {
                    Failure::new(Cause::Shape, format!("its worker's result cannot be read ({error})"))
                        .remedy("docs/protocol.md gives its form.")
                });
            }
            Ok((None, 0)) if staffed.elapsed() > context.gateway.config.worker_wait => {
                break Failure::new(Cause::Unreachable, format!("there is no live worker for `{agent}`"))
                    .remedy(format!("Start one, as with: corrobora worker --redis URL --agent {agent}"));
            }
            Ok((None, 0)) => {
                reached = Instant::now();
                context
                    .narrate(format!(
                        "There is no live worker for {agent}. Waiting {} s for one",
                        context.gateway.config.worker_wait.as_secs_f32()
                    ))
                    .await;
            }
            Ok(_) => (reached, staffed) = (Instant::now(), Instant::now()),
            Err(failure) if failure.cause != Cause::Unreachable || reached.elapsed() > OUTAGE => {
                return Err(failure);
            }
            Err(_) => staffed = Instant::now(),
        }
        if order.deadline.is_some_and(|deadline| Utc::now() - GRACE > deadline) {
            break context.scope.budget.out_of_time();
        }
        let _ = timeout(POLL, notifications.next()).await;
    };
    // Nobody will read its result, so nobody should pay for one.
    let _ = queue
        .cancel(&Findings::failed(vec![given_up.clone().about(agent)]).into_result(job_id, Spend::default()))
        .await;
    Err(given_up)
}

/// Passes on a worker's narration and its calls as this step's events. Any other, such as a change of state, is
/// dropped.
async fn relay(context: &Context, mut event: Value, once: String) {
    let Some(members) = event.as_object_mut() else { return };
    members.insert("step".to_owned(), json!(context.step));
    // What it spent is counted once, with its result.
    members.insert("spend".to_owned(), json!(Spend::default()));
    for text in members.values_mut().filter(|value| value.is_string()) {
        *text = context.gateway.config.secrets.scrub(shorten(text.as_str().unwrap_or_default(), 500)).into();
    }
    if let Ok(
        event @ (EventKind::Narration { .. } | EventKind::ToolCall { .. } | EventKind::ToolResult { .. }),
    ) = serde_json::from_value(event)
    {
        context.scope.ledger.emit(event, Some(once)).await;
    }
}
