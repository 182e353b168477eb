//! A paragraph's or a run's properties: its own, or else those of its style and the styles that that is based on.

use std::collections::HashMap;

use roxmltree::Node;

use crate::domain::PartKind;
use crate::read::archive::{attribute, child, elements};

/// How far up a style's ancestors are followed, since styles may be based on each other in a circle.
const MAX_GENERATIONS: usize = 10;
/// The properties that change what a text says or what kind of part it is. Of `rFonts`, only the font's name is kept.
const PROPERTIES: [&str; 10] =
    ["numId", "ilvl", "outlineLvl", "b", "strike", "dstrike", "vanish", "vertAlign", "position", "rFonts"];

#[derive(Default)]
pub(super) struct Styles(HashMap<String, Style>);

struct Style {
    /// Ids are translated ("berschrift1"), but the names of built-in styles are not.
    name: String,
    based_on: Option<String>,
    properties: HashMap<&'static str, String>,
}

/// Where a paragraph stands in a list.
pub(super) struct ListPlace {
    pub list: String,
    /// The depth in the list, from 0. If it is not given, it is that of the list's level which names the paragraph's
    /// style.
    pub level: Option<usize>,
    pub style: Option<String>,
}

impl Styles {
    pub fn read(root: Node) -> Self {
        let mut styles = HashMap::new();
        for node in elements(root, "style") {
            let stated = |name| child(node, name).and_then(value).map(str::to_owned);
            let mut properties = HashMap::new();
            for name in PROPERTIES {
                let found = ["pPr", "rPr"].into_iter().find_map(|group| property(child(node, group)?, name));
                properties.extend(found.map(|value| (name, value.to_owned())));
            }
            let style =
                Style { name: stated("name").unwrap_or_default(), based_on: stated("basedOn"), properties };
            styles.insert(attribute(node, "styleId").unwrap_or_default().to_owned(), style);
        }
        Self(styles)
    }

    fn inherited<'a>(&'a self, mut id: &'a str, name: &str) -> Option<&'a str> {
        for _ in 0..MAX_GENERATIONS {
            let style = self.0.get(id)?;
            match style.properties.get(name) {
                Some(value) => return Some(value),
                None => id = style.based_on.as_deref()?,
            }
        }
        None
    }

    fn of_paragraph<'a>(&'a self, paragraph: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
        let own = child(paragraph, "pPr").and_then(|properties| property(properties, name));
        own.or_else(|| self.inherited(style_id(paragraph)?, name))
    }

    pub fn of_run<'a>(&'a self, run: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
        let properties = child(run, "rPr");
        let of_own_style = || self.inherited(value(child(properties?, "rStyle")?)?, name);
        let of_paragraph_style =
            || self.inherited(style_id(run.ancestors().find(|above| above.tag_name().name() == "p")?)?, name);
        properties
            .and_then(|properties| property(properties, name))
            .or_else(of_own_style)
            .or_else(of_paragraph_style)
    }

    pub fn run_is(&self, run: Node, switch: &'static str) -> bool {
        self.of_run(run, switch).is_some_and(means_on)
    }

    pub fn list_place(&self, paragraph: Node) -> Option<ListPlace> {
        let list = self.of_paragraph(paragraph, "numId").filter(|list| *list != "0")?.to_owned();
        let level = self.of_paragraph(paragraph, "ilvl").and_then(|level| level.parse().ok());
        Some(ListPlace { list, level, style: style_id(paragraph).map(str::to_owned) })
    }

    pub fn kind(&self, paragraph: Node) -> Option<PartKind> {
        match self.name(paragraph)?.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "heading" | "title" | "subtitle" => Some(PartKind::Heading),
            "listbullet" | "listnumber" => Some(PartKind::Item),
            "code" | "sourcecode" | "htmlpreformatted" => Some(PartKind::Code),
            "toc" | "bibliography" | "endnotebibliography" => Some(PartKind::Apparatus),
            _ => None,
        }
    }

    /// The paragraph's level as a heading, from 1. `None` for body text.
    pub fn outline_level(&self, paragraph: Node) -> Option<u32> {
        match self.of_paragraph(paragraph, "outlineLvl").and_then(|level| level.parse::<u32>().ok()) {
            // Word calls body text level 9.
            Some(level) => (level < 9).then(|| level + 1),
            None => self.name(paragraph)?.strip_prefix("heading")?.parse().ok(),
        }
    }

    fn name(&self, paragraph: Node) -> Option<String> {
        let id = style_id(paragraph)?;
        Some(self.0.get(id).map_or(id, |style| &style.name).to_lowercase().replace(' ', ""))
    }
}

fn style_id<'a>(paragraph: Node<'a, '_>) -> Option<&'a str> {
    value(child(child(paragraph, "pPr")?, "pStyle")?)
}

/// A property's value. A switch without one, such as `<w:b/>`, gives an empty string, which counts as on.
fn property<'a>(properties: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    match name {
        "numId" | "ilvl" => value(child(child(properties, "numPr")?, name)?),
        "rFonts" => attribute(child(properties, name)?, "ascii"),
        _ => Some(value(child(properties, name)?).unwrap_or_default()),
    }
}

pub(super) fn value<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attribute(node, "val")
}

pub(super) fn is_on(switch: Node) -> bool {
    value(switch).is_none_or(means_on)
}

fn means_on(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}
