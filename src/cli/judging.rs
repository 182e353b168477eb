//! `compare --pairs`, `verify --pairs` and `models fetch`.

use std::path::Path;

use futures_util::StreamExt;
use serde_json::{Value, json};

use super::{Exit, Output, progress};
use crate::app::{App, AppError, Citation, Compared, Pair, Statements, Verified, input};
use crate::domain::{Cause, Failure, cell};
use crate::gateway;
use crate::read::{check_members, records};
use crate::text::Need;

pub async fn compare(app: &App, file: &Path, output: &Output) -> Result<Exit, AppError> {
    let text =
        |Compared { id, comparison }: &Compared| format!("{}\t{}", cell(id), cell(&json!(comparison.label)));
    each::<Statements>(app, file, output, text, |_| true).await
}

pub async fn verify(app: &App, file: &Path, output: &Output) -> Result<Exit, AppError> {
    let text = |Verified { id, verdict, reason, .. }: &Verified| {
        format!("{}  {}: {reason}", cell(id), verdict.name())
    };
    each::<Citation>(app, file, output, text, |verified| verified.verdict.holds()).await
}

async fn each<P: Pair>(
    app: &App,
    file: &Path,
    output: &Output,
    text: impl Fn(&P::Judged) -> String,
    holds: impl Fn(&P::Judged) -> bool,
) -> Result<Exit, AppError> {
    let parse = |(line, record): (usize, Result<Value, String>)| {
        let pair = record.and_then(|record| {
            check_members(&record, P::MEMBERS)?;
            P::deserialize(record).map_err(|error| error.to_string())
        });
        pair.map_err(|problem| {
            Failure::new(Cause::Invalid, format!("{}, line {line}: {problem}", file.display()))
        })
    };
    let records = records(&input::read(file)?);
    if records.iter().all(|(_, record)| matches!(record, Ok(Value::String(_)))) {
        return Err(AppError::Usage(format!(
            "{} has no pairs. Put one JSON object on each line",
            file.display()
        )));
    }
    let ids: Vec<Value> = records
        .iter()
        .map(|(_, record)| record.as_ref().map_or(Value::Null, |record| record["id"].clone()))
        .collect();
    let pairs: Vec<_> = records.into_iter().map(parse).collect();
    let models = progress::while_downloading(app, output, app.models()).await;
    if let Err(Failure { message, remedy, .. }) = &models {
        output.remark(&format!(
            "Judged by rules, without local models: {message}. {}",
            remedy.as_deref().unwrap_or_default()
        ));
    }
    let (mut judged, mut exit) = (
        std::pin::pin!(app.judge(pairs, models.clone().ok()).zip(futures_util::stream::iter(ids))),
        Exit::Done,
    );
    while let Some((outcome, id)) = judged.next().await {
        match outcome {
            Ok(result) => {
                output.record(&result, || text(&result))?;
                exit = if exit == Exit::Done && !holds(&result) { Exit::Unsupported } else { exit };
            }
            Err(failure) => exit = output.refuse(&AppError::Usage(failure.message), "", &id)?,
        }
    }
    models
        .iter()
        .filter_map(|models| models.fault())
        .for_each(|fault| output.tell(&format!("warning: {fault}; the rules stood in.")));
    Ok(exit)
}

pub async fn fetch_models(app: &App, english_only: bool, output: &Output) -> Result<Exit, AppError> {
    let mut needs = Need::ENGLISH.to_vec();
    if !english_only {
        needs.extend(Need::MULTILINGUAL);
    }
    progress::while_downloading(app, output, app.fetch_models(&needs)).await?;
    for (name, licence, bytes) in gateway::listed_models(&needs) {
        let record = json!({"model": name, "licence": licence, "bytes": bytes, "ready": true});
        output.record(&record, || format!("{name} ({licence}, {} MB) is ready.", bytes / 1_000_000))?;
    }
    Ok(Exit::Done)
}
