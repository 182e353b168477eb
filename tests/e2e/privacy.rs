//! The words of the user's files, and their keys, stay where they belong.
//!
//! Each file holds a marker: a made-up name that could reach a service only from that file.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::town::{STAY, Town};
use crate::support::*;

const MARKER: &str = "Zorblax";
const TWO_STEPS: &str = "Where was the engineer who designed the Varde Bridge born?";
const MEMO: &str = "Memo\n\nThe Varde Bridge was designed by the engineer Ilse Zorblax.";

fn with_memo(sandbox: Sandbox) -> Sandbox {
    sandbox.write("docs/zorblax.txt", MEMO);
    sandbox
}

fn files_and_web<'a>(web: &'a Server, more: &[&'a str]) -> Vec<&'a str> {
    let flags =
        ["--docs", "docs", "--web", "--searx-instance", &web.url, "--search", "searxng", "--allow-private"];
    [more, &flags].concat()
}

/// It puts the marker into whatever it writes, if its prompt has it. As a lead it takes each action in turn.
fn blabbing_model(actions: &'static [&'static str]) -> Server {
    model(move |asked| {
        let word = if asked.prompt.to_lowercase().contains("zorblax") { MARKER } else { "engineer" };
        let words = format!("Varde Bridge {word} {}", asked.prompt.len());
        let action = actions.get(asked.actions()).unwrap_or(&"reply");
        let input = if *action == "domain_check" { format!("{word}.com") } else { words.clone() };
        says(json!({"thought": "", "action": action, "input": input, "place": "",
            "parts": [{"question": "Who designed it?", "searches": [words]}],
            "more": if actions.is_empty() { json!([{"part": 1, "searches": [words]}]) } else { json!([]) },
            "industry": "", "customer_industry": "", "terms": [word], "complaints": words, "competitors": words,
            "risks": words, "markdown": asked.copied(), "sections": [], "title": "Bridge"}))
    })
}

/// A sandbox in which every service that takes words is `server`.
fn all_services_at(server: &Server) -> Sandbox {
    let mut sandbox =
        Sandbox::new().with("SERPAPI_API_KEY", "synthetic-key").with("PERPLEXITY_API_KEY", "synthetic-key");
    for name in ["SERPAPI", "PERPLEXITY", "IANA", "HACKERNEWS", "CROSSREF", "WAYBACK", "EUROPEPMC"] {
        sandbox = sandbox.with(&format!("CORROBORA_{name}_URL"), &server.url);
    }
    with_memo(sandbox)
}

#[test]
fn no_question_or_brief_sends_a_files_words_to_the_web() {
    let (web, model) = (Web::start(), blabbing_model(&[]));
    let sandbox = all_services_at(&web.server);
    for command in [
        &["ask", TWO_STEPS, "--id", "first"][..],
        &["ask", TWO_STEPS, "--depth", "deep", "--perplexity"],
        &["ask", TWO_STEPS, "--model-url", &model.url],
        &["ask", TWO_STEPS, "--model-url", &model.url, "--depth", "deep", "--from", "first"],
        &["ask", TWO_STEPS, "--from", "first"],
        &["lead", TWO_STEPS],
        &["market", "tours of the Varde Bridge", "--model-url", &model.url],
    ] {
        web.server.forget();
        let report = sandbox
            .run(&files_and_web(&web.server, &[command, &["--fresh", "--format", "json"]].concat()))
            .json();
        assert!(all(&report["sources"], "uri").contains("zorblax.txt"), "{command:?}");
        assert!(web.server.count("/search") > 0 && !web.server.was_sent(MARKER), "{command:?}");
        assert!(!report["gaps"].to_string().contains("words from your files"), "{command:?}");
    }
}

#[test]
fn a_page_on_a_private_network_counts_as_a_file() {
    let (web, intranet) = (Web::start(), Server::start(|_| page("Memo", &MEMO[6..])));
    let args = [TWO_STEPS, "--url", &intranet.at("/memo"), "--web", "--searx-instance", &web.server.url];
    Sandbox::new()
        .run(&[&args[..], &["--search", "searxng", "--allow-private"]].concat())
        .expect(0)
        .says(MARKER);
    assert!(web.server.count("/search") > 0 && !web.server.was_sent(MARKER));
}

