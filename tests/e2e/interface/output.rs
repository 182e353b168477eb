//! What each command prints with `--format json`.
//!
//! The report's own members are in the OpenAPI document, so of most reports only `data` is held here.

use serde_json::json;

use super::members::Members;
use crate::support::town::{STAY, Town};
use crate::support::*;

const LONG: &str = "The Varde Bridge is 1,149 m long.";
const WRONG: &str = "The Varde Bridge is 1,420 m long.";
const REVIEWS: &str =
    "venue,rating,text\nAlma,5,The staff were wonderful.\nAlma,2,The bathroom was filthy.\n";
const PRICES: &str = "hotel,date,price\nAlma,2026-01-01,120 EUR\nAlma,2026-01-10,110 EUR\nAlma,2026-01-15,100 EUR\n\
                      Alma,2026-01-20,105 EUR\nAlma,2026-01-25,115 EUR\nAlma,2026-02-01,80 EUR\n";

/// Runs commands in one home, and gathers the members of what they print.
struct Printed {
    sandbox: Sandbox,
    members: Members,
}

impl Printed {
    fn new(sandbox: Sandbox) -> Self {
        Self { sandbox, members: Members::default() }
    }

    /// Adds each line that the command prints. Its exit status is part of the interface too.
    #[track_caller]
    fn add(&mut self, name: &str, args: &[&str], exit: i32) {
        for line in self.sandbox.run(&[args, &["--format", "json"]].concat()).expect(exit).lines() {
            self.members.add_value(name, &line);
        }
    }

    #[track_caller]
    fn add_data(&mut self, name: &str, args: &[&str]) {
        self.members.add_value(&format!("{name}.data"), &self.sandbox.json(args)["data"]);
    }
}

#[test]
fn the_commands_about_missions_keep_their_members() {
    let web = Web::start();
    let mut printed = Printed::new(Sandbox::new());
    printed.add("ask", &web.ask(&["--id", "m"]), 0);
    printed.add("list", &["list"], 0);
    printed.add("status", &["status", "m"], 0);
    printed.add("verify ID", &["verify", "m"], 0);
    for event in printed.sandbox.events("m") {
        printed.members.add_value(&format!("events(type={})", event["type"].as_str().unwrap()), &event);
    }
    // A plain question of fact needs no sections, working or assumptions, so two others show those.
    printed.add("ask", &["Why did Rome fall?", "--sample", "--id", "broad"], 0);
    printed.add("verify ID", &["verify", "broad"], 0);
    for event in printed.sandbox.events("broad") {
        printed.members.add_value(&format!("events(type={})", event["type"].as_str().unwrap()), &event);
    }
    printed.sandbox.write("papers/lease.txt", "The deposit is £900.");
    printed.sandbox.write("papers/rules.txt", "Bicycles stay in the yard.");
    printed.add("ask", &["How much is the deposit in my lease?", "--docs", "papers"], 0);
    Web::set(&web.revised, true);
    printed.add_data("refresh", &["refresh", "m"]);
    printed.add("delete", &["delete", "m"], 0);
    printed.add("wrong usage", &["status", "m"], 2);

    let refusing = Server::start(|_| Reply::status(403));
    let doomed = [QUESTION, "--search", "searxng", "--searx-instance", &refusing.url, "--id", "f"];
    printed.add("failed run", &doomed, 1);
    printed.add("status", &["status", "f"], 0);
    printed.add("cancel", &["cancel", "f"], 0);
    printed.members.assert_gives_all_in("output-missions.txt");
}

