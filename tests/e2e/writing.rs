//! `ask --model`: what a model writes is checked, and what goes wrong with it is survived.

use serde_json::{Value, json};

use crate::support::*;

/// A fact as a source gives it, a faithful rewording, and its figure.
const FACTS: [(&str, &str, &str); 20] = [
    ("The Varde Bridge is 1,149 m long.", "The Varde Bridge has a length of 1,149 m.", "1,149"),
    ("The main span of the Varde Bridge measures 410 m.", "Its main span measures 410 m.", "410"),
    (
        "Queen Alma opened the Varde Bridge in 1987.",
        "The Varde Bridge was opened by Queen Alma in 1987.",
        "1987",
    ),
    ("Building the Varde Bridge cost 92 million euros.", "The bridge cost €92 million to build.", "92"),
    (
        "About 18,000 vehicles cross the Varde Bridge each day.",
        "Each day, roughly 18,000 vehicles cross the bridge.",
        "18,000",
    ),
    (
        "The towers of the Varde Bridge rise 136 m above the water.",
        "The bridge's towers stand 136 m above the water.",
        "136",
    ),
    ("Tolls on the Varde Bridge were lifted in 1999.", "In 1999 the tolls were lifted.", "1999"),
    (
        "The Varde Bridge closes when the wind exceeds 25 m/s.",
        "When the wind exceeds 25 m/s, the bridge is closed.",
        "25",
    ),
    ("Some 640 workers built the Varde Bridge.", "The Varde Bridge was built by about 640 workers.", "640"),
    (
        "The deck of the Varde Bridge weighs 21,500 tonnes.",
        "Its deck has a weight of 21,500 tonnes.",
        "21,500",
    ),
    ("Painting the Varde Bridge takes 14 months.", "It takes 14 months to paint the bridge.", "14"),
    (
        "Ships up to 52 m tall can pass under the Varde Bridge.",
        "The bridge lets ships up to 52 m tall pass under it.",
        "52",
    ),
    (
        "The cables of the Varde Bridge were replaced in 2016.",
        "The bridge's cables were renewed in 2016.",
        "2016",
    ),
    (
        "Lorries make up 12% of the traffic on the Varde Bridge.",
        "Lorries account for 12% of its traffic.",
        "12",
    ),
    (
        "The Varde Bridge shortened the journey to Norvik by 47 minutes.",
        "The journey to Norvik was shortened by 47 minutes.",
        "47",
    ),
    (
        "Inspectors found 31 cracks in the piers of the Varde Bridge.",
        "In the piers, inspectors found 31 cracks.",
        "31",
    ),
    ("The Varde Bridge is lit by 288 lamps.", "At night, 288 lamps light the bridge.", "288"),
    (
        "Upkeep of the Varde Bridge costs 3.4 million euros a year.",
        "Its upkeep costs €3.4 million each year.",
        "3.4",
    ),
    (
        "The foundations of the Varde Bridge reach 38 m below the seabed.",
        "The foundations go down 38 m below the seabed.",
        "38",
    ),
    (
        "The speed limit on the Varde Bridge is 70 km/h.",
        "A speed limit of 70 km/h applies on the bridge.",
        "70",
    ),
];

fn notes() -> Sandbox {
    let sandbox = Sandbox::new();
    FACTS.iter().enumerate().for_each(|(n, (fact, ..))| {
        sandbox.write(&format!("notes/{}.txt", char::from(b'a' + n as u8)), fact)
    });
    sandbox.write("all.toml", "[effort]\nstandard.files = 20\n[research]\nstandard.passages = 20");
    sandbox
}

fn ask(sandbox: &Sandbox, model: &Server, more: &[&str]) -> Value {
    sandbox.json(&[&[QUESTION, "--docs", "notes", "--model-url", &model.url], more].concat())
}

/// Plans one part, and rewords the length.
fn faithful(asked: &Asked) -> Value {
    let mut reply = asked.idle();
    reply["parts"] = json!([{"question": QUESTION, "searches": ["Varde Bridge span"]}]);
    reply["markdown"] = json!(sentence(FACTS[0].1, asked.id_of("1,149")));
    reply
}

fn claims(report: &Value) -> Vec<&Value> {
    items(&report["summary"])
        .iter()
        .chain(items(&report["sections"]).iter().flat_map(|section| items(&section["claims"])))
        .collect()
}

