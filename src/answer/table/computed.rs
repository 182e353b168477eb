//! The most, the least, a total, or the change between two columns, each with its working.

use serde_json::json;

use super::TableAnswer;
use super::grid::{Cell, Grid, Row};
use crate::domain::{Claim, Lang, Phrases, fill};
use crate::retrieve::Ranked;
use crate::retrieve::matching::TermMatches;
use crate::text::lexicon::{Lexicon, WordSet};
use crate::text::quantity::quantities;

/// So many rows are shown under the answer, and so many terms in its sum.
const MAX_SHOWN: usize = 12;
/// The share of the question, apart from the operation's own word, that the table must account for.
const LEAST_COVERAGE: f32 = 0.7;

/// A cell as a number in its own unit.
struct Figure<'g> {
    row: &'g Row<'g>,
    cell: &'g Cell<'g>,
    value: f64,
    decimals: usize,
    /// What is written before and after the number, such as "£" or " kg".
    before: &'g str,
    after: &'g str,
}

/// `None` unless exactly one table answers.
pub fn answer(ranked: &Ranked<'_>, grids: &[Grid<'_>], phrases: &Phrases) -> Option<TableAnswer> {
    let tables = &Lexicon::of(ranked.question.lang).tables;
    let asked =
        |set: &WordSet| Some(ranked.words_where(|word| set.has(&word.text))).filter(|bits| *bits != 0);
    let asks_which = ranked.measure.is_none();
    let each = |grid: &Grid<'_>| {
        let table = Table { ranked, grid, phrases };
        match [&tables.change, &tables.most, &tables.least, &tables.total].map(asked) {
            [Some(word), None, None, _] => table.change(word),
            [_, Some(word), None, _] if asks_which => table.extreme(word, true),
            [_, None, Some(word), _] if asks_which => table.extreme(word, false),
            [None, None, None, Some(word)] => table.total(word),
            _ => None,
        }
    };
    let mut answers = grids.iter().filter_map(each);
    answers.next().filter(|_| answers.next().is_none())
}

struct Table<'t> {
    ranked: &'t Ranked<'t>,
    grid: &'t Grid<'t>,
    phrases: &'t Phrases,
}

impl<'t> Table<'t> {
    fn extreme(&self, operation: u128, is_most: bool) -> Option<TableAnswer> {
        let (column, mut figures) = self.column(operation)?;
        figures
            .sort_by(|a, b| if is_most { b.value.total_cmp(&a.value) } else { a.value.total_cmp(&b.value) });
        let [first, second, ..] = figures.as_slice() else { return None };
        if first.value == second.value {
            return None;
        }
        let template = if is_most { &self.phrases.answers.highest } else { &self.phrases.answers.lowest };
        let name = self.grid.column_name(column);
        let note = fill(
            template,
            &[("column", &name), ("n", &figures.len()), ("value", &self.with_unit(first.cell.text, column))],
        );
        let formula = format!("the row with the {} {name}", if is_most { "highest" } else { "lowest" });
        self.finish(first.row.cells[0].text.to_owned(), &formula, note, &figures)
    }

    fn total(&self, operation: u128) -> Option<TableAnswer> {
        let (column, figures) = self.column(operation)?;
        // Subtotals would be counted twice, and shares do not add up to anything.
        let has_totals = self.grid.rows.iter().any(|row| row.is_total(self.grid.lang));
        let is_of_all = figures.len() == self.data_rows().count();
        // The rows of a statement are different things, such as a profit and a number of shares.
        let is_a_statement = self.grid.rows.iter().any(|row| row.group.is_some());
        if figures.len() < 2 || figures[0].after.contains('%') || (has_totals && is_of_all) || is_a_statement
        {
            return None;
        }
        let sum = written(figures.iter().map(|figure| figure.value).sum(), &figures, self.grid.lang);
        let mut terms: Vec<&str> = figures.iter().take(MAX_SHOWN).map(|figure| figure.cell.text).collect();
        terms.extend((figures.len() > MAX_SHOWN).then_some("…"));
        let (name, working) = (self.grid.column_name(column), format!("{} = {sum}", terms.join(" + ")));
        let note = fill(
            &self.phrases.answers.sum,
            &[("column", &name), ("n", &figures.len()), ("working", &working)],
        );
        self.finish(self.with_unit(&sum, column), &format!("the sum of {name}"), note, &figures)
    }

