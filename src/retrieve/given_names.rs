//! Names that all the sources take for granted. Asked of Acme's annual report, "Acme's inventories" are on a page that
//! never says Acme, while the auditor's letter says it in every line.

use std::sync::Arc;

use super::question::Question;
use crate::domain::{Origin, Source, folded};

/// The name of the file or folder is looked at, and those of this many folders above it.
const FOLDERS_ABOVE: usize = 3;
const SHORTEST_NAME: usize = 3;

/// Finds the question's names in the path that all the sources share, and makes them light.
pub fn take_as_given(question: &mut Question, sources: &[Arc<Source>]) {
    let path = shared_path(sources);
    let is_name = |index: usize| {
        question.words.get(index).is_some_and(|word| word.exact && word.text.chars().all(char::is_alphabetic))
    };
    let mut given = Vec::new();
    for (index, word) in question.words.iter().enumerate().filter(|(index, _)| is_name(*index)) {
        // A file's name often runs two words together.
        let with_before = index
            .checked_sub(1)
            .filter(|before| given.contains(before))
            .map(|before| format!("{}{}", question.words[before].text, word.text));
        let opens_a_word = |name: &str| path.iter().any(|own| own.starts_with(name));
        if (word.text.len() >= SHORTEST_NAME && opens_a_word(&word.text))
            || with_before.is_some_and(|both| opens_a_word(&both))
        {
            given.push(index);
        }
    }
    // "What is Acme?" is about nothing else.
    let is_about_more =
        question.words.iter().enumerate().any(|(index, word)| !word.light && !given.contains(&index));
    if is_about_more {
        for index in given {
            question.words[index].light = true;
            question.given.push(question.words[index].text.clone());
        }
    }
}

/// The words at the end of the path that all the sources share, in lower case. There are none unless all the
/// sources are files.
fn shared_path(sources: &[Arc<Source>]) -> Vec<String> {
    let Some(first) = sources.first() else { return Vec::new() };
    if sources.iter().any(|source| *source.origin() != Origin::File) {
        return Vec::new();
    }
    let mut shared: Vec<&str> = first.uri().split(['/', '\\']).collect();
    for source in sources {
        let same = shared.iter().zip(source.uri().split(['/', '\\'])).take_while(|(a, b)| *a == b).count();
        shared.truncate(same);
    }
    // A home folder has its owner's name, and their files are not all about them.
    if let Some(homes) = shared.iter().take(3).position(|folder| ["home", "Users"].contains(folder)) {
        shared.drain(..(homes + 2).min(shared.len()));
    }
    let last = shared[shared.len().saturating_sub(FOLDERS_ABOVE + 1)..].join(" ");
    folded(&last).split(' ').map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Document;

    #[test]
    fn a_name_in_the_shared_path_is_given_unless_it_is_all_that_is_asked() {
        let source = |path: &str| {
            Arc::new(Source::new(path.into(), Origin::File, Document::default(), chrono::Utc::now()))
        };
        let given = |text, paths: &[&str]| {
            let mut question = Question::new(text, None, 2026);
            take_as_given(&mut question, &paths.iter().map(|path| source(path)).collect::<Vec<_>>());
            question.given
        };
        assert_eq!(
            given("What were Varde Ferries' debts?", &["/a/VARDEFERRIES_2020.pdf"]),
            ["varde", "ferries"]
        );
        assert!(given("What were Varde's debts?", &["/a/varde.pdf", "/a/norvik.pdf"]).is_empty());
        assert!(given("What were Varde's debts?", &["/home/varde/notes.txt"]).is_empty());
        assert!(given("What is Varde?", &["/a/varde.pdf"]).is_empty());
    }
}
