//! Repairs a slip of the keyboard against the sources' own words.

use std::collections::{BTreeSet, HashMap};

use super::corpus::Corpus;
use super::matching::matches;
use super::question::{Question, Respelling};
use crate::domain::FolderSearch;

/// A shorter word is one letter away from too many others.
const MIN_LETTERS: usize = 6;
const MAX_LETTERS: usize = 24;

/// Every spelling that is one slip away: a letter left out, added or wrong, or two swapped. The first letter is
/// seldom mistyped, and changing it mostly makes another word.
pub fn neighbours(word: &str) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    if !(MIN_LETTERS..=MAX_LETTERS).contains(&word.len())
        || !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    {
        return all;
    }
    for at in 1..=word.len() {
        let (before, rest) = word.split_at(at);
        let after = rest.get(1..).unwrap_or_default();
        all.insert(format!("{before}{after}"));
        if rest.len() > 1 {
            all.insert(format!("{before}{}{}{}", &rest[1..2], &rest[..1], &rest[2..]));
        }
        for letter in 'a'..='z' {
            all.insert(format!("{before}{letter}{rest}"));
            // In a short word, one wrong letter mostly makes another real word: "lease" and "least".
            if word.len() > MIN_LETTERS + 1 {
                all.insert(format!("{before}{letter}{after}"));
            }
        }
    }
    all.remove(word);
    all
}

/// For each word of the question that no source has in any form, the word that was most likely meant. That must
/// stand in a passage with another word of the question, if any other is found.
pub fn respellings(corpus: &Corpus, question: &Question, folder: &FolderSearch) -> Vec<Respelling> {
    let typed: Vec<&str> = question.words.iter().map(|word| word.text.as_str()).collect();
    let by_word = matches(corpus, &typed);
    let found = by_word.iter().fold(0, |found, matches| found | matches.exact);
    let mut respellings = Vec::new();
    for (bit, word) in question.words.iter().enumerate() {
        let is_known =
            found >> bit & 1 == 1 || folder.holding.get(&word.text).is_some_and(|count| *count > 0);
        // A name that is one letter off may well be somebody else's.
        if is_known
            || word.light
            || (word.exact && !word.text.contains('_') && word.text.len() <= MIN_LETTERS)
        {
            continue;
        }
        let near = neighbours(&word.text);
        let is_near: Vec<bool> =
            corpus.vocabulary.words.iter().map(|known| !known.stop && near.contains(&known.lower)).collect();
        if !is_near.contains(&true) {
            continue;
        }
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for passage in 0..corpus.passages.len() {
            if found == 0 || corpus.passage_words(passage).any(|id| by_word[id as usize].exact != 0) {
                for id in corpus.passage_words(passage).filter(|id| is_near[*id as usize]) {
                    *uses.entry(&corpus.vocabulary.words[id as usize].lower).or_default() += 1;
                }
            }
        }
        if let Some((meant, _)) = uses.into_iter().max_by_key(|(meant, count)| (*count, *meant)) {
            respellings.push(Respelling { typed: word.text.clone(), meant: meant.to_owned() });
        }
    }
    respellings
}

#[test]
fn a_slip_is_repaired_and_another_real_word_is_not() {
    let corpus = super::corpus::tests::corpus(&[
        "The deposit is at least two months of rent.",
        "The garage is painted.",
    ]);
    let repaired = |text: &str| -> Vec<String> {
        let found = respellings(&corpus, &Question::new(text, None, 2026), &FolderSearch::default());
        found.into_iter().map(|respelling| respelling.meant).collect()
    };
    assert_eq!(repaired("How many months is the depsoit?"), ["deposit"]);
    assert_eq!(repaired("deposti"), ["deposit"]);
    assert!(repaired("What deposit does the lease ask?").is_empty());
    assert!(repaired("Is the garbage part of the rent?").is_empty());
}
