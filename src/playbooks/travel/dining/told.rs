//! What is said of a restaurant, as claims and as a record.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use opening_hours::RuleKind;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use url::Url;

use super::brief::Wishes;
use super::option::{Candidate, Estimate, Table};
use crate::domain::{Claim, Cost, Point, Quote, Rating, Section, SectionKind};
use crate::playbooks::counted;
use crate::providers::tables;

#[derive(Serialize, JsonSchema)]
pub struct RestaurantOption {
    name: String,
    address: Option<String>,
    position: Option<Point>,
    cuisines: Vec<String>,
    rating: Option<Rating>,
    /// For each need in the brief: yes, only, limited, no or unknown.
    diets: BTreeMap<String, String>,
    /// By its opening hours, at the time asked for. It says nothing of tables.
    open: Option<bool>,
    table: Table,
    availability_windows: Vec<Window>,
    /// For one person.
    price_estimate: Option<Estimate>,
    notes: Vec<String>,
    booking_link: Option<Url>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Window {
    /// It is open then, and may be full.
    OpeningHours { start: NaiveDateTime, end: NaiveDateTime },
    /// A table could be booked for then, when it was asked.
    Table { start: NaiveDateTime },
}

impl Candidate {
    fn booking(&self) -> Option<(Url, Vec<Quote>)> {
        self.venue.fact("booking", |listing| listing.booking.clone()).or_else(|| {
            self.venue.fact("website", |listing| listing.website.clone().filter(tables::is_platform))
        })
    }

    fn table_claim(&self, wishes: &Wishes) -> Option<Claim> {
        let ((by, free), at) = (self.tables.as_ref()?, wishes.time?);
        let times: Vec<String> = free.value.iter().map(|time| time.format("%H:%M").to_string()).collect();
        let text = match times.is_empty() {
            true => format!(
                "No table for {} was free near {} on {}.",
                wishes.party,
                at.format("%H:%M"),
                at.format("%-d %B")
            ),
            false => format!(
                "A table for {} was available at {} on {}.",
                wishes.party,
                times.join(", "),
                at.format("%-d %B")
            ),
        };
        Some(Claim::stated(
            format!("{text} {by} said so when asked; it is not held for you."),
            free.rows(0..1).into_iter().collect(),
        ))
    }

    fn hours_claim(&self, wishes: &Wishes) -> Option<Claim> {
        let unchecked = if self.tables.is_none() { " Tables were not checked." } else { "" };
        let judged = self.hours().zip(self.is_open(wishes)).zip(wishes.time).map(
            |(((hours, quotes), is_open), at)| {
                let text = format!(
                    "{} at {} by its hours ({hours}).{}",
                    if is_open { "Open" } else { "Closed" },
                    at.format("%H:%M on %A"),
                    if is_open { unchecked } else { "" }
                );
                Claim {
                    quotes,
                    ..Claim::computed(text, "the opening hours, at the time asked for", json!({"time": at}))
                }
            },
        );
        judged.or_else(|| {
            self.venue
                .fact("hours", |listing| listing.hours.as_ref())
                .map(|(hours, quotes)| Claim::stated(format!("Hours: {hours}.{unchecked}"), quotes))
        })
    }

    fn claims(&self, wishes: &Wishes) -> Vec<Claim> {
        let told = |label: &str, fact: Option<(String, Vec<Quote>)>| {
            fact.map(|(value, quotes)| {
                Claim::stated(format!("{label}: {}.", value.trim_end_matches('.')), quotes)
            })
        };
        let unknown = |text: String| {
            Claim::computed(text, "none of its listings gives this", json!({"venue": self.venue.name}))
        };

        let diets = wishes.diets.iter().map(|need| {
            told(
                &format!("For a {need} diet"),
                self.diet(need).map(|(answer, quotes)| (answer.to_owned(), quotes)),
            )
            .or(Some(unknown(format!("For a {need} diet: unknown."))))
        });
        let distance = self.nearest.as_ref().and_then(|(name, centre, _)| self.venue.distance(name, *centre));
        let booking = self
            .booking()
            .map(|(url, quotes)| Claim { link: Some(url), ..Claim::stated("Book:".to_owned(), quotes) });
        let first = [
            self.venue.description(),
            told("Cuisine", self.cuisines().map(|(listed, quotes)| (listed.join(", "), quotes))),
        ];
        let rest = [
            self.table_claim(wishes),
            self.hours_claim(wishes).or_else(|| Some(unknown("Hours: unknown.".to_owned()))),
            told("Prices", self.venue.fact("price_range", |listing| listing.price_range.clone())),
            told(
                "Rated",
                self.venue.fact("rating", |listing| listing.rating.map(|rating| rating.to_string())),
            ),
            self.venue.address(),
            distance,
            booking.or_else(|| self.venue.website()),
        ];
        first.into_iter().chain(diets).chain(rest).flatten().collect()
    }

