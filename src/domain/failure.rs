//! Failure as data: why an outside call gave nothing, and what to do about it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How an outside call ended. "No results" is an `Ok`.
pub type Outcome<T> = Result<T, Failure>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A key or an address is missing.
    Unconfigured,
    BadKey,
    /// A CAPTCHA or a like check for robots.
    Challenge,
    Refused,
    Quota,
    RateLimited,
    Robots,
    /// Our own address policy, or a filter that the user set.
    Policy,
    Offline,
    /// One of the mission's caps is spent.
    Cap,
    /// The name did not resolve, or there is no route.
    NoNetwork,
    /// No connection could be made.
    Unreachable,
    Dropped,
    Timeout,
    Server,
    NotFound,
    TooLarge,
    Redirects,
    /// A reply that has none of the shapes we know.
    Shape,
    /// Bytes that yield no text.
    Unreadable,
    /// Our own request or data was at fault.
    Invalid,
    /// The store could not be written.
    Storage,
    /// One that a later release, or somebody else's worker, knows and this does not.
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Ok,
    Unconfigured,
    Blocked,
    Error,
}

impl Cause {
    pub fn status(self) -> CallStatus {
        use Cause::*;
        match self {
            Unconfigured => CallStatus::Unconfigured,
            BadKey | Challenge | Refused | Quota | RateLimited | Robots | Policy | Offline | Cap => {
                CallStatus::Blocked
            }
            _ => CallStatus::Error,
        }
    }

    /// Whether the same request is worth another attempt within seconds.
    pub fn deserves_retry(self) -> bool {
        matches!(self, Self::RateLimited | Self::Server | Self::Dropped)
    }

    /// Whether it may go away with time, or once the user has mended something outside the mission.
    pub fn may_pass(self) -> bool {
        use Cause::*;
        self.deserves_retry()
            || matches!(self, NoNetwork | Unreachable | Timeout | Challenge | Quota | BadKey | Storage)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, schemars::JsonSchema)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    pub remedy: Option<String>,
    /// How long the other side asked us to wait.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), remedy: None, retry_after: None }
    }

    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// With what followed from it, as in "it timed out, so the rules stood in".
    pub fn so(self, consequence: &str) -> Self {
        Self { message: format!("{}, so {consequence}", self.message), ..self }
    }

    /// For a message to the user.
    pub fn with_remedy(&self) -> String {
        let remedy = self.remedy.iter().map(|remedy| format!(" {remedy}"));
        format!("{}.{}", self.message.trim_end_matches('.'), remedy.collect::<String>())
    }

    /// This failure as a gap in what is known about `subject`: a provider, a page or a file.
    pub fn about(self, subject: impl Into<String>) -> Gap {
        Gap {
            subject: subject.into(),
            status: self.cause.status(),
            cause: self.cause,
            message: self.message,
            remedy: self.remedy,
        }
    }
}

/// How JSON tells whether something failed, and why.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Trouble {
    error: Option<String>,
    cause: Option<Cause>,
    remedy: Option<String>,
}

impl Trouble {
    pub fn of(failure: Option<&Failure>) -> Self {
        Self {
            error: failure.map(|failure| failure.message.clone()),
            cause: failure.map(|failure| failure.cause),
            remedy: failure.and_then(|failure| failure.remedy.clone()),
        }
    }

    pub fn write<S: serde::Serializer>(failure: &Option<Failure>, serializer: S) -> Result<S::Ok, S::Error> {
        Self::of(failure.as_ref()).serialize(serializer)
    }
}

/// Something a report would have used, had it been available.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Gap {
    pub subject: String,
    pub status: CallStatus,
    pub cause: Cause,
    pub message: String,
    pub remedy: Option<String>,
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}.", self.subject, self.message.trim_end_matches('.'))?;
        if let Some(remedy) = &self.remedy {
            write!(f, " {remedy}")?;
        }
        Ok(())
    }
}
