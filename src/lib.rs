//! corrobora turns a question into a report in which every sentence can be checked against a stored source.
//!
//! A **mission** answers one question. It stores what it reads as **sources**, cuts **quotes** from them, and
//! states **claims** that rest on those quotes. The claims make a [`Report`].
//!
//! ```
//! use corrobora::{Corrobora, ReportStatus, Request, State, Verdict};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let home = tempfile::tempdir()?;
//! let corrobora = Corrobora::builder().home(&home).offline(true).local_models(false).open().await?;
//! let mission = corrobora.start(Request::ask("Why did Rome fall?").sample()).await?;
//! let report = mission.report().await?;
//! assert_eq!(report.status(), ReportStatus::Success);
//! let quoted = report.claims().into_iter().find(|claim| claim.verdict() == Verdict::Quoted).unwrap();
//! assert!(quoted.quotes[0].line.is_some());
//! println!("{}", report.markdown());
//!
//! let next = corrobora.start(Request::ask("Who was the last emperor?").follow_up(&mission)).await?;
//! assert!(!next.report().await?.sources().is_empty());
//! assert_eq!(next.status().await?.state, State::Completed);
//! next.delete().await?;
//! assert_eq!(corrobora.list().await?.len(), 1);
//! # Ok(())
//! # }
//! ```
//!
//! It needs a Tokio runtime. `examples/` shows how to watch events, and how to add a search provider or a specialist.

// Without a server, some of what only servers use is left over.
#![cfg_attr(not(all(feature = "server", feature = "mcp")), allow(dead_code, unused_imports))]

mod answer;
mod app;
mod cli;
mod config;
mod domain;
mod engine;
mod gateway;
mod index;
mod library;
#[cfg(feature = "mcp")]
mod mcp;
mod net;
#[cfg(feature = "neural")]
mod neural;
mod playbooks;
mod providers;
mod read;
mod render;
mod retrieve;
#[cfg(feature = "server")]
mod server;
mod store;
mod text;
mod tune;
mod verify;

#[doc(hidden)]
pub use cli::main;
pub use library::{
    BoxError, Builder, Claim, Conflict, Corrobora, Depth, Error, Event, EventKind, Findings, Gap, Hit,
    Mission, Query, Quote, Report, ReportStatus, Request, Section, Source, State, Status, Verdict,
};
