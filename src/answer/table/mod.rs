//! Answers from a table: one cell, or a figure that is computed from several.

mod cell;
mod computed;
mod grid;

use self::grid::Grid;
use super::list;
use crate::config::{Answering, QuestionKind};
use crate::domain::{Claim, Phrases};
use crate::retrieve::Ranked;
use crate::text::Scorer;

pub struct TableAnswer {
    /// The short answer. It is `None` if the row is known but the column is in doubt.
    pub answer: Option<Claim>,
    /// The rows that it rests on.
    pub rows: Vec<Claim>,
}

pub fn answer(
    ranked: &Ranked<'_>,
    model: Option<&dyn Scorer>,
    phrases: &Phrases,
    rules: &Answering,
) -> Option<TableAnswer> {
    if !matches!(ranked.question.kind, QuestionKind::Fact | QuestionKind::Topic | QuestionKind::Comparison) {
        return None;
    }
    let grids = Grid::all(ranked);
    let stated = cell::by_words(ranked, &grids, rules);
    // A table that has the total or the change itself is quoted, and nothing is computed.
    if stated.as_ref().is_none_or(|stated| !stated.is_all_that_is_asked)
        && let Some(computed) = computed::answer(ranked, &grids, phrases)
    {
        return Some(computed);
    }
    match stated {
        // One cell cannot be the whole of a list.
        _ if list::asks_for_several(ranked.question)
            && !stated.as_ref().is_some_and(|stated| stated.is_named()) =>
        {
            None
        }
        Some(stated) => stated.answer(ranked),
        None => cell::by_meaning(ranked, &grids, model?, rules)?.answer(ranked),
    }
}
