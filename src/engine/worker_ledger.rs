//! The gateway's ledger for a job on a worker, kept in Redis.
//!
//! An error here costs at most a call that is made again, so none stops the job.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::domain::{EventKind, Source, Spend};
use crate::gateway::{Ledger, Record};
use crate::net::queue::Queue;
use crate::store::{JournalKey, Reply};

/// Redis keeps everything in memory, so a reply is cached there for far less time than on disk.
const CACHE_SECONDS: u64 = 3_600;
const SPEND: &str = "spend";

pub struct WorkerLedger {
    queue: Queue,
    job: String,
    is_watched: bool,
    spent: Mutex<Spend>,
}

impl WorkerLedger {
    /// Also gives what earlier attempts at the job spent.
    pub async fn open(queue: Queue, job: String, attempt: u64, is_watched: bool) -> (Self, Spend) {
        let stored = if attempt > 1 { queue.journaled(&job, SPEND).await.ok().flatten() } else { None };
        let spent = stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        (Self { queue, job, is_watched, spent: Mutex::new(spent) }, spent)
    }

    async fn count(&self, spend: Spend, prepaid: Spend) {
        let total = {
            let mut spent = self.spent.lock();
            *spent += spend;
            *spent -= prepaid;
            json!(*spent).to_string()
        };
        let _ = self.queue.journal(&self.job, SPEND, &total).await;
    }
}

fn entry_name(key: &JournalKey) -> String {
    format!("{}-{}", key.request, key.occurrence)
}

fn read(text: &str) -> Option<(DateTime<Utc>, Reply)> {
    let (at, value, sources): (_, Value, Vec<Arc<Source>>) = serde_json::from_str(text).ok()?;
    let is_sound = sources.iter().all(|source| source.is_intact() && source.document().is_well_formed());
    is_sound.then_some((at, Reply { outcome: Ok(value), sources }))
}

#[async_trait]
impl Ledger for WorkerLedger {
    async fn journaled(&self, key: &JournalKey) -> Option<Reply> {
        read(&self.queue.journaled(&self.job, &entry_name(key)).await.ok()??).map(|(_, reply)| reply)
    }

    async fn cached(&self, request: &str, lifetime: Duration) -> Option<Reply> {
        let (at, reply) = read(&self.queue.get(&format!("cache:{request}")).await.ok()??)?;
        (at > Utc::now() - lifetime).then_some(reply)
    }

    async fn charge(&self, spend: Spend) {
        self.count(spend, Spend::default()).await;
    }

    /// A failure is not kept, so that the next attempt makes that call again.
    async fn commit(&self, Record { key, reply, share_as, spend, prepaid, event }: Record) {
        if let Ok(text) = reply.outcome.map(|value| json!((Utc::now(), value, reply.sources)).to_string()) {
            let _ = self.queue.journal(&self.job, &entry_name(&key), &text).await;
            if let Some(cache_key) = share_as {
                let _ = self.queue.put(&format!("cache:{cache_key}"), &text, CACHE_SECONDS).await;
            }
        }
        self.count(spend, prepaid).await;
        self.emit(event, None).await;
    }

    async fn emit(&self, event: EventKind, _: Option<String>) {
        if self.is_watched {
            let _ = self.queue.tell(&self.job, &event).await;
        }
    }
}
