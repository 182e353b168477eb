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

pub const PARSERS: [(&str, fn(&str)); 8] = [
    ("quantities", quantities),
    ("sentences", sentences),
    ("captions", captions),
    ("wikitext", wikitext),
    ("citations", citations),
    ("model_replies", model_replies),
    ("user_files", user_files),
    ("documents", documents),
];

/// The length chooses it, so that a finding is plain text.
fn language(text: &str) -> Lang {
    let codes = ["en", "en", "es", "de", "fr", "it", "pt", "zh"];
    codes[text.len() % codes.len()].parse().expect("these are language codes")
}

fn quantities(text: &str) {
    let found = text::quantities(text, language(text));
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
}

fn wikitext(text: &str) {
    let _ = (wikitext::listings(text, wikitext::SLEEP), wikitext::listings(text, wikitext::SEE));
    let _ = (wikitext::districts(text, "Varde"), wikitext::section(text, &["Get around"]));
}

fn citations(text: &str) {
    for passage in verify::citing(text) {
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
        let _ =
            (verify::plain_sentence(&sentence.text, &["E"]), verify::has_own_link(&sentence.text, source));
        let support =
            verify::verify(&verify::with_double_quotes(&sentence.text), source, None, &strategy.judging);
        assert!(support.passages.into_iter().all(|range| source.get(range).is_some()));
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
    read::parse(text.as_bytes(), &hint).iter().for_each(has_sound_parts);
}
