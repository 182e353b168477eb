//! What each source answers to a question of fact, and which sources answer alike.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rayon::prelude::*;

use crate::config::Answering;
use crate::domain::{Lang, Quote};
use crate::retrieve::question::Wanted;
use crate::retrieve::{Candidate, Ranked, standalone};
use crate::text::lexicon::Lexicon;
use crate::text::quantity::{Quantity, quantities};
use crate::text::scorers::Span;
use crate::text::{Scorer, words};

/// One source's answer.
#[derive(Debug, Clone)]
pub struct Answer {
    pub candidate: Candidate,
    /// The answering words alone.
    pub quote: Quote,
    /// The latest year that its sentence names.
    pub year_in_text: Option<i32>,
    /// How much of the thing its figure covers, if it says and the question does not: "old town".
    pub scope: Option<String>,
    /// The span model's logit.
    pub sureness: Option<f32>,
    pub(super) quantity: Option<Quantity>,
    terms: BTreeSet<String>,
}

impl Answer {
    /// Whether both could be one answer: "Ada Lovelace" and "Lovelace", or 1,149 m and 1.1 km.
    pub fn agrees(&self, other: &Self) -> bool {
        match (&self.quantity, &other.quantity) {
            (Some(ours), Some(theirs)) if ours.comparable(theirs) => ours.compatible(theirs),
            _ => self.terms.is_subset(&other.terms) || other.terms.is_subset(&self.terms),
        }
    }

    /// Whether both are the same sort of thing, so that differing means disagreeing.
    pub fn rivals(&self, other: &Self) -> bool {
        let is_name =
            |answer: &Self| answer.quote.text().trim_start_matches("the ").starts_with(char::is_uppercase);
        !self.agrees(other)
            && self.scope == other.scope
            && match (&self.quantity, &other.quantity) {
                (Some(ours), Some(theirs)) => ours.comparable(theirs),
                (None, None) => is_name(self) && is_name(other),
                _ => false,
            }
    }

    pub fn is_figure(&self) -> bool {
        self.quantity.is_some()
    }

    pub fn is_date(&self) -> bool {
        self.quantity.as_ref().is_some_and(Quantity::is_date)
    }

    pub fn price(&self) -> Option<f64> {
        self.quantity.as_ref().filter(|quantity| quantity.is_money()).map(Quantity::value)
    }
}

