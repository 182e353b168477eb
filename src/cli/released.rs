//! Tests that the parser accepts every command and flag of every release, whether or not help shows it.
//!
//! The head of `tests/releases/0.1.0/interface/commands.txt` explains the file's form.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;

use super::args::Command;
use super::invocation;

/// This stands in a recorded command line where a flag is to be put.
const FLAG: &str = "FLAG";

/// Command lines, and the flags that each of them takes.
#[derive(Default)]
struct Paragraph {
    commands: Vec<String>,
    flags: Vec<String>,
}

fn paragraphs() -> Vec<Paragraph> {
    let mut all = Vec::new();
    for release in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")).unwrap() {
        let folder = release.unwrap().path();
        if !folder.is_dir() {
            continue;
        }
        for text in std::fs::read_to_string(folder.join("interface/commands.txt")).unwrap().split("\n\n") {
            let mut paragraph = Paragraph::default();
            for line in text.lines() {
                if line.starts_with(' ') {
                    paragraph.flags.push(line.trim().to_owned());
                } else if !line.starts_with('#') {
                    paragraph.commands.push(line.to_owned());
                }
            }
            all.push(paragraph);
        }
    }
    assert!(!all.is_empty());
    all
}

fn arguments(line: &str) -> Vec<OsString> {
    format!("corrobora {line}").split_whitespace().map(OsString::from).collect()
}

#[test]
fn every_command_is_still_accepted() {
    for paragraph in paragraphs() {
        for command in &paragraph.commands {
            let line = command.replace(FLAG, "");
            match invocation::parse(arguments(&line)) {
                // A command that is gone would still parse, as the first word of a question.
                Ok(cli) => assert_eq!(
                    matches!(cli.command, Command::Ask(_)),
                    line.starts_with("ask ") || line.contains('?'),
                    "`{line}` is taken for another command"
                ),
                Err(error) => assert!(
                    matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion),
                    "`{line}` is refused: {error}"
                ),
            }
        }
    }
}

#[test]
fn every_flag_is_still_accepted() {
    // Building the parser takes far longer than using it, so one serves for all the lines.
    let mut parser = super::help::command();
    for paragraph in paragraphs() {
        for command in &paragraph.commands {
            for flag in &paragraph.flags {
                assert!(command.contains(FLAG), "`{command}` has no place for a flag");
                // Only the second spelling fails if a flag no longer takes a value, since in the first the
                // value may pass for a word of the question.
                for spelling in [flag.clone(), joined_to_values(flag)] {
                    let line = command.replace(FLAG, &spelling);
                    if let Err(error) = parser.try_get_matches_from_mut(arguments(&line)) {
                        panic!("`{line}` is refused: {error}");
                    }
                }
            }
        }
    }
}

/// Turns `--docs a --docs b` into `--docs=a --docs=b`.
fn joined_to_values(flags: &str) -> String {
    let mut joined = String::new();
    for word in flags.split(' ') {
        joined.push(if word.starts_with("--") || joined.is_empty() { ' ' } else { '=' });
        joined.push_str(word);
    }
    joined
}
