//! Why a file could not be read, and what to do about it.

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
    /// What the user can do to have the file read.
    pub fn remedy(&self) -> String {
        match self {
            Self::Empty => "Check that it was saved or downloaded in full.",
            Self::Unsupported(what) if what.contains("UTF-16") => "If it is text, save it as UTF-8.",
            Self::Unsupported(_) => return format!("Convert it to {}.", super::format_names("or")),
            Self::PasswordProtected => "Open it and save a copy without the protection.",
            Self::Scanned => {
                "Install tesseract and pdftoppm (packages tesseract-ocr and poppler-utils), \
                 and scanned pages will be read."
            }
            Self::Picture => "Install it (package tesseract-ocr), and pictures will be read.",
            Self::NoWords => "If it does show text, scan it upright and at 300 dots an inch.",
            Self::OcrFailed(_) => {
                "Mend that, or make a PDF with a text layer with an OCR tool such as ocrmypdf."
            }
            Self::Damaged(_) => "Download or export it again.",
            Self::TooLarge(_) => "Split it into smaller files.",
            Self::NoMainText => "Open it, and save or print it anew. A page may need JavaScript or a login.",
            Self::TimedOut => "Raise `parse_timeout` and ask again with --fresh, or save it as text.",
            Self::Crashed | Self::TooDeep(_) => "Save it as text or print it to a new PDF.",
            Self::ParserUnavailable(_) => {
                "Check that the program is still installed and may start processes."
            }
        }
        .to_owned()
    }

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
