//! "What is X?": the sentence that defines X, and not one that only uses it.

use crate::config::QuestionKind;
use crate::domain::PartKind;
use crate::retrieve::corpus::Word;
use crate::retrieve::{Candidate, Question, Ranked};
use crate::text::lexicon::Lexicon;
use crate::text::words;

const MAX_TERM_WORDS: usize = 3;
/// How far "means" may stand after a quoted term, as in: "X", for a work in any form, means…
const MAX_WORDS_BEFORE_MEANS: usize = 9;

/// How surely a sentence's form shows a definition.
const STATED: f32 = 1.0;
const UNDER_ITS_HEADING: f32 = 0.6;
const CALLED_SOMETHING: f32 = 0.5;
/// What is added to those for the best-ranked sentence. Others get a share of it, by their score.
const RANK_WORTH: f32 = 0.4;

/// The terms of the words that the question wants defined.
pub fn term_asked(question: &Question) -> Option<Vec<String>> {
    let text = &question.text;
    let lexicon = Lexicon::of(question.lang);
    let is_open =
        matches!(question.kind, QuestionKind::Fact | QuestionKind::Topic) && question.wants.is_none();
    if !is_open {
        return None;
    }
    let rest = lexicon.requests.definition.after(text)?;
    let quoted = rest.split(['"', '“', '”', '«', '»']).nth(1);
    let named = quoted.or(rest.split(" in ").next())?;
    let mut all: Vec<&str> = words::split(named).map(|word| &named[word]).collect();
    let says_mean = all.pop_if(|last| lexicon.forms.means.has(last)).is_some();
    if quoted.is_none() && !says_mean && words::lower(text).starts_with("what does") {
        return None;
    }
    let article = all.first().copied().filter(|first| lexicon.requests.articles.has(first));
    let all = &all[usize::from(article.is_some())..];
    // "What is the rent?" asks for a sum, and "What is the GIL?" for a meaning.
    let is_a_known_thing =
        article == Some("the") && !all.iter().all(|word| word.starts_with(char::is_uppercase));
    let is_term = (1..=MAX_TERM_WORDS).contains(&all.len())
        && all.iter().all(|word| !lexicon.stop.has(word) && !word.ends_with("'s"));
    (is_term && !is_a_known_thing)
        .then(|| all.iter().map(|word| words::term(&words::lower(word), question.lang)).collect())
}

/// The number of the best sentence that defines the term, if the question asks for one.
pub fn defining_sentence(ranked: &Ranked<'_>) -> Option<usize> {
    let term = term_asked(ranked.question)?;
    let best = ranked.candidates.first()?.score;
    let worth = |candidate: &Candidate| {
        Some((form(ranked, candidate, &term)? + RANK_WORTH * candidate.score / best, candidate.sentence))
    };
    let defining = || ranked.candidates.iter().filter_map(worth).max_by(|a, b| a.0.total_cmp(&b.0));
    entry_of_expansion(ranked).or_else(|| defining().map(|(_, sentence)| sentence))
}

/// A glossary explains an abbreviation under the words that it stands for.
fn entry_of_expansion(ranked: &Ranked<'_>) -> Option<usize> {
    let corpus = ranked.corpus;
    let expansion = &ranked.question.other_forms;
    if expansion.len() < 2 {
        return None;
    }
    let is_its_entry = |number: &usize| {
        let sentence = &corpus.sentences[*number];
        let name = sentence.term.map_or(&[][..], |label| &corpus.labels[label].words);
        sentence.quotable
            && name.len() == expansion.len()
            && corpus.words(name).all(|word| expansion.contains(&word.lower))
    };
    (0..corpus.sentences.len()).find(is_its_entry)
}

fn form(ranked: &Ranked<'_>, candidate: &Candidate, term: &[String]) -> Option<f32> {
    let corpus = ranked.corpus;
    let sentence = &corpus.sentences[candidate.sentence];
    let lexicon = Lexicon::of(corpus.lang_of(candidate.sentence));
    if !matches!(corpus.part_kind(candidate.sentence), PartKind::Paragraph | PartKind::Item) {
        return None;
    }
    let is_article = |word: &Word| lexicon.requests.articles.has(&word.lower);
    // A clause or a heading may have a number before it.
    let telling = |ids| -> Vec<&Word> {
        corpus
            .words(ids)
            .skip_while(|word| is_article(word) || word.lower.starts_with(char::is_numeric))
            .collect()
    };
    let opens_with_term = |all: &[&Word]| all.iter().map(|word| &word.term).take(term.len()).eq(term);
    let own = telling(&sentence.words);
    let after_term = if opens_with_term(&own) { &own[term.len()..] } else { &[] };
    let is_quoted = corpus.sentence(candidate).contains(['"', '“']);
    let reach = if is_quoted { MAX_WORDS_BEFORE_MEANS } else { 1 };
    if after_term.iter().take(reach).any(|word| lexicon.forms.means.has(&word.lower)) {
        return Some(STATED);
    }

    let parts = &corpus.sources[sentence.source].document().parts;
    let opens_paragraph = corpus.neighbour(candidate.sentence, -1).is_none();
    let above = (opens_paragraph && sentence.part > 0).then(|| parts[sentence.part - 1].kind);
    let is_named_by = |label: Option<usize>| {
        label.is_some_and(|label| {
            let text = corpus.label_text(sentence.source, label);
            let name = telling(&corpus.labels[label].words);
            let is_abbreviation =
                matches!(term, [only] if text.contains(&format!("({})", only.to_uppercase())));
            is_abbreviation
                || (name.len() == term.len()
                    && opens_with_term(&name)
                    && text.starts_with(char::is_alphanumeric))
        })
    };
    // A glossary says "A function that…", and a list of options "The function to call".
    let first = corpus.words(&sentence.words).next();
    let opens_definitely = first.is_some_and(|word| word.lower == "the");
    let opens_indefinitely = first.is_some_and(is_article) && !opens_definitely;
    let is_classified =
        matches!(after_term, [verb, next, ..] if lexicon.forms.is.has(&verb.lower) && is_article(next));
    let has_term = ranked.found(&sentence.words).any() != 0;
    match above {
        Some(PartKind::Term) if opens_indefinitely && is_named_by(sentence.term) => Some(STATED),
        Some(PartKind::Term) if is_named_by(sentence.term) && !opens_definitely => Some(UNDER_ITS_HEADING),
        Some(PartKind::Heading) if has_term && is_named_by(sentence.heading) => {
            Some(if opens_with_term(&own) { STATED } else { UNDER_ITS_HEADING })
        }
        _ => is_classified.then_some(CALLED_SOMETHING),
    }
}

#[test]
fn only_a_bare_term_is_one_to_define() {
    let term = |text| term_asked(&Question::new(text, None, 2026)).map(|terms| terms.join(" "));
    assert_eq!(term("What is a bollard?").unwrap(), "bollard");
    assert_eq!(term("What counts as \"Peak Hour\" in the tariff?").unwrap(), "peak hour");
    assert_eq!(term("What does draught mean?").unwrap(), "draught");
    for other in
        ["What is the toll?", "What is our toll?", "What does Varde export?", "What is Varde's area?"]
    {
        assert_eq!(term(other), None, "{other}");
    }
}
