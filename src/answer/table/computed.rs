//! The most, the least, a total, or the change between two columns, each with its working.

use std::collections::BTreeMap;

use serde_json::json;

use super::TableAnswer;
use super::grid::{Cell, Grid, Row};
use crate::domain::{Claim, Lang, Phrases, fill};
use crate::retrieve::Ranked;
use crate::retrieve::matching::TermMatches;
use crate::retrieve::measure::Measure;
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
    let asks_which = ranked.measure.is_none() || ranked.measure == Some(Measure::Date);
    let each = |grid: &Grid<'_>| {
        let table = Table { ranked, grid, phrases };
        match [&tables.change, &tables.most, &tables.least, &tables.total].map(asked) {
            [Some(word), None, None, _] => table.change(word),
            [_, Some(word), None, total] if asks_which => table.extreme(word, total, true),
            [_, None, Some(word), total] if asks_which => table.extreme(word, total, false),
            [None, None, None, Some(word)] => table.total(word),
            _ => None,
        }
    };
    let mut answers = grids.iter().filter(|grid| !grid.lacks_a_refinement(ranked)).filter_map(each);
    let (Some(only), None) = (answers.next(), answers.next()) else { return None };
    Some(only)
}

struct Table<'t> {
    ranked: &'t Ranked<'t>,
    grid: &'t Grid<'t>,
    phrases: &'t Phrases,
}

