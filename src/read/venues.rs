//! Hotels and restaurants in a page's schema.org data.

use serde_json::Value;
use url::Url;

use super::strip_markup;
use crate::domain::{Document, Listing, PartKind, Point, Rating, Review, decimal, shorten};

pub const LODGINGS: &[&str] = &["Hotel", "LodgingBusiness", "BedAndBreakfast", "Hostel", "Resort", "Motel"];
pub const RESTAURANTS: &[&str] = &["Restaurant", "FoodEstablishment", "CafeOrCoffeeShop", "BarOrPub"];
const LONGEST_TEXT: usize = 4_000;

/// The venues of those `types` in a page that was read whole.
pub fn listings(page: &Document, types: &[&str]) -> Vec<Listing> {
    let blocks = page
        .parts
        .iter()
        .filter(|part| part.kind == PartKind::Code)
        .filter_map(|part| serde_json::from_str(page.text.get(part.range())?).ok());
    let mut open: Vec<Value> = blocks.rev().collect();
    let mut found = Vec::new();
    while let Some(value) = open.pop() {
        if each(&value["@type"]).any(|kind| kind.as_str().is_some_and(|kind| types.contains(&kind))) {
            found.extend(listing(&value));
            continue;
        }
        match value {
            Value::Array(items) => open.extend(items.into_iter().rev()),
            Value::Object(members) => open.extend(members.into_iter().map(|(_, member)| member)),
            _ => {}
        }
    }
    found
}

/// A web address, which may have been written without its scheme.
pub fn address(text: Option<&str>) -> Option<Url> {
    let text = text?.trim();
    if !text.contains('.') || text.starts_with('/') {
        return None;
    }
    let url = Url::parse(text).or_else(|_| Url::parse(&format!("https://{text}"))).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.username().is_empty()).then_some(url)
}

/// A JSON number, or the first number in a string such as `"25,711"` or `"4S"`.
pub fn number(value: &Value) -> Option<f64> {
    let leading = || {
        let mut runs = value.as_str()?.split(|c: char| !c.is_ascii_digit() && !".,".contains(c));
        decimal(runs.find(|run| run.contains(char::is_numeric))?.trim_end_matches(['.', ',']))?
            .try_into()
            .ok()
    };
    value.as_f64().or_else(leading)
}

/// Any property may be one value or a list.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

fn text(value: &Value) -> Option<String> {
    let words = each(value).next().and_then(|first| first.as_str().or(first["name"].as_str()))?;
    Some(shorten(&strip_markup(words), LONGEST_TEXT)).filter(|text| !text.is_empty())
}

fn rating(value: &Value) -> Option<Rating> {
    let given = number(&value["ratingValue"]);
    let best = number(&value["bestRating"]).unwrap_or(if given? > 5. { 10. } else { 5. });
    Rating::new(given, best, number(&value["reviewCount"]).or(number(&value["ratingCount"])))
}

fn listing(venue: &Value) -> Option<Listing> {
    // Some sites put the venue's details under its page.
    let get = |name: &str| venue.get(name).unwrap_or(&venue["mainEntityOfPage"][name]);
    let degrees = |name: &str| {
        [&get("geo")[name], get(name)]
            .into_iter()
            .find_map(|value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()))
    };
    let street: Vec<String> = ["streetAddress", "postalCode", "addressLocality"]
        .iter()
        .filter_map(|part| text(&get("address")[part]))
        .collect();
    let reservation = each(get("potentialAction"))
        .find(|action| action["@type"] == "ReserveAction")
        .map(|action| &action["target"]);
    let hours: Vec<String> = each(get("openingHours")).filter_map(text).collect();
    let review = |review: &Value| {
        Some(Review {
            text: text(&review["reviewBody"]).or(text(&review["description"]))?,
            rating: rating(&review["reviewRating"]),
        })
    };
    Some(Listing {
        name: shorten(&text(get("name"))?, 120),
        address: if street.is_empty() { text(get("address")) } else { Some(street.join(", ")) },
        point: Point::new(degrees("latitude"), degrees("longitude")),
        stars: number(&get("starRating")["ratingValue"]).filter(|stars| (1. ..=5.).contains(stars)),
        rating: rating(get("aggregateRating")),
        price_range: text(get("priceRange")),
        amenities: each(get("amenityFeature"))
            .filter(|feature| {
                ![false.into(), "False".into(), Value::from("false")].contains(&feature["value"])
            })
            .filter_map(text)
            .collect(),
        website: address(get("url").as_str()),
        booking: reservation.and_then(|target| address(target.as_str().or(target["urlTemplate"].as_str()))),
        cuisines: each(get("servesCuisine"))
            .filter_map(text)
            .flat_map(|list| list.split(',').map(|cuisine| cuisine.trim().to_lowercase()).collect::<Vec<_>>())
            .collect(),
        hours: (!hours.is_empty()).then(|| hours.join("; ")),
        reviews: each(get("review")).filter_map(review).collect(),
        image: each(get("image")).find_map(|image| address(image.as_str().or(image["url"].as_str()))),
        ..Listing::default()
    })
}
