//! What the rules ask of a model.

use crate::domain::{Embedding, ModelFamily};

/// What a piece of work asks of the local models. Only those that it needs are downloaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Embedding(ModelFamily),
    Reranking(ModelFamily),
    Spans,
    Inference,
    /// The inference model, but only if it is already on disk. The work seldom needs it, so it is not downloaded.
    InferenceIfFetched,
}

impl Need {
    pub const ENGLISH: [Self; 4] = [
        Self::Reranking(ModelFamily::English),
        Self::Embedding(ModelFamily::English),
        Self::Spans,
        Self::Inference,
    ];
    pub const MULTILINGUAL: [Self; 2] =
        [Self::Reranking(ModelFamily::Multilingual), Self::Embedding(ModelFamily::Multilingual)];
}

/// Probabilities that add up to one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judgement {
    pub entail: f32,
    pub neutral: f32,
    pub contradict: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    /// Bytes of the passage: not empty, on character boundaries, with no space at either end.
    pub range: std::ops::Range<usize>,
    /// Its probability among all spans of the passage. It does not say whether the passage answers.
    pub probability: f32,
    /// Its logit less that of "no answer". Unlike the probability, this can be compared between passages.
    pub margin: f32,
}

/// Judges whether one English text follows from another.
pub trait Inference: Sync {
    /// The evidence is the premise. `None` if the model failed.
    fn judge(&self, premise: &str, hypothesis: &str) -> Option<Judgement>;
}

/// All that the rules ask of the local models. Each method gives `None` if its model failed, or is not there.
pub trait Scorer: Inference + Send {
    /// The text's meaning as a vector.
    fn embed(&self, family: ModelFamily, text: &str) -> Option<Embedding>;

    /// How well a passage answers the question, as a logit.
    fn relevance(&self, family: ModelFamily, question: &str, passage: &str) -> Option<f32>;
    /// The words of the passage that answer best. There are some even where none answer.
    fn span(&self, question: &str, passage: &str) -> Option<Span>;
    /// Why a model failed, if one has.
    fn fault(&self) -> Option<String>;
}

/// A model that says the same of every pair.
#[cfg(test)]
impl Inference for Option<Judgement> {
    fn judge(&self, _: &str, _: &str) -> Option<Judgement> {
        *self
    }
}
