//! Questions about local files.

use crate::support::*;

const STORY: &str = "The Varde Bridge is 1,149 m long. Work on the crossing began in the winter of 1983. Tolls were lifted in 1999.";

#[test]
fn the_sample_library_answers_its_three_questions_with_quotes_that_verify() {
    let sandbox = Sandbox::new();
    let cases: [(&str, &[&str]); 3] = [
        (
            "Is coffee good or bad for heart health?",
            &["What benefits are reported?", "What harms are reported?"],
        ),
        (
            "What is the impact of quantum computing on cryptography by 2030?",
            &["What is predicted?", "What speaks against it?"],
        ),
        (
            "Why did the Roman Empire fall (economic, military, political)?",
            &["economic", "military", "What explanations"],
        ),
    ];
    for (question, headings) in cases {
        let report = sandbox.json(&[question, "--sample"]);
        let titles = all(&report["sections"], "title");
        assert!(headings.iter().all(|heading| titles.contains(heading)), "{titles}");
        let checked = sandbox.json(&["verify", report["id"].as_str().unwrap()]);
        assert_eq!(checked["checked"], checked["total"]);
        let sections = items(&report["sections"]).iter().map(|section| all(&section["claims"], "text"));
        let texts = sections.chain([all(&report["summary"], "text")]).collect::<Vec<_>>().join("\n");
        assert!(texts.lines().count() > 8);
        assert_eq!(
            texts.lines().collect::<std::collections::HashSet<_>>().len(),
            texts.lines().count(),
            "{texts}"
        );
    }
}

#[test]
fn a_quote_cites_its_path_and_line_and_its_offsets_are_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "notes/bridge.md",
        "# Register\n\nCafés line the quay.\nThe **Varde Bridge** is 1,149 m long.\n",
    );
    sandbox
        .run(&[QUESTION, "--docs", "notes", "--id", "m"])
        .expect(0)
        .says("“The Varde Bridge is 1,149 m long.” [1, line 4]")
        .says("notes/bridge.md");
    let quote = &sandbox.json(&["export", "m"])["summary"][0]["quotes"][0];
    let snapshot =
        sandbox.read(&format!("home/missions/m/sources/{}.txt", quote["source"].as_str().unwrap()));
    assert_eq!(
        quote["text"],
        snapshot[quote["start"].as_u64().unwrap() as usize..quote["end"].as_u64().unwrap() as usize]
    );
}

#[test]
fn asking_again_reads_only_what_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", STORY);
    sandbox.write("notes/b.txt", "The ferry to Norvik takes an hour.");
    let ask = || sandbox.run(&[QUESTION, "--docs", "notes"]);
    ask().says("2 documents, 2 new or changed");
    ask().says("2 documents, 0 new or changed");
    sandbox.write("notes/a.txt", "The Varde Bridge is 1,152 m long.");
    ask().says("2 documents, 1 new or changed").says("1,152 m");
    std::fs::remove_file(sandbox.path("notes/a.txt")).unwrap();
    ask().expect(3).says("hold no answer").says("mentions: varde, bridge");
}

#[test]
fn a_bad_file_costs_only_itself() {
    let sandbox = Sandbox::new().with("CORROBORA_PARSE_TIMEOUT", "4s");
    sandbox.write("notes/good.txt", STORY);
    sandbox.write("notes/hangs.txt", "CORROBORA-FAILPOINT hang");
    sandbox.write("notes/crashes.txt", "CORROBORA-FAILPOINT crash");
    sandbox.write("notes/torn.pdf", "%PDF-1.7\n1 0 obj <<");
    sandbox.write("notes/empty.md", "");
    let report = sandbox.json(&[QUESTION, "--docs", "notes"]);
    assert!(report["status"] == "partial" && all(&report["summary"], "text").contains("1,149 m"));
    for (file, words) in [
        ("hangs.txt", "timed out"),
        ("crashes.txt", "crashed"),
        ("torn.pdf", "damaged"),
        ("empty.md", "empty"),
    ] {
        let gap = gap(&report, file);
        assert!(gap["message"].as_str().unwrap().contains(words) && gap["remedy"].is_string(), "{gap}");
    }
}

#[test]
fn a_syndicated_copy_counts_once() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/wire.md", format!("---\ndate: 2020-01-01\n---\n{STORY}"));
    sandbox
        .write("notes/a-reprint.md", format!("---\ndate: 2021-01-01\n---\n{STORY}\n\nSubscribe for more."));
    let report = sandbox.json(&[QUESTION, "--docs", "notes", "--id", "m"]);
    let source = |name: &str| {
        items(&report["sources"]).iter().find(|s| s["uri"].as_str().unwrap().ends_with(name)).unwrap()
    };
    assert_eq!(source("a-reprint.md")["copy_of"], source("wire.md")["id"]);
    assert_eq!(all(&report["summary"][0]["quotes"], "source"), source("wire.md")["id"]);
    sandbox.run(&["export", "m"]).says("from “wire.md”").says("counted once");
    assert!(report["answer"]["note"].is_null());
}

