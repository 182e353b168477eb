//! Journeys, timetables and rules of entry, as their sources give them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Point;

/// A stop or an address, as a router knows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub name: String,
    pub point: Point,
    /// Its IANA time zone.
    pub zone: Option<String>,
}

/// One ride or walk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    /// In lower case, such as `tram` or `walk`.
    pub mode: String,
    pub line: Option<String>,
    pub headsign: Option<String>,
    /// `None` at the journey's own ends.
    pub from: Option<String>,
    pub to: Option<String>,
    pub departs: DateTime<Utc>,
    pub arrives: DateTime<Utc>,
    pub from_zone: Option<String>,
    pub to_zone: Option<String>,
}

/// What a GTFS feed says of some stops.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timetable {
    pub agency: String,
    pub zone: String,
    /// The first and last days with any service.
    pub covers: Option<(NaiveDate, NaiveDate)>,
    pub boards: Vec<Board>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    pub asked: String,
    /// The feed's stops that have that name. None, if there is no such stop.
    pub stops: Vec<String>,
    pub lines: Vec<String>,
    pub departures: Vec<Departure>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Departure {
    /// In the feed's time zone.
    pub time: NaiveDateTime,
    pub line: String,
    pub headsign: String,
    pub stop: String,
}

/// The aliases are passport-index's spellings.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Citizen,
    #[serde(alias = "visa free")]
    VisaFree,
    #[serde(rename = "visa_on_arrival", alias = "visa on arrival")]
    OnArrival,
    #[serde(rename = "eta")]
    Authorisation,
    #[serde(rename = "e_visa", alias = "e-visa")]
    Electronic,
    #[serde(rename = "visa_required", alias = "visa required")]
    Visa,
    #[serde(rename = "no_admission", alias = "no admission")]
    Barred,
}
