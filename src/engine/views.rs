//! The readable files in a mission's folder. They are made from the store, and never read back.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::graph::Graph;
use super::{File, StepResult, StepSpec};
use crate::domain::{MissionId, Origin, Report, Source, State, slug};
use crate::render;
use crate::store::{Home, MAX_VIEWED_BYTES, Mission, StoreError, Task, write_atomically};

/// A file's path within the folder, and its content.
type View = (String, Vec<u8>);

pub struct Views {
    home: Home,
    folder: PathBuf,
    /// A view that cannot be written does not stop a mission.
    first_error: Option<StoreError>,
    /// Progress that is not yet written. Quick steps would otherwise spend their time on files.
    pending: Vec<View>,
}

impl Views {
    pub fn new(home: &Home, id: &MissionId) -> Self {
        Self { home: home.clone(), folder: home.mission(id), first_error: None, pending: Vec::new() }
    }

    pub fn take_error(&mut self) -> Option<StoreError> {
        self.first_error.take()
    }

    /// Writes every view so far, since a crash may have come between a commit and its views.
    pub async fn start(&mut self, task: &Task, mission: &Mission, graph: &Graph) {
        self.write(so_far(task, mission, graph)).await;
        self.link(viewed_sources(graph)).await;
    }

    /// For a running mission, this is written by the next `flush`.
    pub async fn progress(&mut self, mission: &Mission, graph: &Graph) {
        self.pending = progress(mission, graph);
        if mission.state != State::Running {
            self.flush().await;
        }
    }

    pub async fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if !pending.is_empty() {
            self.write(pending).await;
        }
    }

    pub async fn step(&mut self, spec: &StepSpec, result: &StepResult) {
        self.write(step(spec, result)).await;
        self.link(result.sources.iter().filter(|source| has_view(source)).cloned().collect()).await;
    }

    async fn link(&mut self, sources: Vec<Arc<Source>>) {
        if sources.is_empty() {
            return;
        }
        let home = self.home.clone();
        let folder = self.folder.clone();
        let link = move || {
            sources.iter().try_for_each(|source| home.link_snapshot(source, &folder.join(name_of(source))))
        };
        if let Ok(Err(error)) = tokio::task::spawn_blocking(link).await {
            self.first_error.get_or_insert(error);
        }
    }

    /// Writes the report's views, and saves it as `copy` too unless a file is there.
    pub async fn report(&mut self, report: &Report, copy: Option<PathBuf>) {
        let views = reports(report);
        if let Some(copy) = copy.filter(|copy| !copy.exists()) {
            self.write_files(vec![(copy, views[0].1.clone())]).await;
        }
        self.write(views).await;
    }

    /// Writes again each view that is missing or not as it should be, and returns those.
    pub fn repair(
        &self,
        task: &Task,
        mission: &Mission,
        graph: &Graph,
        report: Option<&Report>,
    ) -> Result<Vec<PathBuf>, StoreError> {
        let mut repaired = Vec::new();
        let report = report.filter(|_| mission.state == State::Completed);
        for (name, content) in
            so_far(task, mission, graph).into_iter().chain(report.into_iter().flat_map(reports))
        {
            let path = self.folder.join(name);
            let found = std::fs::read(&path).ok();
            if found.as_deref() != Some(content.as_slice()) {
                write_atomically(&path, &content)?;
                // After a crash a view may be missing without anybody having touched it.
                if found.is_some() || mission.state == State::Completed {
                    repaired.push(path);
                }
            }
        }
        for source in viewed_sources(graph) {
            let path = self.folder.join(name_of(&source));
            let found = std::fs::read(&path).ok();
            if found.as_deref() != Some(source.text().as_bytes()) {
                self.home.link_snapshot(&source, &path)?;
                if found.is_some() || mission.state == State::Completed {
                    repaired.push(path);
                }
            }
        }
        Ok(repaired)
    }

    async fn write(&mut self, views: Vec<View>) {
        self.write_files(
            views.into_iter().map(|(name, content)| (self.folder.join(name), content)).collect(),
        )
        .await;
    }

    async fn write_files(&mut self, files: Vec<(PathBuf, Vec<u8>)>) {
        let write = move || files.iter().try_for_each(|(path, content)| write_atomically(path, content));
        if let Ok(Err(error)) = tokio::task::spawn_blocking(write).await {
            self.first_error.get_or_insert(error);
        }
    }
}

