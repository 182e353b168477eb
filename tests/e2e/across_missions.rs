//! The cache, follow-ups, refreshes, limits, bundles and deletion.

use std::io::{Read, Write};
use std::time::Duration;

use serde_json::json;

use crate::support::*;

#[test]
fn the_cache_serves_other_missions_but_keeps_no_failure() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let counts = || ["/search", "/register", "/gone"].map(|path| web.server.count(path));
    let first = sandbox.json(&web.ask(&[]));
    let second = sandbox.json(&web.ask(&[]));
    assert_eq!((counts(), &second["spend"]["calls"]), ([4, 1, 2], &json!(1)));
    assert_eq!(first["sources"], second["sources"]);
    sandbox.json(&web.ask(&["--fresh"]));
    assert_eq!(counts(), [8, 2, 3]);
    sandbox.database().execute("UPDATE cache SET stored_at = datetime('now', '-1 day')", []).unwrap();
    sandbox.json(&web.ask(&[]));
    assert_eq!(counts(), [12, 2, 4], "after a day searches are stale, and pages are not");
}

#[test]
fn a_cached_private_page_is_not_served_under_a_stricter_policy() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let url = web.server.at("/register");
    sandbox.run(&[QUESTION, "--url", &url, "--allow-private"]).expect(0);
    sandbox.run(&[QUESTION, "--url", &url]).expect(3).says("private address");
}

#[test]
fn a_follow_up_uses_the_earlier_sources_and_subject() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.json(&web.ask(&["--id", "first"]));
    web.server.forget();
    let report = sandbox.json(&["Who opened it?", "--from", "first", "--id", "second"]);
    assert!(
        report["summary"][0]["text"].as_str().unwrap().contains("Queen Alma")
            && web.server.requests().is_empty()
    );
    assert!(report["assumptions"][0].as_str().unwrap().contains(QUESTION));
    sandbox.run(&["delete", "first"]).expect(0);
    sandbox.run(&["verify", "second"]).expect(0);
    sandbox.run(&["retry", "second"]).expect(0).says("Queen Alma");
    sandbox.run(&["refresh", "second", "--allow-private"]).expect(0).says("Queen Alma");
    assert_eq!(web.server.count("/history"), 1);
}

#[test]
fn refresh_tells_what_is_new_gone_and_altered_since_the_last_time() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.json(&web.ask(&["--id", "m"]));
    assert_eq!(sandbox.run(&["refresh", "m", "--only-changes"]).expect(0).out, "");
    Web::set(&web.revised, true);
    let report = sandbox.json(&["refresh", "m", "--id", "revised"]);
    let changes = &report["sections"][0];
    let told = |label: &str, column: usize| {
        let rows = items(&changes["blocks"][1]["rows"]).iter().filter(|row| row[0]["text"] == label);
        rows.map(|row| {
            changes["claims"][row[column]["claims"][0].as_u64().unwrap() as usize]["text"].to_string()
        })
        .collect::<String>()
    };
    assert!(told("Altered", 1).contains("1,149 m") && told("Altered", 2).contains("1,152 m"), "{changes}");
    assert!(told("New", 2).contains("cycle path") && told("Gone", 1).contains("main span"), "{changes}");
    sandbox.run(&["refresh", "m"]).expect(0).says("Nothing has changed");
    sandbox.run(&["delete", "m"]).expect(0);
    sandbox.run(&["verify", "revised"]).expect(0);
}

#[test]
fn a_page_that_could_not_be_read_again_is_not_news() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.json(&web.ask(&["--id", "m"]));
    sandbox
        .run(&["refresh", "m", "--max-calls", "2"])
        .expect(0)
        .says("could not be checked again")
        .says("Not rechecked");
    assert_eq!(sandbox.run(&["refresh", "m", "--only-changes"]).expect(0).out, "");
}

#[test]
fn a_spent_cap_ends_in_a_partial_report_and_retry_can_raise_it() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let report = sandbox.json(&web.ask(&["--id", "m", "--fresh", "--max-calls", "3"]));
    assert_eq!((&report["status"], &report["spend"]["calls"]), (&json!("partial"), &json!(3)));
    assert!(all(&report["gaps"], "message").starts_with("the mission's cap of 3 calls was reached"));
    assert!(all(&report["summary"], "text").contains("1,149 m"), "the searches left room for reading");
    assert_eq!(items(&sandbox.json(&["retry", "m", "--max-calls", "none"])["sources"]).len(), 3);
    assert!(web.server.requests().iter().all(|request| request.repeats == 0));
}

