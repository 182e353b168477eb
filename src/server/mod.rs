//! The web app and the HTTP API, in one process with everything embedded.

mod collections;
mod connections;
mod guard;
mod json;
mod openapi;
mod pane;
mod problem;
mod rate;
mod routes;
mod sources;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};

use include_dir::{Dir, include_dir};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::guard::Guard;
use self::problem::Problem;
use crate::app::{App, AppError, Limits, MissionQueue, Sources};

const TOKEN: &str = "CORROBORA_TOKEN";
static WEB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/server/web");

pub struct Options {
    pub listen: SocketAddr,
    /// Further names under which it may be reached.
    pub hosts: Vec<String>,
    pub usual: Sources,
    pub limits: Limits,
    pub most_bytes: usize,
    /// From one address. Without it there is no limit.
    pub requests_per_minute: Option<std::num::NonZeroU32>,
}

struct Shared {
    desk: Arc<MissionQueue>,
    most_bytes: usize,
}

/// Serves until `stop`, and then pauses what is running. `ready` is told the address.
pub async fn serve(
    app: &App,
    options: Options,
    stop: CancellationToken,
    ready: impl FnOnce(SocketAddr),
) -> Result<(), AppError> {
    let Options { listen, hosts, usual, limits, most_bytes, requests_per_minute } = options;
    let token = app.config().secrets.key(TOKEN);
    if token.is_none() && !(listen.ip().is_loopback() && hosts.is_empty()) {
        return Err(AppError::Usage(format!(
            "other machines could reach this server, so it needs a token. Set {TOKEN} to a long random text"
        )));
    }
    let unusable = |error| AppError::Usage(format!("--listen {listen}: {error}. Choose another address"));
    let listener = TcpListener::bind(listen).await.map_err(unusable)?;
    let (address, desk) = (
        listener.local_addr().map_err(unusable)?,
        MissionQueue::open(app, Some("serve"), usual, limits).await?,
    );
    let guard = Arc::new(Guard::new(
        token,
        hosts,
        !listen.ip().is_loopback(),
        requests_per_minute.map(rate::Rate::new),
    ));
    let router = router(Shared { desk: Arc::clone(&desk), most_bytes })
        .layer(axum::middleware::from_fn_with_state(guard, guard::check));
    collections::read_what_was_left(&desk.app);
    ready(address);
    // It does not wait for clients, since one that has stalled would never let it end.
    stop.run_until_cancelled(connections::serve(listener, router)).await;
    desk.close().await;
    Ok(())
}

fn router(shared: Shared) -> Router {
    Router::new()
        .route("/", get(|| asset(Path("index.html".to_owned()))))
        .route("/assets/{name}", get(asset))
        .route("/healthz", get(|| async { axum::Json(serde_json::json!({"status": "ok"})) }))
        .route(openapi::PATH, get(|| async { axum::Json(openapi::document()) }))
        .route("/api/setup", get(routes::setup))
        .route("/api/missions", get(routes::list).post(routes::submit))
        .route("/api/missions/{id}", get(routes::status).delete(routes::delete))
        .route("/api/missions/{id}/report", get(routes::report))
        .route("/api/missions/{id}/revisions", get(routes::revisions))
        .route("/api/missions/{id}/pane", get(pane::pane))
        .route("/api/missions/{id}/thread", get(routes::thread))
        .route("/api/missions/{id}/events", get(routes::events))
        .route("/api/missions/{id}/sources/{source}", get(sources::source))
        .route("/api/missions/{id}/sources/{source}/page", get(sources::page))
        .route("/api/missions/{id}/sources/{source}/original", get(sources::original))
        .route("/api/collections", get(collections::list))
        .route(
            "/api/collections/{name}",
            get(collections::show).post(collections::add).delete(collections::delete),
        )
        .route("/api/collections/{name}/items/{item}", delete(collections::remove))
        .route("/api/missions/{id}/{action}", post(routes::act))
        .fallback(|| async { Problem::missing("there is no such route. /api/openapi.json lists them") })
        .method_not_allowed_fallback(|| async {
            Problem(axum::http::StatusCode::METHOD_NOT_ALLOWED, "that route has no such method".to_owned())
        })
        .with_state(Arc::new(shared))
}

async fn asset(Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    match WEB
        .get_file(&name)
        .map(|file| file.contents())
        .or((name == "report.css").then_some(crate::render::STYLE.as_bytes()))
    {
        Some(content) => ([(CONTENT_TYPE, kind)], content).into_response(),
        None => Problem::missing("there is no such file").into_response(),
    }
}