fn has_view(source: &Source) -> bool {
    *source.origin() != Origin::Image && source.text().len() <= MAX_VIEWED_BYTES
}

fn viewed_sources(graph: &Graph) -> Vec<Arc<Source>> {
    let sources = graph.nodes().filter_map(|node| node.result.as_ref()).flat_map(|result| &result.sources);
    sources.filter(|source| has_view(source)).cloned().collect()
}

fn name_of(source: &Source) -> String {
    format!("sources/{}.txt", source.id())
}

fn pretty(value: &impl serde::Serialize) -> Vec<u8> {
    (render::printable_json(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n").into()
}

fn so_far(task: &Task, mission: &Mission, graph: &Graph) -> Vec<View> {
    let strategy = &task.settings.strategy;
    let mut described = json!(task);
    described["id"] = json!(mission.id);
    described["settings"]["strategy"] =
        json!({"version": strategy.version, "sha256": strategy.sha256(), "file": "strategy.toml"});
    let mut views = vec![
        ("task.json".to_owned(), pretty(&described)),
        ("strategy.toml".to_owned(), strategy.text().into()),
    ];
    views.extend(progress(mission, graph));
    views.extend(graph.nodes().filter_map(|node| Some(step(&node.spec, node.result.as_ref()?))).flatten());
    views
}

fn progress(mission: &Mission, graph: &Graph) -> Vec<View> {
    let phases = graph.phases();
    let steps = graph.nodes().map(|node| {
        let status = node.result.as_ref().map_or(json!("pending"), |result| json!(result.status));
        json!({"step": node.spec.path, "phase": node.spec.phase, "status": status})
    });
    let phase = json!({"research_id": mission.id, "phase": mission.phase, "state": mission.state, "steps": steps.collect::<Value>()});
    let failures = graph.nodes().filter(|node| node.spec.optional);
    let failures =
        failures.filter_map(|node| Some((&node.spec.path, node.result.as_ref()?.failure.as_ref()?)));
    let errors = failures.chain(mission.error.iter().map(|error| (&mission.phase, error)));
    let errors = errors.map(|(at, error)| json!({"at": at, "cause": error.cause, "message": error.message, "remedy": error.remedy}));
    let checkpoint = json!({
        "research_id": mission.id,
        "state": mission.state,
        "current_phase": mission.phase,
        "completed_phases": phases.iter().filter(|(_, done)| *done).map(|(phase, _)| *phase).collect::<Value>(),
        "next_action": mission.next_action,
        "progress": mission.percent,
        "errors": errors.collect::<Value>(),
        "updated_at": mission.updated_at,
    });
    vec![("phase.json".to_owned(), pretty(&phase)), ("checkpoint.json".to_owned(), pretty(&checkpoint))]
}

fn step(spec: &StepSpec, result: &StepResult) -> Vec<View> {
    let note = render::note(&spec.path, &result.note, &result.gaps, &result.sources);

    let files = result.files.iter().filter_map(|(path, file)| match file {
        File::Json(value) => Some((path.clone(), pretty(value))),
        File::Image(id) => {
            Some((path.clone(), result.sources.iter().find(|source| source.id() == id)?.picture()?))
        }
    });
    std::iter::once((format!("notes/{}.md", slug(&spec.path)), note.into())).chain(files).collect()
}

/// The Markdown comes first.
fn reports(report: &Report) -> Vec<View> {
    vec![
        ("report.md".to_owned(), render::markdown(report).into()),
        ("report.json".to_owned(), pretty(report)),
    ]
}
