//! Cuts one document's passages into sentences, and tells which of them can be quoted.

use std::ops::Range;

use rayon::prelude::*;

use super::chunk::{Passage, chunk};
use crate::domain::{Document, Lang, Part, PartKind};
use crate::text::sentences::{self, Ending};
use crate::text::{language, words};

const LONGEST_QUOTE: usize = 1_000;

/// With no punctuation, so much text is a transcript or the like, and no caption or menu.
const MIN_RUN_BYTES: usize = 200;
/// No statement needs more words than this, so no more are counted.
const LONGEST_NEEDED: usize = 8;
/// Fewer parts than this are not worth another thread.
const PARTS_A_THREAD: usize = 256;

pub struct Cut<'a> {
    pub document: &'a Document,
    pub lang: Lang,
    pub passages: Vec<Passage>,
    /// The number of each part that counts, with its sentences. A heading or the like has none.
    pub parts: Vec<(usize, Vec<Piece<'a>>)>,
}

/// A sentence whose words are not yet numbered.
pub struct Piece<'a> {
    pub range: Range<usize>,
    pub units: Vec<&'a str>,
    pub ending: Ending,
    pub quotable: bool,
}

impl<'a> Cut<'a> {
    pub fn of(document: &'a Document) -> Self {
        let lang = language_of(document);
        let passages = chunk(document, lang);
        let is_body = |kind| matches!(kind, PartKind::Paragraph | PartKind::Item | PartKind::TableRow);
        let only_text = document.parts.iter().filter(|part| is_body(part.kind)).count() == 1;
        let cut = |(number, part): (usize, &Part)| {
            let text = document.text.get(part.range())?;
            let ranges = match part.kind {
                PartKind::Apparatus => return None,
                PartKind::Code => vec![Range { start: 0, end: text.len() }],
                PartKind::Heading | PartKind::Term | PartKind::TableHead => Vec::new(),
                PartKind::TableRow if text.len() <= LONGEST_QUOTE => {
                    vec![Range { start: 0, end: text.len() }]
                }
                PartKind::TableRow | PartKind::Paragraph | PartKind::Item | PartKind::Note => {
                    sentences::split(text, lang)
                }
            };
            let ranges = within_passages(ranges, part, &passages);
            Some((number, pieces(document, part, ranges, only_text)))
        };
        let parts =
            document.parts.par_iter().enumerate().with_min_len(PARTS_A_THREAD).filter_map(cut).collect();
        Self { document, lang, passages, parts }
    }
}

pub fn language_of(document: &Document) -> Lang {
    language::detect(prose(document), Lang::EN)
}

/// Cuts the ranges of `part` wherever a passage ends within one, as in text without punctuation.
fn within_passages(ranges: Vec<Range<usize>>, part: &Part, passages: &[Passage]) -> Vec<Range<usize>> {
    let mut cut = Vec::with_capacity(ranges.len());
    for range in ranges {
        let (start, end) = (part.start + range.start, part.start + range.end);
        let first = passages.partition_point(|passage| passage.range.end <= start);
        for passage in passages[first..].iter().take_while(|passage| passage.range.start < end) {
            cut.push(start.max(passage.range.start) - part.start..end.min(passage.range.end) - part.start);
        }
    }
    cut
}

/// `ranges` are within `part`.
fn pieces<'a>(
    document: &'a Document,
    part: &Part,
    ranges: Vec<Range<usize>>,
    only_text: bool,
) -> Vec<Piece<'a>> {
    let text = &document.text[part.range()];
    let mut after_cut = false;
    let piece = |range: Range<usize>| {
        let sentence = &text[range.clone()];
        let ending = sentences::ending(sentence);
        let is_note = range.len() == text.len() && document.format.holds_notes();
        let is_bullet = range.len() == text.len() && document.format.is_terse() && ending == Ending::None;
        let alone = only_text && range.start == 0;
        let is_long_run = ending == Ending::None && sentence.len() >= MIN_RUN_BYTES;
        let whole = part.kind == PartKind::Code
            || is_long_run
            || (is_bullet && sentence.contains(' '))
            || is_statement(sentence, ending, part.kind, alone, is_note);
        let resumed = after_cut && !sentence.starts_with(char::is_uppercase);
        after_cut = ending == Ending::CutOff;
        Piece {
            range: part.start + range.start..part.start + range.end,
            units: units(sentence),
            ending,
            quotable: whole && !resumed && (alone || document.title.as_deref() != Some(sentence)),
        }
    };
    ranges.into_iter().map(piece).collect()
}

pub fn units(text: &str) -> Vec<&str> {
    let mut units = Vec::with_capacity(text.len() / 5);
    words::units(text, |unit| units.push(unit));
    units
}

/// Where a document's running text begins, since a title page says little of its language.
fn prose(document: &Document) -> &str {
    let paragraph =
        document.parts.iter().find(|part| part.kind == PartKind::Paragraph && part.range().len() > 200);
    paragraph.and_then(|part| document.text.get(part.start..)).unwrap_or(&document.text)
}

/// Whether the sentence is whole enough to quote. `alone` means that it is all that its document says, and people
/// often leave such a line without a full stop.
fn is_statement(sentence: &str, ending: Ending, kind: PartKind, alone: bool, is_note: bool) -> bool {
    let length: usize = words::split(sentence)
        .take(LONGEST_NEEDED)
        .map(|word| &sentence[word])
        .map(|word| if word.starts_with(words::is_ideograph) { word.chars().count().div_ceil(2) } else { 1 })
        .sum();
    let shortest = match (ending, kind) {
        (Ending::Question | Ending::CutOff, _) => return false,
        (_, PartKind::TableRow) => 2,
        (Ending::Stop | Ending::LeadIn, _) => 3,
        (Ending::None, _) if alone || ((is_note || kind == PartKind::Item) && sentence.contains(": ")) => 3,
        (Ending::None, PartKind::Item | PartKind::Note) => 5,
        (Ending::None, _) if is_note => 8,
        (Ending::None, _) => return false,
    };
    length >= shortest
        && sentence.len() <= LONGEST_QUOTE
        && !sentence.starts_with(['…', ',', ';'])
        && !sentence.starts_with("..")
}
