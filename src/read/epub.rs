//! EPUB books: the chapters of the spine, in reading order.

use std::collections::HashMap;

use super::archive::{Archive, element_text, elements, resolve, xml};
use super::builder::Builder;
use super::place::Place;
use super::{Hint, ReadError, html, metadata};
use crate::domain::{Document, Format};

/// The entry that makes an archive an EPUB.
pub(super) const CONTAINER: &str = "META-INF/container.xml";

pub(super) fn read(archive: &mut Archive, _: &Hint) -> Result<Document, ReadError> {
    let container = archive.text(CONTAINER)?;
    let package_path = elements(xml(&container)?.root(), "rootfile")
        .find_map(|file| file.attribute("full-path").map(str::to_owned))
        .ok_or_else(|| ReadError::damaged("it names no package file"))?;
    let package = archive.text(&package_path)?;
    let package = xml(&package)?;
    let package = package.root();
    // Fonts are often listed here too, which is harmless.
    let encrypted = archive.text("META-INF/encryption.xml").unwrap_or_default();

    let mut builder = Builder::new(Format::Epub);
    for href in chapters(package) {
        let path = resolve(&package_path, href);
        if encrypted.contains(&path) {
            return Err(ReadError::PasswordProtected);
        }
        match archive.text(&path) {
            Ok(chapter) => {
                html::check_nesting(&chapter)?;
                html::append_whole(&chapter, Place::default(), &mut builder);
            }
            Err(ReadError::Damaged(_)) => builder.unread.add("chapters missing or damaged", path),
            Err(error) => return Err(error),
        }
    }
    let authors: Vec<&str> = elements(package, "creator").filter_map(|name| name.text()).collect();
    Ok(Document {
        title: element_text(package, "title"),
        author: metadata::field(&authors.join(", ")),
        published: element_text(package, "date").and_then(|date| metadata::date(&date)),
        doi: elements(package, "identifier").find_map(|id| metadata::doi(id.text()?)),
        ..builder.finish()
    })
}

fn chapters<'a>(package: roxmltree::Node<'a, '_>) -> Vec<&'a str> {
    let mut files: HashMap<&str, &str> = elements(package, "item")
        .filter(|item| item.attribute("media-type").is_none_or(|kind| kind.contains("html")))
        .filter_map(|item| item.attribute("id").zip(item.attribute("href")))
        .collect();
    // Taking each file out reads it once, however often the spine names it.
    elements(package, "itemref").filter_map(|entry| files.remove(entry.attribute("idref")?)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{epub, parts};
    use super::super::{Hint, parse};
    use crate::domain::PartKind::{Heading, Paragraph};

    #[test]
    fn chapters_follow_the_spine_and_a_missing_one_is_reported() {
        let document = parse(&epub(), &Hint::default()).unwrap();
        let expected = [(Heading, "One"), (Paragraph, "It began."), (Paragraph, "It ended.")];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.title.as_deref(), Some("Bridges"));
        assert_eq!(document.published.as_deref(), Some("2021-05"));
        assert!(document.unread.is_some());
    }
}
