//! Takes one agent's jobs from Redis, and runs each under a lease.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::Job;
use super::worker_ledger::WorkerLedger;
use crate::config::Settings;
use crate::domain::{
    Caps, Cause, Failure, Findings, JobResult, MissionId, Order, Outcome, PROTOCOL, Spend, shorten,
};
use crate::gateway::{Budget, Context, Gate, Gateway, Scope};
use crate::net::queue::{Consumer, Held, Taken};

/// After this many attempts, a job is set aside as a dead letter.
const ATTEMPTS: u64 = 3;
const TICK: Duration = Duration::from_secs(1);
/// How many ticks a finished job waits for Redis to come back.
const PATIENCE: usize = 60;

pub struct Worker {
    pub consumer: Consumer,
    pub gateway: Arc<Gateway>,
    pub settings: Settings,
    pub concurrency: usize,
    /// Runs the named agent on the job's input. `Invalid` means that the input does not fit.
    pub serve: fn(&str, Job, Context) -> BoxFuture<'static, Outcome<Findings>>,
    /// For what the operator should know.
    pub notices: UnboundedSender<String>,
}

/// How an attempt ended.
enum End {
    Result(JobResult),
    /// The job is set aside as a dead letter, for this reason.
    Dead(Option<JobResult>, String),
    Again,
    /// It had a result already, or was cancelled.
    Moot,
    Lost,
}

impl Worker {
    /// Once `drain` is cancelled it takes no more jobs, and returns when those that it holds have ended.
    pub async fn run(self, drain: CancellationToken) {
        let worker = Arc::new(self);
        let heartbeat = async {
            loop {
                sleep(2 * TICK).await;
                let _ = worker.consumer.heartbeat().await;
            }
        };
        tokio::select! {
            () = worker.take_jobs(&drain) => {}
            () = heartbeat => {}
        }
        let _ = worker.consumer.leave().await;
    }

    async fn take_jobs(self: &Arc<Self>, drain: &CancellationToken) {
        let mut running = JoinSet::new();
        let mut reclaim_at = Instant::now();
        let mut is_cut_off = false;
        while !drain.is_cancelled() {
            while running.try_join_next().is_some() {}
            let free = self.concurrency.saturating_sub(running.len());
            if free == 0 {
                running.join_next().await;
                continue;
            }
            // A read is never dropped midway, since Redis may already have handed over its jobs.
            let reclaims = Instant::now() >= reclaim_at;
            let read =
                if reclaims { self.consumer.reclaim(free).await } else { self.consumer.take(free).await };
            match read {
                Ok(jobs) => {
                    if std::mem::take(&mut is_cut_off) {
                        self.notice("Redis answers again.".to_owned());
                    }
                    if reclaims && jobs.is_empty() {
                        reclaim_at = Instant::now() + TICK / 2;
                    }
                    for taken in jobs {
                        running.spawn(Arc::clone(self).handle(taken));
                    }
                }
                Err(failure) => {
                    if !std::mem::replace(&mut is_cut_off, true) {
                        self.notice(format!("{failure}. Trying again."));
                    }
                    sleep(TICK / 4).await;
                }
            }
        }
        while running.join_next().await.is_some() {}
    }

    fn notice(&self, text: String) {
        let _ = self.notices.send(text);
    }

    async fn handle(self: Arc<Self>, taken: Taken) {
        let name = shorten(taken.id.as_deref().unwrap_or("without an id"), 60);
        let context =
            Context::new(Arc::clone(&self.gateway), Arc::new(Scope::unrecorded(self.settings.clone())), "");
        let (result, fault) = match self.attempt(&taken).await {
            End::Result(result) => (Some(result), None),
            End::Dead(result, reason) => {
                self.notice(format!("Job {name} is a dead letter: {reason}"));
                (result, Some(reason))
            }
            End::Moot => (None, None),
            End::Again => return drop(self.consumer.release(&taken).await),
            End::Lost => {
                return self.notice(format!("Job {name} outlived its lease, and is another worker's now."));
            }
        };
        let callback = if context.has_callback() { taken.id.as_deref() } else { None };
        if self.finish(&taken, result.as_ref(), fault.as_deref(), callback.is_none()).await != Held::Yes {
            return self.notice(format!("Job {name} outlived its lease, so this result of it is dropped."));
        }
        if let Some(id) = callback {
            tokio::select! {
                sent = context.call_back(&self.consumer.card.name, id) => {
                    sent.unwrap_or_else(|failure| self.notice(format!("The callback for job {name} failed: {failure}.")));
                }
                _ = self.keep_lease(&taken, Held::Ended) => {}
            }
            self.finish(&taken, None, None, true).await;
        }
    }

    async fn finish(
        &self,
        taken: &Taken,
        result: Option<&JobResult>,
        fault: Option<&str>,
        ack: bool,
    ) -> Held {
        for _ in 0..PATIENCE {
            match self.consumer.finish(taken, result, fault, ack).await {
                Ok(held) => return held,
                Err(_) => sleep(TICK).await,
            }
        }
        Held::Lost
    }

