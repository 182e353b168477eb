//! Specialists: each turns a scoped brief into findings, in this process or on a worker.
//!
//! Either way its result is put in the queue's form and checked, so the two cannot differ.

mod briefs;
mod echo;
pub(super) mod job;
mod payloads;
pub(super) mod research;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

pub(super) use self::briefs::{brief, invalid};
pub use self::briefs::{clock_time, local_time};
pub use self::job::{Brief, KIND};
pub use self::payloads::{check, title};
use super::travel::hotels::specialist as hotels;
use super::travel::{dining, transit, visas};
use crate::domain::{AgentCard, Cause, Failure, Findings, Outcome, Spend, did_you_mean, shorten};
use crate::engine::Job;
use crate::gateway::{Assignment, Context};
use crate::playbooks::{Playbook, Step, Title, only_step};
use crate::verify;

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Brief,
    first_steps: only_step,
    steps: &[
        Step { kind: KIND, run: |job, context| job::run(job, context).boxed() },
        Step { kind: job::CONSULT, run: |job, context| job::consult(job, context).boxed() },
    ],
};

struct Specialist {
    card: AgentCard,
    /// How long it may take, unless the settings say otherwise.
    seconds: f64,
    run: fn(Job, Context) -> BoxFuture<'static, Outcome<Findings>>,
}

static BUILT_IN: LazyLock<[Specialist; 6]> = LazyLock::new(|| {
    [
        Specialist {
            card: dining::card(),
            seconds: 15.,
            run: |job, context| dining::run(job, context).boxed(),
        },
        Specialist {
            card: hotels::card(),
            seconds: 180.,
            run: |job, context| hotels::run(job, context).boxed(),
        },
        Specialist {
            card: visas::card(),
            seconds: 60.,
            run: |job, context| visas::run(job, context).boxed(),
        },
        Specialist {
            card: transit::card(),
            seconds: 60.,
            run: |job, context| transit::run(job, context).boxed(),
        },
        Specialist {
            card: research::card(),
            seconds: 120.,
            run: |job, context| research::run(job, context).boxed(),
        },
        Specialist { card: echo::card(), seconds: 3_600., run: |job, _| echo::run(job).boxed() },
    ]
});

pub fn cards() -> impl Iterator<Item = &'static AgentCard> + Clone {
    BUILT_IN.iter().map(|specialist| &specialist.card)
}

pub fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Failure {
    let near =
        did_you_mean(name, known.clone()).map_or(".".to_owned(), |near| format!("; did you mean `{near}`?"));
    let all = known.collect::<Vec<_>>().join(", ");
    Failure::new(
        Cause::Invalid,
        format!("there is no agent named `{}`{near} The agents are: {all}", shorten(name, 60)),
    )
}

/// Runs a built-in agent on the job's input, with its own model, tools and time.
pub fn serve(agent: &str, job: Job, context: Context) -> BoxFuture<'static, Outcome<Findings>> {
    let Some(specialist) = BUILT_IN.iter().find(|specialist| specialist.card.name == agent) else {
        return std::future::ready(Err(unknown(agent, cards().map(|card| card.name.as_str())))).boxed();
    };
    let profile = job.settings.agents.get(agent).cloned().unwrap_or_default();
    let time =
        Duration::try_from_secs_f64(profile.seconds.unwrap_or(specialist.seconds)).unwrap_or(Duration::MAX);
    let job = Job { settings: Arc::new(job.settings.for_agent(agent)), ..job };
    (specialist.run)(job, context.restricted(profile.tools, time))
}

/// Has the agent's workers do the job if the mission has a Redis, and otherwise does it here.
/// `sharers` is how many such jobs may be under way at once.
pub(super) async fn consult(
    job: &Job,
    context: &Context,
    card: &AgentCard,
    payload: Value,
    sharers: usize,
) -> Outcome<Findings> {
    if let Some(outcome) = context.consult_own(&card.name, &payload).await {
        return outcome;
    }
    let settings = &job.settings;
    // A job never names a path, so one that needs the user's own file stays here.
    let reads_a_file = (card.name == transit::NAME && settings.travel.gtfs.is_some())
        || (card.name == visas::NAME && settings.travel.visa_table.is_some());
    let may_send = settings.redis.as_ref().map(|redis| context.check_trust(redis, false));
    if let Some(Err(refusal)) = &may_send
        && cards().all(|own| own.name != card.name)
    {
        return Err(refusal.clone());
    }
    if matches!(may_send, Some(Ok(()))) && !reads_a_file {
        let mission = Job::mission_key(&job.mission, job.now);
        return context
            .delegate(Assignment { card, payload: &payload, mission, today: job.today(), sharers })
            .await;
    }
    let scoped = Job {
        mission: job.mission.clone(),
        input: payload,
        earlier: Vec::new(),
        now: job.now,
        settings: Arc::clone(settings),
    };
    let findings = serve(&card.name, scoped, context.clone())
        .await
        .unwrap_or_else(|failure| Findings::failed(vec![failure.about(&card.name)]));
    Ok(verify::accept(
        findings.into_result("local", Spend::default()),
        card,
        &settings.strategy.judging,
        job.now,
    ))
}
