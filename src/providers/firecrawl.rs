//! Firecrawl, which reads pages that need a browser.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Auth, Endpoint, Service, reply};
use crate::domain::{Cause, Failure, Outcome, Usd};
use crate::net::{Body, Request, Response};

pub const KEY: &str = "FIRECRAWL_API_KEY";
/// A server of the user's own needs no key.
pub static SERVICE: Service = Service {
    price: Usd(5_000),
    ..Service::new("firecrawl", "Firecrawl", "https://api.firecrawl.dev")
        .key_optional(KEY, Auth::Bearer)
        .slow()
};

#[derive(Debug, Serialize, Deserialize)]
pub struct Scraped {
    pub markdown: String,
    /// After redirects.
    pub url: Option<Url>,
    pub title: Option<String>,
    pub published: Option<String>,
    /// When it was read, if that was not just now.
    pub cached_at: Option<DateTime<Utc>>,
}

impl Scraped {
    /// Told not to parse a PDF, it sends the file itself in base64 where the Markdown would be.
    pub fn pdf(&self) -> Option<Outcome<Vec<u8>>> {
        let encoded = self.markdown.trim();
        let damaged = |_| Failure::new(Cause::Unreadable, "the PDF that it sent is damaged");
        // That is "%PDF-".
        encoded.starts_with("JVBERi0").then(|| BASE64_STANDARD.decode(encoded).map_err(damaged))
    }
}

pub fn request(endpoint: &Endpoint, page: &Url) -> Request {
    let body = json!({
        "url": page,
        "formats": ["markdown"],
        "timeout": 45_000,
        // Prices change, and a PDF would cost a credit for each page.
        "maxAge": 0,
        "parsers": [],
        "storeInCache": false,
        "skipTlsVerification": false,
        "proxy": "basic",
    });
    Request::post(endpoint.at("/v2/scrape"), Body::Json(body))
}

pub fn parse(response: &Response) -> Outcome<Scraped> {
    let of_the_site = |cause| Err(Failure { cause, ..reply::explained(response) });
    let body = match response.status {
        401 => return Err(SERVICE.bad_key(401)),
        402 => return Err(SERVICE.out_of_quota(402)),
        403 => return of_the_site(Cause::Policy),
        408 => return of_the_site(Cause::Server),
        500 if String::from_utf8_lossy(&response.body).contains("\"SCRAPE_") => {
            return of_the_site(Cause::Unreadable);
        }
        _ => reply::json(response)?,
    };
    if body["success"] != true {
        return Err(reply::unrecognised(response));
    }
    // A page's own tags can turn any of these into a list.
    let told = |name: &str| -> &Value {
        let value = &body["data"]["metadata"][name];
        value.get(0).unwrap_or(value)
    };
    if let Some(status) = told("statusCode").as_u64().filter(|status| *status >= 400) {
        return Err(Failure::new(Cause::Unreadable, format!("the site answered it with {status}")));
    }
    let markdown = body["data"]["markdown"].as_str().filter(|text| !text.trim().is_empty());
    Ok(Scraped {
        markdown: markdown
            .ok_or_else(|| Failure::new(Cause::Unreadable, "it found no text on the page"))?
            .to_owned(),
        url: reply::hit(&SERVICE, told("url").as_str(), None).map(|hit| hit.url),
        title: reply::text(told("title")),
        published: reply::day(told("publishedTime").as_str()),
        cached_at: told("cachedAt").as_str().and_then(|time| time.parse().ok()),
    })
}
