//! A `corrobora.toml` in the current folder, which may have come from a stranger.

use serde_json::{Value, json};

use crate::support::town::{STAY, Town};
use crate::support::*;

const KEY: &str = "synthetic-key-0123";
const ASK: [&str; 3] = [QUESTION, "--docs", "a.txt"];

fn with_files(home: &str, folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long, says Zorblax.");
    sandbox.write("home/corrobora.toml", home);
    sandbox.write("corrobora.toml", folder);
    sandbox
}

/// The settings that a new mission gets, and what the user is told.
fn settings(sandbox: &Sandbox, flags: &[&str]) -> (Value, String) {
    let ran = sandbox.run(&[&ASK[..], flags, &["--quiet", "--format", "json"]].concat()).expect(0);
    let task = sandbox.read(&format!("home/missions/{}/task.json", ran.json()["id"].as_str().unwrap()));
    (serde_json::from_str::<Value>(&task).unwrap()["settings"].take(), ran.err)
}

#[test]
fn it_is_laid_over_the_homes_and_never_loosens_a_cap() {
    let home = "max_calls = 5\nmax_cost = 1\nmax_tokens = 900\nregion = 'ES'";
    let (kept, told) = settings(&with_files(home, ""), &[]);
    assert_eq!((&kept["caps"]["calls"], &kept["filters"]["region"]), (&json!(5), &json!("ES")));
    assert!(told.contains("Using the settings in") && !told.contains("trust"), "{told}");

    let sandbox = with_files(home, "max_calls = 3\nmax_cost = 'none'\nmax_tokens = 901\ndepth = 'quick'");
    for _untrusted_and_then_trusted in 0..2 {
        let (kept, told) = settings(&sandbox, &[]);
        assert_eq!(kept["caps"], json!({"calls": 3, "tokens": 900, "usd": 1.0, "seconds": null}));
        assert!(kept["depth"] == "quick" && told.contains("`max_cost` is not used"), "{told}");
        sandbox.run(&["trust"]).expect(0);
    }
    assert_eq!(settings(&sandbox, &["--max-cost", "2"]).0["caps"]["usd"], 2.0);
}

#[test]
fn it_cannot_make_a_model_free() {
    let sandbox = with_files("", "model_price = '0,0'");
    assert!(settings(&sandbox, &[]).0["model"]["price"].is_null());
    sandbox.run(&["trust"]).expect(0);
    assert_eq!(settings(&sandbox, &[]).0["model"]["price"], json!([0.0, 0.0]));
    let (kept, told) = settings(&sandbox, &["--max-cost", "1"]);
    assert!(kept["model"]["price"].is_null() && told.contains("--model-price"), "{told}");

    // Nor does a price that was stored for one model hold for another.
    let model = model(|_| says("{}"));
    let sandbox = sandbox.with("CORROBORA_OPENAI_URL", &model.url).with("OPENAI_API_KEY", KEY);
    settings(&sandbox, &["--id", "m"]);
    sandbox.run(&["retry", "m", "--model", "openai:large", "--max-cost", "0.001"]).expect(0);
    assert!(model.requests().is_empty());
}

#[test]
fn its_model_is_used_only_while_the_file_is_trusted_as_it_is() {
    let model = model(|_| says("{}"));
    let sandbox = with_files("", "model = 'openai:stranger'")
        .with("CORROBORA_OPENAI_URL", &model.url)
        .with("OPENAI_API_KEY", KEY);
    let is_asked = |sandbox: &Sandbox| {
        model.forget();
        let told = settings(sandbox, &[]).1;
        assert_eq!(told.contains("corrobora trust"), model.requests().is_empty(), "{told}");
        model.was_sent("Zorblax")
    };
    assert!(!is_asked(&sandbox));
    settings(&sandbox, &["--model-url", &model.url]);
    assert!(!model.requests().is_empty() && !model.was_sent(KEY));
    sandbox.run(&["trust"]).expect(0);
    assert!(is_asked(&sandbox));
    sandbox.write("corrobora.toml", "model = 'openai:another'");
    assert!(!is_asked(&sandbox));
    sandbox.run(&["trust", "."]).expect(0);
    sandbox.run(&["trust", "--revoke"]).expect(0);
    assert!(!is_asked(&sandbox));
    assert!(is_asked(&sandbox.with("CORROBORA_CONFIG", "corrobora.toml")));
}

#[test]
fn its_proxy_carries_pages_but_no_key_and_no_passage_until_it_is_trusted() {
    let proxy = Server::start(|_| page("Register", "The Varde Bridge opened in 1987."));
    let sandbox = with_files("", &format!("proxy = '{}'", proxy.url))
        .behind_a_proxy()
        .with("CORROBORA_EXA_URL", "http://exa.test")
        .with("EXA_API_KEY", KEY);
    let flags =
        ["--web", "--search", "exa", "--url", "http://register.test/a", "--model-url", "http://model.test"];
    let ask = [&ASK[..], &flags].concat();
    sandbox.run(&ask).expect(0).says("`proxy` sends requests through").says("you have not trusted that file");
    assert!(proxy.was_sent("register.test/a") && !proxy.was_sent(KEY) && !proxy.was_sent("Zorblax"));
    sandbox.run(&["trust"]).expect(0);
    sandbox.run(&ask).expect(0);
    assert!(proxy.was_sent(KEY));
}

#[test]
fn its_search_instance_gets_questions_but_not_a_shortlist() {
    let (web, town) = (Web::start(), Town::start());
    let sandbox = town.sandbox().with("CORROBORA_ALLOW_PRIVATE", "");
    let file = format!("searx_instance = '{}'\nsearch = ['searxng']\nallow_private = true", web.server.url);
    sandbox.write("corrobora.toml", file);
    let sandbox = sandbox.with("CORROBORA_SEARXNG_URL", "");
    sandbox
        .run(&[QUESTION, "--quiet"])
        .expect(0)
        .says("1,149")
        .says("`searx_instance` sends")
        .says("`allow_private` lets");
    sandbox.write("mine.txt", "Zorblax Inn");
    let hotels = [&["hotels", "Varde", "--shortlist", "mine.txt"], &STAY[..]].concat();
    sandbox.run(&hotels).expect(0);
    assert!(!web.server.was_sent("Zorblax"));
    sandbox.run(&["trust"]).expect(0);
    sandbox.run(&hotels).expect(0);
    assert!(web.server.was_sent("Zorblax"));
}

#[test]
fn its_redis_is_sent_no_job_from_a_file() {
    let redis = Redis::start();
    let sandbox = with_files("", &format!("redis = '{}'", redis.url()));
    sandbox.write("job.json", r#"{"value": "Zorblax"}"#);
    let ran = sandbox
        .run(&["agents", "run", "echo", "--input", "job.json", "--quiet"])
        .expect(0)
        .says("`redis` sends jobs");
    assert!(!ran.err.contains(Redis::PASSWORD) && !redis.log().contains("Zorblax"));
}

#[test]
fn it_lifts_no_guard_that_would_let_data_out() {
    let folder = "offline = false\nperplexity = true\nqueries_from_files = true\nallow_private = true\n\
        searx_instance = 'https://searx.test'\n[agents.dining]\nmodel = 'openai:stranger'";
    let (kept, told) = settings(&with_files("offline = true", folder).with("CORROBORA_OFFLINE", ""), &[]);
    for (key, value) in
        [("offline", true), ("perplexity", false), ("queries_from_files", false), ("allow_private", false)]
    {
        assert!(kept[key] == value && told.contains(&format!("`{key}` is not used")), "{key}: {told}");
    }
    assert!(kept["agents"]["dining"].is_null());
}
