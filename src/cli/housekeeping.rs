//! `forget`, `prune` and `trust`, and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::DecimalBytes;
use serde_json::json;

use super::{Exit, Output};
use crate::app::{App, AppError, set_trust};
use crate::engine::Pruned;

/// Of the missions that read a forgotten folder.
const MAX_NAMED: usize = 10;

#[derive(Args)]
pub struct Forget {
    /// A folder or file to take out of the index
    #[arg(required_unless_present = "hotel", conflicts_with = "hotel")]
    path: Option<PathBuf>,
    /// Instead, remove every price of this hotel from the history
    #[arg(long, value_name = "NAME")]
    hotel: Option<String>,
    /// The hotel's town, if there are several of its name
    #[arg(long, value_name = "TOWN", requires = "hotel")]
    place: Option<String>,
}

#[derive(Args)]
pub struct Prune {
    /// Also delete the missions that have not changed for this long, such as 90d
    #[arg(long, value_name = "TIME", value_parser = age)]
    older_than: Option<Duration>,
    /// Only tell what would be removed
    #[arg(long)]
    dry_run: bool,
}

/// Elsewhere a bare number is seconds. Here somebody who meant days would lose every mission.
fn age(text: &str) -> Result<Duration, String> {
    if !text.contains(char::is_alphabetic) {
        return Err("give it a unit, as in 90d or 12w".to_owned());
    }
    if text.trim().trim_start_matches(|c: char| !c.is_alphabetic()).eq_ignore_ascii_case("m") {
        return Err("`m` could be minutes or months. Write 30min, or days as in 180d".to_owned());
    }
    crate::config::duration(text)
}

#[derive(Args)]
pub struct Trust {
    /// The settings file, or its folder
    #[arg(default_value = "corrobora.toml")]
    file: PathBuf,
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

pub async fn forget(app: &App, asked: Forget, output: &Output) -> Result<Exit, AppError> {
    if let Some(name) = &asked.hotel {
        let forgotten = app.forget_hotel(name, asked.place.as_deref()).await?;
        output.record(&forgotten, || {
            format!("Removed {} prices of {name} from the history.", forgotten.prices)
        })?;
        return Ok(Exit::Done);
    }
    let forgotten = app.forget_folder(&asked.path.unwrap_or_default()).await?;
    output.record(&forgotten, || {
        let mut text =
            format!("Removed {} from the index. Files: {}.", forgotten.path.display(), forgotten.files);
        if !forgotten.missions.is_empty() {
            let named: Vec<&str> = forgotten.missions.iter().take(MAX_NAMED).map(|id| id.as_str()).collect();
            let more = if forgotten.missions.len() > MAX_NAMED { " and others" } else { "" };
            text += &format!(
                "\nMissions keep the files that they read until they are deleted: {}{more}",
                named.join(" ")
            );
        }
        text
    })?;
    Ok(Exit::Done)
}

pub async fn prune(app: &App, asked: Prune, output: &Output) -> Result<Exit, AppError> {
    let pruned = app.prune(asked.older_than, asked.dry_run).await?;
    output.record(&pruned, || described(&pruned))?;
    Ok(Exit::Done)
}

fn described(pruned: &Pruned) -> String {
    let mut text =
        if pruned.dry_run { "Nothing was removed. Without --dry-run, these would be:" } else { "Removed:" }
            .to_owned();
    for (what, count) in [
        ("expired cached replies", pruned.cached_replies),
        ("unused snapshots", pruned.snapshots),
        ("unused index entries", pruned.index_entries),
        ("leftover files", pruned.leftovers),
        ("missions", pruned.missions.len()),
    ] {
        text += &format!("\n{count:>7}  {what}");
    }
    for id in &pruned.missions {
        text += &format!("\n{:>7}    {id}", "");
    }
    text += &format!("\nThe home takes {}", DecimalBytes(pruned.bytes_after));
    if !pruned.dry_run {
        text += &format!(", and took {}", DecimalBytes(pruned.bytes_before));
    }
    text + "."
}

pub fn trust(asked: &Trust, output: &Output) -> Result<Exit, AppError> {
    let path = set_trust(&asked.file, !asked.revoke)?;
    output.record(&json!({"path": path.display().to_string(), "trusted": !asked.revoke}), || {
        if asked.revoke {
            format!("{} is no longer trusted.", path.display())
        } else {
            format!("{} is trusted as it now is. If it changes, trust it again.", path.display())
        }
    })?;
    Ok(Exit::Done)
}
