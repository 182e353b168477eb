//! Tells a file's type from its bytes. The name only separates Markdown, CSV and plain text.

use super::charset::is_unprintable;
use super::formats::{self, FORMATS, Reader};
use super::{Hint, ReadError};
use crate::domain::{Document, Format};

pub(super) enum Container {
    /// With its reader.
    Binary(fn(&[u8]) -> Result<Document, ReadError>),
    Zip,
    Text,
}

const IMAGE: &str = "an image";
const ARCHIVE: &str = "a compressed archive";
const MEDIA: &str = "audio or video";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/// Offset, magic bytes and description of types that are recognised only to be named.
const UNSUPPORTED: &[(usize, &[u8], &str)] = &[
    (0, b"\x89PNG", IMAGE),
    (0, b"\xff\xd8\xff", IMAGE),
    (0, b"GIF87a", IMAGE),
    (0, b"GIF89a", IMAGE),
    (0, b"II*\0", IMAGE),
    (0, b"MM\0*", IMAGE),
    (8, b"WEBPVP8", IMAGE),
    (4, b"ftypheic", IMAGE),
    (4, b"ftypavif", IMAGE),
    (3, b"\x18ftyp", MEDIA),
    (4, b"ftypisom", MEDIA),
    (4, b"ftypmp4", MEDIA),
    (8, b"WAVEfmt", MEDIA),
    (0, b"ID3\x03", MEDIA),
    (0, b"ID3\x04", MEDIA),
    (0, b"OggS\0", MEDIA),
    (0, b"\x1a\x45\xdf\xa3", MEDIA),
    (0, b"\x1f\x8b", ARCHIVE),
    (0, b"\xfd7zXZ", ARCHIVE),
    (0, b"7z\xbc\xaf", ARCHIVE),
    (0, b"Rar!\x1a", ARCHIVE),
    (0, b"\x28\xb5\x2f\xfd", ARCHIVE),
    (4, b"1AY&SY", ARCHIVE),
    (257, b"ustar\0", "a tar archive"),
    (257, b"ustar  \0", "a tar archive"),
    (0, b"{\\rtf", "an RTF document"),
    (0, b"%!PS", "a PostScript file"),
    (60, b"BOOKMOBI", "a Kindle book"),
    (0, b"SQLite format 3\0", "a database"),
    (0, b"\x7fELF", "a program"),
    (0, b"MZ\x90\0", "a program"),
];

const HTML_TAGS: &[&str] = &[
    "html", "head", "body", "title", "meta", "link", "script", "style", "div", "p", "h1", "h2", "h3",
    "table", "article", "main", "section", "ul", "ol", "span", "a", "b", "br", "center",
];

pub(super) fn container(bytes: &[u8]) -> Result<Container, ReadError> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") {
        return Ok(Container::Zip);
    }
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(compound_file(bytes));
    }
    for &(offset, magic, looks_like) in UNSUPPORTED {
        if bytes.get(offset..offset + magic.len()) == Some(magic) {
            return Err(ReadError::unsupported(looks_like));
        }
    }
    for entry in FORMATS {
        if let Reader::Binary { is_one, read } = entry.reader
            && is_one(bytes)
        {
            return Ok(Container::Binary(read));
        }
    }
    Ok(Container::Text)
}

pub(super) fn is_pdf(bytes: &[u8]) -> bool {
    // Servers sometimes put junk before a PDF's header, and notes sometimes mention one.
    let head = &bytes[..bytes.len().min(1024)];
    head.starts_with(b"%PDF-") || (contains(head, b"%PDF-") && contains(bytes, b"endobj"))
}

/// Office wraps both its old formats and its encrypted new ones in a compound file.
fn compound_file(bytes: &[u8]) -> ReadError {
    let has_stream = |name: &str| {
        let name: Vec<u8> = name.encode_utf16().flat_map(u16::to_le_bytes).collect();
        contains(bytes, &name)
    };
    if has_stream("EncryptedPackage") {
        ReadError::PasswordProtected
    } else if has_stream("WordDocument") {
        ReadError::unsupported("an old Word document (.doc)")
    } else if has_stream("Workbook") {
        ReadError::unsupported("a spreadsheet (.xls)")
    } else {
        ReadError::unsupported("an old Office file")
    }
}

fn contains(bytes: &[u8], needle: &[u8]) -> bool {
    bytes.windows(needle.len()).any(|window| window == needle)
}

pub(super) fn syntax(text: &str, hint: &Hint) -> Result<Format, ReadError> {
    let syntax = guess(text, hint)?;
    if matches!(syntax, Format::Html) {
        super::html::check_nesting(text)?;
    }
    Ok(syntax)
}

fn guess(text: &str, hint: &Hint) -> Result<Format, ReadError> {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(4096)].to_ascii_lowercase();
    let unprintable = head.chars().filter(|&c| is_unprintable(c)).count();
    if unprintable > 2 && unprintable * 20 > head.chars().count() {
        return Err(ReadError::unsupported("binary data"));
    }
    let extension = extension(hint);
    let media_type = hint.content_type.as_deref().unwrap_or_default();
    let media_type = media_type.to_ascii_lowercase();
    let first_tag = first_tag(&head);
    if head.starts_with("<!doctype html") || first_tag == Some("html") {
        return Ok(Format::Html);
    }
    if first_tag == Some("svg") {
        return Err(ReadError::unsupported(IMAGE));
    }
    let is_served_as_html = media_type.contains("html");
    // Markdown may open with an HTML tag, so its name counts for more than a fragment does.
    let named = formats::named(if is_served_as_html { "" } else { &extension }, &media_type);
    if named == Some(Format::Markdown) {
        return Ok(Format::Markdown);
    }
    let opens_as_html = first_tag.is_some_and(|tag| HTML_TAGS.contains(&tag));
    let said_html = is_served_as_html || extension.contains("htm");
    let has_tags = text.contains("</") || head.contains("<p>") || head.contains("<br");
    if opens_as_html || (said_html && has_tags) || (head.contains("<html") && head.contains("<head")) {
        return Ok(Format::Html);
    }
    // A server may call a CSV file HTML, which its lack of tags has disproved by now.
    let is_csv = formats::named(&extension, "") == Some(Format::Csv);
    Ok(if is_csv { Format::Csv } else { named.unwrap_or(Format::Text) })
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

fn extension(hint: &Hint) -> String {
    let mut name = hint.name.as_deref().unwrap_or_default();
    if name.contains("://") {
        name = name.split(['?', '#']).next().unwrap_or(name);
    }
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{named, zip};
    use super::super::parse;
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
            assert_eq!(syntax(text, &named(name)), Ok(expected), "{name}");
        }
    }

    #[test]
    fn unreadable_files_say_what_they_are() {
        let noise: Vec<u8> = (0..=255).cycle().take(2000).collect();
        let cases = [
            (b"\x89PNG\r\n\x1a\n".to_vec(), "an image"),
            (zip(&[("xl/workbook.xml", "<a/>")]), "a spreadsheet"),
            (zip(&[("notes.txt", "Hello.")]), "archive"),
            (noise, "binary data"),
            (b" \n".to_vec(), "empty"),
            (b"PK\x03\x04 cut off".to_vec(), "damaged"),
        ];
        for (bytes, expected) in cases {
            let message = parse(&bytes, &named("file.txt")).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
