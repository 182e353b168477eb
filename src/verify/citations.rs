//! Reads somebody else's report: its sentences, and the addresses that each cites.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::domain::Lang;
use crate::text::sentences::{self, Ending};
use crate::text::{language, words};

/// The most references that one mark such as `[1-9]` can stand for.
const LONGEST_RUN: u32 = 50;
/// A link's target and a mark's content end within this many bytes.
const LONGEST_MARK: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Passage {
    Heading(String),
    Paragraph(Vec<Citing>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Citing {
    pub text: String,
    pub cites: Vec<Reference>,
    /// It has a mark such as `[3]` that leads to no address.
    pub lost_its_link: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub url: Url,
    /// The link's text, or the whole entry in the list of references.
    pub label: String,
}

/// The references, by their label.
type Notes = HashMap<String, Vec<Reference>>;

enum Mark {
    Link(Reference),
    Note(String),
}

/// `text` is Markdown, or plain text with numbered references.
pub fn citing(text: &str) -> Vec<Passage> {
    let lang = language::detect(text, Lang::EN);
    let blocks = blocks(&raised_marks(text));
    let (mut body, mut notes) = (Vec::new(), Notes::new());
    // Without a heading, only the numbered links that end the report are its references.
    let is_entry = |block: &&String| !labels(block).0.is_empty() && !links(block).is_empty();
    let trailing = blocks.len() - blocks.iter().rev().take_while(is_entry).count();
    let (is_headed, mut in_references) = (blocks.iter().any(|block| names_references(block)), false);
    for (place, block) in blocks.iter().enumerate() {
        in_references = names_references(block) || (in_references && !block.starts_with('#'));
        let labels = labels(block).0;
        let is_cited =
            |label: &String| blocks[..trailing].iter().any(|block| block.contains(&format!("[{label}")));
        let is_listed = in_references
            || block.starts_with('[')
            || (!is_headed && place >= trailing && labels.iter().any(is_cited));
        if is_listed && !labels.is_empty() {
            labels.into_iter().for_each(|label| notes.entry(label).or_default().extend(links(block)));
        } else if !in_references || unmark(block).1.iter().any(|(_, mark)| matches!(mark, Mark::Note(_))) {
            body.push(block);
        }
    }
    let body: Vec<String> = body.into_iter().map(|block| bare_marks(block, &notes)).collect();
    let passage = |block: &String| match block.strip_prefix('#') {
        Some(heading) => Passage::Heading(unmark(heading.trim_start_matches('#')).0.trim().to_owned()),
        None => Passage::Paragraph(paragraph(block, &notes, lang)),
    };
    body.iter().map(passage).filter(|passage| *passage != Passage::Paragraph(Vec::new())).collect()
}

fn names_references(block: &str) -> bool {
    const NAMES: &str =
        "references,sources,works cited,citations,notes,footnotes,bibliography,referencias,fuentes";
    let title = block.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    NAMES.split(',').any(|name| name == title)
}

/// The addresses in an entry of the list of references.
fn links(block: &str) -> Vec<Reference> {
    let entry = labels(block).1;
    let link = |(_, mark)| match mark {
        Mark::Link(link) => Some(Reference { label: entry.to_owned(), ..link }),
        Mark::Note(_) => None,
    };
    unmark(entry).1.into_iter().filter_map(link).collect()
}

/// Spells `<sup>2</sup>`, `\[2\]` and a raised digit after punctuation as `[2]`.
fn raised_marks(text: &str) -> String {
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
    let spellings = [
        ("\\[", "["),
        ("\\]", "]"),
        ("<sup>[", "["),
        (")</sup>", ")"),
        ("]</sup>", "]"),
        ("<sup>", "["),
        ("</sup>", "]"),
    ];
    let text = spellings.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let (mut spelt, mut open) = (String::with_capacity(text.len()), false);
    for c in text.chars().chain(['\n']) {
        let digit = RAISED
            .chars()
            .position(|raised| raised == c)
            .filter(|_| open || spelt.ends_with(['.', ',', '\n']));
        match (digit, std::mem::replace(&mut open, digit.is_some())) {
            (Some(digit), was_open) => spelt += &format!("{}{digit}", if was_open { "" } else { "[" }),
            (None, true) => spelt.extend([']', c]),
            (None, false) => spelt.push(c),
        }
    }
    spelt
}

/// Brackets a reference's number that follows a word's full stop directly, as in "opened.2 It".
fn bare_marks(block: &str, notes: &Notes) -> String {
    let marked = block.split(' ').map(|word| match word.rsplit_once('.') {
        // After a year too, but after any other number it is a decimal.
        Some((before, number))
            if notes.contains_key(number) && number.parse::<u8>().is_ok() && !before.contains('/') =>
        {
            let is_year =
                before.len() == 4 && before.starts_with(['1', '2']) && before.parse::<u16>().is_ok();
            let follows_word = is_year || before.ends_with(|c: char| c.is_alphabetic() || c == '%');
            if follows_word { format!("{before}.[{number}]") } else { word.to_owned() }
        }
        _ => word.to_owned(),
    });
    marked.collect::<Vec<_>>().join(" ")
}

/// Paragraphs, list items, table rows and headings, each on one line. Code is left out.
fn blocks(text: &str) -> Vec<String> {
    let (mut blocks, mut open, mut in_code) = (Vec::<String>::new(), false, false);
    for line in text.lines().map(|line| line.trim().trim_start_matches("> ")) {
        in_code ^= line.starts_with("```");
        let item = ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
        let stands_apart = line.starts_with(['#', '|']);
        match blocks.last_mut() {
            _ if in_code || !line.contains(char::is_alphanumeric) || line.starts_with("```") => open = false,
            Some(block) if open && item.is_none() && !stands_apart && labels(line).0.is_empty() => {
                *block += &format!(" {line}")
            }
            _ => {
                blocks.push(item.unwrap_or(line).to_owned());
                open = !stands_apart;
            }
        }
    }
    blocks
}

/// The labels that open an entry, as in `[1] `, `1. ` and `[^a]: `, and the rest of it.
fn labels(block: &str) -> (Vec<String>, &str) {
    let (mut labels, mut rest) = (Vec::new(), block);
    while let Some((head, tail)) = rest.split_once(' ') {
        let bracketed = head.trim_end_matches(':').strip_prefix('[').and_then(|head| head.strip_suffix(']'));
        let number =
            bracketed.or(head.strip_suffix(['.', ')'])).filter(|n| n.len() < 4 && n.parse::<u32>().is_ok());
        let Some(label) = bracketed.filter(|_| head.ends_with(':')).or(number) else { break };
        labels.push(label.trim_start_matches('^').to_lowercase());
        rest = tail.trim_start();
    }
    (labels, rest)
}

/// The text without its markup, and the marks with the places where they stood.
fn unmark(block: &str) -> (String, Vec<(usize, Mark)>) {
    let (mut text, mut marks, mut rest) = (String::new(), Vec::new(), block);
    while let Some(c) = rest.chars().next() {
        let near = &rest[..rest.floor_char_boundary(LONGEST_MARK)];
        let mut length = c.len_utf8();
        if let Some((label, url, taken)) = link(near) {
            // A link that is only a number or a site's name is a citation, not words of the sentence.
            let (before, after) = (text.trim_end(), near[taken..].trim_start());
            let is_aside = !label.contains(char::is_alphabetic)
                || ["source", "link", "here", "ref"].contains(&label.to_lowercase().as_str())
                || (before.ends_with(['(', '|']) && after.starts_with([')', '|', ',', ';']))
                || before.to_lowercase().ends_with("according to")
                || (before.ends_with(['.', '!', '?']) && !after.starts_with(char::is_lowercase));
            text += if is_aside { "" } else { label };
            marks.extend(
                Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(|url| {
                    (text.trim_end().len(), Mark::Link(Reference { url, label: label.to_owned() }))
                }),
            );
            length = taken;
        } else if let Some((label, _)) = near
            .strip_prefix('[')
            .and_then(|near| near.split_once("]["))
            .filter(|(label, _)| label.contains(char::is_alphabetic) && !label.contains(['[', ']', '^']))
        {
            // A link by reference, as in `[Site][2]`. Its number is read next.
            text += if text.ends_with('(') { "" } else { label };
            length = label.len() + 2;
        } else if let Some((notes, taken)) = notes(near) {
            text.truncate(text.trim_end().len());
            marks.extend(notes.into_iter().map(|note| (text.len(), Mark::Note(note))));
            length = taken;
        } else if let Some(escaped) =
            near.strip_prefix('\\').and_then(|near| near.chars().next()).filter(char::is_ascii_punctuation)
        {
            text.push(escaped);
            length = 2;
        } else if !matches!(c, '*' | '`') {
            text.push(c);
        }
        rest = &rest[length..];
    }
    (text, marks)
}

/// A link, a bare address or a DOI at the start of `text`: its label, its address and its length.
fn link(text: &str) -> Option<(&str, String, usize)> {
    if let Some(inside) = text.strip_prefix('[') {
        let (label, target) = inside
            .split_once("](")
            .filter(|(label, _)| !label.trim_matches(['[', ']']).contains(['[', ']']))?;
        let mut depth = 1;
        let close = target.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        })?;
        let url = target[..close].split(' ').next()?.trim_matches(['<', '>']);
        return Some((label.trim_matches(['[', ']']), url.to_owned(), label.len() + close + 4));
    }
    let opening = ["http://", "https://", "<http", "doi:10.", "doi: 10.", "DOI: 10."]
        .into_iter()
        .find(|opening| text.starts_with(opening))?;
    let whole = &text[..text[opening.len()..]
        .find([' ', '>', '"', '[', ']'])
        .map_or(text.len(), |end| end + opening.len())];
    let whole = whole.trim_end_matches(|c| ".,;:".contains(c) || (c == ')' && !whole.contains('(')));
    let url = whole
        .find("10.")
        .filter(|_| !opening.contains("http"))
        .map_or(whole.trim_start_matches('<').to_owned(), |at| format!("https://doi.org/{}", &whole[at..]));
    Some((
        "",
        url,
        whole.len() + usize::from(opening.starts_with('<') && text[whole.len()..].starts_with('>')),
    ))
}

