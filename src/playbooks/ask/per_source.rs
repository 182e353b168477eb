//! The table of what each source says, with a column for each question.

use rayon::prelude::*;
use serde_json::json;

use super::draft::Draft;
use super::inquiry::Inquiry;
use super::multipart::within;
use super::plan::Plan;
use super::{single, summary};
use crate::answer::digest;
use crate::domain::{Block, Cell, Claim, Phrases, Section, SectionKind, fill};
use crate::playbooks::file_name;
use crate::retrieve::Question;

/// About how much text a cell holds.
const CELL_BYTES: usize = 450;

/// What one source says to one question.
#[derive(Default)]
struct Said {
    claims: Vec<Claim>,
    answers: bool,
}

/// Each question is put to each source alone, so that a source's rank among the others does not matter.
pub fn draft(inquiry: &Inquiry<'_>, plan: &Plan) -> Draft {
    let (phrases, sources) = (Phrases::of(plan.lang), &inquiry.corpus.sources);
    let questions: Vec<&Question> = std::iter::once(&plan.question).chain(&plan.columns).collect();
    let strategy = inquiry.strategy.for_each_source();
    let ask_all = |source: usize| {
        let alone = Inquiry { strategy: &strategy, ..inquiry.within(source) };
        (source, questions.iter().map(|question| said(&alone, plan, question)).collect::<Vec<_>>())
    };
    let mut rows: Vec<(usize, Vec<Said>)> = (0..sources.len()).into_par_iter().map(ask_all).collect();
    let answers = |cells: &[Said]| cells.iter().any(|cell| cell.answers);
    rows.sort_by_key(|(source, cells)| {
        (!answers(cells), cells.iter().all(|cell| cell.claims.is_empty()), sources[*source].uri())
    });
    let answering = rows.iter().filter(|(_, cells)| answers(cells)).count();

    let is_dated = sources.iter().any(|source| source.document().published.is_some());
    let mut section = Section::new(SectionKind::PerSource, &phrases.per_source);
    let mut table = Vec::new();
    for (source, cells) in rows {
        let (source, document) = (&sources[source], sources[source].document());
        let mut name = source.title().to_owned();
        // Contracts made from one template all have its title.
        if sources.iter().filter(|other| other.title() == name).count() > 1 {
            name = format!("{name}, {}", file_name(source.uri()));
        }
        name.extend(document.author.iter().map(|author| format!(" ({author})")));
        let mut row = vec![Cell::Text(name)];
        row.extend(is_dated.then(|| Cell::Text(document.published.clone().unwrap_or_default())));
        for Said { claims, .. } in cells {
            row.push(if claims.is_empty() {
                Cell::Text(phrases.says_nothing.clone())
            } else {
                Cell::Claims(section.add(claims))
            });
        }
        table.push(row);
    }
    let mut head = vec![phrases.source.clone()];
    head.extend(is_dated.then(|| phrases.date.clone()));
    match questions[..] {
        [_] => head.push(phrases.what_it_says.clone()),
        _ => head.extend(questions.iter().map(|question| question.text.clone())),
    }
    section.blocks.push(Block::Table { head, rows: table });
    let text = fill(&phrases.answered_by, &[("n", &answering), ("all", &sources.len())]);
    let count =
        Claim::computed(text, "count of rows", json!({"answering": answering, "sources": sources.len()}));
    let summary = if section.claims.is_empty() { Vec::new() } else { vec![count] };
    Draft {
        summary,
        sections: if sources.is_empty() { Vec::new() } else { vec![section] },
        ..Draft::default()
    }
}

fn said(alone: &Inquiry<'_>, plan: &Plan, question: &Question) -> Said {
    if alone.corpus.sources.is_empty() {
        return Said::default();
    } else if summary::subject(question).is_some_and(|subject| subject.is_empty()) {
        let claims = digest::digest(&alone.corpus, 0, CELL_BYTES);
        return Said { answers: !claims.is_empty(), claims };
    }
    let mut draft = single::draft(alone, &plan.for_part(question.clone()), CELL_BYTES);
    if !draft.summary.is_empty() {
        let short = draft.answer.map(|short| Claim { is_answer: true, ..short });
        if short.is_some() {
            draft.summary.truncate(alone.strategy.synthesis.per_source_claims);
        }
        return Said {
            claims: short.into_iter().chain(within(draft.summary, CELL_BYTES)).collect(),
            answers: true,
        };
    }
    let Some(closest) = draft.closest.into_iter().next() else { return Said::default() };
    let caution = Phrases::of(plan.lang).closest_one.clone();
    Said {
        claims: vec![Claim::computed(caution, "no passage was sure to answer", json!({})), closest],
        answers: false,
    }
}
