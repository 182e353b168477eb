//! Words advice for someone in a browser. What is stored is worded for a terminal, and `remedies.toml` has both.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::domain::{Claim, Report, Verdict};

const ASK_THE_OPERATOR: &str = "Whoever runs this server can change that.";

#[derive(Deserialize)]
struct Remedy {
    terminal: Vec<String>,
    web: String,
}

static REMEDIES: LazyLock<BTreeMap<String, Remedy>> =
    LazyLock::new(|| toml::from_str(include_str!("remedies.toml")).expect("the built-in file is valid"));
/// A flag, a command, a setting or a variable.
static OF_THE_TERMINAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s(])--[a-z]|`[^`]+`|\b[A-Z]{2,}_[A-Z_]{3,}\b|: corrobora [a-z-]")
        .expect("the pattern is valid")
});
static FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[\s(])--([a-z])").expect("the pattern is valid"));

fn translated(text: &str) -> String {
    let mut text = text.to_owned();
    for remedy in REMEDIES.values() {
        for said in &remedy.terminal {
            text = text.replace(said, &remedy.web);
        }
    }
    text
}

/// Advice alone. What only the server's operator could do is told as that.
pub fn advice_for_the_web(text: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    let text = translated(text);
    for sentence in text.split_inclusive(". ").map(str::trim) {
        let own = if OF_THE_TERMINAL.is_match(sentence) { ASK_THE_OPERATOR } else { sentence };
        kept.extend((!kept.contains(&own)).then_some(own));
    }
    kept.join(" ")
}

/// On each line: a cause, which is always kept, and then any advice.
pub fn message_for_the_web(text: &str) -> String {
    let line = |line: &str| {
        let (cause, advice) = line.split_at(line.find(". ").map_or(line.len(), |end| end + 2));
        format!("{}{}", FLAG.replace_all(cause, "$1$2").replace('`', ""), advice_for_the_web(advice))
    };
    translated(text).lines().map(line).collect::<Vec<_>>().join("\n")
}

pub fn word_for_the_web(report: &mut Report) {
    for gap in &mut report.gaps {
        gap.message = message_for_the_web(&gap.message);
        gap.remedy = gap.remedy.as_deref().map(advice_for_the_web);
    }
    report.method = report.method.as_deref().map(message_for_the_web);
    // These may repeat the user's own words, so only what is known to be ours is changed.
    report.assumptions.iter_mut().for_each(|assumption| *assumption = translated(assumption));
    let in_sections = report.sections.iter_mut().flat_map(|section| &mut section.claims);
    let is_ours = |claim: &&mut Claim| claim.verdict == Verdict::Computed;
    report
        .summary
        .iter_mut()
        .chain(in_sections)
        .filter(is_ours)
        .for_each(|claim| claim.text = translated(&claim.text));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flag_command_or_variable_reaches_a_browser() {
        assert!(REMEDIES.values().all(|remedy| !OF_THE_TERMINAL.is_match(&remedy.web)));
        let cases = [
            (
                "it refused. Save the page from a browser and pass it with --docs.",
                "it refused. Save the page from your browser, and add it as a file.",
            ),
            (
                "it has no key. Set EXA_API_KEY. Or run `corrobora doctor`.",
                "it has no key. Whoever runs this server can change that.",
            ),
            ("--budget: it is no sum. Write it as 200 EUR", "budget: it is no sum. Write it as 200 EUR"),
        ];
        for (terminal, web) in cases {
            assert_eq!(message_for_the_web(terminal), web);
        }
    }
}
