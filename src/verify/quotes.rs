//! Checks a report's quotes against the snapshots, byte for byte.

use std::collections::HashMap;
use std::sync::Arc;

use crate::domain::{Claim, Quote, Report, Source, SourceId, Verdict};

/// The report's claims. One that no longer holds has a new verdict, and a note that says why.
pub fn recheck(report: &Report, sources: &[Arc<Source>]) -> Vec<Claim> {
    let digests: HashMap<&SourceId, &str> =
        report.sources.iter().map(|entry| (&entry.id, entry.sha256.as_str())).collect();
    let is_as_cited =
        |source: &Source| source.is_intact() && digests.get(source.id()) == Some(&source.sha256());
    let snapshots: HashMap<&SourceId, (&Source, bool)> =
        sources.iter().map(|source| (source.id(), (&**source, is_as_cited(source)))).collect();
    let fault = |quote: &Quote| match snapshots.get(quote.source()) {
        None => Some((Verdict::Unchecked, "its snapshot is missing")),
        Some((_, false)) => {
            Some((Verdict::Unconfirmed, "its snapshot has changed since the report was written"))
        }
        Some((source, true)) if !source.holds(quote) => {
            Some((Verdict::Unconfirmed, "the quoted words are not at that place in the snapshot"))
        }
        Some(_) => None,
    };
    let check = |claim: &Claim| {
        let misquoted = claim.verdict == Verdict::Quoted && !claim.repeats_its_quote();
        let own_fault =
            misquoted.then_some((Verdict::Unconfirmed, "its text is not the words that it quotes"));
        match claim.quotes.iter().find_map(fault).or(own_fault) {
            Some((verdict, why)) => Claim { verdict, note: Some(why.to_owned()), ..claim.clone() },
            None => claim.clone(),
        }
    };
    report.claims().map(check).collect()
}
