//! Which passages still lack a vector, and making those vectors.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{IndexedFile, KeywordHits};
use crate::domain::{Document, Embedding};
use crate::retrieve::chunk::chunk;
use crate::retrieve::{Models, cutting};
use crate::store::PassageKey;

/// Up to `most` of the passages that are not `embedded`: the best of `hits` first, and then the others in order.
/// The result is sorted by document and passage.
pub fn unembedded(
    files: &[IndexedFile],
    embedded: &HashSet<PassageKey>,
    hits: &KeywordHits,
    most: usize,
) -> Vec<PassageKey> {
    let mut best: Vec<PassageKey> =
        hits.passages.keys().copied().filter(|key| !embedded.contains(key)).collect();
    best.sort_by(|a, b| hits.passages[b].total_cmp(&hits.passages[a]).then(a.cmp(b)));
    let all = files.iter().flat_map(|file| {
        (0..file.document.passages as u32).map(|number| PassageKey { document: file.document.id, number })
    });
    // Two files may have one content.
    let mut seen = HashSet::new();
    let lacking = best.into_iter().chain(all).filter(|key| !embedded.contains(key) && seen.insert(*key));
    let mut chosen: Vec<PassageKey> = lacking.take(most).collect();
    chosen.sort_unstable();
    chosen
}

/// The vectors of those of `wanted` that the model could read. Each comes with its document.
pub fn embed_passages(
    wanted: &[(Document, Vec<PassageKey>)],
    models: &Models<'_>,
) -> Vec<(PassageKey, Embedding)> {
    let mut texts = Vec::new();
    for (document, keys) in wanted {
        let passages = chunk(document, cutting::language_of(document));
        for key in keys {
            texts.extend(
                passages.get(key.number as usize).map(|passage| (*key, passage.with_context(document))),
            );
        }
    }
    texts.par_iter().filter_map(|(key, text)| Some((*key, models.embed(text)?))).collect()
}
