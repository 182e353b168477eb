//! Chooses the quotes: the summary first, then the findings under each sub-question. Pure.

use std::collections::HashMap;
use std::sync::Arc;

use super::answer::answer;
use super::disputes::{AnswerContext, Dispute};
use super::gathered::Gathered;
use super::plan::{Plan, SubQuestion};
use super::{explanations, per_source};
use crate::answer::{Cues, Picker};
use crate::config::{QuestionKind, Settings, Strategy, Synthesis};
use crate::domain::{Claim, Conflict, Phrases, Section, SectionKind, SourceId};
use crate::gateway::Cancelled;
use crate::retrieve::{Candidate, Corpus, Ranked, originals};
use crate::text::Scorer;

/// More than enough for any report. It bounds the work on a huge corpus.
const MOST_CANDIDATES: usize = 400;
/// The best support is looked for among this many of the best sentences.
const LEADERS: usize = 3;

#[derive(Default)]
pub struct Draft {
    pub answer: Option<Claim>,
    pub summary: Vec<Claim>,
    pub conflicts: Vec<Conflict>,

    pub sections: Vec<Section>,
    /// A source's own verdict, for the conclusion.
    pub closing: Option<Claim>,
    /// The ids of the sub-questions on which nothing was found.
    pub unanswered: Vec<String>,
    /// The question's words that no source has.
    pub missing: Vec<String>,
    /// Each copy, and its original.
    pub copies: HashMap<SourceId, SourceId>,
}

pub fn compose(
    plan: &Plan,
    gathered: &Gathered,
    settings: &Settings,
    model: Option<&dyn Scorer>,
    cancelled: Cancelled<'_>,
) -> Draft {
    let (strategy, rules) = (&settings.strategy, &settings.strategy.synthesis);
    let sources: Vec<_> =
        gathered.sources.iter().filter(|source| !gathered.is_retracted(source)).map(Arc::clone).collect();
    let corpus = Corpus::new(&sources, cancelled);
    let mut ranked = Ranked::new(&corpus, &plan.question, &gathered.stats, &strategy.ranking);
    // No one sentence answers a question of two steps, so the models would only mislead.
    let is_halfway = second_hop(&ranked, ranked.candidates.first(), plan, strategy)
        .is_some_and(|(_, gain)| gain >= strategy.answering.hop_doubt);
    model
        .into_iter()
        .filter(|_| !is_halfway)
        .for_each(|model| ranked.rerank(model, &strategy.reranking, cancelled));
    let originals = originals(&corpus, rules.copy);
    let copies = originals.iter().enumerate().filter(|(source, original)| source != *original);
    let mut draft = Draft {
        copies: copies
            .map(|(copy, original)| (sources[copy].id().clone(), sources[*original].id().clone()))
            .collect(),
        missing: ranked.missing.clone(),

        ..Draft::default()
    };

    let is_fact = plan.question.kind == QuestionKind::Fact;
    let mut pool = eligible(&ranked, plan, strategy);
    if let Some((second, _)) = second_hop(&ranked, pool.first(), plan, strategy) {
        // It ranks with the first, which alone would not answer.
        pool.splice(1..1, std::iter::once(second).chain(ranked.sequel(&second).filter(|_| is_halfway)));
    }
    let witnesses = AnswerContext {
        question: &plan.question,
        corpus: &corpus,
        ranked: &ranked,
        originals: &originals,
        phrases: Phrases::of(plan.lang),
        rules: &strategy.answering,
        judging: &strategy.judging,
        this_year: plan.this_year,
    };
    let mut writer = Writer {
        best: pool.first().map_or(0.0, |candidate| candidate.score),
        picker: Picker::new(&ranked, &originals, rules.repeat),
        originals: &originals,
        is_fact,
        rules,
    };
    let leading = &pool[..pool.len().min(MOST_CANDIDATES)];
    let angles = writer.by_angle(plan, &corpus, leading);
    let sides = plan
        .sub_questions
        .iter()
        .zip(&angles)
        .filter(|(sub, _)| sub.side)
        .map(|(_, candidates)| candidates.as_slice());
    // Any but a question of fact is best answered by a sentence that takes its first angle.
    let favoured = angles.first().into_iter().flatten().filter(|_| !is_fact);
    draft.summary = writer.summary(
        &favoured.chain(leading).copied().collect::<Vec<_>>(),
        sides,
        plan.sub_questions.first().is_some_and(|sub| sub.side && !sub.is_facet),
    );
    // What the first of two steps answers is only the name of the thing to look up.
    let (answer, dispute) = if is_halfway {
        (None, None)
    } else {
        answer(&witnesses, plan, &pool, &angles, model.filter(|_| !cancelled()))
    };
    draft.answer = answer;
    if let Some(Dispute { conflict, notice }) = dispute {
        if draft.summary.is_empty() {
            draft.summary = conflict.sides.iter().map(|side| Claim { note: None, ..side.clone() }).collect();
        }
        // A short answer tells of its rivals itself, so there the notice can wait.
        draft.summary.insert(if is_fact { draft.summary.len() } else { 0 }, notice);
        draft.conflicts.push(conflict);
    }
    if draft.summary.is_empty() {
        draft.answer = None;
        draft.unanswered = plan.sub_questions.iter().map(|sub| sub.id.clone()).collect();
        return draft;
    }

    let closing = Cues::markers(rules.closing_cues(plan.lang));
    let verdicts: Vec<_> = leading
        .iter()
        .filter(|c| {
            !writer.is_fact && writer.is_near_best(c, rules.summary_score) && closing.count(&corpus, c) > 0
        })
        .copied()
        .collect();
    draft.closing = writer.take(&verdicts, 1).pop();
    if plan.question.kind == QuestionKind::Cause && !settings.per_source {
        draft.sections.extend(explanations::table(&witnesses, leading, &mut writer.picker));
    }
    for (sub, candidates) in plan.sub_questions.iter().zip(&angles) {
        let claims = writer.take(candidates, strategy.effort(settings.depth).findings);
        if candidates.is_empty() {
            draft.unanswered.push(sub.id.clone());
        } else if !claims.is_empty() && !settings.per_source {
            draft.sections.push(Section::new(SectionKind::Finding, &sub.text).with_list(claims));
        }
    }
    // A copy is quoted first only for words of its own, as in contracts made from one template.
    for claim in draft
        .summary
        .iter()
        .chain(draft.conflicts.iter().flat_map(|conflict| &conflict.sides))
        .chain(draft.sections.iter().flat_map(|section| &section.claims))
    {
        claim.quotes.iter().take(1).for_each(|quote| drop(draft.copies.remove(quote.source())));
    }
    if settings.per_source {
        draft.sections.push(per_source::table(plan.lang, &corpus, &ranked, &pool, rules));
    }
    draft
}

