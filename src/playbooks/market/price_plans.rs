//! Reads a seller's page for its plans: each one's name, price, period and unit.
//!
//! A sum is a plan's price only where it has a name, and either a period or a place of its own: a cell under a
//! price's header, or a line to itself under the name. Any other sum is a promotion, a limit or a story.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::pattern;
use crate::domain::{Lang, Part, PartKind, Quote, Source, folded, shorten};
use crate::text::language;
use crate::text::quantity::{Quantity, quantities};

/// A larger sum is a company's funding, or what an insurance covers.
const DEAREST: f64 = 100_000.;
const LONGEST_LINE: usize = 200;
const LONGEST_NAME_WORDS: usize = 5;
/// A card has at most so many lines between its name and its price.
const CARD_LINES: usize = 6;

/// Words that mark a sum as an offer or a side cost. This and the next patterns read folded text, except `PER`.
static PROMOTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(save|off|gift|credits? (of|for)|in credits?|coupon|voucher|refer\w*|bonus|shipping|renews?|was|deposit|deductible|setup|ahorra\w*|descuento|regalo|envio)\b",
    )
});
/// Words that stand near a price and name no plan.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^((our|the|from|start(s|ing)?|at|only|just|now|is|per|a|for|most|best|popular|recommended|discounted|prices?|pricing|costs?|fees?|rates?|plans?|and|month(ly)?|year(ly)?|annual(ly)?|billed|desde|current|was|antes|precios?|planes|tarifas?|mensual|anual) ?)*$",
    )
});
static EXTRAS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(add ?ons?|extras|complementos)\b"));
/// The words before the price that lasts, as in "$1 for the first month, then $39".
static THEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(then|thereafter|now|luego|despues|ahora)( only| just)?$"));
static INTRODUCTORY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(first|primer\w*)\b"));
static PRICE_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(prices?|pricing|costs?|fees?|rates?|monthly|yearly|annual|precios?|tarifas?|cuota)\b")
});
/// What follows a sum, as in "/user/month" or " per seat a year". It reads text as it is written.
static PER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[\s*,]*(?:/|(?:per|a|an|each|every|por|al|cada)\s)\s*((?:3|three) months|\p{L}+(?: \p{Ll}+$)?)\.?",
    )
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Period {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "hour" | "hr" | "hourly" | "hora" => Self::Hour,
            "day" | "daily" | "dia" => Self::Day,
            "week" | "wk" | "weekly" | "semana" => Self::Week,
            "month" | "mo" | "mth" | "monthly" | "mes" | "mensual" => Self::Month,
            "quarter" | "quarterly" | "3 months" | "three months" | "trimestre" => Self::Quarter,
            "year" | "yr" | "yearly" | "annum" | "annual" | "ano" | "anual" => Self::Year,
            _ => return None,
        })
    }

    /// The period that a label names. For "Annual price (per month)" it is a month.
    fn within(text: &str) -> Option<Self> {
        let text = folded(&text.replace('/', " per "));
        let words: Vec<&str> = text.split(' ').collect();
        let stated = words
            .windows(2)
            .filter(|pair| ["per", "al", "por"].contains(&pair[0]))
            .find_map(|pair| Self::named(pair[1]));
        stated.or(words.into_iter().find_map(Self::named))
    }

    /// The key of its words in `wording.toml`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Hour => "per_hour",
            Self::Day => "per_day",
            Self::Week => "per_week",
            Self::Month => "per_month",
            Self::Quarter => "per_quarter",
            Self::Year => "per_year",
        }
    }

    /// How often a subscriber pays. Hours and days are not bought all year round.
    pub fn in_a_year(self) -> Option<Decimal> {
        match self {
            Self::Hour | Self::Day => None,
            Self::Week => Some(52.into()),
            Self::Month => Some(12.into()),
            Self::Quarter => Some(4.into()),
            Self::Year => Some(Decimal::ONE),
        }
    }
}

/// What a price is for.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Terms {
    pub period: Option<Period>,
    /// What is counted, such as "user".
    pub unit: Option<String>,
}

