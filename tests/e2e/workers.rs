//! The queue, on a real redis-server.

use serde_json::json;

use crate::support::*;

#[test]
fn a_thousand_jobs_each_end_once_through_kills_a_freeze_and_a_restart() {
    let (mut redis, sandbox) = (Redis::start(), Sandbox::new());
    (0..1_000).for_each(|n| redis.send("echo", &format!("j{n}"), json!({"n": n, "wait_ms": 100})));
    let flags = ["echo", "--lease", "1s", "--concurrency", "4"];
    let mut workers: Vec<_> = (0..4).map(|_| redis.worker(&sandbox, &flags)).collect();
    let past = |redis: &Redis, count: usize| wait_until(|| redis.count("result:*") > count);
    past(&redis, 100);
    signal(&workers[0].0, "STOP");
    workers[1] = redis.worker(&sandbox, &flags);
    past(&redis, 400);
    workers[2] = redis.worker(&sandbox, &flags);
    redis.restart();
    past(&redis, 700);
    signal(&workers[0].0, "CONT");
    wait_until(|| redis.say::<usize>(&["XLEN", "jobs:echo"]) == 0);
    let log = redis.log();
    for n in 0..1_000 {
        assert_eq!(redis.result(&format!("j{n}"))["output"]["n"], n);
        assert_eq!(log.matches(&format!("\nresult:j{n}\r")).count(), 1, "j{n}");
    }
    assert!(log.contains("RETRYCOUNT\r\n$1\r\n2"), "no job was reclaimed");
    assert_eq!((redis.running("echo"), redis.count("dead:*")), (0, 0));
    assert!(redis.say::<i64>(&["TTL", "result:j0"]) > 0);
}

#[test]
fn a_lease_is_renewed_and_one_that_was_lost_writes_nothing() {
    let (redis, sandbox) = (Redis::start(), Sandbox::new());
    let flags = ["echo", "--lease", "1", "--concurrency", "1"];
    let mut frozen = redis.worker(&sandbox, &flags);
    redis.send("echo", "slow", json!({"wait_ms": 3_000}));
    wait_until(|| redis.running("echo") == 1);
    signal(&frozen.0, "STOP");
    let _others = [redis.worker(&sandbox, &flags), redis.worker(&sandbox, &flags)];
    assert_eq!(redis.result("slow")["status"], "success");
    assert!(!redis.log().contains("RETRYCOUNT\r\n$1\r\n3"), "it was taken from a live worker");
    redis.say::<()>(&["SET", "result:slow", "the first"]);
    signal(&frozen.0, "CONT");
    signal(&frozen.0, "TERM");
    let said = std::io::read_to_string(frozen.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("outlived its lease"), "{said}");
    assert_eq!(redis.say::<String>(&["GET", "result:slow"]), "the first");
}

#[test]
fn sigterm_drains_and_a_callback_is_signed() {
    let (redis, listener) = (Redis::start(), Server::start(|_| Reply::status(204)));
    let flags = ["echo", "--concurrency", "1", "--callback", &listener.at("/done")];
    Sandbox::new()
        .run(&[&["worker", "--redis", &redis.url(), "--agent"], &flags[..]].concat())
        .expect(2)
        .says("CORROBORA_CALLBACK_SECRET");
    let sandbox = Sandbox::new().with("CORROBORA_CALLBACK_SECRET", "a-shared-secret");
    let mut worker = redis.worker(&sandbox, &flags);
    ["first", "second"].iter().for_each(|id| redis.send("echo", id, json!({"wait_ms": 2_000})));
    wait_until(|| redis.running("echo") == 1);
    signal(&worker.0, "TERM");
    assert!(worker.0.wait().unwrap().success());
    assert_eq!((redis.count("result:first"), redis.count("result:second"), redis.running("echo")), (1, 0, 0));
    let notice = &listener.requests()[0];
    let header = |name: &str| notice.head.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim();
    sandbox.write("signed", format!("{}.{}", header("x-corrobora-timestamp:"), notice.body));
    let digest = Ran::from(
        sandbox
            .program("openssl")
            .args(["dgst", "-sha256", "-hmac", "a-shared-secret", "-r", "signed"])
            .output()
            .unwrap(),
    )
    .out;
    assert_eq!((notice.path(), header("x-corrobora-signature: sha256=")), ("/done", &digest[..64]));
    let listed = sandbox.run(&["agents", "--redis", &redis.url(), "--format", "json"]).lines();
    let echo = listed.iter().find(|agent| agent["name"] == "echo").unwrap();
    assert_eq!(
        (&echo["workers"], &echo["waiting"], &echo["input"]["type"]),
        (&json!(0), &json!(1), &json!("object"))
    );
}

