//! The manual against the code, and the completions and man pages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::support::*;

fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let paths =
        walkdir::WalkDir::new(repository().join(folder)).into_iter().flatten().map(|entry| entry.into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    wanted.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    [files("docs", "md"), files("README.md", "md"), files("ARCHITECTURE.md", "md")].concat()
}

fn words(texts: &[(PathBuf, String)]) -> BTreeSet<&str> {
    texts
        .iter()
        .flat_map(|(_, text)| text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)))
        .collect()
}

#[test]
fn every_key_that_the_code_reads_is_in_the_manual_and_no_other() {
    let (code, pages) = (files("src", "rs"), pages());
    let keys = |texts| -> BTreeSet<&str> {
        let is_key = |word: &&str| {
            // YouTube's own key is read from its page.
            word.starts_with(char::is_uppercase)
                && !word.starts_with("INNERTUBE")
                && (word.ends_with("_API_KEY") || word.ends_with("_API_TOKEN"))
        };
        words(texts).into_iter().filter(is_key).collect()
    };
    assert!(keys(&code).len() > 10);
    assert_eq!(keys(&code), keys(&pages));
}

#[test]
fn every_link_leads_to_a_page_and_its_heading() {
    let anchor = |heading: &str| {
        heading
            .trim()
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "")
            .replace(' ', "-")
    };
    let mut checked = 0;
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let has_it = |target: &Path| {
                let text = std::fs::read_to_string(target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
            };
            assert!(heading.is_empty() || has_it(&target), "{}: {link}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 50);
}

#[test]
fn completions_and_man_pages_know_every_flag_that_the_manual_uses() {
    // They are made even while a setting is wrong.
    let sandbox = Sandbox::new().with("CORROBORA_DEPTH", "bottomless");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        sandbox.run(&["completions", shell]).expect(0).says("searx-instance");
    }
    sandbox.run(&["completions", "bash", "-o", "script"]).expect(0);
    let complete = r#"source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _corrobora "$1" "${@: -1}" "${@: -2:1}"; echo $COMPREPLY"#;
    for (typed, offered) in [("ask --dep", "--depth"), ("--dep", "--depth"), ("market --depth q", "quick")] {
        let ran = sandbox
            .program("bash")
            .args(["-c", complete, "bash", "corrobora"])
            .args(typed.split(' '))
            .output();
        assert_eq!(String::from_utf8(ran.unwrap().stdout).unwrap().trim(), offered);
    }

    sandbox.run(&["man", "--into", "man1"]).expect(0);
    sandbox.run(&["man", "-o", "again"]).expect(0);
    assert_eq!(sandbox.read("again/corrobora.1"), sandbox.read("man1/corrobora.1"));
    sandbox.run(&["man"]).expect(2).says("name a folder");
    assert!(
        sandbox.read("man1/corrobora.1").contains("EXIT STATUS")
            && sandbox.read("man1/corrobora-hotels.1").contains(r"check\-in")
    );

    let script = [(PathBuf::new(), sandbox.read("script"))];
    let known = words(&script);
    for (path, text) in pages() {
        for command in text.lines().filter(|line| line.starts_with("corrobora ")) {
            let flags = command
                .split([' ', '='])
                .take_while(|word| !["#", "|"].contains(word))
                .filter(|word| word.starts_with("--"));
            flags.for_each(|flag| assert!(known.contains(flag), "{}: {flag}", path.display()));
        }
    }
}
