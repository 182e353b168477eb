//! The short answer to a question of fact, with a count of who gives it and who gives another.

use std::collections::BTreeSet;

use serde_json::json;

use super::disputes::{AnswerContext, Side};
use super::short_answer::{Outcome, Short};
use crate::answer::Answer;
use crate::domain::{Claim, ConflictKind, fill};
use crate::retrieve::Candidate;
use crate::text::Scorer;

/// Sources that give one answer. The first is the best ranked.
type Group<'a> = Vec<&'a Answer>;

/// This many of the best sentences are read, to see whether they give one answer.
const CHECKED: usize = 3;
/// An answer whose margin is within this of the leader's leaves that in doubt.
const DOUBT: f32 = 2.0;

/// Asks each voice what it answers. There is no outcome unless one of the best sentences gives an answer.
pub fn tally(witnesses: &AnswerContext<'_>, pool: &[Candidate], model: Option<&dyn Scorer>) -> Outcome {
    let AnswerContext { ranked, rules, .. } = witnesses;
    let mut near = pool.to_vec();
    near.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = near.first().map_or(0.0, |best| best.score);
    near.retain(|candidate| candidate.score >= best * rules.voice_score);
    let answers = ranked.answers(&witnesses.best_of_each_voice(&near, rules.voices), model, rules);
    let mut outcome = count_answers(witnesses, &answers, best, model).unwrap_or_default();

    // One source may hold two answers, as for two cases that the question does not tell apart.
    let given = outcome.short.as_ref().map(|short| short.sentence.sentence);
    if let Some(given) = answers.iter().find(|answer| Some(answer.candidate.sentence) == given) {
        let voice = |candidate: &Candidate| witnesses.voices[candidate.source];
        near.truncate(CHECKED);
        near.retain(|other| {
            voice(other) == voice(&given.candidate) && other.score >= best * rules.rival_score
        });
        let casts_doubt = |other: &Answer| {
            let is_as_sure = match other.margin.zip(given.margin) {
                Some((theirs, ours)) => theirs > ours - DOUBT,
                None => other.is_sure,
            };
            is_as_sure && !other.agrees(given)
        };
        if ranked.answers(&near, model, rules).iter().any(casts_doubt) {
            outcome.short = None;
        }
    }
    outcome
}

/// `answers` are in order of rank.
fn count_answers(
    witnesses: &AnswerContext<'_>,
    answers: &[Answer],
    best: f32,
    model: Option<&dyn Scorer>,
) -> Option<Outcome> {
    let (phrases, rules) = (&witnesses.phrases.answers, witnesses.rules);
    let is_near_best = answers.first()?.candidate.score >= best * rules.lead_score;
    if !is_near_best {
        return None;
    }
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
        let short = first.is_sure.then_some(Short { claim: range, sentence: first.candidate });
        return Some(Outcome { short, dispute: None });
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
    // To break a tie, count the sources that have the answer's very words, even if no answer could be read from their
    // sentences.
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
            && rival[0].margin.is_some_and(|margin| margin >= rules.rival_margin);
        let denies = |model| witnesses.ranked.denies(rival[0], leader[0], model, rules);
        // Two dates are often those of two events, which the model can tell where the rules cannot.
        let is_another_event = || first.is_date() && !is_timely && model.is_some() && !is_sure;
        count(rival) >= rules.rival_sources
            || (!scatters
                && !is_another_event()
                && theirs.score >= best * rules.rival_score
                && rival[0].is_figure()
                && witnesses.clash(ours, theirs))
            || (!scatters && is_sure && model.is_some_and(denies))
    };
    // A source that answers otherwise, and as surely, is no dispute on its own, but it does leave a doubt.
    let is_doubted = rivals.iter().any(|rival| rival[0].is_sure && count(rival) >= count(leader));
    let is_apart = |rival: &Group<'_>| {
        count(leader) == 1
            && count(rival) == 1
            && witnesses.ranked.may_be_of_two_things(&leader[0].candidate, &rival[0].candidate)
    };
    let rivals: Vec<&Group<'_>> = rivals.iter().filter(stands).collect();
    if !rivals.is_empty() && rivals.iter().all(|rival| is_apart(rival)) {
        return None;
    }
    let mut notes = Vec::new();
    if count(leader) > 1 {
        notes.push(fill(&phrases.by_many, &[("n", &count(leader))]));
    }
    let scoped =
        std::iter::once(leader[0]).filter(|answer| answer.scope.is_some()).chain(other_scopes.clone());
    for answer in scoped {
        let scope = answer.scope.as_ref().unwrap_or(&phrases.no_scope);
        notes.push(fill(&phrases.scope, &[("scope", scope), ("answer", &answer.quote.text())]));
    }
    let newest = year(leader).0.or(year(leader).1).filter(|year| is_timely && *year < witnesses.this_year);
    notes.extend(newest.map(|year| fill(&phrases.newest_found, &[("year", &year)])));
    let mut claim = Claim {
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        ..Claim::quoted(leader[0].quote.clone())
    };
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
    let is_newest = kind == ConflictKind::Outdated && !rivals.is_empty();
    let is_ahead = !is_doubted && rivals.iter().all(|rival| count(rival) < count(leader));
    let is_sure = leader.iter().any(|answer| answer.is_sure) && (is_ahead || is_newest);
    let side = |group: &Group<'_>| Side { name: group[0].quote.text().to_owned(), voices: candidates(group) };
    let sides = std::iter::once(leader).chain(rivals).map(side).collect();
    let short = is_sure.then_some(Short { claim, sentence: leader[0].candidate });
    Some(Outcome { short, dispute: witnesses.dispute(kind, sides) })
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
