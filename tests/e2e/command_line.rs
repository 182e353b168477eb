//! Usage, settings, batches and the forms of output.

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";

fn with_notes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("notes/bridge.txt", format!("Bridge register\n\n{FACT} The Varde Bridge opened in 1987.\n"));
    sandbox
}

#[test]
fn wrong_usage_is_named_and_starts_nothing() {
    let sandbox = with_notes();
    let long = "why ".repeat(6_000);
    let cases: [(&[&str], &str); 10] = [
        (&["lsit"], "did you mean `list`"),
        (&["ask", "  ?"], "the question is empty"),
        (&[&long], "the limit is 20000"),
        (&[QUESTION, "--docs", "nowhere"], "--docs nowhere"),
        (&[QUESTION, "--url", "file:///etc/hostname"], "not an http or https address"),
        (&[QUESTION, "--search", "wikipeda"], "did you mean `wikipedia`"),
        (&[QUESTION, "--depth", "deeep"], "did you mean `deep`"),
        (&[QUESTION, "--since", "2026", "--until", "2020"], "swap them"),
        (&[QUESTION, "--docs", "notes", "-o", "nowhere/report.md"], "there is no folder"),
        (&["list", "--format", "html"], "forms of one report"),
    ];
    for (args, words) in cases {
        sandbox.run(args).expect(2).says(words);
    }
    assert_eq!(sandbox.run(&["list"]).expect(0).out, "");
}

#[test]
fn a_settings_file_is_read_as_it_was_saved_and_a_slip_is_an_error() {
    let sandbox = with_notes();
    sandbox.write("corrobora.toml", "\u{feff}Per-Source = true\r\n");
    sandbox.run(&[QUESTION, "--docs", "notes"]).expect(0).says("## What each source says");
    sandbox.write("corrobora.toml", "\n\ndepth = deep\n");
    sandbox.run(&[QUESTION, "--docs", "notes"]).expect(2).says("corrobora.toml: line 3");
}

#[test]
fn a_strategy_file_changes_the_outcome_and_is_recorded() {
    let sandbox = with_notes();
    sandbox.write("strict.toml", "version = 9\n[synthesis]\nleast_support = { en = 9 }\n");
    let ran = sandbox
        .run(&[QUESTION, "--docs", "notes", "--strategy", "strict.toml", "--format", "json"])
        .expect(3);
    assert_eq!(ran.json()["strategy_version"], 9);
}

#[test]
fn a_batch_gives_one_line_for_each_input_in_order() {
    let sandbox = with_notes();
    let lines = [
        r#"{"question": "When did the Varde Bridge open?", "docs": ["notes"]}"#,
        "",
        "{broken",
        r#"{"question": "Who painted Guernica?", "docs": "notes"}"#,
    ];
    sandbox.write("batch.jsonl", lines.join("\n"));
    let ran = sandbox
        .run(&["ask", "--batch", "batch.jsonl", "--format", "json"])
        .expect(2)
        .says("batch.jsonl, line 3");
    assert_eq!(all(&ran.lines().into(), "status"), "success\nfailed\nno_evidence");
}

#[test]
fn a_batch_reads_the_same_however_it_was_saved() {
    let sandbox = with_notes();
    let clean = "¿Cuánto mide el Varde Bridge?\nHow long, then, is the Varde Bridge?\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sheet = "\u{feff}Question\r\n¿Cuánto mide el Varde Bridge?\r\n\r\n\"How long, then, is the Varde Bridge?\"\r\n";
    let titled = "sep=;\nThis week;\n;\nid;question\n1;¿Cuánto mide el Varde Bridge?\n2;How long, then, is the Varde Bridge?\n";
    for saved in [utf16, encoding_rs::WINDOWS_1252.encode(clean).0.into_owned(), sheet.into(), titled.into()]
    {
        sandbox.write("questions.txt", saved);
        let reports = sandbox
            .run(&["--batch", "questions.txt", "--docs", "notes", "--format", "json"])
            .expect(0)
            .lines();
        assert_eq!(all(&reports.into(), "question"), clean.trim_end());
    }
}

#[test]
fn a_report_is_saved_under_its_title_and_never_over_another() {
    let sandbox = with_notes();
    let first = sandbox.run(&[QUESTION, "--docs", "notes"]).expect(0).out;
    sandbox.run(&[QUESTION, "--docs", "notes", "--id", "again", "-o", "report.html"]).expect(0);
    assert_eq!(sandbox.read("home/research/how-long-is-the-varde-bridge.md"), first);
    assert!(sandbox.read("home/research/how-long-is-the-varde-bridge-again.md").contains("again"));
    let html = sandbox.read("report.html");
    assert!(html.contains(&format!("Bridge register\n\n<mark>{FACT}")) && !html.contains("<script"));
}

#[test]
fn help_is_grouped_and_shows_a_flag_only_where_it_applies() {
    let sandbox = Sandbox::new();
    let help =
        sandbox.run(&["--help"]).says("Everyday:\n  ask").says("lead, chat").says("--no-local-models").out;
    assert!(!help.contains("dogfood"));
    assert!(!sandbox.run(&["list", "--help"]).out.contains("--redis"));
    sandbox.run(&["ask", "--help"]).says("--redis");
    sandbox.run(&["list", "--yes"]).expect(0);
    sandbox.run(&["Why did Rome fall?", "--sample", "--no-local-models", "--id", "a"]).expect(0);
    sandbox.run(&["Who was the last emperor?", "--follow-up", "a"]).says("Romulus");
    sandbox
        .run(&["hotels", "--place", "Varde", "--arrive", "2020-01-01", "--depart", "2020-01-02"])
        .says("in the past");
}
