//! Turns candidates into claims, so that nothing is said twice in one report.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::domain::Claim;
use crate::retrieve::standalone::{self, Excerpt, LONGEST_EXCERPT};
use crate::retrieve::{Candidate, Ranked};
use crate::text::sentences::Ending;

/// At most this many other sources are cited for having the very same sentence.
const MOST_ECHOES: usize = 5;

pub struct Picker<'a> {
    pub(super) ranked: &'a Ranked<'a>,
    /// For each source, the one that it is a copy of, or itself.
    originals: &'a [usize],
    /// The share of terms in common at which two sentences say the same.
    repeat: f32,
    pub(super) used: HashSet<usize>,
    said: Vec<BTreeSet<&'a str>>,
}

impl<'a> Picker<'a> {
    pub fn new(ranked: &'a Ranked<'a>, originals: &'a [usize], repeat: f32) -> Self {
        Self { ranked, originals, repeat, used: HashSet::new(), said: Vec::new() }
    }

    /// A picker that quotes the very source it is given, and cites no other.
    pub fn without_echoes(ranked: &'a Ranked<'a>, repeat: f32) -> Self {
        Self::new(ranked, &[], repeat)
    }

    /// The candidate as a claim, unless it cannot stand on its own or repeats an earlier one. Other
    /// sources that use the very same words are cited with it.
    pub fn take(&mut self, candidate: &Candidate) -> Option<Claim> {
        let corpus = self.ranked.corpus;
        if self.has_taken(candidate) || self.repeats(candidate.sentence) {
            return None;
        }
        let twins: Vec<&Candidate> =
            if self.originals.is_empty() { Vec::new() } else { self.twins(candidate).collect() };
        // Of a syndicated text, the original is the one to quote.
        let original = self.originals.get(candidate.source).copied().unwrap_or(candidate.source);
        let candidate = twins.iter().copied().find(|twin| twin.source == original).unwrap_or(candidate);
        let Excerpt { range, sentences, label } = standalone::excerpt(self.ranked, candidate.sentence)?;
        if sentences.clone().any(|sentence| self.used.contains(&sentence) || self.repeats(sentence)) {
            return None;
        }
        let mut claim =
            Claim { context: label, ..Claim::quoted(corpus.sources[candidate.source].quote(range)?) };
        let mut voices = HashSet::from([original]);
        // The same words under another heading may be about something else.
        let stands_alone = claim.context.is_none() && sentences.len() == 1;
        let echoes = twins
            .iter()
            .filter(|twin| stands_alone && voices.insert(self.originals[twin.source]))
            .take(MOST_ECHOES);
        claim.quotes.extend(echoes.filter_map(|twin| {
            corpus.sources[twin.source].quote(corpus.sentences[twin.sentence].range.clone())
        }));
        self.note(sentences);
        Some(claim)
    }

    /// Adds the candidate to `claims`, as the continuation of one if it is that one's next sentence.
    pub fn add_to(&mut self, claims: &mut Vec<Claim>, candidate: &Candidate) -> bool {
        let corpus = self.ranked.corpus;
        let source = &corpus.sources[candidate.source];
        let end = corpus.sentences[candidate.sentence].range.end;
        let joint = corpus.neighbour(candidate.sentence, -1).map(|before| corpus.sentences[before].range.end);
        // A weaker sentence may join an earlier claim only while that pushes no better one far down.
        let length: usize = claims.iter().map(|claim| claim.text.len()).sum();
        let closed = if length + corpus.sentence(candidate).len() <= LONGEST_EXCERPT {
            0
        } else {
            claims.len().saturating_sub(1)
        };
        let continued = claims.iter_mut().skip(closed).find_map(|claim| match claim.quotes.as_slice() {
            [only] if only.source() == source.id() && Some(only.range().end) == joint => {
                Some((only.range().start, claim))
            }
            _ => None,
        });
        let is_whole = corpus.sentences[candidate.sentence].ending != Ending::LeadIn;
        if let Some((start, claim)) =
            continued.filter(|(start, _)| is_whole && end - start <= LONGEST_EXCERPT)
            && !self.has_taken(candidate)
            && !self.repeats(candidate.sentence)
            && let Some(quote) = source.quote(start..end)
        {
            *claim = Claim { context: claim.context.take(), ..Claim::quoted(quote) };
            self.note(candidate.sentence..candidate.sentence + 1);
            return true;
        }
        let Some(claim) = self.take(candidate) else { return false };
        claims.push(claim);
        true
    }

