//! A model's sentences, and the marks such as `[E3]` and `[opinion]` that it puts after them.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::{Lang, shorten};
use crate::text::sentences;

/// A mark for more lines than this cites nothing in particular.
const LONGEST_RANGE: usize = 12;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\s*[\[【](?:\s*(?:E[0-9]{1,5}(?:\s*[-–,]\s*[0-9]{1,5})*|opini[oó]n)\s*[-–,;]?)+\s*[\]】]",
    )
    .expect("the pattern is valid")
});
static IDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)([0-9]+)(?:\s*[-–]\s*E?([0-9]+))?").expect("the pattern is valid"));

/// One thing that the model wrote, before it is checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Statement {
    pub text: String,
    /// The numbers of the lines that it cites.
    pub evidence: Vec<usize>,
    /// The lines that its neighbours cite. It is checked against those if it cites none, since people put one mark
    /// after two sentences.
    pub nearby: Vec<usize>,
    pub is_opinion: bool,
    pub is_code: bool,
    /// It is in a numbered list.
    pub is_step: bool,
    /// For a table's cell, the label of its row and the name of its column.
    pub cell: Option<String>,
}

impl Statement {
    /// All of `text` as one statement.
    pub fn whole(text: &str) -> Self {
        let mut statement =
            Self { text: shorten(&MARK.replace_all(text, ""), usize::MAX), ..Self::default() };
        for mark in MARK.find_iter(text) {
            statement.take(mark.as_str());
        }
        statement
    }

    /// Each sentence of a paragraph, with the marks that stand in it or right after it.
    pub fn sentences(paragraph: &str, lang: Lang) -> Vec<Self> {
        let mut plain = String::new();
        let mut marks = Vec::new();
        let mut position = 0;
        for mark in MARK.find_iter(paragraph) {
            plain += &paragraph[position..mark.start()];
            marks.push((plain.len(), mark.as_str()));
            position = mark.end();
        }
        plain += &paragraph[position..];
        let mut starts: Vec<usize> = sentences(&plain, lang).into_iter().map(|range| range.start).collect();
        // A mark beside a full stop ends a sentence, even if the next begins in lower case, as a command's name does.
        for (at, _) in &marks {
            if plain[*at..].starts_with(". ") {
                starts.push(at + 2);
            } else if plain[..*at].ends_with('.') && plain[*at..].starts_with(' ') {
                starts.push(at + 1);
            }
        }
        starts.push(plain.len());
        starts.sort_unstable();
        starts.dedup();
        let mut all: Vec<Self> =
            starts.windows(2).map(|ends| Self::whole(&plain[ends[0]..ends[1]])).collect();
        for (at, mark) in marks {
            let place = starts.partition_point(|start| *start < at).saturating_sub(1);
            if let Some(statement) = all.get_mut(place) {
                statement.take(mark);
            }
        }
        all.retain(|statement| statement.text.contains(char::is_alphanumeric));
        for place in 0..all.len() {
            let mut neighbours = all[place..].iter().chain(all[..place].iter().rev());
            let citing = neighbours.find(|other| !other.evidence.is_empty());
            all[place].nearby = citing.map(|other| other.evidence.clone()).unwrap_or_default();
        }
        all
    }

    fn take(&mut self, mark: &str) {
        self.is_opinion |= mark.to_lowercase().contains("opini");
        for ids in IDS.captures_iter(mark) {
            let first: usize = ids[1].parse().unwrap_or(0);
            let last = ids.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first);
            self.evidence.extend(first..=last.clamp(first, first + LONGEST_RANGE));
        }
    }

    /// The statement with its marks, as the model might have written it.
    pub fn marked(&self) -> String {
        let marks: String = self.evidence.iter().map(|id| format!("[E{id}]")).collect();
        let cell = self.cell.iter().map(|cell| format!("(the table's cell for {cell}) ")).collect::<String>();
        format!("{cell}{} {marks}", shorten(&self.text, 500))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_belongs_to_the_sentence_before_it() {
        let text =
            "It is long [E1][E2]. pg_dump saves E2 cells. [E3-E5] It opened (1987). Paint it [E7, opinion].";
        let read: Vec<_> = Statement::sentences(text, Lang::EN)
            .into_iter()
            .map(|own| (own.text, own.evidence, own.is_opinion))
            .collect();
        let expected = [
            ("It is long.", vec![1, 2], false),
            ("pg_dump saves E2 cells.", vec![3, 4, 5], false),
            ("It opened (1987).", vec![], false),
            ("Paint it.", vec![7], true),
        ];
        assert_eq!(read, expected.map(|(text, ids, is_opinion)| (text.to_owned(), ids, is_opinion)));
    }
}
