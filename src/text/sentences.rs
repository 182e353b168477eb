//! Splits a paragraph into sentences, and tells whole statements from the rest.

use std::ops::Range;

use super::lexicon::Lexicon;
use super::words;
use crate::domain::Lang;

const CLOSERS: [char; 12] = ['"', '\'', '”', '’', '»', '«', '“', ')', '）', '」', '』', '》'];
/// Past this a sentence is also split at semicolons.
const LONG_SENTENCE: usize = 450;

/// How far into a sentence a heading that ran into it may end.
const RUN_IN_WORDS: usize = 20;

/// How a sentence ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Stop,
    Question,
    /// A colon: what it says lies in what follows.
    LeadIn,
    /// An ellipsis, as in a search snippet.
    CutOff,
    None,
}

/// The sentences of `text`, trimmed, in order.
pub fn split(text: &str, lang: Lang) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut push = |range: Range<usize>| {
        let piece = &text[range.clone()];
        let start = range.start + piece.len() - piece.trim_start().len();
        let (piece, end) = (piece.trim(), start + piece.trim().len());
        let heading = run_in_heading(piece, lang);
        sentences.extend(
            [start..start + piece[..heading].trim_end().len(), start + heading..end]
                .into_iter()
                .filter(|range| !range.is_empty()),
        );
    };
    let (mut start, mut resume) = (0, 0);
    for (at, c) in text.char_indices().filter(|(_, c)| is_terminal(*c) || matches!(c, ';' | '；')) {
        if at < resume {
            continue;
        }
        let marks = &text[at + c.len_utf8()..];
        let wide = !c.is_ascii() && c != '…';
        let is_closer = |c: char| is_terminal(c) || (CLOSERS.contains(&c) && !(wide && c == '“'));
        let end = text.len() - marks.trim_start_matches(is_closer).len();
        resume = end + footnotes(&text[end..]);
        let (before, after) = (&text[start..at], &text[resume..]);
        let spaced = after.is_empty() || after.starts_with(char::is_whitespace);
        let ends = match c {
            ';' | '；' => before.len() > LONG_SENTENCE && (spaced || wide),
            _ if wide => true,
            _ if c == '…' || text[at..].starts_with("...") => {
                spaced && !is_within_a_quotation(before, after)
            }
            '.' => {
                spaced
                    && opens_sentence(after.trim_start())
                    && !is_abbreviation(before, after.trim_start(), lang)
            }
            _ => spaced && opens_sentence(after.trim_start()),
        };
        if ends {
            push(start..end);
            start = resume;
        }
    }
    push(start..text.len());
    sentences
}

/// Whether an ellipsis stands for something within quotation marks, as in: use "COPY ... TO" for that.
fn is_within_a_quotation(before: &str, after: &str) -> bool {
    const MARKS: [char; 3] = ['"', '“', '”'];
    const CLOSES_WITHIN: usize = 40;
    before.matches(MARKS).count() % 2 == 1 && after.chars().take(CLOSES_WITHIN).any(|c| MARKS.contains(&c))
}

#[test]
fn an_ellipsis_in_a_quotation_does_not_part_a_sentence_from_its_negation() {
    assert_eq!(split("Do not use \"SAIL ... NOW\" in fog. Wait ... and see.", Lang::EN).len(), 3);
}

/// The length of a heading that has lost its line break, as in "Tolls today The toll is lifted."
fn run_in_heading(text: &str, lang: Lang) -> usize {
    let openers = &Lexicon::of(lang).openers;
    let mut start = 0;
    let words: Vec<&str> = text.split(' ').take(RUN_IN_WORDS).collect();
    for three in words.windows(3) {
        start += three[0].len() + 1;
        let ends_bare = three[0].ends_with(|c: char| c.is_alphanumeric() || c == ')');
        if ends_bare && openers.has(three[1]) && three[2].starts_with(char::is_lowercase) {
            return start;
        }
    }
    0
}

fn is_terminal(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '।' | '؟')
}

/// The length of the marks, such as `[3][note 1]`, at the start of `text`.
fn footnotes(text: &str) -> usize {
    let mut rest = text;
    while let Some(close) =
        rest.strip_prefix('[').and_then(|inner| inner.bytes().take(20).position(|b| b == b']'))
    {
        rest = &rest[close + 2..];
    }
    text.len() - rest.len()
}

fn opens_sentence(text: &str) -> bool {
    let word = text[..text.floor_char_boundary(40)].split_whitespace().next().unwrap_or_default();
    // Names such as pg_dump and iPhone open sentences in lower case.
    !word.starts_with(|c: char| c.is_lowercase() || ",;:)".contains(c))
        || word.contains(|c: char| c == '_' || c.is_uppercase())
}

