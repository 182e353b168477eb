//! What tesseract made of some pages, as a document.

use super::{marks, pdf};
use crate::domain::{Document, Format};

/// Tesseract's confidence runs from 0 to 100. A figure that it is less sure of than this is likelier to mislead than
/// to help.
const LEAST_FIGURE_CONFIDENCE: f32 = 60.0;
const LEAST_WORD_CONFIDENCE: f32 = 25.0;
/// A word with this confidence counts as sure. In a photograph, tesseract takes specks for words, but is sure of few
/// of them.
const SURE: f32 = 80.0;

struct Word<'a> {
    page: &'a str,
    /// The numbers of its block and its paragraph.
    paragraph: [&'a str; 2],
    line: &'a str,
    confidence: f32,
    text: &'a str,
}

fn is_figure(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

fn words(table: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    for row in table.lines() {
        if let ["5", page, block, paragraph, line, .., confidence, text] =
            row.split('\t').collect::<Vec<_>>()[..]
            && !text.trim().is_empty()
        {
            words.push(Word {
                page,
                paragraph: [block, paragraph],
                line,
                confidence: confidence.parse().unwrap_or(0.0),
                text,
            });
        }
    }
    words
}

/// The share of the words in tesseract's table (TSV) that it is sure of.
pub fn sureness(table: &str) -> f32 {
    let words = words(table);
    words.iter().filter(|word| word.confidence >= SURE && word.text.chars().count() > 1).count() as f32
        / words.len().max(1) as f32
}

/// The text of each page in tesseract's table, with a blank line between paragraphs.
pub fn pages(table: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for page in words(table).chunk_by(|a, b| a.page == b.page) {
        let mut text = String::new();
        for (index, word) in page.iter().enumerate() {
            text += match page[..index].last() {
                None => "",
                Some(before) if before.paragraph != word.paragraph => "\n\n",
                // A line that ends in a figure, above one that begins anew, is a row of a table or a receipt.
                Some(before)
                    if before.line != word.line
                        && is_figure(before.text)
                        && !word.text.starts_with(char::is_lowercase) =>
                {
                    "\n\n"
                }
                Some(before) if before.line != word.line => "\n",
                Some(_) => " ",
            };
            let least = if is_figure(word.text) { LEAST_FIGURE_CONFIDENCE } else { LEAST_WORD_CONFIDENCE };
            text += if word.confidence < least { marks::WORD } else { word.text };
        }
        // A blank page has no words, yet has its number.
        pages.resize(page[0].page.parse::<usize>().unwrap_or(1).clamp(1, 10_000) - 1, String::new());
        pages.push(text);
    }
    pages
}

pub fn scan(pages: &[String]) -> Document {
    pdf::of_recognised(pages)
}

/// A picture's short lines are as likely to be facts as headings, as on a receipt or a sign.
pub fn picture(pages: &[String]) -> Document {
    let mut document = Document { format: Format::Image, ..pdf::of_recognised(pages) };
    for part in document.parts.iter_mut().filter(|part| part.kind == crate::domain::PartKind::Heading) {
        part.kind = crate::domain::PartKind::Paragraph;
    }
    document
}

#[test]
fn a_figure_in_doubt_is_marked_and_not_guessed() {
    let row = |line, confidence, text| format!("5\t1\t1\t1\t{line}\t1\t0\t0\t9\t9\t{confidence}\t{text}\n");
    let document = picture(&pages(
        &[row(1, 96, "It"), row(1, 95, "costs"), row(2, 41, "85"), row(2, 50, "euros.")].concat(),
    ));
    assert_eq!(document.text, "It costs [word not read] euros.");
    assert_eq!(document.skipped.as_deref(), Some("unclear words not read: page 1"));
}
