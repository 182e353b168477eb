//! Services that have told us to stay away for a time, and the count of our requests to Wikimedia.
//!
//! What a service holds against this machine's address outlasts the process, so it is kept in a file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::domain::Failure;
use crate::store::write_atomically;

/// What Wikimedia allows a client that gives no contact, over all its sites.
const WIKIMEDIA_REQUESTS: usize = 10;
/// A minute, and a little for the time that a request takes to arrive.
const WIKIMEDIA_WINDOW: TimeDelta = TimeDelta::seconds(61);
/// No rest is longer than this, even if a service asks for more or the clock was set wrong.
const LONGEST_REST: TimeDelta = TimeDelta::hours(24);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rests {
    by_service: BTreeMap<String, Rest>,
    /// The times of the latest requests, the oldest first.
    wikimedia: Vec<DateTime<Utc>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Rest {
    until: DateTime<Utc>,
    failure: Failure,
}

impl Rests {
    /// The failure that `service` is resting from, with what is left of the rest as its `retry_after`.
    pub fn of(&self, service: &str, now: DateTime<Utc>) -> Option<Failure> {
        let rest = self.by_service.get(service).filter(|rest| rest.until - now <= LONGEST_REST)?;
        let left = (rest.until - now).to_std().ok()?;
        Some(Failure { retry_after: Some(left), ..rest.failure.clone() })
    }

    pub fn begin(&mut self, service: &str, failure: &Failure, length: Duration, now: DateTime<Utc>) {
        let until = now + TimeDelta::from_std(length).unwrap_or(LONGEST_REST).min(LONGEST_REST);
        self.by_service.retain(|_, rest| rest.until > now);
        self.by_service.insert(service.to_owned(), Rest { until, failure: failure.clone() });
    }

    pub fn end(&mut self, service: &str) {
        self.by_service.remove(service);
    }

    /// Counts a request to Wikimedia, or else says how long it must wait.
    pub fn take_wikimedia_turn(&mut self, now: DateTime<Utc>) -> Result<(), Duration> {
        self.wikimedia.retain(|time| *time <= now && now - *time < WIKIMEDIA_WINDOW);
        if self.wikimedia.len() >= WIKIMEDIA_REQUESTS {
            return Err((self.wikimedia[0] + WIKIMEDIA_WINDOW - now).to_std().unwrap_or_default());
        }
        self.wikimedia.push(now);
        Ok(())
    }
}

/// The [`Rests`] of every process that uses one home.
pub struct SharedRests {
    file: PathBuf,
    /// The last state that was seen, which stands in for the file where that cannot be written.
    known: Mutex<Rests>,
}

impl SharedRests {
    pub fn new(file: PathBuf) -> Self {
        Self { file, known: Mutex::default() }
    }

    /// The file is not locked. If two processes write at once a rest may be lost, which costs only one more
    /// refusal.
    pub fn with<T>(&self, work: impl FnOnce(&mut Rests) -> T) -> T {
        let mut known = self.known.lock();
        if let Some(saved) =
            std::fs::read(&self.file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok())
        {
            *known = saved;
        }
        let before = known.clone();
        let result = work(&mut known);
        if *known != before {
            let _ = write_atomically(&self.file, serde_json::json!(*known).to_string().as_bytes());
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Cause;

    fn at(second: i64) -> DateTime<Utc> {
        DateTime::from_timestamp(1_800_000_000 + second, 0).unwrap()
    }

    #[test]
    fn a_rest_ends_on_time_and_never_lasts_over_a_day() {
        let (mut rests, failure) = (Rests::default(), Failure::new(Cause::Challenge, ""));
        rests.begin("a", &failure, Duration::from_secs(60), at(0));
        rests.begin("b", &failure, Duration::MAX, at(0));
        assert_eq!(rests.of("a", at(20)).unwrap().retry_after, Some(Duration::from_secs(40)));
        assert!(rests.of("a", at(61)).is_none() && rests.of("c", at(0)).is_none());
        assert!(rests.of("b", at(86_000)).is_some() && rests.of("b", at(87_000)).is_none());
    }

    #[test]
    fn two_processes_share_ten_requests_a_minute() {
        let home = tempfile::tempdir().unwrap();
        let processes = [(); 2].map(|()| SharedRests::new(home.path().join("rests.json")));
        let turn =
            |second: i64| processes[second as usize % 2].with(|rests| rests.take_wikimedia_turn(at(second)));
        assert!((0..10).all(|second| turn(second).is_ok()));
        assert_eq!(turn(21), Err(Duration::from_secs(40)));
        assert_eq!([turn(61).is_ok(), turn(61).is_ok()], [true, false]);
    }
}
