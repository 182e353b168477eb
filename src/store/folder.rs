//! Where things lie under the home, and how files are written there.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::StoreError;
use crate::domain::{MissionId, Source};

/// A source with more text than this gets no file in a mission's folder: the database has it, compressed.
pub const MAX_VIEWED_BYTES: usize = 256 << 10;

/// Hidden, since a home may be a folder in which the user keeps other things too.
const SNAPSHOTS: &str = ".snapshots";

const RESTS: &str = "rests-1.json";

/// The folder that `CORROBORA_HOME` names.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(root: PathBuf) -> Self {
        Self(root)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The one file with a snapshot's text, to which each mission's folder has a hard link.
    pub fn snapshot(&self, sha256: &str) -> PathBuf {
        self.0.join(SNAPSHOTS).join(sha256)
    }

    /// The digests for which there is such a file.
    pub fn snapshots(&self) -> Vec<String> {
        let mut names = self.names_in(SNAPSHOTS);
        names.retain(|name| name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit()));
        names
    }

    /// The missions for which there is a folder.
    pub fn mission_folders(&self) -> Vec<MissionId> {
        self.names_in("missions").iter().filter_map(|name| name.parse().ok()).collect()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("missions.db")
    }

    pub fn index(&self) -> PathBuf {
        self.0.join("index.db")
    }

    /// Which services have asked to be left alone. The format's version is in the name, so no release meets another's.
    pub fn rests(&self) -> PathBuf {
        self.0.join(RESTS)
    }

    pub fn mission(&self, id: &MissionId) -> PathBuf {
        self.0.join("missions").join(id.as_str())
    }

    pub fn research(&self, name: &str) -> PathBuf {
        self.0.join("research").join(name)
    }

    /// The files that were sent to a server for one mission.
    pub fn uploads(&self, id: &MissionId) -> PathBuf {
        self.0.join("uploads").join(id.as_str())
    }

    /// The missions for which files are kept.
    pub fn uploaders(&self) -> Vec<MissionId> {
        self.names_in("uploads").iter().filter_map(|name| name.parse().ok()).collect()
    }

    pub fn samples(&self) -> PathBuf {
        self.0.join("samples")
    }

    pub(super) fn lock(&self, name: &str) -> PathBuf {
        self.0.join("locks").join(name.to_lowercase())
    }

    /// Our own files, which must not turn up as evidence when `--docs` names a folder above them.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let root = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        let databases =
            ["missions.db", "index.db"].map(|name| ["", "-wal", "-shm"].map(|end| format!("{name}{end}")));
        let folders = [
            "collections",
            "missions",
            "research",
            "locks",
            "samples",
            "trusted.json",
            RESTS,
            "uploads",
            "gepa",
            "strategy.toml",
            "corrobora.toml",
        ]
        .map(str::to_owned);
        databases.into_iter().flatten().chain(folders).map(|name| root.join(name)).collect()
    }

    /// A file that is gone already is no error.
    pub fn remove_file(&self, path: &Path) -> Result<(), StoreError> {
        match std::fs::remove_file(path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(StoreError::file(path)(error)),
            _ => Ok(()),
        }
    }

    /// Makes `path` a name of the snapshot's one file. Where the file system has no links, it becomes a copy.
    pub fn link_snapshot(&self, source: &Source, path: &Path) -> Result<(), StoreError> {
        let text = source.text().as_bytes();
        let shared = self.snapshot(source.sha256());
        if std::fs::read(&shared).ok().as_deref() != Some(text) {
            write_atomically(&shared, text)?;
        }
        create_parent(path)?;
        self.remove_file(path)?;
        std::fs::hard_link(&shared, path).or_else(|_| write_atomically(path, text))
    }

    pub fn remove_mission(&self, id: &MissionId) -> Result<(), StoreError> {
        remove_folder(&self.mission(id))
    }

    pub fn remove_uploads(&self, id: &MissionId) -> Result<(), StoreError> {
        remove_folder(&self.uploads(id))
    }
}

pub(super) fn remove_folder(folder: &Path) -> Result<(), StoreError> {
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(StoreError::file(folder)(error)),
        _ => Ok(()),
    }
}

/// The bytes of the file, or of all the files under the folder. A file with several names counts once.
pub fn size_of(path: &Path) -> u64 {
    let mut bytes = 0;
    #[cfg(unix)]
    let mut counted = std::collections::HashSet::new();
    for entry in walkdir::WalkDir::new(path).into_iter().flatten() {
        let Some(metadata) = entry.path().symlink_metadata().ok().filter(std::fs::Metadata::is_file) else {
            continue;
        };
        #[cfg(unix)]
        if !counted.insert(std::os::unix::fs::MetadataExt::ino(&metadata)) {
            continue;
        }
        bytes += metadata.len();
    }
    bytes
}

/// Takes away the access of everybody but the owner. It does nothing to a file that is missing or somebody else's.
#[cfg(unix)]
pub(super) fn make_private(path: &Path) {
    use std::os::unix::fs::PermissionsExt;
    let Ok(mode) = path.metadata().map(|metadata| metadata.permissions().mode()) else { return };
    if mode & 0o077 != 0 {
        let _ = std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode & 0o700));
    }
}

/// Elsewhere a user's data folder is theirs alone already.
#[cfg(not(unix))]
pub(super) fn make_private(_: &Path) {}

/// What was researched is private, so new folders are for their owner alone.
pub(super) fn create_parent(path: &Path) -> Result<(), StoreError> {
    let Some(folder) = path.parent() else { return Ok(()) };
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(StoreError::file(folder))
}

/// A reader sees the old file or the new one, never a part of either.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<(), StoreError> {
    create_parent(path)?;
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        // As for any new file, the user's umask decides.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut draft = builder.tempfile_in(folder)?;
        draft.as_file_mut().write_all(content)?;
        draft.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(StoreError::file(path))
}
