//! Workbooks. Each format's reader gives a sheet's cells as they are displayed, and `layout` finds the tables in them.

mod layout;
mod look;
mod ods;
mod xls;
mod xls_text;
mod xlsx;
mod xlsx_text;

use super::archive::Archive;
use super::builder::Builder;
use super::office::number_format::NumberFormat;
use super::place::Place;
use super::typography::squeeze;
use super::{Hint, ReadError, marks, office, opendocument, sniff};
use crate::domain::{Document, Format, Locator, PartKind};

/// The entry that makes an archive an Excel workbook.
pub(super) const XLSX_ENTRY: &str = "xl/workbook.xml";
/// The most filled cells that a workbook may have, in all its sheets together.
const MAX_CELLS: usize = 2_000_000;
const MAX_COLUMNS: u32 = 1_000;

/// Rows and columns count from 0.
struct Cell {
    row: u32,
    column: u32,
    is_bold: bool,
    text: Box<str>,
}

/// Cells that are merged into one.
#[derive(Clone, Copy)]
struct Merge {
    top: u32,
    left: u32,
    bottom: u32,
    right: u32,
}

impl From<calamine::Dimensions> for Merge {
    fn from(area: calamine::Dimensions) -> Self {
        Self { top: area.start.0, left: area.start.1, bottom: area.end.0, right: area.end.1 }
    }
}

/// Takes the cells of one sheet after another.
struct Workbook {
    builder: Builder,
    /// Each sheet is to be one part, in CSV, as a file of prices or reviews is read.
    as_csv: bool,
    cells: Vec<Cell>,
    merges: Vec<Merge>,
    /// What the sheet's text boxes say, and marks for its pictures.
    remarks: Vec<String>,
    cells_left: usize,
    is_too_wide: bool,
}

impl Workbook {
    fn new(format: Format, hint: &Hint) -> Self {
        Self {
            builder: Builder::new(format),
            as_csv: hint.sheets_as_csv,
            cells: Vec::new(),
            merges: Vec::new(),
            remarks: Vec::new(),
            cells_left: MAX_CELLS,
            is_too_wide: false,
        }
    }

    fn add(&mut self, row: u32, column: u32, lines: &str, is_bold: bool) -> Result<(), ReadError> {
        let mut text = String::new();
        for line in lines.lines() {
            super::tables::append_line(&mut text, &squeeze(line));
        }
        if text.is_empty() {
            return Ok(());
        } else if column >= MAX_COLUMNS {
            self.is_too_wide = true;
            return Ok(());
        }
        let too_many = || ReadError::TooLarge(format!("it has over {} million cells", MAX_CELLS / 1_000_000));
        self.cells_left = self.cells_left.checked_sub(1).ok_or_else(too_many)?;
        self.cells.push(Cell { row, column, is_bold, text: text.into() });
        Ok(())
    }

    /// A table that is to be computed with gets its dates in one order, since `03/04/27` could be read in two.
    fn show(&self, value: f64, format: &NumberFormat, is_1904: bool) -> String {
        if self.as_csv && format.is_date() {
            return NumberFormat::new(None, "yyyy-mm-dd").show(value, is_1904);
        }
        format.show(value, is_1904)
    }

    /// What its author hid may be out of date, so it must not become an answer.
    fn skip_hidden(&mut self, name: &str) {
        self.builder.skipped.add("hidden sheets not read", name.to_owned());
        self.cells.clear();
        self.merges.clear();
        self.remarks.clear();
    }

    fn end_sheet(&mut self, name: &str) -> Result<(), ReadError> {
        let mut cells = std::mem::take(&mut self.cells);
        let merges = std::mem::take(&mut self.merges);
        cells.sort_by_key(|cell| (cell.row, cell.column));
        if std::mem::take(&mut self.is_too_wide) {
            self.builder
                .unread
                .add(&format!("columns after the first {MAX_COLUMNS}"), format!("sheet {name}"));
        }
        for cell in cells.iter().filter(|cell| &*cell.text == marks::FORMULA) {
            let place = format!("{name}!{}{}", column_name(cell.column), cell.row + 1);
            self.builder.unread.add("formulas that were saved without their results", place);
        }
        if self.as_csv {
            self.builder.locate(Locator { sheet: Some(name.to_owned()), ..Locator::default() });
            let first_line = cells.first().map_or(1, |cell| cell.row + 1);
            self.builder.push(PartKind::Code, &csv_of(&cells)?, Place::line(first_line));
        } else {
            layout::append(name, &std::mem::take(&mut self.remarks), &cells, &merges, &mut self.builder);
        }
        Ok(())
    }
}

/// From the first filled row on, with a line for each row.
fn csv_of(cells: &[Cell]) -> Result<String, ReadError> {
    let left = cells.iter().map(|cell| cell.column).min().unwrap_or(0);
    let width = cells.iter().map(|cell| cell.column - left + 1).max().unwrap_or(0);
    let mut text = String::new();
    let mut line = cells.first().map_or(0, |cell| cell.row);
    for row in cells.chunk_by(|a, b| a.row == b.row) {
        text.extend(std::iter::repeat_n('\n', (row[0].row - line) as usize));
        line = row[0].row + 1;
        let mut record = vec![""; width as usize];
        for cell in row {
            record[(cell.column - left) as usize] = &cell.text;
        }
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        writer.write_record(record).map_err(ReadError::damaged)?;
        text += &String::from_utf8_lossy(&writer.into_inner().map_err(ReadError::damaged)?);
    }
    Ok(text)
}

/// A column's name as a spreadsheet shows it: 0 is A, 25 is Z and 26 is AA.
fn column_name(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", column_name(column / 26 - 1)) }
}

/// Whether the file is XLSX, XLS or ODS.
pub fn is_workbook(bytes: &[u8]) -> bool {
    let is_one =
        |mut archive: Archive| archive.has(XLSX_ENTRY) || opendocument::is_kind(&mut archive, "spreadsheet");
    sniff::has_stream(bytes, "Workbook") || (sniff::is_zip(bytes) && Archive::open(bytes).is_ok_and(is_one))
}

pub(super) fn read_xlsx(archive: &mut Archive, hint: &Hint) -> Result<Document, ReadError> {
    archive.check_streamed_size()?;
    let mut workbook = Workbook::new(Format::Xlsx, hint);
    xlsx::read(archive, &mut workbook)?;
    let mut document = workbook.builder.finish();
    office::fill_properties(archive, &mut document);
    Ok(without_sheet_name_as_title(document))
}

pub(super) fn read_xls(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let mut workbook = Workbook::new(Format::Xls, hint);
    xls::read(bytes, &mut workbook)?;
    Ok(workbook.builder.finish())
}

pub(super) fn read_ods(archive: &mut Archive, hint: &Hint) -> Result<Document, ReadError> {
    opendocument::check_unprotected(archive)?;
    let mut workbook = Workbook::new(Format::Ods, hint);
    ods::read(archive.stream(opendocument::CONTENT)?, &mut workbook)?;
    let mut document = workbook.builder.finish();
    opendocument::fill_properties(archive, &mut document);
    Ok(without_sheet_name_as_title(document))
}

/// The file's name says more than "Sheet1" does.
fn without_sheet_name_as_title(mut document: Document) -> Document {
    if document.title == super::builder::opening_heading(&document) {
        document.title = None;
    }
    document
}
