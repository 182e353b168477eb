//! A statement as the rules see it: its content words, names, negations and quantities.

mod contrast;
mod senses;
mod tokens;

use std::collections::HashSet;
use std::ops::Range;

pub use self::senses::Lists;
use self::senses::Senses;
pub use self::tokens::{Token, tokens};
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::quantity::{Quantity, quantities};
use crate::text::words;

/// A negation denies at most this many content words.
const NEGATION_REACH: usize = 3;

pub struct Statement<'a> {
    pub text: &'a str,
    /// Its content words, in order. Numerals and units are left to `quantities`.
    pub words: Vec<Word>,
    pub quantities: Vec<Quantity>,
    /// The senses of all its content words, including those within quantities.
    senses: HashSet<String>,
    pub lang: Lang,
}

pub struct Word {
    pub range: Range<usize>,
    /// A term that the word shares with its other forms and its synonyms.
    pub sense: String,
    pub capitalised: bool,
    pub denied: bool,
    /// Whether it follows "may", "if" or the like in its clause.
    pub hedged: bool,
}

impl<'a> Statement<'a> {
    pub fn new(text: &'a str, lang: Lang) -> Self {
        let lexicon = Lexicon::of(lang);
        let known = Senses::of(lang);
        let lists = &known.lists;
        let quantities = quantities(text, lang);
        let pieces: Vec<_> =
            pieces(text).into_iter().map(|range| (words::lower(&text[range.clone()]), range)).collect();
        let idiom = |first: &str, second: &str| lists.not_denials.has(&format!("{first}_{second}"));
        let mut found = Vec::new();
        let mut senses = HashSet::new();
        let mut reach = 0_usize;
        let mut hedged = false;
        let mut end = 0;
        for (place, (word, range)) in pieces.iter().enumerate() {
            if lists.turns.has(word)
                || text[end..range.start].contains([',', ';', ':', '.', '(', ')', '，', '。'])
            {
                (reach, hedged) = (0, false);
            }
            end = range.end;
            let (next, next_start) =
                pieces.get(place + 1).map_or(("", end), |(next, range)| (next, range.start));
            let quantity =
                quantities.get(quantities.partition_point(|quantity| quantity.range.end <= range.start));
            let inside = quantity.filter(|quantity| quantity.range.start < end);
            let capitalised = text[range.start..].starts_with(char::is_uppercase);
            if inside.is_none() && lists.is_negation(word, lang) {
                // "No. 5", and titles such as "Doctors Without Borders".
                let amid_names = found.last().is_some_and(|last: &Word| last.capitalised)
                    && text[next_start..].starts_with(char::is_uppercase);
                let idle =
                    idiom(word, next) || text[end..].starts_with(['.', '-']) || (amid_names && place > 0);
                reach = if idle { 0 } else { NEGATION_REACH };
                continue;
            }
            hedged |= inside.is_none() && (lists.hedges.has(word) || lists.conditions.has(word));
            let before_figure = quantity.is_some_and(|quantity| quantity.range.start == next_start);
            // "Up" is a function word, except in "up 8%".
            let direction = before_figure && known.opposites.contains_key(&known.sense(word, lang));
            let initial = word.len() == 1 && text[end..].starts_with('.') && inside.is_none() && capitalised;
            let idle = lists.empty.has(word) || initial || (place > 0 && idiom(&pieces[place - 1].0, word));
            if idle || (lexicon.stop.has(word) && !direction) {
                continue;
            }
            let sense = known.sense(word, lang);
            senses.insert(sense.clone());
            if inside.is_none_or(|quantity| {
                quantity.counts() && !word.starts_with(char::is_numeric) && quantity.range.end == end
            }) {
                found.push(Word { range: range.clone(), sense, capitalised, denied: reach > 0, hedged });
                reach = reach.saturating_sub(1);
            }
        }
        Self { text, words: found, quantities, senses, lang }
    }

    pub fn has(&self, word: &Word) -> bool {
        self.senses.contains(&word.sense)
    }

    /// The share of this statement's words that `other` has, as they are or as their opposite. "16 km"
    /// implies "long", unless another measure is named.
    pub fn share_in(&self, other: &Statement) -> f32 {
        let measures = &Senses::of(self.lang).measures;
        let unnamed = measures.is_disjoint(&other.senses)
            && self.quantities.iter().any(|ours| !ours.is_date() && other.rivals(ours).next().is_some());
        share(&self.words, |word| {
            other.has(word) || other.has_opposite(word) || (unnamed && measures.contains(&word.sense))
        })
    }

    /// Runs of capitalised words. German capitalises every noun, so there they tell nothing.
    pub fn names(&self) -> impl Iterator<Item = &[Word]> {
        let adjacent = |a: &Word, b: &Word| {
            a.capitalised
                && b.capitalised
                && self.text[a.range.end..b.range.start].trim_matches([' ', '-']).is_empty()
        };
        self.words.chunk_by(adjacent).filter(|run| run[0].capitalised && self.lang.code() != "de")
    }

    /// The text from the first of `run` to the last.
    pub fn spell(&self, run: &[Word]) -> &'a str {
        run.first().zip(run.last()).map_or("", |(first, last)| &self.text[first.range.start..last.range.end])
    }

    fn has_opposite(&self, word: &Word) -> bool {
        Senses::of(self.lang)
            .opposites
            .get(&word.sense)
            .is_some_and(|opposite| self.senses.contains(opposite))
    }
}

/// The share of `items` that pass, or zero if there are none.
pub fn share<T>(items: impl IntoIterator<Item = T>, mut passes: impl FnMut(T) -> bool) -> f32 {
    let (passed, all) = items
        .into_iter()
        .fold((0_usize, 0_usize), |(passed, all), item| (passed + usize::from(passes(item)), all + 1));
    passed as f32 / all.max(1) as f32
}

/// The words of `text`, with each ideograph as one.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    for word in words::split(text) {
        if text[word.start..].starts_with(words::is_ideograph) {
            pieces.extend(
                text[word.clone()]
                    .char_indices()
                    .map(|(at, c)| word.start + at..word.start + at + c.len_utf8()),
            );
        } else {
            pieces.push(word);
        }
    }
    pieces
}
