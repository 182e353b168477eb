//! A hotel as a JSON record, in which each field names its source.

use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::Listing;
use crate::playbooks::travel::venues::Venue;

/// For the list of all candidates.
pub fn entry(hotel: &Venue, is_compared: bool) -> Value {
    json!({"id": hotel.id, "name": hotel.name, "position": hotel.point(), "source_urls": sources(hotel), "compared": is_compared})
}

fn sources(hotel: &Venue) -> Value {
    json!(hotel.sightings.iter().map(|sighting| &sighting.uri).collect::<std::collections::BTreeSet<_>>())
}

/// The first source's value, and under `others` those that differ from it.
fn field<'a, T: Serialize + PartialEq>(hotel: &'a Venue, fact: impl Fn(&'a Listing) -> Option<T>) -> Value {
    let given: Vec<_> = hotel.all(fact).collect();
    let Some((first, value)) = given.first() else { return Value::Null };
    let others = given
        .iter()
        .filter(|(_, other)| other != value)
        .map(|(sighting, other)| json!({"value": other, "by": sighting.by, "uri": sighting.uri}));
    json!({"value": value, "by": first.by, "uri": first.uri, "others": others.collect::<Value>()})
}

pub fn record(hotel: &Venue) -> Value {
    json!({
        "schema": 1,
        "id": hotel.id,
        "name": field(hotel, |listing| Some(&listing.name)),
        "address": field(hotel, |listing| listing.address.as_ref()),
        "position": field(hotel, |listing| listing.point),
        "stars": field(hotel, |listing| listing.stars),
        "rating": field(hotel, |listing| listing.rating),
        "price_range": field(hotel, |listing| listing.price_range.as_ref()),
        "amenities": field(hotel, |listing| Some(&listing.amenities).filter(|listed| !listed.is_empty())),
        "website": field(hotel, |listing| listing.website.as_ref()),
        "source_urls": sources(hotel),
    })
}
