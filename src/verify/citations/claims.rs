//! Cuts a paragraph or a table's row into claims, and gives each its citations.

use std::ops::Range;

use super::marks::{Citation, Marked};
use super::{Citing, NoClaim, Reference};
use crate::domain::{CELL_SEPARATOR, Lang};
use crate::text::sentences::{self, Ending};
use crate::text::words;

const MOST_LABEL_WORDS: usize = 4;
/// A cell with so many words is a statement by itself.
const STATEMENT_WORDS: usize = 6;

#[derive(Default)]
pub struct Paragraph {
    pub claims: Vec<Citing>,
    pub passed_over: Vec<NoClaim>,
    /// What it cites, if it has no words of its own.
    pub loose: Vec<Reference>,
}

pub fn tidy(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.trim_start_matches([',', ' ']).replace(" .", ".").replace(" ,", ",").replace("。。", "。")
}

fn claim(text: &str) -> Citing {
    Citing { text: tidy(text), cites: Vec::new(), lost_its_link: false, label: None }
}

fn cite(claim: &mut Citing, citation: &Citation) {
    claim.lost_its_link |= citation.references.is_empty();
    for reference in &citation.references {
        if claim.cites.iter().all(|own| own.url != reference.url) {
            claim.cites.push(reference.clone());
        }
    }
}

fn is_cited(claim: &Citing) -> bool {
    !claim.cites.is_empty() || claim.lost_its_link
}

pub fn of_paragraph(marked: &Marked, lang: Lang) -> Paragraph {
    let text = &marked.text;
    // A lead-in such as "Key point:" is the writer's own heading. With a figure in it, it is a part of the claim.
    let label = text.split_once(": ").filter(|(label, rest)| {
        words::split(label).count() <= MOST_LABEL_WORDS
            && !label.contains(|c: char| c.is_numeric() || c == '.')
            && rest.starts_with(char::is_uppercase)
            && words::split(rest).count() > 2
    });
    let start = label.map_or(0, |(label, _)| label.len() + 2);
    let mut ranges: Vec<Range<usize>> = sentences::split(&text[start..], lang)
        .into_iter()
        .map(|range| start + range.start..start + range.end)
        .collect();
    ranges.retain(|range| text[range.clone()].contains(char::is_alphanumeric));
    let mut all: Vec<Citing> = ranges
        .iter()
        .map(|range| Citing { label: label.map(|(label, _)| tidy(label)), ..claim(&text[range.clone()]) })
        .collect();
    let mut paragraph = Paragraph::default();
    for citation in &marked.citations {
        // A mark after the full stop belongs to the sentence before it.
        let place = ranges.partition_point(|range| range.start < citation.at).saturating_sub(1);
        match all.get_mut(place) {
            Some(claim) => cite(claim, citation),
            None => paragraph.loose.extend(citation.references.iter().cloned()),
        }
    }
    for claim in all {
        let words = words::split(&claim.text).count();
        if sentences::ending(&claim.text) == Ending::Question && !is_cited(&claim) {
            paragraph.passed_over.push(NoClaim::Question);
        } else if words > 2
            || claim.text.contains(words::is_ideograph)
            || (is_cited(&claim) && (words > 1 || claim.text.contains(char::is_numeric)))
        {
            paragraph.claims.push(claim);
        } else {
            paragraph.passed_over.push(NoClaim::Fragment);
            // "Reuters", linked, is a citation of the sentence before it.
            match paragraph.claims.last_mut() {
                Some(last) => last.cites.extend(claim.cites),
                None => paragraph.loose.extend(claim.cites),
            }
        }
    }
    // A citation at the paragraph's end covers whatever has none of its own.
    if let Some((last, before)) = paragraph.claims.split_last_mut() {
        for claim in before.iter_mut().filter(|claim| !is_cited(claim)) {
            (claim.cites, claim.lost_its_link) = (last.cites.clone(), last.lost_its_link);
        }
    }
    paragraph
}

/// Each cell is a claim about its row and column. One with no citation of its own has those of its row.
pub fn of_row(marked: &Marked, head: &str) -> Paragraph {
    let heads: Vec<&str> = head.split(CELL_SEPARATOR).collect();
    let cells: Vec<&str> = marked.text.split(CELL_SEPARATOR.trim_end()).collect();
    let label = tidy(cells[0]);
    let mut whole = claim("");
    for citation in &marked.citations {
        cite(&mut whole, citation);
    }
    let mut paragraph = Paragraph::default();
    let mut start = 0;
    let has_words = |cell: &&str| cell.contains(char::is_alphanumeric);
    for (column, cell) in cells.iter().enumerate() {
        let range = start..=start + cell.len();
        start += cell.len() + CELL_SEPARATOR.trim_end().len();
        let is_statement = words::split(cell).count() >= STATEMENT_WORDS;
        let is_label = column == 0 && !is_statement && cells[1..].iter().any(has_words);
        if is_label || !has_words(cell) {
            continue;
        }
        let mut own = if is_statement || column == 0 {
            Citing { label: (column > 0).then(|| label.clone()), ..claim(cell) }
        } else {
            match heads.get(column).filter(|head| has_words(head)) {
                Some(head) => claim(&format!("{label}, {head}: {cell}")),
                None => claim(&format!("{label}: {cell}")),
            }
        };
        for citation in marked.citations.iter().filter(|citation| range.contains(&citation.at)) {
            cite(&mut own, citation);
        }
        if !is_cited(&own) {
            (own.cites, own.lost_its_link) = (whole.cites.clone(), whole.lost_its_link);
        }
        paragraph.claims.push(own);
    }
    paragraph
}