    fn windows(&self, at: NaiveDateTime) -> Vec<Window> {
        let day = at.date().and_time(NaiveTime::MIN);
        // A day's hours can run past midnight.
        let spans: Vec<_> = self
            .hours()
            .map(|(hours, _)| hours.iter_range(day, day + TimeDelta::hours(30)).collect())
            .unwrap_or_default();
        let open = spans
            .into_iter()
            .filter(|span| span.kind == RuleKind::Open && span.range.start.date() == at.date());
        let free = self
            .tables
            .iter()
            .flat_map(|(_, free)| &free.value)
            .map(|time| Window::Table { start: at.date().and_time(*time) });
        free.chain(open.map(|span| Window::OpeningHours { start: span.range.start, end: span.range.end }))
            .collect()
    }

    pub fn describe(&self, rank: usize, wishes: &Wishes) -> (RestaurantOption, Section) {
        let (venue, claims) = (&self.venue, self.claims(wishes));
        let option = RestaurantOption {
            name: venue.name.clone(),
            address: venue.first(|listing| listing.address.clone()),
            position: venue.point(),
            cuisines: self.cuisines().map(|(listed, _)| listed.clone()).unwrap_or_default(),
            rating: venue.first(|listing| listing.rating),
            diets: wishes
                .diets
                .iter()
                .map(|need| {
                    (need.clone(), self.diet(need).map_or("unknown", |(answer, _)| answer).to_owned())
                })
                .collect(),
            open: self.is_open(wishes),
            table: self.table(),
            availability_windows: wishes.time.map(|at| self.windows(at)).unwrap_or_default(),
            price_estimate: self.price().map(|(price, _)| price),
            notes: self
                .doubts(wishes)
                .into_iter()
                .chain(venue.first(|listing| listing.description.clone()))
                .collect(),
            booking_link: self
                .booking()
                .map(|(link, _)| link)
                .or(venue.first(|listing| listing.website.clone())),
        };
        (
            option,
            Section::new(SectionKind::Topic, format!("Restaurant {rank}. {}", venue.name)).with_list(claims),
        )
    }

    /// Each wish that it breaks, or is not known to meet.
    fn doubts(&self, wishes: &Wishes) -> Vec<String> {
        let diets = wishes
            .diets
            .iter()
            .filter(|need| self.diet(need).is_none())
            .map(|need| format!("Whether it has anything {need} is unknown."));
        let others = [
            (
                !wishes.cuisines.is_empty() && self.mentions(&wishes.cuisines) == 0,
                "It is not known for the cuisine that you asked for.",
            ),
            (self.in_neighbourhood == Some(false), "It is outside your neighbourhoods."),
            (
                wishes.budget.is_some() && self.is_affordable(wishes).is_none(),
                "Whether it is within the budget is unknown.",
            ),
            (wishes.time.is_some() && self.tables.is_none(), "Tables were not checked."),
        ];
        let faults = self.faults(wishes).into_iter().map(|fault| format!("It {fault}."));
        faults
            .chain(diets)
            .chain(others.into_iter().filter(|(holds, _)| *holds).map(|(_, doubt)| doubt.to_owned()))
            .collect()
    }

    pub fn cost(&self, party: u32, meals: u32) -> Option<Cost> {
        let (each, quotes) = self.price()?;
        let all = each.times(party.saturating_mul(meals.min(365)));
        let text = format!(
            "{} for {party}, at the prices of {} ({each} each): {all}.",
            counted(meals as usize, "meal"),
            self.venue.name
        );
        let claim = Claim {
            quotes,
            ..Claim::computed(
                text,
                "price × people × meals",
                json!({"price": each, "people": party, "meals": meals}),
            )
        };
        Some(Cost { claim, low: all.low, high: all.high, currency: all.currency })
    }
}

pub fn summary(best: Option<&Candidate>, wishes: &Wishes, town: &str, listed: usize) -> Claim {
    let Some(best) = best else {
        return Claim::computed(
            if listed == 0 {
                format!("No restaurant in {town} could be looked at.")
            } else {
                format!("None of those found in {town} fits.")
            },
            "no listing is left after the wishes",
            json!({"listed": listed}),
        );
    };
    let mut claim = Claim::stated(
        format!("The best match for a meal is {}.", best.venue.name),
        best.venue.sightings[0].quotes("name"),
    );
    for more in best
        .table_claim(wishes)
        .into_iter()
        .chain(best.doubts(wishes).into_iter().map(|doubt| Claim::stated(doubt, Vec::new())))
    {
        claim.text = format!("{} {}", claim.text, more.text);
        claim.quotes.extend(more.quotes);
    }
    claim
}
