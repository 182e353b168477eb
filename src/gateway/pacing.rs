//! Rate limits, and services that have told us to stay away. Both hold across a process's missions.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::domain::{Cause, Failure, Outcome};

const REST: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Pacing {
    next_turn: Mutex<HashMap<String, Instant>>,
    resting: Mutex<HashMap<String, (Instant, Failure)>>,
}

impl Pacing {
    /// Waits until `interval` has passed since the turn before, under each name.
    pub async fn turn(&self, limits: &[(&str, Duration)]) {
        for (name, interval) in limits.iter().filter(|(_, interval)| !interval.is_zero()) {
            let turn = {
                let mut turns = self.next_turn.lock();
                let next = turns.entry((*name).to_owned()).or_insert_with(Instant::now);
                let turn = Instant::now().max(*next);
                *next = turn + *interval;
                turn
            };
            tokio::time::sleep_until(turn).await;
        }
    }

    /// The failure that `service` is resting from, if it is.
    pub fn check(&self, service: &str) -> Outcome<()> {
        match self.resting.lock().get(service) {
            Some((until, failure)) if Instant::now() < *until => Err(failure.clone()),
            _ => Ok(()),
        }
    }

    /// Stops asking a service whose answer would only be the same.
    pub fn note(&self, service: &str, failure: &Failure) {
        if matches!(failure.cause, Cause::Challenge | Cause::Quota | Cause::BadKey | Cause::Refused) {
            self.resting.lock().insert(service.to_owned(), (Instant::now() + REST, failure.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_are_spaced_under_each_name_apart() {
        let (pacing, start, second) = (Pacing::default(), Instant::now(), Duration::from_secs(1));
        for name in ["a", "a", "b", "a"] {
            pacing.turn(&[(name, second)]).await;
        }
        assert_eq!(start.elapsed(), 2 * second);
    }

    #[tokio::test(start_paused = true)]
    async fn a_service_that_blocks_is_left_alone_for_a_while() {
        let pacing = Pacing::default();
        pacing.note("a", &Failure::new(Cause::Challenge, ""));
        pacing.note("b", &Failure::new(Cause::Server, ""));
        assert!(pacing.check("a").is_err() && pacing.check("b").is_ok());
        tokio::time::advance(REST).await;
        assert!(pacing.check("a").is_ok());
    }
}
