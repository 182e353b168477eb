//! Taking missions out of the database, with all that only they used.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::missions::mission_id;
use super::{Sql, Tx};
use crate::domain::{Capability, MissionId};

/// What a mission has left outside the database.
#[derive(Debug, Default)]
pub struct Traces {
    /// The files and folders that it named.
    pub paths: Vec<PathBuf>,
    /// The names under `research/` that its reports were given.
    pub saved_as: Vec<String>,
}

/// How many rows were removed.
#[derive(Debug, Default, Clone, Copy)]
pub struct Removed {
    pub cached_replies: usize,
    pub snapshots: usize,
}

impl Tx<'_> {
    /// The id as it was first spelt. Nothing else of the mission is read, so this works however damaged it is.
    pub fn known_id(&self, id: &MissionId) -> Sql<Option<MissionId>> {
        self.first("SELECT id FROM missions WHERE id = ?", [id.as_str()], |row| mission_id(row.get(0)?))
    }

    /// Those that are not running or waiting, and were last changed before `time`.
    pub fn idle_since(&self, time: DateTime<Utc>) -> Sql<Vec<MissionId>> {
        let sql = "SELECT id FROM missions WHERE updated_at < ? AND state NOT IN ('queued', 'running') ORDER BY rowid";
        self.all(sql, [time], |row| mission_id(row.get(0)?))
    }

    pub fn traces(&self, id: &MissionId) -> Sql<Traces> {
        let sql = "SELECT path FROM mission_paths WHERE mission = ?";
        let paths = self.all(sql, [id.as_str()], |row| row.get::<_, String>(0).map(PathBuf::from))?;
        // A retry gives the next report another name, and only the events remember the earlier ones.
        let sql = "SELECT saved_as FROM missions WHERE id = ?1 AND saved_as IS NOT NULL
            UNION SELECT substr(event ->> 'path', length('research/') + 1) FROM events
            WHERE mission = ?1 AND json_valid(event) AND event ->> 'type' = 'document'";
        Ok(Traces { paths, saved_as: self.all(sql, [id.as_str()], |row| row.get(0))? })
    }

    /// The missions that named `path`, something within it, or a folder above it.
    pub fn readers_of(&self, path: &Path) -> Sql<Vec<MissionId>> {
        let mut readers = Vec::new();
        let read = |row: &rusqlite::Row<'_>| Ok((mission_id(row.get(0)?)?, row.get::<_, String>(1)?));
        for (mission, named) in
            self.all("SELECT mission, path FROM mission_paths ORDER BY mission", [], read)?
        {
            if path.starts_with(&named) || Path::new(&named).starts_with(path) {
                readers.push(mission);
            }
        }
        readers.dedup();
        Ok(readers)
    }

    /// The files and folders that any mission names, apart from those that are `leaving`.
    pub fn paths_in_use(&self, leaving: &[MissionId]) -> Sql<HashSet<PathBuf>> {
        let sql =
            "SELECT DISTINCT path FROM mission_paths WHERE mission NOT IN (SELECT value FROM json_each(?))";
        let paths = self.all(sql, [super::Json(leaving)], |row| row.get::<_, String>(0))?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }

    /// Removes the missions, and every snapshot and cached reply that no other mission uses.
    pub fn delete_missions(&self, ids: &[MissionId]) -> Sql<Removed> {
        for id in ids {
            self.run("DELETE FROM missions WHERE id = ?", [id.as_str()])?;
        }
        self.drop_journaled_prices()?;
        // A key in the cache is a request's hash, which the digest of a proxy may follow.
        let sql = "DELETE FROM cache WHERE substr(request, 1, 64) NOT IN (SELECT request FROM journal)";
        let mut cached_replies = self.run(sql, [])?;
        let snapshots =
            self.run("DELETE FROM sources WHERE id NOT IN (SELECT source FROM mission_sources)", [])?;
        let sql = "DELETE FROM cache WHERE EXISTS
            (SELECT 1 FROM json_each(cache.sources) WHERE value ->> 0 NOT IN (SELECT id FROM sources))";
        cached_replies += self.run(sql, [])?;
        let sql = "DELETE FROM texts
            WHERE sha256 NOT IN (SELECT sha256 FROM sources) AND sha256 NOT IN (SELECT strategy FROM tasks)";
        self.run(sql, [])?;
        Ok(Removed { cached_replies, snapshots })
    }

    /// Gives how many cached replies of this kind were older than `time`.
    pub fn expire_cache(&self, capability: Capability, time: DateTime<Utc>) -> Sql<usize> {
        let sql = "DELETE FROM cache WHERE stored_at <= ?
            AND substr(request, 1, 64) IN (SELECT request FROM journal WHERE capability = ?)";
        self.run(sql, params![time, capability.name()])
    }

    /// Lets go of the snapshots that a mission read before a retry, and that none of its reports lists.
    pub fn release_unused_snapshots(&self) -> Sql<()> {
        let sql = "DELETE FROM mission_sources WHERE (mission, source) NOT IN (
            SELECT mission, value ->> 0 FROM journal, json_each(sources)
            UNION SELECT mission, value ->> 0 FROM steps, json_each(sources)
            UNION SELECT mission, value ->> 'id' FROM reports, json_each(report, '$.sources')
            UNION SELECT mission, value ->> 'id' FROM earlier_reports, json_each(report, '$.sources'))";
        self.run(sql, []).map(drop)
    }

    pub fn text_digests(&self) -> Sql<HashSet<String>> {
        Ok(self.all("SELECT sha256 FROM sources", [], |row| row.get(0))?.into_iter().collect())
    }

    /// Does `work` and then takes it back, to learn what it would do.
    pub fn rehearse<T>(&self, work: impl FnOnce(&Self) -> Sql<T>) -> Sql<T> {
        self.sql.execute_batch("SAVEPOINT rehearsal")?;
        let value = work(self)?;
        self.sql.execute_batch("ROLLBACK TO rehearsal; RELEASE rehearsal")?;
        Ok(value)
    }
}
