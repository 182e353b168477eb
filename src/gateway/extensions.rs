//! Search providers and specialists that a program has added through the library.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::Context;
use super::call::{Answer, Call};
use crate::domain::{AgentCard, Capability, Findings, Hit, JobResult, Outcome, SearchQuery, Spend, Usd};

pub type Function<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Outcome<Out>> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Extensions {
    /// Search providers with their names. They are tried before the built-in ones.
    pub searches: Vec<(&'static str, Function<SearchQuery, Vec<Hit>>)>,
    pub specialists: Vec<(AgentCard, Function<Value, JobResult>)>,
}

impl Context {
    pub(super) async fn search_own(
        &self,
        name: &'static str,
        search: &Function<SearchQuery, Vec<Hit>>,
        query: &SearchQuery,
    ) -> Outcome<Vec<Hit>> {
        let call = Call {
            price: Spend::call(Usd(0)),
            ..Call::new(Capability::Search, name, query.text.clone(), query)
        };
        let mut hits = self.call(call, async { search(query.clone()).await.map(Answer::new) }).await?.value;
        hits.retain(|hit| query.filters.admit_url(&hit.url));
        Ok(hits)
    }

    /// `None` unless the program has a specialist of that name.
    pub async fn consult_own(&self, agent: &str, payload: &Value) -> Option<Outcome<Findings>> {
        let (card, run) = self.gateway.extensions.specialists.iter().find(|(card, _)| card.name == agent)?;
        let work = async { self.accept(run(payload.clone()).await?, card).await };
        let answer = self
            .call(Call::new(Capability::Agent, "this program", agent.to_owned(), &(agent, payload)), work)
            .await;
        Some(answer.map(super::delegate::with_sources))
    }
}
