//! Whether a report has the local models' help, and how it says so.

use std::sync::Arc;

use crate::domain::{Cause, Failure, FolderSearch, Lang, ModelFamily, Outcome, Phrases, Source, fill};
use crate::gateway::Context;
use crate::retrieve::parts::parts;
use crate::retrieve::{Question, family_for};
use crate::text::{Need, Scorer};

/// The models that check what a language model wrote, if they can read its language.
pub async fn verifying_models(context: &Context, lang: Lang) -> Outcome<Arc<dyn Scorer>> {
    if !crate::verify::model_reads(lang) {
        return Err(Failure::new(Cause::Policy, "the inference model cannot read this language"));
    }
    context.models(&[Need::Inference]).await
}

/// The models that rank passages, ready for use on another thread.
#[derive(Clone)]
pub struct RankingModels {
    pub scorer: Arc<dyn Scorer>,
    pub family: ModelFamily,
}

impl RankingModels {
    /// Fetches only the models that rank passages for this question, and not those that extract an answer.
    pub async fn for_passages(
        context: &Context,
        question: &Question,
        sources: &[Arc<Source>],
        folder: &FolderSearch,
    ) -> Outcome<Self> {
        if sources.is_empty() {
            return Err(Failure::new(Cause::Policy, "nothing was read"));
        }
        let family = family_for(question, sources, folder);
        Ok(Self {
            scorer: context.models(&[Need::Reranking(family), Need::Embedding(family)]).await?,
            family,
        })
    }

    /// Fetches every model that these questions and their parts need. The first question decides whether they are the
    /// English or the multilingual ones.
    pub async fn fetch_for_all(
        context: &Context,
        questions: &[&Question],
        sources: &[Arc<Source>],
        folder: &FolderSearch,
    ) -> Outcome<Self> {
        if questions.is_empty() || sources.is_empty() {
            return Err(Failure::new(Cause::Policy, "nothing was read"));
        }
        let (family, mut needs) = (family_for(questions[0], sources, folder), Vec::new());
        for question in questions {
            let parts = parts(question, 0).into_iter().flat_map(|part| part.question.needs(family));
            for need in question.needs(family).into_iter().chain(parts) {
                if !needs.contains(&need) {
                    needs.push(need);
                }
            }
        }
        Ok(Self { scorer: context.models(&needs).await?, family })
    }

    pub fn until<'a>(&'a self, cancelled: crate::gateway::Cancelled<'a>) -> crate::retrieve::Models<'a> {
        crate::retrieve::Models { scorer: &*self.scorer, family: self.family, cancelled }
    }
}

/// Tells the reader whether the local models were used, and if not, why.
pub fn method(models: Result<&Arc<dyn Scorer>, &Failure>, lang: Lang) -> String {
    let phrases = &Phrases::of(lang).answers;
    let by_rules = |why: &str| fill(&phrases.by_rules, &[("why", &why)]);
    match models {
        Ok(models) => models.fault().map_or_else(|| phrases.by_models.clone(), |fault| by_rules(&fault)),
        Err(failure) => match &failure.remedy {
            Some(remedy) => format!("{} {remedy}", by_rules(&failure.message)),
            None => by_rules(&failure.message),
        },
    }
}
