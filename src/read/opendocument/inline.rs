//! The text of one OpenDocument paragraph.

use std::collections::HashMap;

use roxmltree::Node;

use super::styles::{Styles, shift};
use crate::domain::LinkTarget;
use crate::read::archive::{attribute, child, xml};
use crate::read::runs::{Runs, Shift};
use crate::read::symbols::Font;
use crate::read::{html, links, marks};

#[derive(Clone, Copy)]
pub(super) struct Inline<'a> {
    pub styles: &'a Styles,
    /// The XML of each embedded object, by its name.
    pub objects: &'a HashMap<String, String>,
    pub keep_links: bool,
}

pub(super) struct Paragraph {
    pub text: String,
    /// Whether all of its text is bold.
    pub is_bold: bool,
}

/// What the elements around some text make of it.
#[derive(Clone, Copy, Default)]
struct Look {
    is_struck: bool,
    is_bold: bool,
    shift: Shift,
    font: Font,
}

struct Gathered<'a> {
    runs: Runs,
    has_regular_weight: bool,
    notes: &'a mut Vec<String>,
}

impl Inline<'_> {
    /// The texts of its footnotes are added to `notes`.
    pub fn read(self, paragraph: Node, notes: &mut Vec<String>) -> Paragraph {
        let mut gathered = Gathered { runs: Runs::default(), has_regular_weight: false, notes };
        self.children(paragraph, Look::default(), &mut gathered);
        Paragraph { text: gathered.runs.take(), is_bold: !gathered.has_regular_weight }
    }

    /// All the paragraphs of a cell or a note, on one line.
    pub fn read_all(self, container: Node, notes: &mut Vec<String>) -> Paragraph {
        let mut all = Paragraph { text: String::new(), is_bold: true };
        for node in container.children().filter(|node| node.tag_name().name() != "annotation") {
            let is_paragraph = matches!(node.tag_name().name(), "p" | "h");
            let one = if is_paragraph { self.read(node, notes) } else { self.read_all(node, notes) };
            all.is_bold &= one.is_bold;
            let follows_its_like =
                node.prev_sibling_element().is_some_and(|before| before.tag_name() == node.tag_name());
            match node.tag_name().name() {
                "table-cell" if follows_its_like => all.text += " ¦",
                "table-row" if follows_its_like => all.text += ";",
                _ => {}
            }
            crate::read::tables::append_line(&mut all.text, &one.text);
        }
        all
    }

    /// An equation, or a mark for a picture. `None` if the frame holds blocks of its own, as a chart does.
    pub fn of_frame(self, frame: Node) -> Option<String> {
        match child(frame, "object").and_then(|object| self.objects.get(attribute(object, "href")?)) {
            Some(object) if object.contains("<office:chart") => None,
            Some(object) => equation(object).or(Some(marks::OBJECT.to_owned())),
            None => mark_for(frame).map(str::to_owned),
        }
    }

    fn children(self, parent: Node, outer: Look, out: &mut Gathered) {
        let property = |name| self.styles.property(parent, name);
        if property("display") == Some("none") {
            return;
        }
        let look = Look {
            is_struck: property("text-line-through-style")
                .or(property("text-line-through-type"))
                .map_or(outer.is_struck, |line| line != "none"),
            is_bold: property("font-weight").map_or(outer.is_bold, |weight| weight == "bold"),
            shift: property("text-position").map_or(outer.shift, shift),
            // Two declarations of one font are told apart by a digit, as in "Symbol1".
            font: property("font-name").map_or(outer.font, |name| Font::named(name.trim_end_matches('1'))),
        };
        for node in parent.children() {
            match node.tag_name().name() {
                "" if look.is_struck || !node.is_text() => {}
                "" => {
                    let text = node.text().unwrap_or_default();
                    out.has_regular_weight |= !look.is_bold && !text.trim().is_empty();
                    out.runs.push(&look.font.spell(text), look.shift);
                }
                "s" => out.runs.push_plain(" "),
                "tab" | "line-break" => out.runs.push_gap(),
                "note" => self.note(node, out),
                "frame" => match self.of_frame(node) {
                    Some(mark) if marks::is_only_marks(&mark) => out.runs.push_mark(&mark),
                    Some(equation) => out.runs.push_equation(&equation),
                    None => {}
                },
                "a" if self.keep_links => {
                    out.runs.push_plain(links::OPEN);
                    self.children(node, look, out);
                    let address = attribute(node, "href").unwrap_or_default().to_owned();
                    out.runs.push_plain(&links::close(&LinkTarget::Address(address)));
                }
                // A paragraph within this one belongs to a shape, and is read as a block. `number` is a stored copy
                // of the label that is counted anyway.
                "annotation" | "ruby-text" | "p" | "h" | "number" | "desc" | "title" if !is_field(node) => {}
                _ => self.children(node, look, out),
            }
        }
    }

    fn note(self, note: Node, out: &mut Gathered) {
        let Some(body) = child(note, "note-body") else { return };
        let mut text = self.read_all(body, &mut Vec::new()).text;
        if self.keep_links {
            let name = format!("note{}", note.id().get());
            out.runs.push_plain(&links::point(&LinkTarget::Note(name.clone())));
            text.insert_str(0, &links::point(&LinkTarget::Anchor(name)));
        }
        out.notes.push(text);
    }
}

/// `text:title` shows the document's title, while `svg:title` describes a drawing.
fn is_field(node: Node) -> bool {
    node.tag_name().name() == "title"
        && node.tag_name().namespace().is_some_and(|space| space.contains(":text:"))
}

/// The plain form of an embedded object, if it is an equation.
fn equation(object: &str) -> Option<String> {
    let is_equation = xml(object).ok()?.root_element().tag_name().name() == "math";
    is_equation.then(|| html::strip_markup(&object.replace("<math:", "<").replace("</math:", "</")))
}

/// The mark for a frame that holds an object or a large picture. A small picture is a logo, and gets none.
fn mark_for(frame: Node) -> Option<&'static str> {
    let centimetres = |name| {
        let length = attribute(frame, name)?;
        let (digits, unit) = length.split_at(length.find(char::is_alphabetic)?);
        let scale = match unit {
            "mm" => 0.1,
            "in" => 2.54,
            "pt" => 2.54 / 72.0,
            _ => 1.0,
        };
        Some(digits.parse::<f32>().ok()? * scale)
    };
    let is_large = centimetres("width").is_none_or(|width| width >= 5.5)
        && centimetres("height").is_none_or(|height| height >= 2.0);
    match frame.first_element_child()?.tag_name().name() {
        "object-ole" | "object" => Some(marks::OBJECT),
        "image" if is_large => Some(marks::PICTURE),
        _ => None,
    }
}
