//! Reads a number or a range with its unit, currency or counted noun.

use super::super::words;
use super::number::{self, Number};
use super::reader::Reader;
use super::vocabulary::{Conversion, Unit};
use super::{Dimension, Quantity};

/// A counted noun may come after this many other words, as in "120 new guest rooms".
const MOST_ADJECTIVES: usize = 3;

/// A number with whatever unit was written beside it.
#[derive(Clone, Copy)]
struct Amount {
    number: Number,
    unit: Option<&'static Unit>,
    end: usize,
}

/// The quantity that starts at a token, and the position after it.
pub fn read(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let grammar = &reader.vocabulary.grammar;
    let start = reader.skip(at, &grammar.between);
    let first = single(reader, start);
    if let Some((place, end)) =
        number::ordinal(reader, at).filter(|(_, end)| first.is_none_or(|first| first.end < *end))
    {
        return (!reader.is_label(at)).then(|| (Quantity::new(Dimension::Ordinal, place, place, 0.), end));
    }
    let first = first?;
    let (low, high) = match range(reader, at, first) {
        Some(ends) => ends,
        None if start > at => return None,
        None => (first, first),
    };
    let mut end = high.end;
    let slack = low.number.slack.min(high.number.slack);
    let (dimension, conversion) = match high.unit.or(low.unit) {
        Some(Unit::Money(code)) => (Dimension::Money(code), Conversion::Factor(1.)),
        Some(Unit::Measure(name, by)) if name == "percent" => (Dimension::Percent, *by),
        Some(Unit::Measure(name, by)) => (Dimension::Unit(name), *by),
        None if high.number.fraction => (Dimension::Percent, Conversion::Factor(100.)),
        // "3D" and "4x4" are names.
        None if reader.attached(end) && reader.is_word(end) => return None,
        None => {
            let noun = counted_noun(reader, end, high.number.value == 1.);
            // "One of them" and "no one" count nothing.
            if high.number.value == 1. && !reader.is_numeral(at) && noun.is_none() {
                return None;
            }
            end = noun.map_or(end, |noun| noun + 1);
            (Dimension::Count(noun.map(|noun| noun_term(reader, noun))), Conversion::Factor(1.))
        }
    };
    let (factor, shift) = match conversion {
        Conversion::Factor(factor) => (factor, 0.),
        Conversion::Shifted(factor, shift) => (factor, shift),
    };
    let [low, high] = [low, high].map(|amount| amount.number.value * factor + shift);
    Some((Quantity { unit: factor, ..Quantity::new(dimension, low, high, slack * factor) }, end))
}

fn single(reader: &Reader, at: usize) -> Option<Amount> {
    let vocabulary = reader.vocabulary;
    let after_number = at > 0 && reader.is_numeral(at - 1);
    let minus = reader.word(at) == "-"
        && reader.attached(at + 1)
        && !after_number
        && (!reader.attached(at) || reader.before(at, 1) == "(");
    let at = at + usize::from(minus);
    // "$5" and "EUR 5", but not "dollars 5".
    let sign = reader.phrase(at, &vocabulary.units).filter(|&(unit, next)| {
        matches!(unit, Unit::Money(_)) && reader.word(at).chars().count() <= 3 && reader.is_numeral(next)
    });
    if sign.is_none() && reader.is_numeral(at) && reader.is_label(at) {
        return None;
    }
    let mut number = number::read(reader, sign.map_or(at, |(_, next)| next))?;
    if minus && reader.is_numeral(sign.map_or(at, |(_, next)| next)) {
        number.value = -number.value;
    } else if minus {
        return None;
    }
    if let Some((&by, end)) = reader.phrase(number.end, &vocabulary.money_scales) {
        let currency_follows = matches!(reader.phrase(end, &vocabulary.units), Some((Unit::Money(_), _)));
        // "5m users" and "10k runners", but not "5m wide" or "5 m".
        let counts = reader.attached(number.end) && reader.is_content(end) && reader.is_plural(end);
        if sign.is_some() || currency_follows || counts {
            number = number.scaled(by, end);
        }
    }
    let next = match number {
        Number { fraction: true, .. } => reader.skip(number.end, &vocabulary.grammar.articles),
        // "Dos millones de euros".
        Number { scale: 1e6.., .. } => reader.skip(number.end, &vocabulary.grammar.of),
        _ => reader.skip_mark(number.end, "-"),
    };
    let unit = reader.phrase(next, &vocabulary.units).filter(|&(unit, end)| match sign {
        Some(_) => matches!(unit, Unit::Money(_)) && !reader.is_numeral(end),
        // The letter of "3 T-shirts" is no unit.
        None => !(reader.word(end) == "-" && reader.capitalised(next) && reader.is_word(end + 1)),
    });
    Some(Amount {
        number,
        unit: sign.or(unit).map(|(unit, _)| unit),
        end: unit.map_or(number.end, |(_, end)| end),
    })
}

/// The two ends of the range that `low` opens, if it opens one. `at` is where its "between" would stand.
fn range(reader: &Reader, at: usize, mut low: Amount) -> Option<(Amount, Amount)> {
    let grammar = &reader.vocabulary.grammar;
    let link = reader.word(low.end);
    let linked = link == "-"
        || grammar.to.has(link)
        || (grammar.between.has(reader.word(at)) && grammar.and.has(link));
    if !linked {
        return None;
    }
    let mut high = single(reader, low.end + 1)?;
    // The "m" of "$2-4m" is not a metre.
    if let Some(Unit::Money(_)) = low.unit
        && let Some((&by, end)) = reader.phrase(high.number.end, &reader.vocabulary.money_scales)
    {
        high = Amount { number: high.number.scaled(by, end), unit: None, end };
    }
    // In "2 to 3 million" the scale serves both ends.
    if low.number.scale == 1. && low.number.value * high.number.scale < high.number.value {
        low.number = low.number.scaled(high.number.scale, low.end);
    }
    let one_unit = low.unit.zip(high.unit).is_none_or(|(ours, theirs)| ours == theirs);
    let year_follows = super::date::read(reader, low.end + 1).is_some() && low.number.value < 1000.;
    (one_unit && !year_follows && low.number.value < high.number.value).then_some((low, high))
}

/// The position of the noun that the number ending at `at` counts.
fn counted_noun(reader: &Reader, at: usize, single: bool) -> Option<usize> {
    let grammar = &reader.vocabulary.grammar;
    let hyphenated = reader.word(at) == "-" && reader.attached(at) && reader.attached(at + 1);
    if hyphenated || single || grammar.plural_endings.iter().next().is_none() {
        return Some(at + usize::from(hyphenated)).filter(|&noun| reader.is_content(noun));
    }
    let scaled = at > 0 && reader.phrase(at - 1, &reader.vocabulary.scales).is_some();
    let start = if scaled { reader.skip(at, &grammar.of) } else { at };
    // The parts of "well-to-do" and "COVID-19" belong together.
    let joined = |at| reader.word(at) == "-" && reader.attached(at) && reader.attached(at + 1);
    let in_phrase = |&at: &usize| {
        joined(at)
            || (at > start && joined(at - 1))
            || (reader.is_content(at) && number::read(reader, at).is_none())
    };
    (start..=start + MOST_ADJECTIVES).take_while(in_phrase).find(|&at| reader.is_plural(at))
}

fn noun_term(reader: &Reader, at: usize) -> String {
    let word = reader.word(at);
    if reader.vocabulary.grammar.people.has(word) {
        "people".to_owned()
    } else {
        words::term(word, reader.lang)
    }
}
