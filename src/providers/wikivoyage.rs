//! Wikivoyage's articles, as wikitext.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Endpoint, Service, reply};
use crate::domain::Outcome;
use crate::net::{Request, Response};

pub static SERVICE: Service =
    Service::new("wikivoyage", "Wikivoyage", "https://{lang}.wikivoyage.org").paced(300).wikimedia();

#[derive(Debug, Serialize, Deserialize)]
pub struct Guide {
    pub title: String,
    pub url: Url,
    pub wikitext: String,
}

pub fn request(endpoint: &Endpoint, page: &str) -> Request {
    let request = Request::get(endpoint.at("/w/api.php"))
        .query("action", "parse")
        .query("page", page)
        .query("prop", "wikitext");
    request.query("redirects", 1).query("format", "json").query("formatversion", 2)
}

/// `None` if there is no such page.
pub fn parse(response: &Response, endpoint: &Endpoint) -> Outcome<Option<Guide>> {
    let body = reply::json(response)?;
    match (reply::text(&body["parse"]["title"]), body["parse"]["wikitext"].as_str()) {
        (Some(title), Some(wikitext)) => Ok(Some(Guide {
            url: endpoint.at(&format!("/wiki/{}", title.replace(' ', "_"))),
            title,
            wikitext: wikitext.to_owned(),
        })),
        _ if body["error"]["code"] == "missingtitle" || body["error"]["code"] == "invalidtitle" => Ok(None),
        _ => Err(reply::unrecognised(response)),
    }
}
