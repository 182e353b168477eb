//! The ways in which real servers of language models differ, each played as its users report it.

use serde_json::{Value, json};

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";

/// A reply that fits every prompt of a short answer.
fn content() -> String {
    json!({"parts": [], "more": [], "repairs": [], "markdown": format!("{FACT} [E1]")}).to_string()
}

fn error(status: u16, message: &str) -> Reply {
    Reply::text(status, json!({"error": {"message": message}}).to_string())
}

fn server(answer: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |request| answer(&serde_json::from_str(&request.body).unwrap()))
}

fn ask(server: &Server, model: &str, more: &[&str]) -> Ran {
    let vendor = model.split(':').next().unwrap().to_uppercase();
    let sandbox = Sandbox::new()
        .with(&format!("{vendor}_API_KEY"), "synthetic-key")
        .with(&format!("CORROBORA_{vendor}_URL"), &server.url);
    sandbox.write("a.txt", FACT);
    sandbox.run(&[&[QUESTION, "--docs", "a.txt", "--model", model], more].concat()).expect(0)
}

#[track_caller]
fn assert_writes(server: &Server, model: &str, more: &[&str]) {
    assert!(!ask(server, model, more).says("Written by").out.contains("## Gaps"));
}

fn sent(server: &Server, words: &str) -> usize {
    server.requests().iter().filter(|request| request.body.contains(words)).count()
}

#[test]
fn a_parameter_that_is_refused_is_replaced_and_not_sent_again() {
    const NO_ENDPOINT: &str = "No endpoints found that can handle the requested parameters.";
    let cases = [
        ("openrouter:a/b", "\"max_completion_tokens\"", 404, NO_ENDPOINT, 0),
        ("openrouter:a/b", "\"max_tokens\"", 404, NO_ENDPOINT, 1),
        (
            "lmstudio:a",
            "\"max_tokens\"",
            400,
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            1,
        ),
        ("lmstudio:a", "\"json_schema\"", 400, "This response_format type is unavailable now", 1),
    ];
    for (model, refused, status, message, times) in cases {
        let server =
            server(
                move |body| {
                    if body.to_string().contains(refused) { error(status, message) } else { says(content()) }
                },
            );
        assert_writes(&server, model, &[]);
        assert_eq!(sent(&server, refused), times, "{model} {refused}");
    }
}

#[test]
fn a_model_that_reasons_is_given_room_and_is_cut_off_once_at_most() {
    for (model, needed, cuts) in [("openai:a", 1_500, 0), ("openai:a", 7_000, 1), ("lmstudio:a", 1_500, 1)] {
        let cap =
            |body: &Value| body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()).unwrap();
        let server = server(move |body| {
            if cap(body) < needed {
                error(400, "max_tokens or model output limit was reached")
            } else {
                says(content())
            }
        });
        assert_writes(&server, model, &["--model-effort", "low", "--model-context", "32000"]);
        let cut = server
            .requests()
            .into_iter()
            .filter(|request| cap(&serde_json::from_str(&request.body).unwrap()) < needed);
        assert_eq!(cut.count(), cuts, "{model} {needed}");
        assert_eq!(sent(&server, r#""reasoning_effort":"low""#), server.requests().len());
    }
}

#[test]
fn a_model_that_can_write_little_is_asked_for_less() {
    let server = server(|body| match body["max_completion_tokens"].as_u64() {
        Some(..=4_096) => says(content()),
        _ => error(400, "max_tokens is too large. This model supports at most 4096 completion tokens."),
    });
    assert_writes(&server, "openai:a", &[]);
}

#[test]
fn local_models_that_must_think_or_answer_in_their_thoughts_are_understood() {
    for (model, empty_replies) in [("ollama:gpt-oss:20b", 0), ("ollama:renamed", 1)] {
        let ollama = server(|body| {
            let content = if body["think"] == "low" { content() } else { String::new() };
            Reply::json(json!({"message": {"content": content}, "done": true}))
        });
        assert_writes(&ollama, model, &[]);
        assert_eq!(sent(&ollama, r#""think":false"#), empty_replies);
    }
    let message = json!({"content": "", "reasoning_content": content()});
    let lm_studio =
        server(move |_| Reply::json(json!({"choices": [{"message": message, "finish_reason": "stop"}]})));
    assert_writes(&lm_studio, "lmstudio:qwen", &[]);
}

#[test]
fn a_schema_goes_out_in_the_order_that_it_was_written() {
    let reply = json!({
        "choices": [{"message": {"content": content()}}], "message": {"content": content()},
        "content": [{"type": "text", "text": content()}],
    });
    for model in ["gemini:a", "ollama:a", "anthropic:a"] {
        let reply = reply.clone();
        let server = server(move |_| Reply::json(reply.clone()));
        assert_writes(&server, model, &[]);
        assert_eq!(sent(&server, r#""properties":{"thought":{"type":"string"},"more""#), 1, "{model}");
        assert_eq!(server.was_sent("/v1beta/openai/chat/completions"), model == "gemini:a");
    }
}

#[test]
fn an_error_names_its_true_cause() {
    let gemini =
        json!([{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]);
    let said = |message: &str| json!({"error": {"message": message}});
    let cases = [
        ("gemini:a", 400, gemini, "Check GEMINI"),
        (
            "anthropic:a",
            400,
            said("Your credit balance is too low to access the API."),
            "Add credit at Anthropic",
        ),
        ("openai:a", 404, said("The model `a` has been deprecated."), "the model has been withdrawn"),
        ("openrouter:a/b", 404, said("No endpoints found for a/b."), "may have been withdrawn"),
    ];
    for (model, status, body, words) in cases {
        let server = server(move |_| Reply::text(status, body.to_string()));
        ask(&server, model, &[]).says(words).says(FACT);
        assert_eq!(server.requests().len(), 1, "{model}");
    }
}

#[test]
fn a_cap_on_money_holds_for_a_dear_model_whose_price_is_not_given() {
    // It uses all the room that it is given, at $10 and $50 for a million tokens.
    let server = Server::start(|request| {
        let cap = &serde_json::from_str::<Value>(&request.body).unwrap()["max_completion_tokens"];
        let usage = json!({"prompt_tokens": 300, "completion_tokens": cap});
        Reply::json(json!({"choices": [{"message": {"content": content()}}], "usage": usage}))
    });
    ask(&server, "openai:a", &["--max-cost", "0.15"]).says("Give its own with --model-price");
    let cost = |request: &Request| {
        300 * 10
            + 50 * serde_json::from_str::<Value>(&request.body).unwrap()["max_completion_tokens"]
                .as_u64()
                .unwrap()
    };
    assert!((1..=150_000).contains(&server.requests().iter().map(cost).sum::<u64>()));
}