fn second_hop(
    ranked: &Ranked<'_>,
    first: Option<&Candidate>,
    plan: &Plan,
    strategy: &Strategy,
) -> Option<(Candidate, f32)> {
    ranked.hop(
        first.filter(|_| plan.question.may_need_two_hops(&strategy.answering))?,
        strategy.answering.hop_gain,
    )
}

/// The candidates that may be quoted. None, unless one of the best is sure enough to be on the question.
fn eligible(ranked: &Ranked<'_>, plan: &Plan, strategy: &Strategy) -> Vec<Candidate> {
    let (rules, reranking) = (&strategy.synthesis, &strategy.reranking);
    let least = rules.least_support(plan.question.lang);
    let (share, confidence) = match plan.question.kind {
        QuestionKind::Fact => (rules.fact_finding_support, reranking.least_confidence),
        _ => (rules.finding_support, reranking.broad_least_confidence),
    };
    let is_sure = |candidate: &Candidate| match candidate.relevance {
        Some(logit) => {
            let found = candidate.answers.map_or(0.0, |logit| logit - reranking.usual_span);
            logit + reranking.support_worth * candidate.support + reranking.span_worth * found >= confidence
        }
        None => candidate.support >= least,
    };
    let answerable = ranked.candidates.iter().take(LEADERS).any(is_sure);
    ranked
        .candidates
        .iter()
        .filter(|candidate| answerable && (candidate.support >= least * share || is_sure(candidate)))
        .copied()
        .collect()
}

struct Writer<'a> {
    best: f32,
    picker: Picker<'a>,
    originals: &'a [usize],
    is_fact: bool,
    rules: &'a Synthesis,
}

