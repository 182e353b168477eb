//! Decides whether the evidence answers the question, is only related to it, or is neither.

use std::collections::HashSet;

use crate::config::{QuestionKind, Strategy};
use crate::domain::{Claim, ModelFamily};
use crate::retrieve::{Candidate, Ranked, Scored, standalone};

/// The best support is looked for among this many of the best sentences.
const LEADERS: usize = 3;
const MAX_CLOSEST: usize = 3;

/// The candidates that may be quoted. None, unless one of the best is sure enough to be on the question.
pub fn eligible(ranked: &Ranked<'_>, family: Option<ModelFamily>, strategy: &Strategy) -> Vec<Candidate> {
    let (rules, reranking) = (&strategy.synthesis, &strategy.reranking);
    let is_fact = ranked.question.kind == QuestionKind::Fact;
    let least_support = rules.least_support(ranked.question.lang);
    let least_confidence = match family {
        _ if !ranked.question.earlier.is_empty() => reranking.follow_up_least_confidence,
        Some(ModelFamily::Multilingual) => reranking.multilingual_least_confidence,
        _ if is_fact => reranking.least_confidence,
        _ => reranking.broad_least_confidence,
    };
    let is_sure = |candidate: &Candidate| {
        let Some(logit) = candidate.passage_relevance.filter(|_| !ranked.has_two_steps) else {
            return candidate.support >= least_support;
        };
        let span = candidate.answers.map_or(0.0, |logit| logit - reranking.usual_span);
        let nearness = candidate.similarity.map_or(0.0, |cosine| cosine - reranking.usual_similarity);
        let with_sentence =
            candidate.relevance.map_or(logit, |own| logit + reranking.sentence_share * (own - logit));
        with_sentence
            + reranking.support_worth * candidate.support
            + reranking.span_worth * span
            + reranking.similarity_worth * nearness
            >= least_confidence
    };
    if !ranked.candidates.iter().take(LEADERS).any(is_sure) {
        return Vec::new();
    }
    let share = if is_fact { rules.fact_finding_support } else { rules.finding_support };
    let may_be_quoted =
        |candidate: &&Candidate| candidate.support >= least_support * share || is_sure(candidate);
    ranked.candidates.iter().filter(may_be_quoted).copied().collect()
}

/// The best passages, each whole, of those that are related to the question at all.
pub fn closest(ranked: &Ranked<'_>, strategy: &Strategy) -> Vec<Claim> {
    let corpus = ranked.corpus;
    let (mut claims, mut seen) = (Vec::new(), HashSet::new());
    for scored in
        ranked.passages.iter().take(2 * MAX_CLOSEST).filter(|scored| is_related(ranked, scored, strategy))
    {
        let entry = &corpus.passages[scored.passage];
        let Some(quote) = corpus.sources[entry.source].quote(entry.passage.range.clone()) else { continue };
        if entry.sentences.is_empty() {
            continue;
        }
        let context = standalone::label(ranked, entry.sentences.start..entry.sentences.start + 1, false);
        let claim = Claim { context, ..Claim::quoted(quote) };
        if claims.len() < MAX_CLOSEST && seen.insert(claim.text.clone()) {
            claims.push(claim);
        }
    }
    claims
}

fn is_related(ranked: &Ranked<'_>, scored: &Scored, strategy: &Strategy) -> bool {
    let rules = &strategy.retrieval;
    if let Some(logit) = scored.rerank {
        return logit >= rules.related_logit
            || scored.dense.is_some_and(|cosine| cosine >= rules.related_similarity);
    }
    let least = rules.related_support * strategy.synthesis.least_support(ranked.question.lang);
    let sentences = &ranked.corpus.passages[scored.passage].sentences;
    ranked
        .candidates
        .iter()
        .any(|candidate| sentences.contains(&candidate.sentence) && candidate.support >= least)
}
