//! The job queue, as a worker uses it.

use std::time::Duration;

use serde_json::{Value, json};

use super::{GROUP, LIFETIME, Link, Queue, field, id_of, items};
use crate::domain::{AgentCard, JobResult, Outcome, PROTOCOL};

const BLOCK_MS: &str = "1000";

/// One worker of one agent.
pub struct Consumer {
    pub queue: Queue,
    /// A blocking read would hold up every other command on its connection.
    reader: Link,
    name: String,
    pub card: AgentCard,
    pub lease: Duration,
}

/// A job under lease.
pub struct Taken {
    entry: String,
    /// As it was sent, which may not be JSON.
    pub job: String,
    pub id: Option<String>,
    /// From 1.
    pub attempt: u64,
}

#[derive(PartialEq)]
pub enum Held {
    Yes,
    /// It has a result already, or was cancelled.
    Ended,
    Lost,
}

impl Taken {
    fn read(entry: &Value) -> Self {
        let job = field(&entry[1], "job").map_or_else(|| entry[1].to_string(), str::to_owned);
        Self {
            entry: entry[0].as_str().unwrap_or_default().to_owned(),
            id: id_of(&job),
            job,
            attempt: entry[2].as_u64().unwrap_or(1),
        }
    }
}

impl Consumer {
    pub async fn join(queue: Queue, card: AgentCard, lease: Duration) -> Outcome<Self> {
        let name = format!("{}-{:08x}", std::process::id(), fastrand::u32(..));
        let consumer = Self { reader: queue.0.another().await?, queue, name, card, lease };
        consumer.heartbeat().await.map(|()| consumer)
    }

    fn key(&self, kind: &str) -> String {
        format!("{kind}:{}", self.card.name)
    }

    /// Says that this worker is alive and publishes its card. It also makes the consumer group again, should Redis
    /// have lost it.
    pub async fn heartbeat(&self) -> Outcome<()> {
        let mut card = json!(self.card);
        card["v"] = PROTOCOL.into();
        let keys = ["jobs", "workers", "agent"].map(|kind| self.key(kind));
        self.queue
            .0
            .script(
                include_str!("heartbeat.lua"),
                &keys.each_ref().map(String::as_str),
                &[GROUP, &self.name, &card.to_string()],
            )
            .await
            .map(drop)
    }

    pub async fn leave(&self) -> Outcome<()> {
        let past = (chrono::Utc::now().timestamp() - 60).to_string();
        self.queue.0.command(&["ZADD", &self.key("workers"), &past, &self.name]).await.map(drop)
    }

    /// New jobs. It waits a second for the first.
    pub async fn take(&self, most: usize) -> Outcome<Vec<Taken>> {
        let (most, jobs) = (most.to_string(), self.key("jobs"));
        let read = [
            "XREADGROUP",
            "GROUP",
            GROUP,
            &self.name,
            "COUNT",
            &most,
            "BLOCK",
            BLOCK_MS,
            "STREAMS",
            &jobs,
            ">",
        ];
        Ok(items(&self.reader.command(&read).await?[0][1]).iter().map(Taken::read).collect())
    }

    /// Jobs whose workers have stopped renewing their leases.
    pub async fn reclaim(&self, most: usize) -> Outcome<Vec<Taken>> {
        let arguments = [GROUP, &self.name, &self.lease.as_millis().to_string(), &most.to_string()];
        let taken =
            self.queue.0.script(include_str!("reclaim.lua"), &[&self.key("jobs")], &arguments).await?;
        Ok(items(&taken).iter().map(Taken::read).collect())
    }

    pub async fn renew(&self, taken: &Taken) -> Outcome<Held> {
        self.hold(taken, &["renew", "0"]).await
    }

    /// Lets the lease run out within a second, so that the job is tried again.
    pub async fn release(&self, taken: &Taken) -> Outcome<Held> {
        self.hold(
            taken,
            &["renew", &self.lease.saturating_sub(Duration::from_secs(1)).as_millis().to_string()],
        )
        .await
    }

    /// Writes the result and notifies, and with `ack` also ends the job. A `fault` makes it a dead letter.
    pub async fn finish(
        &self,
        taken: &Taken,
        result: Option<&JobResult>,
        fault: Option<&str>,
        ack: bool,
    ) -> Outcome<Held> {
        let result = result.and_then(|result| serde_json::to_string(result).ok()).unwrap_or_default();
        let id = taken.id.as_deref().unwrap_or_default();
        let job = fault.map_or("", |_| &taken.job);
        self.hold(
            taken,
            &[if ack { "end" } else { "write" }, id, &result, LIFETIME, job, fault.unwrap_or_default()],
        )
        .await
    }

    async fn hold(&self, taken: &Taken, action: &[&str]) -> Outcome<Held> {
        let id = taken.id.as_deref().unwrap_or_default();
        let attempt = taken.attempt.to_string();
        let keys = [self.key("jobs"), format!("result:{id}"), format!("journal:{id}"), self.key("dead")];
        let arguments = [&[GROUP, &self.name, &taken.entry, &attempt], action].concat();
        let held = self
            .queue
            .0
            .script(include_str!("hold.lua"), &keys.each_ref().map(String::as_str), &arguments)
            .await?;
        Ok(match held.as_str() {
            Some("held") => Held::Yes,
            Some("ended") => Held::Ended,
            _ => Held::Lost,
        })
    }
}
