//! Web pages. A page is flattened into blocks of text, and the blocks of its main text are chosen.

mod embedded;
mod flatten;
mod frame;
mod labels;
mod mathml;
mod meta;
mod outgoing;
mod presentation;
mod select;
mod site;
mod table;

use std::borrow::Cow;

use dom_query::NodeRef;
pub(super) use flatten::Block;
use flatten::{flatten, flatten_with_links};
pub use frame::PageFrame;

use super::builder::Builder;
use super::place::{LineCounter, Place};
use super::{Hint, ReadError, metadata};
use crate::domain::{Document, Format, PartKind};

const VOID_ELEMENTS: [&str; 8] = ["br", "hr", "img", "meta", "link", "input", "col", "wbr"];

/// The parser's time grows with the square of the depth.
const MAX_NESTING: usize = 10_000;

const BLOCKS: [&str; 6] = ["div", "section", "blockquote", "ul", "ol", "table"];
/// Left open, these end with their paragraph, cell or item.
const INLINE: [&str; 6] = ["span", "font", "b", "i", "em", "strong"];

/// Refuses a page that is nested too deeply, by a rough count of its tags before parsing. The parser's deadline stops
/// any that this misses.
pub(super) fn check_nesting(source: &str) -> Result<(), ReadError> {
    let (mut blocks, mut inline) = (0_usize, 0_usize);
    for tag in source.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
        if tag.ends_with('/') {
            continue;
        }
        // In a script, an end tag is written `<\/div>`.
        let rest = tag.trim_start_matches(['\\', '/']);
        let name = rest.split_ascii_whitespace().next().unwrap_or_default();
        let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let after = |depth: usize| if rest.len() < tag.len() { depth.saturating_sub(1) } else { depth + 1 };
        if is(&BLOCKS) {
            blocks = after(blocks);
        } else if is(&INLINE) {
            inline = after(inline);
        } else if is(&["p", "td", "th", "li", "dd"]) {
            inline = 0;
        }
        if blocks + inline > MAX_NESTING {
            return Err(ReadError::TooDeep(MAX_NESTING));
        }
    }
    Ok(())
}

pub(super) fn read_as_asked(source: &str, hint: &Hint) -> Document {
    if hint.keep_links {
        read_with_links(source)
    } else if hint.whole {
        read_whole(source)
    } else {
        let address = hint.name.as_deref().and_then(|name| url::Url::parse(name).ok());
        read_at(source, address.filter(|address| address.has_host()))
    }
}

#[cfg(test)]
fn read(source: &str) -> Document {
    read_at(source, None)
}

/// Reads the main text. If the page came from the web, `address` is given, and the links in its prose are resolved
/// against it.
fn read_at(source: &str, address: Option<url::Url>) -> Document {
    let is_xhtml = source.trim_start().starts_with("<?xml");
    let dom = parse(source, is_xhtml);
    let page = flatten(dom.root());
    let mut builder = Builder::new(Format::Html);
    let mut locator = Locator::new(source);
    let shown = select::main_text(&page);
    match embedded::article(dom.root(), shown.iter().map(|block| block.width).sum()) {
        Some(article) => append_whole(&article, Place::default(), &mut builder),
        None => {
            for block in shown {
                builder.push_ranked(block.kind, block.rank, &block.text, locator.place_of(block));
            }
        }
    }
    let mut document = builder.finish();
    meta::fill(&mut document, dom.root(), &page);
    metadata::fill_from_front(&mut document);
    document.site = site::site_of(dom.root());
    if let Some(address) = address {
        document.links = outgoing::links(dom.root(), &address, &document.text);
    }
    document
}

/// A report that is to be audited: every block, with its links.
pub(super) fn read_with_links(source: &str) -> Document {
    let mut builder = Builder::new(Format::Html);
    for block in flatten_with_links(parse(source, false).root()).blocks {
        builder.push_ranked(block.kind, block.rank, &block.text, Place::default());
    }
    builder.finish()
}

