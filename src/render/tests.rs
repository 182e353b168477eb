//! Whatever a page or a user writes, every renderer shows it as text.

use std::sync::Arc;

use chrono::DateTime;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::*;
use crate::domain::*;

/// A synthetic report with `text` in every place that outside text can reach.
fn report_of(text: &str, uri: &str) -> (Report, Vec<Arc<Source>>) {
    let named = Some(text.to_owned());
    let document = Document {
        text: text.to_owned(),
        title: named.clone(),
        author: named.clone(),
        ..Document::default()
    };
    let source = Source::new(uri.to_owned(), Origin::Page, document, DateTime::UNIX_EPOCH);
    let claim = Claim { context: named, ..Claim::quoted(source.quote(0..text.len()).unwrap()) };
    let mut section = Section::new(SectionKind::Finding, text).with_prose([Claim::computed(
        text.to_owned(),
        "",
        ().into(),
    )]);
    let cells = vec![Cell::Text(text.to_owned()), Cell::Claims(section.add([claim.clone()]))];
    section.blocks.push(Block::Table { head: vec![text.to_owned(); 2], rows: vec![cells] });
    let report = Report {
        schema: 1,
        title: None,
        is_remark: false,
        is_comparison: false,
        method: Some(text.to_owned()),
        closest: Vec::new(),
        is_private: false,
        id: "m".parse().unwrap(),
        kind: "ask".into(),
        question: text.to_owned(),
        lang: Lang::EN,
        status: ReportStatus::Partial,
        answer: None,
        summary: vec![claim.clone(), claim],
        sections: vec![section],
        conflicts: Vec::new(),
        assumptions: vec![text.to_owned()],
        gaps: vec![Failure::new(Cause::Refused, text).about(text)],
        sources: vec![(&source).into()],
        strategy_version: 1,
        created_at: DateTime::UNIX_EPOCH,
        spend: Spend::default(),
        data: ().into(),
    };
    (report, vec![Arc::new(source)])
}

/// The markup that a Markdown reader sees, without the text and the targets of links.
fn structure(markdown: &str) -> Vec<String> {
    let events = Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES,
    );
    let named = events.filter_map(|event| match event {
        Event::Text(_) | Event::End(_) => None,
        Event::Start(Tag::Link { .. }) => Some("link".to_owned()),
        other => Some(format!("{other:?}")),
    });
    named.collect()
}

#[test]
fn outside_text_never_changes_the_markup() {
    let pieces = [
        "a",
        " ",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "1. ",
        "> ",
        "*",
        "_",
        "`",
        "```",
        "[x](http://e.example)",
        "![",
        "]",
        "<b>",
        "</td>",
        "<script>",
        "|",
        "\\",
        "&lt;",
        "~~",
        "===",
        "\u{1b}[2J",
        "\u{202e}",
        "\"",
        "[^1]",
        "    ",
    ];
    let (plain, sources) = report_of("plain", "https://a.example/");
    let (shape, tags) =
        (structure(&markdown(&plain)), html(&plain, &sources).matches(['<', '>', '"']).count());
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let noise: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let text = if seed % 2 == 0 { format!("{noise}z") } else { format!("z{noise}") };
        let (report, sources) = report_of(&text, "https://a.example/");
        assert_eq!(structure(&markdown(&report)), shape, "{text:?}");
        assert_eq!(html(&report, &sources).matches(['<', '>', '"']).count(), tags, "{text:?}");
        assert!(
            !terminal(&report, 80).contains("\u{1b}[2J")
                && !markdown(&report).contains(['\u{1b}', '\u{202e}'])
        );
    }
}

#[test]
fn a_link_opens_at_the_quoted_words() {
    let (report, _) =
        report_of("The Varde Bridge, a cable-stayed one, is 1,149 m long.", "https://a.example/b");
    assert!(
        markdown(&report).contains(
            "(<https://a.example/b#:~:text=The%20Varde%20Bridge%2C%20a,is%201%2C149%20m%20long%2E>)"
        )
    );
}

#[test]
fn only_web_addresses_become_links() {
    let (report, sources) = report_of("plain", "javascript:alert(1)");
    assert!(!html(&report, &sources).contains("href") && !markdown(&report).contains("]("));
}
