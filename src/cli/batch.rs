//! Many questions from one file, run side by side and answered in order.

use std::path::{Path, PathBuf};

use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::args::Ask;
use super::progress::{Progress, interrupt};
use super::{Exit, Output, running};
use crate::app::{App, AppError, Holding, QUESTION_COLUMN, Question};
use crate::domain::{MissionId, State, folded, shorten};
use crate::engine::{Ended, EngineError};
use crate::read::sheet::{self, Row};
use crate::read::{check_members, records};

/// Those that a line would most likely be thought to take.
const SETTINGS: [&str; 5] = ["depth", "model", "max_cost", "include_domains", "exclude_domains"];

/// Other members, such as a line's own id or its expected answers, are ignored.
#[derive(Default, Deserialize)]
struct Entry {
    question: String,
    docs: Option<OneOrMany<PathBuf>>,
    #[serde(alias = "url")]
    urls: Option<OneOrMany<String>>,
    web: Option<bool>,
    history: Option<OneOrMany<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

fn listed<T>(given: Option<OneOrMany<T>>) -> Vec<T> {
    match given {
        Some(OneOrMany::One(item)) => vec![item],
        Some(OneOrMany::Many(items)) => items,
        None => Vec::new(),
    }
}

/// With `--id`, the missions are named `ID-1`, `ID-2` and so on, and the same command resumes them.
pub async fn run(
    app: &App,
    file: &Path,
    ask: Ask,
    name: Option<MissionId>,
    output: &Output,
) -> Result<Exit, AppError> {
    let entries = entries(&app.open_sheet(file, Holding::Questions).await?.text);
    if entries.is_empty() {
        return Err(AppError::Usage(format!("{} has no questions. Put one on each line", file.display())));
    }
    let (interrupt, total) = (interrupt(), entries.len());
    let each = async |((line, entry), number): ((usize, Result<Entry, String>), usize)| {
        let outcome = async {
            let entry = entry.map_err(AppError::Usage)?;
            let mut question = ask.sources.with_text(&[entry.question]);
            question.docs.extend(listed(entry.docs));
            question.urls.extend(listed(entry.urls));
            question.history = listed(entry.history);
            question.web = entry.web.or(question.web);
            let id = name.as_ref().map(|name| format!("{name}-{number}").parse()).transpose();
            answer(app, question, id.map_err(|error| AppError::Usage(format!("--id: {error}")))?, &interrupt)
                .await
        };
        (line, outcome.await)
    };
    let started = stream::iter(entries.into_iter().zip(1..)).take_until(interrupt.cancelled());
    let mut outcomes = std::pin::pin!(started.map(each).buffered(ask.jobs.into()));
    let all = async {
        let mut exits = Vec::new();
        while let Some((line, outcome)) = outcomes.next().await {
            if !exits.is_empty() && !output.is_json() {
                output.text("")?;
            }
            exits.push(match outcome {
                Ok(ended) => {
                    super::mailing::send(app, &ended, &[], running::conclude(&ended, output)?, output).await?
                }
                Err(error) => {
                    output.refuse(&error, &format!("{}, line {line}: ", file.display()), &Value::Null)?
                }
            });
        }
        Ok::<_, AppError>(exits)
    };
    let exits = Progress::new(output, app, false)?.during(all).await?;
    if exits.len() < total {
        let advice = if name.is_some() {
            "The same command carries on."
        } else {
            "With --id, a batch can be resumed as a whole."
        };
        output.tell(&format!("{} of {total} questions were not started. {advice}", total - exits.len()));
        return Ok(Exit::Interrupted);
    }
    let worst_first = [Exit::Interrupted, Exit::Usage, Exit::Failed, Exit::Done];
    Ok(worst_first.into_iter().find(|exit| exits.contains(exit)).unwrap_or(Exit::Unsupported))
}

async fn answer(
    app: &App,
    question: Question,
    id: Option<MissionId>,
    interrupt: &CancellationToken,
) -> Result<Ended, AppError> {
    let (engine, title) = (app.engine()?, shorten(&question.text, usize::MAX));
    let owned = match app.ask(question, id).await {
        Err(AppError::Engine(EngineError::Exists(id))) => match engine.status(&id).await? {
            mission if mission.title != title => return Err(EngineError::Exists(id).into()),
            mission if mission.state == State::Completed => return Ok(engine.ended(&id).await?),
            _ => app.resume(&id).await?,
        },
        other => other?,
    };
    Ok(engine.run(owned, interrupt).await?)
}

/// Each entry with its line. A spreadsheet needs a header, unless it has only the questions.
fn entries(text: &str) -> Vec<(usize, Result<Entry, String>)> {
    let plain = |question| Entry { question, ..Entry::default() };
    let mut records = records(text);
    records.retain(|(_, record)| !matches!(record, Ok(Value::String(line)) if line.starts_with("sep=")));
    let is_name = |cell: &str| QUESTION_COLUMN.split(',').any(|name| name == folded(cell));
    let lines = records.iter().map_while(|(_, record)| record.as_ref().ok()?.as_str());
    // Titles may stand above the header, but no question does.
    let mut top = lines.take(sheet::MOST_TITLE_ROWS).take_while(|line| !line.ends_with('?'));
    if let Some(header) = top.position(|line| line.split([',', ';', '\t', '|']).any(is_name)) {
        let (line, record) = &records[header];
        let has_one_column = record.as_ref().is_ok_and(|names| names.as_str().is_some_and(is_name));
        if !has_one_column {
            let row = |Row { line, cells: [question] }| (line, Ok(plain(question)));
            return sheet::rows(text, [QUESTION_COLUMN]).map_or_else(
                |problem| vec![(*line, Err(problem))],
                |rows| rows.into_iter().map(row).collect(),
            );
        }
        records.drain(..=header);
    }
    let entry = |record| match record {
        Value::String(question) => Ok(plain(question)),
        other => {
            check_members(&other, &["question", "docs", "url", "urls", "web", "history"])?;
            if let Some(name) = SETTINGS.iter().find(|name| other.get(name).is_some()) {
                return Err(format!("`{name}` is set for the whole batch, by its flag"));
            }
            serde_json::from_value(other).map_err(|error| {
                format!("{error}. A line is like {{\"question\": \"...\", \"docs\": [\"folder\"]}}")
            })
        }
    };
    records.into_iter().map(|(line, record)| (line, record.and_then(entry))).collect()
}
