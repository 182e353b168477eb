//! The flags that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::setting_flags::{OfEffort, OfEveryCommand, OfModel, OfSearch, SettingFlags};
use crate::app::Question;
use crate::config::Choice;
use crate::domain::MissionId;

// The settings of a mission. This is no doc comment, which clap would show as each command's description.
#[derive(Args)]
pub struct Research {
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    effort: SettingFlags<OfEffort>,
    #[command(flatten)]
    pub model: Model,
}

pub type Search = SettingFlags<OfSearch>;
pub type Model = SettingFlags<OfModel>;

#[derive(Args)]
#[command(next_help_heading = "Sources")]
pub struct Sources {
    /// A file or folder to search
    #[arg(long, value_name = "PATH")]
    docs: Vec<PathBuf>,
    /// A page to read
    #[arg(long, alias = "urls", value_name = "URL")]
    url: Vec<String>,
    /// Use an earlier mission's sources, as for a follow-up question
    #[arg(long = "follow-up", visible_alias = "from", value_name = "ID")]
    from: Vec<MissionId>,
    /// A collection to read
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Use the built-in notes on coffee, quantum computing and the fall of Rome
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    sample: Option<bool>,
    /// Search the web as well. Without it, sources named above are the only ones
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    web: Option<bool>,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The format of the output. Those other than md and json hold one report [default: by the name after -o, else md]
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<FormatName>,
    /// Write to this file instead of standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Leave out of an HTML report the text that surrounds each quote in its source
    #[arg(long, global = true)]
    pub quotes_only: bool,
    /// The new mission's id
    #[arg(long, global = true, value_name = "ID")]
    pub id: Option<MissionId>,
    /// Print events as JSON lines on standard error
    #[arg(long, global = true)]
    pub events: bool,

    /// Print no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Log when each step begins and ends, and how long each outside call and local model takes
    #[arg(short, long, global = true)]
    pub verbose: bool,
    #[command(flatten)]
    pub settings: SettingFlags<OfEveryCommand>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    #[value(alias = "markdown")]
    Md,
    Html,
    Json,
    Docx,
    Pdf,
    #[value(alias = "bib")]
    Bibtex,
    Bundle,
    Csv,
    Xlsx,
}

impl Sources {
    /// `words` are more than one if the question was typed without quotation marks.
    pub fn with_text(&self, words: &[String]) -> Question {
        let (docs, urls, from) = (self.docs.clone(), self.url.clone(), self.from.clone());
        Question {
            text: words.join(" "),
            docs,
            urls,
            from,
            collection: self.collection.clone(),
            sample: self.sample.unwrap_or(false),
            web: self.web,
            ..Question::default()
        }
    }
}

impl Research {
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        self.search.choices().chain(self.effort.choices()).chain(self.model.choices())
    }
}
