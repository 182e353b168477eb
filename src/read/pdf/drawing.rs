//! Runs a page's drawing instructions, and notes each letter, straight line and picture with its place.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

use super::strings::text_entry;
use crate::read::marks;
use crate::read::symbols::{self, Font};

/// Glyph space has this many units to the em.
const UNITS_PER_EM: f64 = 1000.0;
/// In points. A filled shape that is no thicker is a line.
const THICKEST_RULE: f64 = 2.5;
/// In points. A taller box is a background.
const TALLEST_COVER: f64 = 60.0;
/// More lines than this are a drawing, and neither a table nor struck-out text.
const MAX_RULES: usize = 5_000;

/// What one glyph spells, in coordinates that are turned with it: along its baseline, and down from that.
#[derive(Clone)]
pub(super) struct Letter {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
    pub bold: bool,
    pub follows_space: bool,
}

impl Letter {
    pub fn middle(&self) -> f32 {
        (self.left + self.right) / 2.0
    }
}

/// In points, with `y` growing down the page.
#[derive(Default)]
pub(super) struct Drawing {
    pub bounds: Rect,
    /// The letters, grouped by how many quarter turns they are rotated. The first group is ordinary, level text.
    pub letters: [Vec<Letter>; 4],
    /// Level and upright lines.
    pub rules: Vec<Rect>,
    pub pictures: Vec<Rect>,
    pub shapes: usize,
    pub glyphs: usize,
    /// Glyphs whose font does not say which letters they are.
    pub unmapped: usize,
    space_pending: bool,
    /// The open clipping areas, to which drawing is confined. A shape other than a box counts as empty.
    clips: Vec<Rect>,
    /// How many transparency groups are open. A box that is drawn within one may not hide what is under it.
    open_groups: usize,
    /// For each open piece of marked content, the text that it says its glyphs stand for.
    marked: Vec<Option<Replacement>>,
}

struct Replacement {
    text: String,
    /// How many letters of each direction there were before it.
    starts: [usize; 4],
}

pub(super) fn of_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Drawing {
    let (width, height) = page.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let settings =
        InterpreterSettings { render_content: RenderContent::PAGE, ..InterpreterSettings::default() };
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, page.xref(), settings);
    let mut drawing = Drawing { bounds, ..Drawing::default() };
    interpret_page(page, &mut context, &mut drawing);
    drawing.letters[0].retain(|letter| !letter.text.is_empty());
    drawing
}

/// A point of the page, as text that is rotated by so many quarter turns sees it.
pub(super) fn turned(Point { x, y }: Point, turns: usize) -> Point {
    match turns {
        0 => Point::new(x, y),
        1 => Point::new(y, -x),
        2 => Point::new(-x, -y),
        _ => Point::new(-y, x),
    }
}

impl Drawing {
    fn place(&mut self, text: String, transform: Affine, advance: f32, bold: bool) {
        let [a, b, c, d, x, y] = transform.as_coeffs();
        let turns = match (a.abs() >= b.abs(), a >= 0.0, b >= 0.0) {
            (true, true, _) => 0,
            (false, _, true) => 1,
            (true, false, _) => 2,
            (false, _, false) => 3,
        };
        let scale = a.hypot(b);
        let size = ((a * d - b * c).abs() / scale * UNITS_PER_EM) as f32;
        let is_watermark = a.abs().min(b.abs()) > scale * 0.3;
        let is_on_page = self.bounds.inflate(20.0, 20.0).contains(Point::new(x, y));
        if is_watermark || !is_on_page || !size.is_normal() || !advance.is_finite() {
            return;
        }
        let origin = turned(Point::new(x, y), turns);
        let (left, y) = (origin.x as f32, origin.y as f32);
        let follows_space = std::mem::take(&mut self.space_pending);
        self.letters[turns].push(Letter {
            text,
            left,
            right: left + advance * scale as f32,
            y,
            size,
            bold,
            follows_space,
        });
    }

    fn add_rule(&mut self, area: Rect) {
        let is_thin = area.width().min(area.height()) <= THICKEST_RULE;
        if is_thin
            && area.width().max(area.height()) > THICKEST_RULE
            && area.is_finite()
            && self.rules.len() < MAX_RULES
        {
            self.rules.push(area);
        }
    }

    /// People correct a figure by drawing a white box over it, and hide one under a black box.
    fn cover(&mut self, area: Rect, props: &DrawProps) {
        let Paint::Color(color) = &props.paint else { return };
        let is_solid = matches!(color.to_rgba().to_rgba8(), [255, 255, 255, 255] | [0, 0, 0, 255]);
        let is_plain =
            props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal && self.open_groups == 0;
        if !is_solid || !is_plain || !(THICKEST_RULE..TALLEST_COVER).contains(&area.height()) {
            return;
        }
        let area = self.clips.iter().fold(area, |area, clip| area.intersect(*clip));
        for letter in &mut self.letters[0] {
            let is_under = |rise: f32| {
                area.contains(Point::new(letter.middle().into(), (letter.y - letter.size * rise).into()))
            };
            if is_under(0.05) && is_under(0.55) {
                letter.text.clear();
            }
        }
    }

