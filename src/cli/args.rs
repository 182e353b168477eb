//! The commands, and which settings each is given.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::flags::{Common, Model, Research, Search, Sources};
use super::{agents, hotels, housekeeping, serving, trips, tuning};
use crate::config::Choice;
use crate::domain::{MissionId, State};

const EXAMPLES: &str = "\
Examples:
  corrobora --sample \"Is coffee good or bad for heart health?\"
  corrobora \"Why did Rome fall?\" --depth deep -o rome.html
  corrobora \"What did we promise about delivery?\" --docs contracts/

`ask` is the default command: see `corrobora ask --help`.

Exit status: 0 a report was written, whole or partial; 1 failed; 2 wrong usage; 3 no evidence, or
claims that do not hold; 130 interrupted, and resumable.";

/// Turns a question into a report in which every sentence can be checked against a stored source.
#[derive(Parser)]
#[command(name = "corrobora", version, after_help = EXAMPLES, override_usage = "corrobora [ask] QUESTION [OPTIONS]\n       corrobora COMMAND [OPTIONS]")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Research a question on the web, in your documents, or both
    Ask(Ask),
    /// Talk with a language model that searches step by step, and cites what it read
    #[command(visible_alias = "chat")]
    Lead(Lead),
    /// Write a founder's brief on a business idea
    Market(Market),
    /// Compare hotels by price, rating, amenities and reviews
    Hotels(hotels::Hotels),
    /// Plan a trip with the specialists, into one cited dossier
    Trip(trips::Trip),
    /// Find restaurants, with their hours, prices, diets and free tables
    Dining(trips::Dining),
    /// Tell whether a passport needs a visa, and for how long it may stay
    Visas(trips::Visas),
    /// Find routes and departures by public transport
    Transit(trips::Transit),
    /// List the specialists with their workers and queues, or send one a job
    Agents {
        #[command(subcommand)]
        action: Option<agents::Action>,
    },
    /// Take specialists' jobs from Redis until stopped
    Worker(agents::Worker),
    /// Serve the web app and the HTTP API
    #[cfg(feature = "server")]
    Serve(serving::Serve),
    /// Serve an MCP client on standard input and output
    #[cfg(feature = "mcp")]
    Mcp(serving::Defaults),
    /// Rank venues by the reviews in a spreadsheet, or a CSV or JSON file
    Reviews {
        /// With the column text, and perhaps venue, rating, scale and source
        file: PathBuf,
        /// Instead, give each review's score and topics
        #[arg(long)]
        each: bool,
        /// The language to write in: en or es
        #[arg(long, value_name = "CODE")]
        lang: Option<String>,
        #[command(flatten)]
        columns: hotels::Columns,
    },
    /// Add a file's hotel prices to the history, and show how they have moved
    Prices {
        /// With the columns hotel, date and price, and perhaps currency, provider, check in and place
        file: PathBuf,
        /// The one to show them in, and that of a price which names none
        #[arg(long, value_name = "CODE")]
        currency: Option<String>,
        /// The language to write in: en or es
        #[arg(long, value_name = "CODE")]
        lang: Option<String>,
        #[command(flatten)]
        columns: hotels::Columns,
    },
    /// Send a mission's report by mail
    Email {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// Who is to get it
        #[arg(long, value_name = "ADDRESS,...", required_unless_present = "email")]
        to: Vec<String>,
    },
    /// List the mail that was queued, and what became of it
    Outbox {
        /// Try again what is still queued
        #[arg(long)]
        send: bool,
        /// Send again a letter that failed, or whose outcome is unknown
        #[arg(long, value_name = "N")]
        resend: Option<i64>,
    },
    /// Show the main text of files or pages
    Read {
        /// Files, or the addresses of pages
        #[arg(required = true, value_name = "PATH|URL")]
        targets: Vec<String>,
    },
    /// Audit any report against the sources it cites, or recheck a mission or bundle offline
    Verify {
        /// A report's file, a mission's id or a bundle
        #[arg(value_name = "ID|FILE", required_unless_present = "pairs", conflicts_with = "pairs")]
        target: Option<String>,
        /// Instead, judge JSON lines {"id", "claim", "source"}: does the source back the claim?
        #[arg(long, value_name = "FILE")]
        pairs: Option<PathBuf>,
        /// Saved copies of cited pages that cannot be read
        #[arg(long, value_name = "PATH")]
        docs: Vec<PathBuf>,
        #[command(flatten)]
        model: Model,
    },
    /// Tell whether statements conflict, agree or are unrelated
    Compare {
        /// JSON lines {"id", "a", "b", "question"?}
        #[arg(long, value_name = "FILE")]
        pairs: PathBuf,
    },
    /// Grade corrobora on the built-in tasks, or on your own
    Eval(tuning::Eval),
    /// Tune the strategy on questions, and test the gain on others
    #[command(visible_alias = "tune")]
    Gepa(tuning::Gepa),
    /// Ask the manual what a new user would, and look for its contradictions
    #[command(hide = true)]
    Dogfood {
        /// Another copy of the manual
        #[arg(long, value_name = "PATH")]
        docs: Vec<PathBuf>,
    },
    /// Manage the local models
    Models {
        #[command(subcommand)]
        action: ModelsAction,
    },
    /// List missions, the newest first
    List {
        /// Only those in this state
        #[arg(long, value_parser = state)]
        state: Option<State>,
        /// At most this many
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Show where a mission stands, and what to do next
    Status {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
    },
    /// Print a mission's events as JSON lines
    Events {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// Only those numbered above this
        #[arg(long, value_name = "N", default_value_t = 0)]
        after: u64,
        /// Go on until the mission stops
        #[arg(long)]
        follow: bool,
    },
    /// Stop a running mission so that it can be resumed
    Pause {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
    },
    /// Carry on with a mission, using its stored settings
    Resume {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// Steps to run side by side
        #[arg(long, value_name = "N")]
        parallel: Option<String>,
    },
    /// Stop a mission for good
    Cancel {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
    },
    /// Run a mission again with changes, keeping the replies that are still valid
    Retry {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// Ask this instead
        #[arg(long)]
        question: Option<String>,
        #[command(flatten)]
        sources: Sources,
        #[command(flatten)]
        research: Research,
    },
    /// Ask again with fresh sources, and report what has changed
    Refresh {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// Print nothing unless something has changed, as suits cron
        #[arg(long)]
        only_changes: bool,
        /// Of hotels: tell when a night's price falls below this, such as 250EUR
        #[arg(long, value_name = "SUM")]
        below: Option<String>,
        #[command(flatten)]
        research: Research,
    },
    /// Write a mission's report, or with `--format bundle` an archive with its snapshots
    Export {
        /// A mission's id, as `list` shows it
        #[arg(value_name = "ID")]
        mission: MissionId,
        /// List the mission's reports, those that a retry replaced among them
        #[arg(long, conflicts_with_all = ["revision", "source"])]
        revisions: bool,
        /// Write the report with this number, and not the newest
        #[arg(long, value_name = "N")]
        revision: Option<usize>,
        /// Write the stored text of the source with this id
        #[arg(long, value_name = "SOURCE", conflicts_with = "revision")]
        source: Option<String>,
    },
    /// Remove missions, and all that no other mission uses
    Delete {
        /// A mission's id, as `list` shows it
        #[arg(required = true, value_name = "ID")]
        missions: Vec<MissionId>,
        /// Also remove their reports under research/
        #[arg(long)]
        saved_copies: bool,
    },
    /// Read and embed folders ahead, so that questions find more and wait less
    Index(super::indexing::Index),
    /// Keep named sets of files, pages and reports, to ask with --collection
    Collections {
        #[command(subcommand)]
        action: Option<super::collections::Action>,
    },
    /// Take a folder out of the index, or a hotel out of the history of prices
    Forget(housekeeping::Forget),
    /// Free the space of expired replies, unused snapshots and, if asked, old missions
    Prune(housekeeping::Prune),
    /// Let a folder's corrobora.toml choose who is sent your keys and your files' text
    Trust(housekeeping::Trust),
    /// Show what is configured and what works, with one real call to each provider
    Doctor {
        /// Try every outside service, paid ones too, and print a result that is fit for a bug report
        #[arg(long)]
        live: bool,
        #[command(flatten)]
        search: Search,
        #[command(flatten)]
        model: Model,
    },
    /// Print the script with which a shell completes commands and flags
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    Man {
        /// Such as ~/.local/share/man/man1. It can also be given with -o
        #[arg(long = "into", value_name = "FOLDER")]
        folder: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum ModelsAction {
    /// Download those that are missing or damaged
    Fetch {
        /// Leave out those for other languages
        #[arg(long)]
        english: bool,
    },
}

#[derive(Args)]
pub struct Ask {
    /// A question, or a brief of up to 20,000 characters
    #[arg(required_unless_present_any = ["batch", "run_plan"], conflicts_with = "batch")]
    pub question: Vec<String>,
    /// Print the plan, to be edited and run, and research nothing yet
    #[arg(long, conflicts_with_all = ["batch", "run_plan"])]
    pub plan: bool,
    /// Follow a plan that --plan printed; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    pub run_plan: Option<PathBuf>,
    /// A question on each line, or JSON lines {"question", "docs": [...]}; - is standard input
    #[arg(long, value_name = "FILE")]
    pub batch: Option<PathBuf>,
    /// A further question to put to each source, as a column of a table. It implies --per-source
    #[arg(long, value_name = "QUESTION", conflicts_with = "batch")]
    pub column: Vec<String>,
    /// Missions of a batch to run at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: u16,
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    research: Research,
}

#[derive(Args)]
pub struct Lead {
    /// Without one, a conversation begins
    pub question: Vec<String>,
    /// Who the lead is and what it may do, in place of the built-in manifest
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// Print the built-in manifest
    #[arg(long)]
    pub example: bool,
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    research: Research,
}

#[derive(Args)]
pub struct Market {
    /// What you would sell, and to whom
    #[arg(required_unless_present = "recalculate")]
    idea: Vec<String>,
    /// Work an earlier brief's size out again with other assumptions, and search nothing
    #[arg(long, value_name = "ID", conflicts_with_all = ["idea", "place", "names", "industry"])]
    recalculate: Option<MissionId>,
    /// A country, US state or city, such as Portugal or "Austin, TX"
    #[arg(long, visible_alias = "where", value_name = "PLACE")]
    place: Option<String>,
    /// Names or domains to check
    #[arg(long, value_name = "NAME,...")]
    names: Vec<String>,
    /// An input of the market's size: customers=40000, share=2% or share=1%..3%, price=30EUR, purchases=12 (a year)
    #[arg(long, value_name = "NAME=VALUE")]
    assume: Vec<String>,
    /// In plain words, or as a NAICS or NACE code [default: by the idea's words]
    #[arg(long)]
    industry: Option<String>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    research: Research,
}

impl Market {
    pub fn idea(self) -> crate::app::Idea {
        let Self { place, names, industry, assume, recalculate, .. } = self;
        crate::app::Idea {
            question: self.sources.with_text(&self.idea),
            place,
            names,
            industry,
            assume,
            recalculate,
        }
    }
}

impl Command {
    /// Whether its result is a single report, which can then be in any format.
    pub fn makes_one_report(&self) -> bool {
        match self {
            Self::Ask(ask) => ask.batch.is_none(),
            Self::Verify { pairs, .. } => pairs.is_none(),
            Self::Lead(lead) => !lead.question.is_empty(),
            Self::Trip(trip) => !trip.example,
            Self::Agents { action } => matches!(action, Some(agents::Action::Run { .. })),
            Self::Reviews { each, .. } => !each,
            Self::Market(_)
            | Self::Hotels(_)
            | Self::Prices { .. }
            | Self::Dining(_)
            | Self::Visas(_)
            | Self::Transit(_)
            | Self::Resume { .. }
            | Self::Retry { .. }
            | Self::Refresh { .. }
            | Self::Export { revisions: false, source: None, .. } => true,
            _ => false,
        }
    }

    fn research(&self) -> Option<&Research> {
        match self {
            Self::Ask(Ask { research, .. })
            | Self::Lead(Lead { research, .. })
            | Self::Market(Market { research, .. })
            | Self::Hotels(hotels::Hotels { research, .. })
            | Self::Trip(trips::Trip { research, .. })
            | Self::Dining(trips::Dining { research, .. })
            | Self::Visas(trips::Visas { research, .. })
            | Self::Transit(trips::Transit { research, .. })
            | Self::Worker(agents::Worker { research, .. })
            | Self::Retry { research, .. }
            | Self::Refresh { research, .. } => Some(research),
            Self::Agents { action: Some(agents::Action::Run { research, .. }) } => Some(research),
            #[cfg(feature = "server")]
            Self::Serve(serve) => Some(&serve.defaults.research),
            #[cfg(feature = "mcp")]
            Self::Mcp(defaults) => Some(&defaults.research),
            Self::Eval(tuning::Eval { tasks, .. }) | Self::Gepa(tuning::Gepa { tasks, .. }) => {
                Some(&tasks.research)
            }
            _ => None,
        }
    }

    /// The settings that only this command has flags for.
    fn own_choices(&self) -> Vec<Choice> {
        let optional =
            |key, value: &Option<String>| value.iter().map(|value| Choice::flag(key, value)).collect();
        match self {
            Self::Doctor { search, model, .. } => search.choices().chain(model.choices()).collect(),
            Self::Email { to, .. } if !to.is_empty() => vec![Choice::flag("email", &to.join(","))],
            Self::Index(index) => optional("lang", &index.lang),
            Self::Resume { parallel, .. } => optional("parallel", parallel),
            Self::Worker(worker) => worker.choices().collect(),
            Self::Verify { model, .. } => model.choices().collect(),
            Self::Gepa(tuning::Gepa { action: Some(_), .. }) => vec![Choice::flag("strategy", "built-in")],
            Self::Trip(trips::Trip { gtfs, .. }) | Self::Transit(trips::Transit { gtfs, .. }) => {
                optional("gtfs", gtfs)
            }
            _ => Vec::new(),
        }
    }
}

impl Cli {
    pub fn choices(&self) -> Vec<Choice> {
        let research = self.command.research().into_iter().flat_map(Research::choices);
        self.common.settings.choices().chain(self.command.own_choices()).chain(research).collect()
    }
}

fn state(name: &str) -> Result<State, String> {
    State::named(name).ok_or_else(|| format!("the states are {}", State::ALL.map(State::name).join(", ")))
}