    fn change(&self, operation: u128) -> Option<TableAnswer> {
        let (grid, question) = (self.grid, self.ranked.question);
        let mut columns = self.named_columns(operation);
        // The earlier year comes first, and else the column that the question names first.
        let year = |column: usize| {
            let name = grid.column_name(column);
            // As in "FY19".
            let short = || {
                name.split(' ').find_map(|word| word.strip_prefix('F')?.trim_start_matches('Y').parse().ok())
            };
            quantities(&name, grid.lang).iter().find_map(|date| date.year()).or_else(short)
        };
        columns.sort_by_key(|column| (year(*column), self.own_words(*column).trailing_zeros()));
        let [from, to] = columns[..] else { return None };
        let named =
            |row: &&Row<'_>| row.cells[0].found.any() & !operation != 0 && row.cells[0].asked_share >= 0.7;
        let most = grid.rows.iter().filter(named).map(|row| row.cells[0].found.any().count_ones()).max()?;
        let mut rows =
            grid.rows.iter().filter(named).filter(|row| row.cells[0].found.any().count_ones() == most);
        let row = rows.next().filter(|_| rows.next().is_none())?;
        self.check_coverage(row.cells[0].found | grid.in_head(from) | grid.in_head(to), operation)?;
        let figures = [figure(row, from, grid.lang)?, figure(row, to, grid.lang)?];
        let [old, new] = &figures;
        let difference = new.value - old.value;
        let sign = if difference > 0.0 { "+" } else { "" };
        let is_share = old.after.contains('%');
        let amount = format!("{sign}{}", written(difference, &figures, grid.lang));
        let amount = if is_share { amount.replace('%', " pp") } else { amount };
        let percent =
            (old.value > 0.0 && !is_share).then(|| format!("{:+.1}%", 100.0 * difference / old.value));
        let mut working = format!("{} − {} = {amount}", new.cell.text, old.cell.text);
        working.extend(percent.iter().map(|percent| format!(" ({percent})")));
        let wants_percent = question.text.contains('%')
            || question.text.contains("percent")
            || question.text.contains("per cent");
        let text = if wants_percent && !is_share { percent? } else { self.with_unit(&amount, to) };
        let (from, to) = (grid.column_name(from), grid.column_name(to));
        let note = fill(&self.phrases.answers.change, &[("from", &from), ("to", &to), ("working", &working)]);
        let mut answer = self.finish(text, &format!("{to} less {from}"), note, &figures)?;
        answer.rows.truncate(1);
        Some(answer)
    }

