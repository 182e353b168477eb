//! What a server must remember of its missions: which to carry on with, and which request made each.

use rusqlite::params;

use super::missions::mission_id;
use super::{Sql, Tx};
use crate::domain::MissionId;

impl Tx<'_> {
    /// Notes which server's queue is to resume the mission after a restart. With `None`, none does.
    pub fn set_desk(&self, id: &MissionId, desk: Option<&str>) -> Sql<()> {
        let sql = "INSERT INTO served (mission, desk) SELECT id, ?2 FROM missions WHERE id = ?1 ON CONFLICT DO UPDATE SET desk = ?2";
        self.run(sql, params![id.as_str(), desk]).map(drop)
    }

    /// The missions that this server's queue is to resume, the oldest first.
    pub fn left_at(&self, desk: &str) -> Sql<Vec<MissionId>> {
        self.all("SELECT mission FROM served WHERE desk = ? ORDER BY rowid", [desk], |row| {
            mission_id(row.get(0)?)
        })
    }

    pub fn set_key(&self, id: &MissionId, key: &str, request: &str) -> Sql<()> {
        let sql = "INSERT INTO served (mission, key, request) VALUES (?1, ?2, ?3) ON CONFLICT (mission) DO UPDATE SET key = ?2, request = ?3";
        self.run(sql, [id.as_str(), key, request]).map(drop)
    }

    /// The mission that an idempotency key made, and the request that came with it.
    pub fn keyed(&self, key: &str) -> Sql<Option<(MissionId, String)>> {
        self.first("SELECT mission, request FROM served WHERE key = ?", [key], |row| {
            Ok((mission_id(row.get(0)?)?, row.get(1)?))
        })
    }
}
