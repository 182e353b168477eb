//! `doctor`, and `doctor --live` against stand-ins.

use serde_json::{Value, json};

use crate::support::town::Town;
use crate::support::*;

fn check<'a>(health: &'a Value, name: &str) -> &'a Value {
    items(&health["checks"]).iter().find(|check| check["name"] == name).expect(name)
}

#[test]
fn doctor_tells_configured_from_working() {
    let web = Web::start();
    let sandbox = Sandbox::new()
        .with("EXA_API_KEY", "exa-secret-key")
        .with("CORROBORA_EXA_URL", &web.server.at("/exa"));
    let health = sandbox.json(&["doctor", "--searx-instance", &web.server.url]);
    assert_eq!(
        ["local-models", "parser", "searxng", "exa", "brave", "wikipedia"]
            .map(|name| check(&health, name)["status"].clone()),
        ["unconfigured", "ok", "ok", "error", "unconfigured", "blocked"]
    );
    assert!(health["web"] == true && !health.to_string().contains("exa-secret-key"));
}

#[test]
fn a_model_server_on_this_machine_is_found_with_the_way_to_use_it() {
    let server = Server::start(|request| match request.path() {
        "/api/tags" => Reply::json(json!({"models": [{"name": "nomic-embed-text"}, {"name": "qwen3:4b"}]})),
        _ => Reply::json(json!({"data": []})),
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_OLLAMA_URL", &server.url).with("CORROBORA_LMSTUDIO_URL", &server.url);
    sandbox.run(&["doctor"]).expect(0).says("--model ollama:qwen3:4b").says("Download a model in LM Studio");
    assert!(!Sandbox::new().run(&["doctor"]).out.contains("is running"));
}

#[test]
fn the_live_check_passes_on_what_answers_and_leaves_out_what_is_not_set() {
    let (town, model) = (Town::start(), model(|_| says(json!({"greeting": "Hello"}))));
    let web = Web::start();
    let mut sandbox = Sandbox::new().with("CORROBORA_SEARXNG_URL", &web.server.url);
    for name in ["OVERPASS", "TRIVAGO", "ECB"] {
        sandbox = sandbox.with(&format!("CORROBORA_{name}_URL"), &town.server.url);
    }
    let health = sandbox.json(&["doctor", "--live", "--model-url", &model.url]);
    for name in ["searxng", "overpass", "trivago", "ecb", "model"] {
        assert_eq!(check(&health, name)["status"], "ok", "{health:#}");
    }
    let others = ["exa", "email", "arxiv", "page"].map(|name| check(&health, name)["status"].clone());
    assert_eq!(others, ["unconfigured", "unconfigured", "blocked", "blocked"]);
    // With nothing to ask, nothing is known to work.
    Sandbox::new().run(&["doctor", "--live"]).expect(1);
}

#[test]
fn the_live_check_asks_every_service_sees_a_changed_form_and_prints_nothing_private() {
    const KEY: &str = "synthetic-secret-key";
    let server = Server::start(|request| match request.path().split('/').nth(1).unwrap() {
        "searxng" => Reply::json(json!({"results": [{"link": "https://renamed.example"}]})),
        "exa" | "crossref" => Reply::text(
            400,
            json!({"message": format!("{KEY} ann@corp.example {}", request.base)}).to_string(),
        ),
        _ => Reply::json(json!({"something": "else"})),
    });
    let keyed = "EXA SERPER TAVILY BRAVE FIRECRAWL PERPLEXITY CENSUS SERPAPI OPENTABLE";
    let keyless = "SEARXNG DUCKDUCKGO WIKIPEDIA EUROPEPMC OPENALEX ARXIV HACKERNEWS CROSSREF WAYBACK EUROSTAT WORLDBANK FASTLY \
        IANA PHOTON OVERPASS WIKIVOYAGE COMMONS TRIVAGO ECB FRANKFURTER MOTIS GOVUK PASSPORT_INDEX";
    let mut sandbox =
        Sandbox::new().with("CORROBORA_CONTACT", "ann@corp.example").with("FASTLY_API_TOKEN", KEY);
    for name in keyed.split(' ') {
        sandbox = sandbox.with(&format!("{name}_API_KEY"), KEY);
    }
    for name in keyed.split(' ').chain(keyless.split(' ')) {
        sandbox =
            sandbox.with(&format!("CORROBORA_{name}_URL"), &server.at(&format!("/{}", name.to_lowercase())));
    }
    let ran = sandbox.run(&["doctor", "--live", "--format", "json"]).expect(1);
    for name in keyed.split(' ').chain(keyless.split(' ')) {
        let prefix = format!("/{}/", name.to_lowercase());
        assert!(server.requests().iter().any(|request| request.path().starts_with(&prefix)), "{name}");
    }
    let health = ran.json();
    assert!(items(&health["checks"]).iter().all(|check| check["status"] != "ok"), "{health:#}");
    assert!(check(&health, "searxng")["detail"].as_str().unwrap().contains("form may have changed"));
    let home = sandbox.path("").display().to_string();
    for private in [KEY, "ann@corp", "127.0.0.1", &home] {
        assert!(!ran.out.contains(private), "{private}: {}", ran.out);
    }
}
