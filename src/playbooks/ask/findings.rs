//! What follows the summary of a broad question: the evidence under each sub-question, and a source's own verdict.

use std::collections::{BTreeSet, HashMap};

use super::disputes::AnswerContext;
use super::draft::Draft;
use super::explanations;
use super::inquiry::Inquiry;
use super::plan::Plan;
use super::selection::Selector;
use crate::answer::{Cues, digest};
use crate::config::{Depth, QuestionKind};
use crate::domain::{Section, SectionKind};
use crate::retrieve::Candidate;

/// The most central sentence of a text gains this much on its score.
const CENTRALITY: f32 = 0.6;

/// `angles` are the candidates of each of the plan's sub-questions.
pub fn add(
    draft: &mut Draft,
    inquiry: &Inquiry<'_>,
    plan: &Plan,
    witnesses: &AnswerContext<'_>,
    selector: &mut Selector<'_>,
    pool: &[Candidate],
    angles: &[Vec<Candidate>],
) {
    let subs = plan.sub_questions.iter().zip(angles);
    draft.unanswered =
        subs.clone().filter(|(_, found)| found.is_empty()).map(|(sub, _)| sub.id.clone()).collect();
    // A fact, or what one voice has to say, is all in the summary. More would be padding, unless depth was asked for.
    let (depth, rules) = (inquiry.settings.depth, &inquiry.strategy.synthesis);
    let is_broad = !selector.is_fact && draft.answer.is_none() && witnesses.count(&angles.concat()) > 1;
    if plan.sub_questions.is_empty() || !(is_broad || depth == Depth::Deep) {
        return;
    }
    let closing = Cues::markers(rules.closing_cues(plan.lang));
    let concludes = |candidate: &&Candidate| {
        selector.is_near_best(candidate, rules.summary_score) && closing.count(&inquiry.corpus, candidate) > 0
    };
    let verdicts: Vec<Candidate> =
        if selector.is_fact { Vec::new() } else { pool.iter().filter(concludes).copied().collect() };
    draft.closing = selector.take(&verdicts, 1).pop();
    if plan.question.kind == QuestionKind::Cause {
        draft.sections.extend(explanations::table(witnesses, pool, &mut selector.picker));
    }
    let sources: BTreeSet<usize> = angles.iter().flatten().map(|candidate| candidate.source).collect();
    let worths: HashMap<usize, f32> =
        sources.into_iter().flat_map(|source| digest::worths(&inquiry.corpus, source)).collect();
    for (sub, candidates) in subs {
        // On a broad matter, a sentence that is central to its text says more than one that only echoes the question.
        let raised = |candidate: &Candidate| {
            candidate.raised(CENTRALITY * worths.get(&candidate.sentence).unwrap_or(&0.0))
        };
        let candidates: Vec<Candidate> = candidates.iter().map(raised).collect();
        let claims = selector.take(&candidates, inquiry.strategy.effort(depth).findings);
        if !claims.is_empty() {
            draft.sections.push(Section::new(SectionKind::Finding, &sub.text).with_list(claims));
        }
    }
}
