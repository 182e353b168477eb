//! Evidence that is already on this machine: the user's folders, and earlier missions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::stream::{BoxStream, Fuse};
use futures_util::{StreamExt, future, stream};
use serde::{Deserialize, Serialize};

use super::call::{Answer, Call};

use super::{Context, files};
use crate::domain::{
    Capability, Cause, Failure, FolderSearch, Gap, MissionId, Outcome, Report, Source, sha256_hex,
};
use crate::index::{self, FoundFile, IndexedFile, Listing, walk};
use crate::read::{READER_VERSION, ReadError};
use crate::retrieve::named::named_files;
use crate::retrieve::{self, Lookup};
use crate::store::{Entry, FileStamp, Index, Indexed, Prepared, StoreError};

/// Files are committed to the index in groups, so that an interrupted run keeps most of its work.
const BATCH: usize = 64;
/// A group waits in memory, so it also ends with this much text.
const BATCH_BYTES: usize = 1 << 20;

/// What a search of the user's folders found out, apart from the sources themselves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FolderStats {
    /// The readable files that were searched.
    pub files: usize,
    /// How many files were new or changed, and so had to be read.
    pub changed: usize,
    pub stats: FolderSearch,
    pub gaps: Vec<Gap>,
}

type Catalogue = Vec<(String, Outcome<Indexed>)>;
/// What a look through some folders found: its counts and gaps, and the readable files in the order of their paths.
type Survey = (FolderStats, Arc<[IndexedFile]>);
pub(super) type Surveys = tokio::sync::Mutex<HashMap<Vec<PathBuf>, Survey>>;

impl Context {
    /// Brings the index of `roots` up to date, and returns the files that best match `lookup`.
    pub async fn search_files(
        &self,
        roots: &[PathBuf],
        lookup: &Lookup,
    ) -> Outcome<(FolderStats, Vec<Arc<Source>>)> {
        self.note_local_text();
        let target = roots.iter().map(|root| root.display().to_string()).collect::<Vec<_>>().join(", ");
        let call = Call::new(Capability::Local, "documents", target.clone(), &(target, lookup));
        let work = async {
            let index = self.index().await?;
            let (mut folders, readable) = self.survey(index, roots).await?;
            let sources = best_files(self, index, &readable, lookup, &mut folders.stats).await?;
            Ok(Answer::with_sources(folders, sources))
        };
        self.call(call, work).await.map(|answer| (answer.value, answer.sources))
    }

    pub(super) async fn index(&self) -> Outcome<&Index> {
        let open = async || Index::open(&self.gateway.home);
        self.gateway.index.get_or_try_init(open).await.map_err(index_failure)
    }

    /// An earlier mission's report and snapshots. Once journaled, they outlive that mission.
    pub async fn read_mission(&self, id: &MissionId) -> Outcome<(Report, Vec<Arc<Source>>)> {
        let work = async {
            let missing = || Failure::new(Cause::NotFound, format!("mission {id} has no report any more"));
            let (report, sources) = self.scope.ledger.report_of(id).await.ok_or_else(missing)?;
            Ok(Answer::with_sources(report, sources))
        };
        let answer = self.call(Call::new(Capability::Mission, "missions", id.to_string(), id), work).await?;
        if answer.sources.iter().any(|source| source.is_local()) || answer.value.is_private {
            self.note_local_text();
        }
        Ok((answer.value, answer.sources))
    }

    /// A step looks through the same folders only once, however many lookups it makes.
    pub(super) async fn survey(&self, index: &Index, roots: &[PathBuf]) -> Outcome<Survey> {
        let mut surveys = self.surveys.lock().await;
        if let Some(survey) = surveys.get(roots) {
            return Ok(survey.clone());
        }
        let mut folders = FolderStats::default();
        let mut catalogue = Catalogue::new();
        for root in roots {
            catalogue.extend(update_index(self, index, root, &mut folders).await?);
        }
        catalogue.sort_by(|a, b| a.0.cmp(&b.0));
        catalogue.dedup_by(|a, b| a.0 == b.0);
        let readable = readable(catalogue, &mut folders).into();
        Ok(surveys.entry(roots.to_vec()).or_insert((folders, readable)).clone())
    }
}

