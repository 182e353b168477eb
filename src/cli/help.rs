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

/// The common flags that matter only where a mission is started or mailed. Every command still accepts them.
const MISSION_FLAGS: [&str; 4] = ["id", "email", "yes", "redis"];
const WITHOUT_MISSIONS: [&str; 14] = [
    "read",
    "index",
    "collections",
    "compare",
    "forget",
    "list",
    "status",
    "export",
    "events",
    "prune",
    "models",
    "trust",
    "completions",
    "man",
];

/// The parser, as users see it.
pub fn command() -> Command {
    let cli = Cli::command();
    let of_missions = cli.get_arguments().filter(|flag| MISSION_FLAGS.contains(&flag.get_id().as_str()));
    let hidden: Vec<Arg> = of_missions.map(|flag| flag.clone().hide(true)).collect();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\nOptions:\n{{options}}{{after-help}}",
        listed(&cli)
    );
    // A command's own flag takes the place of the common one of that name.
    cli.help_template(template).mut_subcommands(|command| {
        if WITHOUT_MISSIONS.contains(&command.get_name()) { command.args(hidden.clone()) } else { command }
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
