//! Running headers, running footers and page numbers.

use std::collections::HashMap;

use super::lines::{join_row, rows};
use super::page::Sheet;
use super::spans::Span;

/// How many lines at each end of a page may be a running header or footer.
const DEPTH: usize = 3;

#[derive(Default)]
pub(super) struct Margins {
    pub header: Vec<String>,
    pub footer: Vec<String>,
}

/// A line near the top or bottom edge.
struct Candidate {
    text: String,
    spans: usize,
    /// Its words without numbers, and roughly where it is.
    key: (String, i32),
    /// Whether blank space parts it from the next line inwards.
    stands_apart: bool,
    /// It has more pieces than a running line's left, middle and right, as a table's head does on each of its pages.
    has_columns: bool,
}

/// Removes each page's running header, running footer and page number, and returns them.
pub(super) fn take(pages: &mut [Sheet]) -> Vec<Margins> {
    let mut edges = Vec::new();
    for page in pages.iter_mut() {
        page.spans.sort_by(|a, b| a.y.total_cmp(&b.y));
        let rows: Vec<&[Span]> = rows(&page.spans).collect();
        edges.push([candidates(rows.iter().copied(), page), candidates(rows.iter().rev().copied(), page)]);
    }
    let mut pages_with: HashMap<&(String, i32), (usize, usize)> = HashMap::new();
    for (page, sides) in (1..).zip(&edges) {
        for candidate in sides.iter().flatten() {
            let (count, last_page) = pages_with.entry(&candidate.key).or_default();
            *count += usize::from(std::mem::replace(last_page, page) != page);
        }
    }
    let repeats_needed = if pages.len() <= 5 { 2 } else { 3 };
    let running = |side: &[Candidate]| {
        let is_running = |line: &&Candidate| {
            let repeats = pages_with.get(&line.key).is_some_and(|&(count, _)| count >= repeats_needed);
            is_page_number(&line.text) || (repeats && !line.key.0.is_empty() && !line.has_columns)
        };
        // Rows of a table can repeat too, but nothing parts them from the rest.
        let count = side.iter().take_while(is_running).count();
        side[..count].iter().rposition(|line| line.stands_apart).map_or(0, |last| last + 1)
    };
    let mut margins = Vec::new();
    for (page, [top, bottom]) in pages.iter_mut().zip(&edges) {
        let mut taken = Margins::default();
        for line in &top[..running(top)] {
            page.spans.drain(..line.spans);
            taken.header.push(line.text.clone());
        }
        for line in &bottom[..running(bottom)] {
            if let Some(kept) = page.spans.len().checked_sub(line.spans) {
                page.spans.truncate(kept);
                taken.footer.insert(0, line.text.clone());
            }
        }
        margins.push(taken);
    }
    margins
}

fn candidates<'a>(rows: impl Iterator<Item = &'a [Span]>, page: &Sheet) -> Vec<Candidate> {
    let lines: Vec<(Span, usize)> =
        rows.take(DEPTH + 1).filter_map(|row| Some((join_row(row)?.span, row.len()))).collect();
    let candidate = |(index, (line, spans)): (usize, &(Span, usize))| Candidate {
        text: line.text.clone(),
        spans: *spans,
        has_columns: *spans > 3,
        key: (without_page_number(line, page), (line.y / 10.0) as i32),
        stands_apart: match lines.get(index + 1) {
            Some((inner, _)) => (inner.y - line.y).abs() > line.size.min(inner.size) * 1.7,
            None => is_page_number(&line.text),
        },
    };
    lines.iter().enumerate().take(DEPTH).map(candidate).collect()
}

/// A running line differs from page to page only by a plain number, and only in the margin. The totals of a batch of
/// invoices differ too, and are no footer.
fn without_page_number(line: &Span, page: &Sheet) -> String {
    let margin = (page.extent.end - page.extent.start) * 0.17;
    let is_in_margin = line.y < page.extent.start + margin || line.y > page.extent.end - margin;
    let is_sum = |word: &&str| {
        word.contains(['$', '€', '£'])
            || word
                .rsplit_once(['.', ','])
                .is_some_and(|(_, cents)| cents.len() > 1 && cents.parse::<u32>().is_ok() && word.len() > 4)
    };
    let letters: String = line.text.chars().filter(|c| c.is_alphabetic()).collect();
    if letters.is_empty() {
        return letters;
    }
    let figures = line.text.split(' ').filter(|word| {
        is_sum(word) || (!is_in_margin && line.text.len() < 40 && word.contains(|c: char| c.is_ascii_digit()))
    });
    letters + &figures.collect::<String>()
}

/// "7", "- 7 -", "vii", "Page 7 of 12".
pub(super) fn is_page_number(line: &str) -> bool {
    let line = line.to_lowercase();
    let words: Vec<&str> = line.split([' ', '-', '–', '/', '|']).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| {
        word.len() <= 4
            && (word.chars().all(|c| c.is_ascii_digit()) || word.chars().all(|c| "ivx".contains(c)))
    };
    match words[..] {
        [number] | ["page" | "página" | "seite", number] => is_number(number),
        [.., number, "of" | "de" | "von", total] => words.len() <= 4 && is_number(number) && is_number(total),
        [number, total] => line.contains('/') && is_number(number) && is_number(total),
        _ => false,
    }
}
