//! Orders the sentences by their passages' ranks, and lets the models judge the best of them.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::models::Models;
use super::passages::Scored;
use super::{Candidate, Ranked, standalone};
use crate::config::{QuestionKind, Reranking, Retrieval};
use crate::domain::{Lang, ModelFamily};

/// The model's time grows with the length of a passage.
const LONGEST_PASSAGE: usize = 450;
/// The longest label, in bytes, that the reranker sees before a sentence. A short one says what the sentence is
/// about, but a long title makes every sentence look relevant.
const LONGEST_LABEL: usize = 45;
/// In so many of the best passages, every statement is a candidate, whatever its words.
const WHOLE_PASSAGES: usize = 5;

impl Ranked<'_> {
    /// Whether the answer is spread over several passages, so that the best of them should not crowd out the rest.
    pub fn is_spread(&self) -> bool {
        self.has_two_steps || self.question.asks_for_sides()
    }

    /// Lowers each sentence's score by how far its passage is behind the best.
    pub(super) fn weigh_by_passages(&mut self, passages: Vec<Scored>, rules: &Retrieval) {
        let corpus = self.corpus;
        let known: HashSet<usize> = self.candidates.iter().map(|candidate| candidate.sentence).collect();
        for scored in passages.iter().take(WHOLE_PASSAGES) {
            for number in corpus.passages[scored.passage].sentences.clone() {
                let sentence = &corpus.sentences[number];
                if sentence.quotable && !known.contains(&number) {
                    self.candidates
                        .push(Candidate::new(number, sentence.source).raised(self.form_penalty(sentence)));
                }
            }
        }
        let is_reranked = passages.first().is_some_and(|best| best.rerank.is_some());
        let weight = match (self.is_spread(), is_reranked) {
            (true, _) => rules.spread_weight,
            (false, true) => rules.reranked_weight,
            (false, false) => rules.keyword_weight,
        };
        let by_number: HashMap<usize, &Scored> =
            passages.iter().map(|scored| (scored.passage, scored)).collect();
        for candidate in &mut self.candidates {
            let scored = by_number.get(&corpus.sentences[candidate.sentence].passage);
            candidate.score -= weight * (1.0 - scored.map_or(0.0, |scored| scored.score));
            candidate.similarity = scored.and_then(|scored| scored.dense);
            candidate.passage_relevance = scored.and_then(|scored| scored.rerank);
        }
        self.passages = passages;
        self.reorder();
    }

    /// Reorders the best sentences by the reranker and, for an English question of fact, by the span model. If a
    /// model fails, the order stays as it is.
    pub(super) fn judge_sentences(&mut self, models: &Models<'_>, rules: &Reranking) {
        let heard = self.worth_hearing(models.family, rules);
        let judge = |place: &usize| {
            models.relevance(
                &self.question.asked,
                &self.question.with_given_names(self.with_subject(&self.candidates[*place])),
            )
        };
        let Some(logits) = heard.par_iter().map(judge).collect::<Option<Vec<f32>>>() else { return };
        for (place, logit) in heard.into_iter().zip(logits) {
            self.candidates[place].relevance = Some(logit);
        }
        let is_fact = self.question.kind == QuestionKind::Fact;
        self.lower_by(if is_fact { rules.weight } else { rules.broad_weight }, |candidate| {
            candidate.relevance
        });
        if !is_fact || self.question.lang != Lang::EN {
            return;
        }
        let read = |best: &Candidate| {
            if self.corpus.lang_of(best.sentence) != Lang::EN || (models.cancelled)() {
                return None;
            }
            let text = self.question.with_given_names(self.with_label(best));
            models.scorer.span(&self.question.asked, &text).map(|span| span.margin)
        };
        let logits: Vec<Option<f32>> = self.candidates.par_iter().take(rules.read).map(read).collect();
        for (candidate, logit) in self.candidates.iter_mut().zip(logits) {
            candidate.answers = logit;
        }
        self.lower_by(rules.span_weight, |candidate| candidate.answers);
    }

    /// The indexes of the candidates to rerank: the best overall, and each source's best, since a source that
    /// disagrees may rank low.
    fn worth_hearing(&self, family: ModelFamily, rules: &Reranking) -> Vec<usize> {
        let best = family.affordable(rules.sentences);
        let mut sources = HashSet::new();
        let mut places = Vec::new();
        for (place, candidate) in self.candidates.iter().enumerate() {
            let is_new =
                sources.insert(candidate.source) && sources.len() <= family.affordable(rules.sources);
            if place < best || (is_new && candidate.support >= rules.least_support) {
                places.push(place);
            }
        }
        places
    }

    /// Lowers each score by how far its logit is from the best. One that was not judged counts as the worst.
    fn lower_by(&mut self, weight: f32, logit: fn(&Candidate) -> Option<f32>) {
        let logits = || self.candidates.iter().filter_map(logit);
        let (Some(least), Some(most)) = (logits().reduce(f32::min), logits().reduce(f32::max)) else {
            return;
        };
        for candidate in &mut self.candidates {
            candidate.score -= weight * (most - logit(candidate).unwrap_or(least));
        }
        self.reorder();
    }

    /// Sorts the candidates, and shifts all scores so that the best is at least 1. Callers compare scores as shares
    /// of the best, which would mean nothing if it were zero or negative.
    pub(super) fn reorder(&mut self) {
        self.candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let lift = self.candidates.first().map_or(0.0, |best| (1.0 - best.score).max(0.0));
        for candidate in &mut self.candidates {
            candidate.score += lift;
        }
    }

    /// The bytes of the sentence together with the text that it needs, such as the sentence that its "it" refers
    /// to.
    pub fn extent(&self, candidate: &Candidate) -> std::ops::Range<usize> {
        standalone::excerpt(self, candidate.sentence)
            .map_or(self.corpus.sentences[candidate.sentence].range.clone(), |excerpt| excerpt.range)
    }

    /// The sentence's extent, after the term, heading or title that says what it is about.
    pub fn with_label(&self, candidate: &Candidate) -> String {
        let text = &self.corpus.sources[candidate.source].text()[self.extent(candidate)];
        match standalone::excerpt(self, candidate.sentence).and_then(|excerpt| excerpt.label) {
            Some(label) => format!("{label}: {text}"),
            None => text.to_owned(),
        }
    }

    /// The sentence as the reranker should see it: after its term or title, and with the earlier text that it
    /// needs.
    fn with_subject(&self, candidate: &Candidate) -> String {
        let corpus = self.corpus;
        let sentence = &self.corpus.sentences[candidate.sentence];
        let source = &corpus.sources[candidate.source];
        let label = sentence
            .term
            .map(|term| &source.text()[corpus.labels[term].range.clone()])
            .or(source.document().title.as_deref());
        let mut range = self.extent(candidate);
        let own = self.found(&sentence.words).any();
        let before = corpus.neighbour(candidate.sentence, -1).map(|before| &corpus.sentences[before]);
        if let Some(before) = before.filter(|before| {
            self.found(&before.words).any() & !own != 0 && range.end - before.range.start < LONGEST_PASSAGE
        }) {
            range.start = range.start.min(before.range.start);
        }
        let label = label.filter(|label| label.len() <= LONGEST_LABEL).map(|label| format!("{label}: "));
        label.unwrap_or_default() + &source.text()[range]
    }
}
