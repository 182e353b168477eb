//! Pausing, resuming, cancelling, retrying and deleting, from the same terminal and from a second.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use crate::support::*;

/// Mission `m`, stuck on its last page with every other call committed.
pub fn stuck(sandbox: &Sandbox, web: &Web) -> Child {
    Web::set(&web.stalled, true);
    let child =
        sandbox.command(&web.ask(&["--id", "m", "--fresh"])).env("CORROBORA_TIMEOUT", "10m").spawn().unwrap();
    wait_until(|| web.server.count("/tolls") == 1 && sandbox.count("journal WHERE capability = 'page'") == 3);
    Web::set(&web.stalled, false);
    child
}

fn view(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("home/missions/m/{name}"))).unwrap()
}

#[test]
fn a_second_terminal_sees_and_pauses_a_running_mission_but_cannot_run_it() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let child = stuck(&sandbox, &web);
    let status = sandbox.json(&["status", "m"]);
    assert_eq!(
        (&status["state"], &status["phase"], &status["spend"]["calls"]),
        (&json!("running"), &json!("read"), &json!(7))
    );
    assert!((1..100).contains(&status["percent"].as_u64().unwrap()));
    wait_until(|| view(&sandbox, "checkpoint.json")["completed_phases"] == json!(["plan", "search"]));
    sandbox.run(&["list"]).expect(0).says("running");
    sandbox.run(&["resume", "m"]).expect(1).says("running in another process");
    sandbox.run(&web.ask(&["--id", "M"])).expect(2).says("exists already");
    sandbox.run(&["export", "m"]).expect(1).says("no report yet");
    let follower = sandbox.spawn(&["events", "m", "--follow"]);

    sandbox.run(&["pause", "m"]).expect(0).says("paused");
    Ran::of(child).expect(130).says("corrobora resume m");
    assert_eq!(Ran::of(follower).lines().last().unwrap()["type"], "final");
    sandbox.run(&["resume", "m"]).expect(0).says("1,149 m");
    assert_eq!(["/search", "/register", "/gone", "/tolls"].map(|path| web.server.count(path)), [4, 1, 1, 2]);
}

#[test]
fn signals_pause_cleanly() {
    for name in ["INT", "TERM"] {
        let (web, sandbox) = (Web::start(), Sandbox::new());
        let child = stuck(&sandbox, &web);
        signal(&child, name);
        Ran::of(child).expect(130).says("corrobora resume m");
        assert_eq!(view(&sandbox, "checkpoint.json")["next_action"], "corrobora resume m");
        sandbox.run(&["resume", "m"]).expect(0);
    }
}

#[test]
fn a_cancelled_mission_cannot_be_resumed_only_retried() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let child = stuck(&sandbox, &web);
    sandbox.run(&["cancel", "m"]).expect(0);
    Ran::of(child).expect(1).says("cancelled");
    sandbox.run(&["resume", "m"]).expect(1).says("corrobora retry m");
    sandbox.run(&["pause", "m"]).expect(1).says("cannot be paused");
    sandbox.run(&["retry", "m"]).expect(0).says("1,149 m");
    assert_eq!(web.server.count("/register"), 1);
}

#[test]
fn a_running_mission_can_be_retried_or_deleted() {
    for command in ["retry", "delete"] {
        let (web, sandbox) = (Web::start(), Sandbox::new());
        let child = stuck(&sandbox, &web);
        sandbox.run(&[command, "m"]).expect(0);
        assert_ne!(Ran::of(child).code, Some(0));
        assert_eq!(sandbox.path("home/missions/m/report.md").exists(), command == "retry");
    }
}

#[test]
fn exhausted_retries_leave_the_cause_and_the_way_on() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    Web::set(&web.down, true);
    sandbox.run(&web.ask(&["--id", "m", "--depth", "quick"])).expect(1).says("after 3 attempts");
    let checkpoint = view(&sandbox, "checkpoint.json");
    assert_eq!(
        (&checkpoint["state"], &checkpoint["next_action"]),
        (&json!("failed_retryable"), &json!("corrobora resume m"))
    );
    assert!(all(&checkpoint["errors"], "message").contains("503"));
    Web::set(&web.down, false);
    let report = sandbox.json(&["resume", "m"]);
    assert_eq!(all(&report["gaps"], "subject"), web.server.at("/gone"));
    assert_eq!(view(&sandbox, "checkpoint.json")["errors"], json!([]));
}

#[test]
fn a_request_that_was_our_own_mistake_is_not_retried() {
    let (server, sandbox) = (Server::start(|_| Reply::status(400)), Sandbox::new());
    sandbox.run(&[QUESTION, "--searx-instance", &server.url, "--search", "searxng", "--id", "m"]).expect(1);
    assert!(server.requests().iter().all(|request| request.repeats == 0));
    assert_eq!(sandbox.json(&["status", "m"])["state"], "failed");
    let web = Web::start();
    sandbox
        .run(&["retry", "m", "--searx-instance", &web.server.url, "--allow-private"])
        .expect(0)
        .says("1,149 m");
}

