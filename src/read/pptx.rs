//! PowerPoint presentations: each slide's title, its other shapes, and the speaker's notes.

use roxmltree::Node;

use super::archive::{Archive, attribute, child, children, elements, number, xml};
use super::builder::Builder;
use super::counters::{Counters, Numerals};
use super::office::{self, Relationships, equation};
use super::place::Place;
use super::runs::{Runs, Shift};
use super::symbols::{self, Font};
use super::tables::{Row, append_line};
use super::{Hint, ReadError, marks, slides};
use crate::domain::{Document, Format, PartKind};

/// The entry that makes an archive a presentation.
pub(super) const PRESENTATION: &str = "ppt/presentation.xml";

pub(super) fn read(archive: &mut Archive, _: &Hint) -> Result<Document, ReadError> {
    let presentation = archive.text(PRESENTATION)?;
    let relationships = Relationships::of(archive, PRESENTATION);
    let mut builder = Builder::new(Format::Pptx);
    // The slides' files keep their names when the slides are put in another order.
    let presentation = xml(&presentation)?;
    let order = elements(presentation.root(), "sldIdLst").take(1).flat_map(|list| children(list, "sldId"));
    for (slide, id) in (1..).zip(order) {
        let entry = relationships.target(id, "id").unwrap_or_default();
        match append_slide(archive, entry, slide, &mut builder) {
            Err(ReadError::Damaged(_)) => builder.unread.add("damaged slides", slide.to_string()),
            other => other?,
        }
    }
    let mut document = builder.finish();
    office::fill_properties(archive, &mut document);
    document.title.take_if(|title| slides::is_stand_in(title));
    Ok(document)
}

fn append_slide(
    archive: &mut Archive,
    entry: &str,
    slide: u32,
    builder: &mut Builder,
) -> Result<(), ReadError> {
    let text = archive.text(entry)?;
    let tree = xml(&text)?;
    if matches!(tree.root_element().attribute("show"), Some("0" | "false")) {
        slides::skip_hidden(builder, slide);
        return Ok(());
    }
    let relationships = Relationships::of(archive, entry);
    let title = elements(tree.root(), "sp").find(|shape| matches!(role(*shape), Some("title" | "ctrTitle")));
    slides::open(builder, slide, &title.map(one_line).unwrap_or_default());
    Shapes { archive, relationships: &relationships, builder, title }.append(tree.root());
    if let Some(entry) = relationships.of_kind("notesSlide") {
        let notes = archive.text(entry)?;
        slides::open_notes(builder, slide);
        for shape in
            elements(xml(&notes)?.root(), "sp").filter(|shape| matches!(role(*shape), Some("body") | None))
        {
            append_paragraphs(shape, PartKind::Paragraph, builder);
        }
    }
    Ok(())
}

/// The shape's placeholder type, such as `title` or `body`. `None` for a shape that the slide's layout does not
/// provide.
fn role<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    Some(elements(shape, "ph").next()?.attribute("type").unwrap_or("body"))
}

/// Where the shape lies on its slide. `None` if it holds neither text nor a graphic.
fn area(shape: Node) -> Option<slides::Area> {
    shape.descendants().find(|node| matches!(node.tag_name().name(), "t" | "graphic"))?;
    let placement = elements(shape, "xfrm").next()?;
    let length = |element, name| child(placement, element)?.attribute(name)?.parse::<f64>().ok();
    let (x, y) = (length("off", "x")?, length("off", "y")?);
    Some([x..x + length("ext", "cx")?, y..y + length("ext", "cy")?])
}

struct Shapes<'a, 'bytes, 'input> {
    archive: &'a mut Archive<'bytes>,
    relationships: &'a Relationships,
    builder: &'a mut Builder,
    title: Option<Node<'a, 'input>>,
}

impl Shapes<'_, '_, '_> {
    fn append(&mut self, parent: Node) {
        let mut nodes: Vec<Node> = parent.children().filter(Node::is_element).collect();
        if matches!(parent.tag_name().name(), "spTree" | "grpSp") {
            nodes = slides::in_reading_order(
                nodes,
                |shape| if role(*shape).is_none() { area(*shape) } else { None },
            );
        }
        for node in nodes {
            match node.tag_name().name() {
                "sp" if self.title.is_some_and(|title| title.id() == node.id()) => {}
                "sp" => match role(node) {
                    Some("sldNum" | "dt" | "ftr") => {
                        append_paragraphs(node, PartKind::Apparatus, self.builder)
                    }
                    Some("body" | "obj") => append_paragraphs(node, PartKind::Item, self.builder),
                    _ => append_paragraphs(node, PartKind::Paragraph, self.builder),
                },
                "tbl" => self.builder.push_table(table(node)),
                "graphicFrame"
                    if office::append_graphic(node, self.relationships, self.archive, self.builder) => {}
                "oleObj" => self.builder.push(PartKind::Apparatus, marks::OBJECT, Place::default()),
                "pic" if office::is_large(node) => {
                    self.builder.push(PartKind::Apparatus, marks::PICTURE, Place::default())
                }
                "Fallback" => {}
                _ => self.append(node),
            }
        }
    }
}

