//! JATS, the XML in which journals' archives keep papers. It is turned into HTML, and read as that.

use std::fmt::Write;

use roxmltree::{Node, ParsingOptions};

use super::archive::child;

/// No paper is nested so deeply, and it bounds the recursion.
const MAX_DEPTH: usize = 64;
const MATHML: &str = "http://www.w3.org/1998/Math/MathML";

/// The title, the abstracts, the body and the tables and figures that stand apart. `None` if there is no body.
pub fn to_html(xml: &str) -> Option<String> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = roxmltree::Document::parse_with_options(xml, options).ok()?;
    let article = document.descendants().find(|node| node.has_tag_name("article"))?;
    let mut html = String::from("<!doctype html><article>");
    let details = child(article, "front").and_then(|front| child(front, "article-meta"));
    for detail in details.iter().flat_map(Node::children) {
        if let Some(title) = child(detail, "article-title") {
            enclose("h1", title, 0, &mut html);
        } else if detail.has_tag_name("abstract") {
            enclose("section", detail, 0, &mut html);
        }
    }
    enclose("div", child(article, "body")?, 0, &mut html);
    if let Some(floats) = child(article, "floats-group") {
        enclose("div", floats, 0, &mut html);
    }
    Some(html + "</article>")
}

fn enclose(tag: &str, node: Node<'_, '_>, depth: usize, html: &mut String) {
    *html += &format!("<{tag}");
    for span in ["colspan", "rowspan"] {
        if let Some(count) = node.attribute(span).and_then(|count| count.parse::<u16>().ok()) {
            let _ = write!(html, " {span}={count}");
        }
    }
    html.push('>');
    if depth < MAX_DEPTH {
        for child in node.children() {
            convert(child, depth + 1, html);
        }
    }
    *html += &format!("</{tag}>");
}

fn convert(node: Node<'_, '_>, depth: usize, html: &mut String) {
    if node.is_text() {
        *html += &node.text().unwrap_or_default().replace('&', "&amp;").replace('<', "&lt;");
        return;
    }
    let name = node.tag_name().name();
    let sections = node.ancestors().filter(|ancestor| ancestor.has_tag_name("sec")).count();
    let heading = format!("h{}", (sections + 1).clamp(2, 6));
    let tag = match name {
        "" | "tex-math" | "object-id" | "ref-list" | "graphic" | "supplementary-material" => return,
        _ if node.tag_name().namespace() == Some(MATHML) && name.starts_with('m') => name,
        "p" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "th" | "td" | "sup" | "sub" => name,
        "sec" => "section",
        "title" if node.parent().is_some_and(|parent| parent.has_tag_name("caption")) => "p",
        "title" => &heading,
        // A section's number would be a paragraph of its own.
        "label" if node.parent().is_some_and(|parent| parent.has_tag_name("sec")) => return,
        "label" | "caption" | "fig" | "table-wrap" | "table-wrap-foot" | "fn" | "disp-formula"
        | "boxed-text" => "div",
        "list" => "ul",
        "list-item" => "li",
        "break" => {
            html.push(' ');
            return;
        }
        "xref" if is_bare_citation(node) => "sup",
        _ => "span",
    };
    enclose(tag, node, depth, html);
}

/// The number of a reference that follows a word directly, where it would be read as a part of that word or figure.
fn is_bare_citation(xref: Node<'_, '_>) -> bool {
    let before = xref.prev_sibling().and_then(|node| node.text()).unwrap_or_default();
    xref.attribute("ref-type") == Some("bibr")
        && xref.text().is_some_and(|text| text.starts_with(char::is_numeric))
        && before.ends_with(|c: char| c.is_alphanumeric() || ".%)".contains(c))
}

#[cfg(test)]
mod tests {
    use crate::read::{Hint, parse};

    #[test]
    fn a_synthetic_paper_keeps_its_headings_tables_and_figures_and_loses_its_references() {
        let xml = r#"<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd"><article><front><article-meta>
            <title-group><article-title>Moss tea and colds</article-title></title-group>
            <abstract><p>We asked whether moss tea prevents colds in adults.</p></abstract></article-meta></front>
            <body><sec><label>1</label><title>Results</title>
            <p>Colds fell in the winter of 2019<xref ref-type="bibr">4</xref> among drinkers (p &lt; 0.05).</p>
            <table-wrap><table><thead><tr><th>Group</th><th>Colds</th></tr></thead>
            <tbody><tr><td>Tea</td><td>12</td></tr></tbody></table></table-wrap></sec></body>
            <back><ref-list><ref>An earlier paper</ref></ref-list></back></article>"#;
        let paper = parse(super::to_html(xml).unwrap().as_bytes(), &Hint::default()).unwrap();
        assert_eq!(paper.title.as_deref(), Some("Moss tea and colds"));
        for words in ["prevents colds", "Results", "(p < 0.05)", "Tea | 12"] {
            assert!(paper.text.contains(words), "{words}: {}", paper.text);
        }
        assert!(!paper.text.contains("20194") && !paper.text.contains("earlier paper"), "{}", paper.text);
        assert_eq!(super::to_html("<article><front/></article>"), None);
    }
}
