//! Plain text, kept verbatim: only its parts have to be guessed.

use super::typography::{after_bullet, ends_in_punctuation, ends_sentence, is_numbered, width};
use super::{metadata, references};
use crate::domain::{Document, Part, PartKind, unix_newlines};

const MAX_HEADING_WIDTH: usize = 80;
const MAX_TITLE_WIDTH: usize = 250;
/// Nobody wraps wider than this, so a longer line is a whole paragraph.
const MAX_WRAP_WIDTH: usize = 135;

/// A line that is not blank, without the white space around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    number: u32,
}

/// Reads plain text. Apart from line ends, the document's text is the text given.
pub fn plain(text: &str) -> Document {
    let text = unix_newlines(text);
    let lines = lines(&text);
    let mut parts = Vec::new();
    for block in lines.chunk_by(|above, below| above.number + 1 == below.number) {
        split_block(block, &mut parts);
    }
    let title = mark_title(&text, &lines, &mut parts);
    mark_headings(&text, &mut parts);
    let mut document = Document { text, title, parts, ..Document::default() };
    references::mark(&mut document);
    metadata::fill_from_front(&mut document);
    document
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut offset = 0;
    let mut lines = Vec::new();
    for (raw, number) in text.split('\n').zip(1..) {
        let start = offset + raw.len() - raw.trim_start().len();
        offset += raw.len() + 1;
        if !raw.trim().is_empty() {
            lines.push(Line { text: raw.trim(), start, number });
        }
    }
    lines
}

/// Splits lines with no blank between them into parts.
fn split_block(block: &[Line], parts: &mut Vec<Part>) {
    let widest = block.iter().map(|line| wrap_width(line.text)).max().unwrap_or(0);
    let is_wrapped = is_wrapped(block, widest);
    let mut above: Option<&Line> = None;
    for (index, line) in block.iter().enumerate() {
        let is_underlined = block.get(index + 1).is_some_and(|below| is_rule(below.text))
            && width(line.text) <= MAX_HEADING_WIDTH
            && !ends_sentence(line.text);
        let kind = if is_rule(line.text) {
            PartKind::Apparatus
        } else if is_underlined || marked_heading(line.text).is_some() {
            PartKind::Heading
        } else if after_bullet(line.text).is_some() || opens_numbered_item(line, above) {
            PartKind::Item
        } else {
            PartKind::Paragraph
        };
        let end = line.start + line.text.len();
        match (parts.last_mut(), above) {
            (Some(open), Some(above))
                if kind == PartKind::Paragraph
                    && matches!(open.kind, PartKind::Paragraph | PartKind::Item)
                    && continues(above.text, line.text, is_wrapped.then_some(widest)) =>
            {
                open.end = end;
            }
            _ => parts.push(Part {
                kind,
                start: line.start,
                end,
                page: None,
                line: Some(line.number),
                rank: None,
            }),
        }
        above = Some(line);
    }
}

/// Columns taken on a terminal, near enough: wide characters are three bytes and two columns.
fn wrap_width(line: &str) -> usize {
    (width(line) + line.chars().count()) / 2
}

/// Wrapped text has full lines that stop in the middle of a sentence.
fn is_wrapped(block: &[Line], widest: usize) -> bool {
    let inner = &block[..block.len().saturating_sub(1)];
    let full = || inner.iter().filter(|line| wrap_width(line.text) * 4 >= widest * 3);
    let broken = full().filter(|line| !ends_sentence(line.text)).count();
    (40..=MAX_WRAP_WIDTH).contains(&widest) && broken > 0 && broken * 2 >= full().count()
}

fn continues(above: &str, line: &str, wrapped_at: Option<usize>) -> bool {
    let runs_on = line.starts_with(char::is_lowercase) && !ends_sentence(above);
    let first_word = line.split(' ').next().map_or(0, wrap_width);
    let was_full = wrapped_at.is_some_and(|widest| (wrap_width(above) + first_word) * 5 >= widest * 4);
    (runs_on || above.ends_with(',') || was_full) && !(is_field(above) && is_field(line))
}

/// Whether a line reads as `Key: value`.
fn is_field(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| key.len() <= 20 && key.split(' ').count() <= 2)
}

/// A wrapped sentence can put "12. " at the start of a line too.
fn opens_numbered_item(line: &Line, above: Option<&Line>) -> bool {
    is_numbered(line.text)
        && above.is_none_or(|above| {
            ends_in_punctuation(above.text) || is_numbered(above.text) || above.text.len() < 50
        })
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "=-~_*#^".contains(c))
}

