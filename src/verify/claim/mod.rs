//! Does a source back a sentence that cites it?

mod checks;
mod passages;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::passages::Passage;
use super::statement::{Statement, share};
use crate::config::Judging;
use crate::domain::{Lang, Verdict};
use crate::text::language;
use crate::text::scorers::Inference;

/// More than this is not one claim. It bounds the pairwise work.
const LONGEST_CLAIM: usize = 2_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Support {
    /// `Quoted`, `Supported`, `Unconfirmed` or `Contradicted`.
    pub verdict: Verdict,
    /// Bytes of the source, best first. For a claim that does not hold, the nearest there are.
    pub passages: Vec<Range<usize>>,
    /// Why it does not hold, for the reader.
    pub reason: Option<String>,
    /// It is contradicted, or has a figure or quotation that the source lacks. No rewording does that.
    pub is_false: bool,
}

impl Support {
    /// Whether it has a figure or quotation that the source lacks.
    pub fn invents(&self) -> bool {
        self.is_false && self.verdict != Verdict::Contradicted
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
}

/// Checks one claim. For several claims on one source, prepare a [`Cited`] once.
pub fn verify(claim: &str, source: &str, model: Option<&dyn Inference>, rules: &Judging) -> Support {
    Cited::new(source).verify(claim, model, rules)
}

/// A source, cut into sentences and read.
pub struct Cited<'a> {
    text: &'a str,
    lang: Lang,
    sentences: Vec<Passage<'a>>,
}

impl<'a> Cited<'a> {
    pub fn new(text: &'a str) -> Self {
        let lang = language::detect(text, Lang::EN);
        Self { text, lang, sentences: passages::read(text, lang) }
    }

    pub fn verify(&self, claim: &str, model: Option<&dyn Inference>, rules: &Judging) -> Support {
        if let Some(range) = passages::verbatim(self, claim) {
            return Support {
                verdict: Verdict::Quoted,
                passages: vec![range],
                reason: None,
                is_false: false,
            };
        }
        if claim.len() > LONGEST_CLAIM {
            let reason = Some("it is too long to be checked as one claim".to_owned());
            return Support { verdict: Verdict::Unconfirmed, passages: Vec::new(), reason, is_false: true };
        }
        let claim = Statement::new(claim.trim(), language::detect(claim, self.lang));
        let chosen = passages::choose(&self.sentences, &claim, rules);
        let passages = chosen.iter().map(|passage| passage.range.clone()).collect();
        let model = model.filter(|_| claim.lang == Lang::EN && self.lang == Lang::EN);
        match checks::details(&claim, self, &chosen, rules)
            .and_then(|()| meaning(&claim, &chosen, model, rules))
        {
            Ok(()) => Support { verdict: Verdict::Supported, passages, reason: None, is_false: false },
            Err(Objection { verdict, reason, is_false }) => {
                Support { verdict, passages, reason: Some(reason), is_false }
            }
        }
    }
}

fn meaning(
    claim: &Statement,
    chosen: &[&Passage],
    model: Option<&dyn Inference>,
    rules: &Judging,
) -> Result<(), Objection> {
    let wording = share(&claim.words, |word| chosen.iter().any(|passage| passage.statement.has(word)));
    if chosen.is_empty() || wording < rules.least_wording {
        return Err(Objection::unconfirmed("no passage of the source says this"));
    }
    let Some(judgement) = model.and_then(|model| model.judge(&passages::premise(chosen), claim.text)) else {
        // In a short claim, one changed word is the whole difference.
        return checks::wording(
            claim,
            chosen,
            claim.words.len().saturating_sub(rules.exact_words) as f32 * rules.reworded_alone,
            rules,
        );
    };
    // The model is shy of long claims. Where the words are the source's own, it need only not rule them out.
    let possible = judgement.entail >= rules.close_entailment && judgement.contradict < rules.refutation;
    if judgement.entail >= rules.entailment
        || (possible
            && checks::wording(claim, chosen, claim.words.len() as f32 * rules.reworded, rules).is_ok())
    {
        Ok(())
    } else if judgement.contradict >= rules.refutation
        && claim.share_in(&chosen[0].statement) >= rules.same_statement
    {
        Err(Objection::contradicted("the source says otherwise"))
    } else {
        Err(Objection::unconfirmed("the nearest passage does not say all of this"))
    }
}
