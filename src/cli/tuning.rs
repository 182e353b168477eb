//! `eval`, `gepa` and `dogfood`, and their flags.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::Exit;
use super::flags::Research;
use super::output::Output;
use super::progress::{interrupt, while_downloading};
use crate::app::{App, AppError, input};
use crate::tune::{Set, dogfood, eval, gepa};

#[derive(Args)]
pub struct Tasks {
    /// Your own tasks: a folder with questions.jsonl and corpus.jsonl, or a spreadsheet of questions and answers
    #[arg(long, value_name = "PATH")]
    set: Option<PathBuf>,
    /// What the questions are asked of
    #[arg(long, value_name = "PATH", conflicts_with = "web")]
    docs: Vec<PathBuf>,
    /// Ask them of the web
    #[arg(long)]
    web: bool,
    #[command(flatten)]
    pub research: Research,
}

impl From<Tasks> for Set {
    fn from(Tasks { set, docs, web, .. }: Tasks) -> Self {
        Self { path: set, docs, web }
    }
}

#[derive(Args)]
pub struct Eval {
    /// How often to run each task
    #[arg(long, value_name = "N", default_value_t = 1, alias = "runs", value_parser = clap::value_parser!(u16).range(1..=1_000))]
    eval_runs: u16,
    /// An earlier run's JSON. A task that now passes less often fails this run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// rules, model for the configured one, or a model's name such as ollama:qwen3
    #[arg(long, value_name = "NAME", default_value = "rules")]
    grader: String,
    #[command(flatten)]
    pub tasks: Tasks,
}

#[derive(Args)]
pub struct Gepa {
    #[command(subcommand)]
    pub action: Option<Action>,
    /// The most evaluations, each being one strategy on one task
    #[arg(long = "max-evaluations", visible_alias = "budget", value_name = "N", default_value_t = 16_000)]
    budget: usize,
    /// The most rounds of children
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u16).range(1..))]
    generations: u16,
    /// Children in a generation, and the most candidates kept as parents
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    pool: u16,
    /// The same seed gives the same run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The model that rewrites texts, or none [default: the configured one]
    #[arg(long, value_name = "NAME")]
    reflect: Option<String>,
    /// Search at random instead, for comparison
    #[arg(long)]
    random: bool,
    #[command(flatten)]
    pub tasks: Tasks,
}

#[derive(Subcommand)]
pub enum Action {
    /// Install a strategy file, under a new version
    Apply { file: PathBuf },
    /// Go back to the strategy before
    Rollback,
}

pub async fn eval(app: &App, asked: Eval, output: &Output) -> Result<Exit, AppError> {
    let wrong = |problem| AppError::Usage(format!("--baseline: {problem}"));
    let baseline =
        asked.baseline.map(|path| eval::Results::read(&input::read(&path)?).map_err(wrong)).transpose()?;
    let progress = |done: usize, all: usize| {
        if all > 20 && done * 10 / all > (done - 1) * 10 / all {
            output.remark(&format!("{done} of {all} tasks"));
        }
    };
    let (set, stop) = (asked.tasks.into(), interrupt());
    let work =
        stop.run_until_cancelled(eval::run(app, &set, asked.eval_runs.into(), &asked.grader, &progress));
    let Some(mut results) = while_downloading(app, output, work).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    let compared = baseline.map_or(Ok(()), |baseline| results.compare(&baseline));
    results.notices.iter().for_each(|notice| output.tell(notice));
    output.record(&results, || results.table())?;
    compared.map_err(wrong).map(|()| if results.regressions.is_empty() { Exit::Done } else { Exit::Failed })
}

pub async fn gepa(app: &App, asked: Gepa, output: &Output) -> Result<Exit, AppError> {
    let Gepa { action, budget, generations, pool, seed, reflect, random, tasks } = asked;
    if let Some(action) = action {
        let version = match action {
            Action::Apply { file } => gepa::apply(app, &file)?,
            Action::Rollback => gepa::rollback(app)?,
        };
        return output
            .record(&json!({"version": version}), || format!("New missions use strategy {version}."))
            .map(|()| Exit::Done);
    }
    let options = gepa::Options {
        set: tasks.into(),
        seed,
        generations: generations.into(),
        pool: pool.into(),
        budget,
        reflect,
        is_random: random,
    };
    let show = |generation: &gepa::Generation| {
        let gepa::Generation { number, best, kept, evaluations } = generation;
        output.remark(&format!(
            "Generation {number}: the best has {:.1}%, {kept} kept, {evaluations} of {budget} evaluations",
            best.accuracy * 100.
        ));
    };
    let Some(summary) =
        while_downloading(app, output, interrupt().run_until_cancelled(gepa::run(app, &options, &show)))
            .await
            .transpose()?
    else {
        output.tell("Stopped. The same command carries on from here.");
        return Ok(Exit::Interrupted);
    };
    output.record(&summary, || summary.to_string()).map(|()| Exit::Done)
}

pub async fn dogfood(app: &App, docs: Vec<PathBuf>, output: &Output) -> Result<Exit, AppError> {
    let review = while_downloading(app, output, dogfood::run(app, docs)).await?;
    output.record(&review, || review.to_string()).map(|()| Exit::Done)
}
