//! Word documents, as they read with tracked changes accepted.

mod inline;
mod numbering;
mod styles;

use std::collections::HashMap;

use inline::{Inline, Paragraph, is_left_out};
use numbering::Numbering;
use roxmltree::Node;
use styles::{Styles, is_on, value};

use super::archive::{Archive, attribute, child, elements, number, xml};
use super::builder::Builder;
use super::office::{self, Relationships};
use super::place::Place;
use super::tables::{Row, append_line};
use super::typography::may_be_heading;
use super::{Hint, ReadError, links, marks, metadata};
use crate::domain::{Document, Format, LinkTarget, PartKind};

/// The entry that holds the text, if the archive is a Word document.
pub(super) fn body_name(archive: &Archive) -> Option<&'static str> {
    ["word/document.xml", "word/document2.xml"].into_iter().find(|name| archive.has(name))
}

pub(super) fn read(archive: &mut Archive, hint: &Hint) -> Result<Document, ReadError> {
    let body_name = body_name(archive).unwrap_or_default();
    let body = archive.text(body_name)?;
    let mut builder = Builder::new(Format::Docx);
    let styles = optional(archive, "word/styles.xml", &mut builder, Styles::read);
    let numbering = optional(archive, "word/numbering.xml", &mut builder, Numbering::read);
    let mut notes = HashMap::new();
    for entry in ["word/footnotes.xml", "word/endnotes.xml"] {
        let relationships = Relationships::of(archive, entry);
        let inline = Inline { styles: &styles, relationships: &relationships, keep_links: hint.keep_links };
        notes.extend(optional(archive, entry, &mut builder, |root| notes_in(root, inline)));
    }
    let relationships = Relationships::of(archive, body_name);
    let inline = Inline { styles: &styles, relationships: &relationships, keep_links: hint.keep_links };
    let mut reader = Reader { archive, builder, inline, numbering, notes, joined_to_next: String::new() };
    reader.blocks(xml(&body)?.root());
    let mut document = reader.builder.finish();
    office::fill_properties(archive, &mut document);
    metadata::fill_from_front(&mut document);
    Ok(document)
}

/// The text is worth having even if an entry that goes with it is broken.
fn optional<T: Default>(
    archive: &mut Archive,
    entry: &str,
    builder: &mut Builder,
    read: impl Fn(Node) -> T,
) -> T {
    if !archive.has(entry) {
        return T::default();
    }
    archive.text(entry).and_then(|text| Ok(read(xml(&text)?.root()))).unwrap_or_else(|_| {
        builder.unread.add("damaged parts of the file", entry.to_owned());
        T::default()
    })
}

/// Each note's text by its name, such as `footnote2`.
fn notes_in(root: Node, inline: Inline) -> HashMap<String, String> {
    let mut notes = HashMap::new();
    for note in elements(root, "footnote").chain(elements(root, "endnote")) {
        let name = format!("{}{}", note.tag_name().name(), attribute(note, "id").unwrap_or_default());
        let lines: Vec<String> = elements(note, "p").map(|paragraph| inline.read(paragraph).text).collect();
        notes.insert(name, lines.join(" "));
    }
    notes
}

struct Reader<'a, 'bytes> {
    archive: &'a mut Archive<'bytes>,
    builder: Builder,
    inline: Inline<'a>,
    numbering: Numbering,
    /// The footnotes and endnotes that the text has not referred to yet, by their names.
    notes: HashMap<String, String>,
    /// The text of paragraphs whose ends were deleted, so that they go on in the next.
    joined_to_next: String,
}

impl Reader<'_, '_> {
    fn blocks(&mut self, parent: Node) {
        for node in parent.children().filter(|node| !is_left_out(*node)) {
            match node.tag_name().name() {
                "p" => self.paragraph(node),
                "tbl" => self.table(node),
                "altChunk" => self.builder.push(PartKind::Apparatus, marks::OBJECT, Place::default()),
                "drawing" if self.append_graphic(node) => {}
                _ => self.blocks(node),
            }
        }
    }

