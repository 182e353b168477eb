//! Free tables, from OpenTable's partner API, SevenRooms' widget, or a restaurant's own endpoint.

use chrono::{NaiveDateTime, NaiveTime};
use serde_json::Value;
use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::Outcome;
use crate::net::{Body, Request, Response};

pub static OPENTABLE: Service = Service::new("opentable", "OpenTable", "https://platform.opentable.com");
pub static OPENTABLE_LOGIN: Service = Service::new("opentable", "OpenTable", "https://oauth.opentable.com");
/// It holds `CLIENT_ID:CLIENT_SECRET`.
pub const OPENTABLE_KEY: &str = "OPENTABLE_API_KEY";
pub static SEVENROOMS: Service =
    Service::new("sevenrooms", "SevenRooms", "https://www.sevenrooms.com").paced(1_000);
pub static OWN: Service = Service::new("tables", "The restaurant", "");
/// Tables are looked for this long before and after the time that is wanted.
pub const MINUTES_AROUND: i64 = 90;

fn is_at(link: &Url, site: &str) -> bool {
    link.domain().is_some_and(|domain| domain.split('.').any(|label| label == site))
}

/// These sites forbid robots, so they are linked to and never fetched.
pub fn is_platform(link: &Url) -> bool {
    ["opentable", "resy", "sevenrooms"].iter().any(|site| is_at(link, site))
}

pub fn opentable_id(link: &Url) -> Option<u64> {
    link.query_pairs()
        .find(|(name, _)| is_at(link, "opentable") && ["rid", "restref"].contains(&&**name))?
        .1
        .parse()
        .ok()
}

pub fn sevenrooms_id(link: &Url) -> Option<&str> {
    if !is_at(link, "sevenrooms") {
        return None;
    }
    let mut path = link.path_segments()?;
    path.next()
        .filter(|first| ["reservations", "explore"].contains(first))
        .and(path.next())
        .filter(|slug| !slug.is_empty())
}

pub fn opentable_login(endpoint: &Endpoint) -> Request {
    Request::post(endpoint.at("/api/v2/oauth/token"), Body::Form(Vec::new()))
        .query("grant_type", "client_credentials")
}

pub fn parse_token(response: &Response) -> Outcome<String> {
    if matches!(response.status, 400 | 401 | 403) {
        return Err(OPENTABLE
            .bad_key(response.status)
            .remedy(format!("Set {OPENTABLE_KEY} to CLIENT_ID:CLIENT_SECRET.")));
    }
    reply::json(response)?["access_token"]
        .as_str()
        .map(str::to_owned)
        .ok_or_else(|| reply::unrecognised(response))
}

pub fn opentable(endpoint: &Endpoint, id: u64, at: NaiveDateTime, party: u32) -> Request {
    let request = Request::get(endpoint.at(&format!("/v2/availability/{id}")))
        .query("start_date_time", at.format("%Y-%m-%dT%H:%M"));
    request
        .query("party_size", party)
        .query("forward_minutes", MINUTES_AROUND)
        .query("backward_minutes", MINUTES_AROUND)
}

pub fn parse_opentable(response: &Response) -> Outcome<Vec<NaiveTime>> {
    times(
        reply::list(&reply::json(response)?, "/times_available", response)?
            .iter()
            .map(|slot| slot.get("time").unwrap_or(slot)),
        response,
    )
}

pub fn sevenrooms(endpoint: &Endpoint, slug: &str, at: NaiveDateTime, party: u32) -> Request {
    let request = Request::get(endpoint.at("/api-yoa/availability/widget/range"))
        .query("venue", slug)
        .query("party_size", party);
    let request = request
        .query("start_date", at.format("%m-%d-%Y"))
        .query("num_days", 1)
        .query("time_slot", at.format("%H:%M"));
    request.query("halo_size_interval", 16).query("channel", "SEVENROOMS_WIDGET")
}

/// A slot that can only be requested is no free table.
pub fn parse_sevenrooms(response: &Response, at: NaiveDateTime) -> Outcome<Vec<NaiveTime>> {
    let body = reply::json(response)?;
    let days = body.pointer("/data/availability").ok_or_else(|| reply::unrecognised(response))?;
    let shifts = reply::items(&days[at.date().to_string()]).iter().filter(|shift| shift["is_closed"] != true);
    let is_free = |slot: &&Value| {
        slot["access_persistent_id"].is_string()
            && slot["is_requestable"] != true
            && slot["is_waitlist"] != true
    };
    times(
        shifts.flat_map(|shift| reply::items(&shift["times"])).filter(is_free).map(|slot| &slot["time"]),
        response,
    )
}

pub fn own(url: &Url, at: NaiveDateTime, party: u32) -> Request {
    Request::get(url.clone())
        .query("date", at.date())
        .query("time", at.format("%H:%M"))
        .query("party_size", party)
}

pub fn parse_own(response: &Response) -> Outcome<Vec<NaiveTime>> {
    times(reply::list(&reply::json(response)?, "/times", response)?.iter(), response)
}

/// A time that cannot be read is an error, lest it pass for "no table".
fn times<'a>(slots: impl Iterator<Item = &'a Value>, response: &Response) -> Outcome<Vec<NaiveTime>> {
    let time = |slot: &Value| {
        let text = slot.as_str()?.rsplit('T').next()?.trim();
        NaiveTime::parse_from_str(text, "%I:%M %p")
            .or(NaiveTime::parse_and_remainder(text, "%H:%M").map(|(time, _)| time))
            .ok()
    };
    slots.map(time).collect::<Option<_>>().ok_or_else(|| reply::unrecognised(response))
}
