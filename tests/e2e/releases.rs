//! What each release stored must open, whole, in this one. `tests/releases/README.md` says what is there.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::*;

/// Each release's folder, and a home that has its databases.
fn releases() -> Vec<(PathBuf, Sandbox)> {
    let folders =
        std::fs::read_dir(repository().join("tests/releases")).unwrap().map(|entry| entry.unwrap().path());
    let restore = |folder: PathBuf| {
        let sandbox = Sandbox::new();
        for name in ["missions.db", "index.db"] {
            sandbox.write(&format!("home/{name}"), std::fs::read(folder.join(name)).unwrap());
        }
        (folder, sandbox)
    };
    let all: Vec<_> = folders.filter(|path| path.is_dir()).map(restore).collect();
    assert!(!all.is_empty());
    all
}

/// A home whose mission `crashed` died as soon as its last call was in the journal.
fn crashed_after_its_last_call(web: &Web) -> Sandbox {
    let args = web.ask(&["--fresh", "--id", "crashed"]);
    let whole = Sandbox::new();
    whole.run(&args).expect(0);
    for commit in 1.. {
        let sandbox = Sandbox::new();
        assert!(crate::crashes::crashes(&sandbox, &args, &format!("after-commit:{commit}")));
        if sandbox.count("journal") == whole.count("journal") {
            return sandbox;
        }
    }
    unreachable!()
}

/// Leaves this build's folder in `target/tmp/release`, from where a release copies it.
#[test]
fn this_build_stores_what_a_release_records() {
    // `retry` would ask for a dead link again, long after this server has gone.
    let web = Web::finding(&["/register", "/history", "/tolls"]);
    let sandbox = crashed_after_its_last_call(&web);
    sandbox.write("notes.md", "# Synthetic notes\n\nThe Varde Bridge is 1,149 m long.");
    sandbox.write("audit.md", format!("The Varde Bridge is 1,149 m long [1]({}/register).", web.server.url));
    sandbox.write("reviews.csv", "hotel,text,rating\nAlma,The room was clean and the staff were kind.,5\n");
    sandbox.write("prices.csv", "hotel,date,price\nAlma,2026-01-05,120 EUR\nAlma,2026-01-12,100 EUR\n");
    sandbox.write("job.json", r#"{"text": "Hello"}"#);
    let mut reports = String::new();
    for (id, args) in [
        ("web", web.ask(&[])),
        ("notes", vec![QUESTION, "--docs", "notes.md"]),
        ("audit", vec!["verify", "audit.md", "--allow-private"]),
        ("reviews", vec!["reviews", "reviews.csv"]),
        ("prices", vec!["prices", "prices.csv"]),
        ("echo", vec!["agents", "run", "echo", "--input", "job.json"]),
    ] {
        sandbox.run(&[&args[..], &["--id", id]].concat()).expect(0);
        reports += &sandbox.run(&["export", id, "--format", "json"]).expect(0).out;
    }
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("release");
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("reports.jsonl"), reports).unwrap();
    sandbox.run(&["export", "web", "-o", folder.join("bundle.zip").to_str().unwrap()]).expect(0);
    for name in ["missions.db", "index.db"] {
        // Copying the file alone would miss what is still in the write-ahead log.
        let database = rusqlite::Connection::open(sandbox.path("home").join(name)).unwrap();
        database.execute("VACUUM INTO ?1", [folder.join(name).to_str()]).unwrap();
    }
    assert_eq!(sandbox.json(&["status", "crashed"])["state"], "paused");
}

/// A later release may add members, and may change none.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().all(|(name, value)| new.get(name).is_some_and(|new| keeps(value, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn every_report_and_bundle_opens_as_it_was_written() {
    for (folder, sandbox) in releases() {
        for line in std::fs::read_to_string(folder.join("reports.jsonl")).unwrap().lines() {
            let written: Value = serde_json::from_str(line).unwrap();
            let id = written["id"].as_str().unwrap();
            assert!(keeps(&written, &sandbox.json(&["export", id])), "{id}");
            let checked = sandbox.run(&["verify", id, "--format", "json"]).json();
            assert!(checked["total"] != 0 && !all(&checked["claims"], "note").contains("snapshot"), "{id}");
            sandbox.run(&["export", id, "--format", "html"]).expect(0);
            assert_eq!(sandbox.events(id).last().unwrap()["type"], "final");
        }
        let bundle = sandbox.json(&["verify", folder.join("bundle.zip").to_str().unwrap()]);
        assert_eq!(bundle, sandbox.json(&["verify", "web"]));
        sandbox.assert_sound();
    }
}

#[test]
fn missions_go_on_from_their_journals_with_nothing_paid_again() {
    for (_, sandbox) in releases() {
        for args in [["resume", "crashed"], ["retry", "web"]] {
            let calls = || sandbox.json(&["status", args[1]])["spend"]["calls"].clone();
            let before = calls();
            assert_eq!(sandbox.json(&args)["answer"]["text"], "1,149 m");
            assert_eq!(calls(), before);
        }
        sandbox.write("p.csv", "hotel,date,price\nAlma,2026-02-01,80 EUR\n");
        assert_eq!(sandbox.json(&["prices", "p.csv"])["data"]["hotels"][0]["history"]["max"], "120");
        sandbox.run(&["Why did Rome fall?", "--sample"]).expect(0);
    }
}

#[test]
fn a_running_process_stops_using_a_store_that_a_newer_release_has_migrated() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let child = crate::lifecycle::stuck(&sandbox, &web);
    sandbox.database().pragma_update(None, "user_version", 99).unwrap();
    Ran::of(child).expect(1).says("newer corrobora");
}

#[test]
fn prices_that_an_earlier_release_imported_go_with_their_mission() {
    for (_, sandbox) in releases() {
        sandbox.run(&["delete", "prices"]).expect(0);
        assert_eq!(sandbox.count("prices") + sandbox.count("imported_prices"), 0);
    }
}

#[test]
fn an_earlier_releases_home_can_be_read_where_it_cannot_be_migrated() {
    for (_, sandbox) in releases() {
        let script = "cp home/* small && mount -o remount,ro small && export CORROBORA_HOME=small &&
            $C list && $C export web --revisions && $C export web";
        sandbox.on_a_small_disk("8m", script).expect(0).says("crashed").says("1,149 m");
    }
}
