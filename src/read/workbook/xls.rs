//! The cells of a workbook of Excel 97 to 2003. calamine gives their values but not their formats, so those are taken
//! from the file's records here.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, XlsError};

use super::{Merge, Workbook};
use crate::read::ReadError;
use crate::read::office::number_format::NumberFormat;

// The kinds of record, as [MS-XLS] numbers them.
const FORMULA: u16 = 0x0006;
const END_OF_PART: u16 = 0x000a;
const FONT: u16 = 0x0031;
const SHEET: u16 = 0x0085;
const MANY_NUMBERS: u16 = 0x00bd;
const STYLE: u16 = 0x00e0;
const SHARED_TEXT: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027e;
const FORMAT: u16 = 0x041e;

pub(super) fn read(bytes: &[u8], workbook: &mut Workbook) -> Result<(), ReadError> {
    let mut file: Xls<_> = Xls::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut stream = Vec::new();
    let mut container = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(ReadError::damaged)?;
    container
        .open_stream("Workbook")
        .and_then(|mut part| part.read_to_end(&mut stream))
        .map_err(ReadError::damaged)?;
    let styles = Styles::read(&stream);
    let (is_1904, plain) = (file.has_1904_epoch(), Look::default());
    for (sheet, start) in file.sheets_metadata().to_vec().into_iter().zip(&styles.sheet_starts) {
        if sheet.visible != SheetVisible::Visible {
            workbook.skip_hidden(&sheet.name);
            continue;
        } else if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let style_of = styles_of_cells(stream.get(*start..).unwrap_or_default());
        let range = file.worksheet_range(&sheet.name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let (row, column) = (top + row as u32, left + column as u32);
            let look =
                style_of.get(&(row, column)).and_then(|style| styles.looks.get(*style)).unwrap_or(&plain);
            let text = match value {
                _ if look.is_struck => continue,
                Data::Int(value) => workbook.show(*value as f64, &look.format, is_1904),
                Data::Float(value) => workbook.show(*value, &look.format, is_1904),
                Data::DateTime(value) => workbook.show(value.as_f64(), &look.format, is_1904),
                Data::Bool(value) => value.to_string().to_uppercase(),
                other => other.to_string(),
            };
            workbook.add(row, column, &text)?;
        }
        let merges = file.merge_cells_by_sheet_name(&sheet.name).map_err(unreadable)?;
        workbook.merges = merges.into_iter().map(Merge::from).collect();
        workbook.end_sheet(&sheet.name)?;
    }
    Ok(())
}

struct Record<'a> {
    kind: u16,
    data: &'a [u8],
}

impl Record<'_> {
    /// The 16-bit number at this offset, or 0 past the end.
    fn word(&self, offset: usize) -> u16 {
        self.data.get(offset..offset + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }
}

/// Those of one part of the stream: the workbook's own, or a sheet's.
fn records(mut stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = stream.split_at_checked(4)?;
        let header = Record { kind: 0, data: header };
        let (data, rest) = rest.split_at_checked(header.word(2).into())?;
        stream = rest;
        Some(Record { kind: header.word(0), data }).filter(|record| record.kind != END_OF_PART)
    })
}

#[derive(Default)]
struct Look {
    format: NumberFormat,
    is_struck: bool,
}

#[derive(Default)]
struct Styles {
    looks: Vec<Look>,
    /// Where in the stream each sheet's records begin.
    sheet_starts: Vec<usize>,
}

impl Styles {
    fn read(stream: &[u8]) -> Self {
        let (mut styles, mut codes, mut is_struck) = (Self::default(), HashMap::new(), Vec::new());
        for record in records(stream) {
            match record.kind {
                FONT => {
                    // For historical reasons there is no font number 4.
                    is_struck.extend((is_struck.len() == 4).then_some(false));
                    is_struck.push(record.word(2) & 0b1000 != 0);
                }
                FORMAT => {
                    let text = record.data.get(5..).unwrap_or_default();
                    let is_wide = record.data.get(4).is_some_and(|flags| flags & 1 != 0);
                    let code = if is_wide {
                        encoding_rs::UTF_16LE.decode_without_bom_handling(text).0
                    } else {
                        encoding_rs::mem::decode_latin1(text)
                    };
                    codes.insert(record.word(0), code);
                }
                STYLE => {
                    let code = codes.get(&record.word(2)).map_or("", |code| code);
                    styles.looks.push(Look {
                        format: NumberFormat::new(Some(record.word(2).into()), code),
                        is_struck: is_struck.get(usize::from(record.word(0))) == Some(&true),
                    });
                }
                SHEET => styles
                    .sheet_starts
                    .push(usize::from(record.word(0)) + (usize::from(record.word(2)) << 16)),
                _ => {}
            }
        }
        styles
    }
}

/// The number of each cell's style, by its row and column.
fn styles_of_cells(sheet: &[u8]) -> HashMap<(u32, u32), usize> {
    let mut styles = HashMap::new();
    for record in records(sheet) {
        let cells = match record.kind {
            FORMULA | SHARED_TEXT | NUMBER | SHORT_NUMBER => 1,
            MANY_NUMBERS => record.data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for index in 0..cells {
            let column = u32::from(record.word(2)) + index as u32;
            styles.insert((record.word(0).into(), column), record.word(4 + 6 * index).into());
        }
    }
    styles
}

fn unreadable(error: XlsError) -> ReadError {
    match error {
        XlsError::Password => ReadError::PasswordProtected,
        error => ReadError::damaged(error),
    }
}
