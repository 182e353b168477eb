//! `read`.

use futures_util::StreamExt;

use super::{Exit, Output};
use crate::app::{App, AppError, Read};

pub async fn run(app: &App, targets: Vec<String>, output: &Output) -> Result<Exit, AppError> {
    let (mut results, mut exit) = (std::pin::pin!(app.read(targets)), Exit::Done);
    while let Some(result) = results.next().await {
        match &result {
            Read::Text { uri, text, unread, .. } => {
                unread
                    .iter()
                    .filter(|_| !output.is_json())
                    .for_each(|unread| output.tell(&format!("warning: {uri}: {unread}")));
                output.record(&result, || format!("==> {uri} <==\n{}\n", text.trim_end()))?
            }
            Read::Failed { uri, error, remedy } => {
                exit = Exit::Failed;
                match output.is_json() {
                    true => output.json(&result)?,
                    false => output
                        .tell(&format!("error: {uri}: {error}. {}", remedy.as_deref().unwrap_or_default())),
                }
            }
        }
    }
    Ok(exit)
}