#[test]
fn a_lead_that_has_read_files_has_its_web_requests_worded_by_a_call_that_has_not() {
    let (web, model) = (Web::start(), blabbing_model(&["search", "search", "trends", "domain_check"]));
    let sandbox = all_services_at(&web.server);
    sandbox.write(
        "lead.toml",
        "protocol = 1\ncapabilities = ['search', 'trends', 'domain_check']\n[limits]\nfruitless = 9",
    );
    let lead = ["lead", TWO_STEPS, "--model-url", &model.url, "--manifest", "lead.toml"];
    sandbox.run(&files_and_web(&web.server, &[&lead[..], &["--id", "one"]].concat())).expect(0);
    assert!(
        model.was_sent(MARKER) && web.server.count("/search") == 2 && web.server.count("/search.json") == 1
    );
    // A later turn knows the file only through the earlier one.
    std::fs::remove_dir_all(sandbox.path("docs")).unwrap();
    sandbox.run(&["lead", "And when?", "--from", "one"]).expect(0);
    assert!(web.server.count("/search") == 4 && !web.server.was_sent(MARKER));

    let sandbox = with_memo(sandbox);
    sandbox.run(&files_and_web(&web.server, &[&lead[..], &["--queries-from-files"]].concat())).expect(0);
    assert!(web.server.was_sent(MARKER));
}

#[test]
fn a_lead_does_not_open_an_address_that_only_a_file_gives() {
    let web = Web::start();
    let address = web.server.at("/zorblax");
    let sandbox = Sandbox::new();
    sandbox.write("docs/memo.txt", format!("The plans of the Varde Bridge are at {address} today."));
    let model = model(move |asked| {
        let (action, input) =
            [("search", "Varde Bridge"), ("extract", &address), ("reply", "")][asked.actions()];
        says(
            json!({"action": action, "input": input, "parts": [], "more": [{"part": 1, "links": [address]}], "markdown": asked.copied()}),
        )
    });
    sandbox.run(&files_and_web(&web.server, &["lead", QUESTION, "--model-url", &model.url])).expect(0);
    assert!(model.was_sent("/zorblax") && !web.server.was_sent(MARKER));
}

#[test]
fn an_audit_sends_only_the_cited_addresses_and_a_follow_up_not_the_files_name() {
    let web = Web::start();
    let sandbox = all_services_at(&web.server);
    let (cited, dead) = (web.server.at("/register"), web.server.at("/gone"));
    let text = format!(
        "The Varde Bridge is 1,149 m long [1]({cited}). Ilse Zorblax designed the bridge [2]({dead})."
    );
    sandbox.write("Zorblax.md", text);
    sandbox.run(&["verify", "Zorblax.md", "--docs", "docs", "--allow-private", "--id", "audit"]).expect(0);
    sandbox.run(&files_and_web(&web.server, &["How long is it?", "--from", "audit"])).expect(0);
    sandbox.write("Zorblax.csv", "hotel,date,price\nAlma,2026-01-01,80 EUR");
    sandbox.run(&["prices", "Zorblax.csv", "--id", "prices"]).expect(0);
    let model = blabbing_model(&["search"]);
    sandbox
        .run(&[&["lead"], &web.ask(&["--from", "prices", "--web", "--model-url", &model.url])[..]].concat())
        .expect(0);
    assert!(
        model.was_sent(MARKER)
            && web.server.was_sent("/wayback/available")
            && web.server.count("/search") > 0
    );
    assert!(!web.server.was_sent(MARKER));
}

#[test]
fn no_travel_playbook_sends_reviews_prices_or_a_profile() {
    let town = Town::start();
    let sandbox = town.sandbox().with("CORROBORA_SEARCH", "searxng");
    sandbox.write("r.csv", "hotel,rating,text\nAlma Palace,5,Zorblax loved the spa\nZorblax Inn,4,Fine\n");
    sandbox.write("p.csv", "hotel,date,price,provider\nAlma Palace,2026-01-02,90 USD,Zorblax\nZorblax Inn,2026-01-02,80 EUR,Zorblax\n");
    sandbox.write("trip.toml", "destination = 'Varde'\narrive = 2099-03-05\ndepart = 2099-03-08\nskip = ['visas']\n[profile]\nname = 'Zorblax'\n[hotels]\n[dining]");
    let hotels = [&["hotels", "Varde", "--reviews", "r.csv", "--prices", "p.csv"], &STAY[..]].concat();
    for command in [&hotels[..], &["reviews", "r.csv"], &["prices", "p.csv"], &["trip", "trip.toml"]] {
        sandbox.run(command).expect(0);
    }
    assert!(town.server.count("/search") > 0 && !town.server.was_sent(MARKER));
}

