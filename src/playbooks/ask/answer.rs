//! Chooses, by the kind of question, how the sources are counted and set against each other.

use super::disputes::{AnswerContext, Dispute, Side};
use super::plan::Plan;
use super::short_answer::{Outcome, Short};
use super::tally::tally;
use crate::answer::{definition, list, verdict};
use crate::config::QuestionKind;
use crate::domain::ConflictKind;
use crate::retrieve::Candidate;
use crate::text::Scorer;

/// Looks for a short answer and for a dispute. There is a dispute only if the sources seem to answer at all.
pub fn answer(
    witnesses: &AnswerContext<'_>,
    plan: &Plan,
    pool: &[Candidate],
    angles: &[Vec<Candidate>],
    model: Option<&dyn Scorer>,
    seems_answered: bool,
) -> Outcome {
    let AnswerContext { ranked, question, rules, .. } = witnesses;
    // In a question of two hops, the first passage only names the thing to look up, which is not the answer.
    if ranked.may_have_two_steps || definition::term_asked(question).is_some() {
        return Outcome::default();
    }
    if question.kind == QuestionKind::Fact {
        let mut outcome = tally(witnesses, pool, model);
        // How a thing is done is seldom told in a few words.
        if question.asks_for_a_manner() {
            outcome.short = None;
        }
        // One item cannot be the whole of a list.
        outcome.short.take_if(|short| {
            list::asks_for_several(question)
                && !short.claim.text.contains([','])
                && !short.claim.text.contains(" and ")
        });
        if !seems_answered {
            outcome.dispute = None;
        }
        return outcome;
    }
    let dispute = if seems_answered { views(witnesses, plan, pool, angles, model) } else { None };
    // What will happen is settled only where one party says what it will do.
    let is_open = dispute.is_some()
        || (question.kind == QuestionKind::Forecast
            && witnesses.best_of_each_voice(&angles.concat(), 2).len() > 1);
    let verdict = match model {
        Some(model) if !is_open => verdict::yes_or_no(ranked, pool, model, rules),
        _ => None,
    };
    Outcome {
        short: verdict.map(|verdict| Short { claim: verdict.claim, sentence: verdict.decider }),
        dispute,
    }
}

fn views(
    witnesses: &AnswerContext<'_>,
    plan: &Plan,
    pool: &[Candidate],
    angles: &[Vec<Candidate>],
    model: Option<&dyn Scorer>,
) -> Option<Dispute> {
    let (question, rules) = (witnesses.question, witnesses.rules);
    // "Good or bad" sets up its own two sides, which the first two sub-questions are.
    let has_two_sides = plan.sub_questions.iter().take(2).all(|sub| sub.side && sub.affirmative)
        && question.offers_a_choice();
    let voices = witnesses.best_of_each_voice(pool, rules.stance_voices);
    match (question.kind, model) {
        _ if voices.len() < 2 => None,
        (QuestionKind::YesNo, _) if has_two_sides => {
            let names = [&witnesses.phrases.answers.benefits, &witnesses.phrases.answers.harms];
            let side = |(name, angle): (&String, &Vec<Candidate>)| Side {
                name: name.clone(),
                voices: witnesses.best_of_each_voice(angle, rules.voices),
            };
            witnesses.dispute(ConflictKind::Views, names.into_iter().zip(angles).map(side).collect())
        }
        (QuestionKind::YesNo | QuestionKind::Cause, _) if let Some(options) = question.options() => {
            witnesses.by_option(&voices, options)
        }
        (QuestionKind::YesNo, Some(model)) => witnesses.by_stance(&voices, model),
        _ => None,
    }
}
