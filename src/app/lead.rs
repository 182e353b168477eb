//! Makes a mission of one turn of a conversation with the research lead.

use std::path::Path;

use super::{App, AppError, Question};
use crate::config::{DEFAULT_MODEL, Manifest, Settings};
use crate::domain::MissionId;
use crate::engine::Owned;
use crate::playbooks::research::{LEAD, Request};
use crate::providers::OPENROUTER;

impl App {
    /// The manifest at `path`, else that of the turn before, else the built-in one.
    pub async fn manifest(&self, path: Option<&Path>, from: &[MissionId]) -> Result<Manifest, AppError> {
        match (path, self.turn_before(from).await?) {
            (None, Some((Request { manifest: Some(manifest), .. }, _))) => Ok(manifest),
            _ => Ok(self.config.manifest(path)?),
        }
    }

    /// With no model, the mission is run as a plain question.
    pub async fn lead(
        &self,
        mut question: Question,
        manifest: Manifest,
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        let mut settings = self.settings_with_model(&manifest.model)?;
        // A conversation goes on as it began.
        if let Some((lead, earlier)) = self.turn_before(&question.from).await? {
            question.web = question.web.or(Some(lead.ask.web));
            settings = self.config.overriding(Settings { fresh: false, email: Vec::new(), ..earlier })?;
            if self.granted.is_some() {
                // A server's caps hold for a follow-up as for any request.
                settings.caps = settings.caps.tighter(self.config.settings.caps);
            }
        }
        let lead = Request { ask: self.checked_request(question).await?, manifest: Some(manifest) };
        self.create(LEAD, &super::ask::title(&lead.ask), &lead, settings, id).await
    }

    async fn turn_before(&self, from: &[MissionId]) -> Result<Option<(Request, Settings)>, AppError> {
        let Some(id) = from.last() else { return Ok(None) };
        let task = self.engine()?.task(id).await?;
        let lead = serde_json::from_value(task.input).ok().filter(|lead: &Request| lead.manifest.is_some());
        Ok(lead.map(|lead| (lead, task.settings)))
    }

    /// The user's model, else `preferred`, else the default one if there is a key for it.
    pub fn settings_with_model(&self, preferred: &str) -> Result<Settings, AppError> {
        let has_key =
            OPENROUTER.check_key(&self.config.secrets).is_ok() && self.config.settings.model().is_none();
        Ok(self.config.settings_with([preferred].into_iter().chain(has_key.then_some(DEFAULT_MODEL)))?)
    }
}
