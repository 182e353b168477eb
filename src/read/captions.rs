//! Captions in WebVTT, SRT, or YouTube's JSON or XML, as a transcript in short timed chunks.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::builder::Builder;
use super::place::Place;
use super::strip_markup;
use crate::domain::{Document, Format, Locator, PartKind};

/// A chunk ends at the end of a sentence once it has the first length, and after any line once it has the second.
const CHUNK_BYTES: [usize; 2] = [100, 220];
/// A longer pause between two lines, in seconds, starts a new chunk, so that a chunk's time is right for all its
/// words.
const LONGEST_PAUSE: u64 = 15;

/// A formatting tag or a timestamp. Not every `<` opens a tag: captions also say "under <5 mg".
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</?[a-zA-Z][^<>]*>|<[0-9:.]+>|\{\\[^{}]*\}").expect("the pattern is valid")
});
static VOICE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<v[^ <>]* ([^<>]+)>").expect("the pattern is valid"));

struct Cue {
    second: u64,
    speaker: Option<String>,
    text: String,
}

/// A video's transcript, in which each chunk stands under its time. `None` if nothing is said.
pub fn transcript(text: &str) -> Option<Document> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let mut cues = match text.chars().next()? {
        '{' => json(text)?,
        '<' => xml(text)?,
        _ => vtt(text),
    };
    unroll(&mut cues);
    let mut builder = Builder::new(Format::Text);
    for Cue { second, text, .. } in chunks(cues, CHUNK_BYTES) {
        builder.push(PartKind::Heading, &format!("{}:{:02}", second / 60, second % 60), Place::default());
        builder.push(PartKind::Paragraph, &text, Place::default());
    }
    Some(builder.finish()).filter(|document| !document.parts.is_empty())
}

/// A file of WebVTT or SRT. A chunk ends with each cue that ends a sentence, so that a quote's time is close.
pub(super) fn read(text: &str) -> Option<Document> {
    let mut cues = vtt(text);
    // Only automatic captions time each word. In others, a line that is repeated was said twice.
    if text.contains("><c>") {
        unroll(&mut cues);
    }
    // Without punctuation there are no sentences to keep whole.
    let is_punctuated = cues.iter().any(|cue| cue.text.ends_with(['.', '!', '?']));
    let mut builder = Builder::new(Format::Captions);
    for Cue { second, text, .. } in chunks(cues, if is_punctuated { [0, 600] } else { CHUNK_BYTES }) {
        let time = match second / 3600 {
            0 => format!("{}:{:02}", second / 60, second % 60),
            hours => format!("{hours}:{:02}:{:02}", second / 60 % 60, second % 60),
        };
        builder.locate(Locator { time: Some(time), ..Locator::default() });
        builder.push(PartKind::Paragraph, &text, Place::default());
    }
    Some(builder.finish()).filter(|document| !document.parts.is_empty())
}

/// Automatic captions roll: each line is shown up to three times.
fn unroll(cues: &mut Vec<Cue>) {
    cues.retain(|cue| !cue.text.is_empty());
    cues.dedup_by(|later, earlier| later.text == earlier.text);
}

fn chunks(mut cues: Vec<Cue>, [at_stop, anywhere]: [usize; 2]) -> Vec<Cue> {
    cues.retain(|cue| {
        !cue.text.split_inclusive(']').all(|piece| piece.trim().starts_with('[') && piece.ends_with(']'))
    });
    let mut chunks: Vec<Cue> = Vec::new();
    let mut last_second = 0;
    for cue in cues {
        let goes_on = |chunk: &&mut Cue| {
            let room = if chunk.text.ends_with(['.', '!', '?']) { at_stop } else { anywhere };
            chunk.text.len() < room
                && chunk.speaker == cue.speaker
                && cue.second <= last_second + LONGEST_PAUSE
        };
        let second = cue.second.min(u64::MAX - LONGEST_PAUSE);
        match (chunks.last_mut().filter(goes_on), &cue.speaker) {
            (Some(chunk), _) => chunk.text += &format!(" {}", cue.text),
            (None, Some(speaker)) => chunks.push(Cue { text: format!("{speaker}: {}", cue.text), ..cue }),
            (None, None) => chunks.push(cue),
        }
        last_second = second;
    }
    chunks
}

