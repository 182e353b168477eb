//! The numbers of OpenDocument's list items and headings, which are not in the text.

use std::collections::HashMap;

use roxmltree::Node;

use crate::read::archive::{attribute, elements, number};
use crate::read::counters::{Counters, LEVELS, Numerals};

/// The name under which the numbering of headings is kept among the list styles.
const OUTLINE: &str = "";

#[derive(Default)]
pub(super) struct Lists {
    styles: HashMap<String, [Option<Level>; LEVELS]>,
    /// The list style that a paragraph style names.
    of_paragraph_style: HashMap<String, String>,
    /// Each list that has ended, by its id and by its style's name, since a later one may continue it by either.
    ended: HashMap<String, Counters>,
    /// The styles of the open lists, the outermost first.
    open: Vec<String>,
    id: Option<String>,
    counters: Counters,
    headings: Counters,
}

#[derive(Clone)]
struct Level {
    start: u32,
    numerals: Numerals,
    prefix: String,
    suffix: String,
    /// How many levels' numbers its label shows.
    shown: usize,
}

impl Lists {
    pub fn read(roots: &[Node]) -> Self {
        let mut lists = Self::default();
        for root in roots {
            for style in elements(*root, "list-style") {
                lists.styles.insert(attribute(style, "name").unwrap_or_default().to_owned(), levels(style));
            }
            for style in elements(*root, "outline-style") {
                lists.styles.insert(OUTLINE.to_owned(), levels(style));
            }
            for style in elements(*root, "style") {
                if let (Some(name), Some(list)) =
                    (attribute(style, "name"), attribute(style, "list-style-name"))
                {
                    lists.of_paragraph_style.insert(name.to_owned(), list.to_owned());
                }
            }
        }
        lists
    }

    pub fn open(&mut self, list: Node) {
        let of_paragraph = || {
            let style = attribute(elements(list, "p").next()?, "style-name")?;
            self.of_paragraph_style.get(style).cloned()
        };
        let style = attribute(list, "style-name").map(str::to_owned).or(self.open.last().cloned());
        let style = style.or_else(of_paragraph).unwrap_or_else(|| "none".to_owned());
        if self.open.is_empty() {
            let continues = attribute(list, "continue-numbering") == Some("true");
            let earlier = attribute(list, "continue-list").or(continues.then_some(&style));
            self.counters = earlier.and_then(|earlier| self.ended.get(earlier)).cloned().unwrap_or_default();
            self.id = attribute(list, "id").map(str::to_owned);
        }
        self.open.push(style);
    }

    pub fn close(&mut self) {
        let style = self.open.pop();
        if self.open.is_empty() {
            for name in style.into_iter().chain(self.id.take()) {
                self.ended.insert(name, self.counters.clone());
            }
        }
    }

    /// Counts one more item, and gives its label unless that is a bullet.
    pub fn next_label(&mut self, item: Node) -> Option<String> {
        let levels = self.styles.get(self.open.last()?)?;
        next_label(item, self.open.len() - 1, levels, &mut self.counters)
    }

    pub fn heading_label(&mut self, heading: Node, level: usize) -> Option<String> {
        let own_list = attribute(heading, "style-name").and_then(|style| self.of_paragraph_style.get(style));
        if attribute(heading, "is-list-header") == Some("true") || own_list.is_some_and(String::is_empty) {
            return None;
        }
        next_label(heading, level.saturating_sub(1), self.styles.get(OUTLINE)?, &mut self.headings)
    }
}

fn levels(style: Node) -> [Option<Level>; LEVELS] {
    let mut levels: [Option<Level>; LEVELS] = Default::default();
    for node in style.children() {
        let Some(level) = number(node, "level").and_then(|level| levels.get_mut(level.checked_sub(1)?))
        else {
            continue;
        };
        let stated = |name| attribute(node, name).unwrap_or_default().to_owned();
        *level = attribute(node, "num-format").filter(|format| !format.is_empty()).map(|format| Level {
            start: number(node, "start-value").unwrap_or(1) as u32,
            numerals: Numerals::like(format),
            prefix: stated("num-prefix"),
            suffix: stated("num-suffix"),
            shown: number(node, "display-levels").unwrap_or(1),
        });
    }
    levels
}

fn next_label(
    item: Node,
    depth: usize,
    levels: &[Option<Level>; LEVELS],
    counters: &mut Counters,
) -> Option<String> {
    let depth = depth.min(LEVELS - 1);
    let own_start = number(item, "start-value").map(|start| start as u32);
    if own_start.is_some() {
        counters.restart(depth);
    }
    let start = |level: usize| {
        own_start.filter(|_| level == depth).or(levels[level].as_ref().map(|level| level.start))
    };
    let numbers = counters.advance(depth, |level| start(level).unwrap_or(1));
    let own = levels[depth].as_ref()?;
    let mut written = Vec::new();
    for (level, number) in levels.iter().zip(numbers).skip((depth + 1).saturating_sub(own.shown)) {
        written.extend(level.as_ref().map(|level| level.numerals.write(number)));
    }
    Some(format!("{}{}{}", own.prefix, written.join("."), own.suffix))
}
