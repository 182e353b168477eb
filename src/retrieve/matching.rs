//! Which words of a corpus are forms of the words that are searched for.

use std::collections::HashMap;

use super::corpus::{Corpus, Word};
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// Two stems that share this many letters are taken to be of one family.
const SHARED_LETTERS: usize = 5;

/// Which of the question's words a text has, one bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub struct TermMatches {
    pub exact: u128,
    /// The words that it has only as a synonym, as a word of the same family, or as part of a compound.
    pub fuzzy: u128,
}

impl std::ops::BitOr for TermMatches {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { exact: self.exact | other.exact, fuzzy: self.fuzzy | other.fuzzy }
    }
}

impl TermMatches {
    pub fn any(self) -> u128 {
        self.exact | self.fuzzy
    }
}

/// For each word of the corpus's vocabulary, which of `asked` it matches. There are at most 128 of those.
pub fn matches(corpus: &Corpus, asked: &[&str]) -> Vec<TermMatches> {
    let mut forms = HashMap::new();
    let each =
        |word: &Word| matching(word, forms.entry(word.lang).or_insert_with(|| Form::all(asked, word.lang)));
    corpus.vocabulary.words.iter().map(each).collect()
}

/// One of the question's words, as it would appear in a text of some language.
struct Form {
    term: String,
    synonyms: Vec<String>,
}

impl Form {
    fn all(asked: &[&str], lang: Lang) -> Vec<Self> {
        let group =
            |line: &str| line.split_whitespace().map(|word| words::term(word, lang)).collect::<Vec<_>>();
        let groups: Vec<Vec<String>> = Lexicon::of(lang).synonyms.lines().map(group).collect();
        let form = |word: &&str| {
            let term = words::term(word, lang);
            Self {
                synonyms: groups.iter().filter(|group| group.contains(&term)).flatten().cloned().collect(),
                term,
            }
        };
        asked.iter().map(form).collect()
    }
}

fn matching(word: &Word, forms: &[Form]) -> TermMatches {
    let mut found = TermMatches::default();
    if word.stop {
        return found;
    }
    let parts: Vec<String> = words::part_terms(&word.lower, word.lang).collect();
    for (bit, form) in forms.iter().enumerate() {
        if word.term == form.term {
            found.exact |= 1 << bit;
        } else if form.synonyms.contains(&word.term)
            || parts.contains(&form.term)
            || are_related(&word.term, &form.term, word.lang)
        {
            found.fuzzy |= 1 << bit;
        }
    }
    found
}

fn are_related(a: &str, b: &str, lang: Lang) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short.len() < SHARED_LETTERS || !long.bytes().all(|b| b.is_ascii_alphabetic()) {
        return false;
    }
    let shared = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
    let compounds = matches!(lang.code(), "de" | "nl" | "sv" | "da" | "no" | "fi");
    (shared >= SHARED_LETTERS && shared + 2 > short.len() && long.len() <= shared + 4)
        || (compounds && long.contains(short))
        // A slip of the keyboard, or another spelling of a name.
        || (short.len() > SHARED_LETTERS + 1 && shared > 0 && long.len() - short.len() < 2 && strsim::osa_distance(a, b) == 1)
}
