//! Statements, and how far each can be trusted.

use serde::{Deserialize, Serialize};

use super::Quote;

/// How a claim stands to the passages it cites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The source's own words.
    Quoted,
    /// Made by code from the cited data.
    Computed,
    /// Reworded, and the cited passage was found to back it.
    Supported,
    /// The cited passage was not found to back it.
    Unconfirmed,
    /// The cited passage says otherwise.
    Contradicted,
    /// Its source could not be read, or it cites none.
    Unchecked,
    /// A model's own judgement.
    Opinion,
}

impl Verdict {
    pub fn holds(self) -> bool {
        matches!(self, Self::Quoted | Self::Computed | Self::Supported)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Quoted => "quoted",
            Self::Computed => "computed",
            Self::Supported => "supported",
            Self::Unconfirmed => "unconfirmed",
            Self::Contradicted => "contradicted",
            Self::Unchecked => "unchecked",
            Self::Opinion => "opinion",
        }
    }
}

/// A statement of a report, with the quotes it rests on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Claim {
    pub text: String,
    pub verdict: Verdict,
    pub quotes: Vec<Quote>,
    /// What the words are about, where only their heading or table says so. Taken from the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// In a summary, what it is shown under: a part of the question, a theme, or one of the things compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// It is the short answer to its group, or to its cell of a table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_answer: bool,
    /// Its text is a block of code that is in no source: an example.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_example: bool,
    /// A remark for the reader, such as why the claim does not hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub working: Option<Working>,
    /// Where the reader can act on it, as by booking. It comes from a source, never from a model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<url::Url>,
    /// Who decided its verdict, where it was checked against a source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<Judge>,
}

/// Who decided a claim's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Judge {
    Rules,
    LocalModel,
    LanguageModel,
}

impl Judge {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => "the rules",
            Self::LocalModel => "the local model",
            Self::LanguageModel => "the language model",
        }
    }
}

/// How a computed claim was reached.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Working {
    pub formula: String,
    /// By name.
    pub inputs: serde_json::Value,
}

impl Claim {
    pub fn new(text: String, verdict: Verdict, quotes: Vec<Quote>) -> Self {
        Self {
            text,
            verdict,
            quotes,
            context: None,
            group: None,
            is_answer: false,
            is_example: false,
            note: None,
            working: None,
            link: None,
            judge: None,
        }
    }

    /// The words of `quote`, on one line.
    pub fn quoted(quote: Quote) -> Self {
        Self::new(one_line(quote.text()), Verdict::Quoted, vec![quote])
    }

    pub fn computed(text: String, formula: &str, inputs: serde_json::Value) -> Self {
        let working = Some(Working { formula: formula.to_owned(), inputs });
        Self { working, ..Self::new(text, Verdict::Computed, Vec::new()) }
    }

    /// A fact of a data service's, in our own words.
    pub fn stated(text: String, quotes: Vec<Quote>) -> Self {
        Self { quotes, ..Self::computed(text, "as the cited rows give it", serde_json::json!({})) }
    }

    /// Whether the text is the words of the first quote, as a `quoted` claim's must be.
    pub fn repeats_its_quote(&self) -> bool {
        self.quotes.first().is_some_and(|quote| one_line(quote.text()) == self.text)
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
