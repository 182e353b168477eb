//! Dates, DOIs and names, as documents state them.

use std::sync::LazyLock;

use regex::Regex;

use super::typography::squeeze;
use crate::domain::{Document, PartKind, PartialDate};

/// Up to the first character that is not printable ASCII, or that ends a URL's path.
static DOI: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r##"10\.[0-9]{4,9}/[!-~&&[^"?#]]{1,190}"##).expect("the pattern is valid"));

/// Words that introduce a document's own date.
const DATE_LABELS: [&str; 10] = [
    "published",
    "first published",
    "posted",
    "date:",
    "publication date",
    "publicado",
    "fecha:",
    "veröffentlicht",
    "datum:",
    "publié",
];

/// How many opening parts may hold a byline or an imprint.
const FRONT_PARTS: usize = 12;

/// A title or name with tidy spacing, unless it is blank or absurdly long.
pub(super) fn field(value: &str) -> Option<String> {
    Some(squeeze(value)).filter(|value| (1..=600).contains(&value.len()))
}

/// Reads a value known to be a date, as `YYYY`, `YYYY-MM` or `YYYY-MM-DD`.
pub(super) fn date(value: &str) -> Option<String> {
    PartialDate::find(value).map(|date| date.to_string())
}

pub(super) fn has_year(text: &str) -> bool {
    let is_year = |digits: &str| digits.len() == 4 && ("1500".."2100").contains(&digits);
    text.split(|c: char| !c.is_ascii_digit()).any(is_year)
}

/// The date in a short line such as "Published 3 May 2021".
pub(super) fn labelled_date(line: &str) -> Option<String> {
    if line.len() > 60 {
        return None;
    }
    let line = line.trim().to_lowercase();
    let rest = DATE_LABELS.iter().find_map(|label| line.strip_prefix(label))?;
    // "Published in 1859, the book ..." is about something else.
    date(rest).filter(|date| date.len() > 4 || rest.trim().len() <= 8)
}

/// The first DOI in the text, bare and in lower case.
pub(super) fn doi(text: &str) -> Option<String> {
    let mut word = DOI.find(text)?.as_str().trim_end_matches(['.', ',', ';', ']', '>']);
    if !word.contains('(') {
        word = word.trim_end_matches(')');
    }
    (!word.ends_with('/')).then(|| word.to_ascii_lowercase())
}

/// Fills in what the opening lines state under a label: "DOI: …", "Author: …", "Published …".
pub(super) fn fill_from_front(document: &mut Document) {
    let front = document.parts.iter().take(FRONT_PARTS);
    let lines = front
        .filter(|part| !matches!(part.kind, PartKind::Apparatus | PartKind::Code))
        .flat_map(|part| document.text[part.range()].lines().take(FRONT_PARTS));
    for line in lines {
        let (label, value) = line.split_once(':').unwrap_or_default();
        match label.trim().to_lowercase().as_str() {
            "doi" if document.doi.is_none() => document.doi = doi(value),
            "author" | "authors" if document.author.is_none() => document.author = field(value),
            _ if document.published.is_none() => document.published = labelled_date(line),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_label_makes_a_date_the_documents_own() {
        assert_eq!(labelled_date("Published 3 May 2021").as_deref(), Some("2021-05-03"));
        assert_eq!(labelled_date("Published in 1859, the book sold out."), None);
    }

    #[test]
    fn a_doi_loses_its_wrapping() {
        let text = "Section 10.2 (https://doi.org/10.1000/ABC.1).";
        assert_eq!(doi(text).as_deref(), Some("10.1000/abc.1"));
        assert_eq!(doi("10.5/3 of it"), None);
    }
}
