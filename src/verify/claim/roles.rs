//! A claim that has the source's words in the wrong places: reversed, swapped, or said of somebody else.

use super::evidence::Evidence;
use super::{Case, Objection};
use crate::domain::PartKind;
use crate::text::lexicon::Lexicon;
use crate::text::words;
use crate::verify::statement::{Lists, Statement, Word, share, tokens};

/// A phrase is compared by so many of its words.
const PHRASE_WORDS: usize = 3;

pub fn polarity(case: &Case) -> Result<(), Objection> {
    let claim = &case.claim;
    let Some(best) = case.chosen.first().map(Evidence::statement) else {
        return Ok(());
    };
    if claim.lang != best.lang || !claim.reverses(best) || claim.share_in(best) < case.rules.same_statement {
        return Ok(());
    }
    // Of two facts that are set against each other, one is bound to look like the opposite.
    let has_contrast =
        tokens(claim.text).iter().any(|token| Lists::of(claim.lang).contrasts.has(&token.text));
    let model_agrees = case.judge_claim().is_some_and(|judgement| judgement.entail >= case.rules.refutation);
    if model_agrees && !claim.opposes(best) {
        // "Not until" and "keep until" say the same, which only the model can tell.
        Ok(())
    } else if has_contrast || model_agrees {
        Err(Objection::unconfirmed("the nearest passage may say the opposite"))
    } else {
        Err(Objection::contradicted("the source says the opposite"))
    }
}

/// The claim repeats a sentence that its heading or lead-in takes back, or puts it under another of the headings.
pub fn section(case: &Case) -> Result<(), Objection> {
    let claim = &case.claim;
    let mut sentences = case.chosen.iter().filter(|evidence| evidence.sentence().kind != PartKind::Heading);
    let has_of_claim =
        |evidence: &&Evidence| claim.words.iter().filter(|word| evidence.statement().has(word)).count();
    let Some(best) = sentences.by_ref().rev().max_by_key(has_of_claim) else { return Ok(()) };
    let is_denied = claim.words.iter().any(|word| word.denied);
    if let Some(denial) = best.disowned_by()
        && !is_denied
        && claim.share_in(best.statement()) >= case.rules.same_statement
    {
        return Err(Objection::unconfirmed(format!("the source has this under \"{denial}\"")));
    }
    let is_named =
        |heading: &Statement| !heading.words.is_empty() && heading.words.iter().all(|word| claim.has(word));
    let Some(own) = best.heading().filter(|own| !is_named(own)) else { return Ok(()) };
    for other in case
        .all
        .iter()
        .filter(|evidence| evidence.sentence().kind == PartKind::Heading)
        .map(Evidence::statement)
    {
        // Two headings of one sort share a word, as "Free plan" and "Team plan" do.
        let is_alike = other.words.len() == own.words.len() && other.words.iter().any(|word| own.has(word));
        let is_all_the_rest = claim.words.iter().all(|word| other.has(word) || best.statement().has(word));
        if is_alike
            && is_named(other)
            && is_all_the_rest
            && !other.words.iter().all(|word| best.statement().has(word))
        {
            return Err(Objection::unconfirmed(format!(
                "the source says this under \"{}\"",
                own.text.trim_start_matches(['#', ' '])
            )));
        }
    }
    Ok(())
}

/// The terms of all its words but the articles.
fn terms(statement: &Statement) -> Vec<String> {
    let mut all = tokens(statement.text);
    all.retain(|token| !Lists::of(statement.lang).articles.has(&token.text));
    all.iter().map(|token| words::term(&token.text, statement.lang)).collect()
}

/// "A bought B" for "B bought A": the same words in the middle, and what stands on either side has changed places.
pub fn swapped(case: &Case) -> Result<(), Objection> {
    let claim = &case.claim;
    let Some(best) = case.chosen.first().map(Evidence::statement) else {
        return Ok(());
    };
    let ours = terms(claim);
    let theirs = terms(best);
    let lexicon = Lexicon::of(claim.lang);
    let is_content = |term: &String| !lexicon.stop.has(term);
    for start in 1..ours.len() {
        for their_start in (1..theirs.len()).filter(|at| theirs[at - 1] != ours[start - 1]) {
            let length = ours[start..].iter().zip(&theirs[their_start..]).take_while(|(a, b)| a == b).count();
            let middle = &ours[start..start + length];
            let left = &ours[start - 1];
            let Some(right) = ours.get(start + length) else { continue };
            let their_left = &theirs[their_start.saturating_sub(PHRASE_WORDS)..their_start];
            let their_right =
                &theirs[their_start + length..theirs.len().min(their_start + length + PHRASE_WORDS)];
            let has_changed_sides = their_right.contains(left)
                && their_left.contains(right)
                && !their_left.contains(left)
                && !their_right.contains(right);
            let is_direct = is_content(left)
                && is_content(right)
                && their_left.last().is_some_and(is_content)
                && their_right.first().is_some_and(is_content);
            // The two sides of "and", "is" and "known as" can change places.
            let is_list = middle.iter().all(|term| !is_content(term) && term != "than")
                || middle.iter().any(|term| Lists::of(claim.lang).joiners.has(term))
                || middle.last().is_some_and(|term| term == "as")
                || claim
                    .words
                    .iter()
                    .filter(|word| middle.contains(&word.sense))
                    .all(|word| word.capitalised)
                    && middle.iter().all(|term| claim.words.iter().any(|word| word.sense == *term));
            if has_changed_sides && is_direct && !is_list {
                return Err(Objection::unconfirmed("the source has these two the other way round"));
            }
        }
    }
    if has_swapped_figures(claim, best) {
        return Err(Objection::unconfirmed("the source gives these figures in the other order"));
    }
    Ok(())
}

