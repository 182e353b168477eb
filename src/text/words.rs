//! From text to words, and from words to the terms that are matched.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::domain::Lang;

/// Longer runs are hashes or encoded data.
const LONGEST_WORD: usize = 64;

/// A character of a script that is written without spaces, or whose words carry their particles.
pub fn is_ideograph(c: char) -> bool {
    matches!(c as u32, 0x0E00..=0x0E7F | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF)
}

/// The words of `text`. `1,149.5`, `don't` and `max_connections` are one word each, and so is a
/// whole run of ideographs.
pub fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(char::is_alphanumeric)?;
        let mut chars = text[start..].char_indices().peekable();
        let mut last = chars.next()?.1;
        let ideographic = is_ideograph(last);
        at = text.len();
        while let Some((offset, c)) = chars.next() {
            let next = chars.peek().map_or(' ', |(_, next)| *next);
            let inside = match c {
                '.' | ',' => last.is_ascii_digit() && next.is_ascii_digit(),
                // C++ and C#.
                '+' | '#' => {
                    last == '+' || (offset == 1 && last.is_ascii_alphabetic() && !next.is_alphanumeric())
                }
                '_' => !ideographic && next.is_ascii_alphanumeric(),
                // After one letter it marks an elision, as in l'eau.
                '\'' | '’' => offset > 1 && last.is_ascii_alphabetic() && next.is_ascii_alphabetic(),
                _ if c.is_ascii() => !ideographic && c.is_ascii_alphanumeric(),
                _ => is_combining_mark(c) || (c.is_alphanumeric() && is_ideograph(c) == ideographic),
            };
            if !inside {
                at = start + offset;
                break;
            }
            last = c;
        }
        Some(start..at)
    })
}

/// Calls `each` with the units that are matched: words, and for ideographs each character and each
/// pair of neighbours.
pub fn units<'a>(text: &'a str, mut each: impl FnMut(&'a str)) {
    for word in split(text).map(|range| &text[range]) {
        if word.starts_with(is_ideograph) {
            let mut before = None;
            for (start, c) in word.char_indices() {
                let end = start + c.len_utf8();
                if let Some(before) = before.replace(start) {
                    each(&word[before..end]);
                }
                each(&word[start..end]);
            }
        } else if word.len() <= LONGEST_WORD {
            each(word);
        }
    }
}

/// The terms of the parts of a `snake_case` word. Any other word has none.
pub fn part_terms(word: &str, lang: Lang) -> impl Iterator<Item = String> {
    word.split('_')
        .filter(move |part| !part.is_empty() && part.len() < word.len())
        .map(move |part| term(part, lang))
}

/// The words of `text`, each in lower case.
pub fn lowered(text: &str) -> impl Iterator<Item = String> {
    split(text).map(|word| lower(&text[word]))
}

pub fn lower(word: &str) -> String {
    if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.nfkc().collect::<String>().to_lowercase().replace('’', "'")
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The term that a lower-case word is matched by: its stem without accents, or a number's digits.
pub fn term(word: &str, lang: Lang) -> String {
    if word.starts_with(is_ideograph) || word.contains('_') {
        return word.strip_suffix("'s").unwrap_or(word).replace([',', '\''], "");
    } else if word.starts_with(|c: char| c.is_ascii_digit()) {
        return word.replace([',', '.', '\''], "");
    }
    let word = word.strip_suffix("'s").unwrap_or(word);
    let stem = algorithm(lang).map_or(word.into(), |algorithm| Stemmer::create(algorithm).stem(word));
    stem.nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36F}' | '\'' | ',')).collect()
}

fn algorithm(lang: Lang) -> Option<Algorithm> {
    Some(match lang.code() {
        // Latin words within these scripts are mostly English.
        "en" | "zh" | "ja" | "ko" => Algorithm::English,
        "es" => Algorithm::Spanish,
        "de" => Algorithm::German,
        "fr" => Algorithm::French,
        "pt" => Algorithm::Portuguese,
        "it" => Algorithm::Italian,
        "nl" => Algorithm::Dutch,
        "sv" => Algorithm::Swedish,
        "da" => Algorithm::Danish,
        "no" => Algorithm::Norwegian,
        "fi" => Algorithm::Finnish,
        "hu" => Algorithm::Hungarian,
        "ro" => Algorithm::Romanian,
        "ru" => Algorithm::Russian,
        "tr" => Algorithm::Turkish,
        "el" => Algorithm::Greek,
        "ar" => Algorithm::Arabic,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_units(text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        units(text, |unit| found.push(unit));
        found
    }

    #[test]
    fn numbers_contractions_and_identifiers_stay_whole() {
        assert_eq!(
            all_units("It's 1,149.5 m, l'eau; work_mem."),
            ["It's", "1,149.5", "m", "l", "eau", "work_mem"]
        );
    }

    #[test]
    fn ideographs_give_characters_and_pairs() {
        assert_eq!(all_units("大桥长1149米"), ["大", "大桥", "桥", "桥长", "长", "1149", "米"]);
    }

    #[test]
    fn forms_of_a_word_share_a_term() {
        let es = "es".parse().unwrap();
        assert_eq!(term("bridges", Lang::EN), term("bridge's", Lang::EN));
        assert_eq!(term(&lower("CORAZO\u{301}N"), es), term("corazones", es));
        assert_eq!(term("1,149", Lang::EN), term("1.149", es));
    }
}
