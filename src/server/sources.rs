//! The routes of a mission's sources: the stored text, a page of a PDF, and the original file.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::json::Json;
use super::routes::{Asked, Named, Server, disposition};
use super::{Problem, Shared};
use crate::domain::{Format, Location, MissionId, Part, Source, SourceEntry};
use crate::read::PagePicture;

#[derive(Serialize, JsonSchema)]
pub struct StoredSource {
    #[serde(flatten)]
    entry: SourceEntry,
    /// A quote's `start` and `end` are UTF-8 byte offsets into it.
    text: String,
    /// What it was read from, such as `pdf` or `xlsx`.
    #[schemars(with = "String")]
    format: Format,
    /// Its headings, paragraphs, items, rows and blocks of code, each with `kind`, `start` and `end`.
    #[schemars(with = "Vec<serde_json::Value>")]
    parts: Vec<Part>,
    /// Where each sheet, slide or message begins.
    #[schemars(with = "Vec<serde_json::Value>")]
    locations: Vec<Location>,
    /// Its file is still there and unchanged, and so can be downloaded or drawn.
    has_original: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Place {
    /// With `end`, the bytes of the text that are to be marked.
    start: Option<usize>,
    end: Option<usize>,
    /// From 1. By default the page that has those bytes.
    page: Option<usize>,
}

async fn stored(server: &Shared, id: &MissionId, source: &str) -> Result<Arc<Source>, Problem> {
    server
        .desk
        .app
        .source(id, source)
        .await?
        .ok_or_else(|| Problem::missing("the mission has no such source"))
}

pub async fn source(
    State(server): Server,
    named: Named<(MissionId, String)>,
) -> Result<Json<StoredSource>, Problem> {
    let (id, source) = named?.0;
    let source = stored(&server, &id, &source).await?;
    let document = source.document();
    Ok(Json(StoredSource {
        entry: SourceEntry::from(&*source),
        text: document.text.clone(),
        format: document.format,
        parts: document.parts.clone(),
        locations: document.locations.clone(),
        has_original: server.desk.app.original(&id, &source).is_some(),
    }))
}

pub async fn page(
    State(server): Server,
    named: Named<(MissionId, String)>,
    place: Asked<Place>,
) -> Result<Json<PagePicture>, Problem> {
    let ((id, source), Place { start, end, page }) = (named?.0, place?.0);
    let (source, quoted) = (stored(&server, &id, &source).await?, start.unwrap_or(0)..end.unwrap_or(0));
    Ok(Json(server.desk.app.page_picture(&id, &source, quoted, page).await?))
}

pub async fn original(State(server): Server, named: Named<(MissionId, String)>) -> Result<Response, Problem> {
    let (id, source) = named?.0;
    let source = stored(&server, &id, &source).await?;
    let bytes = server.desk.app.read_original(&id, &source).await?;
    let name = disposition("attachment", source.uri().rsplit(['/', '\\']).next().unwrap_or_default());
    // Whatever the file is, a browser must not open it as a page of ours.
    Ok(([(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, &name)], bytes)
        .into_response())
}
