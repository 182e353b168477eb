//! The first runs of somebody who has no key, against stand-ins that turn them away as the real services are reported to.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::town::Town;
use crate::support::*;

/// The stand-in's "minute", which is short so that the test is. It is still longer than the runs' `timeout`.
const WINDOW: Duration = Duration::from_secs(6);

fn wikipedia(request: &Request) -> Reply {
    if let Some(id) = request.target.split_once("pageids=").map(|(_, id)| id) {
        let text = match id {
            "1" => "The Varde Bridge is 1,149 m long.",
            "11" => "The Norvik Tunnel was opened in 1974.",
            "21" => "The Skarn Dam was built by Ilse Maro.",
            _ => "The county has many sheep.",
        };
        return Reply::json(json!({"query": {"pages": {id: {"extract": text}}}}));
    }
    let topic =
        ["varde", "norvik", "skarn"].iter().position(|word| request.target.contains(word)).unwrap_or(9);
    let found: Vec<_> =
        (1..=4).map(|n| json!({"title": format!("Article {topic}{n}"), "pageid": 10 * topic + n})).collect();
    Reply::json(json!({"query": {"search": found}}))
}

fn keyless_services() -> (Server, Sandbox) {
    let allowed = Mutex::new(Vec::<Instant>::new());
    let server = Server::start(move |request| match request.path() {
        "/html/" => Reply::text(202, r#"<form id="challenge-form"></form>"#),
        "/search" => Reply::text(
            429,
            json!({"error": {"message": "Daily cap reached", "retry_after_seconds": 7200}}).to_string(),
        ),
        _ => {
            let mut allowed = allowed.lock().unwrap();
            allowed.retain(|time| time.elapsed() < WINDOW);
            if allowed.len() >= 10 {
                let wait = WINDOW.saturating_sub(allowed[0].elapsed()).as_secs() + 1;
                return Reply::status(429).header("retry-after", &wait.to_string());
            }
            allowed.push(Instant::now());
            wikipedia(request)
        }
    });
    let mut sandbox = Sandbox::new().with("CORROBORA_TIMEOUT", "2s");
    for name in ["DUCKDUCKGO", "TAVILY", "WIKIPEDIA"] {
        sandbox = sandbox.with(&format!("CORROBORA_{name}_URL"), &server.url);
    }
    (server, sandbox)
}

#[test]
fn one_run_after_another_answers_when_only_wikipedia_is_left() {
    let (server, sandbox) = keyless_services();
    sandbox
        .run(&[QUESTION, "--depth", "deep"])
        .expect(0)
        .says("1,149 m")
        .says("Daily cap reached")
        .says("left alone until");
    assert!(server.count("/w/api.php") <= 10, "even a deep run is within the allowance");
    let refusals = server.count("/html/") + server.count("/search");
    sandbox.run(&["When was the Norvik Tunnel opened?"]).expect(0).says("1974").says("CAPTCHA");
    sandbox.run(&["Who built the Skarn Dam?"]).expect(0).says("Ilse Maro");
    assert_eq!(server.count("/html/") + server.count("/search"), refusals, "a block is remembered on disk");
    assert!(server.requests().iter().all(|request| request.head.contains("user-agent: corrobora/")));
}

#[test]
fn wikimedias_wait_is_sat_out_beyond_the_timeout_and_counted_down() {
    let server = Server::start(|request| match request.repeats {
        0 if request.target.contains("srsearch") => Reply::status(429).header("retry-after", "3"),
        _ => wikipedia(request),
    });
    let sandbox = Sandbox::new().with("CORROBORA_TIMEOUT", "2s").with("CORROBORA_WIKIPEDIA_URL", &server.url);
    let ran = sandbox.run(&[QUESTION, "--search", "wikipedia"]).expect(0);
    ran.says("Waiting 3 s for Wikipedia's rate limit").says("CORROBORA_CONTACT").says("1,149 m");
    let requests = server.requests();
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(3));
}

#[test]
fn doctor_asks_a_service_that_is_being_left_alone_and_ends_its_rest() {
    let server = Server::start(|request| match request.path() {
        "/html/" if request.body.starts_with("q=How") && request.repeats == 0 => Reply::status(202),
        _ => Reply::text(200, r#"<div class="no-results"></div>"#),
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_DUCKDUCKGO_URL", &server.url).with("CORROBORA_SEARCH", "duckduckgo");
    sandbox.run(&[QUESTION, "--parallel", "1"]).expect(1);
    sandbox.run(&[QUESTION]).expect(1).says("CAPTCHA");
    assert_eq!(server.requests().len(), 1);
    assert_eq!(sandbox.json(&["doctor"])["web"], true);
    sandbox.run(&[QUESTION]).expect(3);
}

#[test]
fn a_rejected_key_is_tried_again_by_the_same_process_when_the_user_retries() {
    let accepts = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let switch = accepts.clone();
    let server = Server::start(move |request| match request.path() {
        "/search" if !switch.load(std::sync::atomic::Ordering::SeqCst) => Reply::status(401),
        "/search" => Web::results(request, &["/page"]),
        _ => page("Register", "The Varde Bridge is 1,149 m long."),
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_TAVILY_URL", &server.url).with("TAVILY_API_KEY", "synthetic-key");
    let api = Api::start(&sandbox, &["--search", "tavily", "--allow-private"]);
    api.wait(&api.submit(json!({"question": QUESTION})), "failed_retryable");
    Web::set(&accepts, true);
    api.wait(&api.submit(json!({"question": QUESTION})), "completed");
}

#[test]
fn overpass_is_left_alone_after_a_429() {
    let town = Town::with(|request| (request.path() == "/api/interpreter").then(|| Reply::status(429)));
    let sandbox = town.sandbox().with("CORROBORA_SEARCH", "searxng");
    sandbox
        .run(&[
            "dining",
            "Varde",
            "--neighbourhood",
            "Harbour",
            "--neighbourhood",
            "Old Town",
            "--neighbourhood",
            "Station",
        ])
        .says("too many requests");
    assert_eq!(town.server.count("/api/interpreter"), 1);
}
