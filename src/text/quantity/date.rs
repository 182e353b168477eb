//! Reads a date or a period, at the precision of a year, a month or a day.

use super::number::{self, integer};
use super::reader::Reader;
use super::{Dimension, Quantity};

/// Less than a day, in years. It keeps the end of one period apart from the start of the next.
pub const INSTANT: f64 = 1e-4;
/// Four digits outside this range are read as a number, not a year.
const YEARS: std::ops::RangeInclusive<u32> = 1000..=2100;

/// The date that starts at a token, and the position after it.
pub fn read(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let readers = [in_digits, in_ideographs, month_first, day_first, with_era, century, years];
    readers.into_iter().find_map(|read| read(reader, at))
}

/// Every month is given 31 days, which keeps dates in order and needs no calendar.
fn calendar(year: Option<u32>, month: u32, days: Option<(u32, u32)>) -> Option<Quantity> {
    let (first, last) = days.unwrap_or((1, 31));
    let valid = (1..=12).contains(&month) && 1 <= first && first <= last && last <= 31;
    let place = |day: u32| f64::from(year.unwrap_or(0)) + f64::from((month - 1) * 31 + day) / 372.;
    let dimension = Dimension::Date { year: year.is_some(), month: true };
    valid.then(|| Quantity::new(dimension, place(first - 1), place(last) - INSTANT, 0.))
}

fn period(first: f64, last: f64) -> Quantity {
    Quantity::new(Dimension::Date { year: true, month: false }, first, last + 1. - INSTANT, 0.)
}

fn year(reader: &Reader, at: usize) -> Option<u32> {
    integer(reader, at, 4..=4).filter(|year| YEARS.contains(year))
}

/// "1987-03-04", "3/4/1987" or "4.3.1987".
fn in_digits(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let mark = reader.word(at + 1);
    let (parts, end): (Vec<&str>, _) = if matches!(mark, "-" | "/") && reader.word(at + 3) == mark {
        (vec![reader.word(at), reader.word(at + 2), reader.word(at + 4)], at + 5)
    } else if reader.is_numeral(at) {
        (reader.word(at).splitn(3, '.').collect(), at + 1)
    } else {
        return None;
    };
    let [a, b, c]: [u32; 3] =
        parts.iter().map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let (year, month, day) = match a {
        1000.. => (a, b, c),
        _ if b > 12 || (a <= 12 && mark == "/" && reader.vocabulary.month_first) => (c, a, b),
        _ => (c, b, a),
    };
    if !YEARS.contains(&year) {
        return None;
    }
    Some((calendar(Some(year), month, Some((day, day)))?, end))
}

/// "1987年3月4日".
fn in_ideographs(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let part = |at, mark| integer(reader, at, 1..=2).filter(|_| reader.word(at + 1) == mark);
    let year = year(reader, at).filter(|_| reader.word(at + 1) == "年");
    let next = if year.is_some() { at + 2 } else { at };
    let Some(month) = part(next, "月") else {
        return year.map(|year| (period(year.into(), year.into()), next));
    };
    let day = part(next + 2, "日");
    Some((calendar(year, month, day.map(|day| (day, day)))?, next + if day.is_some() { 4 } else { 2 }))
}

/// "March 3, 1987", "March 1987" or "March".
fn month_first(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let (month, end) = month(reader, at)?;
    let counts = |end| {
        reader.phrase(end, &reader.vocabulary.units).is_some()
            || reader.phrase(end, &reader.vocabulary.scales).is_some()
    };
    let days = days(reader, end).filter(|&(_, end)| reader.vocabulary.month_first && !counts(end));
    let (year, end) = closing_year(reader, days.map_or(end, |(_, end)| end));
    let grammar = &reader.vocabulary.grammar;
    if year.is_none() && days.is_none() {
        // Alone, "May" and "March" may be verbs, and "Jan" a name.
        let doubtful = grammar.doubtful_months.has(reader.word(at)) || reader.word(at).len() <= 3;
        let led = grammar.before_years.has(reader.before(at, 1))
            && (reader.capitalised(at) || !reader.vocabulary.month_first);
        if doubtful && !(led && grammar.doubtful_months.has(reader.word(at))) {
            return None;
        }
    }
    Some((calendar(year, month, days.map(|(days, _)| days))?, end))
}

