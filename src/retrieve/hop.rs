//! The second hop: when the best passage names the thing that the question is really about.

use super::corpus::WordId;
use super::matching::TermMatches;
use super::{Candidate, Ranked};
use crate::config::Answering;

/// The most words of names that are looked up.
const MOST_NAMES: usize = 14;

/// A sentence that could be the second step.
struct Hop {
    second: Candidate,
    /// The share of the question that it adds to the first.
    gain: f32,
    /// Its gain, raised if it has the sort of thing that is asked for, or opens its page.
    worth: f32,
}

impl Ranked<'_> {
    /// The names in the best passages that the question lacks.
    pub fn names_to_follow(&self) -> Vec<String> {
        let near = self.candidates.iter().take(2).flat_map(|best| self.surroundings(best));
        let new = near
            .filter(|id| self.found(&[*id]).any() == 0)
            .map(|id| &self.corpus.vocabulary.words[id as usize]);
        let mut names: Vec<String> = Vec::new();
        for word in new.filter(|word| word.capitalised && !word.stop) {
            if names.len() < MOST_NAMES && !names.contains(&word.lower) {
                names.push(word.lower.clone());
            }
        }
        names
    }

    /// As [`Self::hop`], for a question that may have two steps.
    pub fn second_step(&self, first: Option<&Candidate>, rules: &Answering) -> Option<(Candidate, f32)> {
        if !self.question.may_need_two_hops(rules) {
            return None;
        }
        self.hop(first?, rules.hop_gain)
    }

    /// The sentence that adds most of the question to `first`, from a source whose title `first` or the question
    /// names, or which itself names the source of `first`. The share of the question that it adds is returned with
    /// it.
    pub fn hop(&self, first: &Candidate, least_gain: f32) -> Option<(Candidate, f32)> {
        let corpus = self.corpus;
        let near = self.surroundings(first);
        let known = self.found(&corpus.sentences[first.sentence].words)
            | self.found(&corpus.texts[first.source].title);
        let covered = |found: TermMatches| self.coverage(&[(found, 1.0)]);
        let linked: Vec<bool> = (0..corpus.texts.len())
            .map(|source| self.names(&near, source) || self.is_asked_about(source))
            .collect();
        let mut hops = Vec::new();
        for (number, sentence) in corpus.sentences.iter().enumerate() {
            if !sentence.quotable || sentence.source == first.source {
                continue;
            }
            if !linked[sentence.source] && !self.names(&sentence.words, first.source) {
                continue;
            }
            let text = &corpus.texts[sentence.source];
            let gain =
                covered(known | self.found(&sentence.words) | self.found(&text.title)) - covered(known);
            // A page's first sentence says what its subject is.
            let opens_page = f32::from(u8::from(number == text.sentences.start));
            let worth = gain + least_gain * (self.has_answer_type(sentence) + opens_page);
            if gain > 0.0 && worth >= least_gain {
                let second = Candidate { sentence: number, source: sentence.source, ..*first };
                hops.push(Hop { second, gain, worth });
            }
        }
        let best = hops.into_iter().max_by(|a, b| a.worth.total_cmp(&b.worth))?;
        Some((best.second, best.gain))
    }

    /// The sentence after `second`, which often has the fact where `second` only introduces its subject.
    pub fn sequel(&self, second: &Candidate) -> Option<Candidate> {
        let sentence =
            self.corpus.neighbour(second.sentence, 1).filter(|next| self.corpus.sentences[*next].quotable)?;
        Some(Candidate { sentence, ..*second })
    }

    /// What to search for when the best sentence leaves `least_left` of the question open: the first
    /// name that it adds, and the words that it lacks.
    pub fn next_search(&self, least_left: f32) -> Option<Vec<String>> {
        let corpus = self.corpus;
        let best = self.candidates.first()?;
        let own = &corpus.sentences[best.sentence].words;
        let known = self.found(&self.surroundings(best)) | self.found(&corpus.texts[best.source].title);
        let covered = self.coverage(&[(known, 1.0)]);
        let is_new_name = |id: &&WordId| {
            let word = &corpus.vocabulary.words[**id as usize];
            word.capitalised && !word.stop && self.found(&[**id]).any() == 0
        };
        // Any word has a capital at the start of a sentence, so there a name needs two.
        let runs = own.chunk_by(|a, b| is_new_name(&a) && is_new_name(&b)).enumerate();
        let (_, name) =
            runs.into_iter().find(|(place, run)| is_new_name(&&run[0]) && (*place > 0 || run.len() > 1))?;
        let open = self
            .question
            .words
            .iter()
            .enumerate()
            .filter(|(bit, word)| known.any() >> bit & 1 == 0 && !word.light);
        let words =
            corpus.words(name).map(|word| word.lower.clone()).chain(open.map(|(_, word)| word.text.clone()));
        (0.5..=1.0 - least_left).contains(&covered).then(|| words.collect())
    }

    /// The words of a candidate and of its neighbours, its own first.
    fn surroundings(&self, candidate: &Candidate) -> Vec<WordId> {
        let sentences =
            [0, -1, 1].into_iter().filter_map(|step| self.corpus.neighbour(candidate.sentence, step));
        sentences.flat_map(|number| self.corpus.sentences[number].words.clone()).collect()
    }

    /// The words of a source's title, without a remark such as "(film)".
    fn name_of(&self, source: usize) -> impl Iterator<Item = WordId> + Clone {
        let title = self.corpus.sources[source].document().title.as_deref().unwrap_or_default();
        let length = crate::text::words::split(title.split(['(', ',']).next().unwrap_or_default()).count();
        self.corpus.texts[source]
            .title
            .iter()
            .copied()
            .take(length)
            .filter(|id| !self.corpus.vocabulary.words[*id as usize].stop)
    }

    fn names(&self, words: &[WordId], source: usize) -> bool {
        let name = self.name_of(source);
        name.clone().next().is_some() && name.clone().all(|id| words.contains(&id))
    }

    fn is_asked_about(&self, source: usize) -> bool {
        let name = self.name_of(source);
        name.clone().count() > 1 && name.clone().all(|id| self.found(&[id]).any() != 0)
    }
}
