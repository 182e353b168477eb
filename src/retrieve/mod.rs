//! From a question and its sources to the passages and sentences that bear on it. Pure.
//!
//! A [`Corpus`] cuts each source once into passages, and those into sentences. [`retrieve`] ranks the passages, and
//! then the sentences, which decide the words of a passage that come first.

pub mod abbreviations;
mod candidate;
pub mod chunk;
pub mod collocations;
pub mod copies;
pub mod corpus;
pub mod cutting;
pub mod dense;
mod figures;
pub mod given_names;
mod hop;
mod keyword;
pub mod long_request;
pub mod lookup;
pub mod matching;
pub mod measure;
mod models;
pub mod named;
pub mod parts;
mod passages;
pub mod question;
pub mod rank;
pub mod request;
mod sentence_scores;
pub mod spelling;
pub mod standalone;
#[cfg(test)]
mod tests;
pub mod threads;
mod voices;

pub use candidate::Candidate;
pub use copies::{Terms, originals};
pub use corpus::Corpus;
pub use keyword::idf;
pub use lookup::{Lookup, index_terms, spellings};
pub use models::Models;
pub use passages::Scored;
pub use question::Question;
pub use rank::Ranked;
pub use voices::voices;

use crate::config::Strategy;
use crate::domain::{FolderSearch, ModelFamily, Source};

/// This is more passages than any report uses. It bounds the work on a huge corpus.
const MAX_PASSAGES: usize = 2_000;
/// The passages of this many of the best sentences are sure to reach the reranker.
const BEST_SENTENCES: usize = 3;

/// The family of models that suits the question and its sources. If the index has vectors, their family is kept.
pub fn family_for(
    question: &Question,
    sources: &[std::sync::Arc<Source>],
    folder: &FolderSearch,
) -> ModelFamily {
    let texts =
        sources.iter().map(|source| (cutting::language_of(source.document()), source.text().len() as u64));
    folder.family.unwrap_or_else(|| ModelFamily::suiting(question.lang, texts))
}

/// Ranks the corpus's passages and sentences for a question. `folder` is what the index knows, if the sources are
/// the best files of a folder.
pub fn retrieve<'a>(
    corpus: &'a Corpus,
    question: &'a Question,
    folder: &FolderSearch,
    strategy: &'a Strategy,
    models: Option<&Models<'_>>,
) -> Ranked<'a> {
    let started = std::time::Instant::now();
    let mut ranked = Ranked::new(corpus, question, folder, &strategy.ranking);
    ranked.may_have_two_steps = ranked
        .second_step(ranked.candidates.first(), &strategy.answering)
        .is_some_and(|(_, gain)| gain >= strategy.answering.hop_doubt);
    let mut passages = ranked_passages(&ranked, folder, strategy, models);
    // No one passage answers a question of two steps, unless the reranker is sure that one does.
    let is_answered = passages
        .first()
        .and_then(|best| best.rerank)
        .is_some_and(|logit| logit >= strategy.retrieval.one_step_logit);
    ranked.has_two_steps = ranked.may_have_two_steps && !is_answered;
    passages.truncate(MAX_PASSAGES);
    ranked.weigh_by_passages(passages, &strategy.retrieval);
    ranked.favour_the_measure(&strategy.ranking);
    if let Some(models) = models
        && !ranked.has_two_steps
    {
        ranked.judge_sentences(models, &strategy.reranking);
    }
    let (sources, passages) = (corpus.sources.len(), corpus.passages.len());
    tracing::debug!(sources, passages, with_models = models.is_some(), took = ?started.elapsed(), "ranked");
    ranked
}

/// The first half of [`retrieve`], for a reader who takes passages whole. The best come first.
pub fn retrieve_passages(
    corpus: &Corpus,
    question: &Question,
    folder: &FolderSearch,
    strategy: &Strategy,
    models: Option<&Models<'_>>,
) -> Vec<Scored> {
    ranked_passages(&Ranked::new(corpus, question, folder, &strategy.ranking), folder, strategy, models)
}

fn ranked_passages(
    ranked: &Ranked<'_>,
    folder: &FolderSearch,
    strategy: &Strategy,
    models: Option<&Models<'_>>,
) -> Vec<Scored> {
    let corpus = ranked.corpus;
    let best = ranked.candidates.iter().take(BEST_SENTENCES);
    let with_best_sentences: Vec<usize> = best.map(|best| corpus.sentences[best.sentence].passage).collect();
    passages::rank_passages(corpus, &with_best_sentences, ranked.question, folder, strategy, models)
}
