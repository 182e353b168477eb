//! A report's paragraphs, items and rows, each with its links and the label that it opens with.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::notation::{self, BRACKETS, RAISED};
use crate::domain::{Document, Format, LinkTarget, Part, PartKind};
use crate::read::{is_only_marks, list_name};
use crate::text::addresses;

/// `[1]`, `[1, 2]`, `[^a]:`, `[name]:`, `1.` or `¹`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[\[【［](?<inside>[^\]】］]{1,60})[\]】］](?<colon>:)?|(?<number>[0-9]{1,3})[.)]\s|(?<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))\s*")
        .expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Heading,
    Text,
    TableHead,
    Row,
    /// A page's header or footer.
    Margin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LabelKind {
    /// A footnote, or a definition such as `[name]:`, which can be nothing else.
    Note,
    Bracketed,
    /// The number of an item, in any sort of list.
    Numbered,
}

pub struct Block {
    pub kind: Kind,
    /// Its text, without the label that it opens with.
    pub text: String,
    /// The links within `text`, in order.
    pub links: Vec<Link>,
    /// The names by which it can be cited.
    pub labels: Vec<String>,
    pub label_kind: Option<LabelKind>,
}

pub struct Link {
    pub range: Range<usize>,
    pub target: Target,
}

pub enum Target {
    /// Words that lead to an address.
    Linked(Url),
    /// An address that is written out.
    Written(Url),
    Note(String),
}

impl Block {
    pub fn addresses(&self) -> impl Iterator<Item = &Url> {
        self.links.iter().filter_map(|link| match &link.target {
            Target::Linked(url) | Target::Written(url) => Some(url),
            Target::Note(_) => None,
        })
    }

    /// The labels that it cites in brackets, as footnotes, or by raised digits.
    pub fn cited_labels(&self) -> Vec<String> {
        let text = self.words_outside_links();
        let mut all: Vec<String> =
            BRACKETS.captures_iter(&text).filter_map(|found| notation::labels(&found[1])).flatten().collect();
        for found in RAISED.find_iter(&text) {
            if notation::is_a_raised_mark(&text[..found.start()]) {
                all.extend(notation::labels(&notation::lowered(found.as_str())).unwrap_or_default());
            }
        }
        for link in &self.links {
            if let Target::Note(name) = &link.target {
                all.push(name.clone());
            }
        }
        all
    }

    /// Its text with a space in place of each link.
    pub fn words_outside_links(&self) -> String {
        let mut words = String::new();
        let mut end = 0;
        for link in &self.links {
            words.extend([&self.text[end..link.range.start], " "]);
            end = link.range.end;
        }
        words + &self.text[end..]
    }
}

pub fn of(document: &Document) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut notes = Vec::new();
    let mut is_after_list_name = false;
    let mut note_number = None;
    for (index, part) in document.parts.iter().enumerate() {
        let text = &document.text[part.range()];
        // On a page, a footnote's number stands apart from its words. The page's own number has nothing after it.
        let is_followed =
            document.parts.get(index + 1).is_some_and(|next| next.page == part.page && part.page.is_some());
        if let Ok(number) = notation::lowered(text).parse::<u8>()
            && is_followed
            && part.kind != PartKind::Apparatus
        {
            note_number = Some(number);
            continue;
        }
        if part.kind == PartKind::Code || is_only_marks(text) || !text.contains(char::is_alphanumeric) {
            continue;
        }
        for (place, range) in entries_within(text).into_iter().enumerate() {
            let words = &text[range.clone()];
            let is_list_name = words.len() < 80 && list_name(words).is_some();
            let kind = match part.kind {
                _ if is_list_name => Kind::Heading,
                // On a page, a short entry without a full stop looks like a heading.
                PartKind::Heading if document.format == Format::Pdf && !addresses::find(words).is_empty() => {
                    Kind::Text
                }
                PartKind::Heading => Kind::Heading,
                PartKind::TableHead => Kind::TableHead,
                PartKind::TableRow => Kind::Row,
                PartKind::Apparatus if document.format == Format::Pdf && !is_after_list_name => Kind::Margin,
                _ => Kind::Text,
            };
            is_after_list_name = is_list_name || (is_after_list_name && kind != Kind::Heading);
            let number = if place == 0 && kind == Kind::Text { part.rank } else { None };
            let mut block =
                block(document, part, part.start + range.start..part.start + range.end, kind, number);
            if let Some(number) = note_number.take()
                && block.labels.is_empty()
                && kind != Kind::Heading
            {
                block.kind = Kind::Text;
                block.labels = vec![number.to_string()];
                block.label_kind = Some(LabelKind::Bracketed);
            }
            // A note lies beside the words that refer to it, where it would cut their table or list in two.
            if part.kind == PartKind::Note { notes.push(block) } else { blocks.push(block) }
        }
    }
    blocks.extend(notes);
    blocks
}

