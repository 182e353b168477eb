//! How a slide of either presentation format begins.

use super::builder::{Builder, Place};
use crate::domain::{Locator, PartKind};

/// A title of so many words, or with a figure, states something. It is then quotable, which a heading is not.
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
