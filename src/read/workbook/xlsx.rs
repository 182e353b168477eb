//! The cells of an Excel workbook.

use std::collections::HashSet;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::look::{Look, Style};
use super::{Merge, Workbook, xlsx_text};
use crate::read::archive::Archive;
use crate::read::office::number_format::NumberFormat;
use crate::read::symbols::Font;
use crate::read::{ReadError, marks};

type File<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(archive: &mut Archive, workbook: &mut Workbook) -> Result<(), ReadError> {
    let bytes = xlsx_text::flattened(archive.bytes)?;
    let mut drawings = xlsx_text::drawings(archive);
    let mut file: File = Xlsx::new(Cursor::new(&*bytes)).map_err(unreadable)?;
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
            workbook.remarks = drawings.remove(&sheet.name).unwrap_or_default();
            workbook.end_sheet(&sheet.name)?;
        }
    }
    Ok(())
}

fn read_sheet(file: &mut File, name: &str, workbook: &mut Workbook) -> Result<(), ReadError> {
    let is_1904 = file.has_1904_epoch();
    let mut cells = file.worksheet_cells_reader(name).map_err(unreadable)?;
    let styles: Vec<Style> = cells.styles().iter().map(style_of).collect();
    let plain = Style::default();
    let mut blank = HashSet::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let Style { format, look } = styles.get(style).unwrap_or(&plain);
        let (row, column) = cell.get_position();
        let text = match cell.get_value() {
            _ if look.is_struck => continue,
            DataRef::Empty => {
                blank.insert((row, column));
                continue;
            }
            DataRef::Int(value) => workbook.show(*value as f64, format, is_1904),
            DataRef::Float(value) => workbook.show(*value, format, is_1904),
            DataRef::DateTime(value) => workbook.show(value.as_f64(), format, is_1904),
            DataRef::Bool(value) => value.to_string().to_uppercase(),
            DataRef::Error(error) => error.to_string(),
            DataRef::SharedString(text) => look.shown((*text).to_owned()),
            DataRef::String(text) => look.shown(text.clone()),
            DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        };
        workbook.add(row, column, &text, look.is_bold)?;
    }
    drop(cells);
    // Libraries that write workbooks leave it to the spreadsheet program to work the formulas out.
    if !blank.is_empty() {
        let mut formulas = file.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = formulas.next_formula().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            if !cell.get_value().is_empty() && blank.contains(&(row, column)) {
                workbook.add(row, column, marks::FORMULA, false)?;
            }
        }
    }
    workbook.merges =
        file.merge_cells_by_sheet_name(name).map_err(unreadable)?.into_iter().map(Merge::from).collect();
    Ok(())
}

fn style_of(style: &calamine::Style) -> Style {
    let format =
        style.number_format.as_ref().map(|format| NumberFormat::new(format.format_id, &format.format_code));
    let look = style.font.as_ref().map(|font| Look {
        is_struck: font.has_strikethrough(),
        is_bold: font.is_bold(),
        font: Font::named(font.name.as_deref().unwrap_or_default()),
        ..Look::default()
    });
    Style { format: format.unwrap_or_default(), look: look.unwrap_or_default() }
}

fn unreadable(error: XlsxError) -> ReadError {
    match error {
        XlsxError::Password => ReadError::PasswordProtected,
        error => ReadError::damaged(error),
    }
}
