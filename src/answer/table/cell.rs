//! Finds the one cell whose row and column the question names.

use super::TableAnswer;
use super::grid::{Cell, Grid, Row};
use crate::config::{Answering, QuestionKind};
use crate::domain::{Claim, Lang};
use crate::retrieve::Ranked;
use crate::retrieve::matching::TermMatches;
use crate::text::lexicon::Lexicon;
use crate::text::quantity::quantities;
use crate::text::{Scorer, words};

/// What a word of the question is worth outside the cell's own row and column.
const IN_GROUP: f32 = 0.9;
const AROUND: f32 = 0.7;
/// What a cell gains if the question has all the words of its row's name, and of its column's.
const ROW_NAMED: f32 = 0.6;
const COLUMN_NAMED: f32 = 0.15;
/// A cell with another value that scores within this of the best leaves the answer in doubt.
const TIE: f32 = 0.04;
/// A row is named by one of its first cells.
const NAMING_CELLS: usize = 3;
/// The span model must give the cell that it picks at least this probability.
const LEAST_PROBABILITY: f32 = 0.7;
const MAX_ANSWER_BYTES: usize = 100;
const MAX_NAMESAKES: usize = 2;
/// A table of up to so many rows may be shown whole.
const MAX_ROWS: usize = 12;
/// What it costs that a word of the question is only in another column's name.
const OTHER_COLUMN: f32 = 0.2;
/// What a word costs that is in the row's or the column's name, if only in brackets, and not in the question.
const UNASKED_WORD: f32 = 0.05;
/// The share of the usual coverage that is enough where the reranker too has chosen the row.
const CHOSEN_COVERAGE: f32 = 0.7;

pub struct Match<'g> {
    grid: &'g Grid<'g>,
    row: &'g Row<'g>,
    column: usize,
    score: f32,
    /// Rows of the same name that say something else, as in another table.
    namesakes: Vec<Claim>,
    /// Whether no other cell could be meant.
    is_sure: bool,
    /// Whether its row and column leave no word of the question over, such as "highest" or "change".
    pub is_all_that_is_asked: bool,
}

impl Match<'_> {
    fn cell(&self) -> &Cell<'_> {
        &self.row.cells[self.column]
    }

    /// Whether the question names its column as well as its row.
    pub fn is_named(&self) -> bool {
        self.grid.in_head(self.column).any() != 0
    }

    pub fn answer(&self, ranked: &Ranked<'_>) -> Option<TableAnswer> {
        let grid = self.grid;
        let cell = self.cell();
        let mut rows = vec![grid.row_claim(ranked, self.row)?];
        rows.extend(self.namesakes.iter().cloned());
        // The row that is named may be the very one to leave out.
        if grid.lacks_a_refinement(ranked) && grid.rows.len() <= MAX_ROWS {
            let rows = grid.rows.iter().filter_map(|row| grid.row_claim(ranked, row)).collect();
            return Some(TableAnswer { answer: None, rows });
        }
        let asks_how_much = ranked.question.text.to_lowercase().starts_with("how ")
            && ranked.question.kind == QuestionKind::Fact;
        // One cell compares nothing, and words do not say how large a thing is.
        let is_of_another_sort = ranked.question.kind == QuestionKind::Comparison
            || (asks_how_much && self.column == 0 && !cell.text.contains(char::is_numeric));
        if !self.is_sure
            || is_of_another_sort
            || grid.lacks_a_refinement(ranked)
            || cell.is_blank()
            || cell.text.len() > MAX_ANSWER_BYTES
        {
            // A row that gives no answer does not come before a sentence that the reranker prefers.
            let is_named_whole = self
                .row
                .cells
                .iter()
                .take(if grid.heads.is_empty() { 1 } else { NAMING_CELLS })
                .any(|cell| cell.asked_share >= 1.0);
            let is_outranked = !is_named_whole
                && ranked.candidates.first().is_some_and(|best| {
                    best.relevance.is_some() && grid.rows.iter().all(|row| row.sentence != best.sentence)
                });
            return (!is_outranked).then_some(TableAnswer { answer: None, rows });
        }
        let quote = grid.quote(ranked, cell.range.clone())?;
        let has_own_unit =
            !cell.is_figure() || cell.text.contains('%') || self.row.cells[0].text.contains('%');
        let mut claim = match grid.unit(ranked, self.column) {
            Some(unit) if !has_own_unit => {
                Claim::stated(format!("{} {}", cell.text, unit.text()), vec![quote, unit])
            }
            _ => Claim::quoted(quote),
        };
        let names = [self.row.cells[0].text.to_owned(), grid.column_name(self.column)];
        let names: Vec<String> =
            names.into_iter().filter(|name| name.contains(char::is_alphanumeric)).collect();
        claim.context = Some(names.join(", ")).filter(|names| !names.is_empty());
        Some(TableAnswer { answer: Some(claim), rows })
    }
}

