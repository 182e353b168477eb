//! PDF. A page only places glyphs, so spans, lines, columns and paragraphs are rebuilt in turn.

mod annotations;
mod direction;
mod drawing;
mod hyphens;
mod layout;
mod letters;
mod line_numbers;
mod lines;
mod links;
mod margins;
mod page;
mod paragraphs;
pub mod picture;
mod rules;
mod spans;
mod stitch;
mod strings;
mod tables;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hyphens::Hyphens;
use page::Sheet;
use paragraphs::Paragraph;

use super::builder::Builder;
use super::place::Place;
use super::typography::{ends_in_punctuation, squeeze, width};
use super::{Hint, ReadError, marks, metadata};
use crate::domain::{Document, Format, PartKind};

const MAX_PAGES: usize = 3000;
/// The PDF library keeps each page's unpacked instructions, so the file is opened anew after this many.
const PAGES_AT_ONCE: usize = 150;

fn open(bytes: &Arc<Vec<u8>>) -> Result<Pdf, ReadError> {
    Pdf::new(Arc::clone(bytes)).map_err(|error| match error {
        LoadPdfError::Decryption(
            DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm,
        ) => ReadError::PasswordProtected,
        _ => ReadError::damaged("its PDF structure cannot be read"),
    })
}

pub(super) fn read(bytes: &[u8], hint: &Hint) -> Result<Document, ReadError> {
    let bytes = Arc::new(bytes.to_vec());
    let mut pages = Vec::new();
    let (total, properties) = loop {
        let pdf = open(&bytes)?;
        let cache = InterpreterCache::new();
        for page in pdf.pages().iter().take(MAX_PAGES).skip(pages.len()).take(PAGES_AT_ONCE) {
            // A page that defeats the interpreter costs only itself.
            let sheet = catch_unwind(AssertUnwindSafe(|| page::read(page, &cache, hint.keep_links)));
            pages.push(sheet.unwrap_or_else(|_| Sheet { is_damaged: true, ..Sheet::default() }));
        }
        if pages.len() >= pdf.pages().len().min(MAX_PAGES) {
            break (pdf.pages().len(), pdf.metadata().clone());
        }
    };
    drop(bytes);
    let numbers_of = |test: fn(&Sheet) -> bool| -> Vec<usize> {
        (1..).zip(&pages).filter(|(_, page)| test(page)).map(|(number, _)| number).collect()
    };
    let (scanned, damaged) = (numbers_of(|page| page.is_scan), numbers_of(|page| page.is_damaged));
    if scanned.len() * 10 > pages.len() * 9 {
        return Err(ReadError::Scanned);
    } else if !damaged.is_empty() && pages.iter().all(|page| page.spans.is_empty()) {
        return Err(ReadError::damaged("none of its pages can be read"));
    }
    let clickable = pages.iter_mut().map(|page| std::mem::take(&mut page.links)).collect();
    let paragraphs = paragraphs_of(pages);
    let largest = largest_on_first_page(&paragraphs);
    let mut document = assemble(paragraphs);
    links::add(&mut document, clickable);
    let info = |value: &Option<Box<[u8]>>| metadata::field(&strings::decode(value.as_deref()?));
    // The file's creation date is not read: it is often the day of the download.
    document.title = info(&properties.title).filter(|title| is_real_title(title)).or(largest);
    document.author = info(&properties.author);
    document.doi = document.doi.take().or_else(|| metadata::doi(&info(&properties.subject)?));
    document.unread = unread(&scanned, &damaged, total);
    Ok(document)
}

fn paragraphs_of(mut pages: Vec<Sheet>) -> Vec<Paragraph> {
    line_numbers::take(&mut pages);
    let mut margins = margins::take(&mut pages);
    let hyphens = Hyphens::seen_in(pages.iter().flat_map(|page| &page.spans).map(|span| span.text.as_str()));
    let mut lines = Vec::new();
    for (page, margins) in pages.into_iter().zip(&mut margins) {
        margins.footer.extend(page.asides);
        if page.is_scan || page.is_damaged {
            margins.footer.push(marks::PAGE.to_owned());
        }
        lines.push(layout::lines(page.spans, &page.rules, &hyphens));
    }
    let mut paragraphs = paragraphs::of_pages(lines, margins, &hyphens);
    stitch::mend_sentences(&mut paragraphs, &hyphens);
    tables::carry_heads_over(&mut paragraphs);
    paragraphs
}

