//! Every setting, declared once: its key, how its value is read and where that goes, and its flag.
//!
//! A row is a key in `corrobora.toml` and the variable `CORROBORA_<KEY>`, unless it is marked `not_in_files`. Of those,
//! only a key that ends in `_url` has a variable. The command line builds its flags from the same rows.

use std::path::Path;
use std::sync::Arc;

use self::FlagGroup::{Common, Effort, Model, Search};
use self::Takes::{List, One, Switch};
use super::settings::Settings;
use super::strategy::{Depth, Strategy};
use super::{Config, Smtp, agents, model, values};

/// The error says what is wrong with the value.
type Applied = Result<(), String>;

pub struct Setting {
    pub key: &'static str,
    pub flag: Option<Flag>,
    /// An address is kept out of files, since a borrowed folder's file could send the user's keys there.
    pub(super) is_in_files: bool,
    target: Target,
}

#[derive(Clone, Copy)]
enum Target {
    /// The value is stored with a mission, which keeps it when it is resumed.
    Mission(fn(&mut Settings, &str) -> Applied),
    /// The value holds for this process alone.
    Process(fn(&mut Config, &str) -> Applied),
}

pub struct Flag {
    pub group: FlagGroup,
    pub takes: Takes,
    pub help: &'static str,
    /// What help calls it, where that is not the key.
    pub shown_as: Option<&'static str>,
    pub alias: Option<&'static str>,
}

/// Flags that are shown under one heading, and that a command takes all together or not at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlagGroup {
    Search,
    Effort,
    Model,
    Common,
}

