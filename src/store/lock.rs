//! Ownership of a mission. It is a lock of the operating system's, so it ends with its process.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;

use super::{Home, StoreError, folder};
use crate::domain::MissionId;

#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// `None` if somebody else still holds it after `patience`.
    pub async fn acquire(
        home: &Home,
        id: &MissionId,
        patience: Duration,
    ) -> Result<Option<Self>, StoreError> {
        Self::at(home.lock(id.as_str()), patience).await
    }

    /// The right to send mail. No mission's id has a dot.
    pub async fn outbox(home: &Home, patience: Duration) -> Result<Option<Self>, StoreError> {
        Self::at(home.lock(".outbox"), patience).await
    }

    /// The right to make a mission for the idempotency key with this digest.
    pub async fn idempotency_key(
        home: &Home,
        digest: &str,
        patience: Duration,
    ) -> Result<Option<Self>, StoreError> {
        Self::at(home.lock(&format!(".key-{digest}")), patience).await
    }

    async fn at(path: PathBuf, patience: Duration) -> Result<Option<Self>, StoreError> {
        folder::create_parent(&path)?;
        let deadline = Instant::now() + patience;
        loop {
            // Windows cannot lock a file that is open only for appending.
            let file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(&path)
                .map_err(StoreError::file(&path))?;
            match file.try_lock() {
                Ok(()) if is_still_named(&file) => return Ok(Some(Self { path, _file: file })),
                Ok(()) => {}
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(20)).await,
                Err(TryLockError::Error(error)) => return Err(StoreError::file(&path)(error)),
            }
        }
    }
}

/// The file goes while it is still locked, so whoever opened it meanwhile sees that and starts again.
impl Drop for Lock {
    fn drop(&mut self) {
        if cfg!(unix) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

#[cfg(unix)]
fn is_still_named(file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().map_or(true, |metadata| metadata.nlink() > 0)
}

#[cfg(not(unix))]
fn is_still_named(_: &File) -> bool {
    true
}
