//! The cells of a workbook of Excel 97 to 2003. calamine gives their values but not their formats, so those are taken
//! from the file's records here.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Xls, XlsError};

use super::look::{Look, Style};
use super::xls_text::{FormattedText, formatted_texts};
use super::{Merge, Workbook};
use crate::read::ReadError;
use crate::read::office::number_format::NumberFormat;
use crate::read::runs::Shift;
use crate::read::symbols::Font;

// The kinds of record, as [MS-XLS] numbers them.
const FORMULA: u16 = 0x0006;
const END_OF_PART: u16 = 0x000a;
const FONT: u16 = 0x0031;
const CONTINUED: u16 = 0x003c;
const SHARED_TEXTS: u16 = 0x00fc;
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
    let is_1904 = file.has_1904_epoch();
    let plain = Style::default();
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
            let stored = style_of.get(&(row, column));
            let Style { format, look } =
                stored.and_then(|cell| styles.styles.get(cell.style)).unwrap_or(&plain);
            let formatted = stored.and_then(|cell| styles.formatted.get(&cell.shared_text?));
            let text = match (value, formatted) {
                (_, Some(text)) => text.as_seen(*look, &styles.fonts),
                _ if look.is_struck => continue,
                (Data::Int(value), _) => workbook.show(*value as f64, format, is_1904),
                (Data::Float(value), _) => workbook.show(*value, format, is_1904),
                (Data::DateTime(value), _) => workbook.show(value.as_f64(), format, is_1904),
                (Data::Bool(value), _) => value.to_string().to_uppercase(),
                (other, _) => look.shown(other.to_string()),
            };
            workbook.add(row, column, &text, look.is_bold)?;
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
    /// The text that ends the record. The byte at `offset` says whether its characters take two bytes.
    fn text(&self, offset: usize) -> String {
        match self.data.get(offset..).unwrap_or_default() {
            [flags, text @ ..] if flags & 1 != 0 => {
                encoding_rs::UTF_16LE.decode_without_bom_handling(text).0.into_owned()
            }
            [_, text @ ..] => encoding_rs::mem::decode_latin1(text).into_owned(),
            [] => String::new(),
        }
    }

    /// The 16-bit number at this offset, or 0 past the end.
    fn word(&self, offset: usize) -> u16 {
        self.data.get(offset..offset + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }
}

/// The records up to the end of one part of the stream, which is the workbook's own part or a sheet's.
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
struct Styles {
    styles: Vec<Style>,
    fonts: Vec<Look>,
    formatted: HashMap<usize, FormattedText>,
    /// Where in the stream each sheet's records begin.
    sheet_starts: Vec<usize>,
}

impl Styles {
    fn read(stream: &[u8]) -> Self {
        let mut styles = Self::default();
        let mut codes = HashMap::new();
        for record in records(stream) {
            match record.kind {
                FONT => {
                    // For historical reasons there is no font number 4.
                    if styles.fonts.len() == 4 {
                        styles.fonts.push(Look::default());
                    }
                    styles.fonts.push(Look {
                        is_struck: record.word(2) & 0b1000 != 0,
                        is_bold: record.word(6) >= 600,
                        shift: [Shift::None, Shift::Raised, Shift::Lowered]
                            [usize::from(record.word(8).min(2))],
                        font: Font::named(&record.text(15)),
                    });
                }
                FORMAT => drop(codes.insert(record.word(0), record.text(4))),
                STYLE => {
                    let code = codes.get(&record.word(2)).map_or("", |code| code);
                    styles.styles.push(Style {
                        format: NumberFormat::new(Some(record.word(2).into()), code),
                        look: styles.fonts.get(usize::from(record.word(0))).copied().unwrap_or_default(),
                    });
                }
                SHEET => styles
                    .sheet_starts
                    .push(usize::from(record.word(0)) + (usize::from(record.word(2)) << 16)),
                _ => {}
            }
        }
        let mut table = records(stream).skip_while(|record| record.kind != SHARED_TEXTS);
        let pieces = table.next().into_iter().chain(table.take_while(|record| record.kind == CONTINUED));
        styles.formatted = formatted_texts(&pieces.map(|record| record.data).collect::<Vec<_>>());
        styles
    }
}

/// The numbers by which a cell refers to its style and its text.
struct StoredCell {
    style: usize,
    shared_text: Option<usize>,
}

/// The style and shared text of each of a sheet's cells, by its row and column.
fn styles_of_cells(sheet: &[u8]) -> HashMap<(u32, u32), StoredCell> {
    let mut styles = HashMap::new();
    for record in records(sheet) {
        let cells = match record.kind {
            FORMULA | SHARED_TEXT | NUMBER | SHORT_NUMBER => 1,
            MANY_NUMBERS => record.data.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for index in 0..cells {
            let column = u32::from(record.word(2)) + index as u32;
            let shared_text = (record.kind == SHARED_TEXT)
                .then(|| usize::from(record.word(6)) + (usize::from(record.word(8)) << 16));
            styles.insert(
                (record.word(0).into(), column),
                StoredCell { style: record.word(4 + 6 * index).into(), shared_text },
            );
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
