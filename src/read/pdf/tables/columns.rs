//! The columns of a table without a grid, and the cells of each line within them.

use std::ops::RangeInclusive;

use super::lines::{Line, is_value};
use crate::read::metadata::has_year;
use crate::read::pdf::rules::{Rules, between};
use crate::read::pdf::spans::Span;
use crate::read::tables::{Cell, Row};

const MAX_COLUMNS: usize = 40;

#[derive(Clone, Copy)]
struct Column {
    left: f32,
    right: f32,
}

impl Column {
    /// How far the column overlaps that range. If they are apart, it is minus the distance between them.
    fn overlap(&self, left: f32, right: f32) -> f32 {
        self.right.min(right) - self.left.max(left)
    }
}

/// A table's columns from left to right. There are at least two.
pub(super) struct Columns(Vec<Column>);

impl Columns {
    /// `body` are the lines that show the columns best, among `all`. `None` if too few of their cells line up.
    pub fn of(body: &[&Line], all: &[Line]) -> Option<Self> {
        let mut fullest_first = body.to_vec();
        fullest_first.sort_by_key(|line| std::cmp::Reverse(line.cells.len()));
        let most = fullest_first.first()?.cells.len();
        let mut columns = Self(Vec::new());
        let (mut cells, mut misfits) = (0, 0);
        for line in fullest_first {
            for cell in &line.cells {
                cells += 1;
                misfits += usize::from(!columns.take_in(cell));
            }
        }
        // A column may have a head and nothing under it.
        for line in all.iter().filter(|line| line.cells.len() > most) {
            for cell in &line.cells {
                if columns.0.iter().all(|column| column.overlap(cell.left, cell.right) < -cell.size)
                    && line.cells.len() > columns.len()
                {
                    columns.take_in(cell);
                }
            }
        }
        columns.join_halves(all);
        let is_regular = misfits * 5 <= cells && columns.len() <= (most + 1 + most / 2).min(MAX_COLUMNS);
        (is_regular && columns.len() > 1).then_some(columns)
    }

    /// Widens the column that the cell lies in, or adds one. Says whether it lies in no more than one.
    fn take_in(&mut self, cell: &Span) -> bool {
        let first = self.0.partition_point(|column| column.right <= cell.left);
        match self.0[first..].iter().take_while(|column| column.left < cell.right).count() {
            0 => self.0.insert(first, Column { left: cell.left, right: cell.right }),
            1 => {
                self.0[first] = Column {
                    left: self.0[first].left.min(cell.left),
                    right: self.0[first].right.max(cell.right),
                }
            }
            _ => return false,
        }
        true
    }

