//! The job queue on Redis Streams, as an orchestrator uses it. `docs/protocol.md` lists its keys.

mod consumer;

use futures_util::stream::BoxStream;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

pub use self::consumer::{Consumer, Held, Taken};
use super::redis::Link;
use crate::domain::{AgentCard, Cause, Failure, JobResult, Order, Outcome};

const GROUP: &str = "workers";
/// In seconds, for a result and all else that belongs to one job.
const LIFETIME: &str = "86400";
const MOST_WAITING: &str = "100000";

#[derive(Clone)]
pub struct Queue(Link);

#[derive(Debug, Default, Serialize)]
pub struct Load {
    pub workers: u64,
    pub waiting: u64,
    pub running: u64,
    pub dead: u64,
}

#[derive(Debug, Serialize)]
pub struct DeadLetter {
    pub entry: String,
    pub job_id: Option<String>,
    pub reason: String,
    pub job: String,
}

/// The value of `name` in a list of names and values.
fn field<'a>(pairs: &'a Value, name: &str) -> Option<&'a str> {
    items(pairs).chunks_exact(2).find(|pair| pair[0] == name)?[1].as_str()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The id of a job that may be wrong in other ways.
pub fn id_of(job: &str) -> Option<String> {
    let job: Value = serde_json::from_str(job).ok()?;
    job["job_id"].as_str().filter(|id| (1..=200).contains(&id.len())).map(str::to_owned)
}

impl Queue {
    pub async fn open(url: &Url) -> Outcome<Self> {
        Link::open(url).await.map(Self)
    }

    /// Does nothing if the job was sent before, so it can be repeated after any crash.
    pub async fn send(&self, order: &Order, mission: &str) -> Outcome<()> {
        let Order { job_id: id, agent, .. } = order;
        let keys = [
            &format!("jobs:{agent}"),
            &format!("sent:{id}"),
            &format!("result:{id}"),
            &format!("mission:{mission}"),
        ];
        let arguments = [&json!(order).to_string(), id, LIFETIME, MOST_WAITING];
        let sent = self.0.script(include_str!("send.lua"), &keys.map(String::as_str), &arguments).await?;
        if sent == "full" {
            let message = format!("{MOST_WAITING} jobs are waiting for `{agent}`");
            return Err(Failure::new(Cause::Quota, message).remedy("Start more workers."));
        }
        Ok(())
    }

    pub async fn result(&self, id: &str) -> Outcome<Option<String>> {
        self.get(&format!("result:{id}")).await
    }