/// "3 March 1987", "3rd of March" or "3. März".
fn day_first(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let (days, end) = days(reader, at)?;
    let end = if reader.vocabulary.month_first { end } else { reader.skip_mark(end, ".") };
    let name = reader.skip(end, &reader.vocabulary.grammar.of);
    let (month, end) = month(reader, name)?;
    let (year, end) = closing_year(reader, end);
    // In "3 may go", the word is a verb.
    let is_verb = year.is_none() && reader.vocabulary.month_first && !reader.capitalised(name);
    if is_verb {
        return None;
    }
    Some((calendar(year, month, Some(days))?, end))
}

fn month(reader: &Reader, at: usize) -> Option<(u32, usize)> {
    let (&month, end) = reader.phrase(at, &reader.vocabulary.months)?;
    let shortened = reader.word(at).len() <= 4 && reader.is_numeral(end + 1);
    Some((month, if shortened { reader.skip_mark(end, ".") } else { end }))
}

/// "3", "3rd" or "3-5".
fn days(reader: &Reader, at: usize) -> Option<((u32, u32), usize)> {
    let day = |at| {
        let day = integer(reader, at, 1..=2).filter(|day| (1..=31).contains(day) && !reader.is_label(at))?;
        Some((day, number::ordinal(reader, at).map_or(at + 1, |(_, end)| end)))
    };
    let (first, end) = day(at)?;
    let last = day(end + 1).filter(|&(last, _)| reader.word(end) == "-" && last > first);
    Some(last.map_or(((first, first), end), |(last, end)| ((first, last), end)))
}

fn closing_year(reader: &Reader, at: usize) -> (Option<u32>, usize) {
    let next = reader.skip(reader.skip_mark(at, ","), &reader.vocabulary.grammar.of);
    year(reader, next).map_or((None, at), |year| (Some(year), next + 1))
}

/// "44 BC", "476 AD" or "AD 476".
fn with_era(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let grammar = &reader.vocabulary.grammar;
    let (digits, era) = if reader.is_numeral(at) { (at, at + 1) } else { (at + 1, at) };
    if !reader.capitalised(era) {
        return None;
    }
    let year = f64::from(integer(reader, digits, 1..=4)?);
    let year = match reader.word(era) {
        era if grammar.before_era.has(era) => -year,
        era if grammar.era.has(era) => year,
        _ => return None,
    };
    Some((period(year, year), at + 2))
}

/// "19th century".
fn century(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let grammar = &reader.vocabulary.grammar;
    let (count, end) = number::ordinal(reader, at)?;
    let word = Some(reader.skip_mark(end, "-")).filter(|&word| grammar.centuries.has(reader.word(word)))?;
    let before = grammar.before_era.has(reader.word(word + 1));
    let first = if before { -count * 100. } else { (count - 1.) * 100. };
    Some((period(first, first + 99.), word + 1 + usize::from(before)))
}

/// "1987", "1980s", "1987-91" or "between 1987 and 1991".
fn years(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let vocabulary = reader.vocabulary;
    let grammar = &vocabulary.grammar;
    let start = reader.skip(at, &grammar.between);
    let first = year(reader, start)?;
    let ends_a_name = reader.attached(start) && reader.is_word(start - 1);
    if ends_a_name || reader.opens_a_name(start) {
        return None;
    }
    let plural = reader.skip_mark(reader.skip_mark(start + 1, "'"), "’");
    if first % 10 == 0 && reader.word(plural) == "s" && reader.attached(plural) {
        let length = if first % 100 == 0 && first < 2000 { 99 } else { 9 };
        return Some((period(first.into(), (first + length).into()), plural + 1));
    }
    let link = reader.word(start + 1);
    let short = integer(reader, start + 2, 2..=2)
        .filter(|_| matches!(link, "-" | "/"))
        .map(|last| first / 100 * 100 + last);
    let linked = matches!(link, "-" | "/") || grammar.to.has(link) || (start > at && grammar.and.has(link));
    let last = year(reader, start + 2).or(short).filter(|&last| linked && last > first);
    let end = start + if last.is_some() { 3 } else { 1 };
    let led = grammar.before_years.has(reader.before(at, 1));
    let unit = reader.phrase(end, &vocabulary.units).is_some() && !(led && reader.capitalised(end));
    let measures = unit || reader.phrase(end, &vocabulary.scales).is_some();
    let counts = !led && reader.is_content(end) && !reader.capitalised(end) && reader.is_plural(end);
    let is_year = !measures && !counts && (start == at || last.is_some());
    is_year.then(|| (period(first.into(), last.unwrap_or(first).into()), end))
}
