//! How much weight a source carries, apart from what it says.

use crate::domain::{Origin, Source};

/// The parts of a host's name that mark a government, a university or a body of several states.
const OFFICIAL: [&str; 8] = ["gov", "gob", "gouv", "mil", "edu", "ac", "int", "europa"];
/// What a source loses for each year of its age, where the request is about how things stand now.
const A_YEAR: f32 = 0.03;
const MOST_FOR_AGE: f32 = 0.24;
const PRIMARY: f32 = 0.1;

/// Whether it is a paper or an official page, rather than somebody's account of one.
pub fn is_primary(source: &Source) -> bool {
    let is_official = |site: String| {
        // The mark must be the last part of the name, or stand just before a country as in gov.uk, since anybody can
        // register gov.example or example.ac.
        let mut endings = site.rsplit('.');
        match (endings.next(), endings.next()) {
            (Some(last), Some(before)) if last.len() == 2 => OFFICIAL.contains(&before),
            (last, _) => last.is_some_and(|last| OFFICIAL.contains(&last)),
        }
    };
    source.document().doi.is_some()
        || (*source.origin() != Origin::File && source.site().is_some_and(is_official))
}

/// The bonus or penalty for a source's passages, on a scale where the best-ranked passage is worth 1. `this_year` is
/// given only if age matters.
pub fn standing(source: &Source, this_year: Option<i32>) -> f32 {
    let published =
        source.document().published.as_deref().and_then(|date| date.get(..4)?.parse::<i32>().ok());
    let age = this_year.zip(published).map_or(0, |(now, then)| (now - then).max(0));
    let primary = if is_primary(source) { PRIMARY } else { 0.0 };
    primary - (age as f32 * A_YEAR).min(MOST_FOR_AGE)
}

#[test]
fn official_and_recent_sources_count_for_more() {
    use crate::domain::Document;
    let page = |site: &str, published: &str| {
        let document = Document { published: Some(published.to_owned()), ..Document::default() };
        Source::new(format!("https://{site}/a"), Origin::Page, document, chrono::DateTime::UNIX_EPOCH)
    };
    let sites = ["roads.gov", "www.roads.gov.uk", "gov.example", "roads.ac"];
    assert_eq!(sites.map(|site| is_primary(&page(site, "2026"))), [true, true, false, false]);
    let (old, new) = (page("a.example", "2016-05"), page("a.example", "2026"));
    assert!(standing(&old, Some(2026)) < standing(&new, Some(2026)));
    assert_eq!(standing(&old, None), standing(&new, None));
}
