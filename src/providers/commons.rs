//! Wikimedia Commons, whose photos may be copied with their credit.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::Outcome;
use crate::net::{Request, Response};
use crate::read::venues::address;

pub static SERVICE: Service =
    Service::new("commons", "Wikimedia Commons", "https://commons.wikimedia.org").paced(300).wikimedia();

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Photo {
    pub title: String,
    pub thumbnail: Url,
    pub page: Url,
    pub author: Option<String>,
    pub licence: Option<String>,
}

impl Photo {
    /// A licence that asks for credit is of no use without an author to credit.
    pub fn may_be_copied(&self) -> bool {
        let licence = self.licence.as_deref().unwrap_or_default().to_lowercase();
        let asks_credit = licence.starts_with("cc by ") || licence.starts_with("cc by-sa ");
        (asks_credit && self.author.is_some())
            || licence.starts_with("cc0")
            || licence.starts_with("public domain")
    }
}

/// The named file, or else a search for `words`.
pub fn request(endpoint: &Endpoint, file: Option<&str>, words: &str) -> Request {
    let request = Request::get(endpoint.at("/w/api.php"))
        .query("action", "query")
        .query("format", "json")
        .query("formatversion", 2);
    let request =
        request.query("prop", "imageinfo").query("iiprop", "url|mime|extmetadata").query("iiurlwidth", 960);
    match file {
        Some(file) => request.query("titles", format!("File:{}", file.replace('|', " "))),
        None => request
            .query("generator", "search")
            .query("gsrnamespace", 6)
            .query("gsrlimit", 8)
            .query("gsrsearch", words),
    }
}

pub fn parse(response: &Response) -> Outcome<Vec<Photo>> {
    let body = reply::json(response)?;
    if body.get("query").or(body.get("batchcomplete")).is_none() {
        return Err(reply::unrecognised(response));
    }
    let photo = |page: &Value| {
        let info = Some(&page["imageinfo"][0])
            .filter(|info| info["mime"].as_str().is_some_and(|mime| mime.starts_with("image/")))?;
        Some(Photo {
            title: reply::text(&page["title"])?.trim_start_matches("File:").to_owned(),
            thumbnail: address(info["thumburl"].as_str())?,
            page: address(info["descriptionurl"].as_str())?,
            author: reply::text(&info["extmetadata"]["Artist"]["value"]),
            licence: reply::text(&info["extmetadata"]["LicenseShortName"]["value"]),
        })
    };
    Ok(reply::items(&body["query"]["pages"]).iter().filter_map(photo).collect())
}

/// The media type of a whole picture, by its bytes. SVG is not among them, since it can hold a script.
pub fn picture_type(bytes: &[u8]) -> Option<&'static str> {
    let ends_with =
        |mark: &[u8]| bytes[bytes.len().saturating_sub(64)..].windows(mark.len()).any(|end| end == mark);
    match bytes {
        [0xFF, 0xD8, 0xFF, ..] if ends_with(&[0xFF, 0xD9]) => Some("image/jpeg"),
        [0x89, b'P', b'N', b'G', ..] if ends_with(b"IEND") => Some("image/png"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
