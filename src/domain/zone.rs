//! IANA time zones. They come from jiff, whose table costs nothing at start-up; chrono-tz's has to be relocated.

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone)]
pub struct Zone(TimeZone);

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Zone {
    pub fn named(name: &str) -> Option<Self> {
        TimeZone::get(name).ok().map(Self)
    }

    pub fn local(&self, time: DateTime<Utc>) -> DateTime<FixedOffset> {
        let offset =
            Timestamp::from_second(time.timestamp()).map_or(0, |time| self.0.to_offset(time).seconds());
        FixedOffset::east_opt(offset).map_or(time.fixed_offset(), |offset| time.with_timezone(&offset))
    }

    /// A time that the clocks skip is taken an hour later, and one that they repeat is the first.
    pub fn universal(&self, local: NaiveDateTime) -> DateTime<Utc> {
        let civil =
            Timestamp::from_second(local.and_utc().timestamp()).map(|time| TimeZone::UTC.to_datetime(time));
        let instant = civil.and_then(|civil| self.0.to_timestamp(civil)).ok();
        instant
            .and_then(|instant| DateTime::from_timestamp(instant.as_second(), 0))
            .unwrap_or(local.and_utc())
    }
}

#[test]
fn summer_time_begins_and_ends() {
    let zone = Zone::named("Europe/Copenhagen").unwrap();
    let round = |local: &str| zone.local(zone.universal(local.parse().unwrap())).to_rfc3339();
    assert_eq!(round("2027-01-05T09:00:00"), "2027-01-05T09:00:00+01:00");
    assert_eq!(round("2027-03-28T02:30:00"), "2027-03-28T03:30:00+02:00");
    assert_eq!(round("2027-10-31T02:30:00"), "2027-10-31T02:30:00+02:00");
    assert!(Zone::named("Europe/Varde").is_none());
}