async fn best_files(
    context: &Context,
    index: &Index,
    files: &[IndexedFile],
    lookup: &Lookup,
    stats: &mut FolderSearch,
) -> Outcome<Vec<Arc<Source>>> {
    let mut named = Vec::new();
    if let Some(question) = &lookup.question {
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        named.extend(
            named_files(&question.text, question.lang, &paths).into_iter().map(|place| files[place].clone()),
        );
    }
    if !named.is_empty() {
        // The question may only happen to share a word with a file's name.
        let everywhere = index::keyword_hits(index, files, lookup, stats).await.map_err(index_failure)?;
        if everywhere.is_far_better_outside(&named) {
            named.clear();
        }
    }
    for file in &named {
        stats.named.extend(Path::new(&file.path).file_name().map(|name| name.to_string_lossy().into_owned()));
    }
    let files = if named.is_empty() { files } else { &named };
    let hits = index::keyword_hits(index, files, lookup, stats).await.map_err(index_failure)?;
    let mut nearest = Vec::new();
    if let Some(question) = &lookup.question
        && !files.is_empty()
        && let Some(found) = context.nearest(index, files, question, &hits).await?
    {
        stats.family = Some(found.family);
        nearest = found.passages;
    }
    let near_files = context.scope.settings.strategy.retrieval.near_files;
    index::best_files(index, files, lookup, &hits, &nearest, near_files, stats).await.map_err(index_failure)
}

/// Reads the files under `root` that are new or have changed.
async fn update_index(
    context: &Context,
    index: &Index,
    root: &Path,
    folders: &mut FolderStats,
) -> Outcome<Catalogue> {
    let name = root.to_string_lossy().into_owned();
    let _alone = context.gateway.flights.join(&name).await;
    let folder = root.to_owned();
    let own = context.gateway.home.own_paths();
    let confined = context.scope.settings.confined;
    let (walked, known) =
        tokio::join!(context.compute(move |_| walk(&folder, &own, confined)), index.files(name.clone()));
    let Listing { files: found, gaps } = walked?;
    let mut known = known.map_err(index_failure)?;
    folders.gaps.extend(gaps);
    if found.is_empty() && root.is_dir() {
        folders.gaps.push(Failure::new(Cause::NotFound, "there are no documents in it").about(name.clone()));
    }
    let mut catalogue = Catalogue::new();
    let mut changed = Vec::new();
    for FoundFile { path, stamp } in found {
        match known.remove(&stamp.path) {
            // A file can be changed without a change of its size and time. If it was not, its digest will
            // be known, and it is not parsed again.
            Some((old, _)) if old == stamp && context.scope.settings.fresh => changed.push((path, stamp)),
            Some((old, outcome)) if old == stamp => catalogue.push((stamp.path, outcome)),
            _ => {
                folders.changed += 1;
                changed.push((path, stamp));
            }
        }
    }
    if changed.is_empty() && known.is_empty() {
        return Ok(catalogue);
    }

    if changed.len() > BATCH {
        context.narrate(format!("Reading {} files in {name}", changed.len())).await;
    }
    let at_once = std::thread::available_parallelism().map_or(2, usize::from) * 2;
    let reads =
        stream::iter(changed).map(async |(path, stamp)| prepare_file(context, index, &path, stamp).await);
    let mut reads = reads.buffer_unordered(at_once).boxed().fuse();
    let all = async {
        let mut batch = next_batch(&mut reads).await;
        while !batch.is_empty() {
            let (stored, next) = future::join(index.put(batch), next_batch(&mut reads)).await;
            catalogue.extend(stored.map_err(index_failure)?);
            batch = next;
        }
        index.prune(known.into_keys().collect()).await.map_err(index_failure)
    };
    match context.scope.budget.in_time(all).await {
        Err(failure) if failure.cause == Cause::Cap => {
            folders.gaps.push(failure.about(format!("Part of {name}")))
        }
        other => other?,
    }
    if folders.changed > BATCH {
        context.gateway.release_parsers();
    }
    Ok(catalogue)
}

