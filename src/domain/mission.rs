//! A mission's name and its lifecycle.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::names::is_reserved_on_windows;
use super::shorten;

const MAX_ID_LEN: usize = 64;

/// Safe as a file name on every system, which is how missions are kept apart.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct MissionId(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a mission id: an id has 1 to {MAX_ID_LEN} letters, digits, '-' or '_', starts \
     with a letter or digit, and is not a Windows device name such as NUL"
)]
pub struct InvalidId(String);

impl MissionId {
    pub fn generate(now: DateTime<Utc>) -> Self {
        const ALPHABET: &[u8] = b"abcdefghjkmnpqrstvwxyz23456789";
        let pick = |_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())]);
        Self(format!("{}-{}", now.format("%Y%m%d"), (0..8).map(pick).collect::<String>()))
    }

    /// Whether it has the form that [`MissionId::generate`] gives, as each of a server's missions has.
    pub fn is_generated(&self) -> bool {
        self.0.split_once('-').is_some_and(|(day, rest)| {
            day.len() == 8 && day.bytes().all(|byte| byte.is_ascii_digit()) && rest.len() == 8
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for MissionId {
    type Error = InvalidId;

    fn try_from(id: String) -> Result<Self, InvalidId> {
        let valid = id.len() <= MAX_ID_LEN
            && id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
            && !is_reserved_on_windows(&id);
        if valid { Ok(Self(id)) } else { Err(InvalidId(shorten(&id, 80))) }
    }
}

impl FromStr for MissionId {
    type Err = InvalidId;

    fn from_str(id: &str) -> Result<Self, InvalidId> {
        id.to_owned().try_into()
    }
}

impl fmt::Display for MissionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Running,
    Paused,
    Completed,
    FailedRetryable,
    Failed,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 7] = [
        Self::Queued,
        Self::Running,
        Self::Paused,
        Self::Completed,
        Self::FailedRetryable,
        Self::Failed,
        Self::Cancelled,
    ];

    /// The legal transitions. `resume` goes straight to running; `retry` goes through queued.
    pub fn may_become(self, next: Self) -> bool {
        use State::*;
        match self {
            Queued => matches!(next, Running | Paused | Cancelled),
            Running => matches!(next, Paused | Completed | FailedRetryable | Failed | Cancelled),
            Paused | FailedRetryable => matches!(next, Running | Queued | Cancelled),
            Completed | Failed | Cancelled => next == Queued,
        }
    }

    /// Whether some process should be holding the mission.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Completed => "completed",
            Self::FailedRetryable => "failed_retryable",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name() == name)
    }

    /// What the user can do next with mission `id` in this state.
    pub fn next_action(self, id: &MissionId) -> String {
        match self {
            Self::Queued | Self::Running => format!("corrobora events {id} --follow"),
            Self::Paused | Self::FailedRetryable => format!("corrobora resume {id}"),
            Self::Completed => format!("corrobora export {id}"),
            Self::Failed | Self::Cancelled => format!("corrobora retry {id}"),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_cannot_leave_their_folder() {
        for bad in ["", "..", "a/b", "a\\b", "a.b", "-rf", "nul", "COM1", "é", &"x".repeat(65)] {
            assert!(bad.parse::<MissionId>().is_err(), "{bad}");
        }
        assert!(MissionId::generate(Utc::now()).as_str().parse::<MissionId>().is_ok());
    }

    #[test]
    fn only_a_running_mission_can_end_and_an_ended_one_only_starts_over() {
        for state in State::ALL {
            assert!(!state.may_become(state));
            assert_eq!(state.may_become(State::Completed), state == State::Running);
        }
        for ended in [State::Completed, State::Failed, State::Cancelled] {
            assert!(!ended.may_become(State::Running) && ended.may_become(State::Queued));
        }
    }
}
