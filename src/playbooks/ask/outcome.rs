//! Decides whether the evidence answers the question, is only related to it, or is neither.

use std::collections::HashSet;

use crate::config::{QuestionKind, Strategy};
use crate::domain::{Claim, FolderSearch, Lang, ModelFamily, PartKind};
use crate::retrieve::measure::Measure;
use crate::retrieve::{Candidate, Ranked, Scored, standalone};

/// The best support is looked for among this many of the best sentences.
const LEADERS: usize = 3;
/// A report that has no answer shows at most this many passages.
pub const MAX_CLOSEST: usize = 3;
/// Sources with more sentences than this are not searched for a figure alone.
const MAX_SEARCHED_SENTENCES: usize = 1_000;
/// Among only a few passages, a faint likeness is seldom chance. So the thresholds for a related passage are divided by
/// `1 + LENIENCY * smallness`.
const LENIENCY: f32 = 0.6;

/// Whether one of the best sentences is sure enough to be on the question.
pub fn is_answered(
    ranked: &Ranked<'_>,
    folder: &FolderSearch,
    family: Option<ModelFamily>,
    strategy: &Strategy,
) -> bool {
    let leaders = &ranked.candidates[..ranked.candidates.len().min(LEADERS)];
    // A question such as "how deep?" cannot be answered without a figure. A time is the exception, since it may be
    // given in words, as in "every spring".
    let needs_a_figure = match &ranked.measure {
        Some(Measure::Dimensions(all)) => !all.contains(&"time"),
        Some(Measure::Count(_)) => ranked.question.lang == Lang::EN,
        _ => false,
    };
    // A count is written in many ways, as in "a 5-cylinder engine", so any number will do for one.
    let may_count = |candidate: &Candidate| {
        matches!(ranked.measure, Some(Measure::Count(_)))
            && ranked.corpus.sentence(candidate).contains(char::is_numeric)
    };
    let has_the_measure = |candidate: &Candidate| {
        ranked.has_fitting_figure(candidate) || is_row(ranked, candidate) || may_count(candidate)
    };
    let lacks_the_measure = needs_a_figure && !leaders.iter().any(has_the_measure);
    let allowance = strategy.reranking.fewer_passages * smallness(ranked, folder, strategy);
    let answers = |candidate: &Candidate| {
        let is_a_near_miss = ranked.lacks_a_name(candidate) || ranked.is_of_another_file(candidate);
        // In a conversation, people name much that they do not ask about.
        (!is_a_near_miss || !ranked.question.earlier.is_empty())
            && is_sure(ranked, candidate, allowance, family, strategy)
    };
    // The sentence that has most of the question decides, since the next ones have less.
    let is_of_something_else = leaders.first().is_some_and(|best| {
        ranked.is_of_another_kind(best) || (ranked.measure.is_some() && ranked.is_of_another_file(best))
    });
    !lacks_the_measure && !is_of_something_else && leaders.iter().any(answers)
}

/// Whether it is a table's row whose label has a word of the question. Such a row may have its unit in the table's
/// head.
fn is_row(ranked: &Ranked<'_>, candidate: &Candidate) -> bool {
    ranked.corpus.part_kind(candidate.sentence) == PartKind::TableRow
        && ranked.in_label(ranked.corpus.sentences[candidate.sentence].term).any() != 0
}

/// How much smaller than usual the sources are: the natural logarithm of usual passages over actual passages, and never
/// below 0.
fn smallness(ranked: &Ranked<'_>, folder: &FolderSearch, strategy: &Strategy) -> f32 {
    /// A handful of passages counts as this many, or anything in them would pass.
    const FEWEST: f32 = 30.0;
    let passages = (ranked.corpus.passages.len() as f32).max(folder.passages as f32).max(FEWEST);
    (strategy.reranking.usual_passages / passages).ln().max(0.0)
}

fn is_sure(
    ranked: &Ranked<'_>,
    candidate: &Candidate,
    allowance: f32,
    family: Option<ModelFamily>,
    strategy: &Strategy,
) -> bool {
    let reranking = &strategy.reranking;
    let Some(logit) = candidate.passage_relevance.filter(|_| !ranked.has_two_steps) else {
        return candidate.support >= strategy.synthesis.least_support(ranked.question.lang);
    };
    let least_confidence = match family {
        _ if !ranked.question.earlier.is_empty() => reranking.follow_up_least_confidence,
        Some(ModelFamily::Multilingual) => reranking.multilingual_least_confidence,
        _ if ranked.question.kind == QuestionKind::Fact => reranking.least_confidence,
        _ => reranking.broad_least_confidence,
    };
    let span = candidate.answers.map_or(0.0, |margin| margin - reranking.usual_margin);
    let nearness = candidate.similarity.map_or(0.0, |cosine| cosine - reranking.usual_similarity);
    let with_sentence =
        candidate.relevance.map_or(logit, |own| logit + reranking.sentence_share * (own - logit));
    with_sentence
        + reranking.support_worth * candidate.support
        + reranking.span_worth * span
        + reranking.similarity_worth * nearness
        + allowance
        >= least_confidence
}

