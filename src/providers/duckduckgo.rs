//! DuckDuckGo's HTML results, which need no key. One page a query: a second one draws a block.

use dom_query::{Document, Selection};
use url::Url;

use super::{Endpoint, Found, SearchProvider, Service, query, reply};
use crate::domain::{Hit, Outcome, SearchQuery, shorten};
use crate::net::{Body, Request, Response};

static SERVICE: Service =
    Service::new("duckduckgo", "DuckDuckGo", "https://html.duckduckgo.com").paced(1_500);

/// The regions that it knows, as country and language. Of a country's two, the usual one is first.
const REGIONS: &str = "ar-es at-de au-en be-fr be-nl bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs \
    de-de dk-da ee-et es-es es-ca fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en is-is it-it jp-jp kr-kr \
    lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en sk-sk sl-sl th-en \
    tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en xa-ar za-en";
const NO_REGION: &str = "wt-wt";

pub struct DuckDuckGo;

impl SearchProvider for DuckDuckGo {
    fn service(&self) -> &'static Service {
        &SERVICE
    }

    fn request(&self, endpoint: &Endpoint, query: &SearchQuery) -> Request {
        let region = region(query).to_owned();
        let mut form = vec![("q", query::text_with_sites(query)), ("b", String::new()), ("kl", region)];
        form.extend(query::recency(query).map(|span| ("df", span[..1].to_owned())));
        Request::post(endpoint.at("/html/"), Body::Form(form))
    }

    fn parse(&self, response: &Response, _: &SearchQuery) -> Outcome<Found> {
        let page = Document::from(String::from_utf8_lossy(&response.body).as_ref());
        let challenged = page.select("form#challenge-form, .anomaly-modal__title").exists();
        if challenged || matches!(response.status, 202 | 403) {
            return Err(reply::challenge());
        } else if !response.is_success() {
            return Err(response.failure());
        }
        let found: Found = page.select(".web-result:not(.result--ad)").iter().filter_map(hit).collect();
        if found.hits.is_empty() && !page.select(".no-results, .result--no-result").exists() {
            return Err(reply::unrecognised(response));
        }
        Ok(found)
    }
}

fn region(query: &SearchQuery) -> &'static str {
    let lang = query.lang.code();
    let country = match query.filters.region.as_deref() {
        Some("GB") => "uk".to_owned(),
        Some("SA") => "xa".to_owned(),
        Some("SI") => "sl".to_owned(),
        // That is Sierra Leone, whose code DuckDuckGo uses for Slovenia.
        Some("SL") => return NO_REGION,
        Some(country) => country.to_lowercase(),
        None if matches!(lang, "es" | "de" | "fr" | "it" | "nl" | "pl" | "pt" | "ru") => lang.to_owned(),
        None => return NO_REGION,
    };
    let own: Vec<&str> = REGIONS.split(' ').filter(|region| region.starts_with(&country)).collect();
    own.iter().find(|region| region.ends_with(lang)).or(own.first()).copied().unwrap_or(NO_REGION)
}

fn hit(result: Selection<'_>) -> Option<Hit> {
    let link = result.select_single("a.result__a");
    let title = shorten(&link.text(), 300);
    let published =
        result.select(".result__extras__url > span").iter().find_map(|span| reply::day(Some(&span.text())));
    Some(Hit { published, ..reply::hit(&SERVICE, Some(target(&link.attr("href")?)?.as_str()), Some(title))? })
}

/// Unwraps a redirect link. What still points at DuckDuckGo after that is an advertisement.
fn target(href: &str) -> Option<Url> {
    let is_own = |url: &Url| url.host_str().is_some_and(|host| host.ends_with("duckduckgo.com"));
    let mut url = Url::parse(SERVICE.origin).ok()?.join(href).ok()?;
    if is_own(&url) {
        url = url.query_pairs().find(|(name, _)| name == "uddg")?.1.parse().ok()?;
    }
    (!is_own(&url) || url.path() != "/y.js").then_some(url)
}
