//! The incremental index of the user's own files.

use rusqlite::{Row, TransactionBehavior, params};

use super::database::Database;
use super::packed::{pack_json, unpack_json};
use super::{Home, Json, Sql, StoreError, Tx};
use crate::domain::{Document, Embedding, Failure, Lang, ModelFamily, Outcome};

const MIGRATIONS: [&str; 2] = [include_str!("index-1.sql"), include_str!("index-2.sql")];
const PASSAGE_BITS: u32 = 24;

/// A file is read again when this changes, or when the user asks for fresh results.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileStamp {
    pub path: String,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// The version of the readers that read it.
    pub reader: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassageKey {
    pub document: i64,
    /// Within the document.
    pub number: u32,
}

/// How near a passage is to a question in meaning.
#[derive(Debug, Clone, Copy)]
pub struct Nearness {
    pub passage: PassageKey,
    pub similarity: f32,
}

/// A document that is in the index.
#[derive(Debug, Clone)]
pub struct Indexed {
    pub id: i64,
    pub lang: Lang,
    pub passages: u64,
    pub unread: Option<String>,
}

/// A document made ready for the index, off its thread.
pub struct Prepared {
    pub digest: String,
    pub document: Document,
    pub lang: Lang,
    /// The terms of each passage, separated by spaces.
    pub passages: Vec<String>,
}

/// What reading a file gave.
pub enum Entry {
    New(Box<Prepared>),
    Known(Indexed),
    Failed(Failure),
}

/// Two connections, so that looking a file up does not wait while a batch is being stored.
pub struct Index {
    writer: Database,
    reader: Database,
}

impl Index {
    pub fn open(home: &Home) -> Result<Self, StoreError> {
        let open = || Database::open(home.index(), &MIGRATIONS);
        Ok(Self { writer: open()?, reader: open()? })
    }

    /// `None` if no file was ever indexed in this home.
    pub fn existing(home: &Home) -> Result<Option<Self>, StoreError> {
        if home.index().exists() { Self::open(home).map(Some) } else { Ok(None) }
    }

    /// `None` if the index is missing or has no bytes, and so holds nothing to remove.
    pub fn unless_empty(home: &Home) -> Result<Option<Self>, StoreError> {
        if super::size_of(&home.index()) > 0 { Self::open(home).map(Some) } else { Ok(None) }
    }

    /// Fails if it is damaged.
    pub async fn check(&self) -> Result<(), StoreError> {
        self.reader.check().await
    }

    pub async fn paths(&self) -> Result<Vec<String>, StoreError> {
        self.run(false, |tx| tx.all("SELECT path FROM files", [], |row| row.get(0))).await
    }

