//! A text's meaning as a vector.

use std::path::Path;

use super::Error;
use super::catalog::Spec;
use super::encoder::Encoder;
use crate::domain::Embedding;

/// A sentence-transformer. Its graph ends with the mean over the tokens.
pub struct Embedder(Encoder);

impl Embedder {
    /// Reads nothing from the `models` folder until the first call.
    pub fn new(spec: &'static Spec, models: &Path) -> Self {
        Self(Encoder::new(spec, models))
    }

    /// The end of a long text is not read.
    pub fn embed(&self, text: &str) -> Result<Embedding, Error> {
        let (_, values) = self.0.run(text, None)?;
        Ok(Embedding::new(&values))
    }
}
