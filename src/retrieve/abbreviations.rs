//! Finds what an abbreviation stands for where a source says so, as in "write-ahead log (WAL)".

use std::collections::BTreeSet;
use std::sync::Arc;

use super::question::Question;
use crate::domain::Source;
use crate::text::lexicon::Lexicon;
use crate::text::words;

const LETTERS: std::ops::RangeInclusive<usize> = 2..=6;
/// How far before its abbreviation an expansion is looked for.
const REACH_BYTES: usize = 100;

/// The words of each expansion whose abbreviation the question has, and each abbreviation whose expansion it has.
pub fn other_forms(question: &Question, sources: &[Arc<Source>]) -> Vec<String> {
    let asked: BTreeSet<String> =
        question.words.iter().map(|word| words::term(&word.text, question.lang)).collect();
    let is_asked = |word: &str| asked.contains(&words::term(word, question.lang));
    let mut explained = BTreeSet::new();
    let mut forms = BTreeSet::new();
    for text in sources.iter().map(|source| source.text()) {
        for (open, _) in text.match_indices(" (") {
            let rest = &text[open + 2..];
            let short = &rest[..rest.bytes().take_while(u8::is_ascii_uppercase).count()];
            if !LETTERS.contains(&short.len())
                || !rest[short.len()..].trim_start_matches('s').starts_with(')')
            {
                continue;
            }
            let short = short.to_lowercase();
            let before = &text[text.ceil_char_boundary(open.saturating_sub(REACH_BYTES))..open];
            let Some(long) = expansion(before, &short, Lexicon::of(question.lang)) else { continue };
            // The best source comes first, and its meaning of the abbreviation is the one that counts.
            if is_asked(&short) && explained.insert(short.clone()) {
                forms.extend(long);
            } else if long.iter().all(|word| is_asked(word)) {
                forms.insert(short);
            }
        }
    }
    forms.into_iter().filter(|word| !is_asked(word)).collect()
}

/// The last words of `before`, if their first letters spell `short`. A function word may be passed over.
fn expansion(before: &str, short: &str, lexicon: &Lexicon) -> Option<Vec<String>> {
    let mut earlier: Vec<String> = words::lowered(before).collect();
    let mut long = Vec::new();
    for letter in short.chars().rev() {
        let mut word = earlier.pop()?;
        while !word.starts_with(letter) {
            if !lexicon.stop.has(&word) {
                return None;
            }
            word = earlier.pop()?;
        }
        if !lexicon.stop.has(&word) {
            long.push(word);
        }
    }
    (long.len() > 1).then_some(long)
}

#[test]
fn an_abbreviation_and_its_expansion_find_each_other() {
    let sources = [super::corpus::tests::source(
        "Staff get paid time off (PTO). The Board of Trade (BT) met in May (UK).",
    )];
    let forms = |text: &str| other_forms(&Question::new(text, None, 2026), &sources);
    assert_eq!(forms("How much PTO do I get?"), ["paid", "time"]);
    assert_eq!(forms("When did the board of trade meet?"), ["bt"]);
    assert!(forms("Is it in the UK?").is_empty());
}
