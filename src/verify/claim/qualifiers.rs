//! A claim that says more than its source: it drops a hedge, a condition or a limit, or makes a link into a cause.
//! The inference model passes most such claims, since nearly all their words are the source's.

use std::ops::Range;

use super::{Case, Objection};
use crate::text::lexicon::{Lexicon, Plain, WordSet};
use crate::verify::statement::{Lists, Statement, Token, Word, share, tokens};

/// A claim with this share of its words from one sentence restates that sentence.
const RESTATES: f32 = 0.6;
/// A hedge bears on so many content words after it.
const HEDGE_REACH: usize = 3;
/// A sentence's subject ends within so many words.
const SUBJECT_TOKENS: usize = 4;

/// A claim beside the sentence that it restates.
struct Restatement<'s> {
    claim: &'s Statement<'s>,
    ours: Vec<Token>,
    sentence: &'s Statement<'s>,
    theirs: Vec<Token>,
    lists: &'static Lists,
}

/// Objects if the claim drops a hedge, condition or limit of a sentence that it restates. It passes if any such
/// sentence has nothing that was dropped.
pub fn dropped(case: &Case) -> Result<(), Objection> {
    let mut first = None;
    for evidence in &case.chosen {
        let claim = &case.claim;
        let sentence = evidence.statement();
        // A sentence may say "it" for what the one before it, or any other, has named.
        let has_pronoun = tokens(sentence.text).iter().any(|token| token.text == "it");
        let is_said = |word: &Word| {
            sentence.has(word)
                || (has_pronoun && word.range.start == claim.words[0].range.start && case.mentions(word))
        };
        if claim.lang != sentence.lang || share(&claim.words, is_said) < RESTATES {
            continue;
        }
        let pair = Restatement {
            claim,
            ours: tokens(claim.text),
            sentence,
            theirs: tokens(sentence.text),
            lists: Lists::of(claim.lang),
        };
        match pair.hedge().or_else(|| pair.condition()).or_else(|| pair.scope()) {
            Some(range) => {
                first = first.or(Some(sentence.text[range].trim_end_matches([',', '.', ' ', ';'])))
            }
            None => return Ok(()),
        }
    }
    first.map_or(Ok(()), |words| {
        Err(Objection::unconfirmed(format!("it leaves out the source's \"{words}\"")))
    })
}

