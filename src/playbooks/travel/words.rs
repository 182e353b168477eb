//! Puts a travel report's sentences, sums, counts and dates into the reader's language.

use std::fmt::Display;

use chrono::{Datelike, NaiveDate};
use rust_decimal::Decimal;

use crate::domain::{Lang, Rating, Stay, Wording, grouped};
use crate::engine::Job;

pub(in crate::playbooks) static WORDING: Wording = Wording::new(include_str!("wording.toml"));

#[derive(Debug, Clone, Copy)]
pub struct Words {
    pub lang: Lang,
}

impl Words {
    /// Spanish if that was chosen, and otherwise English.
    pub fn new(chosen: Option<Lang>) -> Self {
        Self { lang: if chosen == Some(Lang::ES) { Lang::ES } else { Lang::EN } }
    }

    /// In the language that a specialist's payload names as its `lang`.
    pub fn of_payload(payload: &serde_json::Value) -> Self {
        Self::new(payload["lang"].as_str().and_then(|code| code.parse().ok()))
    }

    pub fn of(job: &Job) -> Self {
        Self::new(job.settings.lang)
    }

    /// A worker's settings are not the sender's, so the language that a brief names comes before them.
    pub fn for_brief(mut job: Job, named: Option<Lang>) -> (Job, Self) {
        if named.is_some() {
            std::sync::Arc::make_mut(&mut job.settings).lang = named;
        }
        let words = Self::of(&job);
        (job, words)
    }

    pub fn say(self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        WORDING.say(self.lang, key, values)
    }

    pub fn text(self, key: &str) -> String {
        self.say(key, &[])
    }

    /// A number of things, as in "3 nights".
    pub fn count(self, count: usize, thing: &str) -> String {
        let key = format!("{thing}_{}", if count == 1 { "one" } else { "many" });
        self.say(&key, &[("n", &self.number(count.into()))])
    }

    /// An English word of a source's or a brief's, translated if it is a known one.
    pub fn term(self, english: &str) -> String {
        WORDING.find(self.lang, &format!("term_{}", english.replace(' ', "_"))).unwrap_or(english).to_owned()
    }

    pub fn number(self, number: Decimal) -> String {
        grouped(number, self.lang)
    }

    fn sum(self, amount: Decimal) -> String {
        let mut amount = amount.round_dp(2).normalize();
        amount.rescale(if amount.is_integer() { 0 } else { 2 });
        self.number(amount)
    }

    pub fn money(self, amount: Decimal, currency: &str) -> String {
        format!("{} {currency}", self.sum(amount))
    }

    /// As in "20 to 30 EUR", or one sum if the two are equal.
    pub fn range(self, low: Decimal, high: Decimal, currency: &str) -> String {
        if low == high {
            return self.money(high, currency);
        }
        self.say("range", &[("low", &self.sum(low)), ("high", &self.money(high, currency))])
    }

    pub fn rating(self, rating: Rating) -> String {
        let value = self.number(Decimal::try_from(rating.value).unwrap_or_default().normalize());
        let reviews = self.count(rating.count.unwrap_or(0) as usize, "review");
        let key = if rating.count.is_some() { "rating_counted" } else { "rating" };
        self.say(key, &[("value", &value), ("best", &rating.best), ("reviews", &reviews)])
    }

    /// As in "2 adults, children aged 4 and 9, 1 room".
    pub fn party(self, stay: &Stay) -> String {
        let mut parts = vec![self.count(stay.adults as usize, "adult")];
        if !stay.children.is_empty() {
            let ages: Vec<String> = stay.children.iter().map(u32::to_string).collect();
            parts.push(self.say("children", &[("ages", &ages.join(&self.text("and")))]));
        }
        parts.push(self.count(stay.rooms as usize, "room"));
        parts.join(", ")
    }

    fn nth(self, list: &str, place: u32) -> String {
        self.text(list).split(' ').nth(place as usize).unwrap_or_default().to_owned()
    }

    pub fn weekday(self, day: NaiveDate) -> String {
        self.nth("weekdays", day.weekday().num_days_from_monday())
    }

    /// As in "5 March".
    pub fn date(self, day: NaiveDate) -> String {
        self.say("date", &[("day", &day.day()), ("month", &self.nth("months", day.month0()))])
    }

    /// As in "Thursday 5 March".
    pub fn day(self, day: NaiveDate) -> String {
        format!("{} {}", self.weekday(day), self.date(day))
    }
}
