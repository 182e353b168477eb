//! The commands that show or change stored missions.

use std::time::Duration;

use serde_json::json;

use super::{Exit, Output};
use crate::app::{App, AppError};
use crate::domain::{Event, EventKind, MissionId, State, shorten};
use crate::engine::{Deleted, EngineError, Revision, SavedCopies};
use crate::store::{Mission, Request};

const FOLLOW_EVERY: Duration = Duration::from_millis(200);

pub async fn list(
    app: &App,
    state: Option<State>,
    limit: Option<u32>,
    output: &Output,
) -> Result<Exit, AppError> {
    let missions = app.engine()?.list(state, limit).await?;
    if missions.is_empty() {
        output.remark("There are no such missions. To start one: corrobora --sample \"Why did Rome fall?\"");
    } else if output.is_json() {
        let lines = missions.iter().map(|mission| crate::render::json(mission).unwrap_or_default() + "\n");
        output.write(lines.collect::<String>().as_bytes())?;
    } else {
        let wide = missions.iter().map(|mission| mission.id.as_str().len()).max().unwrap_or(0).max(2);
        let rows = missions.iter().map(|Mission { id, state, percent, spend, created_at, title, .. }| {
            format!(
                "\n{id:<wide$}  {state:<16}  {percent:>3}%  {:>7}  {}  {}",
                spend.usd,
                created_at.date_naive(),
                shorten(title, 60)
            )
        });
        output.text(&format!(
            "{:<wide$}  {:<16}  DONE     COST  STARTED     QUESTION{}",
            "ID",
            "STATE",
            rows.collect::<String>()
        ))?;
    }
    Ok(Exit::Done)
}

pub async fn status(app: &App, id: &MissionId, output: &Output) -> Result<Exit, AppError> {
    let mission = app.engine()?.status(id).await?;
    repair_views(app, id, output).await?;
    output.record(&mission, || {
        let error = mission.error.as_ref();
        let rows = [
            ("mission", Some(mission.id.to_string())),
            ("question", Some(mission.title.clone())),
            ("state", Some(mission.state.to_string())),
            ("phase", Some(format!("{} ({}%)", mission.phase, mission.percent))),
            (
                "cost",
                Some(format!(
                    "{}, {} calls, {} tokens",
                    mission.spend.usd, mission.spend.calls, mission.spend.tokens
                )),
            ),
            (
                "summary",
                Some(mission.summary.clone()).filter(|summary| !summary.is_empty() && error.is_none()),
            ),
            ("error", error.map(|error| error.message.replace('\n', "\n          "))),
            ("remedy", error.and_then(|error| error.remedy.clone())),
            ("folder", Some(app.home().mission(&mission.id).display().to_string())),
            ("next", Some(mission.next_action.clone())),
        ];
        rows.into_iter()
            .filter_map(|(name, value)| Some(format!("{name:<9} {}", value?)))
            .collect::<Vec<_>>()
            .join("\n")
    })?;
    Ok(Exit::Done)
}

pub async fn repair_views(app: &App, id: &MissionId, output: &Output) -> Result<(), AppError> {
    match app.engine()?.repair_views(id).await {
        Ok(paths) => paths.iter().for_each(|path| {
            output.tell(&format!(
                "note: {} was missing, damaged or out of date, and was written again from the store.",
                path.display()
            ));
        }),
        Err(EngineError::Store(error)) if error.is_about_writing() => {
            output.tell(&format!("warning: {error}"))
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

pub async fn events(
    app: &App,
    id: &MissionId,
    mut after: u64,
    follow: bool,
    output: &Output,
) -> Result<Exit, AppError> {
    app.engine()?.status(id).await?;
    loop {
        let (events, more) = match app.engine()?.events_after(id, after).await {
            // It was deleted while being followed, and its own final event with it.
            Err(EngineError::Unknown(mission)) => {
                let kind = EventKind::Final {
                    state: State::Cancelled,
                    status: None,
                    next_action: "corrobora list".to_owned(),
                };
                (vec![Event { mission, seq: after + 1, at: chrono::Utc::now(), kind }], false)
            }
            other => other?,
        };
        events.iter().try_for_each(|event| output.json(event))?;
        output.publish()?;
        after = events.last().map_or(after, |event| event.seq);
        if !(follow && more) {
            return Ok(Exit::Done);
        }
        tokio::time::sleep(FOLLOW_EVERY).await;
    }
}

pub async fn revisions(app: &App, id: &MissionId, output: &Output) -> Result<Exit, AppError> {
    let revisions = app.engine()?.revisions(id).await?;
    if revisions.is_empty() {
        output.remark(&format!("Mission {id} has no report yet."));
    }
    for listed in &revisions {
        let Revision { revision, question, summary, .. } = listed;
        output
            .record(listed, || format!("{revision}  {}  {}", shorten(question, 60), shorten(summary, 100)))?;
    }
    Ok(Exit::Done)
}

pub async fn export_source(
    app: &App,
    id: &MissionId,
    source: &str,
    output: &Output,
) -> Result<Exit, AppError> {
    let missing = || {
        AppError::Usage(format!("mission {id} has no source {source:?}. Its report as JSON lists their ids"))
    };
    let source = app.source(id, source).await?.ok_or_else(missing)?;
    let record = json!({"id": source.id(), "uri": source.uri(), "text": source.text()});
    output.record(&record, || source.text().to_owned()).map(|()| Exit::Done)
}

pub async fn export(
    app: &App,
    id: &MissionId,
    revision: Option<usize>,
    output: &Output,
) -> Result<Exit, AppError> {
    let (report, sources) = app.engine()?.revision(id, revision).await?;
    if revision.is_none() && app.engine()?.status(id).await?.state != State::Completed {
        output.tell("note: this is the report from before the mission was retried.");
    }
    repair_views(app, id, output).await?;
    output.report(&report, &sources).map(|()| Exit::Done)
}

pub async fn stop(app: &App, id: &MissionId, request: Request, output: &Output) -> Result<Exit, AppError> {
    let (mission, unreached) = app.stop(id, request).await?;
    warn_of_jobs(unreached, output);
    output.record(&mission, || {
        format!("Mission {} is {}. Next: {}", mission.id, mission.state, mission.next_action)
    })?;
    Ok(Exit::Done)
}

fn warn_of_jobs(unreached: Option<crate::domain::Failure>, output: &Output) {
    unreached.into_iter().for_each(|failure| {
        output.tell(&format!("warning: its jobs on workers may still run: {}", failure.with_remedy()))
    });
}

/// Deletes none unless all are known.
pub async fn delete(
    app: &App,
    ids: &[MissionId],
    copies: SavedCopies,
    output: &Output,
) -> Result<Exit, AppError> {
    for id in ids {
        app.engine()?.known_id(id).await?;
    }
    for id in ids {
        let (deleted, unreached) = app.delete(id, copies).await?;
        warn_of_jobs(unreached, output);
        let mut record = json!(deleted);
        record["deleted"] = true.into();
        output.record(&record, || what_is_left(&deleted))?;
    }
    Ok(Exit::Done)
}

fn what_is_left(deleted: &Deleted) -> String {
    let mut text = format!("Deleted mission {}.", deleted.id);
    for folder in &deleted.indexed_folders {
        text += &format!(
            "\nThe index of {0} is shared, and stays. To remove it: corrobora forget {0:?}",
            folder.display()
        );
    }
    for copy in &deleted.saved_copies {
        text +=
            &format!("\nIts report stays as {}. `delete --saved-copies` removes those too.", copy.display());
    }
    text
}
