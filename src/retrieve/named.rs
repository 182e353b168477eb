//! Tells which files a question names, as in "in my lease" or "the Apache license".

use std::path::Path;

use super::question::{Keyword, Question};
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// In a larger folder, such as a manual, nearly every noun is also some file's name.
const MAX_FILES: usize = 60;

/// The places in `paths` of the files to answer from. It is empty unless the question points at a file.
pub fn named_files(question: &str, lang: Lang, paths: &[&str]) -> Vec<usize> {
    if paths.len() > MAX_FILES {
        return Vec::new();
    }
    let lexicon = Lexicon::of(lang);
    let asked = name_words(question);
    let has = |word: &String| asked.iter().any(|own| words::term(own, lang) == words::term(word, lang));
    let names: Vec<Vec<String>> = paths
        .iter()
        .map(|path| name_words(&Path::new(path).file_stem().unwrap_or_default().to_string_lossy()))
        .collect();
    let mut pointed_at = Vec::new();
    for (place, word) in asked.iter().enumerate() {
        let follows_a_pointer =
            place >= 2 && lexicon.within.has(&asked[place - 2]) && lexicon.determiners.has(&asked[place - 1]);
        let is_a_kind_of_document = |word: &String| lexicon.documents.has(word);
        let names_a_kind =
            !is_a_kind_of_document(word) && asked[place + 1..].iter().take(2).any(is_a_kind_of_document);
        if (follows_a_pointer || names_a_kind) && is_telling(word, lexicon) {
            pointed_at.push(word);
        }
    }
    // A name that is a kind of document, or that most files share, is enough only if it is pointed at as such.
    let is_pointed_at = |name: &Vec<String>| {
        name.iter().any(|word| pointed_at.contains(&word) && lexicon.documents.has(word))
            || (name.iter().any(|word| pointed_at.contains(&word))
                && asked.iter().any(|word| lexicon.documents.has(word)))
    };
    if !names.iter().any(is_pointed_at) {
        return Vec::new();
    }
    // A question may compare the file that it points at with another that it only mentions.
    let shared =
        |name: &Vec<String>| -> Vec<String> { name.iter().filter(|word| has(word)).cloned().collect() };
    let mut named = Vec::new();
    for (place, name) in names.iter().enumerate() {
        let own = shared(name);
        let is_outdone = names
            .iter()
            .map(shared)
            .any(|other| other.len() > own.len() && own.iter().all(|word| other.contains(word)));
        // "My Acme contract" does not name the gym's contract.
        let is_another_one = own.iter().all(|word| lexicon.documents.has(word))
            && asked.windows(2).any(|pair| own.contains(&pair[1]) && is_telling(&pair[0], lexicon));
        if own.iter().any(|word| is_telling(word, lexicon)) && !is_outdone && !is_another_one {
            named.push(place);
        }
    }
    if named.len() == paths.len() { Vec::new() } else { named }
}

/// Whether the question has every word of the file's name.
pub fn mentions_file(question: &str, path: &str) -> bool {
    let asked = name_words(question);
    let path = Path::new(path);
    // The end of "Apache-2.0" is no extension.
    let is_version = path.extension().is_some_and(|end| end.to_string_lossy().parse::<u32>().is_ok());
    let name = if is_version { path.file_name() } else { path.file_stem() };
    let name = name_words(&name.unwrap_or_default().to_string_lossy());
    name.iter().any(|word| word.chars().count() > 2) && name.iter().all(|word| asked.contains(word))
}

/// Takes out the words that only name one of the files, since the answer need not have them.
pub fn drop_names(question: &mut Question, file_names: &[String]) {
    let names: Vec<String> = file_names
        .iter()
        .flat_map(|name| name_words(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy()))
        .collect();
    let lexicon = Lexicon::of(question.lang);
    let is_a_name = |word: &Keyword| names.contains(&word.text) || lexicon.documents.has(&word.text);
    if question.words.iter().any(|word| !word.light && !is_a_name(word)) {
        question.words.retain(|word| !is_a_name(word));
        // A reranker would take the passages that repeat the name for the best.
        let kept: Vec<&str> = question
            .asked
            .split(' ')
            .filter(|word| !name_words(word).first().is_some_and(|word| names.contains(word)))
            .collect();
        question.asked = kept.join(" ");
    }
}

fn is_telling(word: &str, lexicon: &Lexicon) -> bool {
    word.chars().count() > 2 && word.contains(char::is_alphabetic) && !lexicon.stop.has(word)
}

/// Splits a name into lower-case words, with any version apart. "GPL-3" and "GPLv3" both give "gpl" and "3".
fn name_words(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let version = &word[letters.len()..];
        let letters = if version.is_empty() { letters } else { letters.trim_end_matches('v') };
        all.extend([letters, version].into_iter().filter(|piece| !piece.is_empty()).map(str::to_owned));
    }
    all
}

#[test]
fn only_a_question_that_points_at_a_file_is_kept_to_it() {
    let paths = ["/d/flat-lease.pdf", "/d/Apache-2.0", "/d/GPL-2", "/d/GPL-3", "/d/garden.txt"];
    let named = |question: &str| named_files(question, Lang::EN, &paths);
    assert_eq!(named("How much is the deposit in my lease?"), [0]);
    assert_eq!(named("Does the Apache license cover patents?"), [1]);
    assert_eq!(named("How does GPLv3 differ from the Apache license?"), [1, 3]);
    assert_eq!(
        named_files("What is due in my Acme contract?", Lang::EN, &["/d/acme.md", "/d/gym-contract.md"]),
        [0]
    );
    assert!(named("May I smoke in the garden?").is_empty());
    assert!(named("What does the MIT license ask?").is_empty());
}
