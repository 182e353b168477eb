//! trivago's MCP server, which gives dated prices without a key.

use serde_json::{Value, json};

use super::{Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Listing, Money, Offer, Outcome, Point, Rating, Stay, currency_code};
use crate::net::{Body, Request, Response};
use crate::read::venues::{address, number};

pub static SERVICE: Service = Service::new("trivago", "trivago", "https://mcp.trivago.com").paced(300).slow();
pub const SESSION: &str = "mcp-session-id";

fn message(endpoint: &Endpoint, mut message: Value) -> Request {
    message["jsonrpc"] = "2.0".into();
    Request::post(endpoint.at("/mcp"), Body::Json(message))
        .header("accept", "application/json, text/event-stream")
}

pub fn initialize(endpoint: &Endpoint) -> Request {
    let client = json!({"name": "corrobora", "version": env!("CARGO_PKG_VERSION")});
    message(
        endpoint,
        json!({"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client}}),
    )
}

pub fn initialized(endpoint: &Endpoint) -> Request {
    message(endpoint, json!({"method": "notifications/initialized"}))
}

pub fn parse_session(response: &Response) -> Outcome<Option<String>> {
    result(response).map(|_| response.header(SESSION).map(str::to_owned))
}

pub fn search(endpoint: &Endpoint, query: &str, stay: &Stay, least_stars: Option<u8>) -> Request {
    let ages: Vec<String> = stay.children.iter().map(u32::to_string).collect();
    let stars =
        least_stars.map(|least| (least..=5).map(|stars| (format!("{stars}star"), true)).collect::<Value>());
    let arguments = json!({
        "query": query, "arrival": stay.check_in, "departure": stay.check_out, "adults": stay.adults, "rooms": stay.rooms,
        "currency": stay.currency, "hotel_rating": stars,
        "children": (!ages.is_empty()).then_some(ages.len()), "children_ages": (!ages.is_empty()).then(|| ages.join("-")),
    });
    let params =
        json!({"name": "trivago-accommodation-search", "arguments": super::query::compact(arguments)});
    message(endpoint, json!({"id": 2, "method": "tools/call", "params": params}))
}

/// The result in a reply, which may have come as a stream of events.
fn result(response: &Response) -> Outcome<Value> {
    let text = String::from_utf8_lossy(&response.body);
    let streamed = text
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok())
        .find(|event| event.get("id").is_some());
    let mut body = streamed.map_or_else(|| reply::json(response), Ok)?;
    let places = [
        "/error/message",
        "/result/structuredContent/error",
        "/result/structuredContent/validation_errors/0/message",
    ];
    let mut complaint = places.iter().find_map(|place| reply::text(body.pointer(place)?));
    if complaint.is_none() && body["result"]["isError"] == true {
        complaint = reply::text(&body["result"]["content"][0]["text"]);
    }
    match complaint {
        Some(words) => Err(Failure::new(Cause::Shape, format!("it turned the search down: {words}"))
            .remedy("Its interface may have changed.")),
        None => body.get_mut("result").map(Value::take).ok_or_else(|| reply::unrecognised(response)),
    }
}

/// Only named fields are read, so its `system_message`, which is aimed at language models, goes nowhere.
pub fn parse(response: &Response, stay: &Stay) -> Outcome<Vec<Listing>> {
    let result = result(response)?;
    let content = result
        .get("structuredContent")
        .cloned()
        .or_else(|| serde_json::from_str(result["content"][0]["text"].as_str()?).ok())
        .unwrap_or_default();
    let listing = |hotel: &Value| {
        let offer = |deal: &Value| {
            let stated = [deal, hotel].into_iter().find_map(|part| currency_code(part["currency"].as_str()?));
            let currency = stated.unwrap_or(stay.currency.clone());
            let [night, stay] = ["price_per_night", "price_per_stay"].map(|span| {
                Money::read(deal[span].as_str()?.trim_matches(|c: char| !c.is_ascii_digit()), Some(&currency))
                    .ok()
                    .map(|price| price.amount)
            });
            let provider = reply::text(&deal["advertiser"])
                .or(reply::text(&deal["advertisers"]))
                .unwrap_or(SERVICE.label.to_owned());
            let link = address(deal["deal_url"].as_str().or(hotel["accommodation_url"].as_str()));
            night.or(stay).map(|_| Offer { provider, night, stay, currency, tax_included: None, link })
        };
        Some(Listing {
            name: reply::text(&hotel["accommodation_name"])?,
            point: Point::new(hotel["latitude"].as_f64(), hotel["longitude"].as_f64()),
            stars: number(&hotel["hotel_rating"]).filter(|stars| (1. ..=5.).contains(stars)),
            rating: Rating::new(number(&hotel["review_rating"]), 10., number(&hotel["review_count"])),
            amenities: reply::text(&hotel["top_amenities"])
                .iter()
                .flat_map(|list| list.split(','))
                .map(|amenity| amenity.trim().to_owned())
                .collect(),
            offers: reply::items(&hotel["deals"]).iter().chain([hotel]).filter_map(offer).collect(),
            image: address(hotel["main_image"].as_str()),
            ..Listing::default()
        })
    };
    Ok(reply::list(&content, "/accommodations", response)?.iter().filter_map(listing).collect())
}
