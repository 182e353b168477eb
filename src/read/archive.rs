//! ZIP archives and the XML in them, with limits on how far they may expand and nest.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{MEGABYTE, ReadError, decode_text};

/// How much may be unpacked from one archive in all.
const MAX_EXPANDED_BYTES: usize = 64 * MEGABYTE;
const MAX_XML_DEPTH: usize = 100;

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    allowance: usize,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
        Ok(Self { zip, allowance: MAX_EXPANDED_BYTES })
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    /// Unpacks a text entry. Archives inside the archive are never opened.
    pub fn text(&mut self, name: &str) -> Result<String, ReadError> {
        let entry = self.zip.by_name(name).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ReadError::PasswordProtected,
            ZipError::FileNotFound => ReadError::Damaged(format!("{name} is missing")),
            error => ReadError::damaged(error),
        })?;
        // The size an entry declares may be a lie, so count what comes out.
        let mut bytes = Vec::new();
        entry.take(self.allowance as u64 + 1).read_to_end(&mut bytes).map_err(ReadError::damaged)?;
        let remaining = self.allowance.checked_sub(bytes.len());
        self.allowance = remaining.unwrap_or(0);
        remaining.ok_or_else(|| ReadError::over_limit(MAX_EXPANDED_BYTES))?;
        Ok(decode_text(&bytes))
    }

    /// Names an archive that is neither DOCX nor EPUB.
    pub fn unsupported(&self) -> ReadError {
        ReadError::unsupported(if self.has("xl/workbook.xml") {
            "a spreadsheet (.xlsx)"
        } else if self.has("ppt/presentation.xml") {
            "a presentation (.pptx)"
        } else if self.has("content.xml") {
            "an OpenDocument file"
        } else {
            "a ZIP archive"
        })
    }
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
    node: roxmltree::Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = roxmltree::Node<'a, 'input>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The text of the first element with this name.
pub(super) fn element_text(node: roxmltree::Node, name: &'static str) -> Option<String> {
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
