//! Reads one number, in digits or in words, with its scale.

use super::reader::Reader;

/// Trailing zeros may be rounding, but "300" never stands for 340: at most this share of the value.
const ROUNDING: f64 = 0.05;
/// Bounds the work at one position. No real number has more words.
const MOST_WORDS: usize = 24;

#[derive(Clone, Copy)]
pub struct Number {
    pub value: f64,
    /// How far rounding may have moved it, which is half of the last stated place: 0.05 for "3.4".
    pub slack: f64,
    /// The part of `value` that came from a closing word such as "million".
    pub scale: f64,
    /// A share of something, as "a quarter" is.
    pub fraction: bool,
    /// The position after it.
    pub end: usize,
}

impl Number {
    fn whole(value: f64, end: usize) -> Self {
        let step = (1..16)
            .map(|power| 10_f64.powi(power))
            .take_while(|step| value % step == 0.)
            .last()
            .unwrap_or(1.);
        let slack = if step >= 100. || value >= 1000. { (step / 2.).min(value * ROUNDING) } else { 0. };
        Self { value, slack: slack.max(0.5), scale: 1., fraction: false, end }
    }

    fn share(value: f64, end: usize) -> Self {
        Self { value, slack: value * ROUNDING, scale: 1., fraction: value < 1., end }
    }

    pub fn scaled(self, by: f64, end: usize) -> Self {
        Self { value: self.value * by, slack: self.slack * by, scale: self.scale * by, fraction: false, end }
    }
}

pub fn read(reader: &Reader, at: usize) -> Option<Number> {
    let vocabulary = reader.vocabulary;
    let grammar = &vocabulary.grammar;
    let whole = numeral(reader, at).or_else(|| spelled(reader, at));
    let mut number = fraction(reader, at, whole).or(whole)?;
    // "Two and a half", "7 1/2".
    let next = reader.skip(number.end, &grammar.and);
    let may_add_a_part = !reader.is_numeral(number.end) || reader.word(next + 1) == "/";
    if may_add_a_part
        && let Some(part) = fraction(reader, next, numeral(reader, next))
        && part.fraction
        && !number.fraction
        && !grammar.of.has(reader.word(part.end))
    {
        number = Number { value: number.value + part.value, slack: part.slack, end: part.end, ..number };
    }
    // Two scale words may follow, as in "2 thousand million".
    for _ in 0..2 {
        let next = if number.fraction {
            reader.skip(number.end, &grammar.articles)
        } else {
            reader.skip_mark(number.end, "-")
        };
        if let Some((&by, end)) = reader.phrase(next, &vocabulary.scales) {
            number = number.scaled(by, end);
        }
    }
    Some(number)
}

/// A numeral of digits alone, with as many of them as `lengths` allows.
pub fn integer(reader: &Reader, at: usize, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
    Some(reader.word(at)).filter(|word| lengths.contains(&word.len()))?.parse().ok()
}

/// "3rd", "third" or "twenty-third", and the position after it.
pub fn ordinal(reader: &Reader, at: usize) -> Option<(f64, usize)> {
    let vocabulary = reader.vocabulary;
    if let Some(value) = integer(reader, at, 1..=4) {
        let ending = reader.skip_mark(at + 1, ".");
        let marked = reader.attached(ending) && vocabulary.grammar.ordinal_endings.has(reader.word(ending));
        return marked.then_some((value.into(), ending + 1));
    }
    let tens = reader
        .phrase(at, &vocabulary.cardinals)
        .filter(|&(&tens, end)| tens >= 20. && reader.word(end) == "-");
    let (tens, next) = tens.map_or((0., at), |(&tens, end)| (tens, end + 1));
    reader.phrase(next, &vocabulary.ordinals).map(|(value, end)| (tens + value, end))
}

fn numeral(reader: &Reader, at: usize) -> Option<Number> {
    if !reader.is_numeral(at) {
        return None;
    }
    let text = reader.word(at);
    let (whole, decimals) = match text.rfind(['.', ',']) {
        Some(last) if is_decimal_mark(text, last, reader.vocabulary.decimal_comma) => {
            (&text[..last], &text[last + 1..])
        }
        _ => (text, ""),
    };
    // Versions and addresses, such as 1.2.3, are not numbers. Indian groups have two digits.
    let mut groups = whole.rsplit(['.', ',']);
    if whole.contains(['.', ',']) && (groups.next()?.len() != 3 || groups.any(|group| group.len() > 3)) {
        return None;
    }
    let value = format!("{}.{decimals}", whole.replace(['.', ','], "")).parse().ok()?;
    let number = Number::whole(value, at + 1);
    let places = i32::try_from(decimals.len()).ok()?;
    Some(if places == 0 { number } else { Number { slack: 0.5 * 10_f64.powi(-places), ..number } })
}