    fn append_graphic(&mut self, drawing: Node) -> bool {
        office::append_graphic(drawing, self.inline.relationships, self.archive, &mut self.builder)
    }

    fn paragraph(&mut self, node: Node) {
        let styles = self.inline.styles;
        let paragraph = self.numbered(node);
        let level = styles.outline_level(node);
        let kind = match styles.kind(node) {
            Some(kind) => kind,
            None if level.is_some() || (paragraph.is_bold && may_be_heading(&paragraph.text)) => {
                PartKind::Heading
            }
            None if styles.list_place(node).is_some() => PartKind::Item,
            None => PartKind::Paragraph,
        };
        let level = if kind == PartKind::Heading { level } else { None };
        self.builder.push_ranked(kind, level, &paragraph.text, Place::default());
        self.append_notes(&paragraph.notes);
        // Text boxes and charts hang from the paragraph that they are anchored to.
        self.blocks(node);
    }

    /// Reads a paragraph, and puts before it the number that Word shows, since other clauses refer to it by that.
    fn numbered(&mut self, node: Node) -> Paragraph {
        let mut paragraph = self.inline.read(node);
        let mark = child(node, "pPr").and_then(|properties| child(properties, "rPr"));
        let is_deleted = mark.is_some_and(|mark| child(mark, "del").or(child(mark, "moveFrom")).is_some());
        if !self.joined_to_next.is_empty() {
            paragraph.text = format!("{} {}", std::mem::take(&mut self.joined_to_next), paragraph.text)
                .trim_end()
                .to_owned();
        }
        if is_deleted && node.next_sibling_element().is_some_and(|next| next.tag_name() == node.tag_name()) {
            self.joined_to_next = std::mem::take(&mut paragraph.text);
        }
        if !is_deleted
            && let Some(place) = self.inline.styles.list_place(node)
            && let Some(label) = self.numbering.next_label(&place)
            && !paragraph.text.is_empty()
        {
            paragraph.text = format!("{label} {}", paragraph.text);
        }
        paragraph
    }

    /// A note follows the words that refer to it, which say what it is about.
    fn append_notes(&mut self, names: &[String]) {
        for name in names {
            let Some(mut text) = self.notes.remove(name) else { continue };
            if self.inline.keep_links {
                text.insert_str(0, &links::point(&LinkTarget::Anchor(name.clone())));
            }
            self.builder.push(PartKind::Note, &text, Place::default());
        }
    }

    /// All that a cell holds, on one line. A table within it keeps its rows and cells apart.
    fn cell(&mut self, cell: Node) -> Paragraph {
        let mut all = Paragraph { text: String::new(), is_bold: true, notes: Vec::new() };
        for node in cell.children().filter(|node| node.is_element() && !is_left_out(*node)) {
            let name = node.tag_name().name();
            let mut one = if name == "p" { self.numbered(node) } else { self.cell(node) };
            if name == "p" {
                for text_box in
                    elements(node, "txbxContent").filter(|node| !node.ancestors().any(is_left_out))
                {
                    append_line(&mut one.text, &self.cell(text_box).text);
                }
            }
            let follows_its_like =
                node.prev_sibling_element().is_some_and(|before| before.tag_name() == node.tag_name());
            match name {
                "tc" if follows_its_like => all.text += " ¦",
                "tr" if follows_its_like => all.text += ";",
                _ => {}
            }
            append_line(&mut all.text, &one.text);
            all.is_bold &= one.is_bold || one.text.is_empty();
            all.notes.extend(one.notes);
        }
        all
    }