fn append_paragraphs(shape: Node, kind: PartKind, builder: &mut Builder) {
    let mut counters = Counters::default();
    for paragraph in elements(shape, "p") {
        let text = text_of(paragraph);
        let properties = child(paragraph, "pPr");
        let depth = properties.and_then(|properties| number(properties, "lvl")).unwrap_or(0);
        match properties.and_then(|properties| child(properties, "buAutoNum")) {
            _ if text.is_empty() => {}
            Some(scheme) => {
                let start = number(scheme, "startAt").unwrap_or(1) as u32;
                let own = counters.advance(depth, |_| start).pop().unwrap_or(start);
                builder.push(PartKind::Item, &format!("{} {text}", label(scheme, own)), Place::default());
            }
            None => {
                counters.restart(depth);
                builder.push(kind, &text, Place::default());
            }
        }
    }
}

/// The scheme has a name such as `alphaLcParenR`.
fn label(scheme: Node, number: u32) -> String {
    let name = attribute(scheme, "type").unwrap_or_default();
    let numerals = match name.get(..7) {
        Some("alphaLc") => Numerals::Letters,
        Some("alphaUc") => Numerals::Capitals,
        Some("romanLc") => Numerals::SmallRoman,
        Some("romanUc") => Numerals::Roman,
        _ => Numerals::Digits,
    };
    numerals.write(number) + if name.contains("Paren") { ")" } else { "." }
}

fn table(table: Node) -> Vec<Row> {
    let is_set = |node: Node, name| matches!(node.attribute(name), Some("1" | "true"));
    let mut rows: Vec<Row> = Vec::new();
    for node in children(table, "tr") {
        let is_head = rows.is_empty() && child(table, "tblPr").is_some_and(|style| is_set(style, "firstRow"));
        let mut row = Row { is_head, ..Row::default() };
        for cell in children(node, "tc").filter(|cell| !is_set(*cell, "hMerge")) {
            let columns = number(cell, "gridSpan").unwrap_or(1);
            if is_set(cell, "vMerge") {
                row.add_from_above(rows.last(), columns)
            } else {
                row.add(one_line(cell), columns)
            }
        }
        // Every new table has its first row styled as a head, whatever is then typed into it.
        row.is_head &= !row.has_figures();
        rows.push(row);
    }
    rows
}

fn one_line(shape: Node) -> String {
    let mut text = String::new();
    for line in elements(shape, "p") {
        append_line(&mut text, &text_of(line));
    }
    text
}

pub(super) fn text_of(paragraph: Node) -> String {
    let mut runs = Runs::default();
    for node in paragraph.children() {
        match node.tag_name().name() {
            "r" | "fld" => append_run(node, &mut runs),
            "br" => runs.push_gap(),
            _ => {
                for math in elements(node, "oMath") {
                    runs.push_equation(&equation::text(math));
                }
            }
        }
    }
    runs.take()
}

fn append_run(run: Node, runs: &mut Runs) {
    let properties = child(run, "rPr");
    let stated = |name| properties?.attribute(name);
    if stated("strike").is_some_and(|strike| strike != "noStrike") {
        return;
    }
    let shift = match stated("baseline").unwrap_or("0") {
        "0" | "0%" => Shift::None,
        lowered if lowered.starts_with('-') => Shift::Lowered,
        _ => Shift::Raised,
    };
    let font = |script| {
        Font::named(properties.and_then(|own| child(own, script)?.attribute("typeface")).unwrap_or_default())
    };
    let (usual, for_symbols) = (font("latin"), font("sym"));
    let spell = |c| {
        if symbols::is_private(c) && usual == Font::Ordinary {
            for_symbols.character(c)
        } else {
            usual.character(c)
        }
    };
    let text = child(run, "t").and_then(|text| text.text()).unwrap_or_default();
    runs.push(&text.chars().map(spell).collect::<String>(), shift);
}