#[test]
fn of_a_hundred_planted_faults_none_reaches_the_report() {
    let model = writer(|asked| {
        let paragraphs = FACTS.iter().enumerate().map(|(n, (fact, reworded, figure))| {
            let (id, other) = (asked.id_of(fact), asked.id_of(FACTS[(n + 7) % 20].0));
            let link = [
                "See https://made-up.example/a.",
                "(varde-facts.example/b)",
                "[source](https://x.example)",
                "[7]",
            ][n % 4];
            let changed = format!(
                "{}{}",
                if figure.len() == 4 { "17" } else { "9" },
                &figure[if figure.len() == 4 { 2 } else { 0 }..]
            );
            [
                sentence(reworded, id),
                sentence(&format!("Indeed, {reworded}"), "E99"),
                sentence(&format!("{} {link}", reworded.trim_end_matches('.')), id),
                sentence(&fact.replace(figure, &changed), id),
                sentence(
                    &format!(
                        "{} and is called {}.",
                        fact.trim_end_matches('.'),
                        ["“a marvel of the age”", "'the pride of the north'"][n % 2]
                    ),
                    id,
                ),
                sentence(&format!("One source says: \"{fact}\""), other),
            ]
            .join("\n\n")
        });
        paragraphs.collect::<Vec<_>>().join("\n\n")
    });
    let sandbox = notes();
    let report = sandbox.json(&[
        "Tell me about the Varde Bridge",
        "--docs",
        "notes",
        "--depth",
        "deep",
        "--model-url",
        &model.url,
    ]);
    let kept = |claim: &&Value| FACTS.iter().any(|(_, reworded, _)| claim["text"] == *reworded);
    let (faithful, faulty): (Vec<_>, Vec<_>) = claims(&report).into_iter().partition(kept);
    assert_eq!(faulty, [&Value::Null; 0]);
    assert!(items(&report["sections"][0]["claims"]).len() >= 18, "{faithful:#?}");
    assert!(report["data"]["writing"]["removed"].as_u64().unwrap() >= 100);
}

#[test]
fn a_fault_gets_one_repair_and_the_rest_is_marked() {
    let model = model(|asked| {
        let id = asked.id_of("1,149");
        let mut reply = faithful(asked);
        reply["repairs"] = json!([
            {"number": 1, "text": sentence("Varde Bridge is 1,149 m long.", id)},
            {"number": 2, "text": "It will last 500 years. [opinion]"},
            {"number": 4, "text": sentence("Queen Alma opened the Varde Bridge.", asked.id_of("Alma"))},
        ]);
        reply["markdown"] = json!(format!(
            "The Varde Bridge is 1,194 m long [{id}]. It will last 400 years [opinion]. \
             The Varde Bridge is loved by painters and poets [{id}]. A queen cut its ribbon [{}]. \
             That seems long enough [opinion].\n\n| | Length |\n|-|-|\n| Main span | 410 m [{span}] |\n| See x.example | 410 m [{span}] |",
            asked.id_of("Alma"),
            span = asked.id_of("410"),
        ));
        says(reply)
    });
    let sandbox = notes();
    let report = ask(&sandbox, &model, &["--id", "m", "--strategy", "all.toml"]);
    assert_eq!(
        all(&report["summary"], "verdict"),
        "supported\nunconfirmed\nsupported\nopinion",
        "{report:#}"
    );
    assert_eq!(
        (&report["data"]["writing"]["repaired"], &report["data"]["writing"]["removed"]),
        (&json!(2), &json!(1))
    );
    let text = sandbox
        .run(&["export", "m"])
        .says("poets. [")
        .says("**(opinion)**")
        .says("| Main span | 410 m [")
        .says("1 removed")
        .out;
    assert!(!text.contains("x.example") && !text.contains("years"), "{text}");
    sandbox.run(&["verify", "m"]).expect(3).says("unconfirmed");
}

#[test]
fn an_opinion_that_its_evidence_denies_is_contradicted_and_a_second_judge_settles_the_rest() {
    let model = model(|asked| {
        if asked.wants("opinions") {
            let opinion = json!({"number": 1, "words": [FACTS[0].0], "reason": "the same length", "verdict": "supported"});
            return says(json!({"opinions": [opinion]}));
        } else if !asked.wants("markdown") {
            return says(faithful(asked));
        }
        let id = asked.id_of("1,149");
        says(
            json!({"markdown": sentence(FACTS[0].1, id) + &format!("The Varde Bridge is not 1,149 m long. [{id}][opinion]")}),
        )
    });
    let sandbox = notes();
    sandbox.write("judged.toml", "[judging]\njudge_own_writing = true\n");
    let summary = &ask(&sandbox, &model, &["--strategy", "judged.toml"])["summary"];
    assert!(all(summary, "verdict").starts_with("supported\ncontradicted"), "{summary}");
    assert_eq!(summary[0]["judge"], "language_model");
}

#[test]
fn thoughts_fences_cuts_and_overflows_are_got_over() {
    let calls = std::sync::atomic::AtomicUsize::new(0);
    let model = model(move |asked| match calls.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
        0 => says("I cannot write JSON."),
        1 => Reply::json(json!({"choices": [{"message": {"content": "{\"sub"}, "finish_reason": "length"}]})),
        3 => Reply::text(400, r#"{"error": {"code": "context_length_exceeded"}}"#),
        _ => says(format!("{{\"markdown\": \"\"}} is a draft.</think>\n```json\n{}\n```", faithful(asked))),
    });
    let report = ask(&notes(), &model, &[]);
    assert!(all(&report["summary"], "text").contains(FACTS[0].1));
    assert_eq!(
        (&report["data"]["topics"][0]["query"], &report["status"]),
        (&json!("Varde Bridge span"), &json!("success"))
    );
}

