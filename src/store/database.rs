//! A versioned SQLite file, and the one thread that uses it.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::JoinHandle;

use rusqlite::{Connection, ErrorCode};
use tokio::sync::oneshot;

use super::opening::{self, version};
use super::{Sql, StoreError};

type Work = Box<dyn FnOnce(&mut Connection) + Send>;

pub(super) struct Database {
    path: PathBuf,
    format: u32,
    worker: Option<(mpsc::Sender<Work>, JoinHandle<()>)>,
}

impl Database {
    pub fn open(path: PathBuf, migrations: &[&str]) -> Result<Self, StoreError> {
        Self::serve(opening::for_writing(&path, migrations)?, path, migrations)
    }

    pub fn open_for_reading(path: PathBuf, migrations: &[&str]) -> Result<Self, StoreError> {
        Self::serve(opening::for_reading(&path, migrations)?, path, migrations)
    }

    /// Reads every page, and fails if any is damaged.
    pub async fn check(&self) -> Result<(), StoreError> {
        let check =
            |connection: &mut Connection| connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
        let verdict: String = self.run(check).await?;
        if verdict == "ok" {
            return Ok(());
        }
        let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
        let source = rusqlite::Error::SqliteFailure(code, Some(crate::domain::shorten(&verdict, 200)));
        Err(StoreError::Database { path: self.path.clone(), source })
    }

    fn serve(mut connection: Connection, path: PathBuf, migrations: &[&str]) -> Result<Self, StoreError> {
        let (sender, queue) = mpsc::channel::<Work>();
        let serve = move || {
            for work in queue {
                work(&mut connection);
            }
        };
        let thread = std::thread::Builder::new().name("sqlite".into()).spawn(serve);
        let thread = thread.map_err(StoreError::file(&path))?;
        Ok(Self { path, format: migrations.len() as u32, worker: Some((sender, thread)) })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Sql<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (reply, answer) = oneshot::channel();
        let known = self.format;
        // A newer corrobora may have migrated the file while this one was running.
        let work = move |connection: &mut Connection| match version(connection)? {
            found if found > known => Ok(Err(found)),
            _ => work(connection).map(Ok),
        };
        if let Some((sender, _)) = &self.worker {
            // If either end has gone, the `await` below says so.
            let _ = sender.send(Box::new(move |connection| drop(reply.send(work(connection)))));
        }
        let result = answer.await.unwrap_or(Err(rusqlite::Error::UnwindingPanic));
        result
            .map_err(|source| StoreError::Database { path: self.path.clone(), source })?
            .map_err(|found| StoreError::Newer { path: self.path.clone(), found, known })
    }
}

/// Lets queued writes land, and the last connection fold the log into the file.
impl Drop for Database {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

pub(super) fn remedy(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "Free some space on that disk",
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "Close the program that is holding it",
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            "Check that the disk has room and that you may write there, or set CORROBORA_HOME"
        }
        None if matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => {
            "A record in it cannot be read: upgrade corrobora, or delete the mission that was asked for"
        }
        Some(ErrorCode::ConstraintViolation) => "Another process changed it at the same moment: try again",
        _ => {
            "It looks damaged, and was left as it is: restore it from a backup, or move it away to start afresh"
        }
    }
}
