//! A report as a PDF, set in the machine's own fonts.

mod fonts;
mod lines;
mod sheets;

use std::sync::Arc;

use self::fonts::{Face, Fonts};
use self::lines::{Paragraph, Run, Style};
use self::sheets::{Area, Item, ROOM, Sheets};
use super::outline::{Inline, Line, Node, outline};
use super::{chart, citations, one_line, printable};
use crate::domain::{Image, Report, Source};

const INK: [u8; 3] = [0x1f, 0x23, 0x28];
const SOFT: [u8; 3] = [0x5c, 0x64, 0x70];
const ACCENT: [u8; 3] = [0x0b, 0x5c, 0x6b];
const ALARM: [u8; 3] = [0xb3, 0x26, 0x1e];
const RULE: [u8; 3] = [0xd0, 0xcc, 0xc2];
/// Sizes and spaces are in points.
const BODY: f32 = 10.0;
const SMALL: f32 = 8.5;
const LEADING: f32 = 1.42;
const GAP: f32 = 7.0;
const INDENT: f32 = 20.0;
const CELL_PADDING: f32 = 4.0;
/// A longer word, such as an address, is broken and does not widen its column. In units of the font's size.
const WIDEST_WORD: f32 = 12.0;
const PHOTO_WIDTH: f32 = 240.0;
/// With more different letters than this that no font has, a whole script is missing, and not just a name.
const MOST_MISSING: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum PdfError {
    #[error(
        "no font on this machine has the letters “{0}”. Install one that has, such as Noto Sans for that script, or save the report as a web page or for Word"
    )]
    NoFont(String),
    #[error("the PDF could not be made ({0}). Save the report as a web page or for Word")]
    Unwritable(String),
}

struct Setter<'a> {
    fonts: Fonts<'a>,
    sheets: Sheets,
    sources: &'a [Arc<Source>],
}

pub fn pdf(report: &Report, sources: &[Arc<Source>], fonts: &fontdb::Database) -> Result<Vec<u8>, PdfError> {
    let mut setter = Setter { fonts: Fonts::new(fonts), sheets: Sheets::default(), sources };
    for node in &outline(report) {
        setter.node(node);
    }
    let letters: Vec<char> = setter.fonts.missing.iter().copied().filter(|c| c.is_alphanumeric()).collect();
    let heading = || report.heading().chars().filter(|c| c.is_alphanumeric());
    if letters.len() > MOST_MISSING
        || 2 * heading().filter(|c| letters.contains(c)).count() > heading().count()
    {
        return Err(PdfError::NoFont(letters.iter().take(MOST_MISSING).collect()));
    }
    if !setter.fonts.missing.is_empty() {
        let codes: Vec<String> =
            setter.fonts.missing.iter().map(|c| format!("U+{:04X}", u32::from(*c))).collect();
        let notice =
            format!("No font was found for these characters, which are shown as “?”: {}", codes.join(", "));
        setter.plain(&notice, SMALL, Face::Regular, ALARM);
    }
    setter.sheets.write(report.heading(), &mut setter.fonts)
}

fn style(face: Face, colour: [u8; 3]) -> Style {
    Style { face, colour, link: None }
}

