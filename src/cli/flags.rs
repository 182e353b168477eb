//! The flags that several commands share. Values are checked in `config`, so that flags, variables and the
//! settings file all follow the same rules.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::app::Question;
use crate::config::Choice;
use crate::domain::MissionId;

// The settings of a mission. This is no doc comment, which clap would show as each command's description.
#[derive(Args)]
pub struct Research {
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    pub model: Model,
}

#[derive(Args)]
#[command(next_help_heading = "Language model")]
pub struct Model {
    /// As provider:model (openrouter, openai, anthropic, gemini, ollama, lmstudio, llamacpp), or none
    #[arg(long, alias = "llm", value_name = "NAME")]
    model: Option<String>,
    /// The address of the model's server, which then needs no key
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// The tokens that fit in its context
    #[arg(long, value_name = "N")]
    model_context: Option<String>,
    /// How hard it reasons: none, minimal, low, medium or high [default: the model's own]
    #[arg(long, value_name = "LEVEL")]
    model_effort: Option<String>,
    /// US dollars for a million tokens of prompt and of reply, as in 0.4,1.6
    #[arg(long, value_name = "IN,OUT")]
    model_price: Option<String>,
    /// Let a model that has read your files word the web queries, which may then hold their words
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    queries_from_files: Option<String>,
    /// From 0 to 2 [default: the model's own]
    #[arg(long, value_name = "T")]
    temperature: Option<String>,
}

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
    #[arg(long)]
    sample: bool,
    /// Search the web as well. Without it, sources named above are the only ones
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    web: Option<bool>,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// The only providers to use, in order: searxng, exa, serper, tavily, brave, duckduckgo,
    /// tavily-keyless, wikipedia, europepmc, openalex, arxiv, hackernews
    #[arg(long, value_name = "NAME,...")]
    search: Vec<String>,
    /// A SearXNG instance, which is then tried first
    #[arg(long, alias = "searxng-instance", value_name = "URL")]
    searx_instance: Option<String>,
    /// Also search Europe PMC, OpenAlex and arXiv, and mark retracted papers
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    scholar: Option<String>,
    /// The language to search and write in [default: the question's]
    #[arg(long, value_name = "CODE")]
    lang: Option<String>,
    /// The country to search from, such as US or ES
    #[arg(long, value_name = "CODE")]
    region: Option<String>,
    /// Leave out pages older than this: 2024, 2024-06-30 or 30d
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Leave out pages newer than this
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Keep only these domains
    #[arg(long, value_name = "DOMAIN,...", alias = "include-domain")]
    include_domains: Vec<String>,
    /// Drop these domains
    #[arg(long, value_name = "DOMAIN,...", alias = "exclude-domain")]
    exclude_domains: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Effort")]
struct Effort {
    /// How much to search and read; deep searches again for what is missing [default: standard]
    #[arg(long, value_name = "quick|standard|deep")]
    depth: Option<String>,
    /// Tabulate what each source says
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    per_source: Option<String>,
    /// Show why each passage ranked where it did
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    explain: Option<String>,
    /// Do not use cached replies
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    fresh: Option<String>,
    /// Steps to run side by side [default: 3]
    #[arg(long, value_name = "N")]
    parallel: Option<String>,
    /// Cap on outside calls
    #[arg(long, value_name = "N")]
    max_calls: Option<String>,
    /// Cap on a language model's tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<String>,
    /// Cap on money, in US dollars
    #[arg(long, value_name = "USD")]
    max_cost: Option<String>,
    /// Cap on time, such as 90s or 5m
    #[arg(long, value_name = "TIME")]
    max_time: Option<String>,
    /// The day that counts as today
    #[arg(long, value_name = "DATE")]
    as_of: Option<String>,
    /// A strategy file, whose values take the place of the built-in ones
    #[arg(long, value_name = "FILE")]
    strategy: Option<String>,
    /// Add Perplexity's answer, checked against the pages that it cites
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    perplexity: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The form of the output. All but md and json are for one report [default: by the name after -o, else md]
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
    /// Mail the report. With `refresh`, only if something changed
    #[arg(long, global = true, value_name = "ADDRESS,...")]
    email: Vec<String>,
    /// Send mail without asking
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    yes: Option<String>,
    /// Send specialists' jobs, and web research, to the workers on this Redis
    #[arg(long, global = true, value_name = "URL")]
    redis: Option<String>,
    /// Print no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Use rules only, and no local neural model
    #[arg(long = "no-local-models", visible_alias = "no-models", global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    no_models: Option<String>,
    /// Connect to loopback only
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    offline: Option<String>,
    /// Read pages on private addresses too
    #[arg(long, global = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    allow_private: Option<String>,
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

/// The flags of `$flags` that were given, as settings of the same names.
macro_rules! chosen {
    ($flags:expr => $($name:ident),+) => {
        [$((stringify!($name), $flags.$name.as_slice())),+]
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(name, values)| Choice::flag(name, &values.join(",")))
    };
}

impl Model {
    /// Those that an agent's own settings can give too.
    pub fn own(&self) -> [(&'static str, &Option<String>); 2] {
        [("model", &self.model), ("temperature", &self.temperature)]
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        chosen!(self => model, model_url, model_context, model_effort, model_price, queries_from_files, temperature)
    }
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
            sample: self.sample,
            web: self.web,
            ..Question::default()
        }
    }
}

impl Common {
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        chosen!(self => email, yes, redis, no_models, offline, allow_private)
    }
}

impl Search {
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        chosen!(self => search, searx_instance, scholar, lang, region, since, until, include_domains, exclude_domains)
    }
}

impl Research {
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        let caps = chosen!(self.effort => max_calls, max_tokens, max_cost, max_time);
        let effort =
            chosen!(self.effort => depth, per_source, explain, fresh, parallel, as_of, strategy, perplexity);
        self.search.choices().chain(effort).chain(caps).chain(self.model.choices())
    }
}
