//! What to tell the user to do about each [`ReadError`].

use super::error::ReadError;
use super::formats::format_names;

impl ReadError {
    /// What the user can do to have the file read.
    pub fn remedy(&self) -> String {
        match self {
            Self::Empty => "Check that it was saved or downloaded in full.",
            Self::Unsupported(what) if what.contains("UTF-16") => "If it is text, save it as UTF-8.",
            Self::Unsupported(_) => return format!("Convert it to {}.", format_names("or")),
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
}