fn json(text: &str) -> Option<Vec<Cue>> {
    let line = |event: &Value| {
        let words: String =
            event["segs"].as_array()?.iter().filter_map(|segment| segment["utf8"].as_str()).collect();
        Some(Cue {
            second: event["tStartMs"].as_u64()? / 1_000,
            speaker: None,
            text: super::typography::squeeze(&words),
        })
    };
    Some(serde_json::from_str::<Value>(text).ok()?["events"].as_array()?.iter().filter_map(line).collect())
}

fn xml(text: &str) -> Option<Vec<Cue>> {
    let line = |node: roxmltree::Node<'_, '_>| {
        let second = node.attribute("start")?.parse::<f64>().ok()? as u64;
        Some(Cue { second, speaker: None, text: strip_markup(node.text()?) })
    };
    Some(roxmltree::Document::parse(text).ok()?.descendants().filter_map(line).collect())
}

fn vtt(text: &str) -> Vec<Cue> {
    let mut cues = Vec::new();
    let mut second = None;
    let mut speaker = None;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(start) = start_of(line) {
            (second, speaker) = (Some(start), None);
        } else if line.is_empty() {
            // A line of one space lies within a cue, and only an empty one ends it.
            second = None;
        } else if let Some(second) = second {
            let is_counter = line.trim().parse::<u32>().is_ok()
                && lines.peek().is_some_and(|next| start_of(next).is_some());
            if let Some(voice) = VOICE.captures(line) {
                speaker = Some(strip_markup(&voice[1]));
            }
            if !is_counter {
                cues.push(Cue {
                    second,
                    speaker: speaker.clone(),
                    text: strip_markup(&TAG.replace_all(line, "").replace('<', "&lt;")),
                });
            }
        }
    }
    cues
}

/// The second at which a cue begins, if this is its line of times.
fn start_of(line: &str) -> Option<u64> {
    let whole =
        line.split_once("-->")?.0.trim().split(['.', ',']).next().filter(|time| time.contains(':'))?;
    whole.split(':').try_fold(0_u64, |sum, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn synthetic_captions_of_each_kind_give_one_transcript() {
        let kinds = [
            "WEBVTT\r\n\r\n1\r\n01:05.000 --> 01:07.000\r\n \r\nthe<00:01:05.5><c> bed</c>\r\n\r\n01:07.000 --> 01:07.010\r\nthe bed\r\n\r\n01:07.010 --> 01:09.000\r\nthe bed\r\nisn&#39;t soft\r\n",
            r#"{"events": [{"tStartMs": 0}, {"tStartMs": 65000, "segs": [{"utf8": "the"}, {"utf8": " bed"}]}, {"tStartMs": 66000, "segs": [{"utf8": "[Music]"}]}, {"tStartMs": 67000, "segs": [{"utf8": "isn't soft"}]}]}"#,
            r#"<transcript><text start="65.2">the bed</text><text start="67">isn&amp;#39;t soft</text><text start="70"/></transcript>"#,
        ];
        for text in kinds {
            assert_eq!(transcript(text).unwrap().text, "1:05\n\nthe bed isn't soft");
        }
        assert!(transcript("WEBVTT").is_none() && transcript("").is_none());
    }

    #[test]
    fn a_file_keeps_its_speakers_and_times() {
        let text = "1\n01:02:03,000 --> 01:02:05,000\n<v Ann>Keep it <i>at</i> <5\n \n2\n01:02:05,000 --> 01:02:06,000\n<v Ann>degrees.";
        let document = read(text).unwrap();
        assert_eq!(document.text, "Ann: Keep it at <5 degrees.");
        assert_eq!(document.locations[0].locator.time.as_deref(), Some("1:02:03"));
    }
}
