//! Cuts a question of several parts into questions that stand alone.

use std::ops::Range;

use super::Question;
use crate::text::lexicon::Lexicon;
use crate::text::{sentences, words};

const MAX_PARTS: usize = 5;
const PRONOUNS: [&str; 3] = ["it", "its", "them"];

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Part {
    /// This part's clause in the user's own words, written as a question.
    pub title: String,
    pub question: Question,
}

/// Cuts `whole` into its parts. The list is empty if it asks only one thing, or more than `MAX_PARTS`.
pub fn parts(whole: &Question, this_year: i32) -> Vec<Part> {
    let text = &whole.text;
    let lexicon = Lexicon::of(whole.lang);
    let asking: Vec<Range<usize>> = sentences(text, whole.lang);
    let all_ask = asking.iter().all(|range| text[range.clone()].ends_with('?'));
    if asking.len() > 1 && !all_ask {
        return Vec::new();
    }
    let clauses: Vec<&str> = asking.into_iter().flat_map(|range| clauses(&text[range], lexicon)).collect();
    let mut parts: Vec<Part> = Vec::new();
    for clause in clauses {
        let subject = parts.first().map(|first| subject(&first.question)).unwrap_or_default();
        let mut question = Question::new(&with_subject(clause, &subject), Some(whole.lang), this_year);
        if question.words.is_empty() {
            // "Who built it and when?" is answered in one place.
            return Vec::new();
        }
        question.lang = whole.lang;
        match parts.first() {
            Some(first) if question.text == clause => {
                question.follow(&first.question);
            }
            Some(_) => {}
            None => {
                question.follow_all(&whole.earlier, Some(whole.lang), this_year);
            }
        }
        parts.push(Part { title: words::capitalised(clause.trim_end_matches(['?', '.'])) + "?", question });
    }
    if (2..=MAX_PARTS).contains(&parts.len()) { parts } else { Vec::new() }
}

/// Cuts one sentence wherever another question begins in it.
fn clauses<'a>(sentence: &'a str, lexicon: &Lexicon) -> Vec<&'a str> {
    let requests = &lexicon.requests;
    let all: Vec<Range<usize>> = words::split(sentence).collect();
    let word =
        |place: usize| all.get(place).map(|range| words::lower(&sentence[range.clone()])).unwrap_or_default();
    let opens_a_question =
        |place: usize| requests.interrogatives.has(&word(place)) || requests.auxiliaries.has(&word(place));
    if !opens_a_question(0) {
        return vec![sentence];
    }
    let mut clauses = Vec::new();
    let mut start = 0;
    for place in 2..all.len() {
        let is_joined = ["and", "y", "und", "et"].contains(&word(place - 1).as_str());
        let end = all[place - 1 - usize::from(is_joined)].end;
        let has_comma = sentence[end..all[place].start].contains([',', ';']);
        // After a bare comma, "which" and "who" begin a clause about the word before.
        let is_direct = ["what", "how", "why"].contains(&word(place).as_str());
        // Unless that clause has a pronoun of its own for the thing, as "who built it" has.
        let has_pronoun = (1..=2).any(|ahead| PRONOUNS.contains(&word(place + ahead).as_str()));
        let begins = if requests.interrogatives.has(&word(place)) {
            is_joined || (has_comma && (is_direct || has_pronoun))
        } else {
            requests.auxiliaries.has(&word(place))
                && is_joined
                && (has_comma || requests.subjects.has(&word(place + 1)))
        };
        if begins && start < end {
            clauses.push(&sentence[start..end]);
            start = all[place].start;
        }
    }
    clauses.push(&sentence[start..]);
    clauses
}

/// The question's last run of topic words: "Varde Bridge" in "How long is the Varde Bridge?"
pub(super) fn subject(question: &Question) -> String {
    let topic = question.topic();
    let all: Vec<&str> = words::split(&question.text).map(|word| &question.text[word]).collect();
    let is_topic = |word: &&str| topic.contains(&words::lower(word));
    let run = all.split(|word| !is_topic(word)).rfind(|run| !run.is_empty());
    run.unwrap_or_default().join(" ")
}

fn with_subject(clause: &str, subject: &str) -> String {
    let pronoun = words::split(clause).find(|word| PRONOUNS.contains(&&clause[word.clone()]));
    match pronoun {
        Some(word) if !subject.is_empty() => {
            let ending = if &clause[word.clone()] == "its" { "'s" } else { "" };
            format!("{}{subject}{ending}{}", &clause[..word.start], &clause[word.end..])
        }
        _ => clause.to_owned(),
    }
}

#[test]
fn each_part_names_its_subject() {
    let cut = |text: &str| {
        let all = parts(&Question::new(text, None, 2026), 2026);
        all.into_iter().map(|part| part.question.text).collect::<Vec<_>>()
    };
    assert_eq!(
        cut("How long is the Varde Bridge, who built it, and is it tolled?").last().unwrap(),
        "is Varde Bridge tolled?"
    );
    assert_eq!(cut("What is the toll? When was it raised?"), ["What is the toll?", "When was toll raised?"]);
    assert!(cut("Who built the bridge and when?").is_empty());
    assert!(cut("How and why did the mill close?").is_empty());
    assert!(cut("Who built the bridge, which opened in 1987?").is_empty());
}