/// What follows a flag. The text stands for the value in help.
#[derive(Clone, Copy)]
pub enum Takes {
    Switch,
    One(&'static str),
    List(&'static str),
}

const fn mission(key: &'static str, apply: fn(&mut Settings, &str) -> Applied) -> Setting {
    Setting { key, flag: None, is_in_files: true, target: Target::Mission(apply) }
}

const fn process(key: &'static str, apply: fn(&mut Config, &str) -> Applied) -> Setting {
    Setting { key, flag: None, is_in_files: true, target: Target::Process(apply) }
}

impl Setting {
    const fn flag(mut self, group: FlagGroup, takes: Takes, help: &'static str) -> Self {
        self.flag = Some(Flag { group, takes, help, shown_as: None, alias: None });
        self
    }

    const fn alias(mut self, name: &'static str) -> Self {
        if let Some(flag) = &mut self.flag {
            flag.alias = Some(name);
        }
        self
    }

    const fn shown_as(mut self, name: &'static str) -> Self {
        if let Some(flag) = &mut self.flag {
            flag.shown_as = Some(name);
        }
        self
    }

    const fn not_in_files(mut self) -> Self {
        self.is_in_files = false;
        self
    }
}

const DEPTHS: [(&str, Depth); 3] =
    [("quick", Depth::Quick), ("standard", Depth::Standard), ("deep", Depth::Deep)];

/// In the order in which help lists the flags.
#[rustfmt::skip]
pub static SETTINGS: &[Setting] = &[
    mission("search", |s, v| set(&mut s.search, values::list(v).collect()))
        .flag(Search, List("NAME,..."), "The only providers to use, in order: searxng, exa, serper, tavily, brave, \
            duckduckgo, tavily-keyless, wikipedia, europepmc, openalex, arxiv, hackernews"),
    mission("searx_instance", |s, v| s.set_endpoint("searxng", v))
        .flag(Search, One("URL"), "A SearXNG instance, which is then tried first")
        .alias("searxng-instance"),
    mission("scholar", |s, v| set(&mut s.scholar, values::switch(v)?))
        .flag(Search, Switch, "Also search Europe PMC, OpenAlex and arXiv, and mark retracted papers"),
    mission("lang", |s, v| set(&mut s.lang, Some(v.parse().map_err(|error| format!("{error}"))?)))
        .flag(Search, One("CODE"), "The language to search and write in [default: the question's]"),
    mission("region", |s, v| set(&mut s.filters.region, Some(values::region(v)?)))
        .flag(Search, One("CODE"), "The country to search from, such as US or ES"),
    mission("since", |s, v| set(&mut s.filters.since, Some(values::date(v, false)?)))
        .flag(Search, One("DATE"), "Leave out pages older than this: 2024, 2024-06-30 or 30d"),
    mission("until", |s, v| set(&mut s.filters.until, Some(values::date(v, true)?)))
        .flag(Search, One("DATE"), "Leave out pages newer than this"),
    mission("include_domains", |s, v| set(&mut s.filters.include_domains, values::domains(v)?))
        .flag(Search, List("DOMAIN,..."), "Keep only these domains")
        .alias("include-domain"),
    mission("exclude_domains", |s, v| set(&mut s.filters.exclude_domains, values::domains(v)?))
        .flag(Search, List("DOMAIN,..."), "Drop these domains")
        .alias("exclude-domain"),

    mission("depth", |s, v| set(&mut s.depth, values::one_of(v, &DEPTHS)?))
        .flag(Effort, One("quick|standard|deep"), "How much to search and read; deep searches again for what is \
            missing [default: standard]"),
    mission("per_source", |s, v| set(&mut s.per_source, values::switch(v)?))
        .flag(Effort, Switch, "Make a table of what each source says"),
    mission("explain", |s, v| set(&mut s.explain, values::switch(v)?))
        .flag(Effort, Switch, "Show why each passage ranked where it did"),
    mission("fresh", |s, v| set(&mut s.fresh, values::switch(v)?))
        .flag(Effort, Switch, "Do not use cached replies"),
    mission("parallel", |s, v| set(&mut s.parallel, values::count(v, 256)?))
        .flag(Effort, One("N"), "Steps to run side by side [default: 3]"),
    mission("max_calls", |s, v| set(&mut s.caps.calls, values::cap(v, values::whole)?))
        .flag(Effort, One("N"), "Cap on outside calls"),
    mission("max_tokens", |s, v| set(&mut s.caps.tokens, values::cap(v, values::whole)?))
        .flag(Effort, One("N"), "Cap on a language model's tokens"),
    mission("max_cost", |s, v| set(&mut s.caps.usd, values::cap(v, values::dollars)?))
        .flag(Effort, One("USD"), "Cap on money, in US dollars"),
    mission("max_time", |s, v| set(&mut s.caps.seconds, values::cap(v, whole_seconds)?))
        .flag(Effort, One("TIME"), "Cap on time, such as 90s or 5m"),
    mission("as_of", |s, v| set(&mut s.as_of, Some(values::date(v, true)?)))
        .flag(Effort, One("DATE"), "The day that counts as today"),
    mission("strategy", |s, v| set(&mut s.strategy, strategy(v)?))
        .flag(Effort, One("FILE"), "A strategy file, whose values take the place of the built-in ones"),
    mission("perplexity", |s, v| set(&mut s.perplexity, values::switch(v)?))
        .flag(Effort, Switch, "Add Perplexity's answer, checked against the pages that it cites"),

    mission("model", |s, v| set(&mut s.model.name, Some(values::header_text(v)?)))
        .flag(Model, One("NAME"), "As provider:model (openrouter, openai, anthropic, gemini, ollama, lmstudio, \
            llamacpp), or none")
        .alias("llm"),
    mission("model_url", |s, v| s.set_endpoint(model::ENDPOINT, v))
        .flag(Model, One("URL"), "The address of the model's server, which then needs no key")
        .not_in_files(),
    mission("model_context", |s, v| set(&mut s.model.context, Some(values::context(v)?)))
        .flag(Model, One("N"), "The tokens that fit in its context"),
    mission("model_effort", |s, v| set(&mut s.model.effort, Some(model_effort(v)?)))
        .flag(Model, One("LEVEL"), "How hard it reasons: none, minimal, low, medium or high [default: the model's own]"),
    mission("model_price", |s, v| set(&mut s.model.price, Some(values::token_prices(v)?)))
        .flag(Model, One("IN,OUT"), "US dollars for a million tokens of prompt and of reply, as in 0.4,1.6"),
    mission("queries_from_files", |s, v| set(&mut s.queries_from_files, values::switch(v)?))
        .flag(Model, Switch, "Let a model that has read your files word the web queries, which may then hold their words"),
    mission("temperature", |s, v| set(&mut s.model.temperature, Some(values::temperature(v)?)))
        .flag(Model, One("T"), "From 0 to 2 [default: the model's own]"),
    mission("anthropic_version", |s, v| set(&mut s.model.anthropic_version, Some(values::header_text(v)?))),

    mission("email", |s, v| set(&mut s.email, v.split(',').map(str::to_owned).collect()))
        .flag(Common, List("ADDRESS,..."), "Mail the report. With `refresh`, only if something changed")
        .not_in_files(),
    mission("yes", |s, v| set(&mut s.yes, values::switch(v)?))
        .flag(Common, Switch, "Send mail without asking")
        .not_in_files(),
    mission("redis", set_redis)
        .flag(Common, One("URL"), "Send specialists' jobs, and web research, to the workers on this Redis"),
    mission("redis_url", set_redis).not_in_files(),
    mission("no_models", |s, v| set(&mut s.no_models, values::switch(v)?))
        .flag(Common, Switch, "Use rules only, and no local neural model")
        .shown_as("no-local-models"),
    mission("offline", |s, v| set(&mut s.offline, values::switch(v)?))
        .flag(Common, Switch, "Connect to loopback only"),
    mission("allow_private", |s, v| set(&mut s.allow_private, values::switch(v)?))
        .flag(Common, Switch, "Read pages on private addresses too"),

    mission("visa_table", |s, v| set(&mut s.travel.visa_table, Some(values::file(v)?))),
    mission("gtfs", |s, v| set(&mut s.travel.gtfs, Some(values::file(v)?))),
    mission("sevenrooms", |s, v| set(&mut s.travel.sevenrooms, values::switch(v)?)),

    process("contact", |c, v| set(&mut c.network.contact, Some(values::header_text(v)?))),
    process("proxy", set_proxy),
    process("proxy_fake_ips", |c, v| set(&mut c.network.proxy_fake_ips, values::switch(v)?)),
    process("proxy_resolves_names", |c, v| set(&mut c.network.proxy_resolves_names, values::switch(v)?)),
    process("timeout", |c, v| set(&mut c.network.timeout, values::positive_duration(v)?)),
    process("max_page_mb", |c, v| set(&mut c.network.max_bytes, values::count(v, 1024)? << 20)),
    process("per_host", |c, v| set(&mut c.network.per_host, values::count(v, 1024)?)),
    process("connections", |c, v| set(&mut c.network.connections, values::count(v, 1024)?)),
    process("parse_timeout", |c, v| set(&mut c.parse_timeout, values::positive_duration(v)?)),
    process("model_timeout", |c, v| set(&mut c.model_timeout, values::positive_duration(v)?)),
    process("worker_wait", |c, v| set(&mut c.worker_wait, values::positive_duration(v)?)),
    process("smtp_url", set_smtp).not_in_files(),
    process("email_from", |c, v| set(&mut c.email_from, Some(v.to_owned()))),
    process("youtube_client", |c, v| set(&mut c.youtube_client, values::header_text(v)?)),
];

/// The keys that a file may hold, apart from its tables.
pub(super) fn keys() -> impl Iterator<Item = &'static str> + Clone {
    SETTINGS.iter().filter(|setting| setting.is_in_files).map(|setting| setting.key)
}

/// What the manual calls the setting `no_models`.
const NO_LOCAL_MODELS: &str = "no_local_models";

/// Every name that a user may have meant by a misspelt key.
pub(super) fn names() -> impl Iterator<Item = &'static str> + Clone {
    keys().chain([NO_LOCAL_MODELS])
}

