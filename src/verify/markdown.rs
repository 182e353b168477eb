//! Writes a report of any format as Markdown, which is the one form that its citations are read from.

use crate::domain::{Document, Format, LinkTarget, Part, PartKind};

const RAISED_DIGITS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// `document` was read with its links.
pub fn as_markdown(document: &Document) -> String {
    if document.format == Format::Text {
        return document.text.clone();
    }
    let (mut body, mut notes) = (String::new(), String::new());
    for part in document.parts.iter().filter(|part| part.kind != PartKind::Code) {
        let text = with_links(document, part);
        match part.kind {
            PartKind::Heading => body += &format!("# {text}\n\n"),
            // A note lies beside the words that refer to it, and Markdown has it at the end.
            PartKind::Note => notes += &format!("{text}\n\n"),
            _ => body += &format!("{text}\n\n"),
        }
    }
    body + &notes
}

fn with_links(document: &Document, part: &Part) -> String {
    let first = document.links.partition_point(|link| link.start < part.start);
    let (mut text, mut position) = (String::new(), part.start);
    for link in document.links[first..].iter().take_while(|link| link.end <= part.end) {
        text += &with_raised_marks(document.text.get(position..link.start).unwrap_or_default());
        let words = document.text.get(link.start..link.end).unwrap_or_default();
        text += &match &link.target {
            LinkTarget::Address(address) => format!("[{}](<{address}>)", words.trim_matches(['[', ']', ' '])),
            LinkTarget::Note(name) => format!("[^{name}]"),
            LinkTarget::Anchor(name) => format!("[^{name}]: "),
        };
        position = link.end;
    }
    text + &with_raised_marks(document.text.get(position..part.end).unwrap_or_default())
}

/// A raised number after a word is a citation. After a digit or a unit, as in 10⁶ and m², it is an exponent.
fn with_raised_marks(text: &str) -> String {
    let digit = |c: char| RAISED_DIGITS.chars().position(|raised| raised == c);
    let mut marked = String::new();
    for word in text.split_inclusive(' ') {
        let Some(start) = word.find(|c| digit(c).is_some()) else {
            marked += word;
            continue;
        };
        let end = word.trim_end_matches(|c| digit(c).is_none()).len();
        let (stem, number) = (&word[..start], &word[start..end]);
        let is_word = stem.chars().count() > 2 && stem.chars().all(char::is_alphabetic);
        if is_word || stem.ends_with(['.', ',', ')', '”']) {
            let number: String =
                number.chars().map(|c| digit(c).map_or(c.to_string(), |digit| digit.to_string())).collect();
            marked += &format!("{stem}[{}]{}", number.replace('⁻', "-"), &word[end..]);
        } else {
            marked += word;
        }
    }
    marked
}