#[test]
fn one_failed_search_makes_the_report_partial() {
    let server = Server::start(|request| match request.path() {
        "/search" if request.target.contains("latest") => Reply::status(400),
        "/search" => Web::results(request, &["/a"]),
        _ => page("Register", "The Varde Bridge is 1,149 m long."),
    });
    let report = Sandbox::new().json(&[
        QUESTION,
        "--searx-instance",
        &server.url,
        "--search",
        "searxng",
        "--allow-private",
    ]);
    assert_eq!(
        (&report["status"], all(&report["gaps"], "subject")),
        (&json!("partial"), "SearXNG".to_owned())
    );
}

#[test]
fn retry_with_more_depth_pays_only_for_what_is_new() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.run(&web.ask(&["--id", "m", "--fresh"])).expect(0);
    sandbox.run(&["retry", "m", "--depth", "deep"]).expect(0);
    assert!(web.server.count("/search") > 4);
    assert!(web.server.requests().iter().all(|request| request.repeats == 0 || request.path() == "/gone"));
    assert_eq!(view(&sandbox, "task.json")["settings"]["depth"], "deep");
}

#[test]
fn steps_run_side_by_side_up_to_the_limit() {
    for (variable, limit) in [("UNRELATED", 3), ("CORROBORA_PARALLEL", 2), ("SCOUTE_PARALLEL_WORKERS", 1)] {
        let arrived = Arc::new(AtomicUsize::new(0));
        let server = Server::start(move |request| {
            arrived.fetch_add(1, SeqCst);
            wait_until(|| arrived.load(SeqCst) >= limit);
            Web::results(request, &[])
        });
        let sandbox = Sandbox::new().with(variable, &limit.to_string());
        sandbox.run(&[QUESTION, "--searx-instance", &server.url, "--id", "m"]).expect(3);
        let steps = sandbox.events("m").into_iter().filter(|event| event["type"] == "step");
        let running = steps.scan(0, |running, event| {
            *running += if event["status"].is_null() { 1 } else { -1 };
            Some(*running)
        });
        assert_eq!(running.max(), Some(limit as i32));
    }
}

#[test]
fn events_are_numbered_stored_and_end_with_a_final_one() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let ran = sandbox.run(&web.ask(&["--id", "m", "--events"])).expect(0);
    let live: Vec<Value> = ran.err.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(live, sandbox.events("m"));
    assert!(live.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    for kind in ["state", "step", "narration", "tool_call", "tool_result", "section", "progress"] {
        assert!(live.iter().any(|event| event["type"] == kind), "{kind}");
    }
    assert_eq!(
        (&live.last().unwrap()["type"], &live.last().unwrap()["status"]),
        (&json!("final"), &json!("partial"))
    );
    assert_eq!(sandbox.run(&["events", "m", "--after", "5"]).lines(), live[5..]);
}

#[test]
fn progress_is_reported_while_nothing_happens() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let child = stuck(&sandbox, &web);
    let beats = || sandbox.count("events WHERE event ->> 'type' = 'progress'");
    let before = beats();
    wait_until(|| beats() > before);
    assert_eq!(sandbox.json(&["cancel", "m"])["phase"], "read");
    Ran::of(child).expect(1);
}

#[test]
fn unknown_and_unsafe_ids_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("outside/keep.txt", "keep");
    for command in
        ["status", "pause", "resume", "cancel", "retry", "refresh", "export", "delete", "verify", "events"]
    {
        sandbox.run(&[command, "nobody"]).expect(2).says("there is no mission nobody");
        sandbox.run(&[command, "../../outside"]).expect(2).says("is not a mission id");
    }
    sandbox.run(&[QUESTION, "--id", "../../outside"]).expect(2).says("is not a mission id");
    assert_eq!(sandbox.read("outside/keep.txt"), "keep");
}

#[test]
fn damaged_views_are_written_again_from_the_store() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let report = sandbox.run(&web.ask(&["--id", "m"])).expect(0).out;
    assert!(!sandbox.run(&["status", "m"]).err.contains("note:"));
    let whole = ["checkpoint.json", "task.json", "phase.json"].map(|name| view(&sandbox, name));
    sandbox.write("home/missions/m/checkpoint.json", "{\"research_id\": ");
    sandbox.write("home/missions/m/task.json", "");
    std::fs::remove_file(sandbox.path("home/missions/m/report.md")).unwrap();
    sandbox.run(&["status", "m"]).expect(0).says("checkpoint.json was missing, damaged").says("completed");
    assert_eq!(["checkpoint.json", "task.json", "phase.json"].map(|name| view(&sandbox, name)), whole);
    assert_eq!(sandbox.read("home/missions/m/report.md"), report);
    assert!(sandbox.read("home/missions/m/notes/read.md").contains("Read 3 of 4 pages"));
}

#[test]
fn a_newer_or_damaged_store_is_refused_and_left_as_it_is() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    sandbox.run(&web.ask(&["--id", "m"])).expect(0);
    sandbox.database().pragma_update(None, "user_version", 99).unwrap();
    let bytes = || std::fs::read(sandbox.path("home/missions.db")).unwrap();
    let before = bytes();
    sandbox.run(&["list"]).expect(1).says("newer corrobora");
    sandbox.run(&web.ask(&[])).expect(1).says("upgrade");
    assert!(bytes() == before);
    sandbox.write("home/missions.db", "not a database, but long enough to have had a header");
    sandbox.run(&["list"]).expect(1).says("looks damaged");
    assert!(bytes().starts_with(b"not a database"));
}
