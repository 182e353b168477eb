//! With the real English models, which `scripts/test` fetches.

#![cfg(feature = "neural")]

use crate::support::{Sandbox, all, items, repository};

fn with_models() -> Sandbox {
    let models = repository().join("target/tools/models");
    assert!(models.exists(), "run scripts/test, which fetches the models");
    let sandbox =
        Sandbox::new().with("CORROBORA_NO_MODELS", "0").with("CORROBORA_MODELS", models.to_str().unwrap());
    sandbox.write(
        "docs/a.md",
        "# Employment\n\nEither party may end this agreement by giving six weeks' notice in writing.\n",
    );
    sandbox.write("docs/b.md", "# House rules\n\nPets are forbidden in the building.\n");
    sandbox.write("docs/c.md", "# Stairs\n\nTenants keep the stairs clean.\n");
    sandbox
}

#[test]
fn a_paraphrase_is_found_and_an_unrelated_question_gets_nothing() {
    let sandbox = with_models();
    sandbox.write(
        "questions.txt",
        "What is our notice period?\nWhat about dogs and cats?\nWho painted the Sistine Chapel?\n",
    );
    let reports = sandbox.run(&["--batch", "questions.txt", "--docs", "docs", "--format", "json"]).lines();
    let first_shown = |report: &serde_json::Value| {
        assert!(report["method"].to_string().contains("then local models"), "{report}");
        items(&report["summary"])
            .iter()
            .chain(items(&report["closest"]))
            .next()
            .map(|claim| claim["text"].to_string())
    };
    assert!(first_shown(&reports[0]).unwrap().contains("six weeks"), "{}", reports[0]);
    assert!(first_shown(&reports[1]).unwrap().contains("Pets are forbidden"), "{}", reports[1]);
    assert_eq!(first_shown(&reports[2]), None, "{}", all(&reports[2]["closest"], "text"));
}

#[test]
fn indexing_embeds_each_passage_once_and_forgetting_removes_the_vectors() {
    let sandbox = with_models();
    let indexed = sandbox.json(&["index", "docs"]);
    assert_eq!([&indexed["changed"], &indexed["passages"], &indexed["embedded"]], [3, 3, 3]);
    sandbox.run(&["prune"]).expect(0);
    sandbox.write("docs/d.md", "The cellar floods in spring.\n");
    let indexed = sandbox.json(&["index", "docs"]);
    assert_eq!([&indexed["changed"], &indexed["passages"], &indexed["embedded"]], [1, 4, 4]);
    sandbox.run(&["forget", "docs"]).expect(0);
    let index = rusqlite::Connection::open(sandbox.path("home/index.db")).unwrap();
    let left = "SELECT (SELECT count(*) FROM vectors) + (SELECT count(*) FROM kept)";
    assert_eq!(index.query_row(left, [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}

#[test]
fn yes_or_no_is_given_only_where_a_sentence_settles_it() {
    let sandbox = with_models();
    sandbox.write(
        "ferry.md",
        "# Ferry\n\nA day ticket cannot be refunded.\n\nBicycles are allowed on the ferry.\n\nThe ferry has a small cafe.\n",
    );
    let verdict = |question| {
        sandbox.run(&[question, "--docs", "ferry.md", "--format", "json"]).json()["answer"]["text"].clone()
    };
    assert_eq!(verdict("Can a day ticket be refunded?"), "No");
    assert_eq!(verdict("Are bicycles allowed on the ferry?"), "Yes");
    assert!(verdict("Is the cafe on the ferry open at night?").is_null());
}

#[test]
fn the_verifier_passes_paraphrases_and_translations_and_stops_slips() {
    let source = "Skarn Tarn has a maximum depth of 31 metres. Cold winters are associated with fewer trout. \
        The warden may close the tarn in spring.";
    let cases = [
        ("At its deepest, Skarn Tarn reaches 31 m.", "supported"),
        ("Skarn Tarn tiene una profundidad máxima de 31 metros.", "supported"),
        ("Skarn Tarn is 90 m deep at most.", "contradicted"),
        ("Cold winters cause a fall in trout.", "unconfirmed"),
        ("The warden closes the tarn in spring.", "unconfirmed"),
    ];
    let sandbox = with_models();
    let line = |(claim, _): (&str, &str)| serde_json::json!({"claim": claim, "source": source}).to_string();
    sandbox.write("pairs.jsonl", cases.map(line).join("\n"));
    let verdicts = sandbox.run(&["verify", "--pairs", "pairs.jsonl", "--format", "json"]).expect(3).lines();
    assert_eq!(verdicts.len(), cases.len());
    for ((claim, verdict), got) in cases.iter().zip(verdicts) {
        assert_eq!(got["verdict"], *verdict, "{claim}: {got}");
        assert!(got["reason"].is_string() && got["passage"].is_string(), "{got}");
    }
}

#[test]
fn a_want_that_no_rule_knows_is_matched_by_its_meaning() {
    use crate::support::{Reply, town::Town};
    let town = Town::with(|request| {
        let hotels = [("Ash", "Pet-friendly"), ("Elm", "Kid-friendly")]
            .map(|(name, amenity)| serde_json::json!({"name": name, "amenities": [amenity]}));
        let listed = Reply::json(serde_json::json!({"properties": hotels}));
        match request.path() {
            "/search.json" => Some(listed),
            "/api" => None,
            _ => Some(Reply::status(404)),
        }
    });
    let models = repository().join("target/tools/models");
    let sandbox =
        town.sandbox().with("CORROBORA_NO_MODELS", "0").with("CORROBORA_MODELS", models.to_str().unwrap());
    let report = crate::hotel_choices::compared(sandbox, &["--want", "animals allowed"]);
    let hotels =
        items(&report["data"]["hotels"]).iter().filter(|hotel| hotel["breakdown"]["amenities"] == 1.);
    assert_eq!(hotels.map(|hotel| hotel["id"].as_str().unwrap()).collect::<Vec<_>>(), ["ash"]);
}
