//! Tables without a grid, as accounts and papers have them: lines of several cells that stand in columns.

use std::ops::Range;

use super::columns::Columns;
use super::lines::{Line, is_value};
use super::wrapping;
use crate::domain::PartKind;
use crate::read::metadata::has_year;
use crate::read::pdf::hyphens::Hyphens;
use crate::read::pdf::lines::rows;
use crate::read::pdf::rules::{Rules, between};
use crate::read::pdf::spans::Span;
use crate::read::tables::{self, Row};
use crate::read::typography::ends_sentence;

/// In ems: a table has no wider gap between two lines.
const MAX_STEP: f32 = 3.6;
/// In ems: the lines of one cell lie no further apart.
const WRAP_STEP: f32 = 1.45;
/// A table ends after this many lines in succession that have only one cell.
const MAX_LONE_LINES: usize = 6;
const MAX_HEAD_LINES: usize = 8;

/// `spans` are one column of a page, in order from top to bottom, and stay so.
pub(in crate::read::pdf) fn replace(spans: &[Span], rules: &Rules, hyphens: &Hyphens) -> Vec<Span> {
    let lines: Vec<Line> = rows(spans).filter_map(Line::of).collect();
    let mut replaced = Vec::new();
    // The lines before `done` have been passed on.
    let (mut done, mut index) = (0, 0);
    while index < lines.len() {
        if !lines[index].is_tabular() {
            index += 1;
            continue;
        }
        let Range { start, end } = extent(&lines, done, index);
        let Some(table) = read(&lines[start..end], rules, hyphens) else {
            index += 1;
            continue;
        };
        replaced.extend(lines[done..start].iter().flat_map(|line| line.spans).cloned());
        replaced.extend(table);
        (done, index) = (end, end);
    }
    replaced.extend(lines[done..].iter().flat_map(|line| line.spans).cloned());
    replaced
}

/// The lines of the table whose first line of several cells is `first`. None lies before `earliest`.
fn extent(lines: &[Line], earliest: usize, first: usize) -> Range<usize> {
    let mut end = first + 1;
    // Where the labels begin, and where the cells after them do.
    let mut left = lines[first].left();
    let mut second = lines[first].cells[1].left;
    let mut has_values = lines[first].has_values();
    for (index, line) in lines.iter().enumerate().skip(first + 1) {
        let step = line.step_from(&lines[index - 1]);
        let is_apart = line.is_finished() || step > MAX_STEP || index - end >= MAX_LONE_LINES;
        if is_apart || (has_values && opens_new_table(line, step, left)) {
            break;
        } else if line.is_tabular() {
            if line.left() < left - 3.0 * line.size {
                second = second.min(left);
            }
            (left, second) = (left.min(line.left()), second.min(line.cells[1].left));
            has_values |= line.has_values();
            end = index + 1;
            continue;
        }
        let is_label = line.right() < second + 2.0 * line.size;
        let is_in_later_column = line.left() > second - 3.0 * line.size;
        if line.cells.len() > 1
            || !(is_label || is_in_later_column)
            || (is_label && has_values && step > WRAP_STEP && ends_sentence(&line.cells[0].text))
        {
            break;
        }
        // The last row's cells may go on below it, and a total may stand alone.
        let text = &line.cells[0].text;
        let goes_on = step < WRAP_STEP && (is_in_later_column || text.starts_with(char::is_lowercase));
        if end == index && (goes_on || (is_in_later_column && is_value(text) && step < 2.0)) {
            end = index + 1;
        }
    }
    // A head over several columns is one cell, and so is the top line of a long head.
    let is_head = |index: usize| {
        let line = &lines[index];
        !line.is_finished()
            && line.cells.len() == 1
            && lines[index + 1].step_from(line) < 2.1
            && line.left() > second - 3.0 * line.size
            && line.left() > left + 6.0 * line.size
            && !ends_sentence(&line.cells[0].text)
    };
    let heads = (earliest..first)
        .rev()
        .take(MAX_HEAD_LINES)
        .take_while(|index| has_values && is_head(*index))
        .count();
    first - heads..end
}