#[test]
fn a_request_that_says_no_web_gets_none() {
    let (web, model) = (Web::start(), blabbing_model(&["search"]));
    let sandbox = Sandbox::new();
    let api = Api::start(&sandbox, &web.ask(&["--model-url", &model.url])[1..]);
    let first = api.submit(json!({"kind": "lead", "question": QUESTION}));
    api.wait(&first, "completed");
    let id = first.rsplit('/').next().unwrap();
    web.server.forget();
    let follow_up =
        json!({"kind": "lead", "question": "Who opened it?", "from": [id], "web": false, "fresh": true});
    api.wait(&api.submit(follow_up), "completed");
    sandbox.run(&["lead", "Who paid for the bridge?", "--from", id, "--web=false"]).expect(0);
    sandbox.write("batch.jsonl", json!({"question": QUESTION, "web": false}).to_string());
    sandbox
        .run(&[&["ask", "--batch", "batch.jsonl"], &web.ask(&[])[1..]].concat())
        .expect(2)
        .says("nothing to read");
    assert!(web.server.requests().is_empty(), "{:?}", web.server.requests());
}

#[test]
fn a_download_does_not_tell_where_the_server_keeps_its_files() {
    let sandbox = with_memo(Sandbox::new());
    sandbox.write("docs/old/empty.pdf", "");
    let api = Api::start(&sandbox, &["--docs", "docs"]);
    let files = json!([{"name": "blank.txt", "text": ""}]);
    let mission =
        api.submit(json!({"question": "Who designed the Varde Bridge?", "docs": ["."], "files": files}));
    api.wait(&mission, "completed");
    let root = sandbox.path("").display().to_string();
    for format in ["md", "html"] {
        let text = api.send(&format!("GET {mission}/report?format={format}"), "", "").2;
        assert!(text.contains("zorblax.txt") && !text.contains(&root), "{text}");
    }
    assert_eq!(
        all(&api.get(&format!("{mission}/report"))["gaps"], "subject"),
        "docs/old/empty.pdf\nblank.txt"
    );

    let address = format!("http://{}{mission}/report?format=bundle", api.address);
    let fetch = "import sys, urllib.request as u; u.urlretrieve(sys.argv[1], 'b.zip')";
    assert!(sandbox.program("python3").args(["-c", fetch, &address]).status().unwrap().success());
    let mut bundle = zip::ZipArchive::new(std::fs::File::open(sandbox.path("b.zip")).unwrap()).unwrap();
    for entry in 0..bundle.len() {
        assert!(!std::io::read_to_string(bundle.by_index(entry).unwrap()).unwrap().contains(&root));
    }
    sandbox.run(&["verify", "b.zip"]).expect(0);
}

#[test]
fn a_page_says_that_it_holds_more_than_its_quotes_and_can_do_without() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long.\n\nWe shall buy Zorblax in May.");
    let whole = sandbox
        .run(&[QUESTION, "--docs", "a.txt", "--format", "html", "--id", "m"])
        .expect(0)
        .says("--quotes-only");
    assert!(whole.out.contains(MARKER) && whole.out.contains("also holds the text around each quote"));
    let api = Api::start(&sandbox, &[]);
    for bare in [
        sandbox.run(&["export", "m", "--format", "html", "--quotes-only"]).expect(0).out,
        api.send("GET /api/missions/m/report?format=html&quotes_only=true", "", "").2,
    ] {
        assert!(
            bare.contains("<mark>The Varde Bridge") && !bare.contains(MARKER) && !bare.contains("also holds")
        );
    }
    sandbox.run(&["export", "m", "-o", "m.zip", "--quotes-only"]).expect(2).says("sources whole");
}

#[test]
fn the_databases_are_their_owners_alone_even_in_an_open_folder() {
    let sandbox = with_memo(Sandbox::new());
    std::fs::create_dir(sandbox.path("home")).unwrap();
    let databases = ["home/missions.db", "home/index.db"].map(|name| sandbox.path(name));
    for command in [&["Who designed the Varde Bridge?", "--docs", "docs"][..], &["list"]] {
        sandbox.run(command).expect(0);
        for path in &databases {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
            std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o644)).unwrap();
        }
    }
}

#[test]
fn a_key_that_is_set_after_a_text_was_stored_is_not_printed() {
    const KEY: &str = "synthetic-key-0123";
    let fact = format!("The gate code of the Varde Bridge is {KEY} today.");
    let question = "What is the gate code of the Varde Bridge?";
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", &fact);
    let site = Server::start(move |_| page("Codes", &fact));
    let address = site.at("/codes");
    sandbox.run(&[question, "--docs", "a.txt", "--id", "file"]).expect(0).says(KEY);
    sandbox.run(&[question, "--url", &address, "--allow-private", "--id", "page"]).expect(0).says(KEY);
    let sandbox = sandbox.with("EXA_API_KEY", KEY);
    for command in [
        &[question, "--docs", "a.txt", "--id", "later"][..],
        &[question, "--url", &address, "--allow-private"],
        &[question, "--from", "page"],
        &["export", "file", "--format", "html"],
        &["events", "file"],
        &["status", "file"],
        &["list", "--format", "json"],
    ] {
        let ran = sandbox.run(command).expect(0).says("gate code of the Varde Bridge is ");
        assert!(!ran.out.contains(KEY) && !ran.err.contains(KEY), "{command:?}");
    }
    sandbox.run(&["verify", "later"]).expect(0);
    sandbox.run(&["verify", "file"]).expect(0);
}

