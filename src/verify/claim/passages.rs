//! Cuts a source into sentences, and chooses those that bear on a claim.

use std::ops::Range;

use super::super::statement::Statement;
use super::Cited;
use crate::config::Judging;
use crate::domain::Lang;
use crate::text::sentences;

/// Longer runs without a full stop are cut, so that two always fit in a premise.
const LONGEST_PASSAGE: usize = 400;
/// A sentence of this many bytes must match twice as well as a very short one.
const LENGTH_PENALTY: f32 = 1_000.;
const STOPS: [char; 2] = ['.', '。'];

pub struct Passage<'a> {
    pub range: Range<usize>,
    pub statement: Statement<'a>,
    /// Whether it is the start of a sentence, and whether its end.
    opens: bool,
    closes: bool,
}

pub fn read(text: &str, lang: Lang) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    for block in blocks(text) {
        for sentence in sentences::split(&text[block.clone()], lang) {
            let (first, end) = (block.start + sentence.start, block.start + sentence.end);
            let mut start = first;
            while start < end {
                let piece = first_piece(&text[start..end]);
                let range = start..start + piece.len();
                let (opens, closes) = (start == first, range.end == end);
                start = end - text[range.end..end].trim_start().len();
                passages.push(Passage { range, statement: Statement::new(piece, lang), opens, closes });
            }
        }
    }
    passages
}

/// Lines, joined where one goes on in lower case, as wrapped text does.
fn blocks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let breaks = text
        .match_indices('\n')
        .map(|(at, _)| at + 1)
        .filter(|&at| !text[at..].starts_with(char::is_lowercase));
    breaks.chain([text.len()]).scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}

fn first_piece(sentence: &str) -> &str {
    if sentence.len() <= LONGEST_PASSAGE {
        return sentence;
    }
    let most = &sentence[..sentence.floor_char_boundary(LONGEST_PASSAGE)];
    let cut =
        ["; ", ", ", " "].into_iter().find_map(|mark| most.rfind(mark).filter(|&at| at > most.len() / 2));
    cut.map_or(most, |at| &most[..=at]).trim_end()
}

/// Where the claim stands in the source as one or more whole sentences. A part of a sentence will not
/// do, for the rest may deny it.
pub fn verbatim(source: &Cited, claim: &str) -> Option<Range<usize>> {
    let claim = claim.trim().trim_end_matches(STOPS);
    claim.contains(char::is_alphanumeric).then_some(())?;
    source.sentences.iter().filter(|first| first.opens).find_map(|first| {
        let end = source.text.len() - after(&source.text[first.range.start..], claim)?.len();
        let last =
            source.sentences.get(source.sentences.partition_point(|passage| passage.range.end < end))?;
        let whole = last.closes && source.text[end..last.range.end].trim_end_matches(STOPS).is_empty();
        whole.then_some(first.range.start..last.range.end)
    })
}

/// What follows `opening` at the start of `text`, whatever the spacing and the style of quote marks.
fn after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let plain = |c| match c {
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        _ => c,
    };
    opening.split_whitespace().enumerate().try_fold(text, |rest, (place, word)| {
        let mut chars =
            if place == 0 { rest } else { rest.strip_prefix(char::is_whitespace)?.trim_start() }.chars();
        word.chars().all(|c| chars.next().map(plain) == Some(plain(c))).then_some(chars.as_str())
    })
}

/// The few sentences that together hold most of the claim's rare words and its figures, best first.
pub fn choose<'s, 'a>(
    sentences: &'s [Passage<'a>],
    claim: &Statement,
    rules: &Judging,
) -> Vec<&'s Passage<'a>> {
    let figures: Vec<_> = claim
        .quantities
        .iter()
        .flat_map(|figure| figure.parts().map_or_else(|| vec![figure.clone()], Vec::from))
        .collect();
    let held = |passage: &Passage| -> Vec<usize> {
        let found = &passage.statement;
        let words = claim.words.iter().map(|word| found.has(word));
        let figures = figures.iter().map(|figure| found.quantities.iter().any(|stated| stated.backs(figure)));
        words.chain(figures).enumerate().filter_map(|(item, held)| held.then_some(item)).collect()
    };
    let mut candidates: Vec<_> = sentences
        .iter()
        .map(|passage| (passage, held(passage)))
        .filter(|(_, items)| !items.is_empty())
        .collect();
    let mut holders = vec![0_f32; claim.words.len() + figures.len()];
    candidates.iter().flat_map(|(_, items)| items).for_each(|&item| holders[item] += 1.);
    let mut weights: Vec<f32> =
        holders.iter().map(|holders| (sentences.len() as f32 / holders.max(1.)).ln_1p()).collect();
    let (mut chosen, mut room) = (Vec::new(), rules.premise_bytes);
    while chosen.len() < rules.passages {
        candidates.retain(|(passage, _)| passage.range.len() <= room);
        let gain = |(passage, items): &(&Passage, Vec<usize>)| {
            items.iter().map(|&item| weights[item]).sum::<f32>()
                / (1. + passage.range.len() as f32 / LENGTH_PENALTY)
        };
        let Some((best, _)) =
            candidates.iter().map(gain).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        let (passage, items) = candidates.remove(best);
        items.iter().for_each(|&item| weights[item] *= rules.repeated_word);
        room -= passage.range.len();
        chosen.push(passage);
    }
    chosen
}

/// The passages in the source's order, on one line.
pub fn premise(chosen: &[&Passage]) -> String {
    let mut ordered = chosen.to_vec();
    ordered.sort_by_key(|passage| passage.range.start);
    ordered.iter().flat_map(|passage| passage.statement.text.split_whitespace()).collect::<Vec<_>>().join(" ")
}