#[test]
fn money_and_time_are_capped_too() {
    let web = Web::start();
    let sandbox =
        Sandbox::new().with("EXA_API_KEY", "exa-test-key").with("CORROBORA_EXA_URL", &web.server.url);
    let report = sandbox.json(&[QUESTION, "--search", "exa", "--allow-private", "--max-cost", "0.04"]);
    assert_eq!((web.server.count("/search"), &report["spend"]["usd"]), (2, &json!(0.03)));
    assert!(all(&report["gaps"], "message").contains("cap of $0.04"));

    Web::set(&web.stalled, true);
    let report = sandbox.with("CORROBORA_TIMEOUT", "10m").json(&web.ask(&["--fresh", "--max-time", "2s"]));
    assert!(report["status"] == "partial" && all(&report["gaps"], "message").contains("cap of 2 s"));
}

#[test]
fn rate_limits_hold_for_a_provider_and_for_a_capability() {
    for (name, path) in [("searxng", "/search"), ("page", "/")] {
        let (web, sandbox) = (Web::start(), Sandbox::new());
        sandbox.write("corrobora.toml", format!("[rate_limits]\n{name} = \"2/s\""));
        let started = std::time::Instant::now();
        sandbox.json(&web.ask(&[]));
        let last =
            web.server.requests().into_iter().rfind(|request| request.path().starts_with(path)).unwrap();
        assert!(last.at - started >= Duration::from_millis(1_500), "{name}");
    }
}

#[test]
fn missions_in_one_process_and_in_several_stay_apart() {
    let sandbox = Sandbox::new();
    let batches = ["a", "b", "c"].map(|name| {
        let line = |n: usize| {
            sandbox.write(&format!("{name}{n}.txt"), format!("The Varde Bridge is {n} {name}-units long."));
            json!({"question": QUESTION, "docs": [format!("{name}{n}.txt")]}).to_string() + "\n"
        };
        sandbox.write(name, (1..=8).map(line).collect::<String>());
        (name, sandbox.spawn(&["--batch", name, "--jobs", "8", "--id", name, "--format", "json"]))
    });
    for (name, child) in batches {
        for (report, n) in Ran::of(child).expect(0).lines().iter().zip(1..) {
            assert_eq!(
                all(&report["summary"], "text"),
                format!("The Varde Bridge is {n} {name}-units long.")
            );
        }
    }
    assert_eq!(std::fs::read_dir(sandbox.path("home/research")).unwrap().count(), 24);
    assert_eq!(sandbox.run(&["--batch", "a", "--id", "a", "--format", "json"]).expect(0).lines().len(), 8);
    assert_eq!(sandbox.run(&["list", "--state", "completed", "--format", "json"]).lines().len(), 24);
}

/// The archive with `from` replaced by `to` in the entries whose names end as given.
fn altered(bundle: &[u8], name: &str, from: &str, to: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bundle)).unwrap();
    let mut copy = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let (mut entry, mut text) = (archive.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        let own = String::from_utf8_lossy(entry.name_raw()).into_owned();
        copy.start_file(&own, zip::write::SimpleFileOptions::default()).unwrap();
        copy.write_all(if own.ends_with(name) { text.replace(from, to) } else { text }.as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_bundle_verifies_elsewhere_unless_it_was_altered() {
    let (web, here, elsewhere) = (Web::start(), Sandbox::new(), Sandbox::new());
    here.json(&web.ask(&["--id", "m"]));
    here.run(&["export", "m", "--format", "bundle", "-o", "m.zip"]).expect(0);
    let bundle = std::fs::read(here.path("m.zip")).unwrap();
    let cases = [
        (bundle.clone(), 0, "hold"),
        (altered(&bundle, ".txt", "1,149", "1,420"), 3, "its snapshot has changed"),
        (altered(&bundle, "report.json", "1,149", "1,420"), 3, "not at that place"),
        (altered(&bundle, "bundle.json", "1", "2"), 1, "newer corrobora"),
        (bundle[..bundle.len() / 2].to_vec(), 1, "not a whole ZIP archive"),
    ];
    for (bytes, code, words) in cases {
        elsewhere.write("m.zip", bytes);
        elsewhere.run(&["verify", "m.zip"]).expect(code).says(words);
    }
    assert!(!elsewhere.path("home").exists());
}

#[test]
fn delete_frees_what_no_other_mission_uses() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.json(&web.ask(&["--id", "all"]));
    sandbox.json(&[QUESTION, "--url", &web.server.at("/register"), "--allow-private", "--id", "one"]);
    sandbox.run(&["delete", "all"]).expect(0);
    assert_eq!(sandbox.count("sources"), 1);
    assert!(!sandbox.home_holds("Tolls were lifted") && !sandbox.path("home/missions/all").exists());
    sandbox.run(&["verify", "one"]).expect(0);
    sandbox.run(&["delete", "one"]).expect(0);
    for table in ["missions", "tasks", "reports", "steps", "journal", "cache", "events", "texts", "sources"] {
        assert_eq!(sandbox.count(table), 0, "{table}");
    }
}
