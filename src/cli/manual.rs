//! Shell completions and man pages, generated from the flags' own definitions.

use std::path::Path;

use clap::CommandFactory;

use super::args::Cli;
use super::{Exit, Output};
use crate::app::AppError;

pub fn completions(shell: clap_complete::Shell, output: &Output) -> Result<Exit, AppError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "corrobora", &mut script);
    output.write(&script).map(|()| Exit::Done)
}

pub fn man_pages(folder: &Path, output: &Output) -> Result<Exit, AppError> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|source| AppError::Output { target: folder.display().to_string(), source })?;
    output.remark(&format!("Wrote corrobora.1, and a page for each command, to {}", folder.display()));
    Ok(Exit::Done)
}
