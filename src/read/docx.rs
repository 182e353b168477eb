//! Word documents, as they read with tracked changes accepted.

use std::collections::HashMap;

use roxmltree::Node;

use super::archive::{Archive, element_text, elements, xml};
use super::builder::{Builder, Place, join_cells, opening_heading};
use super::typography::{ends_in_punctuation, squeeze, superscript};
use super::{ReadError, metadata};
use crate::domain::{Document, Format, PartKind};

const MAX_COLUMN_SPAN: usize = 64;

/// The entry that holds the text, if the archive is a Word document.
pub(super) fn body_name(archive: &Archive) -> Option<&'static str> {
    ["word/document.xml", "word/document2.xml"].into_iter().find(|name| archive.has(name))
}

pub(super) fn read(archive: &mut Archive, body_name: &str) -> Result<Document, ReadError> {
    let body = archive.text(body_name)?;
    // The text is worth having even if the optional entries are missing or broken.
    let [styles, footnotes, endnotes, properties] =
        ["word/styles.xml", "word/footnotes.xml", "word/endnotes.xml", "docProps/core.xml"]
            .map(|name| archive.text(name).unwrap_or_default());
    let mut reader = Reader { builder: Builder::new(Format::Docx), styles: style_kinds(&styles) };
    reader.blocks(xml(&body)?.root());
    for notes in [&footnotes, &endnotes].into_iter().flat_map(|notes| xml(notes)) {
        for note in elements(notes.root(), "p") {
            reader.builder.push(PartKind::Note, &text_of(note), Place::default());
        }
    }
    let mut document = reader.builder.finish();
    if let Ok(properties) = xml(&properties) {
        // The creation date is not read: it is often that of the template.
        document.title = element_text(properties.root(), "title");
        document.author = element_text(properties.root(), "creator");
    }
    document.title = document.title.take().or_else(|| opening_heading(&document));
    metadata::fill_from_front(&mut document);
    Ok(document)
}

struct Reader {
    builder: Builder,
    styles: HashMap<String, PartKind>,
}

impl Reader {
    fn blocks(&mut self, parent: Node) {
        for node in parent.children().filter(|node| !is_left_out(*node)) {
            match node.tag_name().name() {
                "p" => {
                    let text = text_of(node);
                    let kind = self.kind_of(node, &text);
                    let level = if kind == PartKind::Heading { heading_level(node) } else { None };
                    self.builder.push_ranked(kind, level, &text, Place::default());
                    // Text boxes hang from the paragraph they are anchored to.
                    self.blocks(node);
                }
                "tbl" => self.table(node),
                _ => self.blocks(node),
            }
        }
    }

    fn kind_of(&self, paragraph: Node, text: &str) -> PartKind {
        let property = |name| child(child(paragraph, "pPr")?, name);
        let styled = property("pStyle")
            .and_then(value)
            .and_then(|id| self.styles.get(id).copied().or_else(|| kind_of_style(id)));
        let is_outlined = property("outlineLvl").and_then(value).is_some_and(|level| level != "9");
        let is_bold_line = text.len() <= 100
            && !ends_in_punctuation(text)
            && elements(paragraph, "t").all(|text| {
                let bold = text.parent().and_then(|run| run_property(run, "b"));
                bold.is_some_and(is_on)
            });
        styled.unwrap_or(if is_outlined || is_bold_line {
            PartKind::Heading
        } else if property("numPr").is_some() {
            PartKind::Item
        } else {
            PartKind::Paragraph
        })
    }

    fn table(&mut self, table: Node) {
        let rows: Vec<Node> = own_elements(table, "tr", "tbl").collect();
        if rows.iter().all(|&row| own_elements(row, "tc", "tr").count() < 2) {
            // One column is a frame around ordinary text.
            return self.blocks(table);
        }
        let mut above: Vec<String> = Vec::new();
        for (index, &row) in rows.iter().enumerate() {
            let mut cells = Vec::new();
            for cell in own_elements(row, "tc", "tr") {
                let property = |name| child(child(cell, "tcPr")?, name);
                let is_merged_up = property("vMerge").is_some_and(|merge| value(merge) != Some("restart"));
                cells.push(match above.get(cells.len()) {
                    Some(text) if is_merged_up && text.len() <= 200 => text.clone(),
                    _ => squeeze(&elements(cell, "p").map(text_of).collect::<Vec<_>>().join(" ")),
                });
                let span = property("gridSpan").and_then(value).and_then(|span| span.parse().ok());
                let span = span.unwrap_or(1).clamp(1, MAX_COLUMN_SPAN);
                cells.resize(cells.len() + span - 1, String::new());
            }
            let is_head = index == 0 && rows.len() > 1;
            let kind = if is_head { PartKind::TableHead } else { PartKind::TableRow };
            self.builder.push(kind, &join_cells(&cells), Place::default());
            above = cells;
        }
    }
}

