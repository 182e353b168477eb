//! A module imports only from the rows below its own.

use crate::support::repository;

const ROWS: [&[&str]; 13] = [
    &["cli", "library"],
    &["server", "mcp", "tune"],
    &["app"],
    &["playbooks"],
    &["engine"],
    &["gateway"],
    &["providers", "index"],
    &["net", "store", "neural"],
    &["answer", "verify"],
    &["retrieve", "read", "render"],
    &["text"],
    &["config"],
    &["domain"],
];

fn row(module: &str) -> usize {
    ROWS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("{module} is in no row"))
}

/// The modules that a file names after `crate::`, also within braces.
fn imports(code: &str) -> Vec<&str> {
    fn name(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let named = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(name).collect(),
        None => vec![name(rest)],
    });
    named.filter(|name| !name.is_empty()).collect()
}

#[test]
fn modules_import_only_from_below() {
    assert_eq!(imports("use crate::{net, read::x};\nuse crate::domain::Gap;"), ["net", "read", "domain"]);
    let source = repository().join("src");
    for file in walkdir::WalkDir::new(&source).min_depth(2).into_iter().flatten() {
        if file.path().extension().is_some_and(|extension| extension == "rs") {
            let own = file.path().strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
            for other in imports(&std::fs::read_to_string(file.path()).unwrap()) {
                assert!(other == own || row(other) > row(own), "{} imports {other}", file.path().display());
            }
        }
    }
}
