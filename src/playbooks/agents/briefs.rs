//! How a specialist reads its brief, and the dates and times in it.

use serde_json::Value;

use crate::domain::{Cause, Failure, Outcome, shorten};
use crate::engine::Job;

/// Reads the job's input as a brief. The failure says what the sender must change.
pub fn brief<T: serde::de::DeserializeOwned>(job: &Job) -> Outcome<T> {
    read(&job.input).map_err(invalid)
}

/// JSON does not tell 2.0 from 2, but serde refuses the former as an integer. So whole numbers are made integers first.
pub(super) fn read<T: serde::de::DeserializeOwned>(payload: &Value) -> Result<T, String> {
    let mut payload = payload.clone();
    for value in payload.as_object_mut().into_iter().flat_map(|members| members.values_mut()) {
        if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0. && *number >= 0.) {
            *value = (whole as u64).into();
        }
    }
    T::deserialize(payload).map_err(|error| error.to_string())
}

pub fn invalid(problem: String) -> Failure {
    Failure::new(Cause::Invalid, format!("the brief is not valid: {}", shorten(&problem, 400)))
}

/// A local date and time, as in `2027-03-05 19:30`.
pub fn local_time(text: &str) -> Result<chrono::NaiveDateTime, String> {
    let wrong = || format!("{:?} is not a date and time. Write it as in 2027-03-05 19:30", shorten(text, 40));
    let text = text.trim();
    let (day, time) =
        text.split_at(text.split(':').next().and_then(|head| head.rfind([' ', 'T'])).ok_or_else(wrong)?);
    Ok(crate::read::sheet::date(day.trim_end_matches(','), None)?
        .and_time(clock_time(&time[1..]).ok_or_else(wrong)?))
}

pub fn clock_time(text: &str) -> Option<chrono::NaiveTime> {
    ["%H:%M", "%H:%M:%S", "%I:%M %p", "%H.%M"]
        .iter()
        .find_map(|format| chrono::NaiveTime::parse_from_str(text.trim(), format).ok())
}
