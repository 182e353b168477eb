//! Bot walls, and the copies that are read in their place. The walls are synthetic, after those that users report.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";
const WALLS: [&str; 3] = ["/cookies", "/challenge", "/redirecting"];
const ABSTRACT: &str = "We surveyed the Varde Bridge.";

fn html(status: u16, body: &str) -> Reply {
    Reply::text(status, format!("<!doctype html><title>Synthetic</title>{body}"))
        .header("content-type", "text/html")
}

fn wall(path: &str) -> Reply {
    match path {
        "/cookies" => html(
            203,
            "<h1>Cookies must be enabled</h1><p>Enable cookies, and reload this page to continue.</p>",
        ),
        "/challenge" => html(
            200,
            "<div>Ein Teil dieser Seite konnte nicht geladen werden.</div><script src=/c.js></script>",
        ),
        "/robots.txt" => Reply::status(404),
        _ => html(200, "<p>Redirecting</p>"),
    }
}

#[test]
fn three_walls_are_named_and_the_providers_copies_answer() {
    let server = Server::start(|request| {
        if request.path() != "/search" {
            return wall(request.path());
        }
        let copies =
            [FACT, "Queen Alma opened the Varde Bridge in 1987.", "The Varde Bridge has four lanes."];
        let result = |(path, copy)| json!({"url": format!("{}{path}", request.base), "raw_content": copy});
        Reply::json(json!({"results": WALLS.iter().zip(copies).map(result).collect::<Vec<_>>()}))
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_TAVILY_URL", &server.url).with("CORROBORA_ALLOW_PRIVATE", "1");
    let report = sandbox.json(&[QUESTION, "--search", "tavily-keyless"]);
    assert!(all(&report["summary"], "text").contains(FACT) && items(&report["sources"]).len() == 3);
    for path in WALLS {
        let gap = gap(&report, path);
        assert!(
            gap["cause"] == "challenge" && gap["message"].as_str().unwrap().contains("copy from Tavily"),
            "{gap}"
        );
        sandbox.run(&["read", &server.at(path)]).expect(1).says("check for robots");
    }
    sandbox.write("report.md", format!("Colds fell by 15% [1]({}).", server.at(WALLS[0])));
    let audit = sandbox.run(&["verify", "report.md"]).says("check for robots");
    assert!(!audit.out.contains("is not in the source"), "{}", audit.out);
}

#[test]
fn a_cookie_lasts_for_one_chain_of_redirects_and_a_signpost_is_followed() {
    let server = Server::start(|request| match request.path() {
        "/doi" => html(200, r#"<meta HTTP-EQUIV="REFRESH" content="2; url='/article'"><p>Redirecting</p>"#),
        "/article" if request.head.contains("cookie: pass=1") => page("Register", FACT),
        "/article" => Reply::status(303).header("location", "/login"),
        "/login" => {
            Reply::status(302).header("set-cookie", "pass=1; Path=/; HttpOnly").header("location", "/article")
        }
        "/news" => {
            html(200, &format!(r#"<meta http-equiv=refresh content="600; url=/doi"><article><p>{ABSTRACT}"#))
        }
        _ => Reply::status(404),
    });
    let sandbox = Sandbox::new().with("CORROBORA_ALLOW_PRIVATE", "1");
    sandbox.run(&["read", &server.at("/doi"), &server.at("/news")]).expect(0).says(FACT).says(ABSTRACT);
    assert_eq!(server.requests().iter().filter(|request| request.head.contains("cookie:")).count(), 1);
}

/// Each index has one paper, whose abstract lacks what its whole text says.
fn indexes(hits: &'static [&'static str]) -> (Server, Sandbox) {
    let server = Server::start(move |request| match request.path() {
        "/search" => {
            let address = |hit: &&str| json!({"url": hit.replace("{base}", &request.base)});
            Reply::json(json!({"results": hits.iter().map(address).collect::<Vec<_>>()}))
        }
        "/europepmc/webservices/rest/search" if request.target.contains("EXT_ID%3A8") => {
            let paper = json!({"source": "MED", "id": "8", "abstractText": FACT, "pubTypeList": {"pubType": ["Retracted Publication"]}});
            Reply::json(json!({"resultList": {"result": [paper]}}))
        }
        "/europepmc/webservices/rest/search" if request.target.contains("DOI") => {
            Reply::json(json!({"hitCount": 0}))
        }
        "/europepmc/webservices/rest/search" => Reply::json(json!({"resultList": {"result": [{
            "source": "MED", "id": "7", "pmcid": "PMC7", "isOpenAccess": "Y", "title": "A survey", "abstractText": ABSTRACT,
        }]}})),
        "/europepmc/webservices/rest/PMC7/fullTextXML" => Reply::text(
            200,
            format!(
                "<article><body><sec><title>Results</title><p>{ABSTRACT} {FACT}</p></sec></body></article>"
            ),
        ),
        "/works" => Reply::json(json!({"results": [{
            "doi": "https://doi.org/10.5555/x1", "display_name": "Another survey",
            "abstract_inverted_index": {"A": [0], "survey.": [1]}, "open_access": {"oa_url": format!("{}/paper.pdf", request.base)},
        }]})),
        "/api/query" => Reply::text(
            200,
            format!(
                r#"<feed><entry><id>http://arxiv.org/abs/1</id><title>A third</title><summary>{ABSTRACT}</summary>
            <link type="application/pdf" href="{}/paper.pdf"/></entry></feed>"#,
                request.base
            ),
        ),
        "/paper.pdf" => Reply::text(200, pdf(&[ABSTRACT, FACT])),
        path if path.starts_with("/article/") => wall(WALLS[0]),
        _ => Reply::status(404),
    });
    let mut sandbox = Sandbox::new().with("CORROBORA_ALLOW_PRIVATE", "1");
    for name in ["SEARXNG", "EUROPEPMC", "OPENALEX", "ARXIV", "CROSSREF"] {
        sandbox = sandbox.with(&format!("CORROBORA_{name}_URL"), &server.url);
    }
    (server, sandbox)
}

#[test]
fn a_paper_is_read_whole_from_the_open_copy_that_its_index_names() {
    for index in ["europepmc", "openalex", "arxiv"] {
        let report = indexes(&[]).1.json(&[QUESTION, "--search", index]);
        assert!(all(&report["summary"], "text").contains(FACT), "{index}: {report}");
    }
}

#[test]
fn a_paper_that_a_web_search_found_is_read_from_an_index_unless_the_user_ruled_those_out() {
    for hits in [&["https://pubmed.ncbi.nlm.nih.gov/7/"], &["{base}/article/10.5555/x1"]] {
        let (server, sandbox) = indexes(hits);
        assert!(all(&sandbox.json(&[QUESTION])["summary"], "text").contains(FACT), "{hits:?}");
        server.forget();
        assert!(!sandbox.run(&[QUESTION, "--search", "searxng", "--fresh"]).out.contains(FACT));
        assert!(!server.was_sent("/europepmc/") && !server.was_sent("/works"));
    }
}

#[test]
fn a_paper_that_an_index_knows_to_be_retracted_is_not_read() {
    let ran = indexes(&["https://pubmed.ncbi.nlm.nih.gov/8/"]).1.run(&[QUESTION]).says("has been retracted");
    assert!(!ran.out.contains(FACT));
}

#[test]
fn a_pdf_that_firecrawl_sends_in_base64_is_read_as_a_pdf() {
    let server = Server::start(|request| match request.path() {
        "/v2/scrape" => {
            Reply::json(json!({"success": true, "data": {"markdown": BASE64_STANDARD.encode(pdf(&[FACT]))}}))
        }
        _ => Reply::status(404),
    });
    let address = server.at("/paper.pdf");
    let question = format!("{QUESTION} See {address}");
    let model = model(move |asked| {
        let mut reply = asked.idle();
        if asked.actions() == 0 {
            (reply["action"], reply["input"]) = (json!("extract"), json!(address));
        }
        reply["markdown"] = json!(asked.copied());
        says(reply)
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_FIRECRAWL_URL", &server.url).with("CORROBORA_ALLOW_PRIVATE", "1");
    let ran = sandbox.run(&[
        "lead",
        &question,
        "--web",
        "--searx-instance",
        &server.url,
        "--model-url",
        &model.url,
    ]);
    ran.expect(0).says(FACT);
    assert!(server.count("/v2/scrape") == 1 && !sandbox.home_holds("JVBERi0"));
}

#[test]
fn an_archived_copy_is_found_in_the_list_of_captures_and_may_be_in_zstd() {
    let server = Server::start(|request| match request.path() {
        "/wayback/available" => Reply::json(json!({"archived_snapshots": {}})),
        "/cdx/search/cdx" => Reply::json(json!([["timestamp"], ["20250101000000"]])),
        path if path.starts_with("/web/20250101000000id_/") => {
            // One frame of one raw block: the magic number, a header with the size, and the block's own header.
            let text = format!("<!doctype html><article><p>{FACT}");
            let block = ((text.len() as u32) << 3 | 1).to_le_bytes();
            let frame =
                [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, text.len() as u8], &block[..3], text.as_bytes()].concat();
            Reply::text(200, frame)
                .header("content-encoding", "zstd")
                .header("memento-datetime", "Wed, 01 Jan 2025 00:00:00 GMT")
        }
        _ => Reply::status(404),
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_WAYBACK_URL", &server.url).with("CORROBORA_ALLOW_PRIVATE", "1");
    sandbox.write("report.md", format!("The Varde Bridge is 1,149 m long [1]({}).", server.at("/gone")));
    sandbox.run(&["verify", "report.md"]).expect(0).says("20250101000000id_");
}
