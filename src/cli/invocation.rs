//! Makes `ask` the default command, without taking a mistyped command for a question.

use std::ffi::OsString;

use clap::FromArgMatches;
use clap::error::ErrorKind;

use super::args::{Cli, Command};
use crate::domain::did_you_mean;

/// Commands that a build may lack, and that must then not be taken for a question.
const RESERVED: [&str; 2] = ["mcp", "serve"];
/// Commands that came after the first release. Their names and near misses were questions then, so "trust in
/// government" and "rust" still are. With each is the most words that it takes.
const LATER: [(&str, usize); 7] =
    [("collections", 0), ("chat", 1), ("tune", 1), ("forget", 1), ("index", 1), ("prune", 0), ("trust", 1)];
/// Commands that can also be given as flags.
const AS_FLAGS: [&str; 3] = ["eval", "gepa", "dogfood"];

pub fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut cli = super::help::command();
    let arguments = with_command_first(&mut cli, arguments)?;
    let mut cli = Cli::from_arg_matches(&cli.try_get_matches_from(arguments)?)?;
    // For `man`, -o names a folder and not a file.
    if let Command::Man { folder: folder @ None } = &mut cli.command {
        *folder = cli.common.output.take();
    }
    Ok(cli)
}

/// The arguments with a command right after the program's name.
fn with_command_first(
    cli: &mut clap::Command,
    mut arguments: Vec<OsString>,
) -> Result<Vec<OsString>, clap::Error> {
    let as_flag = |(place, word): (usize, &OsString)| {
        Some((
            place,
            *AS_FLAGS
                .iter()
                .find(|name| word.to_str().and_then(|word| word.strip_prefix("--")) == Some(name))?,
        ))
    };
    if let Some((place, name)) =
        arguments.iter().take_while(|word| *word != "--").enumerate().find_map(as_flag)
    {
        arguments[place] = name.into();
        arguments[1..=place].rotate_right(1);
    }
    if let Some(meant) = spaced_switch(cli, &arguments) {
        return Err(
            cli.error(ErrorKind::InvalidValue, format!("a switch takes its value after `=`: write {meant}"))
        );
    }
    let words = positionals(cli, &arguments);
    let aliases = cli.get_subcommands().flat_map(clap::Command::get_all_aliases);
    let names: Vec<&str> =
        cli.get_subcommands().map(clap::Command::get_name).chain(aliases).chain(["help"]).collect();
    let Some((place, first)) = words.first() else {
        let only_asks_for_help = arguments
            .iter()
            .skip(1)
            .all(|word| ["-h", "--help", "-V", "--version"].iter().any(|flag| word == flag));
        if !only_asks_for_help {
            arguments.insert(1, "ask".into());
        }
        return Ok(arguments);
    };
    // The names of folders must not become a web search.
    let takes_paths = ["forget", "index"].contains(&first.as_str());
    let names_a_thing = |(_, word): &(usize, String)| {
        word.contains('/')
            || takes_paths && std::path::Path::new(word).exists()
            || word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('-')
            || std::path::Path::new(word).extension().is_some_and(|end| !end.is_empty())
    };
    // "prices of eggs in 2020" is a question.
    let takes_one_word =
        ["completions", "email", "man", "outbox", "prices", "reviews", "trip", "visas", "worker"]
            .contains(&first.as_str());
    // A mistyped `collections` command must not become a web search for a collection's name.
    let is_about_collections = words.get(1).is_some_and(|(_, second)| {
        let actions = cli.find_subcommand("collections").into_iter().flat_map(clap::Command::get_subcommands);
        let actions: Vec<&str> = actions.map(clap::Command::get_name).chain(["help", "list"]).collect();
        let is_action = actions.contains(&second.as_str())
            || (words.len() <= 3 && did_you_mean(second, actions).is_some());
        is_action && did_you_mean(first, ["collections"]).is_some()
    });
    let has_too_many =
        !is_about_collections && LATER.iter().any(|(name, most)| name == first && words.len() > most + 1);
    let is_later = |name: &str| !is_about_collections && LATER.iter().any(|(later, _)| *later == name);
    let looks_like_a_question =
        (takes_one_word && words.len() > 2) || (has_too_many && !words[1..].iter().any(names_a_thing));
    if names.contains(&first.as_str()) && !looks_like_a_question {
        arguments[1..=*place].rotate_right(1);
    } else if RESERVED.contains(&first.as_str()) {
        let message = format!(
            "this build has no `{first}` command.\nTo research a question, put it in quotation marks"
        );
        return Err(cli.error(ErrorKind::InvalidSubcommand, message));
    } else if let Some(near) = did_you_mean(first, names.into_iter().filter(|name| !is_later(name)))
        .filter(|_| is_about_collections || words.len() <= 2 || words[1..].iter().any(names_a_thing))
        .map(str::to_owned)
    {
        let first = first.escape_debug();
        let message = format!(
            "`{first}` is not a command; did you mean `{near}`?\nTo research it, run: corrobora ask {first}"
        );
        return Err(cli.error(ErrorKind::InvalidSubcommand, message));
    } else {
        arguments.insert(1, "ask".into());
    }
    Ok(arguments)
}

