//! The parsers, each with what must hold of its result.
//!
//! They are private to corrobora, so its pure modules are compiled again here.
#![allow(dead_code, unused_imports, unexpected_cfgs)]

#[path = "../../src/answer/mod.rs"]
mod answer;
#[path = "../../src/config/mod.rs"]
mod config;
#[path = "../../src/domain/mod.rs"]
mod domain;
#[path = "../../src/read/mod.rs"]
mod read;
#[path = "../../src/retrieve/mod.rs"]
mod retrieve;
#[path = "../../src/text/mod.rs"]
mod text;
#[path = "../../src/verify/mod.rs"]
mod verify;

use domain::{Document, Lang, Money};
use read::{sheet, wikitext};

pub const PARSERS: [(&str, fn(&str)); 13] = [
    ("quantities", quantities),
    ("sentences", sentences),
    ("captions", captions),
    ("wikitext", wikitext),
    ("citations", citations),
    ("model_replies", model_replies),
    ("user_files", user_files),
    ("documents", documents),
    ("rtf", |text| file("a.rtf", format!("{{\\rtf1{text}").as_bytes())),
    ("mail", |text| file("a.mbox", text.as_bytes())),
    ("json", |text| file("a.json", text.as_bytes())),
    ("office", office),
    ("pdf_pages", pdf_page),
];

/// The length chooses it, so that a finding is plain text.
fn language(text: &str) -> Lang {
    let codes = ["en", "en", "es", "de", "fr", "it", "pt", "zh"];
    codes[text.len() % codes.len()].parse().expect("these are language codes")
}

fn quantities(text: &str) {
    let found = text::quantity::quantities(text, language(text));
    for quantity in &found {
        assert!(text.get(quantity.range.clone()).is_some_and(|words| !words.is_empty()));
        let _ = (quantity.year(), quantity.parts(), quantity.backs(&found[0]));
        assert_eq!(quantity.comparable(&found[0]), found[0].comparable(quantity));
    }
    assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    let _ = Money::read(text, Some("EUR")).map(|money| money.to_string());
}

fn sentences(text: &str) {
    let found = text::sentences(text, language(text));
    assert!(found.iter().all(|range| text.get(range.clone()).is_some_and(|words| !words.is_empty())));
    assert!(found.windows(2).all(|pair| pair[0].end <= pair[1].start));
    let _ = answer::sentiment(text);
}

fn has_sound_parts(document: &Document) {
    assert!(document.parts.iter().all(|part| document.text.get(part.range()).is_some()));
}

fn captions(text: &str) {
    read::captions::transcript(text).iter().for_each(has_sound_parts);
    file("a.srt", text.as_bytes());
}

fn wikitext(text: &str) {
    let _ = (wikitext::listings(text, wikitext::SLEEP), wikitext::listings(text, wikitext::SEE));
    let _ = (wikitext::districts(text, "Varde"), wikitext::section(text, &["Get around"]));
}

fn citations(text: &str) {
    let hint = read::Hint { name: Some("a.md".to_owned()), keep_links: true, ..Default::default() };
    let Ok(document) = read::parse(text.as_bytes(), &hint) else { return };
    for passage in verify::citing(&document).passages {
        if let verify::Passage::Paragraph(sentences) = passage {
            let mut cited = sentences.iter().flat_map(|sentence| &sentence.cites);
            assert!(cited.all(|reference| matches!(reference.url.scheme(), "http" | "https")));
        }
    }
}

/// A reply is unwrapped, cut into sentences, and each of those checked against a source.
fn model_replies(text: &str) {
    let _ = read::model_reply::<serde_json::Value>(text);
    let strategy = config::Settings::default().strategy;
    let (reply, source) = text.split_once("\n\n").unwrap_or((text, ""));
    for sentence in verify::sentences_with_marks(reply, Lang::EN) {
        let _ = (verify::without_labels(&sentence.text), verify::has_own_link(&sentence.text, source));
        let support =
            verify::verify(&verify::with_double_quotes(&sentence.text), source, None, &strategy.judging);
        assert!(support.passages.into_iter().all(|place| source.get(place.range).is_some()));
    }
    let _ = verify::compare(reply, source, Some("How many?"), None, &strategy.judging);
}

fn user_files(text: &str) {
    let _ = (read::records(text), read::structured(text));
    for sheet::Row { cells: [price, date], .. } in sheet::rows(text, ["price", "date"]).unwrap_or_default() {
        let _ = sheet::date(&date, None);
        let _ = Money::read(&sheet::with_plain_decimals(&price, sheet::decimal_mark([text])), Some("EUR"));
    }
}

fn documents(text: &str) {
    let name = ["a.html", "a.md", "a.txt", "a.csv"][text.len() % 4];
    let hint =
        read::Hint { name: Some(name.to_owned()), keep_links: text.len() % 3 == 0, ..Default::default() };
    if let Ok(document) = read::parse(text.as_bytes(), &hint) {
        has_sound_parts(&document);
        let _ = verify::citing(&document);
    }
}

fn file(name: &str, bytes: &[u8]) {
    let hint = read::Hint { name: Some(name.to_owned()), ..Default::default() };
    assert!(read::parse(bytes, &hint).iter().all(Document::is_well_formed));
}

/// The text is the XML of every part of a file, of each kind in turn.
fn office(text: &str) {
    let slide_list = r#"<sldIdLst xmlns:r="r"><sldId r:id="1"/></sldIdLst>"#;
    let slide_link = r#"<Relationship Id="1" Target="slide.xml"/>"#;
    let packages: [&[(&str, &str)]; 4] = [
        &[
            ("word/document.xml", text),
            ("word/styles.xml", text),
            ("word/numbering.xml", text),
            ("word/footnotes.xml", text),
        ],
        &[
            ("ppt/presentation.xml", slide_list),
            ("ppt/_rels/presentation.xml.rels", slide_link),
            ("ppt/slide.xml", text),
        ],
        &[("mimetype", "opendocument.text"), ("content.xml", text)],
        &[("mimetype", "opendocument.spreadsheet"), ("content.xml", text)],
    ];
    for entries in packages {
        file("a", &read::fixtures::zip(entries));
    }
}

/// The text is a page's drawing instructions.
fn pdf_page(text: &str) {
    file("a.pdf", &read::fixtures::pdf(&[text.to_owned(), text.to_owned()]));
}
