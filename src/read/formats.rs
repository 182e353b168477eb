//! The table of formats: what each is called, how it is told from the others, and its reader.

use super::archive::Archive;
use super::{Hint, ReadError, delimited, docx, epub, html, markdown, pdf, text};
use crate::domain::{Document, Format};

pub(super) struct FileFormat {
    pub format: Format,
    /// As messages name it.
    name: &'static str,
    pub reader: Reader,
}

pub(super) enum Reader {
    /// A binary format, told by its first bytes.
    Binary { is_one: fn(&[u8]) -> bool, read: fn(&[u8]) -> Result<Document, ReadError> },
    /// A ZIP archive, told by the files in it.
    Archive { is_one: fn(&Archive<'_>) -> bool, read: fn(&mut Archive<'_>) -> Result<Document, ReadError> },
    /// Text, told by its extension or a part of its media type. `sniff` lets markup overrule those.
    Text {
        extensions: &'static [&'static str],
        media_types: &'static [&'static str],
        read: fn(&str, &Hint) -> Document,
    },
}

pub(super) const FORMATS: &[FileFormat] = &[
    FileFormat {
        format: Format::Html,
        name: "HTML",
        reader: Reader::Text {
            extensions: &[],
            media_types: &[],
            read: |text, hint| if hint.whole { html::read_whole(text) } else { html::read(text) },
        },
    },
    FileFormat {
        format: Format::Pdf,
        name: "PDF",
        reader: Reader::Binary { is_one: super::sniff::is_pdf, read: pdf::read },
    },
    FileFormat {
        format: Format::Epub,
        name: "EPUB",
        reader: Reader::Archive { is_one: |archive| archive.has(epub::CONTAINER), read: epub::read },
    },
    FileFormat {
        format: Format::Docx,
        name: "DOCX",
        reader: Reader::Archive {
            is_one: |archive| docx::body_name(archive).is_some(),
            read: |archive| {
                docx::read(archive, docx::body_name(archive).ok_or_else(|| archive.unsupported())?)
            },
        },
    },
    FileFormat {
        format: Format::Markdown,
        name: "Markdown",
        reader: Reader::Text {
            extensions: &["md", "markdown", "mdx", "rmd", "qmd"],
            media_types: &["markdown"],
            read: |text, _| markdown::read(text),
        },
    },
    FileFormat {
        format: Format::Csv,
        name: "CSV",
        reader: Reader::Text {
            extensions: &["csv", "tsv"],
            media_types: &["csv", "tab-separated"],
            read: |text, _| delimited::read(text),
        },
    },
    FileFormat {
        format: Format::Text,
        name: "text",
        reader: Reader::Text { extensions: &[], media_types: &[], read: |text, _| text::plain(text) },
    },
];

/// The formats' names as a list in words, with `conjunction` before the last.
pub fn format_names(conjunction: &str) -> String {
    let mut names: Vec<&str> = FORMATS.iter().map(|entry| entry.name).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} {conjunction} {last}", names.join(", "))
}

/// The format of text that has this extension or media type, both in lower case.
pub(super) fn named(extension: &str, media_type: &str) -> Option<Format> {
    for entry in FORMATS {
        if let Reader::Text { extensions, media_types, .. } = entry.reader
            && (extensions.contains(&extension) || media_types.iter().any(|part| media_type.contains(part)))
        {
            return Some(entry.format);
        }
    }
    None
}
