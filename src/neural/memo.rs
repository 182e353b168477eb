//! Remembers what a model made of a pair of texts, so that it is asked once in a process.

use std::collections::HashMap;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// Ten megabytes of vectors. A server that gets this far starts afresh.
const MOST_ENTRIES: usize = 20_000;

pub struct Memo<T>(Mutex<HashMap<[u8; 32], T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// A failure is not remembered.
    pub fn once<E>(&self, a: &str, b: &str, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let key = Sha256::new()
            .chain_update(a.len().to_le_bytes())
            .chain_update(a)
            .chain_update(b)
            .finalize()
            .into();
        let known = || self.0.lock();
        if let Some(value) = known().get(&key) {
            return Ok(T::clone(value));
        }
        let value = work()?;
        let mut known = known();
        if known.len() >= MOST_ENTRIES {
            known.clear();
        }
        known.insert(key, value.clone());
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_worked_out_once_and_a_failure_again() {
        let memo = Memo::default();
        assert_eq!(memo.once("a", "bc", || Err("failed")), Err("failed"));
        let asked = [("a", "bc", 1), ("a", "bc", 2), ("ab", "c", 3)];
        assert_eq!(asked.map(|(a, b, n)| memo.once(a, b, || Ok::<_, ()>(n))), [Ok(1), Ok(1), Ok(3)]);
    }
}
