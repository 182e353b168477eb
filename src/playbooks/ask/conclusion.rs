//! The last section. For a broad question: a source's own verdict, and what the report rests on. For no answer: what
//! was searched.

use std::collections::BTreeSet;

use serde_json::json;

use super::draft::Draft;
use super::gathered::Gathered;
use super::plan::Plan;
use crate::domain::{Claim, ConflictKind, Phrases, Section, SectionKind, SourceEntry, fill, folded};
use crate::text::words;

/// `None` if there is nothing to say.
pub fn conclusion(
    plan: &Plan,
    draft: &Draft,
    gathered: &Gathered,
    entries: &[SourceEntry],
) -> Option<Section> {
    let phrases = Phrases::of(plan.lang);
    let mut claims = Vec::new();
    let has_findings = draft.sections.iter().any(|section| section.kind == SectionKind::Finding);
    let is_contested =
        draft.answer.is_none() && draft.conflicts.iter().any(|conflict| conflict.kind == ConflictKind::Views);
    if draft.summary.is_empty() {
        claims.extend(searched(phrases, plan, draft, gathered.read()));
    } else if has_findings || is_contested || draft.closing.is_some() {
        claims.extend(standing(phrases, draft));
        claims.extend(footing(phrases, draft, entries));
        let quoted = folded(&draft.claims().map(|claim| claim.text.as_str()).collect::<Vec<_>>().join(" "));
        let is_quoted = |facet: &String| {
            folded(facet).split(' ').any(|word| quoted.contains(&words::term(word, plan.lang)))
        };
        let open = plan.sub_questions.iter().filter(|sub| {
            sub.is_facet && draft.unanswered.contains(&sub.id) && !sub.cues.first().is_some_and(is_quoted)
        });
        claims.extend(open.map(|sub| {
            let text = fill(&phrases.unanswered, &[("question", &sub.text)]);
            Claim::computed(text, "no relevant sentence has any of the cues", json!({"cues": sub.cues}))
        }));
    }
    claims.extend(entries.iter().filter(|entry| entry.retracted).map(|entry| {
        let text = fill(&phrases.cites_retracted, &[("title", &entry.title)]);
        Claim::computed(
            text,
            "a retraction is registered for the DOI",
            json!({"source": entry.id, "doi": entry.doi}),
        )
    }));
    let title = if draft.summary.is_empty() { &phrases.searched_title } else { &phrases.conclusion };
    let mut section = Section::new(SectionKind::Conclusion, title);
    if let Some(closing) = &draft.closing {
        section = section.with_prose([closing.clone()]);
    }
    (!claims.is_empty()).then(|| section.with_prose(claims))
}

fn searched(phrases: &Phrases, plan: &Plan, draft: &Draft, read: usize) -> Vec<Claim> {
    let topic = plan.question.topic();
    if read == 0 || topic.is_empty() {
        return Vec::new();
    }
    let template = if read == 1 { &phrases.searched_one } else { &phrases.searched_many };
    let text = fill(template, &[("n", &read), ("words", &topic.join(", "))]);
    let mut claims = vec![Claim::computed(text, "count of sources", json!({"read": read, "words": topic}))];
    // A passage that is shown may have the thing under another word.
    if !draft.missing.is_empty() && draft.closest.is_empty() {
        let text = fill(&phrases.missing_words, &[("words", &draft.missing.join(", "))]);
        claims.push(Claim::computed(
            text,
            "the question's words that no source has",
            json!({"words": draft.missing}),
        ));
    }
    claims
}

/// The claim that the sources leave the question open, or that they explain it in several ways.
fn standing(phrases: &Phrases, draft: &Draft) -> Option<Claim> {
    let open = draft.conflicts.iter().find(|conflict| conflict.kind != ConflictKind::Outdated);
    let explanations = draft.sections.iter().filter(|section| section.title == phrases.answers.explanations);
    let tallies: Vec<&Claim> =
        explanations.flat_map(|section| &section.claims).filter(|claim| claim.working.is_some()).collect();
    let (text, sides) = match open {
        Some(conflict) => (phrases.answers.unsettled.clone(), conflict.sides.iter().collect()),
        None => (fill(&phrases.answers.several_reasons, &[("n", &tallies.len())]), tallies),
    };
    let quotes = sides.iter().filter_map(|side| side.quotes.first().cloned()).collect();
    (sides.len() > 1)
        .then(|| Claim { quotes, ..Claim::computed(text, "count of sides", json!({"sides": sides.len()})) })
}

/// How many sources are quoted, and of what dates.
fn footing(phrases: &Phrases, draft: &Draft, entries: &[SourceEntry]) -> Vec<Claim> {
    let quoted: BTreeSet<_> =
        draft.claims().flat_map(|claim| &claim.quotes).map(|quote| quote.source()).collect();
    let template = if quoted.len() == 1 { &phrases.rests_on_one } else { &phrases.rests_on_many };
    let text = fill(template, &[("n", &quoted.len())]);
    let count = Claim::computed(text, "count of quoted sources", json!({"sources": quoted}));

    let dated = entries.iter().filter(|entry| quoted.contains(&entry.id)).filter_map(|entry| {
        Some(crate::domain::PartialDate::find(entry.published.as_deref()?)?.year().to_string())
    });
    let years: BTreeSet<String> = dated.collect();
    let mut claims = vec![count];
    if quoted.len() > 1
        && let Some((from, to)) = years.first().zip(years.last())
    {
        let template = if from == to { &phrases.dated_one } else { &phrases.dated_range };
        let text = fill(template, &[("year", from), ("from", from), ("to", to)]);
        claims.push(Claim::computed(
            text,
            "earliest and latest year of the quoted sources",
            json!({"years": years}),
        ));
    }
    claims
}
