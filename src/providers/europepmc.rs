//! Europe PMC, which covers PubMed. It gives abstracts with its results, and the whole text of open papers.

use serde_json::Value;

use super::{Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Hit, Outcome, PaperId, SearchQuery};
use crate::net::{Request, Response};
use crate::read::venues::address;
use crate::read::{jats, strip_markup};

pub static SERVICE: Service = Service::new("europepmc", "Europe PMC", "https://www.ebi.ac.uk").paced(150);

const API: &str = "/europepmc/webservices/rest";

pub struct EuropePmc;

impl SearchProvider for EuropePmc {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let words = query::keywords(query).collect::<Vec<_>>().join(" ");
        let period = query::period(query).map(|(from, to)| format!(" AND FIRST_PDATE:[{from} TO {to}]"));
        search(endpoint, &format!("({words}){}", period.unwrap_or_default()), query.limit)
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        parse(response).map(Found::from_iter)
    }
}

pub fn lookup_request(endpoint: &Endpoint, paper: &PaperId) -> Request {
    let query = match paper {
        PaperId::PubMed(number) => format!("EXT_ID:{number} AND SRC:MED"),
        PaperId::Pmc(number) => format!("PMCID:PMC{number}"),
        PaperId::Doi(doi) => format!("DOI:\"{}\"", doi.replace(['"', '\\'], "")),
    };
    search(endpoint, &query, 1)
}

fn search(endpoint: &Endpoint, query: &str, limit: usize) -> Request {
    Request::get(endpoint.at(&format!("{API}/search")))
        .query("query", query)
        .query("format", "json")
        .query("resultType", "core")
        .query("pageSize", limit)
}

pub fn parse(response: &Response) -> Outcome<Vec<Hit>> {
    let body = reply::json(response)?;
    if body["hitCount"] == 0 {
        return Ok(Vec::new());
    }
    Ok(reply::list(&body, "/resultList/result", response)?.iter().filter_map(hit).collect())
}

fn hit(paper: &Value) -> Option<Hit> {
    let url =
        format!("https://europepmc.org/article/{}/{}", paper["source"].as_str()?, paper["id"].as_str()?);
    let types = reply::items(&paper["pubTypeList"]["pubType"]);
    // Structured abstracts have headings, which would otherwise run into their first sentence.
    let paragraphs = |text: &str| {
        text.replace("</h4>", "<h4>").split("<h4>").map(strip_markup).collect::<Vec<_>>().join("\n\n")
    };
    let mut copies = reply::items(&paper["fullTextUrlList"]["fullTextUrl"]).iter();
    // Its own pages are empty without JavaScript.
    let open_copy = copies.find(|copy| {
        matches!(copy["availabilityCode"].as_str(), Some("OA" | "F"))
            && (copy["site"] != "Europe_PMC" || copy["documentStyle"] == "pdf")
    });
    Some(Hit {
        author: paper["authorString"].as_str().and_then(|names| reply::authors(names.split(','))),
        published: reply::day(paper["firstPublicationDate"].as_str()),
        doi: reply::doi(paper["doi"].as_str()),
        retracted: types.iter().any(|kind| kind == "Retracted Publication"),
        reading: reply::abstract_or_page(paper["abstractText"].as_str().map(paragraphs)),
        pmcid: reply::text(&paper["pmcid"]).filter(|_| paper["isOpenAccess"] == "Y"),
        open_copy: open_copy.and_then(|copy| address(copy["url"].as_str())),
        ..reply::hit(&SERVICE, Some(&url), reply::text(&paper["title"]))?
    })
}

pub fn full_text_request(endpoint: &Endpoint, pmcid: &str) -> Request {
    let id: String = pmcid.chars().filter(char::is_ascii_alphanumeric).collect();
    Request::get(endpoint.at(&format!("{API}/{id}/fullTextXML")))
}

/// The paper as a web page.
pub fn parse_full_text(response: &Response) -> Outcome<String> {
    if !response.is_success() {
        return Err(reply::explained(response));
    }
    jats::to_html(&String::from_utf8_lossy(&response.body)).ok_or_else(|| reply::unrecognised(response))
}