/// A mark such as `[^a]`, `[2]`, `[1, 4-6]` or `【3†source】` at the start of `text`, and its length.
fn notes(text: &str) -> Option<(Vec<String>, usize)> {
    let (inside, after) = text.strip_prefix(['[', '【'])?.split_once([']', '】'])?;
    let length = text.len() - after.len();
    if let Some(name) = inside.strip_prefix('^') {
        return Some((vec![name.to_lowercase()], length));
    }
    let run = |item: &str| {
        let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
        let (first, last) = (first.trim().parse::<u32>().ok()?, last.trim().parse::<u32>().ok()?);
        (last < 1000).then(|| (first..=last.min(first + LONGEST_RUN)).map(|n| n.to_string()))
    };
    // What follows the numbers, as in `[2, p. 14]`, is a locator.
    let numbers: Vec<String> = inside.split([',', ';', '†']).map_while(run).flatten().collect();
    (!numbers.is_empty()).then_some((numbers, length))
}

fn paragraph(block: &str, notes: &Notes, lang: Lang) -> Vec<Citing> {
    // A lead-in such as "**Key point**:" is the writer's own heading.
    let block = labels(block).1;
    let lead_in = block.strip_prefix("**").and_then(|rest| rest.split_once("**:").or(rest.split_once(":**")));
    let (text, marks) =
        unmark(lead_in.filter(|(lead, _)| lead.len() < 40).map_or(block, |(_, rest)| rest.trim_start()));
    let ranges = sentences::split(&text, lang);
    let tidy = |text: &str| {
        text.replace("(Source: )", "()")
            .replace("According to ,", "")
            .replace(" ()", "")
            .replace("()", "")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" .", ".")
    };
    let mut all: Vec<Citing> = ranges
        .iter()
        .map(|range| Citing {
            text: tidy(text[range.clone()].trim_matches(['|', ' '])),
            cites: Vec::new(),
            lost_its_link: false,
        })
        .collect();
    for (at, mark) in marks {
        // A mark after the full stop belongs to the sentence before it.
        let has_words = |place: &usize| all[*place].text.contains(char::is_alphanumeric);
        let Some(place) =
            (0..ranges.partition_point(|range| range.start < at).max(1).min(all.len())).rev().find(has_words)
        else {
            continue;
        };
        match mark {
            Mark::Link(link) => all[place].cites.push(link),
            Mark::Note(name) => match notes.get(&name).filter(|links| !links.is_empty()) {
                Some(links) => all[place].cites.extend(links.clone()),
                None => all[place].lost_its_link = true,
            },
        }
    }
    let is_claim = |citing: &Citing| {
        sentences::ending(&citing.text) != Ending::Question
            && (words::split(&citing.text).count() > 2 || citing.text.contains(words::is_ideograph))
    };
    all.retain(is_claim);
    // A citation at the paragraph's end covers whatever has none of its own.
    if let Some((last, before)) = all.split_last_mut() {
        for citing in before.iter_mut().filter(|citing| citing.cites.is_empty() && !citing.lost_its_link) {
            (citing.cites, citing.lost_its_link) = (last.cites.clone(), last.lost_its_link);
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sentence, followed by the paths that it cites.
    fn read(text: &str) -> Vec<String> {
        let sentences = citing(text)
            .into_iter()
            .flat_map(|passage| if let Passage::Paragraph(all) = passage { all } else { Vec::new() });
        sentences
            .map(|one| {
                one.cites.iter().fold(one.text.clone(), |text, cite| format!("{text} {}", cite.url.path()))
            })
            .collect()
    }

    #[test]
    fn every_style_of_citation_reads_the_same() {
        let styles = [
            "It is very long.1 It has four lanes.²\n\nWorks cited\n\n1. https://e.example/a\n2. https://e.example/b",
            "**Size**: It is very long ([Roads][1]). It has four lanes.<sup>2</sup>\n\n[1]: https://e.example/a\n[2]: https://e.example/b",
            "1. It is very long [Source](https://e.example/a).\n2. It has four lanes (Source: https://e.example/b).",
            "It is very long [1]. It has four lanes.[2]\n\n## References\n1. Roads, https://e.example/a.\n2. <https://e.example/b>",
            "It is very long.[^x] It has four lanes[^y].\n\n[^x]: [Roads](https://e.example/a)\n[^y]: See https://e.example/b",
            "It is [very long](https://e.example/a). It has **four** lanes ([e.example](https://e.example/b \"t\")).",
            "It is very long (https://e.example/a). It has four lanes. [[2]](https://e.example/b)",
        ];
        for style in styles {
            assert_eq!(read(style), ["It is very long. /a", "It has four lanes. /b"], "{style}");
        }
    }

    #[test]
    fn a_citation_at_the_end_covers_its_paragraph_only() {
        let text = "It is very long. It has four lanes. [1-2]\n\nIt is quite old.\n\n[1] https://e.example/a_(b)\n[2] doi:10.5555/c";
        assert_eq!(
            read(text),
            [
                "It is very long. /a_(b) /10.5555/c",
                "It has four lanes. /a_(b) /10.5555/c",
                "It is quite old."
            ]
        );
    }

    /// Found by fuzzing.
    #[test]
    fn a_scheme_that_only_begins_with_http_is_no_citation() {
        assert!(links("<httphttp:s//e.example/a> [a](httpx://e.example/b)").is_empty());
    }

    #[test]
    fn any_text_is_read_without_panic() {
        let pieces = [
            "[", "]", "(", ")", "](", "^", "1", "-", ". ", "é", "http://a", "<http", ">", "\n", "\\", "# ",
            ": ", "【", "】", "a b c", "doi:10.",
        ];
        for seed in 0..3_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String =
                (0..random.usize(..25)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(read(&text).iter().all(|sentence| !sentence.is_empty()), "{text:?}");
        }
    }
}
