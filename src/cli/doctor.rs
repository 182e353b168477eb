//! `doctor`.

use super::{Exit, Output};
use crate::app::{App, AppError, Check};
use crate::domain::CallStatus;

pub async fn run(app: &App, output: &Output) -> Result<Exit, AppError> {
    let health = app.doctor().await;
    output.record(&health, || {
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

pub async fn run_live(app: &App, output: &Output) -> Result<Exit, AppError> {
    let health = app.check_live().await;
    output.record(&health, || {
        let verdict = if health.ok {
            "Every service that let us in answers as expected."
        } else {
            "Something failed. This result holds no key or address of yours, so it can go in a bug report."
        };
        let lines: String = health.checks.iter().map(line).collect();
        format!("corrobora {} on {}\n\n{lines}\n{verdict}", health.version, health.system)
    })?;
    Ok(if health.ok { Exit::Done } else { Exit::Failed })
}

fn line(Check { name, status, detail, remedy }: &Check) -> String {
    let status = match status {
        CallStatus::Ok => "ok",
        CallStatus::Unconfigured => "not set",
        CallStatus::Blocked => "blocked",
        CallStatus::Error => "error",
    };
    let remedy: String = remedy.iter().map(|remedy| format!(". {remedy}")).collect();
    format!("{name:<15} {status:<8} {}{remedy}\n", detail.trim_end_matches('.'))
}
