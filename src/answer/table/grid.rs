//! A source's tables as rows and cells, each with what it has of the question.

use std::ops::Range;

use crate::domain::{CELL_SEPARATOR, Claim, Document, Lang, PartKind, Quote, shorten};
use crate::retrieve::Ranked;
use crate::retrieve::corpus::WordId;
use crate::retrieve::matching::TermMatches;
use crate::text::lexicon::Lexicon;
use crate::text::words;

/// A longer cell is a remark, and neither a name nor an answer.
const MAX_CELL_BYTES: usize = 160;
/// So many parts before a table may say what it is about.
const CAPTION_PARTS: usize = 2;
/// This many parts before a table may say what its figures measure, if they are in its section.
const INTRODUCING_PARTS: usize = 6;

pub struct Cell<'a> {
    pub text: &'a str,
    /// Where the cell stands, in bytes of the source.
    pub range: Range<usize>,
    pub found: TermMatches,
    /// The share of its own words that the question has.
    pub asked_share: f32,
    /// How many of its words the question lacks, those in brackets among them. Figures and dates are not counted.
    pub unasked: usize,
}

pub struct Row<'a> {
    /// Its place in the corpus's sentences.
    pub sentence: usize,
    pub cells: Vec<Cell<'a>>,
    /// The last row above it that had only a label, such as "Current liabilities".
    pub group: Option<usize>,
}

pub struct Grid<'a> {
    pub source: usize,
    pub lang: Lang,
    /// The rows that name the columns, from the top down.
    pub heads: Vec<Vec<Cell<'a>>>,
    pub rows: Vec<Row<'a>>,
    /// What its title, headings, caption and corner have of the question.
    pub around: TermMatches,
    /// If the head has just one date, the question's words that match it. Such a date is often centred over one
    /// column, but holds for all of them.
    pub of_its_date: u128,
    caption: Vec<Range<usize>>,
}

impl Cell<'_> {
    pub fn is_blank(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }

    pub fn is_figure(&self) -> bool {
        let first = self.text.chars().find(|c| c.is_alphanumeric());
        first.is_some_and(|first| first.is_ascii_digit())
            && self.text.chars().filter(|c| c.is_alphabetic()).count() <= 6
    }

    pub fn is_year(&self) -> bool {
        is_year(self.text)
    }

    pub fn is_short(&self) -> bool {
        self.text.len() <= MAX_CELL_BYTES
    }
}

impl Row<'_> {
    pub fn is_total(&self, lang: Lang) -> bool {
        let label = self.cells[0].text;
        let all: Vec<String> = words::lowered(label).collect();
        // A blank label also stands for the one above it, and then another cell names the row.
        let is_unnamed = all.is_empty() && self.cells.iter().all(|cell| cell.is_blank() || cell.is_figure());
        is_unnamed
            || [all.first(), all.last()]
                .into_iter()
                .flatten()
                .any(|word| Lexicon::of(lang).tables.total.has(word))
    }
}

impl<'a> Grid<'a> {
    /// The corpus's tables that have a word of the question in a head or a row.
    pub fn all(ranked: &Ranked<'a>) -> Vec<Self> {
        let corpus = ranked.corpus;
        let mut grids: Vec<Self> = Vec::new();
        for (source, text) in corpus.texts.iter().enumerate() {
            let rows: Vec<usize> =
                text.sentences.clone().filter(|n| corpus.part_kind(*n) == PartKind::TableRow).collect();
            let document = corpus.sources[source].document();
            for run in rows.chunk_by(|a, b| is_same_table(ranked, document, *a, *b)) {
                let found = |row: &usize| {
                    let row = &corpus.sentences[*row];
                    (ranked.found(&row.words) | ranked.in_label(row.term)).any() != 0
                };
                if run.iter().any(found) {
                    grids.push(Self::new(ranked, source, run));
                }
            }
        }
        grids.retain(|grid| !grid.is_a_table_of_contents());
        grids
    }

