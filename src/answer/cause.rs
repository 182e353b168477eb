//! Finds the cause that a sentence names, and groups the sentences that name the same one.

use std::collections::BTreeSet;

use crate::retrieve::{Candidate, Ranked};
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// A cause's name has at most this many words.
const LONGEST_NAME: usize = 9;

/// One answer to a why-question, and the sentences that give it, the best first.
pub struct Explanation {
    /// The cause, as the first of those sentences words it.
    pub name: String,
    pub given_by: Vec<Candidate>,
    terms: BTreeSet<String>,
}

impl Ranked<'_> {
    /// The explanations in `pool`, in order of rank. Two are one if their causes share a telling word.
    pub fn explanations(&self, pool: &[Candidate]) -> Vec<Explanation> {
        let mut groups: Vec<Explanation> = Vec::new();
        for found in pool.iter().filter_map(|candidate| self.explanation(candidate)) {
            match groups.iter_mut().find(|group| !group.terms.is_disjoint(&found.terms)) {
                Some(group) => group.given_by.extend(found.given_by),
                None => groups.push(found),
            }
        }
        groups
    }

    fn explanation(&self, candidate: &Candidate) -> Option<Explanation> {
        let text = self.corpus.sentence(candidate);
        let lang = self.corpus.lang_of(candidate.sentence);
        let lexicon = Lexicon::of(lang);
        let asked = self.question.topic();
        let asked: Vec<String> = asked.iter().map(|word| words::term(word, lang)).collect();
        let is_break = |c: char| ",;:.()—".contains(c);
        let goes_on = |word: &&str| !lexicon.clause_breaks.has(&words::lower(word));
        let (cause, marker): (Vec<&str>, _) = match lexicon.cause_follows.places(text).first() {
            Some(marker) => {
                let clause = text[marker.end..].split(is_break).next()?;
                (clause.split_whitespace().take_while(goes_on).take(LONGEST_NAME).collect(), marker.clone())
            }
            None => {
                let marker = lexicon.cause_precedes.places(text).into_iter().next()?;
                let clause = text[..marker.start].rsplit(is_break).next()?.split_whitespace().rev();
                let mut cause: Vec<&str> = clause.take_while(goes_on).collect();
                cause.reverse();
                // After a number, as in "three causes", the marker is a noun.
                if cause.len() > LONGEST_NAME
                    || cause.iter().rev().take(2).any(|word| word.starts_with(char::is_numeric))
                {
                    return None;
                }
                (cause, marker)
            }
        };
        let terms = |text: &str| -> BTreeSet<String> {
            let lowered = words::lowered(text);
            let telling = lowered.filter(|word| !lexicon.stop.has(word) && !lexicon.light.has(word));
            telling.map(|word| words::term(&word, lang)).collect()
        };
        // It must be the cause of what was asked about, and not one that is denied or merely supposed.
        let is_of_it = self.found(&self.corpus.sentences[candidate.sentence].words).any() != 0;
        let mut before = words::split(&text[..marker.start]).map(|word| words::lower(&text[word]));
        let is_denied = before.any(|word| lexicon.negations.has(&word) || lexicon.suppositions.has(&word));
        let last = cause.iter().rposition(|word| !lexicon.stop.has(&words::lower(word)))?;
        // In "blamed the frost for the loss", the cause ends before "for". In "was blamed for", none follows.
        let name = cause[..=last].split(|word| *word == "for").next()?.join(" ");
        let terms: BTreeSet<String> = terms(&name).into_iter().filter(|term| !asked.contains(term)).collect();
        (is_of_it && !is_denied && !terms.is_empty()).then(|| Explanation {
            name,
            given_by: vec![*candidate],
            terms,
        })
    }
}
