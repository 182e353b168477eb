//! Turns the tree of a page into a list of text blocks, and the regions that contain them.

use std::ops::Range;

use dom_query::{NodeData, NodeRef};

use super::labels::{self, Label};
use super::table;
use crate::domain::PartKind;
use crate::read::typography::{ends_in_punctuation, push_squeezed, squeeze, superscript, width};

/// Deeper elements are read as bare text, which bounds the recursion.
const MAX_DEPTH: usize = 200;
const OPENING_BYTES: usize = 32;

#[derive(Default)]
pub(super) struct Page {
    pub blocks: Vec<Block>,
    /// In document order, so a parent comes before its children. The first is the whole page.
    pub regions: Vec<Region>,
}

pub(super) struct Block {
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
    /// For each open list, the number of its next item, if it is numbered.
    lists: Vec<Option<u32>>,
}

const TOP: Context = Context {
    kind: PartKind::Paragraph,
    region: 0,
    depth: 0,
    in_link: false,
    in_bold: false,
    in_h1: false,
    one_line: false,
};

pub(super) fn flatten(root: NodeRef) -> Page {
    let mut flattener = Flattener::default();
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
                node.descendants_it().for_each(|node| self.text_node(node, context));
            }
        }
    }

    fn text_node(&mut self, node: NodeRef, context: Context) {
        node.query(|node| {
            if let NodeData::Text { contents } = &node.data {
                self.text(contents, context);
            }
        });
    }

    fn element(&mut self, node: NodeRef, mut context: Context) {
        let Some(element) = node.element_ref() else {
            return;
        };
        let tag = &*element.name.local;
        if tag == "math" {
            return self.text(&formula(node), context);
        }
        if labels::is_never_text(&element) {
            return;
        }
        match tag {
            "br" if context.kind == PartKind::Code && !context.one_line => self.run.text.push('\n'),
            "br" => self.run.breaks += 1,
            "sup" => self.raised(node, context),
            _ if labels::is_block(tag) && !context.one_line => {
                self.block(node, tag, labels::label(&element), context);
            }
            _ if labels::is_block(tag) => {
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
            "li" => PartKind::Item,
            "dt" => PartKind::Term,
            "dd" => PartKind::Paragraph,
            "pre" => PartKind::Code,
            _ => outer.kind,
        };
        let context = Context { kind, region, in_h1: outer.in_h1 || tag == "h1", ..outer };
        self.note_rank(node, tag);
        match (tag == "table").then(|| table::data_rows(node)).flatten() {
            Some(rows) => self.table(node, &rows, context),
            None => self.children(node, context),
        }
        self.flush(context);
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
                self.lists.push(Some(node.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1)))
            }
            "ul" => self.lists.push(None),
            "li" => {
                self.rank = None;
                if let Some(Some(next)) = self.lists.last_mut() {
                    self.rank = Some(*next);
                    *next = next.saturating_add(1);
                }
            }
            _ => {}
        }
    }

    fn table(&mut self, node: NodeRef, rows: &[table::Row], context: Context) {
        for caption in node.children_it(false).filter(|child| child.has_name("caption")) {
            self.element(caption, context);
        }
        let mut grid = table::Grid::default();
        for row in rows {
            for &cell in &row.cells {
                self.children(cell, Context { one_line: true, ..context });
                grid.add(cell, std::mem::take(&mut self.run.text).trim_end());
            }
            self.run.text = grid.finish_row();
            let kind = if row.is_head { PartKind::TableHead } else { PartKind::TableRow };
            let kind = if context.kind == PartKind::Apparatus { context.kind } else { kind };
            self.flush(Context { kind, ..context });
        }
    }

    /// Drops a footnote's marker, and keeps an exponent from joining the number before it.
    fn raised(&mut self, node: NodeRef, context: Context) {
        let is_link = context.in_link || node.descendants_it().take(8).any(|node| node.has_name("a"));
        let text = node.text();
        let text = text.trim();
        if text.len() <= 24 && (is_link || text.starts_with('[')) {
            return;
        }
        match superscript(text) {
            Some(raised) => self.text(&raised, context),
            None => self.children(node, context),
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
            push_squeezed(&mut self.run.text, " ");
        } else {
            self.flush(context);
        }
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
            region: context.region,
        });
    }
}

/// MathML as its author typed it, if that was kept; its bare symbols otherwise.
fn formula(math: NodeRef) -> String {
    let typed = math
        .attr("alttext")
        .or_else(|| math.descendants_it().find(|node| node.has_name("annotation")).map(|node| node.text()));
    let typed = squeeze(&typed.unwrap_or_else(|| math.text()));
    let bare = typed.strip_prefix("{\\displaystyle ").and_then(|inner| inner.strip_suffix('}'));
    bare.unwrap_or(&typed).to_owned()
}