/// The cell whose names have nearly all the words of the question.
pub fn by_words<'g>(ranked: &Ranked<'_>, grids: &'g [Grid<'g>], rules: &Answering) -> Option<Match<'g>> {
    let mut all: Vec<Match<'g>> = Vec::new();
    for grid in grids {
        for row in &grid.rows {
            all.extend((0..row.cells.len()).filter_map(|column| judge(ranked, grid, row, column, rules)));
        }
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut all = all.into_iter();
    let best = all.next()?;
    let digits = |cell: &Cell<'_>| cell.text.replace(|c: char| !c.is_alphanumeric(), "");
    let rivals: Vec<Match<'g>> = all
        .take_while(|other| other.score > best.score - TIE)
        .filter(|other| digits(other.cell()) != digits(best.cell()))
        .collect();
    let mut other_rows: Vec<&Match<'g>> =
        rivals.iter().filter(|rival| rival.row.sentence != best.row.sentence).collect();
    other_rows.dedup_by_key(|rival| rival.row.sentence);
    if other_rows.len() > MAX_NAMESAKES
        || other_rows.iter().any(|rival| rival.row.cells[0].text != best.row.cells[0].text)
    {
        return None;
    }
    let namesakes = other_rows.iter().filter_map(|rival| rival.grid.row_claim(ranked, rival.row)).collect();
    Some(Match { is_sure: best.is_sure && rivals.is_empty(), namesakes, ..best })
}

