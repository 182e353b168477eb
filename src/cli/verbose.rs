//! `--verbose`: what each step, call and model did and how long it took, on standard error.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

use super::output::tell;
use crate::config::Secrets;

/// Only our own messages are shown, since a dependency's may hold a request's headers.
pub fn start(secrets: Secrets, as_events: bool) {
    let writer = move || Line { secrets: secrets.clone(), as_events };
    let lines =
        tracing_subscriber::fmt::layer().with_timer(Uptime::default()).with_level(false).with_writer(writer);
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    // This fails only if a program that calls `main` has a subscriber already, and that one then gets the messages.
    let _ = tracing_subscriber::registry().with(lines).with(own).try_init();
}

/// The subscriber writes each message in one piece, so a secret is never split between two writes.
struct Line {
    secrets: Secrets,
    as_events: bool,
}

impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = self.secrets.scrub(String::from_utf8_lossy(bytes).into_owned());
        tell(line.trim_end(), self.as_events);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
