//! Photon, a geocoder over OpenStreetMap.

use serde_json::Value;

use super::{Endpoint, Service, reply};
use crate::domain::{Locality, Outcome, Point};
use crate::net::{Request, Response};

pub static SERVICE: Service = Service::new("photon", "Photon", "https://photon.komoot.io").paced(500);

pub fn request(endpoint: &Endpoint, name: &str, near: Option<Point>) -> Request {
    let request = Request::get(endpoint.at("/api")).query("q", name).query("limit", 10).query("lang", "en");
    request.query_if("lat", near.map(|point| point.lat)).query_if("lon", near.map(|point| point.lon))
}

pub fn parse(response: &Response) -> Outcome<Vec<Locality>> {
    let locality = |feature: &Value| {
        let told = |name: &str| reply::text(&feature["properties"][name]);
        let at = &feature["geometry"]["coordinates"];
        Some(Locality {
            name: told("name").or(told("street"))?,
            region: told("state"),
            country: told("country"),
            country_code: told("countrycode"),
            kind: told("osm_value").unwrap_or_default(),
            point: Point::new(at[1].as_f64(), at[0].as_f64())?,
        })
    };
    Ok(reply::list(&reply::json(response)?, "/features", response)?.iter().filter_map(locality).collect())
}
