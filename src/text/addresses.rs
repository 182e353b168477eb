//! Finds the web addresses and DOIs that are written out in a text.

use std::ops::Range;
use std::sync::LazyLock;

use linkify::{LinkFinder, LinkKind};
use regex::Regex;
use url::Url;

/// These end an address even with no space after them, as in Chinese text.
const WIDE_PUNCTUATION: &str = "，。、；：！？（）【】「」『』《》〈〉“”［］—";
/// A longer run is no address, and would be slow to trim.
const LONGEST: usize = 2_000;

/// A DOI may hold almost any character, angle brackets and semicolons among them.
static DOI: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)(?:https?://(?:dx\.)?doi\.org/|\bdoi[: ]\s*)(10\.[0-9]{4,9}/[^\s"]+)"#)
        .expect("the pattern is valid")
});
static CLOSING_MARKS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\[\^?[0-9]{1,3}\][.,;]?)+$").expect("the pattern is valid"));

#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub range: Range<usize>,
    pub url: Url,
}

/// The addresses in `text`, in order and never overlapping.
pub fn find(text: &str) -> Vec<Address> {
    let mut found = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|c| WIDE_PUNCTUATION.contains(c)) {
        let words = piece.trim_end_matches(|c| WIDE_PUNCTUATION.contains(c));
        // Two addresses may be joined by a bare comma.
        let joints = [",http", ";http"].iter().flat_map(|joint| words.match_indices(joint));
        let mut ends: Vec<usize> = joints.map(|(at, _)| at + 1).chain([words.len()]).collect();
        ends.sort_unstable();
        let mut from = 0;
        for end in ends {
            for Address { range, url } in find_in_piece(&words[from..end]) {
                found.push(Address { range: start + from + range.start..start + from + range.end, url });
            }
            from = end;
        }
        start += piece.len();
    }
    found
}

fn find_in_piece(text: &str) -> Vec<Address> {
    let mut found = Vec::new();
    for groups in DOI.captures_iter(text) {
        let (Some(whole), Some(name)) = (groups.get(0), groups.get(1)) else { continue };
        let doi = trimmed(name.as_str());
        let url = web_address(&format!("https://doi.org/{doi}"));
        found.extend(url.map(|url| Address { range: whole.start()..name.start() + doi.len(), url }));
    }
    let dois = found.clone();
    for link in LinkFinder::new().kinds(&[LinkKind::Url]).url_must_have_scheme(false).links(text) {
        let address = trimmed(link.as_str());
        let range = link.start()..link.start() + address.len();
        // Without "www.", a name such as postgresql.conf would pass for an address.
        let url = if address.starts_with("www.") {
            web_address(&format!("https://{address}"))
        } else {
            web_address(address)
        };
        if dois.iter().all(|doi| doi.range.end <= range.start || range.end <= doi.range.start) {
            found.extend(url.map(|url| Address { range, url }));
        }
    }
    found.sort_by_key(|address| address.range.start);
    found
}

pub fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The address without the punctuation, the closing brackets and the citation marks of the sentence around it.
fn trimmed(address: &str) -> &str {
    let mut address = &address[..address.floor_char_boundary(LONGEST)];
    loop {
        let closes_another = |pair: &[char; 2]| {
            address.ends_with(pair[1]) && address.matches(pair[1]).count() > address.matches(pair[0]).count()
        };
        if let Some(marks) = CLOSING_MARKS.find(address) {
            address = &address[..marks.start()];
        } else if address.ends_with(['.', ',', ';', ':', '\''])
            || [['(', ')'], ['[', ']'], ['<', '>']].iter().any(closes_another)
        {
            address = &address[..address.len() - 1];
        } else {
            return address;
        }
    }
}

/// Whether `text` ends within an address that goes on at the start of `next_line`.
pub fn goes_on(text: &str, next_line: &str) -> bool {
    let last = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_address = last.contains("://")
        || last.trim_start_matches('(').starts_with("www.")
        || last.to_lowercase().contains("doi:10.");
    if !is_address || last.ends_with([',', ';', '>']) || (last.ends_with(')') && last.starts_with('(')) {
        return false;
    }
    let first = next_line.split(char::is_whitespace).next().unwrap_or_default();
    let rest = first.trim_end_matches(['.', ',', ';', ':', ')']);
    let is_whole =
        [".html", ".htm", ".pdf"].iter().any(|ending| last.trim_end_matches(['.', ')']).ends_with(ending));
    let opens_something = rest.contains("://")
        || first.starts_with(['[', '('])
        || (rest.len() < 4 && rest != first && rest.parse::<u32>().is_ok());
    let is_alone =
        next_line.trim() == first && rest.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
    let is_like_a_path = rest.contains(['/', '=', '&', '%', '_', '?', '#'])
        || (rest.contains('.') && rest.len() > 4)
        || rest.matches('-').count() > 1;
    let is_cut_short = last.ends_with(['-', '_', '=', '&', '?', '%']) || last.ends_with("://");
    rest.is_ascii()
        && !rest.is_empty()
        && !opens_something
        && if is_whole { rest.starts_with(['?', '#']) } else { is_like_a_path || is_cut_short || is_alone }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_ends_where_its_sentence_goes_on() {
        let cases = [
            ("(see https://e.example/S1(20)3-5.html).", "https://e.example/S1(20)3-5.html"),
            ("很深（https://e.example/a）。很冷", "https://e.example/a"),
            ("(https://e.example/a—read in May)", "https://e.example/a"),
            ("来源：https://e.example/a。", "https://e.example/a"),
            ("At https://e.example/a.[2][3] It", "https://e.example/a"),
            ("On www.e.example/a, in postgresql.conf", "https://www.e.example/a"),
            ("(DOI 10.5555/S1(20)3-5).", "https://doi.org/10.5555/S1(20)3-5"),
            ("https://doi.org/10.5555/a<1::X>3.0.CO;2-Z", "https://doi.org/10.5555/a%3C1::X%3E3.0.CO;2-Z"),
        ];
        for (text, address) in cases {
            assert_eq!(
                find(text).iter().map(|found| found.url.as_str()).collect::<Vec<_>>(),
                [address],
                "{text}"
            );
        }
    }

    #[test]
    fn a_line_break_may_fall_within_an_address() {
        for (first, next) in [
            ("at https://e.example/fi", "sh.html and"),
            ("https://e.example/lake-", "depth is"),
            ("https://e.example/lakes/", "north"),
        ] {
            assert!(goes_on(first, next), "{first}");
        }
        for next in ["and so on", "The lake", "[2] Roe", "2. Roe", "https://e.example/b"] {
            assert!(!goes_on("at https://e.example/a", next), "{next}");
        }
    }
}
