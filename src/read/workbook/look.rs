//! What a cell's font, or that of some of its characters, makes of its text.

use crate::read::office::number_format::NumberFormat;
use crate::read::runs::{Runs, Shift};
use crate::read::symbols::Font;

/// How a cell of an Excel workbook, old or new, is displayed.
#[derive(Default)]
pub(super) struct Style {
    pub format: NumberFormat,
    pub look: Look,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub is_struck: bool,
    pub is_bold: bool,
    pub shift: Shift,
    pub font: Font,
}

impl Look {
    pub fn write(self, text: &str, runs: &mut Runs) {
        if !self.is_struck {
            runs.push(&self.font.spell(text), self.shift);
        }
    }

    /// What is seen of a text that has this look throughout: nothing if it is struck out, and symbols if its font
    /// draws them.
    pub fn shown(self, text: String) -> String {
        match self.font {
            _ if self.is_struck => String::new(),
            Font::Ordinary => text,
            symbols => symbols.spell(&text),
        }
    }
}