impl Restatement<'_> {
    fn claim_has(&self, sets: &[&WordSet]) -> bool {
        self.ours.iter().any(|token| sets.iter().any(|set| set.has(&token.text)))
    }

    /// The share of the sentence's words in this range that the claim has.
    fn kept(&self, range: &Range<usize>) -> f32 {
        share(self.sentence.words_in(range), |word| self.claim.has(word))
    }

    /// From a token to the end of its clause.
    fn rest_of_clause(&self, token: &Token) -> Range<usize> {
        token.range.start..self.sentence.clause_at(token.range.end).end
    }

    fn is_in_figure(&self, token: &Token) -> bool {
        self.sentence.quantities.iter().any(|figure| figure.range.contains(&token.range.start))
    }

    fn hedge(&self) -> Option<Range<usize>> {
        let lists = self.lists;
        if self.claim_has(&[
            &lists.hedges,
            &lists.softeners,
            &lists.reports,
            &lists.sayings,
            &lists.cautions,
            &lists.conditions,
            &lists.intentions,
        ]) {
            return None;
        }
        for (place, token) in self.theirs.iter().enumerate() {
            let next = self.theirs.get(place + 1);
            let opens_report =
                lists.reports.has(&token.text) && next.is_some_and(|next| lists.relatives.has(&next.text));
            let is_intended = lists.intentions.has(&token.text) && next.is_some_and(|next| next.text == "to");
            let is_hedge = is_intended
                || lists.hedges.has(&token.text)
                || lists.softeners.has(&token.text)
                || opens_report;
            let is_before_figure = next.is_some_and(|next| self.is_in_figure(next));
            let before = &self.sentence.text[..token.range.start];
            let is_in_brackets = before.rfind('(') > before.rfind(')');
            if !is_hedge
                || is_in_brackets
                || self.is_in_figure(token)
                || (is_before_figure && !opens_report)
                || (token.is_capitalised && place > 0)
            {
                continue;
            }
            let governed = self.sentence.words_in(&(token.range.end..self.rest_of_clause(token).end));
            let governed = &governed[..governed.len().min(HEDGE_REACH)];
            let adds_nothing = self.claim.words.iter().all(|word| self.sentence.has(word));
            let has_the_first = governed.first().is_some_and(|word| self.claim.has(word));
            if share(governed, |word| self.claim.has(word)) > 0.6 || (adds_nothing && has_the_first) {
                return Some(token.range.clone());
            }
        }
        None
    }

    fn condition(&self) -> Option<Range<usize>> {
        let lists = self.lists;
        if self.claim_has(&[&lists.conditions, &lists.contrasts, &lists.hedges]) {
            return None;
        }
        let conditions =
            self.theirs.iter().enumerate().filter(|(_, token)| lists.conditions.has(&token.text));
        for (place, token) in conditions {
            let condition = self.rest_of_clause(token);
            // A condition bears on the clause before it, or if it opens the sentence, on the one after it.
            let main = match place.checked_sub(1) {
                Some(before) => {
                    self.sentence.clause_at(self.theirs[before].range.start).start..token.range.start
                }
                None => self.sentence.clause_at(condition.end),
            };
            // "Provided" is as often a verb.
            let is_verb = token.text.starts_with("provid")
                && !self.theirs.get(place + 1).is_some_and(|next| lists.relatives.has(&next.text));
            if !is_verb && self.kept(&(token.range.end..condition.end)) < 0.5 && self.kept(&main) >= 0.5 {
                return Some(condition);
            }
        }
        None
    }

    /// A phrase that says of whom the sentence holds: "in mice", "who have served two years", "under 12".
    fn scope(&self) -> Option<Range<usize>> {
        let lists = self.lists;
        for (place, token) in self.theirs.iter().enumerate() {
            let is_limit = self.sentence.quantities.iter().any(|figure| {
                figure.is_limit()
                    && figure.range.start == token.range.start
                    && self.claim.counterpart(figure).is_none()
            });
            let before = self.sentence.words.iter().rfind(|word| word.range.end + 1 == token.range.start);
            let follows_kind = before.is_some_and(|word| {
                (!word.capitalised || word.range.start == 0)
                    && self.claim.has(word)
                    && is_plural(&self.sentence.text[word.range.clone()])
            });
            let phrase = self.phrase_at(place);
            if is_limit && follows_kind {
                return Some(self.rest_of_clause(token));
            }
            let words = self.sentence.words_in(&phrase);
            let is_of_a_kind = words
                .last()
                .is_some_and(|last| !last.capitalised && is_plural(&self.sentence.text[last.range.clone()]));
            let is_in = lists.scopes.has(&token.text)
                && is_of_a_kind
                && words.len() <= 2
                && !self.theirs[place..].iter().take(3).any(|token| self.is_in_figure(token));
            let is_among = place == 0 && token.text == "among";
            let is_whole_rest = phrase.end == self.rest_of_clause(token).end;
            let ends_sentence = self.sentence.words.last().is_some_and(|last| last.range.end <= phrase.end);
            let restricts_subject =
                lists.relatives.has(&token.text) && follows_kind && place <= SUBJECT_TOKENS && !ends_sentence;
            let is_a_rule =
                !self.ours.iter().any(|own| own.text.ends_with("ed") || lists.past.has(&own.text));
            let restricts_object =
                lists.restrictions.has(&token.text) && follows_kind && ends_sentence && is_a_rule;
            let limits_all = (is_in || is_among)
                && is_whole_rest
                && (place == 0 || (ends_sentence && before.is_some_and(|word| self.claim.has(word))));
            // A claim that has words of its own may have put the limit in those.
            let adds_nothing = self.claim.words.iter().all(|word| self.sentence.has(word));
            if !words.is_empty() && adds_nothing && (restricts_subject || restricts_object || limits_all) {
                return Some(phrase);
            }
        }
        None
    }

    /// From a token up to the end of its clause, or to where the claim takes the sentence up again.
    fn phrase_at(&self, place: usize) -> Range<usize> {
        let rest = self.rest_of_clause(&self.theirs[place]);
        let resumed = self.sentence.words_in(&rest).iter().find(|word| self.claim.has(word));
        rest.start..resumed.map_or(rest.end, |word| word.range.start)
    }
}

