//! Google Hotels, through SerpApi: hotels, each seller's price, and reviews.

use serde_json::Value;

use super::serpapi::body;
use super::{Endpoint, reply};
use crate::domain::{Listing, Offer, Outcome, Point, Rating, Review, Stay, is_a_price, shorten};
use crate::net::{Request, Response};
use crate::read::strip_markup;
use crate::read::venues::{address, number};

/// With a `token`, it is for that hotel's own prices. It prices one room.
pub fn request(
    endpoint: &Endpoint,
    query: &str,
    stay: &Stay,
    least_stars: Option<u8>,
    token: Option<&str>,
) -> Request {
    let joined = |numbers: Vec<u32>| {
        (!numbers.is_empty()).then(|| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
    };
    Request::get(endpoint.at("/search.json"))
        .query("engine", "google_hotels")
        .query("q", query)
        .query("check_in_date", stay.check_in)
        .query("check_out_date", stay.check_out)
        .query("adults", stay.adults)
        .query("children", stay.children.len())
        .query_if("children_ages", joined(stay.children.iter().map(|age| (*age).max(1)).collect()))
        .query("currency", &stay.currency)
        .query("hl", "en")
        .query_if(
            "hotel_class",
            least_stars.and_then(|least| joined((u32::from(least).max(2)..=5).collect())),
        )
        .query_if("property_token", token)
}

fn is_empty(body: &Value) -> bool {
    body["error"].as_str().is_some_and(|words| words.contains("any results"))
}

/// A query that names one hotel is answered with that hotel at the top level.
pub fn parse(response: &Response, stay: &Stay) -> Outcome<Vec<Listing>> {
    let body = body(response)?;
    let hotels = match body.get("name") {
        _ if is_empty(&body) => &[],
        Some(_) => std::slice::from_ref(&body),
        None => reply::list(&body, "/properties", response)?,
    };
    let currency = body["search_parameters"]["currency"]
        .as_str()
        .and_then(crate::domain::currency_code)
        .unwrap_or(stay.currency.clone());
    Ok(hotels.iter().filter_map(|hotel| listing(hotel, &currency, stay.rooms == 1)).collect())
}

fn listing(hotel: &Value, currency: &str, is_priced: bool) -> Option<Listing> {
    let offer = |seller: &Value, provider: String| {
        let amount = |span: &str, which: &str| {
            reply::decimal(&seller[span][which]).filter(|amount| is_a_price(*amount))
        };
        let night = amount("rate_per_night", "extracted_lowest");
        let stay = amount("total_rate", "extracted_lowest");
        // Only a lower figure "before taxes and fees" shows that they are in.
        let tax_included = amount("rate_per_night", "extracted_before_taxes_fees")
            .zip(night)
            .and_then(|(before, after)| (before < after).then_some(true));
        if !is_priced || (night.is_none() && stay.is_none()) {
            return None;
        }
        Some(Offer {
            provider,
            night,
            stay,
            currency: currency.to_owned(),
            tax_included,
            link: address(seller["link"].as_str().or(hotel["link"].as_str())),
        })
    };
    let sellers = reply::items(&hotel["prices"]).iter().chain(reply::items(&hotel["featured_prices"]));
    let mut offers: Vec<Offer> =
        sellers.filter_map(|seller| offer(seller, reply::text(&seller["source"])?)).collect();
    if offers.is_empty() {
        offers.extend(offer(hotel, "Google Hotels".to_owned()));
    }
    Some(Listing {
        name: reply::text(&hotel["name"])?,
        address: reply::text(&hotel["address"]),
        point: Point::new(
            hotel["gps_coordinates"]["latitude"].as_f64(),
            hotel["gps_coordinates"]["longitude"].as_f64(),
        ),
        stars: hotel["extracted_hotel_class"].as_f64(),
        rating: Rating::new(hotel["overall_rating"].as_f64(), 5., hotel["reviews"].as_f64()),
        amenities: reply::items(&hotel["amenities"]).iter().filter_map(reply::text).collect(),
        description: reply::text(&hotel["description"]),
        website: address(hotel["link"].as_str()),
        image: address(hotel["images"][0]["original_image"].as_str()),
        token: hotel["property_token"].as_str().map(str::to_owned),
        offers,
        ..Listing::default()
    })
}

pub fn reviews_request(endpoint: &Endpoint, token: &str, page: Option<&str>) -> Request {
    let request = Request::get(endpoint.at("/search.json"))
        .query("engine", "google_hotels_reviews")
        .query("property_token", token);
    request.query("hl", "en").query("sort_by", 2).query_if("next_page_token", page)
}

/// A page of reviews, and the token of the next.
pub fn parse_reviews(response: &Response) -> Outcome<(Vec<Review>, Option<String>)> {
    let body = body(response)?;
    let review = |review: &Value| {
        let given = number(&review["rating"]);
        let best = number(&review["best_rating"]).unwrap_or(if given.is_some_and(|given| given > 5.) {
            10.
        } else {
            5.
        });
        Some(Review {
            text: shorten(&strip_markup(review["snippet"].as_str()?), 4_000),
            rating: Rating::new(given, best, None),
        })
    };
    let reviews = if is_empty(&body) { &[] } else { reply::list(&body, "/reviews", response)? };
    Ok((
        reviews.iter().filter_map(review).collect(),
        body["serpapi_pagination"]["next_page_token"].as_str().map(str::to_owned),
    ))
}
