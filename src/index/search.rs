//! Finds the passages that have a question's words, and reads the files that hold the best passages.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::Utc;
use foldhash::HashMap;

use crate::domain::{FolderSearch, Origin, Similar, Source};
use crate::retrieve::{self, Lookup, idf, spelling};
use crate::store::{Index, Indexed, Nearness, PassageKey, StoreError};

/// Of the passages that are nearest in meaning, so many are handed on.
const MAX_SIMILAR: usize = 60;
const PASSAGES_PER_MENTION: f32 = 20.0;
/// A passage is far better than another if it scores this many times as much: about two of the question's words
/// against one.
const FAR_BETTER: f32 = 1.7;

/// A file that could be read.
#[derive(Debug, Clone)]
pub struct IndexedFile {
    pub path: String,
    pub document: Indexed,
}

#[derive(Default)]
pub struct KeywordHits {
    /// Each passage's score: the weighted IDF of the question's words that it has, added up.
    pub passages: HashMap<PassageKey, f32>,
    /// A document scores by its best passage, and a little by how much of it is on the subject.
    documents: HashMap<i64, f32>,
}

impl KeywordHits {
    /// Whether another file has a passage with much more of the question than any passage of `files`.
    pub fn is_far_better_outside(&self, files: &[IndexedFile]) -> bool {
        let (mut inside, mut outside) = (0.0_f32, 0.0_f32);
        for (key, score) in &self.passages {
            if files.iter().any(|file| file.document.id == key.document) {
                inside = inside.max(*score);
            } else {
                outside = outside.max(*score);
            }
        }
        outside > FAR_BETTER * inside
    }
}

/// Counts are taken over `files` alone, so other indexed folders never affect a ranking. They go into `stats`.
pub async fn keyword_hits(
    index: &Index,
    files: &[IndexedFile],
    lookup: &Lookup,
    stats: &mut FolderSearch,
) -> Result<KeywordHits, StoreError> {
    let documents: HashMap<i64, &Indexed> =
        files.iter().map(|file| (file.document.id, &file.document)).collect();
    let langs: BTreeSet<_> = documents.values().map(|indexed| indexed.lang).collect();
    stats.passages = documents.values().map(|indexed| indexed.passages).sum();
    let with_any = async |terms: BTreeSet<String>| {
        let mut passages = if terms.is_empty() { Vec::new() } else { index.passages_with(terms).await? };
        passages.retain(|key| documents.contains_key(&key.document));
        Ok::<_, StoreError>(passages)
    };
    let mut hits = KeywordHits::default();
    for word in &lookup.words {
        let mut holding = with_any(retrieve::spellings(&word.text, &langs)).await?;
        stats.holding.insert(word.text.clone(), holding.len() as u64);
        if holding.is_empty() && lookup.question.is_some() {
            // It may be mistyped. Which word was meant is decided once the files are read.
            let near = spelling::neighbours(&word.text);
            holding =
                with_any(near.iter().flat_map(|near| retrieve::spellings(near, &langs)).collect()).await?;
        }
        let weight = word.weight * idf(holding.len() as f32, stats.passages as f32 + lookup.prior_passages);
        for key in &holding {
            *hits.passages.entry(*key).or_default() += weight;
        }
        for within in holding.chunk_by(|a, b| a.document == b.document) {
            let (count, id) = (within.len() as f32, within[0].document);
            // As in BM25, a long file needs more mentions to be about a thing.
            let saturation = 1.0 + documents[&id].passages as f32 / PASSAGES_PER_MENTION;
            *hits.documents.entry(id).or_default() +=
                lookup.whole_file * weight * count / (count + saturation);
        }
    }
    let mut best = HashMap::<i64, f32>::default();
    for (key, score) in &hits.passages {
        let best = best.entry(key.document).or_default();
        *best = best.max(*score);
    }
    for (document, score) in best {
        *hits.documents.entry(document).or_default() += score;
    }
    Ok(hits)
}

/// The best files by their words, and those of the first `near_files` of `nearest`, which goes into `stats`.
pub async fn best_files(
    index: &Index,
    files: &[IndexedFile],
    lookup: &Lookup,
    hits: &KeywordHits,
    nearest: &[Nearness],
    near_files: usize,
    stats: &mut FolderSearch,
) -> Result<Vec<Arc<Source>>, StoreError> {
    let score = |file: &IndexedFile| hits.documents.get(&file.document.id).copied().unwrap_or(0.0);
    // A small folder is ranked whole: a file can bear on a question in other words than its own.
    let mut best: Vec<&IndexedFile> = files
        .iter()
        .filter(|file| lookup.takes_any || files.len() <= lookup.limit || score(file) > 0.0)
        .collect();
    best.sort_by(|a, b| score(b).total_cmp(&score(a)));
    best.truncate(lookup.limit);
    for near in nearest.iter().take(near_files) {
        let holds_it = |file: &&IndexedFile| file.document.id == near.passage.document;
        if !best.iter().any(holds_it) {
            best.extend(files.iter().find(holds_it));
        }
    }
    let mut sources = Vec::<Arc<Source>>::new();
    let now = Utc::now();
    for file in best {
        if !lookup.has_room_after(&sources) {
            break;
        }
        let Some(document) = index.document(file.document.id).await? else { continue };
        let source = Source::new(file.path.clone(), Origin::File, document, now);
        for near in nearest.iter().take(MAX_SIMILAR).filter(|near| near.passage.document == file.document.id)
        {
            stats.similar.push(Similar {
                source: source.id().clone(),
                passage: near.passage.number as usize,
                similarity: near.similarity,
            });
        }
        sources.push(Arc::new(source));
    }
    Ok(sources)
}
