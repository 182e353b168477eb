//! The HTTP API.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_mission_is_started_once_followed_and_fetched_in_every_form() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let api = Api::start(&sandbox, &web.ask(&[])[1..]);
    let request = json!({"question": QUESTION, "depth": "quick", "idempotency_key": "k"});
    let mission = api.submit(request.clone());
    assert_eq!(api.submit(request), mission);
    assert_eq!(
        api.json("POST /api/missions", json!({"question": "Another?", "idempotency_key": "k"})).0,
        409
    );
    let events = api.events(&mission, "");
    assert_eq!(events, sandbox.events(mission.rsplit('/').next().unwrap()));
    assert_eq!(api.events(&mission, "Last-Event-ID: 5\r\n"), events[5..]);
    assert_eq!(api.send(&format!("GET {mission}/events?after={}", events.len()), "", "").0, 204);

    let quote = api.get(&format!("{mission}/report"))["summary"][0]["quotes"][0].take();
    let source = api.get(&format!("{mission}/sources/{}", quote["source"].as_str().unwrap()));
    assert_eq!(
        source["text"].as_str().unwrap()
            [quote["start"].as_u64().unwrap() as usize..quote["end"].as_u64().unwrap() as usize],
        quote["text"].as_str().unwrap()[..]
    );
    for (format, start) in [
        ("md", "# How"),
        ("html", "<!doctype"),
        ("bibtex", "@misc{"),
        ("docx", "PK"),
        ("bundle", "PK"),
        ("pdf", "%PDF"),
        ("rtf", "{\"error"),
    ] {
        assert!(
            api.send(&format!("GET {mission}/report?format={format}"), "", "").2.starts_with(start),
            "{format}"
        );
    }
    assert_eq!(
        ["VARDE+brid", "zeppelin"].map(|words| items(&api.get(&format!("/api/missions?q={words}"))).len()),
        [1, 0]
    );
    assert_eq!(
        [
            api.json(&format!("DELETE {mission}"), Value::Null).0,
            api.json(&format!("GET {mission}"), Value::Null).0
        ],
        [204, 404]
    );
}

#[test]
fn missions_queue_then_are_refused_and_a_restart_resumes_all_but_the_paused() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let flags = web.ask(&["--jobs", "1", "--queue", "2"]);
    let mut api = Api::start(&sandbox, &flags[1..]);
    Web::set(&web.stalled, true);
    let [running, waiting, paused] = [(); 3].map(|()| api.submit(json!({"question": QUESTION})));
    api.wait(&running, "running");
    assert_eq!(
        (api.get(&waiting)["state"].take(), api.json("POST /api/missions", json!({"question": QUESTION})).0),
        (json!("queued"), 429)
    );
    assert_eq!(api.json(&format!("GET {running}/report"), Value::Null).0, 409);
    assert_eq!(api.json(&format!("POST {paused}/pause"), Value::Null).1["state"], "paused");
    signal(&api.daemon.0, "TERM");
    assert!(api.daemon.0.wait().unwrap().success());

    Web::set(&web.stalled, false);
    let api = Api::start(&sandbox, &flags[1..]);
    [&running, &waiting].iter().for_each(|mission| api.wait(mission, "completed"));
    assert_eq!(api.get(&paused)["state"], "paused");
    api.json(&format!("POST {paused}/resume"), Value::Null);
    api.wait(&paused, "completed");
}

#[test]
fn other_hosts_other_origins_and_requests_without_the_token_are_refused() {
    Sandbox::new().run(&["serve", "--listen", "0.0.0.0:0"]).expect(2).says("CORROBORA_TOKEN");
    let sandbox = Sandbox::new().with("CORROBORA_TOKEN", "a-long-token");
    let (api, token) =
        (Api::start(&sandbox, &["--max-upload-mb", "1"]), "Authorization: Bearer a-long-token\r\n");
    let status = |headers: &str| api.send("GET /api/missions", headers, "").0;
    assert_eq!([status(token), status(""), status("Authorization: Bearer a-long-toke\r\n")], [200, 401, 401]);
    for header in [
        "Host: evil.example",
        "Host: localhost.evil.example",
        "Origin: http://evil.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
    ] {
        assert_eq!(status(&format!("{token}{header}\r\n")), 403, "{header}");
    }
    for (path, methods) in api.get("/api/openapi.json")["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| *path != "/healthz")
    {
        for method in methods.as_object().unwrap().keys() {
            assert_eq!(
                api.send(&format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], "")), "", "").0,
                401,
                "{path}"
            );
        }
    }
    assert!(api.send("GET /", "", "").1.contains("script-src 'self';"));
    assert_eq!(api.send("POST /api/missions", token, &" ".repeat((1 << 20) + 1)).0, 413);
}

