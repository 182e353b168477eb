//! Local models: embedders, rerankers, an inference (NLI) model and an answer-span model.
//!
//! Each runs on the CPU, in this process, from a folder that holds the publisher's tokenizer and
//! the data file made by `weights::convert`. The last two know English only.

pub mod catalog;
mod embed;
#[allow(unsafe_code, reason = "the weights are mapped into memory")]
mod encoder;
pub mod folder;
mod int8;
mod memo;
mod nli;
mod rerank;
mod span;
mod weights;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use weights::verify;

use self::catalog::Spec;
use self::memo::Memo;
use crate::domain::{Embedding, ModelFamily};
use crate::text::Need;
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

/// All the models. Each is loaded by its first use, and then kept.
pub struct Models {
    /// The names of those whose files have been checked. The others give no answer.
    ready: parking_lot::Mutex<Vec<&'static str>>,
    english: Retrievers,
    multilingual: Retrievers,
    nli: nli::Nli,
    spans: span::SpanFinder,
    judgements: Memo<[f32; 3]>,
    found: Memo<Option<Span>>,
    first_error: OnceLock<Error>,
}

/// The models of one family.
struct Retrievers {
    embedder: embed::Embedder,
    reranker: rerank::Reranker,
    vectors: Memo<Embedding>,
    logits: Memo<f32>,
}

impl Retrievers {
    fn new(family: ModelFamily, folder: &Path) -> Self {
        Self {
            embedder: embed::Embedder::new(catalog::meeting(Need::Embedding(family)), folder),
            reranker: rerank::Reranker::new(catalog::meeting(Need::Reranking(family)), folder),
            vectors: Memo::default(),
            logits: Memo::default(),
        }
    }
}

impl Models {
    pub fn new(folder: &Path) -> Self {
        Self {
            ready: Default::default(),
            english: Retrievers::new(ModelFamily::English, folder),
            multilingual: Retrievers::new(ModelFamily::Multilingual, folder),
            nli: nli::Nli::new(folder),
            spans: span::SpanFinder::new(folder),
            judgements: Memo::default(),
            found: Memo::default(),
            first_error: OnceLock::new(),
        }
    }

    pub fn set_ready(&self, spec: &Spec) {
        self.ready.lock().push(spec.repo);
    }

    pub fn meets(&self, need: Need) -> bool {
        self.ready.lock().contains(&catalog::meeting(need).repo)
    }

    fn of(&self, family: ModelFamily) -> &Retrievers {
        match family {
            ModelFamily::English => &self.english,
            ModelFamily::Multilingual => &self.multilingual,
        }
    }

    fn noted<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.first_error.set(error)).ok()
    }
}

impl Inference for Models {
    fn judge(&self, premise: &str, hypothesis: &str) -> Option<Judgement> {
        // Blank texts "entail" each other.
        if premise.trim().is_empty() || hypothesis.trim().is_empty() || !self.meets(Need::Inference) {
            return None;
        }
        let [entail, neutral, contradict] =
            self.noted(self.judgements.once(premise, hypothesis, || self.nli.judge(premise, hypothesis)))?;
        Some(Judgement { entail, neutral, contradict })
    }
}

impl Scorer for Models {
    fn embed(&self, family: ModelFamily, text: &str) -> Option<Embedding> {
        if !self.meets(Need::Embedding(family)) {
            return None;
        }
        let own = self.of(family);
        self.noted(own.vectors.once(text, "", || own.embedder.embed(text)))
    }

    fn relevance(&self, family: ModelFamily, question: &str, passage: &str) -> Option<f32> {
        if !self.meets(Need::Reranking(family)) {
            return None;
        }
        let own = self.of(family);
        self.noted(own.logits.once(question, passage, || own.reranker.score(question, passage)))
    }

    fn span(&self, question: &str, passage: &str) -> Option<Span> {
        if !self.meets(Need::Spans) {
            return None;
        }
        self.noted(self.found.once(question, passage, || self.spans.find(question, passage)))?
    }

    fn fault(&self) -> Option<String> {
        self.first_error.get().map(Error::to_string)
    }
}
