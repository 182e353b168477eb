//! Stored snapshots, and the quotes cut from them.

use std::fmt;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Document, Format, Locator, PartKind, sha256_hex};

/// Derived from a source's address and content, so the same snapshot always has the same id.
#[derive(
    Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(transparent)]
pub struct SourceId(String);

impl SourceId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// How a source's text was obtained.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "origin", content = "service", rename_all = "snake_case")]
pub enum Origin {
    File,
    Page,
    /// The reply of the named data service, such as a paper's abstract.
    Service(String),
    /// A transcript, whose headings are times such as `1:23`.
    Video,
    /// A picture. Its text is a `data:` address, and has no parts.
    Image,
}

/// A snapshot of a text as it was read. It is never extracted again, so offsets into it hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    id: SourceId,
    uri: String,
    #[serde(flatten)]
    origin: Origin,
    sha256: String,
    retrieved_at: DateTime<Utc>,
    document: Document,
}

impl Source {
    pub fn new(uri: String, origin: Origin, document: Document, at: DateTime<Utc>) -> Self {
        let sha256 = sha256_hex(&document.text);
        let described = [&document.title, &document.author, &document.published, &document.doi];
        let mut identity =
            serde_json::to_vec(&(&uri, &origin, &sha256, described, &document.parts)).unwrap_or_default();
        // A source without locations keeps the id that stored reports know it by.
        if !document.locations.is_empty() {
            identity.extend(serde_json::to_vec(&document.locations).unwrap_or_default());
        }
        let id = SourceId(format!("s{}", &sha256_hex(identity)[..15]));
        Self { id, uri, origin, sha256, retrieved_at: at, document }
    }

    pub fn id(&self) -> &SourceId {
        &self.id
    }

