//! Evidence as a writer is shown it: whole passages, with a number for each sentence.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::domain::{Claim, Document, Lang, Part, PartKind, Quote, Source, SourceId, shorten};
use crate::playbooks::standing::is_primary;
use crate::retrieve::chunk::{Passage, chunk};
use crate::retrieve::cutting::language_of;
use crate::text::lexicon::Lexicon;
use crate::text::sentences;

const HEADING_CHARS: usize = 100;

/// A run of one source's text, or a statement that code made from a source.
#[derive(Debug, Clone)]
pub struct Excerpt {
    source: Arc<Source>,
    pub(super) lang: Lang,
    /// The headings, the lead-in or the column heads that it stands under.
    above: Vec<Line>,
    pub(super) lines: Vec<Line>,
    /// The quotes behind a statement that is not the source's own words.
    fixed_quotes: Option<Vec<Quote>>,
}

/// A sentence, a table's row or a block of code.
#[derive(Debug, Clone)]
pub(super) struct Line {
    pub text: String,
    pub kind: PartKind,
    /// Where it begins in its source.
    pub start: usize,
    /// Its number in the source's own list.
    step: Option<u32>,
}

/// Makes excerpts, and cuts each source into passages only once.
pub struct Excerpter<'a> {
    sources: &'a [Arc<Source>],
    cut: HashMap<SourceId, (Lang, Vec<Passage>)>,
}

impl<'a> Excerpter<'a> {
    pub fn new(sources: &'a [Arc<Source>]) -> Self {
        Self { sources, cut: HashMap::new() }
    }

    /// `None` if it is of none of the sources.
    pub fn of_quote(&mut self, quote: &Quote) -> Option<Excerpt> {
        let source = self.sources.iter().find(|source| source.holds(quote))?;
        let (document, range) = (source.document(), quote.range());
        let (lang, passages) = self.cut.entry(source.id().clone()).or_insert_with(|| {
            let lang = language_of(document);
            (lang, chunk(document, lang))
        });
        let mut above = Vec::new();
        if let Some(passage) = passages.iter().find(|passage| passage.range.contains(&range.start)) {
            let line = |range: &Range<usize>, kind: PartKind| Line::new(document, range.clone(), kind);
            above.extend(passage.headings.iter().map(|heading| line(heading, PartKind::Heading)));
            above.extend(passage.lead.iter().map(|lead| line(lead, kind_at(document, lead.start))));
            // A few rows of a table need the head that stands above them in their own passage.
            let before = lines_of(document, passage.range.start..range.start, *lang);
            above.extend(
                before.into_iter().filter(|line| matches!(line.kind, PartKind::TableHead | PartKind::Term)),
            );
        }
        let lines = lines_of(document, range, *lang);
        (!lines.is_empty()).then(|| Excerpt {
            source: Arc::clone(source),
            lang: *lang,
            above,
            lines,
            fixed_quotes: None,
        })
    }

    /// The words that a claim quotes, or else the claim itself, which code has made from them.
    pub fn of_claim(&mut self, claim: &Claim) -> Option<Excerpt> {
        let quote = claim.quotes.first()?;
        if claim.repeats_its_quote() {
            return self.of_quote(quote);
        }
        let source = Arc::clone(self.sources.iter().find(|source| source.holds(quote))?);
        let text = match &claim.context {
            Some(context) => format!("{context}: {}", claim.text),
            None => claim.text.clone(),
        };
        Some(Excerpt {
            source,
            lang: Lang::EN,
            above: Vec::new(),
            lines: vec![Line { text, kind: PartKind::Paragraph, start: 0, step: None }],
            fixed_quotes: Some(claim.quotes.clone()),
        })
    }

    pub fn of_claims<'c>(mut self, claims: impl IntoIterator<Item = &'c Claim>) -> Vec<Excerpt> {
        claims.into_iter().filter_map(|claim| self.of_claim(claim)).collect()
    }
}

