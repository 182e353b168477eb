//! Local models: a reranker, an inference (NLI) model and an answer-span model.
//!
//! Each runs on the CPU, in this process, from a folder that holds the publisher's tokenizer and
//! the data file made by `weights::convert`. All three know English only.

pub mod catalog;
#[allow(unsafe_code, reason = "the weights are mapped into memory")]
mod encoder;
pub mod folder;
mod memo;
mod nli;
mod rerank;
mod span;
mod weights;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use weights::verify;

use self::memo::Memo;
use crate::text::{Inference, Judgement, Scorer, Span};

/// Why a model could not be prepared or run. `Clone`, so that a failed load can be remembered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: Arc<io::Error> },
    /// A file is not the pinned one, and should be fetched again.
    #[error("{} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    /// The tokenizer or the runtime failed.
    #[error("the model {model} failed: {reason}")]
    Inference { model: &'static str, reason: String },
}

impl Error {
    fn io(path: &Path, cause: io::Error) -> Self {
        Self::Io { path: path.to_owned(), cause: Arc::new(cause) }
    }

    fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// All three models. Each is loaded by its first use, and then kept.
pub struct Models {
    reranker: rerank::Reranker,
    nli: nli::Nli,
    spans: span::SpanFinder,
    logits: Memo<f32>,
    judgements: Memo<[f32; 3]>,
    found: Memo<Option<Span>>,
    first_error: OnceLock<Error>,
}

impl Models {
    pub fn new(folder: &Path) -> Self {
        let (reranker, nli) = (rerank::Reranker::new(folder), nli::Nli::new(folder));
        let (logits, judgements, found) = Default::default();
        Self {
            reranker,
            nli,
            spans: span::SpanFinder::new(folder),
            logits,
            judgements,
            found,
            first_error: OnceLock::new(),
        }
    }

    fn noted<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.first_error.set(error)).ok()
    }
}

impl Inference for Models {
    fn judge(&self, premise: &str, hypothesis: &str) -> Option<Judgement> {
        // Blank texts "entail" each other.
        if premise.trim().is_empty() || hypothesis.trim().is_empty() {
            return None;
        }
        let [entail, neutral, contradict] =
            self.noted(self.judgements.once(premise, hypothesis, || self.nli.judge(premise, hypothesis)))?;
        Some(Judgement { entail, neutral, contradict })
    }
}

impl Scorer for Models {
    fn relevance(&self, question: &str, passage: &str) -> Option<f32> {
        self.noted(self.logits.once(question, passage, || self.reranker.score(question, passage)))
    }

    fn span(&self, question: &str, passage: &str) -> Option<Span> {
        self.noted(self.found.once(question, passage, || self.spans.find(question, passage)))?
    }

    fn fault(&self) -> Option<String> {
        self.first_error.get().map(Error::to_string)
    }
}