    pub fn uri(&self) -> &str {
        &self.uri
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether its text is the user's own, and not the web's.
    pub fn is_local(&self) -> bool {
        self.origin == Origin::File || self.uri.starts_with("corrobora:")
    }

    /// The same snapshot, for a reader who is not to know where it lies.
    pub fn shown_as(&self, uri: String) -> Self {
        Self { uri, ..self.clone() }
    }

    /// This source under the id by which a stored report knows an earlier form of it.
    pub fn in_place_of(self, earlier: &Self) -> Self {
        Self { id: earlier.id.clone(), ..self }
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn retrieved_at(&self) -> DateTime<Utc> {
        self.retrieved_at
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// The stated title, or else the last part of the address.
    pub fn title(&self) -> &str {
        let name = || self.uri.rsplit(['/', '\\']).find(|part| !part.is_empty());
        self.document.title.as_deref().or_else(name).unwrap_or(&self.uri)
    }

    /// The only way to make a [`Quote`]. `None` if the range is blank or not within the text.
    pub fn quote(&self, range: Range<usize>) -> Option<Quote> {
        let text = self.text().get(range.clone()).filter(|text| !text.trim().is_empty())?;
        let parts = &self.document.parts;
        let before = &parts[..parts.partition_point(|part| part.start <= range.start)];
        let part = before.last();
        let line = part.and_then(|part| {
            // Only these formats keep the original's line breaks within a paragraph.
            let counted = matches!(self.document.format, Format::Text | Format::Markdown);
            let lead = self.text().get(part.start..range.start).filter(|_| counted);
            Some(part.line? + lead.map_or(0, |lead| lead.matches('\n').count()) as u32)
        });
        // A data service's table has no headings, and may have very many rows.
        let is_table = parts.first().is_some_and(|part| part.kind == PartKind::TableHead)
            && self.document.format == Format::Text;
        let heading =
            if is_table { None } else { before.iter().rfind(|part| part.kind == PartKind::Heading) };
        let inside = parts[before.len()..].iter().take_while(|part| part.start < range.end);
        let mut code =
            inside.filter(|part| part.kind == PartKind::Code).map(|part| part.start - range.start).next();
        // Plain text that is one block is some service's data, and no code.
        let is_data = parts.len() == 1 && self.document.format == Format::Text;
        if !is_data && part.is_some_and(|part| part.kind == PartKind::Code && range.start < part.end) {
            code = Some(0);
        }
        let mut locator = self.document.locator_at(range.start).cloned();
        let is_in_sheet = locator.as_ref().is_some_and(|locator| locator.sheet.is_some());
        if is_in_sheet && let Some(first) = line {
            let last = parts[..parts.partition_point(|part| part.start < range.end)].last();
            let last = last.and_then(|part| part.line).unwrap_or(first);
            locator = locator.map(|locator| locator.in_rows(first, last.max(first)));
        }
        Some(Quote {
            code,
            layout: self.layout(before.len().saturating_sub(1), &range),
            locator: locator.map(Box::new),
            source: self.id.clone(),
            text: text.to_owned(),
            start: range.start,
            end: range.end,
            page: part.and_then(|part| part.page),
            line: line.filter(|_| self.origin == Origin::File && !is_in_sheet),
            section: heading.and_then(|part| self.text().get(part.range())).map(str::to_owned),
        })
    }

    /// The parts of a quote that has items or rows. `first` is the part in which `range` starts.
    fn layout(&self, first: usize, range: &Range<usize>) -> Vec<QuotePart> {
        if matches!(self.origin, Origin::Service(_)) {
            return Vec::new();
        }
        let mut layout = Vec::new();
        for part in self.document.parts[first..].iter().take_while(|part| part.start < range.end) {
            let is_whole = range.start <= part.start && part.end <= range.end;
            let kind = match part.kind {
                PartKind::Item => QuotePartKind::Item,
                PartKind::TableHead if is_whole => QuotePartKind::Head,
                PartKind::TableRow if is_whole => QuotePartKind::Row,
                PartKind::Code => QuotePartKind::Code,
                _ => QuotePartKind::Text,
            };
            let number = part.rank.filter(|_| kind == QuotePartKind::Item);
            layout.push(QuotePart { kind, start: part.start.saturating_sub(range.start), number });
        }
        let is_plain = match layout.as_slice() {
            [only] => only.kind != QuotePartKind::Row,
            parts => parts.iter().all(|part| part.kind == QuotePartKind::Text),
        };
        if is_plain { Vec::new() } else { layout }
    }

    /// Some rows of a source that is a [`Document::table`].
    pub fn rows(&self, rows: Range<usize>) -> Option<Quote> {
        let parts = self.document.parts.get(rows.start + 1..rows.end + 1)?;
        self.quote(parts.first()?.start..parts.last()?.end)
    }

    /// The source for a picture of the type `mime`.
    pub fn of_picture(uri: String, title: String, mime: &str, bytes: &[u8], at: DateTime<Utc>) -> Self {
        let text = format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes));
        Self::new(uri, Origin::Image, Document { text, title: Some(title), ..Document::default() }, at)
    }

    /// Its bytes, if it is a picture.
    pub fn picture(&self) -> Option<Vec<u8>> {
        let (kind, data) = self.text().strip_prefix("data:image/")?.split_once(";base64,")?;
        if ["jpeg", "png", "webp"].contains(&kind) { BASE64_STANDARD.decode(data).ok() } else { None }
    }

    /// Its site without "www.", if it is on the web.
    pub fn site(&self) -> Option<String> {
        if self.origin == Origin::File {
            return None;
        }
        let url = url::Url::parse(&self.uri).ok()?;
        Some(url.domain()?.trim_start_matches("www.").to_owned())
    }

    /// Whether the text still matches the digest taken when it was read.
    pub fn is_intact(&self) -> bool {
        sha256_hex(self.text()) == self.sha256
    }

    /// Whether `quote` is exactly the stated bytes of this source.
    pub fn holds(&self, quote: &Quote) -> bool {
        quote.source == self.id && self.text().get(quote.range()) == Some(quote.text())
    }

    /// Splits off the text, which a store keeps once however many sources share it.
    pub fn without_text(&self) -> Self {
        let Document {
            format,
            title,
            author,
            published,
            doi,
            site,
            parts,
            unread,
            skipped,
            locations,
            links,
            text: _,
        } = &self.document;
        let document = Document {
            format: *format,
            text: String::new(),
            title: title.clone(),
            author: author.clone(),
            published: published.clone(),
            doi: doi.clone(),
            site: site.clone(),
            parts: parts.clone(),
            unread: unread.clone(),
            skipped: skipped.clone(),
            locations: locations.clone(),
            links: links.clone(),
        };
        Self {
            id: self.id.clone(),
            uri: self.uri.clone(),
            origin: self.origin.clone(),
            sha256: self.sha256.clone(),
            retrieved_at: self.retrieved_at,
            document,
        }
    }

    /// The inverse of [`Source::without_text`], as read at the time `at`.
    pub fn with_text(mut self, text: String, at: DateTime<Utc>) -> Self {
        self.document.text = text;
        self.retrieved_at = at;
        self
    }
}

/// A byte range of a [`Source`].
///
/// One that was deserialised is trusted only after [`Source::holds`] has accepted it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Quote {
    source: SourceId,
    text: String,
    start: usize,
    end: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<String>,
    /// Its place in a file that has no pages or lines to go by, such as a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    locator: Option<Box<Locator>>,
    /// Where, within `text`, a block of code begins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    code: Option<usize>,
    /// Its paragraphs, items and rows, in order. It is empty for plain prose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    layout: Vec<QuotePart>,
}

