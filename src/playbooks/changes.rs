//! The last step of a refresh, for any playbook: what is new, gone and altered since the report before.

use std::collections::HashSet;

use serde_json::json;

use crate::domain::{
    Block, Cause, Cell, Claim, Gap, Outcome, Phrases, Report, Section, SectionKind, canonical_url, fill,
};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::retrieve::Terms;

pub const STEP: &str = "changes";

/// The note on a claim that could not be checked again. The next refresh compares it.
const UNREAD: &str = "its source could not be read again";

/// A claim as it was, and as it is.
type Change = (Option<Claim>, Option<Claim>);

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let mut report = job.report()?;
    let (before, mut old_sources) = context.read_mission(&job.input()?).await?;
    let mut changes = compare(&before, &report, job.settings.strategy.synthesis.altered);
    // If a travel service was down for only one of the two reports, claims that came or went may be due to the outage,
    // and are not reported as news.
    let (was_down, is_down) = (outages(&before), outages(&report));
    changes.retain(|(old, new)| {
        was_down == is_down || (old.is_some() && (new.is_some() || !is_down.is_subset(&was_down)))
    });
    let unread: Vec<_> = changes
        .extract_if(.., |(old, new)| {
            new.is_none() && (was_down != is_down || old.iter().any(|old| went_unread(old, &before, &report)))
        })
        .collect();
    // A claim may be new only because it fills the room left by an unread source. If an old source already had its
    // words, it is not news.
    let was_there = |claim: &Claim| {
        old_sources.iter().any(|source| claim.quotes.iter().any(|quote| source.text().contains(quote.text())))
    };
    let gap_filling =
        !unread.is_empty() || before.claims().any(|claim| claim.note.as_deref() == Some(UNREAD));
    changes.retain(|(old, new)| !(gap_filling && old.is_none() && new.iter().any(was_there)));
    let count = |old: bool, new: bool| {
        changes.iter().filter(|(a, b)| (a.is_some(), b.is_some()) == (old, new)).count()
    };
    let new = count(false, true);
    let gone = count(true, false);
    let altered = count(true, true);

    let phrases = &Phrases::of(report.lang).changes;
    let template = match (changes.is_empty(), unread.is_empty() && is_down.is_empty()) {
        (true, true) => phrases.none.clone(),
        (true, false) => phrases.unsure.clone(),
        (false, true) => phrases.counts.clone(),
        (false, false) => format!("{} {}", phrases.counts, phrases.unsure),
    };
    let date = before.created_at.format("%Y-%m-%d %H:%M UTC");
    let text = fill(&template, &[("date", &date), ("new", &new), ("gone", &gone), ("altered", &altered)]);
    let counts = json!({"since": before.id, "new": new, "gone": gone, "altered": altered});
    let tally =
        Claim::computed(text.clone(), "the claims of both reports, matched by their words", counts.clone());
    let mut section = Section::new(SectionKind::Changes, &phrases.title).with_prose([tally]);
    let marked = |(old, _): Change| (old.map(|old| Claim { note: Some(UNREAD.to_owned()), ..old }), None);
    let rows: Vec<_> = changes
        .into_iter()
        .chain(unread.into_iter().map(marked))
        .map(|(old, new)| {
            let label = match (&old, &new) {
                (Some(old), None) if old.note.as_deref() == Some(UNREAD) => &phrases.unread,
                (None, _) => &phrases.new,
                (_, None) => &phrases.gone,
                _ => &phrases.altered,
            };
            vec![Cell::Text(label.clone()), Cell::Claims(section.add(old)), Cell::Claims(section.add(new))]
        })
        .collect();
    if !rows.is_empty() {
        section.blocks.push(Block::Table {
            head: [&phrases.change, &phrases.before, &phrases.now].map(String::clone).into(),
            rows,
        });
    }
    context.publish(&section).await;

    // What is gone is still quoted, so its snapshots become this mission's too.
    let quoted: HashSet<_> =
        section.claims.iter().flat_map(|claim| &claim.quotes).map(|quote| quote.source().clone()).collect();
    old_sources.retain(|source| quoted.contains(source.id()) && report.source(source.id()).is_none());
    report.sources.extend(
        old_sources
            .iter()
            .map(|source| crate::domain::SourceEntry { superseded: true, ..(&**source).into() }),
    );
    report.sections.insert(0, section);
    report.data["changes"] = counts;
    Ok(StepResult { sources: old_sources, ..StepResult::reporting(text, report) })
}

