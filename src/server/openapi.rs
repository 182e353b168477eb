//! The API's description. Every schema in it is generated from the type that is really read or written.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::collections::Additions;
use super::pane::Pane;
use super::problem::Error;
use super::routes::{Deletion, Form, Search, Setup, Since, Started};
use super::sources::{Place, StoredSource};
use crate::app::{Action, Format, submission_schema};
use crate::domain::{Event, Report};
use crate::engine::Revision;
use crate::read::PagePicture;
use crate::store::Mission;
use crate::store::collections::Collection;

pub const PATH: &str = "/api/openapi.json";

fn reply<T: JsonSchema>(generator: &mut SchemaGenerator, description: &str) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": generator.subschema_for::<T>()}}})
}

fn query<T: JsonSchema>(generator: &mut SchemaGenerator) -> Vec<Value> {
    let members = json!(T::json_schema(generator))["properties"].take();
    members
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema}))
        .collect()
}

pub fn document() -> Value {
    let generator = &mut SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let (mission, error) =
        (reply::<Mission>(generator, "The mission"), reply::<Error>(generator, "What went wrong"));
    let named = |name: &str, place: &str| json!({"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}});
    let mut report = reply::<Report>(generator, "The report");
    Format::ALL[1..].iter().for_each(|(.., kind)| report["content"][kind] = json!({}));
    let events = json!({"description": "Server-sent events, until the mission stops. Each one's data is an Event", "content": {"text/event-stream": {"x-data": generator.subschema_for::<Event>()}}});
    let mut operations = vec![
        (
            "get",
            "/healthz".to_owned(),
            "Whether the server is up",
            Vec::new(),
            json!({"200": {"description": "It is"}}),
        ),
        (
            "get",
            "/api/setup".to_owned(),
            "How the server was started",
            Vec::new(),
            json!({"200": reply::<Setup>(generator, "Its setup")}),
        ),
        (
            "get",
            "/api/missions".to_owned(),
            "List or search missions",
            query::<Search>(generator),
            json!({"200": reply::<Vec<Mission>>(generator, "The newest first")}),
        ),
        (
            "post",
            "/api/missions".to_owned(),
            "Start a mission",
            vec![named("Idempotency-Key", "header")],
            json!({"202": reply::<Started>(generator, "It is queued"), "429": reply::<Error>(generator, "The queue is full, or requests came too fast")}),
        ),
    ];
    let action = json!({"name": "action", "in": "path", "required": true, "schema": generator.subschema_for::<Action>()});
    let of_one = [
        ("get", "", "Where a mission stands", Vec::new(), json!({"200": mission})),
        (
            "delete",
            "",
            "Delete a mission",
            query::<Deletion>(generator),
            json!({"204": {"description": "It is gone"}}),
        ),
        (
            "post",
            "/{action}",
            "Pause, resume, cancel, retry or refresh. A refresh gives a new mission",
            vec![action],
            json!({"200": mission}),
        ),
        ("get", "/report", "A mission's report", query::<Form>(generator), json!({"200": report})),
        (
            "get",
            "/revisions",
            "A mission's reports, those that a retry replaced among them",
            Vec::new(),
            json!({"200": reply::<Vec<Revision>>(generator, "The oldest first")}),
        ),
        (
            "get",
            "/pane",
            "The report so far, as the web app shows it",
            Vec::new(),
            json!({"200": reply::<Pane>(generator, "Its markup")}),
        ),
        (
            "get",
            "/sources/{source}",
            "A stored source",
            vec![named("source", "path")],
            json!({"200": reply::<StoredSource>(generator, "The snapshot")}),
        ),
        (
            "get",
            "/sources/{source}/page",
            "A page of a PDF, with a quote's place on it",
            [vec![named("source", "path")], query::<Place>(generator)].concat(),
            json!({"200": reply::<PagePicture>(generator, "The page")}),
        ),
        (
            "get",
            "/sources/{source}/original",
            "The file that a source was read from",
            vec![named("source", "path")],
            json!({"200": {"description": "The file", "content": {"application/octet-stream": {}}}}),
        ),
        (
            "get",
            "/thread",
            "The conversation that a mission is in",
            Vec::new(),
            json!({"200": reply::<Vec<Mission>>(generator, "Its turns, the first first")}),
        ),
        (
            "get",
            "/events",
            "Follow a mission",
            [query::<Since>(generator), vec![named("Last-Event-ID", "header")]].concat(),
            json!({"200": events, "204": {"description": "No event is left"}}),
        ),
    ];
    operations.extend(of_one.map(|(method, path, summary, own, replies)| {
        (
            method,
            format!("/api/missions/{{id}}{path}"),
            summary,
            [vec![named("id", "path")], own].concat(),
            replies,
        )
    }));
    let collection = json!({"200": reply::<Collection>(generator, "The collection")});
    let (one, name) = ("/api/collections/{name}".to_owned(), vec![named("name", "path")]);
    let all = json!({"200": reply::<Vec<Collection>>(generator, "All of them")});
    let item = vec![named("name", "path"), named("item", "path")];
    operations.extend([
        ("get", "/api/collections".to_owned(), "List the collections", Vec::new(), all),
        ("get", one.clone(), "A collection, with each item's state", name.clone(), collection.clone()),
        (
            "post",
            one.clone(),
            "Add to a collection, and make it if it is new",
            name.clone(),
            collection.clone(),
        ),
        ("delete", one.clone(), "Delete a collection", name, json!({"204": {"description": "It is gone"}})),
        ("delete", format!("{one}/items/{{item}}"), "Take an item out of a collection", item, collection),
    ]);
    let mut paths = json!({});
    for (method, path, summary, parameters, mut replies) in operations {
        replies["4XX"] = error.clone();
        paths[path][method] = json!({"summary": summary, "parameters": parameters, "responses": replies});
    }
    let body = json!({"schema": submission_schema(generator), "example": {"question": "Why did Rome fall?", "sample": true}});
    paths["/api/missions"]["post"]["requestBody"] =
        json!({"required": true, "content": {"application/json": body}});
    let additions = json!({"schema": generator.subschema_for::<Additions>()});
    paths[one]["post"]["requestBody"] = json!({"required": true, "content": {"application/json": additions}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "corrobora", "version": env!("CARGO_PKG_VERSION")},
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {"schemas": generator.take_definitions(true), "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}
