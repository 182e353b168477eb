//! Delete means delete: `delete`, `forget` and `prune`, and the size of the home.

use serde_json::json;

use crate::support::town::{STAY, Town};
use crate::support::*;

const MEMO: &str = "The Varde Bridge is 1,149 m long.\n\nWe shall buy Zorblax in May.";

/// As text, or as a term of the search index, which leaves out the letters that it shares with the term before.
fn holds_the_marker(sandbox: &Sandbox) -> bool {
    sandbox.home_holds("orblax")
}

#[test]
fn a_file_goes_with_the_last_mission_that_read_it() {
    let sandbox = Sandbox::new();
    sandbox.write("memo.txt", MEMO);
    sandbox.run(&["Why did Rome fall?", "--sample"]).expect(0);
    for id in ["one", "two"] {
        sandbox.run(&[QUESTION, "--docs", "memo.txt", "--id", id]).expect(0);
    }
    sandbox.run(&["delete", "one"]).expect(0);
    sandbox.run(&["verify", "two"]).expect(0);
    assert!(holds_the_marker(&sandbox));
    sandbox.run(&["delete", "two"]).expect(0);
    assert!(!holds_the_marker(&sandbox));
}

#[test]
fn the_words_of_a_file_that_has_since_changed_go_too() {
    let sandbox = Sandbox::new();
    sandbox.write("memo.txt", MEMO);
    sandbox.run(&[QUESTION, "--docs", "memo.txt", "--id", "before"]).expect(0);
    sandbox.write("memo.txt", "The Varde Bridge is 1,149 m long.");
    sandbox.run(&[QUESTION, "--docs", "memo.txt", "--id", "after"]).expect(0);
    sandbox.run(&["delete", "before"]).expect(0);
    assert!(!holds_the_marker(&sandbox));
    sandbox.write("home/index.db", "");
    sandbox.run(&["delete", "after"]).expect(0);
}

#[test]
fn a_folders_index_stays_until_it_is_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/memo.txt", MEMO);
    sandbox.run(&[QUESTION, "--docs", "docs", "--id", "m"]).expect(0);
    sandbox.run(&["delete", "m"]).expect(0).says("corrobora forget");
    assert!(holds_the_marker(&sandbox));
    std::fs::remove_dir_all(sandbox.path("docs")).unwrap();
    sandbox.run(&["forget", "docs"]).expect(0).says("Files: 1");
    assert!(!holds_the_marker(&sandbox));
    sandbox.run(&["forget", "docs"]).expect(2).says("is in the index");
}

#[test]
fn an_upload_and_every_saved_copy_go_when_the_web_app_deletes() {
    let sandbox = Sandbox::new();
    let api = Api::start(&sandbox, &[]);
    let mission = api.submit(
        json!({"question": "Whom shall we buy in May?", "files": [{"name": "memo.txt", "text": MEMO}]}),
    );
    api.wait(&mission, "completed");
    api.json(&format!("POST {mission}/retry"), json!({}));
    api.wait(&mission, "completed");
    assert_eq!(std::fs::read_dir(sandbox.path("home/research")).unwrap().count(), 2);
    assert_eq!(api.send(&format!("DELETE {mission}?saved_copies=true"), "", "").0, 204);
    assert!(!holds_the_marker(&sandbox));
}

#[test]
fn a_saved_copy_stays_unless_asked_and_another_missions_is_never_taken() {
    let sandbox = Sandbox::new();
    sandbox.write("memo.txt", MEMO);
    let copy = sandbox.path("home/research/how-long-is-the-varde-bridge.md");
    let ask = |id| sandbox.run(&[QUESTION, "--docs", "memo.txt", "--id", id]).expect(0);
    ask("kept");
    sandbox.run(&["delete", "kept"]).expect(0).says("--saved-copies");
    std::fs::remove_file(&copy).unwrap();
    ask("first");
    sandbox.run(&["retry", "first"]).expect(0);
    std::fs::remove_file(&copy).unwrap();
    ask("second");
    sandbox.run(&["delete", "first", "--saved-copies"]).expect(0);
    assert!(copy.exists());
    sandbox.run(&["delete", "second", "--saved-copies"]).expect(0);
    assert_eq!(std::fs::read_dir(sandbox.path("home/research")).unwrap().count(), 0);
}

#[test]
fn a_mission_whose_records_cannot_be_read_can_be_deleted() {
    for damage in [
        "UPDATE tasks SET task = '{'",
        "UPDATE steps SET spec = '7'; UPDATE missions SET state = 'running'",
        "UPDATE missions SET state = 'lost'",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("memo.txt", MEMO);
        sandbox.run(&[QUESTION, "--docs", "memo.txt", "--id", "m"]).expect(0);
        sandbox.database().execute_batch(damage).unwrap();
        sandbox.run(&["delete", "m"]).expect(0);
        assert!(sandbox.count("missions") == 0 && !holds_the_marker(&sandbox), "{damage}");
    }
}

