//! What a program gets back.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::{domain, render};

/// Something that a mission did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Event {
    /// From 1, without holes.
    pub seq: u64,
    /// Such as `narration`, `tool_call`, `section`, `progress` or `final`. More may be added.
    pub kind: String,
    /// The whole event, as `corrobora events` prints it.
    pub json: Value,
}

impl Event {
    pub(super) fn of(event: &domain::Event) -> Self {
        let json = json!(event);
        Self { seq: event.seq, kind: json["type"].as_str().unwrap_or_default().to_owned(), json }
    }
}

/// A statement of a report, with the quotes that it rests on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Claim {
    /// What it says.
    pub text: String,
    /// `quoted`, `computed`, `supported`, `unconfirmed`, `contradicted`, `unchecked` or `opinion`.
    pub verdict: String,
    /// Whether it is one of the first three.
    pub holds: bool,
    /// The best first.
    pub quotes: Vec<Quote>,
}

/// The exact words of a source.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Quote {
    /// The [`Source::id`].
    pub source: String,
    /// The words.
    pub text: String,
    /// Where they are in [`Source::text`], in bytes.
    pub range: Range<usize>,
}

/// A snapshot of a page, a file or a service's reply.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// It derives from the content.
    pub id: String,
    /// An address or a path.
    pub uri: String,
    /// Its own title, or else the end of its address.
    pub title: String,
    /// Its main text, as it was read.
    pub text: String,
}

/// A finished report, with its sources.
#[derive(Debug, Clone)]
pub struct Report {
    report: domain::Report,
    sources: Vec<Arc<domain::Source>>,
}

fn claim(claim: &domain::Claim) -> Claim {
    let quotes = claim.quotes.iter().map(|quote| Quote {
        source: quote.source().to_string(),
        text: quote.text().to_owned(),
        range: quote.range(),
    });
    Claim {
        text: claim.text.clone(),
        verdict: claim.verdict.name().to_owned(),
        holds: claim.verdict.holds(),
        quotes: quotes.collect(),
    }
}

impl Report {
    pub(super) fn new(report: domain::Report, sources: Vec<Arc<domain::Source>>) -> Self {
        Self { report, sources }
    }

    /// The short answer, or else the first claim of the summary. With no evidence there is none.
    pub fn answer(&self) -> Option<Claim> {
        self.report.answer.as_ref().or(self.report.summary.first()).map(claim)
    }

    /// Every claim, in the order in which a reader meets them.
    pub fn claims(&self) -> Vec<Claim> {
        self.report.claims().map(claim).collect()
    }

    /// The source that a quote names.
    pub fn source(&self, id: &str) -> Option<Source> {
        let source = self.sources.iter().find(|source| source.id().as_str() == id)?;
        Some(Source {
            id: id.to_owned(),
            uri: source.uri().to_owned(),
            title: source.title().to_owned(),
            text: source.text().to_owned(),
        })
    }

    /// What could not be had, each with its remedy.
    pub fn gaps(&self) -> Vec<String> {
        self.report.gaps.iter().map(ToString::to_string).collect()
    }

    /// As `--format md` prints it.
    pub fn markdown(&self) -> String {
        render::markdown(&self.report)
    }

    /// As `--format html` prints it: one page that needs nothing beside it.
    pub fn html(&self) -> String {
        render::html(&self.report, &self.sources)
    }

    /// The same page without the text that surrounds each quote in its source, as with `--quotes-only`.
    pub fn html_quotes_only(&self) -> String {
        render::html_of_quotes(&self.report, &self.sources)
    }

    /// As `--format json` prints it.
    pub fn json(&self) -> Value {
        json!(self.report)
    }
}
