//! Which side of a yes-or-no question, or of a motion, each source takes.

use rayon::prelude::*;

use crate::domain::Lang;
use crate::retrieve::{Candidate, Ranked};
use crate::text::lexicon::Lexicon;
use crate::text::{Scorer, words};

impl Ranked<'_> {
    /// For each candidate, how far it leans: above 0 for yes, below 0 for no.
    ///
    /// A passage seldom entails a whole question's answer, but it does contradict the wrong one. So
    /// this is the logarithm of how much more it contradicts "no" than "yes".
    pub fn stances(&self, voices: &[Candidate], model: &dyn Scorer) -> Vec<(Candidate, f32)> {
        let text = self.question.text.trim_end_matches('.');
        // "Ban cars" claims nothing, so it is put as "We should ban cars".
        let proposal =
            Lexicon::of(Lang::EN).is_proposal(text).then(|| format!("We should {}", text.to_lowercase()));
        let text = proposal.as_deref().filter(|_| self.question.is_motion).unwrap_or(text);
        let (yes, no) = match negated(text).filter(|_| self.question.is_motion) {
            Some(negated) => (format!("{text}."), format!("{negated}.")),
            None => [" Yes.", " No."].map(|reply| format!("{}?{reply}", text.trim_end_matches('?'))).into(),
        };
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

/// The opposite of a statement, by its first auxiliary verb.
fn negated(statement: &str) -> Option<String> {
    let auxiliaries = &Lexicon::of(Lang::EN).auxiliaries;
    let Some(verb) = words::split(statement).skip(1).find(|word| auxiliaries.has(&statement[word.clone()]))
    else {
        return Some(format!("It is not true that {statement}"));
    };
    let (before, after) = statement.split_at(verb.end);
    Some(
        after
            .strip_prefix(" not ")
            .map_or_else(|| format!("{before} not{after}"), |rest| format!("{before} {rest}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_negated_at_its_auxiliary() {
        assert_eq!(negated("Tolls should be lifted").unwrap(), "Tolls should not be lifted");
        assert_eq!(negated("Tolls are not fair").unwrap(), "Tolls are fair");
    }

    #[test]
    fn a_call_to_act_is_a_motion_and_a_topic_is_not() {
        let is_motion = |text| crate::retrieve::Question::new(text, Some(Lang::EN), 2026).is_motion;
        assert!(is_motion("Abolish the bridge toll") && is_motion("Ban all lorries"));
        for topic in ["Ban on lorries", "Ban Ki-moon biography", "Scrap metal prices", "Reform of the toll"] {
            assert!(!is_motion(topic), "{topic}");
        }
    }
}
