//! Pages that fill from the top, and their writing as a PDF file.

use krilla::action::LinkAction;
use krilla::annotation::{Annotation, LinkAnnotation, Target};
use krilla::color::rgb;
use krilla::geom::{PathBuilder, Point, Rect, Size, Transform};
use krilla::image::Image;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::Fill;
use krilla::surface::Surface;
use krilla::text::TextDirection;

use super::PdfError;
use super::fonts::Fonts;
use super::lines::Run;

/// A4, in points.
const WIDTH: f32 = 595.0;
const HEIGHT: f32 = 842.0;
const MARGIN: f32 = 56.0;
pub const ROOM: f32 = WIDTH - 2.0 * MARGIN;

/// Places are from the top left of the page's text.
pub enum Item {
    Text { run: Run, left: f32, baseline: f32 },
    Box { area: Area, colour: [u8; 3] },
    Picture { area: Area, image: Image },
}

#[derive(Clone, Copy)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

#[derive(Default)]
pub struct Sheets {
    full: Vec<Vec<Item>>,
    current: Vec<Item>,
    /// How far down the current page is used.
    pub y: f32,
}

impl Sheets {
    /// Turns the page, unless so much still fits on it or it is empty.
    pub fn make_room(&mut self, height: f32) {
        if self.y + height > HEIGHT - 2.0 * MARGIN && !self.current.is_empty() {
            self.full.push(std::mem::take(&mut self.current));
            self.y = 0.0;
        }
    }

    pub fn add(&mut self, item: Item) {
        self.current.push(item);
    }

    pub fn write(self, title: &str, fonts: &mut Fonts<'_>) -> Result<Vec<u8>, PdfError> {
        let mut document = krilla::Document::new();
        document.set_metadata(Metadata::new().title(title.to_owned()).creator("corrobora".to_owned()));
        for items in self.full.into_iter().chain([self.current]) {
            let mut page = document.start_page_with(PageSettings::from_wh(WIDTH, HEIGHT).unwrap_or_default());
            let mut surface = page.surface();
            for item in &items {
                draw(item, &mut surface, fonts);
            }
            surface.finish();
            for link in items.iter().filter_map(link) {
                page.add_annotation(link);
            }
        }
        document.finish().map_err(|error| PdfError::Unwritable(format!("{error:?}")))
    }
}

fn draw(item: &Item, surface: &mut Surface<'_>, fonts: &mut Fonts<'_>) {
    let fill = |[red, green, blue]: [u8; 3]| {
        Some(Fill { paint: rgb::Color::new(red, green, blue).into(), ..Fill::default() })
    };
    match item {
        Item::Text { run, left, baseline } => {
            let Some(font) = fonts.font(run.font) else { return };
            let direction =
                if run.is_right_to_left { TextDirection::RightToLeft } else { TextDirection::LeftToRight };
            let start = Point::from_xy(MARGIN + left + run.x, MARGIN + baseline);
            surface.set_fill(fill(run.style.colour));
            surface.draw_text(start, font, run.size, &run.text, false, direction);
        }
        Item::Box { area, colour } => {
            let mut path = PathBuilder::new();
            if let Some(rect) = on_page(*area) {
                path.push_rect(rect);
            }
            surface.set_fill(fill(*colour));
            if let Some(path) = path.finish() {
                surface.draw_path(&path);
            }
        }
        Item::Picture { area, image } => {
            let Some(size) = Size::from_wh(area.width, area.height) else { return };
            surface.push_transform(&Transform::from_translate(MARGIN + area.left, MARGIN + area.top));
            surface.draw_image(image.clone(), size);
            surface.pop();
        }
    }
}

fn link(item: &Item) -> Option<Annotation> {
    let Item::Text { run, left, baseline } = item else { return None };
    let area =
        Area { left: left + run.x, top: baseline - run.size, width: run.width, height: 1.25 * run.size };
    let target = Target::Action(LinkAction::new(run.style.link.clone()?).into());
    Some(LinkAnnotation::new(on_page(area)?, target).into())
}

fn on_page(area: Area) -> Option<Rect> {
    Rect::from_xywh(MARGIN + area.left, MARGIN + area.top, area.width, area.height)
}
