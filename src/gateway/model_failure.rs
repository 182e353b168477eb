//! The failure that says that the local models cannot be had, and how to get them.

use crate::domain::{Cause, Failure, Outcome};

const REMEDY: &str = "Run `corrobora models fetch`, name a mirror with HF_ENDPOINT, or point CORROBORA_MODELS at a folder that has them.";

pub(super) fn unavailable(why: impl ToString) -> Failure {
    Failure::new(Cause::Unconfigured, why.to_string()).remedy(REMEDY)
}

/// Runs work on the models' files off the async threads. Any error in it means that they are unavailable.
pub(super) async fn blocking<T: Send + 'static, E: ToString + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Outcome<T> {
    tokio::task::spawn_blocking(work).await.map_err(unavailable)?.map_err(unavailable)
}
