//! The conclusion: a source's own verdict if one gives it, and what the report rests on.

use std::collections::BTreeSet;

use serde_json::json;

use super::compose::Draft;
use super::gathered::Gathered;
use super::plan::Plan;
use crate::domain::{Claim, Phrases, Section, SectionKind, SourceEntry, fill};

/// `None` if there is nothing to say.
pub fn conclusion(
    plan: &Plan,
    draft: &Draft,
    gathered: &Gathered,
    entries: &[SourceEntry],
) -> Option<Section> {
    let phrases = Phrases::of(plan.lang);
    let mut claims = Vec::new();
    if !draft.summary.is_empty() {
        claims.extend(standing(phrases, draft));
        claims.extend(footing(phrases, draft, entries, gathered.read()));
        let open = plan.sub_questions.iter().filter(|sub| sub.is_facet && draft.unanswered.contains(&sub.id));
        claims.extend(open.map(|sub| {
            let text = fill(&phrases.unanswered, &[("question", &sub.text)]);
            Claim::computed(text, "no relevant sentence has any of the cues", json!({"cues": sub.cues}))
        }));
    }
    if !draft.missing.is_empty() && !entries.is_empty() && entries.iter().all(|entry| !entry.retracted) {
        let text = fill(&phrases.missing_words, &[("words", &draft.missing.join(", "))]);
        claims.push(Claim::computed(
            text,
            "the question's words that no source has",
            json!({"words": draft.missing}),
        ));
    }
    claims.extend(entries.iter().filter(|entry| entry.retracted).map(|entry| {
        let text = fill(&phrases.cites_retracted, &[("title", &entry.title)]);
        Claim::computed(
            text,
            "a retraction is registered for the DOI",
            json!({"source": entry.id, "doi": entry.doi}),
        )
    }));
    let section = Section::new(SectionKind::Conclusion, &phrases.conclusion);
    let section =
        draft.closing.iter().fold(section, |section, closing| section.with_prose([closing.clone()]));
    (!claims.is_empty()).then(|| section.with_prose(claims))
}

/// The sides of the first disagreement, or else the rival explanations, with how many sources take each.
fn standing(phrases: &Phrases, draft: &Draft) -> Option<Claim> {
    let open = draft.conflicts.iter().find(|conflict| conflict.kind != crate::domain::ConflictKind::Outdated);
    let explained = draft
        .sections
        .iter()
        .filter(|section| section.title == phrases.answers.explanations)
        .flat_map(|section| &section.claims);
    let sides: Vec<(&str, &Claim)> = match open {
        Some(conflict) => {
            conflict.sides.iter().filter_map(|side| Some((side.note.as_deref()?, side))).collect()
        }
        None => explained
            .filter(|claim| claim.working.is_some())
            .map(|tally| (tally.text.as_str(), tally))
            .collect(),
    };
    let told: Vec<&str> = sides.iter().map(|(name, _)| *name).collect();
    let text = fill(&phrases.answers.contested, &[("sides", &told.join("; "))]);
    let quotes = sides.iter().filter_map(|(_, side)| side.quotes.first().cloned()).collect();
    (told.len() > 1).then(|| Claim {
        quotes,
        ..Claim::computed(text, "the sides, and their sources", json!({"sides": told}))
    })
}

/// How many separate sources are quoted, and of what dates.
fn footing(phrases: &Phrases, draft: &Draft, entries: &[SourceEntry], read: usize) -> Vec<Claim> {
    let claims = draft
        .summary
        .iter()
        .chain(&draft.answer)
        .chain(draft.conflicts.iter().flat_map(|conflict| &conflict.sides))
        .chain(&draft.closing)
        .chain(draft.sections.iter().flat_map(|section| &section.claims));
    let quoted = claims
        .flat_map(|claim| &claim.quotes)
        .map(|quote| draft.copies.get(quote.source()).unwrap_or(quote.source()));
    let quoted: BTreeSet<_> = quoted.collect();
    let template = if quoted.len() == 1 { &phrases.rests_on_one } else { &phrases.rests_on_many };
    let text = fill(template, &[("n", &quoted.len()), ("read", &read)]);
    let count = Claim::computed(
        text,
        "count of quoted sources, copies counted once",
        json!({"sources": quoted, "read": read}),
    );

    let dated = entries.iter().filter(|entry| quoted.contains(&entry.id)).filter_map(|entry| {
        Some(crate::domain::PartialDate::find(entry.published.as_deref()?)?.year().to_string())
    });
    let years: BTreeSet<String> = dated.collect();
    let dates = years.first().zip(years.last()).filter(|_| quoted.len() > 1).map(|(from, to)| {
        let template = if from == to { &phrases.dated_one } else { &phrases.dated_range };
        let text = fill(template, &[("year", from), ("from", from), ("to", to)]);
        Claim::computed(text, "earliest and latest year of the quoted sources", json!({"years": years}))
    });
    std::iter::once(count).chain(dates).collect()
}
