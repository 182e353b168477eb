//! Judging given statements outside any mission, and fetching the models that help with it.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{App, AppError};
use crate::config::Judging;
use crate::domain::{Failure, Outcome, Verdict};
use crate::text::{Inference, Need, Scorer};
use crate::verify::{self, Comparison};

#[derive(Deserialize)]
pub struct Statements {
    #[serde(default)]
    id: Value,
    a: String,
    b: String,
    question: Option<String>,
}

#[derive(Serialize)]
pub struct Compared {
    pub id: Value,
    #[serde(flatten)]
    pub comparison: Comparison,
}

#[derive(Deserialize)]
pub struct Citation {
    #[serde(default)]
    id: Value,
    claim: String,
    source: String,
}

#[derive(Serialize)]
pub struct Verified {
    pub id: Value,
    pub verdict: Verdict,
    /// The best passage, which for a claim that does not hold is only the nearest.
    pub passage: Option<String>,
    pub reason: Option<String>,
}

/// Something to be judged by the rules, with the inference model's help if there is one.
pub trait Pair: serde::de::DeserializeOwned + Send + 'static {
    type Judged: Serialize + Send + 'static;
    const MEMBERS: &[&str];

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Self::Judged;
}

impl Pair for Statements {
    type Judged = Compared;
    const MEMBERS: &[&str] = &["a", "b", "question"];

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Compared {
        Compared {
            id: self.id,
            comparison: verify::compare(&self.a, &self.b, self.question.as_deref(), model, rules),
        }
    }
}

impl Pair for Citation {
    type Judged = Verified;
    const MEMBERS: &[&str] = &["claim", "source"];

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Verified {
        let support = verify::verify(&self.claim, &self.source, model, rules);
        let passage =
            support.passages.first().and_then(|range| self.source.get(range.clone())).map(str::to_owned);
        Verified { id: self.id, verdict: support.verdict, passage, reason: support.reason }
    }
}

impl App {
    /// The local models, or why the rules must do without them.
    pub async fn models(&self) -> Outcome<Arc<dyn Scorer>> {
        self.context().models(&[Need::Inference]).await
    }

    /// Downloads whatever is missing or damaged, even if that failed a moment ago.
    pub async fn fetch_models(&self, needs: &[Need]) -> Result<(), AppError> {
        self.gateway
            .fetch_models(&self.config.settings, needs, true)
            .await
            .map(drop)
            .map_err(AppError::Models)
    }

    /// One result for each pair, in order, using every core.
    pub fn judge<P: Pair>(
        &self,
        pairs: Vec<Result<P, Failure>>,
        models: Option<Arc<dyn Scorer>>,
    ) -> impl Stream<Item = Outcome<P::Judged>> {
        let (context, strategy) = (Arc::new(self.context()), Arc::clone(&self.config.settings.strategy));
        let each = move |pair: Result<P, Failure>| {
            let (context, strategy, models) = (Arc::clone(&context), Arc::clone(&strategy), models.clone());
            async move {
                let pair = pair?;
                context
                    .compute(move |_| {
                        pair.judge(
                            models.as_deref().map(|models| models as &dyn Inference),
                            &strategy.judging,
                        )
                    })
                    .await
            }
        };
        stream::iter(pairs)
            .map(each)
            .buffered(4 * std::thread::available_parallelism().map_or(1, usize::from))
    }
}
