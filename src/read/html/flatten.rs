//! Turns the tree of a page into a list of text blocks, and the regions that contain them.

use std::ops::Range;

use dom_query::{NodeData, NodeRef};

use super::labels::{self, Label};
use super::presentation::Presentation;
use super::{attribute, mathml, table};
use crate::domain::{LinkTarget, PartKind};
use crate::read::counters::Numerals;
use crate::read::runs::{Shift, shifted_after};
use crate::read::symbols::Font;
use crate::read::typography::{ends_in_punctuation, push_squeezed, width};
use crate::read::{equations, links, marks, references, tables};

/// Deeper elements are read as bare text, which bounds the recursion.
const MAX_DEPTH: usize = 200;
const OPENING_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Page {
    pub blocks: Vec<Block>,
    /// In document order, so a parent comes before its children. The first is the whole page.
    pub regions: Vec<Region>,
}

pub(in crate::read) struct Block {
    pub kind: PartKind,
    /// A heading's level, or an item's number.
    pub rank: Option<u32>,
    pub text: String,
    /// The start of the block's first text node, by which it can be found in the source.
    pub opening: String,
    /// Length of the text in Latin letters, and how much of that is in links.
    pub width: usize,
    pub linked: usize,
    pub is_h1: bool,
    /// It lies in a `<blockquote>`.
    pub is_quoted: bool,
    /// The innermost region around the block.
    pub region: usize,
}

/// A block-level element that holds text.
pub(super) struct Region {
    pub parent: usize,
    pub blocks: Range<usize>,
    pub label: Label,
}

/// What the elements around a piece of text make of it.
#[derive(Clone, Copy)]
struct Context {
    kind: PartKind,
    region: usize,
    depth: usize,
    in_link: bool,
    in_bold: bool,
    in_h1: bool,
    in_quotation: bool,
    font: Font,
    /// Inside a table cell or a heading, where nested blocks only add a space.
    one_line: bool,
}

/// The block being gathered.
#[derive(Default)]
struct Run {
    text: String,
    opening: String,
    linked: usize,
    has_regular_weight: bool,
    /// `<br>` elements seen since the last word.
    breaks: usize,
}

#[derive(Default)]
struct Flattener {
    page: Page,
    run: Run,
    /// The level or number that the next block takes.
    rank: Option<u32>,
    /// Each open list, if it is numbered.
    lists: Vec<Option<NumberedList>>,
    /// What the next words are to begin with: an item's letter, or the anchor of a note.
    prefix: String,
    presentation: Presentation,
    keep_links: bool,
}

struct NumberedList {
    next: u32,
    numerals: Numerals,
}

const TOP: Context = Context {
    kind: PartKind::Paragraph,
    region: 0,
    depth: 0,
    in_link: false,
    in_bold: false,
    in_h1: false,
    in_quotation: false,
    font: Font::Ordinary,
    one_line: false,
};

pub(super) fn flatten(root: NodeRef) -> Page {
    page_of(root, false)
}

pub(super) fn flatten_with_links(root: NodeRef) -> Page {
    page_of(root, true)
}

fn page_of(root: NodeRef, keep_links: bool) -> Page {
    let mut flattener =
        Flattener { presentation: Presentation::of(root), keep_links, ..Flattener::default() };
    flattener.page.regions.push(Region { parent: 0, blocks: 0..0, label: Label::None });
    flattener.children(root, TOP);
    flattener.flush(TOP);
    flattener.page.regions[0].blocks.end = flattener.page.blocks.len();
    flattener.page
}

/// The visible text under a node, on one line.
pub(super) fn text_of(node: NodeRef) -> String {
    let mut flattener = Flattener::default();
    flattener.children(node, Context { one_line: true, ..TOP });
    flattener.run.text.trim_end().to_owned()
}

impl Flattener {
    fn children(&mut self, parent: NodeRef, context: Context) {
        let context = Context { depth: context.depth + 1, ..context };
        for node in parent.children_it(false) {
            if !node.is_element() {
                self.text_node(node, context);
            } else if context.depth < MAX_DEPTH {
                self.element(node, context);
            } else {
                for descendant in node.descendants_it() {
                    self.text_node(descendant, context);
                }
            }
        }
    }