    fn table(&mut self, table: Node) {
        let property = |row, name| child(child(row, "trPr")?, name);
        let nodes: Vec<Node> =
            own_elements(table, "tr").filter(|row| property(*row, "del").is_none()).collect();
        if nodes.iter().all(|&row| own_elements(row, "tc").count() < 2) {
            // One column is a frame around ordinary text.
            return self.blocks(table);
        }
        let mut rows = Vec::<Row>::new();
        let mut notes = Vec::new();
        for node in nodes {
            let mut row = Row::default();
            if let Some(skipped @ 1..) = property(node, "gridBefore").and_then(|before| number(before, "val"))
            {
                row.add(String::new(), skipped);
            }
            let mut is_bold = rows.is_empty();
            for cell in own_elements(node, "tc") {
                let property = |name| child(child(cell, "tcPr")?, name);
                let columns = property("gridSpan").and_then(|span| number(span, "val")).unwrap_or(1);
                if property("vMerge").is_some_and(|merge| value(merge) != Some("restart")) {
                    row.add_from_above(rows.last(), columns);
                    continue;
                }
                let content = self.cell(cell);
                notes.extend(content.notes);
                is_bold &= content.is_bold;
                row.add(content.text, columns);
            }
            row.is_head = is_bold || property(node, "tblHeader").is_some_and(is_on);
            rows.push(row);
        }
        self.builder.push_table(rows);
        self.append_notes(&notes);
    }
}

/// The `name` elements of `owner`, without those of a table nested in it.
fn own_elements<'a, 'input>(
    owner: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    elements(owner, name).filter(move |node| {
        node.ancestors().find(|above| above.tag_name() == owner.tag_name()) == Some(owner)
    })
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{docx, parts, zip};
    use super::super::{Hint, parse};
    use crate::domain::PartKind::{Heading, Item, Note, Paragraph, TableHead, TableRow};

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

    #[test]
    fn no_figure_changes_and_what_is_not_read_is_marked() {
        let body = r#"<body><p><r><t>Gaps of 12</t><sym font="Symbol" char="F0B1"/><t>3 </t></r>
            <r><rPr><rFonts ascii="Symbol"/></rPr><t>m</t></r><r><t>m in </t></r>
            <r><rPr><dstrike/></rPr><t>all </t></r><r><t>1</t></r>
            <oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath>
            <r><t> spans.</t><footnoteReference id="1"/></r></p>
            <p><r><t>So</t></r><oMath><m/></oMath><r><t>holds for the </t></r>
            <r><ruby><rt><r><t>はし</t></r></rt><rubyBase><r><t>橋</t></r></rubyBase></ruby></r></p></body>"#;
        let notes = r#"<notes><footnote id="1"><p><r><t>In winter.</t></r></p></footnote></notes>"#;
        let file = zip(&[("word/document.xml", body), ("word/footnotes.xml", notes)]);
        let document = parse(&file, &Hint::default()).unwrap();
        let expected = [
            (Paragraph, "Gaps of 12±3 μm in 1 1/2 spans."),
            (Note, "In winter."),
            (Paragraph, "So [equation not read] holds for the 橋"),
        ];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.skipped.as_deref(), Some("equations not read: paragraph 3"));
    }

    #[test]
    fn clauses_have_the_numbers_that_word_shows() {
        let numbering = r#"<n><abstractNum abstractNumId="0">
            <lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/><lvlText val="Part %1"/></lvl>
            <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="(%2)"/></lvl></abstractNum>
            <num numId="1"><abstractNumId val="0"/></num>
            <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num></n>"#;
        let clause = |(list, level)| {
            format!(
                r#"<p><pPr><numPr><ilvl val="{level}"/><numId val="{list}"/></numPr></pPr><r><t>x</t></r></p>"#
            )
        };
        let body = format!(
            "<b>{}</b>",
            [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0)].map(clause).concat()
        );
        let file = zip(&[("word/document.xml", &body), ("word/numbering.xml", numbering)]);
        let text = parse(&file, &Hint::default()).unwrap().text;
        assert_eq!(text, "Part I x\n(a) x\n(b) x\nPart II x\n(a) x\nPart IX x\nPart X x");
    }
}
