//! Tells which kind of text a file is: HTML, Markdown, JSON and so on. Its markup counts for more than its name.

use super::sniff::{HEAD_BYTES, extension};
use super::{Hint, ReadError, formats, html};
use crate::domain::Format;

const HTML_TAGS: &[&str] = &[
    "html", "head", "body", "title", "meta", "link", "script", "style", "div", "p", "h1", "h2", "h3",
    "table", "article", "main", "section", "ul", "ol", "span", "a", "b", "br", "center",
];

/// Fails for an SVG drawing, and for HTML that is nested too deeply to parse.
pub(super) fn format_of(text: &str, hint: &Hint) -> Result<Format, ReadError> {
    let format = guess(text, hint)?;
    if format == Format::Html {
        html::check_nesting(text)?;
    }
    Ok(format)
}

fn guess(text: &str, hint: &Hint) -> Result<Format, ReadError> {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(HEAD_BYTES)].to_ascii_lowercase();
    if text.starts_with("WEBVTT") {
        return Ok(Format::Captions);
    }
    let extension = extension(hint);
    let media_type = hint.content_type.as_deref().unwrap_or_default();
    let media_type = media_type.to_ascii_lowercase();
    let first_tag = first_tag(&head);
    if head.starts_with("<!doctype html") || first_tag == Some("html") {
        return Ok(Format::Html);
    }
    if first_tag == Some("svg") {
        return Err(ReadError::unsupported("a drawing (.svg)"));
    }
    let is_served_as_html = media_type.contains("html");
    // Markdown may open with an HTML tag, so its name counts for more than a fragment does.
    let named = formats::named(if is_served_as_html { "" } else { &extension }, &media_type);
    // JSON may hold a whole page in a string.
    if let Some(format @ (Format::Markdown | Format::Json | Format::Notebook)) = named {
        return Ok(format);
    }
    let opens_as_html = first_tag.is_some_and(|tag| HTML_TAGS.contains(&tag));
    let said_html = is_served_as_html || extension.contains("htm");
    let has_tags = text.contains("</") || head.contains("<p>") || head.contains("<br");
    if opens_as_html || (said_html && has_tags) || (head.contains("<html") && head.contains("<head")) {
        return Ok(Format::Html);
    }
    // A server may call any file HTML, which its lack of tags has disproved by now.
    Ok(formats::named(&extension, "").or(named).unwrap_or(Format::Text))
}

/// The name of the element that opens the text, after any comments and declarations.
fn first_tag(mut head: &str) -> Option<&str> {
    loop {
        let tag = head.trim_start().strip_prefix('<')?;
        if !tag.starts_with(['!', '?']) {
            return tag.split([' ', '\n', '\t', '>', '/']).next();
        }
        let close = if tag.starts_with("!--") { "-->" } else { ">" };
        head = tag.split_once(close)?.1;
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::named;
    use super::*;

    #[test]
    fn the_bytes_overrule_the_name() {
        let cases = [
            ("<!DOCTYPE html><p>Hi", "notes.md", Format::Html),
            ("<!-- saved --><div>Hi</div>", "page.pdf", Format::Html),
            ("<p align=center>Hi</p>\n\n# Title", "README.md", Format::Markdown),
            ("a;b", "https://example.org/t.CSV?v=1.2", Format::Csv),
            ("Just words.", "page.html", Format::Text),
            ("Wrap it in <p> and </p>.", "notes.txt", Format::Text),
        ];
        for (text, name, expected) in cases {
            assert_eq!(format_of(text, &named(name)), Ok(expected), "{name}");
        }
    }
}
