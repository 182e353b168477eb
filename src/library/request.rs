//! What a program asks for.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Depth, Mission};
use crate::domain::path_text;

/// What to do. Its members are those of the HTTP API's `POST /api/missions`.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request(pub(super) Map<String, Value>);

impl Request {
    /// A question. With no source named, the web is searched.
    pub fn ask(question: &str) -> Self {
        Self::of_kind("ask").with("question", question)
    }

    /// Checks the sentences of a report in Markdown against the sources that it cites.
    pub fn audit(markdown: &str) -> Self {
        Self::of_kind("audit").with("report", json!({"name": "report.md", "text": markdown}))
    }

    /// A market brief on a business idea.
    pub fn market(idea: &str) -> Self {
        Self::of_kind("market").with("question", idea)
    }

    /// One job for a specialist, such as `dining` or one that the program has added.
    pub fn specialist(name: &str, payload: Value) -> Self {
        Self::of_kind("agent").with("agent", name).with("payload", payload)
    }

    /// Any kind of mission, such as `hotels` or `trip`.
    pub fn of_kind(kind: &str) -> Self {
        Self(Map::new()).with("kind", kind)
    }

    /// Sets any member, as in `.with("since", "2024")`.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    fn adding(mut self, list: &str, item: String) -> Self {
        let mut items = self.0.get(list).and_then(Value::as_array).cloned().unwrap_or_default();
        items.push(item.into());
        self.0.insert(list.to_owned(), items.into());
        self
    }

    /// Adds a file or a folder to search.
    pub fn docs(self, path: impl AsRef<Path>) -> Self {
        self.adding("docs", path_text(path.as_ref()))
    }

    /// Adds a page to read.
    pub fn url(self, url: &str) -> Self {
        self.adding("urls", url.to_owned())
    }

    /// Builds on an earlier mission's question and sources.
    pub fn follow_up(self, earlier: &Mission) -> Self {
        self.adding("from", earlier.id().to_owned())
    }

    /// Reads the built-in notes on coffee, quantum computing and the fall of Rome.
    pub fn sample(self) -> Self {
        self.with("sample", true)
    }

    /// Whether to search the web. By default it is searched only if nothing else is named.
    pub fn web(self, web: bool) -> Self {
        self.with("web", web)
    }

    /// How much to search and read.
    pub fn depth(self, depth: Depth) -> Self {
        self.with("depth", depth.name())
    }
}
