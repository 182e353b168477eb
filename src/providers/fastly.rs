//! Fastly's Domain Research API, formerly Domainr.

use super::{Auth, Endpoint, Service, reply};
use crate::domain::{DomainStatus, Outcome, Registration};
use crate::net::{Request, Response};

pub static SERVICE: Service = Service::new("fastly", "Fastly", "https://api.fastly.com").keyed(
    "FASTLY_API_TOKEN",
    Auth::Header("fastly-key"),
    1_000,
);

pub fn request(endpoint: &Endpoint, name: &str) -> Request {
    Request::get(endpoint.at("/domain-management/v1/tools/status")).query("domain", name)
}

pub fn parse(response: &Response, name: &str) -> Outcome<DomainStatus> {
    let body = match response.status {
        401 => return Err(SERVICE.bad_key(401)),
        _ => reply::json(response)?,
    };
    let mut detail = reply::text(&body["status"]).ok_or_else(|| reply::unrecognised(response))?;
    let has = |words: &[&str]| detail.split(' ').any(|word| words.contains(&word));
    let registration = if has(&["active", "parked"]) {
        if has(&["marketed", "priced"]) { Registration::ForSale } else { Registration::Registered }
    } else if has(&["premium", "reserved", "claimed", "disallowed", "dpml"]) {
        Registration::Restricted
    } else if has(&["inactive"]) {
        Registration::Available
    } else {
        // "undelegated" alone is also what a timeout gives.
        Registration::Unknown
    };
    let offer = ["price", "currency", "vendor"].map(|member| reply::text(&body["offers"][0][member]));
    if let [Some(price), Some(currency), Some(vendor)] = offer {
        detail += &format!("; {price} {currency} at {vendor}");
    }
    Ok(DomainStatus { name: name.to_owned(), registration, detail })
}
