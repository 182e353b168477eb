//! One run of a mission: start what is ready, commit what ends, and stop when told to.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at};
use tokio_util::sync::CancellationToken;

use super::graph::{Graph, Place, Ready};
use super::ledger::StoredLedger;
use super::step::{bug, failed};
use super::views::Views;
use super::{Engine, EngineError, Job, Owned, StepResult, StepSpec};
use crate::domain::{Cause, EventKind, Failure, MissionId, Report, Source, State, shorten, slug};
use crate::gateway::{Budget, Context, Gate, Scope};
use crate::store::{Mission, Request, StoreError, Task};
use crate::verify;

/// How often a pause or cancel from another process is looked for.
const POLL: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(10);

/// How a run ended.
pub struct Ended {
    pub mission: Mission,
    pub report: Option<(Report, Vec<Arc<Source>>)>,
    /// Files that could not be written. The store has their content all the same.
    pub warning: Option<StoreError>,
}

enum Stop {
    Finished,
    Asked(State),
    Failed(Failure),
}

struct Run<'a> {
    engine: &'a Engine,
    id: MissionId,
    task: Task,
    graph: Graph,
    scope: Arc<Scope>,
    running: JoinSet<(Place, StepSpec, StepResult)>,
    views: Views,
    started: Instant,
    /// The time that earlier runs took.
    elapsed_before: Duration,
}

impl Engine {
    /// Runs the mission until it ends, fails or is stopped. `interrupt` pauses it.
    pub async fn run(&self, owned: Owned, interrupt: &CancellationToken) -> Result<Ended, EngineError> {
        let (faults, mut faulted) = mpsc::unbounded_channel();
        let mut run = self.begin(owned.id(), faults).await?;
        let stop = tokio::select! {
            stop = run.drive(interrupt) => stop,
            Some(error) = faulted.recv() => Err(error),
        };
        if stop.is_ok() && !run.running.is_empty() {
            run.scope.gate.close().await;
        }
        run.running.shutdown().await;
        let ended = match stop {
            Ok(stop) => run.end(stop).await,
            Err(error) => Err(error),
        };
        match ended {
            Ok(ended) => Ok(ended),
            Err(error) => run.end_without_store(error).await,
        }
    }

    async fn begin(
        &self,
        id: &MissionId,
        faults: mpsc::UnboundedSender<StoreError>,
    ) -> Result<Run<'_>, EngineError> {
        let key = id.clone();
        let before = self.stored(id).await?;
        let first_steps = self.playbooks.first_steps;
        let begun = self.store.write(move |tx| {
            if !tx.transition(&key, State::Running, None)? {
                return Ok(None);
            }
            let task = tx.task(&key)?;
            let mut graph = tx.steps(&key)?.into_iter().collect::<Graph>();
            tx.reopen_passing_failures(&key)?;
            if before.state != State::Paused && graph.fatal_failure().is_some() {
                // Steps that ended without what failed have to be made again with it.
                tx.reopen_all_failures(&key, false)?;
                tx.start_over(&key)?;
                graph = Graph::default();
            }
            if graph.nodes().next().is_none() {
                // A task whose steps cannot be made was refused when it was created.
                for (place, spec) in
                    first_steps(&task).and_then(|steps| graph.add(&[], steps)).unwrap_or_default()
                {
                    tx.add_step(&key, &spec.path, &place, &spec)?;
                }
            }
            tx.set_progress(&key, graph.phase(), graph.percent(), before.elapsed_ms)?;
            Ok(Some((task, graph)))
        });
        let illegal = || EngineError::Illegal { id: id.clone(), state: before.state, action: "resumed" };
        let (task, graph) = begun.await?.ok_or_else(illegal)?;
        let elapsed_before = Duration::from_millis(before.elapsed_ms);
        let scope = Arc::new(Scope {
            ledger: Box::new(StoredLedger { store: self.store.clone(), mission: id.clone(), faults }),
            budget: Budget::new(task.settings.caps, before.spend, elapsed_before),
            settings: Arc::new(task.settings.clone()),
            gate: Gate::default(),
            memory: Default::default(),
        });
        let mut views = Views::new(&self.home, id);
        views.start(&task, &self.stored(id).await?, &graph).await;
        let (running, started) = (JoinSet::new(), Instant::now());
        Ok(Run { engine: self, id: id.clone(), task, graph, scope, running, views, started, elapsed_before })
    }
}

