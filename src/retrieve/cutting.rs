//! Cuts one document into sentences, and tells which of them can be quoted.

use std::ops::Range;

use rayon::prelude::*;

use crate::domain::{Document, Format, Lang, Part, PartKind};
use crate::text::sentences::{self, Ending};
use crate::text::{language, words};

const LONGEST_QUOTE: usize = 1_000;
const FRAGMENT_BYTES: Range<usize> = 40..400;
/// No statement needs more words than this, so no more are counted.
const LONGEST_NEEDED: usize = 8;
/// Fewer parts than this are not worth another thread.
const PARTS_A_THREAD: usize = 256;

pub struct Cut<'a> {
    pub document: &'a Document,
    pub lang: Lang,
    /// The number of each part that counts, with its sentences. A heading or the like has none.
    pub parts: Vec<(usize, Vec<Piece<'a>>)>,
}

/// A sentence whose words are not yet numbered.
pub struct Piece<'a> {
    pub range: Range<usize>,
    pub units: Vec<&'a str>,
    pub ending: Ending,
    pub quotable: bool,
    pub is_fragment: bool,
}

impl<'a> Cut<'a> {
    pub fn of(document: &'a Document) -> Self {
        let lang = language::detect(prose(document), Lang::EN);
        let is_body = |kind| matches!(kind, PartKind::Paragraph | PartKind::Item | PartKind::TableRow);
        let only_text = document.parts.iter().filter(|part| is_body(part.kind)).count() == 1;
        let cut = |(number, part): (usize, &Part)| {
            let text = document.text.get(part.range())?;
            let ranges = match part.kind {
                PartKind::Apparatus | PartKind::Code => return None,
                PartKind::Heading | PartKind::Term | PartKind::TableHead => Vec::new(),
                PartKind::TableRow if text.len() <= LONGEST_QUOTE => {
                    vec![Range { start: 0, end: text.len() }]
                }
                PartKind::TableRow | PartKind::Paragraph | PartKind::Item => sentences::split(text, lang),
            };
            Some((number, pieces(document, part, ranges, only_text)))
        };
        let parts =
            document.parts.par_iter().enumerate().with_min_len(PARTS_A_THREAD).filter_map(cut).collect();
        Self { document, lang, parts }
    }
}

/// `ranges` are within `part`.
fn pieces<'a>(
    document: &'a Document,
    part: &Part,
    ranges: Vec<Range<usize>>,
    only_text: bool,
) -> Vec<Piece<'a>> {
    let (text, mut after_cut) = (&document.text[part.range()], false);
    let piece = |range: Range<usize>| {
        let sentence = &text[range.clone()];
        let ending = sentences::ending(sentence);
        // People leave the full stop off their own notes; on a page, such a line is a caption or a menu.
        let is_note = range.len() == text.len()
            && matches!(document.format, Format::Text | Format::Markdown | Format::Docx);
        let alone = only_text && range.start == 0;
        let whole = is_statement(sentence, ending, part.kind, alone, is_note);
        let resumed = after_cut && !sentence.starts_with(char::is_uppercase);
        after_cut = ending == Ending::CutOff;
        Piece {
            range: part.start + range.start..part.start + range.end,
            units: units(sentence),
            ending,
            is_fragment: (after_cut || resumed) && FRAGMENT_BYTES.contains(&sentence.len()),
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

/// `alone` if it is all that its document says, which people often leave without a full stop.
fn is_statement(sentence: &str, ending: Ending, kind: PartKind, alone: bool, is_note: bool) -> bool {
    let length: usize = words::split(sentence)
        .take(LONGEST_NEEDED)
        .map(|word| &sentence[word])
        .map(|word| match word.starts_with(words::is_ideograph) {
            true => word.chars().count().div_ceil(2),
            false => 1,
        })
        .sum();
    let shortest = match (ending, kind) {
        (Ending::Question | Ending::CutOff, _) => return false,
        (_, PartKind::TableRow) => 2,
        (Ending::Stop | Ending::LeadIn, _) => 3,
        (Ending::None, _) if alone || (is_note && sentence.contains(": ")) => 3,
        (Ending::None, PartKind::Item) => 5,
        (Ending::None, _) if is_note => 8,
        (Ending::None, _) => return false,
    };
    length >= shortest
        && sentence.len() <= LONGEST_QUOTE
        && !sentence.starts_with(['…', ',', ';'])
        && !sentence.starts_with("..")
}
