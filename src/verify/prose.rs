//! What a language model wrote, made plain enough to be checked.

use crate::domain::{Lang, shorten};
use crate::text::sentences;

/// The endings of host names, besides two-letter country codes. A name with any other ending, such as
/// `postgresql.conf`, is a file's or a function's.
const SITE_ENDINGS: [&str; 16] = [
    "com", "org", "net", "edu", "gov", "int", "mil", "info", "biz", "app", "dev", "xyz", "site", "online",
    "news", "example",
];
const FILE_ENDINGS: [&str; 10] = ["md", "py", "rs", "sh", "js", "ts", "so", "db", "gz", "go"];

/// A sentence, and the numbers in the citation marks that were taken out of it.
#[derive(Debug, PartialEq)]
pub struct Marked {
    pub text: String,
    pub marks: Vec<u64>,
}

/// `text` on one line, without emphasis and without marks such as `[E1, E2]`, where `E` is one of the `prefixes`.
pub fn plain_sentence(text: &str, prefixes: &[&str]) -> Marked {
    let number =
        |mark: &str| prefixes.iter().find_map(|prefix| mark.trim().strip_prefix(prefix)?.parse::<u64>().ok());
    let mut plain = String::new();
    let mut marks = Vec::new();
    let mut rest = text;
    while let Some(open) = rest.find(['[', '(']) {
        // "(2024)" is no mark, though "[2]" may be.
        let closer = if rest[open..].starts_with('[') { ']' } else { ')' };
        let inside = rest[open + 1..]
            .split_once(closer)
            .filter(|(inside, _)| closer == ']' || !inside.starts_with(char::is_numeric));
        match inside.and_then(|(inside, after)| {
            Some((inside.split([',', ';']).map(number).collect::<Option<Vec<_>>>()?, after))
        }) {
            Some((numbers, after)) => {
                plain += rest[..open].trim_end();
                marks.extend(numbers);
                rest = after;
            }
            None => {
                plain += &rest[..=open];
                rest = &rest[open + 1..];
            }
        }
    }
    Marked { text: shorten(&(plain + rest).replace("**", ""), usize::MAX), marks }
}

/// The sentences of an answer in Markdown that cites as in `[2]` or `[web:2]`. Headings and tables are left out.
pub fn sentences_with_marks(text: &str, lang: Lang) -> Vec<Marked> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '|']));
    let lines = lines.map(|line| {
        line.split_once(". ")
            .filter(|(number, _)| number.parse::<u8>().is_ok())
            .map_or(line, |(_, rest)| rest)
    });
    let each = lines
        .map(|line| ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line))
        .flat_map(|line| {
            let starts: Vec<usize> =
                sentences::split(line, lang).iter().map(|range| range.start).chain([line.len()]).collect();
            starts
                .windows(2)
                .map(|ends| plain_sentence(&line[ends[0]..ends[1]], &["web:", ""]))
                .collect::<Vec<_>>()
        });
    each.filter(|sentence| sentence.text.contains(char::is_alphabetic)).collect()
}

/// `text` without its lone digits, which in a heading or a list are names: "type 2", "Study 3", "1)".
pub fn without_labels(text: &str) -> String {
    let is_label =
        |word: &&str| matches!(word.trim_matches(['(', ')', '.', ',', ':', '?']).as_bytes(), [b'1'..=b'9']);
    text.split(' ').filter(|word| !is_label(word)).collect::<Vec<_>>().join(" ")
}

/// Whether `text` has an address, or a mark like a citation's, that `given` does not.
pub fn has_own_link(text: &str, given: &str) -> bool {
    let given = given.to_lowercase();
    let is_host = |word: &str| {
        let host = word.split('/').next().unwrap_or_default();
        host.rsplit_once('.').is_some_and(|(name, end)| {
            let is_country =
                end.len() == 2 && end.bytes().all(|b| b.is_ascii_lowercase()) && !FILE_ENDINGS.contains(&end);
            !name.is_empty() && (is_country || SITE_ENDINGS.contains(&end) || name.starts_with("www."))
        })
    };
    let is_mark = |rest: &str| {
        rest.split_once(']').is_some_and(|(mark, _)| {
            mark.starts_with(char::is_numeric) && !given.contains(&format!("[{mark}]"))
        })
    };
    let mut words = text
        .split(|c: char| c.is_whitespace() || "()[]<>\"“”,;".contains(c))
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    text.contains("](")
        || text.split('[').skip(1).any(is_mark)
        || words.any(|word| (word.contains("://") || is_host(word)) && !given.contains(&word.to_lowercase()))
}

/// `text` with ‘a quotation’ set in double marks. Apostrophes stay.
pub fn with_double_quotes(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    let mut open = None;
    for at in 0..chars.len() {
        let is_letter =
            |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
        match (chars[at], is_letter(at.checked_sub(1)), is_letter(Some(at + 1)), open) {
            ('\'' | '‘', false, true, _) => open = Some(at),
            ('\'' | '’', _, false, Some(start)) => (chars[start], chars[at], open) = ('“', '”', None),
            _ => {}
        }
    }
    chars.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_taken_out_and_years_stay() {
        let marked = plain_sentence("It **opened** (1987) late [E1, E12] (E3).", &["E"]);
        assert_eq!(marked, Marked { text: "It opened (1987) late.".into(), marks: vec![1, 12, 3] });
        let found =
            sentences_with_marks("## Bridge\n- It is long.[1][web:2] It opened (1987) [3].", Lang::EN);
        assert_eq!(
            found.iter().map(|s| (s.text.as_str(), s.marks.len())).collect::<Vec<_>>(),
            [("It is long.", 2), ("It opened (1987).", 1)]
        );
    }

    #[test]
    fn a_link_is_its_own_unless_it_was_given() {
        for own in [
            "See https://a.example/x.",
            "See varde.example.",
            "It is long [3].",
            "[here](/x)",
            "At roads.example/made-up.",
        ] {
            assert!(has_own_link(own, "roads.example"), "{own}");
        }
        for plain in [
            "As Roads.example says, e.g. in the U.S., it is 1.5 km.",
            "It ended.Then it began.",
            "Edit postgresql.conf and setup.py.",
        ] {
            assert!(!has_own_link(plain, "roads.example"), "{plain}");
        }
    }

    #[test]
    fn single_quotation_marks_are_told_from_apostrophes() {
        assert_eq!(
            with_double_quotes("The mayor's word was 'it's fine', on the builders' day."),
            "The mayor's word was “it's fine”, on the builders' day."
        );
    }

    #[test]
    fn any_text_can_be_made_plain() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2_000 {
            let text: String = (0..random.usize(..20))
                .map(|_| random.choice(["[", "]", "(", ")", "E1", "é", " ", ".", "'", "2", "\n"]).unwrap())
                .collect();
            assert!(!plain_sentence(&text, &["E"]).text.contains('\n'));
            assert_eq!(with_double_quotes(&text).chars().count(), text.chars().count());
            assert!(sentences_with_marks(&text, Lang::EN).iter().all(|sentence| !sentence.text.is_empty()));
        }
    }
}
