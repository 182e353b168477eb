//! The one report that every playbook writes and every renderer reads.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Claim, Gap, Lang, MissionId, Origin, Source, SourceId, Spend};

/// The version of the report's JSON form.
pub const REPORT_SCHEMA: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportStatus {
    Success,
    /// There is an answer, but something that was wanted could not be had: see the gaps.
    Partial,
    NoEvidence,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub id: MissionId,
    /// The playbook that wrote it.
    pub kind: String,
    pub question: String,
    /// The heading, where that is not the question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// It is only a remark in a conversation, so no copy is kept under `research/`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_remark: bool,
    /// It was written with the user's own text in view, so none of its words may go into a web query.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
    pub lang: Lang,
    pub status: ReportStatus,
    /// The short answer, where there is one.
    pub answer: Option<Claim>,
    pub summary: Vec<Claim>,
    /// The summary's groups are things that are compared, and stand side by side.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_comparison: bool,
    /// Only where the summary is empty: up to three passages that are related, and may not answer.
    #[serde(default)]
    pub closest: Vec<Claim>,
    pub sections: Vec<Section>,
    pub conflicts: Vec<Conflict>,
    /// What was assumed about place, period and meaning.
    pub assumptions: Vec<String>,
    /// How the report was made, in one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    pub gaps: Vec<Gap>,
    /// Everything that was read, cited or not.
    pub sources: Vec<SourceEntry>,
    pub strategy_version: u32,
    pub created_at: DateTime<Utc>,
    pub spend: Spend,
    /// The playbook's own records.
    pub data: serde_json::Value,
}

impl Report {
    /// A report that says nothing yet.
    pub fn blank(id: MissionId, kind: &str, question: &str, created_at: DateTime<Utc>) -> Self {
        Self {
            schema: REPORT_SCHEMA,
            id,
            kind: kind.to_owned(),
            question: question.to_owned(),
            title: None,
            is_remark: false,
            is_private: false,
            lang: Lang::EN,
            status: ReportStatus::NoEvidence,
            answer: None,
            summary: Vec::new(),
            is_comparison: false,
            method: None,
            closest: Vec::new(),
            sections: Vec::new(),
            conflicts: Vec::new(),
            assumptions: Vec::new(),
            gaps: Vec::new(),
            sources: Vec::new(),
            strategy_version: 0,
            created_at,
            spend: Default::default(),
            data: serde_json::json!({}),
        }
    }

