//! The command line: parse, call the app, show what happens.

mod agents;
mod args;
mod batch;
mod collections;
mod conversation;
mod doctor;
mod flags;
mod help;
mod hotels;
mod housekeeping;
mod indexing;
mod invocation;
mod judging;
mod mailing;
mod manual;
mod output;
mod output_file;
mod planning;
mod progress;
mod reading;
#[cfg(all(test, feature = "mcp", feature = "server"))]
mod released;
mod running;
mod serving;
mod setting_flags;
mod stored;
mod trips;
mod tuning;
mod verbose;
mod verifying;

use std::process::ExitCode;

use args::{Cli, Command};
use output::Output;

use crate::app::{App, AppError, Holding};
use crate::config::{Config, Environment};
use crate::engine::SavedCopies;
use crate::net;
use crate::store::Request;

/// The argument with which this binary starts itself to parse documents.
const PARSER_MODE: &str = "__parse";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    /// No evidence, or claims that do not hold.
    Unsupported = 3,
    Interrupted = 130,
}

/// Runs the `corrobora` command with this process's arguments.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == PARSER_MODE) {
        return net::parser::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let cli = invocation::parse(arguments).unwrap_or_else(|error| error.exit());
    let output = Output::new(&cli.common);
    // These take less time than starting threads for them would.
    let mut runtime = match cli.command {
        Command::Status { .. } | Command::List { .. } => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let exit = match runtime.enable_all().build() {
        Ok(runtime) => {
            let ran = runtime.block_on(run(cli, &output));
            // Whatever was written before a failure is whole, unless the writing itself failed.
            let published = output.publish();
            let exit =
                ran.and_then(|exit| published.map(|()| exit)).unwrap_or_else(|error| output.error(&error));
            // A name lookup that hangs must not keep the process alive.
            runtime.shutdown_background();
            exit
        }
        Err(error) => {
            output.tell(&format!("error: no threads could be started: {error}"));
            Exit::Failed
        }
    };
    ExitCode::from(exit as u8)
}

async fn run(cli: Cli, output: &Output) -> Result<Exit, AppError> {
    output.check(cli.command.makes_one_report())?;
    if cli.common.id.is_some() && matches!(cli.command, Command::Resume { .. } | Command::Retry { .. }) {
        return Err(AppError::Usage(
            "--id names a new mission, and this one keeps its id. `refresh` makes a new one".to_owned(),
        ));
    }
    // These must work whatever is wrong with the settings.
    match &cli.command {
        Command::Completions { shell } => manual::completions(*shell, output),
        Command::Man { folder } => manual::man_pages(folder.as_deref(), output),
        Command::Trust(asked) => housekeeping::trust(asked, output),
        _ => run_configured(cli, output).await,
    }
}

