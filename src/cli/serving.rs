//! `serve` and `mcp`, and their flags.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use clap::Args;

use super::flags::Research;
use super::output::Output;
use super::{Exit, progress};
use crate::app::{App, AppError, Sources};

#[derive(Args)]
pub struct Defaults {
    /// A folder that requests may read. Those that name no source read all of these
    #[arg(long, value_name = "PATH")]
    docs: Vec<PathBuf>,
    /// Such requests also read the built-in notes
    #[arg(long)]
    sample: bool,
    /// Such requests also search the web
    #[arg(long)]
    web: bool,
    #[command(flatten)]
    pub research: Research,
}

#[derive(Args)]
pub struct Serve {
    /// Any address but loopback needs CORROBORA_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8722", value_parser = address)]
    listen: SocketAddr,
    /// A name under which it is reached, as behind a proxy
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
    /// Missions to run at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Missions that may wait for their turn
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(..=500))]
    queue: u16,
    /// The most that one request may hold
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=1024))]
    max_upload_mb: u16,
    /// Of the API, from one address; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = 6_000)]
    requests_per_minute: u32,
    #[command(flatten)]
    pub defaults: Defaults,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text
        .trim_start_matches(':')
        .parse::<u16>()
        .map_or(text.replace("localhost", "127.0.0.1"), |port| format!("127.0.0.1:{port}"));
    text.to_socket_addrs()
        .ok()
        .and_then(|mut found| found.next())
        .ok_or("write it as 127.0.0.1:8722".to_owned())
}

impl From<Defaults> for Sources {
    fn from(Defaults { docs, sample, web, .. }: Defaults) -> Self {
        Self { docs: Some(docs), sample, web: web.then_some(true), ..Self::default() }
    }
}

#[cfg(feature = "server")]
pub async fn serve(app: &App, asked: Serve, output: &Output) -> Result<Exit, AppError> {
    let limits = crate::app::Limits { running: asked.jobs.into(), waiting: asked.queue.into() };
    let options = crate::server::Options {
        listen: asked.listen,
        hosts: asked.host,
        usual: asked.defaults.into(),
        limits,
        most_bytes: usize::from(asked.max_upload_mb) << 20,
        requests_per_minute: std::num::NonZeroU32::new(asked.requests_per_minute),
    };
    let serving = crate::server::serve(app, options, progress::interrupt(), |address| {
        output.tell(&format!("Listening on http://{address}"))
    });
    progress::while_downloading(app, output, serving).await.map(|()| Exit::Done)
}

#[cfg(feature = "mcp")]
pub async fn mcp(app: &App, defaults: Defaults) -> Result<Exit, AppError> {
    crate::mcp::serve(app, defaults.into(), progress::interrupt()).await.map(|()| Exit::Done)
}
