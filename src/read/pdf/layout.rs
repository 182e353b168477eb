//! Puts the spans of a page into lines, in reading order: column by column, top to bottom.

use super::hyphens::Hyphens;
use super::lines::{Line, join_row, rows};
use super::rules::{Rules, between};
use super::spans::Span;
use super::tables;
use crate::read::tables::is_figure;

/// Each side of a gutter must have this many lines of prose.
const MIN_COLUMN_LINES: usize = 3;
/// If a drawn line crosses the gutter at least once in this many lines of text, the text is a table and not two
/// columns.
const LINES_PER_RULE: usize = 12;
const MAX_SPLITS: usize = 3;
/// How many left edges are tried as the gutter.
const MAX_CANDIDATES: usize = 200;

pub(super) fn lines(mut spans: Vec<Span>, rules: &Rules, hyphens: &Hyphens) -> Vec<Line> {
    spans.sort_by(|a, b| a.y.total_cmp(&b.y));
    tables::replace_ruled(&mut spans, rules, hyphens);
    let mut columns = Vec::new();
    order(spans, rules, MAX_SPLITS, &mut columns);
    let mut lines = Vec::new();
    for column in columns {
        push_column(tables::replace_aligned(&column, rules, hyphens), &mut lines);
    }
    lines
}

/// Spans that cross the gutter, such as a title or a wide table, cut the page into bands.
fn order(spans: Vec<Span>, rules: &Rules, splits_left: usize, columns: &mut Vec<Vec<Span>>) {
    if splits_left == 0 {
        return columns.push(spans);
    }
    let Some(gutter) = gutter(&spans) else {
        return columns.push(spans);
    };
    let crosses = |span: &Span| span.left < gutter && span.right > gutter;
    let rows: Vec<&[Span]> = rows(&spans).collect();
    let is_wide = |row: &[Span]| row.iter().any(crosses);
    let mut undivided = Vec::new();
    for band in rows.chunk_by(|a, b| is_wide(a) == is_wide(b)) {
        let band = band.concat();
        if is_wide(&band) || !is_in_columns(&band, gutter, rules) {
            undivided.extend(band);
            continue;
        }
        columns.push(std::mem::take(&mut undivided));
        let (left, right) = band.into_iter().partition(|span| span.left < gutter);
        order(left, rules, splits_left - 1, columns);
        order(right, rules, splits_left - 1, columns);
    }
    columns.push(undivided);
}

/// Whether the text on the two sides of the gutter is to be read in turn. A table's long cells look much the same.
fn is_in_columns(band: &[Span], gutter: f32, rules: &Rules) -> bool {
    let (Some(first), Some(last)) = (band.first(), band.last()) else { return false };
    let prose = band.iter().filter(|span| is_prose(span)).count();
    let crossing = between(&rules.level, first.y, last.y)
        .iter()
        .filter(|rule| rule.from < gutter - 20.0 && rule.to > gutter + 20.0);
    let is_ruled = crossing.count() * LINES_PER_RULE >= rows(band).count().max(LINES_PER_RULE + 1);
    prose >= MIN_COLUMN_LINES && !is_ruled && !is_labels_and_figures(band, gutter)
}

/// Whether there are labels on the left, and nothing but their figures on the right. A chart's scale beside running
/// text looks the same, but most of that text's lines begin within a sentence.
fn is_labels_and_figures(band: &[Span], gutter: f32) -> bool {
    let (mut labelled, mut running_on) = (0, 0);
    for row in rows(band) {
        let (left, right): (Vec<&Span>, Vec<&Span>) = row.iter().partition(|span| span.left < gutter);
        let is_figures = !right.is_empty()
            && right.iter().all(|span| is_figure(&span.text) || !span.text.contains(char::is_alphanumeric));
        match left.iter().min_by(|a, b| a.left.total_cmp(&b.left)) {
            Some(label) if is_figures && label.text.starts_with(char::is_lowercase) => running_on += 1,
            Some(_) if is_figures => labelled += 1,
            _ => {}
        }
    }
    let prose_on_right = band.iter().filter(|span| span.left >= gutter && is_prose(span)).count();
    labelled > 2 * running_on && labelled * 2 >= prose_on_right
}

/// The x of the gap between two columns: that which leaves the most prose on its emptier side. A table's cells are
/// too short to count.
fn gutter(spans: &[Span]) -> Option<f32> {
    let prose: Vec<&Span> = spans.iter().filter(|span| is_prose(span)).collect();
    let mut edges: Vec<i32> = prose.iter().map(|span| span.left as i32).collect();
    edges.sort_unstable();
    edges.dedup();
    let balance = |x: f32| {
        let left = prose.iter().filter(|span| span.right <= x).count();
        left.min(prose.iter().filter(|span| span.left >= x).count())
    };
    let crossings = |x: f32| spans.iter().filter(|span| span.left < x && span.right > x).count();
    let candidates = edges.into_iter().take(MAX_CANDIDATES).map(|edge| edge as f32 - 1.0);
    candidates
        .filter(|&x| balance(x) >= MIN_COLUMN_LINES)
        .min_by_key(|&x| (std::cmp::Reverse(balance(x)), crossings(x)))
}

fn is_prose(span: &Span) -> bool {
    span.row.is_none()
        && span.right - span.left >= span.size * 10.0
        && span.text.chars().filter(|c| c.is_alphabetic()).count() * 2 > span.text.chars().count()
}

fn push_column(spans: Vec<Span>, lines: &mut Vec<Line>) {
    let mut column: Vec<Line> = rows(&spans).filter_map(join_row).collect();
    // Not the very longest line, which may be a formula or a URL that sticks out.
    let mut rights: Vec<f32> = column.iter().map(|line| line.span.right).collect();
    rights.sort_by(|a, b| b.total_cmp(a));
    for (index, line) in column.iter_mut().enumerate() {
        line.column_right = rights[rights.len() / 8];
        line.opens_column = index == 0;
    }
    lines.extend(column);
}
