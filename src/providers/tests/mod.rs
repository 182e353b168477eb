//! Every adapter against real recorded replies, read in place from the folder that
//! `CORROBORA_RECORDINGS` names, and against synthetic replies for what was never recorded.

mod market;
mod models;
mod travel;

use serde_json::json;

use super::*;
use crate::config::Settings;
use crate::domain::{Cause, Filters, Lang, Reading};

fn query() -> SearchQuery {
    SearchQuery {
        text: "!bang bridge length".into(),
        keywords: vec!["bridge".into(), "length".into()],
        angle: None,
        lang: Lang::EN,
        filters: Filters::default(),
        limit: 5,
        today: "2026-06-30".parse().unwrap(),
    }
}

fn provider(name: &str) -> &'static dyn SearchProvider {
    search_providers().find(|provider| provider.service().name == name).unwrap()
}

fn reply(status: u16, body: impl Into<Vec<u8>>) -> Response {
    Response { status, headers: Vec::new(), body: body.into() }
}

fn parse(name: &str, response: &Response) -> Result<Vec<Hit>, Cause> {
    provider(name).parse(response, &query()).map(|found| found.hits).map_err(|failure| failure.cause)
}

fn recorded(file: &str, status: u16) -> Response {
    const WHY: &str = "CORROBORA_RECORDINGS must name the folder of recorded replies";
    let folder = std::path::PathBuf::from(std::env::var_os("CORROBORA_RECORDINGS").expect(WHY));
    reply(status, std::fs::read(folder.join(file)).expect(WHY))
}

fn wire(name: &str, query: &SearchQuery) -> String {
    let service = Service::new("any", "Any", "https://api.example");
    let endpoint = service.endpoint(&Settings::default(), query.lang).unwrap();
    let request = serde_json::to_string(&provider(name).request(&endpoint, query)).unwrap();
    percent_encoding::percent_decode_str(&request.replace('+', " ")).decode_utf8_lossy().into_owned()
}

