//! BM25 over passages.

use super::corpus::Corpus;
use super::matching::{TermMatches, matches};
use super::question::Question;
use crate::config::Strategy;
use crate::domain::FolderSearch;

/// Inverse document frequency.
pub fn idf(doc_freq: f32, passages: f32) -> f32 {
    (1.0 + (passages - doc_freq + 0.5).max(0.0) / (doc_freq + 0.5)).ln()
}

/// How often a passage has one of the query's words.
#[derive(Clone, Copy)]
struct Count {
    word: usize,
    times: f32,
}

/// A score for each passage of the corpus. How rare a word is comes from `folder`, where there is one.
pub fn bm25(corpus: &Corpus, question: &Question, folder: &FolderSearch, strategy: &Strategy) -> Vec<f32> {
    let rules = &strategy.retrieval;
    let query = question.search_words(strategy);
    let spellings: Vec<&str> = query.iter().map(|word| word.text.as_str()).collect();
    let by_word = matches(corpus, &spellings);
    let mut doc_freqs = vec![0.0_f32; query.len()];
    let mut lengths = Vec::with_capacity(corpus.passages.len());
    let mut counts = Vec::with_capacity(corpus.passages.len());
    for passage in 0..corpus.passages.len() {
        let mut length = 0.0_f32;
        let mut own = Vec::new();
        for id in corpus.passage_words(passage) {
            length += 1.0;
            tally(&mut own, by_word[id as usize], 1.0, rules.fuzzy_word);
        }
        for id in corpus.nearest_label(passage) {
            tally(&mut own, by_word[*id as usize], rules.heading_word, rules.fuzzy_word);
        }
        for count in &own {
            doc_freqs[count.word] += count.times.min(1.0);
        }
        lengths.push(length);
        counts.push(own);
    }
    let average_length = lengths.iter().sum::<f32>() / lengths.len().max(1) as f32;
    // A handful of pages on one subject would make its words look worthless, so the count is padded.
    let total = (lengths.len() as f32).max(folder.passages as f32) + strategy.ranking.prior_passages;
    let mut weights = Vec::new();
    for (word, in_corpus) in query.iter().zip(doc_freqs) {
        let in_folder = folder.holding.get(&word.text).copied().unwrap_or(0);
        weights.push(word.weight * idf(in_corpus.max(in_folder as f32), total));
    }
    let mut scores = Vec::with_capacity(counts.len());
    for (own, length) in counts.iter().zip(lengths) {
        let saturation = rules.k1 * (1.0 - rules.b + rules.b * length / average_length.max(1.0));
        scores.push(
            own.iter()
                .map(|count| {
                    weights[count.word] * count.times * (rules.k1 + 1.0)
                        / (count.times + saturation.max(0.01))
                })
                .sum(),
        );
    }
    scores
}

fn tally(counts: &mut Vec<Count>, found: TermMatches, times: f32, fuzzy_worth: f32) {
    let mut left = found.any();
    while left != 0 {
        let word = left.trailing_zeros() as usize;
        left &= left - 1;
        let worth = if found.exact >> word & 1 == 1 { times } else { times * fuzzy_worth };
        match counts.iter_mut().find(|count| count.word == word) {
            Some(count) => count.times += worth,
            None => counts.push(Count { word, times: worth }),
        }
    }
}
