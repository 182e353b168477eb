//! Judging given statements outside any mission, and fetching the models that help with it.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{App, AppError};
use crate::config::{Judging, Model};
use crate::domain::{Failure, Judge, Outcome, Verdict};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::second_judge::{self, Hearing};
use crate::text::{Inference, Need, Scorer};
use crate::verify::{self, Comparison, Support};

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
    pub reason: String,
    pub judge: Judge,
}

/// A citation with its first verdict.
pub struct Checked {
    citation: Citation,
    support: Support,
}

/// Something to be judged by the rules, with the inference model's help if there is one.
pub trait Pair: serde::de::DeserializeOwned + Send + 'static {
    type Judged: Serialize + Send + 'static;
    const MEMBERS: &[&str];

    /// What the rules and the local model make of it.
    type First: Send + 'static;

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Self::First;

    /// With the opinion of the language model, where one is chosen and has a say.
    fn conclude(
        first: Self::First,
        context: &Context,
        model: Option<&Model>,
        rules: &Judging,
    ) -> impl Future<Output = Outcome<Self::Judged>>;
}

impl Pair for Statements {
    type First = Compared;
    type Judged = Compared;
    const MEMBERS: &[&str] = &["a", "b", "question"];

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Compared {
        Compared {
            id: self.id,
            comparison: verify::compare(&self.a, &self.b, self.question.as_deref(), model, rules),
        }
    }

    async fn conclude(first: Compared, _: &Context, _: Option<&Model>, _: &Judging) -> Outcome<Compared> {
        Ok(first)
    }
}

impl Pair for Citation {
    type First = Checked;
    type Judged = Verified;
    const MEMBERS: &[&str] = &["claim", "source"];

    fn judge(self, model: Option<&dyn Inference>, rules: &Judging) -> Checked {
        Checked { support: verify::verify(&self.claim, &self.source, model, rules), citation: self }
    }

    async fn conclude(
        first: Checked,
        context: &Context,
        model: Option<&Model>,
        rules: &Judging,
    ) -> Outcome<Verified> {
        let Checked { citation, mut support } = first;
        if let Some(model) = model {
            let hearing =
                Hearing { claim: &citation.claim, support: &mut support, sources: vec![&citation.source] };
            second_judge::hear(context, model, rules, vec![hearing]).await?;
        }
        let passage = support
            .passages
            .first()
            .and_then(|place| citation.source.get(place.range.clone()))
            .map(str::to_owned);
        Ok(Verified {
            id: citation.id,
            verdict: support.verdict,
            passage,
            reason: support.reason,
            judge: support.judge,
        })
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
        let language_model = self.config.settings.model();
        let each = move |pair: Result<P, Failure>| {
            let (context, strategy, models) = (Arc::clone(&context), Arc::clone(&strategy), models.clone());
            let language_model = language_model.clone();
            async move {
                let (pair, own) = (pair?, Arc::clone(&strategy));
                let judge = move |_: Cancelled<'_>| {
                    pair.judge(models.as_deref().map(|models| models as &dyn Inference), &own.judging)
                };
                P::conclude(
                    context.compute(judge).await?,
                    &context,
                    language_model.as_ref(),
                    &strategy.judging,
                )
                .await
            }
        };
        stream::iter(pairs)
            .map(each)
            .buffered(4 * std::thread::available_parallelism().map_or(1, usize::from))
    }
}
