//! The table of formats: what each is called, how it is told from the others, and its reader.

use super::archive::Archive;
use super::{
    Hint, ReadError, captions, delimited, docx, epub, html, json, mail, markdown, notebook, opendocument,
    pdf, pptx, rtf, sniff, text, workbook,
};
use crate::domain::{Document, Format};

pub(super) struct FileFormat {
    pub format: Format,
    /// What messages to the user call the format.
    name: &'static str,
    pub reader: Reader,
}

type Read = Result<Document, ReadError>;

pub(super) enum Reader {
    /// A format that is not text in one encoding, told by its first bytes. They are tried in the table's order.
    Bytes { is_one: fn(&[u8], &Hint) -> bool, read: fn(&[u8], &Hint) -> Read },
    /// A ZIP archive, told by the files in it.
    Archive { is_one: fn(&mut Archive<'_>) -> bool, read: fn(&mut Archive<'_>, &Hint) -> Read },
    /// Text, told by its extension or a part of its media type. `syntax` lets markup overrule those.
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
        reader: Reader::Text { extensions: &[], media_types: &[], read: html::read_as_asked },
    },
    FileFormat {
        format: Format::Mail,
        name: "EML, mbox",
        reader: Reader::Bytes { is_one: mail::is_mime, read: mail::read_mime },
    },
    FileFormat {
        format: Format::Mail,
        name: "MSG",
        reader: Reader::Bytes {
            is_one: |bytes, _| sniff::has_stream(bytes, "__properties_version1.0"),
            read: mail::read_outlook,
        },
    },
    FileFormat {
        format: Format::Xls,
        name: "XLS",
        reader: Reader::Bytes {
            is_one: |bytes, _| sniff::has_stream(bytes, "Workbook"),
            read: workbook::read_xls,
        },
    },
    FileFormat {
        format: Format::Rtf,
        name: "RTF",
        reader: Reader::Bytes {
            is_one: |bytes, _| sniff::without_padding(bytes).starts_with(b"{\\rtf"),
            read: rtf::read,
        },
    },
    FileFormat {
        format: Format::Image,
        name: "PNG, JPEG, TIFF",
        // Whoever called the parser runs tesseract, since nothing here starts a program.
        reader: Reader::Bytes {
            is_one: |bytes, _| sniff::is_picture(bytes),
            read: |_, _| Err(ReadError::Picture),
        },
    },
    FileFormat {
        format: Format::Pdf,
        name: "PDF",
        reader: Reader::Bytes { is_one: |bytes, _| sniff::is_pdf(bytes), read: pdf::read },
    },
    FileFormat {
        format: Format::Epub,
        name: "EPUB",
        reader: Reader::Archive { is_one: |archive| archive.has(epub::CONTAINER), read: epub::read },
    },
    FileFormat {
        format: Format::Docx,
        name: "DOCX",
        reader: Reader::Archive { is_one: |archive| docx::body_name(archive).is_some(), read: docx::read },
    },
    FileFormat {
        format: Format::Xlsx,
        name: "XLSX",
        reader: Reader::Archive {
            is_one: |archive| archive.has(workbook::XLSX_ENTRY),
            read: workbook::read_xlsx,
        },
    },
    FileFormat {
        format: Format::Pptx,
        name: "PPTX",
        reader: Reader::Archive { is_one: |archive| archive.has(pptx::PRESENTATION), read: pptx::read },
    },
    FileFormat {
        format: Format::Odt,
        name: "ODT",
        reader: Reader::Archive {
            is_one: |archive| opendocument::is_kind(archive, "text"),
            read: |archive, hint| opendocument::read(archive, hint, Format::Odt),
        },
    },
    FileFormat {
        format: Format::Ods,
        name: "ODS",
        reader: Reader::Archive {
            is_one: |archive| opendocument::is_kind(archive, "spreadsheet"),
            read: workbook::read_ods,
        },
    },
    FileFormat {
        format: Format::Odp,
        name: "ODP",
        reader: Reader::Archive {
            is_one: |archive| opendocument::is_kind(archive, "presentation"),
            read: |archive, hint| opendocument::read(archive, hint, Format::Odp),
        },
    },
    FileFormat {
        format: Format::Captions,
        name: "VTT, SRT",
        reader: Reader::Text {
            extensions: &["vtt", "srt"],
            media_types: &["text/vtt", "subrip"],
            read: |text, _| captions::read(text).unwrap_or_else(|| text::plain(text)),
        },
    },
    FileFormat {
        format: Format::Notebook,
        name: "Jupyter notebooks",
        reader: Reader::Text {
            extensions: &["ipynb"],
            media_types: &["ipynb"],
            read: |text, _| notebook::read(text).unwrap_or_else(|| text::plain(text)),
        },
    },
    FileFormat {
        format: Format::Json,
        name: "JSON",
        reader: Reader::Text {
            extensions: &["json", "jsonl", "ndjson"],
            media_types: &["json"],
            read: |text, hint| {
                let structured =
                    if hint.whole { None } else { notebook::read(text).or_else(|| json::read(text)) };
                structured.unwrap_or_else(|| text::plain(text))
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
