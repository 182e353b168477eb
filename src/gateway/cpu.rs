//! The one bounded pool for ranking and other work that would hold up the async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::Context;
use crate::domain::{Cause, Failure, Outcome};

/// Long work asks this now and then, and gives up if nobody waits for it any more.
pub type Cancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// One thread for each core, started when first needed.
#[derive(Default)]
pub struct Pool(OnceLock<Option<rayon::ThreadPool>>);

impl Context {
    /// Runs `work` on the CPU pool. Dropping the future cancels it.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce(Cancelled<'_>) -> T + Send + 'static,
    ) -> Outcome<T> {
        let start = || rayon::ThreadPoolBuilder::new().thread_name(|n| format!("cpu-{n}")).build().ok();
        let token = CancellationToken::new();
        let (reply, answer) = oneshot::channel();
        let _cancel_on_drop = token.clone().drop_guard();
        let job = move || {
            if !token.is_cancelled() {
                let _ = reply.send(catch_unwind(AssertUnwindSafe(|| work(&|| token.is_cancelled()))).ok());
            }
        };
        match self.gateway.cpu.0.get_or_init(start) {
            Some(pool) => pool.spawn_fifo(job),
            None => job(),
        }
        answer.await.ok().flatten().ok_or_else(|| {
            Failure::new(Cause::Invalid, "an internal error stopped the work")
                .remedy("Please report it as a bug.")
        })
    }
}
