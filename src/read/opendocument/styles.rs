//! The few properties of OpenDocument's styles that change what a text says.

use std::collections::HashMap;

use roxmltree::Node;

use crate::read::archive::{attribute, elements};
use crate::read::runs::Shift;

/// How far up a style's ancestors are followed, since styles may be based on each other in a circle.
const MAX_GENERATIONS: usize = 10;
const PROPERTIES: [&str; 7] = [
    "text-line-through-style",
    "text-line-through-type",
    "text-position",
    "font-name",
    "font-weight",
    "display",
    "visibility",
];

#[derive(Default)]
pub(super) struct Styles(HashMap<String, Style>);

struct Style {
    parent: Option<String>,
    properties: HashMap<&'static str, String>,
}

impl Styles {
    pub fn read(roots: &[Node]) -> Self {
        let mut styles = HashMap::new();
        for node in roots.iter().flat_map(|root| elements(*root, "style")) {
            let mut properties = HashMap::new();
            for name in PROPERTIES {
                let value = node.children().find_map(|group| attribute(group, name));
                properties.extend(value.map(|value| (name, value.to_owned())));
            }
            let parent = attribute(node, "parent-style-name").map(str::to_owned);
            styles
                .insert(attribute(node, "name").unwrap_or_default().to_owned(), Style { parent, properties });
        }
        Self(styles)
    }

    /// The names of the element's style and of those that it is based on.
    fn lineage<'a>(&'a self, node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
        let parent = |name: &&'a str| self.0.get(*name)?.parent.as_deref();
        std::iter::successors(attribute(node, "style-name"), parent).take(MAX_GENERATIONS)
    }

    pub fn property<'a>(&'a self, node: Node<'a, '_>, name: &str) -> Option<&'a str> {
        self.lineage(node).find_map(|style| self.0.get(style)?.properties.get(name)).map(String::as_str)
    }

    pub fn is(&self, node: Node, name: &str, value: &str) -> bool {
        self.property(node, name) == Some(value)
    }

    pub fn is_based_on(&self, node: Node, style: &str) -> bool {
        self.lineage(node).any(|name| name == style)
    }
}

/// A position is written as in `super 58%` or `-33% 58%`.
pub(in crate::read) fn shift(position: &str) -> Shift {
    match position.split(' ').next().unwrap_or_default() {
        "" | "0" | "0%" => Shift::None,
        lowered if lowered == "sub" || lowered.starts_with('-') => Shift::Lowered,
        _ => Shift::Raised,
    }
}
