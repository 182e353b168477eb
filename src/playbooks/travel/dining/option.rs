//! How well a restaurant fits what the diner wishes.

use std::cmp::Reverse;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use opening_hours::{OpeningHours, RuleKind};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Serialize;

use super::brief::Wishes;
use crate::domain::{Point, Quote, currency_code, decimal, folded, is_a_price};
use crate::gateway::Tabled;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;

const LONGEST_HOURS: usize = 500;
const WALK_METRES: f64 = 1_500.;

/// From the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Table {
    Full,
    Unknown,
    Available,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub(super) struct Estimate {
    pub(super) low: Decimal,
    pub(super) high: Decimal,
    pub(super) currency: String,
}

impl Estimate {
    /// Reads `€20-30` or `Mains 12 to 18 EUR`. `$$` is no sum, and `$` alone is no currency.
    fn read(text: &str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit() || ".,".contains(c);
        let words = text.split(|c: char| is_digit(c) || c.is_whitespace() || "-–/()".contains(c));
        // "ALL" and "TOP" are currency codes, so words in lower case are not tried as codes.
        let mut signs = words
            .filter(|word| *word != "$" && (!word.contains(char::is_lowercase) || word.starts_with("euro")));
        let currency = signs.find_map(currency_code)?;
        let sums = text
            .split(['(', ';'])
            .next()?
            .split(|c| !is_digit(c))
            .filter_map(|run| decimal(run.trim_matches(['.', ','])))
            .filter(|sum| is_a_price(*sum));
        let sums: Vec<Decimal> = sums.collect();
        // With more numbers, some count courses or people.
        let (low, high) = match sums[..] {
            [only] => (only, only),
            [low, high] => (low, high),
            _ => return None,
        };
        // A first number below a fifth of the second is such a count too, as in "3 courses €45".
        let is_a_range = low <= high && low * Decimal::TEN >= high * Decimal::TWO;
        is_a_range.then_some(Self { low, high, currency })
    }

    pub(super) fn times(&self, count: u32) -> Self {
        Self {
            low: self.low * Decimal::from(count),
            high: self.high * Decimal::from(count),
            currency: self.currency.clone(),
        }
    }

    pub(super) fn told(&self, words: Words) -> String {
        words.range(self.low, self.high, &self.currency)
    }
}

/// A neighbourhood that the diner named, or else the town's centre.
#[derive(Clone)]
pub struct Centre {
    pub name: String,
    pub point: Point,
}

pub struct Candidate {
    pub venue: Venue,
    /// The time for which it is described, and a table is asked for.
    pub time: Option<NaiveDateTime>,
    /// Who was asked for a table, and the free times.
    pub tables: Option<(&'static str, Tabled<Vec<NaiveTime>>)>,
    /// The nearest centre, and the metres to it.
    pub(super) nearest: Option<(Centre, f64)>,
    pub(super) in_neighbourhood: Option<bool>,
}

impl Candidate {
    pub fn new(venue: Venue, wishes: &Wishes, centres: &[Centre]) -> Self {
        let distances = venue.point().into_iter().flat_map(|point| {
            centres.iter().map(move |centre| (centre.clone(), point.metres_to(centre.point)))
        });
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
        let in_neighbourhood = match &nearest {
            Some((_, metres)) if !wishes.neighbourhoods.is_empty() => Some(*metres <= WALK_METRES),
            _ => None,
        };
        Self { venue, time: wishes.time, tables: None, nearest, in_neighbourhood }
    }

    /// What a source says of a diet: yes, only, limited or no. A vegan place counts as vegetarian too.
    pub(super) fn diet(&self, need: &str) -> Option<(&str, Vec<Quote>)> {
        self.venue.fact("diets", |listing| {
            let implied = listing
                .diets
                .get("vegan")
                .filter(|answer| need == "vegetarian" && ["yes", "only"].contains(&answer.as_str()));
            let answer = listing.diets.get(need).map(String::as_str).or(implied.map(|_| "yes"));
            answer.filter(|answer| ["yes", "only", "limited", "no"].contains(answer))
        })
    }