/// Builds a document from what OCR made of each page, with blank lines between paragraphs.
pub(super) fn of_recognised(pages: &[String]) -> Document {
    let hyphens = Hyphens::seen_in(pages.iter().map(String::as_str));
    let mut paragraphs = Vec::new();
    for (page, text) in (1..).zip(pages) {
        let blocks = text.split("\n\n").filter(|block| block.contains(char::is_alphanumeric));
        for block in blocks.map(str::trim) {
            let mut text = String::new();
            for line in block.lines() {
                hyphens.join(&mut text, &squeeze(line));
            }
            let is_bare_line = !block.contains('\n') && width(&text) < 50 && !ends_in_punctuation(&text);
            let kind = if is_bare_line && margins::is_page_number(&text) {
                PartKind::Apparatus
            } else if is_bare_line && text.starts_with(char::is_uppercase) {
                PartKind::Heading
            } else {
                PartKind::Paragraph
            };
            paragraphs.push(Paragraph {
                kind,
                text,
                page,
                size: 1.0,
                bold: false,
                ends_full: false,
                opens_column: true,
            });
        }
    }
    stitch::mend_sentences(&mut paragraphs, &hyphens);
    assemble(paragraphs)
}

fn assemble(paragraphs: Vec<Paragraph>) -> Document {
    let mut builder = Builder::new(Format::Pdf);
    let (mut doi, mut published) = (None, None);
    let mut in_front_matter = true;
    for paragraph in &paragraphs {
        builder.push(paragraph.kind, &paragraph.text, Place::page(paragraph.page));
        // In a short paper, the DOIs of other works can be on the first page too.
        in_front_matter &= paragraph.page == 1 && !paragraph.text.eq_ignore_ascii_case("references");
        if in_front_matter {
            doi = doi.or_else(|| metadata::doi(&paragraph.text));
            published = published.or_else(|| metadata::labelled_date(&paragraph.text));
        }
    }
    Document { doi, published, ..builder.finish() }
}

fn largest_on_first_page(paragraphs: &[Paragraph]) -> Option<String> {
    let first_page = paragraphs.iter().take_while(|paragraph| paragraph.page == 1);
    let headings = first_page.filter(|paragraph| {
        paragraph.kind == PartKind::Heading
            && width(&paragraph.text) > 12
            && !paragraphs::is_section_number(&paragraph.text)
    });
    metadata::field(&headings.min_by(|a, b| b.size.total_cmp(&a.size))?.text)
}

/// Programs fill the title with a file name or a placeholder.
fn is_real_title(title: &str) -> bool {
    let title = title.to_lowercase();
    let is_placeholder =
        ["microsoft ", "untitled", "powerpoint "].iter().any(|start| title.starts_with(start));
    let is_file =
        [".pdf", ".doc", ".docx", ".dvi", ".indd", ".tex", ".qxd"].iter().any(|end| title.ends_with(end));
    !is_placeholder && !is_file && (title.contains(' ') || !title.is_ascii())
}

fn unread(scanned: &[usize], damaged: &[usize], total: usize) -> Option<String> {
    let mut unread = marks::Omissions::default();
    for (things, pages) in [("pages with no text layer", scanned), ("damaged pages", damaged)] {
        for run in pages.chunk_by(|a, b| a + 1 == *b) {
            unread.add(
                things,
                if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() },
            );
        }
    }
    if total > MAX_PAGES {
        unread.add("pages past the limit", format!("{}-{total}", MAX_PAGES + 1));
    }
    unread.describe()
}

#[cfg(test)]
mod tests;
