//! Questions to ask next, drawn from the parts of a report's sources that it did not quote.

use std::sync::Arc;

use crate::domain::{Lang, Part, PartKind, Report, Source, folded, shorten};

const MOST: usize = 3;
const LONGEST_HEADING: usize = 70;
/// A heading with less than this under it has little to tell.
const LEAST_SECTION_BYTES: usize = 80;

pub fn suggestions(report: &Report, sources: &[Arc<Source>]) -> Vec<String> {
    let (about, summary) = match report.lang {
        Lang::EN => ("What do the sources say about “{}”?", "Summarise “{}”"),
        Lang::ES => ("¿Qué dicen las fuentes sobre «{}»?", "Resume «{}»"),
        // Only a heading that is itself a question is then offered.
        _ => ("", ""),
    };
    let cited = crate::render::numbered_sources(report);
    let cited: Vec<&Source> = cited
        .iter()
        .filter_map(|entry| sources.iter().find(|source| *source.id() == entry.id))
        .map(|source| &**source)
        .collect();
    let worded = |heading: &str| {
        if heading.ends_with(['?', '？']) { heading.to_owned() } else { about.replace("{}", heading) }
    };
    let lists = cited
        .iter()
        .map(|source| unquoted_headings(report, source).into_iter().map(worded).collect())
        .collect();
    let mut all = crate::playbooks::web::interleave(lists);
    all.extend(cited.first().map(|source| summary.replace("{}", &shorten(source.title(), LONGEST_HEADING))));
    let mut seen = vec![String::new(), folded(&report.question)];
    all.retain(|question| {
        let is_new = !seen.contains(&folded(question));
        seen.push(folded(question));
        // An address in a question would be read as a page.
        is_new && !question.contains("://")
    });
    all.truncate(MOST);
    all
}

/// The nearest to what was quoted first, since that is likeliest to be on the same subject.
fn unquoted_headings<'a>(report: &Report, source: &'a Source) -> Vec<&'a str> {
    let quotes =
        report.claims().flat_map(|claim| &claim.quotes).filter(|quote| quote.source() == source.id());
    let quoted: Vec<usize> = quotes.map(|quote| quote.range().start).collect();
    let headings: Vec<&Part> =
        source.document().parts.iter().filter(|part| part.kind == PartKind::Heading).collect();
    let mut found = Vec::new();
    for (place, heading) in headings.iter().enumerate() {
        let section = heading.end..headings.get(place + 1).map_or(source.text().len(), |next| next.start);
        let text = source.text().get(heading.range()).unwrap_or_default();
        let text = text
            .trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c))
            .trim_end_matches([':', '.', ' ']);
        // One word, such as "Methods" or "Notes", names a part of the document and no subject.
        let is_subject =
            text.contains(' ') && text.chars().count() <= LONGEST_HEADING && text != source.title();
        if is_subject
            && section.len() >= LEAST_SECTION_BYTES
            && !quoted.iter().any(|start| section.contains(start))
        {
            found.push((quoted.iter().map(|start| start.abs_diff(heading.start)).min(), text));
        }
    }
    found.sort_unstable();
    found.into_iter().take(MOST).map(|(_, text)| text).collect()
}
