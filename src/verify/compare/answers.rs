//! Compares what two passages answer to a question that asks for a number or a date.

use super::super::statement::{Statement, share};
use super::{Comparison, Kind, LONGEST_STATEMENT};
use crate::config::Judging;
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::quantity::Quantity;
use crate::text::sentences;

/// `None` if the question asks for neither a number nor a date.
pub fn compare(a: &Statement, b: &Statement, question: &str, rules: &Judging) -> Option<Comparison> {
    let question = &question[..question.floor_char_boundary(LONGEST_STATEMENT)];
    let lexicon = Lexicon::of(a.lang);
    let plain = Plain::new(question);
    let asked = Statement::new(question, a.lang);
    let kind = if lexicon.answers.quantity.occur_in(&plain) {
        Kind::Number
    } else if lexicon.answers.date.occur_in(&plain) {
        Kind::Date
    } else {
        return None;
    };
    let (ours, theirs) = (answers(a, &asked, kind), answers(b, &asked, kind));
    if ours.iter().any(|ours| theirs.iter().any(|theirs| ours.compatible(theirs))) {
        return Some(Comparison::AGREE);
    }
    let telling: Vec<_> = asked
        .words
        .iter()
        .filter(|word| !lexicon.light.has(&question[word.range.clone()].to_lowercase()))
        .collect();
    // A snippet joins scraps of a page, so the question's words must be in the answer's own sentence.
    let on_question = |passage: &Statement, answer: &Quantity| {
        let sentence = sentences::split(passage.text, passage.lang)
            .into_iter()
            .find(|range| range.contains(&answer.range.start));
        let sentence = Statement::new(sentence.map_or("", |range| &passage.text[range]), passage.lang);
        share(&telling, |word| sentence.has(word)) >= rules.on_question
    };
    let ours: Vec<_> = ours.into_iter().filter(|answer| on_question(a, answer)).collect();
    let theirs: Vec<_> = theirs.into_iter().filter(|answer| on_question(b, answer)).collect();
    let rivals =
        |ours: &Quantity, theirs: &Quantity| ours.comparable(theirs) && !a.other_measure(ours, b, theirs);
    // Figures of different years both answer an undated question, and one of them is out of date.
    let apart = kind == Kind::Number && (asked.other_period(a) || asked.other_period(b));
    // A number that has lost its unit to an ellipsis could be the other's answer.
    let cut_off = |passage: &Statement| {
        passage.quantities.iter().any(|found| {
            let rest = passage.text[found.range.end..].trim_start();
            found.is_bare() && (rest.starts_with("...") || rest.starts_with('…'))
        })
    };
    let unsure = kind == Kind::Number && (cut_off(a) || cut_off(b));
    let conflict =
        !apart && !unsure && ours.iter().any(|ours| theirs.iter().any(|theirs| rivals(ours, theirs)));
    Some(if conflict { Comparison::conflict(kind) } else { Comparison::UNRELATED })
}

/// The quantities of the kind asked for, without those that the question itself gives. If some count
/// a noun of the question, only those.
fn answers<'s>(passage: &'s Statement, asked: &Statement, kind: Kind) -> Vec<&'s Quantity> {
    let given = |found: &Quantity| {
        asked.quantities.iter().any(|given| given.value() == found.value() && !found.counts())
    };
    // In "one light year is ...", the one is no answer.
    let article = |found: &Quantity| found.value() == 1. && found.counts();
    let fits = |found: &&Quantity| {
        found.is_date() == (kind == Kind::Date) && !found.is_ordinal() && !given(found) && !article(found)
    };
    let all = || passage.quantities.iter().filter(fits);
    let counts_it = |found: &&Quantity| {
        found.counts()
            && passage.words.iter().any(|word| word.range.end == found.range.end && asked.has(word))
    };
    let counted: Vec<_> = all().filter(counts_it).collect();
    if counted.is_empty() { all().collect() } else { counted }
}
