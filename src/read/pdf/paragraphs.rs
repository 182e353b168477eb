//! Joins lines into paragraphs, and tells headings, items and table rows from body text.

use std::collections::BTreeMap;

use super::hyphens::Hyphens;
use super::lines::Line;
use super::margins::Margins;
use crate::domain::PartKind;
use crate::read::typography::{
    after_bullet, ends_in_punctuation, ends_sentence, is_numbered, is_unspaced, width,
};

#[derive(Clone)]
pub(super) struct Paragraph {
    pub kind: PartKind,
    pub text: String,
    pub page: u32,
    pub size: f32,
    pub bold: bool,
    /// Whether its last line reaches the edge of the column, as one that was cut off does.
    pub ends_full: bool,
    /// Whether it is the first of its size in a column.
    pub opens_column: bool,
}

/// The body text's font size, and the distance between its lines in ems.
#[derive(Clone, Copy)]
struct Body {
    size: f32,
    leading: f32,
}

pub(super) fn of_pages(pages: Vec<Vec<Line>>, margins: Vec<Margins>, hyphens: &Hyphens) -> Vec<Paragraph> {
    let size =
        commonest(pages.iter().flatten().map(|line| (line.span.size, line.span.text.len()))).unwrap_or(10.0);
    let mut paragraphs = Vec::new();
    for ((page, lines), margins) in (1..).zip(pages).zip(margins) {
        let body = Body { size, leading: leading(&lines) };
        let apparatus = |text| Paragraph {
            kind: PartKind::Apparatus,
            text,
            page,
            size,
            bold: false,
            ends_full: false,
            opens_column: false,
        };
        paragraphs.extend(margins.header.into_iter().map(apparatus));
        for column in lines.chunk_by(|_, next| !next.opens_column) {
            let mut sizes_seen: Vec<f32> = Vec::new();
            for group in groups(column, body) {
                let mut paragraph = paragraph(group, page, body, hyphens);
                if !sizes_seen.iter().any(|&seen| is_same_size(seen, paragraph.size)) {
                    paragraph.opens_column = true;
                    sizes_seen.push(paragraph.size);
                }
                paragraphs.push(paragraph);
            }
        }
        paragraphs.extend(margins.footer.into_iter().map(apparatus));
    }
    paragraphs
}

/// The value with the most weight, to a tenth.
fn commonest(weighted: impl Iterator<Item = (f32, usize)>) -> Option<f32> {
    let mut weights = BTreeMap::new();
    for (value, weight) in weighted {
        *weights.entry((value * 10.0).round() as i32).or_insert(0) += weight;
    }
    weights.into_iter().max_by_key(|&(_, weight)| weight).map(|(tenths, _)| tenths as f32 / 10.0)
}

/// The usual distance between lines, in ems. It is measured where a sentence runs on into the next line, since only
/// those lines are surely one paragraph.
fn leading(lines: &[Line]) -> f32 {
    let running_on = lines.windows(2).filter(|pair| {
        !pair[1].opens_column
            && !is_table_row(&pair[0])
            && is_full(&pair[0])
            && !ends_sentence(&pair[0].span.text)
    });
    let steps = running_on.map(|pair| (pair[1].span.y - pair[0].span.y) / pair[0].span.size);
    commonest(steps.filter(|step| (0.9..3.0).contains(step)).map(|step| (step, 1))).unwrap_or(1.3)
}

pub(super) fn is_same_size(a: f32, b: f32) -> bool {
    (a - b).abs() <= a.max(b) * 0.06
}

fn is_full(line: &Line) -> bool {
    line.column_right - line.span.right < line.span.size * 4.0
}

/// Whether the line is a row of a table that was found, or looks like a row on its own. Loosely justified prose has
/// wide gaps too, but it fills its line with words.
fn is_table_row(line: &Line) -> bool {
    let span = &line.span;
    let inked = width(&span.text) as f32 * span.size * 0.45;
    let has_figures = span.text.chars().filter(char::is_ascii_digit).count() * 6 > span.text.len();
    span.row.is_some() || (line.has_wide_gap && (has_figures || inked < (span.right - span.left) * 0.7))
}

