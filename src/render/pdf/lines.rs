//! Breaks styled text into lines, and each line into runs of one font and direction.

use std::ops::Range;

use unicode_bidi::BidiInfo;

use super::fonts::{Face, Fonts};

/// Stands for a character that no font has.
const MISSING: char = '?';

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Style {
    pub face: Face,
    pub colour: [u8; 3],
    pub link: Option<String>,
}

/// Text with no line break in it.
#[derive(Default)]
pub struct Paragraph {
    text: String,
    pieces: Vec<Piece>,
}

struct Piece {
    range: Range<usize>,
    font: fontdb::ID,
    style: Style,
}

#[derive(Clone)]
pub struct Run {
    pub text: String,
    pub font: fontdb::ID,
    pub style: Style,
    pub size: f32,
    /// From the left edge of its column.
    pub x: f32,
    pub width: f32,
    pub is_right_to_left: bool,
}

impl Paragraph {
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn push(&mut self, text: &str, style: &Style, fonts: &mut Fonts<'_>) {
        for own in text.chars() {
            let found =
                [own, MISSING].into_iter().find_map(|shown| Some((shown, fonts.choose(style.face, shown)?)));
            let Some((shown, font)) = found else { continue };
            let start = self.text.len();
            self.text.push(shown);
            match self.pieces.last_mut() {
                Some(last) if last.font == font && last.style == *style => last.range.end = self.text.len(),
                _ => self.pieces.push(Piece { range: start..self.text.len(), font, style: style.clone() }),
            }
        }
    }

    /// An empty paragraph is one empty line.
    pub fn lines(&self, size: f32, room: f32, fonts: &mut Fonts<'_>) -> Vec<Vec<Run>> {
        let bidi = BidiInfo::new(&self.text, None);
        let mut lines = Vec::new();
        for range in self.breaks(room / size, fonts) {
            let mut runs = Vec::new();
            if let Some(paragraph) = bidi.paragraphs.iter().find(|own| own.range.contains(&range.start)) {
                let (levels, stretches) =
                    bidi.visual_runs(paragraph, range.start..range.end.min(paragraph.range.end));
                for stretch in stretches.into_iter().filter(|stretch| !stretch.is_empty()) {
                    self.add_runs(&stretch, levels[stretch.start].is_rtl(), size, fonts, &mut runs);
                }
                if paragraph.level.is_rtl() {
                    let spare = room - runs.last().map_or(0.0, |last| last.x + last.width);
                    for run in &mut runs {
                        run.x += spare;
                    }
                }
            }
            lines.push(runs);
        }
        lines
    }

    fn add_runs(
        &self,
        stretch: &Range<usize>,
        is_right_to_left: bool,
        size: f32,
        fonts: &mut Fonts<'_>,
        runs: &mut Vec<Run>,
    ) {
        let mut pieces: Vec<(&Piece, &str)> = self.within(stretch).collect();
        if is_right_to_left {
            pieces.reverse();
        }
        for (piece, text) in pieces {
            let x = runs.last().map_or(0.0, |last| last.x + last.width);
            let width = size * fonts.width(piece.font, text);
            runs.push(Run {
                text: text.to_owned(),
                font: piece.font,
                style: piece.style.clone(),
                size,
                x,
                width,
                is_right_to_left,
            });
        }
    }

    fn within(&self, range: &Range<usize>) -> impl Iterator<Item = (&Piece, &str)> {
        let first = self.pieces.partition_point(|piece| piece.range.end <= range.start);
        let pieces = self.pieces[first..].iter().take_while(|piece| piece.range.start < range.end);
        pieces.map(|piece| {
            (piece, &self.text[piece.range.start.max(range.start)..piece.range.end.min(range.end)])
        })
    }

    /// In units of the font's size.
    pub fn width(&self, range: &Range<usize>, fonts: &mut Fonts<'_>) -> f32 {
        self.within(range).map(|(piece, text)| fonts.width(piece.font, text)).sum()
    }

    /// In units of the font's size.
    pub fn widest_word(&self, fonts: &mut Fonts<'_>) -> f32 {
        self.words().map(|word| self.width(&word, fonts)).fold(0.0, f32::max)
    }

    /// The stretches of text between which a line may break, each with the spaces after it.
    fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        textwrap::WordSeparator::UnicodeBreakProperties.find_words(&self.text).map(move |word| {
            let start = end;
            end += word.word.len() + word.whitespace.len();
            start..end
        })
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    fn breaks(&self, room: f32, fonts: &mut Fonts<'_>) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        let (mut start, mut used) = (0, 0.0);
        for whole in self.words() {
            // A word that is wider than the column, such as an address, is broken anywhere.
            let pieces: Vec<Range<usize>> = if self.width(&whole, fonts) > room {
                let characters = self.text[whole.clone()].char_indices();
                characters
                    .map(|(offset, c)| whole.start + offset..whole.start + offset + c.len_utf8())
                    .collect()
            } else {
                vec![whole]
            };
            for piece in pieces {
                let width = self.width(&piece, fonts);
                if used + width > room && piece.start > start {
                    lines.push(start..piece.start);
                    (start, used) = (piece.start, 0.0);
                }
                used += width;
            }
        }
        lines.push(start..self.text.len());
        lines
    }
}
