//! `index`: reads and embeds folders ahead of any question.

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Exit, Output, progress};
use crate::app::{App, AppError};
use crate::gateway::{IndexProgress, IndexedFolder};

#[derive(Args)]
pub struct Index {
    /// Folders or files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The language that you will ask in, if it is not that of the files
    #[arg(long, value_name = "CODE")]
    pub lang: Option<String>,
}

pub async fn run(app: &App, asked: &Index, output: &Output) -> Result<Exit, AppError> {
    let bar = if output.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
    if let Ok(style) =
        ProgressStyle::with_template("Embedding {wide_bar:.cyan} {pos}/{len} passages, {eta} left")
    {
        bar.set_style(style);
    }
    let show = |IndexProgress { done, total }| {
        let is_first = bar.length().is_none();
        bar.set_length(total);
        bar.set_position(done);
        if is_first {
            // What an earlier run did says nothing of the speed.
            bar.reset_eta();
        }
    };
    output.remark("Reading the files. If this is stopped, the same command carries on.");
    let interrupt = progress::interrupt();
    let work = progress::while_downloading(app, output, app.index_ahead(&asked.paths, &show));
    let outcome = interrupt.run_until_cancelled(work).await;
    bar.finish_and_clear();
    let Some(folder) = outcome.transpose()? else {
        output.tell("Stopped. What was done is kept.");
        return Ok(Exit::Interrupted);
    };
    for gap in &folder.gaps {
        output.remark(&format!("Not read: {gap}"));
    }
    output.record(&folder, || described(&folder))?;
    Ok(if folder.files == 0 { Exit::Failed } else { Exit::Done })
}

fn described(folder: &IndexedFolder) -> String {
    let IndexedFolder { files, changed, passages, embedded, .. } = folder;
    let mut text = format!(
        "Files: {files}, of which {changed} new or changed. Passages: {passages}, of which {embedded} embedded."
    );
    if let Some(failure) = &folder.without_models {
        text += &format!("\nThe local models were not used: {failure}");
    }
    text
}
