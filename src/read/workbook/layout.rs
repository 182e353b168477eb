//! Finds the titles, remarks and tables among a sheet's cells.

use std::collections::HashMap;

use super::{Cell, Merge, column_name};
use crate::domain::{Locator, PartKind};
use crate::read::builder::Builder;
use crate::read::place::Place;
use crate::read::tables::{self, Row};
use crate::read::typography::{ends_sentence, width};

/// So many rows at the top of a table are enough to tell its head.
const SAMPLE_ROWS: usize = 25;
/// A long table is set out in pieces, which bounds the memory.
const ROWS_AT_ONCE: usize = 2_000;
const MAX_TITLE_WIDTH: usize = 80;
/// A merged cell's text is repeated in no more rows than this.
const MAX_MERGED_ROWS: u32 = 10_000;

/// The filled cells of one row.
type Cells<'a> = &'a [Cell];

/// Appends one sheet. Its `cells` must be sorted by row, and then by column.
pub(super) fn append(
    name: &str,
    remarks: &[String],
    cells: &[Cell],
    merges: &[Merge],
    builder: &mut Builder,
) {
    if cells.is_empty() && remarks.is_empty() {
        return;
    }
    let mut sheet = Sheet { name, merged: merged_by_row(cells, merges), builder };
    sheet.builder.locate(Locator { sheet: Some(name.to_owned()), ..Locator::default() });
    sheet.builder.push_ranked(PartKind::Heading, Some(1), name, Place::default());
    for remark in remarks {
        sheet.builder.push(PartKind::Paragraph, remark.trim(), Place::default());
    }
    let rows: Vec<Cells> = cells.chunk_by(|a, b| a.row == b.row).collect();
    let mut index = 0;
    while let Some(row) = rows.get(index) {
        // A lone cell to the right of the next row's start is a head over some of its columns.
        let heads_next = rows.get(index + 1).is_some_and(|next| {
            next.len() > 1
                && next[0].row == row[0].row + 1
                && next[0].column < row[0].column
                && sheet.spans(&row[0])
        });
        if row.len() == 1 && !heads_next {
            let introduces = rows[index..].iter().take(4).any(|next| next.len() > 1);
            sheet.lone_cell(&row[0], introduces);
            index += 1;
        } else {
            let length = sheet.table_length(&rows[index..]);
            sheet.table(&rows[index..index + length]);
            index += length;
        }
    }
}

fn is_bold(row: Cells) -> bool {
    row.iter().all(|cell| cell.is_bold)
}

struct Merged<'a> {
    area: Merge,
    text: &'a str,
}

fn merged_by_row<'a>(cells: &'a [Cell], merges: &[Merge]) -> HashMap<u32, Vec<Merged<'a>>> {
    let mut by_row: HashMap<u32, Vec<Merged>> = HashMap::new();
    for &area in merges {
        let Ok(corner) = cells.binary_search_by_key(&(area.top, area.left), |cell| (cell.row, cell.column))
        else {
            continue;
        };
        let rows_below =
            if cells[corner].text.len() <= tables::MAX_REPEATED_BYTES { MAX_MERGED_ROWS } else { 0 };
        for row in area.top..=area.bottom.min(area.top.saturating_add(rows_below)) {
            by_row.entry(row).or_default().push(Merged { area, text: &cells[corner].text });
        }
    }
    by_row
}

struct Sheet<'a> {
    name: &'a str,
    merged: HashMap<u32, Vec<Merged<'a>>>,
    builder: &'a mut Builder,
}

