//! Gathers letters into spans of adjacent text.

use unicode_normalization::UnicodeNormalization;

use super::drawing::Letter;
use super::rules::{Rule, between};
use crate::domain::PartKind;
use crate::read::runs::{Shift, shifted_after};
use crate::read::typography::superscript;

/// In ems: a wider gap is a space between words...
pub(super) const WORD_GAP: f32 = 0.15;
/// ...and one wider than this may be a gutter, so it ends the span.
const SPAN_GAP: f32 = 0.9;
/// In a crowded table, figures lie no further apart than this.
pub(super) const FIGURE_GAP: f32 = 0.5;

/// Text on one baseline. Coordinates are in points, with `y` growing down the page.
#[derive(Debug, Clone, Default)]
pub(super) struct Span {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
    pub bold: bool,
    /// Set if the span is a whole head or row of a table, or a picture's mark. Such a span is joined to nothing else.
    pub row: Option<PartKind>,
}

impl Span {
    pub fn middle(&self) -> f32 {
        (self.left + self.right) / 2.0
    }
}

/// A span does not cross one of the `upright` rules.
pub(super) fn of_letters(letters: Vec<Letter>, upright: &[Rule]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut open: Option<OpenSpan> = None;
    for letter in letters {
        match &mut open {
            Some(span) if span.is_continued_by(&letter, upright) => span.extend(&letter),
            _ => spans.extend(open.replace(OpenSpan::new(letter)).map(OpenSpan::finish)),
        }
    }
    spans.extend(open.map(OpenSpan::finish));
    attach_raised(&mut spans);
    // The spans of every page are held until the last is read.
    spans.shrink_to_fit();
    spans
}

struct OpenSpan {
    span: Span,
    shift: Shift,
    /// Raised or lowered letters wait here until they end.
    shifted: String,
}

impl OpenSpan {
    fn new(Letter { text, left, right, y, size, bold, .. }: Letter) -> Self {
        Self {
            span: Span { text, left, right, y, size, bold, row: None },
            shift: Shift::None,
            shifted: String::new(),
        }
    }

    fn is_continued_by(&self, letter: &Letter, upright: &[Rule]) -> bool {
        let span = &self.span;
        let em = span.size.max(letter.size);
        let gap = (letter.left - span.right) / em;
        if (letter.y - span.y).abs() >= em * 0.55 || !(-1.0..SPAN_GAP).contains(&gap) {
            return false;
        } else if gap <= WORD_GAP {
            return true;
        }
        let ends_figure = span.text.ends_with(|c: char| c.is_ascii_digit() || ")%—".contains(c));
        let opens_figure = letter.text.starts_with(|c: char| c.is_ascii_digit() || "(—".contains(c));
        // A line's number in the margin is smaller than its text.
        let is_small_number = span.size < letter.size * 0.85 && span.text.len() <= 4;
        let is_next_cell =
            ends_figure && (letter.text == "$" || (gap > FIGURE_GAP && (opens_figure || is_small_number)));
        !is_next_cell
            && !between(upright, span.right, letter.left).iter().any(|rule| rule.covers(letter.y - em * 0.3))
    }

    fn extend(&mut self, letter: &Letter) {
        let span = &mut self.span;
        let gap = (letter.left - span.right) / span.size.max(letter.size);
        // The span so far was a footnote's raised number.
        if letter.y - span.y > letter.size * 0.2
            && span.size < letter.size * 0.85
            && let Some(raised) = superscript(&span.text)
        {
            span.text = raised;
        }
        span.right = span.right.max(letter.right);
        span.bold &= letter.bold;
        // TeX draws an accent and then steps back to put the letter under it.
        if gap < -0.2
            && self.shifted.is_empty()
            && let Some(accent) = span.text.chars().next_back().and_then(combining_accent)
        {
            span.text.pop();
            span.text.extend(letter.text.replace('ı', "i").chars().chain([accent]).nfc());
            return;
        }
        let shift = shift_of(span, letter.y, letter.size);
        let is_spaced = gap > WORD_GAP || (letter.follows_space && gap > 0.03);
        // A whole number runs into a fraction that was set right after it.
        let is_spaced = is_spaced || (letter.text.len() > 2 && letter.text.contains('/'));
        if shift != self.shift || is_spaced {
            self.settle();
            self.shift = shift;
        }
        let span = &mut self.span;
        if is_spaced {
            span.text.push(' ');
        }
        if shift == Shift::None {
            span.text.push_str(&letter.text)
        } else {
            self.shifted.push_str(&letter.text)
        }
        // A number or a bullet does not set the size of the text after it.
        if span.text.chars().nth(3).is_none()
            && letter.text.starts_with(char::is_alphabetic)
            && letter.size > span.size
        {
            (span.size, span.y) = (letter.size, letter.y);
        }
    }

    fn settle(&mut self) {
        if !self.shifted.is_empty() {
            let written = shifted_after(&self.span.text, &std::mem::take(&mut self.shifted), self.shift);
            self.span.text.push_str(&written);
        }
    }

    fn finish(mut self) -> Span {
        self.settle();
        self.span
    }
}

/// How text of this height and size lies beside the span.
fn shift_of(span: &Span, y: f32, size: f32) -> Shift {
    let rise = (span.y - y) / span.size;
    if rise > 0.2 && (size < span.size * 0.85 || rise > 0.3) {
        Shift::Raised
    } else if rise < -0.08 && size < span.size * 0.85 {
        Shift::Lowered
    } else {
        Shift::None
    }
}

/// Some programs draw an exponent or a note's mark apart from the text that it follows.
fn attach_raised(spans: &mut Vec<Span>) {
    const MAX_SPANS: usize = 3_000;
    for index in 0..spans.len().min(MAX_SPANS) {
        let small = &spans[index];
        if small.text.len() > 8 {
            continue;
        }
        let is_base = |base: &Span| {
            (-0.2..0.35).contains(&((small.left - base.right) / base.size))
                && small.size < base.size * 0.85
                && (0.2..0.7).contains(&((base.y - small.y) / base.size))
                && !base.text.is_empty()
        };
        if let Some(base) = spans.iter().take(MAX_SPANS).position(is_base) {
            let small = std::mem::take(&mut spans[index]);
            let base = &mut spans[base];
            base.text += &shifted_after(&base.text, &small.text, Shift::Raised);
            base.right = small.right;
        }
    }
    spans.retain(|span| !span.text.is_empty());
}

fn combining_accent(spacing: char) -> Option<char> {
    Some(match spacing {
        '`' => '\u{300}',
        '´' => '\u{301}',
        'ˆ' => '\u{302}',
        '˜' => '\u{303}',
        '˘' => '\u{306}',
        '¨' => '\u{308}',
        '˚' => '\u{30a}',
        'ˇ' => '\u{30c}',
        '¸' => '\u{327}',
        _ => return None,
    })
}
