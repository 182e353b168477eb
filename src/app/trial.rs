//! Asking a question to be graded: in a home of its own, and with no mission stored.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::{App, AppError, samples};
use crate::config::{Config, Settings};
use crate::domain::{MissionId, Outcome, Report, Source, Spend};
use crate::engine::{Job, run_inline};
use crate::gateway::{Context, Ledger, Scope};
use crate::playbooks::{self, ask, research};
use crate::store::Task;

#[derive(Clone)]
pub struct Trial {
    pub question: String,
    /// Full paths. Without any, the web is searched.
    pub docs: Vec<PathBuf>,
    pub is_for_lead: bool,
}

pub struct Tried {
    pub outcome: Outcome<(Report, Vec<Arc<Source>>)>,
    pub spend: Spend,
    pub seconds: f64,
}

impl App {
    /// The same settings, with an index and a cache that are in `home` and begin empty if it is.
    pub fn apart(&self, home: &Path) -> Result<Self, AppError> {
        let mut config = Config::clone(&self.config);
        config.home = home.to_owned();
        Self::new(config, self.parser.clone(), self.gateway.extensions.clone())
    }

    pub fn sample_library(&self) -> Result<PathBuf, AppError> {
        super::ask::existing(&samples::unpack(&self.home())?)
    }

    /// For calls that are made with other `settings`, and kept by `ledger`.
    pub fn context_with(&self, settings: Settings, ledger: Box<dyn Ledger>) -> (Context, Arc<Scope>) {
        let scope = Arc::new(Scope { ledger, ..Scope::unrecorded(settings) });
        (Context::new(Arc::clone(&self.gateway), Arc::clone(&scope), ""), scope)
    }

    /// The very steps of a mission, with no checkpoints.
    pub async fn try_out(&self, trial: &Trial, settings: Settings, ledger: Box<dyn Ledger>) -> Tried {
        let (started, now, settings) =
            (Instant::now(), chrono::Utc::now(), Settings { redis: None, ..settings });
        let (context, scope) = self.context_with(settings.clone(), ledger);
        let asked = ask::Ask {
            question: trial.question.clone(),
            docs: trial.docs.clone(),
            web: trial.docs.is_empty(),
            ..Default::default()
        };
        let (kind, input) = match trial.is_for_lead.then(|| self.config.manifest(None)) {
            Some(Ok(manifest)) => (
                research::LEAD,
                serde_json::json!(research::Request { ask: asked, manifest: Some(manifest) }),
            ),
            _ => (ask::KIND, serde_json::json!(asked)),
        };
        let task = Task {
            kind: kind.to_owned(),
            title: trial.question.clone(),
            input,
            baseline: None,
            settings,
            now,
        };
        let job = Job {
            mission: MissionId::generate(now),
            input: Default::default(),
            earlier: Vec::new(),
            now,
            settings: Arc::clone(&scope.settings),
        };
        let outcome =
            async { run_inline(playbooks::ALL, (playbooks::ALL.first_steps)(&task)?, &job, &context).await }
                .await;
        Tried { outcome, spend: scope.budget.spent(), seconds: started.elapsed().as_secs_f64() }
    }
}
