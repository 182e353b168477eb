//! Cuts a text into numerals, words and symbols, and looks them up.

use std::ops::Range;

use super::super::lexicon::{Lexicon, WordSet};
use super::super::words;
use super::vocabulary::{Phrases, Vocabulary};
use crate::domain::Lang;

/// No listed phrase has more tokens.
const LONGEST_PHRASE: usize = 5;

pub struct Token {
    range: Range<usize>,
    /// In lower case, and for a numeral without its spaces.
    pub text: String,
}

pub fn tokenise(text: &str, decimal_comma: bool) -> Vec<Token> {
    let is_letter = |c: char| c.is_alphabetic() && !words::is_ideograph(c) && !matches!(c, 'º' | 'ª');
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            '0'..='9' => numeral_length(rest, decimal_comma),
            _ if is_letter(first) => rest.find(|c| !is_letter(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let text = match first {
            '0'..='9' => rest[..length].replace(char::is_whitespace, ""),
            '–' | '—' | '−' | '‑' => "-".to_owned(),
            _ => rest[..length].to_lowercase(),
        };
        // A line break is kept, so that nothing is read across the cells of a list.
        if first == '\n' || !first.is_whitespace() {
            tokens.push(Token { range: at..at + length, text });
        }
        at += length;
    }
    tokens
}

/// Takes in separators that have digits on both sides, also as a tokeniser leaves them: "1 , 000".
fn numeral_length(text: &str, decimal_comma: bool) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    let short = end <= 3;
    loop {
        let joins = |separator: &str| {
            let count = digits(text[end..].strip_prefix(separator)?);
            let fits = match separator {
                "." => count > 0,
                "," => count > 0 && (decimal_comma || (short && count <= 3)),
                " . " => short && (1..=3).contains(&count),
                " " => short && count == 3 && (decimal_comma || text[end..].starts_with(" 000")),
                _ => short && count == 3,
            };
            fits.then_some(separator.len() + count)
        };
        match [".", ",", " , ", " . ", " ", "\u{a0}", "\u{202f}", "\u{2009}"].into_iter().find_map(joins) {
            Some(more) => end += more,
            None => return end,
        }
    }
}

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
        let (mut key, mut found) = (String::new(), None);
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