    fn text_node(&mut self, node: NodeRef, context: Context) {
        node.query(|node| match &node.data {
            NodeData::Text { contents } if context.font == Font::Ordinary => self.text(contents, context),
            NodeData::Text { contents } => self.text(&context.font.spell(contents), context),
            _ => {}
        });
    }

    fn element(&mut self, node: NodeRef, mut context: Context) {
        let Some(element) = node.element_ref() else {
            return;
        };
        let tag = &*element.name.local;
        if tag == "math" {
            return self.equation(node, context);
        }
        if tag == "svg" && context.one_line && self.run.text.is_empty() {
            return self.text(&attribute(node, "aria-label"), context);
        }
        let look = self.presentation.look(&element);
        if labels::is_never_text(&element) || look.is_struck || (self.keep_links && tag == "nav") {
            return;
        }
        if look.font != Font::Ordinary {
            context.font = look.font;
        }
        match tag {
            "br" if context.kind == PartKind::Code && !context.one_line => self.run.text.push('\n'),
            "br" => self.run.breaks += 1,
            "img" => self.picture(node, context),
            "a" if self.keep_links => self.link(node, context),
            _ if look.shift != Shift::None && !labels::is_block(tag) => {
                self.shifted(node, look.shift, context)
            }
            _ if labels::is_block(tag) && !context.one_line => {
                let label = labels::label(&element, || self.presentation.is_panel(&element));
                // In a manual made with DocBook, a sidebar is a box within the text, and opens with its title.
                let is_box = label == Label::Furniture("sidebar")
                    && node.children_it(false).take(4).any(|child| child.has_class("titlepage"));
                self.block(node, tag, if is_box { Label::None } else { label }, context);
            }
            _ if labels::is_block(tag) => {
                // The rows of a table or the items of a list within a cell must not run together.
                let follows_words = !self.run.text.is_empty() && !ends_in_punctuation(&self.run.text);
                let is_listed =
                    matches!(tag, "tr" | "li") && follows_words && node.prev_element_sibling().is_some();
                if is_listed
                    || (self.ends_with_digit()
                        && node.text().trim_start().starts_with(|c: char| c.is_ascii_digit()))
                {
                    self.run.text = format!("{};", self.run.text.trim_end());
                }
                self.text(" ", context);
                self.children(node, context);
                self.text(" ", context);
            }
            _ => {
                context.in_link |= tag == "a" && element.has_attr("href");
                context.in_bold |= matches!(tag, "b" | "strong");
                self.children(node, context);
            }
        }
    }

    fn block(&mut self, node: NodeRef, tag: &str, label: Label, outer: Context) {
        if outer.kind == PartKind::Code {
            // Highlighters wrap each line of a listing in a <div>.
            self.children(node, outer);
            if !self.run.text.ends_with('\n') {
                self.run.text.push('\n');
            }
            return;
        }
        self.flush(outer);
        let start = self.page.blocks.len();
        let region = self.page.regions.len();
        self.page.regions.push(Region { parent: outer.region, blocks: start..start, label });
        let kind = match tag {
            _ if label == Label::References || outer.kind == PartKind::Apparatus => PartKind::Apparatus,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "caption" | "summary" => PartKind::Heading,
            _ if label == Label::Footnotes || outer.kind == PartKind::Note => PartKind::Note,
            "li" => PartKind::Item,
            "dt" => PartKind::Term,
            "dd" => PartKind::Paragraph,
            "pre" => PartKind::Code,
            _ => outer.kind,
        };
        let in_quotation = outer.in_quotation || tag == "blockquote";
        let context = Context { kind, region, in_h1: outer.in_h1 || tag == "h1", in_quotation, ..outer };
        if let Some(name) = self.presentation.tab_name(node) {
            self.text(&name, context);
            self.flush(Context { kind: PartKind::Heading, ..context });
        }
        self.note_rank(node, tag);
        if self.keep_links && matches!(tag, "li" | "p" | "dd") {
            self.note_anchor(node);
        }
        match (tag == "table").then(|| table::data_rows(node)).flatten() {
            Some(rows) => self.table(node, &rows, context),
            None => self.children(node, context),
        }
        self.flush(context);
        self.prefix.clear();
        if matches!(tag, "ol" | "ul") {
            self.lists.pop();
        }
        if self.page.blocks.len() == start {
            self.page.regions.truncate(region);
        } else {
            self.page.regions[region].blocks.end = self.page.blocks.len();
        }
    }

