//! A mission's caps on calls, tokens, money and time.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::domain::{Caps, Cause, Failure, Outcome, Spend};

pub struct Budget {
    caps: Caps,
    /// Includes the list price of calls under way, so that calls side by side cannot overshoot.
    spent: Mutex<Spend>,
    deadline: Option<Instant>,
}

impl Budget {
    /// `spent` and `elapsed` are what earlier runs of the mission used.
    pub fn new(caps: Caps, spent: Spend, elapsed: Duration) -> Self {
        let left = caps.seconds.map(|seconds| Duration::from_secs(seconds).saturating_sub(elapsed));
        Self {
            caps,
            spent: Mutex::new(spent),
            deadline: left.and_then(|left| Instant::now().checked_add(left)),
        }
    }

    pub(super) fn reserve(&self, price: Spend) -> Outcome<()> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(self.out_of_time());
        }
        let mut spent = self.spent.lock();
        let mut after = *spent;
        after += price;
        if let Some(cap) = self.caps.calls.filter(|cap| price.calls > 0 && after.calls > *cap) {
            return Err(spent_cap(format!("{cap} calls"), "--max-calls"));
        } else if let Some(cap) = self.caps.tokens.filter(|cap| price.tokens > 0 && after.tokens > *cap) {
            return Err(spent_cap(format!("{cap} tokens"), "--max-tokens"));
        } else if let Some(cap) = self.caps.usd.filter(|cap| price.usd.0 > 0 && after.usd > *cap) {
            return Err(spent_cap(cap.to_string(), "--max-cost"));
        }
        *spent = after;
        Ok(())
    }

    pub fn spent(&self) -> Spend {
        *self.spent.lock()
    }

    pub(super) fn is_half_spent(&self) -> bool {
        let (caps, spent) = (self.caps, self.spent());
        let is_half = |cap: Option<u64>, used: u64| cap.is_some_and(|cap| used > cap / 2);
        let seconds_used =
            caps.seconds.unwrap_or(0).saturating_sub(self.time_left().unwrap_or_default().as_secs());
        is_half(caps.calls, spent.calls)
            || is_half(caps.tokens, spent.tokens)
            || is_half(caps.usd.map(|cap| cap.0), spent.usd.0)
            || is_half(caps.seconds, seconds_used)
    }

    /// An equal part, for one of `sharers`, of what is left under each cap but time. `None` if none of those is
    /// capped.
    pub(super) fn share(&self, sharers: usize) -> Option<Caps> {
        let (caps, spent) = (self.caps, self.spent());
        let part = |cap: u64, used: u64| cap.saturating_sub(used) / sharers.max(1) as u64;
        let share = Caps {
            calls: caps.calls.map(|cap| part(cap, spent.calls)),
            tokens: caps.tokens.map(|cap| part(cap, spent.tokens)),
            usd: caps.usd.map(|cap| crate::domain::Usd(part(cap.0, spent.usd.0))),
            seconds: None,
        };
        (share != Caps::default()).then_some(share)
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Replaces what was reserved with what the call really cost.
    pub(super) fn settle(&self, reserved: Spend, actual: Spend) {
        let mut spent = self.spent.lock();
        *spent -= reserved;
        *spent += actual;
    }

    /// Runs `work` until the mission's time is up.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        match self.deadline {
            Some(deadline) => {
                tokio::time::timeout_at(deadline, work).await.unwrap_or_else(|_| Err(self.out_of_time()))
            }
            None => work.await,
        }
    }

    pub(super) fn out_of_time(&self) -> Failure {
        spent_cap(format!("{} s", self.caps.seconds.unwrap_or_default()), "--max-time")
    }
}

fn spent_cap(cap: String, flag: &str) -> Failure {
    Failure::new(Cause::Cap, format!("the mission's cap of {cap} was reached"))
        .remedy(format!("Run `corrobora retry` with a higher {flag}; what was read is kept."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Usd;

    fn budget(caps: Caps) -> Budget {
        Budget::new(caps, Spend::default(), Duration::ZERO)
    }

    #[test]
    fn calls_under_way_count_until_they_are_settled() {
        let budget = budget(Caps { usd: Some(Usd(10)), ..Caps::default() });
        budget.reserve(Spend::call(Usd(6))).unwrap();
        assert_eq!(budget.reserve(Spend::call(Usd(6))).unwrap_err().cause, Cause::Cap);
        budget.settle(Spend::call(Usd(6)), Spend::call(Usd(4)));
        assert_eq!(budget.reserve(Spend::call(Usd(6))), Ok(()));
    }

    #[test]
    fn a_spent_cap_stops_only_calls_that_draw_on_it() {
        let budget = budget(Caps { usd: Some(Usd(0)), tokens: Some(100), ..Caps::default() });
        assert_eq!(budget.reserve(Spend::call(Usd(0))), Ok(()));
        let refused = budget.reserve(Spend { tokens: 101, ..Spend::default() }).unwrap_err();
        assert!(refused.message.contains("100 tokens"));
    }

    #[test]
    fn time_of_earlier_runs_counts() {
        let caps = Caps { seconds: Some(60), ..Caps::default() };
        let budget = Budget::new(caps, Spend::default(), Duration::from_secs(61));
        assert_eq!(budget.reserve(Spend::default()).unwrap_err().cause, Cause::Cap);
    }
}
