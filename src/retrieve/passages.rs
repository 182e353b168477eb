//! Ranks passages: by keywords and by meaning, the two fused by rank, and then by the reranker.

use std::collections::HashMap;

use rayon::prelude::*;

use super::corpus::Corpus;
use super::models::Models;
use super::question::Question;
use super::{dense, keyword};
use crate::config::{Retrieval, Strategy};
use crate::domain::{FolderSearch, ModelFamily};

/// A passage, with what each stage made of it.
#[derive(Debug, Clone, Copy)]
pub struct Scored {
    /// Its place in the corpus's passages.
    pub passage: usize,
    /// Its BM25 score.
    pub keyword: f32,
    /// The cosine of its vector and the question's.
    pub dense: Option<f32>,
    /// Reciprocal rank fusion of the two. It is 1 for a passage that is first in both.
    pub fused: f32,
    /// The reranker's logit.
    pub rerank: Option<f32>,
    /// All of that together: 1 for the best passage, down to 0.
    pub score: f32,
}

/// The passages that match the question by words or by meaning, the best first. Without models the order is BM25's.
///
/// `with_best_sentences` are the passages of the sentences that have most of the question, the best first.
pub fn rank_passages(
    corpus: &Corpus,
    with_best_sentences: &[usize],
    question: &Question,
    folder: &FolderSearch,
    strategy: &Strategy,
    models: Option<&Models<'_>>,
) -> Vec<Scored> {
    let rules = &strategy.retrieval;
    let keyword = keyword::bm25(corpus, question, folder, strategy);
    let dense = match models {
        Some(models) => dense::similarities(corpus, question, &keyword, folder, models, rules),
        None => vec![None; keyword.len()],
    };
    let best_keyword = keyword.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let mut ranked = Vec::new();
    for (passage, (keyword, dense)) in keyword.into_iter().zip(dense).enumerate() {
        if keyword > 0.0 || dense.is_some() {
            ranked.push(Scored {
                passage,
                keyword,
                dense,
                fused: 0.0,
                rerank: None,
                score: keyword / best_keyword,
            });
        }
    }
    fuse(&mut ranked, with_best_sentences, rules);
    if let Some(models) = models {
        rerank(&mut ranked, corpus, question, models, rules);
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

/// Fuses the ranks by keywords and by meaning (reciprocal rank fusion), and sorts the passages by the result.
fn fuse(ranked: &mut [Scored], with_best_sentences: &[usize], rules: &Retrieval) {
    let share = |rank: usize| (rules.fusion_k + 1.0) / (rules.fusion_k + 1.0 + rank as f32);
    ranked.sort_by(|a, b| b.dense.unwrap_or(-1.0).total_cmp(&a.dense.unwrap_or(-1.0)));
    for (rank, scored) in ranked.iter_mut().enumerate().filter(|(_, scored)| scored.dense.is_some()) {
        scored.fused += rules.dense_share * share(rank);
    }
    ranked.sort_by(|a, b| b.keyword.total_cmp(&a.keyword));
    for (rank, scored) in ranked.iter_mut().enumerate().filter(|(_, scored)| scored.keyword > 0.0) {
        scored.fused += (1.0 - rules.dense_share) * share(rank);
    }
    // One sentence may say it all in a long passage that is mostly about something else.
    for scored in ranked.iter_mut() {
        if let Some(rank) = with_best_sentences.iter().position(|passage| *passage == scored.passage) {
            scored.fused = scored.fused.max(rules.best_sentence_fused * share(rank));
        }
    }
    ranked.sort_by(|a, b| b.fused.total_cmp(&a.fused));
}

/// If the model fails, the scores stay those of the keywords.
fn rerank(
    ranked: &mut [Scored],
    corpus: &Corpus,
    question: &Question,
    models: &Models<'_>,
    rules: &Retrieval,
) {
    let chosen = worth_reranking(ranked, corpus, models.family, rules);
    let judge = |place: &usize| {
        models.relevance(
            &question.asked,
            &question.with_given_names(corpus.passage_text(ranked[*place].passage)),
        )
    };
    let Some(logits) = chosen.par_iter().map(judge).collect::<Option<Vec<f32>>>() else { return };
    let worst = logits.iter().copied().fold(f32::MAX, f32::min);
    for (place, logit) in chosen.into_iter().zip(logits) {
        ranked[place].rerank = Some(logit);
    }
    // The reranker does not see the earlier questions, so in a conversation the fused order counts for more.
    let fused_worth =
        if question.earlier.is_empty() { rules.fused_worth } else { rules.follow_up_fused_worth };
    let worth = |scored: &Scored| scored.rerank.unwrap_or(worst) + fused_worth * scored.fused;
    let best = ranked.iter().map(worth).fold(f32::MIN, f32::max);
    for scored in ranked {
        scored.score = (1.0 - (best - worth(scored)) / rules.logit_span.max(1.0)).max(0.0);
    }
}

/// The indexes of the passages to rerank. One source gets at most half of them while others rank near, so that a
/// second source can confirm or dispute it.
fn worth_reranking(ranked: &[Scored], corpus: &Corpus, family: ModelFamily, rules: &Retrieval) -> Vec<usize> {
    let most = family.affordable(rules.reranked);
    let mut taken_from: HashMap<usize, usize> = HashMap::new();
    let mut chosen = Vec::new();
    let mut spare = Vec::new();
    for (place, scored) in ranked.iter().enumerate().take(2 * most) {
        let taken = taken_from.entry(corpus.passages[scored.passage].source).or_default();
        *taken += 1;
        if 2 * *taken <= most { chosen.push(place) } else { spare.push(place) }
    }
    chosen.extend(spare);
    chosen.truncate(most);
    chosen
}
