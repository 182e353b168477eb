//! Which side of a yes-or-no question each source takes.

use rayon::prelude::*;

use crate::domain::Lang;
use crate::retrieve::{Candidate, Ranked};
use crate::text::Scorer;

impl Ranked<'_> {
    /// For each candidate, how far it leans: above 0 for yes, below 0 for no.
    ///
    /// A passage seldom entails a whole question's answer, but it does contradict the wrong one. So
    /// this is the logarithm of how much more it contradicts "no" than "yes".
    pub fn stances(&self, voices: &[Candidate], model: &dyn Scorer) -> Vec<(Candidate, f32)> {
        let asked = self.question.text.trim_end_matches(['.', '?']);
        let (yes, no) = (format!("{asked}? Yes."), format!("{asked}? No."));
        let lean = |candidate: &Candidate| {
            let passage = &self.corpus.sources[candidate.source].text()[self.extent(candidate)];
            let against = |hypothesis: &str| {
                model.judge(passage, hypothesis).map(|judgement| judgement.contradict.max(1e-4))
            };
            Some((*candidate, (against(&no)? / against(&yes)?).ln()))
        };
        let english = |candidate: &&Candidate| {
            self.question.lang == Lang::EN && self.corpus.lang_of(candidate.sentence) == Lang::EN
        };
        voices.par_iter().filter(english).filter_map(lean).collect()
    }
}
