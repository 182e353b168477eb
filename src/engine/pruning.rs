//! Frees the space of what is out of date or of no use to any mission.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::removal::is_within;
use super::{Engine, EngineError, SavedCopies};
use crate::domain::{Capability, MissionId};
use crate::store::{Index, MAX_VIEWED_BYTES, Removed, Sql, Tx, size_of};

/// Each holds a lock while it is deleted, and a process may have few files open.
const MISSIONS_AT_ONCE: usize = 100;
/// A server writes a request's files before it stores their mission, so a younger folder may be about to be used.
const MIN_UPLOAD_AGE: Duration = Duration::from_secs(3600);

pub struct Pruning {
    /// For each kind of reply, the time before which a cached one has expired.
    pub expiry: Vec<(Capability, DateTime<Utc>)>,
    /// Missions that were last changed before this go too.
    pub missions_before: Option<DateTime<Utc>>,
    pub is_dry_run: bool,
}

/// What was removed, or in a dry run would be.
#[derive(Debug, Default, Serialize)]
pub struct Pruned {
    pub dry_run: bool,
    pub missions: Vec<MissionId>,
    pub cached_replies: usize,
    pub snapshots: usize,
    /// Files that are gone from the disk, or that no mission reads.
    pub index_entries: usize,
    /// Uploads of no mission, and spare copies of large snapshots.
    pub leftovers: usize,
    pub bytes_before: u64,
    pub bytes_after: u64,
}

impl Pruned {
    fn add(&mut self, removed: Removed) {
        self.cached_replies += removed.cached_replies;
        self.snapshots += removed.snapshots;
    }
}

/// What lies in the home's folders and belongs to nothing.
#[derive(Default)]
struct Leftovers {
    uploads: Vec<MissionId>,

    copies: Vec<PathBuf>,
}

impl Engine {
    pub async fn prune(&self, pruning: Pruning) -> Result<Pruned, EngineError> {
        let Pruning { expiry, missions_before, is_dry_run } = pruning;
        self.notice_crashes().await?;
        let mut pruned =
            Pruned { dry_run: is_dry_run, bytes_before: size_of(self.home.root()), ..Pruned::default() };
        if let Some(time) = missions_before {
            pruned.missions = self.store.read(move |tx| tx.idle_since(time)).await?;
        }
        let index = Index::unless_empty(&self.home)?;
        let unused_entries = self.unused_entries(index.as_ref(), &pruned.missions).await?;
        pruned.index_entries = unused_entries.len();
        let leftovers = self.leftovers().await?;
        pruned.leftovers = leftovers.uploads.len() + leftovers.copies.len();

        if is_dry_run {
            let missions = pruned.missions.clone();
            pruned
                .add(self.store.write(move |tx| tx.rehearse(|tx| prune_rows(tx, &expiry, &missions))).await?);
        } else {
            pruned.add(self.store.write(move |tx| prune_rows(tx, &expiry, &[])).await?);
            for missions in pruned.missions.clone().chunks(MISSIONS_AT_ONCE) {
                pruned.add(self.delete_all(missions, SavedCopies::Keep).await?.1);
            }
            if let Some(index) = &index {
                index.forget(unused_entries).await?;
            }
            self.remove_leftovers(leftovers).await?;
            self.store.shrink().await?;
        }
        pruned.bytes_after = size_of(self.home.root());
        Ok(pruned)
    }

    async fn unused_entries(
        &self,
        index: Option<&Index>,
        leaving: &[MissionId],
    ) -> Result<Vec<String>, EngineError> {
        let Some(index) = index else { return Ok(Vec::new()) };
        // Listed first, since a mission is stored before it indexes anything.
        let mut paths = index.paths().await?;
        let leaving = leaving.to_vec();
        let mut in_use = self.store.read(move |tx| tx.paths_in_use(&leaving)).await?;
        in_use.extend(index.kept().await?.into_iter().map(std::path::PathBuf::from));
        paths.retain(|name| {
            // A name that is not UTF-8 cannot be looked up by its text.
            let is_gone = !name.contains(char::REPLACEMENT_CHARACTER) && !Path::new(name).exists();
            is_gone || !is_within(Path::new(name), &in_use)
        });
        Ok(paths)
    }

    async fn leftovers(&self) -> Result<Leftovers, EngineError> {
        let mut leftovers = Leftovers::default();
        for id in self.home.mission_folders() {
            match self.known_id(&id).await {
                Ok(_) => leftovers.copies.extend(large_files(&self.home.mission(&id).join("sources"))),
                // It may be the user's own, or all that is left of a mission whose database was lost.
                Err(EngineError::Unknown(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let in_use = self.store.read(|tx| tx.paths_in_use(&[])).await?;
        for sender in self.unneeded_uploads(&in_use).into_iter().filter(MissionId::is_generated) {
            let written = self.home.uploads(&sender).metadata().and_then(|metadata| metadata.modified());
            if written.ok().and_then(|time| time.elapsed().ok()).is_some_and(|age| age > MIN_UPLOAD_AGE) {
                leftovers.uploads.push(sender);
            }
        }
        Ok(leftovers)
    }

    async fn remove_leftovers(&self, leftovers: Leftovers) -> Result<(), EngineError> {
        for sender in &leftovers.uploads {
            self.home.remove_uploads(sender)?;
        }

        for path in &leftovers.copies {
            self.home.remove_file(path)?;
        }
        self.remove_unused_snapshot_files().await
    }
}

fn prune_rows(tx: &Tx<'_>, expiry: &[(Capability, DateTime<Utc>)], missions: &[MissionId]) -> Sql<Removed> {
    let mut expired = 0;
    for (capability, time) in expiry {
        expired += tx.expire_cache(*capability, *time)?;
    }
    tx.release_unused_snapshots()?;
    let removed = tx.delete_missions(missions)?;
    Ok(Removed { cached_replies: removed.cached_replies + expired, ..removed })
}

/// Release 0.1.0 gave each mission its own copy of every snapshot, however large.
fn large_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| size_of(path) > MAX_VIEWED_BYTES as u64).collect()
}
