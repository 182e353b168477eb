//! The text of one Word paragraph.

use roxmltree::Node;

use super::styles::Styles;
use crate::domain::LinkTarget;
use crate::read::archive::{attribute, child, elements};
use crate::read::office::{self, Relationships, equation};
use crate::read::runs::{Runs, Shift};
use crate::read::symbols::Font;
use crate::read::{links, marks};

#[derive(Clone, Copy)]
pub(super) struct Inline<'a> {
    pub styles: &'a Styles,
    pub relationships: &'a Relationships,
    pub keep_links: bool,
}

pub(super) struct Paragraph {
    pub text: String,
    /// Whether all of its text is bold.
    pub is_bold: bool,
    /// The names of the notes that it refers to.
    pub notes: Vec<String>,
}

#[derive(Default)]
struct Gathered {
    runs: Runs,
    has_regular_weight: bool,
    notes: Vec<String>,
}

impl Inline<'_> {
    pub fn read(self, paragraph: Node) -> Paragraph {
        let mut gathered = Gathered::default();
        self.children(paragraph, &mut gathered);
        Paragraph { text: gathered.runs.take(), is_bold: !gathered.has_regular_weight, notes: gathered.notes }
    }

    fn children(self, parent: Node, out: &mut Gathered) {
        for node in parent.children().filter(|node| !is_left_out(*node)) {
            match node.tag_name().name() {
                "r" if ["strike", "dstrike", "vanish"]
                    .iter()
                    .any(|switch| self.styles.run_is(node, switch)) => {}
                "t" => {
                    let font = Font::named(self.styles.of_run(parent, "rFonts").unwrap_or_default());
                    self.text(&font.spell(node.text().unwrap_or_default()), parent, out);
                }
                "sym" => self.text(&symbol(node).to_string(), parent, out),
                "tab" | "ptab" | "br" | "cr" => out.runs.push_gap(),
                "noBreakHyphen" => out.runs.push_plain("-"),
                "oMath" => match equation::text(node) {
                    mark if mark == marks::EQUATION => out.runs.push_mark(&mark),
                    text => out.runs.push_equation(&text),
                },
                "checkBox" => {
                    let state = child(node, "checked").or_else(|| child(node, "default"));
                    out.runs.push_mark(if state.is_some_and(super::styles::is_on) { "☒" } else { "☐" });
                }
                "object" => {
                    let mut programs =
                        elements(node, "OLEObject").filter_map(|object| object.attribute("ProgID"));
                    let is_equation = programs.any(|program| program.starts_with("Equation"));
                    out.runs.push_mark(if is_equation { marks::EQUATION } else { marks::OBJECT });
                }
                "drawing" | "pict" => self.picture(node, out),
                kind @ ("footnoteReference" | "endnoteReference") => {
                    let name = kind.trim_end_matches("Reference").to_owned()
                        + attribute(node, "id").unwrap_or_default();
                    self.point(Some(LinkTarget::Note(name.clone())), out);
                    out.notes.push(name);
                }
                "ddList" => {
                    let chosen = child(node, "result")
                        .and_then(|result| crate::read::archive::number(result, "val"))
                        .unwrap_or(0);
                    let entry = elements(node, "listEntry").nth(chosen);
                    out.runs.push_plain(entry.and_then(super::styles::value).unwrap_or_default());
                }
                "instrText" => {
                    let code = node.text().unwrap_or_default();
                    out.runs.push_plain(
                        &crate::read::symbols::of_field(code).map(String::from).unwrap_or_default(),
                    );
                    self.point(links::of_field(code), out);
                }
                "fldSimple" => self.link(node, attribute(node, "instr").and_then(links::of_field), out),
                "hyperlink" => {
                    let address = self.relationships.target(node, "id");
                    self.link(node, address.map(|address| LinkTarget::Address(address.to_owned())), out);
                }
                // `rt` is the pronunciation that is printed above Japanese characters.
                "pPr" | "rPr" | "sdtPr" | "rt" => {}
                _ => self.children(node, out),
            }
        }
    }

    fn text(self, text: &str, run: Node, out: &mut Gathered) {
        let shift = match self.styles.of_run(run, "vertAlign") {
            Some("superscript") => Shift::Raised,
            Some("subscript") => Shift::Lowered,
            // The rise is in half points. Only short runs count, since whole lines are sometimes nudged to sit level
            // with a picture.
            _ => match self.styles.of_run(run, "position").and_then(|rise| rise.parse::<i32>().ok()) {
                Some(3..) if text.len() <= 6 => Shift::Raised,
                Some(..=-3) if text.len() <= 6 => Shift::Lowered,
                _ => Shift::None,
            },
        };
        out.has_regular_weight |= !text.trim().is_empty() && !self.styles.run_is(run, "b");
        out.runs.push(text, shift);
    }

    /// A small picture on a line of its own is a logo. Within a sentence it may be a sign or a formula.
    fn picture(self, drawing: Node, out: &mut Gathered) {
        if elements(drawing, "blip").chain(elements(drawing, "imagedata")).next().is_none() {
            return;
        }
        let has_text = |run: Node| elements(run, "t").next().is_some();
        let is_in_sentence = child(drawing, "anchor").is_none()
            && drawing
                .parent()
                .is_some_and(|run| run.prev_siblings().any(has_text) && run.next_siblings().any(has_text));
        if is_in_sentence || office::is_large(drawing) {
            out.runs.push_mark(marks::PICTURE);
        }
    }

    fn point(self, target: Option<LinkTarget>, out: &mut Gathered) {
        if self.keep_links
            && let Some(target) = target
        {
            out.runs.push_plain(&links::point(&target));
        }
    }

    fn link(self, node: Node, target: Option<LinkTarget>, out: &mut Gathered) {
        let Some(target) = target.filter(|_| self.keep_links) else { return self.children(node, out) };
        out.runs.push_plain(links::OPEN);
        self.children(node, out);
        out.runs.push_plain(&links::close(&target));
    }
}

fn symbol(node: Node) -> char {
    let code = attribute(node, "char").and_then(|code| u32::from_str_radix(code, 16).ok());
    let font = Font::named(attribute(node, "font").unwrap_or_default());
    code.and_then(char::from_u32).map_or(char::REPLACEMENT_CHARACTER, |c| font.character(c))
}

/// Deleted and moved text, and the second copy that is kept for older programs.
pub(super) fn is_left_out(node: Node) -> bool {
    matches!(node.tag_name().name(), "del" | "moveFrom" | "Fallback")
}
