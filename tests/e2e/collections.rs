//! Collections from the command line and the API, the files behind sources, and reports as PDF.

use serde_json::json;

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";

fn with_collection() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("papers/survey.pdf", pdf(&["A survey of the county.", FACT]));
    sandbox.write("papers/old/tolls.txt", "Tolls on the Varde Bridge were lifted in 1999.");
    sandbox.write("papers/empty.txt", "");
    sandbox.write("papers/.hidden", "The Varde Bridge is 7 m long.");
    sandbox.run(&["collections", "add", "Bridge papers", "papers"]).expect(0);
    sandbox
}

#[test]
fn a_collection_outlasts_its_folder_and_holds_pages_and_reports() {
    let (sandbox, web) = (with_collection().with("CORROBORA_ALLOW_PRIVATE", "1"), Web::start());
    std::fs::remove_dir_all(sandbox.path("papers")).unwrap();
    let shown = sandbox.json(&["collections", "show", "bridge-papers"]);
    assert_eq!(all(&shown["items"], "name"), "papers/empty.txt\npapers/old/tolls.txt\npapers/survey.pdf");
    assert_eq!(all(&shown["items"], "state"), "failed\nready\nready");
    sandbox.run(&[QUESTION, "--collection", "Bridge papers", "--id", "m"]).expect(0).says("1,149");

    sandbox.run(&["collections", "add", "Other", "m", &web.server.at("/history")]).expect(0);
    sandbox.run(&[QUESTION, "--collection", "other"]).expect(0).says("1,149");
    sandbox.run(&["Who opened the Varde Bridge?", "--collection", "other"]).expect(0).says("Queen Alma");
    assert_eq!(web.server.count("/search"), 0);
    sandbox.run(&["delete", "m"]).expect(0);
    sandbox.run(&["collections", "show", "other"]).expect(0).says("has been deleted");

    sandbox.run(&["collections", "remove", "Bridge papers", "papers/survey.pdf"]).expect(0);
    assert!(!sandbox.run(&[QUESTION, "--collection", "Bridge papers"]).out.contains("1,149"));
    sandbox.run(&["collections", "delete", "Bridge papers"]).expect(0);
    assert_eq!(sandbox.run(&["collections"]).expect(0).out.trim(), "Other  (2)");
    sandbox.run(&[QUESTION, "--collection", "Bridge papers"]).expect(2).says("no collection called");
}

#[test]
fn wrong_use_changes_nothing_and_a_newer_list_is_refused() {
    let sandbox = with_collection();
    sandbox.run(&["collections", "add", "..", "papers"]).expect(2).says("a letter or a digit");
    sandbox.run(&["collections", "add", "New", "papers", "nowhere"]).expect(2).says("is no file");
    sandbox
        .run(&["collections", "remove", "Bridge papers", "papers/empty.txt", "x"])
        .expect(2)
        .says("no item");
    assert_eq!(sandbox.run(&["collections"]).out.trim(), "Bridge papers  (3)");
    sandbox.write("home/collections/bridge-papers/collection.json", r#"{"format": 2}"#);
    sandbox.run(&["collections", "add", "Bridge papers", "papers"]).expect(1).says("newer corrobora");
}

#[test]
fn the_api_reaches_the_same_collection_and_gives_no_file_that_has_changed() {
    let sandbox = with_collection();
    let api = Api::start(&sandbox, &[]);
    let survey = api.get("/api/collections/bridge-papers")["items"][2]["id"].clone();
    let mission = api.submit(json!({"question": QUESTION, "collection": "Bridge papers", "items": [survey]}));
    api.wait(&mission, "completed");
    let report = api.get(&format!("{mission}/report"));
    let (quote, path) = (&report["summary"][0]["quotes"][0], report["sources"][0]["uri"].as_str().unwrap());
    assert_eq!(items(&report["sources"]).len(), 1);
    let source = format!("{mission}/sources/{}", quote["source"].as_str().unwrap());
    let page = api.get(&format!("{source}/page?start={}&end={}", quote["start"], quote["end"]));
    // The second line stands 706 points above the foot of a page of 792.
    let mark = items(&page["marks"]).last().unwrap();
    assert!(mark["top"].as_f64().unwrap() < 86.0 && mark["bottom"].as_f64().unwrap() > 86.0, "{mark}");
    assert!(api.send(&format!("GET {source}/original"), "", "").2.starts_with("%PDF"));
    std::fs::write(path, "Something private").unwrap();
    for route in ["original", "page"] {
        assert_eq!(api.send(&format!("GET {source}/{route}"), "", "").0, 404);
    }
    assert_eq!(api.get(&source)["has_original"], false);
}

#[test]
fn a_pdf_has_the_report_and_says_when_it_has_no_font() {
    let sandbox = Sandbox::new();
    let text_of = |note: &str| {
        sandbox.write("a.txt", format!("The Varde Bridge ({note}) is 1,149 m long."));
        let ran = sandbox.run(&[QUESTION, "--docs", "a.txt", "-o", "a.pdf", "--fresh"]);
        let text = Ran::from(sandbox.program("pdftotext").args(["a.pdf", "-"]).output().unwrap()).out;
        (ran, text)
    };
    let (ran, text) = text_of("Γέφυρα");
    assert!(
        ran.code == Some(0) && text.contains("(Γέφυρα) is 1,149 m long") && text.contains("Sources"),
        "{text}"
    );
    // Few machines have a font for these, which are of the script Nüshu.
    assert!(text_of("\u{1b170}").1.contains("U+1B170"));
    let script: String = ('\u{1b170}'..='\u{1b190}').collect();
    text_of(&script).0.expect(1).says("no font on this machine");
}

#[test]
fn files_and_collections_with_like_names_are_all_kept_and_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("a/2023/lease.txt", "The notice period is 30 days.");
    sandbox.write("b/2023/lease.txt", "The notice period is 60 days.");
    sandbox.write("b/2024/lease.txt", "The notice period is 90 days.");
    sandbox.run(&["collections", "add", "C++", "a/2023/lease.txt", "b/2023/lease.txt"]).expect(0);
    sandbox.run(&["collections", "add", "C#", "b"]).expect(0);
    let copies = |name| all(&sandbox.json(&["collections", "show", name])["items"], "target");
    assert_eq!(copies("C#"), "b - 2023 - lease.txt\nb - 2024 - lease.txt");
    sandbox.run(&["collections", "delete", "C#"]).expect(0);
    assert_eq!(copies("C++"), "lease.txt\nlease (2).txt");
}
