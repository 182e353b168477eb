//! Reading and checking what a specialist is asked.

use serde_json::Value;

use crate::domain::{AgentCard, Cause, Failure, Outcome, shorten};
use crate::engine::Job;
use crate::playbooks::travel::{Words, dining, transit, visas};
use crate::verify;

/// A brief, with an error that a sender can act on.
pub fn brief<T: serde::de::DeserializeOwned>(job: &Job) -> Outcome<T> {
    read(&job.input).map_err(invalid)
}

/// To JSON, and to many who write it, 2.0 is a whole number.
fn read<T: serde::de::DeserializeOwned>(payload: &Value) -> Result<T, String> {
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

/// Whether a payload will do, as far as can be told without running it.
pub fn check(card: &AgentCard, payload: &Value) -> Result<(), String> {
    verify::conforms(payload, &card.input)?;
    match card.name.as_str() {
        dining::NAME => read::<dining::Brief>(payload)?.wishes().map(drop),
        visas::NAME => read::<visas::Brief>(payload)?.countries().map(drop),
        transit::NAME => read::<transit::Brief>(payload)?.check(),
        _ => Ok(()),
    }
}

/// For the report of one job.
pub fn title(agent: &str, payload: &Value) -> String {
    let words = Words::new(payload["lang"].as_str().and_then(|code| code.parse().ok()));
    let told = |pointer: &str| match payload.pointer(pointer)? {
        Value::Array(items) => Some(items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")),
        other => other.as_str().map(str::to_owned),
    };
    let title = match agent {
        dining::NAME => told("/place").map(|place| words.say("dining_title", &[("place", &place)])),
        visas::NAME => told("/destination")
            .zip(told("/passport"))
            .map(|(to, from)| words.say("visas_title", &[("country", &to), ("passports", &from)])),
        transit::NAME => {
            let journey = told("/journeys/0/from")
                .zip(told("/journeys/0/to"))
                .map(|(from, to)| words.say("transit_between", &[("from", &from), ("to", &to)]));
            let place = told("/place")
                .map(|place| words.say("transit_in", &[("place", &place)]))
                .or(told("/stops").map(|stops| words.say("transit_at", &[("stops", &stops)])));
            journey.or(place).map(|what| words.say("transit_title", &[("what", &what)]))
        }
        _ => told("/question"),
    };
    title.unwrap_or(format!("A job for the {agent} specialist"))
}
