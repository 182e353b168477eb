//! Words and phrases that show which angle a sentence takes.

use crate::domain::Lang;
use crate::retrieve::corpus::Word;
use crate::retrieve::{Candidate, Corpus};
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// How many words may come between those of a statement such as "raise risk".
const GAP: usize = 3;
/// How far back a negation reaches.
const NEGATION_REACH: usize = 6;
/// A cue word also matches itself with an ending of up to this many bytes.
const ENDING: usize = 3;

pub struct Cues {
    phrases: Vec<Vec<String>>,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Markers,
    Statements,
    Subject,
}

impl Cues {
    /// Set phrases, matched by their spelling: a stem would take "update" for "updated".
    pub fn markers(phrases: &[String]) -> Self {
        Self {
            phrases: phrases.iter().map(|phrase| split(phrase, words::lower)).collect(),
            manner: Manner::Markers,
        }
    }

    /// Phrases that may have words in between, and that a negation or an "if" voids.
    pub fn statements(phrases: &[String]) -> Self {
        Self { manner: Manner::Statements, ..Self::markers(phrases) }
    }

    /// Any form of `subject`, or a synonym of it.
    pub fn subject(subject: &str, lang: Lang) -> Self {
        let terms = |text: &str| split(text, |word| words::term(&words::lower(word), lang));
        let own = terms(subject);
        let groups = Lexicon::of(lang)
            .synonyms
            .lines()
            .map(terms)
            .filter(|group| own.len() == 1 && group.contains(&own[0]));
        let mut phrases: Vec<_> = groups.flatten().map(|term| vec![term]).collect();
        phrases.push(own);
        Self { phrases, manner: Manner::Subject }
    }

    /// How many of the cues the candidate's sentence has.
    pub fn count(&self, corpus: &Corpus, candidate: &Candidate) -> usize {
        let sentence: Vec<&Word> = corpus.words(&corpus.sentences[candidate.sentence].words).collect();
        let lexicon = Lexicon::of(corpus.lang_of(candidate.sentence));
        let is_void = |start: usize, end: usize| {
            let negated = sentence[start.saturating_sub(NEGATION_REACH)..end]
                .iter()
                .any(|word| lexicon.negations.has(&word.lower));
            self.manner == Manner::Statements
                && (negated || sentence[..start].iter().any(|word| lexicon.suppositions.has(&word.lower)))
        };
        let has = |phrase: &&Vec<String>| {
            (0..sentence.len())
                .any(|start| self.end_of(phrase, &sentence, start).is_some_and(|end| !is_void(start, end)))
        };
        self.phrases.iter().filter(has).count()
    }

    /// Whether one of the cues is in the title or a heading above the candidate, which then need not repeat it.
    pub fn head(&self, corpus: &Corpus, candidate: &Candidate) -> bool {
        let passage = &corpus.passages[corpus.sentences[candidate.sentence].passage];
        let heading: Vec<&Word> = corpus.words(&passage.context).collect();
        self.phrases
            .iter()
            .any(|phrase| (0..heading.len()).any(|start| self.end_of(phrase, &heading, start).is_some()))
    }

    /// Whether the candidate's sentence opens with one of the cues, and so is likely about it.
    pub fn open(&self, corpus: &Corpus, candidate: &Candidate) -> bool {
        let sentence: Vec<&Word> = corpus.words(&corpus.sentences[candidate.sentence].words).collect();
        let first = sentence.iter().position(|word| !word.stop);
        first.is_some_and(|first| {
            self.phrases.iter().any(|phrase| self.end_of(phrase, &sentence, first).is_some())
        })
    }

    /// Where `phrase` ends, if it begins at `start`.
    fn end_of(&self, phrase: &[String], sentence: &[&Word], start: usize) -> Option<usize> {
        let is = |word: &Word, cue: &str| match self.manner {
            Manner::Subject => word.term == cue,
            _ => word
                .lower
                .strip_prefix(cue)
                .is_some_and(|rest| rest.len() <= if cue.len() > ENDING { ENDING } else { 0 }),
        };
        let (first, rest) = phrase.split_first()?;
        if !is(sentence[start], first) {
            return None;
        }
        let reach = if self.manner == Manner::Statements { GAP + 1 } else { 1 };
        rest.iter().try_fold(start + 1, |at, cue| {
            sentence[at..].iter().take(reach).position(|word| is(word, cue)).map(|gap| at + gap + 1)
        })
    }
}

fn split(phrase: &str, form: impl Fn(&str) -> String) -> Vec<String> {
    let mut forms = Vec::new();
    words::units(phrase, |unit| forms.push(form(unit)));
    forms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::retrieve::corpus::tests::corpus;

    #[test]
    fn a_phrase_may_have_gaps_and_a_negation_voids_it() {
        let corpus =
            corpus(&["Tea raised the overall risk. Tea does not raise the risk. The risk was raised."]);
        let cues = Cues::statements(&["raise risk".to_owned()]);
        let count = |sentence| cues.count(&corpus, &Candidate::new(sentence, 0));
        assert_eq!([0, 1, 2].map(count), [1, 0, 0]);
    }
}
