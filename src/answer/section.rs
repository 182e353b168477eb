//! Where a heading asks the very question, as in a list of frequent ones, the answer is the text under it.

use std::ops::Range;

use crate::config::QuestionKind;
use crate::retrieve::Ranked;

/// The heading must be that of one of so many passages.
const BEST_PASSAGES: usize = 8;
/// The share of the question that the heading must have, and of the heading that the question must have.
const OF_THE_QUESTION: f32 = 0.6;
const OF_THE_HEADING: f32 = 0.7;
/// With the title and the headings above it, it must have this much.
const WITH_ITS_CONTEXT: f32 = 0.75;

/// The passages of the section whose heading asks the question, from its start.
pub fn asked_by_heading(ranked: &Ranked<'_>) -> Option<Range<usize>> {
    let corpus = ranked.corpus;
    let heading_of =
        |passage: usize| corpus.sentences[corpus.passages[passage].sentences.clone()].first()?.heading;
    let asks_it =
        |passage: &usize| heading_of(*passage).is_some_and(|heading| asks(ranked, *passage, heading));
    let best = ranked.passages.iter().take(BEST_PASSAGES).map(|scored| scored.passage).find(asks_it)?;
    let within = &corpus.texts[corpus.passages[best].source].passages;
    let is_under_it = |passage: &usize| heading_of(*passage) == heading_of(best);
    let start = (within.start..=best).rev().take_while(is_under_it).last()?;
    let end = (best..within.end).take_while(is_under_it).last()?;
    Some(start..end + 1)
}

fn asks(ranked: &Ranked<'_>, passage: usize, heading: usize) -> bool {
    let corpus = ranked.corpus;
    let entry = &ranked.corpus.passages[passage];
    let is_a_question = corpus.label_text(entry.source, heading).trim_end_matches([' ', '¶']).ends_with('?');
    let ids = &corpus.labels[heading].words;
    // A section's number is no part of what it asks.
    let telling: Vec<_> = corpus
        .words(ids)
        .zip(ids)
        .filter(|(word, _)| !word.stop && word.lower.starts_with(char::is_alphabetic))
        .collect();
    let asked = telling.iter().filter(|(_, id)| ranked.found(&[**id]).any() != 0).count();
    let names_a_task = ranked.question.kind == QuestionKind::HowTo && asked > 1 && asked == telling.len();
    (is_a_question || names_a_task)
        && asked as f32 >= OF_THE_HEADING * telling.len() as f32
        && ranked.coverage(&[(ranked.found(ids), 1.0)]) >= OF_THE_QUESTION
        && ranked.coverage(&[(ranked.found(&entry.context), 1.0)]) >= WITH_ITS_CONTEXT
}
