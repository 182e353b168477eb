//! Looks at a text's tokens by position, and finds them in its language's word lists.

use std::ops::Range;

use super::tokens::{Token, tokenise};
use super::vocabulary::{Phrases, Vocabulary};
use crate::domain::Lang;
use crate::text::lexicon::{Lexicon, WordSet};
use crate::text::words;

/// No listed phrase has more tokens.
const LONGEST_PHRASE: usize = 5;

/// A text's tokens, by position. Any position may be asked for: past the end all is blank.
pub struct Reader<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    pub lang: Lang,
    pub vocabulary: &'static Vocabulary,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, lang: Lang) -> Self {
        let vocabulary = Vocabulary::of(lang);
        Self { text, tokens: tokenise(text, vocabulary.decimal_comma), lang, vocabulary }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    /// The token `back` places before `at`.
    pub fn before(&self, at: usize, back: usize) -> &str {
        at.checked_sub(back).map_or("", |at| self.word(at))
    }

    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    /// Whether no space lies between this token and the one before.
    pub fn attached(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at).is_some_and(|token| self.tokens[at - 1].range.end == token.range.start)
    }

    pub fn capitalised(&self, at: usize) -> bool {
        self.tokens
            .get(at)
            .is_some_and(|token| self.text[token.range.start..].starts_with(char::is_uppercase))
    }

    pub fn is_numeral(&self, at: usize) -> bool {
        self.word(at).starts_with(|c: char| c.is_ascii_digit())
    }

    /// A word of a script that uses spaces.
    pub fn is_word(&self, at: usize) -> bool {
        self.word(at).starts_with(|c: char| c.is_alphabetic() && !words::is_ideograph(c))
    }

    pub fn is_content(&self, at: usize) -> bool {
        self.is_word(at) && !Lexicon::of(self.lang).stop.has(self.word(at))
    }

    pub fn is_plural(&self, at: usize) -> bool {
        let grammar = &self.vocabulary.grammar;
        let word = self.word(at);
        let ends_so =
            grammar.plural_endings.iter().any(|ending| word.ends_with(ending)) && !word.ends_with("ss");
        (ends_so && word.len() > 2) || grammar.plurals.has(word) || grammar.people.has(word)
    }

    /// The position after `at` if that token is in `set`, else `at`.
    pub fn skip(&self, at: usize, set: &WordSet) -> usize {
        at + usize::from(set.has(self.word(at)))
    }

    pub fn skip_mark(&self, at: usize, mark: &str) -> usize {
        at + usize::from(self.word(at) == mark)
    }

    /// The meaning of the longest listed phrase at `at`, and the position after it.
    pub fn phrase<T>(&self, at: usize, phrases: &'static Phrases<T>) -> Option<(&'static T, usize)> {
        if !phrases.openers.contains(self.word(at)) {
            return None;
        }
        let mut key = String::new();
        let mut found = None;
        for (offset, token) in self.tokens[at..].iter().take(LONGEST_PHRASE).enumerate() {
            key.extend([&token.text, " "]);
            found = phrases.meanings.get(&key).map(|meaning| (meaning, at + offset + 1)).or(found);
        }
        found
    }

    /// Whether the numeral is joined to a word with a capital inside it, as in "2019-nCoV".
    pub fn opens_a_name(&self, at: usize) -> bool {
        let has_inner_capital = |token: &Token| {
            let word = &self.text[token.range.clone()];
            word.chars().skip(1).any(char::is_uppercase)
                && word.contains(char::is_lowercase)
                && word.len() > 3
        };
        self.word(at + 1) == "-"
            && self.attached(at + 1)
            && self.attached(at + 2)
            && has_inner_capital(&self.tokens[at + 2])
    }

    /// Whether the numeral at `at` is a part of a name, as in "A380" and "COVID-19", or of a clock time.
    pub fn is_label(&self, at: usize) -> bool {
        let joined = |at| self.attached(at) && self.is_word(at - 1);
        let clock = |colon| {
            self.word(colon) == ":"
                && self.attached(colon)
                && self.attached(colon + 1)
                && self.is_numeral(colon - 1)
                && self.is_numeral(colon + 1)
        };
        joined(at)
            || self.opens_a_name(at)
            || clock(at + 1)
            || (self.attached(at) && (clock(at - 1) || (self.word(at - 1) == "-" && joined(at - 1))))
    }
}
