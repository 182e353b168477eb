//! Answers one question: the short answer, the quotes that open the report, and the findings.

use std::collections::HashSet;

use super::answer::answer;
use super::disputes::{AnswerContext, Dispute};
use super::draft::Draft;
use super::explain::explained;
use super::findings;
use super::inquiry::Inquiry;
use super::outcome::{closest, is_answered, quotable};
use super::plan::Plan;
use super::selection::Selector;
use super::short_answer::Outcome;
use crate::answer::{Picker, definition, list, passage, section, table};
use crate::config::QuestionKind;
use crate::domain::{Claim, Phrases, fill, shorten};
use crate::retrieve::question::Wanted;
use crate::retrieve::{Candidate, Ranked, retrieve, threads};

/// This many candidates are enough for any report, and bound the work on a huge corpus.
const MOST_CANDIDATES: usize = 400;
/// The share of the best score at which a later message is on the same matter.
const SAME_MATTER: f32 = 0.7;
/// The best sentence may be a correction of any of this many next best.
const LEADERS: usize = 3;

/// The summary takes about `room` bytes.
pub fn draft(inquiry: &Inquiry<'_>, plan: &Plan, room: usize) -> Draft {
    let Inquiry { corpus, strategy, originals, .. } = inquiry;
    let (question, phrases) = (inquiry.adapted(&plan.question), Phrases::of(plan.lang));
    let mut ranked = retrieve(corpus, &question, &inquiry.folder, strategy, inquiry.models);
    let mut draft = Draft {
        missing: ranked.missing.clone(),
        respellings: question.respellings.clone(),
        ranking: if inquiry.settings.explain { explained(&ranked) } else { Vec::new() },
        ..Draft::default()
    };
    let family = inquiry.models.map(|models| models.family);
    let seems_answered = is_answered(&ranked, &inquiry.folder, family, strategy);
    let superseded = put_correction_first(&mut ranked);
    let definition = definition::defining_sentence(&ranked);
    if let Some(sentence) = definition {
        ranked.put_first(sentence);
    }
    let mut pool = quotable(&ranked, family, strategy);
    if let Some((second, _)) = ranked.second_step(pool.first(), &strategy.answering) {
        // The second hop's sentence goes right after the best one, which alone would not answer.
        pool.splice(
            1..1,
            std::iter::once(second).chain(ranked.sequel(&second).filter(|_| ranked.has_two_steps)),
        );
    }
    pool.truncate(MOST_CANDIDATES);
    pool.retain(|candidate| Some(candidate.sentence) != superseded);

    let witnesses = AnswerContext {
        question: &question,
        corpus,
        ranked: &ranked,
        originals,
        voices: &inquiry.voices,
        phrases,
        rules: &strategy.answering,
        judging: &strategy.judging,
        this_year: plan.this_year,
    };
    let mut selector = Selector {
        ranked: &ranked,
        best: pool.first().map_or(0.0, |candidate| candidate.score),
        picker: Picker::new(&ranked, originals, strategy.synthesis.repeat),
        originals,
        is_fact: question.kind == QuestionKind::Fact,
        rules: &strategy.synthesis,
        room,
    };
    let wide = wide_pool(inquiry, &ranked);
    let broad = wide.as_deref().unwrap_or(&pool);
    let has_sides = question.asks_for_sides() || question.kind == QuestionKind::Forecast;
    if has_sides && wide.is_some() {
        selector.best = broad.first().map_or(selector.best, |best| best.score);
    }
    let pool = if has_sides { broad } else { &pool };
    let angles = selector.by_angle(plan, corpus, pool);
    let from_table = table::answer(&ranked, inquiry.reader(), phrases, &strategy.answering);
    let listed = || list::whole_list(&ranked, inquiry.models, &strategy.answering, room);
    if let Some(found) = from_table
        && definition.is_none()
    {
        draft.summary = selector.after(found.rows, found.answer.is_none() && seems_answered, pool);
        draft.answer = found.answer;
    } else if let Some(items) = listed()
        && definition.is_none()
    {
        draft.summary = selector.after(items, seems_answered, pool);
    } else {
        let Outcome { short, dispute } =
            answer(&witnesses, plan, pool, &angles, inquiry.reader(), seems_answered);
        if let Some(short) = short {
            draft.summary = selector.backing(&short.sentence, pool);
            match possible_correction(&ranked, short.sentence.sentence) {
                Some(later) => draft.summary.insert(draft.summary.len().min(1), later),
                None => draft.answer = Some(short.claim),
            }
        } else if let Some(passages) = section::asked_by_heading(&ranked)
            && definition.is_none()
            && dispute.is_none()
        {
            draft.summary = selector.section(passages, pool);
        } else if seems_answered || definition.is_some() {
            draft.summary = selector.summary(plan, pool, &angles);
        }
        if let Some(dispute) = dispute {
            tell_of(dispute, &mut draft);
        }
    }
    if draft.summary.is_empty() {
        draft.answer = None;
        draft.closest = closest(&ranked, &inquiry.folder, strategy);
        draft.unanswered = plan.sub_questions.iter().map(|sub| sub.id.clone()).collect();
        return draft;
    }
    passage::with_announced_lines(&mut draft.summary, &corpus.sources);
    if let [first, second, ..] = witnesses.best_of_each_voice(pool, 2)[..]
        && ranked.measure.is_some()
        && draft.answer.is_none()
        && ranked.may_be_of_two_things(&first, &second)
    {
        name_the_files(&mut draft.summary, &ranked);
    }
    if let Some(earlier) = superseded {
        let earlier = shorten(corpus.text_of(earlier), 200);
        draft.summary[0].note = Some(fill(&phrases.answers.corrected, &[("earlier", &earlier)]));
    }
    selector.best = broad.first().map_or(selector.best, |best| best.score);
    let angles = selector.by_angle(plan, corpus, broad);
    findings::add(&mut draft, inquiry, plan, &witnesses, &mut selector, broad, &angles);
    draft
}

