//! Do the cited sources back a claim?
//!
//! Rules can pass only a claim in the source's own words. Any other needs the inference model, and must also get past
//! the checks for slips that the model is blind to.

mod evidence;
mod figures;
mod qualifiers;
mod roles;
mod source;
mod terms;
#[cfg(test)]
mod tests;
mod wording;

use std::ops::Range;

use self::evidence::Evidence;
pub use self::evidence::model_reads;
pub use self::source::Cited;
use super::statement::{Statement, Word, share};
use crate::config::Judging;
use crate::domain::{Claim, Judge, Lang, Quote, Verdict};
use crate::text::language;
use crate::text::scorers::{Inference, Judgement};

/// More than this is not one claim. It bounds the pairwise work.
const LONGEST_CLAIM: usize = 2_000;

const NO_PASSAGE: &str = "no passage of the source says this";

const REWORDED: &str = "it is reworded, and its meaning was not checked";

type Check = fn(&Case) -> Result<(), Objection>;

/// The checks whose reasons tell a reader most come first, since only one objection is reported.
const CHECKS: [Check; 13] = [
    terms::quotations,
    figures::check,
    terms::identifiers,
    terms::names,
    roles::polarity,
    roles::section,
    roles::swapped,
    roles::borrowed_subject,
    figures::rates,
    qualifiers::dropped,
    qualifiers::lost_in_translation,
    qualifiers::cause,
    qualifiers::absolutes,
];

#[derive(Debug, Clone, PartialEq)]
pub struct Support {
    /// `Quoted`, `Supported`, `Unconfirmed` or `Contradicted`.
    pub verdict: Verdict,
    /// The passages that back the claim, the best first. If it does not hold, they are the nearest ones.
    pub passages: Vec<Place>,
    /// Why it has this verdict, in a few plain words for the reader.
    pub reason: String,
    pub judge: Judge,
    /// It is contradicted, or has a figure or quotation that the source lacks. Honest rewording can cause neither.
    pub is_false: bool,
}

/// Bytes of one of the sources that a claim was checked against.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub source: usize,
    pub range: Range<usize>,
}

impl Support {
    /// The verdict that a claim has, with each of its quotes as a source.
    pub fn of_claim(claim: &Claim) -> Self {
        let whole = |(source, quote): (usize, &Quote)| Place { source, range: 0..quote.text().len() };
        Self {
            verdict: claim.verdict,
            passages: claim.quotes.iter().enumerate().map(whole).collect(),
            reason: claim.note.clone().unwrap_or_default(),
            judge: claim.judge.unwrap_or(Judge::Rules),
            is_false: claim.verdict == Verdict::Contradicted,
        }
    }

    /// Whether it has a figure or quotation that the source lacks.
    pub fn invents(&self) -> bool {
        self.is_false && self.verdict != Verdict::Contradicted
    }

    /// Whether it is unconfirmed only for want of a judge of its meaning, and not for a slip that the rules found.
    pub fn is_undecided(&self) -> bool {
        self.verdict == Verdict::Unconfirmed
            && (self.judge != Judge::Rules || [NO_PASSAGE, REWORDED].contains(&self.reason.as_str()))
    }

    /// Why it does not hold, if it does not.
    pub fn objection(&self) -> Option<String> {
        (!self.verdict.holds()).then(|| self.reason.clone())
    }

    fn holding(verdict: Verdict, passages: Vec<Place>, reason: &str, judge: Judge) -> Self {
        Self { verdict, passages, reason: reason.to_owned(), judge, is_false: false }
    }
}

/// Why a claim does not hold.
struct Objection {
    verdict: Verdict,
    reason: String,
    is_false: bool,
}

impl Objection {
    fn unconfirmed(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unconfirmed, reason: reason.into(), is_false: false }
    }

    fn invented(reason: String) -> Self {
        Self { is_false: true, ..Self::unconfirmed(reason) }
    }

    fn contradicted(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Contradicted, reason: reason.into(), is_false: true }
    }

    fn by(self, judge: Judge, passages: Vec<Place>) -> Support {
        Support { verdict: self.verdict, passages, reason: self.reason, judge, is_false: self.is_false }
    }
}

/// A claim, and all that it is checked against.
struct Case<'s> {
    claim: Statement<'s>,
    sources: &'s [&'s Cited<'s>],
    all: Vec<Evidence<'s>>,
    /// The sentences that bear on the claim, the best first.
    chosen: Vec<Evidence<'s>>,
    premise: String,
    /// The inference model, if there is one and it can read the languages of the claim and its evidence.
    model: Option<&'s dyn Inference>,
    rules: &'s Judging,
}

/// Checks a claim against one bare text.
pub fn verify(claim: &str, source: &str, model: Option<&dyn Inference>, rules: &Judging) -> Support {
    verify_against(claim, &[&Cited::new(source)], model, rules)
}

