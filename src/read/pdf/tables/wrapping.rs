//! Joins the lines of a table without a grid into rows, since a long cell takes several lines.

use super::columns::Columns;
use super::lines::{Line, is_value};
use crate::read::pdf::hyphens::Hyphens;
use crate::read::pdf::rules::{Rules, between};
use crate::read::tables::Row;

pub(super) struct Joined<'a> {
    pub row: Row,
    pub first: &'a Line<'a>,
}

pub(super) fn rows<'a>(
    lines: &'a [Line<'a>],
    columns: &Columns,
    is_numeric: bool,
    rules: &Rules,
    hyphens: &Hyphens,
) -> Vec<Joined<'a>> {
    let steps: Vec<f32> = lines.windows(2).map(|pair| pair[1].step_from(&pair[0])).collect();
    let closest = steps.iter().copied().fold(f32::MAX, f32::min);
    // If some lines lie closer together than most rows do, those are the lines of one cell.
    let wider = steps.iter().filter(|step| **step > closest + 0.15).count();
    let is_spaced =
        closest < 1.45 && wider * 5 >= steps.len() && (wider > 1 || !is_numeric && lines.len() < 8);
    let mut rows: Vec<Joined> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let row = columns.row(line);
        let Some(open) = rows.last_mut() else {
            rows.push(Joined { row, first: line });
            continue;
        };
        let above = &lines[index - 1];
        let step = steps[index - 1];
        let is_ruled_off = between(&rules.level, above.y, line.y - line.size * 0.5)
            .iter()
            .any(|rule| rule.covers(line.left()) && rule.length() > line.right() - line.left() + line.size);
        let clashes =
            (1..columns.len()).any(|column| is_value(row.text(column)) && !open.row.text(column).is_empty());
        let is_tight = is_spaced && step <= closest + 0.15;
        let goes_on = if is_numeric {
            goes_on_among_figures(&open.row, above, &row, line, columns, step)
        } else {
            goes_on_among_words(&open.row, &row, is_tight)
        };
        if is_ruled_off || clashes || step > 1.6 || !goes_on {
            rows.push(Joined { row, first: line });
            continue;
        }
        for (cell, more) in open.row.cells.iter_mut().zip(row.cells).filter(|(_, more)| !more.text.is_empty())
        {
            hyphens.join(&mut cell.text, &more.text);
        }
    }
    rows
}

/// Figures stand on the first or the last line of a long label. A label without any may also name a group of rows.
fn goes_on_among_figures(
    open: &Row,
    above: &Line,
    row: &Row,
    line: &Line,
    columns: &Columns,
    step: f32,
) -> bool {
    let (label, next) = (open.text(0), row.text(0));
    let has_values = |row: &Row| row.cells.iter().skip(1).any(|cell| is_value(&cell.text));
    // Figures that are centred beside a label of two lines lie half a line below the first.
    if step < 0.85 || (next.is_empty() && (!has_values(row) || !has_values(open))) {
        return !label.ends_with(':') || !has_values(row);
    } else if next.is_empty()
        || label.is_empty()
        || label.ends_with(':')
        || (has_values(open) && has_values(row))
    {
        return false;
    }
    let first_word = next.split(' ').next().unwrap_or_default().chars().count() as f32;
    let was_full = columns.is_label(&above.cells[0])
        && columns.room_after(&above.cells[0]) < (first_word * 0.5 + 4.0) * line.size;
    let last_word = label.rsplit(' ').next().unwrap_or_default();
    let was_cut =
        label.ends_with([',', '-', ';']) || (last_word.len() <= 4 && JOINING_WORDS.contains(&last_word));
    let opens_small = next.starts_with(char::is_lowercase) && !label.starts_with(char::is_lowercase);
    if has_values(open) {
        opens_small || was_cut || (was_full && next.starts_with('('))
    } else {
        opens_small || was_cut || (was_full && label.len() > 30 && above.cells[0].bold == line.cells[0].bold)
    }
}

/// No label ends with one of these.
const JOINING_WORDS: [&str; 12] =
    ["and", "or", "of", "in", "to", "for", "from", "on", "at", "by", "with", "the"];

fn goes_on_among_words(open: &Row, row: &Row, is_tight: bool) -> bool {
    let opens_small = |cell: &str| cell.starts_with(char::is_lowercase);
    let is_lower_than_above = opens_small(row.text(0)) && !opens_small(open.text(0));
    let is_full_row = row.filled().count() == row.cells.len() && !row.filled().any(opens_small);
    row.text(0).is_empty() || is_lower_than_above || (is_tight && !is_full_row)
}
