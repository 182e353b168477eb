//! Markdown without its markup. Soft line breaks stay, so that a quote's line can be counted.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::builder::{Builder, LineCounter, Place, join_cells, opening_heading};
use super::typography::squeeze;
use super::{html, metadata};
use crate::domain::{Document, Format, PartKind};

pub(super) fn read(text: &str) -> Document {
    let (front_matter, body_start) = front_matter(text).unwrap_or_default();
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_DEFINITION_LIST
        | Options::ENABLE_WIKILINKS
        | Options::ENABLE_GFM;
    let mut lines = LineCounter::new(text);
    let mut reader = Reader::new();
    for (event, range) in Parser::new_ext(&text[body_start..], options).into_offset_iter() {
        reader.take(event, lines.line_at(body_start + range.start));
    }
    let mut document = reader.builder.finish();
    let value = |keys: &[&str]| keys.iter().find_map(|key| front_matter_value(front_matter, key));
    document.title = value(&["title"]).or_else(|| opening_heading(&document));
    document.author = value(&["author", "authors"]);
    document.published = value(&["date", "published", "year"]).and_then(|date| metadata::date(&date));
    document.doi = value(&["doi"]).and_then(|doi| metadata::doi(&doi));
    metadata::fill_from_front(&mut document);
    document
}

struct Reader {
    builder: Builder,
    /// The kind that text takes in each open block, innermost last.
    kinds: Vec<PartKind>,
    /// The level or number that the next part takes.
    rank: Option<u32>,
    /// For each open list, the number of its next item, if it is numbered.
    lists: Vec<Option<u64>>,
    text: String,
    line: Option<u32>,
    cells: Vec<String>,
    /// How many images and struck-out spans are open: their text is not the author's claim.
    muted: usize,
}

impl Reader {
    fn new() -> Self {
        Self {
            builder: Builder::new(Format::Markdown),
            kinds: Vec::new(),
            rank: None,
            lists: Vec::new(),
            text: String::new(),
            line: None,
            cells: Vec::new(),
            muted: 0,
        }
    }

    fn take(&mut self, event: Event, line: u32) {
        match event {
            Event::Start(Tag::Image { .. } | Tag::Strikethrough) => self.muted += 1,
            Event::End(TagEnd::Image | TagEnd::Strikethrough) => {
                self.muted = self.muted.saturating_sub(1);
            }
            Event::End(TagEnd::TableCell) => {
                self.cells.push(squeeze(&std::mem::take(&mut self.text)));
            }
            Event::Start(tag) => {
                if let Some(kind) = self.kind_of(tag.to_end()) {
                    self.flush();
                    self.kinds.push(kind);
                }
                self.note_rank(&tag);
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::End(tag) if self.kind_of(tag).is_some() => {
                match tag {
                    TagEnd::HtmlBlock => self.flush_html(),
                    TagEnd::TableHead | TagEnd::TableRow => {
                        self.text = join_cells(&std::mem::take(&mut self.cells));
                    }
                    _ => {}
                }
                self.flush();
                self.kinds.pop();
            }
            Event::Text(text) | Event::Code(text) | Event::Html(text) if self.muted == 0 => {
                self.line.get_or_insert(line);
                self.text.push_str(&text);
            }
            Event::SoftBreak | Event::HardBreak if !self.text.is_empty() => self.text.push('\n'),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
            _ => {}
        }
    }

    fn note_rank(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::Heading { level, .. } => self.rank = Some(*level as u32),
            Tag::List(first) => self.lists.push(*first),
            Tag::Item => {
                self.rank = None;
                if let Some(Some(next)) = self.lists.last_mut() {
                    self.rank = u32::try_from(*next).ok();
                    *next += 1;
                }
            }
            _ => {}
        }
    }

    /// The kind of part that a tag holds, or `None` if it does not delimit one.
    fn kind_of(&self, tag: TagEnd) -> Option<PartKind> {
        Some(match tag {
            TagEnd::Heading(_) => PartKind::Heading,
            TagEnd::CodeBlock => PartKind::Code,
            TagEnd::Item => PartKind::Item,
            TagEnd::DefinitionListTitle => PartKind::Term,
            TagEnd::TableHead => PartKind::TableHead,
            TagEnd::TableRow => PartKind::TableRow,
            TagEnd::FootnoteDefinition => PartKind::Note,
            TagEnd::DefinitionListDefinition => PartKind::Paragraph,
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.kind(),
            _ => return None,
        })
    }