#[test]
fn json_escapes_what_would_steer_a_terminal() {
    let sandbox = Sandbox::new();
    let question = "How long is the Varde Bridge\u{9b}\u{202e}?";
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long.");
    let ran =
        sandbox.run(&[question, "--docs", "a.txt", "--format", "json", "--events", "--id", "m"]).expect(0);
    assert_eq!(ran.json()["question"], question);
    let api = Api::start(&sandbox, &[]);
    for printed in [
        ran.out + &ran.err,
        sandbox.run(&["list", "--format", "json"]).out,
        sandbox.run(&["status", "m", "--format", "json"]).out,
        sandbox.run(&["events", "m"]).out,
        sandbox.read("home/missions/m/report.json"),
        api.send("GET /api/missions", "", "").2,
        api.send("GET /api/missions/m/events", "", "").2,
    ] {
        assert!(printed.contains("\\u009b\\u202e") && !printed.contains(['\u{9b}', '\u{202e}']), "{printed}");
    }
    assert_eq!(api.get("/api/missions/m")["title"], Value::from(question));
}

#[test]
fn a_step_that_has_waited_for_files_cannot_search_even_if_it_tries() {
    let web = Web::start();
    let sandbox = with_memo(Sandbox::new());
    Web::set(&web.stalled, true);
    let mut child = sandbox.spawn(&files_and_web(&web.server, &[TWO_STEPS, "--id", "m"]));
    wait_until(|| web.server.count("/tolls") == 1);
    child.kill().and_then(|()| child.wait()).unwrap();
    Web::set(&web.stalled, false);
    // Release 0.1.0 planned the second hop like this.
    let as_before = "UPDATE steps SET spec = json_insert(spec, '$.needs[#]', 'documents') WHERE path = 'hop'";
    assert_eq!(sandbox.database().execute(as_before, []).unwrap(), 1);
    sandbox.run(&["resume", "m"]).expect(0).says("might hold words from your files");
    assert!(!web.server.was_sent(MARKER));
}

#[test]
fn a_question_that_was_suggested_from_a_file_stays_out_of_later_searches() {
    let (web, model) = (Web::start(), blabbing_model(&[]));
    let sandbox = all_services_at(&web.server);
    let unquoted =
        "The piers were poured in winter, under tents that were heated day and night for eleven weeks.";
    sandbox.write(
        "docs/memo.md",
        format!("# Memo\n\nThe Varde Bridge is 1,149 m long.\n\n## Project Zorblax\n\n{unquoted}"),
    );
    sandbox.run(&["How long is the Varde Bridge?", "--docs", "docs", "--id", "first"]).expect(0);
    sandbox.run(&["What do the sources say about “Project Zorblax”?", "--from", "first", "--id", "second"]);
    sandbox.run(&["What do the sources say about “Project Zorblax”?", "--from", "first", "--perplexity"]);
    assert!(!web.server.was_sent(MARKER));
    sandbox.run(&["When was it poured?", "--from", "second", "--id", "third"]).says(MARKER);
    for earlier in ["second", "third"] {
        for more in [&[][..], &["--model-url", &model.url]] {
            web.server.forget();
            sandbox.run(&files_and_web(
                &web.server,
                &[&["Who led it?", "--from", earlier, "--fresh"], more].concat(),
            ));
            assert!(web.server.count("/search") > 0 && !web.server.was_sent(MARKER), "{earlier} {more:?}");
        }
    }
}

#[test]
fn the_log_tells_of_steps_and_calls_and_holds_no_key() {
    let web = Web::start();
    let sandbox = with_memo(Sandbox::new().with("EXA_API_KEY", "synthetic-key"));
    let page = format!("{}/gone?key=synthetic-key", web.server.url);
    let log = |more: &[&str]| {
        sandbox.run(&files_and_web(&web.server, &[&[TWO_STEPS, "--url", &page], more].concat())).expect(0).err
    };
    assert!(!log(&[]).contains("step began"));
    let verbose = log(&["--verbose"]);
    for told in ["step began", "provider=\"SearXNG\"", "/gone", "ranked"] {
        assert!(verbose.contains(told), "{told}: {verbose}");
    }
    assert!(!verbose.contains("synthetic-key"));
    for line in log(&["-v", "--events"]).lines() {
        assert!(serde_json::from_str::<Value>(line).unwrap()["type"].is_string(), "{line}");
    }
}
