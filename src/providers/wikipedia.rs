//! Wikipedia, through the MediaWiki Action API.

use serde_json::Value;
use url::Url;

use super::{Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Cause, Failure, Hit, Outcome, Reading, SearchQuery};
use crate::net::{Request, Response};

pub static SERVICE: Service =
    Service::new("wikipedia", "Wikipedia", "https://{lang}.wikipedia.org").paced(350).wikimedia();

/// Articles are long, and each costs a request of a small allowance.
const MAX_HITS: usize = 4;

pub struct Wikipedia;

pub struct Article {
    pub url: Option<Url>,
    /// Plain text, with `== Heading ==` lines.
    pub text: String,
    /// It only lists the meanings of its title.
    pub is_disambiguation: bool,
}

impl SearchProvider for Wikipedia {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        action(endpoint)
            .query("list", "search")
            .query("srsearch", query::keywords(query).collect::<Vec<_>>().join(" "))
            .query("srwhat", "text")
            .query("srlimit", query.limit.min(MAX_HITS))
    }

    fn parse(&self, response: &Response, query: &SearchQuery) -> Outcome<Found> {
        let body = envelope(response)?;
        let lang = query.lang;
        let hits = reply::list(&body, "/query/search", response)?.iter().filter_map(|result| {
            let title = result["title"].as_str()?;
            let mut url = Url::parse(&SERVICE.origin.replace("{lang}", lang.code())).ok()?;
            url.set_path(&format!("/wiki/{}", title.replace('%', "%25").replace(' ', "_")));
            Some(Hit {
                reading: Reading::Wikipedia { page_id: result["pageid"].as_u64()?, lang },
                ..reply::hit(&SERVICE, Some(url.as_str()), Some(title.to_owned()))?
            })
        });
        Ok(hits.collect())
    }
}

/// The API gives only one whole article for each request.
pub fn article_request(endpoint: &Endpoint, page_id: u64) -> Request {
    action(endpoint)
        .query("prop", "extracts|info|pageprops")
        .query("explaintext", 1)
        .query("inprop", "url")
        .query("ppprop", "disambiguation")
        .query("pageids", page_id)
}

pub fn parse_article(response: &Response) -> Outcome<Article> {
    let body = envelope(response)?;
    let pages = body["query"]["pages"].as_object();
    let page = pages.and_then(|pages| pages.values().next()).ok_or_else(|| reply::unrecognised(response))?;
    if page.get("missing").is_some() {
        return Err(Failure::new(Cause::NotFound, "the article no longer exists"));
    }
    Ok(Article {
        url: reply::hit(&SERVICE, page["canonicalurl"].as_str(), None).map(|hit| hit.url),
        text: page["extract"].as_str().ok_or_else(|| reply::unrecognised(response))?.to_owned(),
        is_disambiguation: page["pageprops"].get("disambiguation").is_some(),
    })
}

fn action(endpoint: &Endpoint) -> Request {
    Request::get(endpoint.at("/w/api.php")).query("action", "query").query("format", "json")
}

/// Errors come under status 200.
fn envelope(response: &Response) -> Outcome<Value> {
    let body = reply::json(response)?;
    let Some(code) = body["error"]["code"].as_str() else { return Ok(body) };
    let cause = match code {
        "maxlag" | "ratelimited" => Cause::RateLimited,
        _ if code.starts_with("internal_api_error") || code.contains("too-busy") => Cause::Server,
        _ => Cause::Invalid,
    };
    let message = format!("it reported an error: {}", reply::complaint(response).unwrap_or(code.to_owned()));
    Err(Failure { retry_after: response.failure().retry_after, ..Failure::new(cause, message) })
}