impl Writer<'_> {
    fn is_near_best(&self, candidate: &Candidate, share: f32) -> bool {
        candidate.score >= self.best * share
    }

    /// Gives each candidate to one sub-question: the facet that it names, else the one whose cues
    /// it has most of, else one that needs no cue.
    fn by_angle(&self, plan: &Plan, corpus: &Corpus, pool: &[Candidate]) -> Vec<Vec<Candidate>> {
        let subs = &plan.sub_questions;
        let cues_of = |sub: &SubQuestion| match sub.cues.first() {
            Some(facet) if sub.is_facet => Cues::subject(facet, plan.lang),
            _ if sub.affirmative => Cues::statements(&sub.cues),
            _ => Cues::markers(&sub.cues),
        };
        let (cues, mut angles): (Vec<Cues>, Vec<Vec<Candidate>>) =
            (subs.iter().map(cues_of).collect(), vec![Vec::new(); subs.len()]);
        let share = if self.is_fact { self.rules.fact_finding_score } else { self.rules.finding_score };
        for candidate in pool.iter().filter(|candidate| self.is_near_best(candidate, share)) {
            let counts = cues.iter().map(|cues| cues.count(corpus, candidate)).enumerate();
            let (facets, others): (Vec<_>, Vec<_>) =
                counts.filter(|(_, count)| *count > 0).partition(|(angle, _)| subs[*angle].is_facet);
            // Every sentence names the things compared, so it must be about one of them alone.
            let is_about = |angle: usize| facets.len() == 1 && cues[angle].open(corpus, candidate);
            let facets = facets
                .iter()
                .filter(|(angle, _)| plan.question.kind != QuestionKind::Comparison || is_about(*angle));
            let facet = facets.min_by_key(|(angle, _)| angles[*angle].len()).map(|(angle, _)| (*angle, 1));
            let cued = || {
                others
                    .into_iter()
                    .max_by_key(|(angle, count)| (subs[*angle].side, *count, std::cmp::Reverse(*angle)))
            };
            if let Some((angle, count)) =
                facet.or_else(cued).or_else(|| Some((subs.iter().position(|sub| sub.cues.is_empty())?, 0)))
            {
                angles[angle].push(candidate.raised(self.rules.cue * count.min(2) as f32));
            }
        }
        angles
    }

    /// The best sentence, then each side's best, then the next best while there is room. With
    /// `side_leads`, the first side's best comes first.
    fn summary<'c>(
        &mut self,
        pool: &[Candidate],
        sides: impl Iterator<Item = &'c [Candidate]>,
        side_leads: bool,
    ) -> Vec<Claim> {
        let mut near: Vec<_> =
            pool.iter().filter(|c| self.is_near_best(c, self.rules.summary_score)).copied().collect();
        let mut chosen = Chosen::default();
        if !side_leads {
            self.add(&mut near, &mut chosen);
        }
        for side in sides {
            if !side.iter().any(|candidate| self.picker.has_taken(candidate)) {
                self.add(&mut side.to_vec(), &mut chosen);
            }
        }
        let has_room = |claims: &[Claim], rules: &Synthesis| {
            claims.len() < rules.summary_claims
                && claims.iter().map(|claim| claim.text.len()).sum::<usize>() < rules.summary_bytes
        };
        while has_room(&chosen.claims, self.rules) && !near.is_empty() {
            // One source's second-best sentence is likelier to hold a fact than another's best.
            if self.is_fact {
                chosen.sources.clear();
            }
            self.add(&mut near, &mut chosen);
        }
        chosen.claims
    }

    /// Claims made of up to `most` of the candidates.
    fn take(&mut self, candidates: &[Candidate], most: usize) -> Vec<Claim> {
        let (mut left, mut chosen) = (candidates.to_vec(), Chosen::default());
        (0..most).for_each(|_| self.add(&mut left, &mut chosen));
        chosen.claims
    }

    /// Adds the best of what is `left` that can be quoted, favouring sources not yet heard.
    fn add(&mut self, left: &mut Vec<Candidate>, chosen: &mut Chosen) {
        let worth = |candidate: &Candidate| {
            let heard = chosen.sources.iter().filter(|source| **source == self.originals[candidate.source]);
            candidate.score - self.rules.same_source * heard.count() as f32
        };
        left.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let added = left.iter().position(|candidate| self.picker.add_to(&mut chosen.claims, candidate));
        chosen.sources.extend(added.map(|place| self.originals[left[place].source]));
        // Those that could not stand alone may yet continue a later claim.
        left.drain(added.map_or(0..left.len(), |place| place..place + 1));
    }
}

#[derive(Default)]
struct Chosen {
    claims: Vec<Claim>,
    /// The source of each sentence in them.
    sources: Vec<usize>,
}
