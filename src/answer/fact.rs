//! What each source answers to a question of fact, and which sources answer alike.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rayon::prelude::*;

use crate::config::Answering;
use crate::domain::{Lang, PartKind, Quote};
use crate::retrieve::measure::Measure;
use crate::retrieve::question::Wanted;
use crate::retrieve::{Candidate, Ranked, standalone, threads};
use crate::text::lexicon::Lexicon;
use crate::text::quantity::{Quantity, quantities};
use crate::text::scorers::Span;
use crate::text::{Scorer, words};

/// Confidence in a span is its sentence's logit from the reranker, plus these. They were fitted on XQuAD and COVID-QA.
const PROBABILITY_WORTH: f32 = 20.0;
const MARGIN_WORTH: f32 = 0.5;
const ONLY_FIGURE_WORTH: f32 = 8.5;
/// Multiplies the sentence's lead over the runner-up, as a share of its own score. The lead is capped at
/// `CLEAR_LEAD`.
const LEAD_WORTH: f32 = 30.0;
const CLEAR_LEAD: f32 = 0.5;
/// A span below either of these is not taken as sure, however high its confidence.
const LEAST_PROBABILITY: f32 = 0.5;
const LEAST_MARGIN: f32 = 2.0;
/// The coverage from which a sentence lacks only light words of the question.
const WHOLE_QUESTION: f32 = 0.85;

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
    /// The span model's margin over "no answer".
    pub margin: Option<f32>,
    /// Whether it could be printed in bold, if no other answer stood against it.
    pub is_sure: bool,
    pub(super) quantity: Option<Quantity>,
    terms: BTreeSet<String>,
}

/// The answering words, as bytes of a sentence's extent.
struct Reading {
    range: Range<usize>,
    quantity: Option<Quantity>,
    margin: Option<f32>,
    is_sure: bool,
}

