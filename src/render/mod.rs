//! A report as Markdown, HTML or terminal text. This is the only code that writes links.
//!
//! `outline.rs` decides what is said and in which order. The others only spell it, each making
//! sure that text from users and pages stays text.

mod bibtex;
mod chart;
mod citations;
mod docx;
mod email;
mod html;
mod markdown;
mod opening;
mod outline;
mod pdf;
mod quotes;
mod spreadsheet;
mod terminal;
#[cfg(test)]
mod tests;
mod xml;

pub use bibtex::bibtex;
pub use citations::moment;
pub use docx::docx;
pub use email::email;
pub use html::{STYLE, html, html_of_quotes, pane};
pub use markdown::{markdown, note};
pub use pdf::pdf;
pub use spreadsheet::{csv, xlsx};
pub use terminal::terminal;

/// The sources that a report lists, in the order of their numbers.
pub fn numbered_sources(report: &crate::domain::Report) -> Vec<&crate::domain::SourceEntry> {
    citations::Citations::new(report).listed.into_iter().map(|(entry, _)| entry).collect()
}

/// Whether a file is one of our own reports, which must never be taken for evidence.
pub fn is_own_report(bytes: &[u8]) -> bool {
    let text = |part: &[u8]| String::from_utf8_lossy(part).into_owned();
    let head = text(&bytes[..bytes.len().min(400)]);
    let tail = text(&bytes[bytes.len().saturating_sub(200)..]);
    head.contains(html::GENERATOR)
        || (head.starts_with("{\"schema\":") && head.contains("\"question\":"))
        || tail
            .trim_end()
            .lines()
            .last()
            .is_some_and(|footer| footer.starts_with("*corrobora · ") && footer.contains(" · strategy "))
}

/// The mission that the footer names, if `text` is that of one of our own reports.
pub fn own_mission(text: &str) -> Option<crate::domain::MissionId> {
    let (id, rest) = text.rsplit_once("corrobora · ")?.1.split_once(" · ")?;
    id.replace('\\', "").parse().ok().filter(|_| rest.contains(" · strategy "))
}

/// Whether the character steers a terminal or reorders what is shown.
fn steers(c: char) -> bool {
    (c.is_control() && c != '\n') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` without the characters that steer a terminal or reorder what is shown.
pub fn printable(text: &str) -> String {
    text.chars().filter_map(|c| if c == '\t' { Some(' ') } else { (!steers(c)).then_some(c) }).collect()
}

/// The same JSON with those characters escaped, so that it is safe to print and still means the same.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        // Some readers of JSON lines take the two separators for the end of a line.
        if steers(c) || matches!(c, '\u{2028}' | '\u{2029}') {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// `value` as JSON on one line, safe to print.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value).map(|json| printable_json(&json))
}

/// `None` for an address that could run a script or open a file.
fn web_address(url: &url::Url) -> Option<String> {
    matches!(url.scheme(), "http" | "https").then(|| url.to_string())
}

fn one_line(text: &str) -> String {
    printable(&text.replace(['\n', '\r', '\u{2028}', '\u{2029}'], " "))
}