#[test]
fn a_model_that_fails_leaves_the_rules_and_no_other_model() {
    type Script = fn() -> Reply;
    let failures: [(Script, &str); 4] = [
        (|| says("Nonsense."), "not in the form"),
        (|| Reply::json(json!({"choices": [{"message": {"refusal": "No."}}]})), "declined"),
        (|| Reply::json(json!({"error": {"code": 402, "message": "Pay."}})), "credit"),
        (|| Reply::text(401, "{\"error\": \"sk-very-secret-key is wrong\"}"), "OPENAI_API_KEY"),
    ];
    for (reply, words) in failures {
        let (model, other) = (model(move |_| reply()), model(|asked| says(faithful(asked))));
        let sandbox =
            notes().with("OPENAI_API_KEY", "sk-very-secret-key").with("CORROBORA_OPENAI_URL", &model.url);
        let sandbox =
            sandbox.with("OPENROUTER_API_KEY", "another-key").with("CORROBORA_OPENROUTER_URL", &other.url);
        let ran = sandbox
            .run(&[QUESTION, "--docs", "notes", "--model", "openai:x", "--events", "--format", "json"])
            .expect(0)
            .says(words);
        assert_eq!(
            (&ran.json()["status"], &ran.json()["summary"][0]["verdict"]),
            (&json!("partial"), &json!("quoted"))
        );
        assert!(
            other.requests().is_empty() && model.requests()[0].head.contains("bearer sk-very-secret-key")
        );
        assert!(!sandbox.home_holds("very-secret") && !(ran.out + &ran.err).contains("very-secret"));
    }
}

#[test]
fn the_model_is_chosen_in_order_and_only_by_the_user() {
    let model = model(|asked| says(faithful(asked)));
    let keyed =
        || notes().with("OPENROUTER_API_KEY", "some-long-key").with("CORROBORA_OPENROUTER_URL", &model.url);
    let run = |sandbox: Sandbox, args: &[&str]| {
        sandbox.run(&[args, &[QUESTION, "--docs", "notes"]].concat()).expect(0)
    };
    run(keyed(), &["ask"]);
    run(keyed().with("RESEARCH_MODEL", "a/b"), &["lead", "--model", "none"])
        .says("No language model")
        .says("1,149");
    assert!(model.requests().is_empty());
    run(keyed(), &["lead"]).says("Model: openrouter:openai/gpt-6-luna");
    let both = || keyed().with("OPENROUTER_MODEL", "c/d").with("RESEARCH_MODEL", "a/b");
    run(keyed().with("OPENROUTER_MODEL", "c/d"), &["lead"]).says("Model: openrouter:c/d");
    run(both(), &["ask"]).says("Model: openrouter:a/b");
    run(both(), &["ask", "--model", "openrouter:e/f"]).says("Model: openrouter:e/f");
    notes().run(&[QUESTION, "--model", "olama:x"]).expect(2).says("did you mean `ollama:`");
}

#[test]
fn tokens_and_money_count_against_the_caps() {
    let model = model(|asked| says(faithful(asked)));
    let spend = &ask(&notes(), &model, &["--model-price", "1000,2000"])["spend"];
    assert_eq!(spend["tokens"], 120 * model.requests().len());
    assert_eq!(spend["usd"], (140 * model.requests().len()) as f64 / 1000.);
    model.forget();
    let capped = ask(&notes(), &model, &["--max-tokens", "1700"]);
    assert!(all(&capped["gaps"], "message").contains("cap of 1700 tokens"), "{}", model.requests().len());
    assert!(capped["spend"]["tokens"].as_u64().unwrap() <= 1700 && !model.was_sent("markdown"));
    assert_eq!(capped["summary"][0]["verdict"], "quoted");
}

#[test]
fn perplexitys_citations_are_fetched_and_checked() {
    let web = Web::start();
    let results: Vec<_> = (1..)
        .zip(["/register", "/history", "/gone"])
        .map(|(id, path)| json!({"id": id, "url": web.server.at(path)}))
        .collect();
    let text = "Queen Alma opened the Varde Bridge in 1987.[1] The bridge is 2,300 m long.[1] Painters love it.[1] It has 9 lanes.[3] See made-up.example.";
    let output = json!([{"type": "search_results", "results": results}, {"type": "message", "content": [{"text": text}]}]);
    let perplexity = Server::start(move |_| Reply::json(json!({"status": "completed", "output": output})));
    let args = [QUESTION, "--docs", "notes", "--perplexity", "--allow-private"];
    let report = notes()
        .with("PERPLEXITY_API_KEY", "some-long-key")
        .with("CORROBORA_PERPLEXITY_URL", &perplexity.url)
        .json(&args);
    assert_eq!(report["data"]["synthesis"], json!({"held": 1, "marked": 1, "removed": 3}));
    assert!(claims(&report).iter().all(|claim| !claim["text"].as_str().unwrap().contains("2,300")));
    assert_eq!(gap(&notes().json(&args), "Perplexity")["remedy"], "Set PERPLEXITY_API_KEY.");
}
