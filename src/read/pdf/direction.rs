//! Hebrew and Arabic. A page has their letters as they are seen, and a text needs them as they are read.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::drawing::Letter;

pub(super) fn is_right_to_left(c: char) -> bool {
    c >= '\u{590}' && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// Whether most of the letters are read from right to left. `None` if none of them is.
pub(super) fn is_mostly_right_to_left(letters: &[Letter]) -> Option<bool> {
    let leftward = letters.iter().filter(|letter| letter.text.starts_with(is_right_to_left)).count();
    let all = || letters.iter().filter(|letter| letter.text.starts_with(char::is_alphabetic)).count();
    (leftward > 0).then(|| leftward * 2 > all())
}

/// Puts each line's letters in order from left to right, in whichever order they were drawn.
pub(super) fn as_seen(letters: &mut [Letter]) {
    for line in letters.chunk_by_mut(|a, b| (a.y - b.y).abs() < a.size * 0.5) {
        if !line.iter().any(|letter| letter.text.starts_with(is_right_to_left)) {
            continue;
        }
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        for letter in line {
            // Spaces were noted in the order of drawing, so only the gaps now tell of them.
            letter.follows_space = false;
            // A glyph of several letters has them as they are read, and is about to be reversed with the rest.
            if letter.text.starts_with(is_right_to_left) {
                letter.text = letter.text.chars().rev().collect();
            }
        }
    }
}

/// The reordering for display is, near enough, its own inverse. Numbers and Latin words keep their direction.
pub(super) fn as_read(seen: &str, is_page_right_to_left: bool) -> String {
    if !seen.contains(is_right_to_left) {
        return seen.to_owned();
    }
    let level = if is_page_right_to_left { Level::rtl() } else { Level::ltr() };
    // A left-to-right mark keeps a minus sign with its figure.
    let mut marked = String::new();
    for word in seen.split_inclusive(' ') {
        let is_negative =
            word.strip_prefix(['-', '−']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        marked += &if is_negative { format!("\u{200e}{word}") } else { word.to_owned() };
    }
    let read =
        ParagraphBidiInfo::new(&marked, Some(level)).reorder_line(0..marked.len()).replace('\u{200e}', "");
    // Some files name a bracket by its shape and some by its meaning. The first of a pair must open it.
    match (read.find(')'), read.find('(')) {
        (Some(close), Some(open)) if close < open => read.chars().map(mirrored).collect(),
        _ => read,
    }
}

fn mirrored(c: char) -> char {
    match c {
        '(' => ')',
        ')' => '(',
        other => other,
    }
}

#[test]
fn words_are_reversed_and_numbers_are_not() {
    assert_eq!(as_read(".(רטמ) 1,149 רשג", true), "גשר 1,149 (מטר).");
}
