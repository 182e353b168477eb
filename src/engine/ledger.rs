//! The gateway's ledger for a mission that runs in this process, kept in SQLite.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::Utc;
use tokio::sync::mpsc;

use crate::domain::{EventKind, MissionId, PriceSeen, Report, Source, Spend};
use crate::gateway::{Ledger, Record};
use crate::store::{JournalKey, Reply, Store, StoreError};

pub struct StoredLedger {
    pub store: Store,
    pub mission: MissionId,
    pub faults: mpsc::UnboundedSender<StoreError>,
}

impl StoredLedger {
    /// On an error, tells the engine and waits to be dropped by it.
    async fn or_halt<T>(&self, result: Result<T, StoreError>) -> T {
        match result {
            Ok(value) => value,
            Err(error) => {
                let _ = self.faults.send(error);
                std::future::pending().await
            }
        }
    }
}

#[async_trait]
impl Ledger for StoredLedger {
    async fn journaled(&self, key: &JournalKey) -> Option<Reply> {
        let (id, key) = (self.mission.clone(), key.clone());
        self.or_halt(self.store.read(move |tx| tx.journaled(&id, &key)).await).await
    }

    async fn cached(&self, request: &str, lifetime: Duration) -> Option<Reply> {
        let request = request.to_owned();
        let since = Utc::now() - lifetime;
        let reply = self.or_halt(self.store.read(move |tx| tx.cached(&request, since)).await).await;
        reply.filter(|reply| reply.sources.iter().all(|source| source.is_intact()))
    }

    async fn charge(&self, spend: Spend) {
        let id = self.mission.clone();
        self.or_halt(self.store.write(move |tx| tx.add_spend(&id, spend, Spend::default())).await).await;
    }

    async fn commit(&self, record: Record) {
        let id = self.mission.clone();
        let committed = self.store.write(move |tx| {
            tx.record(&id, &record.key, &record.reply, record.share_as.as_deref())?;
            tx.add_spend(&id, record.spend, record.prepaid)?;
            tx.push_event(&id, record.event, None)
        });
        self.or_halt(committed.await).await;
    }

    async fn emit(&self, event: EventKind, once: Option<String>) {
        let id = self.mission.clone();
        self.or_halt(self.store.write(move |tx| tx.push_event(&id, event, once.as_deref())).await).await;
    }

    async fn prices(&self, new: Vec<PriceSeen>, places: Vec<String>) -> Vec<PriceSeen> {
        let id = self.mission.clone();
        let history = self.store.write(move |tx| {
            tx.keep_prices(&id, new)?;
            tx.prices(&places)
        });
        self.or_halt(history.await).await
    }

    async fn report_of(&self, mission: &MissionId) -> Option<(Report, Vec<Arc<Source>>)> {
        let id = mission.clone();
        self.or_halt(self.store.read(move |tx| tx.report_with_sources(&id)).await).await
    }
}
