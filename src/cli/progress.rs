//! Shows events on standard error while work goes on, and turns signals into a pause.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use super::{Exit, Output};
use crate::app::{App, AppError};
use crate::domain::{Capability, Event, EventKind, shorten};
use crate::render::printable;

pub struct Progress<'a> {
    app: &'a App,
    output: &'a Output,
    events: UnboundedReceiver<Event>,
    /// Whether to tell what a mission is doing. A batch has too many for that.
    narrate: bool,
    bar: Option<ProgressBar>,
}

impl<'a> Progress<'a> {
    pub fn new(output: &'a Output, app: &'a App, narrate: bool) -> Result<Self, AppError> {
        let events = app.engine()?.subscribe();
        let narrate = narrate && !output.quiet && !output.events;
        let style =
            ProgressStyle::with_template("{spinner:.cyan} {pos:>3}% {prefix:.bold} {wide_msg:.dim}").ok();
        let bar = style
            .filter(|_| narrate && std::io::stderr().is_terminal())
            .map(|style| ProgressBar::new(100).with_style(style));
        Ok(Self { app, output, events, narrate, bar })
    }

    /// Awaits `work`, showing every event up to its end.
    pub async fn during<T>(mut self, work: impl Future<Output = T>) -> T {
        self.bar.iter().for_each(|bar| bar.enable_steady_tick(Duration::from_millis(100)));
        let mut work = std::pin::pin!(with_download(self.app, self.output, self.bar.clone(), work));
        let result = loop {
            tokio::select! {
                Some(event) = self.events.recv() => self.show(&event),
                result = &mut work => break result,
            }
        };
        while let Ok(event) = self.events.try_recv() {
            self.show(&event);
        }
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        result
    }

    fn show(&self, event: &Event) {
        if self.output.events {
            let _ = writeln!(std::io::stderr(), "{}", crate::render::json(event).unwrap_or_default());
        }
        match (&event.kind, &self.bar) {
            (EventKind::State { state: crate::domain::State::Running }, _) => {
                self.line(&format!("Mission {}", event.mission))
            }
            (EventKind::Narration { text, .. }, _) => self.line(&format!("  {text}")),
            (EventKind::Section { section, .. }, Some(bar)) => bar.set_message(printable(&section.title)),
            (EventKind::ToolCall { capability, target, .. }, Some(bar))
                if *capability != Capability::Robots =>
            {
                bar.set_message(printable(&shorten(target, 200)));
            }
            (EventKind::ToolResult { provider, target, detail: Some(detail), .. }, Some(_)) => {
                self.line(&format!("  ! {}: {detail}", if provider == "web" { target } else { provider }));
            }
            (EventKind::Progress { percent, phase, spend }, Some(bar)) => {
                bar.set_position((*percent).into());
                bar.set_prefix(if spend.usd.0 > 0 {
                    format!("{phase} {}", spend.usd)
                } else {
                    phase.clone()
                });
            }
            _ => {}
        }
    }

    fn line(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| self.output.tell(text)),
            None if self.narrate => self.output.tell(text),
            None => {}
        }
    }
}

/// Awaits `work`, announcing any download of models with its size, and showing how far it has got.
pub async fn while_downloading<T>(app: &App, output: &Output, work: impl Future<Output = T>) -> T {
    with_download(app, output, None, work).await
}

/// `other` is a bar that gives way to the download's.
async fn with_download<T>(
    app: &App,
    output: &Output,
    other: Option<ProgressBar>,
    work: impl Future<Output = T>,
) -> T {
    let mut download = app.download();
    let show = async {
        let Ok(total) = download.wait_for(|download| download.total > 0).await.map(|download| download.total)
        else {
            return;
        };
        other.iter().for_each(|bar| bar.set_draw_target(ProgressDrawTarget::hidden()));
        output.tell(&format!(
            "Downloading local models, once: {} MB. --no-local-models does without them.",
            total / 1_000_000
        ));
        let style =
            ProgressStyle::with_template("{wide_bar:.cyan} {decimal_bytes}/{decimal_total_bytes} {eta}");
        let bar = style
            .ok()
            .filter(|_| !output.quiet && !output.events)
            .map(|style| ProgressBar::new(total).with_style(style));
        while download.changed().await.is_ok() {
            let now = *download.borrow();
            bar.iter().for_each(|bar| bar.set_position(now.done));
            if now.done >= now.total {
                break;
            }
        }
        bar.iter().for_each(ProgressBar::finish_and_clear);
        other.iter().for_each(|bar| bar.set_draw_target(ProgressDrawTarget::stderr()));
    };
    let mut work = std::pin::pin!(work);
    tokio::select! {
        result = &mut work => result,
        () = show => work.await,
    }
}

/// Cancelled by the first Ctrl-C, SIGTERM or hang-up. A second one ends the process at once, which
/// is as safe as any crash.
pub fn interrupt() -> CancellationToken {
    let (token, mut signalled) = (CancellationToken::new(), signals());
    let cancel = token.clone();
    tokio::spawn(async move {
        if signalled.recv().await.is_some() {
            cancel.cancel();
        }
        if signalled.recv().await.is_some() {
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    token
}

#[cfg(unix)]
fn signals() -> UnboundedReceiver<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    // Under nohup there is no terminal to lose, and a hang-up must stay ignored.
    let hangup = std::io::stderr().is_terminal().then_some(SignalKind::hangup());
    for mut signal in
        [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup).flat_map(signal)
    {
        let sender = sender.clone();
        tokio::spawn(async move { while signal.recv().await.is_some() && sender.send(()).is_ok() {} });
    }
    receiver
}

#[cfg(not(unix))]
fn signals() -> UnboundedReceiver<()> {
    let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move { while tokio::signal::ctrl_c().await.is_ok() && sender.send(()).is_ok() {} });
    receiver
}
