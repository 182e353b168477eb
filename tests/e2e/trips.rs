//! The specialists, and the trip that joins them.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::town::Town;
use crate::support::*;

const TRIP: &str = r#"
destination = "Varde"
arrive = 2099-03-05
depart = 2099-03-08
[travellers]
passports = ["GB"]
dietary_needs = ["vegan"]
[profile]
name = "PRIVATE-NAME"
health = "PRIVATE-CONDITION"
[hotels]
stars = 4
[dining]
cuisines = ["danish"]
[transit]
journeys = [{ from = "Varde Airport", to = "Harbour", time = "14:00" }]
"#;
const DINNER: [&str; 8] =
    ["dining", "Varde", "--time", "2099-03-05 19:30", "--diet", "vegan", "--search", "searxng"];

fn services(request: &Request) -> Option<Reply> {
    let leg = |mode: &str, from: &str, to: &str, start: &str, end: &str| {
        json!({"mode": mode, "displayName": "7", "from": {"name": from, "tz": "Europe/Copenhagen"}, "to": {"name": to, "tz": "Europe/Copenhagen"},
            "startTime": format!("2099-03-05T{start}:00Z"), "endTime": format!("2099-03-05T{end}:00Z")})
    };
    Some(Reply::json(match request.path() {
        "/imorte/passport-index-data/main/passport-index.json" => {
            json!({"GB": {"DK": {"status": "visa free", "days": 90}}, "NA": {"DK": {"status": "visa required"}}})
        }
        "/imorte/passport-index-data/main/README.md" => {
            return Some(Reply::text(200, "Last updated: **3 May 2098**."));
        }
        "/api/content/foreign-travel-advice" => {
            json!({"links": {"children": [{"details": {"country": {"slug": "denmark", "name": "Denmark"}}}]}})
        }
        "/api/content/foreign-travel-advice/denmark" => {
            json!({"details": {"parts": [{"slug": "entry-requirements", "body": "<p>You can travel without a visa for up to 90 days.</p>"}]}})
        }
        "/api/v1/geocode" => {
            json!([{"name": if request.target.contains("Airport") { "Varde Airport" } else { "Harbour" }, "lat": 55.6, "lon": if request.target.contains("Airport") { 8.3 } else { 8.4 }}])
        }
        "/api/v5/plan" => {
            json!({"itineraries": [{"legs": [leg("WALK", "START", "Terminal", "13:00", "13:04"), leg("BUS", "Terminal", "END", "13:05", "13:30")]}]})
        }
        "/api-yoa/availability/widget/range" => {
            let slots = json!([{"time": "7:00 PM", "access_persistent_id": "a"}, {"time": "7:30 PM", "access_persistent_id": null, "is_requestable": true}]);
            json!({"data": {"availability": {"2099-03-05": [{"times": slots}]}}})
        }
        "/havn/tables" => json!({"times": []}),
        _ => return None,
    }))
}

fn sandbox(town: &Town) -> Sandbox {
    let sandbox = ["PASSPORT_INDEX", "GOVUK", "MOTIS", "SEVENROOMS", "OPENTABLE"]
        .iter()
        .fold(town.sandbox(), |sandbox, name| {
            sandbox.with(&format!("CORROBORA_{name}_URL"), &town.server.url)
        });
    sandbox.write("trip.toml", TRIP);
    sandbox.with("CORROBORA_SEARCH", "searxng")
}

fn option<'a>(report: &'a Value, name: &str) -> &'a Value {
    items(&report["data"]["output"]["options"])
        .iter()
        .find(|option| option["name"] == name)
        .unwrap_or(&Value::Null)
}

#[test]
fn a_trip_is_one_cited_dossier_with_a_total() {
    let town = Town::with(services);
    let sandbox = sandbox(&town);
    let report = sandbox.json(&["trip", "trip.toml", "--id", "t"]);
    assert_eq!(report["status"], "success", "{}", report["gaps"]);
    let summary = all(&report["summary"], "text");
    for words in [
        "no visa is needed, for up to 90 days. An official page agrees.",
        "Alma Palace",
        "Restaurants for 3 of 3 meals: Grøn.",
        "leaving at 14:00",
        "820 to 880 EUR",
        "leaves out: flights",
    ] {
        assert!(summary.contains(words), "{words} in {summary}");
    }
    assert!(town.server.requests().iter().any(|request| request.target.contains("time=2099-03-05T13%3A00")));
    sandbox
        .run(&["export", "t"])
        .says("longest bridge in the county")
        .says("Buses run every ten minutes")
        .says("table of 2098-05-03");
    sandbox.run(&["verify", "t"]).expect(0);
    assert!(!sandbox.home_holds("PRIVATE"));
}

