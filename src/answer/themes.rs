//! A summary of many documents: those on one subject are grouped, and each speaks for itself.

use std::collections::BTreeMap;

use super::digest;
use crate::domain::{Claim, shorten};
use crate::retrieve::Corpus;
use crate::text::lexicon::Lexicon;

/// A document joins a theme if its mean cosine with the theme's documents is at least this.
const ALIKE: f32 = 0.12;
/// A document is known by so many of its terms.
const TERMS: usize = 60;
const NAME_WORDS: usize = 3;
const MAX_DOCUMENTS: usize = 40;
const MAX_THEMES: usize = 10;
/// The summary's size in bytes, divided among the documents. Each still gets at least one sentence.
const ROOM: usize = 2_400;

/// Terms and their weights, as a vector of length 1.
type Profile<'a> = BTreeMap<&'a str, f32>;

/// Each claim has its theme for its group and its document's title for its context. The documents that share a subject
/// with no other come last, under `others`.
pub fn themes(corpus: &Corpus, sources: &[usize], others: &str) -> Vec<Claim> {
    let profiles = profiles(corpus, sources);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (place, profile) in profiles.iter().enumerate() {
        let likeness = |group: &Vec<usize>| {
            group.iter().map(|other| cosine(profile, &profiles[*other])).sum::<f32>() / group.len() as f32
        };
        let alike = groups.iter_mut().filter(|group| likeness(group) >= ALIKE);
        match alike.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(group) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let shared = groups.iter().take(MAX_THEMES).take_while(|group| group.len() > 1).count();
    let rest = groups.split_off(shared).concat();
    let mut named: Vec<(Option<String>, Vec<usize>)> =
        groups.into_iter().map(|group| (Some(name(corpus, &group, &profiles)), group)).collect();
    named.push(((shared > 0).then(|| others.to_owned()), rest));

    let shown = sources.len().min(MAX_DOCUMENTS);
    let mut claims = Vec::new();
    for (theme, group) in named {
        for place in group.iter().take((group.len() * shown).div_ceil(sources.len())) {
            let title = shorten(corpus.sources[sources[*place]].title(), 80);
            for claim in digest::digest(corpus, sources[*place], ROOM / shown) {
                // With no theme to stand under, each document is a heading itself.
                claims.push(match &theme {
                    Some(theme) => {
                        Claim { group: Some(theme.clone()), context: Some(title.clone()), ..claim }
                    }
                    None => Claim { group: Some(title.clone()), ..claim },
                });
            }
        }
    }
    claims
}

fn profiles<'a>(corpus: &'a Corpus, sources: &[usize]) -> Vec<Profile<'a>> {
    let mut holding: BTreeMap<&str, f32> = BTreeMap::new();
    let mut all: Vec<Profile<'a>> = Vec::new();
    for text in sources.iter().map(|source| &corpus.texts[*source]) {
        let light = &Lexicon::of(text.lang).light;
        let ids = corpus.sentences[text.sentences.clone()].iter().map(|sentence| &sentence.words);
        let mut counts = Profile::new();
        for word in ids.chain([&text.title, &text.title]).flat_map(|ids| corpus.words(ids)) {
            if !word.stop
                && !light.has(&word.lower)
                && word.lower.len() > 2
                && word.lower.starts_with(char::is_alphabetic)
            {
                *counts.entry(&word.term).or_default() += 1.0;
            }
        }
        for term in counts.keys() {
            *holding.entry(term).or_default() += 1.0;
        }
        all.push(counts);
    }
    let weighed = |counts: Profile<'a>| {
        let rarity = |term: &str| (1.0 + sources.len() as f32 / holding[term]).ln();
        let mut weights: Vec<(&str, f32)> =
            counts.into_iter().map(|(term, count)| (term, count * rarity(term))).collect();
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(TERMS);
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        weights.into_iter().map(|(term, weight)| (term, weight / length)).collect()
    };
    all.into_iter().map(weighed).collect()
}

fn cosine(a: &Profile<'_>, b: &Profile<'_>) -> f32 {
    a.iter().filter_map(|(term, weight)| Some(weight * b.get(term)?)).sum()
}

/// The weightiest words that the group's documents share.
fn name(corpus: &Corpus, group: &[usize], profiles: &[Profile<'_>]) -> String {
    let mut shared: BTreeMap<&str, Vec<f32>> = BTreeMap::new();
    for (term, weight) in group.iter().flat_map(|place| &profiles[*place]) {
        shared.entry(term).or_default().push(*weight);
    }
    let mut terms: Vec<(&str, f32)> = shared
        .into_iter()
        .map(|(term, weights)| (term, weights.iter().sum::<f32>() * (weights.len() - 1) as f32))
        .collect();
    terms.sort_by(|a, b| b.1.total_cmp(&a.1));
    let spelling = |term: &str| {
        let forms = corpus.vocabulary.words.iter().filter(|word| word.term == term);
        forms.min_by_key(|word| word.lower.len()).map(|word| word.lower.as_str())
    };
    let name =
        terms.iter().take(NAME_WORDS).filter_map(|(term, _)| spelling(term)).collect::<Vec<_>>().join(", ");
    crate::text::words::capitalised(&name)
}
