//! Hands a mission's events to any number of watchers, none of which can hold up another.

use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;

use tokio::sync::broadcast;

use super::MissionQueue;
use crate::domain::{Event, EventKind, MissionId};

/// A watcher that falls further behind reads what it missed from the store.
const BACKLOG: usize = 256;

/// How often the store is asked for the events of a mission that another process runs.
const POLL: Duration = Duration::from_secs(1);

impl MissionQueue {
    /// The mission's events above `after`, each once and in order, until it stops or the queue closes.
    pub fn watch(
        self: &Arc<Self>,
        id: MissionId,
        after: u64,
    ) -> impl Stream<Item = Arc<Event>> + Send + use<> {
        let live = {
            let mut all = self.watchers.lock();
            all.retain(|_, watchers| watchers.receiver_count() > 0);
            all.entry(id.clone()).or_insert_with(|| broadcast::channel(BACKLOG).0).subscribe()
        };
        let watch = Watch { desk: Arc::clone(self), id, after, live, is_behind: true, is_over: false };
        futures_util::StreamExt::flatten(futures_util::stream::unfold(watch, |mut watch| async {
            Some((futures_util::stream::iter(watch.next().await?), watch))
        }))
    }
}

struct Watch {
    desk: Arc<MissionQueue>,
    id: MissionId,
    after: u64,
    live: broadcast::Receiver<Arc<Event>>,
    is_behind: bool,
    is_over: bool,
}

impl Watch {
    async fn next(&mut self) -> Option<Vec<Arc<Event>>> {
        if self.is_over {
            return None;
        }
        while !self.is_behind {
            match self.desk.closing.run_until_cancelled(tokio::time::timeout(POLL, self.live.recv())).await? {
                Ok(Ok(event)) if event.seq <= self.after => {}
                Ok(Ok(event)) if event.seq == self.after + 1 => {
                    (self.after, self.is_over) = (event.seq, matches!(event.kind, EventKind::Final { .. }));
                    return Some(vec![event]);
                }
                _ => self.is_behind = true,
            }
        }
        let (events, is_active) =
            self.desk.app.engine().ok()?.events_after(&self.id, self.after).await.ok()?;
        let last = events.last();
        self.is_over = last.map_or(!is_active, |event| matches!(event.kind, EventKind::Final { .. }));
        (self.after, self.is_behind) = (last.map_or(self.after, |event| event.seq), false);
        Some(events.into_iter().map(Arc::new).collect())
    }
}
