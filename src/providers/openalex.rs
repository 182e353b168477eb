//! OpenAlex, an index of papers in every field.

use serde_json::Value;

use super::{Auth, Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Cause, Failure, Hit, Outcome, SearchQuery};
use crate::net::{Request, Response};
use crate::read::venues::address;

pub static SERVICE: Service = Service::new("openalex", "OpenAlex", "https://api.openalex.org")
    .key_optional("OPENALEX_API_KEY", Auth::Query("api_key"))
    .paced(100);

const FIELDS: &str =
    "id,doi,display_name,publication_date,is_retracted,open_access,authorships,abstract_inverted_index";

pub struct OpenAlex;

impl SearchProvider for OpenAlex {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let filters = [
            Some(format!("language:{}", query.lang)),
            query.filters.since.map(|day| format!("from_publication_date:{day}")),
            query.filters.until.map(|day| format!("to_publication_date:{day}")),
        ];
        Request::get(endpoint.at("/works"))
            .query("search", query::keywords(query).collect::<Vec<_>>().join(" "))
            .query("per_page", query.limit)
            .query("select", FIELDS)
            .query("filter", filters.into_iter().flatten().collect::<Vec<_>>().join(","))
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        parse(response).map(Found::from_iter)
    }
}

pub fn lookup_request(endpoint: &Endpoint, doi: &str) -> Request {
    Request::get(endpoint.at("/works")).query("filter", format!("doi:{doi}")).query("select", FIELDS)
}

pub fn parse(response: &Response) -> Outcome<Vec<Hit>> {
    let body = reply::json(response).map_err(|failure| explained(failure, response))?;
    Ok(reply::list(&body, "/results", response)?.iter().filter_map(hit).collect())
}

fn explained(failure: Failure, response: &Response) -> Failure {
    let words = failure.message.to_lowercase();
    match response.status {
        401 => SERVICE.bad_key(401),
        // The day's allowance, which no backoff will cure. Any other 429 passes within seconds.
        429 if ["budget", "credit", "daily"].iter().any(|word| words.contains(word)) => {
            Failure::new(Cause::Quota, "today's allowance is spent (429)")
                .remedy("Set OPENALEX_API_KEY, which is free, or try again tomorrow.")
        }
        429 | 503 => Failure {
            retry_after: reply::wait(response, &["/retryAfter"]),
            ..failure.remedy(
                "Try again later. Searches with an OPENALEX_API_KEY, which is free, are served first.",
            )
        },
        _ => failure,
    }
}

fn hit(work: &Value) -> Option<Hit> {
    let summary = rebuild(&work["abstract_inverted_index"]);
    let open_copy = work["open_access"]["oa_url"].as_str();
    let url = open_copy.filter(|_| summary.is_none()).or(work["doi"].as_str()).or(work["id"].as_str());
    let names = reply::items(&work["authorships"])
        .iter()
        .filter_map(|author| author["author"]["display_name"].as_str());
    Some(Hit {
        author: reply::authors(names),
        published: reply::day(work["publication_date"].as_str()),
        doi: reply::doi(work["doi"].as_str()),
        retracted: work["is_retracted"] == true,
        open_copy: address(open_copy).filter(|_| summary.is_some()),
        reading: reply::abstract_or_page(summary),
        ..reply::hit(&SERVICE, url, reply::text(&work["display_name"]))?
    })
}

/// An abstract comes as a map from each word to its positions.
fn rebuild(index: &Value) -> Option<String> {
    let mut words = Vec::new();
    for (word, places) in index.as_object()? {
        words.extend(
            reply::items(places).iter().filter_map(Value::as_u64).map(|place| (place, word.as_str())),
        );
    }
    words.sort_unstable();
    Some(words.into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" "))
}
