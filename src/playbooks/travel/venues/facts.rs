//! What is said alike of a hotel and of a restaurant, each with the row that gives it.

use serde_json::json;

use super::Venue;
use crate::domain::{Claim, Listing, Point, Quote};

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

    pub fn address(&self) -> Option<Claim> {
        let (address, quotes) = self.fact("address", |listing| listing.address.as_ref())?;
        Some(Claim::stated(format!("Address: {}.", address.trim_end_matches('.')), quotes))
    }

    /// From `place`, which is at `from`.
    pub fn distance(&self, place: &str, from: Point) -> Option<Claim> {
        let (point, quotes) = self.fact("position", |listing| listing.point)?;
        let text = format!("{:.1} km from {place}, in a straight line.", point.metres_to(from) / 1_000.);
        Some(Claim {
            quotes,
            ..Claim::computed(text, "great-circle distance", json!({"from": from, "to": point}))
        })
    }

    pub fn website(&self) -> Option<Claim> {
        let (url, quotes) = self.fact("website", |listing| listing.website.clone())?;
        Some(Claim { link: Some(url), ..Claim::stated("Website:".to_owned(), quotes) })
    }
}
