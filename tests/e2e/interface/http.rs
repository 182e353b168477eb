//! The HTTP API: what its description promises, and that the server really has each route.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use super::members::Members;
use super::recorded_lines;
use crate::support::*;

const TOKEN: &str = "a-long-test-token";

struct Served {
    _daemon: Daemon,
    address: String,
}

struct Response {
    status: String,
    body: String,
}

impl Served {
    fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(&["serve", "--listen", "127.0.0.1:0", "--docs", "."]);
        let mut daemon = Daemon(command.env("CORROBORA_TOKEN", TOKEN).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(daemon.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("Listening on http://").expect(&line).to_owned();
        Self { _daemon: daemon, address }
    }

    /// `request` is a method and a path, such as "GET /healthz".
    fn send(&self, request: &str, token: &str, body: &str) -> Response {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let message = format!(
            "{request} HTTP/1.0\r\nHost: {}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n{body}",
            self.address,
            body.len()
        );
        stream.write_all(message.as_bytes()).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Response { status: head.split(' ').nth(1).unwrap().to_owned(), body: body.to_owned() }
    }

    fn description(&self) -> Value {
        serde_json::from_str(&self.send("GET /api/openapi.json", TOKEN, "").body).unwrap()
    }
}

/// One method of one path in the OpenAPI document.
struct Operation<'a> {
    name: String,
    details: &'a Value,
}

fn operations(document: &Value) -> Vec<Operation<'_>> {
    let mut found = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, details) in methods.as_object().unwrap() {
            found.push(Operation { name: format!("{} {path}", method.to_uppercase()), details });
        }
    }
    found
}

#[test]
fn every_parameter_and_request_member_is_still_taken() {
    let sandbox = Sandbox::new();
    let document = Served::start(&sandbox).description();
    let mut members = Members::default();
    for Operation { name, details } in operations(&document) {
        members.add_name(&name);
        for parameter in details["parameters"].as_array().into_iter().flatten() {
            let place = parameter["in"].as_str().unwrap();
            let path = format!("{name}.{} in {place}", parameter["name"].as_str().unwrap());
            members.add_schema(&path, &parameter["schema"], &document);
            if parameter["required"] == true {
                members.require(&path);
            }
        }
        if let Some(body) = details.get("requestBody") {
            let path = format!("{name}.body");
            members.add_schema(&path, &body["content"]["application/json"]["schema"], &document);
            if body["required"] == true {
                members.require(&path);
            }
        }
    }
    members.assert_takes_all_in("http-requests.txt");
}

#[test]
fn every_reply_keeps_its_members() {
    let sandbox = Sandbox::new();
    let document = Served::start(&sandbox).description();
    let mut members = Members::default();
    for Operation { name, details } in operations(&document) {
        for (status, response) in details["responses"].as_object().unwrap() {
            let path = format!("{name} {status}");
            members.add_name(&path);
            let Some(content) = response["content"].as_object() else { continue };
            for (media_type, form) in content {
                // OpenAPI has no keyword for the data of server-sent events, so theirs is under `x-data`.
                match form.get("schema").or(form.get("x-data")) {
                    Some(schema) => members.add_schema(&path, schema, &document),
                    None => members.add_name(&format!("{path} as {media_type}")),
                }
            }
        }
    }
    // A generated client names its own types after the schemas.
    for name in document["components"]["schemas"].as_object().unwrap().keys() {
        members.add_name(&format!("schema {name}"));
    }
    members.assert_gives_all_in("http-replies.txt");
}

/// The description is written apart from the router, so it does not prove that a route is served.
#[test]
fn every_route_still_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long.");
    let mut source = String::new();
    for id in ["kept", "retried", "deleted"] {
        let report = sandbox.json(&[QUESTION, "--docs", "a.txt", "--id", id]);
        source = report["sources"][0]["id"].as_str().unwrap().to_owned();
    }
    let served = Served::start(&sandbox);
    assert_eq!(served.send("GET /api/missions", "another-token", "").status, "401");
    for line in recorded_lines("http-routes.txt") {
        let line = line.replace("{source}", &source);
        let words: Vec<&str> = line.splitn(4, ' ').collect();
        let body = words.get(3).copied().unwrap_or_default();
        let response = served.send(&words[1..3].join(" "), TOKEN, body);
        assert_eq!(response.status, words[0], "{line}\n{}", response.body);
    }
}
