//! What a page's styles and controls do to its text: strike it out, raise it, or fold it away until it is asked for.

use std::collections::{HashMap, HashSet};

use dom_query::{Element, NodeRef};

use crate::read::runs::Shift;
use crate::read::symbols::Font;
use crate::read::typography::squeeze;

/// Words of a class that mark a panel which a click opens.
const PANEL_STEMS: [&str; 6] = ["accordion", "collaps", "tab-pane", "tabpanel", "tab-content", "faq"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    pub is_struck: bool,
    pub shift: Shift,
    pub font: Font,
}

#[derive(Default)]
pub(super) struct Presentation {
    /// The look of each CSS class. Only rules whose selector is one class are obeyed, since others hold only in some
    /// places.
    looks: HashMap<String, Look>,
    /// The ids of the panels that a control opens, each with the control's words if that is a tab.
    panels: HashMap<String, Option<String>>,
    /// The ids that links within the page lead to.
    pub link_targets: HashSet<String>,
}

impl Presentation {
    pub fn of(root: NodeRef) -> Self {
        let mut found = Self::default();
        for node in root.descendants_it() {
            let Some(element) = node.element_ref() else { continue };
            if &*element.name.local == "style" {
                found.add_rules(&node.text());
            }
            for attribute in &element.attrs {
                let id = attribute.value.trim_start_matches('#');
                match &*attribute.name.local {
                    "aria-controls" | "data-target" | "data-bs-target"
                        if !element.has_attr("aria-haspopup") =>
                    {
                        let is_tab = element.attr("role").as_deref() == Some("tab")
                            && &*element.name.local == "button";
                        found.panels.insert(id.to_owned(), is_tab.then(|| squeeze(&node.text())));
                    }
                    "href" if id.len() < attribute.value.len() => {
                        found.link_targets.insert(id.to_owned());
                    }
                    _ => {}
                }
            }
        }
        found
    }

    fn add_rules(&mut self, sheet: &str) {
        if !["line-through", "super"].iter().any(|word| sheet.contains(word)) {
            return;
        }
        for (selectors, style) in sheet.split('}').filter_map(|rule| rule.split_once('{')) {
            let look = look_of(style);
            if look == Look::default() || style.contains('{') {
                continue;
            }
            for selector in selectors.split(',') {
                let class = selector.trim().trim_start_matches("span").strip_prefix('.');
                if let Some(class) =
                    class.filter(|class| class.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
                {
                    self.looks.insert(class.to_owned(), look);
                }
            }
        }
    }

    pub fn look(&self, element: &Element) -> Look {
        let mut look = Look::default();
        for attribute in &element.attrs {
            let said = match &*attribute.name.local {
                "style" => look_of(&attribute.value),
                "face" => Look { font: Font::named(&attribute.value), ..look },
                "class" => {
                    let mut classes = attribute.value.split_ascii_whitespace();
                    let named = |class: &str| match class {
                        "line-through" | "text-decoration-line-through" => {
                            Some(Look { is_struck: true, ..look })
                        }
                        _ => self.looks.get(class).copied(),
                    };
                    classes.find_map(named).unwrap_or(look)
                }
                _ => continue,
            };
            if said != Look::default() {
                look = said;
            }
        }
        match &*element.name.local {
            "del" | "s" | "strike" => look.is_struck = true,
            "sup" => look.shift = Shift::Raised,
            "sub" => look.shift = Shift::Lowered,
            _ => {}
        }
        look
    }

    /// Whether the element is hidden only until the reader opens it, as a tab or an accordion is.
    pub fn is_panel(&self, element: &Element) -> bool {
        element.attrs.iter().any(|attribute| match &*attribute.name.local {
            "role" => matches!(&*attribute.value, "tabpanel" | "region"),
            "id" => self.panels.contains_key(&*attribute.value),
            "class" => PANEL_STEMS.iter().any(|stem| attribute.value.contains(stem)),
            _ => false,
        })
    }

    /// The words of the tab that opens this panel, without which its text could be taken for another tab's.
    pub fn tab_name(&self, node: NodeRef) -> Option<String> {
        if self.panels.is_empty() {
            return None;
        }
        self.panels.get(&*node.attr("id")?)?.clone()
    }
}

fn look_of(style: &str) -> Look {
    let mut look = Look::default();
    for (property, value) in style.split(';').filter_map(|declaration| declaration.split_once(':')) {
        match (property.trim(), value.trim()) {
            ("text-decoration" | "text-decoration-line", value) => {
                look.is_struck = value.contains("line-through")
            }
            ("vertical-align", "super") => look.shift = Shift::Raised,
            ("font-family", name) => look.font = Font::named(name),
            _ => {}
        }
    }
    look
}
