//! What calamine leaves out of an Excel workbook: the fonts within a cell, and the drawings on a sheet.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::XLSX_ENTRY;
use super::look::Look;
use crate::read::archive::{Archive, attribute, child, children, elements, xml};
use crate::read::office::{self, Relationships};
use crate::read::runs::{Runs, Shift};
use crate::read::symbols::Font;
use crate::read::{MEGABYTE, ReadError, marks};

/// A larger sheet is a program's export. Formatted text of its own is not looked for in it, though shared text is.
const MAX_SHEET_BYTES: u64 = 16 * MEGABYTE as u64;

static FORMATTED_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<(si|is)>\s*(?:<t[^<]*</t>\s*)?<r>.*?</(?:si|is)>").expect("the pattern is valid")
});

/// The workbook with each formatted text written out as it is seen, since calamine would read 10⁶ as 106.
pub(super) fn flattened(bytes: &[u8]) -> Result<Cow<'_, [u8]>, ReadError> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
    let mut changed = HashMap::new();
    for index in 0..zip.len() {
        let Ok(mut entry) = zip.by_index(index) else { continue };
        let name = entry.name().unwrap_or_default().to_lowercase();
        let has_text = name.ends_with("sharedstrings.xml")
            || (name.contains("worksheets/") && entry.size() <= MAX_SHEET_BYTES);
        let mut text = String::new();
        if has_text && entry.read_to_string(&mut text).is_ok() {
            changed.extend(rewritten(&text).map(|text| (index, text)));
        }
    }
    if changed.is_empty() {
        return Ok(Cow::Borrowed(bytes));
    }
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(ReadError::damaged)?;
        let Some(text) = changed.remove(&index) else {
            copy.raw_copy_file(entry).map_err(ReadError::damaged)?;
            continue;
        };
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        copy.start_file(entry.name().map_err(ReadError::damaged)?, stored).map_err(ReadError::damaged)?;
        copy.write_all(text.as_bytes()).map_err(ReadError::damaged)?;
    }
    Ok(Cow::Owned(copy.finish().map_err(ReadError::damaged)?.into_inner()))
}

fn rewritten(part: &str) -> Option<String> {
    // Some libraries give every formula the result 0, for the spreadsheet program to put right.
    let formulas = part.matches("</f>").count();
    let is_uncalculated =
        formulas > 0 && part.matches("</f><v>0</v>").count() == formulas && !part.contains("x14ac");
    if !is_uncalculated && !part.contains("<rPr>") {
        return None;
    }
    let plain = |found: &Captures| match as_seen(&found[0]) {
        Some(text) => format!("<{0}><t>{1}</t></{0}>", &found[1], quick_xml::escape::escape(text)),
        None => found[0].to_owned(),
    };
    let part = FORMATTED_TEXT.replace_all(part, plain);
    Some(if is_uncalculated { part.replace("</f><v>0</v>", "</f>") } else { part.into_owned() })
}

fn as_seen(formatted: &str) -> Option<String> {
    let tree = xml(formatted).ok()?;
    let mut runs = Runs::default();
    runs.push_plain(child(tree.root_element(), "t").and_then(|text| text.text()).unwrap_or_default());
    for run in children(tree.root_element(), "r") {
        let stated =
            |name| elements(run, name).next().map(|property| attribute(property, "val").unwrap_or("1"));
        let shift = match stated("vertAlign") {
            Some("superscript") => Shift::Raised,
            Some("subscript") => Shift::Lowered,
            _ => Shift::None,
        };
        let is_struck = matches!(stated("strike"), Some("1" | "true"));
        let look =
            Look { is_struck, shift, font: Font::named(stated("rFont").unwrap_or_default()), is_bold: false };
        look.write(child(run, "t").and_then(|text| text.text()).unwrap_or_default(), &mut runs);
    }
    Some(runs.take())
}

/// For each sheet by its name, the paragraphs of its text boxes, and a mark for each large picture.
pub(super) fn drawings(archive: &mut Archive) -> HashMap<String, Vec<String>> {
    let listed = archive.text(XLSX_ENTRY).unwrap_or_default();
    let relationships = Relationships::of(archive, XLSX_ENTRY);
    let mut all = HashMap::new();
    let Ok(listed) = xml(&listed) else { return all };
    for sheet in elements(listed.root(), "sheet") {
        let own = Relationships::of(archive, relationships.target(sheet, "id").unwrap_or_default());
        let drawing = own.of_kind("drawing").and_then(|entry| archive.text(entry).ok()).unwrap_or_default();
        let Ok(drawing) = xml(&drawing) else { continue };
        let mut remarks: Vec<String> =
            elements(drawing.root(), "p").map(crate::read::pptx::text_of).collect();
        if elements(drawing.root(), "pic").any(office::is_large) {
            remarks.push(marks::PICTURE.to_owned());
        }
        all.insert(sheet.attribute("name").unwrap_or_default().to_owned(), remarks);
    }
    all
}