/// The key of the setting that is also called `name`.
pub(super) fn usual_key(name: &str) -> &str {
    if name == NO_LOCAL_MODELS { "no_models" } else { name }
}

/// The flag, without its dashes, as help shows it.
pub(super) fn flag_name(key: &str) -> String {
    let setting = SETTINGS.iter().find(|setting| setting.key == key);
    match setting.and_then(|setting| setting.flag.as_ref()?.shown_as) {
        Some(shown) => shown.to_owned(),
        None => key.rsplit('.').next().unwrap_or(key).replace('_', "-"),
    }
}

fn target(key: &str) -> Option<Target> {
    SETTINGS.iter().find(|setting| setting.key == key).map(|setting| setting.target)
}

/// Returns whether `key` is one of a mission's settings.
pub(super) fn apply_to_mission(settings: &mut Settings, key: &str, value: &str) -> Result<bool, String> {
    // An address for mail is not trimmed, so that a line break in it is seen and refused.
    let value = if key == "email" { value } else { value.trim() };
    match (target(key), key.split_once('.')) {
        (Some(Target::Mission(apply)), _) => apply(settings, value)?,
        (_, Some(("endpoints", provider))) => settings.set_endpoint(provider, value)?,
        (_, Some(("agents", rest))) => {
            let (agent, key) = rest.rsplit_once('.').ok_or("write it as a table, such as [agents.dining]")?;
            settings.agents.entry(agent.to_owned()).or_default().apply(key, value)?;
        }
        (_, Some(("tables", restaurant))) => {
            let address = agents::without_login(values::endpoint(value)?);
            settings.travel.tables.insert(restaurant.to_owned(), address);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Returns whether `key` is one of the process's settings.
pub(super) fn apply_to_process(config: &mut Config, key: &str, value: &str) -> Result<bool, String> {
    let value = value.trim();
    match (target(key), key.split_once('.')) {
        (Some(Target::Process(apply)), _) => apply(config, value)?,
        (_, Some(("rate_limits", name))) if !name.is_empty() => {
            config.rate_limits.insert(name.to_owned(), values::interval(value)?);
        }
        (_, Some(("cache", name))) if !name.is_empty() => {
            let known = crate::domain::Capability::REMOTE.map(|capability| (capability.name(), capability));
            config.lifetimes.insert(values::one_of(name, &known)?, values::duration(value)?);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Lets a row of the table be one expression.
fn set<T>(place: &mut T, value: T) -> Applied {
    *place = value;
    Ok(())
}

fn whole_seconds(value: &str) -> Result<u64, String> {
    Ok(values::duration(value)?.as_secs_f64().ceil() as u64)
}

fn strategy(value: &str) -> Result<Arc<Strategy>, String> {
    if value == "built-in" {
        Ok(Strategy::built_in())
    } else {
        Ok(Arc::new(Strategy::read(Path::new(value))?))
    }
}

fn model_effort(value: &str) -> Result<String, String> {
    Ok(values::one_of(value, &model::EFFORTS.map(|effort| (effort, effort)))?.to_owned())
}

fn set_redis(settings: &mut Settings, value: &str) -> Applied {
    set(&mut settings.redis, Some(agents::without_login(agents::redis_address(value)?)))
}

fn set_proxy(config: &mut Config, value: &str) -> Applied {
    let proxy = values::proxy(value)?;
    config.secrets.conceal(proxy.password());
    set(&mut config.network.proxy, Some(proxy))
}

fn set_smtp(config: &mut Config, value: &str) -> Applied {
    let smtp = Smtp::read(value)?;
    config.secrets.conceal(smtp.login.as_ref().map(|(_, password)| password.as_str()));
    set(&mut config.smtp, Some(smtp))
}
