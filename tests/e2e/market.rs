//! `market`, against one server that stands in for every service.

use serde_json::{Value, json};

use crate::support::*;

fn services() -> Server {
    Server::start(|request| match request.path() {
        "/search" if request.target.contains("pricing") => Web::results(request, &["/plans"]),
        "/search" if request.target.contains("size") => Web::results(request, &["/study"]),
        "/study" => page(
            "A synthetic study",
            "The dental booking software market was worth $1.2 billion in 2024, and should reach $3 billion by 2098.",
        ),
        "/other-study" => page(
            "Another synthetic study",
            "In 2022, the market for dentists' booking software was valued at $800 million.",
        ),
        "/roundup" => page(
            "The 5 best booking apps for dentists",
            "Our picks of booking software.</p><h2>Gold</h2><p>$999 / month",
        ),
        "/search" => Web::results(request, &["/forum"]),
        "/plans" => page(
            "ChairTime",
            "Booking software for dentists who hate paperwork, made in Varde.</p><h2>Solo</h2><p>$29 / month</p><h2>Clinic</h2><p>$79 / month",
        ),
        "/forum" => page(
            "Forum",
            "Dentists complain that their booking software double-books patients. Booking software for dentists carries a compliance risk under health privacy law.",
        ),
        "/api/v1/search" => Reply::json(
            json!({"hits": [{"objectID": "7", "comment_text": "The booking software at most dentists is clunky and old."}]}),
        ),
        "/search.json" => {
            let month = |n: i64| json!({"timestamp": (1_640_995_200 + n * 2_635_200).to_string(), "values": [{"query": "booking software", "extracted_value": if n < 24 { 40 } else { 80 }}]});
            Reply::json(
                json!({"interest_over_time": {"timeline_data": (0..48).map(month).collect::<Value>()}}),
            )
        }
        "/data/2023/cbp" if request.target.contains("621210") => Reply::json(json!([
            ["NAME", "NAICS2017_LABEL", "NAICS2017", "ESTAB", "EMP", "EMP_F", "PAYANN"],
            ["Texas", "Offices of dentists", "621210", "11000", "0", "D", "4500000"]
        ])),
        "/data/2023/cbp" => Reply::status(204),
        "/data/2024/acs/acs5" => {
            Reply::json(json!([["NAME", "B01001_001E", "B19013_001E"], ["Texas", "30000000", "-666666666"]]))
        }
        "/v2/country/MX/indicator/SP.POP.TOTL;NY.GDP.PCAP.CD;IT.NET.USER.ZS" => Reply::json(
            json!([{"total": 1}, [{"indicator": {"id": "SP.POP.TOTL"}, "country": {"id": "MX", "value": "Mexico"}, "date": "2024", "value": 130_000_000}]]),
        ),
        "/rdap/dns.json" => {
            Reply::json(json!({"services": [[["com", "app"], ["https://registry.example/"]]]}))
        }
        "/domain/chairtime.com" => Reply::json(
            json!({"objectClassName": "domain", "events": [{"eventAction": "registration", "eventDate": "2011-02-03"}]}),
        ),
        _ => Reply::status(404),
    })
}

fn sandbox(services: &Server) -> Sandbox {
    let names = ["SEARXNG", "HACKERNEWS", "SERPAPI", "CENSUS", "WORLDBANK", "EUROSTAT", "IANA", "RDAP"];
    names.iter().fold(Sandbox::new().with("CORROBORA_ALLOW_PRIVATE", "1"), |sandbox, name| {
        sandbox.with(&format!("CORROBORA_{name}_URL"), &services.url)
    })
}

const IDEA: &str = "booking software for dentists";

#[test]
fn a_brief_shows_its_arithmetic_and_cites_every_figure() {
    let services = services();
    let sandbox = sandbox(&services)
        .with("SERPAPI_API_KEY", "serp-secret-key")
        .with("CENSUS_API_KEY", "census-secret-key");
    let assumed = ["--assume", "price=$30", "--assume", "share=5%", "--assume", "purchases=12"];
    let ran = sandbox
        .run(
            &[&["market", IDEA, "--where", "Texas", "--names", "Chair Time", "--id", "m"], &assumed[..]]
                .concat(),
        )
        .expect(0);
    let wanted = [
        "198,000 USD a year: 11,000 × 5% × 30 USD × 12",
        "Annual payroll, Offices of dentists, Texas: 4,500,000,000 USD",
        "People employed, Offices of dentists, Texas: withheld",
        "Median household income, Texas: withheld",
        "double-books",
        "clunky",
        "| Solo | 29 USD a month",
        "rose from 40 to 80",
        "▅▅▅███",
        "chairtime.com is registered",
        "chairtime.app is not in its registry",
        "unknown whether the domain chairtime.io",
        "compliance risk",
        "What is still unknown",
    ];
    let ran = wanted.iter().fold(ran, |ran, words| ran.says(words));
    assert!(!ran.out.contains("666") && !sandbox.home_holds("secret-key"));
    sandbox.run(&["export", "m", "--format", "html"]).says("<polyline");
    sandbox.run(&["verify", "m"]).expect(0);
}