#[test]
fn the_commands_about_files_keep_their_members() {
    let site = Server::start(|request| {
        if request.path() != "/register" {
            return Reply::status(404);
        }
        let head = "<title>Register</title><meta name=author content=Ann><meta name=citation_doi content=10.1000/a>\
                    <meta property=article:published_time content=2020-01-02>";
        Reply::text(200, format!("{head}<article><p>{LONG}")).header("content-type", "text/html")
    });
    let sandbox = Sandbox::new()
        .with("CORROBORA_ALLOW_PRIVATE", "1")
        .with("CORROBORA_AS_OF", "2026-02-02")
        .with("CORROBORA_WAYBACK_URL", &site.url)
        .with("CORROBORA_CROSSREF_URL", &site.url);
    let register = site.at("/register");
    let gone = site.at("/gone");
    sandbox.write(
        "report.md",
        format!(
            "{LONG} [1]({register})\n\n{WRONG} [1]({register})\n\nTolls were lifted in 1999. [2]({gone})"
        ),
    );
    let backed = json!({"id": "a", "claim": LONG, "source": LONG});
    let contradicted = json!({"id": "b", "claim": WRONG, "source": LONG});
    sandbox.write("claims.jsonl", format!("{backed}\n{contradicted}"));
    sandbox.write(
        "statements.jsonl",
        json!({"id": "a", "a": LONG, "b": WRONG, "question": QUESTION}).to_string(),
    );
    sandbox.write("unfit.jsonl", json!({"id": "a"}).to_string());
    sandbox.write("reviews.csv", REVIEWS);
    sandbox.write("prices.csv", PRICES);

    let mut printed = Printed::new(sandbox);
    printed.add("read", &["read", &register], 0);
    printed.add("failed read", &["read", "missing.txt"], 1);
    printed.add("verify FILE", &["verify", "report.md", "--id", "audit"], 3);
    printed.add_data("audit", &["export", "audit"]);
    printed.add("verify --pairs", &["verify", "--pairs", "claims.jsonl"], 3);
    printed.add("compare", &["compare", "--pairs", "statements.jsonl"], 0);
    printed.add("unfit pair", &["compare", "--pairs", "unfit.jsonl"], 2);
    printed.add("reviews --each", &["reviews", "reviews.csv", "--each"], 0);
    printed.add_data("reviews", &["reviews", "reviews.csv"]);
    printed.add_data("prices", &["prices", "prices.csv"]);
    printed.members.assert_gives_all_in("output-files.txt");
}

#[test]
fn doctor_and_the_outbox_keep_their_members() {
    // This server hangs up on a mail client, so the letter stays in the outbox with an error.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("smtp://{}?tls=none", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let sandbox =
        Sandbox::new().with("CORROBORA_SMTP_URL", &address).with("CORROBORA_EMAIL_FROM", "ann@example.org");
    sandbox.write("corrobora.toml", "rate_limits.email = '1000/s'");
    sandbox.write("a.txt", LONG);
    sandbox.run(&[QUESTION, "--docs", "a.txt", "--email", "bo@example.org", "--yes"]).expect(1);

    let mut printed = Printed::new(sandbox);
    printed.add("outbox", &["outbox"], 0);
    printed.add("doctor", &["doctor", "--search", "searxng"], 0);
    printed.members.assert_gives_all_in("output-upkeep.txt");
}

#[test]
fn the_commands_that_grade_keep_their_members() {
    let sandbox = Sandbox::new();
    sandbox.write("manual/a.md", LONG);
    sandbox.write("set/corpus.jsonl", json!({"id": 1, "title": "Varde", "text": LONG}).to_string());
    let passing = json!({"id": "a", "question": QUESTION, "answers": ["1,149"]});
    let failing = json!({"id": "b", "question": "How wide is the Varde Bridge?", "answers": ["20 m"]});
    sandbox.write("set/questions.jsonl", format!("{passing}\n{failing}"));
    sandbox.write("strategy.toml", "[synthesis]\nleast_support = { en = 9.0 }");

    let mut printed = Printed::new(sandbox);
    printed.sandbox.run(&["eval", "--set", "set", "--grader", "rules", "-o", "base.json"]).expect(0);
    printed.add("eval", &["eval", "--set", "set"], 0);
    printed.add(
        "eval",
        &["eval", "--set", "set", "--baseline", "base.json", "--strategy", "strategy.toml"],
        1,
    );
    printed.add("dogfood", &["dogfood", "--docs", "manual"], 0);
    printed.add("gepa apply", &["gepa", "apply", "strategy.toml"], 0);
    printed.add("gepa rollback", &["gepa", "rollback"], 0);
    printed.members.assert_gives_all_in("output-grading.txt");
}

#[test]
fn the_summary_of_gepa_keeps_its_members() {
    let mut corpus = String::new();
    let mut questions = String::new();
    for number in 0..15 {
        let length = (3_100 + number).to_string();
        let text = format!("The Varde{number} Bridge is {length} m long.");
        let question = format!("How long is the Varde{number} Bridge?");
        corpus += &format!("{}\n", json!({"id": number, "title": "A bridge", "text": text}));
        questions += &format!("{}\n", json!({"question": question, "answers": [length]}));
    }
    let sandbox = Sandbox::new();
    sandbox.write("set/corpus.jsonl", corpus);
    sandbox.write("set/questions.jsonl", questions);
    let mut printed = Printed::new(sandbox);
    printed.add("gepa", &["gepa", "--set", "set", "--generations", "1", "--pool", "1"], 0);
    printed.members.assert_gives_all_in("output-gepa.txt");
}

