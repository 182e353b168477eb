//! The least time between calls, which holds across a process's missions.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

#[derive(Default)]
pub struct Pacing {
    next_turn: Mutex<HashMap<String, Instant>>,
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
}
