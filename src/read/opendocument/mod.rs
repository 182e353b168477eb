//! OpenDocument text and presentations. Spreadsheets are in `workbook`.

mod inline;
mod lists;
pub(super) mod styles;

use std::collections::HashMap;

use inline::Inline;
use lists::Lists;
use roxmltree::Node;
use styles::Styles;

use super::archive::{Archive, attribute, child, children, element_text, elements, number, xml};
use super::builder::{Builder, opening_heading};
use super::place::Place;
use super::tables::Row;
use super::typography::may_be_heading;
use super::{Hint, ReadError, metadata, slides};
use crate::domain::{Document, Format, PartKind};

pub(super) const CONTENT: &str = "content.xml";
/// A cell may say that it is repeated to the edge of the table.
const MAX_REPEATS: usize = 100;

/// Whether the archive is an OpenDocument file of this kind, such as `text`.
pub(super) fn is_kind(archive: &mut Archive, kind: &str) -> bool {
    archive.text("mimetype").is_ok_and(|media_type| media_type.contains(&format!("opendocument.{kind}")))
}

pub(super) fn check_unprotected(archive: &mut Archive) -> Result<(), ReadError> {
    let manifest = archive.text("META-INF/manifest.xml").unwrap_or_default();
    if manifest.contains("encryption-data") { Err(ReadError::PasswordProtected) } else { Ok(()) }
}

pub(super) fn read(archive: &mut Archive, hint: &Hint, format: Format) -> Result<Document, ReadError> {
    check_unprotected(archive)?;
    let content = archive.text(CONTENT)?;
    let shared = archive.text("styles.xml").unwrap_or_default();
    let content = xml(&content)?;
    let shared = xml(&shared).ok();
    let roots: Vec<Node> = shared.iter().chain([&content]).map(|tree| tree.root()).collect();
    let styles = Styles::read(&roots);
    let objects = objects(archive, content.root());
    let mut reader = Reader {
        builder: Builder::new(format),
        inline: Inline { styles: &styles, objects: &objects, keep_links: hint.keep_links },
        lists: Lists::read(&roots),
        label: None,
    };
    for body in elements(content.root(), "body") {
        match child(body, "presentation") {
            Some(presentation) => reader.slides(presentation),
            None => reader.blocks(body, PartKind::Paragraph),
        }
    }
    let mut document = reader.builder.finish();
    fill_properties(archive, &mut document);
    metadata::fill_from_front(&mut document);
    Ok(document)
}

pub(super) fn fill_properties(archive: &mut Archive, document: &mut Document) {
    let text = archive.text("meta.xml").unwrap_or_default();
    if let Ok(properties) = xml(&text) {
        document.title = element_text(properties.root(), "title");
        document.author = element_text(properties.root(), "initial-creator");
    }
    let heading = opening_heading(document).filter(|heading| !slides::is_stand_in(heading));
    document.title = document.title.take().or(heading);
}

/// The XML of each equation and chart, by the name under which the text refers to it.
fn objects(archive: &mut Archive, content: Node) -> HashMap<String, String> {
    let mut objects = HashMap::new();
    for name in elements(content, "object").filter_map(|object| attribute(object, "href")) {
        let entry = format!("{}/{CONTENT}", name.trim_start_matches("./").trim_end_matches('/'));
        objects.extend(archive.text(&entry).map(|text| (name.to_owned(), text)));
    }
    objects
}

struct Reader<'a> {
    builder: Builder,
    inline: Inline<'a>,
    lists: Lists,
    /// The number of the list item whose first paragraph comes next.
    label: Option<String>,
}

