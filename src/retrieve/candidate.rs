//! A sentence that might be quoted, with the scores that each stage of ranking gave it.

/// A quotable sentence that has something of the question.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub sentence: usize,
    /// Its place in the corpus's sources.
    pub source: usize,
    /// Orders the candidates. `rank.rs` explains how it is made.
    pub score: f32,
    /// How surely it is on the question at all, whatever else was found.
    pub support: f32,
    /// How near its passage is to the question in meaning, if that is known.
    pub similarity: Option<f32>,
    /// The reranker's logit for its passage, if it was asked.
    pub passage_relevance: Option<f32>,
    /// The reranker's logit for the sentence itself, if it was asked.
    pub relevance: Option<f32>,
    /// The span model's margin for its best answer, if it was asked.
    pub answers: Option<f32>,
}

impl Candidate {
    pub fn new(sentence: usize, source: usize) -> Self {
        Self {
            sentence,
            source,
            score: 0.0,
            support: 0.0,
            similarity: None,
            passage_relevance: None,
            relevance: None,
            answers: None,
        }
    }

    pub fn raised(self, by: f32) -> Self {
        Self { score: self.score + by, ..self }
    }
}
