//! Finds syndicated copies, so that one text counts once.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Corpus;
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// For each source, the one that it is a copy of, or itself.
///
/// Two sources are one text if they have the same DOI, or if the shorter shares at least `share` of
/// its words with the other in whole sentences. The original is the older, or else the first.
pub fn originals(corpus: &Corpus, share: f32) -> Vec<usize> {
    let document = |source: usize| corpus.sources[source].document();
    let mut order: Vec<usize> = (0..corpus.sources.len()).collect();
    // Between equals, plain text is taken for the copy, since it has lost its headings and lists.
    order.sort_by_key(|source| {
        let document = document(*source);
        (document.published.is_none(), &document.published, document.format == crate::domain::Format::Text)
    });
    let mut originals: Vec<usize> = (0..order.len()).collect();
    let mut holders = HashMap::<u64, Vec<usize>>::new();
    let mut dois = HashMap::<&str, usize>::new();
    let mut sizes = vec![0; order.len()];
    for source in order {
        let prints = fingerprints(corpus, source);
        sizes[source] = prints.values().sum();
        let mut shared = HashMap::<usize, usize>::new();
        for (print, words) in &prints {
            for other in holders.get(print).into_iter().flatten() {
                *shared.entry(*other).or_default() += words;
            }
        }
        let alike = shared
            .into_iter()
            .filter(|(other, words)| *words as f32 >= share * sizes[source].min(sizes[*other]) as f32);
        let by_text =
            alike.map(|(other, words)| (words, std::cmp::Reverse(other))).max().map(|(_, other)| other.0);
        let by_doi = document(source)
            .doi
            .as_deref()
            .map(|doi| *dois.entry(doi).or_insert(source))
            .filter(|other| *other != source);
        match by_text.or(by_doi) {
            Some(other) => originals[source] = originals[other],
            None => {
                for print in prints.keys() {
                    holders.entry(*print).or_default().push(source);
                }
            }
        }
    }
    originals
}

/// The words of a text that carry its meaning.
pub struct Terms(HashSet<String>);

impl Terms {
    pub fn of(text: &str, lang: Lang) -> Self {
        let mut lowered = Vec::new();
        words::units(text, |unit| lowered.push(words::lower(unit)));
        let content = lowered.iter().filter(|word| !Lexicon::of(lang).stop.has(word));
        Self(content.map(|word| words::term(word, lang)).collect())
    }

    /// The share that the two have in common, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        2.0 * self.0.intersection(&other.0).count() as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

/// Each sentence's hash, ignoring case and punctuation, with its number of words.
fn fingerprints(corpus: &Corpus, source: usize) -> HashMap<u64, usize> {
    let print = |sentence: &super::corpus::Sentence| {
        let mut hasher = DefaultHasher::new();
        for word in corpus.words(&sentence.words) {
            word.lower.hash(&mut hasher);
        }
        (hasher.finish(), sentence.words.len())
    };
    corpus.sentences[corpus.texts[source].sentences.clone()].iter().map(print).collect()
}

#[cfg(test)]
mod tests {
    use super::super::corpus::tests::corpus;
    use super::*;

    #[test]
    fn a_reprint_with_its_own_trimmings_is_a_copy_and_a_shared_fact_is_not() {
        let story = "The bridge is 1,149 m long. It was opened by the queen in the spring of 1987. Tolls ended ten years later.";
        let (reprint, other) = (
            format!("From the wires.\n{story}\nSubscribe today."),
            "The bridge is 1,149 m long. Cyclists have a lane of their own on its south side.",
        );
        assert_eq!(originals(&corpus(&[story, other, &reprint]), 0.7), [0, 1, 0]);
    }
}
