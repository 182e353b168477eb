//! A running server, spoken to by hand so that any header can be sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::Value;

use super::{Daemon, Sandbox, wait_until};

pub struct Api {
    pub daemon: Daemon,
    pub address: String,
}

impl Api {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::of(&mut sandbox.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat()))
    }

    /// `command` starts a server on a port of its own choice.
    pub fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self {
            daemon: Daemon(child),
            address: line.trim().strip_prefix("Listening on http://").expect(&line).to_owned(),
        }
    }

    /// `request` is such as "GET /healthz". It gives the status, and the reply's head and body.
    pub fn send(&self, request: &str, headers: &str, body: &str) -> (u16, String, String) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let host =
            if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address) };
        let _ = write!(
            stream,
            "{request} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_owned(), body.to_owned())
    }

    pub fn json(&self, request: &str, body: Value) -> (u16, Value) {
        let (status, _, body) =
            self.send(request, "", &if body.is_null() { String::new() } else { body.to_string() });
        (status, serde_json::from_str(&body).unwrap_or_default())
    }

    pub fn get(&self, path: &str) -> Value {
        self.json(&format!("GET {path}"), Value::Null).1
    }

    /// The new mission's path.
    pub fn submit(&self, request: Value) -> String {
        let (status, reply) = self.json("POST /api/missions", request);
        assert_eq!(status, 202, "{reply}");
        format!("/api/missions/{}", reply["id"].as_str().unwrap())
    }

    pub fn wait(&self, mission: &str, state: &str) {
        wait_until(|| self.get(mission)["state"] == state);
    }

    pub fn events(&self, mission: &str, headers: &str) -> Vec<Value> {
        let body = self.send(&format!("GET {mission}/events"), headers, "").2;
        body.lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .map(|data| serde_json::from_str(data).unwrap())
            .collect()
    }
}
