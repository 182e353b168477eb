//! Claims in the source's own words: whole sentences, and sentences shortened by nothing of weight.

use std::ops::Range;

use super::Place;
use super::evidence::Evidence;
use crate::domain::{Lang, PartKind};
use crate::text::lexicon::{Lexicon, WordSet};
use crate::text::quantity::{Quantity, quantities};
use crate::verify::statement::{Lists, Statement, Token, tokens};

const STOPS: [char; 2] = ['.', '。'];
/// A sentence may lose this many runs of words.
const MOST_CUTS: usize = 3;
/// A sentence with more tokens must match whole, since searching it for cuts would be slow.
const MOST_TOKENS: usize = 150;

/// Where the claim stands in a source as one or more whole sentences. A part of a sentence will not do, for the rest
/// may deny it.
pub fn verbatim(all: &[Evidence], claim: &str) -> Option<Place> {
    let claim = claim.trim().trim_end_matches(STOPS);
    if !claim.contains(char::is_alphanumeric) {
        return None;
    }
    all.iter().find_map(|first| {
        let source = first.source;
        let start = first.sentence().whole.start;
        let end = source.text.len() - after(&source.text[start..], claim)?.len();
        let last =
            source.sentences.get(source.sentences.partition_point(|sentence| sentence.whole.end < end))?;
        let is_whole = source.text[end..last.whole.end].trim_end_matches(STOPS).is_empty();
        (is_whole && first.disowned_by().is_none())
            .then_some(Place { source: first.source_number, range: start..last.whole.end })
    })
}

/// What follows `opening` at the start of `text`, whatever the spacing and the style of quote marks.
fn after<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let plain = |c| match c {
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        _ => c,
    };
    opening.split_whitespace().enumerate().try_fold(text, |rest, (place, word)| {
        let mut chars =
            if place == 0 { rest } else { rest.strip_prefix(char::is_whitespace)?.trim_start() }.chars();
        word.chars().all(|c| chars.next().map(plain) == Some(plain(c))).then_some(chars.as_str())
    })
}

/// The sentence of which the claim is a fair shortening, or the sentences of which its main clauses are.
pub fn shortened(chosen: &[Evidence], claim: &Statement) -> Option<Vec<Place>> {
    let find = |words: &str| {
        let evidence = chosen.iter().find(|evidence| {
            let sentence = evidence.sentence();
            sentence.kind != PartKind::Code
                && evidence.disowned_by().is_none()
                && Shortening::new(words, &evidence.source.text[sentence.whole.clone()], evidence.source.lang)
                    .is_fair()
        })?;
        Some(Place { source: evidence.source_number, range: evidence.sentence().whole.clone() })
    };
    if let Some(place) = find(claim.text) {
        return Some(vec![place]);
    }
    let clauses: Vec<&str> = claim.text.split("; ").flat_map(|part| part.split(", and ")).collect();
    // In its new company, a pronoun may point at something else.
    let points_back = |clause: &&str| Lexicon::of(claim.lang).pronouns.after(clause).is_some();
    if clauses.len() < 2 || clauses[1..].iter().any(points_back) {
        return None;
    }
    clauses.into_iter().map(find).collect()
}

struct Shortening<'a> {
    claim: Vec<Token>,
    sentence: Vec<Token>,
    text: &'a str,
    lang: Lang,
    lists: &'static Lists,
}

impl<'a> Shortening<'a> {
    fn new(claim: &str, text: &'a str, lang: Lang) -> Self {
        Self { claim: tokens(claim), sentence: tokens(text), text, lang, lists: Lists::of(lang) }
    }

    fn is_fair(&self) -> bool {
        // Without a language's lists, nothing tells what has weight.
        let cuts =
            if self.lists.sayings.is_empty() || self.sentence.len() > MOST_TOKENS { 0 } else { MOST_CUTS };
        let is_question = self.text.ends_with(['?', '？']);
        !self.claim.is_empty() && !is_question && self.fits(0, 0, cuts)
    }

    /// Whether the claim from its token `ours` on is the sentence from `theirs` on, with at most so many cuts.
    fn fits(&self, mut ours: usize, mut theirs: usize, cuts: usize) -> bool {
        loop {
            let is_next = |place: &usize| {
                self.sentence.get(*place).map(|token| &token.text)
                    == self.claim.get(ours).map(|token| &token.text)
            };
            let mut ends = (theirs + 1..=self.sentence.len())
                .filter(|end| is_next(end) || self.gap_before(*end).contains(')'));
            if cuts > 0 && ends.any(|end| self.may_cut(theirs..end) && self.fits(ours, end, cuts - 1)) {
                return true;
            } else if !is_next(&theirs) {
                return false;
            } else if ours == self.claim.len() {
                return true;
            }
            (ours, theirs) = (ours + 1, theirs + 1);
        }
    }