#[test]
fn with_no_assumptions_it_leads_with_estimates_and_can_be_worked_out_again_offline() {
    let services = services();
    let sandbox = sandbox(&services).with("CENSUS_API_KEY", "census-secret-key");
    let (study, roundup) = (services.at("/other-study"), services.at("/roundup"));
    let report = sandbox.json(&[
        "market", IDEA, "--where", "Texas", "--web", "--url", &study, "--url", &roundup, "--id", "m",
    ]);
    let summary = all(&report["summary"], "text");
    assert!(
        summary.starts_with("The dental booking software market was worth $1.2 billion in 2024")
            && !summary.contains("--")
    );
    for words in [
        "run from $800 million (2022) to $1.2 billion (2024)",
        "356,400 USD a year: 11,000 × 5% × 54 USD × 12. That share is only an example",
        "from 29 USD to 79 USD a month, with a median of 54 USD",
    ] {
        assert!(summary.contains(words), "{words} in {summary}");
    }
    assert_eq!(
        (all(&report["data"]["competitors"], "name"), &report["data"]["size"]),
        ("ChairTime".into(), &Value::Null)
    );

    services.forget();
    let again = sandbox.json(&[
        "market",
        "--recalculate",
        "m",
        "--assume",
        "customers=400,000",
        "--assume",
        "share=1%..3%",
        "--id",
        "n",
    ]);
    assert_eq!(
        again["data"]["size"],
        json!({"low": "1392000", "amount": "5184000", "high": "11376000", "currency": "USD"})
    );
    assert!(services.requests().is_empty() && !again.to_string().contains("356,400"));
    sandbox.run(&["verify", "n"]).expect(0);
}

#[test]
fn with_an_input_missing_there_is_the_formula_and_no_guess() {
    let services = services();
    let ran = sandbox(&services)
        .run(&["market", "coffee shop", "--where", "Puebla, Mexico", "--assume", "price=60MXN"])
        .expect(0);
    ran.says("possible customers × share who buy × 60 MXN × purchases a year")
        .says("Population, Mexico: 130,000,000")
        .says("none for Puebla alone")
        .says("Set SERPAPI_API_KEY");
    assert!(services.requests().iter().all(|request| !request.target.starts_with("/data/")));
}

#[test]
fn a_model_improves_the_plan_and_cannot_change_the_arithmetic() {
    let services = services();
    let model = model(|asked| {
        says(match asked.wants("industry") {
            true => {
                json!({"industry": "software", "customer_industry": "dentists", "terms": ["dental scheduling"], "complaints": "", "competitors": "dental scheduling pricing", "risks": ""})
            }
            false => {
                let true_one = sentence(
                    "Dentists complain that their booking software double-books patients.",
                    asked.id_of("double-books"),
                );
                json!({"markdown": sentence("The market is worth $9 billion.", "E1") + &true_one, "repairs": []})
            }
        })
    });
    let report = sandbox(&services).json(&["market", IDEA, "--model-url", &model.url]);
    assert_eq!(all(&report["summary"], "verdict"), "quoted");
    assert!(
        !report.to_string().contains("9 billion")
            && services.requests().iter().any(|request| request.target.contains("dental+scheduling+pricing"))
    );
}

#[test]
fn wrong_input_is_refused_with_its_remedy() {
    let cases = [
        ("--where", "Georgia", "could be"),
        ("--where", "Portgual", "did you mean Portugal"),
        ("--assume", "prise=3", "did you mean price"),
        ("--names", "a/b", "letters, digits"),
        ("--industry", "zzz", "NAICS"),
    ];
    for (flag, value, words) in cases {
        Sandbox::new().run(&["market", IDEA, flag, value]).expect(2).says(words);
    }
}

#[test]
fn offline_there_is_only_the_arithmetic_of_what_was_assumed() {
    let sandbox = Sandbox::new();
    let mut command = vec!["market", "meal kits", "--where", "Portugal"];
    sandbox.run(&[&command[..], &["--id", "m"]].concat()).expect(1).says("--offline=false");
    assert_eq!(sandbox.json(&["status", "m"])["state"], "failed");
    for input in ["customers=1000", "share=10%", "price=30EUR", "purchases=2"] {
        command.extend(["--assume", input]);
    }
    let report = sandbox.json(&command);
    assert_eq!((&report["status"], &report["data"]["size"]["amount"]), (&"partial".into(), &"6000".into()));
}
