//! YouTube's captions by the direct route, for when yt-dlp is not installed. It is unofficial.

use serde_json::{Value, json};
use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Outcome};
use crate::net::{Body, Request, Response};

pub static SERVICE: Service = Service::new("youtube", "YouTube", "https://www.youtube.com").paced(1_000);

pub fn refused() -> Failure {
    Failure::new(Cause::Challenge, "YouTube took this address for a robot's")
        .remedy("Try again later, or from another network.")
}

pub fn no_captions() -> Failure {
    Failure::new(Cause::NotFound, "it has no captions in English or Spanish")
}

pub fn video_id(url: &Url) -> Option<String> {
    if let Some((_, id)) = url.query_pairs().find(|(name, _)| name == "v") {
        return Some(id.into_owned());
    }
    let is_short_link = url.domain() == Some("youtu.be") || url.path().starts_with("/shorts/");
    if is_short_link { url.path_segments()?.next_back().map(str::to_owned) } else { None }
}

pub fn watch_request(endpoint: &Endpoint, id: &str) -> Request {
    Request::get(endpoint.at("/watch")).query("v", id)
}

pub fn parse_key(response: &Response) -> Outcome<String> {
    let page = String::from_utf8_lossy(&response.body);
    match page.split_once("\"INNERTUBE_API_KEY\"").and_then(|(_, rest)| rest.split('"').nth(1)) {
        _ if response.status == 429 || page.contains("class=\"g-recaptcha\"") => Err(refused()),
        Some(key) => Ok(key.to_owned()),
        None if page.contains("consent.youtube.com") || response.redirect().is_some() => {
            Err(Failure::new(Cause::Challenge, "YouTube asked for consent to cookies")
                .remedy("Install yt-dlp."))
        }
        None if response.is_success() => Err(reply::unrecognised(response)),
        None => Err(response.failure()),
    }
}

pub fn player_request(endpoint: &Endpoint, key: &str, id: &str, client_version: &str) -> Request {
    let body = json!({"context": {"client": {"clientName": "ANDROID", "clientVersion": client_version}}, "videoId": id});
    Request::post(endpoint.at("/youtubei/v1/player"), Body::Json(body)).query("key", key)
}

/// The request for the best track, and the video's author. A person's captions beat automatic ones.
pub fn parse_player(response: &Response, endpoint: &Endpoint) -> Outcome<(Request, Option<String>)> {
    let body = reply::json(response)?;
    let reason = reply::text(&body["playabilityStatus"]["reason"]).unwrap_or_default();
    if body["playabilityStatus"]["status"] != "OK" {
        return Err(if reason.contains("not a bot") {
            refused()
        } else {
            Failure::new(Cause::NotFound, format!("it cannot be played: {reason}"))
        });
    }
    let rank = |track: &Value| {
        Some((
            track["kind"] == "asr",
            ["en", "es"]
                .iter()
                .position(|lang| track["languageCode"].as_str().is_some_and(|code| code.starts_with(lang)))?,
        ))
    };
    let tracks = reply::items(&body["captions"]["playerCaptionsTracklistRenderer"]["captionTracks"])
        .iter()
        .filter(|track| rank(track).is_some());
    let track = tracks
        .min_by_key(|track| rank(track))
        .and_then(|track| Url::parse(track["baseUrl"].as_str()?).ok())
        .ok_or_else(no_captions)?;
    if track.query_pairs().any(|(name, value)| name == "exp" && value.contains("xp")) {
        return Err(
            Failure::new(Cause::Refused, "its captions need a proof of origin").remedy("Install yt-dlp.")
        );
    }
    // Only its path and query are taken, so a reply cannot send us elsewhere.
    let mut url = endpoint.at(track.path());
    url.query_pairs_mut().extend_pairs(track.query_pairs().filter(|(name, _)| name != "fmt"));
    Ok((Request::get(url), reply::text(&body["videoDetails"]["author"])))
}