/// The 8th of March 2099 is a Sunday, when both vegan places are closed.
fn with_restaurants(request: &Request) -> Option<Reply> {
    let place =
        |n: f64, tags: Value| json!({"type": "node", "lat": 55.62 + n / 1_000., "lon": 8.48, "tags": tags});
    let vegan = |name: &str| json!({"amenity": "restaurant", "name": name, "diet:vegan": "yes", "opening_hours": "Mo-Sa 17:00-22:00"});
    let steak = json!({"amenity": "restaurant", "name": "Steak House", "opening_hours": "Mo-Su 17:00-22:00"});
    match request.path() {
        "/api/interpreter" => Some(Reply::json(
            json!({"elements": [place(0., vegan("Grøn")), place(1., steak), place(2., vegan("Spire"))]}),
        )),
        _ => services(request),
    }
}

#[test]
fn a_plain_trip_has_rooms_for_all_a_fitting_meal_each_day_and_routes() {
    let town = Town::with(with_restaurants);
    let trip = [
        "trip",
        "--destination",
        "Varde",
        "--arrive",
        "2099-03-08",
        "--depart",
        "2099-03-11",
        "--adults",
        "8",
        "--diet",
        "vegan",
        "--passport",
        "British",
    ];
    let sandbox = sandbox(&town);
    let report = sandbox.json(&[&trip[..], &["--id", "t"]].concat());
    let days = items(&report["data"]["specialists"]["dining"]["output"]["days"]);
    assert_eq!(
        json!(days.iter().map(|day| &day["restaurant"]).collect::<Vec<_>>()),
        json!([null, "Grøn", "Spire"])
    );
    assert!(town.server.requests().iter().any(|request| request.body.contains("\"rooms\":4")));
    let ran = sandbox
        .run(&["export", "t"])
        .says("None that fits was found for: Sunday 8 March")
        // The hotel's 700, and one meal for eight at 20 to 30.
        .says("860 to 940 EUR")
        .says("2 meals of the plan with no known price")
        .says("in 4 rooms")
        .says("From Varde Airport to Alma Palace Varde takes 30 min")
        .says("Spire, on Tuesday 10 March");
    assert!(!ran.out.contains("Steak"));
    sandbox.run(&["verify", "t"]).expect(0);
    let spanish = sandbox.run(&[&trip[..], &["--lang", "es"]].concat());
    spanish
        .says("Viaje a Varde")
        .says("Pasaporte de Reino Unido, para entrar en Dinamarca")
        .says("domingo 8 de marzo");
}

#[test]
fn workers_give_the_same_dossier_see_no_profile_and_are_joined_by_one_in_python() {
    let (town, redis) = (Town::with(services), Redis::start());
    let (theirs, ours) = (sandbox(&town), sandbox(&town));
    let local = ours.json(&["trip", "trip.toml"]);
    let _worker = redis.worker(&theirs, &["dining,hotels,visas,transit"]);
    let remote = ours.json(&["trip", "trip.toml", "--redis", &redis.url()]);
    for part in ["summary", "sections", "gaps", "assumptions"] {
        assert_eq!(remote[part], local[part], "{part}");
    }
    let log = redis.log();
    let jobs: Vec<Value> = log
        .lines()
        .filter(|line| line.starts_with("{\"agent\""))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(jobs.len(), 4);
    for job in jobs {
        let payload = job["payload"].to_string();
        assert_eq!(
            (payload.contains("vegan"), payload.contains("GB")),
            (job["agent"] == "dining", job["agent"] == "visas"),
            "{job}"
        );
    }
    assert!(!log.contains("PRIVATE"));

    ours.write("trip.toml", format!("{TRIP}[specialists.daylight]\nlatitude = 55.62\ndate = 2099-03-05"));
    ours.run(&["trip", "trip.toml", "--redis", &redis.url()]).expect(2).says("no agent named `daylight`");
    let mut python = theirs.program(repository().join("target/tools/python/bin/python").to_str().unwrap());
    let _python =
        Daemon(python.arg(repository().join("examples/daylight.py")).arg(redis.url()).spawn().unwrap());
    wait_until(|| redis.count("agent:daylight") == 1);
    let report = ours.json(&["trip", "trip.toml", "--redis", &redis.url()]);
    let claim = items(&report["summary"])
        .iter()
        .find(|claim| claim["text"].as_str().unwrap().contains("10.9 hours of daylight"));
    assert_eq!(claim.expect("its sentence")["verdict"], "quoted");
}