/// In `--offline false`, the value would become a word of the question.
fn spaced_switch(cli: &clap::Command, arguments: &[OsString]) -> Option<String> {
    let words: Vec<_> =
        arguments.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--").collect();
    let is_switch = |word: &str| {
        let mut switches = flags(cli).filter(|flag| flag.is_require_equals_set());
        switches.any(|flag| long_names(flag).any(|name| Some(name) == word.strip_prefix("--")))
    };
    let pair = words.windows(2).find(|pair| ["true", "false"].contains(&&*pair[1]) && is_switch(&pair[0]))?;
    Some(pair.join("="))
}

fn long_names(flag: &clap::Arg) -> impl Iterator<Item = &str> {
    flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default())
}

/// Those of every command.
fn flags(cli: &clap::Command) -> impl Iterator<Item = &clap::Arg> {
    cli.get_arguments().chain(cli.get_subcommands().flat_map(clap::Command::get_arguments))
}

/// The arguments that are neither a flag nor a flag's value, with their places.
fn positionals(cli: &clap::Command, arguments: &[OsString]) -> Vec<(usize, String)> {
    let valued = flags(cli).filter(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set());
    let spellings = valued.flat_map(|flag| {
        long_names(flag)
            .map(|long| format!("--{long}"))
            .chain(flag.get_short().map(|short| format!("-{short}")))
    });
    let spellings: Vec<String> = spellings.collect();
    let (mut found, mut words) =
        (Vec::new(), arguments.iter().map(|word| word.to_string_lossy().into_owned()).enumerate().skip(1));
    while let Some((place, word)) = words.next().filter(|(_, word)| word != "--") {
        if spellings.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            found.push((place, word));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arranged(line: &str) -> String {
        match with_command_first(
            &mut super::super::help::command(),
            format!("corrobora {line}").split_whitespace().map(Into::into).collect(),
        ) {
            Ok(words) => words[1..].join(" ".as_ref()).to_string_lossy().into_owned(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_newer_name_of_a_command_is_still_the_first_word_of_a_longer_question() {
        assert_eq!(arranged("chat --sample"), "chat --sample");
        assert_eq!(arranged("chat apps for schools"), "ask chat apps for schools");
        assert_eq!(arranged("collections of Roman coins"), "ask collections of Roman coins");
        for command in ["collections show Leases", "collections delet Leases", "collections help add"] {
            assert_eq!(arranged(command), command);
        }
        assert!(arranged("collection add Leases contracts").contains("did you mean `collections`"));
    }

    #[test]
    fn ask_is_the_default_wherever_the_flags_stand() {
        assert_eq!(arranged("--docs list why"), "ask --docs list why");
        assert_eq!(arranged("--offline --format json list"), "list --offline --format json");
        assert_eq!(arranged("--batch questions.txt"), "ask --batch questions.txt");
        assert_eq!(arranged("lost cities of gold"), "ask lost cities of gold");
        assert_eq!(arranged("--help"), "--help");
    }

    #[test]
    fn folders_after_a_command_that_takes_paths_are_no_question() {
        // Tests run in the crate's own folder.
        assert_eq!(arranged("index src docs"), "index src docs");
        assert_eq!(arranged("forget src dcos"), "forget src dcos");
        assert_eq!(arranged("index funds for beginners"), "ask index funds for beginners");
    }

    #[test]
    fn a_slip_gets_a_suggestion() {
        assert!(arranged("stauts abc").contains("did you mean `status`"));
    }
}
