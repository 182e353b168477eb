//! Makes a mission of checking somebody else's report.

use std::path::PathBuf;

use super::ask::existing;
use super::{App, AppError};
use crate::domain::MissionId;
use crate::engine::Owned;
use crate::playbooks::audit::{self, Audit};
use crate::read::Hint;
use crate::render;
use crate::verify::citing;

impl App {
    /// The report's sentences are stored in the task, so the mission does not need the file again.
    pub async fn audit(
        &self,
        name: &str,
        bytes: Vec<u8>,
        docs: &[PathBuf],
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        if bytes.starts_with(b"{") && render::is_own_report(&bytes) {
            return Err(AppError::Usage(format!(
                "{name} is a report of corrobora's without its snapshots. Give `verify` its mission's id, or its bundle"
            )));
        }
        let hint = Hint { name: Some(name.to_owned()), keep_links: true, ..Hint::default() };
        let parsed = self.gateway.parse(bytes, hint).await;
        let document =
            parsed.map_err(|error| AppError::Usage(format!("{name}: {error}. {}", error.remedy())))?;
        let (title, docs) =
            (format!("Audit of {name}"), docs.iter().map(|path| existing(path)).collect::<Result<_, _>>()?);
        let (reading, mission) = (citing(&document), render::own_mission(&document.text));
        let unread = [document.unread, document.skipped].into_iter().flatten().collect();
        let audit = Audit {
            title: title.clone(),
            passages: reading.passages,
            passed_over: reading.passed_over,
            unread,
            docs,
            mission,
        };
        if audit.sentences().next().is_none() {
            return Err(AppError::Usage(format!(
                "{name} has no sentences to check. Give a report in Markdown, HTML, DOCX or PDF"
            )));
        }
        self.create(audit::KIND, &title, &audit, self.config.settings.clone(), id).await
    }
}
