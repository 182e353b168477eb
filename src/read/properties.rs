//! Seeded property tests: whatever the input, no panic, and parts that fit the text.

use super::fixtures::{DOCX_BODY, MAILBOX, MARKDOWN, PAGE, RTF, docx, epub, named, pdf, show, zip};
use super::{parse, plain, strip_markup};

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    " ",
    "\u{a0}",
    "\u{feff}",
    "\0",
    "é",
    "İ",
    "桥。",
    "-",
    "- ",
    "1. ",
    "===",
    "# ",
    "|",
    ",",
    "\"",
    "<",
    "/>",
    "<table>",
    "<td colspan=99999>",
    "<pre>",
    "<br>",
    "&amp;",
    "References",
    "Published 2021",
    "10.1000/",
    "A word. ",
    "{",
    "}",
    "\\u-9999 ",
    "\\cell ",
    "> ",
    "<sup>",
    "</sup>",
    "\u{fff9}",
    "\u{fffa}>",
    "\u{fffb}",
];

fn mutate(seed: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.usize(1..8) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        let replacement = match random.u8(..4) {
            0 => Vec::new(),
            1 => (start..end).map(|_| random.u8(..)).collect(),
            _ => PIECES[random.usize(..PIECES.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

fn check(bytes: &[u8], name: &str) {
    if let Ok(document) = parse(bytes, &named(name)) {
        assert!(document.is_well_formed(), "{name}: {document:?}");
    }
}

#[test]
fn mutated_files_yield_an_error_or_a_sound_document() {
    let page = show(72, 700, 10, &["It opened after a long con-", "struction. It is long."]);
    let seeds = [
        ("a.html", PAGE.into()),
        ("a.md", MARKDOWN.into()),
        ("a.txt", MARKDOWN.into()),
        ("a.csv", b"Tolls\n\nKind;Toll\n\"Car\";2,5\n".to_vec()),
        ("a.rtf", RTF.into()),
        ("a.mbox", MAILBOX.into()),
        ("a.json", br#"{"a": [{"b": 1, "c": "x"}, {"b": 2}], "d": {"e": [[1], "f"]}}"#.to_vec()),
        ("a.srt", b"1\n00:00:01,000 --> 00:00:02,000\n<v A>It is long.\n".to_vec()),
        ("a.docx", docx()),
        ("a.epub", epub()),
        ("a.pdf", pdf(&[page.clone(), page.clone()])),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        for (name, seed) in &seeds {
            check(&mutate(seed, &mut random), name);
        }
        // Damage inside a sound container, which reaches further into the reader.
        let mut inner =
            |seed: &str| String::from_utf8_lossy(&mutate(seed.as_bytes(), &mut random)).into_owned();
        check(&zip(&[("word/document.xml", &inner(DOCX_BODY))]), "b.docx");
        check(&pdf(&[inner(&page), inner(&page)]), "b.pdf");
    }
}

#[test]
fn any_text_stays_verbatim_and_is_covered_by_its_parts() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let text: String = (0..random.usize(..30)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let document = plain(&text);
        assert_eq!(document.text, text.replace("\r\n", "\n").replace('\r', "\n"));
        assert!(document.is_well_formed(), "{document:?}");
        assert!(!strip_markup(&text).contains('\n'));
        for name in ["a.html", "a.md", "a.csv"] {
            check(text.as_bytes(), name);
        }
    }
}