fn is_plural(word: &str) -> bool {
    (word.ends_with('s') && !word.ends_with("ss"))
        || ["people", "children", "men", "women", "mice", "staff"].contains(&word.to_lowercase().as_str())
}

/// Across languages nothing tells which words a hedge bears on, so a translation of a whole hedged sentence needs one.
pub fn lost_in_translation(case: &Case) -> Result<(), Objection> {
    if !case.is_translated() {
        return Ok(());
    }
    let Some(best) = case.chosen.first().map(|best| best.statement()) else { return Ok(()) };
    let (ours, theirs) = (Lists::of(case.claim.lang), Lists::of(best.lang));
    let cautious = [&ours.hedges, &ours.softeners, &ours.cautions, &ours.conditions, &ours.sayings];
    let is_cautious =
        tokens(case.claim.text).iter().any(|token| cautious.iter().any(|set| set.has(&token.text)));
    let is_one_clause = best.clause_at(0).end == best.text.len();
    let is_hedge = |token: &Token| {
        !token.is_capitalised && (theirs.hedges.has(&token.text) || theirs.softeners.has(&token.text))
    };
    match tokens(best.text).into_iter().find(is_hedge) {
        Some(hedge) if is_one_clause && !is_cautious => {
            Err(Objection::unconfirmed(format!("it leaves out the source's \"{}\"", hedge.text)))
        }
        _ => Ok(()),
    }
}

pub fn cause(case: &Case) -> Result<(), Objection> {
    let ours = Lists::of(case.claim.lang);
    let Some(best) = case.chosen.first().map(|best| best.statement()) else { return Ok(()) };
    let claim = Plain::new(case.claim.text);
    let sentence = Plain::new(best.text);
    let lists = Lists::of(best.lang);
    let asserts_cause = ours.causes.occur_in(&claim)
        && !ours.associations.occur_in(&claim)
        && !case.claim.words.iter().any(|word| word.denied);
    let gives_cause =
        lists.causes.occur_in(&sentence) || Lexicon::of(best.lang).cause_follows.occur_in(&sentence);
    let asserts_cause = asserts_cause && (case.is_translated() || case.claim.share_in(best) >= 0.5);
    if asserts_cause && lists.associations.occur_in(&sentence) && !gives_cause {
        return Err(Objection::unconfirmed("the source reports a link, not a cause"));
    }
    Ok(())
}

/// Objects to a sweeping word such as "always" that nothing in the chosen sentences backs.
pub fn absolutes(case: &Case) -> Result<(), Objection> {
    if case.is_translated() {
        return Ok(());
    }
    let ours = tokens(case.claim.text);
    let theirs: Vec<Token> =
        case.chosen.iter().flat_map(|evidence| tokens(evidence.statement().text)).collect();
    for group in &Lists::of(case.claim.lang).absolutes {
        let sweeping = ours.iter().find(|token| group.claimed.has(&token.text));
        if let Some(word) = sweeping
            && !theirs.iter().any(|token| group.backed_by.has(&token.text))
        {
            return Err(Objection::unconfirmed(format!("the source does not say \"{}\"", word.text)));
        }
    }
    Ok(())
}
