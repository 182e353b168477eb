//! Markdown without its markup. Soft line breaks stay, so that a quote's line can be counted.

use gray_matter::Pod;
use gray_matter::engine::{Engine, YAML};
use pulldown_cmark::{Event, MetadataBlockKind, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use super::builder::{Builder, opening_heading};
use super::place::{LineCounter, Place};
use super::runs::{Shift, shifted_after};
use super::tables::join_cells;
use super::typography::squeeze;
use super::{html, marks, metadata};
use crate::domain::{Document, Format, PartKind};

pub(super) fn read(text: &str) -> Document {
    let FrontMatter { values, end: body_start } = front_matter(text).unwrap_or_default();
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
    let value = |keys: &[&str]| keys.iter().find_map(|key| metadata::field(&in_words(values.get(key)?)));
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
    /// Where the text within an open `<sup>` or `<sub>` begins.
    shifted_from: Option<usize>,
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
            shifted_from: None,
        }
    }

    fn take(&mut self, event: Event, line: u32) {
        match event {
            Event::Start(Tag::Image { .. }) => {
                // Within a sentence, a picture stands for a sign or a formula.
                if self.text.trim_end_matches(' ').ends_with(char::is_alphanumeric)
                    && self.kind() != PartKind::Heading
                {
                    self.text = format!("{} {} ", self.text.trim_end(), marks::PICTURE);
                }
                self.muted += 1;
            }
            Event::Start(Tag::Strikethrough) => self.muted += 1,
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
                        self.text = join_cells(std::mem::take(&mut self.cells).iter().map(String::as_str));
                    }
                    _ => {}
                }
                self.flush();
                self.kinds.pop();
            }
            Event::Text(text) | Event::Code(text) | Event::Html(text) if self.muted == 0 => {
                self.line.get_or_insert(line);
                // Leaving out what stood between two spaces must not leave both.
                let is_doubled = self.text.ends_with(' ') && self.kind() != PartKind::Code;
                self.text.push_str(if is_doubled { text.trim_start_matches(' ') } else { &text });
            }
            Event::SoftBreak | Event::HardBreak if !self.text.is_empty() => self.text.push('\n'),
            Event::InlineHtml(tag) => self.take_tag(&tag.to_ascii_lowercase()),
            _ => {}
        }
    }

    fn take_tag(&mut self, tag: &str) {
        match tag.trim_matches(['<', '>']).split([' ', '\n']).next().unwrap_or_default() {
            "br" | "br/" => self.text.push(' '),
            "del" | "s" | "strike" => self.muted += 1,
            "/del" | "/s" | "/strike" => self.muted = self.muted.saturating_sub(1),
            "sup" | "sub" => self.shifted_from = Some(self.text.len()),
            end @ ("/sup" | "/sub") => {
                let Some(start) = self.shifted_from.take().filter(|start| self.text.is_char_boundary(*start))
                else {
                    return;
                };
                let shifted = self.text.split_off(start);
                let shift = if end == "/sup" { Shift::Raised } else { Shift::Lowered };
                self.text += &shifted_after(&self.text, &shifted, shift);
            }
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
        // A tag that is never closed, as in "<s>" meant as a placeholder, ends with its block.
        (self.muted, self.shifted_from) = (0, None);
    }

    fn flush_html(&mut self) {
        let place = self.line.map(Place::line).unwrap_or_default();
        html::append_whole(&std::mem::take(&mut self.text), place, &mut self.builder);
    }
}

pub(super) fn without_front_matter(text: &str) -> &str {
    &text[front_matter(text).map_or(0, |matter| matter.end)..]
}

#[derive(Default)]
struct FrontMatter {
    values: Value,
    /// Where the text after it begins.
    end: usize,
}

/// The YAML or TOML that opens a file.
fn front_matter(text: &str) -> Option<FrontMatter> {
    let options =
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    if !text.trim_start().starts_with(['-', '+']) {
        return None;
    }
    let (Event::Start(Tag::MetadataBlock(kind)), range) =
        Parser::new_ext(text, options).into_offset_iter().next()?
    else {
        return None;
    };
    let (_, fenced) = text[range.clone()].trim_end().split_once('\n')?;
    let (matter, _) = fenced.rsplit_once('\n')?;
    let values = match kind {
        MetadataBlockKind::YamlStyle => YAML::parse(matter).ok().and_then(|pod: Pod| pod.deserialize().ok()),
        MetadataBlockKind::PlusesStyle => super::structured(matter).ok(),
    };
    // Prose between two horizontal rules is valid YAML too. Settings with a slip in them are still settings.
    let opens_with_key =
        matter.split_once([':', '=']).is_some_and(|(key, _)| !key.trim().contains([' ', '\n']));
    let values: Value = values.unwrap_or_default();
    (values.is_object() || opens_with_key).then_some(FrontMatter { values, end: range.end })
}

/// A name or a date, or a list of them on one line.
fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        Value::Object(members) => members.get("name").map(in_words).unwrap_or_default(),
        _ => String::new(),
    }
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
    fn tags_within_a_line_change_no_figure() {
        let text =
            read("--- \ndraft: true \n--- \n\nIt bears 10<sup>6</sup> kg for <del>60</del> ~~50~~ 45 years.")
                .text;
        assert_eq!(text, "It bears 10⁶ kg for 45 years.");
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
