//! What reading a file or a page yields: its text, and where the parts of that text lie.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Location, Locator};

/// What stands between the cells of a table's row in a document's text.
pub const CELL_SEPARATOR: &str = " | ";

/// The kind of file a text was read from, as told by its bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Html,
    Pdf,
    Docx,
    Epub,
    Markdown,
    Csv,
    Xlsx,
    Xls,
    Ods,
    Pptx,
    Odp,
    Odt,
    Rtf,
    /// One message, or a mailbox of them.
    Mail,
    Captions,
    Notebook,
    Json,
    /// A picture whose words were recognised.
    Image,
    /// Plain text. An unknown format, as from a later release's worker, is read as this too.
    #[default]
    #[serde(other)]
    Text,
}

impl Format {
    /// Whether people write whole statements in it without a full stop. On a page, such a line is a caption or a menu.
    pub fn holds_notes(self) -> bool {
        !matches!(self, Self::Html | Self::Pdf | Self::Epub | Self::Csv)
    }

    /// Whether a few words in it are all that is said of a matter, as in a slide's bullet.
    pub fn is_terse(self) -> bool {
        matches!(self, Self::Pptx | Self::Odp | Self::Json | Self::Image | Self::Xlsx | Self::Xls | Self::Ods)
    }
}

/// The main text of a file or page, with what it says about itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub format: Format,
    pub text: String,
    pub title: Option<String>,
    pub author: Option<String>,
    /// `YYYY`, `YYYY-MM` or `YYYY-MM-DD`.
    pub published: Option<String>,
    /// Bare and in lower case, as in `10.1000/xyz`.
    pub doi: Option<String>,
    /// What a web page is part of: a host, or the way from its file to the top folder of its manual, such as `../`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// In order and never overlapping. Only white space lies between them.
    pub parts: Vec<Part>,
    /// What could not be read of an otherwise readable file, such as its scanned pages.
    pub unread: Option<String>,
    /// Lesser things that were not read, such as pictures, with their places. Most documents have some.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    /// In order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locations: Vec<Location>,
    /// In order and never overlapping. A web page has those within its prose, and a report under audit has all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

/// Words of a [`Document`] that lead somewhere. There may be none, as for a footnote's mark.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub start: usize,
    pub end: usize,
    pub target: LinkTarget,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkTarget {
    Address(String),
    /// The note of this name, within the document.
    Note(String),
    /// The note of this name begins here.
    Anchor(String),
}

impl Document {
    /// The locator that holds at this byte of the text.
    pub fn locator_at(&self, offset: usize) -> Option<&Locator> {
        let passed = self.locations.partition_point(|location| location.start <= offset);
        self.locations[..passed].last().map(|location| &location.locator)
    }

    /// Whether the parts are in order, lie on character boundaries and leave out only white space.
    pub fn is_well_formed(&self) -> bool {
        let is_blank = |gap: Option<&str>| gap.is_some_and(|gap| gap.trim().is_empty());
        let mut position = 0;
        for part in &self.parts {
            if part.start >= part.end || !is_blank(self.text.get(position..part.start)) {
                return false;
            }
            position = part.end;
        }
        is_blank(self.text.get(position..))
    }

    /// A text that is one part.
    pub fn whole(text: String) -> Self {
        let parts = (!text.is_empty()).then_some(Part {
            kind: PartKind::Code,
            start: 0,
            end: text.len(),
            page: None,
            line: None,
            rank: None,
        });
        Self { parts: parts.into_iter().collect(), text, ..Self::default() }
    }

    /// A data service's reply, set out as a table. Row `n` is part `n + 1`.
    pub fn table(title: String, head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut document = Self { title: Some(title), ..Self::default() };
        let rows = rows.into_iter().map(|cells| (PartKind::TableRow, cells.join(" | ")));
        for (kind, line) in std::iter::once((PartKind::TableHead, head.join(" | "))).chain(rows) {
            let start = document.text.len();
            document.text += &super::shorten(&line, usize::MAX);
            document.parts.push(Part {
                kind,
                start,
                end: document.text.len(),
                page: None,
                line: None,
                rank: None,
            });
            document.text.push('\n');
        }
        document
    }
}

/// One paragraph, heading, list item or table row of a [`Document`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    /// UTF-8 byte offsets into the text.
    pub start: usize,
    pub end: usize,
    /// The page of the original on which the part starts, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The line of the original on which the part starts, or its row in a sheet, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// A heading's level, from 1 for the highest, or an item's number in a numbered list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
}

impl Part {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// What a [`Part`] is, which decides whether it may be quoted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Heading,
    /// A list item, without its bullet.
    Item,
    /// A term that the following paragraphs define, as in a glossary or a list of options.
    Term,
    /// The row that names a table's columns. Cells are joined by ` | `.
    TableHead,
    /// A row of a table. Cells are joined by ` | `.
    TableRow,
    Code,
    /// A footnote or an endnote.
    Note,
    /// A reference list, running header, page number or the like: kept, but never quoted.
    Apparatus,
    /// Ordinary prose. An unknown kind, as from a later release's worker, is read as this too.
    #[serde(other)]
    Paragraph,
}
