//! Which words mean the same, the opposite or a different measure, kept as data under `words/`.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use serde::Deserialize;

use crate::domain::Lang;
use crate::text::lexicon::{Lexicon, Patterns, WordSet};
use crate::text::words;

const TABLES: [(&str, &str); 6] = [
    ("en", include_str!("words/en.toml")),
    ("es", include_str!("words/es.toml")),
    ("de", include_str!("words/de.toml")),
    ("fr", include_str!("words/fr.toml")),
    ("pt", include_str!("words/pt.toml")),
    ("it", include_str!("words/it.toml")),
];

/// `words/en.toml` explains each list.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lists {
    pub negations: WordSet,
    pub not_denials: WordSet,
    pub turns: WordSet,
    pub hedges: WordSet,
    pub softeners: WordSet,
    pub reports: WordSet,
    pub sayings: WordSet,
    pub cautions: WordSet,
    pub conditions: WordSet,
    pub contrasts: WordSet,
    pub scopes: WordSet,
    pub relatives: WordSet,
    pub joiners: WordSet,
    pub articles: WordSet,
    pub asides: WordSet,
    pub past: WordSet,
    pub present: WordSet,
    pub causes: Patterns,
    pub associations: Patterns,
    pub intentions: WordSet,
    pub restrictions: WordSet,
    pub absolutes: Vec<Absolute>,
    pub exclusive: Vec<Vec<WordSet>>,
    pub empty: WordSet,
    synonyms: String,
    measures: String,
    opposites: String,
}

#[derive(Deserialize)]
pub struct Absolute {
    pub claimed: WordSet,
    pub backed_by: WordSet,
}

impl Lists {
    pub fn of(lang: Lang) -> &'static Self {
        &Senses::of(lang).lists
    }

    pub fn is_negation(&self, word: &str, lang: Lang) -> bool {
        Lexicon::of(lang).negations.has(word) || self.negations.has(word)
    }
}

/// A sense is the term that stands for a word and its synonyms.
#[derive(Default)]
pub struct Senses {
    pub lists: Lists,
    pub measures: HashSet<String>,
    pub opposites: HashMap<String, String>,
    by_term: HashMap<String, String>,
}

impl Senses {
    pub fn of(lang: Lang) -> &'static Self {
        static NONE: OnceLock<Senses> = OnceLock::new();
        static PARSED: [OnceLock<Senses>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        match TABLES.iter().position(|(code, _)| *code == lang.code()) {
            Some(place) => PARSED[place].get_or_init(|| {
                Self::new(toml::from_str(TABLES[place].1).expect("embedded senses parse"), lang)
            }),
            None => NONE.get_or_init(Self::default),
        }
    }

    fn new(lists: Lists, lang: Lang) -> Self {
        let mut senses = Self::default();
        for line in Lexicon::of(lang).synonyms.lines().chain(lists.synonyms.lines()) {
            senses.join(line, lang);
        }
        for line in lists.measures.lines() {
            let sense = senses.join(line, lang);
            senses.measures.extend(sense);
        }
        for (left, right) in lists.opposites.lines().filter_map(|line| line.split_once('|')) {
            if let (Some(left), Some(right)) = (senses.join(left, lang), senses.join(right, lang)) {
                senses.opposites.extend([(left.clone(), right.clone()), (right, left)]);
            }
        }
        Self { lists, ..senses }
    }

    /// Gives the words of `line` one sense, that of the first.
    fn join(&mut self, line: &str, lang: Lang) -> Option<String> {
        let sense = self.sense(line.split_whitespace().next()?, lang);
        self.by_term.extend(line.split_whitespace().map(|word| (words::term(word, lang), sense.clone())));
        Some(sense)
    }

    /// `word` must be in lower case.
    pub fn sense(&self, word: &str, lang: Lang) -> String {
        let term = words::term(word, lang);
        self.by_term.get(&term).cloned().unwrap_or(term)
    }
}
