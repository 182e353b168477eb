//! The report's own words, in each language that we have them in.

use std::sync::OnceLock;

use serde::Deserialize;

use super::Lang;

const TABLES: [(&str, &str); 5] = [
    ("en", include_str!("phrases/en.toml")),
    ("es", include_str!("phrases/es.toml")),
    ("de", include_str!("phrases/de.toml")),
    ("fr", include_str!("phrases/fr.toml")),
    ("zh", include_str!("phrases/zh.toml")),
];

/// Headings and sentence templates. `{name}` stands for a value: see [`fill`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrases {
    pub summary: String,
    pub findings: String,
    pub disagreements: String,
    pub conclusion: String,
    pub assumptions: String,
    pub gaps: String,
    pub sources: String,
    pub per_source: String,
    pub source: String,
    pub date: String,
    pub what_it_says: String,
    pub says_nothing: String,
    pub page: String,
    pub line: String,
    pub slide: String,
    pub slide_notes: String,
    pub notebook_cell: String,
    pub quoted_by: String,
    pub skipped: String,
    pub for_and_against: String,
    pub retracted: String,
    pub read_on: String,
    pub also_read: String,
    pub no_answer: String,
    pub closest: String,
    pub respelt: String,
    pub named_files: String,
    pub nothing_read: String,
    pub rests_on_one: String,
    pub rests_on_many: String,
    pub dated_one: String,
    pub dated_range: String,
    pub copy: String,
    pub cites_retracted: String,
    pub place_given: String,
    pub period_filtered: String,
    pub follows: String,
    pub missing_words: String,
    pub unanswered: String,
    pub open_source: String,
    pub holds_surroundings: String,
    pub close: String,
    pub searched_title: String,
    pub searched_one: String,
    pub searched_many: String,
    pub not_found: String,
    pub closest_one: String,
    pub other_sources: String,
    pub left_out: String,
    pub too_many_files: String,
    pub answered_by: String,
    pub verdict: String,
    pub place: String,
    pub changes: Changes,
    pub answers: Answers,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answers {
    pub by_many: String,
    pub one_says: String,
    pub many_say: String,
    pub newest_found: String,
    pub range: String,
    pub scope: String,
    pub no_scope: String,
    pub explanations: String,
    pub explanation: String,
    pub side_of_one: String,
    pub side_of_many: String,
    pub yes: String,
    pub no: String,
    pub benefits: String,
    pub harms: String,
    pub contested: String,
    pub outdated: String,
    pub by_models: String,
    pub by_rules: String,
    pub from: String,
    pub one_reports: String,
    pub many_report: String,
    pub and: String,
    pub both_ways: String,
    pub unsettled: String,
    pub several_reasons: String,
    pub corrected: String,
    pub highest: String,
    pub lowest: String,
    pub sum: String,
    pub change: String,
    pub by_centrality: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    pub title: String,
    pub none: String,
    pub counts: String,
    pub unsure: String,
    pub change: String,
    pub before: String,
    pub now: String,
    pub new: String,
    pub gone: String,
    pub altered: String,
    pub unread: String,
}

impl Phrases {
    /// The phrases of `lang`, or the English ones.
    pub fn of(lang: Lang) -> &'static Self {
        static PARSED: [OnceLock<Phrases>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        let place = TABLES.iter().position(|(code, _)| *code == lang.code()).unwrap_or(0);
        PARSED[place].get_or_init(|| toml::from_str(TABLES[place].1).expect("embedded phrases parse"))
    }
}

/// Replaces each `{name}` in `template`. Values are never searched for further names.
pub fn fill(template: &str, values: &[(&str, &dyn std::fmt::Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|(known, _)| *known == name).map(|(_, value)| format!("{value}{rest}"))
        });
        text += &found.unwrap_or_else(|| format!("{{{piece}"));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_every_phrase() {
        let headings = TABLES.map(|(code, _)| Phrases::of(code.parse().unwrap()).summary.as_str());
        assert_eq!(headings, ["Summary", "Resumen", "Zusammenfassung", "Résumé", "摘要"]);
    }

    #[test]
    fn a_value_that_looks_like_a_name_stays_text() {
        assert_eq!(fill("{a} and {b} {c}", &[("a", &"{b}"), ("b", &2)]), "{b} and 2 {c}");
    }
}
