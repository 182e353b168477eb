//! Finds reference lists, whose titles of other works must not be quoted as findings.

use super::metadata::has_year;
use super::typography::is_numbered;
use crate::domain::{Document, Part, PartKind};

const LIST_NAMES: &str = "references|reference list|list of references|references cited|\
    references and notes|notes and references|bibliography|selected bibliography|works cited|\
    literature cited|cited literature|citations|further reading|external links|referencias|\
    referencias bibliográficas|bibliografía|enlaces externos|literaturverzeichnis|\
    quellenverzeichnis|einzelnachweise|weblinks|références|références bibliographiques|\
    notes et références|bibliographie|liens externes|bibliografia|riferimenti bibliografici|\
    referências|referências bibliográficas|referenties|przypisy|kaynakça|список литературы|\
    参考文献|參考文獻|参考资料|參考資料|참고문헌|참고 문헌|المراجع";

/// Names that head ordinary prose as often as they head a list.
const AMBIGUOUS_NAMES: &str = "sources|notes|footnotes|endnotes|literature|literatur|quellen|\
    fuentes|notas|fonti|fontes|bronnen|literatuur|литература|источники|примечания|脚注|来源|资料来源|參考來源|出典|출처|\
    key citations|sources cited|sources consulted|source list";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListName {
    Sure,
    Ambiguous,
}

/// Whether these words are a heading of a reference list, in any language that we know one for.
pub fn list_name(words: &str) -> Option<ListName> {
    let name = words.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let is_among = |names: &str| names.split('|').any(|known| known == name);
    if is_among(LIST_NAMES) {
        Some(ListName::Sure)
    } else {
        is_among(AMBIGUOUS_NAMES).then_some(ListName::Ambiguous)
    }
}

/// Marks every reference list, with its heading, as apparatus.
pub(super) fn mark(document: &mut Document) {
    let Document { text, parts, .. } = document;
    let mut index = 0;
    while let Some(heading) = parts.get(index) {
        index += 1;
        let Some(percent_needed) = list_heading(heading, text) else {
            continue;
        };
        let following = &parts[index..];
        let length = following.iter().position(|part| ends_list(part, text));
        let entries = &following[..length.unwrap_or(following.len())];
        let citations = entries.iter().filter(|part| is_citation(&text[part.range()])).count();
        let end = index + entries.len();
        if percent_needed == 0 || (citations > 0 && citations * 100 >= entries.len() * percent_needed) {
            for part in &mut parts[index - 1..end] {
                part.kind = PartKind::Apparatus;
            }
        }
        index = end;
    }
}

/// If the part could head a reference list, the percentage of the parts after it that must look like citations.
/// "References" also heads chapters on programming languages, though never in a wiki.
fn list_heading(part: &Part, text: &str) -> Option<usize> {
    let may_head = matches!(part.kind, PartKind::Heading | PartKind::Paragraph)
        || (part.kind == PartKind::Item && is_numbered(&text[part.range()]));
    if !may_head || part.range().len() > 80 {
        return None;
    }
    Some(match list_name(&text[part.range()])? {
        ListName::Sure if text[part.range()].starts_with("==") => 0,
        ListName::Sure => 25,
        ListName::Ambiguous => 70,
    })
}

/// An entry without a full stop can pass for a heading, so a real one must not look like an entry.
fn ends_list(part: &Part, text: &str) -> bool {
    let words = &text[part.range()];
    let looks_like_entry = is_citation(words) && words.contains([',', '(', '/']);
    (part.kind == PartKind::Heading && !looks_like_entry) || list_heading(part, text).is_some()
}

/// Whether a footnote gives a source, and so says nothing of its own.
pub(super) fn names_a_work(note: &str) -> bool {
    ["http", "www.", "doi:", "DOI", "ISBN", "et al", "pp."].iter().any(|sign| note.contains(sign))
}

fn is_citation(entry: &str) -> bool {
    let is_dated = has_year(entry) && (entry.len() < 500 || entry.contains("., "));
    is_dated || entry.starts_with(['[', '↑', '^']) || names_a_work(entry)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::kinds;
    use super::super::plain;
    use crate::domain::PartKind::{Apparatus, Heading, Paragraph};

    #[test]
    fn a_synthetic_list_runs_to_the_next_real_heading() {
        let document = plain(
            "It holds.\n\n7. Referencias\n\nRoe, A. (2001) Bridges\n\nDoe, B. Piers. 1999.\n\n\
             Appendix\n\nMore on piers.",
        );
        let expected = [Paragraph, Apparatus, Apparatus, Apparatus, Heading, Paragraph];
        assert_eq!(kinds(&document), expected);
    }

    #[test]
    fn prose_under_the_same_name_stays_quotable() {
        let document = plain("Intro.\n\nReferences\n\nA reference borrows a value.");
        assert_eq!(kinds(&document), [Paragraph, Heading, Paragraph]);
    }
}