/// Only "1,149" and "1.149" are in doubt, and there the language decides.
fn is_decimal_mark(numeral: &str, at: usize, decimal_comma: bool) -> bool {
    let before = &numeral[..at];
    let mark = &numeral[at..=at];
    let could_group = numeral.len() - at == 4 && before.len() <= 3 && !before.starts_with('0');
    !before.contains(mark) && (!could_group || (mark == ",") == decimal_comma)
}

/// "Two hundred and five", "a million". A closing scale word is left to the caller.
fn spelled(reader: &Reader, at: usize) -> Option<Number> {
    let vocabulary = reader.vocabulary;
    let scale = |at| reader.phrase(at, &vocabulary.scales);
    if vocabulary.grammar.articles.has(reader.word(at)) && scale(at + 1).is_none() {
        return None;
    }
    let opening = reader.phrase(at, &vocabulary.cardinals).map(|(&value, end)| (value, end));
    let (mut group, mut end) =
        opening.or_else(|| vocabulary.grammar.articles.has(reader.word(at)).then_some((1., at + 1)))?;
    let mut total = 0.;
    let mut last = group;
    for _ in 0..MOST_WORDS {
        let (by, after) = scale(end).map_or((1., end), |(&by, after)| (by, after));
        let next = reader.skip_mark(reader.skip(after, &vocabulary.grammar.and), "-");
        // Each word must fit in the zeros of the one before: "twenty one", but not "two three".
        let room = if by > 1. {
            by
        } else if last >= 100. {
            100.
        } else if last >= 20. && last % 10. == 0. {
            10.
        } else {
            0.
        };
        let Some((&value, after)) =
            reader.phrase(next, &vocabulary.cardinals).filter(|(value, _)| **value < room)
        else {
            break;
        };
        group *= by;
        if by >= 1000. {
            total += std::mem::take(&mut group);
        }
        (group, last, end) = (group + value, value, after);
    }
    match scale(end) {
        Some((&by, after)) if total > 0. => Some(Number::whole(total + group * by, after)),
        // "A hundred" is not anything from 50 to 150.
        Some(_) => Some(Number { slack: (group * ROUNDING).min(0.5), ..Number::whole(group, end) }),
        None => Some(Number::whole(total + group, end)),
    }
}

/// "Half", "a quarter", "two thirds", "3/4" or "one in five". `above` is the number at `at`, if any.
fn fraction(reader: &Reader, at: usize, above: Option<Number>) -> Option<Number> {
    let vocabulary = reader.vocabulary;
    let grammar = &vocabulary.grammar;
    let article = grammar.articles.has(reader.word(at));
    let next = above.map_or(at + usize::from(article), |above| reader.skip_mark(above.end, "-"));
    if let Some((&share, end)) = reader.phrase(next, &vocabulary.fractions) {
        let value = above.map_or(1., |above| above.value) * share;
        let ranked = at.checked_sub(1).is_some_and(|before| ordinal(reader, before).is_some());
        // "A third child", "the second half" and "four quarters" are not shares.
        let stands_alone = next > at || (share >= 0.5 && !ranked) || !reader.is_word(at);
        let describes = ordinal(reader, next).is_some() && reader.is_content(end);
        return (stands_alone && !describes && value < 1. && reader.word(end) != "-")
            .then(|| Number::share(value, end));
    }
    let above = above?;
    let slash = reader.word(above.end) == "/";
    let next =
        if slash { above.end + 1 } else { (0..3).fold(above.end, |at, _| reader.skip(at, &grammar.ratio)) };
    if next <= above.end {
        return None;
    }
    let below = numeral(reader, next).or_else(|| spelled(reader, next))?;
    let usual = below.value <= 10.
        || (!slash && above.value == 1. && (below.value <= 100. || below.value % 1000. == 0.));
    let scaled = reader.phrase(below.end, &vocabulary.scales).is_some();
    (usual && !scaled && above.value < below.value)
        .then(|| Number::share(above.value / below.value, below.end))
}
