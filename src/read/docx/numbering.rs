//! Word counts a list's items itself, so their numbers are not in the text.

use std::collections::HashMap;

use roxmltree::Node;

use super::styles::{ListPlace, is_on, value};
use crate::read::archive::{attribute, child, children, elements, number};
use crate::read::counters::{Counters, LEVELS, Numerals};

#[derive(Default)]
pub(super) struct Numbering {
    lists: HashMap<String, List>,
    /// Keyed by the id of a list's definition, since lists that share a definition go on counting where the other
    /// stopped.
    counters: HashMap<String, Counters>,
}

struct List {
    definition: String,
    levels: [Level; LEVELS],
}

#[derive(Clone, Default)]
struct Level {
    start: u32,
    /// The list overrides this level's start, so its next item restarts the count. The flag is then cleared.
    restarts: bool,
    /// `None` for bullets.
    numerals: Option<Numerals>,
    /// As in `%1.%2`, where each stands for the number of that level.
    template: String,
    /// All the numbers in its label are in digits, whatever their own levels use.
    is_legal: bool,
    style: Option<String>,
}

impl Numbering {
    pub fn read(root: Node) -> Self {
        let mut definitions = HashMap::new();
        let mut by_list_style = HashMap::new();
        for definition in elements(root, "abstractNum") {
            definitions.insert(attribute(definition, "abstractNumId"), definition);
            by_list_style.extend(child(definition, "styleLink").map(|link| (value(link), definition)));
        }
        let mut lists = HashMap::new();
        for list in elements(root, "num") {
            let Some(&named) = definitions.get(&child(list, "abstractNumId").and_then(value)) else {
                continue;
            };
            let linked = child(named, "numStyleLink").and_then(|link| by_list_style.get(&value(link)));
            let definition = linked.copied().unwrap_or(named);
            let mut levels: [Level; LEVELS] = Default::default();
            for node in children(definition, "lvl").chain(elements(list, "lvl")) {
                if let Some(level) = number(node, "ilvl").and_then(|index| levels.get_mut(index)) {
                    *level = Level::read(node);
                }
            }
            for node in children(list, "lvlOverride") {
                if let Some(level) = number(node, "ilvl").and_then(|index| levels.get_mut(index))
                    && let Some(start) =
                        child(node, "startOverride").and_then(|start| value(start)?.parse().ok())
                {
                    level.start = start;
                    level.restarts = true;
                }
            }
            let definition = attribute(definition, "abstractNumId").unwrap_or_default().to_owned();
            lists
                .insert(attribute(list, "numId").unwrap_or_default().to_owned(), List { definition, levels });
        }
        Self { lists, counters: HashMap::new() }
    }

    /// Counts one more item, and gives its label unless that is a bullet.
    pub fn next_label(&mut self, place: &ListPlace) -> Option<String> {
        let list = self.lists.get_mut(&place.list)?;
        let by_style =
            || list.levels.iter().position(|level| level.style.is_some() && level.style == place.style);
        let depth = place.level.or_else(by_style).unwrap_or(0).min(LEVELS - 1);
        let counters = self.counters.entry(list.definition.clone()).or_default();
        if std::mem::take(&mut list.levels[depth].restarts) {
            counters.restart(depth);
        }
        let numbers = counters.advance(depth, |level| list.levels[level].start);
        let own = &list.levels[depth];
        own.numerals?;
        let mut label = own.template.clone();
        for (index, number) in numbers.into_iter().enumerate() {
            let numerals = list.levels[index].numerals.filter(|_| !own.is_legal).unwrap_or(Numerals::Digits);
            label = label.replace(&format!("%{}", index + 1), &numerals.write(number));
        }
        Some(label).filter(|label| !label.trim().is_empty())
    }
}

impl Level {
    fn read(node: Node) -> Self {
        let stated = |name| elements(node, name).next().and_then(value);
        let numerals = match stated("numFmt").unwrap_or("decimal") {
            "bullet" => None,
            "none" => Some(Numerals::Hidden),
            "lowerLetter" => Some(Numerals::Letters),
            "upperLetter" => Some(Numerals::Capitals),
            "lowerRoman" => Some(Numerals::SmallRoman),
            "upperRoman" => Some(Numerals::Roman),
            "decimalZero" => Some(Numerals::TwoDigits),
            _ => Some(Numerals::Digits),
        };
        Self {
            start: stated("start").and_then(|start| start.parse().ok()).unwrap_or(1),
            restarts: false,
            numerals,
            template: stated("lvlText").unwrap_or_default().to_owned(),
            is_legal: child(node, "isLgl").is_some_and(is_on),
            style: stated("pStyle").map(str::to_owned),
        }
    }
}
