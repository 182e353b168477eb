//! One page: from its instructions to its spans, with what is wrong with it.

use std::io::Read;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::{Array, Name, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Point, Rect};

use super::annotations::Annotations;
use super::drawing::{self, Drawing, Letter, turned};
use super::links::Clickable;
use super::rules::Rules;
use super::spans::{self, Span};
use super::{direction, letters};
use crate::read::marks;
use crate::read::typography::width;

/// Less text than this, running across the page's main direction, is a stamp or an axis label.
const MIN_SIDEWAYS_BYTES: usize = 300;
/// A page without text but with this many shapes has had its letters turned into outlines.
const MANY_SHAPES: usize = 300;
/// A page with a picture and less text than this is taken to be a scan.
const MIN_PAGE_WIDTH: usize = 25;
/// In points. A smaller picture is a logo or an icon.
const LEAST_PICTURE: [f64; 2] = [160.0, 55.0];

#[derive(Default)]
pub(super) struct Sheet {
    pub spans: Vec<Span>,
    pub rules: Rules,
    /// The range of y from the page's top to its bottom.
    pub extent: std::ops::Range<f32>,
    /// Text that stands outside the flow of the page: stamps, axis labels and line numbers.
    pub asides: Vec<String>,
    /// It shows something that OCR might read, and hardly any text.
    pub is_scan: bool,
    pub is_damaged: bool,
    pub links: Vec<Clickable>,
}

pub(super) fn read<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, keep_links: bool) -> Sheet {
    let mut drawing = drawing::of_page(page, cache);
    // Fonts that do not say which letters they draw leave only OCR.
    if drawing.unmapped * 2 > drawing.glyphs {
        return Sheet { is_scan: true, ..Sheet::default() };
    }
    let annotations = Annotations::of(page);
    annotations.strike_out(&mut drawing.letters[0]);
    let links = if keep_links { annotations.links(&drawing.letters[0]) } else { Vec::new() };
    let turns = (0..4).rev().max_by_key(|turns| drawing.letters[*turns].len()).unwrap_or(0);
    let turn = |area: &Rect| {
        Rect::from_points(turned(area.origin(), turns), turned(Point::new(area.x1, area.y1), turns))
    };
    let mut own = std::mem::take(&mut drawing.letters[turns]);
    let is_right_to_left = direction::is_mostly_right_to_left(&own);
    let mut rules = Rules::of(drawing.rules.iter().map(turn));
    letters::clean(&mut own, &rules.level);
    let mut spans = spans_of(own, &rules, is_right_to_left);
    if turns == 0 {
        annotations.add_values(&mut spans);
    }
    let is_scan = is_scan(&drawing, &spans);
    if !is_scan {
        mark_pictures(drawing.pictures.iter().map(turn), &mut spans);
    }
    if is_right_to_left == Some(true) {
        // Seen in a mirror, its columns and cells follow each other as those of any other page do.
        for span in &mut spans {
            (span.left, span.right) = (-span.right, -span.left);
        }
        rules = Rules::of(
            drawing.rules.iter().map(turn).map(|area| Rect::new(-area.x1, area.y0, -area.x0, area.y1)),
        );
    }
    let extent = turn(&drawing.bounds).y0 as f32..turn(&drawing.bounds).y1 as f32;
    let mut sheet =
        Sheet { spans, rules, extent, asides: Vec::new(), is_scan, is_damaged: is_damaged(page), links };
    for sideways in drawing.letters {
        add_sideways(spans_of(sideways, &Rules::default(), None), &mut sheet);
    }
    sheet
}

fn spans_of(mut letters: Vec<Letter>, rules: &Rules, is_right_to_left: Option<bool>) -> Vec<Span> {
    let Some(is_right_to_left) = is_right_to_left else { return spans::of_letters(letters, &rules.upright) };
    direction::as_seen(&mut letters);
    let mut spans = spans::of_letters(letters, &rules.upright);
    for span in &mut spans {
        span.text = direction::as_read(&span.text, is_right_to_left);
    }
    spans
}

fn is_scan(drawing: &Drawing, spans: &[Span]) -> bool {
    let pictured: f64 = drawing.pictures.iter().map(Rect::area).sum();
    let has_picture = pictured > drawing.bounds.area() * 0.2 || drawing.shapes > MANY_SHAPES;
    has_picture && spans.iter().map(|span| width(&span.text)).sum::<usize>() < MIN_PAGE_WIDTH
}

/// A picture with text on it is a background, or a scan whose words were recognised.
fn mark_pictures(pictures: impl Iterator<Item = Rect>, spans: &mut Vec<Span>) {
    for area in pictures.filter(|area| area.width() >= LEAST_PICTURE[0] && area.height() >= LEAST_PICTURE[1])
    {
        if !spans.iter().any(|span| area.contains(Point::new(span.middle().into(), span.y.into()))) {
            let (left, y) = (area.center().x as f32, area.center().y as f32);
            let row = Some(crate::domain::PartKind::Apparatus);
            spans.push(Span {
                text: marks::PICTURE.to_owned(),
                left,
                right: left + 1.0,
                y,
                size: 1.0,
                bold: false,
                row,
            });
        }
    }
}

fn add_sideways(sideways: Vec<Span>, sheet: &mut Sheet) {
    let texts: Vec<&str> = sideways.iter().map(|span| span.text.as_str()).collect();
    if texts.concat().len() < MIN_SIDEWAYS_BYTES {
        return sheet.asides.push(texts.join(" "));
    }
    // Placed below the rest, to be read after it.
    let bottom = sheet.spans.iter().map(|span| span.y).fold(0.0, f32::max);
    let top = sideways.iter().map(|span| span.y).fold(f32::MAX, f32::min);
    sheet.spans.extend(sideways.into_iter().map(|span| Span { y: span.y - top + bottom + 50.0, ..span }));
}

/// The PDF library gives what it can of a broken stream, and says nothing of the rest.
fn is_damaged(page: &Page) -> bool {
    let entries = page.raw();
    match (entries.get::<Stream>("Contents"), entries.get::<Array>("Contents")) {
        (Some(stream), _) => is_broken(&stream),
        (_, Some(list)) => {
            list.iter::<Stream>().count() < list.raw_iter().count()
                || list.iter::<Stream>().any(|stream| is_broken(&stream))
        }
        (None, None) => entries.get_ref("Contents").is_some(),
    }
}

fn is_broken(stream: &Stream) -> bool {
    let raw = stream.raw_data();
    let is_only_deflated =
        stream.dict().get::<Name>("Filter").is_some_and(|filter| filter.as_str() == "FlateDecode");
    if raw.trim_ascii().is_empty() {
        return false;
    } else if !is_only_deflated {
        return stream.decoded_data().is_err();
    }
    let mut inflated = Vec::new();
    let is_sound = flate2::read::ZlibDecoder::new(&*raw).read_to_end(&mut inflated).is_ok();
    // Some programs leave off the checksum of a stream that is whole.
    let ends_well =
        |text: &[u8]| [&b"ET"[..], b"Q", b"EMC"].iter().any(|last| text.trim_ascii_end().ends_with(last));
    !is_sound && !stream.decoded_data().is_ok_and(|text| ends_well(&text))
}