    fn kind(&self) -> PartKind {
        self.kinds.last().copied().unwrap_or(PartKind::Paragraph)
    }

    fn flush(&mut self) {
        let place = self.line.take().map(Place::line).unwrap_or_default();
        if !self.text.trim().is_empty() {
            let rank = self.rank.take().filter(|_| matches!(self.kind(), PartKind::Heading | PartKind::Item));
            self.builder.push_ranked(self.kind(), rank, &self.text, place);
        }
        self.text.clear();
    }

    fn flush_html(&mut self) {
        let place = self.line.map(Place::line).unwrap_or_default();
        html::append_whole(&std::mem::take(&mut self.text), place, &mut self.builder);
    }
}

/// The YAML or TOML that opens a file, and the offset of what follows it.
fn front_matter(text: &str) -> Option<(&str, usize)> {
    let fence = ["---", "+++"].into_iter().find(|fence| text.starts_with(fence))?;
    let rest = text[fence.len()..].strip_prefix('\n')?;
    let (matter, body) = rest.split_once(&format!("\n{fence}"))?;
    // Otherwise the fences are two horizontal rules.
    let first_line = matter.lines().find(|line| !line.starts_with('#'))?;
    first_line.contains([':', '=']).then_some((matter, text.len() - body.len()))
}

/// A top-level scalar, or a list or folded block joined into one line.
fn front_matter_value(matter: &str, key: &str) -> Option<String> {
    let unquote = |value: &str| value.trim().trim_matches(['"', '\'']).to_owned();
    let mut lines = matter.lines();
    let value = lines.find_map(|line| {
        let (name, value) = line.split_once([':', '='])?;
        name.trim_end().eq_ignore_ascii_case(key).then_some(value.trim())
    })?;
    let nested = lines.take_while(|line| line.starts_with([' ', '-'])).map(str::trim);
    let joined = if let Some(list) = value.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        list.split(',').map(unquote).collect::<Vec<_>>().join(", ")
    } else if value.starts_with(['>', '|']) {
        nested.collect::<Vec<_>>().join(" ")
    } else if value.is_empty() {
        let items = nested.filter_map(|line| line.strip_prefix("- "));
        items.map(|item| unquote(item.trim_start_matches("name:"))).collect::<Vec<_>>().join(", ")
    } else {
        unquote(value)
    };
    metadata::field(&joined)
}

#[cfg(test)]
mod tests {
    use PartKind::{Apparatus, Code, Heading, Item, Paragraph, TableHead, TableRow};

    use super::super::fixtures::{MARKDOWN, parts};
    use super::*;

    #[test]
    fn markup_goes_and_lines_stay() {
        let document = read(MARKDOWN);
        let expected = [
            (Heading, "Length"),
            (Paragraph, "It is 1,149 m long,\nsays the register."),
            (Item, "four lanes"),
            (Item, "one for buses"),
            (TableHead, "Kind | Toll"),
            (TableRow, "Car | 2"),
            (Code, "span = 410"),
            (Apparatus, "References"),
            (Apparatus, "Roe (2001). Bridges."),
        ];
        assert_eq!(parts(&document), expected);
        let lines: Vec<_> = document.parts.iter().flat_map(|part| part.line).collect();
        assert_eq!(lines, [9, 11, 14, 15, 17, 19, 22, 25, 27]);
    }

    #[test]
    fn front_matter_is_read() {
        let document = read(MARKDOWN);
        assert_eq!(document.title.as_deref(), Some("Varde: a bridge"));
        assert_eq!(document.author.as_deref(), Some("A. Roe, B. Doe"));
        assert_eq!(document.published.as_deref(), Some("2021-05-03"));
        assert_eq!(document.doi.as_deref(), Some("10.1000/xyz"));
    }
}
