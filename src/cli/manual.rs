//! Shell completions and man pages, generated from the flags' own definitions.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use clap_mangen::Man;

use super::args::Cli;
use super::{Exit, Output};
use crate::app::AppError;

pub fn completions(shell: clap_complete::Shell, output: &Output) -> Result<Exit, AppError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut completable(), "corrobora", &mut script);
    output.write(&script).map(|()| Exit::Done)
}

/// The commands as they are typed: the flags of `ask` need no command before them.
fn completable() -> Command {
    // clap does not know these values, since `config` checks them.
    let with_values = |flag: Arg| match flag.get_id().as_str() {
        "depth" => flag.value_parser(["quick", "standard", "deep"]),
        _ => flag,
    };
    let cli = Cli::command().mut_subcommands(|command| command.mut_args(with_values));
    let of_ask = cli.find_subcommand("ask").into_iter().flat_map(Command::get_arguments);
    let flags: Vec<Arg> = of_ask.filter(|flag| !flag.is_positional()).cloned().collect();
    cli.args(flags)
}

pub fn man_pages(folder: Option<&Path>, output: &Output) -> Result<Exit, AppError> {
    let Some(folder) = folder else {
        return Err(AppError::Usage("name a folder for the pages, as in: corrobora man -o man1".to_owned()));
    };
    let mut cli = super::help::command().disable_help_subcommand(true);
    cli.build();
    std::fs::create_dir_all(folder)
        .and_then(|()| write_pages(cli, folder))
        .map_err(|source| AppError::Output { target: folder.display().to_string(), source })?;
    output.remark(&format!("Wrote corrobora.1, and a page for each command, to {}", folder.display()));
    Ok(Exit::Done)
}

/// The command's page, and those of the commands below it.
fn write_pages(mut command: Command, folder: &Path) -> std::io::Result<()> {
    command.get_subcommands().try_for_each(|below| write_pages(below.clone(), folder))?;
    // The generator's own synopsis lists every flag, without its value.
    let usage = command.render_usage().to_string().replacen("Usage: ", "", 1);
    let man =
        Man::new(command.override_usage(usage)).source(concat!("corrobora ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render(&mut page)?;
    let page = String::from_utf8_lossy(&page)
        .replace(".SH EXTRA\nExamples:", ".SH EXAMPLES")
        .replace("\n\nExit status: ", "\n.SH \"EXIT STATUS\"\n");
    std::fs::write(folder.join(man.get_filename()), page)
}