/// Reads every block of the page. Each piece of JSON-LD and each booking link follows as a part of kind `Code`.
fn read_whole(source: &str) -> Document {
    let dom = parse(source, false);
    let mut builder = Builder::new(Format::Html);
    let page = flatten(dom.root());
    for block in &page.blocks {
        builder.push(block.kind, &block.text, Place::default());
    }
    for node in dom.root().descendants_it() {
        if node.has_name("script") && attribute(node, "type") == "application/ld+json" {
            builder.push(PartKind::Code, &super::typography::squeeze(&node.text()), Place::default());
        } else if node.has_name("a") && is_booking_link(&attribute(node, "href")) {
            builder.push(PartKind::Code, &attribute(node, "href"), Place::default());
        }
    }
    let mut document = builder.finish();
    meta::fill(&mut document, dom.root(), &page);
    document
}

fn is_booking_link(address: &str) -> bool {
    let address = address.to_lowercase().replace("facebook", "");
    ["reserv", "book", "resy.com", "opentable."].iter().any(|word| address.contains(word))
}

/// Appends all the text of HTML that has no boilerplate to remove, such as a book's chapter.
pub(super) fn append_whole(source: &str, place: Place, builder: &mut Builder) {
    for block in blocks(source) {
        builder.push_ranked(block.kind, block.rank, &block.text, place);
    }
}

pub(super) fn blocks(source: &str) -> Vec<Block> {
    flatten(parse(source, true).root()).blocks
}

/// An HTML fragment, such as a search snippet or an abstract, as one line of plain text.
pub fn strip_markup(fragment: &str) -> String {
    if !fragment.contains(['<', '&']) {
        return super::typography::squeeze(fragment);
    }
    // An abstract's <title> would otherwise be taken for the page's, and its <jats:p> for inline.
    let fragment = fragment.replace("jats:", "").replace("<title>", "<p>").replace("</title>", "</p>");
    flatten::text_of(parse(&fragment, false).root())
}

fn parse(source: &str, is_xhtml: bool) -> dom_query::Document {
    let source = if is_xhtml { Cow::Owned(close_empty_elements(source)) } else { Cow::Borrowed(source) };
    dom_query::Document::from(&*source)
}

/// To an HTML parser, XHTML's `<title/>` or `<a id="x"/>` opens an element that never ends.
fn close_empty_elements(source: &str) -> String {
    let mut closed = String::with_capacity(source.len());
    for piece in source.split_inclusive("/>") {
        let name = piece
            .strip_suffix("/>")
            .and_then(|open| open.rsplit_once('<'))
            .filter(|(_, tag)| !tag.contains('>'))
            .and_then(|(_, tag)| tag.split_whitespace().next())
            .filter(|name| !VOID_ELEMENTS.contains(name));
        match name {
            Some(name) => closed.extend([&piece[..piece.len() - 2], "></", name, ">"]),
            None => closed.push_str(piece),
        }
    }
    closed
}

/// The value of an attribute, or an empty string.
fn attribute(node: NodeRef, name: &str) -> String {
    node.attr(name).map(|value| value.trim().to_owned()).unwrap_or_default()
}

/// Finds blocks in the source by their first words, since the parser keeps no positions.
struct Locator<'a> {
    source: &'a str,
    cursor: usize,
    lines: LineCounter<'a>,
    /// Each miss scans the rest of the source, so only a fixed number are allowed.
    misses_left: usize,
}

impl<'a> Locator<'a> {
    fn new(source: &'a str) -> Self {
        let cursor = source.find("</head>").or_else(|| source.find("</title>")).unwrap_or(0);
        Self { source, cursor, lines: LineCounter::new(source), misses_left: 32 }
    }

