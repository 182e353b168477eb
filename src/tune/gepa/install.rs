//! Installing a strategy in the home, and going back to the one before.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use crate::app::{App, AppError};
use crate::config::{INSTALLED_STRATEGY, Strategy};
use crate::store::write_atomically;
use crate::tune::unwritable;

/// Every strategy that was ever installed is kept, as `VERSION.toml`, with the version that it replaced on its first line.
const REPLACED: &str = "# Replaced version ";

fn kept(app: &App, version: u32) -> PathBuf {
    app.config().home.join(format!("gepa/installed/{version}.toml"))
}

/// Gives its version, which no other strategy in this home has had.
pub fn apply(app: &App, file: &Path) -> Result<u32, AppError> {
    let installed = app.config().home.join(INSTALLED_STRATEGY);
    let new = Strategy::read(file).and_then(|strategy| Candidate::of(&strategy)).map_err(AppError::Usage)?;
    let old = Strategy::read(&installed).ok().map(|strategy| strategy.version);
    if let Some(version) = old {
        // It may have been written or edited by hand.
        write_atomically(&kept(app, version), &std::fs::read(&installed).map_err(unwritable(&installed))?)?;
    }
    let above = old.unwrap_or_default().max(Strategy::built_in().version);
    let version = (above.saturating_add(1)..=u32::MAX)
        .find(|version| !kept(app, *version).exists())
        .unwrap_or(u32::MAX);
    let text =
        format!("{}{}", old.map(|old| format!("{REPLACED}{old}\n")).unwrap_or_default(), new.file(version));
    write_atomically(&kept(app, version), text.as_bytes())?;
    Ok(write_atomically(&installed, text.as_bytes()).map(|()| version)?)
}

/// Gives the version that is then in use.
pub fn rollback(app: &App) -> Result<u32, AppError> {
    let installed = app.config().home.join(INSTALLED_STRATEGY);
    let text = std::fs::read(&installed).map_err(|_| {
        AppError::Usage("no strategy is installed, so the built-in one is in use already".to_owned())
    })?;
    match String::from_utf8_lossy(&text)
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(REPLACED)?.parse().ok())
    {
        Some(version) => {
            let missing = |error| {
                AppError::Usage(format!(
                    "{} cannot be read: {error}. Delete {} to use the built-in strategy",
                    kept(app, version).display(),
                    installed.display()
                ))
            };
            Ok(write_atomically(&installed, &std::fs::read(kept(app, version)).map_err(missing)?)
                .map(|()| version)?)
        }
        None => {
            write_atomically(&installed.with_file_name("gepa").join("rolled-back.toml"), &text)?;
            std::fs::remove_file(&installed)
                .map(|()| Strategy::built_in().version)
                .map_err(unwritable(&installed))
        }
    }
}
