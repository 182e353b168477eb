//! Joins the spans that share a baseline into one line.

use super::spans::{Span, WORD_GAP};
use crate::read::typography::{after_bullet, width};

/// In ems: a line with a gap this wide in it is no running text.
const WIDE_GAP: f32 = 1.2;

pub(super) struct Line {
    pub span: Span,
    pub has_wide_gap: bool,
    /// Where the lines of its column end, when they are full.
    pub column_right: f32,
    pub opens_column: bool,
}

/// Groups spans, sorted from top to bottom, by baseline.
pub(super) fn rows(mut spans: &[Span]) -> impl Iterator<Item = &[Span]> {
    std::iter::from_fn(move || {
        let first = spans.first()?;
        let is_level = |span: &&Span| {
            span.y - first.y <= span.size.min(first.size) * 0.55 && span.row.or(first.row).is_none()
        };
        let (row, rest) = spans.split_at(spans.iter().take_while(is_level).count().max(1));
        spans = rest;
        Some(row)
    })
}

pub(super) fn join_row(row: &[Span]) -> Option<Line> {
    let mut row: Vec<&Span> = row.iter().collect();
    row.sort_by(|a, b| a.left.total_cmp(&b.left));
    // Text printed twice, for a shadow or an outline.
    row.dedup_by(|a, b| a.text == b.text && a.left - b.left < a.size * 0.2);
    let longest = row.iter().max_by_key(|span| span.text.len())?;
    let (first, rest) = row.split_first()?;
    let mut span = Span { size: longest.size, y: longest.y, ..(*first).clone() };
    let mut has_wide_gap = false;
    for (index, next) in rest.iter().enumerate() {
        let gap = (next.left - span.right) / span.size;
        let follows_marker = index == 0 && is_marker(&span.text);
        has_wide_gap |= gap > WIDE_GAP && !follows_marker;
        if gap.abs() > WORD_GAP {
            span.text.push(' ');
        }
        span.text.push_str(&next.text);
        span.right = span.right.max(next.right);
        span.bold &= next.bold;
    }
    Some(Line { column_right: span.right, span, has_wide_gap, opens_column: false })
}

/// A bullet, or the number of an item, a section or a line.
pub(super) fn is_marker(text: &str) -> bool {
    after_bullet(text).is_some()
        || (width(text) <= 6 && text.chars().filter(|c| c.is_alphabetic()).count() <= 1)
}
