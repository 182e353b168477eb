//! Deleting missions, so that what only they used is gone from every file in the home.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::control::HANDOVER;
use super::{Engine, EngineError};
use crate::domain::{MissionId, path_text};
use crate::render;
use crate::store::{Index, Lock, Removed, Request, Traces};

/// What becomes of a deleted mission's reports under `research/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SavedCopies {
    Keep,
    Remove,
}

/// What is left of a deleted mission, for the user to be told.
#[derive(Debug, Serialize)]
pub struct Deleted {
    pub id: MissionId,
    /// The folders that it read. Their index is shared, and stays.
    pub indexed_folders: Vec<PathBuf>,
    /// Its reports under `research/`.
    pub saved_copies: Vec<PathBuf>,
}

/// A mission that is about to go. Nobody can run it meanwhile.
struct Leaving {
    id: MissionId,
    traces: Traces,
    _lock: Lock,
}

/// Whether `path` is one of `roots`, or lies under one.
pub(super) fn is_within(path: &Path, roots: &HashSet<PathBuf>) -> bool {
    path.ancestors().any(|ancestor| roots.contains(ancestor))
}

impl Engine {
    /// The id as it was first spelt. It works on a mission whose records cannot be read.
    pub async fn known_id(&self, id: &MissionId) -> Result<MissionId, EngineError> {
        let key = id.clone();
        self.store.read(move |tx| tx.known_id(&key)).await?.ok_or_else(|| EngineError::Unknown(id.clone()))
    }

    /// Cancels the mission if it is running.
    pub async fn delete(&self, id: &MissionId, copies: SavedCopies) -> Result<Deleted, EngineError> {
        let (mut deleted, _) = self.delete_all(std::slice::from_ref(id), copies).await?;
        deleted.pop().ok_or_else(|| EngineError::Unknown(id.clone()))
    }

    /// The index goes first and the rows last, so that a deletion which is cut short can be repeated.
    pub(super) async fn delete_all(
        &self,
        ids: &[MissionId],
        copies: SavedCopies,
    ) -> Result<(Vec<Deleted>, Removed), EngineError> {
        let mut leaving = Vec::new();
        for id in ids {
            leaving.push(self.hold_for_deletion(id).await?);
        }
        let ids: Vec<MissionId> = leaving.iter().map(|mission| mission.id.clone()).collect();
        let keys = ids.clone();
        let in_use = self.store.read(move |tx| tx.paths_in_use(&keys)).await?;
        let named: HashSet<PathBuf> =
            leaving.iter().flat_map(|mission| mission.traces.paths.clone()).collect();
        let still_indexed = self.forget_named_files(&named, &in_use).await?;
        for sender in self.unneeded_uploads(&in_use) {
            let folder = self.upload_folder(&sender);
            if ids.contains(&sender) || named.iter().any(|path| path.starts_with(&folder)) {
                self.home.remove_uploads(&sender)?;
            }
        }
        let mut deleted = Vec::new();
        for mission in &leaving {
            self.home.remove_mission(&mission.id)?;
            let mut indexed_folders = mission.traces.paths.clone();
            indexed_folders.retain(|path| still_indexed.contains(path));
            let saved_copies = self.settle_saved_copies(mission, copies)?;
            deleted.push(Deleted { id: mission.id.clone(), indexed_folders, saved_copies });
        }
        let removed = self.store.write(move |tx| tx.delete_missions(&ids)).await?;
        self.remove_unused_snapshot_files().await?;
        self.store.shrink().await?;
        Ok((deleted, removed))
    }

    async fn hold_for_deletion(&self, id: &MissionId) -> Result<Leaving, EngineError> {
        let id = self.known_id(id).await?;
        let key = id.clone();
        self.store.write(move |tx| tx.set_request(&key, Request::Cancel)).await?;
        let key = id.clone();
        let Some(lock) = Lock::acquire(&self.home, &id, HANDOVER).await? else {
            self.store.write(move |tx| tx.withdraw_request(&key)).await?;
            return Err(EngineError::Unresponsive(id));
        };
        let traces = self.store.read(move |tx| tx.traces(&key)).await?;
        Ok(Leaving { id, traces, _lock: lock })
    }

    /// Takes out of the index each file that was `named` by itself, uploads among them, unless another mission
    /// reads it. Gives the named folders of which something is still indexed.
    async fn forget_named_files(
        &self,
        named: &HashSet<PathBuf>,
        in_use: &HashSet<PathBuf>,
    ) -> Result<HashSet<PathBuf>, EngineError> {
        let mut folders = HashSet::new();
        if named.is_empty() {
            return Ok(folders);
        }
        let Some(index) = Index::unless_empty(&self.home)? else { return Ok(folders) };
        let samples = self.home.samples().canonicalize().ok();
        let mut unneeded = Vec::new();
        for root in named {
            let name = path_text(root);
            let files = index.files(name.clone()).await?;
            if files.contains_key(&name) {
                if !is_within(root, in_use) {
                    unneeded.push(name);
                }
            } else if !files.is_empty() && Some(root) != samples.as_ref() {
                folders.insert(root.clone());
            }
        }
        // This runs even with nothing to forget, to purge the terms of files that have since changed or gone.
        index.forget(unneeded).await?;
        Ok(folders)
    }

    fn upload_folder(&self, sender: &MissionId) -> PathBuf {
        let folder = self.home.uploads(sender);
        folder.canonicalize().unwrap_or(folder)
    }

    /// A refresh or a follow-up reads the files that were sent for an earlier mission, so those may outlive it.
    pub(super) fn unneeded_uploads(&self, in_use: &HashSet<PathBuf>) -> Vec<MissionId> {
        let needed: HashSet<&Path> = in_use.iter().flat_map(|path| path.ancestors()).collect();
        let mut senders = self.home.uploaders();
        senders.retain(|sender| !needed.contains(self.upload_folder(sender).as_path()));
        senders
    }

    /// Keeps or removes the mission's reports under `research/`, and returns those that stay.
    fn settle_saved_copies(
        &self,
        mission: &Leaving,
        copies: SavedCopies,
    ) -> Result<Vec<PathBuf>, EngineError> {
        let mut kept = Vec::new();
        for name in &mission.traces.saved_as {
            let path = self.home.research(name);
            let Ok(bytes) = std::fs::read(&path) else { continue };
            // Once the user has removed a copy, another mission's report may take its name.
            if render::own_mission(&String::from_utf8_lossy(&bytes))
                .is_some_and(|author| author != mission.id)
            {
                continue;
            }
            match copies {
                SavedCopies::Keep => kept.push(path),
                SavedCopies::Remove => self.home.remove_file(&path)?,
            }
        }
        Ok(kept)
    }

    pub(super) async fn remove_unused_snapshot_files(&self) -> Result<(), EngineError> {
        // Listed first, since a file is written only after its source is in the database.
        let files = self.home.snapshots();
        let stored = self.store.read(|tx| tx.text_digests()).await?;

        for digest in files.iter().filter(|digest| !stored.contains(*digest)) {
            self.home.remove_file(&self.home.snapshot(digest))?;
        }
        Ok(())
    }
}