/// A part of a quote's text, which runs up to the next one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct QuotePart {
    pub kind: QuotePartKind,
    /// In bytes of the quote's text.
    pub start: usize,
    /// That of an item in a numbered list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuotePartKind {
    Item,
    /// The row that names a table's columns. Here and in a row, cells are joined by ` | `.
    Head,
    Row,
    Code,
    #[serde(other)]
    Text,
}

impl Quote {
    pub fn source(&self) -> &SourceId {
        &self.source
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn page(&self) -> Option<u32> {
        self.page
    }

    pub fn line(&self) -> Option<u32> {
        self.line
    }

    pub fn locator(&self) -> Option<&Locator> {
        self.locator.as_deref()
    }

    /// The last place where this quote has `words`, as a quote of its own.
    pub fn narrowed(&self, words: &str) -> Option<Self> {
        if words.trim().is_empty() {
            return None;
        }
        let start = self.start + self.text.rfind(words)?;
        let (text, end) = (words.to_owned(), start + words.len());
        Some(Self { text, start, end, code: None, layout: Vec::new(), ..self.clone() })
    }

    /// Each part with its text. There are none for plain prose.
    pub fn parts(&self) -> Vec<(QuotePart, &str)> {
        let ends = self.layout.iter().skip(1).map(|next| next.start).chain([self.text.len()]);
        let with_text =
            |(part, end): (&QuotePart, usize)| Some((*part, self.text.get(part.start..end)?.trim_end()));
        self.layout.iter().zip(ends).map(with_text).collect::<Option<_>>().unwrap_or_default()
    }

    /// The words and the block of code that they introduce, if there is one.
    pub fn prose_and_code(&self) -> Option<(&str, &str)> {
        self.text.split_at_checked(self.code?)
    }

    /// The heading that the quoted words stand under.
    pub fn section(&self) -> Option<&str> {
        self.section.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Part;

    fn source(text: &str) -> Source {
        let part = Part {
            kind: PartKind::Paragraph,
            start: 0,
            end: text.len(),
            page: None,
            line: Some(4),
            rank: None,
        };
        let document = Document { text: text.to_owned(), parts: vec![part], ..Document::default() };
        Source::new("/notes/a.txt".to_owned(), Origin::File, document, DateTime::UNIX_EPOCH)
    }

    #[test]
    fn a_quote_is_whole_characters_within_the_text() {
        let source = source("café au lait");
        assert_eq!(source.quote(0..5).unwrap().text(), "café");
        for range in [0..4, 5..6, 3..3, 0..99] {
            assert_eq!(source.quote(range), None);
        }
    }

    #[test]
    fn a_quote_knows_its_line() {
        assert_eq!(source("One.\nTwo.\nThree.").quote(10..16).unwrap().line(), Some(6));
    }

    #[test]
    fn an_altered_text_no_longer_holds_its_quotes() {
        let original = source("It is 1,149 m long.");
        let quote = original.quote(0..19).unwrap();
        let altered = original.without_text().with_text("It is 1,420 m long.".into(), Utc::now());
        assert!(original.is_intact() && original.holds(&quote));
        assert!(!altered.is_intact() && !altered.holds(&quote));
    }
}
