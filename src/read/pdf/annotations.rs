//! What people add to a page afterwards: the values of a form, typed notes, and lines through text.

use hayro_interpret::TransformExt;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Point, Rect};

use super::drawing::Letter;
use super::links::Clickable;
use super::spans::Span;
use super::strings::{decode, strings, text_entry};
use crate::read::typography::squeeze;

const HIDDEN: u32 = 1 << 1;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// How far up a field's parents are followed, since they may form a circle.
const MAX_GENERATIONS: usize = 10;

#[derive(Default)]
pub(super) struct Annotations {
    values: Vec<Value>,
    struck: Vec<Rect>,
    /// The clickable areas. The `text` of each is the address that it leads to.
    links: Vec<Value>,
}

struct Value {
    text: String,
    area: Rect,
}

impl Annotations {
    pub fn of(page: &Page) -> Self {
        let transform = page.initial_transform(true).to_kurbo();
        let on_page = |x0, y0, x1, y1| {
            Rect::from_points(transform * Point::new(x0, y0), transform * Point::new(x1, y1))
        };
        let mut found = Self::default();
        let Some(all) = page.raw().get::<Array>("Annots") else { return found };
        for annotation in all.iter::<Dict>() {
            let Some([x0, y0, x1, y1]) = annotation.get::<[f64; 4]>("Rect") else { continue };
            let area = on_page(x0, y0, x1, y1);
            if annotation.get::<u32>("F").unwrap_or(0) & HIDDEN != 0 || !area.is_finite() {
                continue;
            }
            let text = match annotation.get::<Name>("Subtype").as_ref().map(Name::as_str) {
                Some("Widget") => field_value(&annotation),
                Some("FreeText") => text_entry(&annotation, "Contents"),
                Some("Link") => {
                    let address = annotation.get::<Dict>("A").and_then(|action| text_entry(&action, "URI"));
                    found.links.extend(address.map(|text| Value { text, area }));
                    None
                }
                Some("StrikeOut") => {
                    let corners = annotation.get::<Vec<f64>>("QuadPoints").unwrap_or_default();
                    let lines = corners.chunks_exact(8).map(|line| {
                        on_page(line[0], line[1], line[2], line[3])
                            .union(on_page(line[4], line[5], line[6], line[7]))
                    });
                    found.struck.extend(lines.chain(corners.is_empty().then_some(area)));
                    None
                }
                _ => None,
            };
            let text = text.map(|text| squeeze(&text)).filter(|text| !text.is_empty());
            found.values.extend(text.map(|text| Value { text, area }));
        }
        found
    }

    pub fn links(&self, letters: &[Letter]) -> Vec<Clickable> {
        self.links.iter().filter_map(|link| Clickable::new(link.text.clone(), link.area, letters)).collect()
    }

    pub fn strike_out(&self, letters: &mut Vec<Letter>) {
        for area in &self.struck {
            letters.retain(|letter| {
                !area.contains(Point::new(letter.middle().into(), (letter.y - letter.size * 0.3).into()))
            });
        }
    }

    /// Each value goes on the line of the label beside it.
    pub fn add_values(self, spans: &mut Vec<Span>) {
        for Value { text, area } in self.values {
            let (left, right, top, bottom) = (area.x0 as f32, area.x1 as f32, area.y0 as f32, area.y1 as f32);
            let level = || spans.iter().filter(|span| (top..bottom + 2.0).contains(&span.y));
            // A form that was flattened has its values in the page as well.
            if level().any(|span| span.left < right && span.right > left && span.text.contains(&text)) {
                continue;
            }
            let distance = |span: &Span| (left - span.right).max(span.left - right);
            let label = level().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let (y, size) = label.map_or((bottom.min(top + 12.0), 10.0), |label| (label.y, label.size));
            let right = right.min(left + text.chars().count() as f32 * size * 0.5);
            spans.push(Span { text, left, right, y, size, ..Span::default() });
        }
    }
}

fn field_value(widget: &Dict) -> Option<String> {
    let fields: Vec<Dict> = std::iter::successors(Some(widget.clone()), |field| field.get("Parent"))
        .take(MAX_GENERATIONS)
        .collect();
    let flags = fields.iter().find_map(|field| field.get::<u32>("Ff")).unwrap_or(0);
    match fields.iter().find_map(|field| field.get::<Name>("FT"))?.as_str() {
        "Btn" if flags & PUSH_BUTTON == 0 => {
            let state = widget.get::<Name>("AS").or_else(|| widget.get("V"));
            Some(if state.is_some_and(|state| state.as_str() != "Off") { "☒" } else { "☐" }.to_owned())
        }
        "Tx" if flags & PASSWORD == 0 => fields.iter().find_map(|field| text_entry(field, "V")),
        "Ch" => {
            let chosen = |field: &Dict| {
                field
                    .get::<object::String>("V")
                    .map(|one| vec![decode(one.as_bytes())])
                    .or_else(|| Some(strings(&field.get("V")?)))
            };
            // An option may have a code that is stored, and words that are shown.
            let options = fields.iter().find_map(|field| field.get::<Array>("Opt"));
            let pairs: Vec<Vec<String>> = options
                .iter()
                .flat_map(|options| options.iter::<Array>())
                .map(|pair| strings(&pair))
                .collect();
            let shown = |code: String| {
                pairs
                    .iter()
                    .find(|pair| pair.first() == Some(&code))
                    .and_then(|pair| pair.last().cloned())
                    .unwrap_or(code)
            };
            Some(fields.iter().find_map(chosen)?.into_iter().map(shown).collect::<Vec<_>>().join(", "))
        }
        _ => None,
    }
}
