//! Cuts a text into numerals, words and symbols.

use std::ops::Range;

use crate::text::words;

pub struct Token {
    pub range: Range<usize>,
    /// Its text in lower case. A numeral loses its spaces, so "1 000" is "1000".
    pub text: String,
}

pub fn tokenise(text: &str, decimal_comma: bool) -> Vec<Token> {
    let is_letter = |c: char| c.is_alphabetic() && !words::is_ideograph(c) && !matches!(c, 'º' | 'ª');
    let mut tokens = Vec::new();
    let mut at = 0;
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
