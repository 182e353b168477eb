//! For a why-question, the table of rival explanations and of who gives each.

use std::collections::HashSet;

use super::disputes::AnswerContext;
use crate::answer::Picker;
use crate::domain::{Block, Cell, Section, SectionKind};
use crate::retrieve::Candidate;

const MOST_EXPLANATIONS: usize = 6;
const QUOTES_EACH: usize = 2;

/// `None` unless there are two explanations, from more than one source. A row whose sentences
/// `picker` has taken already points to the summary.
pub fn table(witnesses: &AnswerContext<'_>, pool: &[Candidate], picker: &mut Picker<'_>) -> Option<Section> {
    let mut found = witnesses.ranked.explanations(pool);
    found.truncate(MOST_EXPLANATIONS);
    let all: Vec<Candidate> = found.iter().flat_map(|explanation| explanation.given_by.clone()).collect();
    // If one source gives all the reasons, they are a list of causes and not rival explanations.
    let gives_all = |voice: &Candidate| {
        let is_its_own = |other: &Candidate| witnesses.voices[other.source] == witnesses.voices[voice.source];
        found.iter().all(|explanation| explanation.given_by.iter().any(is_its_own))
    };
    let is_unanimous =
        found.iter().any(|explanation| witnesses.count(&explanation.given_by) == witnesses.count(&all));
    if found.len() < 2 || is_unanimous || all.iter().any(gives_all) {
        return None;
    }
    let phrases = witnesses.phrases;
    let mut section = Section::new(SectionKind::Finding, &phrases.answers.explanations);
    let rows = found.into_iter().map(|explanation| {
        let mut heard = HashSet::new();
        let voices: Vec<&Candidate> =
            explanation.given_by.iter().filter(|voice| heard.insert(voice.source)).collect();
        let mut tally = witnesses.counted(&explanation.given_by);
        tally.text = format!("“{}” ({})", explanation.name, tally.text);
        tally.quotes = voices.iter().filter_map(|voice| witnesses.corpus.quote(voice)).collect();
        let quotes: Vec<_> = voices.iter().filter_map(|voice| picker.take(voice)).take(QUOTES_EACH).collect();
        let counted = Cell::Claims(section.add([tally]));
        vec![
            counted,
            if quotes.is_empty() {
                Cell::Text(format!("↑ {}", phrases.summary))
            } else {
                Cell::Claims(section.add(quotes))
            },
        ]
    });
    let rows = rows.collect();
    let head = [&phrases.answers.explanation, &phrases.what_it_says].map(String::clone).into();
    section.blocks.push(Block::Table { head, rows });
    Some(section)
}
