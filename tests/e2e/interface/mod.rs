//! The public interface of each release. A later one may add and alias, and may never remove or retype.
//!
//! `tests/releases/README.md` says what is recorded. `src/cli/released.rs` holds the commands and flags.

mod http;
mod library;
mod mcp;
mod members;
mod output;
mod queue;
mod settings;

use crate::support::repository;

/// The text of the file `name` in every release that has one.
fn recorded_texts(name: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for release in std::fs::read_dir(repository().join("tests/releases")).unwrap() {
        let file = release.unwrap().path().join("interface").join(name);
        if file.is_file() {
            texts.push(std::fs::read_to_string(file).unwrap());
        }
    }
    assert!(!texts.is_empty(), "no release has recorded {name}");
    texts
}

/// The lines of those texts, without comments and empty lines.
fn recorded_lines(name: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for text in recorded_texts(name) {
        for line in text.lines() {
            if !line.is_empty() && !line.starts_with('#') {
                lines.push(line.to_owned());
            }
        }
    }
    lines
}
