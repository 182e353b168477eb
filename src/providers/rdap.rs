//! RDAP: asking a domain's own registry, which IANA lists, whether it is registered.

use std::collections::BTreeMap;

use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::{DomainStatus, Outcome, Registration};
use crate::net::{Request, Response};

pub static IANA: Service = Service::new("iana", "IANA", "https://data.iana.org");
pub static REGISTRY: Service = Service::new("rdap", "RDAP", "").paced(300);

/// By top-level domain, the address of its registry's server.
pub type Registries = BTreeMap<String, Url>;

pub fn registries_request(endpoint: &Endpoint) -> Request {
    Request::get(endpoint.at("/rdap/dns.json"))
}

pub fn parse_registries(response: &Response) -> Outcome<Registries> {
    let body = reply::json(response)?;
    let mut registries = Registries::new();
    for service in reply::list(&body, "/services", response)? {
        let servers = reply::items(&service[1]).iter().filter_map(|url| Url::parse(url.as_str()?).ok());
        let Some(server) = servers.max_by_key(|url| url.scheme() == "https") else { continue };
        let zones = reply::items(&service[0]).iter().filter_map(|zone| zone.as_str());
        registries.extend(zones.map(|zone| (zone.to_lowercase(), server.clone())));
    }
    Ok(registries)
}

/// `None` if no registry is listed. Any other server would answer 404, which looks like a free name.
/// `instead` replaces the server's scheme, host and port.
pub fn request(registries: &Registries, name: &str, instead: Option<&Url>) -> Option<Request> {
    let server = name.match_indices('.').find_map(|(at, _)| registries.get(&name[at + 1..]))?;
    let path = format!("{}/domain/{name}", server.path().trim_end_matches('/'));
    Some(Request::get(instead.unwrap_or(server).join(&path).ok()?).header("accept", "application/rdap+json"))
}

pub fn parse(response: &Response, name: &str) -> Outcome<DomainStatus> {
    let status =
        |registration, detail: String| Ok(DomainStatus { name: name.to_owned(), registration, detail });
    if response.status == 404 {
        return status(Registration::NotFound, "not found (404)".to_owned());
    }
    let body = reply::json(response)?;
    if body["objectClassName"] != "domain" {
        return Err(reply::unrecognised(response));
    }
    let dates = ["registration", "expiration"].into_iter().filter_map(|action| {
        let event = reply::items(&body["events"]).iter().find(|event| event["eventAction"] == action)?;
        Some(format!("{action} {}", reply::day(event["eventDate"].as_str())?))
    });
    status(Registration::Registered, dates.collect::<Vec<_>>().join("; "))
}
