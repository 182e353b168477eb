//! A request as it is to be researched. The user can read it, edit it and run it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The version of a plan's file.
const FORMAT: u32 = 1;
pub const MAX_PARTS: usize = 12;
pub const MAX_SEARCHES: usize = 4;
/// Of a part, a search, a constraint or the form, in characters.
pub const MAX_LINE: usize = 500;
pub const MAX_CONSTRAINTS: usize = 12;
pub const MAX_WORDS: usize = 10_000;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Brief {
    pub format: u32,
    /// The request as it was typed.
    pub request: String,
    /// Whether the web is searched.
    pub web: Option<bool>,
    /// What the report must keep to: its period, place, reader or tone.
    pub constraints: Vec<String>,
    /// The form that was asked for, such as a table or numbered steps.
    pub form: String,
    /// The length that was asked for. With 0 the depth decides.
    pub words: usize,
    /// Whether newer sources are to be preferred.
    pub recent: bool,
    pub parts: Vec<BriefPart>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BriefPart {
    /// It stands alone: it names its own subject.
    pub question: String,
    /// With none, the question itself is searched for.
    #[serde(default)]
    pub searches: Vec<String>,
}

impl Default for Brief {
    fn default() -> Self {
        Self {
            format: FORMAT,
            request: String::new(),
            web: None,
            constraints: Vec::new(),
            form: String::new(),
            words: 0,
            recent: false,
            parts: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BriefError {
    #[error("it has format {0}, and this corrobora reads up to {FORMAT}. Upgrade to run it")]
    Newer(u64),
    #[error("{0}. Mend it, or make a new plan")]
    Malformed(String),
    #[error("it has {0} parts. Give from 1 to {MAX_PARTS}")]
    Parts(usize),
    #[error("part {0} has an empty question or search. Fill it in, or take it out")]
    Empty(usize),
    #[error("part {0} has more than {MAX_SEARCHES} searches. Split it in two")]
    Searches(usize),
    #[error("a question, search, constraint or form has more than {MAX_LINE} characters. Shorten it")]
    LongLine,
    #[error("it has more than {MAX_CONSTRAINTS} constraints. Join some")]
    Constraints,
    #[error("it asks for more than {MAX_WORDS} words. Ask for fewer")]
    Words,
}

impl Brief {
    /// Reads a plan that a user may have edited.
    pub fn read(value: serde_json::Value) -> Result<Self, BriefError> {
        if let Some(format) = value["format"].as_u64().filter(|format| *format > u64::from(FORMAT)) {
            return Err(BriefError::Newer(format));
        }
        let brief = Self::deserialize(value).map_err(|error| BriefError::Malformed(error.to_string()))?;
        if !(1..=MAX_PARTS).contains(&brief.parts.len()) {
            return Err(BriefError::Parts(brief.parts.len()));
        }
        for (number, part) in (1..).zip(&brief.parts) {
            if part.lines().any(|line| !line.contains(char::is_alphanumeric)) {
                return Err(BriefError::Empty(number));
            }
            if part.searches.len() > MAX_SEARCHES {
                return Err(BriefError::Searches(number));
            }
        }
        let lines = brief.parts.iter().flat_map(BriefPart::lines).chain(&brief.constraints);
        if lines.chain([&brief.form]).any(|line| line.chars().count() > MAX_LINE) {
            return Err(BriefError::LongLine);
        }
        if brief.constraints.len() > MAX_CONSTRAINTS {
            return Err(BriefError::Constraints);
        }
        if brief.words > MAX_WORDS {
            return Err(BriefError::Words);
        }
        Ok(brief)
    }
}

impl BriefPart {
    fn lines(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.question).chain(&self.searches)
    }

    pub fn queries(&self) -> &[String] {
        if self.searches.is_empty() { std::slice::from_ref(&self.question) } else { &self.searches }
    }
}
