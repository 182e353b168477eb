//! The tools and the time that one specialist has for one job.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Context;
use crate::domain::{Capability, Cause, Failure, Outcome};

pub(super) struct AgentLimits {
    tools: Option<Vec<Capability>>,
    time: Duration,
    deadline: Option<Instant>,
}

impl Context {
    /// The same context, with only these `tools` if any are named, and with `time` from now.
    pub fn restricted(&self, tools: Option<Vec<Capability>>, time: Duration) -> Self {
        Self {
            remit: Some(Arc::new(AgentLimits { tools, time, deadline: Instant::now().checked_add(time) })),
            ..self.clone()
        }
    }

    /// The same context, with only a `share` of the specialist's time.
    pub fn with_time_share(&self, share: f32) -> Self {
        self.remit
            .as_ref()
            .map_or(self.clone(), |remit| self.restricted(remit.tools.clone(), remit.time.mul_f32(share)))
    }

    pub(super) fn check_tool(&self, capability: Capability) -> Outcome<()> {
        let needed = if capability == Capability::Robots { Capability::Page } else { capability };
        match self.remit.as_ref().and_then(|remit| remit.tools.as_ref()) {
            Some(tools) if Capability::REMOTE.contains(&needed) && !tools.contains(&needed) => Err(
                Failure::new(Cause::Policy, format!("`{}` is not among this agent's tools", needed.name())),
            ),
            _ => Ok(()),
        }
    }

    /// Runs `work` until the specialist's time is up.
    pub(super) async fn within_remit<T>(&self, work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let Some((time, deadline)) =
            self.remit.as_ref().and_then(|remit| Some((remit.time, remit.deadline?)))
        else {
            return work.await;
        };
        let late = || {
            Err(Failure::new(Cause::Cap, format!("the agent's {} s ran out", time.as_secs_f32()))
                .remedy("Try again, or raise its `time`."))
        };
        if Instant::now() >= deadline {
            late()
        } else {
            tokio::time::timeout_at(deadline, work).await.unwrap_or_else(|_| late())
        }
    }
}
