//! Short answers, disagreements and checked claims by rules, and doing without the local models.
//! What the models themselves achieve is scored by `.ci/full`.

use serde_json::{Value, json};

use crate::support::*;

/// One file for each text, each with a sentence of its own so that none is a copy.
fn ask(question: &str, texts: &[&str], more: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    for (n, text) in texts.iter().enumerate() {
        sandbox.write(
            &format!("docs/{n}.txt"),
            format!("Note {n}\n\n{text}\n\nClerk {n} filed paper {n} in drawer {n} of the old cabinet."),
        );
    }
    sandbox.json(&[&[question, "--docs", "docs"], more].concat())
}

#[test]
fn figures_are_tallied_across_units_and_a_rival_is_shown() {
    let texts = [
        "The Varde Bridge is 1,149 m long.",
        "The Varde Bridge is 1.149 km long.",
        "The Varde Bridge is 1,420 m long.",
    ];
    let report = ask(QUESTION, &texts, &[]);
    assert_eq!(report["answer"]["note"], "2 independent sources agree.");
    assert_eq!(report["conflicts"][0]["kind"], "number");
    assert!(all(&report["conflicts"][0]["sides"], "note").ends_with("(2 sources)\n1,420 m (1 source)"));
    let leader = report["answer"]["text"].as_str().unwrap();
    assert!(["1,149 m", "1.149 km"].contains(&leader));
    let notice = format!("The sources disagree: 2 say {leader}, and one says 1,420 m.");
    assert!(all(&report["summary"], "text").contains(&notice));
}

#[test]
fn figures_of_other_things_are_no_dispute() {
    let report =
        ask(QUESTION, &["The Varde Bridge is 1,149 m long.", "The Norvik Bridge is 300 m long."], &[]);
    assert_eq!((&report["answer"]["text"], &report["conflicts"]), (&json!("1,149 m"), &json!([])));
}

#[test]
fn a_newer_date_in_the_text_beats_the_votes() {
    let texts = [
        "In 2019 Altera Foods had 40 stores.",
        "Altera Foods had 40 stores in 2019.",
        "In 2024 Altera Foods had 55 stores.",
    ];
    let report = ask("How many stores does Altera Foods have now?", &texts, &["--as-of", "2026-01-01"]);
    assert_eq!(report["answer"]["text"], "55 stores");
    assert!(report["answer"]["note"].as_str().unwrap().contains("Newest found: 2024"));
    assert_eq!(report["conflicts"][0]["kind"], "outdated");
}

#[test]
fn prices_that_vary_are_a_range() {
    let texts = [
        "A Varde ferry ticket costs $12.",
        "A Varde ferry ticket costs $9.",
        "A Varde ferry ticket costs $15.",
    ];
    let report = ask("How much does a Varde ferry ticket cost?", &texts, &[]);
    assert_eq!((&report["answer"]["text"], &report["conflicts"]), (&json!("From $9 to $15"), &json!([])));
}

#[test]
fn good_or_bad_gets_both_sides() {
    let texts = ["Moss tea lowers the risk of colds.", "Moss tea raises the risk of kidney stones."];
    let report = ask("Is moss tea good or bad?", &texts, &[]);
    assert_eq!(all(&report["conflicts"][0]["sides"], "text"), texts.join("\n"));
}

#[test]
fn pairs_are_judged_in_order_and_a_bad_line_costs_only_itself() {
    let sandbox = Sandbox::new();
    let pair = |b: &str| json!({"id": b, "a": "The trail is 10 miles long.", "b": b}).to_string();
    sandbox.write(
        "pairs",
        [pair("The trail is 16 km long."), "{}".to_owned(), pair("The trail is 30 km long.")].join("\r\n"),
    );
    let ran =
        sandbox.run(&["compare", "--pairs", "pairs", "--format", "json"]).expect(2).says("pairs, line 2");
    assert_eq!(all(&ran.lines().into(), "label"), "agree\n\nconflict");

    let claim = |claim: &str| {
        json!({"id": 1, "claim": claim, "source": "Altera Foods opened 2 plants in May."}).to_string()
    };
    sandbox.write(
        "claims",
        [claim("Altera Foods opened 2 plants in May."), claim("Altera Foods opened 7 plants.")].join("\n"),
    );
    let verdicts = sandbox.run(&["verify", "--pairs", "claims", "--format", "json"]).expect(3).lines();
    assert!(verdicts[0]["verdict"] == "quoted" && verdicts[1]["reason"].as_str().unwrap().contains('7'));
}