#[test]
fn headings_follow_the_language_of_the_question() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "es/puente.txt",
        "¿Cuánto mide el puente de Varde? El puente de Varde mide 1.149 metros de largo.",
    );
    sandbox.write("zh/bridge.txt", "瓦尔德大桥于1987年通车。瓦尔德大桥的长度为1149米。渡轮已经停运。");
    sandbox
        .run(&["¿Cuánto mide el puente de Varde?", "--docs", "es"])
        .expect(0)
        .says("?\n\n**1.149 metros**, según “puente.txt”")
        .says("## Fuentes");
    sandbox
        .run(&["瓦尔德大桥的长度是多少？", "--docs", "zh"])
        .expect(0)
        .says("**1149米**")
        .says("“瓦尔德大桥的长度为1149米。")
        .says("## 来源");
}

#[test]
fn per_source_has_a_row_for_every_document() {
    let sandbox = Sandbox::new();
    for n in 0..20 {
        sandbox.write(
            &format!("papers/{n}.txt"),
            format!("Survey {n}\n\nOur team found the Varde Bridge to be 1,1{n:02} m long."),
        );
    }
    sandbox.write("papers/other.txt", "Ferries\n\nThe ferry to Norvik takes an hour.");
    let table = &sandbox.json(&[QUESTION, "--docs", "papers", "--per-source"])["sections"][0];
    let answers = items(&table["claims"]).iter().filter(|claim| claim["is_answer"] == true);
    assert_eq!((items(&table["blocks"][0]["rows"]).len(), answers.count()), (21, 20));
    assert_eq!(table["blocks"][0]["rows"][20][1]["text"], "Nothing on this question.");
}

#[test]
fn verify_finds_a_snapshot_that_was_altered() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", STORY);
    sandbox.run(&[QUESTION, "--docs", "notes", "--id", "m"]).expect(0);
    std::fs::remove_dir_all(sandbox.path("notes")).unwrap();
    sandbox.run(&["verify", "m"]).expect(0);
    sandbox.database().execute("UPDATE texts SET text = replace(text, '1999', '1998')", []).unwrap();
    sandbox.run(&["verify", "m"]).expect(3).says("its snapshot has changed");
}

#[test]
fn read_gives_a_text_or_an_error_for_each_input() {
    let sandbox = Sandbox::new();
    sandbox.write("misnamed.pdf", format!("<!doctype html><title>Register</title><p>{STORY}</p>"));
    let lines = sandbox
        .run(&["read", "misnamed.pdf", "missing.txt", "file:///etc/hostname", "--format", "json"])
        .expect(1)
        .lines();
    assert!(lines[0]["title"] == "Register" && lines[0]["text"].as_str().unwrap().trim() == STORY);
    assert!(lines[1]["error"].is_string() && lines[2]["error"].is_string() && lines.len() == 3);
}

#[test]
fn our_own_reports_are_not_evidence() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", STORY);
    for name in ["r.md", "r.html", "r.json"] {
        sandbox.run(&[QUESTION, "--docs", ".", "-o", name]).expect(0);
    }
    let report = sandbox.json(&[QUESTION, "--docs", "."]);
    assert_eq!((items(&report["sources"]).len(), &report["status"]), (1, &"success".into()));
}

#[test]
fn notes_need_no_full_stops_and_a_template_does_not_make_a_copy() {
    let sandbox = Sandbox::new();
    for (name, months) in [("a", "three"), ("b", "six")] {
        sandbox.write(
            &format!("deals/{name}.md"),
            format!("# Deal\n\n{STORY}\n\n- Notice period: {months} months\n"),
        );
    }
    let report = sandbox.json(&["What is the notice period?", "--docs", "deals"]);
    assert_eq!(all(&report["summary"], "text"), "Notice period: three months\nNotice period: six months");
    assert!(items(&report["sources"]).iter().all(|source| source["copy_of"].is_null()));
}

#[test]
fn a_second_hop_stops_at_its_share_of_text() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", "The bridge that crosses the Varde river was designed by Karin Holm.");
    for n in 0..20 {
        sandbox
            .write(&format!("docs/holm{n}.txt"), format!("Karin Holm kept {n} sheep. She came from Ribe."));
        sandbox
            .write(&format!("docs/river{n}.txt"), format!("The Varde river has {n} bends near the bridge."));
    }
    let read = |bytes: u32| {
        sandbox.write("s.toml", format!("[answering]\nhop_bytes = {bytes}"));
        let question = "Where was the engineer who designed the bridge that crosses the Varde river born?";
        let report =
            sandbox.run(&[question, "--docs", "docs", "--strategy", "s.toml", "--format", "json"]).json();
        all(&report["sources"], "uri").matches("holm").count()
    };
    assert!(read(100) < read(100_000));
}