impl Setter<'_> {
    fn node(&mut self, node: &Node<'_>) {
        match node {
            Node::Heading(level, text) => {
                let size = [18.0, 13.0, 11.0][(*level).clamp(1, 3) - 1];
                self.sheets.y += if *level > 1 { GAP } else { 0.0 };
                // A heading is not left alone at the foot of a page.
                self.sheets.make_room(size + 4.0 * BODY);
                self.plain(text, size, Face::Bold, if *level == 3 { ACCENT } else { INK });
            }
            Node::Lead(line) => self.block(line, BODY + 1.5, None),
            Node::Paragraph(line) => self.block(line, BODY, None),
            Node::List(items) => {
                for item in items {
                    self.block(item, BODY, Some("•".to_owned()));
                }
            }
            Node::Numbered(items) => {
                for (n, item) in (1..).zip(items) {
                    self.block(item, SMALL, Some(format!("{n}.")));
                }
            }
            Node::Steps { first, items } => {
                for (n, item) in (*first..).zip(items) {
                    self.block(item, BODY, Some(format!("{n}.")));
                }
            }
            Node::Table(head, rows) => self.table(head, rows),
            Node::Chart(own) => self.captioned(&own.title, &chart::bars(own)),
            Node::Bars(title, bars, counts) => self.captioned(title, &[chart::tallies(bars, counts)]),
            Node::Figures(title, figures) => self.captioned(title, &chart::figure_lines(figures)),
            Node::Images(images) => {
                for image in *images {
                    self.photo(image);
                }
            }
            Node::Footer(text) => self.plain(text, SMALL, Face::Regular, SOFT),
        }
    }

    fn captioned(&mut self, title: &str, lines: &[String]) {
        self.plain(title, SMALL, Face::Bold, SOFT);
        for line in lines {
            self.plain(line, SMALL, Face::Regular, ACCENT);
        }
    }

    fn plain(&mut self, text: &str, size: f32, face: Face, colour: [u8; 3]) {
        let mut paragraph = Paragraph::default();
        paragraph.push(&one_line(text), &style(face, colour), &mut self.fonts);
        let lines = paragraph.lines(size, ROOM, &mut self.fonts);
        self.set(&[Column { left: 0.0, lines }], size);
        self.sheets.y += GAP;
    }

    fn block(&mut self, line: &Line<'_>, size: f32, marker: Option<String>) {
        let left = if marker.is_some() { INDENT } else { 0.0 };
        let paragraphs = self.paragraphs(line);
        let mut columns = vec![self.column(&paragraphs, size, left, ROOM - left)];
        if let Some(marker) = marker {
            let marker = self.paragraphs(&vec![Inline::Text(marker)]);
            columns.insert(0, self.column(&marker, size, 0.0, ROOM));
        }
        self.set(&columns, size);
        self.sheets.y += GAP;
    }

    fn table(&mut self, head: &[String], rows: &[Vec<Line<'_>>]) {
        let head: Vec<Line<'_>> = head.iter().map(|name| vec![Inline::Strong(name.clone())]).collect();
        let mut cells: Vec<Vec<Vec<Paragraph>>> = Vec::new();
        for row in std::iter::once(&head).chain(rows) {
            cells.push(row.iter().map(|cell| self.paragraphs(cell)).collect());
        }
        let (size, widths) = self.column_widths(&cells);
        for row in &cells {
            let (mut columns, mut left) = (Vec::new(), 0.0);
            for (cell, width) in row.iter().zip(&widths) {
                columns.push(self.column(cell, size, left, (width - CELL_PADDING).max(size)));
                left += width;
            }
            let lines = columns.iter().map(|column| column.lines.len()).max().unwrap_or(0);
            self.sheets.make_room(lines.min(12) as f32 * SMALL * LEADING);
            self.set(&columns, size);
            let area = Area { left: 0.0, top: self.sheets.y + CELL_PADDING, width: ROOM, height: 0.5 };
            self.sheets.add(Item::Box { area, colour: RULE });
            self.sheets.y += 2.0 * CELL_PADDING;
        }
        self.sheets.y += GAP;
    }

    /// The size of a table's type, and each column's width. Type is made smaller before a word is broken.
    fn column_widths(&mut self, cells: &[Vec<Vec<Paragraph>>]) -> (f32, Vec<f32>) {
        let count = cells.iter().map(Vec::len).max().unwrap_or(0);
        let mut words = vec![1.0_f32; count];
        let mut shares = vec![1.0_f32; count];
        for (place, cell) in cells.iter().flat_map(|row| row.iter().enumerate()) {
            for paragraph in cell {
                words[place] =
                    words[place].max(paragraph.widest_word(&mut self.fonts).min(WIDEST_WORD) + 0.1);
                shares[place] =
                    shares[place].max(paragraph.width(&(0..paragraph.len()), &mut self.fonts).min(60.0));
            }
        }
        let room = ROOM - count as f32 * CELL_PADDING;
        let needed = words.iter().sum::<f32>();
        let size = (room / needed).clamp(6.0, SMALL);
        let unit = size.min(room / needed);
        let spare = (room - needed * size).max(0.0);
        let all_shares: f32 = shares.iter().sum();
        let width = |(word, share): (&f32, &f32)| word * unit + spare * share / all_shares + CELL_PADDING;
        (size, words.iter().zip(&shares).map(width).collect())
    }

    fn photo(&mut self, photo: &Image) {
        let stored = self.sources.iter().find(|source| Some(source.id()) == photo.source.as_ref());
        if let Some(image) = stored.and_then(|source| decoded(source.picture()?)) {
            let (width, height) = image.size();
            let height = (PHOTO_WIDTH * height as f32 / width.max(1) as f32).min(2.0 * PHOTO_WIDTH);
            self.sheets.make_room(height + 3.0 * SMALL);
            let area = Area { left: 0.0, top: self.sheets.y, width: PHOTO_WIDTH, height };
            self.sheets.add(Item::Picture { area, image });
            self.sheets.y += height;
        }
        let url = super::web_address(&photo.page).unwrap_or_default();
        self.block(&vec![Inline::Link { text: photo.caption.clone(), url }], SMALL, None);
    }

    fn paragraphs(&mut self, line: &Line<'_>) -> Vec<Paragraph> {
        let mut done = Vec::new();
        let mut current = Paragraph::default();
        let linked = |url: Option<String>| Style {
            link: url.filter(|url| url.starts_with("http")),
            ..style(Face::Regular, ACCENT)
        };
        for inline in line {
            let (text, style) = match inline {
                Inline::Text(text) => (text.clone(), style(Face::Regular, INK)),
                Inline::Strong(text) => (text.clone(), style(Face::Bold, INK)),
                Inline::Label(text) => (format!("{text}: "), style(Face::Bold, SOFT)),
                Inline::Flag(text) => (format!(" ({text})"), style(Face::Bold, ALARM)),
                Inline::Cite(cite) => {
                    (format!("[{}]", cite.text()), linked(citations::link(cite.entry, &[cite.quote])))
                }
                Inline::Link { text, url } => (text.replace(" ↗", ""), linked(Some(url.clone()))),
                Inline::Verdict(_) => continue,
                Inline::Break => {
                    done.push(std::mem::take(&mut current));
                    continue;
                }
                Inline::Code(code) => {
                    let before = std::mem::take(&mut current);
                    if !before.is_empty() {
                        done.push(before);
                    }
                    for line in printable(code).lines() {
                        current.push(line, &style(Face::Code, INK), &mut self.fonts);
                        done.push(std::mem::take(&mut current));
                    }
                    continue;
                }
            };
            current.push(&one_line(&text), &style, &mut self.fonts);
        }
        if !current.is_empty() {
            done.push(current);
        }
        done
    }

    fn column(&mut self, paragraphs: &[Paragraph], size: f32, left: f32, room: f32) -> Column {
        Column {
            left,
            lines: paragraphs
                .iter()
                .flat_map(|paragraph| paragraph.lines(size, room, &mut self.fonts))
                .collect(),
        }
    }

    /// Puts the columns on the page side by side, going on over as many pages as they need.
    fn set(&mut self, columns: &[Column], size: f32) {
        for place in 0..columns.iter().map(|column| column.lines.len()).max().unwrap_or(0) {
            self.sheets.make_room(size * LEADING);
            let baseline = self.sheets.y + size;
            for Column { left, lines } in columns {
                for run in lines.get(place).into_iter().flatten() {
                    self.sheets.add(Item::Text { run: run.clone(), left: *left, baseline });
                }
            }
            self.sheets.y += size * LEADING;
        }
    }
}

struct Column {
    left: f32,
    lines: Vec<Vec<Run>>,
}

fn decoded(bytes: Vec<u8>) -> Option<krilla::image::Image> {
    use krilla::image::Image;
    let decode = match infer::get(&bytes)?.extension() {
        "jpg" => Image::from_jpeg,
        "png" => Image::from_png,
        _ => Image::from_webp,
    };
    decode(bytes.into(), true).ok()
}
