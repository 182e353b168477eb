//! The commands that run a mission, and how its end is told.

use serde_json::json;

use super::progress::{Progress, interrupt};
use super::{Exit, Output, mailing, stored};
use crate::app::{App, AppError, Question};
use crate::domain::{MissionId, Money, Report, ReportStatus, State};
use crate::engine::{Ended, Owned};

/// Runs the mission that `take` gives, and prints its report.
pub async fn one(
    app: &App,
    take: impl Future<Output = Result<Owned, AppError>>,
    output: &Output,
) -> Result<Exit, AppError> {
    let ended = watched(app, take, output, true).await?;
    mailing::send(app, &ended, &[], finish(app, &ended, output)?, output).await
}

/// As [`one`], and says where the report before it is.
pub async fn retry(app: &App, id: &MissionId, changes: Question, output: &Output) -> Result<Exit, AppError> {
    let exit = one(app, app.retry(id, changes), output).await?;
    if app.engine()?.revisions(id).await?.len() > 1 {
        output.remark(&format!("Its earlier reports are kept: corrobora export {id} --revisions"));
    }
    Ok(exit)
}

/// Resuming what is complete just prints its report, so a script need not know which it is.
pub async fn resume(app: &App, id: &MissionId, output: &Output) -> Result<Exit, AppError> {
    stored::repair_views(app, id, output).await?;
    if app.engine()?.status(id).await?.state != State::Completed {
        return one(app, app.resume(id), output).await;
    }
    output.remark(&format!("Mission {id} is complete already."));
    let ended = app.engine()?.ended(id).await?;
    let exit = conclude(&ended, output)?;
    if ended.report.as_ref().is_some_and(|(report, _)| is_unchanged(report)) {
        Ok(exit)
    } else {
        mailing::send(app, &ended, &[], exit, output).await
    }
}

pub async fn refresh(
    app: &App,
    id: &MissionId,
    new_id: Option<MissionId>,
    only_changes: bool,
    below: Option<String>,
    output: &Output,
) -> Result<Exit, AppError> {
    let currency = app.engine()?.task(id).await?.input["stay"]["currency"].as_str().map(str::to_owned);
    let read = |text: String| match Money::read(&text, currency.as_deref())? {
        limit if Some(&limit.currency) == currency.as_ref() => Ok(limit),
        _ => Err(currency.as_ref().map_or("it is for missions about hotels".to_owned(), |own| {
            format!("give it in {own}, as the mission's prices are")
        })),
    };
    let limit = below
        .map(read)
        .transpose()
        .map_err(|problem: String| AppError::Usage(format!("--below: {problem}")))?;
    let ended = watched(app, app.refresh(id, new_id), output, !only_changes).await?;
    let Some((report, _)) = &ended.report else { return finish(app, &ended, output) };
    let alerts = match &limit {
        Some(limit) => app.price_alerts(report, limit).await?,
        None => Vec::new(),
    };
    alerts.iter().for_each(|alert| output.tell(alert));
    match alerts.is_empty() && is_unchanged(report) {
        true if only_changes => Ok(Exit::Done),
        true => finish(app, &ended, output),
        false => mailing::send(app, &ended, &alerts, finish(app, &ended, output)?, output).await,
    }
}

fn is_unchanged(report: &Report) -> bool {
    ["new", "gone", "altered"].iter().all(|count| report.data["changes"][count] == 0)
}

pub async fn watched(
    app: &App,
    take: impl Future<Output = Result<Owned, AppError>>,
    output: &Output,
    narrate: bool,
) -> Result<Ended, AppError> {
    let (engine, interrupt) = (app.engine()?, interrupt());
    let work = async { Ok(engine.run(take.await?, &interrupt).await?) };
    Progress::new(output, app, narrate)?.during(work).await
}

pub fn finish(app: &App, ended: &Ended, output: &Output) -> Result<Exit, AppError> {
    let mission = &ended.mission;
    let exit = conclude(ended, output)
        .inspect_err(|_| output.tell(&format!("The report is kept. Next: {}", mission.next_action)))?;
    if let Some((Report { spend, .. }, _)) =
        ended.report.as_ref().filter(|(report, _)| report.spend.usd.0 > 0)
    {
        output.remark(&format!("Cost: {}, for {} calls and {} tokens", spend.usd, spend.calls, spend.tokens));
    }
    let saved = mission.saved_as.as_ref().map(|name| app.home().research(name));
    if let Some(path) = saved.filter(|path| ended.report.is_some() && path.exists()) {
        output.remark(&format!("Saved as {}", path.display()));
    }
    Ok(exit)
}

/// Prints the report, or why there is none and what to do.
pub fn conclude(ended: &Ended, output: &Output) -> Result<Exit, AppError> {
    let Ended { mission, report, warning } = ended;
    let (id, next) = (&mission.id, &mission.next_action);
    warning.iter().for_each(|error| {
        output.tell(&format!("warning: {error}. `corrobora status {id}` writes the mission's files again."))
    });
    if let Some((report, sources)) = report {
        output.report(report, sources)?;
        return Ok(if report.status == ReportStatus::NoEvidence { Exit::Unsupported } else { Exit::Done });
    }
    let error = mission.error.as_ref();
    if output.is_json() {
        output.json(&json!({
            "id": id,
            "question": mission.title,
            "status": mission.state,
            "error": error.map(|error| &error.message), "cause": error.map(|error| error.cause),
            "remedy": error.and_then(|error| error.remedy.as_ref()),
            "next_action": next,
        }))?;
    }
    let why = error.map(|error| {
        format!(
            "error: {}\n{}",
            error.message,
            error.remedy.iter().map(|r| format!("{r}\n")).collect::<String>()
        )
    });
    output.tell(&format!("{}Mission {id} is {}. Next: {next}", why.unwrap_or_default(), mission.state));
    Ok(if mission.state == State::Paused { Exit::Interrupted } else { Exit::Failed })
}
