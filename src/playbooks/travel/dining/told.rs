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
use crate::playbooks::travel::Words;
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

    fn table_claim(&self, wishes: &Wishes, words: Words) -> Option<Claim> {
        let ((by, free), at) = (self.tables.as_ref()?, wishes.time?);
        let times: Vec<String> = free.value.iter().map(|time| time.format("%H:%M").to_string()).collect();
        let text = words.say(
            if times.is_empty() { "no_table" } else { "free_table" },
            &[
                ("party", &wishes.party),
                ("time", &at.format("%H:%M")),
                ("times", &times.join(", ")),
                ("date", &words.date(at.date())),
            ],
        );
        let caution = words.say("table_not_held", &[("seller", by)]);
        Some(Claim::stated(format!("{text} {caution}"), free.rows(0..1).into_iter().collect()))
    }

    fn hours_claim(&self, wishes: &Wishes, words: Words) -> Option<Claim> {
        let unchecked = if self.tables.is_none() {
            format!(" {}", words.text("tables_unchecked"))
        } else {
            String::new()
        };
        let (Some((hours, quotes)), Some(is_open), Some(at)) =
            (self.hours(), self.is_open(wishes), wishes.time)
        else {
            let (hours, quotes) = self.venue.fact("hours", |listing| listing.hours.as_ref())?;
            return Some(Claim::stated(format!("{}: {hours}.{unchecked}", words.text("hours")), quotes));
        };
        let mut text = words.say(
            if is_open { "open_at" } else { "closed_at" },
            &[("time", &at.format("%H:%M")), ("weekday", &words.weekday(at.date())), ("hours", &hours)],
        );
        if is_open {
            text += &unchecked;
        }
        Some(Claim {
            quotes,
            ..Claim::computed(text, "the opening hours, at the time asked for", json!({"time": at}))
        })
    }

    fn claims(&self, wishes: &Wishes, words: Words) -> Vec<Claim> {
        let told = |label: &str, fact: Option<(String, Vec<Quote>)>| {
            let (value, quotes) = fact?;
            Some(Claim::stated(format!("{label}: {}.", value.trim_end_matches('.')), quotes))
        };
        let unknown = |label: &str| {
            let text = format!("{label}: {}.", words.text("unknown"));
            Claim::computed(text, "none of its listings gives this", json!({"venue": self.venue.name}))
        };
        let diets = wishes.diets.iter().map(|need| {
            let label = words.say("for_diet", &[("diet", &words.term(need))]);
            let answer = self.diet(need).map(|(answer, quotes)| (words.term(answer), quotes));
            told(&label, answer).or(Some(unknown(&label)))
        });
        let distance = self
            .nearest
            .as_ref()
            .and_then(|(centre, _)| self.venue.distance(&centre.name, centre.point, words));
        let booking = self
            .booking()
            .map(|(url, quotes)| Claim { link: Some(url), ..Claim::stated(words.text("book"), quotes) });
        let first = [
            self.venue.description(),
            told(&words.text("cuisine"), self.cuisines().map(|(listed, quotes)| (listed.join(", "), quotes))),
        ];
        let rating = self.venue.fact("rating", |listing| listing.rating.map(|rating| words.rating(rating)));
        let rest = [
            self.table_claim(wishes, words),
            self.hours_claim(wishes, words).or_else(|| Some(unknown(&words.text("hours")))),
            told(
                &words.text("prices"),
                self.venue.fact("price_range", |listing| listing.price_range.clone()),
            ),
            told(&words.text("rated"), rating),
            self.venue.address(words),
            distance,
            booking.or_else(|| self.venue.website(words)),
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

    pub fn describe(&self, rank: usize, wishes: &Wishes, words: Words) -> (RestaurantOption, Section) {
        let (venue, claims) = (&self.venue, self.claims(wishes, words));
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
                .doubts(wishes, words)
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
            Section::new(SectionKind::Topic, format!("{} {rank}. {}", words.text("restaurant"), venue.name))
                .with_list(claims),
        )
    }

    /// Each wish that it breaks, or is not known to meet.
    pub(super) fn doubts(&self, wishes: &Wishes, words: Words) -> Vec<String> {
        let mut doubts = Vec::new();
        for need in &wishes.diets {
            let key = match self.diet(need) {
                None => "diet_unknown",
                Some(("no", _)) => "diet_lacking",
                Some(("limited", _)) => "diet_limited",
                Some(_) => continue,
            };
            doubts.push(words.say(key, &[("diet", &words.term(need))]));
        }
        let (is_open, is_affordable) = (self.is_open(wishes), self.is_affordable(wishes));
        let was_asked = self.tables.is_some() && self.time == wishes.time;
        let others = [
            (is_open == Some(false), "closed_then"),
            (is_affordable == Some(false), "too_dear"),
            (!wishes.cuisines.is_empty() && self.mentions(&wishes.cuisines) == 0, "other_cuisine"),
            (self.in_neighbourhood == Some(false), "far_away"),
            (wishes.budget.is_some() && is_affordable.is_none(), "budget_unknown"),
            (wishes.time.is_some() && is_open.is_none(), "hours_unknown"),
            (wishes.time.is_some() && !was_asked, "tables_unchecked"),
        ];
        doubts.extend(others.into_iter().filter(|(holds, _)| *holds).map(|(_, key)| words.text(key)));
        doubts
    }

    pub fn cost(&self, party: u32, meals: u32, words: Words) -> Option<Cost> {
        let (each, quotes) = self.price()?;
        let all = each.times(party.saturating_mul(meals.min(365)));
        let text = words.say(
            "meal_cost",
            &[
                ("meals", &words.count(meals as usize, "meal")),
                ("party", &party),
                ("restaurant", &self.venue.name),
                ("each", &each.told(words)),
                ("all", &all.told(words)),
            ],
        );
        let inputs = json!({"price": each, "people": party, "meals": meals});
        let claim = Claim { quotes, ..Claim::computed(text, "price × people × meals", inputs) };
        Some(Cost { claim, low: all.low, high: all.high, currency: all.currency })
    }
}

pub fn summary(best: Option<&Candidate>, wishes: &Wishes, town: &str, listed: usize, words: Words) -> Claim {
    let Some(best) = best else {
        let text = words.say(if listed == 0 { "none_looked_at" } else { "none_fits" }, &[("town", &town)]);
        return Claim::computed(text, "no listing is left after the wishes", json!({"listed": listed}));
    };
    let opening = if best.suits_the_diets(wishes) { "best_meal" } else { "best_to_ask" };
    let mut sentences = vec![words.say(opening, &[("restaurant", &best.venue.name)])];
    let mut quotes = best.venue.sightings[0].quotes("name");
    if let Some(table) = best.table_claim(wishes, words) {
        sentences.push(table.text);
        quotes.extend(table.quotes);
    }
    sentences.extend(best.doubts(wishes, words));
    Claim::stated(sentences.join(" "), quotes)
}
