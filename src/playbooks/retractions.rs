//! Asks Crossref which papers have been retracted.

use std::collections::BTreeSet;

use super::counted;
use crate::domain::Gap;
use crate::gateway::Context;

/// Those of `dois` that are retracted, and a gap if some could not be checked.
pub async fn retracted<'a>(context: &Context, dois: BTreeSet<&'a str>) -> (Vec<&'a str>, Option<Gap>) {
    if !dois.is_empty() {
        context.narrate(format!("Checking {} for retraction", counted(dois.len(), "paper"))).await;
    }
    let mut retracted = Vec::new();
    // One at a time, as Crossref asks.
    for (checked, doi) in dois.iter().enumerate() {
        match context.is_retracted(doi).await {
            Ok(true) => retracted.push(*doi),
            Ok(false) => {}
            Err(failure) => {
                let unchecked = counted(dois.len() - checked, "paper");
                let failure = failure.so(&format!("{unchecked} could not be checked for retraction"));
                return (retracted, Some(failure.about("Crossref")));
            }
        }
    }
    (retracted, None)
}
