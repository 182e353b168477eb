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
use crate::domain::{self, MissionId};
use crate::engine::{Revision, SavedCopies};
use crate::render;
use crate::store::Mission;

/// In the JSON of one request. A file that is sent is one.
const MOST_VALUES: usize = 100_000;
const UPLOAD_TIME: Duration = Duration::from_secs(120);
/// A report's own page has styles and no script. It is opened as a stranger to this server.
const REPORT_POLICY: &str =
    "sandbox allow-popups; default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub(super) type Server = State<Arc<Shared>>;
pub(super) type Named<T = MissionId> = Result<Path<T>, PathRejection>;
pub(super) type Asked<T> = Result<Query<T>, QueryRejection>;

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
    /// Whether that model runs on another machine, which is then sent passages.
    model_is_remote: bool,
    /// The most that a request's body may hold.
    most_bytes: usize,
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
    /// json, which is the default, md, html, docx, pdf, csv, xlsx, bibtex or bundle.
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
    /// Words the narration for someone in a browser.
    plain: Option<bool>,
}

pub async fn setup(State(server): Server) -> Json<Setup> {
    let (usual, settings) = (&server.desk.usual, &server.desk.app.config().settings);
    let model = settings.model();
    let model_is_remote = model.as_ref().is_some_and(|model| {
        let service = crate::providers::Chat { model, dialect: Default::default() }.service();
        let url =
            model.url.clone().or_else(|| Some(service.endpoint(settings, domain::Lang::EN).ok()?.at("/")));
        // Ollama passes a model with "cloud" in its tag on to its own servers.
        model.name.contains("cloud") || !url.as_ref().is_some_and(crate::net::is_loopback)
    });
    let docs = usual.docs.clone().unwrap_or_default();
    Json(Setup {
        version: env!("CARGO_PKG_VERSION"),
        web: usual.web == Some(true) || (docs.is_empty() && !usual.sample),
        docs,
        sample: usual.sample,
        model: model.map(|model| model.label),
        model_is_remote,
        most_bytes: server.most_bytes,
    })
}

pub(super) async fn json_body(server: &Shared, body: Body) -> Result<Map<String, Value>, Problem> {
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
    serde_json::from_str(&text)
        .map_err(|error| Problem::wrong(format!("the body must be a JSON object ({error})")))
}

/// The header that names a download. The plain name is for clients that do not know the other.
pub(super) fn disposition(how: &str, name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_. ".contains(c), "_");
    let encoded = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
    format!("{how}; filename=\"{plain}\"; filename*=UTF-8''{encoded}")
}

pub async fn submit(State(server): Server, headers: HeaderMap, body: Body) -> Result<Response, Problem> {
    let mut request = json_body(&server, body).await?;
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

pub async fn thread(State(server): Server, id: Named) -> Result<Json<Vec<Mission>>, Problem> {
    Ok(Json(server.desk.app.thread(&id?.0).await?))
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
        app::remedies::word_for_the_web(&mut report);
    }
    let name = disposition("inline", &format!("{}.{extension}", domain::slug(report.heading())));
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
    let since = since?.0;
    let (after, engine) = (last.transpose()?.or(since.after).unwrap_or_default(), server.desk.app.engine()?);
    let mission = engine.status(&id?.0).await?;
    // This tells a browser's EventSource not to connect again.
    if !mission.state.is_active() && engine.events_after(&mission.id, after).await?.0.is_empty() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let each = move |mut event: Arc<domain::Event>| {
        if since.plain == Some(true)
            && let domain::EventKind::Narration { text, .. }
            | domain::EventKind::ToolResult { detail: Some(text), .. } =
                &mut Arc::make_mut(&mut event).kind
        {
            *text = app::remedies::message_for_the_web(text);
        }
        Ok::<_, Infallible>(
            sse::Event::default().id(event.seq.to_string()).data(render::json(&*event).unwrap_or_default()),
        )
    };
    Ok(Sse::new(server.desk.watch(mission.id, after).map(each))
        .keep_alive(KeepAlive::default())
        .into_response())
}
