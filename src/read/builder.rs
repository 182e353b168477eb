//! Assembles a document part by part, so that offsets are right by construction.

use super::marks::{self, Omissions};
use super::place::Place;
use super::tables::{self, Row};
use super::{links, references};
use crate::domain::{CELL_SEPARATOR, Document, Format, Location, Locator, Part, PartKind, shorten};

/// How many parts above a table are searched for its unit, since "(in millions)" may be followed by "(unaudited)" and
/// a date.
const UNIT_REACH: usize = 3;

pub(super) struct Builder {
    document: Document,
    /// The locator of the parts to come, until the first of them has taken it.
    next_locator: Option<Locator>,
    /// The last heading's place among the parts.
    heading: Option<usize>,
    pub unread: Omissions,
    pub skipped: Omissions,
}

impl Builder {
    pub fn new(format: Format) -> Self {
        Self {
            document: Document { format, ..Document::default() },
            next_locator: None,
            heading: None,
            unread: Omissions::default(),
            skipped: Omissions::default(),
        }
    }

    /// Says where the parts from now on are.
    pub fn locate(&mut self, locator: Locator) {
        let is_new = self.document.locations.last().is_none_or(|last| last.locator != locator);
        self.next_locator = is_new.then_some(locator);
    }

    /// Appends a part, unless its text is blank.
    pub fn push(&mut self, kind: PartKind, text: &str, place: Place) {
        self.push_ranked(kind, None, text, place);
    }

    /// As `push`, with a `rank`: a heading's level, or a list item's number.
    pub fn push_ranked(&mut self, kind: PartKind, rank: Option<u32>, text: &str, place: Place) {
        let text = match kind {
            PartKind::Code => text.trim_end().trim_start_matches('\n'),
            _ => text.trim(),
        };
        if text.is_empty() {
            return;
        }
        let kind = if marks::is_only_marks(text) { PartKind::Apparatus } else { kind };
        let with_unit = if kind == PartKind::TableHead { self.head_with_unit(text) } else { None };
        let document = &mut self.document;
        document.text.push_str(match (document.parts.last().map(|last| last.kind), kind) {
            (None, _) => "",
            (Some(PartKind::TableHead | PartKind::TableRow), PartKind::TableRow)
            | (Some(PartKind::Item), PartKind::Item) => "\n",
            _ => "\n\n",
        });
        let start = document.text.len();
        links::unpack(with_unit.as_deref().unwrap_or(text), &mut document.text, &mut document.links);
        let end = document.text.len();
        if start == end {
            return;
        }
        document.locations.extend(self.next_locator.take().map(|locator| Location { start, locator }));
        document.parts.push(Part { kind, start, end, page: place.page, line: place.line, rank });
        if kind == PartKind::Heading {
            self.heading = Some(document.parts.len() - 1);
        }
        self.skipped.add_marks_in(text, || place_in_words(&self.document, self.heading, place));
    }

    pub fn push_table(&mut self, mut rows: Vec<Row>) {
        tables::close_up(&mut rows);
        for line in tables::lay_out(&rows) {
            self.push(line.kind, &line.text, rows[line.row].place);
        }
    }

    /// A row is quoted with its head alone, so a unit that is stated above the table moves into the head.
    fn head_with_unit(&self, head: &str) -> Option<String> {
        let above = self.document.parts.iter().rev().take(UNIT_REACH);
        let mut above = above.take_while(|part| part.kind != PartKind::TableRow).enumerate();
        let stated = above.find_map(|(distance, part)| {
            let text = &self.document.text[part.range()];
            // A long paragraph gives the unit only at its end, and right above the table.
            if distance > 0 && text.len() > 200 {
                return None;
            }
            tables::unit_in(&text[text.floor_char_boundary(text.len().saturating_sub(200))..])
        });
        let (first, rest) = head.split_once(CELL_SEPARATOR)?;
        let unit = stated.or_else(|| self.unit_of_same_table(rest))?;
        if head.split(CELL_SEPARATOR).any(|cell| tables::unit_in(cell).is_some()) {
            return None;
        }
        let unit = if unit.starts_with('(') { unit.to_owned() } else { format!("({unit})") };
        Some(
            format!("{} {unit}{CELL_SEPARATOR}{rest}", first.trim_start_matches('–')).trim_start().to_owned(),
        )
    }

    /// The unit of the table just above, if its head has the same `columns`. The new head then only continues that
    /// table, as after a page break.
    fn unit_of_same_table(&self, columns: &str) -> Option<&str> {
        let mut above = self.document.parts.iter().rev();
        let head = above.find(|part| !matches!(part.kind, PartKind::TableRow | PartKind::Apparatus))?;
        let (first, rest) = self.document.text[head.range()].split_once(CELL_SEPARATOR)?;
        if head.kind == PartKind::TableHead && rest == columns { tables::unit_in(first) } else { None }
    }

    /// Appends another document, such as an attachment. `within` turns a locator in that document into one in this.
    pub fn append(&mut self, inner: &Document, within: impl Fn(Locator) -> Locator) {
        for part in &inner.parts {
            let own = inner.locator_at(part.start).cloned().unwrap_or_default();
            // The inner document's line numbers mean nothing in this file. For a sheet they are row numbers, which
            // are kept.
            let place = Place { page: part.page, line: part.line.filter(|_| own.sheet.is_some()) };
            self.locate(within(own));
            self.push_ranked(part.kind, part.rank, &inner.text[part.range()], place);
        }
    }

    pub fn finish(mut self) -> Document {
        references::mark(&mut self.document);
        Document { unread: self.unread.describe(), skipped: self.skipped.describe(), ..self.document }
    }
}

/// Where the document's last part is, for a message.
fn place_in_words(document: &Document, heading: Option<usize>, place: Place) -> String {
    let mut words = Vec::new();
    if let Some(Location { locator, .. }) = document.locations.last() {
        words.extend(locator.attachment.clone().or(locator.message.clone()));
        words.extend(locator.sheet.as_ref().map(|sheet| format!("sheet {sheet}")));
        words.extend(locator.slide.map(|slide| format!("slide {slide}")));
        words.extend(locator.cell.map(|cell| format!("cell {cell}")));
    }
    words.extend(place.page.map(|page| format!("page {page}")));
    match (place.line, heading) {
        _ if !words.is_empty() => words.join(" "),
        (Some(line), _) => format!("line {line}"),
        (None, Some(heading)) => {
            format!("under “{}”", shorten(&document.text[document.parts[heading].range()], 40))
        }
        (None, None) => format!("paragraph {}", document.parts.len()),
    }
}

/// The text of the document's first part, if that is a heading.
pub(super) fn opening_heading(document: &Document) -> Option<String> {
    let first = document.parts.first()?;
    (first.kind == PartKind::Heading).then(|| document.text[first.range()].to_owned())
}
