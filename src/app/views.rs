//! What a server shows of stored missions.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{App, AppError};
use crate::domain::{EventKind, MissionId, Report, ReportStatus, SectionKind, Source, SourceEntry, State};
use crate::store::Mission;

impl App {
    /// The newest first. With words in `query`, those whose reports have them all.
    pub async fn library(
        &self,
        query: &str,
        state: Option<State>,
        limit: u32,
    ) -> Result<Vec<Mission>, AppError> {
        let (engine, query) = (self.engine()?, query.trim().to_owned());
        Ok(if query.is_empty() {
            engine.list(state, Some(limit)).await?
        } else {
            engine.search(query, state, limit).await?
        })
    }

    /// The turns of the conversation that this mission is in, from its first question to its latest follow-up.
    pub async fn thread(&self, id: &MissionId) -> Result<Vec<Mission>, AppError> {
        const MOST_TURNS: usize = 100;
        let engine = self.engine()?;
        let mut turns = vec![engine.status(id).await?];
        while turns.len() < MOST_TURNS && turns[0].refresh_of.is_none() {
            let previous = engine.task(&turns[0].id).await?.input["previous"].take();
            // An earlier turn may have been deleted.
            let Ok(previous) = serde_json::from_value::<MissionId>(previous) else { break };
            let Ok(previous) = engine.status(&previous).await else { break };
            turns.insert(0, previous);
        }
        while let Some(last) = turns.last().map(|last| last.id.clone()).filter(|_| turns.len() < MOST_TURNS)
            && let Some(next) = engine.store().read(move |tx| tx.follow_up_of(&last)).await?
        {
            turns.push(engine.status(&next).await?);
        }
        Ok(turns)
    }

    pub async fn source(&self, id: &MissionId, source: &str) -> Result<Option<Arc<Source>>, AppError> {
        Ok(self.engine()?.source(id, source).await?)
    }

    /// The report, and `true`. While there is none: the sections that are finished, and `false`.
    pub async fn so_far(&self, id: &MissionId) -> Result<(Report, Vec<Arc<Source>>, bool), AppError> {
        let engine = self.engine()?;
        let mission = engine.status(id).await?;
        if mission.state == State::Completed {
            return Ok(engine.report(id).await.map(|(report, sources)| (report, sources, true))?);
        }
        let mut report = Report::blank(mission.id, &mission.kind, &mission.title, mission.created_at);
        for event in engine.events_after(id, 0).await?.0 {
            match event.kind {
                EventKind::Section { section, .. } if section.kind == SectionKind::Summary => {
                    report.summary = section.claims
                }
                EventKind::Section { section, .. } => {
                    // A retry sends its sections again.
                    report.sections.retain(|earlier| earlier.title != section.title);
                    report.sections.push(section);
                }
                _ => {}
            }
        }
        let cited: BTreeSet<String> =
            report.claims().flat_map(|claim| &claim.quotes).map(|quote| quote.source().to_string()).collect();
        let key = report.id.clone();
        let sources: Vec<_> = engine
            .store()
            .read(move |tx| cited.iter().filter_map(|source| tx.source(&key, source).transpose()).collect())
            .await?;
        (report.sources, report.status) =
            (sources.iter().map(|source| SourceEntry::from(&**source)).collect(), ReportStatus::Partial);
        Ok((report, sources, false))
    }
}
