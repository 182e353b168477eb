//! A request for a summary: of which documents, and the draft that answers it.

use std::sync::Arc;

use serde_json::json;

use super::draft::Draft;
use super::inquiry::Inquiry;
use super::plan::Plan;
use crate::answer::{digest, themes};
use crate::domain::{Claim, Origin, Phrases, Source, fill, folded};
use crate::playbooks::file_name;
use crate::retrieve::Question;
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::words;

/// A text of this many bytes is long: it gets a longer summary, and its title is a subject rather than a question.
const LONG_TEXT: usize = 20_000;

/// The words by which a request for a summary names its subject. `None` if it is no such request.
pub fn subject(question: &Question) -> Option<Vec<String>> {
    let lexicon = Lexicon::of(question.lang);
    let requests = &lexicon.requests;
    if !requests.summary.occur_in(&Plain::new(&question.text)) || question.wants.is_some() {
        return None;
    }
    let is_document =
        |word: &str| lexicon.documents.has(word) || lexicon.documents.has(word.trim_end_matches('s'));
    let names_something = |word: &String| {
        !requests.summary.have_word(word)
            && !requests.whole.has(word)
            && !is_document(word)
            && !lexicon.light.has(word)
    };
    Some(question.words.iter().map(|word| word.text.clone()).filter(names_something).collect())
}

/// The places of the sources to summarise. There are none if the question is about a matter rather than a document.
pub fn documents(question: &Question, sources: &[Arc<Source>]) -> Vec<usize> {
    let places = 0..sources.len();
    let Some(subject) = subject(question) else {
        // "What's new in version 2?" may be just what a long document is called.
        let is_its_title = |source: &Source| {
            let title = source.title().split(['—', '|']).next().unwrap_or_default();
            *source.origin() == Origin::File
                && source.text().len() >= LONG_TEXT
                && folded(title) == folded(&question.text)
        };
        if question.wants.is_some() {
            return Vec::new();
        }
        return places.filter(|place| is_its_title(&sources[*place])).take(1).collect();
    };
    let name = |place: &usize| {
        let file = file_name(sources[*place].uri()).replace('.', " ");
        let name = folded(&format!("{file} {}", sources[*place].title()));
        name.split(' ').map(|word| words::term(word, question.lang)).collect::<Vec<_>>()
    };
    let has = |place: &usize, word: &String| name(place).contains(&words::term(word, question.lang));
    let named: Vec<usize> = places.filter(|place| subject.iter().all(|word| has(place, word))).collect();
    // "The lease" picks one file out of a folder, and "these documents" picks none.
    let kinds = &Lexicon::of(question.lang).documents;
    let of_that_kind =
        |place: &&usize| question.words.iter().any(|word| kinds.has(&word.text) && has(place, &word.text));
    let picked: Vec<usize> = named.iter().filter(of_that_kind).copied().collect();
    if picked.is_empty() { named } else { picked }
}

pub fn draft(inquiry: &Inquiry<'_>, plan: &Plan) -> Option<Draft> {
    let (corpus, phrases) = (&inquiry.corpus, Phrases::of(plan.lang));
    let mut wanted = documents(&plan.question, &corpus.sources);
    wanted.retain(|source| inquiry.originals[*source] == *source);
    let screen = inquiry.strategy.synthesis.screen_bytes;
    let mut summary = match wanted[..] {
        [] => return None,
        [only] => {
            let length = corpus.sources[only].text().len();
            digest::digest(
                corpus,
                only,
                if length >= LONG_TEXT { screen * 3 / 2 } else { screen.min(length / 2) },
            )
        }
        _ => themes::themes(corpus, &wanted, &phrases.other_sources),
    };
    let is_quoted = |source: &&usize| {
        summary.iter().any(|claim| claim.quotes[0].source() == corpus.sources[**source].id())
    };
    let (quoted, all) = (wanted.iter().filter(is_quoted).count(), wanted.len());
    if 0 < quoted && quoted < all {
        let text = fill(&phrases.left_out, &[("n", &quoted), ("all", &all)]);
        summary.push(Claim::computed(
            text,
            "count of documents",
            json!({"quoted": quoted, "documents": all}),
        ));
    }
    Some(Draft { summary, ..Draft::default() })
}