/// The reranker singles out one passage, but a question of causes, sides or the future is answered by many. So for
/// those the rules order the sentences, and the reranker only takes out the passages that it finds unrelated.
fn wide_pool(inquiry: &Inquiry<'_>, ranked: &Ranked<'_>) -> Option<Vec<Candidate>> {
    let (question, strategy) = (ranked.question, &inquiry.strategy);
    let is_broad =
        question.asks_for_sides() || matches!(question.kind, QuestionKind::Cause | QuestionKind::Forecast);
    if inquiry.models.is_none() || !is_broad || !question.earlier.is_empty() {
        return None;
    }
    let by_rules = retrieve(&inquiry.corpus, question, &inquiry.folder, strategy, None);
    let is_unrelated = |candidate: &Candidate| {
        let passage = inquiry.corpus.sentences[candidate.sentence].passage;
        let scored = ranked.passages.iter().find(|scored| scored.passage == passage);
        scored.and_then(|scored| scored.rerank).is_some_and(|logit| logit < strategy.retrieval.related_logit)
    };
    let mut pool = quotable(&by_rules, None, strategy);
    pool.truncate(MOST_CANDIDATES);
    pool.retain(|candidate| !is_unrelated(candidate));
    // Where the words find next to nothing, the question was understood only by its meaning.
    let voices: HashSet<usize> = pool.iter().map(|candidate| inquiry.voices[candidate.source]).collect();
    (voices.len() > 1 && is_answered(&by_rules, &inquiry.folder, None, strategy)).then_some(pool)
}

/// Where a later message changes what the best sentence says, it takes that one's place. Gives the earlier sentence.
fn put_correction_first(ranked: &mut Ranked<'_>) -> Option<usize> {
    let (corpus, best) = (ranked.corpus, *ranked.candidates.first()?);
    let is_asked_for = |figure: &_| ranked.measure.as_ref().is_none_or(|measure| measure.allows(figure));
    let is_on_the_question = |later: &usize| {
        ranked.candidates.iter().any(|candidate| {
            candidate.sentence == *later
                && candidate.score >= SAME_MATTER * best.score
                && (ranked.measure.is_none() || ranked.has_fitting_figure(candidate))
        })
    };
    if ranked.question.wants == Some(Wanted::Name) {
        ranked.put_first(threads::renaming(corpus, best.sentence)?);
        return Some(best.sentence);
    }
    // The correction may rank first by itself.
    for other in ranked.candidates.iter().skip(1).take(LEADERS) {
        if threads::correction(corpus, other.sentence, &is_asked_for) == Some(best.sentence) {
            return Some(other.sentence);
        }
    }
    let later = threads::correction(corpus, best.sentence, &is_asked_for)
        .or_else(|| threads::later_changes(corpus, best.sentence).into_iter().find(is_on_the_question))?;
    ranked.put_first(later);
    Some(best.sentence)
}

/// A later message that may change the sentence's figure leaves it in doubt, and is quoted beside it.
fn possible_correction(ranked: &Ranked<'_>, sentence: usize) -> Option<Claim> {
    let is_asked_for = |figure: &_| ranked.measure.as_ref().is_none_or(|measure| measure.allows(figure));
    let later =
        &ranked.corpus.sentences[threads::possible_correction(ranked.corpus, sentence, &is_asked_for)?];
    ranked.corpus.sources[later.source].quote(later.range.clone()).map(Claim::quoted)
}

/// Where each file gives its own figure, a quote means nothing without the file's title.
fn name_the_files(claims: &mut [Claim], ranked: &Ranked<'_>) {
    for claim in claims.iter_mut().filter(|claim| claim.context.is_none()) {
        let quoted = claim.quotes.first().map(|quote| quote.source());
        let source = ranked.corpus.sources.iter().find(|source| Some(source.id()) == quoted);
        claim.context = source.map(|source| source.title().to_owned());
    }
}

fn tell_of(Dispute { conflict, notice }: Dispute, draft: &mut Draft) {
    if draft.summary.is_empty() {
        draft.summary = conflict.sides.iter().map(|side| Claim { note: None, ..side.clone() }).collect();
    }
    // A short answer and its sentence stay together. Without one, the disagreement is the answer.
    draft.summary.insert(if draft.answer.is_some() { draft.summary.len() } else { 0 }, notice);
    draft.conflicts.push(conflict);
}
