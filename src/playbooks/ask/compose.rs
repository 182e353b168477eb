//! Chooses the quotes: the summary first, then the findings under each sub-question. Pure.

use std::collections::HashMap;
use std::sync::Arc;

use super::answer::answer;
use super::disputes::{AnswerContext, Dispute};
use super::explain::{Explained, explained};
use super::gathered::Gathered;
use super::outcome::{closest, eligible};
use super::plan::Plan;
use super::selection::Selector;
use super::{explanations, per_source};
use crate::answer::{Cues, Picker};
use crate::config::{QuestionKind, Settings};
use crate::domain::{Claim, Conflict, Phrases, Section, SectionKind, SourceId};
use crate::gateway::Cancelled;
use crate::retrieve::question::Respelling;
use crate::retrieve::{
    Corpus, Models, abbreviations, collocations, given_names, named, originals, retrieve, spelling,
};

/// More than enough for any report. It bounds the work on a huge corpus.
const MOST_CANDIDATES: usize = 400;

#[derive(Default)]
pub struct Draft {
    pub answer: Option<Claim>,
    pub summary: Vec<Claim>,
    /// Only where the summary is empty.
    pub closest: Vec<Claim>,
    pub respellings: Vec<Respelling>,
    /// Only with `--explain`.
    pub ranking: Vec<Explained>,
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
    models: Option<&Models<'_>>,
    cancelled: Cancelled<'_>,
) -> Draft {
    let (strategy, rules) = (&settings.strategy, &settings.strategy.synthesis);
    let sources: Vec<_> =
        gathered.sources.iter().filter(|source| !gathered.is_retracted(source)).map(Arc::clone).collect();
    let corpus = Corpus::new(&sources, cancelled);
    let mut question = plan.question.clone();
    // Where several files are named, their names still tell which is which.
    if gathered.stats.named.len() == 1 {
        named::drop_names(&mut question, &gathered.stats.named);
    }
    question.respell(spelling::respellings(&corpus, &question, &gathered.stats));
    collocations::weigh_terms(&mut question, &corpus);
    given_names::take_as_given(&mut question, &sources);
    question.other_forms = abbreviations::other_forms(&question, &sources);
    let ranked = retrieve(&corpus, &question, &gathered.stats, strategy, models);
    let family = models.map(|models| models.family);
    let originals = originals(&corpus, rules.copy);
    let copies = originals.iter().enumerate().filter(|(source, original)| source != *original);
    let mut draft = Draft {
        copies: copies
            .map(|(copy, original)| (sources[copy].id().clone(), sources[*original].id().clone()))
            .collect(),
        missing: ranked.missing.clone(),
        respellings: question.respellings.clone(),
        ranking: if settings.explain { explained(&ranked) } else { Vec::new() },

        ..Draft::default()
    };

    let is_fact = plan.question.kind == QuestionKind::Fact;
    let mut pool = eligible(&ranked, family, strategy);
    if let Some((second, _)) = ranked.second_step(pool.first(), &strategy.answering) {
        // It ranks with the first, which alone would not answer.
        pool.splice(
            1..1,
            std::iter::once(second).chain(ranked.sequel(&second).filter(|_| ranked.has_two_steps)),
        );
    }
    let witnesses = AnswerContext {
        question: &question,
        corpus: &corpus,
        ranked: &ranked,
        originals: &originals,
        phrases: Phrases::of(plan.lang),
        rules: &strategy.answering,
        judging: &strategy.judging,
        this_year: plan.this_year,
    };
    let mut selector = Selector {
        ranked: &ranked,
        best: pool.first().map_or(0.0, |candidate| candidate.score),
        picker: Picker::new(&ranked, &originals, rules.repeat),
        originals: &originals,
        is_fact,
        rules,
    };
    let leading = &pool[..pool.len().min(MOST_CANDIDATES)];
    let angles = selector.by_angle(plan, &corpus, leading);
    let sides = plan
        .sub_questions
        .iter()
        .zip(&angles)
        .filter(|(sub, _)| sub.side)
        .map(|(_, candidates)| candidates.as_slice());
    // Any but a question of fact is best answered by a sentence that takes its first angle.
    let favoured = angles.first().into_iter().flatten().filter(|_| !is_fact);
    draft.summary = selector.summary(
        &favoured.chain(leading).copied().collect::<Vec<_>>(),
        sides,
        plan.sub_questions.first().is_some_and(|sub| sub.side && !sub.is_facet),
    );
    // What the first of two steps answers is only the name of the thing to look up.
    let (answer, dispute) = if ranked.may_have_two_steps {
        (None, None)
    } else {
        // The models that read for an answer know English only.
        let readers =
            models.filter(|models| models.family == crate::domain::ModelFamily::English && !cancelled());
        answer(&witnesses, plan, &pool, &angles, readers.map(|models| models.scorer))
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
        draft.closest = closest(&ranked, strategy);
        draft.unanswered = plan.sub_questions.iter().map(|sub| sub.id.clone()).collect();
        return draft;
    }

    let closing = Cues::markers(rules.closing_cues(plan.lang));
    let verdicts: Vec<_> = leading
        .iter()
        .filter(|c| {
            !selector.is_fact
                && selector.is_near_best(c, rules.summary_score)
                && closing.count(&corpus, c) > 0
        })
        .copied()
        .collect();
    draft.closing = selector.take(&verdicts, 1).pop();
    if plan.question.kind == QuestionKind::Cause && !settings.per_source {
        draft.sections.extend(explanations::table(&witnesses, leading, &mut selector.picker));
    }
    for (sub, candidates) in plan.sub_questions.iter().zip(&angles) {
        let claims = selector.take(candidates, strategy.effort(settings.depth).findings);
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
