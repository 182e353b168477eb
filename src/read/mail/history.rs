//! Remembers what a mailbox has said, so that a reply's copy of it is not counted again.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::body::Piece;
use crate::domain::PartKind;

/// Words are compared in runs of this many, so a quotation is known however it was wrapped or cut short.
const RUN: usize = 4;

#[derive(Default)]
pub(super) struct History(HashSet<u64>);

impl History {
    /// Leaves out the quoted pieces of which every word has been seen. One in which a figure was changed stays.
    pub fn without_repeats(&mut self, pieces: Vec<Piece>) -> Vec<Piece> {
        let is_new: Vec<bool> =
            pieces.iter().map(|piece| !piece.is_quoted || !self.has(&piece.text)).collect();
        let mut kept = Vec::new();
        let is_own: Vec<bool> = pieces.iter().map(|piece| !piece.is_quoted).collect();
        for (index, mut piece) in pieces.into_iter().enumerate() {
            // A line such as "On Monday, Ann wrote:" goes with what it introduces, and so does a table's head.
            let introduces =
                piece.is_quoted && (piece.text.ends_with(':') || piece.kind == PartKind::TableHead);
            if is_own.get(index + 1) == Some(&true) && piece.is_quoted && piece.text.ends_with('?') {
                // A reply that is written right below a quoted question means nothing without it, so the question is
                // kept.
                (piece.kind, piece.is_quoted) = (PartKind::Term, false);
                kept.push(piece);
            } else if piece.kind == PartKind::TableHead && is_new[index..].contains(&true)
                || (is_new[index] && !(introduces && is_new.get(index + 1) == Some(&false)))
            {
                kept.push(piece);
            }
        }
        let pieces = kept;
        // The words are remembered as one text, since a reply may join or split the paragraphs.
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
    // Signs count, since -5% is not 5%. Marks of emphasis and of lists come and go as a message is quoted.
    let words = text.split_whitespace().map(|word| word.trim_matches(['*', '_', '|', '•']));
    words.filter(|word| !word.is_empty() && *word != "-").collect()
}

fn hash(words: &[&str]) -> u64 {
    FixedState::default().hash_one(words)
}
