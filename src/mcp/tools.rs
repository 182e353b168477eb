//! The tools. The comments on their arguments are what a model reads.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{
    CallToolResult, ContentBlock, JsonObject, ProgressNotificationParam, Tool, ToolAnnotations,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Context, REPORTS};
use crate::app::{AppError, Format, MissionQueue, Read, rendered};
use crate::domain::{EventKind, MissionId, State};
use crate::store::Mission;

/// Clients commonly give up on a call after a minute.
const USUAL_WAIT: u64 = 45;
const LONGEST_WAIT: u64 = 600;
const PAGE_BYTES: usize = 20_000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Research {
    /// A question or a brief of up to 20,000 characters, in any language.
    question: String,
    /// Only make the plan, and return it as `plan`, to be shown to the user or edited.
    plan_only: Option<bool>,
    /// A plan to follow, as an earlier call returned it or edited.
    #[schemars(with = "Option<crate::domain::Brief>")]
    plan: Option<Value>,
    /// Files or folders to read, within those that the server was granted.
    docs: Option<Vec<String>>,
    /// Pages to read.
    urls: Option<Vec<String>>,
    /// Ids of earlier missions whose sources to use, for a follow-up question.
    from: Option<Vec<String>>,
    /// The name of a collection to read.
    collection: Option<String>,
    /// Further questions. The report is then a table with a row for each source.
    columns: Option<Vec<String>>,
    /// Search the web as well as the sources named above.
    web: Option<bool>,
    /// Read the built-in notes on coffee, quantum computing and the fall of Rome.
    sample: Option<bool>,
    /// Also search papers.
    scholar: Option<bool>,
    /// quick, standard or deep.
    depth: Option<String>,
    /// How long to wait for the report, by default 45. After that the id is returned, to be polled.
    #[serde(skip_serializing)]
    wait_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    /// A report in Markdown or HTML, with its links or numbered references.
    text: Option<String>,
    /// Instead, a mission whose quotes to check against their snapshots.
    id: Option<MissionId>,
    wait_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reading {
    /// A page's address, or a file in a granted folder. With `id`, the id of one of that mission's sources.
    target: String,
    id: Option<MissionId>,
    /// The byte at which to begin: a quote's `start`, or the last reply's `next_offset`.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Status {
    id: MissionId,
    /// How long to wait for the mission to end. By default 0.
    wait_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reporting {
    id: MissionId,
    /// md, which is the default; json, with each claim's verdict, quotes and source ids; or bibtex.
    format: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Collecting {
    /// The collection. Without it, all are listed.
    name: Option<String>,
    /// Files or folders that the server was granted, web addresses, or missions' ids. A new name makes a collection.
    add: Option<Vec<String>>,
    /// The ids or names of items to take out.
    remove: Option<Vec<String>>,
}

fn tool<T: JsonSchema>(name: &'static str, description: &'static str, only_reads: bool) -> Tool {
    let schema = schemars::schema_for!(T).as_object().cloned().unwrap_or_default();
    Tool::new(name, description, schema)
        .with_annotations(ToolAnnotations::new().read_only(only_reads).destructive(false))
}

pub fn all() -> Vec<Tool> {
    vec![
        tool::<Research>(
            "research",
            "Research a question, and get a report that cites stored sources and shows where they disagree. A long mission returns an id to poll.",
            false,
        ),
        tool::<Verify>("verify", "Check each sentence of a text against the sources that it cites.", false),
        tool::<Reading>(
            "read",
            "Get the main text of a page or file, or of a source that a mission stored.",
            true,
        ),
        tool::<Collecting>(
            "collections",
            "List the named sets of files, pages and reports, or show or change one.",
            false,
        )
        .with_annotations(ToolAnnotations::new().read_only(false).destructive(true)),
        tool::<Status>("status", "Tell where a mission stands.", true),
        tool::<Reporting>("report", "Get a completed mission's report.", true),
    ]
}

fn read_as<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, AppError> {
    serde_json::from_value(arguments.into())
        .map_err(|error| AppError::Usage(format!("the arguments are not valid: {error}")))
}

pub async fn call(
    desk: &Arc<MissionQueue>,
    name: &str,
    arguments: JsonObject,
    context: &Context,
) -> Result<CallToolResult, AppError> {
    match name {
        "research" => {
            let asked: Research = read_as(arguments)?;
            start(desk, json!(asked), asked.wait_seconds, context).await
        }
        "verify" => match read_as(arguments)? {
            Verify { text: Some(text), id: None, wait_seconds } => {
                let name = if text.trim_start().starts_with('<') { "text.html" } else { "text.md" };
                start(
                    desk,
                    json!({"kind": "audit", "report": {"name": name, "text": text}}),
                    wait_seconds,
                    context,
                )
                .await
            }
            Verify { text: None, id: Some(id), .. } => {
                Ok(CallToolResult::structured(json!(desk.app.recheck(&id).await?)))
            }
            _ => Err(AppError::Usage("give either text or id".to_owned())),
        },
        "read" => read(desk, read_as(arguments)?).await.map(CallToolResult::structured),
        "collections" => collect(desk, read_as(arguments)?).await.map(CallToolResult::structured),
        "status" => {
            let Status { id, wait_seconds } = read_as(arguments)?;
            standing(desk, &id, wait_seconds.unwrap_or_default(), context)
                .await
                .map(CallToolResult::structured)
        }
        "report" => {
            let Reporting { id, format } = read_as(arguments)?;
            Ok(CallToolResult::success(vec![ContentBlock::text(
                report(desk, &id, format.as_deref().unwrap_or("md")).await?,
            )]))
        }
        _ => Err(AppError::Usage(
            "the tools are research, verify, read, collections, status and report".to_owned(),
        )),
    }
}

async fn collect(
    desk: &MissionQueue,
    Collecting { name, add, remove }: Collecting,
) -> Result<Value, AppError> {
    let app = &desk.app;
    let Some(name) = name else {
        if add.is_some() || remove.is_some() {
            return Err(AppError::Usage("give the collection's name".to_owned()));
        }
        return Ok(json!({"collections": app.collections()?}));
    };
    if let Some(targets) = add {
        app.add_to_collection(&name, app.additions(&targets)?).await?;
    }
    if let Some(items) = remove {
        app.remove_from_collection(&name, &items).await?;
    }
    Ok(json!(app.read_collection(&name).await?))
}

async fn start(
    desk: &Arc<MissionQueue>,
    request: Value,
    wait: Option<u64>,
    context: &Context,
) -> Result<CallToolResult, AppError> {
    let given = request.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let id = desk.submit(given.map(|(name, value)| (name.clone(), value.clone())).collect()).await?;
    let mut told = standing(desk, &id, wait.unwrap_or(USUAL_WAIT), context).await?;
    if told["state"] == State::Completed.name() {
        told["report"] = report(desk, &id, "md").await?.into();
        if request["plan_only"] == true {
            told["plan"] = desk.app.engine()?.report(&id).await?.0.data["plan"].take();
        }
    }
    Ok(if told["error"].is_null() {
        CallToolResult::structured(told)
    } else {
        CallToolResult::structured_error(told)
    })
}

/// Waits up to `seconds` for the mission to stop, telling the client of its progress.
async fn standing(
    desk: &Arc<MissionQueue>,
    id: &MissionId,
    seconds: u64,
    context: &Context,
) -> Result<Value, AppError> {
    let follow = async {
        let (mut events, mut told, mut doing) = (std::pin::pin!(desk.watch(id.clone(), 0)), 0, String::new());
        while let Some(event) = events.next().await {
            match (&event.kind, context.meta.get_progress_token()) {
                (EventKind::Narration { text, .. }, _) => doing.clone_from(text),
                // The protocol wants each figure to be above the last.
                (EventKind::Progress { percent, .. }, Some(token)) if *percent > told => {
                    told = *percent;
                    let _ = context
                        .peer
                        .notify_progress(
                            ProgressNotificationParam::new(token, told.into())
                                .with_total(100.)
                                .with_message(&doing),
                        )
                        .await;
                }
                _ => {}
            }
        }
    };
    context
        .ct
        .run_until_cancelled(tokio::time::timeout(Duration::from_secs(seconds.min(LONGEST_WAIT)), follow))
        .await;
    let mission = desk.app.engine()?.status(id).await?;
    let next = match mission.state {
        State::Completed => format!("Call report with this id, or read {REPORTS}{id}."),
        State::Queued | State::Running => {
            "Call status with this id and wait_seconds, until it is completed.".to_owned()
        }
        _ => format!("Tell the user, who can run: {}", mission.next_action),
    };
    Ok(json!(Mission { next_action: next, ..mission }))
}

async fn report(desk: &MissionQueue, id: &MissionId, name: &str) -> Result<String, AppError> {
    let known = Format::ALL.into_iter().find(|(format, own, ..)| {
        *own == name && matches!(format, Format::Markdown | Format::Json | Format::Bibtex)
    });
    let (format, ..) = known.ok_or(AppError::Usage("the formats are md, json and bibtex".to_owned()))?;
    let (report, sources) = desk.app.engine()?.report(id).await?;
    let bytes = rendered(&report, &sources, format)
        .map_err(|source| AppError::Output { target: "the report".to_owned(), source })?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

async fn read(desk: &MissionQueue, Reading { target, id, offset }: Reading) -> Result<Value, AppError> {
    let (uri, title, text) = if let Some(id) = id {
        let missing = || {
            AppError::Usage("the mission has no such source. Its report as json lists their ids".to_owned())
        };
        let source = desk.app.source(&id, &target).await?.ok_or_else(missing)?;
        (source.uri().to_owned(), Some(source.title().to_owned()), source.text().to_owned())
    } else {
        let target = if target.contains("://") {
            target
        } else {
            desk.app.granted_path(target.as_ref())?.display().to_string()
        };
        match std::pin::pin!(desk.app.read(vec![target])).next().await {
            Some(Read::Text { uri, title, text, .. }) => (uri, title, text),
            Some(Read::Failed { uri, error, remedy }) => {
                return Err(AppError::Usage(format!("{uri}: {error}. {}", remedy.unwrap_or_default())));
            }
            None => Default::default(),
        }
    };
    let start = text.floor_char_boundary(offset.unwrap_or_default());
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    Ok(
        json!({"uri": uri, "title": title, "text": text[start..end], "next_offset": (end < text.len()).then_some(end)}),
    )
}
