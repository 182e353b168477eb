//! The cells of an Excel workbook.

use std::collections::HashSet;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Merge, Workbook};
use crate::read::office::number_format::NumberFormat;
use crate::read::{ReadError, marks};

type File<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], workbook: &mut Workbook) -> Result<(), ReadError> {
    let mut file: File = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    for sheet in file.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible {
            workbook.skip_hidden(&sheet.name);
        } else if sheet.typ == SheetType::WorkSheet {
            match read_sheet(&mut file, &sheet.name, workbook) {
                Err(ReadError::Damaged(_)) => {
                    workbook.builder.unread.add("damaged sheets", sheet.name.clone())
                }
                other => other?,
            }
            workbook.end_sheet(&sheet.name)?;
        }
    }
    Ok(())
}

struct Look {
    format: NumberFormat,
    is_struck: bool,
}

fn read_sheet(file: &mut File, name: &str, workbook: &mut Workbook) -> Result<(), ReadError> {
    let is_1904 = file.has_1904_epoch();
    let mut cells = file.worksheet_cells_reader(name).map_err(unreadable)?;
    let looks: Vec<Look> = cells.styles().iter().map(look).collect();
    let plain = Look { format: NumberFormat::default(), is_struck: false };
    let mut blank = HashSet::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let look = looks.get(style).unwrap_or(&plain);
        let (row, column) = cell.get_position();
        let text = match cell.get_value() {
            _ if look.is_struck => continue,
            DataRef::Empty => {
                blank.insert((row, column));
                continue;
            }
            DataRef::Int(value) => workbook.show(*value as f64, &look.format, is_1904),
            DataRef::Float(value) => workbook.show(*value, &look.format, is_1904),
            DataRef::DateTime(value) => workbook.show(value.as_f64(), &look.format, is_1904),
            DataRef::Bool(value) => value.to_string().to_uppercase(),
            DataRef::Error(error) => error.to_string(),
            DataRef::SharedString(text) => (*text).to_owned(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        };
        workbook.add(row, column, &text)?;
    }
    drop(cells);
    // Libraries that write workbooks leave it to the spreadsheet program to work the formulas out.
    if !blank.is_empty() {
        let mut formulas = file.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = formulas.next_formula().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            if !cell.get_value().is_empty() && blank.contains(&(row, column)) {
                workbook.add(row, column, marks::FORMULA)?;
            }
        }
    }
    workbook.merges =
        file.merge_cells_by_sheet_name(name).map_err(unreadable)?.into_iter().map(Merge::from).collect();
    Ok(())
}

fn look(style: &calamine::Style) -> Look {
    let format =
        style.number_format.as_ref().map(|format| NumberFormat::new(format.format_id, &format.format_code));
    Look {
        format: format.unwrap_or_default(),
        is_struck: style.font.as_ref().is_some_and(|font| font.has_strikethrough()),
    }
}

fn unreadable(error: XlsxError) -> ReadError {
    match error {
        XlsxError::Password => ReadError::PasswordProtected,
        error => ReadError::damaged(error),
    }
}
