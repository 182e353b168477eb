//! Tables whose cells are framed by lines.

use std::collections::BTreeMap;

use super::lines::is_value;
use crate::domain::PartKind;
use crate::read::pdf::hyphens::Hyphens;
use crate::read::pdf::lines::{join_row, rows};
use crate::read::pdf::rules::{Rule, Rules, TOLERANCE, between};
use crate::read::pdf::spans::Span;
use crate::read::tables::{self, Row};

/// More lines than this in either direction are a drawing.
const MAX_RULES: usize = 600;
/// A longer cell is a column of a framed page.
const MAX_CELL_BYTES: usize = 1_500;

/// `spans` are in order from top to bottom, and stay so.
pub(in crate::read::pdf) fn replace(spans: &mut Vec<Span>, rules: &Rules, hyphens: &Hyphens) {
    if rules.upright.is_empty() || rules.upright.len().max(rules.level.len()) > MAX_RULES {
        return;
    }
    for grid in grids(rules) {
        let inside: Vec<Span> = spans.iter().filter(|span| grid.cell_of(span).is_some()).cloned().collect();
        if let Some(table) = grid.read(inside, hyphens) {
            spans.retain(|span| grid.cell_of(span).is_none());
            spans.extend(table);
        }
    }
    spans.sort_by(|a, b| a.y.total_cmp(&b.y));
}

struct Grid {
    rules: Rules,
    /// The edges of its columns and of its rows.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    row: usize,
    column: usize,
}

/// Each set of lines that touch each other, if it makes two rows and two columns.
fn grids(rules: &Rules) -> Vec<Grid> {
    let meet = |a: &Rule, b: &Rule| a.covers(b.at) && b.covers(a.at);
    let mut level = rules.level.clone();
    let mut upright = rules.upright.clone();
    let mut grids = Vec::new();
    while let Some(first) = upright.pop() {
        let mut own = Rules { level: Vec::new(), upright: vec![first] };
        loop {
            own.level.extend(level.extract_if(.., |rule| own.upright.iter().any(|other| meet(rule, other))));
            let known = own.upright.len();
            own.upright
                .extend(upright.extract_if(.., |rule| own.level.iter().any(|other| meet(rule, other))));
            if own.upright.len() == known {
                break;
            }
        }
        own.level.sort_by(|a, b| a.at.total_cmp(&b.at));
        own.upright.sort_by(|a, b| a.at.total_cmp(&b.at));
        let grid =
            Grid { xs: edges(&own.upright, &own.level), ys: edges(&own.level, &own.upright), rules: own };
        if grid.xs.len() > 2 && grid.ys.len() > 2 {
            grids.push(grid);
        }
    }
    grids
}

/// Where `rules` lie. A table may have no line at its outside, so the ends of the `crossing` ones count too.
fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f32> {
    let mut edges: Vec<f32> = rules.iter().map(|rule| rule.at).collect();
    edges.extend(crossing.iter().map(|rule| rule.from).reduce(f32::min));
    edges.extend(crossing.iter().map(|rule| rule.to).reduce(f32::max));
    edges.sort_by(f32::total_cmp);
    edges.dedup_by(|later, earlier| *later - *earlier < 2.0 * TOLERANCE);
    edges
}

impl Grid {
    fn cell_of(&self, span: &Span) -> Option<Position> {
        let place = |edges: &[f32], at: f32| {
            edges.partition_point(|edge| *edge < at).checked_sub(1).filter(|place| place + 1 < edges.len())
        };
        Some(Position {
            row: place(&self.ys, span.y - span.size * 0.3)?,
            column: place(&self.xs, span.middle())?,
        })
    }

    /// The top left of the merged cell that a position belongs to.
    fn origin(&self, Position { mut row, mut column }: Position) -> Position {
        let is_drawn = |rules: &[Rule], at: f32, from: f32, to: f32| {
            between(rules, at - TOLERANCE, at + 2.0 * TOLERANCE)
                .iter()
                .any(|rule| rule.covers((from + to) / 2.0))
        };
        while column > 0 && !is_drawn(&self.rules.upright, self.xs[column], self.ys[row], self.ys[row + 1]) {
            column -= 1;
        }
        while row > 0 && !is_drawn(&self.rules.level, self.ys[row], self.xs[column], self.xs[column + 1]) {
            row -= 1;
        }
        Position { row, column }
    }

    /// `None` if the lines do not frame each cell of a table, as those of a chart or a box do not.
    fn read(&self, spans: Vec<Span>, hyphens: &Hyphens) -> Option<Vec<Span>> {
        let size = spans.first()?.size;
        let mut is_bold = vec![true; self.ys.len() - 1];
        let mut contents: BTreeMap<Position, Vec<Span>> = BTreeMap::new();
        for span in spans {
            if span.row.is_some() {
                return None;
            }
            let origin = self.origin(self.cell_of(&span)?);
            is_bold[origin.row] &= span.bold;
            contents.entry(origin).or_default().push(span);
        }
        let mut texts = BTreeMap::new();
        for (position, spans) in &contents {
            texts.insert(*position, cell_text(spans, hyphens)?);
        }
        let mut table = Vec::new();
        let mut cells = 0;
        for (row, is_bold) in is_bold.iter().enumerate() {
            let mut own = Row { is_head: table.is_empty() && *is_bold, ..Row::default() };
            for column in 0..self.xs.len() - 1 {
                let origin = self.origin(Position { row, column });
                let is_covered = origin.column != column;
                let text =
                    if is_covered { String::new() } else { texts.get(&origin).cloned().unwrap_or_default() };
                own.cells.push(tables::Cell { text, is_covered });
                cells += usize::from(origin == Position { row, column });
            }
            table.push(own);
        }
        if texts.len() * 3 < cells || table.iter().filter(|row| row.filled().count() > 1).count() < 2 {
            return None;
        }
        tables::close_up(&mut table);
        let (left, right) = (self.xs[0], self.xs[self.xs.len() - 1]);
        let span = |line: tables::Line| Span {
            text: line.text,
            left,
            right,
            y: (self.ys[line.row] + self.ys[line.row + 1]) / 2.0,
            size,
            bold: is_bold[line.row],
            row: Some(if line.kind == PartKind::TableHead { line.kind } else { PartKind::TableRow }),
        };
        Some(tables::lay_out(&table).into_iter().map(span).collect())
    }
}

/// `None` if it holds several figures, which means that the table has more rows or columns than lines.
fn cell_text(spans: &[Span], hyphens: &Hyphens) -> Option<String> {
    if spans.iter().filter(|span| is_value(&span.text)).count() > 2 {
        return None;
    }
    let mut text = String::new();
    for line in rows(spans).filter_map(join_row) {
        if is_value(&text) && is_value(&line.span.text) && !line.span.text.starts_with('(') {
            return None;
        }
        hyphens.join(&mut text, &line.span.text);
    }
    (text.len() <= MAX_CELL_BYTES).then_some(text)
}
