//! Finding and reading the user's own files.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use rayon::prelude::*;

use super::Context;
use crate::domain::{Cause, Document, Failure, Gap, Outcome};
use crate::read::{Hint, ReadError};
use crate::store::FileStamp;

const MAX_FILE_BYTES: u64 = crate::read::MAX_BYTES as u64;
/// What saved pages and manuals bring along. Nobody expects these to be read.
const ASSETS: [&str; 14] =
    ["css", "js", "map", "svg", "ico", "gif", "png", "webp", "woff", "woff2", "ttf", "otf", "eot", "pyc"];

impl Context {
    /// One file, outside the index.
    pub async fn read_file(&self, path: &Path) -> Outcome<Document> {
        self.parse_file(path, load(path).await?).await.map_err(unreadable)
    }

    pub(super) async fn parse_file(&self, path: &Path, bytes: Vec<u8>) -> Result<Document, ReadError> {
        let hint = Hint {
            name: path.file_name().map(|name| name.to_string_lossy().into_owned()),
            ..Hint::default()
        };
        self.gateway.parse(bytes, hint).await
    }
}

pub(super) fn unreadable(error: ReadError) -> Failure {
    Failure::new(Cause::Unreadable, error.to_string()).remedy(error.remedy())
}

fn inaccessible(error: &std::io::Error) -> Failure {
    match error.kind() {
        std::io::ErrorKind::NotFound => {
            Failure::new(Cause::NotFound, "there is no such file or folder").remedy("Check the path.")
        }
        _ => Failure::new(Cause::Unreadable, format!("it cannot be opened: {error}"))
            .remedy("Check its permissions."),
    }
}

pub(super) async fn load(path: &Path) -> Outcome<Vec<u8>> {
    let metadata = tokio::fs::metadata(path).await.map_err(|error| inaccessible(&error))?;
    if metadata.is_dir() {
        return Err(Failure::new(Cause::Unreadable, "it is a folder")
            .remedy("Name the files in it, or ask about it with --docs."));
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A device or a pipe has no length to go by.
    let (file, mut bytes) = (tokio::fs::File::open(path).await, Vec::with_capacity(metadata.len() as usize));
    let mut limited =
        tokio::io::AsyncReadExt::take(file.map_err(|error| inaccessible(&error))?, MAX_FILE_BYTES + 1);
    tokio::io::AsyncReadExt::read_to_end(&mut limited, &mut bytes)
        .await
        .map_err(|error| inaccessible(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> Failure {
    Failure::new(Cause::TooLarge, format!("it is larger than {} MB", MAX_FILE_BYTES >> 20))
        .remedy("Split it into smaller files.")
}

/// The files at or under `root`, in order. Hidden files, assets and `own` paths are passed over.
pub(super) fn walk(root: &Path, own: &[PathBuf], confined: bool) -> (Vec<(PathBuf, FileStamp)>, Vec<Gap>) {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let extension =
            name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        let asset = ASSETS.contains(&extension.as_str()) && !entry.file_type().is_dir();
        // `~$` marks the lock file of an open Word document.
        let hidden = name.starts_with('.') || name.starts_with("~$") || name == "node_modules";
        let leads_out = confined
            && entry.path_is_symlink()
            && !entry.path().canonicalize().is_ok_and(|full| full.starts_with(root));
        entry.depth() == 0
            || !(hidden
                || leads_out
                || asset
                || own.iter().any(|path| path.as_os_str() == entry.path().as_os_str()))
    };
    let entries: Vec<_> =
        walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted).collect();
    // Asking for each file's size and time is most of the cost of a question about a large folder.
    let described: Vec<_> = entries
        .into_par_iter()
        .map(|entry| entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))))
        .collect();
    let (mut files, mut gaps) = (Vec::new(), Vec::new());
    for entry in described {
        match entry {
            Ok((metadata, path)) if metadata.is_file() => {
                let since_1970 =
                    metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                let modified = since_1970.map_or(0, |time| time.as_nanos() as i64);
                let stamp =
                    FileStamp { path: path.to_string_lossy().into_owned(), size: metadata.len(), modified };
                files.push((path, stamp));
            }
            Ok(_) => {}
            // An error without a cause is a link back to a folder above, which is read anyway.
            Err(error) => {
                gaps.extend(error.io_error().map(|cause| {
                    inaccessible(cause).about(error.path().unwrap_or(root).display().to_string())
                }))
            }
        }
    }
    files.par_sort_unstable_by(|a, b| a.1.path.cmp(&b.1.path));
    (files, gaps)
}