impl Answer {
    /// Whether both could be one answer: "Ada Lovelace" and "Lovelace", or 1,149 m and 1.1 km.
    pub fn agrees(&self, other: &Self) -> bool {
        match (&self.quantity, &other.quantity) {
            (Some(ours), Some(theirs)) if ours.comparable(theirs) => ours.compatible(theirs),
            // "Ada and Byron" names more than "Byron" does.
            _ if self.quote.text().contains(" and ") != other.quote.text().contains(" and ") => false,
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
    /// The best candidate of `pool` from each independent voice, the best first. A copy of a source is included
    /// only if its sentence differs from its original's.
    pub fn best_of_each_voice(
        &self,
        pool: impl Iterator<Item = Candidate>,
        voices: &[usize],
        originals: &[usize],
        most: usize,
    ) -> Vec<Candidate> {
        let mut heard = HashSet::new();
        let mut said = HashSet::new();
        let is_copy = |source: usize| originals[source] != source;
        let speaker = |source: usize| if is_copy(source) { (true, source) } else { (false, voices[source]) };
        let firsts = pool.filter(|candidate| heard.insert(speaker(candidate.source)));
        firsts
            .filter(|candidate| said.insert((originals[candidate.source], self.corpus.sentence(candidate))))
            .take(most)
            .collect()
    }

    /// Whether every name and number of the question is in the sentence's passage or its headings, or is its source's
    /// own name. Without them it may well be about something else.
    pub fn has_the_names(&self, candidate: &Candidate) -> bool {
        let passage = self.corpus.sentences[candidate.sentence].passage;
        let found = self.found(&self.corpus.passage_words(passage).collect::<Vec<_>>()).any();
        let names = self.names_beyond_the_file(candidate);
        let source = &self.corpus.sentences[self.corpus.texts[candidate.source].sentences.clone()];
        let in_source = source.iter().fold(found, |all, sentence| all | self.found(&sentence.words).any());
        // A text names its subject once and then takes it for granted, so some of a name may be further off.
        names & !in_source == 0 && (names == 0 || names & found != 0)
    }

    /// The question's names and numbers, but for those in the name of the candidate's file.
    fn names_beyond_the_file(&self, candidate: &Candidate) -> u128 {
        // "GPLv3" is in the file "GPL-3".
        let bare = |name: &str| {
            let letters: Vec<char> = words::lower(name).chars().filter(|c| c.is_alphanumeric()).collect();
            let marks_a_version =
                |at: usize| letters[at] == 'v' && letters.get(at + 1).is_some_and(char::is_ascii_digit);
            (0..letters.len()).filter(|at| !marks_a_version(*at)).map(|at| letters[at]).collect::<String>()
        };
        let file =
            bare(self.corpus.sources[candidate.source].uri().rsplit(['/', '\\']).next().unwrap_or_default());
        self.words_where(|word| word.exact && !word.light && !file.contains(&bare(&word.text)))
    }

    /// Whether no source has most of the question's names. What they say is then about something else.
    pub fn lacks_a_name(&self, candidate: &Candidate) -> bool {
        let unseen = self.words_where(|word| {
            self.missing.contains(&word.text) && word.text.chars().all(|c| c.is_ascii_alphabetic())
        });
        let names = self.names_beyond_the_file(candidate);
        self.question.lang == Lang::EN && 2 * (names & unseen).count_ones() > names.count_ones()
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

    /// The phrase nearest to `figure` that says how much it covers, such as "old town", unless the question has it
    /// too.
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

    /// The words that the span model points at, if they are of the sort that was asked for.
    fn read(
        &self,
        candidate: &Candidate,
        text: &str,
        model: &dyn Scorer,
        rules: &Answering,
    ) -> Option<Reading> {
        let labelled = self.question.with_given_names(self.with_label(candidate));
        let span = model
            .span(&self.question.asked, &labelled)
            .filter(|span| span.probability >= rules.least_span)?;
        let label = labelled.len() - text.len();
        let mut range = span.range.start.checked_sub(label)?..span.range.end - label;
        let overlaps = |found: &Quantity| found.range.start < range.end && range.start < found.range.end;
        let quantity = match &self.measure {
            Some(_) => Some(self.fitting_figures(text, Lang::EN).into_iter().find(overlaps)?),
            None => quantities(text, Lang::EN)
                .into_iter()
                .filter(overlaps)
                .find(|found| 2 * found.range.len() >= range.len()),
        };
        // A figure is nothing without its unit and its "up to".
        if let Some(figure) = quantity.as_ref().filter(|figure| !figure.counts() && !figure.is_date()) {
            range = range.start.min(figure.range.start)..range.end.max(figure.range.end);
        }
        let said = &text[range.clone()];

        let is_cut_off = said.matches(['(', '[']).count() != said.matches([')', ']']).count();
        if is_cut_off
            || (self.question.wants_a_version() && !said.contains(char::is_numeric))
            || (self.question.wants == Some(Wanted::Name) && quantity.is_some())
        {
            return None;
        }
        let figures = self.fitting_figures(text, Lang::EN).into_iter().filter(|figure| !figure.is_bare());
        let is_the_only_figure =
            figures.count() == 1 && quantity.as_ref().is_some_and(|figure| !figure.is_bare());
        let is_sure = self.is_sure_of(candidate, &span, is_the_only_figure, rules);
        Some(Reading { range, quantity, margin: Some(span.margin), is_sure })
    }

    fn is_sure_of(
        &self,
        candidate: &Candidate,
        span: &Span,
        is_the_only_figure: bool,
        rules: &Answering,
    ) -> bool {
        if span.probability < LEAST_PROBABILITY {
            return false;
        }
        // The model often doubts a sentence that puts the matter in another order. But if the sentence has all of
        // the question and one figure of the right sort, the rules have come to the same answer by another way.
        let coverage = self.coverage(&[(self.found_with_labels(candidate.sentence), 1.0)]);
        if is_the_only_figure && coverage >= WHOLE_QUESTION {
            return true;
        }
        let runner_up = self.candidates.iter().find(|other| other.sentence != candidate.sentence);
        let lead = runner_up.map_or(1.0, |other| 1.0 - other.score / candidate.score);
        let confidence = PROBABILITY_WORTH * span.probability
            + MARGIN_WORTH * span.margin
            + candidate.relevance.or(candidate.passage_relevance).unwrap_or(0.0)
            + LEAD_WORTH * lead.clamp(0.0, CLEAR_LEAD)
            + if is_the_only_figure { ONLY_FIGURE_WORTH } else { 0.0 };
        span.margin >= LEAST_MARGIN && confidence >= rules.short_confidence
    }

    /// The one figure of the right sort. With two to choose from, the rules would be guessing.
    fn only_figure(
        &self,
        candidate: &Candidate,
        text: &str,
        lang: Lang,
        rules: &Answering,
    ) -> Option<Reading> {
        let [only] = &self.fitting_figures(text, lang)[..] else { return None };
        let sentence = &self.corpus.sentences[candidate.sentence];
        let is_lengthened = text.len() > sentence.range.len();
        let before = if is_lengthened { self.corpus.neighbour(candidate.sentence, -1) } else { None };
        let found = before
            .into_iter()
            .chain([candidate.sentence])
            .fold(0, |all, number| all | self.found_with_labels(number).any());
        let forms = &Lexicon::of(self.question.lang).forms;
        let needed = self.words_where(|word| {
            !word.light || (forms.extents.has(&word.text) && only.dimension() == "length")
        });
        let counts_it = match &self.measure {
            Some(Measure::Count(_)) => {
                self.found(&self.corpus.ids(&text[only.range.clone()], lang)).any() != 0
            }
            Some(Measure::Amount) => !only.is_bare() && !only.counts() && only.dimension() != "time",
            _ => true,
        };
        // In "a zero-column table" the figure describes a kind of table, and counts nothing.
        let is_an_adjective = text[only.range.clone()].contains('-') && only.counts();
        let is_sure = needed & !found == 0 && (counts_it || lang != Lang::EN) && !is_an_adjective;
        let reading =
            Reading { range: only.range.clone(), quantity: Some(only.clone()), margin: None, is_sure };
        (candidate.support >= rules.least_support).then_some(reading)
    }

    pub fn answer(
        &self,
        candidate: &Candidate,
        model: Option<&dyn Scorer>,
        rules: &Answering,
    ) -> Option<Answer> {
        // A row is read by its columns, and code states nothing.
        if matches!(self.corpus.part_kind(candidate.sentence), PartKind::TableRow | PartKind::Code)
            || (threads::is_envelope(self.corpus, candidate.sentence) && self.measure.is_some())
        {
            return None;
        }
        let source = &self.corpus.sources[candidate.source];
        let lang = self.corpus.lang_of(candidate.sentence);
        let within = standalone::excerpt(self, candidate.sentence)?.range;
        let text = &source.text()[within.clone()];
        let all = quantities(text, lang);
        let Reading { range, quantity, margin, is_sure } = match model {
            Some(model) if lang == Lang::EN && self.question.lang == Lang::EN => {
                self.read(candidate, text, model, rules)?
            }
            _ => self.only_figure(candidate, text, lang, rules)?,
        };
        let quantity = quantity.as_ref();
        let content = |text: &str| {
            let lowered = words::lowered(text);
            lowered
                .filter(|word| !Lexicon::of(lang).stop.has(word))
                .map(|word| words::term(&word, lang))
                .collect::<BTreeSet<_>>()
        };
        let terms = content(&text[range.clone()]);
        let echoes = terms.is_subset(&content(&self.question.text)) && !self.question.offers_a_choice();
        let years: Vec<i32> = all.iter().filter_map(Quantity::year).collect();
        let asked = &self.question.years;
        let is_date = quantity.is_some_and(Quantity::is_date);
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
        let scope = if is_date { None } else { quantity.and_then(|figure| self.scope(text, figure, lang)) };
        let is_of_another_scope =
            scope.is_some() && !Lexicon::of(lang).scopes.places(&self.question.text).is_empty();
        if is_of_another_scope {
            return None;
        }
        let is_a_near_miss = self.is_of_another_kind(candidate)
            || self.is_behind_a_table(candidate)
            || self.is_of_a_part(candidate)
            || self.describes_its_subject()
            || (!is_date && self.has_expired(text, lang));
        Some(Answer {
            candidate: *candidate,
            quote: source.quote(within.start + range.start..within.start + range.end)?,
            year_in_text: years.into_iter().max(),
            scope,
            margin,
            is_sure: is_sure && !is_a_near_miss && self.has_the_names(candidate),
            quantity: quantity.cloned(),
            terms,
        })
    }
}