    fn may_cut(&self, cut: Range<usize>) -> bool {
        let lists = self.lists;
        let dropped = &self.sentence[cut.clone()];
        let is_one_of = |token: &Token, set: &WordSet| set.has(&token.text);
        let is_opening_article = cut == (0..1)
            && is_one_of(&dropped[0], &lists.articles)
            && self.sentence.get(1).is_some_and(|next| next.is_capitalised);
        if is_opening_article || dropped.iter().all(|token| is_one_of(token, &lists.asides)) {
            return true;
        } else if dropped.iter().any(|token| self.has_weight(token)) {
            return false;
        }
        let (before, after) = (self.gap_before(cut.start), self.gap_before(cut.end));
        let (first, last) = (&dropped[0], &dropped[dropped.len() - 1]);
        let is_denied =
            self.sentence[..cut.start].iter().any(|token| lists.is_negation(&token.text, self.lang));
        if before.contains('(') {
            // Words in brackets may limit the sentence, as "(in mice)" does. An abbreviation or a figure does not.
            after.contains(')')
                && (first.is_capitalised && dropped.len() == 1
                    || self.is_one_figure(first.range.start..last.range.end).is_some())
        } else if cut.start == 0 {
            let ends_clause = after.contains(';')
                || (is_one_of(last, &lists.joiners) && self.gap_before(cut.end - 1).contains(','));
            let has_subject = self
                .sentence
                .get(cut.end)
                .is_some_and(|next| is_one_of(next, &lists.articles) || next.is_capitalised);
            // After a verb of saying, the next clause is still somebody's words.
            let is_reported = dropped.iter().any(|token| is_one_of(token, &lists.relatives));
            (ends_clause && has_subject && !is_reported) || (after.contains(',') && self.is_circumstance(cut))
        } else if cut.end == self.sentence.len() {
            let is_set_off = before.contains([',', ';']);
            let adds_a_fact = if is_one_of(first, &lists.joiners) {
                is_set_off || (!is_denied && self.opens_with_verb(&dropped[1..]))
            } else {
                // As in ", down from 9% in 2022".
                let gives_a_figure = dropped.iter().any(|token| token.text.contains(char::is_numeric));
                let limits_it = is_one_of(first, &lists.scopes)
                    || is_one_of(first, &lists.restrictions)
                    || is_one_of(first, &lists.articles);
                is_set_off
                    && gives_a_figure
                    && !first.is_capitalised
                    && !limits_it
                    && !["which", "a"].contains(&first.text.as_str())
            };
            adds_a_fact || (!is_denied && self.is_circumstance(cut))
        } else {
            let is_aside = before.contains(',')
                && after.contains(',')
                && !is_one_of(first, &lists.scopes)
                && !first.is_capitalised;
            is_aside || (!is_denied && self.is_circumstance(cut))
        }
    }

    /// "And covers 18 km" adds a fact to the sentence. "And ammonia" is a part of the same one.
    fn opens_with_verb(&self, words: &[Token]) -> bool {
        let (lists, [verb, next, ..]) = (self.lists, words) else { return false };
        let has_object = lists.articles.has(&next.text)
            || next.text.contains(char::is_numeric)
            || Lexicon::of(self.lang).numbers.has(&next.text);
        lists.past.has(&verb.text)
            || lists.present.has(&verb.text)
            || (has_object && (verb.text.ends_with('s') || verb.text.ends_with("ed")))
    }

    fn is_one_figure(&self, range: Range<usize>) -> Option<Quantity> {
        let words = self.text.get(range)?.trim();
        quantities(words, self.lang).pop().filter(|only| only.range.len() == words.len() && !only.is_limit())
    }

    /// Whether it only gives the date or price of a past event. With a standing rule, those would limit it.
    fn is_circumstance(&self, cut: Range<usize>) -> bool {
        let is_past = |token: &Token| token.text.ends_with("ed") || self.lists.past.has(&token.text);
        let is_rule = self.claim.iter().any(|token| self.lists.present.has(&token.text));
        let first = &self.sentence[cut.start];
        let figure = self.is_one_figure(first.range.end..self.sentence[cut.end - 1].range.end);
        let is_all_figure = figure.is_some_and(|figure| figure.is_date() || figure.is_money());
        self.claim.iter().any(is_past) && !is_rule && self.lists.scopes.has(&first.text) && is_all_figure
    }

    fn has_weight(&self, token: &Token) -> bool {
        let lists = self.lists;
        let sets = [
            &lists.hedges,
            &lists.softeners,
            &lists.reports,
            &lists.conditions,
            &lists.contrasts,
            &lists.sayings,
        ];
        let is_month = token.is_capitalised && Lexicon::of(self.lang).months.has(&token.text);
        !is_month
            && (lists.is_negation(&token.text, self.lang) || sets.iter().any(|set| set.has(&token.text)))
    }

    /// The punctuation and space between a token and the one before it.
    fn gap_before(&self, place: usize) -> &str {
        let start = place.checked_sub(1).map_or(0, |before| self.sentence[before].range.end);
        &self.text[start..self.sentence.get(place).map_or(self.text.len(), |token| token.range.start)]
    }
}