impl Terms {
    /// Reads the terms from the words straight after a sum. Also gives how many bytes they take.
    fn after(text: &str) -> (Self, usize) {
        let (mut terms, mut end) = (Self::default(), 0);
        while let Some(found) = PER.captures(&text[end..]) {
            let word = folded(&found[1]);
            // In "a month more", only the first word is the period.
            match Period::named(&word).or(word.split(' ').next().and_then(Period::named)) {
                Some(period) if terms.period.is_none() => terms.period = Some(period),
                None if terms.unit.is_none() => terms.unit = Some(word),
                _ => break,
            }
            end += found[0].len();
        }
        let next = folded(&text[end..]);
        let adverb = next.split(' ').next().filter(|word| word.ends_with("ly") || word.ends_with("ual"));
        terms.period = terms.period.or(adverb.and_then(Period::named));
        (terms, end)
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct PricePlan {
    pub name: String,
    pub price: Decimal,
    pub currency: &'static str,
    #[serde(flatten)]
    pub terms: Terms,
    #[serde(skip)]
    pub quote: Quote,
}

struct Reader<'a> {
    source: &'a Source,
    lang: Lang,
    parts: Vec<&'a Part>,
    plans: Vec<PricePlan>,
    /// The first part that can still name a plan.
    unused: usize,
}

pub fn price_plans(source: &Source) -> Vec<PricePlan> {
    let parts = source
        .document()
        .parts
        .iter()
        .filter(|part| !matches!(part.kind, PartKind::Apparatus | PartKind::Code));
    let lang = language::detect(source.text(), Lang::EN);
    let mut reader = Reader { source, lang, parts: parts.collect(), plans: Vec::new(), unused: 0 };
    let (mut head, mut is_in_extras) = (None, false);
    for place in 0..reader.parts.len() {
        if reader.parts[place].kind == PartKind::Heading {
            is_in_extras = EXTRAS.is_match(&folded(reader.text(place)));
        }
        match reader.parts[place].kind {
            _ if is_in_extras => {}
            PartKind::TableHead => head = Some(place),
            PartKind::TableRow => {
                reader.row(place, head);
                // A table without a marked header has it in its first row.
                head = head.or(Some(place));
            }
            _ => {
                head = None;
                reader.line(place);
            }
        }
    }
    reader.plans
}

impl<'a> Reader<'a> {
    fn text(&self, place: usize) -> &'a str {
        self.parts.get(place).and_then(|part| self.source.text().get(part.range())).unwrap_or_default()
    }

    fn sums(&self, text: &str) -> Vec<Quantity> {
        if !text.contains(char::is_numeric) || text.len() > LONGEST_LINE {
            return Vec::new();
        }
        let mut sums = quantities(text, self.lang);
        sums.retain(|sum| sum.is_money() && sum.value() > 0. && sum.value() < DEAREST && !sum.is_range());
        sums
    }

    fn add(&mut self, name: &str, sum: &Quantity, terms: Terms, quoted: std::ops::Range<usize>) {
        let price = Decimal::try_from(sum.value()).unwrap_or_default().round_dp(4).normalize();
        let name = shorten(name, 60);
        let is_new = self.plans.iter().all(|plan| plan.name != name || plan.price != price);
        if let (Some(currency), Some(quote)) = (sum.currency(), self.source.quote(quoted))
            && is_new
        {
            self.plans.push(PricePlan { name, price, currency, terms, quote });
        }
    }

