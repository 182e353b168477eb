//! Finds the figures in a sentence that could answer the question, and lowers the sentences that have none.

use super::measure::{Measure, has_version};
use super::{Candidate, Ranked};
use crate::config::Ranking;
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::quantity::{Quantity, quantities};
use crate::text::words;

/// So many of the best sentences are searched for a figure of the right sort.
const SEARCHED: usize = 40;

impl Ranked<'_> {
    /// The figures of `text` that are of the sort asked for, and that the question does not give itself.
    pub fn fitting_figures(&self, text: &str, lang: Lang) -> Vec<Quantity> {
        let Some(measure) = &self.measure else { return Vec::new() };
        let given = quantities(&self.question.text, self.question.lang);
        let is_given = |found: &Quantity| {
            given.iter().any(|given| {
                given.compatible(found) && found.compatible(given) && found.range.len() <= given.range.len()
            })
        };
        // "212 m deep" does not say how wide.
        let is_another_extent = |found: &Quantity| {
            let rest = &text[found.range.end..];
            let next = words::split(rest).next().map(|word| &rest[word]).unwrap_or_default();
            found.dimension() == "length"
                && matches!(measure, Measure::Dimensions(_))
                && self.question.words.iter().any(|word| Lexicon::of(lang).forms.extents.has(&word.text))
                && Lexicon::of(lang).forms.extents.has(next)
                && self.found(&self.corpus.ids(next, lang)).any() == 0
        };
        let mut figures = quantities(text, lang);
        figures.retain(|found| measure.allows(found) && !is_given(found) && !is_another_extent(found));
        figures
    }

    pub fn has_fitting_figure(&self, candidate: &Candidate) -> bool {
        !self
            .fitting_figures(self.corpus.sentence(candidate), self.corpus.lang_of(candidate.sentence))
            .is_empty()
    }

    /// Lowers the sentences that have no figure of the dimension that is asked for, or no version if one is.
    pub(super) fn favour_the_measure(&mut self, ranking: &Ranking) {
        let wants_version = self.question.wants_a_version();
        if !matches!(self.measure, Some(Measure::Dimensions(_) | Measure::Count(_))) && !wants_version {
            return;
        }
        for place in 0..self.candidates.len() {
            let candidate = &self.candidates[place];
            let fits = || {
                if wants_version {
                    has_version(self.corpus.sentence(candidate))
                } else {
                    self.has_fitting_figure(candidate)
                }
            };
            if place >= SEARCHED || !fits() {
                self.candidates[place].score -= ranking.other_measure;
            }
        }
        self.reorder();
    }
}
