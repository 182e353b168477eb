//! The terms by which an index finds the few files that are worth ranking sentence by sentence.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use serde::Serialize;

use super::cutting::Cut;
use super::rank::idf;
use super::{Corpus, Question};
use crate::config::{Answering, Ranking};
use crate::domain::{Document, Lang, Source};
use crate::text::words;

/// A document's language, and the terms of each of its passages, separated by spaces.
pub fn index_terms(document: &Document) -> (Lang, Vec<String>) {
    let mut corpus = Corpus::default();
    corpus.add(Cut::of(document));
    let passages = corpus.sentences.chunk_by(|a, b| a.passage == b.passage).map(|sentences| {
        let labels = sentences.iter().flat_map(|sentence| [sentence.heading, sentence.term]).flatten();
        let labels = labels.collect::<BTreeSet<_>>().into_iter().map(|label| &corpus.labels[label].words);
        let all =
            sentences.iter().map(|sentence| &sentence.words).chain(labels).chain([&corpus.texts[0].title]);
        let content: HashSet<_> = all.flatten().copied().collect();
        let content: Vec<_> = content.into_iter().collect();
        let terms = corpus
            .words(&content)
            .filter(|word| !word.stop)
            .flat_map(|word| words::part_terms(&word.lower, word.lang).chain([word.term.clone()]));
        terms.collect::<Vec<_>>().join(" ")
    });
    (corpus.texts[0].lang, passages.collect())
}

/// The terms that `word` has in documents of these languages.
pub fn spellings(word: &str, langs: &BTreeSet<Lang>) -> Vec<String> {
    langs.iter().map(|lang| words::term(word, *lang)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A question as an index sees it.
#[derive(Debug, Serialize)]
pub struct Lookup {
    words: Vec<(String, f32)>,
    /// The most files to return.
    pub limit: usize,
    /// No further file is returned once they come to this many bytes of text.
    most_bytes: Option<usize>,
    prior_passages: f32,
    whole_file: f32,
}

impl Lookup {
    pub fn new(question: &Question, limit: usize, ranking: &Ranking) -> Self {
        let words = question
            .words
            .iter()
            .map(|word| (word.text.clone(), word.weight(question.kind, ranking)))
            .collect();
        Self {
            words,
            limit,
            most_bytes: None,
            prior_passages: ranking.prior_passages,
            whole_file: ranking.whole_file,
        }
    }

    /// The same lookup, for the files about `names`.
    pub fn following(&self, names: Vec<String>, rules: &Answering) -> Self {
        let words = names.into_iter().map(|name| (name, 1.0)).collect();
        Self { words, limit: rules.hop_files, most_bytes: Some(rules.hop_bytes), ..*self }
    }

    pub fn has_room_after(&self, sources: &[Arc<Source>]) -> bool {
        self.most_bytes
            .is_none_or(|most| sources.iter().map(|source| source.text().len()).sum::<usize>() < most)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|(word, _)| word.as_str())
    }

    /// `postings` has, for each word, the passages that hold it as (document, number). A document
    /// scores by its best passage, and a little by how much of it is on the subject.
    pub fn score_documents(&self, postings: &[Vec<(i64, u32)>], passages: u64) -> HashMap<i64, f32> {
        let (mut by_passage, mut scores) =
            (HashMap::<(i64, u32), f32>::default(), HashMap::<i64, f32>::new());
        for ((_, weight), holding) in self.words.iter().zip(postings) {
            let weight = weight * idf(holding.len() as f32, passages as f32 + self.prior_passages);
            holding.iter().for_each(|passage| *by_passage.entry(*passage).or_default() += weight);
            for within in holding.chunk_by(|a, b| a.0 == b.0) {
                let count = within.len() as f32;
                *scores.entry(within[0].0).or_default() += self.whole_file * weight * count / (count + 1.0);
            }
        }
        let mut best = HashMap::<i64, f32>::new();
        for ((document, _), score) in by_passage {
            best.entry(document).and_modify(|best| *best = best.max(score)).or_insert(score);
        }
        scores.iter_mut().for_each(|(document, score)| *score += best.get(document).unwrap_or(&0.0));
        scores
    }
}
