//! The research lead's loop, with a scripted model.

use serde_json::{Value, json};

use crate::support::*;

/// Takes these actions, and then replies with each piece of evidence, `padding` times over.
fn lead(actions: Vec<(&'static str, String)>, padding: usize) -> Server {
    model(move |asked| {
        if asked.wants("action") {
            let (action, input) = actions.get(asked.actions()).cloned().unwrap_or(("reply", String::new()));
            return says(
                json!({"thought": format!("I will {action} now."), "action": action, "input": input, "place": ""}),
            );
        }
        let views = (1..=padding).map(|n| format!("It is a {}fine bridge. [opinion] ", "very ".repeat(n)));
        let mut reply = asked.idle();
        reply["markdown"] = json!(format!("{}\n\n{}", asked.copied(), views.collect::<String>()));
        if padding > 0 {
            reply["words"] = json!(500);
            reply["title"] = json!("Crossing the Sound");
        }
        says(reply)
    })
}

fn args<'a>(web: &'a Web, model: &'a Server, more: &[&'a str]) -> Vec<&'a str> {
    [&["lead"], &web.ask(&["--model-url", &model.url])[..], more].concat()
}

fn results(events: &[Value], provider: &str) -> Vec<String> {
    let own = events.iter().filter(|event| event["type"] == "tool_result" && event["provider"] == provider);
    own.map(|event| event["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_turn_is_narrated_cited_and_saved() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let model = lead(vec![("search", "Varde Bridge length".into())], 14);
    sandbox
        .run(&args(&web, &model, &["--id", "t"]))
        .expect(0)
        .says("I will search now.")
        .says("# Crossing the Sound");
    assert!(
        sandbox
            .read("home/research/crossing-the-sound.md")
            .contains("1,149 m long and carries four lanes of traffic.” [1]")
    );
    let events = sandbox.events("t");
    let place = |kind: &str, member: &str, value: &str| {
        events.iter().position(|event| event["type"] == kind && event[member] == value).unwrap()
    };
    let order = [
        place("narration", "text", "I will search now."),
        place("tool_call", "provider", "search"),
        place("tool_result", "provider", "search"),
        place("document", "path", "research/crossing-the-sound.md"),
    ];
    assert!(order.is_sorted());
}

#[test]
fn a_short_reply_is_not_saved_and_a_failed_save_loses_no_reply() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let search = vec![("search", "Varde Bridge length".to_owned())];
    sandbox.run(&args(&web, &lead(search.clone(), 0), &[])).expect(0).says("1,149");
    assert!(!sandbox.path("home/research").exists());
    sandbox.write("home/research", "in the way");
    sandbox.run(&args(&web, &lead(search, 14), &[])).expect(0).says("1,149").says("warning");
}

#[test]
fn a_page_cannot_grant_anything_or_name_an_address_of_the_models_own() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.write(
        "lead.toml",
        "protocol = 1\ncapabilities = ['search', 'extract']\n[limits]\nfruitless = 9\npages_a_search = 1",
    );
    let actions = vec![
        ("search", "Varde Bridge length".into()),
        ("extract", web.server.at("/history?notes=private")),
        ("extract", web.server.at("/history?utm_source=private")),
        ("trends", "bridges".into()),
        ("run_shell", "ls".into()),
    ];
    let report = sandbox.json(&args(&web, &lead(actions, 0), &["--id", "t", "--manifest", "lead.toml"]));
    let events = sandbox.events("t");
    assert_eq!(
        [results(&events, "extract"), results(&events, "trends"), results(&events, "unknown action")]
            .concat(),
        ["blocked", "ok", "blocked", "blocked"]
    );
    assert!(web.server.requests().iter().all(|request| !request.target.contains("private")));
    assert!(all(&report["summary"], "text").contains("410 m") && !report.to_string().contains("private"));
}