fn judge<'g>(
    ranked: &Ranked<'_>,
    grid: &'g Grid<'g>,
    row: &'g Row<'g>,
    column: usize,
    rules: &Answering,
) -> Option<Match<'g>> {
    let cell = &row.cells[column];
    let name = name_of(row, column)?;
    if !fits_measure(ranked, cell, grid.lang) || has_another_qualifier(ranked, name, grid.lang) {
        return None;
    }
    let others = row.cells.iter().enumerate().filter(|(other, cell)| *other != column && cell.is_short());
    let in_row = others.fold(TermMatches::default(), |found, (_, cell)| found | cell.found);
    let in_head = grid.in_head(column);
    let group = row.group.map(|group| &grid.rows[group].cells[0]);
    let in_group = group.map(|label| label.found).unwrap_or_default();
    // The unit that is asked for stands in the cell itself, and the sort of thing that a row is above its name.
    let in_cell = if cell.is_figure() { cell.found } else { TermMatches::default() };
    let own = in_row | in_head | in_cell | granted(ranked, grid.lang);
    let coverage = ranked.coverage(&[(own, 1.0), (in_group, IN_GROUP), (grid.around, AROUND)]);
    let left = ranked.words_where(|word| !word.light) & !(own | in_group).any();
    let in_other_heads = (1..grid.width()).fold(0, |found, other| found | grid.in_head(other).exact);
    let left = left & !grid.of_its_date;
    let is_elsewhere =
        left & ranked.words_where(|word| word.exact) & (in_other_heads | !grid.around.exact) != 0;
    // The question may well mean the column that has the word which this one lacks.
    let leaves_a_column = left & in_other_heads & !grid.around.any() != 0;
    let is_of_another_year = !ranked.question.years.is_empty() && {
        let names =
            format!("{} {} {}", grid.column_name(column), name.text, group.map_or("", |label| label.text));
        let years: Vec<i32> = quantities(&names, grid.lang).iter().filter_map(|date| date.year()).collect();
        !years.is_empty() && !years.iter().any(|year| ranked.question.years.contains(year))
    };
    let is_chosen = ranked
        .candidates
        .first()
        .is_some_and(|best| best.sentence == row.sentence && best.relevance.is_some());
    // A year alone does not say what a column measures.
    let names_the_column =
        in_head.exact & ranked.words_where(|word| !word.text.starts_with(char::is_numeric)) != 0;
    let is_only_a_date = grid.head_cells(column).all(|cell| cell.unasked == 0) && in_head.exact != 0;
    let least_coverage = rules.cell_coverage
        * if is_chosen && (names_the_column || is_only_a_date) { CHOSEN_COVERAGE } else { 1.0 };
    if coverage < least_coverage || is_elsewhere || is_of_another_year {
        return None;
    }
    // "Deferred revenue" is not "revenue", unless nothing else in the sources is nearer.
    let is_best_ranked = ranked
        .candidates
        .first()
        .is_some_and(|best| grid.rows.iter().any(|row| row.sentence == best.sentence));
    if name.asked_share < 0.7 && !(is_best_ranked && name.asked_share >= 0.3) {
        return None;
    }
    let is_named = in_head.any() & !name.found.any() != 0;
    let is_only_one = row.cells.iter().enumerate().all(|(other, cell)| {
        other == column
            || std::ptr::eq(cell, name)
            || cell.is_blank()
            || !fits_measure(ranked, cell, grid.lang)
    });
    if !is_named && column == 0 {
        return None;
    }
    let column_share = grid.head_cells(column).map(|cell| cell.asked_share).fold(0.0, f32::max);
    let is_verbatim = ranked.question.text.split([' ', '?', ',']).any(|word| word == name.text);
    let names = grid.head_cells(column).chain([name]);
    let score = coverage
        - if leaves_a_column { OTHER_COLUMN } else { 0.0 }
        - UNASKED_WORD * names.map(|cell| cell.unasked).sum::<usize>().min(3) as f32
        + ROW_NAMED * name.asked_share
        + COLUMN_NAMED * (column_share + f32::from(u8::from(is_verbatim)));
    let tables = &Lexicon::of(ranked.question.lang).tables;
    let operations = ranked.words_where(|word| {
        [&tables.most, &tables.least, &tables.total, &tables.change].iter().any(|set| set.has(&word.text))
    });
    let is_all_that_is_asked = operations & !(in_row | in_head).any() == 0;
    let compares = ranked.words_where(|word| {
        let is_superlative =
            word.text.ends_with("est") && (tables.most.has(&word.text) || tables.least.has(&word.text));
        tables.change.has(&word.text) || is_superlative
    });
    let needs_other_cells = compares & !(in_row | in_head | in_group).any() != 0;
    Some(Match {
        grid,
        row,
        column,
        score,
        namesakes: Vec::new(),
        is_sure: (is_named || is_only_one) && !needs_other_cells,
        is_all_that_is_asked,
    })
}

/// "Total revenue" is what a row called "Revenue" gives, so the word need not be found.
fn granted(ranked: &Ranked<'_>, lang: Lang) -> TermMatches {
    TermMatches { exact: 0, fuzzy: ranked.words_where(|word| Lexicon::of(lang).tables.total.has(&word.text)) }
}