fn groups(column: &[Line], body: Body) -> Vec<&[Line]> {
    let mut groups = Vec::new();
    let mut start = 0;
    for index in 1..=column.len() {
        if column.get(index).is_none_or(|line| breaks(&column[start..index], line, body)) {
            groups.push(&column[start..index]);
            start = index;
        }
    }
    groups
}

/// Whether `line` starts a new paragraph after the lines `open`.
fn breaks(open: &[Line], line: &Line, body: Body) -> bool {
    let Some(last) = open.last() else {
        return false;
    };
    let (above, below) = (&last.span, &line.span);
    let runs_on = below.text.starts_with(char::is_lowercase) && !ends_sentence(&above.text);
    let step = (below.y - above.y) / above.size;
    if is_table_row(last)
        || is_table_row(line)
        || after_bullet(&below.text).is_some()
        || step > body.leading.max(1.15) * 1.8
    {
        return true;
    }
    let is_resized = !is_same_size(above.size, below.size);
    if runs_on {
        return (above.size - below.size).abs() > above.size * 0.15;
    }
    if is_resized || step > body.leading.max(1.15) + 0.25 || (above.bold && !below.bold) {
        return true;
    }
    let next_word = below.text.split(|c| c == ' ' || is_unspaced(c)).next().map_or(0, width) as f32;
    let had_room = last.column_right - above.right > (next_word * 0.6 + 2.0) * above.size;
    let is_shifted = (below.left - above.left).abs() > above.size * 0.7;
    if ends_in_punctuation(&above.text) && !above.text.ends_with(',') {
        // The second line of a paragraph is shifted too, back from an indent or into a hanging one.
        let is_indented = is_shifted && open.len() > 1;
        let was_short =
            had_room && (above.right < below.right - above.size || open.len() == 1 || !is_full(line));
        was_short || is_indented || is_numbered(&below.text) || below.bold != above.bold
    } else {
        // Centred titles have short lines that belong together.
        let is_title = above.size > body.size * 1.1 && !is_section_number(&below.text);
        had_room && !is_title && above.right - above.left < (last.column_right - above.left) * 0.7
    }
}

fn paragraph(lines: &[Line], page: u32, body: Body, hyphens: &Hyphens) -> Paragraph {
    let mut text = String::new();
    for line in lines {
        hyphens.join(&mut text, &line.span.text);
    }
    let size = lines[0].span.size;
    let stands_out = size > body.size * 1.12 || lines.iter().all(|line| line.span.bold);
    let is_bare = !ends_in_punctuation(&text);
    let is_capitals = !text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
    let is_lone_line = lines.len() == 1 && width(&text) <= 70 && size > body.size * 0.94;
    let looks_like_heading = is_section_number(&text)
        || is_capitals
        || (!is_full(&lines[0]) && width(&text) <= 40 && text.starts_with(char::is_uppercase));
    // "Total due: 980.00" stands out as a heading does, and must stay quotable.
    let is_field = is_lone_line
        && text.split_once(": ").is_some_and(|(_, value)| {
            value.split(' ').count() <= 3 && value.contains(|c: char| c.is_ascii_digit())
        });
    let kind = if let Some(kind) = lines[0].span.row {
        kind
    } else if let Some(item) = after_bullet(&text).or_else(|| text.strip_prefix("\u{fffd} ")) {
        text = item.to_owned();
        PartKind::Item
    } else if is_table_row(&lines[0]) {
        PartKind::TableRow
    } else if is_field {
        PartKind::Item
    } else if text.contains(char::is_alphabetic)
        && ((stands_out && width(&text) <= 200 && (is_bare || text.ends_with('?')))
            || (is_lone_line && is_bare && looks_like_heading))
    {
        PartKind::Heading
    } else {
        PartKind::Paragraph
    };
    Paragraph {
        kind,
        text,
        page,
        size,
        bold: lines[0].span.bold,
        ends_full: lines.last().is_some_and(is_full),
        opens_column: false,
    }
}

/// Whether the text opens as "2.1 Methods" does.
pub(super) fn is_section_number(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(number, title)| {
        number.split('.').all(|level| level.len() <= 2 && level.chars().all(|c| c.is_ascii_digit()))
            && title.starts_with(char::is_uppercase)
    })
}
