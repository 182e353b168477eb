//! Hotels and restaurants in OpenStreetMap, through Overpass.

use std::time::Duration;

use serde_json::Value;

use super::{Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Listing, Outcome, Point};
use crate::net::{Body, Request, Response};
use crate::read::venues;

pub static SERVICE: Service =
    Service::new("overpass", "OpenStreetMap", "https://overpass-api.de").paced(2_000).slow().serial();

pub const LODGINGS: &str = r#"["tourism"~"^(hotel|hostel|guest_house|motel|apartment)$"]"#;
pub const RESTAURANTS: &str = r#"["amenity"~"^(restaurant|cafe|pub)$"]"#;
/// Tags, and the amenity that each stands for unless it says `no`.
const AMENITIES: [(&str, &str); 9] = [
    ("internet_access", "Wi-Fi"),
    ("wheelchair", "Wheelchair access"),
    ("swimming_pool", "Pool"),
    ("air_conditioning", "Air conditioning"),
    ("parking", "Parking"),
    ("sauna", "Sauna"),
    ("spa", "Spa"),
    ("breakfast", "Breakfast"),
    ("dog", "Pets allowed"),
];

/// `filter` is one of ours, so nothing in the query needs escaping.
pub fn request(endpoint: &Endpoint, filter: &str, Point { lat, lon }: Point, metres: u32) -> Request {
    let query =
        format!("[out:json][timeout:25];nwr{filter}[\"name\"](around:{metres},{lat},{lon});out center;");
    Request::post(endpoint.at("/api/interpreter"), Body::Form(vec![("data", query)]))
}

pub fn parse(response: &Response, filter: &str) -> Outcome<Vec<Listing>> {
    // It asks for half a minute's rest after a 429, which is longer than we wait.
    let rested = |failure: Failure| Failure {
        retry_after: (response.status == 429).then_some(Duration::from_secs(31)),
        ..failure
    };
    let body = reply::json(response).map_err(rested)?;
    if let Some(remark) = reply::text(&body["remark"]).filter(|remark| remark.starts_with("runtime error")) {
        return Err(Failure::new(Cause::Timeout, format!("it gave up: {remark}"))
            .remedy("Try again later, or name another server with CORROBORA_OVERPASS_URL."));
    }
    let key = if filter == LODGINGS { "tourism" } else { "amenity" };
    let is_wanted = |element: &&Value| {
        element["tags"][key]
            .as_str()
            .is_some_and(|kind| filter.split(['(', '|', ')']).any(|wanted| wanted == kind))
    };
    Ok(reply::list(&body, "/elements", response)?.iter().filter(is_wanted).filter_map(listing).collect())
}

fn listing(element: &Value) -> Option<Listing> {
    let tags = element["tags"].as_object()?;
    let at = element.get("center").unwrap_or(element);
    let tag = |name: &str| {
        ["", "addr:", "contact:"].iter().find_map(|prefix| reply::text(tags.get(&format!("{prefix}{name}"))?))
    };
    let street = tag("street").map(|street| match tag("housenumber") {
        Some(number) => format!("{street} {number}"),
        None => street,
    });
    let diets = tags.iter().filter_map(|(name, answer)| {
        Some((name.strip_prefix("diet:")?.replace('_', " "), reply::text(answer)?))
    });
    Some(Listing {
        name: tag("name")?,
        address: street.map(|street| {
            [tag("postcode"), tag("city")]
                .into_iter()
                .flatten()
                .fold(street, |address, part| format!("{address}, {part}"))
        }),
        point: Point::new(at["lat"].as_f64(), at["lon"].as_f64()),
        stars: tags.get("stars").and_then(venues::number).filter(|stars| (1. ..=5.).contains(stars)),
        amenities: AMENITIES
            .iter()
            .filter(|(name, _)| tag(name).is_some_and(|value| value != "no"))
            .map(|(_, amenity)| (*amenity).to_owned())
            .collect(),
        website: venues::address(
            tags.get("website")
                .or(tags.get("contact:website"))
                .and_then(|list| list.as_str()?.split(';').next()),
        ),
        cuisines: tag("cuisine")
            .iter()
            .flat_map(|list| list.split(';'))
            .map(|cuisine| cuisine.trim().replace('_', " ").to_lowercase())
            .collect(),
        hours: tag("opening_hours"),
        diets: diets.collect(),
        commons: tag("wikimedia_commons").and_then(|name| Some(name.strip_prefix("File:")?.to_owned())),
        ..Listing::default()
    })
}