/// The cell by which the question names this row, if it does.
fn name_of<'g>(row: &'g Row<'g>, column: usize) -> Option<&'g Cell<'g>> {
    let naming = row.cells.iter().enumerate().take(NAMING_CELLS);
    let named = naming.filter(|(place, cell)| {
        *place != column && cell.is_short() && cell.found.any() != 0 && (*place == 0 || !cell.is_figure())
    });
    named
        .map(|(_, cell)| cell)
        .reduce(|best, cell| if cell.asked_share > best.asked_share { cell } else { best })
}

/// A bare figure may be of any dimension, since its unit stands in the head.
fn fits_measure(ranked: &Ranked<'_>, cell: &Cell<'_>, lang: Lang) -> bool {
    let Some(measure) = &ranked.measure else { return true };
    let is_bare = cell.is_figure() && !cell.text.contains(|c: char| c.is_alphabetic() || "%$€£¥".contains(c));
    match quantities(cell.text, lang).first() {
        Some(figure) if measure.allows(figure) => 2 * figure.range.len() >= cell.text.len(),
        _ => is_bare && *measure != crate::retrieve::measure::Measure::Date,
    }
}

/// Whether the name has one word where the question has another, as "front wheel" has for "rear wheel".
fn has_another_qualifier(ranked: &Ranked<'_>, name: &Cell<'_>, lang: Lang) -> bool {
    let corpus = ranked.corpus;
    let question = ranked.question;
    let ids = corpus.ids(name.text, lang);
    let typed: Vec<String> = words::lowered(&question.text).collect();
    ids.windows(2).any(|pair| {
        let before = ranked.found(&pair[..1]).any();
        let here = ranked.found(&pair[1..]).any();
        if before != 0 || here == 0 || corpus.vocabulary.words[pair[0] as usize].stop {
            return false;
        }
        let bit = here.trailing_zeros() as usize;
        let Some(asked_before) = bit.checked_sub(1).map(|before| &question.words[before]) else {
            return false;
        };
        let is_adjacent =
            typed.windows(2).any(|two| two[0] == asked_before.text && two[1] == question.words[bit].text);
        is_adjacent && !asked_before.light && !asked_before.exact && name.found.any() >> (bit - 1) & 1 == 0
    })
}

/// Where the best sentence is a row that the question names, the span model reads it and picks the column.
pub fn by_meaning<'g>(
    ranked: &Ranked<'_>,
    grids: &'g [Grid<'g>],
    model: &dyn Scorer,
    rules: &Answering,
) -> Option<Match<'g>> {
    let best = ranked.candidates.first().filter(|best| ranked.has_the_names(best))?;
    let (grid, row) = grids
        .iter()
        .find_map(|grid| Some((grid, grid.rows.iter().find(|row| row.sentence == best.sentence)?)))?;
    let name = name_of(row, usize::MAX).filter(|name| !has_another_qualifier(ranked, name, grid.lang))?;
    let mut prose = String::new();
    let mut places = Vec::new();
    for (column, cell) in
        row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_blank() && !std::ptr::eq(*cell, name))
    {
        prose += &format!("{}, {}: ", name.text, grid.column_name(column));
        places.push((column, prose.len()..prose.len() + cell.text.len()));
        prose += &format!("{}. ", cell.text);
    }
    let span = model.span(&ranked.question.asked, &prose)?;
    let (column, _) = places
        .into_iter()
        .find(|(_, place)| place.start <= span.range.start && span.range.end <= place.end)?;
    let is_the_cell = 2 * span.range.len() >= row.cells[column].text.len();
    let is_sure = is_the_cell
        && span.margin >= rules.cell_margin
        && span.probability >= LEAST_PROBABILITY
        && fits_measure(ranked, &row.cells[column], grid.lang);
    is_sure.then_some(Match {
        grid,
        row,
        column,
        score: 0.0,
        namesakes: Vec::new(),
        is_sure,
        is_all_that_is_asked: true,
    })
}