    fn data_rows(&self) -> impl Iterator<Item = &'t Row<'t>> + use<'t> {
        let grid = self.grid;
        grid.rows.iter().filter(|row| !row.is_total(grid.lang) && row.cells.len() > 1)
    }

    /// The question's words that this column's head has and not every other's.
    fn own_words(&self, column: usize) -> u128 {
        let width = self.grid.width();
        let in_all = (1..width).fold(u128::MAX, |all, other| all & self.grid.in_head(other).any());
        self.grid.in_head(column).any() & if width > 2 { !in_all } else { u128::MAX }
    }

    /// The columns of figures that have most of the question.
    fn named_columns(&self, operation: u128) -> Vec<usize> {
        let has_figures =
            |column: &usize| self.data_rows().any(|row| figure(row, *column, self.grid.lang).is_some());
        let count = |column: &usize| (self.own_words(*column) & !operation).count_ones();
        let mut columns: Vec<usize> =
            (1..self.grid.width()).filter(|column| count(column) > 0).filter(has_figures).collect();
        let most = columns.iter().map(count).max();
        columns.retain(|column| Some(count(column)) == most);
        columns
    }

    /// The one column that is named, and its figures in the rows that are named, or else in all.
    fn column(&self, operation: u128) -> Option<(usize, Vec<Figure<'t>>)> {
        let [column] = self.named_columns(operation)[..] else { return None };
        let in_heads =
            (0..self.grid.width()).fold(TermMatches::default(), |all, other| all | self.grid.in_head(other));
        let picked_by = |row: &Row<'_>| {
            let names = row
                .cells
                .iter()
                .enumerate()
                .filter(|(other, cell)| *other != column && cell.asked_share >= 0.5);
            names.fold(0, |all, (_, cell)| all | cell.found.exact) & !in_heads.any() & !operation
        };
        let picking = self.data_rows().fold(0, |all, row| all | picked_by(row));
        let most = self.data_rows().map(|row| picked_by(row).count_ones()).max()?;
        // "North and South" picks the rows with either, and "North in May" those with both.
        let names_rows = self.data_rows().all(|row| picked_by(row) & !row.cells[0].found.exact == 0);
        let rows = self
            .data_rows()
            .filter(|row| picked_by(row).count_ones() == most || (names_rows && picked_by(row) != 0));
        self.check_coverage(in_heads | TermMatches { exact: picking, fuzzy: 0 }, operation)?;
        let mut figures: Vec<Figure<'t>> = Vec::new();
        for row in rows
            .filter(|row| row.cells.get(column).is_some_and(|cell| !cell.is_blank() && cell.text != "n/a"))
        {
            // A cell that cannot be read as a number might be the very one.
            figures.push(figure(row, column, self.grid.lang)?);
        }
        let signs: Vec<&str> =
            figures.iter().map(|figure| figure.before).filter(|sign| !sign.is_empty()).collect();
        let has_one_unit = figures.windows(2).all(|two| two[0].after == two[1].after)
            && signs.windows(2).all(|two| two[0] == two[1]);
        has_one_unit.then_some((column, figures))
    }

    /// `None` if the question has a condition that the table knows nothing of.
    fn check_coverage(&self, found: TermMatches, operation: u128) -> Option<()> {
        let found = found | self.grid.around | TermMatches { exact: operation, fuzzy: 0 };
        let has_the_names = self.ranked.words_where(|word| word.exact && !word.light) & !found.any() == 0;
        (has_the_names && self.ranked.coverage(&[(found, 1.0)]) >= LEAST_COVERAGE).then_some(())
    }

    fn with_unit(&self, figure: &str, column: usize) -> String {
        match self.grid.unit(self.ranked, column).filter(|_| !figure.contains(['%', 'p'])) {
            Some(unit) => format!("{figure} {}", unit.text()),
            None => figure.to_owned(),
        }
    }

    fn finish(
        &self,
        text: String,
        formula: &str,
        note: String,
        figures: &[Figure<'_>],
    ) -> Option<TableAnswer> {
        let shown = &figures[..figures.len().min(MAX_SHOWN)];
        let inputs: Vec<_> = shown
            .iter()
            .map(|figure| json!({"row": figure.row.cells[0].text, "value": figure.value}))
            .collect();
        let quotes = shown
            .iter()
            .map(|figure| self.grid.quote(self.ranked, figure.cell.range.clone()))
            .collect::<Option<_>>()?;
        let computed = Claim::computed(text, formula, json!({"rows": figures.len(), "cells": inputs}));
        let rows =
            shown.iter().map(|figure| self.grid.row_claim(self.ranked, figure.row)).collect::<Option<_>>()?;
        Some(TableAnswer { answer: Some(Claim { quotes, note: Some(note), ..computed }), rows })
    }
}

/// `None` unless the cell is one number, with perhaps a currency or a unit. In accounts, brackets mean minus.
fn figure<'g>(row: &'g Row<'g>, column: usize, lang: Lang) -> Option<Figure<'g>> {
    let cell = row.cells.get(column)?;
    let start = cell.text.find(|c: char| c.is_ascii_digit())?;
    let length = cell.text[start..].find(|c: char| !c.is_ascii_digit() && c != ',' && c != '.');
    let (before, rest) = cell.text.split_at(start);
    let (digits, after) = rest.split_at(length.unwrap_or(rest.len()));
    if after.contains(|c: char| c.is_ascii_digit())
        || before.contains(char::is_lowercase)
        || before.contains(['<', '>', '.'])
    {
        return None;
    }
    // A sign keeps four digits from being read as a year.
    let [number] = &quantities(&format!("${digits}"), lang)[..] else { return None };
    let fraction = digits
        .rsplit_once([',', '.'])
        .filter(|_| digits.replace([',', '.'], "").parse() != Ok(number.value()));
    let is_negative = before.contains(['(', '-', '−', '–']);
    Some(Figure {
        row,
        cell,
        value: if is_negative { -number.value() } else { number.value() },
        decimals: fraction.map_or(0, |(_, fraction)| fraction.len()),
        before: before.trim_matches(['(', '-', '−', '–', '+', ' ']),
        after: after.trim_matches(')'),
    })
}

/// `value` as the table writes its figures.
fn written(value: f64, like: &[Figure<'_>], lang: Lang) -> String {
    let decimals = like.iter().map(|figure| figure.decimals).max().unwrap_or(0);
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let mut number = String::new();
    for (place, digit) in whole.chars().enumerate() {
        if place > 0 && (whole.len() - place) % 3 == 0 {
            number.push(if lang == Lang::EN { ',' } else { '\u{202f}' });
        }
        number.push(digit);
    }
    let sign = like.iter().map(|figure| figure.before).find(|sign| !sign.is_empty()).unwrap_or_default();
    format!("{}{sign}{number}{fraction}{}", if value < 0.0 { "-" } else { "" }, like[0].after)
}