    /// Puts the replacement's text in place of the letters that were drawn within it.
    fn replace(&mut self, Replacement { text, starts }: Replacement) {
        let Some(turns) = (0..4).find(|turns| self.letters[*turns].len() > starts[*turns]) else { return };
        let letters = &mut self.letters[turns];
        let first = letters[starts[turns]].clone();
        let drawn = &letters[starts[turns]..];
        let is_one_line = drawn.iter().all(|letter| (letter.y - first.y).abs() < first.size);
        // Over several lines, the letters' own places matter more, so long as they can be read.
        if !is_one_line && drawn.iter().all(|letter| letter.text != marks::SYMBOL) {
            return;
        }
        let left = drawn.iter().map(|letter| letter.left).fold(first.left, f32::min);
        let right = drawn.iter().map(|letter| letter.right).fold(first.right, f32::max);
        letters.truncate(starts[turns]);
        let text = text.replace('\u{ad}', "-");
        self.space_pending |= text.ends_with(' ');
        if !text.trim().is_empty() {
            let follows_space = first.follows_space || text.starts_with(' ');
            letters.push(Letter {
                text: crate::read::typography::squeeze(&text),
                left,
                right,
                follows_space,
                ..first
            });
        }
    }
}

/// What a run's font says of itself.
#[derive(Default)]
struct Face {
    bold: bool,
    font: Font,
}

fn face_of(glyph: &Glyph) -> Face {
    let Glyph::Outline(glyph) = glyph else { return Face::default() };
    let Some(data) = glyph.font_data() else { return Face::default() };
    let name = data.postscript_name.unwrap_or_default();
    Face {
        bold: data.weight.is_some_and(|weight| weight >= 600) || name.contains("Bold"),
        font: Font::named(&name),
    }
}

/// The letters that a glyph stands for, or nothing if its font does not say.
fn spell(glyph: &Glyph, font: Font) -> String {
    let mut text = match glyph.as_unicode() {
        Some(BfString::Char(c)) if symbols::is_private(c) => font.character(c).to_string(),
        // Ligatures, and the forms that Arabic letters take within a word.
        Some(BfString::Char(form @ ('\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))) => {
            form.nfkc().collect()
        }
        Some(BfString::Char('\u{ad}' | '\u{2010}')) => "-".to_owned(),
        // The Symbol font has no Latin letters, whatever its table says.
        Some(BfString::Char(c)) if font == Font::Symbol && c.is_ascii_alphabetic() => {
            font.character(c).to_string()
        }
        Some(BfString::Char(c)) => c.to_string(),
        Some(BfString::String(letters)) => letters,
        // Old bitmap fonts name no letters, but keep them in their ASCII places.
        None if matches!(glyph, Glyph::Type3(_)) => {
            char::from_u32(glyph.char_code()).filter(char::is_ascii).map(String::from).unwrap_or_default()
        }
        None => String::new(),
    };
    let is_private = |c: char| ('\u{e000}'..='\u{f8ff}').contains(&c);
    text.retain(|c| {
        c.is_whitespace() || !(c.is_control() || is_private(c) || c == char::REPLACEMENT_CHARACTER)
    });
    text
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let face = run.glyphs().first().map(|glyph| face_of(glyph)).unwrap_or_default();
        for glyph in run.glyphs() {
            let mut text = spell(glyph, face.font);
            self.glyphs += 1;
            if text.is_empty() {
                self.unmapped += usize::from(self.marked.iter().all(Option::is_none));
                let is_blank = matches!(&**glyph, Glyph::Outline(glyph) if glyph.outline().is_empty());
                text = if is_blank { " " } else { marks::SYMBOL }.to_owned();
            }
            if text.trim().is_empty() {
                self.space_pending = true;
                continue;
            }
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            self.place(text, props.transform * glyph.transform(), advance.unwrap_or(500.0), face.bold);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = props.transform.transform_rect_bbox(pixels);
        // Old TeX draws its lines as pictures of one pixel.
        self.add_rule(area);
        self.pictures.push(area);
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.shapes += 1;
        if !matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..)) {
            let area = props.transform.transform_rect_bbox(path.bounding_box());
            if path.elements().len() <= 6 && path.area().abs() > path.bounding_box().area() * 0.99 {
                self.cover(area, &props);
            }
            return self.add_rule(area);
        }
        for segment in path.segments() {
            if let PathSeg::Line(line) = segment {
                self.add_rule(Rect::from_points(props.transform * line.p0, props.transform * line.p1));
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| text_entry(properties, "ActualText"));
        let starts = self.letters.each_ref().map(Vec::len);
        self.marked.push(text.map(|text| Replacement { text, starts }));
    }

    fn end_marked_content(&mut self) {
        if let Some(Some(replacement)) = self.marked.pop() {
            self.replace(replacement);
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(if clip.path.elements().len() <= 6 { clip.path.bounding_box() } else { Rect::ZERO });
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {
        self.open_groups += 1;
    }

    fn pop_transparency_group(&mut self) {
        self.open_groups = self.open_groups.saturating_sub(1);
    }
}
