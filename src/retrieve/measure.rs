//! What sort of figure a question asks for, and whether a figure in a text is of that sort.

use super::question::{Question, Wanted};
use super::{Candidate, Ranked};
use crate::config::Ranking;
use crate::domain::Lang;
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::quantity::{Quantity, quantities};
use crate::text::words;

/// So many of the best sentences are searched for a figure of the right sort.
const SEARCHED: usize = 40;

#[derive(Debug, Clone, PartialEq)]
pub enum Measure {
    Date,
    /// A figure of one of these dimensions, as for "how deep" or "how many litres".
    Dimensions(Vec<&'static str>),
    /// A number of the things that have one of these terms.
    Count(Vec<String>),
    /// Any figure but a date.
    Amount,
}

impl Measure {
    /// `None` unless it asks for a figure or a date.
    pub fn of(question: &Question) -> Option<Self> {
        let (lexicon, plain) = (Lexicon::of(question.lang), Plain::new(&question.text));
        match question.wants? {
            Wanted::Name => return None,
            Wanted::Date => return Some(Self::Date),
            Wanted::Quantity => {}
        }
        if let Some(place) = lexicon.requests.counting.places(&question.text).first() {
            let rest = &question.text[place.end..];
            let unit = quantities(&format!("2{rest}"), question.lang).into_iter().next();
            if let Some(dimension) =
                unit.map(|unit| unit.dimension()).filter(|dimension| *dimension != "count")
            {
                return Some(Self::Dimensions(vec![dimension]));
            }
            let nouns = words::split(rest)
                .map(|word| words::lower(&rest[word]))
                .take_while(|word| !lexicon.stop.has(word));
            return Some(Self::Count(nouns.map(|noun| words::term(&noun, question.lang)).collect()));
        }
        let asked = lexicon.measures.iter().filter(|(_, patterns)| patterns.occur_in(&plain));
        let dimensions: Vec<&str> = asked.map(|(name, _)| name.as_str()).collect();
        Some(if dimensions.is_empty() { Self::Amount } else { Self::Dimensions(dimensions) })
    }

    pub fn allows(&self, figure: &Quantity) -> bool {
        match self {
            Self::Date => figure.is_date(),
            Self::Dimensions(dimensions) => dimensions.contains(&figure.dimension()),
            Self::Count(_) => figure.dimension() == "count",
            Self::Amount => !figure.is_date() && !figure.is_ordinal(),
        }
    }
}

/// As in "3.8".
pub fn has_version(text: &str) -> bool {
    text.as_bytes()
        .windows(3)
        .any(|three| three[0].is_ascii_digit() && three[1] == b'.' && three[2].is_ascii_digit())
}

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
