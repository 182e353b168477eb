//! How often one client may call the API.

use std::net::IpAddr;
use std::num::NonZeroU32;

use axum::http::StatusCode;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::problem::Problem;

/// With more clients than this on record, those that have gone quiet are forgotten.
const MOST_REMEMBERED: usize = 10_000;

pub struct Rate {
    per_minute: NonZeroU32,
    clients: DefaultKeyedRateLimiter<IpAddr>,
}

impl Rate {
    /// A client may spend a whole minute's requests at once.
    pub fn new(per_minute: NonZeroU32) -> Self {
        Self { per_minute, clients: RateLimiter::keyed(Quota::per_minute(per_minute)) }
    }

    pub fn admit(&self, client: IpAddr) -> Result<(), Problem> {
        if self.clients.len() > MOST_REMEMBERED {
            self.clients.retain_recent();
        }
        self.clients.check_key(&client).map_err(|_| {
            let message = format!(
                "the limit is {} requests a minute from one address. Wait, or raise the server's --requests-per-minute",
                self.per_minute
            );
            Problem(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }
}