    pub(super) fn cuisines(&self) -> Option<(&Vec<String>, Vec<Quote>)> {
        self.venue.fact("cuisines", |listing| Some(&listing.cuisines).filter(|listed| !listed.is_empty()))
    }

    pub(super) fn hours(&self) -> Option<(OpeningHours, Vec<Quote>)> {
        self.venue.fact("hours", |listing| {
            listing.hours.as_ref().filter(|hours| hours.len() <= LONGEST_HOURS)?.parse().ok()
        })
    }

    pub(super) fn is_open(&self, wishes: &Wishes) -> Option<bool> {
        let ((hours, _), at) = (self.hours()?, wishes.time?);
        hours
            .iter_range(at, at + TimeDelta::minutes(1))
            .next()
            .map(|span| span.kind)
            .filter(|kind| *kind != RuleKind::Unknown)
            .map(|kind| kind == RuleKind::Open)
    }

    pub(super) fn price(&self) -> Option<(Estimate, Vec<Quote>)> {
        self.venue.fact("price_range", |listing| Estimate::read(listing.price_range.as_ref()?))
    }

    pub fn currency(&self) -> Option<String> {
        self.price().map(|(price, _)| price.currency)
    }

    pub(super) fn is_affordable(&self, wishes: &Wishes) -> Option<bool> {
        let (price, _) = self.price()?;
        wishes
            .limits
            .iter()
            .find(|limit| limit.currency == price.currency)
            .map(|limit| price.low <= limit.amount)
    }

    pub(super) fn table(&self) -> Table {
        self.tables.as_ref().map_or(Table::Unknown, |(_, free)| {
            if free.value.is_empty() { Table::Full } else { Table::Available }
        })
    }

    pub(super) fn mentions(&self, terms: &[String]) -> usize {
        let said = self.venue.sightings.iter().flat_map(|sighting| {
            sighting
                .listing
                .cuisines
                .iter()
                .chain(&sighting.listing.description)
                .chain([&sighting.listing.name])
        });
        let said: String = said.map(|text| format!(" {} ", folded(text))).collect();
        terms.iter().filter(|term| said.contains(&format!(" {term} "))).count()
    }

    /// Whether a source says that it has something for each diet.
    pub fn suits_the_diets(&self, wishes: &Wishes) -> bool {
        wishes.diets.iter().all(|need| self.diet(need).is_some_and(|(answer, _)| answer != "no"))
    }

    /// Whether something is known to go against the wishes.
    pub fn is_ruled_out(&self, wishes: &Wishes) -> bool {
        wishes.diets.iter().any(|need| self.diet(need).is_some_and(|(answer, _)| answer == "no"))
            || self.is_open(wishes) == Some(false)
            || self.is_affordable(wishes) == Some(false)
    }

    /// The greater, the better.
    pub fn fit(&self, wishes: &Wishes) -> impl Ord + use<> {
        let diets = wishes.diets.iter().filter(|need| self.diet(need).is_some()).count();
        // In steps of a quarter of a star, so that a hair's difference does not outweigh the distance.
        let rating = self.venue.rating().map_or(0, |share| (share * 20.) as u32);
        let musts = (
            !self.is_ruled_out(wishes),
            self.table() != Table::Full,
            diets,
            self.mentions(&wishes.cuisines) > 0,
            self.in_neighbourhood != Some(false),
        );
        let known = (
            self.table(),
            self.mentions(&wishes.words),
            self.is_open(wishes).is_some(),
            self.is_affordable(wishes).is_some(),
        );
        (
            musts,
            known,
            rating,
            self.venue.sightings.len(),
            Reverse(self.nearest.as_ref().map_or(u32::MAX, |(_, metres)| *metres as u32)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sum_with_a_currency_is_an_estimate() {
        let read = |text| Estimate::read(text).map(|estimate| estimate.told(Words::new(None)));
        assert_eq!(read("Mains €12.50-18 (2024)").as_deref(), Some("12.50 to 18 EUR"));
        assert_eq!(read("1,200 JPY").as_deref(), Some("1,200 JPY"));
        for vague in ["€€", "$20", "all 15", "3 courses €45", "2 courses €20, 3 courses €25"] {
            assert_eq!(read(vague), None, "{vague}");
        }
    }
}
