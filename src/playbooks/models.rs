//! Whether a report has the local models' help, and how it says so.

use std::sync::Arc;

use crate::domain::{Cause, Failure, Lang, Outcome, Phrases, fill};
use crate::gateway::Context;
use crate::text::Scorer;

/// The local models, if they know `lang`.
pub async fn models_for(context: &Context, lang: Lang) -> Outcome<Arc<dyn Scorer>> {
    match lang {
        Lang::EN => context.models().await,
        _ => Err(Failure::new(Cause::Policy, &Phrases::of(lang).answers.english_only)),
    }
}

/// Tells the reader whether the local models were used, and if not, why.
pub fn method(models: &Outcome<Arc<dyn Scorer>>, lang: Lang) -> String {
    let phrases = &Phrases::of(lang).answers;
    let by_rules = |why: &str| fill(&phrases.by_rules, &[("why", &why)]);
    match models {
        Ok(models) => models.fault().map_or_else(|| phrases.by_models.clone(), |fault| by_rules(&fault)),
        Err(failure) => {
            failure.remedy.iter().fold(by_rules(&failure.message), |text, remedy| format!("{text} {remedy}"))
        }
    }
}
