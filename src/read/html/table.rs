//! Tells tables of data from tables used for layout, and lines their cells up.

use dom_query::NodeRef;

use super::attribute;
use crate::read::tables;

const MAX_COLUMNS: usize = 200;
/// Without column names, a cell this long is a column of a page.
const MAX_CELL_CHARS: usize = 600;

pub(super) struct Row<'a> {
    pub cells: Vec<NodeRef<'a>>,
    pub is_head: bool,
}

/// The rows of a table, unless it only lays out other content.
pub(super) fn data_rows<'a>(table: NodeRef<'a>) -> Option<Vec<Row<'a>>> {
    if attribute(table, "role") == "presentation" {
        return None;
    }
    let mut rows: Vec<Row> = Vec::new();
    for section in table.children_it(false) {
        for row in section.children_it(false).filter(|row| row.has_name("tr")) {
            let is_cell = |cell: &NodeRef| cell.has_name("td") || cell.has_name("th");
            let cells: Vec<_> = row.children_it(false).filter(is_cell).collect();
            let names_columns = cells.len() > 1 && cells[1..].iter().all(|cell| cell.has_name("th"));
            rows.push(Row { is_head: section.has_name("thead") || names_columns, cells });
        }
    }
    // An infobox names its rows and not its columns.
    let has_head = rows.iter().any(|row| row.is_head || (row.cells.len() > 1 && row.cells[0].has_name("th")));
    let holds_a_page = |cell: &NodeRef| {
        cell.descendants_it().any(|node| ["table", "h1", "pre"].iter().any(|tag| node.has_name(tag)))
            || cell.normalized_char_count() > MAX_CELL_CHARS
    };
    let is_data = rows.iter().any(|row| row.cells.len() > 1)
        && (has_head || !rows.iter().flat_map(|row| &row.cells).any(holds_a_page));
    is_data.then_some(rows)
}

/// Places cells in columns, repeating those that span rows so that each row stands alone.
#[derive(Default)]
pub(super) struct Grid {
    pub rows: Vec<tables::Row>,
    row: tables::Row,
    /// For each column, the cell that begins in it and reaches further down.
    spanning: Vec<Spanning>,
}

#[derive(Clone, Copy, Default)]
struct Spanning {
    rows_left: usize,
    columns: usize,
}

impl Grid {
    pub fn add(&mut self, cell: NodeRef, text: &str) {
        self.fill_spanned();
        let span = |name| attribute(cell, name).parse().unwrap_or(1_usize).max(1);
        let column = self.row.cells.len();
        let columns = span("colspan").min(MAX_COLUMNS.saturating_sub(column));
        if column < MAX_COLUMNS {
            self.spanning.resize(self.spanning.len().max(column + 1), Spanning::default());
            self.spanning[column] = Spanning { rows_left: span("rowspan") - 1, columns };
        }
        self.row.add(text.to_owned(), columns);
    }

    pub fn finish_row(&mut self, is_head: bool) {
        self.fill_spanned();
        self.rows.push(tables::Row { is_head, ..std::mem::take(&mut self.row) });
    }

    fn fill_spanned(&mut self) {
        while let Some(spanning) =
            self.spanning.get_mut(self.row.cells.len()).filter(|cell| cell.rows_left > 0)
        {
            spanning.rows_left -= 1;
            self.row.add_from_above(self.rows.last(), spanning.columns);
        }
    }
}
