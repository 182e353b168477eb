//! Hotel missions, and their tools by themselves.

use serde_json::{Value, json};

use crate::support::town::{JPEG, STAY, Town};
use crate::support::*;

fn hotels<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["hotels", "Varde"], &STAY[..], more].concat()
}

fn with_yt_dlp(sandbox: Sandbox) -> Sandbox {
    let folder = repository().join("target/tools/python/bin");
    assert!(folder.join("yt-dlp").exists(), "run scripts/test");
    sandbox.with("PATH", &format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
}

fn names(report: &Value) -> Vec<&str> {
    items(&report["data"]["hotels"]).iter().map(|hotel| hotel["id"].as_str().unwrap()).collect()
}

#[test]
fn with_no_key_there_is_a_comparison_to_book_from() {
    let town = Town::start();
    let sandbox = town.sandbox();
    let ran = sandbox.run(&hotels(&["--want", "spa", "--budget", "300EUR", "--id", "h"])).expect(0);
    let wanted = [
        "The best match is Alma Palace Varde: 233.33 EUR a night, 700 EUR (840 USD) for the stay, tax not stated, from Innkeep.",
        "(<https://deals.example/a>)",
        "Sources disagree on its stars: 4 (OpenStreetMap); 5 (trivago)",
        "over the budget",
        "no price to hold against the budget",
        "exchange rates of 2026-12-23",
        "too little history",
        "“the breakfast here was really delicious”",
        "watch?v=alma#t=83s",
        "*Against, on cleanliness:* “The bathroom was filthy",
        "With SERPAPI_API_KEY",
        "Photo by A synthetic author, CC BY-NC 2.0",
        "not a whole JPEG",
    ];
    let text = wanted.iter().fold(ran, |ran, words| ran.says(words)).out;
    assert!(
        !text.contains("v=other")
            && !text.contains("dusk")
            && !text.contains("90 USD")
            && !sandbox.home_holds("Praise trivago")
    );
    assert_eq!(
        names(&sandbox.json(&["export", "h"])),
        ["alma-palace-varde", "hotel-fjord", "nordic", "nordic-2"]
    );
    let record: Value =
        serde_json::from_str(&sandbox.read("home/missions/h/hotels/alma-palace-varde.json")).unwrap();
    assert_eq!(
        (
            &record["address"]["by"],
            &record["stars"]["others"][0]["value"],
            items(&record["source_urls"]).len()
        ),
        (&json!("OpenStreetMap"), &json!(4.), 3)
    );
    let credits: Value =
        serde_json::from_str(&sandbox.read("home/missions/h/photos/alma-palace-varde/credits.json")).unwrap();
    assert_eq!(
        std::fs::read(
            sandbox
                .path("home/missions/h/photos/alma-palace-varde")
                .join(credits[0]["file"].as_str().unwrap())
        )
        .unwrap(),
        JPEG
    );
    assert!(
        sandbox.path("home/missions/h/candidates.json").exists()
            && town.server.count("/thumb/Hotel-Fjord.jpg") == 0
    );
    assert!(
        !sandbox
            .run(&["export", "h", "--format", "html"])
            .says("<img src=\"data:image/jpeg")
            .says("class=\"bars\"")
            .out
            .contains("<script")
    );
    sandbox.run(&["verify", "h"]).expect(0);
}

#[test]
fn a_key_adds_sellers_and_reviews_and_a_limit_is_never_broken_silently() {
    let town = Town::start();
    let sandbox = town.sandbox().with("SERPAPI_API_KEY", "serp-secret-key");
    let ran = sandbox
        .run(&hotels(&["--budget", "600EUR/stay", "--top", "200", "--only", "prices,reviews"]))
        .expect(0)
        .says("| Hotel | Lowest | Innkeep, the stay | Roomly, the stay |");
    let ran =
        ran.says("750 EUR with tax").says("without 1 duplicate").says("*Against, on rooms:* “La habitación");
    ran.says("No hotel with a known price is within your budget of 600 EUR for the stay. The nearest is");
    assert!(!sandbox.home_holds("serp-secret") && town.server.count("/watch") == 0);
}

#[test]
fn with_any_one_source_down_the_report_is_partial_and_names_it() {
    let (town, down) = (Town::start(), Server::start(|_| Reply::status(403)));
    let sources = [
        ("PHOTON", "Photon"),
        ("OVERPASS", "OpenStreetMap"),
        ("WIKIVOYAGE", "Wikivoyage"),
        ("TRIVAGO", "trivago"),
        ("SERPAPI", "Google Hotels"),
        ("SEARXNG", "SearXNG"),
        ("COMMONS", "Commons"),
        ("ECB", "ECB"),
    ];
    for (service, name) in sources {
        let report = town
            .sandbox()
            .with("SERPAPI_API_KEY", "some-long-key")
            .with(&format!("CORROBORA_{service}_URL"), &down.url)
            .json(&hotels(&[]));
        assert!(
            report["status"] == "partial"
                && all(&report["gaps"], "subject").contains(name)
                && !names(&report).is_empty(),
            "{service}: {}",
            report["gaps"]
        );
    }
}

#[test]
fn killed_in_each_phase_it_resumes_and_is_mailed_once() {
    let town = Town::start();
    let (mailpit, sandbox) =
        Mailpit::start(with_yt_dlp(town.sandbox().with("SERPAPI_API_KEY", "some-long-key")));
    let whole =
        timeless(with_yt_dlp(town.sandbox().with("SERPAPI_API_KEY", "some-long-key")).json(&hotels(&[])));
    town.server.forget();
    let mut args = hotels(&["--id", "h", "--email", "bo@example.org", "--yes"]);
    for phase in ["interpreter", "eurofxref", "hotels_reviews", "thumb", "youtube", "timedtext"] {
        town.state.lock().unwrap().stalled = Some(phase);
        let asked = || town.server.requests().iter().filter(|request| request.target.contains(phase)).count();
        let before = asked();
        let child = Daemon(
            sandbox.spawn(
                &[&args[..], if before == 0 && phase == "interpreter" { &["--parallel", "1"] } else { &[] }]
                    .concat(),
            ),
        );
        wait_until(|| asked() > before);
        drop(child);
        args = vec!["resume", "h"];
    }
    town.state.lock().unwrap().stalled = None;
    let resumed = timeless(sandbox.json(&args));
    assert!(resumed == whole && resumed.to_string().contains("really delicious"));
    assert!(sandbox.events("h").iter().any(|event| event["provider"] == "yt-dlp" && event["status"] == "ok"));
    sandbox.json(&args);
    assert_eq!((mailpit.count(), town.server.count("/api")), (1, 1));
}

#[test]
#[ignore = "needs CORROBORA_RECORDINGS"]
fn a_whole_mission_runs_over_the_recorded_replies() {
    let folder = std::path::PathBuf::from(std::env::var_os("CORROBORA_RECORDINGS").unwrap());
    let town = Town::with(move |request| {
        let file = match request.path() {
            // The recordings are of different towns, so none is held against a position.
            "/api" => return Some(Reply::status(403)),
            "/mcp" if request.body.contains("tools/call") => "trivago/accommodation-search.json",
            "/search.json" if request.target.contains("reviews") => return None,
            "/search.json" if request.target.contains("property_token") => {
                return Some(Reply::json(json!({"error": "Google Hotels hasn't returned any results."})));
            }
            "/search.json" => "serpapi-hotels/search-reykjavik.json",
            "/w/api.php" if request.target.contains("imageinfo") => "commons/imageinfo.json",
            "/w/api.php" => {
                return Some(Reply::json(
                    json!({"parse": {"title": "Varde", "wikitext": std::fs::read_to_string(folder.join("wikivoyage/en-tokyo-roppongi.wikitext")).unwrap()}}),
                ));
            }
            "/stats/eurofxref/eurofxref-daily.xml" => "ecb/eurofxref-daily.xml",
            "/fjord" => "jsonld/hotel-en-devang.html",
            "/search" if request.target.contains("youtube") => {
                return Some(Reply::json(
                    json!({"results": [{"url": format!("{}/watch?v=a", request.base), "title": "Riu Plaza Fishermans Wharf, Varde"}]}),
                ));
            }
            "/api/timedtext.vtt" => "youtube-captions/auto-rolling.en.vtt",
            _ => return None,
        };
        Some(Reply::text(200, std::fs::read(folder.join(file)).unwrap()))
    });
    let (mailpit, sandbox) =
        Mailpit::start(with_yt_dlp(town.sandbox().with("SERPAPI_API_KEY", "some-long-key")));
    let report = sandbox.json(&hotels(&[
        "--id",
        "h",
        "--top",
        "40",
        "--stars",
        "4",
        "--email",
        "bo@example.org",
        "--yes",
    ]));
    assert_eq!((&report["data"]["found"], mailpit.count()), (&json!(31), 1));
    assert!(report.to_string().contains("755.73 EUR (891 USD)"), "{}", all(&report["summary"], "text"));
    assert!(items(&report["sources"]).iter().any(|source| source["origin"] == "video"), "{}", report["gaps"]);
    sandbox.run(&["verify", "h"]).expect(0);
}

#[test]
fn a_shortlist_with_own_reviews_and_prices_is_compared_and_can_be_taken_up_again() {
    let town = Town::start();
    let sandbox = town.sandbox();
    sandbox.write("list.txt", "Alma Palace\r\nCasa Nova\r\n");
    sandbox.write(
        "reviews.csv",
        "hotel;review;rating\nCasa Nova;Great location and a lovely pool.;4,5\nElsewhere;Fine.;3",
    );
    sandbox.write("prices.csv", "Date,Hotel,Price\n2026-01-10,Alma Palace,300\n2026-02-10,Alma Palace,$360\n2026-02-20,alma palace,300\n".replace('$', "USD "));
    let ran = sandbox
        .run(&hotels(&[
            "--id",
            "a",
            "--shortlist",
            "list.txt",
            "--reviews",
            "reviews.csv",
            "--prices",
            "prices.csv",
        ]))
        .expect(0);
    ran.says("is 22% below its usual 300 EUR").says("Great location").says("Your reviews of “Elsewhere”");
    town.server.forget();
    let again = sandbox.json(&["hotels", "--from", "a", "--only", "prices", "--search", "searxng"]);
    assert!(
        names(&again) == ["alma-palace", "casa-nova"]
            && again.to_string().contains("22% below")
            && town.server.count("/mcp") == 0
    );
    sandbox
        .run(&["prices", "prices.csv", "--currency", "EUR"])
        .expect(0)
        .says("3 prices are in the history")
        .says("too little history");
}

#[test]
fn reviews_are_ranked_on_one_footing_however_the_file_was_saved() {
    let sandbox = Sandbox::new();
    let rows = (0..40)
        .map(|n| format!("Alma,\"Stay {n} was great, and the staff were kind.\",9.4/10\n"))
        .collect::<String>()
        + "Café Nova,Perfect.,5\n";
    sandbox.write("a.csv", format!("venue,text,rating\n{rows}"));
    let saved = format!(
        "Guest reviews\r\n\r\nVenue;Review;Stars\r\n{}",
        rows.replace(",\"", ";\"")
            .replace("\",9.4", "\";9,4")
            .replace(",Perfect.,", ";Perfect.;")
            .replace('\n', "\r\n")
    );
    sandbox.write("b.csv", encoding_rs::WINDOWS_1252.encode(&saved).0);
    let [clean, other] = ["a.csv", "b.csv"].map(|file| sandbox.json(&["reviews", file])["data"].take());
    assert!(clean == other && all(&clean["venues"], "name") == "Alma\nCafé Nova");
    sandbox.write("each.jsonl", r#"{"id": 7, "text": "Tasty food, but rude staff."}"#);
    let each = sandbox.json(&["reviews", "each.jsonl", "--each"]);
    assert_eq!((&each["id"], all(&each["aspects"], "polarity")), (&json!(7), "positive\nnegative".into()));
    sandbox.write("bad.csv", "text,rating\nFine,good");
    sandbox.run(&["reviews", "bad.csv"]).expect(2).says("bad.csv, line 2");
}

#[test]
fn wrong_input_is_refused_with_its_remedy() {
    let town = Town::start();
    let run = |place, from, to, more: &[&str]| {
        town.sandbox().run(&[&["hotels", place, "--check-in", from, "--check-out", to], more].concat())
    };
    run("Varde", "2020-03-05", "2020-03-08", &[]).expect(2).says("in the past");
    run("Varde", "2099-03-08", "2099-03-05", &[]).expect(2).says("not after the check-in");
    let cases = [
        ("--budget", "300XYZ", "not a known currency"),
        ("--budget", "300 per person", "for all rooms"),
        ("--rooms", "3", "needs an adult"),
        ("--weights", "cost=1", "The names are"),
        ("--email", "a@example.org\nBcc: b@example.org", "line break"),
    ];
    cases.iter().for_each(|(flag, value, words)| {
        drop(run("Varde", "2099-03-05", "2099-03-08", &[flag, value]).expect(2).says(words))
    });
    assert!(town.server.requests().is_empty());
    run("Norvik", "2099-03-05", "2099-03-08", &[]).expect(1).says("- Norvik, Sweden\n- Norvik, Norway");
    run("Nowhere", "2099-03-05", "2099-03-08", &[]).expect(1).says("Check its spelling");
}