impl Sheet<'_> {
    fn locate(&mut self, left: u32, right: u32) {
        let cells = Some(format!("{}:{}", column_name(left), column_name(right)));
        self.builder.locate(Locator { sheet: Some(self.name.to_owned()), cells, ..Locator::default() });
    }

    fn spans(&self, cell: &Cell) -> bool {
        self.merged.get(&cell.row).is_some_and(|all| all.iter().any(|merged| merged.area.left == cell.column))
    }

    fn lone_cell(&mut self, cell: &Cell, introduces_table: bool) {
        let is_title = introduces_table
            && width(&cell.text) <= MAX_TITLE_WIDTH
            && !ends_sentence(&cell.text)
            && !cell.text.contains(": ")
            && tables::unit_in(&cell.text) != Some(&cell.text);
        let (kind, rank) = if is_title { (PartKind::Heading, Some(2)) } else { (PartKind::Paragraph, None) };
        self.locate(cell.column, cell.column);
        self.builder.push_ranked(kind, rank, &cell.text, Place::line(cell.row + 1));
    }

    /// Blank rows and lone labels often only part a table's groups of rows. It ends where a new head follows them,
    /// or rows of another shape, or no more rows.
    fn table_length(&self, rows: &[Cells]) -> usize {
        let mut length = 1;
        let mut widest = rows[0].len();
        for (index, row) in rows.iter().enumerate().skip(1) {
            let follows_blank = |index: usize| rows[index][0].row > rows[index - 1][0].row + 1;
            // Lone cells belong to the table only if more of its rows follow them.
            let follows_lone_cells = length < index;
            if row.len() == 1 && (follows_blank(index) || follows_lone_cells || ends_sentence(&row[0].text)) {
                continue;
            }
            let is_apart = (length..=index).any(follows_blank);
            // Names and values, such as "Prepared by", often stand right above a table.
            let follows_fields = widest <= 2 && row.len() > 2 && rows[0][0].column == row[0].column;
            let is_bold_among_figures = is_bold(row)
                && !self.row(row, 0).has_figures()
                && self.row(rows[length - 1], 0).has_figures();
            if (is_apart && length > 1) || follows_fields || is_bold_among_figures {
                let next = self.sample(&rows[index..], row[0].column.min(rows[0][0].column));
                let is_numeric =
                    self.row(rows[length - 1], 0).has_figures() || next.get(1).is_some_and(Row::has_figures);
                let stands_out = is_bold(row) && next.get(1).is_some_and(|below| !below.is_head);
                let looks_like_head = tables::head_rows(&next, true) > 0
                    && (is_numeric || follows_lone_cells || follows_fields);
                // Where one head is bold, the next is too.
                let is_new_head =
                    stands_out || (looks_like_head && (is_bold(row) || !is_bold(rows[0]) || follows_fields));
                let has_other_shape =
                    row.len() > widest || (row.len() == 2 && widest > 3 && follows_lone_cells);
                if is_new_head || (is_apart && has_other_shape) {
                    break;
                }
            }
            widest = widest.max(row.len());
            length = index + 1;
        }
        length
    }

    /// The first rows, up to a blank one.
    fn sample(&self, rows: &[Cells], left: u32) -> Vec<Row> {
        let adjacent = rows.iter().zip(rows[0][0].row..).take_while(|(row, number)| row[0].row == *number);
        adjacent.take(SAMPLE_ROWS).map(|(row, _)| self.row(row, left)).collect()
    }

    fn table(&mut self, rows: &[Cells]) {
        let left = rows.iter().map(|row| row[0].column).min().unwrap_or(0);
        let right = rows.iter().filter_map(|row| row.last()).map(|cell| cell.column).max().unwrap_or(left);
        self.locate(left, right);
        let top: Vec<Row> = rows.iter().take(SAMPLE_ROWS).map(|row| self.row(row, left)).collect();
        let heads = tables::head_rows(&top, true);
        self.builder.push(PartKind::TableHead, &tables::merged_head(&top[..heads]), top[0].place);
        for some in rows[heads..].chunks(ROWS_AT_ONCE) {
            let mut some: Vec<Row> = some.iter().map(|row| self.row(row, left)).collect();
            tables::name_groups(&mut some);
            for row in some {
                self.builder.push(PartKind::TableRow, &row.joined(), row.place);
            }
        }
    }

    fn row(&self, cells: Cells, left: u32) -> Row {
        let number = cells[0].row;
        let mut row = Row { place: Place::line(number + 1), is_head: is_bold(cells), ..Row::default() };
        let mut set = |column: u32, cell: tables::Cell| {
            let Some(index) = column.checked_sub(left).map(|index| index as usize) else { return };
            row.cells.resize(row.cells.len().max(index + 1), tables::Cell::default());
            row.cells[index] = cell;
        };
        for Merged { area, text } in self.merged.get(&number).into_iter().flatten() {
            set(area.left, tables::Cell { text: (*text).to_owned(), is_covered: false });
            for column in area.left + 1..=area.right.min(super::MAX_COLUMNS) {
                set(column, tables::Cell { text: String::new(), is_covered: true });
            }
        }
        for cell in cells {
            set(cell.column, tables::Cell { text: cell.text.to_string(), is_covered: false });
        }
        row
    }
}
