//! An article that a page holds as JSON, for a script to show.

use dom_query::NodeRef;
use serde_json::Value;

use super::attribute;
use crate::read::typography::{ends_sentence, width};

/// A page that shows more than this has its article in the markup.
const MAX_SHELL_WIDTH: usize = 600;
/// The names under which schema.org and the usual frameworks keep an article's text, in lower case.
const BODY_NAMES: [&str; 8] =
    ["articlebody", "body", "bodyhtml", "content", "contenthtml", "html", "rendered", "text"];

/// The article as HTML, if the page shows far less than that itself.
pub(super) fn article(root: NodeRef, shown_width: usize) -> Option<String> {
    if shown_width > MAX_SHELL_WIDTH {
        return None;
    }
    let mut longest = String::new();
    for script in root
        .descendants_it()
        .filter(|node| node.has_name("script") && attribute(*node, "type").ends_with("json"))
    {
        // Raw line ends inside strings are a common mistake.
        let json = script.text().replace(['\n', '\t'], " ");
        let found = body_in(&serde_json::from_str(&json).unwrap_or_default());
        if found.len() > longest.len() {
            longest = found;
        }
    }
    let is_longer = width(&super::strip_markup(&longest)) > 2 * shown_width + 50;
    (is_longer && super::check_nesting(&longest).is_ok()).then_some(longest)
}

/// The longest text under one of `BODY_NAMES`, as HTML. The texts of a list's items are joined, since an article may
/// be kept as a list of paragraphs.
fn body_in(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(body_in).collect(),
        Value::Object(members) => {
            let text = |(name, value): (&String, &Value)| match value.as_str() {
                Some(text) if BODY_NAMES.contains(&name.to_lowercase().replace('_', "").as_str()) => {
                    as_html(text)
                }
                _ => body_in(value),
            };
            members.iter().map(text).max_by_key(String::len).unwrap_or_default()
        }
        _ => String::new(),
    }
}

/// The text as HTML, or an empty string if it has neither markup nor a full sentence.
fn as_html(text: &str) -> String {
    if text.contains("</") {
        format!("<div>{text}</div>")
    } else if text
        .split_inclusive(['.', '。'])
        .any(|sentence| width(sentence) > 30 && ends_sentence(sentence))
    {
        text.lines().map(|line| format!("<p>{}</p>", line.replace('<', "&lt;"))).collect()
    } else {
        String::new()
    }
}
