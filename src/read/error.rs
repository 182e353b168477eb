//! Why a file could not be read.

use serde::{Deserialize, Serialize};

/// Why a file or page yielded no text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReadError {
    #[error("the file is empty")]
    Empty,
    /// Holds what the file looks like, with its article: "an image".
    #[error("unsupported file type: it looks like {0}")]
    Unsupported(String),
    #[error("the file is protected by a password or by DRM")]
    PasswordProtected,
    #[error("the PDF is scanned and has no text layer")]
    Scanned,
    #[error("it is a picture, and reading one needs tesseract")]
    Picture,
    #[error("no words were found in the picture")]
    NoWords,
    #[error("it has no text layer, and text recognition failed: {0}")]
    OcrFailed(String),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("the file is too large: {0}")]
    TooLarge(String),
    #[error("its markup is nested more than {0} deep")]
    TooDeep(usize),
    #[error("no main text was found")]
    NoMainText,
    #[error("the parser timed out")]
    TimedOut,
    #[error("the parser crashed or ran out of memory")]
    Crashed,
    #[error("the parser could not be started: {0}")]
    ParserUnavailable(String),
}

impl ReadError {
    /// The error for a file of more than `limit` bytes.
    pub fn over_limit(limit: usize) -> Self {
        Self::TooLarge(format!("it holds over {} MB", limit / super::MEGABYTE))
    }

    pub(super) fn unsupported(looks_like: &str) -> Self {
        Self::Unsupported(looks_like.to_owned())
    }

    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
