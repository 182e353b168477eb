//! The chain of providers, and what is said when it fails.

use serde_json::json;

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";
const KEY: &str = "sk-very/secret+key";

/// Points every provider at a path of its own name on `server`.
fn providers_at(server: &Server) -> Sandbox {
    let names = [
        "exa",
        "serper",
        "tavily",
        "brave",
        "duckduckgo",
        "wikipedia",
        "europepmc",
        "openalex",
        "arxiv",
        "crossref",
    ];
    let point = |sandbox: Sandbox, name: &str| {
        sandbox.with(&format!("CORROBORA_{}_URL", name.to_uppercase()), &server.at(&format!("/{name}")))
    };
    names.into_iter().fold(Sandbox::new(), point)
}

fn asked(server: &Server) -> Vec<String> {
    server.requests().iter().map(|request| request.path().split('/').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn the_chain_skips_what_is_unconfigured_and_stops_asking_what_is_blocked() {
    let server = Server::start(|request| match request.path() {
        "/searx/search" => Reply::text(403, "<h1>Forbidden</h1>"),
        "/serper/search" => Reply::text(400, r#"{"message": "Not enough credits"}"#),
        "/duckduckgo/html/" => Reply::text(202, r#"<form id="challenge-form"></form>"#),
        "/tavily/search" => Web::results(request, &["/page"]),
        "/page" => page("Register", FACT),
        _ => Reply::status(404),
    });
    let sandbox = providers_at(&server).with("SERPER_API_KEY", KEY);
    let report = sandbox.json(&[
        QUESTION,
        "--searx-instance",
        &server.at("/searx"),
        "--allow-private",
        "--parallel",
        "1",
    ]);
    assert_eq!(
        asked(&server)[..7],
        ["searx", "serper", "duckduckgo", "tavily", "tavily", "tavily", "tavily"]
    );
    assert!(server.requests()[3].head.contains("x-tavily-access-mode: keyless"));
    assert_eq!(all(&report["gaps"], "subject"), "SearXNG\nSerper\nDuckDuckGo");
    assert_eq!(all(&report["gaps"], "cause"), "refused\nquota\nchallenge");
    assert!(
        all(&report["gaps"], "remedy").contains("search.formats")
            && all(&report["summary"], "text").contains(FACT)
    );
}

#[test]
fn no_results_is_no_evidence_but_a_blocked_search_is_a_failure() {
    let server = Server::start(|request| match request.path() {
        "/search" => Web::results(request, &[]),
        _ => Reply::text(200, r#"<div class="anomaly-modal__title"></div>"#),
    });
    let sandbox = providers_at(&server);
    let empty =
        sandbox.run(&[QUESTION, "--searx-instance", &server.url, "--format", "json"]).expect(3).json();
    assert_eq!((&empty["status"], &empty["gaps"]), (&json!("no_evidence"), &json!([])));
    let blocked = sandbox.run(&[QUESTION, "--search", "duckduckgo,exa", "--format", "json"]).expect(1);
    let blocked = blocked.says("Every search provider failed").says("CAPTCHA").says("Set EXA_API_KEY");
    assert_eq!(blocked.json()["status"], "failed_retryable");
}

#[test]
fn with_no_network_there_is_one_message_and_a_command_that_works() {
    for resolver in ["resolver-fails", "resolver-hangs"] {
        // No name resolves, so nothing is connected to.
        let sandbox = Sandbox::new().with("CORROBORA_FAILPOINT", resolver).with("CORROBORA_OFFLINE", "0");
        let ran = sandbox.run(&[QUESTION, "--quiet"]).expect(1).says("no network");
        assert_eq!(ran.err.matches("error:").count(), 1);
        let command = ran.err.lines().find_map(|line| line.split_once("run: corrobora ")).unwrap().1;
        let (flag, question) = command.split_once(' ').unwrap();
        sandbox.run(&[flag, question.trim_matches('"')]).expect(0);
    }
}

#[test]
fn keys_are_sent_but_never_kept() {
    let server = Server::start(|request| match request.path() {
        "/exa/search" => {
            Reply::text(400, json!({"error": format!("bad request with key {KEY}")}).to_string())
        }
        "/openalex/works" => {
            Reply::text(400, json!({"message": format!("cannot serve {}", request.target)}).to_string())
        }
        "/tavily/search" => Reply::json(
            json!({"results": [{"url": "http://127.0.0.1/a", "title": KEY, "raw_content": FACT}]}),
        ),
        _ => Reply::status(404),
    });
    let sandbox = providers_at(&server)
        .with("EXA_API_KEY", KEY)
        .with("TAVILY_API_KEY", KEY)
        .with("OPENALEX_API_KEY", KEY);
    let ran =
        sandbox.run(&[QUESTION, "--search", "exa,tavily,openalex", "--events", "--format", "json"]).expect(0);
    let sent: String =
        server.requests().iter().map(|request| format!("{} {}", request.target, request.head)).collect();
    assert!(
        [format!("x-api-key: {KEY}"), format!("bearer {KEY}"), "api_key=sk-very".to_owned()]
            .iter()
            .all(|form| sent.contains(form))
    );
    assert!(ran.out.contains("[redacted]") && !ran.out.contains("sk-very") && !ran.err.contains("sk-very"));
    assert!(!sandbox.home_holds("sk-very"));
    assert_eq!(ran.json()["spend"]["usd"], 0.032);
}

#[test]
fn filters_hold_even_if_the_provider_ignores_them() {
    let server = Server::start(|request| match request.path() {
        "/search" => Reply::json(json!({"results": [
            {"url": format!("{}/new", request.base)},
            {"url": format!("{}/old", request.base), "publishedDate": "2009-01-01T00:00:00"},
            {"url": format!("{}/dropped", request.base.replace("127.0.0.1", "localhost"))},
        ]})),
        _ => page("Register", FACT),
    });
    let filters = ["--since", "2020", "--exclude-domains", "localhost", "--lang", "es", "--region", "mx"];
    let report = Sandbox::new()
        .json(&[&[QUESTION, "--searx-instance", &server.url, "--allow-private"], &filters[..]].concat());
    assert_eq!(all(&report["sources"], "uri"), server.at("/new"));
    assert!(server.requests()[0].target.contains("language=es-MX"));
    assert!(
        report["assumptions"].to_string().contains("MX")
            && report["assumptions"].to_string().contains("2020-01-01")
    );
}

#[test]
fn scholar_adds_papers_and_a_retracted_one_is_marked_and_not_quoted() {
    let paper = |id: &str, text: &str| json!({"source": "MED", "id": id, "doi": format!("10.5555/{id}"), "title": id, "abstractText": text});
    let papers = json!({"resultList": {"result": [paper("sound", FACT), paper("false", "The Varde Bridge is 9,999 m long.")]}});
    let server = Server::start(move |request| match request.path() {
        "/search" | "/openalex/works" => Web::results(request, &[]),
        "/arxiv/api/query" => Reply::text(200, "<feed/>"),
        "/crossref/works/10.5555/false" => {
            Reply::json(json!({"message": {"updated-by": [{"type": "correction"}, {"type": "retraction"}]}}))
        }
        "/crossref/works/10.5555/sound" => Reply::json(json!({"message": {}})),
        _ => Reply::json(papers.clone()),
    });
    let ran = providers_at(&server).run(&[QUESTION, "--searx-instance", &server.url, "--scholar"]).expect(0);
    assert!(!ran.says(FACT).says("doi:10.5555/false").says("(RETRACTED)").out.contains("9,999"));
    assert!(
        ["europepmc", "openalex", "arxiv"].iter().all(|index| asked(&server).contains(&(*index).to_owned()))
    );
}

#[test]
fn deep_searches_again_for_what_is_unanswered() {
    let server = Server::start(|request| match request.path() {
        "/search" if request.target.contains("disadvantages") => Web::results(request, &["/for", "/against"]),
        "/search" => Web::results(request, &["/for"]),
        "/for" => page("Moss tea", "Moss tea lowers the risk of colds in winter."),
        "/against" => page("A warning", "Moss tea raises the risk of kidney stones."),
        _ => Reply::status(404),
    });
    let ask = |depth| {
        Sandbox::new().run(&[
            "Is moss tea good for you?",
            "--searx-instance",
            &server.url,
            "--allow-private",
            "--depth",
            depth,
        ])
    };
    assert!(!ask("standard").expect(0).out.contains("kidney stones"));
    server.forget();
    ask("deep").expect(0).says("kidney stones");
    assert_eq!(server.count("/for"), 1);
    assert!(!server.requests().iter().any(|request| request.target.contains("+advantages")));
}

#[test]
fn named_sources_are_the_only_ones_unless_the_web_is_asked_for() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.write("a.txt", "Our own survey found the Varde Bridge to be 1,150 m long.");
    assert_eq!(items(&sandbox.json(&web.ask(&["--docs", "a.txt"]))["sources"]).len(), 1);
    assert!(web.server.requests().is_empty());
    let both = all(&sandbox.json(&web.ask(&["--docs", "a.txt", "--web"]))["answer"]["quotes"], "text");
    assert!(both.contains("1,150 m") && both.contains("1,149 m"), "{both}");
}
