//! Cuts a long request into the things that it asks for, by its own lists and sentences.

use std::sync::LazyLock;

use regex::Regex;

use super::Question;
use super::parts::{Part, parts, subject};
use super::question::{Keyword, MAX_WORDS};
use super::request::what_is_asked;
use crate::domain::{Lang, shorten};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::{sentences, words};

/// A shorter request with no list is a question, perhaps with a remark.
const LEAST_CHARS: usize = 120;
const LEAST_LISTED: usize = 3;
const MAX_SUBJECT_WORDS: usize = 3;

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[-*•–]|\(?(?:[0-9]{1,2}|[a-z])[.)])\s+").expect("the pattern is valid")
});
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^|\s)\(?([0-9]{1,2}|[a-z])[.)]\s+").expect("the pattern is valid"));

#[derive(Default)]
pub struct LongRequest {
    /// The things that it asks for, in the user's own words.
    pub parts: Vec<String>,
    /// Its sentences that say how to answer.
    pub constraints: Vec<String>,
    /// What its opening sentence is about, which a part may take for granted.
    subject: Vec<String>,
}

struct Paragraph {
    text: String,
    is_item: bool,
}

impl LongRequest {
    /// The result has no parts unless the text asks for at least two things. A few questions in a row give none
    /// either, since [`parts`] cuts those.
    pub fn read(text: &str, lang: Lang, this_year: i32) -> Self {
        let mut request = Self::default();
        let paragraphs = paragraphs(text);
        let has_list = paragraphs.iter().any(|paragraph| paragraph.is_item);
        if !has_list && text.chars().count() < LEAST_CHARS {
            return request;
        }
        for Paragraph { text, is_item } in &paragraphs {
            let before = request.parts.len();
            for sentence in sentences(text, lang).into_iter().map(|range| &text[range]) {
                request.take(sentence, *is_item && request.parts.len() == before, lang);
            }
        }
        request.parts.retain(|part| !Question::new(part, Some(lang), this_year).topic().is_empty());
        let whole = Question::new(&what_is_asked(&shorten(text, usize::MAX), lang), Some(lang), this_year);
        let is_a_few_questions = !has_list && !parts(&whole, this_year).is_empty();
        // Two sentences of plain prose are more often one question and a hint on how to work it out.
        let asking = request.parts.iter().filter(|part| part.ends_with('?')).count();
        let least = if has_list || asking > 1 { 2 } else { LEAST_LISTED };
        if is_a_few_questions || request.parts.len() < least {
            request.parts.clear();
        }
        if let Some(first) = paragraphs.first().filter(|first| !first.is_item) {
            request.subject = subject_of(&first.text, lang, this_year);
        }
        request
    }

    fn take(&mut self, sentence: &str, opens_an_item: bool, lang: Lang) {
        let requests = &Lexicon::of(lang).requests;
        let bare = what_is_asked(sentence, lang);
        let plain = Plain::new(&bare);
        let asks = bare.ends_with(['?', '？']);
        let listed = if asks || opens_an_item { Vec::new() } else { listed(&bare, lang) };
        if !asks && requests.instructions.open(&plain) {
            self.constraints.push(bare);
        } else if listed.len() >= LEAST_LISTED {
            self.parts.extend(listed);
        } else if !bare.ends_with(':') && (asks || opens_an_item || requests.commands.open(&plain)) {
            self.parts.push(trimmed(&bare).to_owned());
        }
    }

    /// One of its parts, with the subject if it does not name that itself.
    pub fn part(&self, text: &str, lang: Lang, this_year: i32) -> Part {
        let mut question = Question::new(text, Some(lang), this_year);
        let is_named = question.words.iter().any(|word| self.subject.contains(&word.text));
        if !is_named && !self.subject.is_empty() {
            let taken_on =
                self.subject.iter().map(|word| Keyword { text: word.clone(), light: true, exact: false });
            question.words.extend(taken_on);
            question.words.truncate(MAX_WORDS);
            question.asked = format!("{}: {text}", self.subject.join(" "));
        }
        Part { title: words::capitalised(text), question }
    }
}

/// Wrapped lines are joined, and a list within one line is taken apart.
fn paragraphs(text: &str) -> Vec<Paragraph> {
    let mut all: Vec<Paragraph> = Vec::new();
    let mut is_open = false;
    for line in text.lines() {
        let bullet = BULLET.find(line);
        let goes_on = line.starts_with(char::is_whitespace) || line.starts_with(char::is_lowercase);
        let own = line[bullet.map_or(0, |bullet| bullet.end())..].trim();
        let is_first = all.is_empty();
        match all.last_mut() {
            _ if own.is_empty() => {}
            Some(last) if is_open && bullet.is_none() && (goes_on || !last.is_item) => {
                last.text += &format!(" {own}");
            }
            // The first number is left in, to begin the count.
            _ if is_first && numbered(line).len() > 1 => {
                all.push(Paragraph { text: line.to_owned(), is_item: false });
            }
            _ => all.push(Paragraph { text: own.to_owned(), is_item: bullet.is_some() }),
        }
        is_open = !own.is_empty();
    }
    let mut cut = Vec::new();
    for paragraph in all {
        let marks = numbered(&paragraph.text);
        if marks.len() < 2 {
            cut.push(paragraph);
            continue;
        }
        if marks[0].start > 0 {
            cut.push(Paragraph { text: format!("{}:", &paragraph.text[..marks[0].start]), is_item: false });
        }
        for (place, mark) in marks.iter().enumerate() {
            let end = marks.get(place + 1).map_or(paragraph.text.len(), |next| next.start);
            cut.push(Paragraph { text: paragraph.text[mark.end..end].to_owned(), is_item: true });
        }
    }
    cut
}