/// A list that was set as one paragraph is cut before each next number: "Sources: [1] … [2] …".
fn entries_within(text: &str) -> Vec<Range<usize>> {
    let first_label = text.find(['[', '1']).filter(|at| *at < 40 && list_name(&text[..*at]).is_some());
    let mut starts = vec![0];
    starts.extend(first_label);
    let mut start = first_label.unwrap_or(0);
    while let Some(label) = LABEL.captures(&text[start..]) {
        let number = label
            .name("inside")
            .or(label.name("number"))
            .and_then(|number| number.as_str().parse::<u16>().ok());
        let Some(next) = number.map(|number| u32::from(number) + 1) else { break };
        let next = if label.name("inside").is_some() { format!(" [{next}] ") } else { format!(" {next}. ") };
        let Some(at) = text[start..].find(&next).filter(|at| *at > label[0].len()) else { break };
        // Without an address before it, the number is likelier a citation than a label.
        if first_label.is_none() && addresses::find(&text[start..start + at]).is_empty() {
            break;
        }
        start += at + 1;
        starts.push(start);
    }
    let ends = starts[1..].iter().copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(start, end)| *start..end).collect()
}

fn block(
    document: &Document,
    part: &Part,
    mut range: Range<usize>,
    kind: Kind,
    number: Option<u32>,
) -> Block {
    let first = document.links.partition_point(|link| link.start < range.start);
    let is_last = range.end == part.end;
    let own = document.links[first..]
        .iter()
        .take_while(|link| link.start < range.end || (is_last && link.start == range.end));
    let own: Vec<_> = own.collect();
    let mut block =
        Block { kind, text: String::new(), links: Vec::new(), labels: Vec::new(), label_kind: None };
    if let Some(number) = number {
        (block.labels, block.label_kind) = (vec![number.to_string()], Some(LabelKind::Numbered));
    }
    while kind != Kind::Heading
        && let Some(length) = take_label(&document.text[range.clone()], &mut block)
    {
        range.start += length;
    }
    block.text = document.text[range.clone()].replace('\n', " ");
    for link in own {
        let within = |at: usize| at.clamp(range.start, range.end) - range.start;
        let target = match &link.target {
            LinkTarget::Address(address) => addresses::web_address(address).map(Target::Linked),
            LinkTarget::Note(name) => Some(Target::Note(format!("^{}", name.to_lowercase()))),
            LinkTarget::Anchor(name) => {
                block.labels.push(format!("^{}", name.to_lowercase()));
                block.label_kind = Some(LabelKind::Note);
                None
            }
        };
        block.links.extend(target.map(|target| Link { range: within(link.start)..within(link.end), target }));
    }
    for address in addresses::find(&block.text) {
        let overlaps =
            |link: &Link| link.range.start < address.range.end && address.range.start < link.range.end;
        // Where a written address is a link too, the link knows it better, but may cover only a part of it.
        let url = match block.links.iter().find(|link| overlaps(link)).map(|link| &link.target) {
            Some(Target::Linked(url)) => url.clone(),
            _ => address.url,
        };
        block.links.retain(|link| !overlaps(link));
        block.links.push(Link { range: address.range, target: Target::Written(url) });
    }
    block.links.sort_by_key(|link| link.range.start);
    block.links.dedup_by(|next, first| next.range.start < first.range.end);
    block
}

/// Records in `block` the label that `text` opens with, and returns its length in bytes.
fn take_label(text: &str, block: &mut Block) -> Option<usize> {
    let found = LABEL.captures(text)?;
    let (labels, kind) = match (found.name("inside"), found.name("number")) {
        (Some(name), _) if found.name("colon").is_some() => {
            (vec![name.as_str().to_lowercase()], LabelKind::Note)
        }
        (Some(inside), _) => {
            (notation::labels(inside.as_str()).filter(|labels| !labels.is_empty())?, LabelKind::Bracketed)
        }
        // After a list's own number, another is the start of the text.
        (_, Some(number)) if block.label_kind.is_none() => {
            (vec![number.as_str().to_owned()], LabelKind::Numbered)
        }
        (_, Some(_)) => return None,
        _ => (vec![notation::lowered(&found["raised"])], LabelKind::Bracketed),
    };
    if block.label_kind == Some(LabelKind::Numbered) {
        block.labels.clear();
    }
    block.labels.extend(labels);
    block.label_kind = Some(kind);
    Some(found[0].len())
}