#[test]
fn a_dossier_keeps_what_the_others_found_when_one_specialist_fails() {
    let town = Town::with(|request| {
        if request.target.contains("passport-index") { Some(Reply::status(404)) } else { services(request) }
    });
    let report = sandbox(&town).json(&["trip", "trip.toml"]);
    assert_eq!(
        (&report["status"], &report["data"]["specialists"]["visas"]["status"]),
        (&json!("partial"), &json!("failed"))
    );
    assert!(
        all(&report["summary"], "text").contains("Whether you need a visa could not be checked")
            && gap(&report, "visa table")["remedy"].is_string()
            && all(&report["summary"], "text").contains("Grøn")
    );
}

#[test]
fn what_is_missing_is_listed_or_asked_for_at_a_terminal() {
    let town = Town::with(services);
    let sandbox = sandbox(&town);
    sandbox
        .run(&["trip", "--destination", "Norvik", "--arrive", "03/04/2099"])
        .expect(2)
        .says("Norvik, Sweden")
        .says("arrive:")
        .says("depart:")
        .says("passports:");
    sandbox.write("slip.toml", TRIP.replace("cuisines", "cusines"));
    sandbox.run(&["trip", "slip.toml"]).expect(2).says("`cuisines`");
    sandbox.write("example.toml", sandbox.run(&["trip", "--example"]).out);
    sandbox.run(&["trip", "example.toml", "--destination", "Varde"]).expect(0);
    let command =
        format!("{BINARY} trip --destination Varde --arrive 2099-03-05 --skip hotels,dining -o asked.md");
    let mut terminal = sandbox
        .program("script")
        .args(["-qec", &command, "/dev/null"])
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    terminal.stdin.as_mut().unwrap().write_all(b"2099-09-01\nNarnia\nUK\n").unwrap();
    let _open = terminal.stdin.take();
    Ran::of(terminal).expect(0).says("\"Narnia\" is not a country");
    assert!(sandbox.read("asked.md").contains("181 days is too long"));
}

#[test]
fn open_is_not_a_free_table_and_an_unknown_diet_is_unknown() {
    let town = Town::with(services);
    let sandbox = sandbox(&town);
    let report = sandbox.json(&DINNER);
    let (known, unknown) = (option(&report, "Grøn"), option(&report, "Havn"));
    assert_eq!(
        (&known["open"], &known["table"], &known["diets"]["vegan"], &unknown["diets"]["vegan"]),
        (&json!(true), &json!("unknown"), &json!("yes"), &json!("unknown"))
    );
    assert_eq!(
        known["availability_windows"],
        json!([{"type": "opening_hours", "start": "2099-03-05T17:00:00", "end": "2099-03-05T22:00:00"}])
    );
    assert_eq!(
        (&known["booking_link"], &known["price_estimate"]["high"]),
        (&json!("https://www.sevenrooms.com/reservations/gron"), &json!("30"))
    );
    assert!(option(&report, "Okse").is_null() && option(&report, "Frokost").is_null());
    assert_eq!(town.server.count("/api-yoa/availability/widget/range"), 0);

    sandbox.write(
        "corrobora.toml",
        format!("sevenrooms = true\n[tables]\nHavn = '{}'", town.server.at("/havn/tables")),
    );
    let report = sandbox.json(&DINNER);
    assert_eq!(
        (&option(&report, "Grøn")["table"], &option(&report, "Havn")["table"]),
        (&json!("available"), &json!("full"))
    );
    assert!(all(&report["summary"], "text").contains("available at 19:00 on"));
}

#[test]
fn opentable_is_asked_with_a_token_that_is_never_stored() {
    let town = Town::with(|request| match request.path() {
        "/gron" => {
            Some(page("Grøn", "Welcome. <a href='https://www.opentable.com/restref/client/?rid=42'>Book</a>"))
        }
        "/api/v2/oauth/token" if request.head.contains(&"Basic aWQ6cGFydG5lci1zZWNyZXQ=".to_lowercase()) => {
            Some(Reply::json(json!({"access_token": "short-lived"})))
        }
        "/v2/availability/42" if request.head.contains("bearer short-lived") => {
            Some(Reply::json(json!({"times_available": [{"time": "2099-03-05T20:15"}]})))
        }
        _ => None,
    });
    let sandbox = sandbox(&town).with("OPENTABLE_API_KEY", "id:partner-secret");
    assert_eq!(
        option(&sandbox.json(&DINNER), "Grøn")["availability_windows"][0],
        json!({"type": "table", "start": "2099-03-05T20:15:00"})
    );
    assert!(!sandbox.home_holds("short-lived") && !sandbox.home_holds("partner-secret"));
}

