//! Chooses, by the kind of question, how the sources are counted and set against each other.

use super::disputes::{AnswerContext, Dispute};
use super::plan::Plan;
use super::tally::tally;
use crate::config::QuestionKind;
use crate::domain::{Claim, ConflictKind};
use crate::retrieve::Candidate;
use crate::text::Scorer;

/// The short answer, and the disagreement, where there is either.
pub fn answer(
    witnesses: &AnswerContext<'_>,
    plan: &Plan,
    pool: &[Candidate],
    angles: &[Vec<Candidate>],
    model: Option<&dyn Scorer>,
) -> (Option<Claim>, Option<Dispute>) {
    let AnswerContext { ranked, originals, rules, .. } = witnesses;
    if plan.question.kind == QuestionKind::Fact {
        let mut near = pool.to_vec();
        near.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = near.first().map_or(0.0, |best| best.score);
        near.retain(|candidate| candidate.score >= best * rules.voice_score);
        let answers = ranked.answers(&ranked.voices(near.into_iter(), originals, rules.voices), model, rules);
        return tally(witnesses, &answers, best, model)
            .map_or((None, None), |(answer, dispute)| (Some(answer), dispute));
    }
    // "Good or bad" sets up its own two sides, which the first two sub-questions are.
    let two_sides = plan.sub_questions.iter().take(2).all(|sub| sub.side && sub.affirmative)
        && plan.question.offers_a_choice();
    let dispute = match (plan.question.kind, model) {
        (QuestionKind::YesNo, _) if two_sides => {
            let names = [&witnesses.phrases.answers.benefits, &witnesses.phrases.answers.harms];
            let side = |(name, angle): (&String, &Vec<Candidate>)| {
                (name.clone(), ranked.voices(angle.iter().copied(), originals, rules.voices))
            };
            witnesses.dispute(ConflictKind::Views, names.into_iter().zip(angles).map(side).collect())
        }
        (QuestionKind::YesNo | QuestionKind::Cause, _) if let Some(options) = plan.question.options() => {
            let voices = ranked.voices(pool.iter().copied(), originals, rules.stance_voices);
            witnesses.by_option(&voices, options)
        }
        (QuestionKind::YesNo, Some(model)) => {
            let voices = ranked.voices(pool.iter().copied(), originals, rules.stance_voices);
            (voices.len() > 1).then(|| witnesses.by_stance(&voices, model)).flatten()
        }
        _ => None,
    };
    (None, dispute)
}