    fn note_rank(&mut self, node: NodeRef, tag: &str) {
        match tag {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.rank = tag[1..].parse().ok(),
            "ol" => {
                let numerals = Numerals::like(node.attr("type").as_deref().unwrap_or("1"));
                self.lists.push(Some(NumberedList {
                    next: attribute(node, "start").parse().unwrap_or(1),
                    numerals,
                }));
            }
            "ul" => self.lists.push(None),
            "li" => {
                self.rank = None;
                if let Some(Some(list)) = self.lists.last_mut() {
                    let number = attribute(node, "value").parse().unwrap_or(list.next);
                    list.next = number.saturating_add(1);
                    // An audit finds a reference by its number, which must then be in the text.
                    if list.numerals == Numerals::Digits && !self.keep_links {
                        self.rank = Some(number);
                    } else {
                        self.prefix = format!("{}. ", list.numerals.write(number));
                    }
                }
            }
            _ => {}
        }
    }

    /// A block that the page links to, and that gives an address, is a note.
    fn note_anchor(&mut self, node: NodeRef) {
        let id = attribute(node, "id");
        if self.presentation.link_targets.contains(&id) && node.inner_html().contains("http") {
            self.prefix.insert_str(0, &links::point(&LinkTarget::Anchor(id)));
        }
    }

    fn link(&mut self, node: NodeRef, context: Context) {
        let (address, words) = (attribute(node, "href"), node.text());
        match address.strip_prefix('#') {
            None if address.starts_with("http") => {
                self.text(links::OPEN, context);
                self.children(node, context);
                self.text(&links::close(&LinkTarget::Address(address)), context);
            }
            // A short link within the page is a note's mark, such as "[3]", or else the arrow that leads back from
            // the note, which is dropped.
            Some(name) if words.len() < 8 => {
                if words.contains(char::is_alphanumeric) {
                    self.text(&links::point(&LinkTarget::Note(name.to_owned())), context);
                }
            }
            _ => self.children(node, context),
        }
    }

    fn equation(&mut self, math: NodeRef, context: Context) {
        let text = mathml::text(math);
        let mut joined = self.run.text.rsplit(' ').next().unwrap_or_default().to_owned();
        let before = joined.len();
        equations::append(&mut joined, &text);
        self.text(
            &if text == marks::EQUATION { format!(" {text} ") } else { joined.split_off(before) },
            context,
        );
    }

    /// Most pictures on a page only illustrate it. Those that stand for a sign, a formula or a table do not.
    fn picture(&mut self, image: NodeRef, context: Context) {
        let (words, class) = (attribute(image, "alt"), attribute(image, "class"));
        let is_formula =
            class.split([' ', '-']).any(|word| ["math", "tex", "latex", "equation"].contains(&word));
        // A cell that holds only a picture, such as a tick, means what the picture's words say.
        let is_whole_cell = context.one_line
            && image.parent().is_some_and(|cell| cell.has_name("td") && cell.text().trim().is_empty());
        let is_sign = (words.chars().count() == 1 && !self.run.text.is_empty())
            || (is_whole_cell && (1..=20).contains(&words.len()));
        let first_word = words.split([' ', ':']).next().unwrap_or_default().to_lowercase();
        if is_formula
            && image.parent().is_some_and(|parent| parent.descendants_it().any(|node| node.has_name("math")))
        {
            // It is the stand-in for MathML that has been read.
        } else if is_formula || is_sign {
            self.text(if words.is_empty() { marks::EQUATION } else { &words }, context);
        } else if ["table", "chart", "tabla", "tabelle", "tableau"].contains(&first_word.as_str()) {
            self.text(&format!(" {} ", marks::PICTURE), context);
        } else if self.run.text.ends_with(|c: char| c.is_ascii_digit()) {
            self.text(" ", context);
        }
    }

