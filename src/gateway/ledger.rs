//! Where a mission's calls and events are kept.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::domain::{EventKind, MissionId, PriceSeen, Report, Source, Spend};
use crate::store::{JournalKey, Reply};

/// The end of a call. Its parts are committed together.
pub struct Record {
    pub key: JournalKey,
    pub reply: Reply,
    /// Its key in the cache, if other missions may use the reply.
    pub share_as: Option<String>,
    pub spend: Spend,
    /// What was charged beforehand, and is now replaced by `spend`.
    pub prepaid: Spend,
    pub event: EventKind,
}

/// The journal, the cache and the event stream. By default it keeps nothing.
///
/// No method can fail, because a step could do nothing about it. A ledger that cannot be written
/// tells the engine, which stops the mission, and the call never returns.
#[async_trait]
pub trait Ledger: Send + Sync {
    async fn journaled(&self, _key: &JournalKey) -> Option<Reply> {
        None
    }
    async fn cached(&self, _request: &str, _lifetime: Duration) -> Option<Reply> {
        None
    }
    async fn charge(&self, _spend: Spend) {}
    async fn commit(&self, _record: Record) {}
    /// An event is dropped if one with the same `once` key has been emitted.
    async fn emit(&self, _event: EventKind, _once: Option<String>) {}
    async fn report_of(&self, _mission: &MissionId) -> Option<(Report, Vec<Arc<Source>>)> {
        None
    }

    /// Adds `new` to the history of prices, and gives all of it for the places. Those that came from a file stay
    /// only as long as the mission does.
    async fn prices(&self, new: Vec<PriceSeen>, _places: Vec<String>) -> Vec<PriceSeen> {
        new
    }
}

/// Keeps nothing.
pub struct Unrecorded;

#[async_trait]
impl Ledger for Unrecorded {}