    /// Renews the lease until the job's state is no longer `expected`, and returns the new state.
    async fn keep_lease(&self, taken: &Taken, expected: Held) -> Held {
        loop {
            sleep(TICK.min(self.consumer.lease / 3)).await;
            if let Some(held) = self.consumer.renew(taken).await.ok().filter(|held| *held != expected) {
                return held;
            }
        }
    }

    async fn attempt(&self, taken: &Taken) -> End {
        let agent = &self.consumer.card.name;
        let failed = |failure: Failure, spend| {
            taken.id.as_ref().map(|id| Findings::failed(vec![failure.about(agent)]).into_result(id, spend))
        };
        let dead = |reason: String| {
            End::Dead(failed(Failure::new(Cause::Invalid, &reason), Spend::default()), reason)
        };
        let order = match read_order(taken, agent) {
            Ok(order) => order,
            Err(reason) => return dead(reason),
        };
        match self.consumer.renew(taken).await {
            Ok(Held::Ended) => return End::Moot,
            Ok(Held::Lost) => return End::Lost,
            _ if taken.attempt > ATTEMPTS => {
                return dead(format!("{ATTEMPTS} workers took it, and none finished it"));
            }
            _ if order.deadline.is_some_and(|deadline| deadline < Utc::now()) => {
                return failed(
                    Failure::new(Cause::Cap, "its deadline passed while it waited"),
                    Spend::default(),
                )
                .map_or(End::Moot, End::Result);
            }
            _ => {}
        }
        let (outcome, spend) = tokio::select! {
            ended = self.work(&order, taken.attempt) => ended,
            held = self.keep_lease(taken, Held::Yes) => return if held == Held::Lost { End::Lost } else { End::Moot },
        };
        match outcome {
            Err(failure) if failure.cause == Cause::Invalid => {
                End::Dead(failed(failure.clone(), spend), failure.message)
            }
            outcome => {
                let findings = outcome.unwrap_or_else(|failure| Findings::failed(vec![failure.about(agent)]));
                match findings.failure().filter(|failure| failure.cause.may_pass()) {
                    Some(_) if taken.attempt < ATTEMPTS => End::Again,
                    Some(failure) => End::Dead(
                        Some(findings.into_result(&order.job_id, spend)),
                        format!("it failed {ATTEMPTS} times. {failure}"),
                    ),
                    None => End::Result(findings.into_result(&order.job_id, spend)),
                }
            }
        }
    }

    async fn work(&self, order: &Order, attempt: u64) -> (Outcome<Findings>, Spend) {
        let (ledger, spent) =
            WorkerLedger::open(self.consumer.queue.clone(), order.job_id.clone(), attempt, order.events)
                .await;
        let now = Utc::now();
        let settings = Arc::new(Settings {
            as_of: order.today.or(self.settings.as_of),
            fresh: order.fresh || self.settings.fresh,
            ..self.settings.clone()
        });
        let budget = Budget::new(caps(order, settings.caps), spent, Duration::ZERO);
        let scope = Arc::new(Scope {
            ledger: Box::new(ledger),
            settings: Arc::clone(&settings),
            budget,
            gate: Gate::default(),
            memory: Default::default(),
        });
        let job = Job {
            mission: MissionId::generate(now),
            input: order.payload.clone(),
            earlier: Vec::new(),
            now,
            settings,
        };
        let context = Context::new(Arc::clone(&self.gateway), Arc::clone(&scope), &order.agent);
        let outcome = AssertUnwindSafe((self.serve)(&order.agent, job, context)).catch_unwind().await;
        (outcome.unwrap_or_else(|_| Err(Failure::new(Cause::Server, "it crashed"))), scope.budget.spent())
    }
}

fn read_order(taken: &Taken, agent: &str) -> Result<Order, String> {
    let job: serde_json::Value =
        serde_json::from_str(&taken.job).map_err(|error| format!("it is not JSON ({error})"))?;
    if let Some(version) = job["v"].as_u64().filter(|version| *version != u64::from(PROTOCOL)) {
        return Err(format!("it is of version {version}, and this worker knows version {PROTOCOL}"));
    }
    match serde_json::from_value::<Order>(job) {
        Err(error) => Err(shorten(&format!("it is not a job ({error})"), 300)),
        Ok(_) if taken.id.is_none() => Err("its job_id must have 1 to 200 bytes".to_owned()),
        Ok(order) if order.agent != agent => {
            Err(format!("it is for the agent `{}`", shorten(&order.agent, 60)))
        }
        Ok(order) => Ok(order),
    }
}

/// The tighter of the job's caps and the worker's own.
fn caps(order: &Order, own: Caps) -> Caps {
    let seconds = order.deadline.map(|deadline| (deadline - Utc::now()).num_seconds().max(1) as u64);
    own.tighter(order.budget.unwrap_or_default()).tighter(Caps { seconds, ..Caps::default() })
}
