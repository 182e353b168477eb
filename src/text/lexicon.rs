//! What the rules know of each language, kept as data under `lexicon/`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use serde::Deserialize;

use super::words;
use crate::domain::Lang;

const TABLES: [(&str, &str); 7] = [
    ("en", include_str!("lexicon/en.toml")),
    ("es", include_str!("lexicon/es.toml")),
    ("de", include_str!("lexicon/de.toml")),
    ("fr", include_str!("lexicon/fr.toml")),
    ("pt", include_str!("lexicon/pt.toml")),
    ("it", include_str!("lexicon/it.toml")),
    ("zh", include_str!("lexicon/zh.toml")),
];

/// `lexicon/en.toml` explains each list.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lexicon {
    pub stop: WordSet,
    pub light: WordSet,
    pub pronouns: Patterns,
    pub self_contained: Patterns,
    pub abbreviations: WordSet,
    pub negations: WordSet,
    pub suppositions: WordSet,
    pub demonstratives: WordSet,
    pub pointers: WordSet,
    pub within: WordSet,
    pub determiners: WordSet,
    pub documents: WordSet,
    pub present: Patterns,
    pub expired: Patterns,
    pub scopes: Patterns,
    pub cause_follows: Patterns,
    pub cause_precedes: Patterns,
    pub clause_breaks: WordSet,
    pub capitalises_nouns: bool,
    pub openers: WordSet,
    pub signposts: Patterns,
    pub months: WordSet,
    pub numbers: WordSet,
    pub conjunctions: WordSet,
    pub synonyms: String,
    pub corrections: Patterns,
    pub kinds: Kinds,
    pub answers: Answers,
    /// The phrases that ask for each dimension, such as "length", by its name.
    pub measures: BTreeMap<String, Patterns>,
    pub requests: Requests,
    pub forms: Forms,
    pub tables: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Requests {
    pub courtesies: Patterns,
    pub modals: Patterns,
    pub commands: Patterns,
    pub instructions: Patterns,
    pub manners: Patterns,
    pub covering: Patterns,
    pub interrogatives: WordSet,
    pub auxiliaries: WordSet,
    pub subjects: WordSet,
    pub articles: WordSet,
    pub summary: Patterns,
    pub whole: WordSet,
    pub definition: Patterns,
    pub list: Patterns,
    pub counting: Patterns,
    pub version: WordSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forms {
    pub means: WordSet,
    pub is: WordSet,
    pub main_points: Patterns,
    pub extents: WordSet,
    pub ahead: WordSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    pub most: WordSet,
    pub least: WordSet,
    pub total: WordSet,
    pub change: WordSet,
    pub refinements: Patterns,
    pub ranks: WordSet,
    pub scales: WordSet,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kinds {
    pub how_to: Patterns,
    pub comparison: Patterns,
    pub cause: Patterns,
    pub forecast: Patterns,
    pub yes_no: Patterns,
    pub topic: Patterns,
    pub fact: Patterns,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Answers {
    pub date: Patterns,
    pub quantity: Patterns,
    pub name: Patterns,
}

impl Lexicon {
    /// Empty for a language that we have no lists for.
    pub fn of(lang: Lang) -> &'static Self {
        static PARSED: [OnceLock<Lexicon>; TABLES.len() + 1] = [const { OnceLock::new() }; TABLES.len() + 1];
        let place = TABLES.iter().position(|(code, _)| *code == lang.code()).unwrap_or(TABLES.len());
        let parse = |(_, text): &(&str, &str)| toml::from_str(text).expect("embedded lexicons parse");
        PARSED[place].get_or_init(|| TABLES.get(place).map(parse).unwrap_or_default())
    }

    /// The languages that have a lexicon, English first.
    pub fn languages() -> impl Iterator<Item = Lang> {
        TABLES.iter().filter_map(|(code, _)| code.parse().ok())
    }
}

#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct WordSet(HashSet<String>);

impl From<String> for WordSet {
    fn from(list: String) -> Self {
        Self(list.split_whitespace().map(str::to_owned).collect())
    }
}

impl WordSet {
    /// Case matters, and all lists but `openers` are in lower case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// Phrases, matched against a [`Plain`] text.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Patterns(Vec<String>);

impl From<String> for Patterns {
    fn from(list: String) -> Self {
        let pattern = |phrase: &str| match phrase.strip_prefix('^') {
            _ if phrase.starts_with(words::is_ideograph) => phrase.to_owned(),
            Some(opening) => format!("^ {} ", opening.replace('_', " ")),
            None => format!(" {} ", phrase.replace('_', " ")),
        };
        Self(list.split_whitespace().map(pattern).collect())
    }
}

impl Patterns {
    pub fn occur_in(&self, text: &Plain) -> bool {
        self.0.iter().any(|pattern| text.0.contains(pattern))
    }

    /// Where each phrase stands in `text`, in order. Of those that start at one word, only the longest is given.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let found: Vec<_> =
            words::split(text).map(|word| (words::lower(&text[word.clone()]), word)).collect();
        let starting_at = |start: usize| {
            let end = |pattern: &String| {
                let run = found.get(start..start + pattern.split_whitespace().count())?;
                let is_it = run.iter().map(|(word, _)| word).eq(pattern.split_whitespace());
                if is_it { run.last().map(|(_, last)| last.end) } else { None }
            };
            self.0.iter().filter_map(end).max().map(|end| found[start].1.start..end)
        };
        (0..found.len()).filter_map(starting_at).collect()
    }

    /// What follows the phrase that `text` opens with, if it opens with one.
    pub fn after<'a>(&self, text: &'a str) -> Option<&'a str> {
        let opening = self.places(text).into_iter().next()?;
        (Some(opening.start) == words::split(text).next().map(|word| word.start))
            .then(|| &text[opening.end..])
    }

    /// Whether one of the phrases has this word.
    pub fn have_word(&self, word: &str) -> bool {
        self.0.iter().any(|pattern| pattern.split_whitespace().any(|own| own == word))
    }

    pub fn open(&self, text: &Plain) -> bool {
        self.0.iter().any(|pattern| text.0[2..].starts_with(pattern.trim_start()))
    }
}

/// A text's words in lower case, with one space around each and a mark at the start.
pub struct Plain(String);

impl Plain {
    pub fn new(text: &str) -> Self {
        let mut plain = String::from("^ ");
        for word in words::split(text) {
            plain.extend([&words::lower(&text[word]), " "]);
        }
        Self(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lexicon_parses() {
        assert!(Lexicon::languages().all(|lang| Lexicon::of(lang).stop.iter().count() > 20));
    }

    #[test]
    fn patterns_match_whole_words_and_may_be_tied_to_the_start() {
        let patterns = Patterns::from("^is how_many".to_owned());
        let found = ["Is it?", "What is it?", "And HOW many?", "Show many"]
            .map(|t| patterns.occur_in(&Plain::new(t)));
        assert_eq!(found, [true, false, true, false]);
    }
}
