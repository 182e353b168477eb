//! SQLite and the mission folders.
//!
//! The database is the truth. Files under `missions/<id>/` are views of it, and the index of local
//! documents is a second database that can always be built again.

pub mod bundle;
pub mod collections;
mod database;
mod events;
mod folder;
mod index;
mod journal;
mod lock;
mod missions;
mod opening;
mod outbox;
mod packed;
mod prices;
mod removal;
mod reports;
mod served;
mod snapshots;
mod steps;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use database::Database;
pub use folder::{Home, MAX_VIEWED_BYTES, size_of, write_atomically};
pub use index::{Entry, FileStamp, Index, Indexed, Nearness, PassageKey, Prepared};
pub use journal::{JournalKey, Reply};
pub use lock::Lock;
pub use missions::{Mission, Request, Task};
pub use outbox::{Delivery, Letter};
use parking_lot::Mutex;
pub use prices::PricedHotel;
pub use removal::{Removed, Traces};
use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use steps::StepRow;
use tokio::sync::mpsc;

use crate::config::failpoint;
use crate::domain::Event;

/// In order. A released one is never edited: a change is a new file.
const MIGRATIONS: [&str; 2] = [include_str!("missions-1.sql"), include_str!("missions-2.sql")];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "{} was written by a newer corrobora (format {found}; this one reads up to {known}). \
         It was left as it is: upgrade corrobora to open it", path.display()
    )]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("{} could not be used: {source}. {}", path.display(), database::remedy(source))]
    Database { path: PathBuf, source: rusqlite::Error },
    #[error("{}: {source}. Check that the disk has room and that you may write there", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error("{} has no bytes in it, as after a failed copy. It was left as it is: restore it from a backup, or remove it to start afresh", .0.display())]
    Emptied(PathBuf),
    /// Holds why the home could be opened only for reading.
    #[error("{0}")]
    ReadOnly(Arc<StoreError>),
    #[error("{} is not a usable bundle: {problem}", path.display())]
    Bundle { path: PathBuf, problem: String },
}

impl StoreError {
    fn database(path: &Path) -> impl Fn(rusqlite::Error) -> Self {
        move |source| Self::Database { path: path.to_owned(), source }
    }

    /// Whether the disk is full, or may not be written. What is stored can then still be read.
    pub fn is_about_writing(&self) -> bool {
        use rusqlite::ErrorCode::{CannotOpen, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
        match self {
            Self::File { .. } | Self::ReadOnly(_) => true,
            Self::Database { source, .. } => matches!(
                source.sqlite_error_code(),
                Some(CannotOpen | DiskFull | PermissionDenied | ReadOnly | SystemIoFailure)
            ),
            _ => false,
        }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

pub type Sql<T> = rusqlite::Result<T>;

/// The missions' database. Clones share one connection, so a process has one writer.
#[derive(Clone)]
pub struct Store {
    database: Arc<Database>,
    /// Why it is open only for reading, if it is.
    unwritable: Option<Arc<StoreError>>,
    listeners: Arc<Mutex<Vec<mpsc::UnboundedSender<Event>>>>,
}

/// One transaction. Its methods, spread over this module's files, are all the SQL there is.
pub struct Tx<'a> {
    sql: &'a Connection,
    /// Announced once they are committed.
    events: Vec<Event>,
}

impl Store {
    /// Where the home is full or read-only, it is opened for reading, and each write fails with the cause.
    pub fn open(home: &Home) -> Result<Self, StoreError> {
        // The index holds whole files, and may not be opened for a long time.
        for file in opening::files(&home.index()) {
            folder::make_private(&file);
        }
        let mut unwritable = None;
        let database = match Database::open(home.database(), &MIGRATIONS) {
            Ok(database) => database,
            Err(error) if error.is_about_writing() && size_of(&home.database()) > 0 => {
                let Ok(database) = Database::open_for_reading(home.database(), &MIGRATIONS) else {
                    return Err(error);
                };
                unwritable = Some(Arc::new(error));
                database
            }
            Err(error) => return Err(error),
        };
        Ok(Self { database: Arc::new(database), unwritable, listeners: Arc::default() })
    }

    pub fn check_writable(&self) -> Result<(), StoreError> {
        match &self.unwritable {
            Some(cause) => Err(StoreError::ReadOnly(Arc::clone(cause))),
            None => Ok(()),
        }
    }

    /// Fails if the database is damaged, or cannot be written.
    pub async fn check(&self) -> Result<(), StoreError> {
        self.database.check().await?;
        self.check_writable()
    }

    /// The events that this process commits from now on, in order.
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.listeners.lock().push(sender);
        receiver
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Sql<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.database
            .run(|connection| work(&Tx { sql: &*connection.transaction()?, events: Vec::new() }))
            .await
    }

    /// All of `work` is committed, or none of it.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx<'_>) -> Sql<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.check_writable()?;
        let listeners = Arc::clone(&self.listeners);
        let commit = move |connection: &mut Connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut tx = Tx { sql: &transaction, events: Vec::new() };
            let value = work(&mut tx)?;
            let events = tx.events;
            failpoint::abort_at("before-commit");
            transaction.commit()?;
            failpoint::abort_at("after-commit");
            let mut listeners = listeners.lock();
            listeners.retain(|listener| events.iter().all(|event| listener.send(event.clone()).is_ok()));
            Ok(value)
        };
        self.database.run(commit).await
    }

    /// Hands the space of deleted rows back to the file system.
    pub async fn shrink(&self) -> Result<(), StoreError> {
        self.database.run(shrink).await
    }
}

/// It also empties the write-ahead log, which still holds what was deleted.
fn shrink(connection: &mut Connection) -> Sql<()> {
    let mut vacuum = connection.prepare("PRAGMA incremental_vacuum")?;
    // It frees one page for each row that is asked for.
    vacuum.query_map([], |_| Ok(()))?.try_for_each(|row| row)?;
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
}

impl Tx<'_> {
    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Sql<usize> {
        self.sql.prepare_cached(sql)?.execute(params)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> Sql<T>,
    ) -> Sql<Vec<T>> {
        self.sql.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> Sql<T>,
    ) -> Sql<Option<T>> {
        self.sql.prepare_cached(sql)?.query_map(params, read)?.next().transpose()
    }
}

/// A column that holds JSON.
struct Json<T>(T);

impl<T: Serialize> rusqlite::ToSql for Json<T> {
    fn to_sql(&self, column: rusqlite::types::Assign<'_>) -> Sql<()> {
        let text = serde_json::to_string(&self.0);
        column.assign_transient_text(
            text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?,
        )
    }
}

impl<T: DeserializeOwned> rusqlite::types::FromSql for Json<T> {
    fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(rusqlite::types::FromSqlError::other)
    }
}

fn json<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> Sql<T> {
    row.get::<_, Json<T>>(column).map(|json| json.0)
}
