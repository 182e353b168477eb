//! What is said alike of a hotel and of a restaurant, each with the row that gives it.

use serde_json::json;

use super::Venue;
use crate::domain::{Claim, Listing, Point, Quote};
use crate::playbooks::travel::Words;

const LONGEST_DESCRIPTION: usize = 500;

impl Venue {
    /// The first source's value of a fact.
    pub fn fact<'a, T>(
        &'a self,
        name: &str,
        value: impl Fn(&'a Listing) -> Option<T>,
    ) -> Option<(T, Vec<Quote>)> {
        self.all(value).next().map(|(sighting, value)| (value, sighting.quotes(name)))
    }

    pub fn description(&self) -> Option<Claim> {
        let short = self
            .all(|listing| listing.description.as_ref().filter(|words| words.len() < LONGEST_DESCRIPTION));
        short.filter_map(|(sighting, words)| sighting.words("description", words)).map(Claim::quoted).next()
    }

    pub fn address(&self, words: Words) -> Option<Claim> {
        let (address, quotes) = self.fact("address", |listing| listing.address.as_ref())?;
        Some(Claim::stated(words.say("address", &[("address", &address.trim_end_matches('.'))]), quotes))
    }

    /// The claim of how far the venue is from `place`, which lies at `from`.
    pub fn distance(&self, place: &str, from: Point, words: Words) -> Option<Claim> {
        let (point, quotes) = self.fact("position", |listing| listing.point)?;
        let km = rust_decimal::Decimal::new((point.metres_to(from) / 100.).round() as i64, 1);
        let text = words.say("distance", &[("km", &words.number(km)), ("place", &place)]);
        Some(Claim {
            quotes,
            ..Claim::computed(text, "great-circle distance", json!({"from": from, "to": point}))
        })
    }

    pub fn website(&self, words: Words) -> Option<Claim> {
        let (url, quotes) = self.fact("website", |listing| listing.website.clone())?;
        Some(Claim { link: Some(url), ..Claim::stated(words.text("website"), quotes) })
    }
}
