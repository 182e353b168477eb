//! Remembers what a mailbox has said, so that a reply's copy of it is not counted again.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::body::Piece;

/// Words are compared in runs of this many, so a quotation is known however it was wrapped or cut short.
const RUN: usize = 4;

#[derive(Default)]
pub(super) struct History(HashSet<u64>);

impl History {
    /// Leaves out the quoted pieces of which every word has been seen. One in which a figure was changed stays.
    pub fn without_repeats(&mut self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        let is_new: Vec<bool> =
            pieces.iter().map(|piece| !piece.is_quoted || !self.has(&piece.text)).collect();
        // A line such as "On Monday, Ann wrote:" goes with what it introduces.
        let mut index = 0;
        pieces.retain(|piece| {
            index += 1;
            let introduces = piece.is_quoted && piece.text.ends_with(':');
            is_new[index - 1] && !(introduces && is_new.get(index) == Some(&false))
        });
        // As one text, since a reply may join or split the paragraphs.
        let all: Vec<&str> = pieces.iter().flat_map(|piece| words(&piece.text)).collect();
        self.0.extend(all.windows(RUN).map(hash));
        self.0.extend(pieces.iter().map(|piece| hash(&words(&piece.text))));
        pieces
    }

    fn has(&self, text: &str) -> bool {
        let words = words(text);
        self.0.contains(&hash(&words))
            || (words.len() >= RUN && words.windows(RUN).all(|run| self.0.contains(&hash(run))))
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

fn hash(words: &[&str]) -> u64 {
    FixedState::default().hash_one(words)
}
