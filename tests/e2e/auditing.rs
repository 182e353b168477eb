//! `verify FILE` on reports from elsewhere.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

const LONG: &str = "The Varde Bridge is 1,149 m long.";
const WRONG: &str = "The Varde Bridge is 1,420 m long.";

fn site() -> (Server, Sandbox) {
    let server = Server::start(|request| match request.path() {
        "/register" => page("Register", &format!("{LONG} Tolls were lifted in 1999.")),
        "/paywall" => page("News", "A long bridge was opened. Subscribe to continue reading."),
        "/closed" => Reply::status(403),
        path if path.starts_with("/paper/") => {
            let doi = path.replace("/paper", "10.1000");
            let html = format!(r#"<meta name="citation_doi" content="{doi}"><article><p>{LONG} See {doi}."#);
            Reply::text(200, html).header("content-type", "text/html")
        }
        "/works/10.1000/bad" => Reply::json(json!({"message": {"updated-by": [{"type": "retraction"}]}})),
        "/works/10.1000/good" => Reply::json(json!({"message": {}})),
        "/wayback/available" if request.target.contains("moved") => Reply::json(
            json!({"archived_snapshots": {"closest": {"available": true, "status": "200", "timestamp": "20200101000000"}}}),
        ),
        "/wayback/available" => Reply::json(json!({"archived_snapshots": {}})),
        path if path.starts_with("/web/20200101000000id_/") => {
            page("Old", LONG).header("memento-datetime", "Wed, 01 Jan 2020 00:00:00 GMT")
        }
        _ => Reply::status(404),
    });
    let sandbox = Sandbox::new()
        .with("CORROBORA_WAYBACK_URL", &server.url)
        .with("CORROBORA_CROSSREF_URL", &server.url)
        .with("CORROBORA_ALLOW_PRIVATE", "1");
    (server, sandbox)
}

fn audit(sandbox: &Sandbox, file: &str, code: i32) -> Value {
    sandbox.run(&["verify", file, "--format", "json"]).expect(code).json()
}

fn docx(url: &str) -> Vec<u8> {
    const W: &str = r#"xmlns:w="urn:w" xmlns:r="urn:r""#;
    let sentence = |text: &str| {
        format!(r#"<w:p><w:r><w:t>{text}</w:t></w:r><w:r><w:footnoteReference w:id="2"/></w:r></w:p>"#)
    };
    let note = r#"<w:footnote w:id="2"><w:p><w:hyperlink r:id="a"><w:r><w:t>Register</w:t></w:r></w:hyperlink></w:p></w:footnote>"#;
    let entries = [
        (
            "word/document.xml",
            format!("<w:document {W}><w:body>{}{}</w:body></w:document>", sentence(LONG), sentence(WRONG)),
        ),
        ("word/footnotes.xml", format!("<w:footnotes {W}>{note}</w:footnotes>")),
        (
            "word/_rels/footnotes.xml.rels",
            format!(r#"<Relationships><Relationship Id="a" Target="{url}"/></Relationships>"#),
        ),
    ];
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_format_gives_the_same_verdicts_and_the_worst_comes_first() {
    let (server, sandbox) = site();
    let url = server.at("/register");
    sandbox
        .write("r.md", format!("# Bridges\r\n\r\n{LONG} {WRONG} [1]\r\n\r\n## Sources\r\n\r\n1. {url}\r\n"));
    sandbox.write(
        "r.html",
        format!("<p>{LONG} {WRONG}<sup><a href=#n1>1</a></sup><ol><li id=n1><a href={url}>Register</a></ol>"),
    );
    sandbox.write("r.docx", docx(&url));
    for file in ["r.md", "r.html", "r.docx"] {
        let result = audit(&sandbox, file, 3);
        assert_eq!(all(&result["claims"], "text"), [WRONG, LONG].join("\n"), "{file}");
        assert_eq!(all(&result["claims"], "verdict"), "contradicted\nquoted", "{file}");
    }
    let piped = sandbox
        .command(&["verify", "-"])
        .stdin(std::fs::File::open(sandbox.path("r.md")).unwrap())
        .output()
        .unwrap();
    Ran::from(piped).expect(3).says("Checked 2 of 2 claims: 1 hold").says("## Contradicted");
}

#[test]
fn what_cannot_be_read_is_unchecked_unless_there_is_a_copy() {
    let (server, sandbox) = site();
    let cite = |path: &str| format!("{LONG} [source]({})\n\n", server.at(path));
    sandbox.write(
        "r.md",
        ["/paywall", "/closed", "/dead", "/moved"].map(cite).concat() + "Nobody has ever jumped from it.",
    );
    let result = audit(&sandbox, "r.md", 0);
    assert_eq!((&result["checked"], &result["total"]), (&json!(1), &json!(5)));
    assert!(gap(&result, "/moved")["message"].as_str().unwrap().contains("/web/20200101000000id_/"));
    assert_eq!(gap(&result, "/dead")["cause"], "not_found");
    sandbox.write("saved/closed.txt", LONG);
    assert_eq!(sandbox.json(&["verify", "r.md", "--docs", "saved"])["checked"], 2);
}

#[test]
fn a_retracted_paper_is_pointed_out_even_if_it_says_what_is_claimed() {
    let (server, sandbox) = site();
    let cite = |path: &str| format!("{LONG} [source]({})\n\n", server.at(path));
    sandbox.write("r.md", ["/paper/good", "/paper/bad"].map(cite).concat());
    let result = sandbox.run(&["verify", "r.md", "--format", "json"]).json();
    assert_eq!(all(&result["gaps"], "message"), "this paper has been retracted");
    assert_eq!(gap(&result, "/paper/bad")["cause"], "invalid");
    assert_eq!(all(&result["claims"], "note").matches("its source has been retracted").count(), 1);
}

#[test]
fn a_paste_that_lost_its_links_gets_an_explanation() {
    let sandbox = Sandbox::new();
    sandbox.write("paste.txt", format!("{LONG}[1] {WRONG}[2]"));
    sandbox.run(&["verify", "paste.txt"]).expect(3).says("Checked 0 of 2").says("pasted as plain text");
}

#[test]
fn one_of_our_own_reports_points_to_its_snapshots() {
    let (server, sandbox) = site();
    sandbox
        .run(&["How long is the Varde Bridge?", "--url", &server.at("/register"), "--id", "own_1"])
        .expect(0);
    for file in ["r.md", "r.html", "r.docx", "r.json"] {
        sandbox.run(&["export", "own_1", "-o", file]).expect(0);
    }
    for file in ["r.md", "r.html", "r.docx"] {
        let result = sandbox.run(&["verify", file, "--format", "json"]).json();
        assert!(all(&result["gaps"], "remedy").contains("corrobora verify own_1"), "{file}");
        // Word's links are fields here.
        assert!(file != "r.docx" || result["checked"] != 0);
    }
    sandbox.run(&["verify", "r.json"]).expect(2).says("its bundle");
}

#[test]
fn a_page_that_is_missing_without_an_error_is_a_dead_link() {
    let server = Server::start(|request| match request.path() {
        "/" => page("Roads office", &format!("Welcome to the roads office. {LONG}")),
        "/news/bridge" => Reply::status(302).header("location", "/"),
        "/news/tolls" => {
            page("Page not found | Roads office", "Try the search box, or go back to the start.")
        }
        "/news/errors" => page("What the status 404 Not Found means for a web site", LONG),
        _ => Reply::status(404),
    });
    let sandbox =
        Sandbox::new().with("CORROBORA_ALLOW_PRIVATE", "1").with("CORROBORA_WAYBACK_URL", &server.url);
    let cite = |path: &str| format!("{LONG} [source]({})\n\n", server.at(path));
    sandbox.write("r.md", ["/news/bridge", "/news/tolls", "/news/errors"].map(cite).concat());
    let result = audit(&sandbox, "r.md", 0);
    assert_eq!((&result["checked"], &result["total"]), (&json!(1), &json!(3)));
    assert_eq!(gap(&result, "/news/bridge")["message"], "it redirects to a home page");
    assert_eq!(gap(&result, "/news/tolls")["cause"], "not_found");
}

#[test]
fn without_a_model_the_audit_says_that_meaning_was_not_checked_and_what_it_passed_over() {
    let (server, sandbox) = site();
    let url = server.at("/register");
    sandbox.write(
        "r.md",
        format!("# Tolls\n\nThe tolls ended in 1999 [1].\n\n```\ntoll = 0\n```\n\n[1] {url}\n"),
    );
    sandbox
        .run(&["verify", "r.md"])
        .expect(3)
        .says("1 unconfirmed, 0 contradicted. Unchecked is not passed. Meaning was not checked")
        .says("Decided by the rules")
        .says("“Tolls were lifted in 1999.”")
        .says("Not taken for claims: 1 heading, 1 code block, 1 reference.");
}

#[test]
fn a_language_model_can_take_a_pass_away_and_give_one_only_with_the_sources_words() {
    let (server, sandbox) = site();
    let opinions = [
        ("The tolls ended in 1999.", "supported", "tolls were lifted in 1999"),
        ("The tolls were unpopular.", "supported", "Everybody hated the tolls."),
        ("Crossing the bridge became cheaper, with no tolls, for Varde.", "supported", "is 1,149 m long"),
        ("Tolls were lifted.", "not_said", ""),
    ];
    let judge = model(move |request| {
        let cases = request.prompt.lines();
        let opinion = |case: &str| {
            let case: Value = serde_json::from_str(case).unwrap();
            let (_, verdict, words) = opinions.iter().find(|(claim, ..)| case["claim"] == *claim).unwrap();
            json!({"number": case["number"], "words": [words], "reason": "as I read it", "verdict": verdict})
        };
        says(json!({"opinions": cases.map(opinion).collect::<Vec<_>>()}))
    });
    let claims = opinions.iter().map(|(claim, ..)| *claim).chain([WRONG]);
    sandbox.write(
        "r.md",
        claims.map(|claim| format!("{claim} [source]({})\n\n", server.at("/register"))).collect::<String>(),
    );
    let result =
        sandbox.run(&["verify", "r.md", "--model-url", &judge.url, "--format", "json"]).expect(3).json();
    let decided = |text: &str| {
        let claim = items(&result["claims"]).iter().find(|claim| claim["text"] == text).unwrap();
        format!("{} by {}", claim["verdict"].as_str().unwrap(), claim["judge"].as_str().unwrap())
    };
    let expected = [
        "supported by language_model",
        "unconfirmed by rules",
        "unconfirmed by rules",
        "unconfirmed by language_model",
    ];
    assert_eq!(opinions.map(|(claim, ..)| decided(claim)), expected);
    assert_eq!(decided(WRONG), "contradicted by rules");
    assert_eq!(judge.requests().len(), 1);
}