/// Two figures have changed places, while the things that they are said of have not.
fn has_swapped_figures(claim: &Statement, sentence: &Statement) -> bool {
    claim.quantities.windows(2).any(|pair| {
        let place = |figure| sentence.quantities.iter().position(|stated| stated.backs(figure));
        let (first, second) = (claim.clause_at(pair[0].range.start), claim.clause_at(pair[1].range.start));
        let places_of = |own: &[Word], other: &[Word]| -> Vec<usize> {
            let own = own.iter().filter(|word| !other.iter().any(|shared| shared.sense == word.sense));
            own.filter_map(|word| sentence.words.iter().position(|theirs| theirs.sense == word.sense))
                .collect()
        };
        let (first, second) = (claim.words_in(&first), claim.words_in(&second));
        let ends = places_of(first, second).into_iter().max().zip(places_of(second, first).into_iter().min());
        pair[0].comparable(&pair[1])
            && place(&pair[0]).zip(place(&pair[1])).is_some_and(|(first, second)| first > second)
            && ends.is_some_and(|(first, second)| first < second)
    })
}

/// The claim takes its subject from one sentence and all the rest from another, which has a subject of its own.
pub fn borrowed_subject(case: &Case) -> Result<(), Objection> {
    let claim = &case.claim;
    let mut other = None;
    for evidence in case.chosen.iter().filter(|evidence| evidence.table_head().is_none()) {
        let sentence = evidence.statement();
        // The predicate is the longest ending of the claim that the sentence has.
        let start = claim.words.iter().rposition(|word| !sentence.has(word)).map_or(0, |last| last + 1);
        let (subject, predicate) = claim.words.split_at(start);
        if predicate.len() >= 2 && subject.first().is_none_or(|word| evidence.has_in_context(word)) {
            return Ok(());
        }
        let is_known = share(subject, |word| case.mentions(word)) == 1.0;
        // A second clause may bring the sentence's own subject along.
        let has_its_subject = predicate
            .first()
            .zip(sentence.words.first())
            .is_some_and(|(ours, theirs)| ours.capitalised && ours.sense == theirs.sense);
        if predicate.len() < 2 || has_its_subject || subject.len() > PHRASE_WORDS + 1 || !is_known {
            continue;
        }
        // "Ann was born in Varde. Varde is a port" does say where Ann was born.
        let is_bridged = |words: &&[Word]| {
            let mut about_ours =
                case.chosen.iter().map(Evidence::statement).filter(|other| other.has(&subject[0]));
            about_ours.any(|other| words.iter().all(|word| other.has(word)))
        };
        match own_subject(evidence, claim).filter(|words| !is_bridged(words)) {
            Some(words) => other = other.or(Some(sentence.spell(words))),
            None => return Ok(()),
        }
    }
    other.map_or(Ok(()), |name| Err(Objection::unconfirmed(format!("the source says this of \"{name}\""))))
}

/// The words that a sentence opens with, if they name something that the claim does not. "It" and "the company" only
/// point back, and may well point at the claim's subject.
fn own_subject<'s>(evidence: &Evidence<'s>, claim: &Statement) -> Option<&'s [Word]> {
    let sentence = evidence.statement();
    let opening = tokens(sentence.text).into_iter().next()?;
    let words = sentence.words_in(&sentence.clause_at(0));
    let subject = &words[..words.len().min(PHRASE_WORDS)];
    let has_name = subject.iter().any(|word| word.capitalised && word.range.start > 0 && !claim.has(word));
    let is_function_word =
        Lexicon::of(sentence.lang).stop.has(&opening.text) && !["a", "an"].contains(&opening.text.as_str());
    let is_new = subject.iter().take(2).any(|word| !claim.has(word));
    let names_its_own = if is_function_word { opening.text == "the" && has_name } else { is_new };
    let end = subject.iter().rposition(|word| !claim.has(word))?;
    (names_its_own && evidence.antecedent().is_none()).then(|| &subject[..=end])
}
