//! Reading one of the user's own files.

use std::path::Path;

use super::Context;
use crate::domain::{Cause, Document, Failure, Outcome};
use crate::index::inaccessible;
use crate::read::{Hint, ReadError};

const MAX_FILE_BYTES: u64 = crate::read::MAX_BYTES as u64;

impl Context {
    /// Reads one file without adding it to the index.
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

pub(super) async fn load(path: &Path) -> Outcome<Vec<u8>> {
    let metadata = tokio::fs::metadata(path).await.map_err(|error| inaccessible(&error))?;
    if metadata.is_dir() {
        return Err(Failure::new(Cause::Unreadable, "it is a folder")
            .remedy("Name the files in it, or ask about it with --docs."));
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A device or a pipe has no length to go by.
    let file = tokio::fs::File::open(path).await;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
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