#[test]
fn the_playbooks_about_travel_keep_their_data() {
    let town = Town::start();
    let sandbox = town.sandbox().with("SERPAPI_API_KEY", "serp-secret-key");
    sandbox.write("job.json", "{}");
    let mut printed = Printed::new(sandbox);
    // The parser takes any text for these flags, so only a run shows that each name in them is known.
    let tools = ["--only", "candidates,reviews,prices,photos,videos"];
    let limits =
        ["--weights", "rating=3,price=3,amenities=2,reviews=2", "--budget", "900EUR/stay", "--want", "spa"];
    printed.add_data("hotels", &[&["hotels", "Varde"], &STAY[..], &tools, &limits].concat());
    let trip = [&["trip", "--destination", "Varde"], &STAY[..]].concat();
    printed.add_data("trip", &[&trip[..], &["--skip", "visas,hotels,transit,sights"]].concat());
    printed.add_data("trip", &[&trip[..], &["--skip", "visas,hotels,dining,transit"]].concat());
    printed.add_data("dining", &["dining", "Varde", "--time", "2099-03-05 19:30", "--search", "searxng"]);
    printed.add("agents run", &["agents", "run", "echo", "--input", "job.json"], 0);
    printed.add("trip --example", &["trip", "--example"], 0);
    printed.members.assert_gives_all_in("output-travel.txt");
}

#[test]
fn a_market_brief_keeps_its_data() {
    let services = Server::start(|request| match request.path() {
        "/search" => Web::results(request, &["/forum"]),
        "/forum" => page("Forum", "Dentists complain that their booking software double-books patients."),
        "/data/2023/cbp" => Reply::json(json!([
            ["NAME", "NAICS2017_LABEL", "NAICS2017", "ESTAB", "EMP", "EMP_F", "PAYANN"],
            ["Texas", "Offices of dentists", "621210", "11000", "90000", null, "4500000"]
        ])),
        _ => Reply::status(404),
    });
    let mut sandbox =
        Sandbox::new().with("CORROBORA_ALLOW_PRIVATE", "1").with("CENSUS_API_KEY", "census-secret-key");
    for name in ["SEARXNG", "HACKERNEWS", "CENSUS", "WORLDBANK", "EUROSTAT", "IANA", "RDAP"] {
        sandbox = sandbox.with(&format!("CORROBORA_{name}_URL"), &services.url);
    }
    let mut args = vec!["market", "booking software for dentists", "--where", "Texas", "--search", "searxng"];
    for assumption in ["customers=40000", "share=5%", "price=30USD", "purchases=12"] {
        args.extend(["--assume", assumption]);
    }
    let mut printed = Printed::new(sandbox);
    printed.add_data("market", &args);
    printed.members.assert_gives_all_in("output-market.txt");
}

/// Plays a model that searches once, and then writes out all the evidence that it was shown.
fn search_and_write(asked: &Asked) -> Reply {
    if asked.wants("action") {
        let action = if asked.actions() == 0 { "search" } else { "reply" };
        return says(json!({"thought": "I will look.", "action": action, "input": QUESTION, "place": ""}));
    }
    let mut reply = asked.idle();
    reply["parts"] = json!([{"question": "How long is the span?", "searches": ["Varde span"]}]);
    reply["markdown"] = json!(asked.copied());
    says(reply)
}

#[test]
fn the_playbooks_with_a_model_keep_their_data() {
    let web = Web::start();
    let model = model(search_and_write);
    let cited = json!({"type": "search_results", "results": [{"id": 1, "url": web.server.at("/register")}]});
    let message = json!({"type": "message", "content": [{"text": format!("{LONG}[1]")}]});
    let perplexity =
        Server::start(move |_| Reply::json(json!({"status": "completed", "output": [cited, message]})));
    let sandbox = Sandbox::new()
        .with("PERPLEXITY_API_KEY", "some-long-key")
        .with("CORROBORA_PERPLEXITY_URL", &perplexity.url);
    let mut printed = Printed::new(sandbox);
    printed.add_data("ask", &web.ask(&["--model-url", &model.url, "--perplexity"]));
    // Only a follow-up has earlier turns.
    let lead = [&["lead"], &web.ask(&["--model-url", &model.url])[..]].concat();
    printed.add_data("lead", &[&lead[..], &["--id", "first"]].concat());
    printed.add_data("lead", &[&lead[..], &["--from", "first"]].concat());
    printed.members.assert_gives_all_in("output-models.txt");
}
