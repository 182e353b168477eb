//! Links on their way through a reader. Text is trimmed and joined many times before its offsets are known, so a link
//! travels within it, between Unicode's annotation characters, until the builder takes it out.

use crate::domain::{Link, LinkTarget};

/// The character that marks where a link's words begin.
pub(super) const OPEN: &str = "\u{fff9}";
const TARGET: char = '\u{fffa}';
const CLOSE: char = '\u{fffb}';

/// What stands after a link's words.
pub(super) fn close(target: &LinkTarget) -> String {
    let (sign, name) = match target {
        LinkTarget::Address(address) => ('>', address),
        LinkTarget::Note(name) => ('^', name),
        LinkTarget::Anchor(name) => ('=', name),
    };
    format!("{TARGET}{sign}{}{CLOSE}", name.trim().replace(char::is_whitespace, "%20"))
}

/// A link that has no words of its own.
pub(super) fn point(target: &LinkTarget) -> String {
    format!("{OPEN}{}", close(target))
}

/// Appends `marked` to `text`, and its links to `links`.
pub(super) fn unpack(marked: &str, text: &mut String, links: &mut Vec<Link>) {
    if !marked.contains(TARGET) && !marked.contains(OPEN) {
        return text.push_str(marked);
    }
    for piece in marked.split(CLOSE) {
        let (words, target) = piece.split_once(TARGET).unwrap_or((piece, ""));
        let (before, linked) = words.rsplit_once(OPEN).unwrap_or((words, ""));
        text.push_str(&before.replace(OPEN, ""));
        let start = text.len();
        text.push_str(linked);
        let target = match target.split_at_checked(1) {
            Some((">", address)) => LinkTarget::Address(address.to_owned()),
            Some(("^", name)) => LinkTarget::Note(name.to_owned()),
            Some(("=", name)) => LinkTarget::Anchor(name.to_owned()),
            _ => continue,
        };
        links.push(Link { start, end: text.len(), target });
    }
}

/// The address in the code of a Word field, such as `HYPERLINK "https://example.org"`.
pub(super) fn of_field(code: &str) -> Option<LinkTarget> {
    let quoted = code.trim_start().strip_prefix("HYPERLINK")?.trim_start().strip_prefix('"')?;
    Some(LinkTarget::Address(quoted.split('"').next()?.to_owned()))
}
