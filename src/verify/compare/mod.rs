//! Do two statements conflict, agree, or speak of different things?

mod answers;
mod figures;
mod pair;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::pair::Pair;
use super::statement::Statement;
use crate::config::Judging;
use crate::domain::Lang;
use crate::text::language;
use crate::text::quantity::quantities;
use crate::text::scorers::Inference;

/// More than this is a document, not a statement. It bounds the pairwise work.
const LONGEST_STATEMENT: usize = 2_000;
/// A search engine's date stamp ends within this many bytes.
const LONGEST_STAMP: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Conflict,
    Agree,
    Unrelated,
}

/// What a conflict is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number,
    Date,
    Polarity,
    Meaning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Comparison {
    pub label: Label,
    /// What the conflict is over. It is `None` for any other label.
    pub kind: Option<Kind>,
}

impl Comparison {
    const AGREE: Self = Self { label: Label::Agree, kind: None };
    const UNRELATED: Self = Self { label: Label::Unrelated, kind: None };

    fn conflict(kind: Kind) -> Self {
        Self { label: Label::Conflict, kind: Some(kind) }
    }
}

/// Sets `a` against `b`, which is taken as the evidence. If `question` asks for a number or a date,
/// only their answers to it count.
pub fn compare(
    a: &str,
    b: &str,
    question: Option<&str>,
    model: Option<&dyn Inference>,
    rules: &Judging,
) -> Comparison {
    let [a, b] = [a, b].map(|text| &text[..text.floor_char_boundary(LONGEST_STATEMENT)]);
    let shared = language::detect(&format!("{a} {b}"), Lang::EN);
    let [a, b] = [a, b].map(|text| {
        let lang = language::detect(text, shared);
        Statement::new(without_stamp(text, lang), lang)
    });
    if let Some(comparison) = question.and_then(|question| answers::compare(&a, &b, question, rules)) {
        return comparison;
    }
    if a.words.is_empty() || b.words.is_empty() || a.other_subject(&b) {
        return Comparison::UNRELATED;
    }
    let pair =
        Pair { overlap: a.share_in(&b).max(b.share_in(&a)), figures: figures::compare(&a, &b), a, b, rules };
    pair.compare(model)
}

/// Drops the "Mar 3, 2024 ..." or "2 days ago ..." that dates a search snippet's page, not its facts.
fn without_stamp(text: &str, lang: Lang) -> &str {
    let is_stamp = |head: &str| match quantities(head, lang).as_slice() {
        [only] => {
            (only.is_date() && only.range == (0..head.len()) && head.len() > "2024".len())
                || head.ends_with(" ago")
                || head.starts_with("hace ")
        }
        _ => false,
    };
    let parts = ["...", "…", " — ", " · "].into_iter().filter_map(|mark| text.split_once(mark));
    parts
        .filter(|(head, _)| head.len() <= LONGEST_STAMP)
        .find(|(head, _)| is_stamp(head.trim()))
        .map_or(text, |(_, rest)| rest.trim_start())
}