#[test]
fn imported_prices_go_with_their_mission() {
    let sandbox = Sandbox::new();
    let import = |id: &str, rows: &str| {
        sandbox.write("p.csv", format!("hotel,date,price,provider\n{rows}"));
        sandbox.json(&["prices", "p.csv", "--id", id])["data"]["hotels"][0]["history"]["max"].clone()
    };
    let days = "Alma,2026-01-01,100 EUR,\nAlma,2026-01-02,110 EUR,\nAlma,2026-01-03,120 EUR,\nAlma,2026-01-09,90 EUR,";
    assert_eq!(import("sound", days), "120");
    assert_eq!(import("slip", "Alma,2026-01-03,9000 EUR,\nAlma,2026-01-04,95 EUR,Zorblax"), "9000");
    sandbox.run(&["delete", "slip", "--saved-copies"]).expect(0);
    assert!(!holds_the_marker(&sandbox));
    assert_eq!(import("next", "Alma,2026-01-10,80 EUR,"), "120");
    // A later mission about another hotel has looked through these too.
    import("inn", "Zorblax Inn,2026-01-01,50 EUR,");
    import("other", "Nordic,2026-01-01,60 EUR,");
    sandbox.run(&["delete", "inn", "--saved-copies"]).expect(0);
    assert!(!holds_the_marker(&sandbox));
}

#[test]
fn prices_from_the_web_stay_until_their_hotel_is_forgotten() {
    let town = Town::start();
    let sandbox = town.sandbox();
    sandbox.json(&[&["hotels", "Varde", "--id", "h", "--only", "prices"], &STAY[..]].concat());
    sandbox.run(&["delete", "h", "--saved-copies"]).expect(0);
    // Such a row was imported by release 0.1.0, and belongs to no mission.
    let older = "INSERT INTO prices SELECT '', json_set(seen, '$.party', NULL, '$.place', '') FROM prices";
    sandbox.database().execute_batch(older).unwrap();
    assert!(sandbox.home_holds("Alma Palace"));
    sandbox.run(&["forget", "--hotel", "alma palace varde"]).expect(0);
    assert!(!sandbox.home_holds("Alma Palace") && sandbox.count("prices") > 0);
    sandbox.run(&["forget", "--hotel", "Alma Palace"]).expect(2).says("no price of");
}

#[test]
fn prune_frees_what_is_expired_or_unused_and_a_dry_run_only_tells() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.write("docs/memo.txt", MEMO);
    sandbox.write("kept/a.txt", "The Varde Bridge is 1,149 m long.");
    sandbox.json(&web.ask(&["--id", "web"]));
    sandbox.json(&[QUESTION, "--docs", "docs", "--id", "old"]);
    sandbox.json(&[QUESTION, "--docs", "kept", "--id", "new"]);
    let users_own =
        ["missions/apollo/report.md", "uploads/photos/a.jpg", "snapshots/a.jpg", ".snapshots/notes/a.txt"];
    for name in users_own {
        sandbox.write(&format!("home/{name}"), "mine");
    }
    sandbox.write("home/missions/new/sources/as-an-earlier-release-wrote-it.txt", "x".repeat(300_000));
    let long_ago = "UPDATE missions SET updated_at = '2020-01-01 00:00:00+00:00' WHERE id = 'old';
        UPDATE cache SET stored_at = '2020-01-01 00:00:00+00:00' WHERE sources = '[]'";
    sandbox.database().execute_batch(long_ago).unwrap();
    let (expired, cached) = (sandbox.count("cache WHERE sources = '[]'"), sandbox.count("cache"));
    sandbox.run(&["prune", "--older-than", "90"]).expect(2).says("unit");
    assert_eq!(sandbox.json(&["prune", "--dry-run"])["missions"], json!([]));

    let told = sandbox.json(&["prune", "--older-than", "90d", "--dry-run"]);
    assert_eq!((sandbox.count("missions"), sandbox.count("cache")), (3, cached));
    let done = sandbox.json(&["prune", "--older-than", "90d"]);
    let counts = json!({"missions": ["old"], "cached_replies": expired, "snapshots": 1, "index_entries": 1, "leftovers": 1});
    for (name, count) in counts.as_object().unwrap() {
        assert_eq!((&told[name], &done[name]), (count, count), "{name}");
    }
    assert!(expired > 0 && sandbox.count("cache") == cached - expired && !holds_the_marker(&sandbox));
    assert!(users_own.iter().all(|name| sandbox.path(&format!("home/{name}")).exists()));
    sandbox.run(&["verify", "web"]).expect(0);
    sandbox.run(&[QUESTION, "--docs", "kept"]).expect(0).says("0 new or changed");
}

#[test]
fn a_source_is_stored_once_however_many_missions_read_it() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::new();
    let mut text = String::from("The Varde Bridge is 1,149 m long.\n\n");
    for number in 0..12_000 {
        text += &format!(
            "Ferry {number} left the northern quay with {} cars aboard, and came back by dusk.\n\n",
            number % 97
        );
    }
    sandbox.write("docs/large.txt", &text);
    sandbox.write("docs/small.txt", "The Varde Bridge opened in 1987.");
    let size = || sandbox.json(&["doctor"])["home_bytes"].as_u64().unwrap();
    let empty = size();
    let reports = ["a", "b", "c"].map(|id| sandbox.json(&[QUESTION, "--docs", "docs", "--id", id]));
    assert!(size() - empty < 2 * text.len() as u64, "{}", size() - empty);

    let id_of = |name: &str| {
        let source = items(&reports[0]["sources"])
            .iter()
            .find(|source| source["uri"].as_str().unwrap().ends_with(name));
        source.unwrap()["id"].as_str().unwrap()
    };
    let view = sandbox.path(&format!("home/missions/c/sources/{}.txt", id_of("small.txt")));
    assert_eq!(view.metadata().unwrap().nlink(), 4);
    assert!(
        sandbox.run(&["export", "c", "--source", id_of("large.txt")]).expect(0).out.trim_end()
            == text.trim_end()
    );
}
