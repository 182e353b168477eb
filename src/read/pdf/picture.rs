//! One page as a picture, with the places on it of some quoted words.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::{InterpreterCache, InterpreterSettings};
use serde::{Deserialize, Serialize};

use super::drawing::{self, Letter};
use crate::domain::folded;
use crate::read::ReadError;

/// The length in pixels at which the page's longer side is drawn.
const LONGER_SIDE: f32 = 1_600.0;
/// A shorter run of letters is on most pages by chance.
const LEAST_RUN: usize = 14;
/// A quote records the page on which its paragraph starts, so its words may stand up to this many pages further on.
const PAGES_AHEAD: usize = 2;
/// How far a highlight reaches above and below the baseline, as a share of the letter's size.
const ASCENT: f32 = 0.88;
const DESCENT: f32 = 0.26;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WantedPage {
    /// The page's number, from 1.
    pub page: usize,
    pub quote: String,
    /// If the quote is not on that page but on one just after it, that one is drawn.
    pub seeks_quote: bool,
}

#[derive(Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct PagePicture {
    pub page: usize,
    pub pages: usize,
    /// A PNG, as a `data:` address.
    pub image: String,
    /// The page's size in points, in which the marks are measured from its top left.
    pub width: f32,
    pub height: f32,
    /// One for each line of the quote. There are none where its words cannot be found, as on a scan.
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Mark {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

pub fn draw(bytes: &[u8], wanted: &WantedPage) -> Result<PagePicture, ReadError> {
    let pdf = super::open(&Arc::new(bytes.to_vec()))?;
    let pages = pdf.pages();
    let cache = InterpreterCache::new();
    let asked = wanted.page.clamp(1, pages.len().max(1)) - 1;
    let mut place = asked;
    let mut marks = Vec::new();
    let last = if wanted.seeks_quote { asked + PAGES_AHEAD } else { asked };
    let mut most_found = 0;
    for (candidate, page) in pages.iter().enumerate().take(last + 1).skip(asked) {
        let letters = std::mem::take(&mut drawing::of_page(page, &cache).letters[0]);
        let found = quoted_letters(&letters, &wanted.quote);
        if found.len() > most_found {
            place = candidate;
            marks = lines_of(&found);
            most_found = found.len();
        }
        if 2 * most_found >= plain(&wanted.quote).len() {
            break;
        }
    }
    let page = pages.get(place).ok_or_else(|| ReadError::damaged("it has no pages"))?;
    let (width, height) = page.render_dimensions();
    let scale = LONGER_SIDE / width.max(height);
    let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let drawn = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    );
    let png = drawn.into_png().map_err(|_| ReadError::damaged("its page cannot be drawn"))?;
    let image = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
    Ok(PagePicture { page: place + 1, pages: pages.len(), image, width, height, marks })
}

/// Only letters and digits, so that spaces, hyphens and ligatures make no difference.
fn plain(text: &str) -> Vec<char> {
    folded(text).chars().filter(|c| *c != ' ').collect()
}

/// The quote is looked for run by run, since a footnote's mark or a table's order may break it up on the page.
fn quoted_letters<'a>(letters: &'a [Letter], quote: &str) -> Vec<&'a Letter> {
    let (mut page, mut owners) = (Vec::new(), Vec::new());
    for (place, letter) in letters.iter().enumerate() {
        page.extend(plain(&letter.text));
        owners.resize(page.len(), place);
    }
    let quote = plain(quote);
    let least = LEAST_RUN.min(quote.len()).max(1);
    let mut at = 0;
    let mut found = Vec::new();
    while at + least <= quote.len() {
        let run_from =
            |start: usize| page[start..].iter().zip(&quote[at..]).take_while(|(a, b)| a == b).count();
        match (0..page.len()).rev().max_by_key(|start| run_from(*start)).map(|start| (start, run_from(start)))
        {
            Some((start, length)) if length >= least => {
                found.extend(&letters[owners[start]..=owners[start + length - 1]]);
                at += length;
            }
            _ => at += 1,
        }
    }
    found
}

fn lines_of(letters: &[&Letter]) -> Vec<Mark> {
    let mut lines: Vec<Mark> = Vec::new();
    for letter in letters {
        let (top, bottom) = (letter.y - ASCENT * letter.size, letter.y + DESCENT * letter.size);
        match lines.last_mut() {
            Some(line) if (line.top..line.bottom).contains(&letter.y) => {
                (line.left, line.right) = (line.left.min(letter.left), line.right.max(letter.right));
            }
            _ => lines.push(Mark { left: letter.left, top, right: letter.right, bottom }),
        }
    }
    lines
}