#[test]
fn a_second_hop_follows_the_name_in_the_first_passage() {
    let sandbox = Sandbox::new();
    sandbox
        .write("docs/bridge.txt", "Varde Bridge\n\nThe Varde Bridge was designed by the engineer Ilse Maro.");
    sandbox.write("docs/maro.txt", "Ilse Maro\n\nIlse Maro was born in Norvik in 1931.");
    for n in 0..30 {
        sandbox.write(
            &format!("docs/{n}.txt"),
            format!("Person {n}\n\nAn engineer who designed bridge number {n} was born long ago."),
        );
    }
    let report =
        sandbox.json(&["Where was the engineer who designed the Varde Bridge born?", "--docs", "docs"]);
    assert_eq!(report["summary"][1]["text"], "Ilse Maro was born in Norvik in 1931.");
}

#[test]
fn figures_of_different_scope_are_labelled_and_no_dispute() {
    let texts =
        ["The municipality of Norvik has 250,000 residents.", "The old town of Norvik has 50,000 residents."];
    let report = ask("How many residents does Norvik have?", &texts, &[]);
    let note = report["answer"]["note"].as_str().unwrap();
    assert!(note.contains("250,000 residents is for: municipality."), "{note}");
    assert!(note.contains("50,000 residents is for: old town."), "{note}");
    assert_eq!(report["conflicts"], json!([]));
}

#[test]
fn one_or_the_other_gets_both_sides() {
    let texts = ["The Varde crater is volcanic in origin.", "The Varde crater is meteoric, not volcanic."];
    let report = ask("Is the Varde crater volcanic or meteoric?", &texts, &[]);
    assert_eq!(all(&report["conflicts"][0]["sides"], "note"), "volcanic (1 source)\nmeteoric (1 source)");
    let agreed = ask(
        "Is the Varde crater volcanic or meteoric?",
        &[texts[1], "Geologists call the Varde crater meteoric."],
        &[],
    );
    assert_eq!(agreed["conflicts"], json!([]));
}

#[test]
fn rival_explanations_are_grouped_with_their_sources() {
    let texts = [
        "The Varde mill closed because of cheap imports.",
        "Imports from the south caused the Varde mill to close.",
        "The Varde mill closed due to a flood, its owner wrote.",
        "The Varde mill did not close because of taxes.",
    ];
    let report = ask("Why did the Varde mill close?", &texts, &[]);
    let table = &report["sections"][0];
    let mut rows: Vec<_> = items(&table["blocks"][0]["rows"])
        .iter()
        .map(|row| {
            let tally = &table["claims"][row[0]["claims"][0].as_u64().unwrap() as usize];
            (tally["text"].as_str().unwrap().contains("mports"), items(&tally["quotes"]).len())
        })
        .collect();
    rows.sort();
    assert_eq!(rows, [(false, 1), (true, 2)], "{table}");
}

#[test]
fn a_second_hop_searches_the_web_for_the_name() {
    let server = Server::start(|request| match request.path() {
        "/search" if request.target.contains("maro") => Web::results(request, &["/maro"]),
        "/search" => Web::results(request, &["/bridge"]),
        "/bridge" => page("Varde Bridge", "The Varde Bridge was designed by the engineer Ilse Maro."),
        "/maro" => page("Ilse Maro", "Ilse Maro was born in Norvik in 1931."),
        _ => Reply::status(404),
    });
    let question = "Where was the engineer who designed the Varde Bridge born?";
    let report = Sandbox::new().json(&[
        question,
        "--searx-instance",
        &server.url,
        "--search",
        "searxng",
        "--allow-private",
    ]);
    assert!(all(&report["summary"], "text").contains("born in Norvik"), "{report}");
}
