//! A report that is to be audited, as Markdown-like text that keeps its links and notes.

use std::collections::HashMap;

use dom_query::NodeRef;
use roxmltree::Node;

use super::archive::{Archive, elements, xml};
use super::sniff::{self, Container};
use super::{Hint, ReadError, charset, docx};
use crate::domain::{Format, PartKind};

const MAX_DEPTH: usize = 200;

/// Paragraphs are separated by blank lines. A link is `[text](url)`, and a note `[^name]`.
pub(super) fn text(bytes: &[u8], hint: &Hint) -> Result<String, ReadError> {
    match sniff::container(bytes)? {
        Container::Zip => word(&mut Archive::open(bytes)?),
        Container::Binary(read) => {
            let document = read(bytes)?;
            let paragraph = |part: &crate::domain::Part| {
                format!(
                    "{}{}\n\n",
                    if part.kind == PartKind::Heading { "# " } else { "" },
                    &document.text[part.range()]
                )
            };
            Ok(document.parts.iter().map(paragraph).collect())
        }
        Container::Text => {
            let text = charset::decode(bytes, hint.content_type.as_deref());
            if text.trim().is_empty() {
                return Err(ReadError::Empty);
            } else if !matches!(sniff::syntax(&text, hint)?, Format::Html) {
                return Ok(text);
            }
            let mut linked = String::new();
            html(dom_query::Document::from(text.as_str()).root(), 0, &text, &mut linked);
            Ok(linked)
        }
    }
}

fn html(node: NodeRef<'_>, depth: usize, page: &str, out: &mut String) {
    if node.is_text() {
        return out.push_str(&node.text().replace(['\n', '\t'], " "));
    }
    let name = node.node_name().map(|name| name.to_string()).unwrap_or_default();
    if depth > MAX_DEPTH
        || matches!(name.as_str(), "head" | "script" | "style" | "nav" | "pre" | "svg" | "template")
    {
        return;
    }
    let mut inner = String::new();
    node.children().into_iter().for_each(|child| html(child, depth + 1, page, &mut inner));
    let href = node.attr("href").map(|href| href.trim().replace(' ', "%20")).unwrap_or_default();
    out.push_str(&match name.as_str() {
        "a" if href.starts_with("http") => format!("[{}](<{href}>)", inner.trim_matches(['[', ']', ' '])),
        // A link within the page is a note's mark if its text is one, and else its way back.
        "a" if href.starts_with('#') && inner.len() < 8 => {
            if inner.contains(char::is_alphanumeric) {
                format!("[^{}]", &href[1..])
            } else {
                String::new()
            }
        }
        "sup" if !inner.contains('[') && inner.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("[{inner}]")
        }
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => format!("\n\n# {}\n\n", inner.trim()),
        "li" | "p" | "div" | "tr" | "dd" | "dt" | "blockquote" | "section" | "br" => {
            let id = node.attr("id").filter(|id| {
                matches!(name.as_str(), "li" | "p" | "dd")
                    && inner.contains("http")
                    && page.contains(&format!("#{id}"))
            });
            let is_numbered = name == "li"
                && node.parent().and_then(|list| list.node_name()).is_some_and(|list| &*list == "ol");
            let before = || {
                std::iter::successors(node.prev_element_sibling(), NodeRef::prev_element_sibling)
                    .take(999)
                    .count()
            };
            let label = id.map(|id| format!("[^{id}]: ")).unwrap_or_default();
            format!(
                "\n\n{label}{}{}\n\n",
                if is_numbered { format!("{}. ", before() + 1) } else { String::new() },
                inner.trim()
            )
        }
        "td" | "th" => inner + " | ",
        _ => inner,
    });
}

fn word(archive: &mut Archive<'_>) -> Result<String, ReadError> {
    let body = docx::body_name(archive).ok_or_else(|| archive.unsupported())?;
    let mut out = String::new();
    for part in [body, "word/footnotes.xml", "word/endnotes.xml"] {
        if !archive.has(part) {
            continue;
        }
        let (content, relations) = (
            archive.text(part)?,
            archive.text(&format!("{}.rels", part.replace("word/", "word/_rels/"))).unwrap_or_default(),
        );
        let relations = xml(&relations).ok();
        let targets = relations.iter().flat_map(|relations| elements(relations.root(), "Relationship"));
        let targets: HashMap<&str, &str> =
            targets.filter_map(|link| link.attribute("Id").zip(link.attribute("Target"))).collect();
        let mut number = 0;
        for paragraph in elements(xml(&content)?.root(), "p") {
            let note = paragraph
                .parent()
                .filter(|parent| matches!(parent.tag_name().name(), "footnote" | "endnote"));
            let style =
                elements(paragraph, "pStyle").find_map(|style| attribute(style, "val")).unwrap_or_default();
            // Word numbers a list's items itself, so their numbers are not in the text.
            number = if elements(paragraph, "numPr").next().is_some() { number + 1 } else { 0 };
            out += &match note {
                Some(note) => {
                    format!("[^{}{}]: ", note.tag_name().name(), attribute(note, "id").unwrap_or_default())
                }
                None if style.starts_with("Heading") || style == "Title" => "# ".to_owned(),
                None if number > 0 => format!("{number}. "),
                None => String::new(),
            };
            out += &(runs(paragraph, &targets) + "\n\n");
        }
    }
    Ok(out)
}

fn runs(node: Node<'_, '_>, targets: &HashMap<&str, &str>) -> String {
    let inner = || node.children().map(|child| runs(child, targets)).collect::<String>();
    let link = |url: &str| format!("[{}](<{url}>)", inner().trim_matches(['[', ']']));
    let is_raised =
        || elements(node, "vertAlign").any(|align| attribute(align, "val") == Some("superscript"));
    match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().to_owned(),
        "tab" | "br" => " ".to_owned(),
        "del" | "pPr" => String::new(),
        "instrText" => {
            node.text().and_then(field_target).map(|url| format!("[](<{url}>)")).unwrap_or_default()
        }
        "fldSimple" => attribute(node, "instr").and_then(field_target).map_or_else(inner, link),
        kind @ ("footnoteReference" | "endnoteReference") => {
            format!("[^{}{}]", kind.trim_end_matches("Reference"), attribute(node, "id").unwrap_or_default())
        }
        "hyperlink" => attribute(node, "id").and_then(|id| targets.get(id).copied()).map_or_else(inner, link),
        "r" if is_raised() && inner().starts_with(|c: char| c.is_ascii_digit()) => format!("[{}]", inner()),
        _ => inner(),
    }
}

/// The address in a field's code, such as `HYPERLINK "https://example.org"`.
fn field_target(code: &str) -> Option<&str> {
    code.trim_start().strip_prefix("HYPERLINK")?.trim_start().strip_prefix('"')?.split('"').next()
}

/// Whatever its namespace.
fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}
