//! Embeds the passages of the user's folders: a few for each question, or all of them ahead.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::Context;
use super::documents::index_failure;
use crate::domain::{Cause, Failure, Gap, Lang, ModelFamily, Outcome, path_text};
use crate::index::{self, IndexedFile, KeywordHits};
use crate::retrieve::{Models, Question, dense};
use crate::store::{Index, Nearness, PassageKey};
use crate::text::{Need, Scorer};

/// Vectors are committed in groups, so that a run that is stopped loses a few seconds at most.
const GROUP: usize = 64;

/// How many of a folder's passages have been embedded so far.
#[derive(Debug, Clone, Copy)]
pub struct IndexProgress {
    pub done: u64,
    pub total: u64,
}

/// What `corrobora index` did.
#[derive(Debug, Serialize)]
pub struct IndexedFolder {
    pub files: usize,
    /// The files that were new or changed.
    pub changed: usize,
    pub passages: u64,
    /// The passages that have a vector now.
    pub embedded: u64,
    /// Why none was embedded, if the models could not be had.
    pub without_models: Option<Failure>,
    pub gaps: Vec<Gap>,
}

pub(super) struct Nearest {
    pub family: ModelFamily,
    pub passages: Vec<Nearness>,
}

impl Context {
    /// Reads and embeds all that is under `roots`, for questions in `lang`, or else in the files' own language.
    pub async fn index_ahead(
        &self,
        roots: &[PathBuf],
        lang: Option<Lang>,
        progress: &dyn Fn(IndexProgress),
    ) -> Outcome<IndexedFolder> {
        let index = self.index().await?;
        for root in roots {
            index.keep(path_text(root)).await.map_err(index_failure)?;
        }
        let (stats, files) = self.survey(index, roots).await?;
        let family = family_of(lang.unwrap_or(Lang::EN), &files);
        let embedded = embedded(index, &files, family).await?;
        let lacking = index::unembedded(&files, &embedded, &KeywordHits::default(), usize::MAX);
        let mut folder = IndexedFolder {
            files: stats.files,
            changed: stats.changed,
            passages: (embedded.len() + lacking.len()) as u64,
            embedded: embedded.len() as u64,
            without_models: None,
            gaps: stats.gaps,
        };
        if lacking.is_empty() {
            return Ok(folder);
        }
        let scorer = match self.models(&[Need::Embedding(family)]).await {
            Ok(scorer) => scorer,
            Err(failure) => return Ok(IndexedFolder { without_models: Some(failure), ..folder }),
        };
        for group in lacking.chunks(GROUP) {
            progress(IndexProgress { done: folder.embedded, total: folder.passages });
            folder.embedded += embed(self, index, group, &scorer, family).await? as u64;
            if let Some(fault) = scorer.fault() {
                return Err(Failure::new(Cause::Invalid, fault).remedy("Run `corrobora models fetch`."));
            }
        }
        Ok(folder)
    }

    /// The passages that are nearest to the question, after embedding as many more as one question can afford.
    /// Without models there are none.
    pub(super) async fn nearest(
        &self,
        index: &Index,
        files: &[IndexedFile],
        question: &Question,
        hits: &KeywordHits,
    ) -> Outcome<Option<Nearest>> {
        let family = family_of(question.lang, files);
        let Ok(scorer) = self.models(&question.needs(family)).await else { return Ok(None) };
        let strategy = Arc::clone(&self.scope.settings.strategy);
        let rules = &strategy.retrieval;
        let passages: u64 = files.iter().map(|file| file.document.passages).sum();
        let most = if passages <= rules.small_folder { rules.small_folder_embedded } else { rules.embedded };
        {
            // Questions that are asked side by side would otherwise embed the same passages.
            let _alone = self.gateway.flights.join("embedding").await;
            let lacking = index::unembedded(
                files,
                &embedded(index, files, family).await?,
                hits,
                family.affordable(most),
            );
            embed(self, index, &lacking, &scorer, family).await?;
        }
        let question = question.clone();
        let asked = self.compute(move |cancelled| {
            dense::embed_question(
                &question,
                &Models { scorer: &*scorer, family, cancelled },
                &strategy.retrieval,
            )
        });
        let Some(asked) = asked.await? else { return Ok(None) };
        let passages = index.nearest(ids(files), family, asked).await.map_err(index_failure)?;
        Ok(Some(Nearest { family, passages }))
    }
}

/// Stores the vectors of `passages`, which are in order, and counts them.
async fn embed(
    context: &Context,
    index: &Index,
    passages: &[PassageKey],
    scorer: &Arc<dyn Scorer>,
    family: ModelFamily,
) -> Outcome<usize> {
    if passages.is_empty() {
        return Ok(0);
    }
    let mut wanted = Vec::new();
    for keys in passages.chunk_by(|a, b| a.document == b.document) {
        let document = index.document(keys[0].document).await.map_err(index_failure)?;
        wanted.extend(document.map(|document| (document, keys.to_vec())));
    }
    let scorer = Arc::clone(scorer);
    let vectors = context
        .compute(move |cancelled| {
            index::embed_passages(&wanted, &Models { scorer: &*scorer, family, cancelled })
        })
        .await?;
    let count = vectors.len();
    index.put_vectors(family, vectors).await.map_err(index_failure)?;
    Ok(count)
}

fn family_of(question: Lang, files: &[IndexedFile]) -> ModelFamily {
    ModelFamily::suiting(question, files.iter().map(|file| (file.document.lang, file.document.passages)))
}

fn ids(files: &[IndexedFile]) -> Vec<i64> {
    files.iter().map(|file| file.document.id).collect()
}

async fn embedded(index: &Index, files: &[IndexedFile], family: ModelFamily) -> Outcome<HashSet<PassageKey>> {
    Ok(index.embedded(ids(files), family).await.map_err(index_failure)?.into_iter().collect())
}
