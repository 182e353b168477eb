//! What a language model's opinion of a claim may change. Its word alone passes nothing: it must give the words that
//! back the claim, and those must be in the source.

use std::ops::Range;

use serde::Deserialize;

use super::statement::Statement;
use super::{Place, Support, verify};
use crate::config::Judging;
use crate::domain::{Judge, Lang, Verdict, shorten};
use crate::text::{language, words};

/// So much of the source is shown on each side of a sentence that bears on the claim.
const AROUND_BYTES: usize = 250;
/// Fewer words than this could be found in any source.
const LEAST_WORDS: usize = 3;

#[derive(Debug, Deserialize)]
pub struct Opinion {
    pub number: usize,
    #[serde(default)]
    pub words: Vec<String>,
    #[serde(default)]
    pub reason: String,
    pub verdict: String,
}

/// Whether a second opinion could change it. None can pass a slip that the rules found, or fail the source's own words.
pub fn is_open(first: &Support) -> bool {
    !first.passages.is_empty() && (first.verdict == Verdict::Supported || first.is_undecided())
}

/// The passages that the first verdict rests on, with what stands around them. `sources` are the texts that they are in.
pub fn excerpts(first: &Support, sources: &[&str]) -> Vec<String> {
    let mut places = first.passages.clone();
    places.sort_by_key(|place| (place.source, place.range.start));
    let mut wide: Vec<Place> = Vec::new();
    for Place { source, range } in places {
        let text = sources[source];
        let range = text.floor_char_boundary(range.start.saturating_sub(AROUND_BYTES))
            ..text.floor_char_boundary(range.end + AROUND_BYTES);
        match wide.last_mut() {
            Some(last) if last.source == source && range.start <= last.range.end => {
                last.range.end = range.end
            }
            _ => wide.push(Place { source, range }),
        }
    }
    wide.into_iter().map(|place| shorten(&sources[place.source][place.range], usize::MAX)).collect()
}

pub fn settle(claim: &str, first: Support, opinion: &Opinion, sources: &[&str], rules: &Judging) -> Support {
    let found: Option<Vec<Place>> = opinion.words.iter().map(|words| find(words, sources)).collect();
    let found = found.filter(|places| !places.is_empty());
    let decided = |verdict: Verdict, passages: Vec<Place>| {
        let reason = shorten(&opinion.reason, 160);
        let reason = if reason.is_empty() { "no reason was given".to_owned() } else { reason };
        Support {
            verdict,
            passages,
            reason,
            judge: Judge::LanguageModel,
            is_false: verdict == Verdict::Contradicted,
        }
    };
    match (opinion.verdict.as_str(), found) {
        ("supported", _) if first.verdict.holds() => first,
        ("supported", Some(places)) if bear_on(claim, &places, sources, rules) => {
            decided(Verdict::Supported, places)
        }
        ("contradicted", Some(places)) => decided(Verdict::Contradicted, places),
        ("contradicted" | "not_said", _) if first.verdict.holds() => {
            decided(Verdict::Unconfirmed, first.passages)
        }
        _ => first,
    }
}

/// Any sentence of the source can be copied, so the words must have the claim's figures and some of its wording.
fn bear_on(claim: &str, places: &[Place], sources: &[&str], rules: &Judging) -> bool {
    let words: Vec<&str> = places.iter().map(|place| &sources[place.source][place.range.clone()]).collect();
    let words = words.join("\n\n");
    let lang = language::detect(&words, Lang::EN);
    let (ours, theirs) = (Statement::new(claim, language::detect(claim, lang)), Statement::new(&words, lang));
    let is_related = ours.lang != theirs.lang || ours.share_in(&theirs) >= rules.least_wording;
    is_related && !verify(claim, &words, None, rules).is_false
}

/// Finds the `wanted` words in a source, whatever their case, spacing and punctuation.
fn find(wanted: &str, sources: &[&str]) -> Option<Place> {
    let spell = |text: &str, word: &Range<usize>| words::lower(&text[word.clone()]);
    let wanted: Vec<String> = words::split(wanted).map(|word| spell(wanted, &word)).collect();
    if wanted.len() < LEAST_WORDS && !wanted.iter().any(|word| word.starts_with(words::is_ideograph)) {
        return None;
    }
    sources.iter().enumerate().find_map(|(source, text)| {
        let all: Vec<Range<usize>> = words::split(text).collect();
        let run = all
            .windows(wanted.len())
            .find(|run| run.iter().zip(&wanted).all(|(word, own)| spell(text, word) == *own))?;
        Some(Place { source, range: run[0].start..run[run.len() - 1].end })
    })
}
