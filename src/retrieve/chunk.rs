//! Cuts a document into passages, along its own structure.

use std::ops::Range;

use crate::domain::{Document, Lang, Part, PartKind, shorten};
use crate::text::sentences;

/// Parts are joined into one passage up to this size, which the models read whole.
const USUAL_BYTES: usize = 800;
/// A passage may grow to this rather than part a list from its lead-in, or code from its sentence.
const MAX_BYTES: usize = 1_300;
/// A longer paragraph is cut between its sentences.
const MAX_PART_BYTES: usize = 1_000;
/// In a PDF, so much of a page's top says what the page is: "Consolidated balance sheets (in millions)".
const PAGE_TOP_BYTES: usize = 140;
/// A model is shown at most this much of each heading.
const MAX_HEADING_CHARS: usize = 140;
/// A heading of unknown level, such as a line in bold, lies below all the others.
const LOWEST_LEVEL: u32 = 9;

/// A few sentences of a document, which are ranked together. All its ranges are bytes of its document's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    pub range: Range<usize>,
    pub kind: PassageKind,
    /// The headings that it stands under, the highest first.
    pub headings: Vec<Range<usize>>,
    /// What it goes on from, if it is not the first of its list, table or definition: the lead-in, the column heads
    /// or the term.
    pub lead: Option<Range<usize>>,
}

/// The order matters: a passage that joins parts of two kinds takes the one that is listed later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassageKind {
    Prose,
    Code,
    List,
    Table,
    Definition,
}

impl Passage {
    /// The title, the headings and the lead, each once: what the passage takes for granted.
    pub fn context<'a>(&self, document: &'a Document) -> Vec<&'a str> {
        let mut lines: Vec<&str> = document.title.as_deref().into_iter().collect();
        for range in self.headings.iter().chain(&self.lead) {
            let line = &document.text[range.clone()];
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    /// The passage after its title, headings and lead, so that a model can tell what it is about.
    pub fn with_context(&self, document: &Document) -> String {
        let mut text = String::new();
        for line in self.context(document) {
            text += &shorten(line, MAX_HEADING_CHARS);
            text += ": ";
        }
        text + &document.text[self.range.clone()]
    }
}

/// The document's passages, in order. Every part lies in one or more of them, apart from headings and apparatus.
pub fn chunk(document: &Document, lang: Lang) -> Vec<Passage> {
    let mut chunker = Chunker {
        document,
        passages: Vec::new(),
        is_open: false,
        headings: Vec::new(),
        page_top: None,
        term: None,
        lead: None,
    };
    let mut before: Option<&Part> = None;
    for (number, part) in document.parts.iter().enumerate() {
        if document.text.get(part.range()).is_none() {
            continue;
        }
        if before.and_then(|before| before.page) != part.page {
            chunker.turn_page(&document.parts[number..]);
        }
        if before.is_some_and(|before| lie_apart(document, before, part)) {
            chunker.is_open = false;
        }
        chunker.take(part, before, lang);
        before = Some(part);
    }
    chunker.passages
}

/// A quote has one locator, so a passage must not run from a slide into its notes, or from a message into its history.
fn lie_apart(document: &Document, first: &Part, second: &Part) -> bool {
    match (document.locator_at(first.start), document.locator_at(second.start)) {
        (Some(a), Some(b)) => a.notes != b.notes || a.quoted != b.quoted,
        _ => false,
    }
}

struct Heading {
    level: u32,
    range: Range<usize>,
}

struct Chunker<'a> {
    document: &'a Document,
    passages: Vec<Passage>,
    /// Whether the last passage may still grow.
    is_open: bool,
    headings: Vec<Heading>,
    page_top: Option<Range<usize>>,
    /// The term that is being defined.
    term: Option<Range<usize>>,
    /// The lead-in of the list or the head of the table that is being read.
    lead: Option<Range<usize>>,
}

