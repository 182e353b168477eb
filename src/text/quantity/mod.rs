//! Finds the numbers and dates of a text, and tells whether two could be the same fact.

mod amount;
mod date;
mod number;
mod reader;
#[cfg(test)]
mod tests;
mod tokens;
mod vocabulary;

use std::ops::Range;

use self::reader::Reader;
use crate::domain::Lang;

/// How far an approximation may be off, as a share of its value.
const APPROXIMATE: f64 = 0.1;
/// Absorbs the error of floating-point conversion, as a share of the value.
const NOISE: f64 = 1e-9;

/// A number or a date, with what was said of its unit and precision.
#[derive(Debug, Clone, PartialEq)]
pub struct Quantity {
    /// Bytes of the text, with any qualifier, unit or counted noun.
    pub range: Range<usize>,
    dimension: Dimension,
    low: f64,
    /// Above `low` for a range, and for a date, which lasts a while.
    high: f64,
    /// How far the true value may lie from the stated one.
    slack: f64,
    bound: Bound,
    /// The size of the written unit in base units: 1000 for "km".
    unit: f64,
}

#[derive(Debug, Clone, PartialEq)]
enum Dimension {
    /// A date is measured in years. One that names no year lies in the year zero.
    Date {
        year: bool,
        month: bool,
    },
    Unit(&'static str),
    Money(&'static str),
    Percent,
    Ordinal,
    /// A plain number, with the stem of the noun that it counts, if one follows: "room" in "80 rooms".
    Count(Option<String>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Bound {
    None,
    About,
    Above,
    AtLeast,
    Below,
    AtMost,
}

/// The quantities of `text`, in order and not overlapping.
pub fn quantities(text: &str, lang: Lang) -> Vec<Quantity> {
    let reader = Reader::new(text, lang);
    let mut found = Vec::new();
    let mut at = 0;
    while at < reader.len() {
        let Some((quantity, end)) = qualified(&reader, at) else {
            at += 1;
            continue;
        };
        if quantity.low.is_finite() && quantity.high.is_finite() {
            found.push(Quantity { range: reader.bytes(at..end), ..quantity });
        }
        at = end;
    }
    found
}

/// The quantity that starts at a token, perhaps with a qualifier, and the token after it.
fn qualified(reader: &Reader, at: usize) -> Option<(Quantity, usize)> {
    let words = reader.vocabulary;
    let plain = |at| date::read(reader, at).or_else(|| amount::read(reader, at));
    if let Some((&bound, next)) = reader.phrase(at, &words.date_bounds) {
        return date::read(reader, next).map(|(date, end)| (Quantity { bound, ..date }, end));
    }
    let Some((&bound, next)) = reader.phrase(at, &words.bounds) else { return plain(at) };
    // "Over 2023" is a period and "about 1987" a year, so a date takes no such qualifier.
    let (mut quantity, end) = plain(next).filter(|(found, _)| !found.is_date() && !found.is_ordinal())?;
    quantity.bound = bound;
    if bound == Bound::About {
        let temperature = quantity.dimension == Dimension::Unit("temperature");
        let spread = if temperature { 2. } else { quantity.low.abs() * APPROXIMATE };
        quantity.slack = quantity.slack.max(spread);
    }
    Some((quantity, end))
}

impl Quantity {
    fn new(dimension: Dimension, low: f64, high: f64, slack: f64) -> Self {
        Self { range: 0..0, dimension, low, high, slack, bound: Bound::None, unit: 1. }
    }

    pub fn is_date(&self) -> bool {
        matches!(self.dimension, Dimension::Date { .. })
    }

    /// What it measures, as the word lists name it: "length", "money", "count".
    pub fn dimension(&self) -> &'static str {
        match self.dimension {
            Dimension::Date { .. } => "date",
            Dimension::Unit(name) => name,
            Dimension::Money(_) => "money",
            Dimension::Percent => "percent",
            Dimension::Ordinal => "ordinal",
            Dimension::Count(_) => "count",
        }
    }

    pub fn is_money(&self) -> bool {
        matches!(self.dimension, Dimension::Money(_))
    }

    /// The ISO code, if it is a sum of money.
    pub fn currency(&self) -> Option<&'static str> {
        if let Dimension::Money(code) = self.dimension { Some(code) } else { None }
    }

    pub fn is_range(&self) -> bool {
        self.low != self.high
    }

    pub fn is_ordinal(&self) -> bool {
        self.dimension == Dimension::Ordinal
    }

    /// Whether it ends in a counted noun.
    pub fn counts(&self) -> bool {
        matches!(self.dimension, Dimension::Count(Some(_)))
    }

    /// A number with neither unit nor counted noun.
    pub fn is_bare(&self) -> bool {
        self.dimension == Dimension::Count(None)
    }

    /// The year of a date, or the first year of a period.
    pub fn year(&self) -> Option<i32> {
        matches!(self.dimension, Dimension::Date { year: true, .. }).then(|| self.low.floor() as i32)
    }

    /// Its value in base units: metres, square metres, kilograms, litres, seconds, degrees Celsius, metres a
    /// second, bytes, watts, watt hours, percent or whole units of a currency. A range gives its middle, a bound
    /// its limit, and a date its start in years.
    pub fn value(&self) -> f64 {
        if self.is_date() { self.low } else { self.low.midpoint(self.high) }
    }

    /// Whether both have one dimension, currency or counted noun. A bare number may count anything.
    pub fn comparable(&self, other: &Self) -> bool {
        match (&self.dimension, &other.dimension) {
            (Dimension::Date { year, month }, Dimension::Date { year: y, month: m }) => {
                (*year && *y) || (*month && *m)
            }
            (Dimension::Count(None), Dimension::Count(_)) | (Dimension::Count(_), Dimension::Count(None)) => {
                true
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// Whether both could state the same fact, given rounding, ranges and bounds.
    pub fn compatible(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.extent(other), other.extent(self));
        // One must be a rounding of the other: it is not enough that their margins touch.
        let fewer = |limit: &Self| limit.bound == Bound::Below && limit.counts();
        // "Over 80 rooms" gets shortened to "80 rooms", but "fewer than 80" rules out 80.
        let slack = if (fewer(self) || fewer(other)) && self.slack.max(other.slack) <= 0.5 {
            0.
        } else {
            self.margin().max(other.margin())
        };
        self.comparable(other) && ours.0 <= theirs.1 + slack && theirs.0 <= ours.1 + slack
    }

    /// Whether a text that states this may be cited for `claimed`. Unlike [`Self::compatible`] it lets
    /// a claim be vaguer than its source but not more exact, and it leaves counted nouns aside.
    pub fn backs(&self, claimed: &Self) -> bool {
        let plain = |q: &Self| matches!(q.dimension, Dimension::Count(_) | Dimension::Ordinal);
        // Tables and lists give their unit once, away from the numbers.
        if self.is_bare() && !plain(claimed) && !claimed.is_date() {
            let (low, high) = (self.low * claimed.unit, self.high * claimed.unit);
            return Self { dimension: claimed.dimension.clone(), low, high, ..self.clone() }.backs(claimed);
        }
        if !(self.comparable(claimed) || (plain(self) && plain(claimed))) {
            return false;
        }
        if claimed.year().is_some() && self.year().is_none() {
            return false;
        }
        let (ours, theirs) = (self.extent(claimed), claimed.extent(self));
        let slack = claimed.margin() + claimed.low.abs() * NOISE;
        let within = |value: f64| theirs.0 - slack <= value && value <= theirs.1 + slack;
        if claimed.is_limit() {
            // "Up to 950" follows from "up to 52", but is another figure. "Over 1,000" only rounds 1,149.
            let is_rounding = self.is_date()
                || (claimed.slack >= self.slack
                    && (0.5..=2.).contains(&(self.low / claimed.low))
                    && (claimed.slack > self.slack || !self.is_limit()));
            let follows =
                (within(ours.0) && within(ours.1)) || (self.bound == claimed.bound && within(self.low));
            return (follows && (is_rounding || self.low == claimed.low))
                || (!self.is_limit() && self.low == claimed.low && !self.is_date());
        }
        let (low, high) = self.stated(claimed);
        match (claimed.is_date(), claimed.low < claimed.high) {
            (true, _) if self.high - self.low < 1. => within(low) && within(high),
            (false, true) => (low - theirs.0).abs() <= slack && (high - theirs.1).abs() <= slack,
            (true, _) => claimed.high - claimed.low > 0.99 && (within(low) || within(high)),
            (false, false) => within(low) || within(high),
        }
    }

    /// The parts that a source may state apart: the ends of a range, or a date's year and the rest.
    pub fn parts(&self) -> Option<[Self; 2]> {
        let part = |dimension, low, high| Self { dimension, low, high, ..self.clone() };
        let year = |at: f64| {
            part(Dimension::Date { year: true, month: false }, at.floor(), at.floor() + 1. - date::INSTANT)
        };
        match self.dimension {
            Dimension::Date { year: true, month: true } => {
                let day = Dimension::Date { year: false, month: true };
                Some([year(self.low), part(day, self.low.rem_euclid(1.), self.high.rem_euclid(1.))])
            }
            Dimension::Date { .. } => (self.high - self.low > 1.).then(|| [year(self.low), year(self.high)]),
            _ => (self.low < self.high)
                .then(|| [self.low, self.high].map(|end| part(self.dimension.clone(), end, end))),
        }
    }

    /// Whether it is a bound, such as "more than 300".
    pub fn is_limit(&self) -> bool {
        !matches!(self.bound, Bound::None | Bound::About)
    }

    /// A limit is not rounded: "under 300" and "over 300" never meet.
    fn margin(&self) -> f64 {
        if self.is_date() {
            NOISE
        } else if self.is_limit() {
            0.
        } else {
            self.slack + self.low.abs() * NOISE
        }
    }

    /// The stated ends, without their year if `other` has none.
    fn stated(&self, other: &Self) -> (f64, f64) {
        match other.dimension {
            Dimension::Date { year: false, .. } => (self.low.rem_euclid(1.), self.high.rem_euclid(1.)),
            _ => (self.low, self.high),
        }
    }

    /// The least and the greatest value allowed, on the scale shared with `other`.
    fn extent(&self, other: &Self) -> (f64, f64) {
        let (low, high) = self.stated(other);
        let step = if self.is_date() { date::INSTANT / 2. } else { (low.abs() * NOISE).max(NOISE) };
        match self.bound {
            Bound::None | Bound::About => (low, high),
            Bound::Above => (high + step, f64::INFINITY),
            Bound::AtLeast => (low, f64::INFINITY),
            Bound::Below => (f64::NEG_INFINITY, low - step),
            Bound::AtMost => (f64::NEG_INFINITY, high),
        }
    }
}
