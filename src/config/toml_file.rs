//! Reads a small file that the user wrote: settings, a strategy or a manifest.

use std::io::Read;
use std::path::Path;

const LARGEST_FILE: u64 = 1 << 20;

pub(super) fn read_toml(path: &Path) -> Result<toml::Table, String> {
    parse_toml(&read_text(path)?)
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}. Check the path"))?;
    if bytes.len() as u64 > LARGEST_FILE {
        let megabytes = LARGEST_FILE >> 20;
        return Err(format!("is larger than {megabytes} MB, which no file of settings is. Check the path"));
    }
    crate::domain::decode_typed(&bytes)
}

/// The error names the line but does not show it, since it may hold a password.
pub fn parse_toml(text: &str) -> Result<toml::Table, String> {
    toml::from_str(text.trim_end_matches(|c: char| c.is_whitespace() || c == '\u{1a}')).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })
}
