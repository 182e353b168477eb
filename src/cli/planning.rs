//! One question for `ask`, whose plan may be printed, or read from a file.

use std::path::Path;

use serde_json::Value;

use super::args::Ask;
use super::{Exit, Output, running};
use crate::app::{App, AppError, Question, input};
use crate::config::parse_toml;
use crate::domain::{Brief, MissionId};

const HEADER: &str = "\
# A research plan. Edit, add or remove parts and searches. Then run it, with the same sources and flags as before:
#     corrobora ask --run-plan FILE
# `words` is the report's length, and with 0 the depth decides. `recent` prefers newer sources.
";

pub async fn ask(app: &App, ask: Ask, id: Option<MissionId>, output: &Output) -> Result<Exit, AppError> {
    let plan = ask.run_plan.as_deref().map(read).transpose()?;
    let question =
        Question { columns: ask.column, plan, plan_only: ask.plan, ..ask.sources.with_text(&ask.question) };
    if !ask.plan || output.is_json() {
        return running::one(app, app.ask(question, id), output).await;
    }
    let ended = running::watched(app, app.ask(question, id), output, true).await?;
    let Some((report, _)) = &ended.report else { return running::conclude(&ended, output) };
    report.gaps.iter().for_each(|gap| output.tell(&format!("warning: {gap}")));
    let unprintable = |error: String| AppError::Usage(format!("the plan cannot be printed: {error}"));
    let brief = Brief::read(report.data["plan"].clone()).map_err(|error| unprintable(error.to_string()))?;
    let mut text = HEADER.to_owned();
    if let Some(usd) = report.data["estimated_usd"].as_f64().filter(|usd| *usd > 0.) {
        text += &format!(
            "# At this depth the model is estimated to cost about {}.\n",
            crate::domain::Usd::from(usd)
        );
    }
    text += &toml::to_string_pretty(&brief).map_err(|error| unprintable(error.to_string()))?;
    output.write(text.as_bytes()).map(|()| Exit::Done)
}

/// TOML as `--plan` prints it, or JSON: a plan, or the report that holds one.
fn read(file: &Path) -> Result<Value, AppError> {
    let text = input::read(file)?;
    let read = if text.trim_start().starts_with('{') {
        serde_json::from_str(&text).map_err(|error| error.to_string())
    } else {
        parse_toml(&text).map(|table| serde_json::json!(table))
    };
    let value: Value =
        read.map_err(|problem| AppError::Usage(format!("--run-plan {}: {problem}", file.display())))?;
    Ok(value.pointer("/data/plan").cloned().unwrap_or(value))
}
