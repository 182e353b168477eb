//! Which hotels are compared, and at what price. The town's hotels are synthetic.

use serde_json::{Value, json};

use crate::support::town::{STAY, Town};
use crate::support::*;

/// Twelve well-rated dear hotels, two plain cheap ones, and a superb one with no price. A room for one costs 20 less.
fn google(request: &Request) -> Option<Reply> {
    let less = if request.target.contains("adults=1") { 20 } else { 0 };
    let hotel = |n: u32, name: String, night: Option<u32>, rating: f64, amenities: &[&str]| {
        json!({"name": name, "gps_coordinates": {"latitude": 55.6 + f64::from(n) / 200., "longitude": 8.48}, "overall_rating": rating,
            "reviews": 400, "amenities": amenities, "rate_per_night": {"extracted_lowest": night.map(|night| night - less)}})
    };
    let mut all: Vec<Value> = (0..12)
        .map(|n| hotel(n, format!("Grand {}", 100 + n), Some(400 + n * 10), 4.8, &["Kid-friendly"]))
        .collect();
    all.push(hotel(13, "Plain".into(), Some(110), 3.2, &["Accessible", "Pet-friendly", "Hot tub"]));
    all.push(hotel(14, "Modest".into(), Some(170), 3.4, &["Wi-Fi"]));
    all.push(hotel(15, "Superb".into(), None, 5., &["Spa"]));
    (request.path() == "/search.json").then(|| Reply::json(json!({"properties": all})))
}

fn town() -> Town {
    Town::with(|request| match request.path() {
        "/mcp" if request.body.contains("tools/call") => {
            Some(Reply::json(json!({"id": 2, "result": {"structuredContent": {"accommodations": []}}})))
        }
        _ => google(request),
    })
}

pub fn compared(sandbox: Sandbox, more: &[&str]) -> Value {
    let args = [&["hotels", "Varde", "--only", "prices"], &STAY[..], more].concat();
    sandbox.with("SERPAPI_API_KEY", "some-long-key").json(&args)
}

fn names(report: &Value) -> Vec<&str> {
    items(&report["data"]["hotels"]).iter().map(|hotel| hotel["name"]["value"].as_str().unwrap()).collect()
}

#[test]
fn a_budget_keeps_the_cheap_hotels_and_is_never_won_without_a_price() {
    let town = town();
    let roomy = compared(town.sandbox(), &["--budget", "700 euros per night", "--weights", "price=0"]);
    assert!(names(&roomy).contains(&"Plain") && names(&roomy).contains(&"Modest"), "{:?}", names(&roomy));
    let tight = compared(town.sandbox(), &["--budget", "100"]);
    assert_eq!(names(&tight)[..3], ["Plain", "Modest", "Grand 100"]);
    let opening =
        "No hotel with a known price is within your budget of 100 EUR a night. The nearest is Plain";
    assert!(all(&tight["summary"], "text").starts_with(opening), "{}", tight["summary"]);
}

#[test]
fn several_rooms_are_priced_one_by_one_and_summed() {
    let town = town();
    for (adults, sum) in [
        ("4", "660 EUR for the stay (the sum of each room's whole stay: 2 rooms × 330 EUR)"),
        (
            "3",
            "600 EUR for the stay (the sum of each room's whole stay: 1 room × 330 EUR + 1 room × 270 EUR)",
        ),
    ] {
        let best = compared(town.sandbox(), &["--adults", adults, "--budget", "250"])["summary"][0].take();
        assert!(best["text"].as_str().unwrap().contains(sum) && best["verdict"] == "computed", "{best}");
    }
}

#[test]
fn a_want_is_met_in_other_words_and_the_report_is_in_the_users_language() {
    let report = compared(town().sandbox(), &["--want", "wheelchair access,dog friendly", "--lang", "es"]);
    let shares: Vec<&Value> =
        items(&report["data"]["hotels"]).iter().map(|hotel| &hotel["breakdown"]["amenities"]).collect();
    assert_eq!((names(&report)[0], shares[0], shares[1]), ("Plain", &json!(1.), &json!(0.)));
    assert_eq!(report["lang"], "es");
    assert!(all(&report["summary"], "text").starts_with("La mejor opción es Plain: 110 EUR por noche"));
    assert!(report.to_string().contains("Para «dog friendly» consta: Pet-friendly."));
}

#[test]
fn a_refresh_that_could_check_no_price_does_not_say_that_nothing_changed() {
    let (town, down) = (Town::start(), Server::start(|_| Reply::status(403)));
    let sandbox = town.sandbox();
    sandbox.json(&[&["hotels", "Varde", "--only", "prices", "--id", "h"], &STAY[..]].concat());
    let ran = sandbox.with("CORROBORA_TRIVAGO_URL", &down.url).run(&["refresh", "h"]);
    assert!(!ran.says("could not be checked again").out.contains("Nothing has changed"));
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn the_recorded_list_keeps_its_cheapest_hotels_at_any_budget() {
    let folder = std::path::PathBuf::from(std::env::var_os("CORROBORA_RECORDINGS").unwrap());
    let reply = std::fs::read(folder.join("serpapi-hotels/search-reykjavik.json")).unwrap();
    let town = Town::with(move |request| {
        Some(if request.path() == "/search.json" {
            Reply::text(200, reply.clone())
        } else {
            Reply::status(403)
        })
    });
    for budget in ["100USD", "700USD"] {
        let stay = ["--check-in", "2099-03-05", "--check-out", "2099-03-12", "--search", "searxng"];
        let args = [&["hotels", "Reykjavik", "--only", "prices", "--budget", budget], &stay[..]].concat();
        let report = town.sandbox().with("SERPAPI_API_KEY", "some-long-key").json(&args);
        let totals: Vec<&Value> =
            items(&report["data"]["hotels"]).iter().map(|hotel| &hotel["prices"][0]["total"]).collect();
        assert!(
            totals[0].is_string()
                && ["767", "1189", "1358"].iter().all(|total| totals.contains(&&json!(total))),
            "{totals:?}"
        );
    }
}
