//! The settings files that the user has trusted, each remembered by its path and its content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ConfigError;
use super::file::SettingsFile;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct TrustedFiles {
    format: u32,
    /// By path, the SHA-256 of the content that was trusted.
    files: BTreeMap<String, String>,
}

impl TrustedFiles {
    pub fn path(home: &Path) -> PathBuf {
        home.join("trusted.json")
    }

    pub fn read(home: &Path) -> Result<Self, ConfigError> {
        let path = Self::path(home);
        let error = |problem: String| ConfigError { origin: path.display().to_string(), problem };
        if !path.exists() {
            return Ok(Self { format: FORMAT, files: BTreeMap::new() });
        }
        let unreadable = |cause: &dyn std::fmt::Display| {
            error(format!("cannot be read ({cause}). Remove it, and trust your files again"))
        };
        let bytes = std::fs::read(&path).map_err(|cause| unreadable(&cause))?;
        let stored: serde_json::Value = serde_json::from_slice(&bytes).map_err(|cause| unreadable(&cause))?;
        if stored["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(error("was written by a newer corrobora. Upgrade to use it".to_owned()));
        }
        serde_json::from_value(stored).map_err(|cause| unreadable(&cause))
    }

    pub(super) fn contains(&self, file: &SettingsFile) -> bool {
        self.files.get(&key(&file.path)) == Some(&file.sha256)
    }

    pub fn add(&mut self, file: &SettingsFile) {
        self.files.insert(key(&file.path), file.sha256.clone());
    }

    /// Says whether it was trusted.
    pub fn remove(&mut self, path: &Path) -> bool {
        self.files.remove(&key(path)).is_some()
    }
}

fn key(path: &Path) -> String {
    crate::domain::path_text(path)
}
