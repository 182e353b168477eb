//! Replies to outside calls: one mission's journal, which never expires, and the shared cache.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use rusqlite::{Row, params};

use super::{Json, Sql, Tx, json};
use crate::domain::{Capability, MissionId, Outcome, Source};

/// Names one call within a mission, the same in every run of it.
#[derive(Debug, Clone)]
pub struct JournalKey {
    pub step: String,
    /// The request's hash, with which its key in the cache begins.
    pub request: String,
    /// How often the step had made this very request before.
    pub occurrence: u32,
    pub capability: Capability,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub outcome: Outcome<serde_json::Value>,
    pub sources: Vec<Arc<Source>>,
}

impl Tx<'_> {
    pub fn journaled(&self, id: &MissionId, key: &JournalKey) -> Sql<Option<Reply>> {
        // After a retry with other settings, the same request may come from another step.
        let sql = "SELECT outcome, sources FROM journal
                   WHERE mission = ?1 AND request = ?3 AND occurrence = ?4 AND (step = ?2 OR ended = 'ok')
                   ORDER BY step != ?2";
        self.first(sql, params![id.as_str(), key.step, key.request, key.occurrence], |row| self.reply(row))
    }

    pub fn cached(&self, request: &str, since: DateTime<Utc>) -> Sql<Option<Reply>> {
        let sql = "SELECT outcome, sources FROM cache WHERE request = ? AND stored_at > ?";
        self.first(sql, params![request, since], |row| self.reply(row))
    }

    /// Journals `reply`. With a key to `share_as`, and if it is no failure, other missions may use it too.
    pub fn record(&self, id: &MissionId, key: &JournalKey, reply: &Reply, share_as: Option<&str>) -> Sql<()> {
        let outcome = Json(&reply.outcome);
        let sources = Json(self.put_sources(id, &reply.sources)?);
        let ended = match &reply.outcome {
            // `retry` sends again a job that did not wholly succeed.
            Ok(findings) if key.capability == Capability::Agent && findings["status"] != "success" => {
                "failed"
            }
            Ok(_) => "ok",
            // A model has read of an action's failure, so trying it again would change every later prompt.
            Err(failure) if failure.cause.may_pass() && key.capability != Capability::Action => "passing",
            Err(_) => "failed",
        };
        let JournalKey { step, request, occurrence, capability } = key;
        self.run(
            "INSERT OR REPLACE INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![id.as_str(), step, request, occurrence, capability.name(), ended, outcome, sources],
        )?;
        if let Some(cache_key) = share_as
            && reply.outcome.is_ok()
        {
            self.run(
                "INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)",
                params![cache_key, Utc::now(), outcome, sources],
            )?;
        }
        Ok(())
    }

    /// Lets unfinished steps try again the calls whose failure may have passed.
    pub fn reopen_passing_failures(&self, id: &MissionId) -> Sql<()> {
        let sql = "DELETE FROM journal WHERE mission = ?1 AND ended = 'passing'
                   AND step IN (SELECT path FROM steps WHERE mission = ?1 AND result = 'null')";
        self.run(sql, [id.as_str()]).map(drop)
    }

    /// Keeps only what was paid for and worked, and with `fresh` not even that. Local files are free
    /// to read, and may have changed, as may what an action finds in them.
    /// An earlier mission's sources stay, since it may be gone.
    pub fn reopen_all_failures(&self, id: &MissionId, fresh: bool) -> Sql<()> {
        let sql = "DELETE FROM journal
                   WHERE mission = ? AND (ended != 'ok' OR capability IN (?, ?) OR (? AND capability != ?))";
        self.run(
            sql,
            params![
                id.as_str(),
                Capability::Local.name(),
                Capability::Action.name(),
                fresh,
                Capability::Mission.name()
            ],
        )
        .map(drop)
    }

    fn reply(&self, row: &Row<'_>) -> Sql<Reply> {
        Ok(Reply { outcome: json(row, 0)?, sources: self.sources(&json::<Vec<_>>(row, 1)?)? })
    }
}