/// The marks that count up from 1 or from a.
fn numbered(text: &str) -> Vec<std::ops::Range<usize>> {
    let mut marks = Vec::new();
    for found in NUMBER.captures_iter(text) {
        let letter = ('a'..='z').nth(marks.len()).map(String::from).unwrap_or_default();
        if found[1] == (marks.len() + 1).to_string() || found[1] == letter {
            marks.push(found.get_match().range());
        }
    }
    marks
}

/// What a sentence lists after a colon, or after a word such as "cover".
fn listed(sentence: &str, lang: Lang) -> Vec<String> {
    let after_word = Lexicon::of(lang).requests.covering.places(sentence).first().map(|place| place.end);
    let Some(start) = sentence.find(": ").map(|colon| colon + 1).or(after_word) else { return Vec::new() };
    let list = &sentence[start..];
    let pieces = list.split(if list.contains(';') { "; " } else { ", " });
    pieces.map(|piece| trimmed(piece).to_owned()).filter(|piece| !piece.is_empty()).collect()
}

/// A list's item without its joining "and" and its closing punctuation.
fn trimmed(item: &str) -> &str {
    let mut item = item.trim();
    for joiner in ["and", "y", "und", "et"] {
        item = item.strip_prefix(&format!("{joiner} ")).unwrap_or(item);
        item = item.strip_suffix(&format!(" {joiner}")).unwrap_or(item);
    }
    item.trim_end_matches(['.', ',', ';'])
}

/// The names in the opening sentence, or else the last of its words that say what it is about.
fn subject_of(paragraph: &str, lang: Lang, this_year: i32) -> Vec<String> {
    let Some(first) = sentences(paragraph, lang).first().map(|range| &paragraph[range.clone()]) else {
        return Vec::new();
    };
    let list = Lexicon::of(lang).requests.covering.places(first).first().map(|place| place.start);
    let end = first.find(':').into_iter().chain(list).min().unwrap_or(first.len());
    let opening = Question::new(&first[..end], Some(lang), this_year);
    let is_name = |word: &&Keyword| word.exact && word.text.contains(char::is_alphabetic);
    let mut names: Vec<String> = opening.words.iter().filter(is_name).map(|word| word.text.clone()).collect();
    if names.is_empty() {
        names = subject(&opening).split_whitespace().map(words::lower).collect();
    }
    names.truncate(MAX_SUBJECT_WORDS);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<String> {
        LongRequest::read(text, Lang::EN, 2026).parts
    }

    #[test]
    fn a_list_is_found_however_it_is_typed() {
        for text in [
            "A note on the Varde Bridge, please:\n- its length\n- the cost of\n  the deck\n* tolls\n\nKeep it short.",
            "I need a note on the Varde Bridge: (1) its length; (2) the cost of the deck; and (3) tolls.",
            "1. its length 2. the cost of the deck 3. tolls",
            "Our board meets on Monday, and wants a note on the Varde Bridge. It should cover its length, the cost \
             of the deck, and tolls. Keep it short.",
        ] {
            assert_eq!(cut(text), ["its length", "the cost of the deck", "tolls"], "{text}");
        }
    }

    #[test]
    fn a_question_with_its_background_is_not_cut() {
        let text = "We are moving to Norvik next spring, and I will have to drive to work in Varde on most days. \
            How long is the bridge? Explain your working.";
        assert!(cut(text).is_empty() && cut("What is the toll? When was it raised?").is_empty());
    }

    #[test]
    fn a_part_takes_on_the_subject() {
        let request = LongRequest::read("Brief me on the Varde Bridge.\n- tolls\n- length", Lang::EN, 2026);
        assert_eq!(request.part("tolls", Lang::EN, 2026).question.asked, "varde bridge: tolls");
    }

    #[test]
    fn any_text_can_be_cut() {
        let pieces =
            ["1. ", "(2) ", "- ", "\n", "cover ", "é", ", ", ": ", "Why", "? ", "桥", " ", "a) ", "b. "];
        let mut dice = fastrand::Rng::with_seed(3);
        for _ in 0..1_000 {
            let text: String = (0..dice.usize(..60)).map(|_| pieces[dice.usize(..pieces.len())]).collect();
            let parts = cut(&text);
            assert!(parts.len() != 1 && parts.iter().all(|part| !part.trim().is_empty()), "{text:?}");
        }
    }
}
