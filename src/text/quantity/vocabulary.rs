//! The words for numbers, units and dates, kept as data under `words/`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use serde::Deserialize;

use super::super::lexicon::WordSet;
use super::Bound;
use super::tokens::tokenise;
use crate::domain::Lang;

const COMMON: &str = include_str!("words/common.toml");
const TABLES: [(&str, &str); 7] = [
    ("en", include_str!("words/en.toml")),
    ("es", include_str!("words/es.toml")),
    ("de", include_str!("words/de.toml")),
    ("fr", include_str!("words/fr.toml")),
    ("pt", include_str!("words/pt.toml")),
    ("it", include_str!("words/it.toml")),
    ("zh", include_str!("words/zh.toml")),
];

/// `words/en.toml` explains each list.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    decimal_comma: bool,
    month_first: bool,
    grammar: Grammar,
    months: String,
    cardinals: BTreeMap<String, f64>,
    ordinals: BTreeMap<String, f64>,
    fractions: BTreeMap<String, f64>,
    scales: BTreeMap<String, f64>,
    money_scales: BTreeMap<String, f64>,
    bounds: Bounds,
    currencies: BTreeMap<String, String>,
    units: BTreeMap<String, BTreeMap<String, Conversion>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Bounds {
    about: String,
    above: String,
    at_least: String,
    below: String,
    at_most: String,
    before: String,
    after: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grammar {
    pub articles: WordSet,
    pub and: WordSet,
    pub of: WordSet,
    pub to: WordSet,
    pub between: WordSet,
    pub ratio: WordSet,
    pub ordinal_endings: WordSet,
    pub plural_endings: WordSet,
    pub plurals: WordSet,
    pub people: WordSet,
    pub before_years: WordSet,
    pub doubtful_months: WordSet,
    pub centuries: WordSet,
    pub before_era: WordSet,
    pub era: WordSet,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Conversion {
    Factor(f64),
    /// A factor, and what is added after it.
    Shifted(f64, f64),
}

#[derive(Clone, PartialEq)]
pub enum Unit {
    Money(String),
    Measure(String, Conversion),
}

/// Phrases with their meanings. A key is a phrase's tokens, each followed by a space.
pub struct Phrases<T> {
    pub meanings: HashMap<String, T>,
    pub openers: HashSet<String>,
}

impl<T: Clone> Phrases<T> {
    /// Each entry is a list of spellings and what they mean. Later entries win.
    fn new<'a>(entries: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut phrases = Self { meanings: HashMap::new(), openers: HashSet::new() };
        for (spellings, meaning) in entries {
            for spelling in spellings.split_whitespace() {
                let tokens = tokenise(&spelling.replace('_', " "), false);
                phrases.openers.extend(tokens.first().map(|token| token.text.clone()));
                phrases
                    .meanings
                    .insert(tokens.iter().flat_map(|token| [&token.text, " "]).collect(), meaning.clone());
            }
        }
        phrases
    }
}

pub struct Vocabulary {
    pub decimal_comma: bool,
    pub month_first: bool,
    pub grammar: Grammar,
    pub months: Phrases<u32>,
    pub cardinals: Phrases<f64>,
    pub ordinals: Phrases<f64>,
    pub fractions: Phrases<f64>,
    pub scales: Phrases<f64>,
    pub money_scales: Phrases<f64>,
    pub(super) bounds: Phrases<Bound>,
    pub(super) date_bounds: Phrases<Bound>,
    pub units: Phrases<Unit>,
}

impl Vocabulary {
    /// A language that we have no words for gets only the symbols of `common.toml`.
    pub fn of(lang: Lang) -> &'static Self {
        static PARSED: [OnceLock<Vocabulary>; TABLES.len() + 1] =
            [const { OnceLock::new() }; TABLES.len() + 1];
        let place = TABLES.iter().position(|(code, _)| *code == lang.code()).unwrap_or(TABLES.len());
        let parse = |text| toml::from_str(text).expect("embedded vocabularies parse");
        PARSED[place]
            .get_or_init(|| Self::new(&parse(COMMON), parse(TABLES.get(place).map_or("", |table| table.1))))
    }

    fn new(common: &Table, own: Table) -> Self {
        let numbers = |list: fn(&Table) -> &BTreeMap<String, f64>| {
            Phrases::new(list(common).iter().chain(list(&own)).map(|(words, &value)| (words.as_str(), value)))
        };
        let bounds = |lists: &[(&String, Bound)]| {
            Phrases::new(lists.iter().map(|&(words, bound)| (words.as_str(), bound)))
        };
        let Bounds { about, above, at_least, below, at_most, before, after } = &own.bounds;
        let mut units = Vec::new();
        for table in [common, &own] {
            for (code, words) in &table.currencies {
                units.push((words.as_str(), Unit::Money(code.clone())));
            }
            for (dimension, conversions) in &table.units {
                for (words, &by) in conversions {
                    units.push((words.as_str(), Unit::Measure(dimension.clone(), by)));
                }
            }
        }
        Self {
            decimal_comma: own.decimal_comma,
            month_first: own.month_first,
            months: Phrases::new(own.months.split(',').zip(1..)),
            cardinals: numbers(|table| &table.cardinals),
            ordinals: numbers(|table| &table.ordinals),
            fractions: numbers(|table| &table.fractions),
            scales: numbers(|table| &table.scales),
            money_scales: numbers(|table| &table.money_scales),
            bounds: bounds(&[
                (about, Bound::About),
                (above, Bound::Above),
                (at_least, Bound::AtLeast),
                (below, Bound::Below),
                (at_most, Bound::AtMost),
            ]),
            date_bounds: bounds(&[(before, Bound::Below), (after, Bound::Above)]),
            units: Phrases::new(units),
            grammar: own.grammar,
        }
    }
}
