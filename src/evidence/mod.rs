//! Pure functions from texts to evidence: split, rank, compare and verify.
//!
//! A [`Corpus`] cuts sources into sentences. [`Ranked`] orders those for a [`Question`], and a
//! [`Picker`] turns the best into claims that stand on their own and never repeat.

mod accept;
mod answers;
mod citing;
mod compare;
mod copies;
mod corpus;
mod cues;
mod cutting;
mod explanations;
mod hop;
mod language;
mod lexicon;
mod lookup;
mod opinions;
mod pick;
mod prices;
mod prose;
mod quantity;
mod question;
mod rank;
mod recheck;
mod rerank;
mod scorers;
mod sentences;
mod stance;
mod standalone;
mod statement;
mod verify;
mod words;

pub use accept::{accept, conforms};
pub use answers::Answer;
pub use citing::{Citing, Passage, Reference, citing};
pub use compare::{Comparison, Label, compare};
pub use copies::{Terms, originals};
pub use corpus::Corpus;
pub use cues::Cues;
pub use language::detect as language_of;
pub use lookup::{Lookup, index_terms, spellings};
pub use opinions::{Aspect, Polarity, sentiment};
pub use pick::Picker;
pub use prices::prices;
pub use prose::{
    Marked, has_own_link, plain_sentence, sentences_with_marks, with_double_quotes, without_labels,
};
#[cfg(fuzzing)]
pub use quantity::quantities;
pub use question::Question;
pub use rank::{Candidate, Ranked};
pub use recheck::recheck;
pub use scorers::{Inference, Scorer};
#[cfg(feature = "neural")]
pub use scorers::{Judgement, Span};
pub use sentences::split as sentences;
pub use verify::{Cited, Support, verify};
