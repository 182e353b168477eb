//! A connection to Redis or Valkey, with replies as JSON values and errors as failures.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Client, ErrorKind, RedisError};
use serde_json::Value;
use url::Url;

use crate::domain::{Cause, Failure, Outcome, shorten};

const CONNECT: Duration = Duration::from_secs(5);
const REPLY: Duration = Duration::from_secs(10);

/// A connection to Redis. If it is lost, the next command connects again.
#[derive(Clone)]
pub struct Link {
    client: Client,
    connection: ConnectionManager,
    /// Its host and port.
    name: String,
}

impl Link {
    pub async fn open(url: &Url) -> Outcome<Self> {
        let name = format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(6379));
        let client = Client::open(url.as_str()).map_err(|error| failure(&name, &error))?;
        Self::connect(client, name).await
    }

    async fn connect(client: Client, name: String) -> Outcome<Self> {
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_connection_timeout(Some(CONNECT))
            .set_response_timeout(Some(REPLY));
        let connection = ConnectionManager::new_with_config(client.clone(), config)
            .await
            .map_err(|error| failure(&name, &error))?;
        let link = Self { client, connection, name };
        link.command(&["PING"]).await.map(|_| link)
    }

    /// Another connection to the same server, for commands that block.
    pub async fn another(&self) -> Outcome<Self> {
        Self::connect(self.client.clone(), self.name.clone()).await
    }

    pub async fn command(&self, words: &[&str]) -> Outcome<Value> {
        let mut command = redis::Cmd::new();
        command.arg(words);
        command
            .query_async(&mut self.connection.clone())
            .await
            .map(json)
            .map_err(|error| failure(&self.name, &error))
    }

    pub async fn script(&self, code: &str, keys: &[&str], arguments: &[&str]) -> Outcome<Value> {
        let script = redis::Script::new(code);
        let reply = script.key(keys).arg(arguments).invoke_async(&mut self.connection.clone()).await;
        reply.map(json).map_err(|error| failure(&self.name, &error))
    }

    /// An item for each message on `channel`. It never ends, and stays silent if it cannot listen.
    pub async fn listen(&self, channel: &str) -> BoxStream<'static, ()> {
        let subscribe = async {
            let mut listener = self.client.get_async_pubsub().await.ok()?;
            listener.subscribe(channel).await.ok().map(|()| listener.into_on_message())
        };
        let messages = tokio::time::timeout(CONNECT, subscribe).await.ok().flatten();
        futures_util::stream::iter(messages)
            .flatten()
            .map(drop)
            .chain(futures_util::stream::pending())
            .boxed()
    }
}

fn json(value: redis::Value) -> Value {
    match value {
        redis::Value::Int(number) => number.into(),
        redis::Value::BulkString(bytes) => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
            .into(),
        redis::Value::SimpleString(text) => text.into(),
        redis::Value::Array(items) => items.into_iter().map(json).collect(),
        _ => Value::Null,
    }
}

fn failure(name: &str, error: &RedisError) -> Failure {
    let said = shorten(&error.to_string(), 200);
    if error.kind() == ErrorKind::AuthenticationFailed || matches!(error.code(), Some("NOAUTH" | "WRONGPASS"))
    {
        Failure::new(
            Cause::BadKey,
            format!("Redis at {name} wants a password, or did not accept the one given"),
        )
        .remedy("Set CORROBORA_REDIS_URL to redis://:PASSWORD@HOST:PORT.")
    } else if error.code().is_some_and(|code| code != "LOADING") {
        Failure::new(Cause::Server, format!("Redis at {name} refused a command ({said})"))
            .remedy("It must be Redis 7 or Valkey, with room, and allow streams and scripts.")
    } else {
        Failure::new(Cause::Unreachable, format!("Redis at {name} cannot be reached ({said})"))
            .remedy("Check that it is running, and its address. With TLS, write rediss://.")
    }
}