    fn table(&mut self, node: NodeRef, rows: &[table::Row], context: Context) {
        for caption in node.children_it(false).filter(|child| child.has_name("caption")) {
            self.element(caption, context);
        }
        let mut grid = table::Grid::default();
        let mut runs = Vec::new();
        for row in rows {
            for &cell in &row.cells {
                if !cell.element_ref().is_some_and(|cell| self.presentation.look(&cell).is_struck) {
                    self.children(cell, Context { one_line: true, ..context });
                }
                grid.add(cell, std::mem::take(&mut self.run.text).trim_end());
            }
            let run = std::mem::take(&mut self.run);
            grid.finish_row(row.is_head || (runs.is_empty() && !run.has_regular_weight));
            runs.push(run);
        }
        tables::close_up(&mut grid.rows);
        for line in tables::lay_out(&grid.rows) {
            self.run = Run { text: line.text, ..std::mem::take(&mut runs[line.row]) };
            let kind = if context.kind == PartKind::Apparatus { context.kind } else { line.kind };
            self.flush(Context { kind, ..context });
        }
    }

    /// Drops a footnote's marker, and keeps an exponent from joining the number before it.
    fn shifted(&mut self, node: NodeRef, shift: Shift, context: Context) {
        let is_link = context.in_link || node.descendants_it().take(8).any(|node| node.has_name("a"));
        let text = node.text();
        if text.trim().len() > 24 {
            self.children(node, context);
        } else if shift == Shift::Raised && (is_link || text.trim().starts_with('[')) {
            if self.keep_links {
                self.children(node, context);
            }
        } else {
            self.text(&shifted_after(&self.run.text, &text, shift), context);
        }
    }

    fn text(&mut self, text: &str, context: Context) {
        let words = text.trim_start();
        if !words.is_empty() {
            self.settle_breaks(words, context);
            if self.run.opening.is_empty() {
                self.run.opening.push_str(&words[..words.floor_char_boundary(OPENING_BYTES)]);
            }
            self.run.has_regular_weight |= !context.in_bold;
            self.run.text += &std::mem::take(&mut self.prefix);
        }
        let start = self.run.text.len();
        if context.kind == PartKind::Code && !context.one_line {
            self.run.text.push_str(text);
        } else {
            push_squeezed(&mut self.run.text, text);
        }
        if context.in_link {
            self.run.linked += width(&self.run.text[start..]);
        }
    }

    /// A `<br>` ends the block, unless it only wraps a sentence or a heading.
    fn settle_breaks(&mut self, next_words: &str, context: Context) {
        let breaks = std::mem::take(&mut self.run.breaks);
        if breaks == 0 {
            return;
        }
        let runs_on = next_words.starts_with(char::is_lowercase) || self.run.text.trim_end().ends_with(',');
        if context.one_line || context.kind == PartKind::Heading || (breaks == 1 && runs_on) {
            let joins_figures = context.one_line
                && self.ends_with_digit()
                && next_words.starts_with(|c: char| c.is_ascii_digit());
            push_squeezed(&mut self.run.text, if joins_figures { "; " } else { " " });
        } else {
            self.flush(context);
        }
    }

    fn ends_with_digit(&self) -> bool {
        self.run.text.trim_end().ends_with(|c: char| c.is_ascii_digit())
    }

    fn flush(&mut self, context: Context) {
        let Run { mut text, opening, linked, has_regular_weight, .. } = std::mem::take(&mut self.run);
        text.truncate(text.trim_end().len());
        if text.is_empty() {
            return;
        }
        let width = width(&text);
        let kind = match context.kind {
            PartKind::Paragraph if !has_regular_weight && width <= 80 && !ends_in_punctuation(&text) => {
                PartKind::Heading
            }
            PartKind::Note if references::names_a_work(&text) => PartKind::Apparatus,
            // An unclosed or misused heading.
            PartKind::Heading if width > 250 => PartKind::Paragraph,
            kind => kind,
        };
        let rank = self
            .rank
            .take()
            .filter(|_| kind == context.kind && matches!(kind, PartKind::Heading | PartKind::Item));
        self.page.blocks.push(Block {
            kind,
            rank,
            text,
            opening,
            width,
            linked: linked.min(width),
            is_h1: context.in_h1,
            is_quoted: context.in_quotation,
            region: context.region,
        });
    }
}
