//! Digests, file names and near misses.

use std::fmt::Write;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_SLUG_BYTES: usize = 80;

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    let mut hex = String::with_capacity(64);
    for byte in Sha256::digest(bytes.as_ref()) {
        let _ = write!(hex, "{byte:02x}");
    }
    hex
}

/// `path` as text. A byte that is not UTF-8 is spelt out after a replacement character, so that no two paths
/// share a text.
pub fn path_text(path: &std::path::Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            let _ = write!(text, "\u{FFFD}{byte:02X}");
        }
    }
    text
}

/// A file name for `title` that is valid on Windows too. Letters of any script are kept.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for c in title.nfc().flat_map(char::to_lowercase) {
        let base = c.nfd().next().filter(char::is_ascii).unwrap_or(c);
        if slug.len() + base.len_utf8() > MAX_SLUG_BYTES {
            break;
        } else if base.is_alphanumeric() || is_combining_mark(base) {
            slug.push(base);
        } else if !slug.is_empty() && !slug.ends_with('-') && !matches!(c, '\'' | '’') {
            slug.push('-');
        }
    }
    match slug.trim_end_matches('-') {
        "" => "report".to_owned(),
        name if is_reserved_on_windows(name) => format!("{name}-report"),
        name => name.to_owned(),
    }
}

/// The words of `text` in lower case and without accents, so that two spellings of a name compare equal.
pub fn folded(text: &str) -> String {
    let bare: String =
        text.nfkd().filter(|c| !is_combining_mark(*c) && !matches!(c, '.' | '\'' | '’')).collect();
    let lower = bare.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn is_reserved_on_windows(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul")
        || port.is_some_and(|n| n.len() == 1 && n.as_bytes()[0].is_ascii_digit())
}

/// The known name that `typed` is most likely a slip for.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = if typed.chars().count() > 6 { 2 } else { 1 };
    known
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// The first of `given` that is not `known` but is a slip for one that is, with that one.
pub fn near_miss<'g, 'k>(
    given: impl IntoIterator<Item = &'g str>,
    known: impl IntoIterator<Item = &'k str> + Clone,
) -> Option<(&'g str, &'k str)> {
    let near = |name| did_you_mean(name, known.clone()).filter(|near| !near.eq_ignore_ascii_case(name));
    given.into_iter().find_map(|name| Some((name, near(name)?)))
}

/// A JSON value as a person would write it: text without its quotation marks, and null as nothing.
pub fn cell(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// `text` on one line, cut to at most `chars` characters.
pub fn shorten(text: &str, chars: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= chars {
        return line;
    }
    let kept: String = line.chars().take(chars.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_portable_file_names() {
        assert_eq!(slug("¿Es bueno el café?"), "es-bueno-el-cafe");
        assert_eq!(slug("../../etc/passwd"), "etc-passwd");
        assert_eq!(slug("What's CON?"), "whats-con");
        assert_eq!(slug("CON"), "con-report");
        assert_eq!(slug("?!"), "report");
        assert_eq!(slug("桥有多长？"), "桥有多长");
        assert!(slug(&"长".repeat(500)).len() <= MAX_SLUG_BYTES);
    }

    #[test]
    fn only_near_misses_get_a_suggestion() {
        assert_eq!(did_you_mean("lsit", ["list", "status"]), Some("list"));
        assert_eq!(did_you_mean("rome", ["list", "resume", "read"]), None);
    }
}
