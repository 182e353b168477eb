//! One hotel's facts, each with its source, and with any disagreement shown.

use std::collections::BTreeMap;

use super::amenities::Wants;
use crate::domain::{Claim, Listing, Locality};
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;

/// Each value of a fact with the sources that give it, as in "4 (trivago)", and the quotes behind them.
fn told(
    hotel: &Venue,
    words: Words,
    fact: &str,
    value: impl Fn(&Listing) -> Option<String>,
) -> Option<(Vec<String>, Vec<crate::domain::Quote>)> {
    let (mut by_value, mut heard) =
        (BTreeMap::<String, Vec<String>>::new(), std::collections::HashSet::new());
    let mut quotes = Vec::new();
    for (sighting, value) in hotel.all(value).filter(|(sighting, _)| heard.insert(&sighting.by)) {
        by_value.entry(value).or_default().push(words.term(&sighting.by));
        quotes.extend(sighting.quotes(fact));
    }
    (!quotes.is_empty()).then(|| {
        (by_value.into_iter().map(|(value, by)| format!("{value} ({})", by.join(", "))).collect(), quotes)
    })
}

pub fn facts(hotel: &Venue, wants: &Wants, centre: Option<&Locality>, words: Words) -> Vec<Claim> {
    let listed = |label: &str, (values, quotes): (Vec<String>, _)| {
        Claim::stated(format!("{}: {}.", words.text(label), values.join("; ")), quotes)
    };
    let stars = told(hotel, words, "stars", |listing| listing.stars.map(|stars| stars.to_string())).map(
        |(values, quotes)| {
            listed(if values.len() > 1 { "stars_disputed" } else { "stars" }, (values, quotes))
        },
    );
    let rating = told(hotel, words, "rating", |listing| listing.rating.map(|rating| words.rating(rating)))
        .map(|told| listed("rated", told));
    let range = told(hotel, words, "price_range", |listing| listing.price_range.clone())
        .map(|told| listed("undated_prices", told));
    let distance = centre.and_then(|centre| {
        hotel.distance(&words.say("centre", &[("town", &centre.name)]), centre.point, words)
    });
    [
        hotel.description(),
        stars,
        rating,
        hotel.address(words),
        distance,
        wants.claim(hotel, words),
        range,
        hotel.website(words),
    ]
    .into_iter()
    .flatten()
    .collect()
}
