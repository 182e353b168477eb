//! A line of a page, cut into what may be the cells of a table.

use crate::read::pdf::lines::is_marker;
use crate::read::pdf::spans::{FIGURE_GAP, Span, WORD_GAP};
use crate::read::tables::is_figure;

/// In ems: a gap this wide within a line separates the cells of a table.
const CELL_GAP: f32 = 1.1;
const CURRENCY_SIGNS: [&str; 4] = ["$", "€", "£", "¥"];

pub(super) struct Line<'a> {
    pub spans: &'a [Span],
    /// From left to right. There is at least one.
    pub cells: Vec<Span>,
    pub y: f32,
    pub size: f32,
}

impl<'a> Line<'a> {
    pub fn of(spans: &'a [Span]) -> Option<Self> {
        let mut ordered: Vec<&Span> = spans.iter().collect();
        ordered.sort_by(|a, b| a.left.total_cmp(&b.left));
        let longest = ordered.iter().max_by_key(|span| span.text.len())?;
        let (y, size) = (longest.y, longest.size);
        let mut cells: Vec<Span> = Vec::new();
        for (index, span) in ordered.iter().enumerate() {
            let Some(cell) = cells.last_mut() else {
                cells.push((*span).clone());
                continue;
            };
            let gap = (span.left - cell.right) / size;
            // A sign before a figure is set at the left of its column, however short the figure.
            let follows_sign = CURRENCY_SIGNS.contains(&cell.text.as_str()) && is_value(&span.text);
            let closes_figure =
                [")", "%", ")%", "%)"].contains(&span.text.as_str()) && is_value(&cell.text) && gap < 2.0;
            let opens_value = is_value(&span.text) || (span.text == "$" && index + 1 < ordered.len());
            let is_next_value =
                opens_value && is_value(&cell.text) && (gap > FIGURE_GAP || span.text.starts_with('$'));
            if !follows_sign && !closes_figure && (gap > CELL_GAP || is_next_value || span.text == "$") {
                cells.push((*span).clone());
                continue;
            }
            if gap > WORD_GAP && !follows_sign && !closes_figure {
                cell.text.push(' ');
            }
            cell.text += &span.text;
            cell.right = cell.right.max(span.right);
            cell.bold &= span.bold;
        }
        for cell in cells.iter_mut().filter(|cell| is_value(&cell.text)) {
            cell.text = cell.text.replace("$ ", "$").replace(" %", "%").replace(" )", ")");
        }
        Some(Self { spans, cells, y, size })
    }

    /// Whether the line is already a row of a table that was found before, or a picture's mark.
    pub fn is_finished(&self) -> bool {
        self.spans.iter().any(|span| span.row.is_some())
    }

    /// Whether it has several cells, and is not a list's item after its number or bullet.
    pub fn is_tabular(&self) -> bool {
        match &self.cells[..] {
            _ if self.is_finished() => false,
            [_] => false,
            [first, second] => {
                !is_marker(&first.text) || is_value(&second.text) || second.text.parse::<u32>().is_ok()
            }
            _ => true,
        }
    }

    pub fn has_values(&self) -> bool {
        self.cells.iter().skip(1).any(|cell| is_value(&cell.text))
    }

    pub fn is_bold(&self) -> bool {
        self.cells.iter().all(|cell| cell.bold)
    }

    pub fn left(&self) -> f32 {
        self.cells[0].left
    }

    pub fn right(&self) -> f32 {
        self.cells.iter().map(|cell| cell.right).fold(f32::MIN, f32::max)
    }

    /// How far below the other it lies, in ems.
    pub fn step_from(&self, above: &Line) -> f32 {
        (self.y - above.y) / self.size.max(above.size)
    }
}

/// A figure, or the dash that stands for none.
pub(super) fn is_value(text: &str) -> bool {
    let is_note_mark =
        text.len() == 3 && text.starts_with('(') && text.ends_with(')') && !text.contains(char::is_numeric);
    (is_figure(text) && !is_note_mark) || ["—", "–", "-"].contains(&text.trim_matches(['$', '%', ' ']))
}