async fn prepare_file(context: &Context, index: &Index, path: &Path, stamp: FileStamp) -> (FileStamp, Entry) {
    // Some failures can be mended without touching the file, as by installing tesseract. They get a stamp that
    // matches no file, so that the file is read again next time.
    let once_more = |failure| (FileStamp { modified: -1, ..stamp.clone() }, Entry::Failed(failure));
    let bytes = match files::load(path).await {
        Ok(bytes) => bytes,
        Err(failure) => return once_more(failure),
    };
    if crate::render::is_own_report(&bytes) {
        let own = Failure::new(Cause::Policy, "it is a report of corrobora's, not a source");
        return (stamp, Entry::Failed(own.remedy("Ask a follow-up with --follow-up.")));
    }
    // The extension can change how the same bytes are read.
    let digest = format!(
        "{READER_VERSION}:{}.{}",
        sha256_hex(&bytes),
        path.extension().unwrap_or_default().to_string_lossy()
    );
    if let Ok(Some(known)) = index.with_digest(digest.clone()).await {
        return (stamp, Entry::Known(known));
    }
    let document = match context.parse_file(path, bytes).await {
        Ok(document) => document,
        // A parser may have been killed from outside, as when memory is short.
        Err(
            error @ (ReadError::Scanned
            | ReadError::Picture
            | ReadError::ParserUnavailable(_)
            | ReadError::Crashed
            | ReadError::OcrFailed(_)),
        ) => {
            return once_more(files::unreadable(error));
        }
        // Nobody expects a photograph among their papers to be read, so it is no gap.
        Err(error @ ReadError::NoWords) => {
            return (
                stamp,
                Entry::Failed(Failure::new(Cause::Policy, error.to_string()).remedy(error.remedy())),
            );
        }
        Err(error) => return (stamp, Entry::Failed(files::unreadable(error))),
    };
    let prepare = move |_: super::Cancelled<'_>| {
        let (lang, passages) = retrieve::index_terms(&document);
        Box::new(Prepared { digest, document, lang, passages })
    };
    match context.compute(prepare).await {
        Ok(prepared) => (stamp, Entry::New(prepared)),
        Err(failure) => once_more(failure),
    }
}

async fn next_batch(reads: &mut Fuse<BoxStream<'_, (FileStamp, Entry)>>) -> Vec<(FileStamp, Entry)> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while batch.len() < BATCH
        && bytes < BATCH_BYTES
        && let Some((stamp, entry)) = reads.next().await
    {
        if let Entry::New(prepared) = &entry {
            bytes += prepared.document.text.len();
        }
        batch.push((stamp, entry));
    }
    batch
}

/// Sets aside the files that could not be read, as gaps.
fn readable(catalogue: Catalogue, folders: &mut FolderStats) -> Vec<IndexedFile> {
    let mut readable = Vec::new();
    for (path, outcome) in catalogue {
        match outcome {
            Ok(indexed) => {
                folders.gaps.extend(
                    indexed.unread.clone().map(|unread| Failure::new(Cause::Unreadable, unread).about(&path)),
                );
                readable.push(IndexedFile { path, document: indexed });
            }
            Err(failure) => folders.gaps.push(failure.about(path)),
        }
    }
    folders.gaps.retain(|gap| gap.cause != Cause::Policy || readable.is_empty());
    folders.files = readable.len();
    readable
}

pub(super) fn index_failure(error: StoreError) -> Failure {
    Failure::new(Cause::Storage, error.to_string())
        .remedy("The index holds nothing that cannot be read again, so it may be deleted.")
}
