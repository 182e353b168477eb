//! `lead`: one turn, or a turn for each line that the user types.

use std::io::{IsTerminal, Write};

use super::args::Lead;
use super::output::Output;
use super::progress::{Progress, interrupt};
use super::{Exit, running};
use crate::app::{App, AppError};
use crate::config::BUILT_IN_MANIFEST;
use crate::domain::MissionId;

pub async fn run(app: &App, lead: Lead, id: Option<MissionId>, output: &Output) -> Result<Exit, AppError> {
    if lead.example {
        return output.write(BUILT_IN_MANIFEST.as_bytes()).map(|()| Exit::Done);
    }
    let mut question = lead.sources.with_text(&lead.question);
    let manifest = app.manifest(lead.manifest.as_deref(), &question.from).await?;
    if question.from.is_empty() && app.settings_with_model(&manifest.model)?.model().is_none() {
        output.remark(
            "No language model is chosen, so the rules answer, as for `ask`. Choose one with --model.",
        );
    }
    if !lead.question.is_empty() {
        return running::one(app, app.lead(question, manifest, id), output).await;
    }
    output.remark(&format!(
        "{}\n{}\nAn empty line or Ctrl-D ends the conversation.",
        manifest.name, manifest.intro
    ));
    let (interrupt, mut turns) = (interrupt(), 0);
    while let Some(Some(line)) = interrupt.run_until_cancelled(next_line()).await {
        question.text = line;
        let id = id
            .as_ref()
            .map(|id| format!("{id}-{}", turns + 1).parse())
            .transpose()
            .map_err(|error| AppError::Usage(format!("--id: {error}")))?;
        let turn = async {
            Ok(app.engine()?.run(app.lead(question.clone(), manifest.clone(), id).await?, &interrupt).await?)
        };
        match Progress::new(output, app, true)?.during(turn).await {
            Ok(ended) => {
                super::mailing::send(app, &ended, &[], running::finish(app, &ended, output)?, output).await?;
                output.publish()?;
                turns += 1;
                if ended.report.is_some() {
                    question.from = vec![ended.mission.id];
                }
            }
            Err(error) => drop(output.refuse(&error, "", &serde_json::Value::Null)?),
        }
    }
    question.from.iter().for_each(|id| output.remark(&format!("To go on: corrobora lead --follow-up {id}")));
    Ok(if interrupt.is_cancelled() { Exit::Interrupted } else { Exit::Done })
}

/// `None` when the user has finished. Blank lines in a piped file are passed over.
async fn next_line() -> Option<String> {
    let read = || {
        let is_person = std::io::stdin().is_terminal();
        if is_person {
            let _ = write!(std::io::stderr(), "\n> ");
        }
        let lines = std::io::BufRead::split(std::io::stdin().lock(), b'\n').map_while(Result::ok);
        let line = lines
            .map(|line| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned())
            .find(|line| is_person || !line.is_empty())?;
        (!["", "exit", "quit"].contains(&line.as_str())).then_some(line)
    };
    tokio::task::spawn_blocking(read).await.ok()?
}
