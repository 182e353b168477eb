//! The settings that only the travel specialists read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{agents, values};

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

impl TravelSettings {
    /// Returns whether `key` is one of these settings.
    pub(super) fn apply(&mut self, key: &str, value: &str) -> Result<bool, String> {
        match key {
            "visa_table" => self.visa_table = Some(values::file(value)?),
            "gtfs" => self.gtfs = Some(values::file(value)?),
            "sevenrooms" => self.sevenrooms = values::switch(value)?,
            _ => {
                let Some(restaurant) = key.strip_prefix("tables.") else { return Ok(false) };
                self.tables.insert(restaurant.to_owned(), agents::without_login(values::endpoint(value)?));
            }
        }
        Ok(true)
    }
}
