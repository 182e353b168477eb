//! What an index stores of a document, and a question as the index sees it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::cutting::Cut;
use super::question::SearchWord;
use super::{Corpus, Question};
use crate::config::{Answering, Strategy};
use crate::domain::{Document, Lang, Source};
use crate::text::words;

/// A document's language, and the terms of each of its passages, separated by spaces.
pub fn index_terms(document: &Document) -> (Lang, Vec<String>) {
    let mut corpus = Corpus::default();
    corpus.add(Cut::of(document));
    let mut passages = Vec::with_capacity(corpus.passages.len());
    for passage in 0..corpus.passages.len() {
        let mut ids: Vec<_> = corpus.passage_words(passage).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut terms = Vec::new();
        for word in corpus.words(&ids).filter(|word| !word.stop) {
            terms.extend(words::part_terms(&word.lower, word.lang));
            terms.push(word.term.clone());
        }
        passages.push(terms.join(" "));
    }
    (corpus.texts[0].lang, passages)
}

/// The terms that `word` has in documents of these languages.
pub fn spellings(word: &str, langs: &BTreeSet<Lang>) -> BTreeSet<String> {
    langs.iter().map(|lang| words::term(word, *lang)).collect()
}

#[derive(Debug, Clone, Serialize)]
pub struct Lookup {
    pub words: Vec<SearchWord>,
    /// If the question is given, the index also searches by meaning, and keeps to any file that the question names.
    pub question: Option<Question>,
    /// The most files to return for their words.
    pub limit: usize,
    /// No further file is returned once they come to this many bytes of text.
    most_bytes: Option<usize>,
    /// Whether files that have none of the words are returned too, while there is room.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_any: bool,
    pub prior_passages: f32,
    pub whole_file: f32,
}

impl Lookup {
    pub fn new(question: &Question, limit: usize, strategy: &Strategy) -> Self {
        Self { question: Some(question.clone()), ..Self::by_words(question, limit, strategy) }
    }

    /// Every file up to `limit`, those with the question's words first.
    pub fn of_all(question: &Question, limit: usize, strategy: &Strategy) -> Self {
        Self { takes_any: true, ..Self::by_words(question, limit, strategy) }
    }

    pub fn by_words(question: &Question, limit: usize, strategy: &Strategy) -> Self {
        Self {
            words: question.search_words(strategy),
            question: None,
            limit,
            most_bytes: None,
            takes_any: false,
            prior_passages: strategy.ranking.prior_passages,
            whole_file: strategy.ranking.whole_file,
        }
    }

    /// A small lookup for the files about `names`.
    pub fn following(&self, names: Vec<String>, rules: &Answering) -> Self {
        let words = names.into_iter().map(|text| SearchWord { text, weight: 1.0 }).collect();
        Self { words, question: None, limit: rules.hop_files, most_bytes: Some(rules.hop_bytes), ..*self }
    }

    pub fn has_room_after(&self, sources: &[Arc<Source>]) -> bool {
        self.most_bytes
            .is_none_or(|most| sources.iter().map(|source| source.text().len()).sum::<usize>() < most)
    }
}
