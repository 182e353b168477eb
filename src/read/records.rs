//! JSON, JSON lines and TOML, as people save them.

use serde_json::Value;

use crate::config::parse_toml;
use crate::domain::near_miss;

/// The records of a file of JSON lines or of one JSON array, each with its line and with its
/// members' names in lower case. A line of plain text is a string.
pub fn records(text: &str) -> Vec<(usize, Result<Value, String>)> {
    let text = &without_remarks(text);
    let opens_a_list =
        text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '"']));
    let whole = match serde_json::from_str(text) {
        Ok(Value::Array(items)) => Some(items),
        Ok(only @ Value::Object(_)) => Some(vec![only]),
        Err(error) if opens_a_list => return vec![(error.line(), Err(invalid(&error)))],
        _ => None,
    };
    if let Some(items) = whole {
        return (1..).zip(items.into_iter().map(|item| Ok(lower_names(item)))).collect();
    }
    let padding = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\u{feff}' | '\u{1a}');
    let lines = (1..).zip(text.lines().map(|line| line.trim_matches(padding)));
    lines.filter(|(_, line)| !line.is_empty()).map(|(number, line)| (number, record(line))).collect()
}

/// Comments and code fences become blank lines, so that the others keep their numbers.
pub(super) fn without_remarks(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim_matches(['\u{feff}', '\u{1a}']));
    let is_remark = |line: &str| ["# ", "//", "```"].iter().any(|mark| line.trim_start().starts_with(mark));
    lines.flat_map(|line| [if is_remark(line) { "" } else { line }, "\n"]).collect()
}

/// Refuses a member whose name looks like a misspelling of one of `known`, since its value would be lost. Other
/// unknown members are allowed, as users keep their own there, such as expected answers.
pub fn check_members(record: &Value, known: &[&str]) -> Result<(), String> {
    let names = record.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str));
    let lacking = known.iter().copied().filter(|name| name.len() > 2 && record.get(name).is_none());
    near_miss(names.filter(|name| !known.contains(name)), lacking)
        .map_or(Ok(()), |(name, near)| Err(format!("`{name}` is unknown; did you mean `{near}`?")))
}

pub(super) fn invalid(error: &serde_json::Error) -> String {
    if error.to_string().starts_with("recursion limit") {
        "it is nested more than 128 deep".to_owned()
    } else {
        format!("it is not valid JSON (at column {})", error.column())
    }
}

/// Refuses JSON or CSV with over `most` values, each of which takes many times its text's memory.
pub fn check_size(text: &str, most: usize) -> Result<(), String> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut values = 0;
    for byte in text.bytes() {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        values += usize::from(!is_quoted && matches!(byte, b',' | b';' | b'\t' | b'|' | b'\n' | b'{' | b'['));
    }
    if values > most { Err(format!("it has more than {most} values. Split it")) } else { Ok(()) }
}

fn record(line: &str) -> Result<Value, String> {
    match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        _ if line.starts_with('{') => {
            serde_json::from_str(line).map(lower_names).map_err(|error| invalid(&error))
        }
        // A spreadsheet saves a line of text in quotation marks, and doubles those within it.
        Some(cell) if !cell.replace("\"\"", "").contains('"') => Ok(cell.replace("\"\"", "\"").into()),
        _ => Ok(line.into()),
    }
}

fn lower_names(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| (name.trim().to_lowercase(), value)).collect()
        }
        other => other,
    }
}

/// A file of TOML or JSON, as JSON. Dates and times become text.
pub fn structured(text: &str) -> Result<Value, String> {
    fn plain(value: toml::Value) -> Value {
        match value {
            toml::Value::Datetime(time) => time.to_string().into(),
            toml::Value::Array(items) => items.into_iter().map(plain).collect(),
            toml::Value::Table(members) => {
                members.into_iter().map(|(name, value)| (name, plain(value))).collect()
            }
            other => serde_json::json!(other),
        }
    }
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\u{1a}');
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"));
    }
    parse_toml(text).map(toml::Value::Table).map(plain)
}

#[test]
fn values_are_counted_outside_quotation_marks() {
    assert!(check_size(r#"["a, \"b, c, d"]"#, 1).is_ok() && check_size("[1, 2]", 1).is_err());
}