#[test]
fn an_agent_has_its_own_model_prompt_tools_and_time() {
    let town = Town::with(services);
    let (sandbox, model) = (
        sandbox(&town),
        model(|_| says(json!({"cuisines": ["seafood"], "neighbourhoods": [], "dietary_needs": []}))),
    );
    sandbox.write("corrobora.toml", "[agents.dining]\nmodel = 'small'\ntemperature = 0.25\nprompt = 'You are a concierge.'\ntime = '4s'\ntools = ['places', 'chat']");
    town.state.lock().unwrap().stalled = Some("action=parse");
    let report =
        sandbox.json(&["dining", "Varde", "--wishes", "something from the ocean", "--model-url", &model.url]);
    assert_eq!(
        (&report["status"], &report["data"]["output"]["options"][0]["name"]),
        (&json!("partial"), &json!("Havn"))
    );
    assert!(all(&report["gaps"], "message").contains("4 s ran out") && town.server.count("/search") == 0);
    assert!(
        ["small", "0.25", "You are a concierge."]
            .iter()
            .all(|words| model.requests()[0].body.contains(words))
    );
}

#[test]
fn visas_take_names_several_passports_and_the_users_own_table() {
    let town = Town::with(services);
    let sandbox = sandbox(&town);
    let output = sandbox.json(&[
        "visas",
        "--passport",
        "NA,United Kingdom",
        "--destination",
        "dinamarca",
        "--days",
        "91",
    ])["data"]["output"]
        .take();
    assert_eq!(
        (&output["rules"][0]["status"], &output["rules"][1]["too_long"], &output["data_date"]),
        (&json!("visa_required"), &json!(true), &json!("2098-05-03"))
    );
    sandbox.json(&["visas", "--passport", "GBR", "--destination", "DK"]);
    assert_eq!(town.server.count("/imorte/passport-index-data/main/passport-index.json"), 1);
    sandbox
        .run(&["visas", "--passport", "Germny", "--destination", "DK"])
        .expect(2)
        .says("did you mean Germany");
    sandbox.write(
        "own.csv",
        "\u{feff}Visas\r\n\r\nPASSPORT;Destination;Requirement\r\nUnited Kingdom;Denmark;30\r\n",
    );
    sandbox
        .with("CORROBORA_VISA_TABLE", "own.csv")
        .run(&["visas", "--passport", "GB", "--destination", "DK"])
        .expect(0)
        .says("up to 30 days")
        .says("says otherwise");
}

#[test]
fn departures_follow_the_calendar_past_midnight_and_by_headway() {
    let sandbox = Sandbox::new();
    let mut feed = zip::ZipWriter::new(std::fs::File::create(sandbox.path("feed.zip")).unwrap());
    for (name, text) in [
        ("agency", "\u{feff}agency_timezone,agency_name\r\nEurope/Copenhagen,Varde Bus"),
        ("stops", "stop_id,stop_name,parent_station\nh,Harbour,\n01,Quay A,h\n02,Mill,"),
        ("routes", "route_id,route_short_name\nn,N1\nd,7"),
        (
            "trips",
            "trip_id,route_id,service_id,trip_headsign\nnight,n,thu,Mill\nday,d,fri,Mill\nback,d,fri,Harbour\noff,d,not,Mill",
        ),
        (
            "stop_times",
            "trip_id,stop_id,departure_time,stop_sequence\nnight,01,24:30:00,1\nnight,02,,2\nday,01,00:00:00,1\nday,02,00:09:00,2\nback,02,05:00:00,1\nback,01,05:09:00,2\noff,01,04:00:00,1\noff,02,04:09:00,2",
        ),
        ("frequencies", "trip_id,start_time,end_time,headway_secs\nday,06:00:00,06:30:00,900"),
        (
            "calendar",
            "service_id,start_date,end_date,thursday,friday\nthu,20990101,20991231,1,0\nnot,20990101,20991231,0,1",
        ),
        ("calendar_dates", "service_id,date,exception_type\nfri,20990306,1\nnot,20990306,2"),
    ] {
        feed.start_file(format!("feed/{name}.txt"), zip::write::SimpleFileOptions::default()).unwrap();
        feed.write_all(text.as_bytes()).unwrap();
    }
    feed.finish().unwrap();
    let ask = |time| ["transit", "--gtfs", "feed.zip", "--stop", "harbour", "--time", time];
    let board = sandbox.json(&ask("2099-03-06 00:10"))["data"]["output"]["stops"][0].take();
    assert_eq!(
        all(&board["departures"], "time"),
        "2099-03-06T00:30:00\n2099-03-06T06:00:00\n2099-03-06T06:15:00"
    );
    assert_eq!(board["lines"], json!(["7", "N1"]));
    sandbox.run(&ask("2100-03-06 00:10")).says("covers 2099-01-01 to 2099-12-31");
}
