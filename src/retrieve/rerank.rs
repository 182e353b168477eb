//! Lets the models reorder the best candidates, and say whether any of them answers at all.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{Candidate, Ranked, standalone};
use crate::config::{QuestionKind, Reranking};
use crate::domain::Lang;
use crate::text::Scorer;

/// The model's time grows with the length of a passage.
const LONGEST_PASSAGE: usize = 450;
/// A name says what a sentence is about. A long title only makes every sentence look relevant.
const LONGEST_LABEL: usize = 45;

impl Ranked<'_> {
    /// The models know English only, so anything else keeps the rules' order.
    pub fn rerank(&mut self, model: &dyn Scorer, rules: &Reranking, cancelled: &(dyn Fn() -> bool + Sync)) {
        let best = self.candidates.first().or(self.fragments.first());
        if self.question.lang != Lang::EN || !best.is_some_and(|best| self.is_english(best)) {
            return;
        }
        let (mut whole, mut cut_off) = (self.candidates.clone(), self.fragments.clone());
        let is_fact = self.question.kind == QuestionKind::Fact;
        let mut heard = self.worth_hearing(&mut whole, rules.sentences, rules);
        heard.extend(self.worth_hearing(&mut cut_off, 0, rules).into_iter().filter(|_| is_fact));
        let judged = heard.into_par_iter().try_for_each(|candidate| {
            let logit =
                (!cancelled()).then(|| model.relevance(&self.question.asked, &self.passage(candidate)))??;
            candidate.relevance = Some(logit);
            Some(())
        });
        if judged.is_none() {
            return;
        }
        let weight = if is_fact { rules.weight } else { rules.broad_weight };
        reorder([&mut whole, &mut cut_off], weight, |candidate| candidate.relevance);
        if is_fact {
            whole
                .par_iter_mut()
                .take(rules.read)
                .filter(|best| self.is_english(best) && !cancelled())
                .for_each(|best| {
                    let text = &self.corpus.sources[best.source].text()[self.extent(best)];
                    best.answers = model.span(&self.question.asked, text).map(|span| span.logit);
                });
            reorder([&mut whole, &mut cut_off], rules.span_weight, |candidate| candidate.answers);
        }
        (self.candidates, self.fragments) = (whole, cut_off);
    }

    fn is_english(&self, candidate: &Candidate) -> bool {
        self.corpus.lang_of(candidate.sentence) == Lang::EN
    }

    /// The first `best`, and each source's best too, since a disagreement may rank low.
    fn worth_hearing<'c>(
        &self,
        all: &'c mut [Candidate],
        best: usize,
        rules: &Reranking,
    ) -> Vec<&'c mut Candidate> {
        let mut heard = HashSet::new();
        let chosen = all.iter_mut().enumerate().filter(|(place, candidate)| {
            let is_new = heard.insert(candidate.source) && heard.len() <= rules.sources;
            self.is_english(candidate)
                && (*place < best || (is_new && candidate.support >= rules.least_support))
        });
        chosen.map(|(_, candidate)| candidate).collect()
    }

    /// The sentence with what it leans on, where that can be had.
    pub fn extent(&self, candidate: &Candidate) -> std::ops::Range<usize> {
        standalone::excerpt(self, candidate.sentence)
            .map_or(self.corpus.sentences[candidate.sentence].range.clone(), |excerpt| excerpt.range)
    }

    /// The sentence as the reranker should see it: with what it is about, and what it leans on.
    fn passage(&self, candidate: &Candidate) -> String {
        let (corpus, sentence) = (self.corpus, &self.corpus.sentences[candidate.sentence]);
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

/// Lowers each score by how far its logit is from the best. One that was not judged counts as the worst.
fn reorder(lists: [&mut Vec<Candidate>; 2], weight: f32, logit: fn(&Candidate) -> Option<f32>) {
    let logits = || lists.iter().flat_map(|list| list.iter()).filter_map(logit);
    let Some((least, most)) = logits().reduce(f32::min).zip(logits().reduce(f32::max)) else { return };
    for list in lists {
        list.iter_mut()
            .for_each(|candidate| candidate.score -= weight * (most - logit(candidate).unwrap_or(least)));
        list.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}
