//! Runs a mission as a graph of steps, and keeps it through pauses, failures and crashes.
//!
//! A step is a function of its [`Job`] and the gateway's replies. Those replies are journaled, so a
//! step that was cut short is simply run again, and pays for nothing twice.

mod control;
mod graph;
mod inline;
mod ledger;
mod pruning;
mod removal;
mod reports;
mod run;
mod step;
mod views;
mod worker;
mod worker_ledger;

use std::sync::Arc;

pub use control::Owned;
pub use inline::run_inline;
pub use pruning::{Pruned, Pruning};
pub use removal::{Deleted, SavedCopies};
pub use reports::Revision;
pub use run::Ended;
pub use step::{File, Finished, Job, Playbooks, StepFuture, StepResult, StepSpec, decode};
pub use worker::Worker;

use crate::domain::{Failure, MissionId, State};
use crate::gateway::Gateway;
use crate::store::{Home, Store, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("there is no mission {0}. `corrobora list` shows those that are stored")]
    Unknown(MissionId),
    #[error("mission {0} exists already. Choose another --id, or see `corrobora status {0}`")]
    Exists(MissionId),
    #[error("mission {0} is running in another process. Watch it with `corrobora events {0} --follow`")]
    Busy(MissionId),
    #[error(
        "the process that runs mission {0} does not answer, so nothing was done. Continue or end that process"
    )]
    Unresponsive(MissionId),
    #[error("mission {id} is {state}, so it cannot be {action}. Next: {}", state.next_action(id))]
    Illegal { id: MissionId, state: State, action: &'static str },
    #[error("mission {id} is {state}, and has no report yet. Next: {}", state.next_action(id))]
    NoReport { id: MissionId, state: State },
    #[error("mission {id} has no report numbered {asked}: it has {count}, numbered from 1")]
    NoRevision { id: MissionId, asked: usize, count: usize },
    #[error("the mission cannot start: {0}")]
    Task(Failure),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Engine {
    store: Store,
    home: Home,
    gateway: Arc<Gateway>,
    playbooks: Playbooks,
}

impl Engine {
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn open(home: Home, gateway: Arc<Gateway>, playbooks: Playbooks) -> Result<Self, EngineError> {
        Ok(Self { store: Store::open(&home)?, home, gateway, playbooks })
    }
}
