//! Stands in for `models.rs` in a build without the `neural` feature.

use std::path::Path;
use std::sync::Arc;

use super::Gateway;
use crate::config::Settings;
use crate::domain::{Cause, Failure, Outcome};
use crate::text::{Need, Scorer};

pub(super) struct LocalModels;

impl LocalModels {
    pub fn new(_: &Path) -> Self {
        Self
    }
}

impl Gateway {
    pub async fn fetch_models(&self, _: &Settings, _: &[Need], _: bool) -> Outcome<Arc<dyn Scorer>> {
        Err(lacking())
    }

    pub(super) async fn expect_models(&self, _: &Settings) -> Outcome<()> {
        Err(lacking())
    }

    pub(super) async fn reach_hub(&self, _: &Settings) -> Outcome<()> {
        Err(lacking())
    }

    pub async fn find_models(&self) -> Outcome<&Path> {
        Err(lacking())
    }
}

fn lacking() -> Failure {
    Failure::new(Cause::Unconfigured, "this build has none").remedy("Build with the `neural` feature.")
}

pub fn listed(_: &[Need]) -> Vec<(&'static str, &'static str, u64)> {
    Vec::new()
}
