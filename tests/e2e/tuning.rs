//! `eval`, `gepa` and `dogfood`.

use serde_json::{Value, json};

use crate::support::*;

/// Thirty bridges, each in a document of its own, and a strategy that declines to answer about any.
fn bridges() -> Sandbox {
    let sandbox = Sandbox::new();
    let names = ["Al", "Bor", "Cal", "Dun", "Esk", "Fal"]
        .iter()
        .flat_map(|start| ["by", "ton", "vik", "ness", "holm"].map(|end| format!("{start}{end}")));
    let each = |(n, name): (usize, String)| {
        let document = json!({"id": n, "title": name, "text": format!("The {name} Bridge is {} m long. Gulls nest on it.", 3_101 + n)});
        (
            format!("{document}\n"),
            format!(
                "{}\n",
                json!({"id": name, "question": format!("How long is the {name} Bridge?"), "answers": [(3_101 + n).to_string()]})
            ),
        )
    };
    let (corpus, questions): (String, String) = names.enumerate().map(each).unzip();
    sandbox.write("set/corpus.jsonl", corpus);
    sandbox.write("set/questions.jsonl", questions);
    sandbox.write("weak.toml", "[synthesis]\nleast_support = { en = 9.0 }");
    sandbox
}

const GEPA: [&str; 9] =
    ["gepa", "--set", "set", "--strategy", "weak.toml", "--generations", "2", "--pool", "2"];

#[test]
fn the_built_in_suite_keeps_its_score_and_a_baseline_catches_a_regression() {
    let sandbox = bridges();
    let results = sandbox.json(&["--eval", "--eval-runs", "2"]);
    assert_eq!((&results["passed"], &results["total"]), (&json!(24), &json!(24)), "{results}");
    sandbox.write("base.json", results.to_string());
    sandbox.run(&["eval", "--baseline", "base.json"]).expect(0).says("Passed 12 of 12");
    sandbox
        .run(&["eval", "--baseline", "base.json", "--strategy", "weak.toml"])
        .expect(1)
        .says("Regression: coffee");
    assert!(!sandbox.path("home").exists());
}

#[test]
fn own_tasks_come_as_json_lines_or_a_spreadsheet_and_a_fault_names_its_line() {
    let sandbox = bridges();
    assert_eq!(sandbox.json(&["eval", "--set", "set"])["passed"], 30);
    sandbox.write("docs/a.txt", "The Varde Bridge is 1,149 m long.");
    sandbox.write("tasks.csv", format!("\u{feff}My tasks\r\nQuestion;Answer\r\n{QUESTION};1.1 km|1,149 m\r\n\r\nWho painted Guernica?;\r\nHow long is the bridge?;7 m\r\n"));
    sandbox
        .run(&["eval", "--set", "tasks.csv", "--docs", "docs"])
        .expect(0)
        .says("Passed 2 of 3")
        .says("“7 m” is not in the summary");
    for (line, cause) in [
        ("{\"question\": ", "line 3: it is not valid JSON"),
        ("{\"question\": \"Why?\"}", "line 3 has no `answers`"),
    ] {
        sandbox
            .write("set/questions.jsonl", format!("{{\"question\": \"How?\", \"answers\": []}}\n\n{line}"));
        sandbox.run(&["eval", "--set", "set"]).expect(2).says(cause);
    }
    for (text, cause) in [
        ("[ranking]\n\nphrase = = 1", "line 3"),
        ("[ranking]\n\nphrase = 'high'", "line 3"),
        ("[ranking]\nphrse = 1.0", "line 2"),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.run(&["gepa", "apply", "bad.toml"]).expect(2).says(cause);
    }
}

#[test]
fn a_model_grades_by_the_rubric_and_the_rules_stand_in_when_it_fails() {
    let check = |passed: bool| json!({"reason": "as I see it", "passed": passed});
    let strict = model(move |_| {
        says(
            json!({"summary": check(false), "findings": check(true), "citations": check(true), "contradictions_and_conclusion": check(true)}),
        )
    });
    let graded = |server: &Server| {
        Sandbox::new()
            .run(&["eval", "--model", "none", "--model-url", &server.url, "--grader", "judge"])
            .expect(0)
    };
    graded(&strict).says("Passed 9 of 12").says("summary: as I see it");
    graded(&model(|_| says("{}"))).says("Passed 12 of 12").says("the rules graded");
}

