//! The sources that a report lists, as BibTeX, in the order of their numbers.

use std::collections::HashSet;

use super::citations::{Citations, link};
use super::printable;
use crate::domain::{Report, SourceEntry, folded, shorten};

pub fn bibtex(report: &Report) -> String {
    let mut keys = HashSet::new();
    let entries = Citations::new(report).listed.into_iter().map(|(source, _)| {
        let stem = key(source);
        let key = std::iter::once(stem.clone())
            .chain((2..).map(|n| format!("{stem}-{n}")))
            .find(|key| keys.insert(key.clone()))
            .unwrap_or_default();
        let fields = [
            // The inner braces keep a title's capitals, and keep an author's name in one piece.
            ("title", Some(format!("{{{}}}", escape(&source.title)))),
            ("author", source.author.as_ref().map(|author| format!("{{{}}}", escape(author)))),
            ("year", year(source)),
            ("date", source.published.as_deref().map(escape)),
            ("doi", source.doi.as_deref().map(verbatim)),
            ("url", link(source, &[]).as_deref().map(verbatim)),
            ("urldate", Some(source.retrieved_at.date_naive().to_string())),
            ("note", source.retracted.then(|| "Retracted".to_owned())),
        ];
        let fields: String = fields
            .into_iter()
            .filter_map(|(name, value)| Some(format!("  {name} = {{{}}},\n", value?)))
            .collect();
        format!("@misc{{{key},\n{fields}}}\n")
    });
    entries.collect::<Vec<_>>().join("\n")
}

fn year(source: &SourceEntry) -> Option<String> {
    crate::domain::PartialDate::find(source.published.as_ref()?).map(|date| date.year().to_string())
}

fn key(source: &SourceEntry) -> String {
    let title = folded(&source.title);
    let words: String = title.split(' ').filter(|word| word.len() > 3 && word.is_ascii()).take(2).collect();
    format!("{}{}", if words.is_empty() { "source" } else { &words }, year(source).unwrap_or_default())
}

fn escape(text: &str) -> String {
    let each = |c: char| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        // BibTeX counts braces even after a backslash.
        '{' => r"\textbraceleft{}".to_owned(),
        '}' => r"\textbraceright{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '#' | '$' | '%' | '&' | '_' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(&shorten(text, 500)).chars().map(each).collect()
}

/// For fields that are not read as TeX.
fn verbatim(text: &str) -> String {
    printable(&shorten(text, 2_000)).replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C")
}
