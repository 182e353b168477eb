//! The commands about specialists and their workers, and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::flags::Research;
use super::output::Output;
use super::{Exit, progress, running};
use crate::app::{App, AppError, Listed, input};
use crate::config::Choice;
use crate::domain::{Cause, MissionId, shorten};
use crate::engine;

const RECONNECT_EVERY: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Worker {
    /// dining, hotels, visas, transit, research or echo
    #[arg(long, required = true, value_name = "NAME,...", value_delimiter = ',')]
    agent: Vec<String>,
    /// Jobs of each agent to run at once [default: 4]
    #[arg(long, value_name = "N")]
    concurrency: Option<String>,
    /// After this long with no sign of life, a job is given to another worker
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = lease)]
    lease: Duration,
    /// The latency budget of one job, such as 15s
    #[arg(long = "job-time", visible_alias = "time", value_name = "TIME")]
    time: Option<String>,
    /// The only kinds of call that it may make, such as places,page
    #[arg(long, value_name = "TOOL,...")]
    tools: Option<String>,
    /// Its model's system prompt
    #[arg(long, value_name = "TEXT")]
    prompt: Option<String>,
    /// Also tell this address of each result, signed with CORROBORA_CALLBACK_SECRET
    #[arg(long, value_name = "URL")]
    callback: Option<String>,
    #[command(flatten)]
    pub research: Research,
}

impl Worker {
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        let own = [
            ("concurrency", self.concurrency.as_ref()),
            ("time", self.time.as_ref()),
            ("tools", self.tools.as_ref()),
            ("prompt", self.prompt.as_ref()),
            ("model", self.research.model.value("model")),
            ("temperature", self.research.model.value("temperature")),
        ];
        let own = own.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let profiles = own.flat_map(|(key, value)| {
            self.agent.iter().map(move |agent| Choice::flag(&format!("agents.{agent}.{key}"), value))
        });
        profiles.chain(self.callback.iter().map(|url| Choice::flag("endpoints.callback", url)))
    }
}

fn lease(value: &str) -> Result<Duration, String> {
    let lease = crate::config::duration(value)?;
    if !(1..=86_400).contains(&lease.as_secs()) {
        return Err("it must be between 1s and 1d".to_owned());
    }
    Ok(lease)
}

#[derive(Subcommand)]
pub enum Action {
    /// Show an agent's input and output schemas
    Show { name: String },
    /// Send one job, and wait for its result
    Run {
        name: String,
        /// The payload, as JSON or TOML; - is standard input
        #[arg(long, value_name = "FILE")]
        input: PathBuf,
        #[command(flatten)]
        research: Box<Research>,
    },
    /// List the jobs that kept failing, or did not parse
    Dead { name: String },
    /// Queue dead jobs again: those named, or all
    Replay {
        name: String,
        #[arg(value_name = "JOB")]
        jobs: Vec<String>,
    },
}

pub async fn work(app: &App, asked: Worker, output: &Output) -> Result<Exit, AppError> {
    let drain = progress::interrupt();
    let (notify, mut notices) = tokio::sync::mpsc::unbounded_channel();
    let mut workers = Vec::new();
    for agent in &asked.agent {
        let joining = join_once_reachable(app, agent, asked.lease, &notify, output);
        let Some(worker) = drain.run_until_cancelled(joining).await.transpose()? else {
            return Ok(Exit::Done);
        };
        output.remark(&format!("Taking {agent} jobs, {} at a time.", worker.concurrency));
        workers.push(worker.run(drain.clone()));
    }
    drop(notify);
    let show = async {
        while let Some(notice) = notices.recv().await {
            output.tell(&notice);
        }
    };
    let draining = async {
        drain.cancelled().await;
        output.remark("Finishing the jobs under way. A second signal leaves them to other workers.");
    };
    tokio::join!(join_all(workers), show, draining);
    Ok(Exit::Done)
}

/// A worker is often started beside its Redis, and may be up first. A wrong password or address form still ends it.
async fn join_once_reachable(
    app: &App,
    agent: &str,
    lease: Duration,
    notify: &UnboundedSender<String>,
    output: &Output,
) -> Result<engine::Worker, AppError> {
    let mut has_told = false;
    loop {
        match app.worker(agent, lease, notify.clone()).await {
            Err(AppError::Outside(failure)) if failure.cause == Cause::Unreachable => {
                if !has_told {
                    output.tell(&format!("{} Waiting for it.", failure.with_remedy()));
                    has_told = true;
                }
                tokio::time::sleep(RECONNECT_EVERY).await;
            }
            joined => return joined,
        }
    }
}

pub async fn run(
    app: &App,
    action: Option<Action>,
    id: Option<MissionId>,
    output: &Output,
) -> Result<Exit, AppError> {
    match action {
        None => app.agents().await?.iter().try_for_each(|agent| output.record(agent, || described(agent)))?,
        Some(Action::Show { name }) => {
            let card = app.card(&name).await?;
            output.record(&card, || format!("{:#}", json!(card)))?;
        }
        Some(Action::Run { name, input, .. }) => {
            let payload = crate::read::structured(&input::read(&input)?)
                .map_err(|problem| AppError::Usage(format!("{}: {problem}", input.display())))?;
            return send(&app.sending_file_text(), &name, payload, id, output).await;
        }
        Some(Action::Dead { name }) => {
            let letters = app.dead_letters(&name).await?;
            letters.iter().try_for_each(|letter| {
                output.record(letter, || {
                    format!(
                        "{}  {}",
                        letter.job_id.as_ref().unwrap_or(&letter.entry),
                        shorten(&letter.reason, 300)
                    )
                })
            })?;
            output.remark(&format!("Dead letters of {name}: {}.", letters.len()));
        }
        Some(Action::Replay { name, jobs }) => {
            let count = app.replay(&name, &jobs).await?;
            output.record(&json!({"replayed": count}), || format!("Queued again: {count}."))?;
        }
    }
    Ok(Exit::Done)
}

/// As JSON it prints the job's result, and otherwise a report.
async fn send(
    app: &App,
    agent: &str,
    payload: Value,
    id: Option<MissionId>,
    output: &Output,
) -> Result<Exit, AppError> {
    let ended = running::watched(app, app.consult(agent, payload, id), output, true).await?;
    let Some((report, _)) = ended.report.as_ref().filter(|_| output.is_json()) else {
        return running::finish(app, &ended, output);
    };
    let mut result = report.data.clone();
    for (name, value) in [
        ("id", json!(report.id)),
        ("summary", json!(report.summary)),
        ("sections", json!(report.sections)),
        ("sources", json!(report.sources)),
        ("spend", json!(report.spend)),
    ] {
        result[name] = value;
    }
    output.json(&result).map(|()| Exit::Done)
}

fn described(Listed { card, load }: &Listed) -> String {
    let members = |schema: &Value| {
        let is_needed =
            |name: &str| schema["required"].as_array().is_some_and(|needed| needed.contains(&name.into()));
        let names = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| format!("{name}{}", if is_needed(name) { "" } else { "?" }));
        names.collect::<Vec<_>>().join(", ")
    };
    let load = load.as_ref().map(|load| {
        let workers = if load.workers == 0 {
            "no live worker".to_owned()
        } else {
            format!("live workers: {}", load.workers)
        };
        format!("\n  {workers}; jobs: {} waiting, {} running, {} dead", load.waiting, load.running, load.dead)
    });
    format!(
        "{}: {}\n  in:  {}\n  out: {}{}",
        card.name,
        card.description,
        members(&card.input),
        members(&card.output),
        load.unwrap_or_default()
    )
}
