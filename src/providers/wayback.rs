//! The Wayback Machine, asked for its newest copy of a page.

use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::Outcome;
use crate::net::{Request, Response};

pub static INDEX: Service = Service::new("wayback", "Wayback Machine", "https://archive.org").paced(2_000);
/// The copies are on another host than their index.
pub static COPIES: Service =
    Service::new("wayback", "Wayback Machine", "https://web.archive.org").paced(2_000).slow();

pub fn request(endpoint: &Endpoint, page: &str) -> Request {
    Request::get(endpoint.at("/wayback/available")).query("url", page)
}

/// The time of the copy, as 14 digits. `None` does not prove that there never was one.
pub fn parse(response: &Response) -> Outcome<Option<String>> {
    let body = reply::json(response)?;
    let closest = &body.get("archived_snapshots").ok_or_else(|| reply::unrecognised(response))?["closest"];
    let time = closest["timestamp"].as_str().filter(|time| time.bytes().all(|b| b.is_ascii_digit()));
    Ok(time.filter(|_| closest["available"] == true && closest["status"] == "200").map(str::to_owned))
}

/// The full list of captures, which is slower and knows many a page that the index does not. It is at [`COPIES`].
pub fn captures_request(endpoint: &Endpoint, page: &str) -> Request {
    let request = Request::get(endpoint.at("/cdx/search/cdx")).query("url", page).query("output", "json");
    request.query("fl", "timestamp").query("filter", "statuscode:200").query("limit", -1)
}

/// The time of the newest capture. The first row names the columns.
pub fn parse_captures(response: &Response) -> Outcome<Option<String>> {
    if !response.is_success() {
        return Err(response.failure());
    }
    let rows: Vec<Vec<String>> =
        serde_json::from_slice(&response.body).map_err(|_| reply::unrecognised(response))?;
    Ok(rows.into_iter().flatten().rfind(|time| time.parse::<u64>().is_ok()))
}

/// `id_` asks for the page as it was captured, without the Archive's own toolbar.
pub fn copy(endpoint: &Endpoint, time: &str, page: &Url) -> Option<Url> {
    format!("{}{time}id_/{page}", endpoint.at("/web/")).parse().ok()
}

/// The Archive's own error pages can come under status 200, but never with this header.
pub fn is_capture(response: &Response) -> bool {
    response.header("memento-datetime").is_some()
}
