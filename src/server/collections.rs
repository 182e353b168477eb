//! The routes of collections.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Problem;
use super::json::Json;
use super::routes::{Named, Server, json_body};
use crate::app::{Addition, App, Upload, remedies};
use crate::domain::MissionId;
use crate::store::collections::Collection;

/// What to add. With nothing, an empty collection is made.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    /// One that has the name of an earlier one takes its place.
    files: Vec<Upload>,
    urls: Vec<String>,
    /// The ids of completed missions.
    reports: Vec<MissionId>,
}

fn shown(mut collection: Collection) -> Json<Collection> {
    for item in &mut collection.items {
        item.problem = item.problem.as_deref().map(remedies::message_for_the_web);
    }
    Json(collection)
}

pub async fn list(State(server): Server) -> Result<Json<Vec<Collection>>, Problem> {
    Ok(Json(server.desk.app.collections()?.into_iter().map(|collection| shown(collection).0).collect()))
}

pub async fn show(State(server): Server, name: Named<String>) -> Result<Json<Collection>, Problem> {
    Ok(shown(server.desk.app.collection(&name?.0).await?))
}

pub async fn add(
    State(server): Server,
    name: Named<String>,
    body: Body,
) -> Result<Json<Collection>, Problem> {
    let given: Additions = serde_json::from_value(json_body(&server, body).await?.into())
        .map_err(|error| Problem::wrong(format!("the body will not do: {error}")))?;
    let mut additions = Vec::new();
    for file in given.files {
        additions.push(Addition::Sent { name: file.name.clone(), bytes: file.bytes()?.1 });
    }
    additions.extend(given.urls.into_iter().map(Addition::Page));
    additions.extend(given.reports.into_iter().map(Addition::Report));
    let collection = server.desk.app.add_to_collection(&name?.0, additions).await?;
    read_in_the_background(&server.desk.app, collection.id.clone());
    Ok(shown(collection))
}

pub async fn remove(
    State(server): Server,
    named: Named<(String, String)>,
) -> Result<Json<Collection>, Problem> {
    let (name, item) = named?.0;
    Ok(shown(server.desk.app.remove_from_collection(&name, &[item]).await?))
}

pub async fn delete(State(server): Server, name: Named<String>) -> Result<StatusCode, Problem> {
    server.desk.app.delete_collection(&name?.0).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A server that was stopped may have left items unread.
pub fn read_what_was_left(app: &App) {
    for collection in app.collections().unwrap_or_default() {
        read_in_the_background(app, collection.id);
    }
}

fn read_in_the_background(app: &App, name: String) {
    let app = app.clone();
    // How it goes is told by each item's state.
    tokio::spawn(async move { app.read_collection(&name).await.map(drop) });
}