    /// Plans may be the table's rows, under a header such as "Price", or its columns, in a row of that name.
    fn row(&mut self, place: usize, head: Option<usize>) {
        let cells: Vec<&str> = self.text(place).split(" | ").collect();
        let headers: Vec<&str> = head.map(|head| self.text(head).split(" | ").collect()).unwrap_or_default();
        if PROMOTION.is_match(&folded(cells[0])) {
            return;
        }
        let is_price_row = PRICE_HEADER.is_match(&folded(cells[0])) && !headers.is_empty();
        for (column, cell) in cells.iter().enumerate().skip(1) {
            let header = headers.get(column).copied().unwrap_or_default();
            let Some(sum) = self.sums(cell).into_iter().next() else { continue };
            let (mut terms, _) = Terms::after(&cell[sum.range.end..]);
            let (name, label) = if is_price_row && is_name(header) {
                (header, cells[0])
            } else if PRICE_HEADER.is_match(&folded(header)) || (headers.is_empty() && terms.period.is_some())
            {
                (cells[0], header)
            } else {
                continue;
            };
            terms.period = terms.period.or(Period::within(label));
            terms.unit = terms.unit.or(label.find(" per ").and_then(|at| Terms::after(&label[at..]).0.unit));
            // As in "Student: $80".
            let whose = cell[..sum.range.start].trim().strip_suffix(':').filter(|whose| is_name(whose));
            let name = whose.map_or(name.to_owned(), |whose| format!("{name} ({whose})"));
            if (1..=2 * LONGEST_NAME_WORDS).contains(&name.split_whitespace().count())
                && !PROMOTION.is_match(&folded(header))
            {
                self.add(&name, &sum, terms, self.parts[place].range());
            }
        }
    }

    fn line(&mut self, place: usize) {
        let (text, mut quoted) = (self.text(place), self.parts[place].range());
        let sums = self.sums(text);
        let Some(first) = sums.first() else { return };
        let lasting = sums.iter().skip(1).find(|sum| THEN.is_match(&folded(&text[..sum.range.start])));
        let sum = lasting.unwrap_or(first);
        let (before, after) = (&text[..first.range.start], &text[sum.range.end..]);
        // What follows a comma or a bracket, such as "no setup fee", does not make the sum a promotion.
        let clause = folded(after.split([',', ';', '(']).next().unwrap_or_default());
        if PROMOTION.is_match(&clause)
            || INTRODUCTORY.is_match(&clause)
            || (lasting.is_none() && PROMOTION.is_match(&folded(before)))
        {
            return;
        }
        let (mut terms, _) = Terms::after(after);
        let is_alone = folded(after).is_empty();
        // A price's period often stands in an element of its own.
        let below = self.text(place + 1);
        let below = below.strip_prefix(sum.currency().unwrap_or_default()).unwrap_or(below);
        if is_alone && let (own, taken @ 1..) = Terms::after(below) {
            (terms, quoted.end) = (own, self.parts[place + 1].end - below.len() + taken);
        }
        // Of a price that is struck out and the one that replaces it, the one with the period counts.
        let next = self.text(place + 1);
        let has_a_twin = self.sums(next).first().is_some_and(|twin| twin.range.start == 0);
        if terms.is_empty() && (has_a_twin || !is_alone) {
            return;
        }
        let lead = before.trim_end_matches(|c: char| !c.is_alphanumeric());
        if LABEL.is_match(&folded(before)) {
            terms.period = terms.period.or(Period::within(before));
            if let Some(name) = self.name_above(place, !terms.is_empty()) {
                quoted.start = self.parts[name].start;
                self.add(self.text(name).trim_end_matches(':'), sum, terms, quoted);
                self.unused = place + 1;
            }
        } else if let Some(name) = own_name(before, lead) {
            self.add(name, sum, terms, quoted);
            self.unused = place + 1;
        }
    }

    /// A card's heading, or else a short line of it. A sum with no period needs the heading just above it.
    fn name_above(&self, place: usize, has_terms: bool) -> Option<usize> {
        let reach = if has_terms { CARD_LINES } else { 1 };
        // A card's list of features may be long, and names nothing.
        let above = || {
            (self.unused..place).rev().filter(|other| self.parts[*other].kind != PartKind::Item).take(reach)
        };
        let heading = above().find(|other| self.parts[*other].kind == PartKind::Heading);
        if let Some(heading) = heading.filter(|heading| {
            is_name(self.text(*heading)) || Period::named(&folded(self.text(*heading))).is_some()
        }) {
            return Some(heading);
        }
        if !has_terms {
            return None;
        }
        let is_short_line = |other: &usize| {
            let text = self.text(*other);
            is_name(text)
                && text.split(' ').count() <= 3
                && !text.contains(char::is_numeric)
                && !text.ends_with([':', '.'])
        };
        above().take_while(|other| Some(*other) != heading).find(is_short_line)
    }
}

