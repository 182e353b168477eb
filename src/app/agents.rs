//! Specialists: which there are, sending one a job, and being a worker.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::{App, AppError};
use crate::domain::{AgentCard, Cause, MissionId, shorten};
use crate::engine::{Owned, Worker};
use crate::net::queue::{Consumer, DeadLetter, Load, Queue};
use crate::playbooks::agents::{self, Brief};
use crate::providers::callback;

const USUAL_CONCURRENCY: usize = 4;

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub card: AgentCard,
    /// Only with Redis.
    #[serde(flatten)]
    pub load: Option<Load>,
}

impl App {
    async fn queue(&self) -> Result<Queue, AppError> {
        self.gateway.queue(&self.config.settings).await.map_err(|failure| match failure.cause {
            Cause::Unconfigured => AppError::Usage(failure.with_remedy()),
            _ => failure.into(),
        })
    }

    /// The built-in agents, and with Redis those that workers have published there. A published card comes first.
    pub async fn cards(&self) -> Result<Vec<AgentCard>, AppError> {
        let mut cards: Vec<AgentCard> = self.own_cards().cloned().collect();
        if self.config.settings.redis.is_some() {
            let queue = self.queue().await?;
            let mut names = queue.agents().await?;
            names.sort();
            for name in names {
                // Other programs may keep keys of this form.
                match (queue.card(&name).await, cards.iter().position(|card| card.name == name)) {
                    (Ok(Some(card)), Some(place)) => cards[place] = card,
                    (Ok(Some(card)), None) => cards.push(card),
                    _ => {}
                }
            }
        }
        Ok(cards)
    }

    /// The card that a worker has published, or else our own.
    pub async fn card(&self, name: &str) -> Result<AgentCard, AppError> {
        let (published, hint) = match self.config.settings.redis {
            Some(_) => {
                (self.queue().await?.card(name).await, "Another becomes known once its worker has started")
            }
            None => (Ok(None), "Others are reached with --redis"),
        };
        match (published, self.own_cards().find(|card| card.name == name)) {
            (Ok(Some(card)), _) => Ok(card),
            (_, Some(card)) => Ok(card.clone()),
            (Err(failure), None) => Err(failure.into()),
            (Ok(None), None) => {
                let cards = self.cards().await?;
                let unknown = agents::unknown(name, cards.iter().map(|card| card.name.as_str()));
                Err(AppError::Usage(format!("{unknown}. {hint}")))
            }
        }
    }

    fn own_cards(&self) -> impl Iterator<Item = &AgentCard> {
        let added = self.gateway.extensions.specialists.iter().map(|(card, _)| card);
        added.chain(agents::cards().map(|card| -> &AgentCard { card }))
    }

    /// `payload`, checked against the agent's schema.
    pub(super) async fn brief(&self, agent: &str, mut payload: Value) -> Result<Brief, AppError> {
        let card = self.card(agent).await?;
        // A worker of an earlier release takes no language, and would refuse a brief that had one.
        let takes_a_language = card.input["properties"].get("lang").is_some();
        if let (Some(lang), Some(given), true) =
            (self.config.settings.lang, payload.as_object_mut(), takes_a_language)
        {
            given.entry("lang").or_insert(lang.code().into());
        }
        agents::check(&card, &payload)
            .map_err(|problem| AppError::Usage(format!("the brief for `{agent}` will not do: {problem}")))?;
        Ok(Brief { card, payload })
    }

    pub async fn agents(&self) -> Result<Vec<Listed>, AppError> {
        let mut listed = Vec::new();
        for card in self.cards().await? {
            let load = if self.config.settings.redis.is_some() {
                Some(self.queue().await?.load(&card.name).await?)
            } else {
                None
            };
            listed.push(Listed { card, load });
        }
        Ok(listed)
    }

    /// A mission that is one job.
    pub async fn consult(
        &self,
        agent: &str,
        payload: Value,
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        let brief = self.brief(agent, payload).await?;
        let title = shorten(&agents::title(agent, &brief.payload), 200);
        self.create(agents::KIND, &title, &(&title, brief), self.config.settings.clone(), id).await
    }

    pub async fn dead_letters(&self, agent: &str) -> Result<Vec<DeadLetter>, AppError> {
        let queue = self.queue().await?;
        Ok(queue.dead_letters(&self.card(agent).await?.name).await?)
    }

    /// Queues again those with these job ids or entries, or else all. Gives how many.
    pub async fn replay(&self, agent: &str, ids: &[String]) -> Result<usize, AppError> {
        let is_named =
            |letter: &DeadLetter, id: &String| letter.entry == *id || letter.job_id.as_ref() == Some(id);
        let mut letters = self.dead_letters(agent).await?;
        if let Some(id) = ids.iter().find(|id| !letters.iter().any(|letter| is_named(letter, id))) {
            return Err(AppError::Usage(format!(
                "{id:?} is no dead letter. `corrobora agents dead {agent}` lists them"
            )));
        }
        letters.retain(|letter| ids.is_empty() || ids.iter().any(|id| is_named(letter, id)));
        for letter in &letters {
            self.queue().await?.replay(agent, letter).await?;
        }
        Ok(letters.len())
    }

    /// A worker that has announced itself, ready to be run.
    pub async fn worker(
        &self,
        agent: &str,
        lease: Duration,
        notices: UnboundedSender<String>,
    ) -> Result<Worker, AppError> {
        let unknown = || {
            AppError::Usage(agents::unknown(agent, agents::cards().map(|card| card.name.as_str())).message)
        };
        let (card, settings) = (
            agents::cards().find(|card| card.name == agent).ok_or_else(unknown)?,
            self.config.settings.clone(),
        );
        if settings.endpoints.contains_key(callback::SERVICE.endpoint)
            && self.config.secrets.key(callback::SECRET).is_none()
        {
            return Err(AppError::Usage(format!(
                "a callback is signed, so it needs a secret. Set {}",
                callback::SECRET
            )));
        }
        Ok(Worker {
            consumer: Consumer::join(self.queue().await?, card.clone(), lease).await?,
            gateway: Arc::clone(&self.gateway),
            concurrency: settings
                .agents
                .get(agent)
                .and_then(|profile| profile.concurrency)
                .unwrap_or(USUAL_CONCURRENCY),
            settings,
            serve: agents::serve,
            notices,
        })
    }
}
