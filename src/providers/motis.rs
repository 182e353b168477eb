//! Journeys by public transport, from Transitous or any other MOTIS server.

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::Value;

use super::{Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Leg, Outcome, Point, Waypoint};
use crate::net::{Request, Response};

pub static SERVICE: Service = Service::new("motis", "Transitous", "https://api.transitous.org").paced(1_000);
/// A server older than MOTIS 2.9 has only the second.
pub const PLANS: [&str; 2] = ["/api/v6/plan", "/api/v5/plan"];

fn pair(Point { lat, lon }: Point) -> String {
    format!("{lat},{lon}")
}

pub fn geocode(endpoint: &Endpoint, name: &str, near: Option<Point>) -> Request {
    Request::get(endpoint.at("/api/v1/geocode")).query("text", name).query_if("place", near.map(pair))
}

pub fn parse_places(response: &Response) -> Outcome<Vec<Waypoint>> {
    if !response.is_success() {
        return Err(advised(reply::explained(response)));
    }
    let found: Vec<Value> =
        serde_json::from_slice(&response.body).map_err(|_| reply::unrecognised(response))?;
    let place = |place: &Value| {
        Some(Waypoint {
            name: reply::text(&place["name"])?,
            point: Point::new(place["lat"].as_f64(), place["lon"].as_f64())?,
            zone: reply::text(&place["tz"]),
        })
    };
    Ok(found.iter().filter_map(place).collect())
}

pub fn plan(endpoint: &Endpoint, path: &str, from: Point, to: Point, time: DateTime<Utc>) -> Request {
    let request = Request::get(endpoint.at(path)).query("fromPlace", pair(from)).query("toPlace", pair(to));
    request
        .query("time", time.to_rfc3339_opts(SecondsFormat::Secs, true))
        .query("numItineraries", 3)
        .query("detailedLegs", false)
}

/// The journeys, the first to arrive first. One with a cancelled ride is left out.
pub fn parse_plan(response: &Response) -> Outcome<Vec<Vec<Leg>>> {
    let body = reply::json(response).map_err(advised)?;
    let all = reply::list(&body, "/itineraries", response)?.iter().chain(reply::items(&body["direct"]));
    let journey = |journey: &Value| {
        reply::items(&journey["legs"])
            .iter()
            .map(leg)
            .collect::<Option<Vec<_>>>()
            .filter(|legs| !legs.is_empty())
    };
    let mut journeys: Vec<_> = all.filter_map(journey).collect();
    journeys.sort_by_key(|legs| legs.last().map(|leg| leg.arrives));
    Ok(journeys)
}

fn advised(failure: Failure) -> Failure {
    if failure.cause != Cause::Refused {
        return failure;
    }
    failure.remedy("Transitous wants to know who is asking: set CORROBORA_CONTACT to your e-mail address.")
}

fn leg(leg: &Value) -> Option<Leg> {
    let end = |end: &str| reply::text(&leg[end]["name"]).filter(|name| name != "START" && name != "END");
    let time = |name: &str| leg[name].as_str()?.parse().ok();
    (leg["cancelled"] != true).then_some(Leg {
        mode: reply::text(&leg["mode"])?.to_lowercase().replace('_', " "),
        line: reply::text(&leg["displayName"]).or(reply::text(&leg["routeShortName"])),
        headsign: reply::text(&leg["headsign"]),
        from: end("from"),
        to: end("to"),
        departs: time("startTime")?,
        arrives: time("endTime")?,
        from_zone: reply::text(&leg["from"]["tz"]),
        to_zone: reply::text(&leg["to"]["tz"]),
    })
}
