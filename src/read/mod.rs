//! Bytes to text: tells what a file is, and reads its main text and what it says about itself.
//!
//! Everything here is pure. A hostile file can still make a parser slow or greedy, so outside
//! documents go through `net::parser`, which calls [`parse`] in a process that can be killed.

mod archive;
mod builder;
pub mod captions;
mod charset;
mod delimited;
mod docx;
mod epub;
mod error;
#[cfg(test)]
pub(crate) mod fixtures;
mod formats;
pub mod gtfs;
mod html;
mod linked;
mod markdown;
mod metadata;
mod model_reply;
mod pdf;
#[cfg(test)]
mod properties;
mod records;
mod references;
pub mod sheet;
mod sniff;
mod text;
mod typography;
pub mod venues;
pub mod visa_table;
pub mod wikitext;

pub use charset::decode_text;
pub use error::ReadError;
pub use formats::format_names;
use formats::{FORMATS, Reader};
pub use html::strip_markup;
pub use model_reply::model_reply;
pub use pdf::recognised;
pub use records::{check_members, check_size, records, structured};
use serde::{Deserialize, Serialize};
use sniff::Container;
pub use text::plain;

use crate::domain::Document;

const MEGABYTE: usize = 1024 * 1024;

/// Raise it whenever a file's text, parts or passages come out differently, and indexed files are read again.
pub const READER_VERSION: u32 = 2;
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
    /// Of a page, give all the text and its linked data, as a page of prices or a venue's needs it.
    pub whole: bool,
}

/// Reads the main text of a file or page of any supported format.
pub fn parse(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    if bytes.len() > MAX_BYTES {
        return Err(ReadError::over_limit(MAX_BYTES));
    }
    let document = match sniff::container(bytes)? {
        _ if hint.keep_links => plain(&linked::text(bytes, hint)?),
        Container::Binary(read) => read(bytes)?,
        Container::Zip => read_archive(bytes)?,
        Container::Text => read_text(bytes, hint)?,
    };
    if document.parts.is_empty() {
        return Err(ReadError::NoMainText);
    }
    Ok(document)
}

fn read_archive(bytes: &[u8]) -> Result<Document, ReadError> {
    let mut archive = archive::Archive::open(bytes)?;
    for entry in FORMATS {
        if let Reader::Archive { is_one, read } = entry.reader
            && is_one(&archive)
        {
            return read(&mut archive);
        }
    }
    Err(archive.unsupported())
}

fn read_text(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let text = charset::decode(bytes, hint.content_type.as_deref());
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let format = sniff::syntax(&text, hint)?;
    for entry in FORMATS {
        if let Reader::Text { read, .. } = entry.reader
            && entry.format == format
        {
            return Ok(read(&text, hint));
        }
    }
    Ok(plain(&text))
}