#[test]
fn jobs_that_do_not_parse_or_keep_failing_are_dead_letters_that_can_be_replayed() {
    let (redis, web) = (Redis::start(), Web::start());
    let sandbox = Sandbox::new().with("CORROBORA_REDIS_URL", &redis.url());
    let _worker = redis.worker(&sandbox, &[&["research"], &web.ask(&[])[1..]].concat());
    Web::set(&web.down, true);
    redis.say::<String>(&["XADD", "jobs:research", "*", "job", "{not json"]);
    redis.say::<String>(&["XADD", "jobs:research", "*", "job", r#"{"v": 2, "job_id": "new"}"#]);
    redis.send("research", "unfit", json!({"question": 7}));
    redis.send("research", "down", json!({"question": QUESTION}));
    ["new", "unfit", "down"].iter().for_each(|id| assert_eq!(redis.result(id)["status"], "failed"));
    sandbox
        .run(&["agents", "dead", "research"])
        .expect(0)
        .says("not JSON")
        .says("version 2")
        .says("brief is not valid")
        .says("failed 3 times");
    drop(_worker);
    Web::set(&web.down, false);
    sandbox.run(&["agents", "replay", "research", "nope"]).expect(2).says("no dead letter");
    sandbox.run(&["agents", "replay", "research", "down"]).expect(0);
    let _worker = redis.worker(&sandbox, &[&["research"], &web.ask(&[])[1..]].concat());
    assert!(all(&redis.result("down")["summary"], "text").contains("1,149"));
    assert_eq!(redis.say::<usize>(&["XLEN", "dead:research"]), 3);
}

#[test]
fn a_killed_orchestrator_collects_its_result_and_cancelling_reaches_the_worker() {
    let redis = Redis::start();
    let sandbox = Sandbox::new().with("CORROBORA_REDIS_URL", &redis.url());
    let _worker = redis.worker(&sandbox, &["echo"]);
    let start = |id: &str, wait: u32| {
        sandbox.write("job.json", json!({"wait_ms": wait}).to_string());
        let child = Daemon(sandbox.spawn(&["agents", "run", "echo", "--input", "job.json", "--id", id]));
        wait_until(|| redis.running("echo") == 1);
        child
    };
    drop(start("killed", 2_000));
    wait_until(|| redis.count("result:*") == 1);
    assert_eq!(sandbox.json(&["resume", "killed"])["data"]["output"]["wait_ms"], 2_000);
    assert_eq!(redis.log().matches("XADD\r\n$9\r\njobs:echo").count(), 1);
    let _endless = start("endless", 3_000_000);
    sandbox.run(&["cancel", "endless"]).expect(0);
    wait_until(|| redis.running("echo") == 0);
    assert!(!sandbox.home_holds(Redis::PASSWORD));
}

#[test]
fn ask_gives_the_same_report_through_workers_whose_calls_count_and_show() {
    let (redis, web) = (Redis::start(), Web::start());
    let local = Sandbox::new().json(&web.ask(&[]));
    let (theirs, ours) = (Sandbox::new(), Sandbox::new());
    let _worker = redis.worker(&theirs, &[&["research"], &web.ask(&[])[1..]].concat());
    let remote = ours.json(&[QUESTION, "--redis", &redis.url(), "--id", "far"]);
    assert_eq!(remote["spend"], local["spend"]);
    assert_eq!(timeless(remote), timeless(local));
    assert!(
        ours.events("far").iter().any(|event| event["type"] == "tool_call" && event["provider"] == "SearXNG")
    );
    web.server.forget();
    let capped = ours
        .run(&[QUESTION, "--redis", &redis.url(), "--max-calls", "8", "--fresh", "--format", "json"])
        .json();
    assert!(
        all(&capped["gaps"], "cause").contains("cap")
            && (1..=8).contains(&capped["spend"]["calls"].as_u64().unwrap()),
        "{capped}"
    );
    assert!(!theirs.path("home").exists());
}

#[test]
fn what_stands_in_a_jobs_way_is_named() {
    let (redis, sandbox) = (Redis::start(), Sandbox::new().with("CORROBORA_WORKER_WAIT", "1s"));
    sandbox.write("job.json", "{}");
    let run = |agent: &str, url: &str| {
        sandbox.run(&["agents", "run", agent, "--input", "job.json", "--redis", url])
    };
    run("echo", &format!("redis://127.0.0.1:{}", free_port())).expect(1).says("cannot be reached");
    let wrong = run("echo", &redis.url().replace("word", "guess")).expect(1).says("password");
    assert!(!wrong.err.contains("secret-guess"));
    run("echo", "localhost:6379").expect(2).says("redis://HOST");
    run("dinning", &redis.url()).expect(2).says("did you mean `dining`");
    run("visas", &redis.url()).expect(2).says("passport");
    run("echo", &redis.url()).expect(1).says("no live worker");
    sandbox.run(&[QUESTION, "--redis", &redis.url()]).expect(1).says("no live worker for `research`");
    sandbox.run(&["worker", "--agent", "echo"]).expect(2).says("--redis");
}

#[test]
fn redis_is_reached_over_tls() {
    let (sandbox, port) = (Sandbox::new(), free_port());
    let (certificate, url) = (certificate(&sandbox), format!("rediss://127.0.0.1:{port}"));
    let flags = format!(
        "--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
    );
    let _redis = Daemon::listening(sandbox.program("redis-server").args(flags.split(' ')), port);
    sandbox.run(&["agents", "--redis", &url]).expect(1).says("certificate");
    sandbox
        .with("SSL_CERT_FILE", &certificate)
        .run(&["agents", "--redis", &url])
        .expect(0)
        .says("no live worker");
}

#[test]
fn a_worker_waits_for_a_redis_that_is_not_up_yet() {
    use std::io::BufRead;
    let (mut redis, sandbox) = (Redis::start(), Sandbox::new());
    redis.stop();
    let mut worker = Daemon(sandbox.spawn(&["worker", "--redis", &redis.url(), "--agent", "echo"]));
    let mut line = String::new();
    std::io::BufReader::new(worker.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("Waiting for it"), "{line}");
    redis.restart();
    redis.send("echo", "late", json!({}));
    assert_eq!(redis.result("late")["status"], "success");
}
