//! What Word, PowerPoint and Excel files have in common.

pub(super) mod chart;
pub(super) mod equation;
pub(super) mod number_format;

use std::collections::HashMap;

use roxmltree::Node;

use super::archive::{Archive, attribute, element_text, elements, resolve, xml};
use super::builder::Builder;
use super::marks;
use super::place::Place;
use super::typography::squeeze;
use crate::domain::{Document, PartKind};

/// A width and a height in Office's unit, of which a centimetre has 360,000. A smaller picture is a logo or an icon.
const LEAST_PICTURE: [usize; 2] = [2_000_000, 700_000];

/// What the ids in one entry of the archive stand for.
#[derive(Default)]
pub(super) struct Relationships {
    /// For each id, the name of another entry or an outside address.
    targets: HashMap<String, String>,
    /// The same targets by the last word of their type, such as `notesSlide`.
    by_kind: HashMap<String, String>,
}

impl Relationships {
    pub fn of(archive: &mut Archive, entry: &str) -> Self {
        let (folder, name) = entry.rsplit_once('/').unwrap_or(("", entry));
        let text = archive.text(&format!("{folder}/_rels/{name}.rels")).unwrap_or_default();
        let mut all = Self::default();
        let Ok(listed) = xml(&text) else { return all };
        for one in elements(listed.root(), "Relationship") {
            let (Some(id), Some(target)) = (one.attribute("Id"), one.attribute("Target")) else { continue };
            let is_outside = one.attribute("TargetMode") == Some("External") || target.contains("://");
            let target = if is_outside { target.to_owned() } else { resolve(entry, target) };
            let kind = one.attribute("Type").and_then(|kind| kind.rsplit('/').next()).unwrap_or_default();
            all.by_kind.insert(kind.to_owned(), target.clone());
            all.targets.insert(id.to_owned(), target);
        }
        all
    }

    /// What an attribute of `node` refers to. One without a namespace is the element's own id, and is passed over.
    pub fn target(&self, node: Node, name: &str) -> Option<&str> {
        let id = node.attributes().find(|own| own.name() == name && own.namespace().is_some())?;
        self.targets.get(id.value()).map(String::as_str)
    }

    pub fn of_kind(&self, kind: &str) -> Option<&str> {
        self.by_kind.get(kind).map(String::as_str)
    }
}

/// The creation date is not read: it is often that of the template.
pub(super) fn fill_properties(archive: &mut Archive, document: &mut Document) {
    let text = archive.text("docProps/core.xml").unwrap_or_default();
    if let Ok(properties) = xml(&text) {
        let is_placeholder = |title: &String| title.to_lowercase().contains("powerpoint");
        document.title = element_text(properties.root(), "title").filter(|title| !is_placeholder(title));
        document.author = element_text(properties.root(), "creator");
    }
    document.title = document.title.take().or_else(|| super::builder::opening_heading(document));
}

/// Whether a picture is large enough to hold a table or a chart.
pub(super) fn is_large(picture: Node) -> bool {
    let Some(size) = picture.descendants().find(|node| node.has_attribute("cx")) else { return true };
    let length = |name| attribute(size, name).and_then(|length| length.parse().ok()).unwrap_or(0_usize);
    length("cx") >= LEAST_PICTURE[0] && length("cy") >= LEAST_PICTURE[1]
}

/// Appends the chart or the diagram that a drawing refers to, and says whether it refers to one.
pub(super) fn append_graphic(
    drawing: Node,
    relationships: &Relationships,
    archive: &mut Archive,
    builder: &mut Builder,
) -> bool {
    let chart = elements(drawing, "chart").find_map(|chart| relationships.target(chart, "id"));
    let diagram = elements(drawing, "relIds").find_map(|ids| relationships.target(ids, "dm"));
    let Some(entry) = chart.or(diagram) else { return false };
    let text = archive.text(entry).unwrap_or_default();
    match xml(&text) {
        Ok(data) if chart.is_some() => chart::append(data.root(), builder),
        Ok(data) => {
            for paragraph in elements(data.root(), "p") {
                builder.push(PartKind::Item, &words_in(paragraph), Place::default());
            }
        }
        Err(_) => builder.push(PartKind::Apparatus, marks::OBJECT, Place::default()),
    }
    true
}

fn words_in(node: Node) -> String {
    squeeze(&elements(node, "t").filter_map(|text| text.text()).collect::<String>())
}
