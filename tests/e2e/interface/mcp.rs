//! The MCP server's tools, their arguments and their results.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use super::members::Members;
use crate::support::*;

struct Client {
    server: Daemon,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    fn start(sandbox: &Sandbox) -> Self {
        let mut child = sandbox.command(&["mcp", "--docs", "."]).stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self { server: Daemon(child), replies, last_id: 0 };
        let about = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        // Notifications may come before the reply.
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).unwrap();
            let mut reply: Value = serde_json::from_str(&line).expect(&line);
            if reply["id"] == self.last_id {
                assert!(reply["error"].is_null() && reply["result"]["isError"] != true, "{params}: {reply}");
                return reply["result"].take();
            }
        }
    }

    /// Gives the tool's structured result, which is null for a tool that gives only text.
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["structuredContent"].take()
    }
}

#[test]
fn every_tool_still_takes_its_arguments() {
    let sandbox = Sandbox::new();
    let listed = Client::start(&sandbox).ask("tools/list", json!({}));
    let mut members = Members::default();
    for tool in items(&listed["tools"]) {
        members.add_schema(tool["name"].as_str().unwrap(), &tool["inputSchema"], &tool["inputSchema"]);
    }
    members.assert_takes_all_in("mcp-arguments.txt");
}

#[test]
fn every_result_keeps_its_members() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long.");
    // Only a disagreement gives claims with notes and with working.
    sandbox.write("b.txt", "Harbour guide\n\nThe Varde Bridge is 1,420 m long. Ferries pass beneath it.");
    let mut client = Client::start(&sandbox);
    let mut members = Members::default();
    let mission = client.call("research", json!({"question": QUESTION}));
    let id = mission["id"].as_str().unwrap();
    members.add_value("research", &mission);
    members.add_value("status", &client.call("status", json!({"id": id})));
    members.add_value("verify", &client.call("verify", json!({"id": id})));
    members.add_value("read", &client.call("read", json!({"target": sandbox.path("a.txt")})));
    // The schema gives `format` as any string, so only a call shows that each value is taken.
    for format in ["md", "json", "bibtex"] {
        client.call("report", json!({"id": id, "format": format}));
    }
    members.add_value(
        "resource",
        &client.ask("resources/read", json!({"uri": format!("corrobora://reports/{id}")})),
    );
    members.assert_gives_all_in("mcp-results.txt");
}
