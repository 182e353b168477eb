//! JSON and JSON lines. Members keep their order and numbers their spelling, and a list of records is a table.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::builder::Builder;
use super::place::{LineCounter, Place};
use super::tables::join_cells;
use super::typography::squeeze;
use crate::domain::{Document, Format, Locator, PartKind};

/// Each level is parsed anew from its text, so this bounds the time. Deeper values stay as they are written.
const MAX_DEPTH: usize = 12;
const MAX_COLUMNS: usize = 40;
/// A record with a longer value reads better as paragraphs.
const MAX_CELL_BYTES: usize = 200;

/// `None` if the text is not valid JSON or JSON lines.
pub(super) fn read(text: &str) -> Option<Document> {
    let values: Vec<&RawValue> =
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().ok()?;
    let mut reader = Reader { builder: Builder::new(Format::Json), text, lines: LineCounter::new(text) };
    let root = Path { address: "$".to_owned(), names: Vec::new() };
    match values[..] {
        [only] => reader.value(only, &root),
        _ => reader.list(&values, &root),
    }
    Some(reader.builder.finish())
}

/// An object's members in the order of the file.
struct Members<'a>(Vec<Member<'a>>);

struct Member<'a> {
    name: String,
    value: &'a RawValue,
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.0.push(Member { name, value });
        }
        Ok(self)
    }
}

fn members(value: &RawValue) -> Option<Vec<Member<'_>>> {
    if !value.get().starts_with('{') {
        return None;
    }
    serde_json::from_str::<Members>(value.get()).ok().map(|all| all.0)
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    if !value.get().starts_with('[') {
        return None;
    }
    serde_json::from_str(value.get()).ok()
}

/// A string, a number or the like, or a list of only those.
fn simple(value: &RawValue) -> Option<String> {
    let single = |value: &RawValue| match value.get().chars().next() {
        Some('{' | '[') => None,
        Some('"') => serde_json::from_str::<String>(value.get()).ok().map(|text| squeeze(&text)),
        _ => Some(value.get().to_owned()),
    };
    match items(value) {
        Some(items) => Some(items.into_iter().map(single).collect::<Option<Vec<_>>>()?.join(", ")),
        None => single(value),
    }
}

struct Path {
    /// As in `$.orders[2]`.
    address: String,
    /// The same, as the words of a heading.
    names: Vec<String>,
}

impl Path {
    fn member(&self, name: &str) -> Self {
        Self {
            address: format!("{}.{name}", self.address),
            names: [&self.names[..], &[squeeze(name)]].concat(),
        }
    }

    fn item(&self, index: usize) -> Self {
        Self {
            address: format!("{}[{index}]", self.address),
            names: [&self.names[..], &[(index + 1).to_string()]].concat(),
        }
    }
}

struct Reader<'a> {
    builder: Builder,
    text: &'a str,
    lines: LineCounter<'a>,
}

impl Reader<'_> {
    fn place_of(&mut self, value: &RawValue) -> Place {
        // Every value is a slice of the text.
        Place::line(self.lines.line_at(value.get().as_ptr().addr() - self.text.as_ptr().addr()))
    }

    fn open(&mut self, path: &Path, place: Place) {
        self.builder.locate(Locator { path: Some(path.address.clone()), ..Locator::default() });
        self.builder.push_ranked(PartKind::Heading, Some(1), &path.names.join(" › "), place);
    }

    fn value(&mut self, value: &RawValue, path: &Path) {
        let is_shallow = path.names.len() < MAX_DEPTH;
        if is_shallow && let Some(members) = members(value) {
            self.object(&members, path);
        } else if is_shallow && let Some(items) = items(value) {
            self.list(&items, path);
        } else {
            let place = self.place_of(value);
            self.open(path, place);
            self.builder.push(
                PartKind::Paragraph,
                &simple(value).unwrap_or_else(|| squeeze(value.get())),
                place,
            );
        }
    }

    /// An object's simple members are written before its nested ones, so that they stand together under its heading.
    fn object(&mut self, members: &[Member], path: &Path) {
        let mut nested = Vec::new();
        let mut is_open = false;
        let lines_at_start = self.lines.clone();
        for member in members {
            let Some(text) = simple(member.value) else {
                nested.push(member);
                continue;
            };
            let place = self.place_of(member.value);
            if !is_open {
                self.open(path, place);
                is_open = true;
            }
            self.builder.push(PartKind::Item, &format!("{}: {text}", squeeze(&member.name)), place);
        }
        if !nested.is_empty() {
            // The counter only goes forward, and the nested members may lie before the last simple one.
            self.lines = lines_at_start;
        }
        for member in nested {
            self.value(member.value, &path.member(&member.name));
        }
    }

    fn list(&mut self, items: &[&RawValue], path: &Path) {
        let Some(columns) = columns_of(items) else {
            for (index, item) in items.iter().enumerate() {
                self.value(item, &path.item(index));
            }
            return;
        };
        let place = self.place_of(items[0]);
        self.open(path, place);
        self.builder.push(
            PartKind::TableHead,
            &squeeze(&join_cells(columns.iter().map(String::as_str))),
            place,
        );
        for (index, item) in items.iter().enumerate() {
            let mut cells = vec![String::new(); columns.len()];
            for member in members(item).unwrap_or_default() {
                if let Some(column) = columns.iter().position(|name| *name == member.name) {
                    cells[column] = simple(member.value).unwrap_or_default();
                }
            }
            let place = self.place_of(item);
            self.builder.locate(Locator { path: Some(path.item(index).address), ..Locator::default() });
            self.builder.push(PartKind::TableRow, &join_cells(cells.iter().map(String::as_str)), place);
        }
    }
}

/// The names of the members, if the items are records whose values are all short and simple.
fn columns_of(items: &[&RawValue]) -> Option<Vec<String>> {
    let mut columns = Vec::new();
    for item in items {
        for member in members(item)? {
            if simple(member.value)?.len() > MAX_CELL_BYTES || columns.len() > MAX_COLUMNS {
                return None;
            }
            if !columns.contains(&member.name) {
                columns.push(member.name);
            }
        }
    }
    (items.len() > 1 && columns.len() > 1).then_some(columns)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::parts;
    use super::*;
    use crate::domain::PartKind::{Heading, Item, TableHead, TableRow};

    #[test]
    fn records_are_a_table_and_numbers_stay_as_written() {
        let text = "{\"tolls\": [\n{\"kind\": \"Car\", \"euros\": 2.50},\n{\"euros\": 1e3, \"kind\": \"Ship\"}],\n\"id\": 12345678901234567890123}";
        let document = read(text).unwrap();
        let expected = [
            (Item, "id: 12345678901234567890123"),
            (Heading, "tolls"),
            (TableHead, "kind | euros"),
            (TableRow, "Car | 2.50"),
            (TableRow, "Ship | 1e3"),
        ];
        assert_eq!(parts(&document), expected);
        assert_eq!(document.parts.iter().flat_map(|part| part.line).collect::<Vec<_>>(), [4, 2, 2, 2, 3]);
        assert_eq!(document.locator_at(document.text.len()).unwrap().path.as_deref(), Some("$.tolls[1]"));
    }
}