impl<'t> Table<'t> {
    /// `total` is the question's word for a total, if it has one.
    fn extreme(&self, operation: u128, total: Option<u128>, is_most: bool) -> Option<TableAnswer> {
        let (column, mut figures) = self.column(operation)?;
        let name = self.grid.column_name(column);
        let is_a_rank = Lexicon::of(self.grid.lang).tables.ranks.has(&name.to_lowercase());
        if is_a_rank {
            return None;
        }
        let naming = self.naming_column(column)?;
        let is_in_one_unit = has_one_unit(&figures);
        if !is_in_one_unit {
            in_base_units(&mut figures, self.grid.lang)?;
        }
        let sign = if is_most { -1.0 } else { 1.0 };
        figures.sort_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value)));
        let label = |figure: &Figure<'t>| figure.row.cells.get(naming).map_or("", |cell| cell.text);
        let mut sums: BTreeMap<&str, f64> = BTreeMap::new();
        for figure in &figures {
            *sums.entry(label(figure)).or_default() += figure.value;
        }
        let mut sums: Vec<(&str, f64)> = sums.into_iter().collect();
        sums.sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        let [(winner, sum), (_, next), ..] = sums[..] else { return None };
        // Where a name has several rows, its best row and its total may give different answers.
        let is_by_total = sums.len() < figures.len() && total.is_some();
        let is_settled = if is_by_total {
            is_in_one_unit
        } else {
            label(&figures[0]) == winner && figures[0].value != figures[1].value
        };
        let is_a_date = quantities(winner, self.grid.lang).iter().any(|found| found.is_date());
        if (self.ranked.measure.is_some() && !is_a_date)
            || sum == next
            || !is_settled
            || !winner.contains(char::is_alphanumeric)
        {
            return None;
        }
        let value = if is_by_total {
            let terms: Vec<&str> =
                figures.iter().filter(|own| label(own) == winner).map(|own| own.cell.text).collect();
            format!("{} = {}", terms.join(" + "), written(sum, &figures, self.grid.lang))
        } else {
            figures[0].cell.text.to_owned()
        };
        let template = if is_most { &self.phrases.answers.highest } else { &self.phrases.answers.lowest };
        let note = fill(
            template,
            &[("column", &name), ("n", &figures.len()), ("value", &self.with_unit(&value, column))],
        );
        let formula = format!(
            "the {} {}{name}",
            if is_most { "highest" } else { "lowest" },
            if is_by_total { "total of " } else { "" }
        );
        figures.sort_by_key(|figure| label(figure) != winner);
        self.finish(winner.to_owned(), &formula, note, &figures)
    }

    /// The column that says which row it is: the one that the question asks for, or else the first.
    fn naming_column(&self, of_figures: usize) -> Option<usize> {
        let asked = |column: &usize| self.grid.in_head(*column).any() & !self.grid.in_head(of_figures).any();
        let columns = (0..self.grid.width()).filter(|column| *column != of_figures);
        // "Which customer" comes before any other word of the question.
        columns.min_by_key(|column| asked(column).trailing_zeros())
    }

    fn total(&self, operation: u128) -> Option<TableAnswer> {
        let (column, figures) = self.column(operation).filter(|(_, figures)| has_one_unit(figures))?;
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
        if figures.len() > MAX_SHOWN {
            terms.push("…");
        }
        let name = self.grid.column_name(column);
        let working = format!("{} = {sum}", terms.join(" + "));
        let note = fill(
            &self.phrases.answers.sum,
            &[("column", &name), ("n", &figures.len()), ("working", &working)],
        );
        self.finish(self.with_unit(&sum, column), &format!("the sum of {name}"), note, &figures)
    }

    fn change(&self, operation: u128) -> Option<TableAnswer> {
        let grid = self.grid;
        let mut columns = self.named_columns(operation);
        // The earlier year comes first, and else the column further to the left.
        let year = |column: usize| {
            let name = grid.column_name(column);
            // As in "FY19".
            let short = || {
                name.split(' ').find_map(|word| word.strip_prefix('F')?.trim_start_matches('Y').parse().ok())
            };
            quantities(&name, grid.lang).iter().find_map(|date| date.year()).or_else(short)
        };
        columns.sort_by_key(|column| (year(*column), *column));
        if let [column] = columns[..] {
            return self.change_between_rows(column, operation);
        }
        let [from, to] = columns[..] else { return None };
        let named =
            |row: &&Row<'_>| row.cells[0].found.any() & !operation != 0 && row.cells[0].asked_share >= 0.7;
        let most = grid.rows.iter().filter(named).map(|row| row.cells[0].found.any().count_ones()).max()?;
        let mut rows =
            grid.rows.iter().filter(named).filter(|row| row.cells[0].found.any().count_ones() == most);
        let (Some(row), None) = (rows.next(), rows.next()) else { return None };
        if !self.covers_the_question(row.cells[0].found | grid.in_head(from) | grid.in_head(to), operation) {
            return None;
        }
        let figures = [figure(row, from, grid.lang)?, figure(row, to, grid.lang)?];
        let mut answer = self.difference(&figures, to, [grid.column_name(from), grid.column_name(to)])?;
        answer.rows.truncate(1);
        Some(answer)
    }

    /// The change in one column between two years, in a table that has a row for each year.
    fn change_between_rows(&self, column: usize, operation: u128) -> Option<TableAnswer> {
        let mut rows: Vec<&Row<'_>> =
            self.data_rows().filter(|row| row.cells[0].is_year() && row.cells[0].found.exact != 0).collect();
        rows.sort_by_key(|row| row.cells[0].text);
        let [from, to] = rows[..] else { return None };
        if !self.covers_the_question(
            from.cells[0].found | to.cells[0].found | self.grid.in_head(column),
            operation,
        ) {
            return None;
        }
        let figures = [figure(from, column, self.grid.lang)?, figure(to, column, self.grid.lang)?];
        self.difference(&figures, column, [from, to].map(|row| row.cells[0].text.to_owned()))
    }

    /// The second figure less the first. They are in the unit of `column`, and are called by these names.
    fn difference(
        &self,
        figures: &[Figure<'_>; 2],
        column: usize,
        [from, to]: [String; 2],
    ) -> Option<TableAnswer> {
        let grid = self.grid;
        let question = self.ranked.question;
        if !has_one_unit(figures) {
            return None;
        }
        let [old, new] = figures;
        let difference = new.value - old.value;
        let sign = if difference > 0.0 { "+" } else { "" };
        let is_share = old.after.contains('%');
        let amount = format!("{sign}{}", written(difference, figures, grid.lang));
        let amount = if is_share { amount.replace('%', " pp") } else { amount };
        let percent =
            (old.value > 0.0 && !is_share).then(|| format!("{:+.1}%", 100.0 * difference / old.value));
        let mut working = format!("{} − {} = {amount}", new.cell.text, old.cell.text);
        if let Some(percent) = &percent {
            working += &format!(" ({percent})");
        }
        let wants_percent = question.text.contains('%')
            || question.text.contains("percent")
            || question.text.contains("per cent");
        let text = if wants_percent && !is_share { percent? } else { self.with_unit(&amount, column) };
        let note = fill(&self.phrases.answers.change, &[("from", &from), ("to", &to), ("working", &working)]);
        self.finish(text, &format!("{to} less {from}"), note, figures)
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
        if !self.covers_the_question(in_heads | TermMatches { exact: picking, fuzzy: 0 }, operation) {
            return None;
        }
        let mut figures: Vec<Figure<'t>> = Vec::new();
        for row in rows
            .filter(|row| row.cells.get(column).is_some_and(|cell| !cell.is_blank() && cell.text != "n/a"))
        {
            // A cell that cannot be read as a number might change the result, so then there is no answer.
            figures.push(figure(row, column, self.grid.lang)?);
        }
        Some((column, figures))
    }

    /// False if the question has a condition that the table knows nothing of.
    fn covers_the_question(&self, found: TermMatches, operation: u128) -> bool {
        let found = found | self.grid.around | TermMatches { exact: operation, fuzzy: 0 };
        let has_the_names = self.ranked.words_where(|word| word.exact && !word.light) & !found.any() == 0;
        has_the_names && self.ranked.coverage(&[(found, 1.0)]) >= LEAST_COVERAGE
    }

    fn with_unit(&self, figure: &str, column: usize) -> String {
        match self.grid.unit(self.ranked, column) {
            Some(unit) if !figure.contains('%') && !figure.ends_with(" pp") => {
                format!("{figure} {}", unit.text())
            }
            _ => figure.to_owned(),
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

fn has_one_unit(figures: &[Figure<'_>]) -> bool {
    let signs: Vec<&str> =
        figures.iter().map(|figure| figure.before).filter(|sign| !sign.is_empty()).collect();
    figures.windows(2).all(|two| two[0].after == two[1].after) && signs.windows(2).all(|two| two[0] == two[1])
}

/// Converts the figures to base units, so that 980 g and 1.4 kg can be compared. `None` unless all have one
/// dimension.
fn in_base_units(figures: &mut [Figure<'_>], lang: Lang) -> Option<()> {
    let first =
        quantities(figures.first()?.cell.text, lang).pop().filter(|first| first.dimension() != "count")?;
    for figure in figures {
        figure.value = quantities(figure.cell.text, lang).pop().filter(|own| own.comparable(&first))?.value();
    }
    Some(())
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
    let is_whole = digits.replace([',', '.'], "").parse() == Ok(number.value());
    let fraction = if is_whole { None } else { digits.rsplit_once([',', '.']) };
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
