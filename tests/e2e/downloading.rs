//! The download of the local models, from a stand-in for the hub.

use crate::support::*;

const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
const TOKEN: &str = "hf_synthetic_token";

#[test]
fn models_that_cannot_be_had_are_asked_for_once_and_the_run_says_so_first() {
    let hub = Server::start(|_| Reply::Hang);
    let sandbox = Sandbox::new().with("CORROBORA_NO_MODELS", "0").with("CORROBORA_HUGGINGFACE_URL", &hub.url);
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long.");
    for _ in 0..2 {
        let ran = sandbox.run(&[QUESTION, "--docs", "a.txt"]).expect(0);
        let ran = ran.says("1,149 m").says("rules only").says("corrobora models fetch");
        assert!(ran.err.lines().nth(1).unwrap().contains("Rules stand in"), "{}", ran.err);
        assert_eq!(ran.err.matches("Rules stand in").count(), 1);
    }
    assert_eq!(hub.requests().len(), 1);
}

#[test]
fn a_download_that_is_not_the_pinned_file_is_not_kept() {
    let hub = Server::start(|_| Reply::text(200, "{}"));
    let sandbox = Sandbox::new().with("CORROBORA_HUGGINGFACE_URL", &hub.url);
    sandbox.run(&["models", "fetch"]).expect(1).says("is damaged");
    assert!(hub.requests()[0].path().contains("/resolve/233902d2"));
    assert_eq!(std::fs::read_dir(sandbox.path("models").join(RERANKER)).unwrap().count(), 0);
}

#[test]
fn a_mirror_is_asked_again_from_where_it_stopped_and_it_alone_sees_the_token() {
    let real = repository().join("target/tools/models").join(RERANKER).join("tokenizer.json");
    let file = std::fs::read(real).expect("run scripts/test, which fetches the models");
    let whole = file.clone();
    let store = Server::start(move |request| {
        match request.head.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')) {
            None => Reply::Cut(whole.clone(), 300_000),
            Some(from) => Reply::text(206, &whole[from.parse().unwrap()..]),
        }
    });
    let stored = store.at("/blob");
    let hub = Server::start(move |request| match request.repeats {
        _ if !request.path().ends_with("tokenizer.json") => Reply::status(404),
        0 => Reply::status(503),
        _ => Reply::status(302).header("location", &stored),
    });
    let sandbox = Sandbox::new().with("HF_ENDPOINT", &hub.url).with("HF_TOKEN", TOKEN);
    // The mirror has only the first file.
    sandbox.run(&["models", "fetch"]).expect(1).says("404");
    assert!(std::fs::read(sandbox.path("models").join(RERANKER).join("tokenizer.json")).unwrap() == file);
    assert!(store.requests().len() == 2 && store.was_sent("range: bytes=300000-"));
    assert!(hub.was_sent(TOKEN) && !store.was_sent(TOKEN));
}