fn is_abbreviation(before: &str, after: &str, lang: Lang) -> bool {
    let tail = &before[before.ceil_char_boundary(before.len().saturating_sub(24))..];
    let word = tail.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    let lexicon = Lexicon::of(lang);
    let next = words::split(&after[..after.floor_char_boundary(40)])
        .next()
        .map(|range| &after[range])
        .unwrap_or_default();
    // "The" after a full stop opens a sentence, whatever came before; "A." is one more initial.
    let function_word_follows = next.len() > 1 && lexicon.stop.has(&words::lower(next));
    if word.is_empty() || word.starts_with(|c: char| c.is_ascii_digit()) {
        let ordinal = lang.code() == "de" && (1..=2).contains(&word.len()) && !function_word_follows;
        let list_number = !word.is_empty() && word.len() <= 2 && before.trim_start().len() == word.len();
        return ordinal || list_number;
    }
    let lowered = words::lower(word);
    let initials =
        word.split('.').all(|piece| piece.chars().count() <= if word.contains('.') { 2 } else { 1 });
    // A lone small letter after a number is a unit, as in "410 m."
    let unit = word.len() == 1
        && tail[..tail.len() - 1].trim_end_matches([' ', '°']).ends_with(|c: char| c.is_ascii_digit());
    let numbered = lowered == "no" && next.starts_with(|c: char| c.is_ascii_digit());
    matches!(lowered.as_str(), "e.g" | "i.e" | "vs" | "cf")
        || numbered
        || (((initials && !unit) || lexicon.abbreviations.has(&lowered)) && !function_word_follows)
}

pub fn ending(sentence: &str) -> Ending {
    let bare = sentence.trim_end_matches(CLOSERS).trim_end_matches(']');
    match bare.chars().next_back() {
        _ if bare.ends_with("...") || bare.ends_with('…') => Ending::CutOff,
        Some('?' | '？' | '؟') => Ending::Question,
        Some(':' | '：') => Ending::LeadIn,
        Some(c) if is_terminal(c) || matches!(c, ';' | '；') => Ending::Stop,
        _ => Ending::None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` marks where the text should be split.
    fn check(code: &str, marked: &str) {
        let text = marked.replace('|', "");
        let found: Vec<_> =
            split(&text, code.parse().unwrap()).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, marked.split('|').map(str::trim).collect::<Vec<_>>());
    }

    #[test]
    fn abbreviations_initials_and_numbers_do_not_end_a_sentence() {
        check(
            "en",
            "Dr. J. R. Lee measured 1.5 km, e.g. Varde's span. |It is 410 m. |Work began in the U.S. |The end.",
        );
        check("en", "He said \"Stop.\" |She left (at once). |pg_dump makes backups. |See No. 5 and Fig. 2.");
        check("es", "El Sr. García llegó. |¿Cuándo? |En 1987.");
        check("de", "Sie wurde am 3. März im 19. Jahrhundert gebaut. |Sie ist ca. 400 m lang.");
    }

    #[test]
    fn a_heading_that_ran_into_its_text_is_split_off() {
        check("en", "Varde Bridge - Encyclopedia |The bridge is long. |It is in The Guide and The Atlas.");
    }

    #[test]
    fn chinese_needs_no_spaces() {
        check("zh", "大桥长1.5公里。|他说：“很长！”|“真的吗？”|是的。");
    }

    #[test]
    fn footnote_marks_fall_between_sentences() {
        let text = "It opened.[3][note 1] It closed.";
        assert_eq!(split(text, Lang::EN), [0..10, 22..32]);
    }

    #[test]
    fn endings_are_told_apart() {
        let endings = ["It is.”", "Is it?", "As follows:", "It is and ...", "It is"].map(ending);
        assert_eq!(endings, [Ending::Stop, Ending::Question, Ending::LeadIn, Ending::CutOff, Ending::None]);
    }

    #[test]
    fn any_text_splits_into_ordered_trimmed_pieces() {
        let pieces = [
            "a", "B", " ", ".", "...", "?", "。", "“", ")", "[", "]", "1", "é", "桥", "\n", ";", "Dr", "°",
            "_", "'",
        ];
        for seed in 0..2_000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String =
                (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let mut end = 0;
            for range in split(&text, ["en", "de"][seed as usize % 2].parse().unwrap()) {
                assert!(range.start >= end && !range.is_empty(), "{text:?}");
                assert_eq!(text[range.clone()].trim(), &text[range.clone()]);
                end = range.end;
            }
            words::units(&text, |unit| assert!(!unit.is_empty()));
        }
    }
}
