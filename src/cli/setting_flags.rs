//! The flags that are settings, built from `config`'s table of them. Their values stay text here and are checked
//! there, so that flags, variables and the settings file all follow the same rules.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::config::{Choice, Flag, FlagGroup, SETTINGS, Takes};

/// Names a group of flags in a type, since clap asks a type for its flags.
pub trait Group {
    const GROUP: FlagGroup;
    const HEADING: &'static str;
}

pub struct OfSearch;
pub struct OfEffort;
pub struct OfModel;
pub struct OfEveryCommand;

impl Group for OfSearch {
    const GROUP: FlagGroup = FlagGroup::Search;
    const HEADING: &'static str = "Search";
}

impl Group for OfEffort {
    const GROUP: FlagGroup = FlagGroup::Effort;
    const HEADING: &'static str = "Effort";
}

impl Group for OfModel {
    const GROUP: FlagGroup = FlagGroup::Model;
    const HEADING: &'static str = "Language model";
}

impl Group for OfEveryCommand {
    const GROUP: FlagGroup = FlagGroup::Common;
    const HEADING: &'static str = "Common options";
}

/// Those flags of one group that were given.
pub struct SettingFlags<G> {
    given: Vec<Given>,
    group: PhantomData<G>,
}

struct Given {
    key: &'static str,
    value: String,
}

impl<G> SettingFlags<G> {
    pub fn value(&self, key: &str) -> Option<&String> {
        self.given.iter().find(|given| given.key == key).map(|given| &given.value)
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        self.given.iter().map(|given| Choice::flag(given.key, &given.value))
    }
}

fn flags_of(group: FlagGroup) -> impl Iterator<Item = (&'static str, &'static Flag)> {
    let flags = SETTINGS.iter().filter_map(|setting| Some((setting.key, setting.flag.as_ref()?)));
    flags.filter(move |(_, flag)| flag.group == group)
}

fn argument(key: &'static str, flag: &'static Flag) -> Arg {
    let name = key.replace('_', "-");
    let argument = Arg::new(key).help(flag.help).aliases(flag.alias).global(flag.group == FlagGroup::Common);
    let argument = match flag.shown_as {
        Some(shown) => argument.long(shown).visible_alias(name),
        None => argument.long(name),
    };
    match flag.takes {
        Takes::Switch => {
            argument.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
        }
        Takes::One(value) => argument.value_name(value),
        Takes::List(value) => argument.value_name(value).action(ArgAction::Append),
    }
}

impl<G: Group> Args for SettingFlags<G> {
    fn augment_args(command: Command) -> Command {
        command.args(flags_of(G::GROUP).map(|(key, flag)| argument(key, flag).help_heading(G::HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<G: Group> FromArgMatches for SettingFlags<G> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (key, _) in flags_of(G::GROUP) {
            if let Some(values) = matches.get_many::<String>(key) {
                given.push(Given { key, value: values.cloned().collect::<Vec<_>>().join(",") });
            }
        }
        Ok(Self { given, group: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
