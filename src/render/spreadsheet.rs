//! A report as CSV or XLSX: its table of sources, or else a row for each claim. Every cell is text.

use rust_xlsxwriter::{Format, FormatAlign, Workbook, XlsxError};

use super::citations::locator;
use super::printable;
use crate::domain::{Block, Cell, Claim, Phrases, Report, SectionKind};

/// Excel's limit is 32,767 units of UTF-16, and a character may take two.
const MAX_CELL_CHARS: usize = 16_000;
const COLUMN_WIDTH: f64 = 48.0;

pub fn csv(report: &Report) -> std::io::Result<Vec<u8>> {
    // Without this mark, Excel reads the file in the system's old code page.
    let mut writer = ::csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    for row in rows(report) {
        // A spreadsheet runs a cell that opens with one of these as a formula.
        let as_text = |cell: &String| {
            if cell.trim_start().starts_with(['=', '+', '-', '@']) {
                format!("'{cell}")
            } else {
                cell.clone()
            }
        };
        writer.write_record(row.iter().map(as_text))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

pub fn xlsx(report: &Report) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    let body = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let head = body.clone().set_bold();
    for (row, cells) in (0..).zip(rows(report)) {
        for (column, cell) in (0..).zip(cells) {
            sheet.write_string_with_format(row, column, cell, if row == 0 { &head } else { &body })?;
            sheet.set_column_width(column, COLUMN_WIDTH)?;
        }
    }
    sheet.set_freeze_panes(1, 1)?;
    workbook.save_to_buffer()
}

/// The sheet's rows. The first names the columns.
fn rows(report: &Report) -> Vec<Vec<String>> {
    let phrases = Phrases::of(report.lang);
    let per_source = report.sections.iter().find(|section| section.kind == SectionKind::PerSource);
    let mut all = Vec::new();
    if let Some(section) = per_source
        && let Some(Block::Table { head, rows }) = section.blocks.first()
    {
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => text.clone(),
            Cell::Claims(places) => {
                let claims = places.iter().filter_map(|place| section.claims.get(*place));
                let placed = |claim: &Claim| match place(report, claim) {
                    Some(place) if !claim.is_answer => format!("{} [{place}]", text(claim)),
                    _ => text(claim),
                };
                claims.map(placed).collect::<Vec<_>>().join("\n")
            }
        };
        all.push(head.clone());
        all.extend(rows.iter().map(|row| row.iter().map(cell).collect()));
    } else {
        all.push(
            [&phrases.what_it_says, &phrases.verdict, &phrases.source, &phrases.place]
                .map(String::clone)
                .into(),
        );
        for claim in report.claims() {
            let source = claim.quotes.first().and_then(|quote| report.source(quote.source()));
            let title = source.map(|entry| entry.title.clone()).unwrap_or_default();
            all.push(vec![
                text(claim),
                claim.verdict.name().to_owned(),
                title,
                place(report, claim).unwrap_or_default(),
            ]);
        }
        if report.summary.is_empty() && !report.closest.is_empty() {
            all.insert(1, vec![phrases.closest.clone(), String::new(), String::new(), String::new()]);
        }
    }
    for cell in all.iter_mut().flatten() {
        *cell = printable(cell).chars().take(MAX_CELL_CHARS).collect();
    }
    all
}

fn text(claim: &Claim) -> String {
    let context = claim.context.iter().filter(|_| !claim.is_answer);
    let words: Vec<&str> =
        claim.group.iter().chain(context).chain([&claim.text]).map(String::as_str).collect();
    match &claim.note {
        Some(note) if !claim.is_answer => format!("{} ({note})", words.join(": ")),
        _ => words.join(": "),
    }
}

fn place(report: &Report, claim: &Claim) -> Option<String> {
    let quote = claim.quotes.first()?;
    locator(quote, report.source(quote.source())?, Phrases::of(report.lang))
}
