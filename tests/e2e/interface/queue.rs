//! The queue's job, result and card, on which other people's workers and orchestrators rely.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::members::Members;
use crate::support::town::Town;
use crate::support::*;

fn cards() -> Vec<Value> {
    Sandbox::new().run(&["agents", "--format", "json"]).expect(0).lines()
}

/// A card's schemas are held by what they describe, and not by how they are written.
fn with_empty_schemas(mut card: Value) -> Value {
    for side in ["input", "output"] {
        card[side].as_object_mut().expect(side).clear();
    }
    card
}

/// Parses the value of `field` in each entry of a stream.
fn entries(redis: &Redis, stream: &str, field: &str) -> Vec<Value> {
    let mut found = Vec::new();
    for entry in redis.say::<Vec<redis::Value>>(&["XRANGE", stream, "-", "+"]) {
        let (_id, fields): (String, HashMap<String, String>) = redis::from_redis_value(entry).unwrap();
        found.push(serde_json::from_str(&fields[field]).unwrap());
    }
    found
}

#[test]
fn every_specialist_still_takes_its_payload() {
    let mut members = Members::default();
    for card in cards() {
        members.add_schema(card["name"].as_str().unwrap(), &card["input"], &card["input"]);
    }
    members.assert_takes_all_in("agent-inputs.txt");
}

#[test]
fn every_specialist_keeps_its_output() {
    let mut members = Members::default();
    for card in cards() {
        members.add_schema(card["name"].as_str().unwrap(), &card["output"], &card["output"]);
    }
    members.assert_gives_all_in("agent-outputs.txt");
}

#[test]
fn what_a_worker_writes_keeps_its_members() {
    let town = Town::start();
    let redis = Redis::start();
    let listener = Server::start(|_| Reply::status(204));
    let sandbox = town
        .sandbox()
        .with("CORROBORA_REDIS_URL", &redis.url())
        .with("CORROBORA_CALLBACK_SECRET", "a-shared-secret");
    let worker = redis.worker(&sandbox, &["dining", "--search", "searxng", "--callback", &listener.url]);
    let mut members = Members::default();

    let payload = json!({"place": "Varde", "time": "2099-03-05 19:30"});
    let fullest = json!({
        "v": 1, "job_id": "fullest", "agent": "dining", "payload": payload, "deadline": "2099-01-01T00:00:00Z",
        "budget": {"calls": 100, "tokens": 1000, "usd": 1.5}, "today": "2099-03-01", "fresh": true, "events": true,
    });
    redis.say::<String>(&["XADD", "jobs:dining", "*", "job", &fullest.to_string()]);
    redis.send("dining", "least", payload);
    for id in ["fullest", "least"] {
        let result = redis.result(id);
        assert_ne!(result["status"], "failed", "{result}");
        members.add_value("result", &result);
    }
    for event in entries(&redis, "events:fullest", "event") {
        members.add_value(&format!("event(type={})", event["type"].as_str().unwrap()), &event);
    }
    wait_until(|| !listener.requests().is_empty());
    members.add_value("callback", &serde_json::from_str(&listener.requests()[0].body).unwrap());
    let card = serde_json::from_str(&redis.say::<String>(&["GET", "agent:dining"])).unwrap();
    members.add_value("card", &with_empty_schemas(card));
    members.add_value("agents show", &with_empty_schemas(sandbox.json(&["agents", "show", "dining"])));
    for listed in sandbox.run(&["agents", "--format", "json"]).expect(0).lines() {
        members.add_value("agents", &with_empty_schemas(listed));
    }

    redis.send("dining", "unfit", json!({"place": 7}));
    members.add_value("failed result", &redis.result("unfit"));
    wait_until(|| redis.count("dead:dining") == 1);
    drop(worker);
    members.add_value("agents dead", &sandbox.json(&["agents", "dead", "dining"]));
    members.add_value("agents replay", &sandbox.json(&["agents", "replay", "dining"]));
    members.assert_gives_all_in("queue-worker.txt");
}

/// The test plays a worker that writes no more than the protocol demands.
#[test]
fn a_job_keeps_its_members_and_the_least_card_and_result_are_still_taken() {
    let redis = Redis::start();
    let sandbox = Sandbox::new().with("CORROBORA_REDIS_URL", &redis.url());
    let card = json!({"v": 1, "description": "A stranger's", "input": {"type": "object"}, "output": {"type": "object"}});
    redis.say::<()>(&["SET", "agent:stranger", &card.to_string()]);
    redis.say::<()>(&["ZADD", "workers:stranger", "9999999999", "one"]);
    sandbox.write("job.json", "{}");
    let command = "agents run stranger --input job.json --format json --fresh --as-of 2099-03-01 \
                   --max-calls 9 --max-tokens 900 --max-cost 0.5 --max-time 60s";
    let child = sandbox.spawn(&command.split(' ').collect::<Vec<_>>());

    wait_until(|| !entries(&redis, "jobs:stranger", "job").is_empty());
    let job = entries(&redis, "jobs:stranger", "job").remove(0);
    let id = job["job_id"].as_str().unwrap();
    let result = json!({"job_id": id, "status": "success", "output": {"answer": 42}});
    redis.say::<()>(&["SET", &format!("result:{id}"), &result.to_string()]);
    redis.say::<()>(&["PUBLISH", &format!("done:{id}"), id]);
    assert_eq!(Ran::of(child).expect(0).json()["output"]["answer"], 42);

    let mut members = Members::default();
    members.add_value("job", &job);
    members.assert_gives_all_in("queue-job.txt");
}
