//! Slips in what users write are named, and never change a result without a word.

use serde_json::json;

use crate::support::*;

#[test]
fn a_mistyped_variable_is_an_error_and_a_strangers_is_not() {
    for (name, meant) in [
        ("CORROBORA_OFLINE", "CORROBORA_OFFLINE"),
        ("CORROBORA_HOEM", "CORROBORA_HOME"),
        ("CORROBORA_WIKIPDIA_URL", "CORROBORA_WIKIPEDIA_URL"),
    ] {
        Sandbox::new()
            .with(name, "http://127.0.0.1")
            .run(&["list"])
            .expect(2)
            .says(&format!("did you mean `{meant}`"));
    }
    Sandbox::new().with("CORROBORA_PORT", "tcp://10.0.0.1:8722").run(&["list"]).expect(0);
}

#[test]
fn slips_are_refused_with_what_was_meant() {
    let batch = ["ask", "--sample", "--batch", "f"];
    let cases: [(&[&str], &str, &str); 14] = [
        (&batch, r#"{"question": "Why?", "doc": ["private"]}"#, "did you mean `docs`"),
        (&batch, r#"{"question": "Why?", "depth": "deep"}"#, "for the whole batch"),
        (&batch, "[\n{\"question\": \"Why?\"},\n]", "line 3: it is not valid JSON"),
        (&["compare", "--pairs", "f"], r#"{"a": "x", "b": "y", "qestion": "z"}"#, "did you mean `question`"),
        (&["compare", "--pairs", "f"], "a,b\nx,y", "one JSON object on each line"),
        (&["reviews", "f"], "hotel,ratng,text\nA,4,Nice", "did you mean `rating`"),
        (&["reviews", "f"], "hotel,rating,text\nA,4,Nice\nA,45,Good\nA,5,Fine", "line 3: 45 is above 10"),
        (&["reviews", "f"], "hotel,rating,text\nA,4,\"Nice\nB,5,Good\n", "line 2 opens a quotation mark"),
        (
            &["prices", "f", "--currency", "EUR"],
            "hotel,date,price,curency\nA,2026-01-05,9000,JPY",
            "did you mean `currency`",
        ),
        (
            &["reviews", "f"],
            "hotel,rating,text\nA,4,\"Nice\nB,5,\"Good\"\nC,3,Fine",
            "line 2 opens a quotation mark",
        ),
        (&["trip", "f"], "adults = 3", "[travellers]"),
        (&["list", "-o", "f.odt"], "", "not written"),
        (&["ask", "Why?", "--offline", "false"], "", "--offline=false"),
        (&["retry", "m", "--id", "n"], "", "keeps its id"),
    ];
    for (args, file, told) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("f", file);
        sandbox.run(args).expect(2).says(told);
    }
    for (file, told) in [
        ("cache = '0s'", "as in [cache]"),
        ("model_url = 'x'", "CORROBORA_MODEL_URL"),
        ("[agents.dinning]\ntime = '5s'", "`dining`"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("corrobora.toml", file);
        sandbox.run(&["list"]).expect(2).says(told);
    }
}

#[test]
fn columns_are_read_as_their_writer_meant_them() {
    let sandbox = Sandbox::new();
    sandbox.write("r.csv", "name,business,Rating (out of 10),text\nAda,Alma,4,Fine\nBo,Alma,5,Fine\n");
    let report = sandbox.json(&["reviews", "r.csv"]);
    assert_eq!(all(&report["data"]["venues"], "name"), "Alma");
    assert!(report["assumptions"].to_string().contains("“business” as the venue"));
    assert!(
        (report["data"]["venues"][0]["reviews"]["mean"].as_f64().unwrap() - 0.45).abs() < 1e-6,
        "{}",
        report["data"]
    );

    let days = "hotel,date,price\nRitz (all),2026-01-01,99.5\nRitz (all),2026-01-02,120.125\nRitz (all),2026-01-03,n/a\n\
        Ritz (all),2026-01-04,100\nRitz (all),2026-01-05,90\nTotal,,409.625\n";
    sandbox.write("p.csv", days);
    let highest = || {
        sandbox.json(&["prices", "p.csv", "--currency", "EUR"])["data"]["hotels"][0]["history"]["max"].clone()
    };
    assert_eq!(highest().as_str().unwrap().parse(), Ok(120.125));
    // A corrected file takes the place of what was imported before.
    sandbox.write("p.csv", days.replace("120.125", "130"));
    assert_eq!(highest(), json!("130"));
    sandbox.write("p.csv", days.replace("120.125", "115"));
    assert_eq!(highest(), json!("115"));

    sandbox.write("b.csv", "id,Question\n1,\"Why did Rome fall, in the west?\"\n");
    assert_eq!(
        sandbox.json(&["ask", "--sample", "--batch", "b.csv"])["question"],
        "Why did Rome fall, in the west?"
    );
    for list in ["question\n# a note\nHad Rome 1,000,000 people?", "Had Rome 1,000,000 people?"] {
        sandbox.write("b.txt", list);
        let asked = sandbox.run(&["ask", "--sample", "--batch", "b.txt", "--format", "json"]).json();
        assert_eq!(asked["question"], "Had Rome 1,000,000 people?");
    }
}

#[test]
fn a_script_gets_a_line_for_an_error_too() {
    let sandbox = Sandbox::new();
    let line = sandbox.run(&["status", "nope", "--format", "json"]).expect(2).json();
    assert!(line["status"] == "failed" && line["error"].as_str().unwrap().contains("nope"));
    sandbox.write("f", r#"{"id": 7, "a": "x"}"#);
    assert_eq!(sandbox.run(&["compare", "--pairs", "f", "--format", "json"]).expect(2).json()["id"], 7);
}

#[test]
fn a_comma_within_a_word_is_no_query_syntax() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", "In Q1,2023 the Varde Bridge carried 40,000 cars.");
    sandbox
        .run(&["How many cars did the bridge carry in Q1,2023?", "--docs", "docs"])
        .expect(0)
        .says("40,000");
}
