//! ZIP archives and the XML in them, with limits on how far they may expand and nest.

use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use roxmltree::Node;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{MEGABYTE, ReadError};

/// How much may be unpacked from one archive in all.
const MAX_EXPANDED_BYTES: usize = 64 * MEGABYTE;
/// A workbook's XML is read as a stream, so it may be larger.
const MAX_STREAMED_BYTES: usize = 512 * MEGABYTE;
const MAX_XML_DEPTH: usize = 100;

pub(super) struct Archive<'a> {
    /// The archive as it was given.
    pub bytes: &'a [u8],
    zip: ZipArchive<Cursor<&'a [u8]>>,
    allowance: usize,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
        Ok(Self { bytes, zip, allowance: MAX_EXPANDED_BYTES })
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    /// Unpacks a text entry. Archives inside the archive are never opened.
    pub fn text(&mut self, name: &str) -> Result<String, ReadError> {
        let entry = self.zip.by_name(name).map_err(|error| unopened(name, error))?;
        // The size an entry declares may be a lie, so count what comes out.
        let mut bytes = Vec::new();
        entry.take(self.allowance as u64 + 1).read_to_end(&mut bytes).map_err(ReadError::damaged)?;
        if bytes.len() > self.allowance {
            self.allowance = 0;
            return Err(ReadError::over_limit(MAX_EXPANDED_BYTES));
        }
        self.allowance -= bytes.len();
        // XML in these archives is UTF-8, or UTF-16 with a byte order mark, which `decode` obeys.
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Refuses a workbook whose declared unpacked size is too large. If the declared size is false, the parser's
    /// deadline stops the reading instead.
    pub fn check_streamed_size(&self) -> Result<(), ReadError> {
        match self.zip.decompressed_size() {
            Some(size) if size > MAX_STREAMED_BYTES as u128 => Err(ReadError::over_limit(MAX_STREAMED_BYTES)),
            _ => Ok(()),
        }
    }

    pub fn stream(&mut self, name: &str) -> Result<impl Read, ReadError> {
        self.check_streamed_size()?;
        self.zip.by_name(name).map_err(|error| unopened(name, error))
    }
}

fn unopened(name: &str, error: ZipError) -> ReadError {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ReadError::PasswordProtected,
        ZipError::FileNotFound => ReadError::Damaged(format!("{name} is missing")),
        error => ReadError::damaged(error),
    }
}

/// The entry that `href` names, seen from the entry `base`.
pub(super) fn resolve(base: &str, href: &str) -> String {
    let href = percent_decode_str(href.split('#').next().unwrap_or(href)).decode_utf8_lossy();
    let mut path: Vec<&str> = if href.starts_with('/') { Vec::new() } else { base.split('/').collect() };
    path.pop();
    for segment in href.split('/') {
        match segment {
            ".." => drop(path.pop()),
            "." | "" => {}
            name => path.push(name),
        }
    }
    path.join("/")
}

/// Parses XML that is shallow enough to be walked by recursion.
pub(super) fn xml(text: &str) -> Result<roxmltree::Document<'_>, ReadError> {
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1) {
        let tag = tag.split('>').next().unwrap_or(tag);
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_XML_DEPTH {
            return Err(ReadError::TooDeep(MAX_XML_DEPTH));
        }
    }
    let options = roxmltree::ParsingOptions {
        // A bare DOCTYPE is harmless; entities can expand without bound.
        allow_dtd: !text.contains("<!ENTITY"),
        ..roxmltree::ParsingOptions::default()
    };
    roxmltree::Document::parse_with_options(text.trim_start(), options).map_err(ReadError::damaged)
}

/// The elements under `node` that have this name, in any namespace.
pub(super) fn elements<'a, 'input>(
    node: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The children of `parent` that have this name, in any namespace.
pub(super) fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.children().filter(move |node| node.tag_name().name() == name)
}

pub(super) fn child<'a, 'input>(parent: Node<'a, 'input>, name: &'static str) -> Option<Node<'a, 'input>> {
    children(parent, name).next()
}

/// The value of the attribute that has this name, in any namespace.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

pub(super) fn number(node: Node, name: &str) -> Option<usize> {
    attribute(node, name)?.parse().ok()
}

/// The text of the first element with this name.
pub(super) fn element_text(node: Node, name: &'static str) -> Option<String> {
    super::metadata::field(elements(node, name).next()?.text()?)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::zip;
    use super::*;

    #[test]
    fn expansion_is_counted_over_all_entries() {
        let bytes = zip(&[("a", "123456")]);
        let mut archive = Archive::open(&bytes).unwrap();
        archive.allowance = 10;
        assert_eq!(archive.text("a").unwrap(), "123456");
        assert!(matches!(archive.text("a"), Err(ReadError::TooLarge(_))));
    }

    #[test]
    fn deep_nesting_and_entities_are_refused() {
        assert!(xml(&format!("{}{}", "<a>".repeat(50_000), "</a>".repeat(50_000))).is_err());
        assert!(xml("<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>").is_err());
    }
}