/// Checks a claim against all the sources that it cites, since it may take one fact from each.
pub fn verify_against(
    claim: &str,
    sources: &[&Cited],
    model: Option<&dyn Inference>,
    rules: &Judging,
) -> Support {
    let all = Evidence::all(sources);
    if let Some(place) = wording::verbatim(&all, claim) {
        return Support::holding(
            Verdict::Quoted,
            vec![place],
            "these are the source's own words",
            Judge::Rules,
        );
    } else if claim.len() > LONGEST_CLAIM {
        return Objection::invented("it is too long to be checked as one claim".to_owned())
            .by(Judge::Rules, Vec::new());
    }
    let case = Case::new(claim, sources, all, model, rules);
    let passages: Vec<Place> = case.chosen.iter().map(Evidence::place).collect();
    if let Some(passages) = wording::shortened(&case.chosen, &case.claim) {
        let reason = "these are the source's words in their order, with nothing of weight left out";
        return Support::holding(Verdict::Supported, passages, reason, Judge::Rules);
    }
    let objections = CHECKS.iter().filter_map(|check| check(&case).err());
    if let Some(objection) = objections.min_by_key(|objection| !objection.is_false) {
        return objection.by(Judge::Rules, passages);
    } else if !case.has_evidence() {
        return Objection::unconfirmed(NO_PASSAGE).by(Judge::Rules, passages);
    }
    match case.judge_claim().map(|judgement| case.meaning(judgement)) {
        Some(Ok(())) => Support::holding(
            Verdict::Supported,
            passages,
            "the passage says this in other words",
            Judge::LocalModel,
        ),
        Some(Err(objection)) => objection.by(Judge::LocalModel, passages),
        None => Objection::unconfirmed(REWORDED).by(Judge::Rules, passages),
    }
}

impl<'s> Case<'s> {
    fn new(
        claim: &'s str,
        sources: &'s [&'s Cited<'s>],
        all: Vec<Evidence<'s>>,
        model: Option<&'s dyn Inference>,
        rules: &'s Judging,
    ) -> Self {
        let lang = language::detect(claim, sources.first().map_or(Lang::EN, |source| source.lang));
        let claim = Statement::new(claim.trim(), lang);
        let mut chosen = evidence::choose(&all, &claim, rules);
        if chosen.is_empty() && evidence::is_short(&all, rules) {
            chosen.clone_from(&all);
        }
        let premise = evidence::titles(&chosen, &claim) + &evidence::premise(&all, &chosen, rules);
        let is_readable = model_reads(lang) && chosen.iter().all(|own| model_reads(own.source.lang));
        let model = if is_readable { model } else { None };
        Self { claim, sources, all, chosen, premise, model, rules }
    }

    fn is_translated(&self) -> bool {
        self.sources.iter().any(|source| !source.sentences.is_empty())
            && self.sources.iter().all(|source| source.lang != self.claim.lang)
    }

    fn is_chosen(&self, evidence: &Evidence) -> bool {
        self.chosen
            .iter()
            .any(|own| (own.source_number, own.number) == (evidence.source_number, evidence.number))
    }

    /// Whether any source has the word, anywhere.
    fn mentions(&self, word: &Word) -> bool {
        self.all.iter().any(|evidence| evidence.statement().has(word))
            || self.sources.iter().any(|source| source.about.has(word))
    }

    /// The share of the claim's words that the chosen sentences have.
    fn wording(&self) -> f32 {
        share(&self.claim.words, |word| {
            self.chosen
                .iter()
                .any(|evidence| evidence.has_in_context(word) || evidence.source.about.has(word))
        })
    }

    fn has_evidence(&self) -> bool {
        let is_shown_whole = self.model.is_some() && evidence::is_short(&self.all, self.rules);
        !self.premise.is_empty()
            && (is_shown_whole || self.is_translated() || self.wording() >= self.rules.least_wording)
    }

    fn judge_claim(&self) -> Option<Judgement> {
        self.judge(&figures::as_in_source(self))
    }

    fn judge(&self, hypothesis: &str) -> Option<Judgement> {
        self.model?.judge(&self.premise, hypothesis)
    }

    fn meaning(&self, judgement: Judgement) -> Result<(), Objection> {
        // The model gives even a true long claim a low entailment, and one with an added fact almost none. So for a
        // long claim a little is enough, provided that the model sees no contradiction.
        let is_long = self.claim.words.len() >= self.rules.long_claim_words;
        let is_unopposed = judgement.entail >= self.rules.long_entailment
            && judgement.contradict <= self.rules.long_contradiction;
        if judgement.entail >= self.rules.entailment || (is_long && is_unopposed) {
            return Ok(());
        }
        // The model also sees a contradiction between sentences that are only about different things.
        let is_on_it = self.is_translated()
            || self
                .chosen
                .first()
                .is_some_and(|best| self.claim.share_in(best.statement()) >= self.rules.same_figure);
        if judgement.contradict >= self.rules.refutation && is_on_it {
            Err(Objection::contradicted("the source says otherwise"))
        } else {
            Err(Objection::unconfirmed("the nearest passage does not say all of this"))
        }
    }
}
