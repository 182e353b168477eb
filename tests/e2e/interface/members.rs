//! Lists the members of JSON values and JSON Schemas, and compares such a list with a release's.
//!
//! A list has one line for each member: its path, a colon, and then its types, its enumerated values, and
//! `required` if it is. In a path, `[]` is any item of an array, `*` is any member of a map, and
//! `(type=step)` is one alternative of a tagged union.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::recorded_lines;

#[derive(Default)]
struct Member {
    /// This is empty if the member may be anything, or was only ever seen as null.
    types: BTreeSet<String>,
    /// Each enumerated value is kept as JSON, in its quotation marks.
    values: BTreeSet<String>,
    is_required: bool,
}

/// The members that this build has, by their paths.
#[derive(Default)]
pub struct Members(BTreeMap<String, Member>);

impl Members {
    /// Adds something that has to exist and has no type, such as a route.
    pub fn add_name(&mut self, path: &str) {
        self.at(path);
    }

    pub fn require(&mut self, path: &str) {
        self.at(path).is_required = true;
    }

    /// Adds every member that `value` happens to have.
    pub fn add_value(&mut self, path: &str, value: &Value) {
        let name = match value {
            // A null tells that the member exists, and nothing about its type.
            Value::Null => return self.add_name(path),
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        self.at(path).types.insert(name.to_owned());
        // A claim's working has whatever inputs its formula needs, and those are not promised.
        if path.ends_with(".working.inputs") {
            return;
        }
        for item in elements(value) {
            self.add_value(&format!("{path}[]"), item);
        }
        if let Some(object) = value.as_object() {
            for (name, member) in object {
                self.add_value(&format!("{path}.{name}"), member);
            }
        }
    }

    /// Adds every member that `schema` describes. Its references are looked up in `document`.
    pub fn add_schema(&mut self, path: &str, schema: &Value, document: &Value) {
        self.add_types_and_values(path, schema);
        if let Some(reference) = schema["$ref"].as_str() {
            let target = document.pointer(reference.trim_start_matches('#')).expect(reference);
            self.add_schema(path, target, document);
        }
        for keyword in ["oneOf", "anyOf", "allOf"] {
            for alternative in elements(&schema[keyword]) {
                self.add_schema(&format!("{path}{}", tag(alternative)), alternative, document);
            }
        }
        if let Some(properties) = schema["properties"].as_object() {
            for (name, property) in properties {
                self.add_schema(&format!("{path}.{name}"), property, document);
            }
        }
        for name in elements(&schema["required"]) {
            self.require(&format!("{path}.{}", name.as_str().unwrap()));
        }
        if schema["additionalProperties"].is_object() {
            self.add_schema(&format!("{path}.*"), &schema["additionalProperties"], document);
        }
        if schema["items"].is_object() {
            self.add_schema(&format!("{path}[]"), &schema["items"], document);
        }
        for (place, item) in elements(&schema["prefixItems"]).iter().enumerate() {
            self.add_schema(&format!("{path}[{place}]"), item, document);
        }
    }

    /// Checks what corrobora reads. It may come to take more types, but may not demand more members.
    #[track_caller]
    pub fn assert_takes_all_in(&self, file: &str) {
        self.save(file);
        let recorded = Recorded::all_in(file);
        let mut faults = self.losses(&recorded);
        for (path, member) in &self.0 {
            let Some((parent, _)) = path.rsplit_once('.') else { continue };
            // An old client never sends a new object, so that object's own members may be required.
            if !member.is_required || !recorded.iter().any(|old| old.path == parent) {
                continue;
            }
            let mut earlier = recorded.iter().filter(|old| old.path == *path).peekable();
            if earlier.peek().is_none() || earlier.any(|old| !old.member.is_required) {
                faults.push(format!("{path} has become required"));
            }
        }
        assert!(faults.is_empty(), "{file}:\n{}", faults.join("\n"));
    }

    /// Checks what corrobora writes. A member may gain no type, and one that was always there must stay so.
    #[track_caller]
    pub fn assert_gives_all_in(&self, file: &str) {
        self.save(file);
        let recorded = Recorded::all_in(file);
        let mut faults = self.losses(&recorded);
        for Recorded { path, member: old } in &recorded {
            let Some(new) = self.0.get(path) else { continue };
            if old.is_required && !new.is_required {
                faults.push(format!("{path} may now be left out"));
            }
            if !old.types.is_empty() {
                for gained in new.types.difference(&old.types) {
                    faults.push(format!("{path} may now be {gained}"));
                }
            }
        }
        assert!(faults.is_empty(), "{file}:\n{}", faults.join("\n"));
    }

    fn at(&mut self, path: &str) -> &mut Member {
        self.0.entry(path.to_owned()).or_default()
    }

    fn add_types_and_values(&mut self, path: &str, schema: &Value) {
        let member = self.at(path);
        // A schema gives either one type or a list of them.
        if let Some(name) = schema["type"].as_str() {
            member.types.insert(name.to_owned());
        }
        for name in elements(&schema["type"]) {
            member.types.insert(name.as_str().unwrap().to_owned());
        }
        for value in elements(&schema["enum"]).iter().chain(schema.get("const")) {
            if value.is_string() {
                member.values.insert(value.to_string());
            }
        }
    }

    /// Describes each recorded member, type and value that this build lacks.
    fn losses(&self, recorded: &[Recorded]) -> Vec<String> {
        let mut faults = Vec::new();
        for Recorded { path, member: old } in recorded {
            let Some(new) = self.0.get(path) else {
                faults.push(format!("{path} is gone"));
                continue;
            };
            for lost in old.types.difference(&new.types).chain(old.values.difference(&new.values)) {
                faults.push(format!("{path} can no longer be {lost}"));
            }
        }
        faults
    }

    /// Leaves this build's list in `target/tmp/interface`, from where a release copies it.
    fn save(&self, file: &str) {
        let mut text = String::new();
        for (path, member) in &self.0 {
            text += &format!("{path}:");
            for word in member.types.iter().chain(&member.values) {
                text += &format!(" {word}");
            }
            text += if member.is_required { " required\n" } else { "\n" };
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("interface");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(file), text).unwrap();
    }
}

/// One line of a release's list.
struct Recorded {
    path: String,
    member: Member,
}

impl Recorded {
    fn all_in(file: &str) -> Vec<Self> {
        recorded_lines(file).iter().map(|line| Self::read(line)).collect()
    }

    fn read(line: &str) -> Self {
        let (path, words) = line.rsplit_once(':').expect(line);
        let mut member = Member::default();
        for word in words.split_whitespace() {
            if word == "required" {
                member.is_required = true;
            } else if word.starts_with('"') {
                member.values.insert(word.to_owned());
            } else {
                member.types.insert(word.to_owned());
            }
        }
        Self { path: path.to_owned(), member }
    }
}

/// The items of an array. Anything else has none, so that a schema may leave a keyword out.
fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Names an alternative by its constant member, since its place among the others may change.
fn tag(alternative: &Value) -> String {
    if let Some(properties) = alternative["properties"].as_object() {
        for (name, property) in properties {
            if let Some(value) = property["const"].as_str() {
                return format!("({name}={value})");
            }
        }
    }
    String::new()
}
