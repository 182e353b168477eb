//! A versioned SQLite file, and the one thread that uses it.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use tokio::sync::oneshot;

use super::{Sql, StoreError, folder};

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(30);

type Work = Box<dyn FnOnce(&mut Connection) + Send>;

pub(super) struct Database {
    path: PathBuf,
    format: u32,
    worker: Option<(mpsc::Sender<Work>, JoinHandle<()>)>,
}

impl Database {
    pub fn open(path: PathBuf, migrations: &[&str]) -> Result<Self, StoreError> {
        folder::create_parent(&path)?;
        let mut connection = connect(&path, migrations)?;
        let (sender, queue) = mpsc::channel::<Work>();
        let serve = move || queue.into_iter().for_each(|work| work(&mut connection));
        let thread = std::thread::Builder::new().name("sqlite".into()).spawn(serve);
        let thread = thread.map_err(StoreError::file(&path))?;
        Ok(Self { path, format: migrations.len() as u32, worker: Some((sender, thread)) })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Sql<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let ((reply, answer), known) = (oneshot::channel(), self.format);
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

fn connect(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    let failed = |source| StoreError::Database { path: path.to_owned(), source };
    let mut connection = Connection::open(path).map_err(failed)?;
    connection.busy_timeout(PATIENCE).map_err(failed)?;
    connection.set_prepared_statement_cache_capacity(64);
    let (found, known) = (version(&connection).map_err(failed)?, migrations.len() as u32);
    if found > known {
        return Err(StoreError::Newer { path: path.to_owned(), found, known });
    } else if found < known {
        migrate(&mut connection, migrations).map_err(failed)?;
    }
    // In WAL mode this survives any crash of the process. A power cut may lose the last commits,
    // but leaves the file consistent.
    connection
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        .map_err(failed)?;
    Ok(connection)
}

fn version(connection: &Connection) -> Sql<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Sql<()> {
    // Switching to WAL does not wait for other processes as other statements do.
    let started = Instant::now();
    while let Err(error) =
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
    {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || started.elapsed() > PATIENCE {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    // Rebuilding a table drops it, which would otherwise delete the rows that refer to it.
    connection.execute_batch("PRAGMA foreign_keys = OFF")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (done, migration) in migrations.iter().enumerate().skip(version(&transaction)? as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", done as u32 + 1)?;
    }
    transaction.commit()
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
        _ => {
            "It looks damaged, and was left as it is: restore it from a backup, or move it away to start afresh"
        }
    }
}