impl Run<'_> {
    async fn drive(&mut self, interrupt: &CancellationToken) -> Result<Stop, StoreError> {
        let [mut poll, mut heartbeat] = [POLL, HEARTBEAT].map(|period| {
            let mut timer = interval_at(Instant::now() + period, period);
            timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
            timer
        });
        loop {
            if let Some(failure) = self.graph.fatal_failure() {
                return Ok(Stop::Failed(failure.clone()));
            }
            while self.running.len() < self.task.settings.parallel
                && !interrupt.is_cancelled()
                && let Some(ready) = self.graph.start_next()
            {
                self.start(ready).await?;
            }
            if self.running.is_empty() && (self.graph.current().is_none() || !interrupt.is_cancelled()) {
                return Ok(Stop::Finished);
            }
            tokio::select! {
                biased;
                () = interrupt.cancelled() => return Ok(Stop::Asked(State::Paused)),
                _ = poll.tick() => {
                    self.views.flush().await;
                    let id = self.id.clone();
                    match self.engine.store.read(move |tx| tx.request(&id)).await? {
                        Some(Request::Pause) => return Ok(Stop::Asked(State::Paused)),
                        Some(Request::Cancel) => return Ok(Stop::Asked(State::Cancelled)),
                        None => {}
                    }
                }
                Some(Ok((place, spec, result))) = self.running.join_next() => self.commit(place, spec, result).await?,
                _ = heartbeat.tick() => self.checkpoint(|_, _| Ok(())).await.map(drop)?,
            }
        }
    }

    async fn start(&mut self, Ready { place, spec, earlier }: Ready) -> Result<(), StoreError> {
        let id = self.id.clone();
        tracing::debug!(mission = %id, step = %spec.path, "step began");
        let event = EventKind::Step { step: spec.path.clone(), phase: spec.phase.clone(), status: None };
        self.engine.store.write(move |tx| tx.push_event(&id, event, None)).await?;
        let settings = Arc::clone(&self.scope.settings);
        let job = Job {
            mission: self.id.clone(),
            input: spec.input.clone(),
            earlier,
            now: self.task.now,
            settings,
        };
        let context = Context::new(Arc::clone(&self.engine.gateway), Arc::clone(&self.scope), &spec.path);
        let playbooks = self.engine.playbooks;
        self.running.spawn(async move {
            let result = playbooks.run_step(&spec, job, &context).await;
            (place, spec, result)
        });
        Ok(())
    }

    /// The result, the steps that it adds and its event are stored together.
    async fn commit(
        &mut self,
        place: Place,
        spec: StepSpec,
        mut result: StepResult,
    ) -> Result<(), StoreError> {
        let added = self.graph.add(&place, std::mem::take(&mut result.next)).unwrap_or_else(|failure| {
            result = failed(&spec, failure);
            Vec::new()
        });
        tracing::debug!(mission = %self.id, step = %spec.path, status = ?result.status, "step ended");
        let result = Arc::new(result);
        self.graph.end(&place, Arc::clone(&result));
        let (stored, path) = (Arc::clone(&result), spec.path.clone());
        let event = EventKind::Step {
            step: spec.path.clone(),
            phase: spec.phase.clone(),
            status: Some(result.status),
        };
        self.checkpoint(move |tx, id| {
            tx.end_step(id, &path, &*stored, &stored.sources)?;
            for (place, step) in &added {
                tx.add_step(id, &step.path, place, step)?;
            }
            tx.set_summary(id, &shorten(stored.note.lines().next().unwrap_or_default(), 200))?;
            tx.push_event(id, event, None)
        })
        .await?;
        self.views.step(&spec, &result).await;
        Ok(())
    }

    /// Commits `work` along with how far the mission has got, and brings the views up to date.
    async fn checkpoint(
        &mut self,
        work: impl FnOnce(&mut crate::store::Tx<'_>, &MissionId) -> crate::store::Sql<()> + Send + 'static,
    ) -> Result<Mission, StoreError> {
        let id = self.id.clone();
        let phase = self.graph.phase().to_owned();
        let percent = self.graph.percent();
        let elapsed_ms = (self.elapsed_before + self.started.elapsed()).as_millis() as u64;
        let committed = self.engine.store.write(move |tx| {
            // First, so that a final event in `work` stays the last.
            tx.set_progress(&id, &phase, percent, elapsed_ms)?;
            work(tx, &id)?;
            tx.mission(&id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)
        });
        let mission = committed.await?;
        self.views.progress(&mission, &self.graph).await;
        Ok(mission)
    }

    async fn end(&mut self, stop: Stop) -> Result<Ended, StoreError> {
        let (state, error) = match stop {
            Stop::Asked(state) => (state, None),
            Stop::Failed(failure) if failure.cause.may_pass() => (State::FailedRetryable, Some(failure)),
            Stop::Failed(failure) => (State::Failed, Some(failure)),
            Stop::Finished => match self.checked_report() {
                Ok((report, sources)) => return self.complete(report, sources).await,
                Err(failure) => (State::Failed, Some(failure)),
            },
        };
        let mission =
            self.checkpoint(move |tx, id| tx.transition(id, state, error.as_ref()).map(drop)).await?;
        Ok(Ended { mission, report: None, warning: self.views.take_error() })
    }

    /// No report leaves the engine with a quote that is not in its snapshot.
    fn checked_report(&self) -> Result<(Report, Vec<Arc<Source>>), Failure> {
        if let Some(step) = self.graph.current() {
            return Err(bug(format!("step {} waits for one that never comes", step.path)));
        }
        let report = self.graph.report().ok_or_else(|| bug("no step wrote a report".to_owned()))?;
        let mut held = std::collections::HashMap::new();
        for source in self.graph.nodes().filter_map(|node| node.result.as_ref()).flat_map(|r| &r.sources) {
            held.entry(source.id()).or_insert(source);
        }
        let listed = report.sources.iter().filter_map(|entry| held.get(&entry.id));
        let sources: Vec<_> = listed.map(|source| Arc::clone(source)).collect();
        let rechecked = verify::recheck(report, &sources);
        match report.claims().zip(&rechecked).find(|(written, checked)| written.verdict != checked.verdict) {
            Some((claim, _)) => {
                Err(bug(format!("a quote does not match its source: {}", shorten(&claim.text, 80))))
            }
            None => Ok((report.clone(), sources)),
        }
    }

    async fn complete(&mut self, mut report: Report, sources: Vec<Arc<Source>>) -> Result<Ended, StoreError> {
        // The name is reserved before the file is written, so that a crash in between leaves one copy.
        let id = self.id.clone();
        let home = self.engine.home.clone();
        let stem = slug(report.heading());
        let is_kept = !report.is_remark;
        let reserved = self.engine.store.write(move |tx| {
            let numbered = (2..).map(|n| format!("{stem}-{id}-{n}.md"));
            let names = [format!("{stem}.md"), format!("{stem}-{id}.md")].into_iter().chain(numbered);
            let free_names = names.filter(|name| !home.research(name).exists());
            let name = if is_kept { tx.reserve_report_name(&id, free_names)? } else { None };
            Ok((name, tx.mission(&id)?))
        });
        let (name, mission) = reserved.await?;
        report.spend = mission.map(|mission| mission.spend).unwrap_or_default();
        self.views.report(&report, name.as_ref().map(|name| self.engine.home.research(name))).await;
        let saved = name.filter(|name| self.engine.home.research(name).is_file()).map(|name| {
            EventKind::Document { title: report.heading().to_owned(), path: format!("research/{name}") }
        });
        let stored = report.clone();
        let mission = self
            .checkpoint(move |tx, id| {
                tx.set_summary(id, &shorten(stored.opening_words(), 200))?;
                tx.set_report(&stored)?;
                if let Some(event) = saved {
                    tx.push_event(id, event, None)?;
                }
                tx.transition(id, State::Completed, None).map(drop)
            })
            .await?;
        Ok(Ended { mission, report: Some((report, sources)), warning: self.views.take_error() })
    }

    /// The store failed, as on a full disk. If even that cannot be written down, the mission is
    /// left as after a crash, and resumes just as well.
    async fn end_without_store(&mut self, error: StoreError) -> Result<Ended, EngineError> {
        let failure =
            Failure::new(Cause::Storage, error.to_string()).remedy("Everything committed so far is kept.");
        let (id, recorded) = (self.id.clone(), failure.clone());
        let _ = self
            .engine
            .store
            .write(move |tx| tx.transition(&id, State::FailedRetryable, Some(&recorded)))
            .await;
        let mut mission = self.engine.stored(&self.id).await.map_err(|_| error)?;
        (mission.state, mission.error) = (State::FailedRetryable, Some(failure));
        mission.next_action = mission.state.next_action(&self.id);
        self.views.progress(&mission, &self.graph).await;
        Ok(Ended { mission, report: None, warning: None })
    }
}