impl Ranked<'_> {
    /// The best of `pool` from each source, the best first. A copy is heard only where it differs.
    pub fn voices(
        &self,
        pool: impl Iterator<Item = Candidate>,
        originals: &[usize],
        most: usize,
    ) -> Vec<Candidate> {
        let (mut heard, mut said) = (HashSet::new(), HashSet::new());
        let firsts = pool.filter(|candidate| heard.insert(candidate.source));
        firsts
            .filter(|candidate| said.insert((originals[candidate.source], self.corpus.sentence(candidate))))
            .take(most)
            .collect()
    }

    /// The answers of those `voices` that give one, in order. Rules find only figures and dates.
    pub fn answers(
        &self,
        voices: &[Candidate],
        model: Option<&dyn Scorer>,
        rules: &Answering,
    ) -> Vec<Answer> {
        voices.par_iter().filter_map(|candidate| self.answer(candidate, model, rules)).collect()
    }

    /// The words of scope that stand nearest to `figure`.
    fn scope(&self, text: &str, figure: &Quantity, lang: Lang) -> Option<String> {
        let asked = words::lower(&self.question.text);
        let distance = |place: &Range<usize>| place.start.abs_diff(figure.range.start);
        let nearest = Lexicon::of(lang).scopes.places(text).into_iter().min_by_key(distance)?;
        Some(words::lower(&text[nearest])).filter(|scope| !asked.contains(scope))
    }

    /// Whether the passage of `rival` backs its own answer and rules out that of `leader`.
    pub fn denies(&self, rival: &Answer, leader: &Answer, model: &dyn Scorer, rules: &Answering) -> bool {
        let passage = &self.corpus.sources[rival.candidate.source].text()[self.extent(&rival.candidate)];
        let judged = |answer: &Answer| {
            let question = self.question.text.trim_end_matches('?');
            model.judge(passage, &format!("{question}? {}.", answer.quote.text()))
        };
        judged(rival).is_some_and(|own| own.entail >= rules.rival_entailment)
            && judged(leader).is_some_and(|other| other.contradict >= rules.rival_contradiction)
    }

    fn answer(&self, candidate: &Candidate, model: Option<&dyn Scorer>, rules: &Answering) -> Option<Answer> {
        let (source, lang) =
            (&self.corpus.sources[candidate.source], self.corpus.lang_of(candidate.sentence));
        let within = standalone::excerpt(self, candidate.sentence)?.range;
        let text = &source.text()[within.clone()];
        let all = quantities(text, lang);
        let asked = quantities(&self.question.text, self.question.lang);
        let fits = |found: &&Quantity| {
            let is_wanted = match self.question.wants {
                Some(Wanted::Date) => found.is_date(),
                Some(Wanted::Quantity) => !found.is_date() && !found.is_ordinal(),
                _ => false,
            };
            is_wanted
                && !asked.iter().any(|given| {
                    given.compatible(found)
                        && found.compatible(given)
                        && text[found.range.clone()].len() <= given.range.len()
                })
        };
        let fitting: Vec<&Quantity> = all.iter().filter(fits).collect();
        let (range, quantity, sureness) = match model
            .filter(|_| lang == Lang::EN && self.question.lang == Lang::EN)
        {
            Some(model) => {
                let Span { range: span, logit, .. } = model
                    .span(&self.question.asked, text)
                    .filter(|span| span.probability >= rules.least_span)?;
                let overlaps =
                    |found: &&Quantity| found.range.start < span.end && span.start < found.range.end;
                let is_most_of_it = |found: &&Quantity| 2 * found.range.len() >= span.len();
                let quantity = fitting
                    .iter()
                    .copied()
                    .find(overlaps)
                    .or(all.iter().filter(overlaps).find(is_most_of_it));
                if matches!(self.question.wants, Some(Wanted::Date | Wanted::Quantity)) && quantity.is_none()
                {
                    return None;
                }
                (span, quantity, Some(logit))
            }
            // With two to choose from, the rules would be guessing.
            None => match fitting.as_slice() {
                [only] if candidate.support >= rules.least_support => (only.range.clone(), Some(*only), None),
                _ => return None,
            },
        };
        let content = |text: &str| {
            let lowered = words::split(text).map(|word| words::lower(&text[word]));
            lowered
                .filter(|word| !Lexicon::of(lang).stop.has(word))
                .map(|word| words::term(&word, lang))
                .collect::<BTreeSet<_>>()
        };
        let terms = content(&text[range.clone()]);
        let echoes = terms.is_subset(&content(&self.question.text)) && !self.question.offers_a_choice();
        let years: Vec<i32> = all.iter().filter_map(Quantity::year).collect();
        let (asked, is_date) = (&self.question.years, quantity.is_some_and(Quantity::is_date));
        let is_of_another_year = !is_date
            && !asked.is_empty()
            && !years.is_empty()
            && !years.iter().any(|year| asked.contains(year));
        if echoes
            || (is_of_another_year && quantity.is_some())
            || terms.is_empty()
            || words::split(&text[range.clone()]).count() > rules.longest_words
        {
            return None;
        }
        Some(Answer {
            candidate: *candidate,
            quote: source.quote(within.start + range.start..within.start + range.end)?,
            year_in_text: years.into_iter().max(),
            scope: quantity.filter(|_| !is_date).and_then(|figure| self.scope(text, figure, lang)),
            sureness,
            quantity: quantity.cloned(),
            terms,
        })
    }
}
