//! The user's own yt-dlp: its arguments, and what it prints.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{reply, youtube};
use crate::domain::{Cause, Failure, shorten};
use crate::read::venues::address;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Video {
    pub url: Url,
    pub title: String,
    pub channel: Option<String>,
    pub published: Option<String>,
}

/// The target comes after `--`, so it is never taken for an option.
fn arguments(options: &[&str], target: &str) -> Vec<String> {
    [&["--ignore-config", "--no-cache-dir"], options, &["--", target]]
        .concat()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

pub fn search(query: &str) -> Vec<String> {
    arguments(&["--flat-playlist", "-J"], &format!("ytsearch5:{query}"))
}

pub fn details(url: &Url) -> Vec<String> {
    arguments(&["-J", "--no-playlist", "--ignore-no-formats-error"], url.as_str())
}

/// It writes one file in the current folder.
pub fn captions(url: &Url, track: &str) -> Vec<String> {
    let options = [
        "--skip-download",
        "--no-playlist",
        "--ignore-no-formats-error",
        "--write-subs",
        "--write-auto-subs",
        "--sub-langs",
        track,
        "--sub-format",
        "json3/vtt",
        "-o",
        "captions.%(ext)s",
    ];
    arguments(&options, url.as_str())
}

pub fn video(entry: &Value) -> Option<Video> {
    let day =
        entry["upload_date"].as_str().and_then(|day| chrono::NaiveDate::parse_from_str(day, "%Y%m%d").ok());
    Some(Video {
        url: address(entry["webpage_url"].as_str().or(entry["url"].as_str()))?,
        title: reply::text(&entry["title"])?,
        channel: reply::text(&entry["channel"]),
        published: day.map(|day| day.to_string()),
    })
}

/// A person's captions in English or Spanish, else the automatic ones if the video is in either. The other
/// automatic tracks are translations, and asking for them draws a block.
pub fn best_track(details: &Value) -> Option<String> {
    let keys = |member: &str| details[member].as_object().into_iter().flat_map(|tracks| tracks.keys());
    let is_in = |key: &str, lang: &str| {
        key.split('-').next() == Some(lang)
            && key.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    let human = ["en", "es"].iter().find_map(|lang| keys("subtitles").find(|key| is_in(key, lang)));
    human
        .or_else(|| {
            keys("automatic_captions")
                .find(|key| key.ends_with("-orig") && (is_in(key, "en") || is_in(key, "es")))
        })
        .cloned()
}

pub fn json(stdout: &str) -> Result<Value, Failure> {
    serde_json::from_str(stdout)
        .map_err(|_| Failure::new(Cause::Shape, "yt-dlp did not answer in JSON").remedy("Update yt-dlp."))
}

/// Whether what it printed, as an error or a warning, says that this address is blocked.
pub fn is_blocked(stderr: &str) -> bool {
    ["not a bot", "try again later", "rate-limited by YouTube", "captcha challenge", "likely being blocked"]
        .iter()
        .any(|sign| stderr.contains(sign))
}

pub fn failure(stderr: &str, version: &str) -> Failure {
    let error = stderr.lines().rfind(|line| line.starts_with("ERROR")).unwrap_or("it gave no reason");
    match is_blocked(stderr) {
        true => youtube::refused(),
        false => Failure::new(
            Cause::Unreadable,
            format!("yt-dlp {} failed: {}", shorten(version, 20), shorten(error, 200)),
        )
        .remedy("Old versions stop working, so update it."),
    }
}
