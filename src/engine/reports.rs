//! A stored mission's reports and sources, as they may be shown.

use std::sync::Arc;

use serde::Serialize;

use super::{Ended, Engine, EngineError};
use crate::domain::{MissionId, Report, ReportStatus, Source, shorten};
use crate::store::Mission;

/// One of a mission's reports. Each retry that completes adds one.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Revision {
    /// From 1. The highest is the mission's report.
    pub revision: usize,
    pub question: String,
    pub status: ReportStatus,
    /// How it opens.
    pub summary: String,
}

impl Engine {
    pub async fn report(&self, id: &MissionId) -> Result<(Report, Vec<Arc<Source>>), EngineError> {
        let Mission { id, state, .. } = self.status(id).await?;
        let key = id.clone();
        let stored = self.store.read(move |tx| tx.report_with_sources(&key)).await?;
        let (report, sources) = stored.ok_or(EngineError::NoReport { id, state })?;
        Ok(self.without_secrets(report, sources))
    }

    /// The report numbered `revision`, or else the newest.
    pub async fn revision(
        &self,
        id: &MissionId,
        revision: Option<usize>,
    ) -> Result<(Report, Vec<Arc<Source>>), EngineError> {
        let Some(asked) = revision else { return self.report(id).await };
        let reports = self.all_reports(id).await?;
        let count = reports.len();
        let found = asked.checked_sub(1).and_then(|place| reports.into_iter().nth(place));
        let report = found.ok_or_else(|| EngineError::NoRevision { id: id.clone(), asked, count })?;
        let (report, sources) =
            self.store.read(move |tx| tx.sources_of(&report).map(|sources| (report, sources))).await?;
        Ok(self.without_secrets(report, sources))
    }

    /// The oldest first.
    pub async fn revisions(&self, id: &MissionId) -> Result<Vec<Revision>, EngineError> {
        let mut revisions = Vec::new();
        for report in self.gateway.secrets().blotted(self.all_reports(id).await?) {
            let summary = shorten(report.opening_words(), 200);
            revisions.push(Revision {
                revision: revisions.len() + 1,
                question: report.question,
                status: report.status,
                summary,
            });
        }
        Ok(revisions)
    }

    async fn all_reports(&self, id: &MissionId) -> Result<Vec<Report>, EngineError> {
        let id = self.stored(id).await?.id;
        Ok(self.store.read(move |tx| tx.revisions(&id)).await?)
    }

    /// A source that the mission has read, whether or not it has a report yet.
    pub async fn source(&self, id: &MissionId, source: &str) -> Result<Option<Arc<Source>>, EngineError> {
        let id = self.status(id).await?.id;
        let source = source.to_owned();
        let stored = self.store.read(move |tx| tx.source(&id, &source)).await?;
        Ok(stored.map(|source| self.shown_source(source)))
    }

    /// How a completed mission ended.
    pub async fn ended(&self, id: &MissionId) -> Result<Ended, EngineError> {
        Ok(Ended { report: Some(self.report(id).await?), mission: self.stored(id).await?, warning: None })
    }

    /// Blots the user's keys out of a report and its sources, which may have been stored before a key was set. Its
    /// quotes still match its sources afterwards.
    fn without_secrets(&self, report: Report, sources: Vec<Arc<Source>>) -> (Report, Vec<Arc<Source>>) {
        let mut report = self.gateway.secrets().blotted(report);
        let mut shown = Vec::new();
        for stored in sources {
            let source = self.shown_source(Arc::clone(&stored));
            if source.sha256() != stored.sha256() {
                for entry in report.sources.iter_mut().filter(|entry| entry.id == *source.id()) {
                    entry.sha256 = source.sha256().to_owned();
                }
            }
            shown.push(source);
        }
        (report, shown)
    }

    fn shown_source(&self, source: Arc<Source>) -> Arc<Source> {
        match self.gateway.secrets().blotted_source(&source) {
            Some(blotted) => Arc::new(blotted.in_place_of(&source)),
            None => source,
        }
    }
}
