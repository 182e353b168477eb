//! Assembles a document part by part, so that offsets are right by construction.

use super::references;
use crate::domain::{Document, Format, Part, PartKind};

/// What joins the cells of a table row.
const CELL_SEPARATOR: &str = " | ";

/// Where in the original a part starts.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Place {
    page: Option<u32>,
    line: Option<u32>,
}

impl Place {
    pub fn page(page: u32) -> Self {
        Self { page: Some(page), line: None }
    }

    pub fn line(line: u32) -> Self {
        Self { page: None, line: Some(line) }
    }
}

pub(super) struct Builder {
    document: Document,
}

impl Builder {
    pub fn new(format: Format) -> Self {
        Self { document: Document { format, ..Document::default() } }
    }

    /// Appends a part, unless its text is blank.
    pub fn push(&mut self, kind: PartKind, text: &str, place: Place) {
        self.push_ranked(kind, None, text, place);
    }

    /// With a heading's level, or an item's number.
    pub fn push_ranked(&mut self, kind: PartKind, rank: Option<u32>, text: &str, place: Place) {
        let text = match kind {
            PartKind::Code => text.trim_end().trim_start_matches('\n'),
            _ => text.trim(),
        };
        if text.is_empty() {
            return;
        }
        let document = &mut self.document;
        document.text.push_str(match (document.parts.last().map(|last| last.kind), kind) {
            (None, _) => "",
            (Some(PartKind::TableHead | PartKind::TableRow), PartKind::TableRow)
            | (Some(PartKind::Item), PartKind::Item) => "\n",
            _ => "\n\n",
        });
        let start = document.text.len();
        document.text.push_str(text);
        let end = document.text.len();
        document.parts.push(Part { kind, start, end, page: place.page, line: place.line, rank });
    }

    pub fn finish(mut self) -> Document {
        references::mark(&mut self.document);
        self.document
    }
}

/// Joins cells into a row. Empty cells keep their place, except at the end.
pub(super) fn join_cells(cells: &[String]) -> String {
    let used = cells.iter().rposition(|cell| !cell.is_empty());
    let cells = cells.iter().take(used.map_or(0, |last| last + 1));
    // A part is trimmed, which would shift the columns of a row that opened with nothing.
    let shown = cells.enumerate().map(|(column, cell)| match cell.as_str() {
        "" if column == 0 => "–".to_owned(),
        cell => cell.replace(CELL_SEPARATOR, " ¦ "),
    });
    shown.collect::<Vec<_>>().join(CELL_SEPARATOR)
}

/// The text of the document's first part, if that is a heading.
pub(super) fn opening_heading(document: &Document) -> Option<String> {
    let first = document.parts.first()?;
    (first.kind == PartKind::Heading).then(|| document.text[first.range()].to_owned())
}

/// Turns byte offsets into line numbers, in linear time as long as the offsets rise.
pub(super) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> u32 {
        if let Some(passed) = self.text.get(self.offset..offset) {
            self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
            self.offset = offset;
        }
        self.line
    }
}
