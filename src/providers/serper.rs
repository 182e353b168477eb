//! Serper, which serves Google's results.

use serde_json::json;

use super::{Auth, Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Hit, Outcome, SearchQuery};
use crate::net::{Body, Request, Response};

static SERVICE: Service = Service::new("serper", "Serper", "https://google.serper.dev").keyed(
    "SERPER_API_KEY",
    Auth::Header("x-api-key"),
    1_000,
);

pub struct Serper;

impl SearchProvider for Serper {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let range = || {
            let (from, to) = query::period(query)?;
            Some(format!("cdr:1,cd_min:{},cd_max:{}", from.format("%m/%d/%Y"), to.format("%m/%d/%Y")))
        };
        let recent = query::recency(query).filter(|_| query.filters.until.is_none());
        let body = json!({
            "q": query::text_with_sites(query),
            "num": query.limit,
            "hl": query.lang,
            "gl": query.filters.region.as_deref().map(str::to_lowercase),
            "tbs": recent.map(|span| format!("qdr:{}", &span[..1])).or_else(range),
        });
        Request::post(endpoint.at("/search"), Body::Json(query::compact(body)))
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        let says = |word| reply::complaint(response).is_some_and(|words| words.to_lowercase().contains(word));
        let body = match response.status {
            401 | 403 => return Err(SERVICE.bad_key(response.status)),
            400 if says("credit") => return Err(SERVICE.out_of_quota(400)),
            400 if says("free accounts") => {
                return Err(reply::explained(response).remedy(
                    "Its free plan may refuse filters on domains. Leave them out, or use another provider.",
                ));
            }
            _ => reply::json(response)?,
        };
        // With no results `organic` may be absent, but the request is still echoed.
        if body["organic"].is_null() && body["searchParameters"].is_null() {
            return Err(reply::unrecognised(response));
        }
        let hits = reply::items(&body["organic"]).iter().filter_map(|result| {
            Some(Hit {
                published: reply::day(result["date"].as_str()),
                ..reply::hit(&SERVICE, result["link"].as_str(), reply::text(&result["title"]))?
            })
        });
        Ok(hits.collect())
    }
}