#[test]
fn gepa_gains_on_unseen_tasks_survives_a_crash_and_installs_only_when_told() {
    let sandbox = bridges();
    sandbox.run(&[&GEPA[..], &["--budget", "50"]].concat()).expect(2).says("too small");
    let whole = bridges().json(&GEPA);
    assert!(
        whole["test"]["is_real_gain"] == true && whole["lessons"][0].as_str().unwrap().contains("declined"),
        "{whole}"
    );
    assert!(whole["test"]["before"]["accuracy"].as_f64().unwrap() > 0., "no task was unanswerable");

    let crashing = Daemon(sandbox.spawn(&GEPA));
    wait_until(|| {
        sandbox.path("home/gepa").exists()
            && walkdir::WalkDir::new(sandbox.path("home/gepa"))
                .into_iter()
                .flatten()
                .any(|file| file.file_name() == "evaluations.jsonl" && file.metadata().unwrap().len() > 500)
    });
    drop(crashing);
    let resumed = sandbox.json(&GEPA);
    assert!(
        resumed["replayed"].as_u64().unwrap() > 0
            && resumed["changes"] == whole["changes"]
            && resumed["evaluations"] == whole["evaluations"]
    );

    let version = || sandbox.json(&["Why did Rome fall?", "--sample"])["strategy_version"].as_u64().unwrap();
    let built_in = version();
    sandbox.write("mild.toml", "[synthesis]\nsummary_claims = 5");
    let steps: [(&[&str], u64); 5] = [
        (&["apply", "mild.toml"], 1),
        (&["apply", resumed["strategy"].as_str().unwrap()], 2),
        (&["rollback"], 1),
        (&["rollback"], 0),
        (&["apply", "mild.toml"], 3),
    ];
    for (action, above) in steps {
        assert_eq!(sandbox.json(&[&["gepa"], action].concat())["version"], built_in + above);
    }
    assert_eq!(version(), built_in + 3);
    sandbox.run(&["gepa", "--set", "set", "--generations", "1"]).expect(0).says("no real gain");
}

#[test]
fn on_the_web_each_call_is_paid_once_and_a_proposal_that_leaks_an_answer_is_rejected() {
    let (sandbox, web) = (bridges(), Web::start());
    let cheat = model(|asked| {
        says(
            json!({"text": format!("{} 3101", asked.prompt.split("on each line:\n").nth(1).unwrap().split("\n\n").next().unwrap())}),
        )
    });
    let flags = [
        "gepa",
        "--set",
        "set",
        "--web",
        "--generations",
        "3",
        "--model",
        "none",
        "--model-url",
        &cheat.url,
        "--reflect",
        "cheat",
    ];
    let summary: Value = sandbox.json(&[&flags[..], &web.ask(&[])[1..]].concat());
    assert!(summary["rejected_proposals"]["it holds a task's answer"].as_u64().unwrap() > 0, "{summary}");
    assert!(
        web.server
            .requests()
            .iter()
            .filter(|request| request.path() != "/robots.txt")
            .all(|request| request.repeats == 0)
    );
}

#[test]
fn the_manual_answers_a_new_user_and_a_spoiled_one_is_found_out() {
    let sandbox = Sandbox::new();
    let review = sandbox.json(&["--dogfood"]);
    // The questions were written without the manual, which is not reworded to suit them. This catches a breakage.
    assert_eq!(review["asked"], 30);
    assert!(items(&review["unanswered"]).len() <= 16, "{review}");
    assert_eq!(review["contradictions"], json!([]));
    sandbox.write("manual/a.md", "A page may have at most 20 MB after decompression.");
    sandbox.write("manual/b.md", "A page may have at most 50 MB after decompression.");
    sandbox
        .run(&["dogfood", "--docs", "manual"])
        .says("Not answered: how do I install")
        .says("Contradictions found: 1");
}
