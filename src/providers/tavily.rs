//! Tavily, with a key or on its keyless tier.

use serde_json::json;

use super::{Auth, Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Cause, Failure, Hit, Outcome, SearchQuery};
use crate::net::{Body, Request, Response};

const ORIGIN: &str = "https://api.tavily.com";
static KEYED: Service = Service::new("tavily", "Tavily", ORIGIN).keyed("TAVILY_API_KEY", Auth::Bearer, 8_000);
static KEYLESS: Service =
    Service { endpoint: "tavily", ..Service::new("tavily-keyless", "Tavily (keyless)", ORIGIN) }.paced(500);

/// Tavily takes a country's name, not its code.
const COUNTRIES: &str = "AR argentina,AT austria,AU australia,BE belgium,BR brazil,CA canada,CH switzerland,\
    CL chile,CN china,CO colombia,DE germany,DK denmark,ES spain,FI finland,FR france,GB united kingdom,\
    IE ireland,IN india,IT italy,JP japan,KR south korea,MX mexico,NL netherlands,NO norway,NZ new zealand,\
    PE peru,PL poland,PT portugal,SE sweden,SG singapore,US united states,ZA south africa";

pub enum Tavily {
    Keyed,
    Keyless,
}

impl SearchProvider for Tavily {
    fn service(&self) -> &'static Service {
        match self {
            Self::Keyed => &KEYED,
            Self::Keyless => &KEYLESS,
        }
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let filters = &query.filters;
        let country =
            |code: &str| COUNTRIES.split(',').find_map(|entry| entry.strip_prefix(code)).map(str::trim);
        // It refuses a period that starts and ends on one day. The gateway drops what the extra day brings.
        let end = if filters.since == filters.until {
            filters.until.and_then(|day| day.succ_opt())
        } else {
            filters.until
        };
        let body = json!({
            "query": query::text(query),
            "search_depth": "basic",
            "max_results": query.limit.min(20),
            "include_raw_content": "text",
            "country": filters.region.as_deref().and_then(country),
            "start_date": filters.since,
            "end_date": end,
            "include_domains": filters.include_domains,
            "exclude_domains": filters.exclude_domains,
        });
        let request = Request::post(endpoint.at("/search"), Body::Json(query::compact(body)));
        match self {
            Self::Keyed => request,
            Self::Keyless => request.header("x-tavily-access-mode", "keyless"),
        }
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        let body = match (self, response.status) {
            (Self::Keyed, 401) => return Err(KEYED.bad_key(401)),
            (Self::Keyed, 432 | 433) => return Err(KEYED.out_of_quota(response.status)),
            (Self::Keyless, 401..=403 | 429 | 432 | 433) => {
                let mut message = format!("its keyless allowance is spent ({})", response.status);
                message.extend(reply::complaint(response).map(|words| format!(": {words}")));
                return Err(Failure {
                    retry_after: reply::wait(
                        response,
                        &["/error/retry_after_seconds", "/retry_after_seconds"],
                    ),
                    ..Failure::new(Cause::Quota, message).remedy("Set TAVILY_API_KEY; a free key will do.")
                });
            }
            _ => reply::json(response)?,
        };
        // `content` is spliced from several passages, so only `raw_content` can be quoted.
        let hits = reply::list(&body, "/results", response)?.iter().filter_map(|result| {
            Some(Hit {
                published: reply::day(result["published_date"].as_str()),
                reading: reply::page_or_copy(&result["raw_content"]),
                ..reply::hit(self.service(), result["url"].as_str(), reply::text(&result["title"]))?
            })
        });
        Ok(hits.collect())
    }
}
