//! A cited source, cut into sentences that know their heading and their table's head.

use std::ops::Range;

use crate::domain::{CELL_SEPARATOR, Document, Lang, PartKind};
use crate::text::lexicon::Lexicon;
use crate::text::sentences::{self, Ending};
use crate::text::{language, words};
use crate::verify::statement::Statement;

/// Longer runs without a full stop are cut, so that two always fit in a premise.
const LONGEST_PIECE: usize = 400;
const MOST_HEADING_WORDS: usize = 10;

pub struct Cited<'a> {
    pub(super) text: &'a str,
    pub(super) lang: Lang,
    /// Its title, site or date, which hold for every sentence.
    pub(super) about: Statement<'a>,
    pub(super) sentences: Vec<Sentence<'a>>,
}

pub struct Sentence<'a> {
    pub range: Range<usize>,
    /// A long sentence comes in pieces, and this is all of it.
    pub whole: Range<usize>,

    pub statement: Statement<'a>,
    pub kind: PartKind,
    /// The heading that it stands under. This and the fields below are indexes of the source's sentences.
    pub heading: Option<usize>,
    pub table_head: Option<usize>,
    /// The sentence that announces the list that it is an item of.
    pub lead_in: Option<usize>,
    /// The sentence before it, if it opens with a word that points back, such as "it".
    pub antecedent: Option<usize>,
}

struct Block {
    range: Range<usize>,
    kind: PartKind,
}

impl<'a> Cited<'a> {
    /// Reads bare text, and guesses its headings and tables from their looks.
    pub fn new(text: &'a str) -> Self {
        Self::of_blocks(text, guess_blocks(text))
    }

    pub fn of_document(document: &'a Document) -> Self {
        let blocks = document.parts.iter().map(|part| Block { range: part.range(), kind: part.kind });
        Self::of_blocks(&document.text, blocks.collect()).about(document.title.as_deref().unwrap_or_default())
    }

    /// Adds words that hold for the whole source, such as its title and date.
    pub fn about(self, about: &'a str) -> Self {
        Self { about: Statement::new(about, self.lang), ..self }
    }

    /// Whether a claim's label bears on what the claim says: it heads one of the source's sections, or is a name that
    /// the source does not have. Any other label is only the writer's own heading.
    pub fn is_told_by(&self, label: &str) -> bool {
        let headings = || self.sentences.iter().filter(|sentence| sentence.kind == PartKind::Heading);
        let heads_a_section = headings().count() > 1
            && headings().any(|heading| {
                heading.statement.text.trim_start_matches(['#', ' ']).eq_ignore_ascii_case(label)
            });
        let is_strange_name = |word: &str| {
            let is_in_dictionary =
                random_word::all(random_word::Lang::En).binary_search(&word.to_lowercase().as_str()).is_ok();
            word.len() > 2
                && word.starts_with(char::is_uppercase)
                && !is_in_dictionary
                && !self.text.contains(word)
                && !self.about.text.contains(word)
        };
        heads_a_section
            || (self.lang == Lang::EN && words::split(label).any(|word| is_strange_name(&label[word])))
    }

    fn of_blocks(text: &'a str, blocks: Vec<Block>) -> Self {
        let lang = language::detect(text, Lang::EN);
        let mut all: Vec<Sentence> = Vec::new();
        let mut heading = None;
        let mut table_head = None;
        let mut lead_in = None;
        for Block { range: block, kind } in blocks {
            let first = all.len();
            let ranges = match kind {
                PartKind::Heading | PartKind::TableHead | PartKind::TableRow => {
                    std::iter::once(0..block.len()).collect()
                }
                _ => sentences::split(&text[block.clone()], lang),
            };
            for range in ranges {
                let whole = block.start + range.start..block.start + range.end;
                for range in pieces(text, whole.clone()) {
                    let points_back = Lexicon::of(lang).pronouns.after(&text[range.clone()]).is_some();
                    let needs_the_last = points_back || range.start > whole.start;
                    all.push(Sentence {
                        statement: Statement::new(&text[range.clone()], lang),
                        antecedent: if needs_the_last { all.len().checked_sub(1) } else { None },
                        range,
                        whole: whole.clone(),
                        kind,
                        heading: if kind == PartKind::Heading { None } else { heading },
                        lead_in: if kind == PartKind::Item { lead_in } else { None },
                        table_head: if kind == PartKind::TableRow { table_head } else { None },
                    });
                }
            }
            let own = (first < all.len()).then_some(first);
            if kind != PartKind::Item {
                lead_in = all.len().checked_sub(1).filter(|last| all[*last].statement.text.ends_with(':'));
            }
            match kind {
                PartKind::Heading => (heading, table_head) = (own, None),
                PartKind::TableHead => table_head = own,
                PartKind::TableRow | PartKind::Apparatus => {}
                _ => table_head = None,
            }
        }
        Self { text, lang, about: Statement::new("", lang), sentences: all }
    }
}

/// Each line is a block, unless it goes on in lower case, as wrapped text does.
fn guess_blocks(text: &str) -> Vec<Block> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        // The outer bars of a table in Markdown are no cells.
        let is_edge = |c: char| c.is_whitespace() || c == '|';
        let own = start + line.len() - line.trim_start_matches(is_edge).len()
            ..start + line.trim_end_matches(is_edge).len();
        let goes_on = line.starts_with(char::is_lowercase) && !line.contains(CELL_SEPARATOR);
        match ranges.last_mut() {
            _ if !line.contains(char::is_alphanumeric) => {}
            Some(last) if goes_on && text[last.end..start].matches('\n').count() == 1 => last.end = own.end,
            _ => ranges.push(own),
        }
        start += line.len();
    }
    let mut blocks: Vec<Block> = Vec::new();
    for (place, range) in ranges.iter().enumerate() {
        let line = &text[range.clone()];
        let next = ranges.get(place + 1).map_or("", |next| &text[next.clone()]);
        let is_in_table =
            blocks.last().is_some_and(|last| matches!(last.kind, PartKind::TableHead | PartKind::TableRow));
        let is_bare =
            sentences::ending(line) == Ending::None && words::split(line).count() <= MOST_HEADING_WORDS;
        let opens_text = sentences::ending(next) != Ending::None || next.contains(CELL_SEPARATOR);
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
        let kind = if item.is_some() {
            PartKind::Item
        } else if line.contains(CELL_SEPARATOR) && is_in_table {
            PartKind::TableRow
        } else if line.contains(CELL_SEPARATOR) && next.contains(CELL_SEPARATOR) {
            PartKind::TableHead
        } else if line.starts_with('#') || (is_bare && opens_text) {
            PartKind::Heading
        } else {
            PartKind::Paragraph
        };
        blocks.push(Block { range: range.end - item.unwrap_or(line).len()..range.end, kind });
    }
    blocks
}

fn pieces(text: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = sentence.start;
    while start < sentence.end {
        let end = start + first_piece(&text[start..sentence.end]).len();
        pieces.push(start..end);
        start = sentence.end - text[end..sentence.end].trim_start().len();
    }
    pieces
}

fn first_piece(sentence: &str) -> &str {
    if sentence.len() <= LONGEST_PIECE {
        return sentence;
    }
    let most = &sentence[..sentence.floor_char_boundary(LONGEST_PIECE)];
    let cut =
        ["; ", ", ", " "].into_iter().find_map(|mark| most.rfind(mark).filter(|&at| at > most.len() / 2));
    cut.map_or(most, |at| &most[..=at]).trim_end()
}