    pub fn heading(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.question)
    }

    /// What a list of reports says of this one.
    pub fn opening_words(&self) -> &str {
        self.answer.as_ref().or(self.summary.first()).map_or("No answer was found.", |claim| &claim.text)
    }

    /// Every claim, in the order in which a reader meets them.
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        let of = |closing: bool| {
            let sections = self.sections.iter().filter(move |s| s.kind.closes() == closing);
            sections.flat_map(|section| &section.claims)
        };
        let sides = self.conflicts.iter().flat_map(|conflict| &conflict.sides);
        self.answer
            .iter()
            .chain(&self.summary)
            .chain(&self.closest)
            .chain(sides)
            .chain(of(false))
            .chain(of(true))
    }

    /// Adds the sources that are not listed yet.
    pub fn list_sources<'a>(&mut self, sources: impl IntoIterator<Item = &'a std::sync::Arc<Source>>) {
        let mut listed: std::collections::HashSet<SourceId> =
            self.sources.iter().map(|entry| entry.id.clone()).collect();
        let new = sources.into_iter().filter(|source| listed.insert(source.id().clone()));
        self.sources.extend(new.map(|source| SourceEntry::from(&**source)));
    }

    pub fn source(&self, id: &SourceId) -> Option<&SourceEntry> {
        self.sources.iter().find(|source| source.id == *id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SectionKind {
    /// The report's summary, when it is streamed as a section.
    Summary,
    /// What a refresh found to have changed.
    Changes,
    /// The evidence on one sub-question.
    Finding,
    PerSource,
    /// One part of a brief or a reply, under a main heading of its own.
    Topic,
    /// Figures that move with every run, and that a refresh therefore does not compare.
    History,
    /// An audit's claims that have one verdict.
    Verdicts,
    /// An audited report's own text, with a verdict on each sentence.
    Annotated,
    Conclusion,
}

impl SectionKind {
    /// Whether the section comes after the disagreements.
    pub fn closes(self) -> bool {
        self == Self::Conclusion
    }
}

/// A titled list of claims, and the blocks that lay them out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Section {
    pub kind: SectionKind,
    pub title: String,
    pub claims: Vec<Claim>,
    pub blocks: Vec<Block>,
}

/// A piece of layout. It names claims by their place in the section's `claims`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Prose {
        claims: Vec<usize>,
    },
    List {
        claims: Vec<usize>,
    },
    Table {
        head: Vec<String>,
        rows: Vec<Vec<Cell>>,
    },
    Chart(Chart),
    Bars {
        title: String,
        bars: Vec<Bar>,
    },
    Images {
        images: Vec<Image>,
    },
    /// A heading within a section.
    Heading {
        text: String,
    },
    /// A list whose items may have several claims. With `first`, they are steps, numbered from it.
    Items {
        first: Option<usize>,
        items: Vec<Vec<usize>>,
    },
    /// A bar chart of figures that the table before it cites.
    Figures {
        title: String,
        figures: Vec<Figure>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Figure {
    pub label: String,
    /// As it is written, with its unit.
    pub text: String,
    /// In a unit that all the figures of its chart share. It is never negative.
    pub value: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Image {
    /// Its stored copy. It has none if its licence allows only a link.
    pub source: Option<SourceId>,
    /// What it shows, who made it, and its licence.
    pub caption: String,
    pub page: url::Url,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    /// A label, not a fact.
    Text(String),
    Claims(Vec<usize>),
}

/// Lines over time, drawn from the data that a claim beside it quotes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Chart {
    /// It says what the values are.
    pub title: String,
    pub series: Vec<Series>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Series {
    pub name: String,
    /// The oldest first.
    pub points: Vec<(chrono::NaiveDate, f64)>,
}

/// How many are for something, and how many against.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Bar {
    pub label: String,
    pub positive: u32,
    pub negative: u32,
}

impl Section {
    pub fn new(kind: SectionKind, title: impl Into<String>) -> Self {
        Self { kind, title: title.into(), claims: Vec::new(), blocks: Vec::new() }
    }

    /// Adds `claims` and returns their places, for use in a block.
    pub fn add(&mut self, claims: impl IntoIterator<Item = Claim>) -> Vec<usize> {
        let first = self.claims.len();
        self.claims.extend(claims);
        (first..self.claims.len()).collect()
    }

    /// Adds another section's claims and blocks.
    pub fn append(&mut self, other: Self) {
        let shift = self.claims.len();
        self.claims.extend(other.claims);
        for mut block in other.blocks {
            let lists = match &mut block {
                Block::Prose { claims } | Block::List { claims } => vec![claims],
                Block::Items { items, .. } => items.iter_mut().collect(),
                Block::Table { rows, .. } => rows
                    .iter_mut()
                    .flatten()
                    .filter_map(|cell| if let Cell::Claims(claims) = cell { Some(claims) } else { None })
                    .collect(),
                _ => Vec::new(),
            };
            for place in lists.into_iter().flatten() {
                *place += shift;
            }
            self.blocks.push(block);
        }
    }

    pub fn with_list(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        let claims = self.add(claims);
        self.blocks.push(Block::List { claims });
        self
    }

    pub fn with_prose(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        let claims = self.add(claims);
        self.blocks.push(Block::Prose { claims });
        self
    }
}

/// A point on which independent sources differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Conflict {
    pub kind: ConflictKind,
    /// Each side's best quote, and then its other sources'. Its note names the side.
    pub sides: Vec<Claim>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    Number,
    Date,
    Name,
    /// The sides speak of different times, and the first is the newest.
    Outdated,
    /// For and against.
    Views,
}

/// What a report says of a source. The text itself stays in the store or the bundle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct SourceEntry {
    pub id: SourceId,
    pub uri: String,
    pub title: String,
    pub sha256: String,
    /// The source that this one repeats. Copies count once.
    pub copy_of: Option<SourceId>,
    #[serde(flatten)]
    pub origin: Origin,
    pub author: Option<String>,
    pub published: Option<String>,
    pub doi: Option<String>,
    pub retracted: bool,
    /// An earlier mission's snapshot, kept only to show what a refresh found changed.
    pub superseded: bool,
    pub retrieved_at: DateTime<Utc>,
}

impl From<&Source> for SourceEntry {
    fn from(source: &Source) -> Self {
        let document = source.document();
        Self {
            id: source.id().clone(),
            uri: source.uri().to_owned(),
            title: source.title().to_owned(),
            sha256: source.sha256().to_owned(),
            copy_of: None,
            origin: source.origin().clone(),
            author: document.author.clone(),
            published: document.published.clone(),
            doi: document.doi.clone(),
            retracted: false,
            superseded: false,
            retrieved_at: source.retrieved_at(),
        }
    }
}
