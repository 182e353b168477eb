//! Scores strategies on tasks within a budget, and never pays for the same thing twice.
//!
//! Its two logs are all that a run stores. The search is seeded, so after a crash it takes the same path through them.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::candidate::Candidate;
use super::lessons::{Trace, trace};
use crate::app::{App, AppError};
use crate::config::Settings;
use crate::domain::{Capability, Source, Spend};
use crate::gateway::{Ledger, Record};
use crate::store::{JournalKey, Reply};
use crate::tune::tasks::Task;
use crate::tune::{AT_ONCE, unwritable};

/// A map that is also a file of JSON lines. A line that a crash cut short is passed over.
struct Log<T> {
    path: PathBuf,
    file: std::fs::File,
    known: HashMap<String, T>,
}

impl<T: Serialize + DeserializeOwned> Log<T> {
    fn open(path: PathBuf) -> Result<Self, AppError> {
        let mut file = std::fs::File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(&path)
            .map_err(unwritable(&path))?;
        file.try_lock().map_err(|_| {
            AppError::Usage(
                "this very run is under way in another process. Wait for it, or choose another --seed"
                    .to_owned(),
            )
        })?;
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut file, &mut bytes)
            .and_then(|_| file.write_all(b"\n"))
            .map_err(unwritable(&path))?;
        Ok(Self {
            known: bytes
                .split(|byte| *byte == b'\n')
                .filter_map(|line| serde_json::from_slice(line).ok())
                .collect(),
            file,
            path,
        })
    }

    fn put(&mut self, key: String, value: T) -> Result<(), AppError> {
        let line = format!("{}\n", serde_json::json!((&key, &value)));
        self.known.insert(key, value);
        self.file.write_all(line.as_bytes()).map_err(unwritable(&self.path))
    }
}

type Stored = (crate::domain::Outcome<serde_json::Value>, Vec<Arc<Source>>);

/// Answers any outside call that any candidate has made before, a model's included.
#[derive(Clone)]
pub struct Replay(Arc<Mutex<Log<Stored>>>);

#[async_trait]
impl Ledger for Replay {
    async fn journaled(&self, key: &JournalKey) -> Option<Reply> {
        self.cached(&key.request, Duration::MAX).await
    }

    async fn cached(&self, request: &str, _: Duration) -> Option<Reply> {
        let (outcome, sources) = self.0.lock().known.get(request)?.clone();
        Some(Reply { outcome, sources })
    }

    async fn commit(&self, Record { key, reply, .. }: Record) {
        let mut log = self.0.lock();
        let lasts =
            reply.outcome.as_ref().err().is_none_or(|failure| {
                !failure.cause.may_pass() && failure.cause != crate::domain::Cause::Cap
            });
        if lasts && Capability::REMOTE.contains(&key.capability) && !log.known.contains_key(&key.request) {
            // A full disk stops the run when the task's own result is written.
            let _ = log.put(key.request, (reply.outcome, reply.sources));
        }
    }
}

pub struct Bench {
    app: App,
    pub tasks: Vec<Task>,
    pub replay: Replay,
    traces: Log<Trace>,
    /// Those that this run has asked for, whether or not an earlier one had paid for them.
    counted: std::collections::HashSet<String>,
    pub replayed: usize,
    pub spend: Spend,
}

impl Bench {
    pub fn open(app: App, tasks: Vec<Task>, folder: &Path) -> Result<Self, AppError> {
        let (traces, replay) = (
            Log::open(folder.join("evaluations.jsonl"))?,
            Replay(Arc::new(Mutex::new(Log::open(folder.join("calls.jsonl"))?))),
        );
        Ok(Self {
            app,
            tasks,
            replay,
            traces,
            counted: Default::default(),
            replayed: 0,
            spend: Spend::default(),
        })
    }

    pub fn evaluations(&self) -> usize {
        self.counted.len()
    }

    fn key(&self, candidate: &Candidate, task: usize) -> String {
        format!("{} {task}", &candidate.strategy.sha256()[..16])
    }

    /// Its trace on a task that this run has tried it on.
    pub fn known(&self, candidate: &Candidate, task: usize) -> Option<&Trace> {
        self.counted.get(&self.key(candidate, task)).and_then(|key| self.traces.known.get(key))
    }

    /// A task that could not be run, as in an outage, stops the run: its score would say nothing of the strategy.
    pub async fn run(&mut self, candidate: &Candidate, tasks: &[usize]) -> Result<Vec<Trace>, AppError> {
        let settings = Settings {
            strategy: Arc::clone(&candidate.strategy),
            fresh: false,
            ..self.app.config().settings.clone()
        };
        let keys: Vec<String> = tasks.iter().map(|task| self.key(candidate, *task)).collect();
        self.replayed += keys
            .iter()
            .filter(|key| !self.counted.contains(*key) && self.traces.known.contains_key(*key))
            .count();
        let wanted: Vec<_> =
            keys.iter().zip(tasks).filter(|(key, _)| !self.traces.known.contains_key(*key)).collect();
        let each = |(key, task): (&String, &usize)| {
            let (key, task, app, replay, settings) = (
                key.clone(),
                self.tasks[*task].clone(),
                self.app.clone(),
                self.replay.clone(),
                settings.clone(),
            );
            tokio::spawn(async move {
                let tried = app.try_out(&task.trial, settings.clone(), Box::new(replay)).await;
                let outage = tried
                    .outcome
                    .as_ref()
                    .err()
                    .filter(|failure| {
                        failure.cause.may_pass() || failure.cause == crate::domain::Cause::Offline
                    })
                    .cloned();
                (key, outage.map_or_else(|| Ok(trace(&task, &tried, &settings)), Err), tried.spend)
            })
        };
        let mut running = stream::iter(wanted).map(each).buffer_unordered(AT_ONCE);
        while let Some(ended) = running.next().await {
            let (key, trace, spend) = ended.map_err(|_| {
                crate::domain::Failure::new(crate::domain::Cause::Invalid, "a task crashed")
                    .remedy("Please report it as a bug.")
            })?;
            self.spend += spend;
            self.traces.put(key, trace?)?;
        }
        self.counted.extend(keys.iter().cloned());
        Ok(keys.iter().filter_map(|key| self.traces.known.get(key).cloned()).collect())
    }
}
