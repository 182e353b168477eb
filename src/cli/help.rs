//! Arranges the help: commands in groups with the everyday ones first, and on each only the flags that apply to it.

use clap::{Arg, Command, CommandFactory};

use super::args::Cli;

struct Group {
    title: &'static str,
    commands: &'static [&'static str],
}

const GROUPS: [Group; 6] = [
    Group { title: "Everyday", commands: &["ask", "lead", "verify", "serve", "doctor"] },
    Group { title: "Your documents", commands: &["read", "index", "collections", "compare", "forget"] },
    Group {
        title: "Markets and travel",
        commands: &["market", "hotels", "trip", "dining", "visas", "transit", "reviews", "prices"],
    },
    Group {
        title: "Earlier missions",
        commands: &[
            "list", "status", "export", "email", "outbox", "refresh", "retry", "pause", "resume", "cancel",
            "events", "delete", "prune",
        ],
    },
    Group { title: "Setting up", commands: &["models", "mcp", "trust", "completions", "man"] },
    Group { title: "Workers and tuning", commands: &["agents", "worker", "eval", "gepa"] },
];

/// Common flags that some commands make no use of. They are hidden there, and still accepted.
struct Unused {
    flags: &'static [&'static str],
    commands: &'static [&'static str],
}

#[rustfmt::skip]
const UNUSED: [Unused; 6] = [
    // These start no mission, and write no report.
    Unused {
        flags: &["id", "email", "yes", "redis", "quotes_only", "events"],
        commands: &["read", "index", "collections", "compare"],
    },
    // These work only on what is stored on this machine.
    Unused {
        flags: &["id", "email", "yes", "redis", "quotes_only", "events", "no_models", "offline", "allow_private"],
        commands: &[
            "forget", "list", "status", "events", "pause", "cancel", "delete", "prune", "trust", "completions", "man",
        ],
    },
    Unused {
        flags: &["id", "email", "yes", "redis", "events", "no_models", "offline", "allow_private"],
        commands: &["export"],
    },
    Unused {
        flags: &["id", "email", "yes", "redis", "quotes_only", "events", "no_models", "allow_private"],
        commands: &["models"],
    },
    // These do not name a new mission.
    Unused { flags: &["id"], commands: &["resume", "retry", "email"] },
    Unused {
        flags: &["id", "email", "yes", "quotes_only"],
        commands: &["doctor", "outbox", "serve", "mcp", "worker", "eval", "gepa"],
    },
];

/// The parser, as users see it.
pub fn command() -> Command {
    let cli = Cli::command();
    let common: Vec<Arg> = cli.get_arguments().cloned().collect();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\nOptions:\n{{options}}{{after-help}}",
        listed(&cli)
    );
    cli.help_template(template).mut_subcommands(|command| {
        let Some(unused) = UNUSED.iter().find(|unused| unused.commands.contains(&command.get_name())) else {
            return command;
        };
        // A command's own flag takes the place of the common one of that name.
        let hidden = common.iter().filter(|flag| unused.flags.contains(&flag.get_id().as_str()));
        command.args(hidden.map(|flag| flag.clone().hide(true)))
    })
}

fn listed(cli: &Command) -> String {
    let mut text = String::new();
    for group in GROUPS {
        text += &format!("\n{}:\n", group.title);
        // A build without some feature lacks its command.
        for command in group.commands.iter().filter_map(|name| cli.find_subcommand(name)) {
            let names: Vec<&str> =
                std::iter::once(command.get_name()).chain(command.get_visible_aliases()).collect();
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            text += &format!("  {:<12} {about}\n", names.join(", "));
        }
    }
    text
}

#[test]
fn every_command_is_in_one_group_and_the_flags_are_well_defined() {
    for shown in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
        let groups = GROUPS.iter().filter(|group| group.commands.contains(&shown.get_name()));
        assert_eq!(groups.count(), 1, "{}", shown.get_name());
    }
    command().debug_assert();
}

#[test]
fn a_flag_that_does_not_apply_is_hidden_and_still_accepted() {
    let help =
        |name: &str| command().try_get_matches_from(["corrobora", name, "--help"]).unwrap_err().to_string();
    assert!(help("ask").contains("--id ") && help("ask").contains("--allow-private"));
    assert!(!help("pause").contains("--id ") && !help("list").contains("--allow-private"));
    assert!(command().try_get_matches_from(["corrobora", "list", "--offline", "--no-models"]).is_ok());
}
