//! How well does a passage answer a question?

use std::path::Path;

use super::Error;
use super::catalog::Spec;
use super::encoder::Encoder;

/// A cross-encoder trained on search queries.
pub struct Reranker(Encoder);

impl Reranker {
    /// Reads nothing from the `models` folder until the first call.
    pub fn new(spec: &'static Spec, models: &Path) -> Self {
        Self(Encoder::new(spec, models))
    }

    /// A logit, from about -11 (unrelated) to 11.
    pub fn score(&self, question: &str, passage: &str) -> Result<f32, Error> {
        let [logit] = self.0.classify(question, passage)?;
        Ok(logit)
    }
}