    /// Its rows end in page numbers that never fall, and nothing says that they are anything else.
    fn is_a_table_of_contents(&self) -> bool {
        let pages: Option<Vec<u16>> =
            self.rows.iter().map(|row| row.cells.last()?.text.parse().ok()).collect();
        let is_numbered = |row: &Row<'_>| {
            row.cells.iter().any(|cell| {
                cell.text.starts_with(char::is_numeric) && cell.text.contains(char::is_alphabetic)
            })
        };
        self.heads.is_empty()
            && pages.is_some_and(|pages| pages.is_sorted())
            && 2 * self.rows.iter().filter(|row| is_numbered(row)).count() > self.rows.len()
    }

    fn new(ranked: &Ranked<'a>, source: usize, sentences: &[usize]) -> Self {
        let corpus = ranked.corpus;
        let document = corpus.sources[source].document();
        let lang = corpus.texts[source].lang;
        let first = &corpus.sentences[sentences[0]];
        let before = &document.parts[..first.part];
        let top = before.iter().rposition(|part| part.kind != PartKind::TableHead).map_or(0, |last| last + 1);
        let cut = |range: Range<usize>| cells(ranked, &document.text, range, lang);
        let mut heads: Vec<Vec<Cell<'a>>> = before[top..].iter().map(|head| cut(head.range())).collect();
        let caption: Vec<Range<usize>> = before[top.saturating_sub(CAPTION_PARTS)..top]
            .iter()
            .filter(|part| part.kind != PartKind::TableRow)
            .map(|part| part.range())
            .collect();
        let last = cut(corpus.sentences[sentences[sentences.len() - 1]].range.clone());
        let is_of_figures =
            sentences.len() > 1 && last[1..].iter().all(|cell| cell.is_figure() || cell.is_blank());
        // A head with fewer names than there are columns is only the top of one.
        let has_gaps = |head: Option<&Vec<Cell<'a>>>| {
            head.is_none_or(|head| head[1..].iter().filter(|cell| !cell.is_blank()).count() + 1 < last.len())
        };
        let (mut rows, mut group): (Vec<Row<'a>>, _) = (Vec::new(), None);
        for sentence in sentences {
            let cells = cut(corpus.sentences[*sentence].range.clone());
            let is_only_label = cells[1..].iter().all(Cell::is_blank);
            let has_years = cells[1..].iter().filter(|cell| cell.is_year()).count() > 1;
            let has_no_figure = cells[1..].iter().all(|cell| cell.is_year() || !cell.is_figure());
            let is_second_head =
                has_gaps(heads.last()) && cells[1..].iter().all(|cell| cell.is_short()) && is_of_figures;
            // A row of years is a head, and so is a row without a name above it.
            if has_years && has_no_figure && rows.len() == 1 && rows[0].cells[0].is_blank() {
                heads.extend(rows.pop().map(|row| row.cells));
                group = None;
            }
            if rows.is_empty() && !is_only_label && has_no_figure && (has_years || is_second_head) {
                heads.push(cells);
                continue;
            }
            rows.push(Row { sentence: *sentence, cells, group: if is_only_label { None } else { group } });
            if is_only_label {
                group = Some(rows.len() - 1);
            }
        }
        let headings = corpus.passages[first.passage].passage.headings.iter().chain(&caption);
        let mut around = ranked.found(&corpus.texts[source].title);
        for range in headings.chain(heads.iter().map(|head| &head[0].range)) {
            around = around | ranked.found(&corpus.ids(&document.text[range.clone()], lang));
        }
        let introducing = before[..top].iter().rev().take(INTRODUCING_PARTS);
        for part in introducing.take_while(|part| part.kind == PartKind::Paragraph) {
            around.fuzzy |= ranked.found(&corpus.ids(&document.text[part.range()], lang)).exact;
        }
        let of_its_date = of_the_only_date(ranked, &heads, lang);
        around.exact |= of_its_date;
        Self { source, lang, heads, rows, around, of_its_date, caption }
    }

    /// Whether the question asks for an exception, an average or a second place, which no name in the table accounts for.
    pub fn lacks_a_refinement(&self, ranked: &Ranked<'_>) -> bool {
        let question = &ranked.question.text;
        let cells = || self.heads.iter().flatten().chain(self.rows.iter().flat_map(|row| &row.cells));
        let refinements = Lexicon::of(ranked.question.lang).tables.refinements.places(question);
        refinements
            .into_iter()
            .map(|place| words::lower(&question[place]))
            .any(|phrase| !cells().any(|cell| words::lower(cell.text).contains(&phrase)))
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
    }

    pub fn head_cells(&self, column: usize) -> impl Iterator<Item = &Cell<'a>> {
        self.heads.iter().enumerate().filter_map(move |(line, head)| {
            // In an upper line, a name stands for the columns to its right until the next name.
            let is_upper = line + 1 < self.heads.len() && column > 0;
            let reach = if is_upper { 1..=column } else { column..=column };
            reach.rev().filter_map(|place| head.get(place)).find(|cell| !cell.is_blank())
        })
    }

    pub fn in_head(&self, column: usize) -> TermMatches {
        self.head_cells(column).fold(TermMatches::default(), |found, cell| found | cell.found)
    }

    pub fn column_name(&self, column: usize) -> String {
        self.head_cells(column).map(|cell| cell.text).collect::<Vec<_>>().join(" ")
    }

    pub fn quote(&self, ranked: &Ranked<'_>, range: Range<usize>) -> Option<Quote> {
        ranked.corpus.sources[self.source].quote(range)
    }

    /// The words that give the scale of a column's figures, such as "(in thousands)".
    pub fn unit(&self, ranked: &Ranked<'_>, column: usize) -> Option<Quote> {
        let text = ranked.corpus.sources[self.source].text();
        let scales = &Lexicon::of(self.lang).tables.scales;
        // Another column's unit is its own. One in the corner, or in a cell by itself, is the table's.
        let is_only_unit = |cell: &&Cell<'_>| {
            let first =
                words::split(cell.text).next().map(|word| words::lower(&cell.text[word])).unwrap_or_default();
            cell.text.starts_with(['(', '$', '€', '£'])
                || scales.has(&first)
                || Lexicon::of(self.lang).stop.has(&first)
        };
        let shared =
            self.heads.iter().flat_map(|head| head[1..].iter().filter(is_only_unit).chain(&head[..1]));
        let heads = self.head_cells(column).chain(shared).map(|cell| cell.range.clone());
        heads.chain(self.caption.iter().rev().cloned()).find_map(|range| {
            let line = &text[range.clone()];
            let mut all = words::split(line);
            // After a number, the word is a part of some figure in the caption.
            let scale = all.find(|word| {
                scales.has(&words::lower(&line[word.clone()]))
                    && !line[..word.start].trim_end().ends_with(char::is_numeric)
            })?;
            let open = line[..scale.start].rfind('(').filter(|open| !line[*open..scale.start].contains(')'));
            let within = match open.zip(line[scale.end..].find(')')) {
                Some((open, close)) => open..scale.end + close + 1,
                None if line.len() <= 60 && !line.contains(char::is_numeric) => 0..line.len(),
                None => scale,
            };
            self.quote(ranked, range.start + within.start..range.start + within.end)
        })
    }

    /// The row, with the names of its columns for its context.
    pub fn row_claim(&self, ranked: &Ranked<'_>, row: &Row<'_>) -> Option<Claim> {
        let quote = self.quote(ranked, ranked.corpus.sentences[row.sentence].range.clone())?;
        let names: Vec<String> =
            (0..self.width()).map(|column| shorten(&self.column_name(column), 80)).collect();
        Some(Claim {
            context: (!self.heads.is_empty()).then(|| names.join(CELL_SEPARATOR)),
            ..Claim::quoted(quote)
        })
    }
}