/// After rows of figures, words or years over the columns are the head of another table.
fn opens_new_table(line: &Line, step: f32, left: f32) -> bool {
    let has_label = line.left() < left + 5.0 * line.size;
    let Some(heads) = line.cells.get(usize::from(has_label)..).filter(|heads| !heads.is_empty()) else {
        return false;
    };
    if heads.iter().any(|cell| is_value(&cell.text))
        || (!has_label && line.cells.len() == 1 && step < WRAP_STEP)
    {
        return false;
    }
    let is_dated = heads.iter().all(|cell| has_year(&cell.text));
    if has_label {
        step > WRAP_STEP
            && (tables::unit_in(&line.cells[0].text).is_some()
                || (is_dated && heads.len() > 1)
                || line.is_bold())
    } else {
        is_dated || step > WRAP_STEP
    }
}

/// `None` if the lines do not stand in columns after all.
fn read(lines: &[Line], rules: &Rules, hyphens: &Hyphens) -> Option<Vec<Span>> {
    let tabular = || lines.iter().filter(|line| line.is_tabular());
    let first_values = lines.iter().position(Line::has_values);
    let after_heads = &lines[first_values.unwrap_or(0)..];
    let with_values = after_heads.iter().filter(|line| line.has_values()).count();
    let is_numeric = with_values * 2 > after_heads.iter().filter(|line| line.is_tabular()).count();
    let is_lone_row_of_figures = || lines[0].cells.iter().filter(|cell| is_value(&cell.text)).count() > 1;
    if tabular().count() < 2 && !is_lone_row_of_figures() {
        return None;
    }
    let body: Vec<&Line> = tabular().filter(|line| !is_numeric || line.has_values()).collect();
    let columns = Columns::of(&body, lines)?;
    let head_lines = if is_numeric { head_lines(lines, &columns, rules) } else { 0 };
    let heads: Vec<Row> =
        (0..head_lines).map(|index| columns.head(&lines[index..head_lines], rules)).collect();
    let mut rows = wrapping::rows(&lines[head_lines..], &columns, is_numeric, rules, hyphens);
    let (left, right) = columns.edges();
    let span = |text: String, line: &Line, kind| Span {
        text,
        left,
        right,
        y: line.y,
        size: line.size,
        bold: line.is_bold(),
        row: Some(kind),
    };
    let mut spans = Vec::new();
    if head_lines > 0 {
        spans.push(span(tables::merged_head(&heads), &lines[head_lines - 1], PartKind::TableHead));
    } else if tables::head_rows(&rows.iter().map(|row| row.row.clone()).collect::<Vec<_>>(), true) > 0 {
        let head = rows.remove(0);
        spans.push(span(head.row.joined(), head.first, PartKind::TableHead));
    }
    let mut named: Vec<Row> = rows.iter_mut().map(|row| std::mem::take(&mut row.row)).collect();
    tables::name_groups(&mut named);
    spans.extend(
        named.iter().zip(rows).map(|(named, row)| span(named.joined(), row.first, PartKind::TableRow)),
    );
    Some(spans)
}

/// How many lines at the top of a table of figures name its columns.
fn head_lines(lines: &[Line], columns: &Columns, rules: &Rules) -> usize {
    let mut count = 0;
    // The last line that has both a name for the labels and names for the figures.
    let mut named: Option<&Line> = None;
    for (index, line) in lines.iter().enumerate().take(MAX_HEAD_LINES + 4) {
        let has_label = columns.is_label(&line.cells[0]);
        let names_columns = line.cells.len() > usize::from(has_label);
        if line.cells.iter().skip(usize::from(has_label)).any(|cell| is_value(&cell.text)) {
            break;
        } else if has_label && names_columns {
            // A second such line is a row of words, unless it only goes on from the first.
            let goes_on = |above: &Line| {
                let is_ruled_off = between(&rules.level, above.y, line.y)
                    .iter()
                    .any(|rule| rule.covers(line.cells[0].middle()));
                !is_ruled_off
                    && (line.is_bold()
                        || !line.cells[0].text.starts_with(char::is_uppercase)
                        || has_year(&line.cells[1].text))
            };
            if !named.is_none_or(goes_on) {
                break;
            }
            named = Some(line);
        }
        if names_columns || (index == count && tables::unit_in(&line.cells[0].text).is_some()) {
            count = index + 1;
        }
    }
    // On a form, the first name and its value are no head.
    let is_field = count > 0 && lines[0].cells[0].text.ends_with(':') && columns.len() == 2;
    if is_field { 0 } else { count }
}
