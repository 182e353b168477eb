//! What a program gets back.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{EventKind, ReportStatus, State, Verdict};
use crate::{domain, render, store};

/// Where a mission stands.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Status {
    /// By this, [`Corrobora::mission`](super::Corrobora::mission) finds it.
    pub id: String,
    /// Its question, or another short name.
    pub title: String,
    /// Its state.
    pub state: State,
    /// Why it failed, if it did.
    pub failure: Option<Gap>,
}

impl Status {
    pub(super) fn of(mission: store::Mission) -> Self {
        let failure = mission.error.map(|failure| Gap::of(&failure.about("The mission")));
        Self { id: mission.id.to_string(), title: mission.title, state: State::of(mission.state), failure }
    }
}

/// Something that could not be had.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Gap {
    /// Such as a page's address or a service's name.
    pub subject: String,
    /// What went wrong.
    pub message: String,
    /// What the user can do, in words for a terminal.
    pub remedy: Option<String>,
    /// Whether the cause may pass, so that trying again can help.
    pub is_retryable: bool,
}

impl Gap {
    fn of(gap: &domain::Gap) -> Self {
        Self {
            subject: gap.subject.clone(),
            message: gap.message.clone(),
            remedy: gap.remedy.clone(),
            is_retryable: gap.cause.may_pass(),
        }
    }
}

/// A part of a report, under its heading.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Section {
    /// The heading.
    pub title: String,
    /// Its claims, those in its tables among them.
    pub claims: Vec<Claim>,
}

/// A point on which sources disagree.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Conflict {
    /// A claim for each side.
    pub sides: Vec<Claim>,
}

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
    /// The field `kind`, as a type.
    pub fn kind(&self) -> EventKind {
        serde_json::from_value(json!(self.kind)).unwrap_or(EventKind::Other)
    }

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
    /// What its words are about, where only their heading or table says so.
    pub context: Option<String>,
}

impl Claim {
    /// The field `verdict`, as a type.
    pub fn verdict(&self) -> Verdict {
        serde_json::from_value(json!(self.verdict)).unwrap_or(Verdict::Unchecked)
    }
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
    /// The page of the original, from 1.
    pub page: Option<u32>,
    /// The line of a local file, from 1.
    pub line: Option<u32>,
    /// The heading that they stand under.
    pub heading: Option<String>,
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
        page: quote.page(),
        line: quote.line(),
        heading: quote.section().map(str::to_owned),
    });
    Claim {
        text: claim.text.clone(),
        verdict: claim.verdict.name().to_owned(),
        holds: claim.verdict.holds(),
        quotes: quotes.collect(),
        context: claim.context.clone(),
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

    /// Whether it answers, and whether anything is missing.
    pub fn status(&self) -> ReportStatus {
        ReportStatus::of(self.report.status)
    }

    /// The claims of its summary.
    pub fn summary(&self) -> Vec<Claim> {
        self.report.summary.iter().map(claim).collect()
    }

    /// Its sections, in order.
    pub fn sections(&self) -> Vec<Section> {
        let section = |own: &domain::Section| Section {
            title: own.title.clone(),
            claims: own.claims.iter().map(claim).collect(),
        };
        self.report.sections.iter().map(section).collect()
    }

    /// The points on which its sources disagree.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.report
            .conflicts
            .iter()
            .map(|own| Conflict { sides: own.sides.iter().map(claim).collect() })
            .collect()
    }

    /// Its sources, each with its text.
    pub fn sources(&self) -> Vec<Source> {
        self.report.sources.iter().filter_map(|entry| self.source(entry.id.as_str())).collect()
    }

    /// What could not be had, with the parts that [`Self::gaps`] joins into sentences.
    pub fn gap_details(&self) -> Vec<Gap> {
        self.report.gaps.iter().map(Gap::of).collect()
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