    pub async fn notifications(&self, id: &str) -> BoxStream<'static, ()> {
        self.0.listen(&format!("done:{id}")).await
    }

    /// A job's events after the entry `after`, each with its entry.
    pub async fn events(&self, id: &str, after: &str) -> Outcome<Vec<(String, Value)>> {
        let entries = self
            .0
            .command(&["XRANGE", &format!("events:{id}"), &format!("({after}"), "+", "COUNT", "1000"])
            .await?;
        let event = |entry: &Value| serde_json::from_str(field(&entry[1], "event")?).ok();
        Ok(items(&entries)
            .iter()
            .map(|entry| (entry[0].as_str().unwrap_or_default().to_owned(), event(entry).unwrap_or_default()))
            .collect())
    }

    pub async fn tell(&self, id: &str, event: &impl Serialize) -> Outcome<()> {
        let code = "redis.call('XADD', KEYS[1], 'MAXLEN', '~', 1000, '*', 'event', ARGV[1]) redis.call('EXPIRE', KEYS[1], ARGV[2])";
        self.0
            .script(code, &[&format!("events:{id}")], &[&json!(event).to_string(), LIFETIME])
            .await
            .map(drop)
    }

    /// Ends a job with `result`, unless it has one. Its worker sees that when it next renews its lease.
    pub async fn cancel(&self, result: &JobResult) -> Outcome<()> {
        let id = &result.job_id;
        self.0
            .command(&["SET", &format!("result:{id}"), &json!(result).to_string(), "NX", "EX", LIFETIME])
            .await?;
        self.0.command(&["PUBLISH", &format!("done:{id}"), id]).await.map(drop)
    }

    pub async fn jobs_of(&self, mission: &str) -> Outcome<Vec<String>> {
        let ids = self.0.command(&["SMEMBERS", &format!("mission:{mission}")]).await?;
        Ok(items(&ids).iter().filter_map(|id| id.as_str().map(str::to_owned)).collect())
    }

    pub async fn card(&self, agent: &str) -> Outcome<Option<AgentCard>> {
        let read = |text: String| {
            let card = serde_json::from_str(&text).map_err(|error| {
                Failure::new(Cause::Shape, format!("the key agent:{agent} is not an agent's card ({error})"))
                    .remedy("docs/protocol.md gives its form.")
            });
            card.map(|card| AgentCard { name: agent.to_owned(), ..card })
        };
        self.get(&format!("agent:{agent}")).await?.map(read).transpose()
    }

    /// The names of the agents that have published a card.
    pub async fn agents(&self) -> Outcome<Vec<String>> {
        let (mut names, mut cursor) = (Vec::new(), "0".to_owned());
        loop {
            let page = self
                .0
                .command(&["SCAN", &cursor, "MATCH", "agent:*", "COUNT", "1000", "TYPE", "string"])
                .await?;
            names.extend(
                items(&page[1])
                    .iter()
                    .filter_map(|key| Some(key.as_str()?.strip_prefix("agent:")?.to_owned())),
            );
            cursor = page[0].as_str().unwrap_or("0").to_owned();
            if cursor == "0" {
                return Ok(names);
            }
        }
    }

    pub async fn load(&self, agent: &str) -> Outcome<Load> {
        let keys = ["jobs", "workers", "dead"].map(|kind| format!("{kind}:{agent}"));
        let counts =
            self.0.script(include_str!("load.lua"), &keys.each_ref().map(String::as_str), &[GROUP]).await?;
        let [workers, waiting, running, dead] =
            std::array::from_fn(|n| counts[n].as_u64().unwrap_or_default());
        Ok(Load { workers, waiting, running, dead })
    }

    pub async fn dead_letters(&self, agent: &str) -> Outcome<Vec<DeadLetter>> {
        let letter = |entry: &Value| {
            let told = |name| field(&entry[1], name).unwrap_or_default().to_owned();
            DeadLetter {
                entry: entry[0].as_str().unwrap_or_default().to_owned(),
                job_id: id_of(&told("job")),
                reason: told("reason"),
                job: told("job"),
            }
        };
        Ok(items(&self.0.command(&["XRANGE", &format!("dead:{agent}"), "-", "+"]).await?)
            .iter()
            .map(letter)
            .collect())
    }

    /// Queues the job again, and drops the failure that was its result.
    pub async fn replay(&self, agent: &str, letter: &DeadLetter) -> Outcome<()> {
        let code = "if redis.call('XDEL', KEYS[1], ARGV[1]) == 1 then redis.call('DEL', KEYS[3]) redis.call('XADD', KEYS[2], '*', 'job', ARGV[2]) end";
        let keys = [
            format!("dead:{agent}"),
            format!("jobs:{agent}"),
            format!("result:{}", letter.job_id.as_deref().unwrap_or_default()),
        ];
        self.0
            .script(code, &keys.each_ref().map(String::as_str), &[&letter.entry, &letter.job])
            .await
            .map(drop)
    }

    pub async fn get(&self, key: &str) -> Outcome<Option<String>> {
        Ok(match self.0.command(&["GET", key]).await? {
            Value::String(text) => Some(text),
            _ => None,
        })
    }

    pub async fn put(&self, key: &str, value: &str, seconds: u64) -> Outcome<()> {
        self.0.command(&["SET", key, value, "EX", &seconds.to_string()]).await.map(drop)
    }

    /// One entry of a job's journal, which is dropped when the job ends.
    pub async fn journaled(&self, id: &str, name: &str) -> Outcome<Option<String>> {
        Ok(self.0.command(&["HGET", &format!("journal:{id}"), name]).await?.as_str().map(str::to_owned))
    }

    pub async fn journal(&self, id: &str, name: &str, value: &str) -> Outcome<()> {
        let code = "redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) redis.call('EXPIRE', KEYS[1], ARGV[3])";
        self.0.script(code, &[&format!("journal:{id}")], &[name, value, LIFETIME]).await.map(drop)
    }
}
