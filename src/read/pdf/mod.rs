//! PDF. A page only places glyphs, so spans, lines, columns and paragraphs are rebuilt in turn.

mod layout;
mod margins;
mod paragraphs;
mod spans;
mod stitch;

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use paragraphs::{Hyphens, Paragraph};

use super::builder::{Builder, Place};
use super::typography::{ends_in_punctuation, squeeze, width};
use super::{ReadError, decode_text, metadata};
use crate::domain::{Document, Format, PartKind};

const MAX_PAGES: usize = 3000;
/// A page with a picture and less text than this is taken to be a scan.
const MIN_PAGE_WIDTH: usize = 25;

pub(super) fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(
            DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm,
        ) => ReadError::PasswordProtected,
        _ => ReadError::damaged("its PDF structure cannot be read"),
    })?;
    let cache = InterpreterCache::new();
    let mut pages: Vec<spans::Sheet> = pdf
        .pages()
        .iter()
        .take(MAX_PAGES)
        // A page that defeats the interpreter costs only itself.
        .map(|page| catch_unwind(AssertUnwindSafe(|| spans::of_page(page, &cache))))
        .map(|sheet| sheet.unwrap_or_else(|_| spans::Sheet::illegible()))
        .collect();
    let margins = margins::take(&mut pages);
    let scanned: Vec<usize> =
        (1..).zip(&pages).filter(|(_, page)| is_scan(page)).map(|(number, _)| number).collect();
    if scanned.len() * 10 > pages.len() * 9 {
        return Err(ReadError::Scanned);
    }

    let lines = pages.into_iter().map(|page| layout::lines(page.spans)).collect();
    let paragraphs = paragraphs::of_pages(lines, margins);
    let largest = largest_on_first_page(&paragraphs);
    let mut document = assemble(paragraphs);
    let info = |value: &Option<Box<[u8]>>| metadata::field(&decode_text(value.as_deref()?));
    // The file's creation date is not read: it is often the day of the download.
    document.title = info(&pdf.metadata().title).filter(|title| is_real_title(title)).or(largest);
    document.author = info(&pdf.metadata().author);
    document.doi = document.doi.take().or_else(|| metadata::doi(&info(&pdf.metadata().subject)?));
    document.unread = unread(&scanned, pdf.pages().len());
    Ok(document)
}

/// Builds a document from what OCR made of each page, with blank lines between paragraphs.
pub fn recognised(pages: &[String]) -> Document {
    let hyphens = Hyphens::seen_in(pages.iter().map(String::as_str));
    let mut paragraphs = Vec::new();
    for (page, text) in (1..).zip(pages) {
        let blocks = text.split("\n\n").filter(|block| block.contains(char::is_alphanumeric));
        for block in blocks.map(str::trim) {
            let mut text = String::new();
            block.lines().for_each(|line| hyphens.join(&mut text, &squeeze(line)));
            let is_bare_line = !block.contains('\n') && width(&text) < 50 && !ends_in_punctuation(&text);
            let kind = match is_bare_line {
                true if margins::is_page_number(&text) => PartKind::Apparatus,
                true if text.starts_with(char::is_uppercase) => PartKind::Heading,
                _ => PartKind::Paragraph,
            };
            paragraphs.push(Paragraph { kind, text, page, size: 1.0, ends_full: false, opens_column: true });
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

fn is_scan(page: &spans::Sheet) -> bool {
    let text: usize = page.spans.iter().map(|span| width(&span.text)).sum();
    page.has_picture && text < MIN_PAGE_WIDTH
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

fn unread(scanned: &[usize], total: usize) -> Option<String> {
    let ranges: Vec<String> = scanned
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    let notes = [
        (!ranges.is_empty()).then(|| format!("pages with no text layer: {}", ranges.join(", "))),
        (total > MAX_PAGES).then(|| format!("pages after {MAX_PAGES}")),
    ];
    notes.into_iter().flatten().reduce(|first, second| format!("{first}; {second}"))
}

#[cfg(test)]
mod tests {
    use PartKind::{Apparatus, Heading};

    use super::super::fixtures::{PICTURE, parts, pdf, show};
    use super::*;

    #[test]
    fn columns_are_read_in_turn_even_if_drawn_across() {
        let left = [
            "The bridge was opened in the spring",
            "of the year, after a long con-",
            "struction that went over its budget",
            "and over the patience of the town.",
        ];
        let right = [
            "Tolls were brought in a year later",
            "and have since then paid for all of",
            "the upkeep that the bridge has had",
            "as well as for a new access road.",
        ];
        let mut page = show(72, 740, 18, &["A synthetic study of bridges"]);
        for (row, (left, right)) in (0..).zip(left.iter().zip(right)) {
            page += &show(72, 700 - 12 * row, 10, &[left]);
            page += &show(320, 700 - 12 * row, 10, &[right]);
        }
        let document = read(&pdf(&[page])).unwrap();
        let expected = [
            (Heading, "A synthetic study of bridges"),
            (PartKind::Paragraph, &left.join(" ").replace("- ", "")),
            (PartKind::Paragraph, &right.join(" ")),
        ];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.title.as_deref(), Some("A synthetic study of bridges"));
    }

    #[test]
    fn a_sentence_is_whole_across_a_page_and_its_header() {
        let page = |number: &str, line: &str| {
            show(72, 760, 9, &["Synthetic Roads Review"])
                + &show(72, 700, 10, &[line])
                + &show(300, 40, 9, &[number])
        };
        let pages = [
            page("1", "The main span of the bridge"),
            page("2", "measures 410 metres. It is made of steel."),
        ];
        let document = read(&pdf(&pages)).unwrap();
        let body: Vec<_> = document
            .parts
            .iter()
            .filter(|part| part.kind != Apparatus)
            .map(|part| (part.page, &document.text[part.range()]))
            .collect();
        assert_eq!(
            body,
            [
                (Some(1), "The main span of the bridge measures 410 metres."),
                (Some(2), "It is made of steel.")
            ]
        );
    }

    #[test]
    fn scanned_pages_are_never_passed_over_in_silence() {
        assert_eq!(read(&pdf(&[PICTURE.into()])), Err(ReadError::Scanned));
        let pages = [show(72, 700, 10, &["It is long."]), PICTURE.into(), PICTURE.into()];
        assert_eq!(read(&pdf(&pages)).unwrap().unread.as_deref(), Some("pages with no text layer: 2-3"));
    }
}
