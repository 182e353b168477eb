//! arXiv's Atom API.

use roxmltree::Node;

use super::{Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Cause, Failure, Hit, Outcome, SearchQuery};
use crate::net::{Request, Response};
use crate::read::venues::address;

static SERVICE: Service = Service::new("arxiv", "arXiv", "https://export.arxiv.org").paced(3_000);

pub struct Arxiv;

impl SearchProvider for Arxiv {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        // Words without a prefix and an operator would defeat the date filter.
        let mut terms: Vec<String> = query::keywords(query).map(|word| format!("all:{word}")).collect();
        terms.extend(query::period(query).map(|(from, to)| {
            format!("submittedDate:[{}0000 TO {}2359]", from.format("%Y%m%d"), to.format("%Y%m%d"))
        }));
        Request::get(endpoint.at("/api/query"))
            .query("search_query", terms.join(" AND "))
            .query("max_results", query.limit)
            .query("sortBy", "relevance")
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        let text = String::from_utf8_lossy(&response.body);
        let feed =
            roxmltree::Document::parse(&text).ok().filter(|xml| xml.root_element().has_tag_name("feed"));
        let entries: Vec<Node<'_, '_>> =
            feed.iter().flat_map(|xml| children(xml.root_element(), "entry")).collect();
        // An error is a valid feed, whose one entry looks like a paper.
        if let Some(error) =
            entries.iter().find(|e| field(**e, "id").is_some_and(|id| id.contains("/api/errors")))
        {
            let words = field(*error, "summary").unwrap_or_default();
            return Err(Failure::new(Cause::Invalid, format!("it rejected the query: {words}")));
        } else if response.status == 406 {
            // This is how it throttles.
            return Err(Failure::new(Cause::RateLimited, "it said that there were too many requests (406)"));
        } else if !response.is_success() {
            return Err(response.failure());
        } else if feed.is_none() {
            return Err(reply::unrecognised(response));
        }
        Ok(entries.into_iter().filter_map(hit).collect())
    }
}

fn hit(entry: Node<'_, '_>) -> Option<Hit> {
    let url = field(entry, "id")?.replacen("http://", "https://", 1);
    let names: Vec<String> = children(entry, "author").filter_map(|author| field(author, "name")).collect();
    let pdf = children(entry, "link").find(|link| link.attribute("type") == Some("application/pdf"));
    Some(Hit {
        open_copy: pdf.and_then(|link| address(link.attribute("href"))),
        author: reply::authors(names.iter().map(String::as_str)),
        published: reply::day(field(entry, "published").as_deref()),
        doi: reply::doi(field(entry, "doi").as_deref()),
        reading: reply::abstract_or_page(field(entry, "summary")),
        ..reply::hit(&SERVICE, Some(&url), field(entry, "title"))?
    })
}

fn children<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn field(node: Node<'_, '_>, name: &'static str) -> Option<String> {
    Some(children(node, name).next()?.text()?.split_whitespace().collect::<Vec<_>>().join(" "))
}
