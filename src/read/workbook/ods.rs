//! The cells of an OpenDocument spreadsheet. Each holds its text as it is displayed, which calamine does not give.

use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Read};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::look::Look;
use super::{MAX_COLUMNS, Merge, Workbook};
use crate::read::opendocument::styles::shift;
use crate::read::runs::Runs;
use crate::read::symbols::Font;
use crate::read::{ReadError, marks};

pub(super) fn read(content: impl Read, workbook: &mut Workbook) -> Result<(), ReadError> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let mut reader = Reader::default();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(ReadError::damaged)? {
            Event::Start(element) => reader.start(&element),
            Event::End(element) => reader.end(element.local_name().as_ref(), workbook)?,
            Event::Text(text) => reader.text(&text.xml10_content()),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(ReadError::damaged)? {
                Some(c) => reader.text(&c.to_string()),
                None => {
                    reader.text(resolve_predefined_entity(&name.xml10_content()).unwrap_or(marks::SYMBOL))
                }
            },
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// What a cell's own element says of it.
#[derive(Default)]
struct OpenCell {
    repeats: u32,
    columns: u32,
    rows: u32,
    /// The stored value, which is used only if the cell has no displayed text, since some programs write none.
    value: Option<String>,
    date: Option<String>,
    has_formula: bool,
}

struct Filled {
    column: u32,
    text: String,
    is_bold: bool,
}

#[derive(Default)]
struct Reader {
    /// The name of the style that is being defined.
    style: String,
    looks: HashMap<String, Look>,
    hidden_styles: HashSet<String>,
    sheet: String,
    is_hidden: bool,
    row: u32,
    row_repeats: u32,
    column: u32,
    /// The filled cells of the row.
    filled: Vec<Filled>,
    /// The style of each column's cells, where they name none.
    column_looks: Vec<Look>,
    /// The text of the open drawing, unless it is a comment.
    remark: Option<String>,
    remarks: Vec<String>,
    cell: OpenCell,
    runs: Runs,
    /// The looks of the open cell, paragraph and spans, the outermost first.
    open_looks: Vec<Look>,
    /// How many comments and drawings are open. Their text is not the cell's.
    muted: usize,
}

impl Reader {
    fn start(&mut self, element: &BytesStart) {
        let stated = |name: &str| {
            let attribute =
                element.attributes().flatten().find(|own| own.key.local_name().as_ref() == name)?;
            Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
        };
        let count = |name| stated(name).and_then(|count| count.parse().ok()).unwrap_or(1_u32).max(1);
        let look = || self.looks.get(&stated("style-name")?).copied();
        if matches!(element.local_name().as_ref(), "text-box" | "custom-shape") {
            self.remark = Some(String::new());
        }
        match element.local_name().as_ref() {
            "annotation" | "frame" | "custom-shape" | "shapes" | "tracked-changes" | "dde-links" => {
                self.muted += 1
            }
            "image" if self.muted > 0 => self.remarks.push(marks::PICTURE.to_owned()),
            _ if self.muted > 0 => {}
            "table-column" => {
                let look = stated("default-cell-style-name").and_then(|name| self.looks.get(&name).copied());
                let room = (MAX_COLUMNS as usize).saturating_sub(self.column_looks.len());
                let columns = room.min(count("number-columns-repeated") as usize);
                self.column_looks.extend(std::iter::repeat_n(look.unwrap_or_default(), columns));
            }
            "style" => self.style = stated("name").unwrap_or_default(),
            "text-properties" => {
                let line = stated("text-line-through-style").or_else(|| stated("text-line-through-type"));
                let look = Look {
                    is_struck: line.is_some_and(|line| line != "none"),
                    is_bold: stated("font-weight").as_deref() == Some("bold"),
                    shift: shift(&stated("text-position").unwrap_or_default()),
                    font: Font::named(stated("font-name").unwrap_or_default().trim_end_matches('1')),
                };
                self.looks.insert(self.style.clone(), look);
            }
            "table-properties" if stated("display").as_deref() == Some("false") => {
                self.hidden_styles.insert(self.style.clone());
            }
            "table" => {
                self.sheet = stated("name").unwrap_or_default();
                self.is_hidden =
                    stated("style-name").is_some_and(|style| self.hidden_styles.contains(&style));
                self.row = 0;
                self.column_looks.clear();
            }
            "table-row" => {
                self.row_repeats = count("number-rows-repeated");
                self.column = 0;
            }
            "table-cell" | "covered-table-cell" => {
                self.open_looks =
                    vec![look().or(self.column_looks.get(self.column as usize).copied()).unwrap_or_default()];
                self.cell = OpenCell {
                    repeats: count("number-columns-repeated"),
                    columns: count("number-columns-spanned"),
                    rows: count("number-rows-spanned"),
                    value: ["value", "string-value", "boolean-value"].into_iter().find_map(stated),
                    date: stated("date-value"),
                    has_formula: stated("formula").is_some() && stated("value-type").is_none(),
                };
            }
            "p" | "span" => {
                let look = look().or(self.open_looks.first().copied());
                self.open_looks.push(look.unwrap_or_default());
            }
            "s" | "tab" | "line-break" => self.text(" "),
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(remark) = &mut self.remark {
            remark.push_str(text);
        } else if let [_, .., look] = self.open_looks[..]
            && self.muted == 0
        {
            self.cell.value = None;
            self.cell.has_formula = false;
            look.write(text, &mut self.runs);
        }
    }

    fn end(&mut self, name: &str, workbook: &mut Workbook) -> Result<(), ReadError> {
        if matches!(name, "text-box" | "custom-shape") {
            self.remarks.extend(self.remark.take());
        } else if name == "p"
            && let Some(remark) = &mut self.remark
        {
            remark.push(' ');
        }
        match name {
            "annotation" | "frame" | "custom-shape" | "shapes" | "tracked-changes" | "dde-links" => {
                self.muted = self.muted.saturating_sub(1);
            }
            _ if self.muted > 0 => {}
            "span" => drop(self.open_looks.pop()),
            "p" => {
                self.open_looks.pop();
                self.runs.push_gap();
            }
            "table-cell" | "covered-table-cell" => self.end_cell(name == "table-cell", workbook),
            "table-row" => {
                // The blank rows down to the end of the sheet are one row, repeated a million times.
                let repeats = if self.filled.is_empty() { 0 } else { self.row_repeats };
                for row in self.row..self.row.saturating_add(repeats) {
                    for cell in &self.filled {
                        workbook.add(row, cell.column, &cell.text, cell.is_bold)?;
                    }
                }
                self.filled.clear();
                self.row = self.row.saturating_add(self.row_repeats).min(u32::MAX / 2);
            }
            "table" => {
                workbook.remarks = std::mem::take(&mut self.remarks);
                if self.is_hidden {
                    workbook.skip_hidden(&self.sheet)
                } else {
                    workbook.end_sheet(&self.sheet)?
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end_cell(&mut self, is_visible: bool, workbook: &mut Workbook) {
        let cell = std::mem::take(&mut self.cell);
        let shown = self.runs.take();
        let Look { is_struck, is_bold, .. } =
            std::mem::take(&mut self.open_looks).first().copied().unwrap_or_default();
        let text = match cell.date {
            _ if !is_visible || (is_struck && shown.is_empty()) => String::new(),
            Some(date) if workbook.as_csv || shown.is_empty() => date,
            _ if cell.has_formula => marks::FORMULA.to_owned(),
            _ => cell.value.unwrap_or(shown),
        };
        if cell.columns > 1 || cell.rows > 1 {
            let (bottom, right) =
                (self.row.saturating_add(cell.rows - 1), self.column.saturating_add(cell.columns - 1));
            workbook.merges.push(Merge { top: self.row, left: self.column, bottom, right });
        }
        let end = self.column.saturating_add(cell.repeats);
        if !text.is_empty() {
            // One past the limit, so that the workbook notes that it was passed.
            self.filled.extend(
                (self.column.min(MAX_COLUMNS)..end.min(MAX_COLUMNS + 1)).map(|column| Filled {
                    column,
                    text: text.clone(),
                    is_bold,
                }),
            );
        }
        self.column = end;
    }
}
