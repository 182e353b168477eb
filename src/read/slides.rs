//! How a slide of either presentation format begins.

use super::builder::Builder;
use super::place::Place;
use crate::domain::{Locator, PartKind};

/// A title of at least this many words, or of four with a figure, is a statement. It is repeated as a paragraph,
/// since a heading cannot be quoted.
const STATEMENT_WORDS: usize = 6;

/// A slide without a title gets a stand-in, or its text would lie under the title of the slide before.
pub(super) fn open(builder: &mut Builder, slide: u32, title: &str) {
    builder.locate(Locator { slide: Some(slide), ..Locator::default() });
    let words = title.split(' ').count();
    let is_statement =
        words >= STATEMENT_WORDS || (words > 3 && title.contains(|c: char| c.is_ascii_digit()));
    let stand_in = format!("[slide {slide}]");
    builder.push_ranked(
        PartKind::Heading,
        Some(1),
        if title.is_empty() { &stand_in } else { title },
        Place::default(),
    );
    if is_statement && slide > 1 {
        builder.push(PartKind::Paragraph, title, Place::default());
    }
}

pub(super) fn is_stand_in(title: &str) -> bool {
    title.starts_with("[slide ")
}

pub(super) fn open_notes(builder: &mut Builder, slide: u32) {
    builder.locate(Locator { slide: Some(slide), notes: true, ..Locator::default() });
}

/// What its author hid may be out of date, so it must not become an answer.
pub(super) fn skip_hidden(builder: &mut Builder, slide: u32) {
    builder.skipped.add("hidden slides not read", slide.to_string());
}

/// A shape's extent across the slide, and down it.
pub(super) type Area = [std::ops::Range<f64>; 2];

/// Shapes are stored in the order in which they overlap, which may part a figure from the label below it. Those that
/// have no `area` come first.
pub(super) fn in_reading_order<T>(shapes: Vec<T>, area: impl Fn(&T) -> Option<Area>) -> Vec<T> {
    const MAX_SHAPES: usize = 200;
    let (mut ordered, mut placed): (Vec<T>, Vec<T>) =
        shapes.into_iter().partition(|shape| area(shape).is_none());
    if placed.len() <= MAX_SHAPES {
        cut_at_widest_gap(&mut placed, &|shape| area(shape).unwrap_or_default());
    }
    ordered.extend(placed);
    ordered
}

/// Puts what lies before the widest gap, across or down, before what lies after it, and so on within each half.
fn cut_at_widest_gap<T>(shapes: &mut [T], area: &dyn Fn(&T) -> Area) {
    let mut widest = f64::MIN;
    let mut cut = None;
    for axis in [0, 1] {
        shapes.sort_by(|a, b| area(a)[axis].start.total_cmp(&area(b)[axis].start));
        let mut end = f64::MIN;
        for (index, extent) in shapes.iter().map(|shape| area(shape)[axis].clone()).enumerate() {
            if index > 0 && extent.start - end > widest {
                (widest, cut) = (extent.start - end, Some((axis, index)));
            }
            end = end.max(extent.end);
        }
    }
    let Some((axis, index)) = cut else { return };
    shapes.sort_by(|a, b| area(a)[axis].start.total_cmp(&area(b)[axis].start));
    let (before, after) = shapes.split_at_mut(index);
    cut_at_widest_gap(before, area);
    cut_at_widest_gap(after, area);
}