/// Whether the claim is missing only because its source could not be read this time, or the research was cut short.
fn went_unread(claim: &Claim, before: &Report, after: &Report) -> bool {
    let address = |uri: &str| uri.parse().map_or_else(|_| uri.to_owned(), |url| canonical_url(&url));
    let uris: Vec<_> = claim
        .quotes
        .iter()
        .filter_map(|quote| before.source(quote.source()))
        .map(|entry| address(&entry.uri))
        .collect();
    let was_read = after.sources.iter().any(|entry| uris.contains(&address(&entry.uri)));
    let hindered = |gap: &Gap| {
        gap.cause == Cause::Cap || (gap.cause != Cause::NotFound && uris.contains(&address(&gap.subject)))
    };
    !was_read && after.gaps.iter().any(hindered)
}

/// The services that were down. Only reports on travel and on specialists' jobs, which rest on services' data, have
/// any.
fn outages(report: &Report) -> std::collections::BTreeSet<&str> {
    let is_of_data = [super::travel::hotels::KIND, super::travel::trip::KIND, super::agents::KIND]
        .contains(&report.kind.as_str());
    report
        .gaps
        .iter()
        .filter(|gap| {
            gap.cause.may_pass() || matches!(gap.cause, Cause::Refused | Cause::Shape | Cause::Offline)
        })
        .filter(|gap| is_of_data && !gap.subject.contains("://"))
        .map(|gap| gap.subject.as_str())
        .collect()
}

/// The claims that rest on sources, each once. An earlier refresh's own list of changes is not news.
fn statements(report: &Report) -> Vec<&Claim> {
    let listed = report
        .sections
        .iter()
        .filter(|section| matches!(section.kind, SectionKind::Changes | SectionKind::History))
        .flat_map(|section| &section.claims);
    let listed: HashSet<*const Claim> =
        listed.filter(|claim| claim.note.as_deref() != Some(UNREAD)).map(std::ptr::from_ref).collect();
    let mut seen = HashSet::new();
    let own = report.claims().filter(|claim| !listed.contains(&std::ptr::from_ref(*claim)));
    own.filter(|claim| !claim.quotes.is_empty() && seen.insert(&claim.text)).collect()
}

/// A claim that is gone and one that is new are one altered claim if they are `alike` enough.
fn compare(before: &Report, after: &Report, alike: f32) -> Vec<Change> {
    let (old, new) = (statements(before), statements(after));
    let only = |these: &[&Claim], those: &[&Claim]| -> Vec<Claim> {
        let other: HashSet<&str> = those.iter().map(|claim| claim.text.as_str()).collect();
        these
            .iter()
            .filter(|claim| !other.contains(claim.text.as_str()))
            .map(|claim| (*claim).clone())
            .collect()
    };
    let terms = |claim: &Claim| Terms::of(&claim.text, after.lang);
    let mut gone: Vec<(Terms, Claim)> =
        only(&old, &new).into_iter().map(|claim| (terms(&claim), claim)).collect();
    let mut changes = Vec::new();
    for claim in only(&new, &old) {
        let own = terms(&claim);
        let scores = gone.iter().map(|(terms, _)| terms.likeness(&own)).enumerate();
        let twin = scores.filter(|(_, score)| *score >= alike).max_by(|a, b| a.1.total_cmp(&b.1));
        changes.push((twin.map(|(place, _)| Claim { note: None, ..gone.remove(place).1 }), Some(claim)));
    }
    changes.sort_by_key(|(old, _)| old.is_none());
    changes.extend(gone.into_iter().map(|(_, claim)| (Some(Claim { note: None, ..claim }), None)));
    changes
}
