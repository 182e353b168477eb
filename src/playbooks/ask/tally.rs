//! The short answer to a question of fact, with a count of who gives it and who gives another.

use std::collections::BTreeSet;

use serde_json::json;

use super::disputes::{AnswerContext, Dispute};
use crate::answer::Answer;
use crate::domain::{Claim, ConflictKind, fill};
use crate::retrieve::Candidate;
use crate::text::Scorer;

/// Sources that give one answer. The first is the best ranked.
type Group<'a> = Vec<&'a Answer>;

/// `answers` are in order of rank. `None` unless one of the best sentences gives an answer.
pub fn tally(
    witnesses: &AnswerContext<'_>,
    answers: &[Answer],
    best: f32,
    model: Option<&dyn Scorer>,
) -> Option<(Claim, Option<Dispute>)> {
    let (phrases, rules) = (&witnesses.phrases.answers, witnesses.rules);
    answers.first().filter(|first| first.candidate.score >= best * rules.lead_score)?;
    let mut groups: Vec<Group<'_>> = Vec::new();
    // "1998" takes no side between two days of that year.
    let is_vague = |answer: &&Answer| {
        let alike: Vec<&Answer> = answers.iter().filter(|other| other.agrees(answer)).collect();
        alike.iter().any(|a| alike.iter().any(|b| a.rivals(b)))
    };
    for answer in answers.iter().filter(|answer| !is_vague(answer)) {
        match groups.iter_mut().find(|group| group[0].agrees(answer)) {
            Some(group) => group.push(answer),
            None => groups.push(vec![answer]),
        }
    }
    let count = |group: &Group<'_>| witnesses.count(&candidates(group));
    let first = groups.first()?[0];
    let mut scopes = BTreeSet::from([&first.scope]);
    let other_scopes: Vec<&Answer> = groups
        .iter()
        .map(|group| group[0])
        .filter(|other| other.is_figure() && scopes.insert(&other.scope))
        .collect();
    groups.retain(|group| std::ptr::eq(group[0], first) || group[0].rivals(first));
    if let Some(range) = price_range(witnesses, &groups) {
        return Some((range, None));
    }

    // A date in the text beats one in the metadata, and both beat the number of pages.
    let years: BTreeSet<i32> = groups.iter().flatten().filter_map(|answer| answer.year_in_text).collect();
    let moves_with_time =
        first.is_figure() && !first.is_date() && years.len() > 1 && witnesses.question.years.is_empty();
    let is_timely = witnesses.question.wants_the_present || moves_with_time;
    let in_text = |group: &Group<'_>| {
        group
            .iter()
            .filter_map(|answer| answer.year_in_text)
            .filter(|year| *year <= witnesses.this_year)
            .max()
    };
    let year = |group: &Group<'_>| (in_text(group), witnesses.newest(&candidates(group)));
    // Between equals, a source that has the same words counts, though no answer could be read from its sentence.
    let echoes = |group: &Group<'_>| {
        let near = witnesses.ranked.candidates.iter().filter(|other| other.score >= best * rules.rival_score);
        let same = near.filter(|other| witnesses.corpus.sentence(other).contains(group[0].quote.text()));
        witnesses.count(&same.copied().collect::<Vec<_>>()).max(1)
    };
    groups.sort_by_key(|group| {
        std::cmp::Reverse((is_timely.then(|| year(group)), count(group), echoes(group)))
    });
    let (leader, rivals) = groups.split_first()?;

    // Dates that scatter are those of several events, such as one law in each of several countries.
    let scatters = first.is_date() && !is_timely && rivals.len() > 1;
    // One page that answers otherwise is more often a misreading than a dispute.
    let stands = |rival: &&Group<'_>| {
        let (ours, theirs) = (&leader[0].candidate, &rival[0].candidate);
        let is_sure = theirs.relevance.is_some_and(|logit| logit >= rules.rival_relevance)
            && rival[0].sureness.is_some_and(|logit| logit >= rules.rival_span);
        let denies = |model| witnesses.ranked.denies(rival[0], leader[0], model, rules);
        count(rival) >= rules.rival_sources
            || (!scatters
                && theirs.score >= best * rules.rival_score
                && rival[0].is_figure()
                && witnesses.clash(ours, theirs))
            || (!scatters && is_sure && model.is_some_and(denies))
    };
    let rivals: Vec<&Group<'_>> = rivals.iter().filter(stands).collect();
    let given = |group: &Group<'_>| {
        fill(if count(group) == 1 { &phrases.by_one } else { &phrases.by_many }, &[("n", &count(group))])
    };
    let mut note = given(leader);
    let scoped =
        std::iter::once(leader[0]).filter(|answer| answer.scope.is_some()).chain(other_scopes.clone());
    for answer in scoped {
        let scope = answer.scope.as_ref().unwrap_or(&phrases.no_scope);
        note += &format!(" {}", fill(&phrases.scope, &[("scope", scope), ("answer", &answer.quote.text())]));
    }
    let newest = year(leader).0.or(year(leader).1).filter(|year| is_timely && *year < witnesses.this_year);
    note.extend(newest.map(|year| format!(" {}", fill(&phrases.newest_found, &[("year", &year)]))));
    for rival in &rivals {
        let template = if count(rival) == 1 { &phrases.one_says } else { &phrases.many_say };
        note += &format!(" {}", fill(template, &[("n", &count(rival)), ("answer", &rival[0].quote.text())]));
    }
    let mut claim = Claim { note: Some(note), ..Claim::quoted(leader[0].quote.clone()) };
    claim.quotes.extend(leader[1..].iter().chain(&other_scopes).map(|answer| answer.quote.clone()));

    let is_older = |rival: &&Group<'_>| match (year(leader), year(rival)) {
        ((Some(ours), _), (Some(theirs), _)) if !leader[0].is_date() || is_timely => theirs < ours,
        ((_, Some(ours)), (_, Some(theirs))) => is_timely && theirs < ours,
        _ => false,
    };
    let kind = match leader[0] {
        _ if rivals.iter().all(is_older) => ConflictKind::Outdated,
        answer if answer.is_date() => ConflictKind::Date,
        answer if answer.is_figure() => ConflictKind::Number,
        _ => ConflictKind::Name,
    };
    let sides = std::iter::once(leader)
        .chain(rivals)
        .map(|group| (group[0].quote.text().to_owned(), candidates(group)));
    Some((claim, witnesses.dispute(kind, sides.collect())))
}

fn candidates(group: &Group<'_>) -> Vec<Candidate> {
    group.iter().map(|answer| answer.candidate).collect()
}

/// What something costs varies from seller to seller, so three prices or more are a range, not a dispute.
fn price_range(witnesses: &AnswerContext<'_>, groups: &[Group<'_>]) -> Option<Claim> {
    let mut prices =
        groups.iter().map(|group| Some((group[0].price()?, group[0]))).collect::<Option<Vec<_>>>()?;
    prices.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(_, low), _, .., (_, high)] = prices.as_slice() else { return None };
    let text =
        fill(&witnesses.phrases.answers.range, &[("low", &low.quote.text()), ("high", &high.quote.text())]);
    let inputs =
        json!({"prices": prices.iter().map(|(_, answer)| answer.quote.text()).collect::<BTreeSet<_>>()});
    let quotes = prices.iter().map(|(_, answer)| answer.quote.clone()).collect();
    Some(Claim { quotes, ..Claim::computed(text, "the lowest and the highest price", inputs) })
}