async fn run_configured(cli: Cli, output: &Output) -> Result<Exit, AppError> {
    let config = Config::resolve(cli.choices(), &Environment::of_process())?;
    if cli.common.verbose {
        verbose::start(config.secrets.clone(), output.events);
    }
    if let Some(notice) = &config.notice {
        output.tell(notice);
    }
    let confirmable = mailing::check(&config.settings);
    let app = &App::new(config, std::env::current_exe().ok(), Default::default())?;
    confirmable?;
    let new_id = cli.common.id;
    match cli.command {
        Command::Ask(ask) => match ask.batch.clone() {
            Some(file) => batch::run(app, &file, ask, new_id, output).await,
            None => planning::ask(app, ask, new_id, output).await,
        },
        Command::Lead(lead) => conversation::run(app, lead, new_id, output).await,
        Command::Market(market) => running::one(app, app.market(market.idea(), new_id), output).await,
        Command::Resume { mission, .. } => running::resume(app, &mission, output).await,
        Command::Retry { mission, question, sources, .. } => {
            running::retry(app, &mission, sources.with_text(question.as_slice()), output).await
        }
        Command::Refresh { mission, only_changes, below, .. } => {
            running::refresh(app, &mission, new_id, only_changes, below, output).await
        }
        Command::Hotels(hotels) => hotels::run(app, hotels, new_id, output).await,
        Command::Trip(trip) => trips::trip(app, trip, new_id, output).await,
        Command::Dining(asked) => trips::consult(app, asked.into(), new_id, output).await,
        Command::Visas(asked) => trips::consult(app, asked.into(), new_id, output).await,
        Command::Transit(asked) => trips::consult(app, asked.into(), new_id, output).await,
        Command::Agents { action } => agents::run(app, action, new_id, output).await,
        Command::Worker(worker) => agents::work(app, worker, output).await,
        #[cfg(feature = "server")]
        Command::Serve(serve) => serving::serve(app, serve, output).await,
        #[cfg(feature = "mcp")]
        Command::Mcp(defaults) => serving::mcp(app, defaults).await,
        Command::Eval(asked) => tuning::eval(app, asked, output).await,
        Command::Gepa(asked) => tuning::gepa(app, asked, output).await,
        Command::Dogfood { docs } => tuning::dogfood(app, docs, output).await,
        Command::Reviews { file, each, lang, columns } => {
            let app = &app.in_language(lang.as_deref())?;
            let file = columns.open(app, &file, Holding::Reviews).await?;
            if each {
                return hotels::each_review(app, &file, output);
            }
            running::one(app, app.reviews(file, new_id), output).await
        }
        Command::Prices { file, currency, lang, columns } => {
            let app = &app.in_language(lang.as_deref())?;
            let file = columns.open(app, &file, Holding::Prices).await?;
            running::one(app, app.prices(file, currency.as_deref(), new_id), output).await
        }
        Command::Email { mission, .. } => mailing::email(app, &mission, output).await,
        Command::Outbox { send, resend } => mailing::outbox(app, send, resend, output).await,
        Command::Read { targets } => reading::run(app, targets, output).await,
        Command::Verify { pairs: Some(file), .. } => judging::verify(app, &file, output).await,
        Command::Verify { target, docs, .. } => {
            verifying::run(app, &target.unwrap_or_default(), &docs, new_id, output).await
        }
        Command::Compare { pairs } => judging::compare(app, &pairs, output).await,
        Command::Models { action: args::ModelsAction::Fetch { english } } => {
            judging::fetch_models(app, english, output).await
        }
        Command::Collections { action } => collections::run(app, action, output).await,
        Command::Index(asked) => indexing::run(app, &asked, output).await,
        Command::Doctor { live: true, .. } => doctor::run_live(app, output).await,
        Command::Doctor { .. } => doctor::run(app, output).await,
        Command::List { state, limit } => stored::list(app, state, limit, output).await,
        Command::Status { mission } => stored::status(app, &mission, output).await,
        Command::Events { mission, after, follow } => {
            stored::events(app, &mission, after, follow, output).await
        }
        Command::Export { mission, revisions: true, .. } => stored::revisions(app, &mission, output).await,
        Command::Export { mission, source: Some(source), .. } => {
            stored::export_source(app, &mission, &source, output).await
        }
        Command::Export { mission, revision, .. } => stored::export(app, &mission, revision, output).await,
        Command::Pause { mission } => stored::stop(app, &mission, Request::Pause, output).await,
        Command::Cancel { mission } => stored::stop(app, &mission, Request::Cancel, output).await,
        Command::Delete { missions, saved_copies } => {
            let copies = if saved_copies { SavedCopies::Remove } else { SavedCopies::Keep };
            stored::delete(app, &missions, copies, output).await
        }
        Command::Forget(asked) => housekeeping::forget(app, asked, output).await,
        Command::Prune(asked) => housekeeping::prune(app, asked, output).await,
        Command::Completions { .. } | Command::Man { .. } | Command::Trust(_) => {
            unreachable!("`run` has taken these")
        }
    }
}
