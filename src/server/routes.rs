//! The API's handlers, and the types that they take and give.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json::Json;
use super::{Problem, Shared};
use crate::app::{self, Action, AppError, Format};
use crate::domain::{self, MissionId, SourceEntry};
use crate::engine::{Revision, SavedCopies};
use crate::render;
use crate::store::Mission;

/// In the JSON of one request. A file that is sent is one.
const MOST_VALUES: usize = 100_000;
const UPLOAD_TIME: Duration = Duration::from_secs(120);
/// A report's own page has styles and no script. It is opened as a stranger to this server.
const REPORT_POLICY: &str =
    "sandbox allow-popups; default-src 'none'; img-src data:; style-src 'unsafe-inline'";

type Server = State<Arc<Shared>>;
type Named<T = MissionId> = Result<Path<T>, PathRejection>;
type Asked<T> = Result<Query<T>, QueryRejection>;

#[derive(Serialize, JsonSchema)]
pub struct Started {
    id: MissionId,
}

#[derive(Serialize, JsonSchema)]
pub struct Setup {
    version: &'static str,
    /// The folders that were granted.
    docs: Vec<std::path::PathBuf>,
    /// Whether the web is searched when a request names no source.
    web: bool,
    sample: bool,
    model: Option<String>,
    /// The most that a request's body may hold.
    most_bytes: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct StoredSource {
    #[serde(flatten)]
    entry: SourceEntry,
    /// A quote's `start` and `end` are UTF-8 byte offsets into it.
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Pane {
    /// The report so far, with all text escaped. Its markup may change in any release.
    html: String,
    lang: domain::Lang,
    is_whole: bool,
    /// How many claims have each verdict. Of an audit, those of the audited text.
    verdicts: std::collections::BTreeMap<&'static str, usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words that a mission's title or report must have.
    q: Option<String>,
    state: Option<domain::State>,
    /// By default 100.
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Form {
    /// json, which is the default, md, html, docx, csv, xlsx, bibtex or bundle.
    format: Option<String>,
    /// An earlier report of the mission, by its number. By default the newest.
    revision: Option<usize>,
    /// Leaves out of html the text that surrounds each quote in its source.
    quotes_only: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Deletion {
    /// Also removes the mission's reports under `research/`.
    saved_copies: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Since {
    /// Only events numbered above this. The header Last-Event-ID does the same.
    after: Option<u64>,
}

pub async fn setup(State(server): Server) -> Json<Setup> {
    let (usual, model) =
        (&server.desk.usual, server.desk.app.config().settings.model().map(|model| model.label));
    let docs = usual.docs.clone().unwrap_or_default();
    Json(Setup {
        version: env!("CARGO_PKG_VERSION"),
        web: usual.web == Some(true) || (docs.is_empty() && !usual.sample),
        docs,
        sample: usual.sample,
        model,
        most_bytes: server.most_bytes,
    })
}

pub async fn submit(State(server): Server, headers: HeaderMap, body: Body) -> Result<Response, Problem> {
    let too_large = || {
        Problem(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a request may hold {} MB. Send less, or raise --max-upload-mb", server.most_bytes >> 20),
        )
    };
    let read = tokio::time::timeout(UPLOAD_TIME, axum::body::to_bytes(body, server.most_bytes)).await;
    let bytes = read
        .map_err(|_| Problem(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive".to_owned()))?
        .map_err(|_| too_large())?;
    // JSON is UTF-8. A body with a byte order mark, as Windows writes them, is taken at its word.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Problem::wrong("the body must be JSON in UTF-8".to_owned()));
    }
    crate::read::check_size(&text, MOST_VALUES)
        .map_err(|problem| Problem::wrong(format!("the body will not do: {problem}")))?;
    let mut request: Map<String, Value> = serde_json::from_str(&text)
        .map_err(|error| Problem::wrong(format!("the body must be a JSON object ({error})")))?;
    request.extend(
        headers
            .get("idempotency-key")
            .map(|key| ("idempotency_key".to_owned(), String::from_utf8_lossy(key.as_bytes()).into())),
    );
    let id = server.desk.submit(request).await?;
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, format!("/api/missions/{id}"))], Json(Started { id }))
        .into_response())
}

pub async fn list(State(server): Server, search: Asked<Search>) -> Result<Json<Vec<Mission>>, Problem> {
    let Search { q, state, limit } = search?.0;
    Ok(Json(server.desk.app.library(&q.unwrap_or_default(), state, limit.unwrap_or(100)).await?))
}

pub async fn status(State(server): Server, id: Named) -> Result<Json<Mission>, Problem> {
    Ok(Json(server.desk.app.engine()?.status(&id?.0).await?))
}

pub async fn act(
    State(server): Server,
    named: Named<(MissionId, Action)>,
    body: axum::body::Body,
) -> Result<Json<Mission>, Problem> {
    let (id, action) = named?.0;
    let body = tokio::time::timeout(UPLOAD_TIME, axum::body::to_bytes(body, 64)).await;
    if !matches!(body, Ok(Ok(bytes)) if matches!(bytes.trim_ascii(), b"" | b"{}")) {
        return Err(Problem::wrong(
            "an action takes no body. To ask with other settings, start a mission with `from`",
        ));
    }
    Ok(Json(server.desk.act(id, action).await?))
}

pub async fn revisions(State(server): Server, id: Named) -> Result<Json<Vec<Revision>>, Problem> {
    Ok(Json(server.desk.app.engine()?.revisions(&id?.0).await?))
}

pub async fn delete(
    State(server): Server,
    id: Named,
    deletion: Asked<Deletion>,
) -> Result<StatusCode, Problem> {
    let copies = if deletion?.0.saved_copies == Some(true) { SavedCopies::Remove } else { SavedCopies::Keep };
    server.desk.app.delete(&id?.0, copies).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn report(State(server): Server, id: Named, form: Asked<Form>) -> Result<Response, Problem> {
    let form = form?.0;
    let asked = form.format.unwrap_or("json".to_owned()).to_lowercase().replace("markdown", "md");
    let known = Format::ALL.into_iter().find(|(_, name, extension, _)| asked == *name || asked == *extension);
    let (mut format, _, extension, kind) = known.ok_or_else(|| {
        Problem::wrong(format!("the formats are {}", Format::ALL.map(|format| format.1).join(", ")))
    })?;
    if format == Format::Html && form.quotes_only == Some(true) {
        format = Format::HtmlQuotesOnly;
    } else if format == Format::Bundle && form.quotes_only == Some(true) {
        return Err(Problem::wrong(
            "a bundle holds its sources whole, so quotes_only cannot be used with it",
        ));
    }
    let app = &server.desk.app;
    let (mut report, mut sources) = app.engine()?.revision(&id?.0, form.revision).await?;
    // A document that is passed on should not tell where the server keeps its files. A program needs each
    // source's path in the JSON, to name it in a later request.
    let paths = app.server_paths(&report).await?;
    paths.hide_in_gaps(&mut report);
    if format != Format::Json {
        paths.hide_in_sources(&mut report, &mut sources);
    }
    let name = format!("inline; filename=\"{}.{extension}\"", report.id);
    let bytes = tokio::task::spawn_blocking(move || app::rendered(&report, &sources, format))
        .await
        .unwrap_or_else(|error| Err(error.into()));
    let bytes = bytes.map_err(|source| AppError::Output { target: "the report".to_owned(), source })?;
    Ok((
        [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_DISPOSITION, &name),
            (header::CONTENT_SECURITY_POLICY, REPORT_POLICY),
        ],
        bytes,
    )
        .into_response())
}

pub async fn pane(State(server): Server, id: Named) -> Result<Json<Pane>, Problem> {
    let (mut report, sources, is_whole) = server.desk.app.so_far(&id?.0).await?;
    server.desk.app.server_paths(&report).await?.hide_in_gaps(&mut report);
    let audited = report
        .sections
        .iter()
        .filter(|section| section.kind == domain::SectionKind::Annotated)
        .flat_map(|section| &section.claims);
    let counted: Vec<_> =
        if audited.clone().next().is_some() { audited.collect() } else { report.claims().collect() };
    let mut verdicts = std::collections::BTreeMap::new();
    counted.into_iter().for_each(|claim| *verdicts.entry(claim.verdict.name()).or_default() += 1);
    Ok(Json(Pane { verdicts, html: render::pane(&report, &sources, is_whole), lang: report.lang, is_whole }))
}

pub async fn source(
    State(server): Server,
    named: Named<(MissionId, String)>,
) -> Result<Json<StoredSource>, Problem> {
    let (id, source) = named?.0;
    let source = server
        .desk
        .app
        .source(&id, &source)
        .await?
        .ok_or_else(|| Problem::missing("the mission has no such source"))?;
    Ok(Json(StoredSource { entry: SourceEntry::from(&*source), text: source.text().to_owned() }))
}

pub async fn events(
    State(server): Server,
    id: Named,
    since: Asked<Since>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let number =
        |value: &axum::http::HeaderValue| value.to_str().ok().and_then(|text| text.trim().parse().ok());
    let last = headers
        .get("last-event-id")
        .filter(|value| !value.is_empty())
        .map(|value| number(value).ok_or_else(|| Problem::wrong("Last-Event-ID must be an event's number")));
    let (after, engine) =
        (last.transpose()?.or(since?.0.after).unwrap_or_default(), server.desk.app.engine()?);
    let mission = engine.status(&id?.0).await?;
    // This tells a browser's EventSource not to connect again.
    if !mission.state.is_active() && engine.events_after(&mission.id, after).await?.0.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let each = |event: Arc<domain::Event>| {
        Ok::<_, Infallible>(
            sse::Event::default().id(event.seq.to_string()).data(render::json(&*event).unwrap_or_default()),
        )
    };
    Ok(Sse::new(server.desk.watch(mission.id, after).map(each))
        .keep_alive(KeepAlive::default())
        .into_response())
}