impl Line {
    fn new(document: &Document, range: Range<usize>, kind: PartKind) -> Self {
        Self { text: document.text[range.clone()].to_owned(), kind, start: range.start, step: None }
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn kind_at(document: &Document, offset: usize) -> PartKind {
    document
        .parts
        .iter()
        .find(|part| part.range().contains(&offset))
        .map_or(PartKind::Paragraph, |part| part.kind)
}

fn lines_of(document: &Document, range: Range<usize>, lang: Lang) -> Vec<Line> {
    let first = document.parts.partition_point(|part| part.end <= range.start);
    let mut lines = Vec::new();
    for part in document.parts[first..].iter().take_while(|part| part.start < range.end) {
        let own = part.start.max(range.start)..part.end.min(range.end);
        let pieces = match part.kind {
            _ if own.is_empty() => Vec::new(),
            PartKind::Apparatus => Vec::new(),
            PartKind::Paragraph | PartKind::Item | PartKind::Note => {
                sentences(&document.text[own.clone()], lang)
            }
            _ => std::iter::once(0..own.len()).collect(),
        };
        for piece in pieces {
            let range = own.start + piece.start..own.start + piece.end;
            let is_all_of_it = range.len() == part.range().len();
            // A paper's reference number after a full stop is no sentence.
            if !is_all_of_it && !document.text[range.clone()].contains(char::is_alphabetic) {
                continue;
            }
            let step = part.rank.filter(|_| part.kind == PartKind::Item && range.start == part.start);
            lines.push(Line { step, ..Line::new(document, range, part.kind) });
        }
    }
    lines
}

impl Excerpt {
    /// Its source's title and site. A file's path is not among them.
    pub(super) fn speaker(&self) -> String {
        let title = shorten(self.source.title(), HEADING_CHARS);
        match self.source.site() {
            Some(site) => format!("{title}; {site}"),
            None => title,
        }
    }

    pub(super) fn date(&self) -> Option<String> {
        self.source.document().published.as_deref().map(|date| shorten(date, 10))
    }

    pub(super) fn is_of_the_same_source(&self, other: &Self) -> bool {
        self.source.id() == other.source.id()
    }

    /// The line that says where it is from.
    pub fn origin(&self) -> String {
        let mut origin = self.speaker();
        origin.extend(self.date().map(|date| format!("; {date}")));
        if is_primary(&self.source) {
            origin += "; primary source";
        }
        for line in self.above.iter().filter(|line| line.text != self.source.title()) {
            let most = if line.kind == PartKind::Heading { HEADING_CHARS } else { 3 * HEADING_CHARS };
            origin += &format!(" > {}", shorten(&line.text, most));
        }
        origin
    }

    /// Its text, on one line.
    pub fn words(&self) -> String {
        let lines: Vec<&str> = self.lines.iter().map(|line| line.text.as_str()).collect();
        shorten(&lines.join(" "), usize::MAX)
    }

    /// The excerpt as the model is shown it, with its lines numbered from `first`. Code is indented, so that no text in
    /// it can pass for a numbered line.
    pub(super) fn numbered(&self, first: usize) -> String {
        let mut shown = format!("From: {}\n", self.origin());
        for (id, line) in (first..).zip(&self.lines) {
            if line.kind == PartKind::Code {
                shown += &format!("E{id} code:\n");
                shown.extend(line.text.lines().map(|code| format!("    {code}\n")));
            } else {
                let step = line.step.map(|step| format!("({step}) ")).unwrap_or_default();
                shown += &format!("E{id} {step}{}\n", shorten(&line.text, usize::MAX));
            }
        }
        shown
    }

    /// The places of `cited` and of the lines that they cannot be understood without, in order.
    pub(super) fn with_context(&self, cited: &[usize]) -> Vec<usize> {
        let mut needed = cited.to_vec();
        for place in cited.iter().copied() {
            let (line, before) = (&self.lines[place], &self.lines[..place]);
            let points_back = Lexicon::of(self.lang).pronouns.after(&line.text).is_some();
            let leaned_on = match line.kind {
                PartKind::TableRow => before.iter().rposition(|line| line.kind == PartKind::TableHead),
                PartKind::Item if !points_back => before
                    .iter()
                    .rposition(|line| line.kind != PartKind::Item)
                    .filter(|lead| before[*lead].text.ends_with(':')),
                _ if points_back => place.checked_sub(1),
                _ => None,
            };
            needed.extend(leaned_on);
            needed.extend(before.iter().rposition(|line| line.kind == PartKind::Term));
        }
        needed.sort_unstable();
        needed.dedup();
        needed
    }

    /// The lines at `places` under their headings, for the verifier. Each is one part, and they come last.
    pub(super) fn document(&self, places: &[usize]) -> Document {
        let mut document = Document::default();
        for Line { text, kind, .. } in self.above.iter().chain(places.iter().map(|place| &self.lines[*place]))
        {
            let start = document.text.len();
            document.parts.push(Part {
                kind: *kind,
                start,
                end: start + text.len(),
                page: None,
                line: None,
                rank: None,
            });
            document.text.extend([text, "\n\n"]);
        }
        document
    }

    /// Whether the line at `place` is a table's row with this very cell, under these labels of its row and its column.
    pub(super) fn has_cell(&self, place: usize, labels: &str, cell: &str) -> bool {
        let before = self.above.iter().chain(&self.lines[..place]);
        let Some(head) = before.rev().find(|line| line.kind == PartKind::TableHead) else { return false };
        let row: Vec<&str> = self.lines[place].text.split(" | ").collect();
        let columns: Vec<&str> = head.text.split(" | ").collect();
        self.lines[place].kind == PartKind::TableRow
            && row.len() == columns.len()
            && row
                .iter()
                .zip(columns)
                .any(|(own, column)| *own == cell && format!("{}, {column}", row[0]) == labels)
    }

    /// The one of `places` that lies at this byte of their [`Self::document`].
    pub(super) fn line_at(&self, places: &[usize], document: &Document, offset: usize) -> Option<usize> {
        let part = document.parts.iter().position(|part| part.range().contains(&offset))?;
        places.get(part.checked_sub(self.above.len())?).copied()
    }

    /// A quote for each run of neighbouring lines. `places` are in order.
    pub(super) fn quotes(&self, places: &[usize]) -> Vec<Quote> {
        if let Some(quotes) = &self.fixed_quotes
            && !places.is_empty()
        {
            return quotes.clone();
        }
        let runs = places.chunk_by(|a, b| a + 1 == *b);
        runs.filter_map(|run| self.source.quote(self.lines[run[0]].start..self.lines[*run.last()?].end()))
            .collect()
    }

    /// Quotes `code`, if it matches whole lines in one of the excerpt's blocks of code. White space and a shell's
    /// prompt are ignored.
    pub(super) fn quote_code(&self, code: &str) -> Option<Quote> {
        let bare = |line: &str| shorten(line.trim_start().trim_start_matches("$ "), usize::MAX);
        let wanted: Vec<String> = code.lines().map(bare).filter(|line| !line.is_empty()).collect();
        for block in self.lines.iter().filter(|line| line.kind == PartKind::Code && !wanted.is_empty()) {
            let (mut own, mut start) = (Vec::new(), block.start);
            for line in block.text.split_inclusive('\n') {
                if !line.trim().is_empty() {
                    own.push((bare(line), start..start + line.trim_end().len()));
                }
                start += line.len();
            }
            let same = own.windows(wanted.len()).find(|run| run.iter().map(|(line, _)| line).eq(&wanted));
            if let Some(run) = same {
                return self.source.quote(run[0].1.start..run[run.len() - 1].1.end);
            }
        }
        None
    }

    /// All of it, as it stands in a report when nothing could be written of it.
    pub fn quoted(&self) -> Option<Claim> {
        if self.fixed_quotes.is_some() {
            return None;
        }
        let range = self.lines.first()?.start..self.lines.last()?.end();
        self.source.quote(range).map(Claim::quoted)
    }
}

/// As many excerpts as fit in `bytes`, and always the first. Those of one source are then put together, in its order.
pub(super) fn packed(excerpts: &[Excerpt], bytes: usize) -> Vec<Excerpt> {
    let mut chosen: Vec<&Excerpt> = Vec::new();
    let mut used = 0;
    let mut lines = 0;
    for excerpt in excerpts {
        let is_within = |other: &&Excerpt| {
            other.is_of_the_same_source(excerpt)
                && excerpt.lines.iter().all(|line| other.lines.iter().any(|own| own.text == line.text))
        };
        // The final numbers are not known yet, so the size is measured with generous ones.
        let size = excerpt.numbered(lines + 100).len();
        if !chosen.iter().any(is_within) && (used + size <= bytes || chosen.is_empty()) {
            (used, lines) = (used + size, lines + excerpt.lines.len());
            chosen.push(excerpt);
        }
    }
    let mut ordered = chosen.clone();
    ordered.sort_by_key(|own| {
        (chosen.iter().position(|other| other.is_of_the_same_source(own)), own.lines[0].start)
    });
    ordered.into_iter().cloned().collect()
}

/// Each excerpt as it is shown, with the lines numbered on from one to the next.
pub(super) fn all_numbered(excerpts: &[Excerpt]) -> Vec<String> {
    let (mut shown, mut first) = (Vec::new(), 1);
    for excerpt in excerpts {
        shown.push(excerpt.numbered(first));
        first += excerpt.lines.len();
    }
    shown
}