fn is_name(text: &str) -> bool {
    let plain = folded(text);
    plain.split(' ').count() <= LONGEST_NAME_WORDS && !LABEL.is_match(&plain) && !PROMOTION.is_match(&plain)
}

/// The name in "Solo: $9/month", "Solo – $9" or "The Solo plan costs $9 a month".
fn own_name<'a>(before: &str, lead: &'a str) -> Option<&'a str> {
    let verbs = [" costs", " is", " starts at", " from", " at", " cuesta", " desde"];
    let with_a_verb = verbs.iter().find_map(|verb| lead.strip_suffix(verb));
    let name = with_a_verb.unwrap_or(lead).trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_set_apart = !before[lead.len()..].trim().is_empty()
        || name.split(' ').all(|word| word.starts_with(char::is_uppercase));
    (is_name(name) && (is_set_apart || with_a_verb.is_some())).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Origin;

    fn read(html: &str) -> Vec<String> {
        let hint = crate::read::Hint { whole: true, ..Default::default() };
        let document = crate::read::parse(format!("<!doctype html><body>{html}").as_bytes(), &hint).unwrap();
        let source =
            Source::new("https://seller.example/".into(), Origin::Page, document, Default::default());
        let told = |plan: &PricePlan| {
            let period = plan.terms.period.map_or("", Period::key);
            format!("{} {} {period} {}", plan.name, plan.price, plan.terms.unit.as_deref().unwrap_or(""))
                .trim()
                .to_owned()
        };
        price_plans(&source).iter().map(told).collect()
    }

    #[test]
    fn cards_and_lines_give_plans_and_promotions_do_not() {
        let page = "<p>Free shipping on orders over $75</p><p>Get $40 off your first box</p><h2>Gift card</h2><p>$50</p>\
            <h2>Pricing</h2><h3>Solo</h3><p>Most popular</p><p>$12</p><p>/ month</p>\
            <h3>Team</h3><p>$1,200 per user per year</p><p>Renews at $1,400/yr</p>\
            <h2>More</h2><ul><li>Family box: €8.99 a week</li></ul><p>We raised $4 million.</p>\
            <p>Our founder once found $20 on the pavement.</p>";
        assert_eq!(read(page), ["Solo 12 per_month", "Team 1200 per_year user", "Family box 8.99 per_week"]);
    }

    #[test]
    fn the_price_that_lasts_counts_and_extras_and_boasts_do_not() {
        let page = "<p>Lite: $1/month for the first 3 months, then $39/month</p><p>Gyms earn $4,000 a month more</p>\
            <h3>Core</h3><p>$20/month per active member</p><h3>Plus</h3><p>$50/month, no setup fee</p>\
            <h3>Max</h3><p>$30</p><p>USD / month</p><h3>Term</h3><p>$297 every 3 months</p>\
            <h2>Add-ons</h2><p>Reminders: $5/month</p>\
            <h2>All</h2><table><tr><th>Plan</th><th>Annual price (per month)</th></tr><tr><td>Big</td><td>$80</td></tr></table>";
        let wanted = [
            "Lite 39 per_month",
            "Core 20 per_month active member",
            "Plus 50 per_month",
            "Max 30 per_month",
            "Term 297 per_quarter",
            "Big 80 per_month",
        ];
        assert_eq!(read(page), wanted);
    }

    #[test]
    fn a_table_has_its_plans_in_columns_or_in_rows() {
        let columns = "<table><tr><th></th><th>Basic</th><th>Plus</th></tr><tr><td>Monthly price</td><td>$5</td>\
            <td>$9</td></tr><tr><td>Cover</td><td>$500</td><td>$900</td></tr></table>";
        assert_eq!(read(columns), ["Basic 5 per_month", "Plus 9 per_month"]);
        let rows = "<table><tr><th>Plan</th><th>Limit</th><th>Price per seat</th></tr>\
            <tr><td>Small</td><td>$100</td><td>£7/mo</td></tr><tr><td>Large</td><td>$900</td><td>Ask us</td></tr></table>";
        assert_eq!(read(rows), ["Small 7 per_month seat"]);
    }
}