impl Reader<'_> {
    fn slides(&mut self, presentation: Node) {
        for (slide, page) in (1..).zip(children(presentation, "page")) {
            if self.inline.styles.is(page, "visibility", "hidden") {
                slides::skip_hidden(&mut self.builder, slide);
                continue;
            }
            let title = children(page, "frame").find(|frame| attribute(*frame, "class") == Some("title"));
            let words =
                title.map(|title| self.inline.read_all(title, &mut Vec::new()).text).unwrap_or_default();
            slides::open(&mut self.builder, slide, &words);
            for shape in page.children().filter(|shape| Some(*shape) != title) {
                if shape.tag_name().name() == "notes" {
                    slides::open_notes(&mut self.builder, slide);
                }
                self.block(shape, PartKind::Paragraph);
            }
        }
    }

    fn blocks(&mut self, parent: Node, kind: PartKind) {
        for node in parent.children() {
            self.block(node, kind);
        }
    }

    fn block(&mut self, node: Node, kind: PartKind) {
        match node.tag_name().name() {
            "p" | "h" => self.paragraph(node, kind),
            "list" => {
                self.lists.open(node);
                self.blocks(node, PartKind::Item);
                self.lists.close();
            }
            "list-item" => {
                // An item that holds only a deeper list shows no number of its own.
                if node.first_element_child().is_some_and(|first| first.tag_name().name() != "list") {
                    self.label = self.lists.next_label(node);
                }
                self.blocks(node, kind);
            }
            "table" => self.table(node),
            "frame" => self.frame(node, kind),
            "table-of-content" | "bibliography" | "alphabetical-index" => {
                self.blocks(node, PartKind::Apparatus)
            }
            "tracked-changes" | "annotation" | "note" | "forms" => {}
            "section" if attribute(node, "display") == Some("none") => {}
            _ => self.blocks(node, kind),
        }
    }

    fn frame(&mut self, frame: Node, kind: PartKind) {
        let object =
            child(frame, "object").and_then(|object| self.inline.objects.get(attribute(object, "href")?));
        let chart = object
            .and_then(|object| xml(object).ok())
            .filter(|tree| elements(tree.root(), "chart").next().is_some());
        let is_on_its_own = !frame.ancestors().any(|above| matches!(above.tag_name().name(), "p" | "h"));
        if let Some(chart) = chart {
            // Its title, and the table of the values that it draws.
            self.blocks(chart.root(), PartKind::Paragraph);
        } else if matches!(attribute(frame, "class"), Some("page-number" | "footer" | "header" | "date-time"))
        {
            self.blocks(frame, PartKind::Apparatus);
        } else if is_on_its_own && let Some(text) = self.inline.of_frame(frame) {
            self.builder.push(kind, &text, Place::default());
        } else {
            self.blocks(frame, kind);
        }
    }

    fn paragraph(&mut self, node: Node, kind: PartKind) {
        let mut notes = Vec::new();
        let paragraph = self.inline.read(node, &mut notes);
        let is_heading = node.tag_name().name() == "h";
        let level = is_heading.then(|| number(node, "outline-level").unwrap_or(1));
        let label = match level {
            Some(level) if kind != PartKind::Item => self.lists.heading_label(node, level),
            _ => self.label.take(),
        };
        let text = match label {
            Some(label) if !paragraph.text.is_empty() => format!("{label} {}", paragraph.text),
            _ => paragraph.text,
        };
        let styled_as = |name| self.inline.styles.is_based_on(node, name);
        let kind = match kind {
            PartKind::Apparatus => kind,
            _ if is_heading || styled_as("Title") => PartKind::Heading,
            _ if styled_as("Preformatted_20_Text") => PartKind::Code,
            PartKind::Paragraph if paragraph.is_bold && may_be_heading(&text) && !is_on_slide(node) => {
                PartKind::Heading
            }
            _ => kind,
        };
        self.builder.push_ranked(kind, level.map(|level| level as u32), &text, Place::default());
        self.append_notes(notes);
        // Text boxes and charts hang from the paragraph that they are anchored to.
        self.blocks(node, PartKind::Paragraph);
    }

    fn append_notes(&mut self, notes: Vec<String>) {
        for note in notes {
            self.builder.push(PartKind::Note, &note, Place::default());
        }
    }

    fn table(&mut self, table: Node) {
        let is_own =
            |row: &Node| row.ancestors().find(|above| above.tag_name().name() == "table") == Some(table);
        let nodes: Vec<Node> = elements(table, "table-row").filter(is_own).collect();
        if nodes.iter().all(|row| row.children().filter(Node::is_element).count() < 2) {
            return self.blocks(table, PartKind::Paragraph);
        }
        let mut rows = Vec::<Row>::new();
        let mut notes = Vec::new();
        for node in nodes {
            let mut row = Row::default();
            let mut is_bold = rows.is_empty();
            let mut column = 0;
            for cell in node.children().filter(Node::is_element) {
                let content = self.inline.read_all(cell, &mut notes);
                is_bold &= content.is_bold;
                for _ in 0..number(cell, "number-columns-repeated").unwrap_or(1).min(MAX_REPEATS) {
                    if cell.tag_name().name() == "table-cell" {
                        row.add(content.text.clone(), number(cell, "number-columns-spanned").unwrap_or(1));
                    } else if column >= row.cells.len() {
                        // It is covered, and not by the cell to its left.
                        row.add_from_above(rows.last(), 1);
                    }
                    column += 1;
                }
            }
            row.is_head =
                is_bold || node.parent().is_some_and(|group| group.tag_name().name() == "table-header-rows");
            rows.push(row);
        }
        self.builder.push_table(rows);
        self.append_notes(notes);
    }
}

fn is_on_slide(node: Node) -> bool {
    node.ancestors().any(|above| above.tag_name().name() == "page")
}