/// The best candidate, and those that are near enough to the question to be quoted beside it.
pub fn quotable(ranked: &Ranked<'_>, family: Option<ModelFamily>, strategy: &Strategy) -> Vec<Candidate> {
    let rules = &strategy.synthesis;
    let share = if ranked.question.kind == QuestionKind::Fact {
        rules.fact_finding_support
    } else {
        rules.finding_support
    };
    let least = rules.least_support(ranked.question.lang) * share;
    // The rules can be taken in by a sentence that merely stands near the question's words.
    let is_far_behind = |candidate: &Candidate| {
        let logits = ranked.candidates.first().and_then(|best| best.relevance).zip(candidate.relevance);
        logits.is_some_and(|(best, own)| own < 0.0 && own < best - rules.logit_behind)
    };
    let mut pool = Vec::new();
    for (place, candidate) in ranked.candidates.iter().enumerate() {
        if is_far_behind(candidate) {
            continue;
        }
        let is_best = place == 0 && (family.is_some() || candidate.support == 0.0);
        if is_best || candidate.support >= least || is_sure(ranked, candidate, 0.0, family, strategy) {
            pool.push(*candidate);
        }
    }
    pool
}

/// The best passages of those that are related to the question at all.
pub fn closest(ranked: &Ranked<'_>, folder: &FolderSearch, strategy: &Strategy) -> Vec<Claim> {
    let smallness = smallness(ranked, folder, strategy);
    let best = ranked.passages.iter().take(2 * MAX_CLOSEST);
    let related =
        best.filter(|scored| is_related(ranked, scored, smallness, strategy)).map(|scored| scored.passage);
    let (mut claims, mut seen) = (Vec::new(), HashSet::new());
    for claim in
        with_the_measure(ranked).into_iter().chain(related.filter_map(|passage| quoted(ranked, passage)))
    {
        let is_within_another = claims.iter().any(|other: &Claim| other.text.contains(&claim.text));
        if claims.len() < MAX_CLOSEST && !is_within_another && seen.insert(claim.text.clone()) {
            claims.push(claim);
        }
    }
    claims
}

/// The whole passage. Of a table, the one row that has words of the question, if there is just one.
fn quoted(ranked: &Ranked<'_>, passage: usize) -> Option<Claim> {
    let (corpus, entry) = (ranked.corpus, &ranked.corpus.passages[passage]);
    let is_named_row = |number: &usize| {
        corpus.part_kind(*number) == PartKind::TableRow
            && ranked.found(&corpus.sentences[*number].words).exact != 0
    };
    let rows: Vec<usize> = entry.sentences.clone().filter(is_named_row).collect();
    let (first, range) = match rows[..] {
        [only] => (only, corpus.sentences[only].range.clone()),
        _ => (entry.sentences.clone().next()?, entry.passage.range.clone()),
    };
    let context = standalone::label(ranked, first..first + 1, false);
    Some(Claim { context, ..Claim::quoted(corpus.sources[entry.source].quote(range)?) })
}

/// Without models, nothing links "run out" to "expiring". But if one short document is asked for a date or a weight,
/// and has just a few, those are the closest that it has.
fn with_the_measure(ranked: &Ranked<'_>) -> Vec<Claim> {
    let corpus = ranked.corpus;
    let is_telling = matches!(ranked.measure, Some(Measure::Date | Measure::Dimensions(_)));
    let is_ranked_by_meaning = ranked.passages.first().is_some_and(|best| best.rerank.is_some());
    if !is_telling || is_ranked_by_meaning || corpus.sentences.len() > MAX_SEARCHED_SENTENCES {
        return Vec::new();
    }
    let is_about_it = |source: usize| {
        let is_pointed_at = corpus.sources.len() == 1 && ranked.question.points_at_a_document();
        is_pointed_at || ranked.found(&corpus.texts[source].title).exact != 0
    };
    let mut all: Vec<Candidate> = Vec::new();
    for (number, sentence) in corpus.sentences.iter().enumerate().filter(|(_, sentence)| sentence.quotable) {
        let candidate = Candidate::new(number, sentence.source);
        if is_about_it(sentence.source) && ranked.has_fitting_figure(&candidate) {
            all.push(candidate);
        }
    }
    let quote = |candidate: &Candidate| corpus.sources[candidate.source].quote(ranked.extent(candidate));
    if all.len() > MAX_CLOSEST {
        Vec::new()
    } else {
        all.iter().filter_map(quote).map(Claim::quoted).collect()
    }
}

fn is_related(ranked: &Ranked<'_>, scored: &Scored, smallness: f32, strategy: &Strategy) -> bool {
    let rules = &strategy.retrieval;
    let leniency = 1.0 / (1.0 + smallness * LENIENCY);
    if let Some(logit) = scored.rerank {
        return logit >= rules.related_logit
            || scored.dense.is_some_and(|cosine| cosine >= rules.related_similarity * leniency);
    }
    let least = rules.related_support * leniency * strategy.synthesis.least_support(ranked.question.lang);
    let sentences = &ranked.corpus.passages[scored.passage].sentences;
    ranked
        .candidates
        .iter()
        .any(|candidate| sentences.contains(&candidate.sentence) && candidate.support >= least)
}