    pub(super) fn note(&mut self, sentences: Range<usize>) {
        self.said.extend(sentences.clone().map(|sentence| self.ranked.corpus.terms(sentence).collect()));
        self.used.extend(sentences);
    }

    /// Takes note of claims that were made without it, so as not to repeat them.
    pub fn note_claims(&mut self, claims: &[Claim]) {
        let corpus = self.ranked.corpus;
        for quote in claims.iter().flat_map(|claim| &claim.quotes) {
            let Some(source) = corpus.sources.iter().position(|source| source.id() == quote.source()) else {
                continue;
            };
            let within = corpus.texts[source].sentences.clone();
            for number in
                within.filter(|number| quote.range().contains(&corpus.sentences[*number].range.start))
            {
                self.note(number..number + 1);
            }
        }
    }

    /// The passages that something has been quoted from.
    pub fn quoted_passages(&self) -> HashSet<usize> {
        self.used.iter().map(|sentence| self.ranked.corpus.sentences[*sentence].passage).collect()
    }

    pub fn has_taken(&self, candidate: &Candidate) -> bool {
        self.used.contains(&candidate.sentence)
    }

    fn twins(&self, candidate: &Candidate) -> impl Iterator<Item = &'a Candidate> + use<'a> {
        let corpus = self.ranked.corpus;
        let sentence = candidate.sentence;
        let length = move |sentence: usize| corpus.sentences[sentence].words.len();
        let words = move |sentence| corpus.text_of(sentence).split_whitespace();
        self.ranked.candidates.iter().filter(move |other| {
            length(other.sentence) == length(sentence) && words(other.sentence).eq(words(sentence))
        })
    }

    /// A sentence with another figure or name is never a repeat, however alike the rest.
    pub(super) fn repeats(&self, sentence: usize) -> bool {
        let corpus = self.ranked.corpus;
        let terms: BTreeSet<&str> = corpus.terms(sentence).collect();
        let telling = corpus.words(&corpus.sentences[sentence].words).enumerate().filter(|(place, word)| {
            !word.stop
                && (word.term.starts_with(|c: char| c.is_ascii_digit()) || (*place > 0 && word.capitalised))
        });
        self.said.iter().any(|said| {
            terms.intersection(said).count() as f32 >= self.repeat * terms.len() as f32
                && telling.clone().all(|(_, word)| said.contains(word.term.as_str()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Strategy;
    use crate::domain::FolderSearch;
    use crate::retrieve::Question;
    use crate::retrieve::corpus::tests::corpus;

    fn picked(question: &str, texts: &[&str]) -> Vec<Claim> {
        let (corpus, question, strategy) =
            (corpus(texts), Question::new(question, None, 2026), Strategy::built_in());
        let ranked = Ranked::new(&corpus, &question, &FolderSearch::default(), &strategy.ranking);
        let originals: Vec<_> = (0..texts.len()).collect();
        let mut picker = Picker::new(&ranked, &originals, strategy.synthesis.repeat);
        ranked.candidates.iter().filter_map(|candidate| picker.take(candidate)).collect()
    }

    #[test]
    fn a_pronoun_brings_its_antecedent() {
        let claims = picked(
            "When was the bridge opened?",
            &["The Varde Bridge crosses the sound. It was opened in 1987."],
        );
        assert_eq!(claims.len(), 1);
        assert_eq!(claims[0].text, "The Varde Bridge crosses the sound. It was opened in 1987.");
    }

    #[test]
    fn a_pronoun_with_no_antecedent_gets_its_heading_or_is_dropped() {
        let claims = picked(
            "When was it opened?",
            &["# Varde Bridge\nIt was opened in 1987.", "It was opened in 1991 at last."],
        );
        assert_eq!(
            claims.iter().map(|claim| claim.context.as_deref()).collect::<Vec<_>>(),
            [Some("Varde Bridge")]
        );
    }

    #[test]
    fn a_colon_brings_what_it_announces() {
        let claims =
            picked("How do I restore a dump?", &["To restore a dump, run this command:\n> restore --all"]);
        assert_eq!(claims[0].text, "To restore a dump, run this command: restore --all");
    }

    #[test]
    fn the_same_words_are_one_claim_but_another_figure_is_not() {
        let texts = [
            "The Varde Bridge is 1,149 m long.",
            "Boats pass. The Varde Bridge is 1,149 m long.",
            "The Varde Bridge is 1,420 m long. Ok.",
        ];
        let claims = picked("How long is the Varde Bridge?", &texts);
        assert_eq!(claims.iter().map(|claim| claim.quotes.len()).collect::<Vec<_>>(), [2, 1]);
    }
}