    /// What is known of the file `root`, or of the files under it, by path.
    pub async fn files(
        &self,
        root: String,
    ) -> Result<foldhash::HashMap<String, (FileStamp, Outcome<Indexed>)>, StoreError> {
        let sql = "SELECT id, lang, passages, unread, path, size, modified, failure, reader
                   FROM files LEFT JOIN documents ON document = id
                   WHERE path = ?1 OR (path > ?2 AND path < ?2 || char(0x10FFFF))";
        let folder =
            format!("{}{}", root.trim_end_matches(std::path::MAIN_SEPARATOR), std::path::MAIN_SEPARATOR);
        let read = |row: &Row<'_>| {
            let stamp = FileStamp {
                path: row.get(4)?,
                size: row.get(5)?,
                modified: row.get(6)?,
                reader: row.get(8)?,
            };
            let outcome = match row.get::<_, Option<Json<Failure>>>(7)? {
                Some(Json(failure)) => Err(failure),
                None => Ok(indexed(row)?),
            };
            Ok((stamp.path.clone(), (stamp, outcome)))
        };
        self.run(false, move |tx| Ok(tx.all(sql, [root, folder], read)?.into_iter().collect())).await
    }

    pub async fn with_digest(&self, digest: String) -> Result<Option<Indexed>, StoreError> {
        self.run(false, move |tx| with_digest(tx, &digest)).await
    }

    /// Records the files in one transaction, and returns what each now stands as.
    pub async fn put(
        &self,
        files: Vec<(FileStamp, Entry)>,
    ) -> Result<Vec<(String, Outcome<Indexed>)>, StoreError> {
        let put = |tx: &Tx<'_>, (stamp, entry): (FileStamp, Entry)| {
            let outcome = match entry {
                Entry::New(prepared) => Ok(add(tx, &prepared)?),
                Entry::Known(indexed) => Ok(indexed),
                Entry::Failed(failure) => Err(failure),
            };
            let id = outcome.as_ref().ok().map(|indexed| indexed.id);
            let failure = outcome.as_ref().err().map(Json);
            // A known document may have just been pruned by another process: then the file is read next time.
            let sql = "INSERT OR REPLACE INTO files SELECT ?1, ?2, ?3, ?4, ?5, ?6
                       WHERE ?4 IS NULL OR ?4 IN (SELECT id FROM documents)";
            tx.run(sql, params![stamp.path, stamp.size, stamp.modified, id, failure, stamp.reader])?;
            Ok((stamp.path, outcome))
        };
        self.run(true, move |tx| files.into_iter().map(|file| put(tx, file)).collect()).await
    }

    /// Forgets the files that are `gone`, and every document that no file has any longer.
    pub async fn prune(&self, gone: Vec<String>) -> Result<(), StoreError> {
        let prune = move |tx: &Tx<'_>| {
            for path in &gone {
                tx.run("DELETE FROM files WHERE path = ?", [path])?;
            }
            let sql = "DELETE FROM documents WHERE NOT EXISTS (SELECT 1 FROM files WHERE document = id) RETURNING id";
            for id in tx.all(sql, [], |row| row.get::<_, i64>(0))? {
                let span = [id << PASSAGE_BITS, (id + 1) << PASSAGE_BITS];
                tx.run("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", span)?;
            }
            Ok(())
        };
        self.run(true, prune).await
    }

    /// Forgets the files, and leaves no word of them or of any file that was pruned earlier.
    pub async fn forget(&self, paths: Vec<String>) -> Result<(), StoreError> {
        self.prune(paths).await?;
        let emptied = "DELETE FROM kept WHERE NOT EXISTS
                       (SELECT 1 FROM files WHERE files.path >= kept.path AND files.path < kept.path || char(0x10FFFF))";
        self.run(true, move |tx| tx.run(emptied, [])).await?;
        // Deleting a passage only hides its terms. They go when the search index is written anew.
        self.run(true, |tx| tx.run("INSERT INTO passages (passages) VALUES ('optimize')", [])).await?;
        self.writer.run(super::shrink).await
    }

    /// Notes that the user wants `root` in the index, whether or not a mission reads it.
    pub async fn keep(&self, root: String) -> Result<(), StoreError> {
        self.run(true, move |tx| tx.run("INSERT OR IGNORE INTO kept VALUES (?)", [root]).map(drop)).await
    }

    pub async fn kept(&self) -> Result<Vec<String>, StoreError> {
        self.run(false, |tx| tx.all("SELECT path FROM kept", [], |row| row.get(0))).await
    }

    /// Every passage of `documents` that has a vector, the nearest to `question` first.
    pub async fn nearest(
        &self,
        documents: Vec<i64>,
        family: ModelFamily,
        question: Embedding,
    ) -> Result<Vec<Nearness>, StoreError> {
        let sql = "SELECT document, passage, vector FROM vectors
                   WHERE document IN (SELECT value FROM json_each(?)) AND family = ?";
        let read = move |row: &Row<'_>| {
            let similarity = Embedding::from_bytes(row.get_ref(2)?.as_blob()?).similarity(&question);
            Ok(Nearness { passage: PassageKey { document: row.get(0)?, number: row.get(1)? }, similarity })
        };
        let mut all =
            self.run(false, move |tx| tx.all(sql, params![Json(&documents), family.name()], read)).await?;
        all.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        Ok(all)
    }

    /// The passages of `documents` that have a vector.
    pub async fn embedded(
        &self,
        documents: Vec<i64>,
        family: ModelFamily,
    ) -> Result<Vec<PassageKey>, StoreError> {
        let sql = "SELECT document, passage FROM vectors
                   WHERE document IN (SELECT value FROM json_each(?)) AND family = ?";
        let read = |row: &Row<'_>| Ok(PassageKey { document: row.get(0)?, number: row.get(1)? });
        self.run(false, move |tx| tx.all(sql, params![Json(&documents), family.name()], read)).await
    }

    pub async fn put_vectors(
        &self,
        family: ModelFamily,
        vectors: Vec<(PassageKey, Embedding)>,
    ) -> Result<(), StoreError> {
        // Another process may have pruned the document meanwhile.
        let sql = "INSERT OR IGNORE INTO vectors SELECT id, ?2, ?3, ?4 FROM documents WHERE id = ?1";
        let put = move |tx: &Tx<'_>| {
            for (key, vector) in &vectors {
                tx.run(sql, params![key.document, family.name(), key.number, vector.to_bytes()])?;
            }
            Ok(())
        };
        self.run(true, put).await
    }

    /// The passages that hold any of `terms`, in order.
    pub async fn passages_with(
        &self,
        terms: std::collections::BTreeSet<String>,
    ) -> Result<Vec<PassageKey>, StoreError> {
        let quoted: Vec<String> =
            terms.iter().map(|term| format!("\"{}\"", term.replace('"', "\"\""))).collect();
        let split = |row: &Row<'_>| {
            row.get(0).map(|id: i64| PassageKey {
                document: id >> PASSAGE_BITS,
                number: (id % (1 << PASSAGE_BITS)) as u32,
            })
        };
        let sql = "SELECT rowid FROM passages WHERE passages MATCH ?";
        self.run(false, move |tx| tx.all(sql, [quoted.join(" OR ")], split)).await
    }

    pub async fn document(&self, id: i64) -> Result<Option<Document>, StoreError> {
        self.run(false, move |tx| {
            tx.first("SELECT content FROM contents WHERE document = ?", [id], |row| unpack_json(row, 0))
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        writes: bool,
        work: impl FnOnce(&Tx<'_>) -> Sql<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (database, behavior) = match writes {
            true => (&self.writer, TransactionBehavior::Immediate),
            false => (&self.reader, TransactionBehavior::Deferred),
        };
        let run = move |connection: &mut rusqlite::Connection| {
            let transaction = connection.transaction_with_behavior(behavior)?;
            let value = work(&Tx { sql: &transaction, events: Vec::new() })?;
            transaction.commit().map(|()| value)
        };
        database.run(run).await
    }
}

fn with_digest(tx: &Tx<'_>, digest: &str) -> Sql<Option<Indexed>> {
    tx.first("SELECT id, lang, passages, unread FROM documents WHERE digest = ?", [digest], indexed)
}

fn indexed(row: &Row<'_>) -> Sql<Indexed> {
    let lang = row.get_ref(1)?.as_str().ok().and_then(|code| code.parse().ok()).unwrap_or(Lang::EN);
    Ok(Indexed { id: row.get(0)?, lang, passages: row.get(2)?, unread: row.get(3)? })
}

fn add(tx: &Tx<'_>, prepared: &Prepared) -> Sql<Indexed> {
    let Prepared { digest, document, lang, passages } = prepared;
    if let Some(known) = with_digest(tx, digest)? {
        return Ok(known);
    }
    let row = params![digest, lang.code(), passages.len(), document.unread];
    tx.run("INSERT INTO documents (digest, lang, passages, unread) VALUES (?, ?, ?, ?)", row)?;
    let id = tx.sql.last_insert_rowid();
    tx.run("INSERT INTO contents VALUES (?, ?)", params![id, pack_json(document)?])?;
    for (number, terms) in (0..1 << PASSAGE_BITS).zip(passages) {
        tx.run(
            "INSERT INTO passages (rowid, terms) VALUES (?, ?)",
            params![id << PASSAGE_BITS | number, terms],
        )?;
    }
    Ok(Indexed { id, lang: *lang, passages: passages.len() as u64, unread: document.unread.clone() })
}
