//! Ways of putting a query and its filters that several services share.

use chrono::NaiveDate;
use serde_json::Value;

use crate::domain::SearchQuery;

/// The longest query that every engine takes.
const MAX_CHARS: usize = 380;
const MAX_WORDS: usize = 45;

/// The query's text, within the engines' limits. A leading `!` would be a "bang" and redirect the
/// search; a leading `:` would pick a language in SearXNG.
pub fn text(query: &SearchQuery) -> String {
    fitted(query, 0, 0)
}

/// [`text`], followed by the domain filters as `site:` operators.
pub fn text_with_sites(query: &SearchQuery) -> String {
    let filters = &query.filters;
    let kept = filters.include_domains.iter().map(|domain| format!("site:{domain}")).collect::<Vec<_>>();
    let dropped = filters.exclude_domains.iter().map(|domain| format!(" -site:{domain}"));
    let operators = format!(" {}{}", kept.join(" OR "), dropped.collect::<String>());
    if operators.len() > MAX_CHARS / 2 {
        // Too many to send. The gateway filters the results in any case.
        return text(query);
    }
    let operators: Vec<_> = operators.split_whitespace().collect();
    let text = fitted(query, operators.iter().map(|word| word.len() + 1).sum(), operators.len());
    [vec![text.as_str()], operators].concat().join(" ")
}

fn fitted(query: &SearchQuery, spare_chars: usize, spare_words: usize) -> String {
    let words = query.text.split_whitespace().map(|word| word.trim_start_matches(['!', ':']));
    let words: Vec<_> =
        words.filter(|word| !word.is_empty()).take(MAX_WORDS.saturating_sub(spare_words)).collect();
    words.join(" ").chars().take(MAX_CHARS.saturating_sub(spare_chars)).collect()
}

/// Keywords with nothing in them that an index would read as syntax.
pub fn keywords(query: &SearchQuery) -> impl Iterator<Item = String> {
    let plain = |word: &String| word.replace(|c: char| !c.is_alphanumeric(), " ").to_lowercase();
    let words: Vec<String> = query.keywords.iter().map(plain).collect();
    words.join(" ").split_whitespace().map(str::to_owned).collect::<Vec<_>>().into_iter()
}

/// The shortest of `day`, `week`, `month` and `year` that reaches back to `--since`.
pub fn recency(query: &SearchQuery) -> Option<&'static str> {
    let days = (query.today - query.filters.since?).num_days();
    let spans = [(1, "day"), (7, "week"), (30, "month"), (365, "year")];
    spans.into_iter().find(|(most, _)| days <= *most).map(|(_, name)| name)
}

/// Both ends of the period, for services that take no open range.
pub fn period(query: &SearchQuery) -> Option<(NaiveDate, NaiveDate)> {
    let since = query.filters.since;
    let until = query.filters.until;
    since.or(until)?;
    Some((since.or(NaiveDate::from_ymd_opt(1900, 1, 1))?, until.unwrap_or(query.today)))
}

/// A JSON object without its null and empty members.
pub fn compact(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    }
    object
}