#[test]
fn a_request_reads_only_what_was_granted_or_sent_and_names_no_endpoint() {
    let sandbox = Sandbox::new();
    sandbox.write("granted/a.txt", "The Varde Bridge is 1,149 m long.");
    sandbox.write("private/b.txt", "The Varde Bridge is 7 m long.");

    std::os::unix::fs::symlink(sandbox.path("private"), sandbox.path("granted/link")).unwrap();
    sandbox.json(&[QUESTION, "--docs", "private", "--id", "own"]);
    sandbox.write("private/c.txt", "The door code is 4711.");
    let api = Api::start(&sandbox, &["--docs", "granted", "--max-calls", "5"]);
    for (name, value) in [
        ("docs", json!(["../private"])),
        ("docs", json!([sandbox.path("private")])),
        ("docs", json!(["link"])),
        ("urls", json!(["file:///etc/hostname"])),
        ("searx_instance", json!("http://127.0.0.1:1")),
        ("model_url", json!("x")),
        ("strategy", json!("x")),
        ("allow_private", json!(true)),
        ("depth", json!("bottomless")),
    ] {
        assert_eq!(
            api.json("POST /api/missions", json!({"question": QUESTION, name: value})).0,
            400,
            "{name}"
        );
    }
    let report = |request: Value| {
        let mission = api.submit(request);
        api.wait(&mission, "completed");
        (api.get(&format!("{mission}/report")), mission)
    };
    let (usual, _) = report(json!({"question": QUESTION, "max_calls": 99}));
    assert!(all(&usual["summary"], "text").contains("1,149") && items(&usual["sources"]).len() == 1);
    let task: Value = serde_json::from_str(
        &sandbox.read(&format!("home/missions/{}/task.json", usual["id"].as_str().unwrap())),
    )
    .unwrap();
    assert_eq!(task["settings"]["caps"]["calls"], 5);
    assert!(
        !report(json!({"question": "What is the door code?", "from": ["own"]}))
            .0
            .to_string()
            .contains("4711")
    );
    let (sent, mission) = report(
        json!({"question": QUESTION, "files": [{"name": "../../up.txt", "text": "The Varde Bridge is 900 m long."}]}),
    );
    let path = std::path::PathBuf::from(sent["sources"][0]["uri"].as_str().unwrap());
    assert!(
        all(&sent["summary"], "text").contains("900")
            && path.starts_with(sandbox.path("home/uploads").canonicalize().unwrap())
    );
    assert!(!api.send(&format!("GET {mission}/report?format=md"), "", "").2.contains("uploads"));
    let refreshed = api.json(&format!("POST {mission}/refresh"), Value::Null).1;
    api.json(&format!("DELETE {mission}"), Value::Null);
    assert!(path.exists());
    let index = rusqlite::Connection::open(sandbox.path("home/index.db")).unwrap();
    let copies = || {
        index.query_row("SELECT count(*) FROM contents WHERE content LIKE '%900 m%'", [], |row| row.get(0))
    };
    assert_eq!(copies(), Ok(1));
    api.json(&format!("DELETE /api/missions/{}", refreshed["id"].as_str().unwrap()), Value::Null);
    assert!(!path.exists());
    assert_eq!(copies(), Ok(0));
    assert_eq!(
        api.json("POST /api/missions", json!({"question": QUESTION, "docs": [], "web": false})).0,
        400
    );
    let hotels = json!({"kind": "hotels", "place": "Varde", "check_in": "", "check_out": "", "adults": -1});
    assert!(api.json("POST /api/missions", hotels).1["error"].as_str().unwrap().starts_with("adults"));
}

#[test]
fn a_flood_is_refused_and_so_is_what_would_be_ignored() {
    let sandbox = Sandbox::new();
    let api = Api::start(&sandbox, &["--requests-per-minute", "3"]);
    assert_eq!(api.json("POST /api/missions/m/retry", json!({"depth": "deep"})).0, 400);
    assert_eq!(api.send("GET /api/missions?stat=paused", "", "").0, 400);
    assert_eq!(api.send("GET /api/missions", "", "").0, 200);
    // One more is allowed every 20 s, so a slow machine may get a few through.
    let (_, head, body) =
        (0..20).map(|_| api.send("GET /api/missions", "", "")).find(|reply| reply.0 == 429).unwrap();
    assert!(head.contains("retry-after") && body.contains("3 requests a minute"));
    assert_eq!(api.send("GET /healthz", "", "").0, 200);
}
