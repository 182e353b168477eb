//! However a mission's process dies, resuming gives the same report and repeats no committed call.

use serde_json::Value;

use crate::lifecycle::stuck;
use crate::support::*;

/// `--fresh`, so that the cache cannot stand in for the journal.
fn ask(web: &Web) -> Vec<&str> {
    web.ask(&["--id", "m", "--fresh", "--depth", "quick", "--format", "json"])
}

fn unbroken(args: &[&str]) -> Value {
    timeless(Sandbox::new().run(args).expect(0).json())
}

/// Whether the command died at the failpoint, rather than ending first.
pub fn crashes(sandbox: &Sandbox, args: &[&str], failpoint: &str) -> bool {
    let mut shell = sandbox.program("sh");
    shell
        .args(["-c", r#"ulimit -c 0; exec "$@""#, "sh", BINARY])
        .args(args)
        .env("CORROBORA_FAILPOINT", failpoint);
    let ran = Ran::from(shell.output().unwrap());
    assert!(matches!(ran.code, None | Some(0)), "{failpoint}: {}", ran.err);
    ran.code.is_none()
}

/// The queries and addresses whose replies are in the store, as the server sees them.
fn committed(sandbox: &Sandbox) -> Vec<String> {
    let database = sandbox.database();
    let mut results = database
        .prepare("SELECT event ->> 'target' FROM events WHERE event ->> 'type' = 'tool_result'")
        .unwrap();
    results.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn target(request: &Request) -> String {
    let url = url::Url::parse(&format!("{}{}", request.base, request.target)).unwrap();
    url.query_pairs().find(|(name, _)| name == "q").map_or(url.to_string(), |(_, query)| query.into_owned())
}

/// Carries on after a crash, and checks everything that must hold.
fn recover(sandbox: &Sandbox, web: &Web, expected: &Value, when: &str) {
    sandbox.assert_sound();
    let paid = committed(sandbox);
    assert_eq!(paid.len() as i64, sandbox.count("journal"), "{when}");
    web.server.forget();
    let args =
        if sandbox.count("missions") == 0 { ask(web) } else { vec!["resume", "m", "--format", "json"] };
    assert_eq!(timeless(sandbox.run(&args).expect(0).json()), *expected, "{when}");
    let repeated: Vec<_> =
        web.server.requests().iter().map(target).filter(|target| paid.contains(target)).collect();
    assert!(repeated.is_empty(), "{when}: {repeated:?}");
    sandbox.assert_sound();
    assert_eq!(std::fs::read_dir(sandbox.path("home/research")).unwrap().count(), 1, "{when}");
    assert_eq!(
        sandbox.count("events WHERE event ->> 'type' = 'final' AND seq = (SELECT max(seq) FROM events)"),
        1,
        "{when}"
    );
    assert_eq!(sandbox.count("events WHERE event ->> '$.section.kind' = 'summary'"), 1, "{when}");
    // Seven calls, and any search that was in flight.
    assert_eq!(sandbox.count("missions WHERE calls BETWEEN 7 AND 13"), 1, "{when}");
}

fn sweep(point: &str) {
    let web = Web::start();
    let expected = unbroken(&ask(&web));
    let mut commit = 1;
    loop {
        let (sandbox, failpoint) = (Sandbox::new(), format!("{point}:{commit}"));
        if !crashes(&sandbox, &ask(&web), &failpoint) {
            break;
        }
        recover(&sandbox, &web, &expected, &failpoint);
        commit += 1;
    }
    assert!(commit > 30, "only {commit} commits were swept");
}

#[test]
fn a_crash_before_any_commit_loses_nothing() {
    sweep("before-commit");
}

#[test]
fn a_crash_after_any_commit_loses_nothing() {
    sweep("after-commit");
}

#[test]
fn a_second_crash_during_recovery_loses_nothing() {
    let web = Web::start();
    let expected = unbroken(&ask(&web));
    for second in 1..=10 {
        let sandbox = Sandbox::new();
        assert!(crashes(&sandbox, &ask(&web), &format!("after-commit:{}", 8 + second)));
        assert!(crashes(
            &sandbox,
            &["resume", "m"],
            &format!("{}-commit:{second}", ["before", "after"][second % 2])
        ));
        recover(&sandbox, &web, &expected, &format!("second crash {second}"));
    }
}

#[test]
fn a_killed_mission_is_resumable_at_once() {
    let (web, sandbox) = (Web::start(), Sandbox::new());
    let expected = unbroken(&web.ask(&["--format", "json"]));
    web.server.forget();
    let child = stuck(&sandbox, &web);
    signal(&child, "KILL");
    assert_eq!(Ran::of(child).code, None);
    assert_eq!(sandbox.events("m").last().unwrap()["type"], "final");
    sandbox.run(&["status", "m"]).says("paused").says("corrobora resume m");
    web.server.forget();
    assert_eq!(timeless(sandbox.json(&["resume", "m"])), expected);
    assert_eq!(web.server.requests().iter().map(Request::path).collect::<Vec<_>>(), ["/tolls"]);
    sandbox.assert_sound();
}

/// The home is a small file system in a mount namespace of its own, and is copied out once it is full.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_the_mission_with_a_remedy_and_loses_nothing() {
    const SCRIPT: &str = r#"mkdir small && mount -t tmpfs -o "size=$SIZE" tmpfs small || exit 99
        CORROBORA_HOME=small/home "$@"; code=$?; cp -r small/home home; exit $code"#;
    let web = Web::start();
    let expected = unbroken(&ask(&web));
    for size in ["400k", "600k", "800k"] {
        let sandbox = Sandbox::new().with("SIZE", size);
        let mut command = sandbox.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", SCRIPT, "sh", BINARY]).args(ask(&web));
        Ran::from(command.output().unwrap()).expect(1).says("Free some space").says("corrobora resume m");
        recover(&sandbox, &web, &expected, size);
    }
}