impl Chunker<'_> {
    /// `parts` begin with the first of the new page.
    fn turn_page(&mut self, parts: &[Part]) {
        self.is_open = false;
        let mut on_the_page = parts
            .iter()
            .take_while(|part| part.page.is_some() && part.page == parts[0].page)
            .filter(|part| part.kind != PartKind::Apparatus);
        self.page_top = on_the_page.next().and_then(|first| {
            let short = std::iter::once(first)
                .chain(on_the_page)
                .take_while(|part| part.end - first.start <= PAGE_TOP_BYTES);
            short.last().map(|last| first.start..last.end)
        });
    }

    fn take(&mut self, part: &Part, before: Option<&Part>, lang: Lang) {
        let before_kind = before.map(|before| before.kind);
        let lead_in = before.and_then(|before| self.lead_in(before, lang));
        match part.kind {
            PartKind::Apparatus => {
                self.is_open = false;
                return;
            }
            PartKind::Heading => return self.open_section(part),
            PartKind::Term if before_kind == Some(PartKind::Term) => {}
            PartKind::Term => {
                self.is_open = false;
                self.lead = None;
                self.term = Some(part.range());
            }
            PartKind::TableHead if before_kind != Some(PartKind::TableHead) => {
                self.is_open &= lead_in.is_some();
                self.lead = Some(part.range());
            }
            PartKind::Item | PartKind::TableRow if lead_in.is_some() && before_kind != Some(part.kind) => {
                self.lead.clone_from(&lead_in)
            }
            PartKind::Paragraph | PartKind::Note => self.lead = None,
            _ => {}
        }
        let is_bound = lead_in.is_some()
            || part.kind == PartKind::Code
            || matches!(before_kind, Some(PartKind::Term | PartKind::TableHead))
            || (part.kind == PartKind::Item && before_kind == Some(PartKind::Item));
        for (place, piece) in self.pieces(part, lang).into_iter().enumerate() {
            let room = if is_bound && place == 0 { MAX_BYTES } else { USUAL_BYTES };
            self.add(piece, kind_of(part.kind), room);
        }
    }

    fn open_section(&mut self, heading: &Part) {
        let level = heading.rank.unwrap_or(LOWEST_LEVEL);
        self.headings.retain(|above| above.level < level);
        self.headings.push(Heading { level, range: heading.range() });
        self.is_open = false;
        self.term = None;
        self.lead = None;
    }

    /// The last sentence of a paragraph that announces what follows.
    fn lead_in(&self, part: &Part, lang: Lang) -> Option<Range<usize>> {
        let text = &self.document.text[part.range()];
        if part.kind != PartKind::Paragraph || !text.ends_with([':', '：']) {
            return None;
        }
        Some(part.start + sentences::split(text, lang).last()?.start..part.end)
    }

    fn add(&mut self, piece: Range<usize>, kind: PassageKind, room: usize) {
        if let Some(last) = self.passages.last_mut()
            && self.is_open
            && piece.end - last.range.start <= room
        {
            last.range.end = piece.end;
            last.kind = last.kind.max(kind);
            return;
        }
        let mut headings: Vec<_> = self.headings.iter().map(|heading| heading.range.clone()).collect();
        if let Some(top) = self.page_top.clone().filter(|top| top.end <= piece.start) {
            headings.retain(|heading| !top.contains(&heading.start));
            headings.insert(0, top);
        }
        let lead = self.lead.clone().or(self.term.clone()).filter(|lead| lead.end <= piece.start);
        self.passages.push(Passage { range: piece, kind, headings, lead });
        self.is_open = true;
    }

    /// The part whole, or in pieces of about equal size: between sentences or lines, and failing that between words.
    fn pieces(&self, part: &Part, lang: Lang) -> Vec<Range<usize>> {
        let text = &self.document.text[part.range()];
        if text.len() <= MAX_PART_BYTES {
            return vec![part.range()];
        }
        let starts: Vec<usize> = match part.kind {
            PartKind::Code => text.match_indices('\n').map(|(at, _)| at + 1).collect(),
            _ => sentences::split(text, lang).into_iter().map(|sentence| sentence.start).collect(),
        };
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let end = next_cut(text, start, &starts);
            let piece = text[start..end].trim_end();
            let indent = piece.len() - piece.trim_start().len();
            if indent < piece.len() {
                pieces.push(part.start + start + indent..part.start + start + piece.len());
            }
            start = end;
        }
        pieces
    }
}

/// Where the piece that begins at `start` ends. `starts` are the good places, in order.
fn next_cut(text: &str, start: usize, starts: &[usize]) -> usize {
    let left = text.len() - start;
    if left <= MAX_PART_BYTES {
        return text.len();
    }
    let ideal = start + left / left.div_ceil(USUAL_BYTES);
    let later = starts[starts.partition_point(|at| *at <= start)..].iter().copied();
    let within_reach = later.take_while(|at| *at <= start + MAX_PART_BYTES + 1);
    within_reach.min_by_key(|at| at.abs_diff(ideal)).unwrap_or_else(|| {
        let end = text.floor_char_boundary(ideal);
        text[start..end]
            .rfind(char::is_whitespace)
            .filter(|space| *space > USUAL_BYTES / 4)
            .map_or(end, |space| start + space)
    })
}

fn kind_of(part: PartKind) -> PassageKind {
    match part {
        PartKind::Code => PassageKind::Code,
        PartKind::Item => PassageKind::List,
        PartKind::TableHead | PartKind::TableRow => PassageKind::Table,
        PartKind::Term => PassageKind::Definition,
        _ => PassageKind::Prose,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::retrieve::corpus::tests::source;

    fn read(text: &str) -> Vec<String> {
        let source = source(text);
        chunk(source.document(), Lang::EN)
            .iter()
            .map(|passage| passage.with_context(source.document()))
            .collect()
    }

    #[test]
    fn a_passage_knows_its_headings_and_keeps_code_with_its_sentence() {
        let passages = read(
            "# Server\n## Ports\nRun this:\n> serve --port 80\n## Logs\nThey rotate daily.\n: level\nHow much is logged.",
        );
        assert_eq!(
            passages,
            [
                "Server: Ports: Run this:\n\nserve --port 80",
                "Server: Logs: They rotate daily.",
                "Server: Logs: level\n\nHow much is logged."
            ]
        );
    }

    #[test]
    fn each_passage_of_a_long_list_repeats_its_lead_in() {
        let items: String = (0..90).map(|n| format!("\n- Ferry number {n} to the northern quay")).collect();
        let passages = read(&format!("Boats are many. These sail daily:{items}"));
        assert!(passages.len() > 2 && passages.iter().all(|text| text.contains("These sail daily:")));
    }

    #[test]
    fn passages_are_bounded_in_order_and_leave_out_no_word() {
        let mut dice = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut text = String::new();
            for _ in 0..dice.usize(1..8) {
                text += ["", "- ", "> ", ": "][dice.usize(..4)];
                let words = ["bridge ", "Span. ", "桥", "é", "so: ", "x"];
                let kinds = dice.usize(1..=words.len());
                text.extend((0..dice.usize(1..900)).map(|_| words[dice.usize(..kinds)]));
                text += "end\n";
            }
            let source = source(&text);
            let mut position = 0;
            for passage in chunk(source.document(), Lang::EN) {
                assert!(source.text()[position..passage.range.start].trim().is_empty());
                assert!((1..=MAX_BYTES).contains(&source.text()[passage.range.clone()].len()));
                position = passage.range.end;
            }
            assert!(source.text()[position..].trim().is_empty());
        }
    }
}
