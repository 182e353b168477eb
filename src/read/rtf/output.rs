//! Gathers an RTF document's text into paragraphs and tables.

use crate::domain::{Format, LinkTarget, PartKind};
use crate::read::builder::Builder;
use crate::read::links;
use crate::read::place::Place;
use crate::read::runs::{Runs, Shift};
use crate::read::tables::{Row, append_line};
use crate::read::typography::{may_be_heading, squeeze};

pub(super) struct Output {
    builder: Builder,
    pub runs: Runs,
    has_regular_weight: bool,
    pub label: String,
    pub note: Runs,
    pub heading_level: Option<u32>,
    /// The footnotes of the open paragraph or table, which are written after it.
    notes: Vec<String>,
    note_count: usize,
    is_in_table: bool,
    /// A row's definition comes before its cells, or after them, or is that of the row above.
    definition: Vec<Column>,
    next_column: Column,
    is_head: bool,
    /// The finished lines of the open cell.
    cell: String,
    cells: Vec<String>,
    rows: Vec<DefinedRow>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    right_edge: i32,
    is_merged_up: bool,
    is_merged_left: bool,
}

struct DefinedRow {
    cells: Vec<String>,
    columns: Vec<Column>,
    is_head: bool,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            builder: Builder::new(Format::Rtf),
            runs: Runs::default(),
            has_regular_weight: false,
            label: String::new(),
            note: Runs::default(),
            heading_level: None,
            notes: Vec::new(),
            note_count: 0,
            is_in_table: false,
            definition: Vec::new(),
            next_column: Column::default(),
            is_head: false,
            cell: String::new(),
            cells: Vec::new(),
            rows: Vec::new(),
        }
    }
}

impl Output {
    pub fn text(&mut self, text: &str, shift: Shift, is_bold: bool) {
        self.has_regular_weight |= !is_bold && !text.trim().is_empty();
        self.runs.push(text, shift);
    }

    /// A control word about paragraphs or tables.
    pub fn word(&mut self, name: &str, value: i32) {
        match name {
            "pard" => (self.is_in_table, self.heading_level) = (false, None),
            "intbl" => self.is_in_table = true,
            "outlinelevel" if (0..9).contains(&value) => self.heading_level = Some(value as u32 + 1),
            "par" if self.is_in_table => {
                let line = self.take_line();
                append_line(&mut self.cell, &line);
            }
            "par" | "sect" | "page" => self.end_paragraph(),
            "trowd" => (self.definition, self.is_head) = (Vec::new(), false),
            "trhdr" => self.is_head = true,
            "clvmrg" => self.next_column.is_merged_up = true,
            "clmrg" => self.next_column.is_merged_left = true,
            "cellx" => {
                self.definition.push(Column { right_edge: value, ..std::mem::take(&mut self.next_column) })
            }
            "cell" => {
                let line = self.take_line();
                append_line(&mut self.cell, &line);
                self.cells.push(std::mem::take(&mut self.cell));
            }
            "row" => {
                let is_bold = !std::mem::take(&mut self.has_regular_weight) && self.rows.is_empty();
                let cells = std::mem::take(&mut self.cells);
                self.rows.push(DefinedRow {
                    cells,
                    columns: self.definition.clone(),
                    is_head: self.is_head || is_bold,
                });
            }
            _ => {}
        }
    }

    pub fn end_note(&mut self, keep_links: bool) {
        let mut text = self.note.take();
        self.note_count += 1;
        if keep_links {
            let name = format!("note{}", self.note_count);
            self.runs.push_plain(&links::point(&LinkTarget::Note(name.clone())));
            text.insert_str(0, &links::point(&LinkTarget::Anchor(name)));
        }
        self.notes.push(text);
    }

    /// Takes the line so far. A list item's number is put before it, and a bullet is dropped.
    fn take_line(&mut self) -> String {
        let label = squeeze(&std::mem::take(&mut self.label));
        let text = self.runs.take();
        let is_number = label.contains(char::is_alphanumeric) && label != "o";
        if is_number && !text.is_empty() { format!("{label} {text}") } else { text }
    }

    fn end_paragraph(&mut self) {
        self.end_table();
        let is_item = !self.label.trim().is_empty();
        let text = self.take_line();
        let is_bold = !std::mem::take(&mut self.has_regular_weight);
        let kind = if self.heading_level.is_some() || (is_bold && may_be_heading(&text)) {
            PartKind::Heading
        } else if is_item {
            PartKind::Item
        } else {
            PartKind::Paragraph
        };
        self.builder.push_ranked(kind, self.heading_level, &text, Place::default());
        for note in std::mem::take(&mut self.notes) {
            self.builder.push(PartKind::Note, &note, Place::default());
        }
    }

    /// A cell spans columns by being wider, so the columns are the edges of all the rows together.
    fn end_table(&mut self) {
        let defined = std::mem::take(&mut self.rows);
        let mut edges: Vec<i32> =
            defined.iter().flat_map(|row| &row.columns).map(|column| column.right_edge).collect();
        edges.sort_unstable();
        // Rounding moves an edge by a few twentieths of a point from row to row.
        edges.dedup_by(|later, earlier| later.abs_diff(*earlier) < 30);
        let mut rows: Vec<Row> = Vec::new();
        for DefinedRow { cells, columns, is_head } in defined {
            let mut row = Row { is_head, ..Row::default() };
            for (index, text) in cells.into_iter().enumerate() {
                let column = columns.get(index).copied().unwrap_or_default();
                let span =
                    edges.partition_point(|edge| *edge <= column.right_edge).saturating_sub(row.cells.len());
                let first = row.cells.len();
                if column.is_merged_up {
                    row.add_from_above(rows.last(), span)
                } else {
                    row.add(text, span)
                }
                row.cells[first].is_covered = column.is_merged_left;
            }
            rows.push(row);
        }
        self.builder.push_table(rows);
    }

    pub fn finish(mut self) -> Builder {
        if !self.cell.is_empty() {
            self.word("cell", 0);
        }
        if !self.cells.is_empty() {
            self.word("row", 0);
        }
        self.end_paragraph();
        self.builder
    }
}
