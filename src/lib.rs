//! corrobora turns a question into a report in which every sentence can be checked against a stored source.
//!
//! A **mission** answers one question. It stores what it reads as **sources**, cuts **quotes** from them, and
//! states **claims** that rest on those quotes. The claims make a [`Report`].
//!
//! ```
//! use corrobora::{Corrobora, Request};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let home = tempfile::tempdir()?;
//! let builder = Corrobora::builder().home(&home).set("offline", "true").set("no_models", "true");
//! let corrobora = builder.open().await?;
//! let mission = corrobora.start(Request::ask("Why did Rome fall?").with("sample", true)).await?;
//! let report = mission.report().await?;
//! assert!(report.claims().iter().any(|claim| !claim.quotes.is_empty()));
//! println!("{}", report.markdown());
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
    BoxError, Builder, Claim, Corrobora, Error, Event, Findings, Hit, Mission, Quote, Report, Request, Source,
};
