//! Every word of a statement, function words too, and the clauses that they fall into.

use std::ops::Range;

use super::{Lists, Statement, Word, pieces};
use crate::text::words;

pub struct Token {
    /// Its text in lower case. A figure keeps its sign, its currency and its per cent.
    pub text: String,
    pub range: Range<usize>,
    pub is_capitalised: bool,
}

pub fn tokens(text: &str) -> Vec<Token> {
    const BEFORE_FIGURE: &str = "$€£¥₹<>≤≥~±−-+.";
    const OPERATORS: &str = "<>≤≥≠±×/^";
    let token = |mut range: Range<usize>| {
        if text[range.clone()].starts_with(char::is_numeric) {
            let before = text[..range.start].trim_end_matches(|c| BEFORE_FIGURE.contains(c));
            // Between two words, a hyphen or a full stop is no sign.
            if !before.ends_with(char::is_alphanumeric) {
                range.start = before.len();
            }
            range.end =
                text.len() - text[range.end..].trim_start_matches(['%', '‰', '+', '€', '$', '£']).len();
        }
        let word = &text[range.clone()];
        // Folding would make 10⁶ into 106.
        let lowered = if word.contains(char::is_numeric) { word.to_lowercase() } else { words::lower(word) };
        let sign = text[..range.start]
            .trim_end()
            .chars()
            .next_back()
            .filter(|c| OPERATORS.contains(*c) && word.contains(char::is_numeric));
        let lowered = sign.map_or(lowered.clone(), |sign| format!("{sign}{lowered}"));
        Token { text: lowered, is_capitalised: word.starts_with(char::is_uppercase), range }
    };
    pieces(text).into_iter().map(token).collect()
}

impl Statement<'_> {
    /// The clause, or the cell of a row, that holds this byte.
    pub fn clause_at(&self, at: usize) -> Range<usize> {
        let turns = &Lists::of(self.lang).turns;
        let mut clause = 0..self.text.len();
        let mut end = 0;
        for token in tokens(self.text) {
            let start = token.range.start;
            let is_in_figure =
                self.quantities.iter().any(|figure| figure.range.start < start && start < figure.range.end);
            let gap = &self.text[end.min(start)..start];
            end = token.range.end;
            if is_in_figure || !(gap.contains([',', ';', '|', '，', '；']) || turns.has(&token.text)) {
                continue;
            } else if start > at {
                clause.end = start;
                break;
            }
            clause.start = start;
        }
        clause
    }

    pub fn words_in(&self, range: &Range<usize>) -> &[Word] {
        let first = self.words.partition_point(|word| word.range.start < range.start);
        let end = self.words.partition_point(|word| word.range.start < range.end);
        &self.words[first..end.max(first)]
    }
}
