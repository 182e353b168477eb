//! Creating a database, bringing it up to date, and opening it where nothing can be written.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::{Sql, StoreError, folder};

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(30);
/// In WAL mode, `NORMAL` survives any crash of the process. A power cut may lose the last commits, but leaves the
/// file consistent. The limit keeps one large commit from leaving a large log behind in a server.
const PRAGMAS: &str = "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4194304";

/// The database's own file, its write-ahead log and that log's index.
pub(super) fn files(path: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"].map(|end| {
        let mut name = path.as_os_str().to_owned();
        name.push(end);
        name.into()
    })
}

pub(super) fn for_writing(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    if length(path).is_none_or(|length| length == 0) {
        create(path, migrations)?;
    }
    for file in files(path) {
        folder::make_private(&file);
    }
    connect(path, migrations)
}

fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}

/// One process at a time gets here, so a file of no bytes is not another's work in progress: it has been emptied.
fn create(path: &Path, migrations: &[&str]) -> Result<(), StoreError> {
    let turn = path.with_file_name("locks").join(".create");
    folder::create_parent(&turn)?;
    let lock =
        File::options().create(true).read(true).append(true).open(&turn).map_err(StoreError::file(&turn))?;
    lock.lock().map_err(StoreError::file(&turn))?;
    match length(path) {
        Some(0) => return Err(StoreError::Emptied(path.to_owned())),
        Some(_) => return Ok(()),
        None => {}
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).map_err(StoreError::file(path))?;
    let created = connect(path, migrations).map(drop);
    if created.is_err() && length(path) == Some(0) {
        // On a full disk this would be taken for an emptied database the next time.
        let _ = std::fs::remove_file(path);
    }
    created
}

fn connect(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    let failed = StoreError::database(path);
    let mut connection = Connection::open(path).map_err(&failed)?;
    connection.busy_timeout(PATIENCE).map_err(&failed)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.execute_batch(PRAGMAS).map_err(&failed)?;
    if checked_version(&connection, path, migrations)? < migrations.len() as u32 {
        migrate(&mut connection, migrations).map_err(&failed)?;
    }
    Ok(connection)
}

/// For a home that is read-only or full. No file is made or changed, and the format is left as it is.
pub(super) fn for_reading(path: &Path, migrations: &[&str]) -> Result<Connection, StoreError> {
    let failed = StoreError::database(path);
    let [_, log, _] = files(path);
    let has_log = length(&log).is_some_and(|length| length > 0);
    let address =
        url::Url::from_file_path(path).map_err(|()| failed(rusqlite::Error::InvalidPath(path.to_owned())))?;
    // SQLite reads a log through a shared index, which it may have to create. A connection that takes no locks
    // and believes itself alone keeps that index in its own memory.
    let lockless = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
    let mode = if has_log { lockless } else { "immutable=1" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("{address}?{mode}"), flags).map_err(&failed)?;
    connection
        .execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY")
        .map_err(&failed)?;
    checked_version(&connection, path, migrations)?;
    Ok(connection)
}

fn checked_version(connection: &Connection, path: &Path, migrations: &[&str]) -> Result<u32, StoreError> {
    let found = version(connection).map_err(StoreError::database(path))?;
    let known = migrations.len() as u32;
    if found > known {
        return Err(StoreError::Newer { path: path.to_owned(), found, known });
    }
    Ok(found)
}

pub(super) fn version(connection: &Connection) -> Sql<u32> {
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
    transaction.commit()?;
    connection.execute_batch("PRAGMA foreign_keys = ON")
}