fn of_the_only_date(ranked: &Ranked<'_>, heads: &[Vec<Cell<'_>>], lang: Lang) -> u128 {
    let months = &Lexicon::of(lang).months;
    let has_a_month =
        |cell: &&Cell<'_>| words::split(cell.text).any(|word| months.has(&words::lower(&cell.text[word])));
    let dated: Vec<&Cell<'_>> = heads.iter().flatten().filter(has_a_month).collect();
    let [only] = dated[..] else { return 0 };
    let years =
        heads.iter().flatten().filter(|cell| words::split(cell.text).any(|word| is_year(&cell.text[word])));
    let is_the_only_year = years.count() == 1;
    let is_of_a_date = |word: &str| {
        months.has(word) || (word.parse::<u32>().is_ok() && (is_the_only_year || !is_year(word)))
    };
    // Without its day, a month is likelier the name of its own column.
    if only.text.contains(char::is_numeric) {
        only.found.exact & ranked.words_where(|word| is_of_a_date(&word.text))
    } else {
        0
    }
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// Whether two rows follow each other, perhaps across the turn of a page, after which the head is repeated.
fn is_same_table(ranked: &Ranked<'_>, document: &Document, first: usize, second: usize) -> bool {
    let corpus = ranked.corpus;
    let (first, second) = (&corpus.sentences[first], &corpus.sentences[second]);
    let head = |term: Option<usize>| term.map(|label| corpus.label_text(first.source, label));
    let between = document.parts.get(first.part + 1..second.part).unwrap_or_default();
    between.is_empty()
        || (head(first.term) == head(second.term)
            && document.parts[first.part].page != document.parts[second.part].page
            && between.iter().all(|part| matches!(part.kind, PartKind::Apparatus | PartKind::TableHead)))
}

/// Cuts a row into its cells. There is always at least one.
fn cells<'a>(ranked: &Ranked<'_>, text: &'a str, row: Range<usize>, lang: Lang) -> Vec<Cell<'a>> {
    let mut start = row.start;
    let cell = |text: &'a str| {
        let range = start..start + text.len();
        start = range.end + CELL_SEPARATOR.len();
        // What stands in brackets is a note or a unit, which nobody repeats in asking.
        let mut own = Vec::new();
        let unbracketed = text.split('[').next().filter(|name| !name.is_empty()).unwrap_or(text);
        for piece in unbracketed.split(['(', ')']).step_by(2) {
            own.extend(ranked.corpus.ids(piece, lang));
        }
        own.retain(|id| !ranked.corpus.vocabulary.words[*id as usize].stop);
        let asked = own.iter().filter(|id| ranked.found(&[**id]).any() != 0).count();
        let all = ranked.corpus.ids(text, lang);
        let is_unasked = |id: &&WordId| {
            let word = &ranked.corpus.vocabulary.words[**id as usize];
            !word.stop && word.lower.starts_with(char::is_alphabetic) && ranked.found(&[**id]).any() == 0
        };
        let found = ranked.found(&all);
        let unasked = all.iter().filter(is_unasked).count();
        Cell { text, range, found, unasked, asked_share: asked as f32 / own.len().max(1) as f32 }
    };
    text[row].split(CELL_SEPARATOR).map(cell).collect()
}