/// Style ids are translated ("berschrift1"), but the names of built-in styles are not.
fn style_kinds(styles: &str) -> HashMap<String, PartKind> {
    let Ok(styles) = xml(styles) else {
        return HashMap::new();
    };
    elements(styles.root(), "style")
        .filter_map(|style| {
            let kind = kind_of_style(value(child(style, "name")?)?)?;
            Some((attribute(style, "styleId")?.to_owned(), kind))
        })
        .collect()
}

/// By its outline level, or by the digit that ends its style's id in every language: `Heading2`, `Ttulo2`.
fn heading_level(paragraph: Node) -> Option<u32> {
    let property = |name| value(child(child(paragraph, "pPr")?, name)?);
    match property("outlineLvl").and_then(|level| level.parse::<u8>().ok()) {
        Some(level) => Some(u32::from(level) + 1),
        None => property("pStyle")?.chars().next_back()?.to_digit(10),
    }
}

fn kind_of_style(name: &str) -> Option<PartKind> {
    let name = name.to_lowercase().replace(' ', "");
    match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "heading" | "title" | "subtitle" => Some(PartKind::Heading),
        "listbullet" | "listnumber" => Some(PartKind::Item),
        "code" | "sourcecode" | "htmlpreformatted" => Some(PartKind::Code),
        "toc" | "bibliography" | "endnotebibliography" => Some(PartKind::Apparatus),
        _ => None,
    }
}

fn text_of(paragraph: Node) -> String {
    let mut text = String::new();
    append_runs(paragraph, &mut text);
    squeeze(&text)
}

fn append_runs(parent: Node, out: &mut String) {
    for node in parent.children().filter(|node| !is_left_out(*node)) {
        match node.tag_name().name() {
            "t" => {
                let text = node.text().unwrap_or_default();
                let raised = run_property(parent, "vertAlign")
                    .filter(|&alignment| value(alignment) == Some("superscript"))
                    .and_then(|_| superscript(text));
                out.push_str(raised.as_deref().unwrap_or(text));
            }
            "tab" | "br" | "cr" => out.push(' '),
            "noBreakHyphen" => out.push('-'),
            "txbxContent" | "pPr" => {}
            _ => append_runs(node, out),
        }
    }
}

/// Deleted, moved and hidden text, and the second copy kept for older programs.
fn is_left_out(node: Node) -> bool {
    match node.tag_name().name() {
        "del" | "moveFrom" | "Fallback" => true,
        "r" => run_property(node, "vanish").is_some_and(is_on),
        _ => false,
    }
}

/// The `name` elements of `owner`, without those of a nested `owner_name`.
fn own_elements<'a, 'input>(
    owner: Node<'a, 'input>,
    name: &'static str,
    owner_name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    elements(owner, name).filter(move |node| {
        node.ancestors().find(|above| above.tag_name().name() == owner_name) == Some(owner)
    })
}

fn run_property<'a, 'input>(run: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    child(child(run, "rPr")?, name)
}

fn child<'a, 'input>(parent: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    parent.children().find(|node| node.tag_name().name() == name)
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

fn value<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attribute(node, "val")
}

fn is_on(switch: Node) -> bool {
    !matches!(value(switch), Some("0" | "false" | "off"))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{docx, parts};
    use super::super::{Hint, parse};
    use crate::domain::PartKind::{Heading, Item, Paragraph, TableHead, TableRow};

    #[test]
    fn styles_changes_and_merged_cells_are_understood() {
        let document = parse(&docx(), &Hint::default()).unwrap();
        let expected = [
            (Heading, "Varde Bridge"),
            (Paragraph, "It weighs 10⁶ kg."),
            (Item, "four lanes"),
            (TableHead, "Kind | Toll"),
            (TableRow, "Car | 2"),
            (TableRow, "Car | 3"),
        ];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.title.as_deref(), Some("Varde Bridge"));
    }
}
