//! The settings that only the travel specialists read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TravelSettings {
    /// The user's own table of visa rules.
    pub visa_table: Option<PathBuf>,
    /// The user's own timetable.
    pub gtfs: Option<PathBuf>,
    pub sevenrooms: bool,
    /// By a restaurant's name: where it tells its free tables.
    pub tables: BTreeMap<String, Url>,
}
