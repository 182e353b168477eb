//! The passages of some sources that bear most on a topic.

use std::sync::Arc;

use crate::answer::{Cues, Picker};
use crate::config::Strategy;
use crate::domain::{Claim, FolderSearch, Outcome, Source};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::RankingModels;
use crate::retrieve::{Corpus, Question, Ranked, originals, retrieve};

/// No more sentences than this are weighed, which bounds the work on a huge corpus.
const MOST_CANDIDATES: usize = 200;

pub struct Wanted {
    pub topic: Question,
    /// A sentence must have one of these words, unless the list is empty.
    pub cues: Vec<String>,
    pub most: usize,
}

/// Quotes for each topic, the best first. Each further quote from one source counts for less, so that several sources
/// are heard.
pub async fn best_passages(
    context: &Context,
    strategy: &Arc<Strategy>,
    models: Option<RankingModels>,
    sources: Vec<Arc<Source>>,
    wanted: Vec<Wanted>,
) -> Outcome<Vec<Vec<Claim>>> {
    let strategy = Arc::clone(strategy);
    let work = move |cancelled: Cancelled<'_>| {
        let corpus = Corpus::new(&sources, cancelled);
        let originals = originals(&corpus, strategy.synthesis.copy);
        let each = |wanted: &Wanted| {
            let models = models.as_ref().map(|models| models.until(cancelled));
            let ranked =
                retrieve(&corpus, &wanted.topic, &FolderSearch::default(), &strategy, models.as_ref());
            choose(&corpus, &ranked, &originals, wanted, &strategy)
        };
        wanted.iter().map(each).collect()
    };
    context.compute(work).await
}

fn choose(
    corpus: &Corpus,
    ranked: &Ranked<'_>,
    originals: &[usize],
    wanted: &Wanted,
    strategy: &Strategy,
) -> Vec<Claim> {
    let (rules, cues) = (&strategy.synthesis, Cues::markers(&wanted.cues));
    let least = rules.least_support(wanted.topic.lang) * strategy.writing.support;
    let is_relevant = |logit| logit >= strategy.reranking.broad_least_confidence;
    let on_topic = ranked
        .candidates
        .iter()
        .filter(|candidate| candidate.support >= least || candidate.relevance.is_some_and(is_relevant));
    let cued = on_topic.filter(|candidate| wanted.cues.is_empty() || cues.count(corpus, candidate) > 0);
    let mut heard = vec![0.; originals.len()];
    let mut worthy: Vec<_> = cued
        .take(MOST_CANDIDATES)
        .map(|candidate| {
            heard[originals[candidate.source]] += rules.same_source;
            (candidate.score - heard[originals[candidate.source]], candidate)
        })
        .collect();
    worthy.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut picker = Picker::new(ranked, originals, rules.repeat);
    worthy.into_iter().filter_map(|(_, candidate)| picker.take(candidate)).take(wanted.most).collect()
}
