//! `doctor`.

use super::{Exit, Output};
use crate::app::{App, AppError, Check};
use crate::domain::CallStatus;

pub async fn run(app: &App, output: &Output) -> Result<Exit, AppError> {
    let health = app.doctor().await;
    output.record(&health, || {
        let line = |Check { name, status, detail, remedy }: &Check| {
            let status = match status {
                CallStatus::Ok => "ok",
                CallStatus::Unconfigured => "not set",
                CallStatus::Blocked => "blocked",
                CallStatus::Error => "error",
            };
            format!(
                "{name:<15} {status:<8} {detail}{}\n",
                remedy.iter().map(|remedy| format!(". {remedy}")).collect::<String>()
            )
        };
        let verdict = match (health.ok, health.web) {
            (false, _) => "corrobora cannot run until the errors at the top are mended.",
            (true, true) => "Questions can be asked of the web and of your files.",
            (true, false) => "No web search answers, but --docs and --sample work.",
        };
        format!(
            "corrobora {}\n\n{}\n{verdict}",
            health.version,
            health.checks.iter().map(line).collect::<String>()
        )
    })?;
    Ok(if health.ok { Exit::Done } else { Exit::Failed })
}