/// The words of a `== Wiki ==` or `# Markdown` heading.
fn marked_heading(line: &str) -> Option<&str> {
    let is_wiki = line.starts_with("==") && line.ends_with("==");
    let is_markdown = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    (is_wiki || (is_markdown && !ends_sentence(line))).then(|| line.trim_matches(['=', '#', ' ']))
}

/// The first line is the title if it is short, stands alone and has text after it.
fn mark_title(text: &str, lines: &[Line], parts: &mut [Part]) -> Option<String> {
    let index = parts.iter().position(|part| part.kind != PartKind::Apparatus)?;
    let [first, _, ..] = &mut parts[index..] else {
        return None;
    };
    let words = &text[first.range()];
    let next = lines.iter().find(|line| line.start > first.start)?;
    let stands_alone = first.line.is_some_and(|line| next.number > line + 1);
    // A question or an abbreviation can end a title; a sentence must stay quotable.
    let is_sentence = words.ends_with(['.', '。', ':', ',']) && !ends_in_abbreviation(words);
    let is_title =
        first.kind == PartKind::Heading || (stands_alone && !is_sentence && width(words) <= MAX_TITLE_WIDTH);
    if !is_title || after_bullet(words).is_some() {
        return None;
    }
    first.kind = PartKind::Heading;
    metadata::field(marked_heading(words).unwrap_or(words))
}

fn ends_in_abbreviation(words: &str) -> bool {
    let last = words.rsplit(' ').next().unwrap_or(words);
    ["Inc.", "Jr.", "Sr.", "Ltd.", "Co."].contains(&last)
        || (words.len() <= 40 && last.matches('.').count() >= 2)
}

/// A short line with no final punctuation is a heading if prose follows it.
fn mark_headings(text: &str, parts: &mut [Part]) {
    let mut body_follows = false;
    let mut heading_follows = false;
    for part in parts.iter_mut().rev() {
        let words = &text[part.range()];
        let is_bare = width(words) <= MAX_HEADING_WIDTH && !ends_in_punctuation(words);
        let may_head = is_bare
            && !words.contains('\n')
            && !words.trim_start_matches('(').starts_with(char::is_lowercase)
            && !is_field(words)
            && words.contains(char::is_alphabetic)
            && words.split(' ').count() <= 10;
        let becomes_heading = match part.kind {
            // Two headings may stack, as a section and its first subsection do.
            PartKind::Paragraph => may_head && (body_follows || (heading_follows && words.len() < 30)),
            PartKind::Item => may_head && body_follows && is_numbered(words) && is_spaced(text, part),
            _ => false,
        };
        heading_follows = becomes_heading && body_follows;
        if becomes_heading {
            part.kind = PartKind::Heading;
        }
        body_follows = part.kind != PartKind::Heading
            && (!is_bare || part.kind == PartKind::Item || metadata::has_year(words));
    }
}

fn is_spaced(text: &str, part: &Part) -> bool {
    text[..part.start].ends_with("\n\n") && text[part.end..].starts_with("\n\n")
}

#[cfg(test)]
mod tests {
    use PartKind::{Apparatus, Heading, Item, Paragraph};

    use super::super::fixtures::{kinds, parts};
    use super::*;

    #[test]
    fn synthetic_wrapped_paragraphs_stay_whole() {
        let text = "Varde Bridge\r\n\r\nThe bridge was opened in the spring of 1987 by the\r\n\
                    Minister of Roads, and it is 1,149 m long in all.\r\nIt has four lanes.\r\n";
        let document = plain(text);
        assert_eq!(document.text, text.replace('\r', ""));
        assert_eq!(document.title.as_deref(), Some("Varde Bridge"));
        assert_eq!(kinds(&document), [Heading, Paragraph]);
        assert_eq!(document.parts[1].line, Some(3));
    }

    #[test]
    fn one_paragraph_a_line_gives_one_part_a_line() {
        let document = plain("The bridge opened in 1987 after six years.\nTolls\nCars pay 2 euros.");
        assert_eq!(kinds(&document), [Paragraph, Heading, Paragraph]);
        assert_eq!(document.title, None);
    }

    #[test]
    fn marked_headings_and_items_are_found() {
        let document = plain("Tolls\n=====\nThey vary.\n== Cars ==\n- two euros\n- one at night");
        assert_eq!(kinds(&document), [Heading, Apparatus, Paragraph, Heading, Item, Item]);
    }

    #[test]
    fn the_only_body_text_is_a_paragraph() {
        assert_eq!(parts(&plain("Tolls are fair")), [(Paragraph, "Tolls are fair")]);
        assert_eq!(kinds(&plain("Tolls\n\nTolls are fair\n")), [Heading, Paragraph]);
        assert_eq!(kinds(&plain("It is long.\n\nIt is old.")), [Paragraph, Paragraph]);
    }
}
