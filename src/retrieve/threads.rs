//! Mail threads, in which a later message may take back what an earlier one said.

use std::collections::HashSet;

use super::Corpus;
use crate::domain::{Format, folded};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::quantity::{Quantity, quantities};
use crate::text::words;

const REPLY_MARKS: [&str; 7] = ["re", "fw", "fwd", "aw", "wg", "rv", "tr"];

/// A subject line without its marks of reply and forwarding.
pub fn subject(line: &str) -> String {
    folded(line).split(' ').skip_while(|word| REPLY_MARKS.contains(word)).collect::<Vec<_>>().join(" ")
}

/// Where a sentence stands in its thread.
struct Sent<'a> {
    thread: String,
    /// When it was sent, written as `2026-05-14 15:42` so that it sorts. Quoted history has none, and is older than
    /// any message's own words.
    time: Option<&'a str>,
}

fn sent(corpus: &Corpus, number: usize) -> Option<Sent<'_>> {
    let sentence = &corpus.sentences[number];
    let document = corpus.sources[sentence.source].document();
    if document.format != Format::Mail {
        return None;
    }
    let locator = document.locator_at(sentence.range.start)?;
    let heading = corpus.passages[sentence.passage].passage.headings.first()?;
    let message = locator.message.as_deref()?;
    let time = if locator.quoted { None } else { message.rsplit(", ").next() };
    Some(Sent { thread: subject(&document.text[heading.clone()]), time })
}

/// The sentences of later messages in its thread that say, or stand beside one that says, that something has changed.
/// The latest comes first.
pub fn later_changes(corpus: &Corpus, number: usize) -> Vec<usize> {
    let Some(earlier) = sent(corpus, number) else { return Vec::new() };
    let own = &corpus.sentences[number];
    let says_so = |other: usize| {
        Lexicon::of(corpus.lang_of(other)).corrections.occur_in(&Plain::new(corpus.text_of(other)))
    };
    let mut changes = Vec::new();
    for (other, sentence) in corpus.sentences.iter().enumerate().filter(|(_, sentence)| sentence.quotable) {
        let Some(later) = sent(corpus, other).filter(|later| later.thread == earlier.thread) else {
            continue;
        };
        // In quoted history, the later message stands higher up.
        let is_above = earlier.time.is_none() && sentence.source == own.source && sentence.part < own.part;
        if (later.time > earlier.time || is_above)
            && (says_so(other) || corpus.neighbour(other, -1).is_some_and(says_so))
        {
            changes.push((later.time, other));
        }
    }
    changes.sort_by(|a, b| b.0.cmp(&a.0));
    changes.into_iter().map(|(_, other)| other).collect()
}

/// The sentence of a later message that gives another figure or date for the same matter. A figure counts only if
/// `matter` accepts it.
pub fn correction(corpus: &Corpus, number: usize, matter: &dyn Fn(&Quantity) -> bool) -> Option<usize> {
    let figures = |number: usize| {
        let mut all = quantities(corpus.text_of(number), corpus.lang_of(number));
        all.retain(|figure| !figure.is_bare() && matter(figure));
        all
    };
    let changes = later_changes(corpus, number);
    if changes.is_empty() {
        return None;
    }
    let old = figures(number);
    let terms = subject_terms(corpus, number);
    changes.into_iter().find(|later| {
        let own = subject_terms(corpus, *later);
        // "Sorry, make that 4 June" names no matter of its own.
        let is_on_it = !own.is_disjoint(&terms) || own.is_empty();
        let is_new = |new: &Quantity| {
            old.iter().any(|old| old.comparable(new)) && !old.iter().any(|old| old.compatible(new))
        };
        is_on_it && figures(*later).iter().any(is_new)
    })
}

/// The sentence of a later message that changes some figure of the same sort, whatever it calls the matter.
pub fn possible_correction(
    corpus: &Corpus,
    number: usize,
    matter: &dyn Fn(&Quantity) -> bool,
) -> Option<usize> {
    let figures = |number: usize| quantities(corpus.text_of(number), corpus.lang_of(number));
    let changes = later_changes(corpus, number);
    let differs = |new: &Quantity| {
        figures(number).iter().any(|old| matter(old) && old.comparable(new) && !old.compatible(new))
    };
    changes.into_iter().find(|later| figures(*later).iter().any(|new| !new.is_bare() && differs(new)))
}

/// The sentence of a later message that has one of this sentence's names, and a new one to take its place.
pub fn renaming(corpus: &Corpus, number: usize) -> Option<usize> {
    let names = |number: usize| -> HashSet<&str> {
        let text = corpus.text_of(number);
        let months = &Lexicon::of(corpus.lang_of(number)).months;
        let all = words::split(text).skip(1).map(|word| &text[word]);
        all.filter(|word| word.starts_with(char::is_uppercase) && !months.has(&words::lower(word))).collect()
    };
    let old = names(number);
    later_changes(corpus, number).into_iter().find(|later| {
        let is_on_it = !subject_terms(corpus, *later).is_disjoint(&subject_terms(corpus, number));
        is_on_it && !names(*later).is_subset(&old)
    })
}

/// What a sentence is about, apart from its figures and its words of correction.
fn subject_terms(corpus: &Corpus, number: usize) -> HashSet<&str> {
    let lexicon = Lexicon::of(corpus.lang_of(number));
    let words = corpus.words(&corpus.sentences[number].words).filter(|word| {
        !word.stop
            && !word.lower.starts_with(|c: char| c.is_ascii_digit())
            && !lexicon.months.has(&word.lower)
            && !lexicon.light.has(&word.lower)
            && !lexicon.corrections.have_word(&word.lower)
    });
    words.map(|word| word.term.as_str()).collect()
}

/// Whether it is the line that says who sent a message and when.
pub fn is_envelope(corpus: &Corpus, number: usize) -> bool {
    let sentence = &corpus.sentences[number];
    let document = corpus.sources[sentence.source].document();
    document.format == Format::Mail
        && document.text[document.parts[sentence.part].range()].starts_with("From: ")
}