    fn place_of(&mut self, block: &Block) -> Place {
        // Stop before anything that the source may spell as an entity.
        let is_literal = |c: char| c.is_alphanumeric() || " .,:_-(".contains(c);
        let opening = block.opening.split(|c| !is_literal(c)).next().unwrap_or_default().trim_end();
        let mut length = 0;
        if !opening.is_empty() && self.misses_left > 0 {
            let rest = &self.source[self.cursor..];
            let mut matches = rest.match_indices(opening).map(|(offset, _)| offset);
            match matches.find(|&offset| rest[..offset].trim_end().ends_with(['>', ';'])) {
                Some(offset) => {
                    self.cursor += offset;
                    // Rows repeat spanning cells, so they can be longer than their source.
                    length = if block.kind == PartKind::TableRow {
                        opening.len()
                    } else {
                        block.text.chars().count()
                    };
                }
                None => self.misses_left -= 1,
            }
        }
        let line = self.lines.line_at(self.cursor);
        self.cursor = self.source.floor_char_boundary(self.cursor + length);
        Place::line(line)
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{PAGE, parts};
    use super::*;
    use crate::domain::PartKind::*;

    #[test]
    fn a_synthetic_manual_page_comes_out_whole_and_without_its_frame() {
        let document = read(PAGE);
        let expected = [
            (Heading, "Tolls"),
            (Paragraph, "The toll is set with toll_rate, which the operator may change at any time."),
            (Term, "toll_rate (integer)"),
            (Paragraph, "At most 10⁶ cents."),
            (Item, "Buses are free."),
            (TableHead, "Kind | Time | Toll"),
            (TableRow, "Car | Day | 2"),
            (TableRow, "Car | Night | 1"),
            (Code, "set toll_rate\n  to 2"),
            (Paragraph, "A change takes effect at midnight, and is announced a week ahead."),
        ];
        assert_eq!(parts(&document), expected);
        let lines: Vec<_> = document.parts.iter().flat_map(|part| part.line).collect();
        assert_eq!(lines, [4, 5, 7, 8, 9, 10, 11, 12, 13, 15]);
        assert_eq!(document.title.as_deref(), Some("Tolls"));
        assert_eq!(document.published, None, "a copyright line is not a date");
    }

    #[test]
    fn what_is_shown_is_what_is_read() {
        let cases = [
            (
                "<style>.was{text-decoration:line-through}</style><p>It is <b class=was>6</b> <s>5</s> 4.",
                "It is 4.",
            ),
            (
                "<p>It is 10<span style='vertical-align: super'>2.5</span> <font face=Symbol>m</font>m.",
                "It is 10^2.5 μm.",
            ),
            ("<p>Of 1<math><mfrac><mn>2</mn><mn>3</mn></mfrac></math>.", "Of 1 2/3."),
            (
                "<p>It is long, and it is old as well.</p><div class=sidebar><div class=titlepage>Tip</div><p>Go.</div>",
                "It is long, and it is old as well.\n\nTip\n\nGo.",
            ),
            ("<ol type=a start=2><li>Buses</ol>", "b. Buses"),
            (
                "<button role=tab aria-controls=n>Night</button><div id=n hidden><p>It is 1 euro.</p></div>",
                "Night\n\nIt is 1 euro.",
            ),
            ("<p>It is free.<p role=doc-footnote>But not for vans.", "It is free.\n\nBut not for vans."),
            (
                "<table><tr><th>Spans<td><table><tr><td>Main<td>410<tr><td>Side<td>90</table><tr><th>Owner<td>Varde</table>",
                "Spans | Main 410; Side 90\nOwner | Varde",
            ),
        ];
        for (page, expected) in cases {
            assert_eq!(read(page).text, expected);
        }
    }

    #[test]
    fn fragments_lose_tags_and_entities() {
        assert_eq!(strip_markup("A <b>bridge</b>, R&amp;D &lt; 5"), "A bridge, R&D < 5");
        let abstract_ = "<jats:title>Aim</jats:title><jats:p>Test p < 0.05.</jats:p>";
        assert_eq!(strip_markup(abstract_), "Aim Test p < 0.05.");
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let page = format!("<p>{}It is deep.", "<span>".repeat(20_000));
        assert_eq!(read(&page).text, "It is deep.");
    }

    #[test]
    fn only_a_page_that_is_really_deep_is_refused() {
        let is_refused = |piece: &str| check_nesting(&piece.repeat(12_000)).is_err();
        assert!(is_refused("<div class=a>") && is_refused("<SPAN>"));
        for shallow in
            ["<span id='a'/>", "<span\n>x</span\n>", "<td><b>x</td>", "<p><font size=2>x", "<div>x<\\/div>"]
        {
            assert!(!is_refused(shallow), "{shallow}");
        }
    }
}
