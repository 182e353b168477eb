//! The marks that stand in a text for what could not be read, and the list of their places.

use std::collections::BTreeMap;

pub(super) const PICTURE: &str = "[picture not read]";
pub(super) const EQUATION: &str = "[equation not read]";
pub(super) const OBJECT: &str = "[object not read]";
pub(super) const FORMULA: &str = "[formula not read]";
pub(super) const WORD: &str = "[word not read]";
pub(super) const PAGE: &str = "[page not read]";
pub(super) const ATTACHMENT: &str = "[attachment not read]";
pub(super) const SYMBOL: &str = "\u{fffd}";

/// The marks whose places the builder lists, each with the words for it. For any other mark, the reader that leaves
/// it reports the cause.
const LISTED: [(&str, &str); 5] = [
    (PICTURE, "pictures"),
    (EQUATION, "equations"),
    (OBJECT, "embedded objects"),
    (WORD, "unclear words"),
    (SYMBOL, "symbols"),
];
const MAX_PLACES: usize = 12;

/// Whether the text is one or more marks and nothing else.
pub fn is_only_marks(text: &str) -> bool {
    let all = [PICTURE, EQUATION, OBJECT, WORD, PAGE, ATTACHMENT];
    text.starts_with('[') && text.split_inclusive(']').all(|piece| all.contains(&piece.trim()))
}

/// For each kind of thing that was not read, its places in order.
#[derive(Default)]
pub(super) struct Omissions(BTreeMap<String, Vec<String>>);

impl Omissions {
    pub fn add(&mut self, things: &str, place: String) {
        let places = self.0.entry(things.to_owned()).or_default();
        if places.last() != Some(&place) {
            places.push(place);
        }
    }

    pub fn add_marks_in(&mut self, text: &str, place: impl Fn() -> String) {
        if !text.contains(" not read]") && !text.contains(SYMBOL) {
            return;
        }
        for (mark, things) in LISTED {
            if text.contains(mark) {
                self.add(&format!("{things} not read"), place());
            }
        }
    }

    /// As in "pictures not read: page 3, page 8".
    pub fn describe(&self) -> Option<String> {
        let mut lists = Vec::new();
        for (things, places) in &self.0 {
            let mut list = format!("{things}: {}", places[..places.len().min(MAX_PLACES)].join(", "));
            if places.len() > MAX_PLACES {
                list += &format!(" and {} more", places.len() - MAX_PLACES);
            }
            lists.push(list);
        }
        (!lists.is_empty()).then(|| lists.join("; "))
    }
}
