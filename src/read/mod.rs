//! Bytes to text: tells what a file is, and reads its main text and what it says about itself.
//!
//! Everything here is pure. A hostile file can still make a parser slow or greedy, so outside
//! documents go through `net::parser`, which calls [`parse`] in a process that can be killed.

mod archive;
mod builder;
pub mod captions;
mod counters;
mod delimited;
mod docx;
mod epub;
mod equations;
mod error;
#[cfg(any(test, fuzzing))]
pub(crate) mod fixtures;
mod formats;
pub mod gtfs;
mod html;
pub mod jats;
mod json;
mod links;
mod mail;
mod markdown;
mod markdown_report;
mod marks;
mod metadata;
mod model_reply;
mod notebook;
mod office;
mod opendocument;
mod pdf;
mod place;
mod pptx;
#[cfg(test)]
mod properties;
pub mod recognised;
mod records;
mod references;
mod remedies;
mod rtf;
mod runs;
pub mod sheet;
mod slides;
mod sniff;
mod symbols;
mod syntax;
mod tables;
mod text;
mod typography;
pub mod venues;
pub mod visa_table;
pub mod wikitext;
mod workbook;

pub use error::ReadError;
pub use formats::format_names;
use formats::{FORMATS, Reader};
pub use html::{PageFrame, strip_markup};
pub use marks::is_only_marks;
pub use model_reply::model_reply;
pub use pdf::picture::{PagePicture, WantedPage};
pub use records::{check_members, check_size, records, structured};
pub use references::{ListName, list_name};
use serde::{Deserialize, Serialize};
pub use sniff::is_picture;
pub use text::plain;
pub use workbook::is_workbook;

use crate::domain::{Document, Format, decode_declared};

const MEGABYTE: usize = 1024 * 1024;

/// Raise it whenever a file's text, parts or passages come out differently, and indexed files are read again.
pub const READER_VERSION: u32 = 6;
/// The largest file that is read.
pub const MAX_BYTES: usize = 100 * MEGABYTE;

/// What is known about some bytes apart from the bytes themselves.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    /// A file name or URL.
    pub name: Option<String>,
    /// The `Content-Type` header, with its parameters.
    pub content_type: Option<String>,
    /// Give the whole text with its links and notes, as an audit needs it.
    pub keep_links: bool,
    /// For a web page, give all its text and its JSON-LD, not only its main text. Prices and a venue's details often
    /// lie outside that.
    pub whole: bool,
    /// For a workbook, give each sheet as one part in CSV, which is how files of prices, reviews or questions are
    /// read.
    pub sheets_as_csv: bool,
    /// For a PDF, give one page's [`PagePicture`] in JSON instead of the text. Drawing a page is as risky as reading
    /// it, so it runs in the same process that can be killed.
    pub picture: Option<WantedPage>,
    /// How deep the file lies among mail attachments: 0 for a file on its own, 1 for an attachment, and so on.
    pub depth: u8,
}

/// Reads the main text of a file or page of any supported format.
pub fn parse(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    if bytes.len() > MAX_BYTES {
        return Err(ReadError::over_limit(MAX_BYTES));
    }
    if let Some(wanted) = &hint.picture {
        return Ok(Document::whole(serde_json::json!(pdf::picture::draw(bytes, wanted)?).to_string()));
    }
    let document = read_any(bytes, hint)?;
    if document.parts.is_empty() {
        return Err(ReadError::NoMainText);
    }
    Ok(document)
}

fn read_any(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    if sniff::is_zip(bytes) {
        return read_archive(bytes, hint);
    }
    for entry in FORMATS {
        if let Reader::Bytes { is_one, read } = entry.reader
            && is_one(bytes, hint)
        {
            return read(bytes, hint);
        }
    }
    sniff::check_text(bytes)?;
    read_text(&decode_declared(bytes, hint.content_type.as_deref()), hint)
}

fn read_archive(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let mut archive = archive::Archive::open(bytes)?;
    for entry in FORMATS {
        if let Reader::Archive { is_one, read } = entry.reader
            && is_one(&mut archive)
        {
            return read(&mut archive, hint);
        }
    }
    Err(ReadError::unsupported("a ZIP archive"))
}

fn read_text(text: &str, hint: &Hint) -> Result<Document, ReadError> {
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let format = syntax::format_of(text, hint)?;
    // Markdown that was pasted has no file name, and may open with a tag, as for a logo.
    let is_pasted_markdown =
        text.trim_start().starts_with("<img") && ["](", "[^", "\n#"].iter().any(|sign| text.contains(sign));
    if hint.keep_links && (format != Format::Html || is_pasted_markdown) {
        return markdown_report::read(text);
    }
    for entry in FORMATS {
        if let Reader::Text { read, .. } = entry.reader
            && entry.format == format
        {
            return Ok(read(text, hint));
        }
    }
    Ok(plain(text))
}
