//! The shared texts of an old Excel workbook whose characters have fonts of their own, which calamine leaves out.

use std::collections::HashMap;

use super::look::Look;
use crate::read::runs::Runs;

const WIDE: u32 = 1;
const PHONETIC: u32 = 1 << 2;
const FORMATTED: u32 = 1 << 3;

/// From this character on, the text has this font.
pub(super) struct Run {
    start: usize,
    font: usize,
}

pub(super) struct FormattedText {
    units: Vec<u16>,
    runs: Vec<Run>,
}

impl FormattedText {
    /// The characters before its first run have the look of their `cell`.
    pub fn as_seen(&self, cell: Look, fonts: &[Look]) -> String {
        let mut written = Runs::default();
        let mut look = cell;
        let mut start = 0;
        for run in &self.runs {
            let end = run.start.clamp(start, self.units.len());
            look.write(&String::from_utf16_lossy(&self.units[start..end]), &mut written);
            (look, start) = (fonts.get(run.font).copied().unwrap_or(cell), end);
        }
        look.write(&String::from_utf16_lossy(&self.units[start..]), &mut written);
        written.take()
    }
}

/// The table of shared texts is cut into records wherever one is full.
struct Pieces<'a> {
    open: &'a [u8],
    later: std::slice::Iter<'a, &'a [u8]>,
}

impl Pieces<'_> {
    fn number(&mut self, bytes: usize) -> Option<u32> {
        let mut value = 0;
        for place in 0..bytes {
            while self.open.is_empty() {
                self.open = self.later.next()?;
            }
            value |= u32::from(self.open[0]) << (8 * place);
            self.open = &self.open[1..];
        }
        Some(value)
    }

    fn text(&mut self) -> Option<FormattedText> {
        let length = self.number(2)?;
        let mut flags = self.number(1)?;
        let run_count = if flags & FORMATTED != 0 { self.number(2)? } else { 0 };
        let phonetic_bytes = if flags & PHONETIC != 0 { self.number(4)? } else { 0 };
        let mut text = FormattedText { units: Vec::new(), runs: Vec::new() };
        for _ in 0..length {
            // Where a record ends among the characters, the next says anew how wide they are.
            if self.open.is_empty() {
                flags = self.number(1)?;
            }
            text.units.push(self.number(if flags & WIDE != 0 { 2 } else { 1 })? as u16);
        }
        for _ in 0..run_count {
            text.runs.push(Run { start: self.number(2)? as usize, font: self.number(2)? as usize });
        }
        for _ in 0..phonetic_bytes {
            self.number(1)?;
        }
        Some(text)
    }
}

/// The texts that change font within them, by their numbers in the table of shared texts. `records` are that table's
/// records.
pub(super) fn formatted_texts(records: &[&[u8]]) -> HashMap<usize, FormattedText> {
    let mut pieces = Pieces { open: &[], later: records.iter() };
    // The table opens with two counts.
    let _ = (pieces.number(4), pieces.number(4));
    std::iter::from_fn(|| pieces.text()).enumerate().filter(|(_, text)| !text.runs.is_empty()).collect()
}
