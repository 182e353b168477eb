//! CSV and its relatives, as spreadsheets export them: any separator, title rows, blank rows.

use std::collections::BTreeMap;

use super::builder::{Builder, opening_heading};
use super::place::{LineCounter, Place};
use super::tables::join_cells;
use super::typography::{ends_sentence, squeeze};
use crate::domain::{Document, Format, PartKind};

/// The last of these wins a tie, so those that are rarest in ordinary text come last.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];
const SAMPLE_ROWS: usize = 50;

pub(super) struct Row {
    pub cells: Vec<String>,
    pub line: u32,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Years name columns; other numbers are data.
    fn could_be_head(&self) -> bool {
        self.filled().all(|cell| {
            cell.contains(char::is_alphabetic) || super::metadata::has_year(cell) || cell.len() == 1
        })
    }
}

/// The rows as split by each separator that the text may have, the likeliest first.
pub(super) fn readings(text: &str) -> impl Iterator<Item = Vec<Row>> {
    let likeliest = declared_separator(text).unwrap_or_else(|| separator(text));
    std::iter::once(likeliest).chain(SEPARATORS).map(move |separator| rows(text, separator).collect())
}

/// Excel names the separator in a first line such as `sep=;`.
fn declared_separator(text: &str) -> Option<u8> {
    text.strip_prefix("sep=")?.bytes().next()
}

pub(super) fn read(text: &str) -> Document {
    let declared = declared_separator(text);
    let separator = declared.unwrap_or_else(|| separator(text));
    let is_table = rows(text, separator).any(|row| row.filled().count() > 1);
    let mut builder = Builder::new(Format::Csv);
    let mut in_table = false;
    for row in rows(text, separator).skip(usize::from(declared.is_some())) {
        let place = Place::line(row.line);
        let filled: Vec<&String> = row.filled().collect();
        match filled[..] {
            [] => {}
            [only] if !is_table || ends_sentence(only) => builder.push(PartKind::Paragraph, only, place),
            [only] if !in_table => builder.push(PartKind::Heading, only, place),
            _ => {
                let is_head = !in_table && row.could_be_head();
                let kind = if is_head { PartKind::TableHead } else { PartKind::TableRow };
                builder.push(kind, &join_cells(row.cells.iter().map(String::as_str)), place);
                in_table = true;
            }
        }
    }
    let mut document = builder.finish();
    document.title = opening_heading(&document);
    document
}

/// The separator that gives the most rows the same number of cells.
fn separator(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(64 * 1024)];
    let agreeing_rows = |&separator: &u8| {
        let mut counts = BTreeMap::new();
        for row in rows(sample, separator).take(SAMPLE_ROWS).filter(|row| row.cells.len() > 1) {
            *counts.entry(row.cells.len()).or_insert(0) += 1;
        }
        counts.into_values().max()
    };
    SEPARATORS.into_iter().max_by_key(agreeing_rows).unwrap_or(b',')
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut lines = LineCounter::new(text);
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .map(move |record| {
            // A record's position is that of the blank lines before it.
            let offset = record.position().map_or(0, |position| position.byte() as usize);
            let blanks = text.as_bytes().iter().skip(offset).take_while(|&&byte| byte == b'\n');
            let line = lines.line_at(offset + blanks.count());
            Row { cells: record.iter().map(squeeze).collect(), line }
        })
}

#[cfg(test)]
mod tests {
    use PartKind::{Heading, TableHead, TableRow};

    use super::super::fixtures::parts;
    use super::*;

    #[test]
    fn a_synthetic_export_with_a_title_and_decimal_commas() {
        let document = read("Tolls;;\n;;\n\nKind;Day;Night\nCar;2,5;1,5\n\n\"Big\nbus\";;4,0\n");
        let expected = [
            (Heading, "Tolls"),
            (TableHead, "Kind | Day | Night"),
            (TableRow, "Car | 2,5 | 1,5"),
            (TableRow, "Big bus |  | 4,0"),
        ];
        assert_eq!(parts(&document), expected);
        let lines: Vec<_> = document.parts.iter().flat_map(|part| part.line).collect();
        assert_eq!(lines, [1, 4, 5, 7]);
        assert_eq!(document.title.as_deref(), Some("Tolls"));
    }

    #[test]
    fn a_first_row_of_figures_is_data() {
        assert_eq!(parts(&read("Car\t2.5\n")), [(TableRow, "Car | 2.5")]);
    }
}
