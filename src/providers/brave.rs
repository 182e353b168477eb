//! Brave Search.

use super::{Auth, Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Hit, Outcome, SearchQuery};
use crate::net::{Request, Response};

static SERVICE: Service = Service::new("brave", "Brave", "https://api.search.brave.com")
    .keyed("BRAVE_API_KEY", Auth::Header("x-subscription-token"), 5_000)
    .paced(50);

/// It refuses a request that names any other country or language.
const COUNTRIES: &str = "AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA";
const LANGUAGES: &str = "ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl \
    pt-br ro ru sk sl sr sv ta te th tr uk vi zh-hans";

pub struct Brave;

impl SearchProvider for Brave {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let lang = match query.lang.code() {
            "zh" => "zh-hans",
            "ja" => "jp",
            "pt" => "pt-br",
            "no" => "nb",
            code => code,
        };
        let listed = |list: &'static str, code: &str| list.split(' ').find(|known| *known == code);
        Request::get(endpoint.at("/res/v1/web/search"))
            .header("accept", "application/json")
            .query("q", query::text_with_sites(query))
            .query("count", query.limit.min(20))
            .query_if("search_lang", listed(LANGUAGES, lang))
            .query("text_decorations", false)
            .query_if("country", query.filters.region.as_ref().and_then(|code| listed(COUNTRIES, code)))
            .query_if("freshness", query::period(query).map(|(from, to)| format!("{from}to{to}")))
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        let says = |code: &str| String::from_utf8_lossy(&response.body).contains(code);
        let body = match response.status {
            401 | 422 if says("SUBSCRIPTION_TOKEN_INVALID") => return Err(SERVICE.bad_key(response.status)),
            402 | 429 if says("QUOTA") || says("USAGE_LIMIT") => {
                return Err(SERVICE.out_of_quota(response.status));
            }
            _ => reply::json(response)?,
        };
        // With no results `web` is absent, but the reply still names its type.
        if body["web"].is_null() && body["type"] != "search" && body["query"].is_null() {
            return Err(reply::unrecognised(response));
        }
        let hits = reply::items(&body["web"]["results"]).iter().filter_map(|result| {
            Some(Hit {
                published: reply::day(result["page_age"].as_str()),
                ..reply::hit(&SERVICE, result["url"].as_str(), reply::text(&result["title"]))?
            })
        });
        Ok(hits.collect())
    }
}
