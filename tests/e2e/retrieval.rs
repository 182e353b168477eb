//! Finding the right passage, by rules.

use serde_json::{Value, json};

use crate::support::{Sandbox, all, items};

fn ask(sandbox: &Sandbox, question: &str) -> Value {
    sandbox.run(&[question, "--docs", "docs", "--format", "json"]).json()
}

/// So many that the index must choose among them.
fn with_other_files() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..20 {
        sandbox
            .write(&format!("docs/note-{number}.txt"), format!("Shelf {number} of the pantry holds jars.\n"));
    }
    sandbox
}

#[test]
fn steps_are_shown_whole_and_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/kettle.md", "# Kettle\n\n## Descaling\n\nTo descale the kettle:\n\n1. Unplug it.\n2. Pour in a cup of vinegar and wait an hour.\n3. Rinse twice.\n\n## Warranty\n\nThe warranty lasts two years.\n");
    let summary = all(&ask(&sandbox, "How do I descale the kettle?")["summary"], "text");
    let places = ["Unplug", "vinegar", "Rinse"].map(|word| summary.find(word).expect(&summary));
    assert!(places.is_sorted() && !summary.contains("warranty"), "{summary}");
}

#[test]
fn paragraphs_that_only_stand_next_to_the_steps_are_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "docs/notes.txt",
        "The safe code is 4471.\n\nTo descale the kettle, boil vinegar in it.\n\nMy salary is private.\n",
    );
    assert_eq!(
        all(&ask(&sandbox, "How do I descale the kettle?")["summary"], "text"),
        "To descale the kettle, boil vinegar in it."
    );
}

#[test]
fn a_file_whose_name_only_shares_a_word_does_not_shut_out_the_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/refund-log.md", "Two parcels came back in May.\n");
    sandbox.write("docs/faq.md", "Our refund policy allows thirty days.\n");
    assert!(all(&ask(&sandbox, "What is the refund policy?")["summary"], "text").contains("thirty days"));
}

#[test]
fn a_typo_is_repaired_and_the_report_says_so() {
    let sandbox = with_other_files();
    sandbox.write("docs/flat.txt", "The deposit is two months of rent.\n");
    let report = ask(&sandbox, "How much is the depsoit?");
    assert!(all(&report["summary"], "text").contains("two months"), "{report}");
    assert!(report["assumptions"].to_string().contains("“deposit” was searched for"));
}

#[test]
fn an_abbreviation_finds_a_file_that_has_only_its_expansion() {
    let sandbox = with_other_files();
    sandbox.write("docs/terms.txt", "This handbook speaks of paid time off (PTO).\n");
    sandbox.write("docs/rules.txt", "Paid time off lapses each March.\n");
    let report = sandbox.run(&["What about PTO?", "--docs", "docs", "--explain", "--format", "json"]).json();
    assert!(all(&report["data"]["ranking"], "opening").contains("lapses each March"), "{report}");
}

#[test]
fn a_question_that_names_a_file_is_answered_from_it() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/lease.txt", "A deposit of 900 euros is due on signing.\n");
    sandbox.write(
        "docs/boat-hire.txt",
        "The deposit is 50 euros, and how much is returned depends on the deposit form.\n",
    );
    let report = ask(&sandbox, "How much is the deposit in my lease?");
    assert!(
        all(&report["summary"], "text").contains("900") && !report.to_string().contains("50 euros"),
        "{report}"
    );
    assert!(report["assumptions"].to_string().contains("names lease.txt"));
}

#[test]
fn history_carries_the_subject() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", "To change the colour, edit the theme file.\n");
    sandbox.write("docs/b.txt", "To change the port, edit the network file.\n");
    for subject in ["colour", "port"] {
        let line =
            json!({"question": "How do I change it?", "history": [format!("Which {subject} does it use?")]});
        sandbox.write("batch.jsonl", line.to_string());
        let report = sandbox.json(&["--batch", "batch.jsonl", "--docs", "docs"]);
        assert!(report["summary"][0]["text"].as_str().unwrap().contains(subject), "{report}");
    }
}

#[test]
fn a_report_with_no_answer_shows_the_closest_passages_only_if_they_are_related() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/bridge.txt", "The Varde Bridge carries a railway across the sound.\n");
    let related = "Which architect designed the toll booths of the railway at Varde?";
    sandbox
        .run(&[related, "--docs", "docs"])
        .expect(3)
        .says("The closest passages")
        .says("carries a railway");
    let unrelated = ask(&sandbox, "Who painted the chapel?");
    assert!(unrelated["status"] == "no_evidence" && items(&unrelated["closest"]).is_empty());
}

#[test]
fn a_page_and_its_sphinx_source_count_once() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/guide/a.html", "<p>The ferry leaves at noon.</p>");
    sandbox.write("docs/_sources/guide/a.rst.txt", "The ferry leaves at *noon*.\n");
    sandbox.write("docs/_sources/guide/only.rst.txt", "The bus leaves at one.\n");
    assert_eq!(sandbox.json(&["index", "docs"])["files"], 2);
}

#[test]
fn a_file_that_an_older_reader_read_is_read_again() {
    let sandbox = with_other_files();
    let changed = || sandbox.json(&["index", "docs"])["changed"].clone();
    assert_eq!([changed(), changed()], [20, 0]);
    let index = rusqlite::Connection::open(sandbox.path("home/index.db")).unwrap();
    index.execute("UPDATE files SET reader = 1", []).unwrap();
    assert_eq!([changed(), changed()], [20, 0]);
}

#[test]
fn what_a_gitignore_names_is_passed_over_unless_it_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/.gitignore", "build/\n");
    sandbox.write("docs/port.txt", "The server listens on port 4410.\n");
    sandbox.write("docs/build/port.txt", "The server listens on port 9000.\n");
    let read = |docs: &str| {
        let report = sandbox
            .run(&["Which port does the server listen on?", "--docs", docs, "--format", "json"])
            .json();
        assert_eq!(items(&report["sources"]).len(), 1, "{report}");
        all(&report["summary"], "text")
    };
    assert!(read("docs").contains("4410"));
    assert!(read("docs/build").contains("9000"));
    assert!(read("docs/build/port.txt").contains("9000"));
    sandbox.write("docs/build/.gitignore", "*\n");
    assert!(read("docs/build").contains("9000"));
}

#[test]
fn steps_keep_their_numbers_and_their_code() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/pump.md", "# Pump\n\n## Resetting the pump\n\n1. Stop the service.\n2. Clear its state\n\n   ```\n   pumpctl reset --all\n   ```\n\n3. Start it again.\n");
    let page = sandbox.run(&["How do I reset the pump?", "--docs", "docs", "--format", "md"]).out;
    let lines = [
        "\n1. “Stop the service.”",
        "\n2. “Clear its state”",
        "\n   pumpctl reset --all",
        "\n3. “Start it again.”",
    ];
    assert!(lines.map(|line| page.find(line).expect(&page)).is_sorted(), "{page}");
}