#[test]
fn filters_reach_every_provider_that_can_use_them() {
    let filters = Filters {
        region: Some("MX".into()),
        since: "2026-06-10".parse().ok(),
        until: None,
        include_domains: vec!["keep.example".into()],
        exclude_domains: vec!["drop.example".into()],
    };
    let query = SearchQuery { filters, lang: "es".parse().unwrap(), ..query() };
    let sites = "bang bridge length site:keep.example -site:drop.example";
    let expected: [(&str, &[&str]); 9] = [
        (
            "exa",
            &[
                r#""includeDomains":["keep.example"]"#,
                r#""excludeDomains":["drop.example"]"#,
                "2026-06-10T",
                "MX",
            ],
        ),
        ("serper", &[sites, r#""gl":"mx""#, r#""hl":"es""#, "qdr:m"]),
        ("tavily", &[r#""include_domains":["keep.example"]"#, r#""start_date":"2026-06-10""#, "mexico"]),
        ("brave", &[sites, "country=MX", "search_lang=es", "freshness=2026-06-10to2026-06-30"]),
        ("searxng", &[sites, "language=es-MX", "time_range=month"]),
        ("duckduckgo", &[sites, r#"["kl","mx-es"]"#, r#"["df","m"]"#]),
        ("europepmc", &["(bridge length) AND FIRST_PDATE:[2026-06-10 TO 2026-06-30]"]),
        ("openalex", &["language:es,from_publication_date:2026-06-10"]),
        ("arxiv", &["all:bridge AND all:length AND submittedDate:[202606100000 TO 202606302359]"]),
    ];
    for (name, wanted) in expected {
        let sent = wire(name, &query);
        assert!(wanted.iter().all(|part| sent.contains(part)) && !sent.contains("!bang"), "{name}: {sent}");
    }
}

#[test]
fn synthetic_failures_keep_their_meaning() {
    let cases = [
        ("exa", 401, json!({"error": "x"}), Cause::BadKey),
        ("exa", 402, json!({}), Cause::Quota),
        ("serper", 403, json!({"message": "Unauthorized."}), Cause::BadKey),
        ("serper", 400, json!({"message": "Not enough credits"}), Cause::Quota),
        ("serper", 400, json!({"message": "Missing query"}), Cause::Invalid),
        ("tavily", 432, json!({}), Cause::Quota),
        ("tavily", 433, json!({}), Cause::Quota),
        ("tavily", 429, json!({}), Cause::RateLimited),
        ("tavily-keyless", 429, json!({"error": {"code": "cap"}}), Cause::Quota),
        ("brave", 422, json!({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}), Cause::BadKey),
        ("brave", 422, json!({"error": {"code": "VALIDATION"}}), Cause::Invalid),
        ("searxng", 403, json!("Forbidden"), Cause::Refused),
        (
            "searxng",
            200,
            json!({"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}),
            Cause::Unreachable,
        ),
        ("wikipedia", 200, json!({"error": {"code": "maxlag"}}), Cause::RateLimited),
        (
            "openalex",
            429,
            json!({"error": "Rate limit exceeded", "message": "Insufficient budget."}),
            Cause::Quota,
        ),
        (
            "openalex",
            429,
            json!({"message": "Anonymous search is temporarily rate-limited"}),
            Cause::RateLimited,
        ),
        ("arxiv", 406, json!(""), Cause::RateLimited),
        ("europepmc", 200, json!({"errCode": 1, "errMsg": "bad"}), Cause::Shape),
    ];
    for (name, status, body, cause) in cases {
        assert_eq!(parse(name, &reply(status, body.to_string())), Err(cause), "{name} {status}");
    }
}

#[test]
fn only_countries_languages_and_periods_that_a_provider_takes_are_sent() {
    let sent = |name: &str, region: &str, lang: &str| {
        let day = "2026-06-10".parse().ok();
        let filters = Filters { region: Some(region.into()), since: day, until: day, ..Filters::default() };
        wire(name, &SearchQuery { filters, lang: lang.parse().unwrap(), ..query() })
    };
    let regions = [
        ("DE", "en", "de-de"),
        ("JP", "en", "jp-jp"),
        ("GB", "en", "uk-en"),
        ("CA", "fr", "ca-fr"),
        ("KE", "en", "wt-wt"),
    ];
    for (country, lang, region) in regions {
        assert!(sent("duckduckgo", country, lang).contains(region), "{region}");
    }
    let greek = sent("brave", "IE", "el");
    assert!(!greek.contains("country") && !greek.contains("search_lang"), "{greek}");
    assert!(sent("brave", "NO", "no").contains("search_lang=nb"));
    assert!(sent("tavily", "US", "en").contains(r#""end_date":"2026-06-11""#));
}

#[test]
fn synthetic_refusals_keep_their_words_their_wait_and_their_remedy() {
    let failure = |name: &str, status, body: serde_json::Value| {
        provider(name).parse(&reply(status, body.to_string()), &query()).unwrap_err()
    };
    let spent = failure(
        "tavily-keyless",
        429,
        json!({"error": {"message": "Hourly cap", "retry_after_seconds": 90}}),
    );
    assert!(spent.message.contains("Hourly cap") && spent.retry_after.unwrap().as_secs() == 90);
    assert_eq!(failure("openalex", 429, json!({"retryAfter": 3})).retry_after.unwrap().as_secs(), 3);
    let paused = failure("openalex", 503, json!({"error": "Down", "message": "Anonymous search is paused"}));
    assert!(paused.message.contains("is paused") && paused.with_remedy().contains("OPENALEX_API_KEY"));
    let free = failure("serper", 400, json!({"message": "Query pattern not allowed for free accounts"}));
    assert!(free.with_remedy().contains("free plan"));
    assert!(motis::parse_places(&reply(403, "")).unwrap_err().with_remedy().contains("CORROBORA_CONTACT"));
    assert!(motis::parse_plan(&reply(403, "")).unwrap_err().with_remedy().contains("CORROBORA_CONTACT"));
    let headers = vec![("location".to_owned(), "https://new.example/search?key=1".to_owned())];
    let moved = provider("searxng").parse(&Response { headers, ..reply(301, "") }, &query()).unwrap_err();
    assert!(moved.message.ends_with("to https://new.example/search") && moved.remedy.is_some(), "{moved}");
}

#[test]
fn synthetic_empty_results_are_not_failures() {
    let cases = [
        ("exa", r#"{"results": []}"#),
        ("serper", r#"{"searchParameters": {}}"#),
        ("tavily", r#"{"results": [{"title": "no address"}, {"url": "file:///etc/passwd"}]}"#),
        ("brave", r#"{"type": "search"}"#),
        ("searxng", r#"{"results": [], "unresponsive_engines": []}"#),
        ("duckduckgo", r#"<div class="result result--no-result"><div class="no-results">None</div></div>"#),
        ("europepmc", r#"{"hitCount": 0}"#),
        ("openalex", r#"{"results": []}"#),
    ];
    for (name, body) in cases {
        assert_eq!(parse(name, &reply(200, body)), Ok(Vec::new()), "{name}");
    }
}

#[test]
fn a_strange_page_is_never_no_results() {
    for provider in search_providers() {
        let name = provider.service().name;
        for body in ["", "{}", "[]", "<html><p>Welcome</p></html>"] {
            assert_eq!(parse(name, &reply(200, body)), Err(Cause::Shape), "{name}: {body}");
        }
        assert_eq!(
            parse(name, &reply(200, "<html>Solve this CAPTCHA</html>")),
            Err(Cause::Challenge),
            "{name}"
        );
        assert_eq!(parse(name, &reply(503, "<html>Down</html>")), Err(Cause::Server), "{name}");
    }
}

mod recorded {
    use super::*;

    fn hits(file: &str) -> Vec<Hit> {
        parse(file.split('/').next().unwrap(), &recorded(file, 200)).unwrap()
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn results_are_parsed() {
        let cases = [
            ("exa/search_with_text.json", 10, "theconversation.com"),
            ("serper/search.json", 10, "en.wikipedia.org"),
            ("tavily/search_basic.json", 5, "medium.com"),
            ("brave/web_search.json", 17, "laravel.com"),
            ("searxng/results_with_unresponsive_engines.json", 6, "www.reddit.com"),
            ("duckduckgo/results_direct_links.html", 10, "rust-lang.org"),
            ("wikipedia/search_with_continue.json", 2, "en.wikipedia.org"),
            ("europepmc/search_core.json", 3, "europepmc.org"),
            ("openalex/search.json", 3, "doi.org"),
            ("arxiv/search.xml", 10, "arxiv.org"),
        ];
        for (file, count, first_host) in cases {
            let hits = hits(file);
            assert_eq!((hits.len(), hits[0].url.host_str()), (count, Some(first_host)), "{file}");
            assert!(hits.iter().all(|hit| hit.title.as_ref().is_some_and(|t| !t.contains("</"))), "{file}");
        }
        assert_eq!(hits("wikipedia/search_empty.json"), []);
        assert_eq!(hits("arxiv/empty.xml"), []);
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn details_are_kept() {
        let exa = provider("exa").parse(&recorded("exa/search_with_text.json", 200), &query()).unwrap();
        assert_eq!(exa.cost, Some(Usd(15_000)));
        assert_eq!(exa.hits[0].published.as_deref(), Some("2025-12-29"));
        assert!(matches!(exa.hits[0].reading, Reading::PageOr(_)));
        let given = |file| hits(file).iter().filter(|hit| matches!(hit.reading, Reading::Given(_))).count();
        assert_eq!(
            ["europepmc/search_core.json", "openalex/search.json", "arxiv/search.xml"].map(given),
            [2, 1, 10]
        );
        assert_eq!(hits("openalex/search.json")[0].doi.as_deref(), Some("10.1016/j.neucom.2021.03.091"));
        let article = wikipedia::parse_article(&recorded("wikipedia/extract_plaintext.json", 200)).unwrap();
        assert!(article.text.len() > 20_000 && !article.is_disambiguation);
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn redirect_links_are_unwrapped_and_advertisements_dropped() {
        let hits = hits("duckduckgo/results_redirect_links_with_ad.html");
        assert_eq!(hits.len(), 10);
        assert!(hits.iter().all(|hit| !hit.url.as_str().contains("duckduckgo")));
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn failures_that_look_like_success_are_failures() {
        for status in [200, 202] {
            assert_eq!(
                parse("duckduckgo", &recorded("duckduckgo/captcha.html", status)),
                Err(Cause::Challenge)
            );
        }
        assert_eq!(parse("wikipedia", &recorded("wikipedia/error_envelope.json", 200)), Err(Cause::Invalid));
        assert_eq!(parse("arxiv", &recorded("arxiv/error_400.xml", 400)), Err(Cause::Invalid));
        assert_eq!(parse("openalex", &recorded("openalex/not_found_404.html", 404)), Err(Cause::NotFound));
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn a_correction_is_no_retraction() {
        let retracted = |file, status| crossref::parse_retracted(&recorded(file, status));
        assert_eq!(retracted("crossref/work_retracted_abridged.json", 200), Ok(true));
        assert_eq!(retracted("crossref/work_with_correction.json", 200), Ok(false));
        assert_eq!(retracted("crossref/not_found_404.txt", 404), Ok(false));
    }

    #[test]
    #[ignore = "needs CORROBORA_RECORDINGS"]
    fn an_empty_archive_is_no_failure_but_a_strange_reply_is() {
        assert_eq!(wayback::parse(&recorded("wayback/available_empty.json", 200)), Ok(None));
        assert!(wayback::parse(&recorded("wayback/snapshot_raw.html", 200)).is_err());
    }
}