    /// Merges two close columns if no line has a cell in both. A centred dash and a figure set flush right do not
    /// overlap, and so first look like two columns.
    fn join_halves(&mut self, lines: &[Line]) {
        for index in (1..self.len()).rev() {
            let (first, second) = (self.0[index - 1], self.0[index]);
            let has_both = |line: &Line| {
                let own = |column: Column| {
                    line.cells.iter().position(|cell| column.overlap(cell.left, cell.right) > 0.0)
                };
                own(first).zip(own(second)).is_some_and(|(a, b)| a != b)
            };
            if second.left - first.right < lines[0].size * 2.5 && !lines.iter().any(has_both) {
                self.0[index - 1].right = second.right;
                self.0.remove(index);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn edges(&self) -> (f32, f32) {
        (self.0[0].left, self.0[self.len() - 1].right)
    }

    /// The room between the end of this label and the start of the second column.
    pub fn room_after(&self, label: &Span) -> f32 {
        self.0[1].left - label.right
    }

    pub fn is_label(&self, cell: &Span) -> bool {
        self.place_of(cell) == 0
    }

    /// Text belongs to the column in which it begins, and a figure to the one that it overlaps most.
    fn place_of(&self, cell: &Span) -> usize {
        if cell.left < self.0[0].left + cell.size * 4.0
            && cell.left < self.0[0].right
            && !is_value(&cell.text)
        {
            return 0;
        }
        let overlap = |index: &usize| self.0[*index].overlap(cell.left, cell.right);
        (0..self.len()).rev().max_by(|a, b| overlap(a).total_cmp(&overlap(b))).unwrap_or(0)
    }

    pub fn row(&self, line: &Line) -> Row {
        let mut row =
            Row { cells: vec![Cell::default(); self.len()], is_head: line.is_bold(), ..Row::default() };
        for cell in &line.cells {
            let text = &mut row.cells[self.place_of(cell)].text;
            *text = if text.is_empty() { cell.text.clone() } else { format!("{text} {}", cell.text) };
        }
        row
    }

    /// Makes a row of the first of `lines`, in which each cell spans all the columns that it names. The other `lines`
    /// are the rest of the head, below it.
    pub fn head(&self, lines: &[Line], rules: &Rules) -> Row {
        let line = &lines[0];
        let mut row = Row { cells: vec![Cell::default(); self.len()], ..Row::default() };
        let mut free_from = 0;
        let mut last_width = 1;
        for (index, cell) in line.cells.iter().enumerate() {
            let own = self.place_of(cell);
            let free_to =
                line.cells.get(index + 1).map_or(self.len(), |next| self.place_of(next)).max(own + 1) - 1;
            let free = free_from.max(1).min(own)..=free_to;
            let named = if own == 0 { 0..=0 } else { self.named_by(index, lines, free, rules) };
            // Groups side by side are mostly of one width, which tells where one that is not centred begins.
            let like_last = free_from..=free_from + last_width - 1;
            let is_like_last =
                named.clone().count() < last_width && like_last.contains(&own) && *like_last.end() <= free_to;
            let (first, last) =
                if is_like_last && self.repeats(lines, &like_last) { like_last } else { named }.into_inner();
            last_width = last + 1 - first;
            let text = &mut row.cells[first].text;
            *text = if text.is_empty() { cell.text.clone() } else { format!("{text} {}", cell.text) };
            for covered in &mut row.cells[first + 1..=last] {
                covered.is_covered = true;
            }
            free_from = last + 1;
        }
        row
    }

    /// Whether a lower line of the head names these columns as it names the ones before them.
    fn repeats(&self, lines: &[Line], columns: &RangeInclusive<usize>) -> bool {
        let width = columns.clone().count();
        let is_repeated = |row: Row| {
            columns
                .clone()
                .all(|column| !row.text(column).is_empty() && row.text(column) == row.text(column - width))
        };
        lines[1..].iter().any(|line| is_repeated(self.row(line)))
    }

    /// The columns, among the `free` ones, that the first line's cell `index` is the head of.
    fn named_by(
        &self,
        index: usize,
        lines: &[Line],
        free: RangeInclusive<usize>,
        rules: &Rules,
    ) -> RangeInclusive<usize> {
        let (line, cell) = (&lines[0], &lines[0].cells[index]);
        let own = self.place_of(cell);
        let under = |left: f32, right: f32, share: f32| {
            let is_under = |place: &usize| {
                let column = self.0[*place];
                *place == own || column.overlap(left, right) > (column.right - column.left) * share
            };
            free.clone().find(is_under).unwrap_or(own)..=free.clone().rfind(is_under).unwrap_or(own)
        };
        let overlapped = under(cell.left, cell.right, 0.3);
        let Some(below) = lines.get(1) else { return overlapped };
        // A line under this cell and no other shows how far it reaches.
        let underlines = between(&rules.level, line.y, below.y - below.size * 0.5).iter();
        let mut own_underlines = underlines.filter(|rule| {
            rule.covers(cell.middle())
                && line.cells.iter().filter(|other| rule.covers(other.middle())).count() == 1
        });
        if let Some(rule) = own_underlines.next() {
            return under(rule.from, rule.to, 0.5);
        }
        // So does the middle of a centred head. The top line of one column's head is centred too, but is narrow.
        let is_over = |other: &&Span| self.place_of(other) == own;
        let is_over_dates = below.cells.iter().filter(is_over).any(|other| has_year(&other.text))
            && below.cells.len() > line.cells.len();
        let is_between =
            self.0[own].overlap(cell.middle(), cell.middle()) < 0.0 && below.cells.len() > line.cells.len();
        let is_unit = cell.text.starts_with('(') && line.cells.len() == 1;
        if is_unit {
            return free;
        } else if overlapped.start() == overlapped.end() && !is_over_dates && !is_between {
            return overlapped;
        }
        // Of the ranges that are centred on it, the widest, short of the middle between it and the next head.
        let limit = line.cells.get(index + 1).map_or(f32::MAX, |next| (cell.middle() + next.middle()) / 2.0);
        let mut best = overlapped.clone();
        for first in *free.start()..=*overlapped.start() {
            for last in (*overlapped.end()..=*free.end())
                .filter(|last| (self.0[*last].left + self.0[*last].right) / 2.0 < limit)
            {
                let is_centred =
                    ((self.0[first].left + self.0[last].right) / 2.0 - cell.middle()).abs() < cell.size * 2.0;
                if is_centred && last - first > best.end() - best.start() {
                    best = first..=last;
                }
            }
        }
        best
    }
}
