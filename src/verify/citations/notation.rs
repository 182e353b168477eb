//! How a citation is spelt: numbers in brackets, raised digits, and words such as "see" that introduce one.

use std::sync::LazyLock;

use regex::Regex;

/// The most references that one mark such as `[1-9]` can stand for.
const LONGEST_RUN: u32 = 50;
pub const RAISED_DIGITS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
/// Words that only introduce a citation, or stand for one.
const POINTERS: &str = r"sources?|see(?: also)?|cf\.?|via|link|here|refs?\.?|fuentes?|véase|quellen?|vgl\.|fontes?|来源|出处|出典|参见";

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub static BRACKETS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[?[\[【［]([^\[\]【】［］]{1,200})[\]】］]\]?"));
pub static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:cite|citation|web|source|ref|page|file|fuente|quelle)s?\.?[: ]\s*"));
pub static RAISED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+(?:[,⁻] ?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)*"));
pub static IS_POINTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)^(?:{POINTERS}|and|[^\p{{L}}\p{{N}}])*$")));
pub static ENDS_IN_POINTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)(?:(?:^|[.!?。] ?)(?<pointer>(?:{POINTERS})\s*[:：]?\s*)|(?<according>according to ))$"
    ))
});

pub fn lowered(raised: &str) -> String {
    let digit = |c: char| RAISED_DIGITS.chars().position(|own| own == c);
    raised
        .chars()
        .map(|c| digit(c).map_or(c.to_string(), |digit| digit.to_string()))
        .collect::<String>()
        .replace('⁻', "-")
}

/// The labels in a mark such as `[^a]`, `[1, 4-6]`, `[cite: 2]` or `【3†source】`, given without its brackets.
pub fn labels(inside: &str) -> Option<Vec<String>> {
    if inside.starts_with('^') {
        return Some(vec![inside.to_lowercase()]);
    } else if inside == "cite_start" || inside == "cite_end" {
        return Some(Vec::new());
    }
    let run = |item: &str| {
        let item = PREFIX.replace(item.trim(), "");
        let (first, last) = item.split_once(['-', '–']).unwrap_or((&item, &item));
        let (first, last) = (first.trim().parse::<u32>().ok()?, last.trim().parse::<u32>().ok()?);
        (first > 0 && last < 1000).then(|| (first..=last.min(first + LONGEST_RUN)).map(|n| n.to_string()))
    };
    // What follows the numbers, as in `[2, p. 14]`, is a locator.
    let numbers: Vec<String> = inside.split([',', ';', '†', '，']).map_while(run).flatten().collect();
    (!numbers.is_empty()).then_some(numbers)
}

/// A raised number after a word is a citation. After a digit or a unit, as in 10⁶ and km², it is an exponent.
pub fn is_a_raised_mark(before: &str) -> bool {
    let stem = before.rsplit(' ').next().unwrap_or_default();
    let is_word = stem.chars().count() > 2 && stem.chars().all(char::is_alphabetic);
    let is_year = stem.len() == 4 && stem.starts_with(['1', '2']) && stem.parse::<u16>().is_ok();
    is_word || is_year || stem.ends_with(['.', ',', ';', ')', '”', '"', '%', '。', '，'])
}
