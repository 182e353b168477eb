//! Makes a sentence stand on its own: takes in what it leans on, or names what it is about.

use std::ops::Range;

use super::Ranked;
use super::corpus::Corpus;
use crate::domain::{PartKind, shorten};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::sentences::Ending;
use crate::text::words;

pub const LONGEST_EXCERPT: usize = 700;
const LONGEST_LABEL: usize = 90;
/// A row's last cell means nothing without the last of the heads.
const LONGEST_TABLE_HEAD: usize = 500;
/// A label is shown if it adds this much of the question to the quoted words.
const LABEL_WORTH: f32 = 0.25;

pub struct Excerpt {
    pub range: Range<usize>,
    /// The sentences within it.
    pub sentences: Range<usize>,
    /// The heading, term or title that says what it is about, where it does not say so itself.
    pub label: Option<String>,
}

/// The sentence with the text or label that it needs to be understood alone. `None` if neither can be had.
pub fn excerpt(ranked: &Ranked<'_>, number: usize) -> Option<Excerpt> {
    let corpus = ranked.corpus;
    let sentence = &corpus.sentences[number];
    let end = if sentence.ending == Ending::LeadIn {
        end_of_what_follows(corpus, number)?
    } else {
        sentence.range.end
    };
    let earlier = std::iter::successors(Some(number), |n| {
        corpus.neighbour(*n, -1).filter(|n| corpus.sentences[*n].quotable)
    });
    let mut within_reach = earlier
        .take(3)
        .take_while(|n| *n == number || end - corpus.sentences[*n].range.start <= LONGEST_EXCERPT);
    // A sentence that has none of the question owes its rank to the one before.
    let borrows = |n: usize| {
        let has_any = |n: usize| ranked.found(&corpus.sentences[n].words).any() != 0;
        n == number && !has_any(n) && corpus.neighbour(n, -1).is_some_and(has_any)
    };
    let first = within_reach.find(|n| !needs_context(corpus, *n) && !borrows(*n));
    let label = label(ranked, first.unwrap_or(number)..number + 1, first.is_none());
    if first.is_none() && label.is_none() {
        return None;
    }
    let first = first.unwrap_or(number);
    let taken_in = corpus.sentences[number..]
        .iter()
        .take_while(|next| next.source == sentence.source && next.range.end <= end);
    Some(Excerpt {
        range: corpus.sentences[first].range.start..end,
        sentences: first..number + taken_in.count(),
        label,
    })
}

/// Whether it opens with a word that points back, also after a short phrase: "In 1990, he left."
pub fn needs_context(corpus: &Corpus, number: usize) -> bool {
    let text = corpus.text_of(number);
    let lexicon = Lexicon::of(corpus.lang_of(number));
    let after_phrase =
        text.split_once(", ").filter(|(phrase, _)| phrase.split(' ').count() <= 3).map(|(_, rest)| rest);
    [Some(text), after_phrase].into_iter().flatten().any(|clause| {
        let opening = Plain::new(&clause[..clause.floor_char_boundary(60)]);
        let points =
            words::split(clause).take(3).any(|word| lexicon.demonstratives.has(&words::lower(&clause[word])));
        (points || lexicon.pronouns.open(&opening)) && !lexicon.self_contained.occur_in(&opening)
    })
}

/// Where the code or list that a sentence announces ends, if it is short enough to quote whole.
fn end_of_what_follows(corpus: &Corpus, number: usize) -> Option<usize> {
    let sentence = &corpus.sentences[number];
    let following = &corpus.sources[sentence.source].document().parts[sentence.part + 1..];
    let last = match following.first()?.kind {
        PartKind::Code => following.first(),
        _ => following.iter().take_while(|part| part.kind == PartKind::Item).last(),
    };
    last.map(|part| part.end).filter(|end| end - sentence.range.start <= LONGEST_EXCERPT)
}

/// The term, heading or title to show before these sentences, if one adds to them. With `needed`, they refer to
/// something that is not quoted, so any label is better than none.
pub fn label(ranked: &Ranked<'_>, sentences: Range<usize>, needed: bool) -> Option<String> {
    let corpus = ranked.corpus;
    let sentence = &corpus.sentences[sentences.end - 1];
    let source = &corpus.sources[sentence.source];
    let of_label =
        |label: usize| (&source.text()[corpus.labels[label].range.clone()], &corpus.labels[label].words);
    let quoted: Vec<_> =
        corpus.sentences[sentences].iter().map(|sentence| (ranked.found(&sentence.words), 1.0)).collect();
    let gain = |words: &[u32]| {
        ranked.coverage(&[&quoted[..], &[(ranked.found(words), 1.0)]].concat()) - ranked.coverage(&quoted)
    };
    let parts = &source.document().parts;
    // A row needs its table's head, and a definition its term.
    let is_bound = parts[sentence.part].kind == PartKind::TableRow
        || parts[..sentence.part].last().is_some_and(|part| part.kind == PartKind::Term);
    let term = sentence.term.map(of_label).filter(|(_, words)| is_bound || needed || gain(words) > 0.0);
    let title = source.document().title.as_deref().map(|title| (title, &corpus.texts[sentence.source].title));
    let best = || {
        // Between equals the last wins, and a heading says more than a title.
        let named =
            title.into_iter().chain(sentence.heading.map(of_label)).map(|(text, words)| (text, gain(words)));
        named
            .filter(|(_, gain)| needed || *gain >= LABEL_WORTH)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(text, _)| text)
    };
    let longest =
        if parts[sentence.part].kind == PartKind::TableRow { LONGEST_TABLE_HEAD } else { LONGEST_LABEL };
    term.map(|(text, _)| text)
        .or_else(best)
        .map(|text| shorten(text.trim_end_matches([' ', '#', '¶']), longest))
}