#[test]
fn budgets_and_missing_keys_become_sentences() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.write(
        "lead.toml",
        "protocol = 1\ncapabilities = ['search', 'trends']\n[limits]\nsearches = 1\nsteps = 3",
    );
    let actions = vec![
        ("search", "Varde Bridge".into()),
        ("trends", "bridges".into()),
        ("search", "bridge tolls".into()),
        ("search", "more".into()),
    ];
    sandbox
        .run(&args(&web, &lead(actions, 0), &["--manifest", "lead.toml"]))
        .expect(0)
        .says("1,149")
        .says("Set SERPAPI_API_KEY")
        .says("budget of 1 searches")
        .says("budget of 3 steps");
    assert_eq!(web.server.count("/search"), 1);
}

#[test]
fn it_stops_when_nothing_new_arrives() {
    let web = Web::start();
    let model = lead(vec![("search", "Varde Bridge".to_owned()); 20], 0);
    Sandbox::new().run(&args(&web, &model, &[])).expect(0).says("Nothing new").says("1,149");
    assert_eq!((model.requests().len(), web.server.count("/search")), (7, 1));
}

#[test]
fn after_a_crash_no_model_call_is_repeated() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.write(
        "lead.toml",
        "protocol = 1\ncapabilities = ['search', 'extract']\n[limits]\npages_a_search = 1",
    );
    let model = lead(vec![("search", "Varde Bridge".into()), ("extract", web.server.at("/tolls"))], 0);
    Web::set(&web.stalled, true);
    let mut child = sandbox.spawn(&args(&web, &model, &["--id", "t", "--manifest", "lead.toml"]));
    wait_until(|| web.server.count("/tolls") == 1);
    child.kill().and_then(|()| child.wait()).unwrap();
    Web::set(&web.stalled, false);
    sandbox.run(&["resume", "t"]).expect(0).says("1,149").says("1999");
    assert!(model.requests().len() == 6 && model.requests().iter().all(|request| request.repeats == 0));
    assert_eq!(web.server.count("/search"), 1);
}

#[test]
fn a_conversation_keeps_its_evidence() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let model = lead(vec![("search", "Varde Bridge length".into())], 0);
    sandbox.write("turns.txt", format!("{QUESTION}\r\n\r\nWho opened it?\r\n"));
    let mut command = sandbox.command(&[
        "lead",
        "--searx-instance",
        &web.server.url,
        "--search",
        "searxng",
        "--allow-private",
        "--model-url",
        &model.url,
        "--id",
        "c",
    ]);
    let ran: Ran =
        command.stdin(std::fs::File::open(sandbox.path("turns.txt")).unwrap()).output().unwrap().into();
    ran.expect(0).says("I research a question").says("corrobora lead --follow-up c-2");
    model.forget();
    let report = sandbox.json(&["lead", "And its main span?", "--from", "c-2"]);
    let is_told = |request: &Request| request.body.contains("Earlier, the user asked: Who opened it?");
    assert!(model.requests().iter().all(is_told) && model.requests()[1].body.contains("410 m"));
    assert_eq!((items(&report["data"]["turns"]).len(), web.server.count("/history")), (2, 1));
}

#[test]
fn with_documents_alone_nothing_leaves_the_machine_and_a_dead_model_still_replies() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", "The Varde Bridge is 1,149 m long.");
    let model = lead(vec![("domain_check", "secret.com".into()), ("search", "Varde Bridge".into())], 0);
    sandbox
        .run(&["lead", QUESTION, "--docs", "notes", "--model-url", &model.url])
        .expect(0)
        .says("not granted")
        .says("1,149");
    let dead = Server::start(|_| Reply::status(404));
    sandbox
        .run(&["lead", QUESTION, "--docs", "notes", "--model-url", &dead.url])
        .expect(0)
        .says("the rules stood in")
        .says("1,149");
}

#[test]
fn a_manifest_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.write("example.toml", sandbox.run(&["lead", "--example"]).expect(0).out);
    sandbox.run(&["lead", "coffee", "--sample", "--manifest", "example.toml"]).expect(0);
    for (text, words) in [
        ("protocol = 2", "upgrade"),
        ("protocol = 1\ncapabilities = ['shell']", "shell"),
        ("protocol = 1\ncapabilities = []\npromt = ''", "did you mean `prompt`"),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.run(&["lead", QUESTION, "--manifest", "bad.toml"]).expect(2).says(words);
    }
}
