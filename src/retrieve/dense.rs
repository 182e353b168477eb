//! How near each passage is to the question in meaning.

use std::collections::HashMap;

use rayon::prelude::*;

use super::corpus::Corpus;
use super::models::Models;
use super::question::Question;
use crate::config::Retrieval;
use crate::domain::{Embedding, FolderSearch, Origin};

/// The question's vector, drawn a little towards the questions before it.
pub fn embed_question(question: &Question, models: &Models<'_>, rules: &Retrieval) -> Option<Embedding> {
    let mut parts = vec![(models.scorer.embed(models.family, &question.respelt())?, 1.0)];
    for earlier in &question.earlier {
        parts.push((models.scorer.embed(models.family, earlier)?, question.earlier_weight(rules)));
    }
    Some(Embedding::blend(&parts))
}

/// For each passage its cosine, if that is known. The index has given those of the user's files. Of the other
/// passages, as many as the budget allows are embedded now, the best by `keyword` first.
pub fn similarities(
    corpus: &Corpus,
    question: &Question,
    keyword: &[f32],
    folder: &FolderSearch,
    models: &Models<'_>,
    rules: &Retrieval,
) -> Vec<Option<f32>> {
    let mut similarities = vec![None; corpus.passages.len()];
    let is_indexed = folder.family == Some(models.family);
    if is_indexed {
        let texts: HashMap<_, _> =
            corpus.sources.iter().map(|source| source.id()).zip(&corpus.texts).collect();
        for similar in &folder.similar {
            if let Some(passage) =
                texts.get(&similar.source).and_then(|text| text.passages.clone().nth(similar.passage))
            {
                similarities[passage] = Some(similar.similarity);
            }
        }
    }
    let mut wanted: Vec<usize> = (0..corpus.passages.len()).collect();
    wanted.retain(|passage| {
        !is_indexed || *corpus.sources[corpus.passages[*passage].source].origin() != Origin::File
    });
    wanted.sort_by(|a, b| keyword[*b].total_cmp(&keyword[*a]));
    wanted.truncate(models.family.affordable(rules.embedded));
    if wanted.is_empty() {
        return similarities;
    }
    let Some(asked) = embed_question(question, models, rules) else { return similarities };
    let embedded: Vec<Option<Embedding>> =
        wanted.par_iter().map(|passage| models.embed(&corpus.passage_text(*passage))).collect();
    for (passage, vector) in wanted.into_iter().zip(embedded) {
        similarities[passage] = vector.map(|vector| vector.similarity(&asked));
    }
    similarities
}
