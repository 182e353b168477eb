//! What a sender can tell from a job's payload before the job runs: whether it is valid, and its title.

use serde_json::Value;

use super::briefs::read;
use crate::domain::AgentCard;
use crate::playbooks::travel::{Words, dining, transit, visas};
use crate::verify;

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

/// The title of the report on one job, in the payload's language.
pub fn title(agent: &str, payload: &Value) -> String {
    let words = Words::of_payload(payload);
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
