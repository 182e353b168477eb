//! Accepts connections, and closes idle ones before they can use up the process's file descriptors.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// A connection is closed once it has gone this long without sending the whole head of a request.
const IDLE_TIME: Duration = Duration::from_secs(15);
/// How long one connection is given to close, before the next is asked to.
const CLOSING_TIME: Duration = Duration::from_millis(10);
const MAX_CONNECTIONS: usize = 4096;

/// It never returns. Dropping it stops the accepting.
pub async fn serve(listener: TcpListener, router: Router) {
    let places = Arc::new(Semaphore::new(connection_limit()));
    // For each connection, the oldest first, what asks it to close.
    let mut open: VecDeque<CancellationToken> = VecDeque::new();
    loop {
        let Ok((stream, client)) = listener.accept().await else {
            // Missions may be using the descriptors, or the client has gone already.
            close_oldest(&mut open);
            tokio::time::sleep(CLOSING_TIME).await;
            continue;
        };
        open.retain(|closer| !closer.is_cancelled());
        let place = make_room(&places, &mut open).await;
        let closer = CancellationToken::new();
        open.push_back(closer.clone());
        let router = router.clone();
        tokio::spawn(async move {
            converse(stream, client, router, &closer).await;
            closer.cancel();
            drop(place);
        });
    }
}

/// Half of the descriptors are left for the databases, the parsers and the missions' own connections.
#[cfg(unix)]
fn connection_limit() -> usize {
    let descriptors = rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS as u64).unwrap_or(256);
    (descriptors as usize / 2).clamp(1, MAX_CONNECTIONS)
}

#[cfg(not(unix))]
fn connection_limit() -> usize {
    MAX_CONNECTIONS
}

async fn make_room(places: &Arc<Semaphore>, open: &mut VecDeque<CancellationToken>) -> OwnedSemaphorePermit {
    loop {
        if places.available_permits() == 0 {
            close_oldest(open);
        }
        if let Ok(Ok(place)) = tokio::time::timeout(CLOSING_TIME, Arc::clone(places).acquire_owned()).await {
            return place;
        }
    }
}

fn close_oldest(open: &mut VecDeque<CancellationToken>) {
    if let Some(closer) = open.pop_front() {
        closer.cancel();
    }
}

/// When it is asked to close, an idle connection does so at once, and a busy one after its reply.
async fn converse(stream: TcpStream, client: SocketAddr, router: Router, closer: &CancellationToken) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(ConnectInfo(client));
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = std::pin::pin!(connection);
    if closer.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        // A client that breaks off has nobody to be told of it.
        let _ = connection.await;
    }
}
