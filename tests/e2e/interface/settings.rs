//! The keys of the settings file, and the environment variables.

use serde_json::json;

use super::{recorded_lines, recorded_texts};
use crate::support::*;

/// No setting that checks its value takes this one.
const NONSENSE: &str = "\u{1}?";

/// Some recorded settings name a file, which has to exist.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox
}

/// `list` resolves all the settings, and then makes no connection.
fn list_with(sandbox: &Sandbox, name: &str, value: &str) -> Ran {
    sandbox.command(&["list"]).env(name, value).output().unwrap().into()
}

#[test]
fn every_key_of_the_file_is_still_taken() {
    let sandbox = sandbox();
    for text in recorded_texts("settings.txt") {
        for paragraph in text.split("\n\n") {
            sandbox.write("corrobora.toml", paragraph);
            sandbox.run(&["list"]).expect(0);
        }
    }
}

#[test]
fn every_variable_is_still_read() {
    let sandbox = sandbox();
    let mut with_all = sandbox.command(&["list"]);
    for line in recorded_lines("variables.txt") {
        let (name, value) = line.split_once('=').unwrap();
        with_all.env(name, value);
        // An unknown variable is ignored, so only the refusal of a wrong value shows that this one is read.
        let refused = list_with(&sandbox, name, NONSENSE);
        assert!(refused.code == Some(2) && !refused.err.contains("no such setting"), "{name} is not read");
    }
    Ran::from(with_all.output().unwrap()).expect(0);
}

/// Any `CORROBORA_*_URL` is taken, so only the correction of a slip shows that a provider has the name.
#[test]
fn every_endpoint_is_still_known() {
    let sandbox = sandbox();
    for name in recorded_lines("endpoints.txt") {
        let stem = name.strip_suffix("_URL").unwrap();
        let with_last_letter_doubled = format!("{stem}{}_URL", &stem[stem.len() - 1..]);
        let ran = list_with(&sandbox, &with_last_letter_doubled, "http://127.0.0.1:1");
        assert!(ran.err.contains(&name), "{name} is unknown\n{}", ran.err);
    }
}

/// These take any value, so each is held by what it does. The tests of the server, the queue and the
/// outbox do the same for `CORROBORA_TOKEN`, `CORROBORA_CALLBACK_SECRET` and `CORROBORA_EMAIL_FROM`.
#[test]
fn the_variables_that_name_places_and_the_model_key_still_act() {
    let model = model(|_| says(json!({"greeting": "Hello."})));
    let sandbox = Sandbox::new()
        .with("CORROBORA_CONFIG", "named.toml")
        .with("CORROBORA_MODEL_URL", &model.url)
        .with("CORROBORA_MODEL_API_KEY", "model-secret-key");
    sandbox.write("named.toml", "contact = 'ann@example.org'");
    // These two vendors need an address, which a settings file cannot give.
    for name in ["llamacpp", "llama.cpp:any"] {
        sandbox.run(&["doctor", "--search", "searxng", "--model", name]).expect(0).says("ann@example.org");
    }
    assert!(model.requests()[0].head.contains("bearer model-secret-key"));
    assert!(sandbox.path("home/missions.db").exists());
}
