//! Tells a hyphen that only splits a word at the end of a line from one that belongs to the word.

use std::collections::HashSet;

use crate::domain::Lang;
use crate::read::typography::is_unspaced;

/// How much of a document's text is used to tell its language.
const SAMPLE_BYTES: usize = 4_000;

/// How a document spells its words in the middle of a line.
pub(in crate::read) struct Hyphens {
    words: foldhash::HashSet<String>,
    is_english: bool,
}

impl Hyphens {
    pub fn seen_in<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut words = HashSet::<&str, foldhash::fast::RandomState>::default();
        let mut sample = String::new();
        for line in lines {
            words.extend(line.split(|c| !is_in_word(c)));
            if sample.len() < SAMPLE_BYTES && line.len() > 40 {
                sample += &format!("{line} ");
            }
        }
        let is_english = crate::text::language_of(&sample, Lang::EN) == Lang::EN;
        Self { words: words.into_iter().map(str::to_lowercase).collect(), is_english }
    }

    /// Appends a line, mending a word that was split at the end of the one before.
    pub fn join(&self, text: &mut String, line: &str) {
        if crate::text::addresses::goes_on(text, line) {
            return text.push_str(line);
        }
        let head = text.rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
        let tail = line.split(|c| !is_in_word(c)).next().unwrap_or_default();
        if let Some(stem) = head.strip_suffix('-').filter(|stem| !stem.is_empty()) {
            if ["and", "or", "und", "oder"].contains(&tail) {
                text.push(' '); // "short- and long-term"
            } else if stem.ends_with(char::is_lowercase)
                && tail.starts_with(char::is_lowercase)
                && !self.is_compound(&stem.to_lowercase(), tail)
            {
                text.pop();
            }
        } else {
            let is_tight = text.ends_with(is_unspaced) && line.starts_with(is_unspaced);
            let ends_in_dash = text.strip_suffix(['–', '—', '/']).is_some_and(|rest| !rest.ends_with(' '));
            let ends_in_address = text.rsplit(' ').next().is_some_and(|word| word.contains("://"));
            if !text.is_empty() && !is_tight && (!ends_in_dash || ends_in_address) {
                text.push(' ');
            }
        }
        text.push_str(line);
    }

    /// The document's own spelling counts first. Otherwise two words that do not make a third are a compound.
    fn is_compound(&self, stem: &str, tail: &str) -> bool {
        let (last, next) = (stem.rsplit('-').next().unwrap_or(stem), tail.split('-').next().unwrap_or(tail));
        let joined = format!("{last}{next}");
        // Typesetters never leave one letter before a break, so "x-" is the start of "x-ray".
        if last.chars().count() == 1 || self.words.contains(&format!("{stem}-{tail}")) {
            return true;
        } else if self.words.contains(&joined) {
            return false;
        } else if !self.is_english {
            return stem.contains('-');
        }
        !is_word(&joined)
            && (stem.contains('-') || (last.len() > 2 && next.len() > 2 && is_word(last) && is_word(next)))
    }
}

fn is_word(word: &str) -> bool {
    random_word::all(random_word::Lang::En).binary_search(&word).is_ok()
}

fn is_in_word(c: char) -> bool {
    (c.is_alphanumeric() && !is_unspaced(c)) || c == '-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hyphens_that_split_a_word_are_removed() {
        assert!(random_word::all(random_word::Lang::En).is_sorted(), "the list is searched by halves");
        let hyphens = Hyphens::seen_in(["a co-op in the namespace"].into_iter());
        let cases = [
            ("con-", "struction", "construction"),
            ("long-", "term", "long-term"),
            ("co-", "op", "co-op"),
            ("name-", "space", "namespace"),
            ("under-", "stand", "understand"),
            ("COVID-", "19", "COVID-19"),
            ("short-", "and long", "short- and long"),
            ("大桥", "很长", "大桥很长"),
        ];
        for (first, second, expected) in cases {
            let mut text = first.to_owned();
            hyphens.join(&mut text, second);
            assert_eq!(text, expected);
        }
    }
}
