//! A researcher's notes. Passages are chosen for them by how well they match, and by the weight of their sources.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Research;
use super::allowance::Allowance;
use crate::config::Retrieval;
use crate::domain::{Chart, Claim, FolderSearch, Outcome, Quote, Source, SourceId};
use crate::engine::Job;
use crate::gateway::{Cancelled, Context};
use crate::playbooks::RankingModels;
use crate::playbooks::ask::inquiry::Inquiry;
use crate::playbooks::standing::standing;
use crate::playbooks::web::interleave;
use crate::playbooks::writing::{Excerpt, Excerpter};
use crate::retrieve::chunk::{Passage, chunk};
use crate::retrieve::cutting::language_of;
use crate::retrieve::{Question, Scored, retrieve_passages};

/// The model judges what answers, so it always gets this many passages, however low they score.
const ALWAYS_NOTED: usize = 3;
/// This many of the best passages bring the one that follows them, which often has the command or the figure.
const WITH_SEQUEL: usize = 2;
/// A passage that the reranker has not read needs this share of the best one's keyword score.
const LEAST_KEYWORD_SHARE: f32 = 0.3;
/// The passage at this rank is worth half of the first.
const HALF_WORTH_RANK: f32 = 10.0;
/// What a passage loses for each better one of the same voice, so that other voices are heard.
const SAME_VOICE: f32 = 0.04;
const MOST_FOR_VOICE: f32 = 0.32;

/// Evidence is noted in its source's words, never in a model's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Passage(Quote),
    /// What code made of a data service's reply.
    Figure(Box<Claim>),
}

impl Note {
    pub fn quote(&self) -> Option<&Quote> {
        match self {
            Self::Passage(quote) => Some(quote),
            Self::Figure(claim) => claim.quotes.first(),
        }
    }

    pub fn excerpt(&self, excerpter: &mut Excerpter<'_>) -> Option<Excerpt> {
        match self {
            Self::Passage(quote) => excerpter.of_quote(quote),
            Self::Figure(claim) => excerpter.of_claim(claim),
        }
    }
}

/// A researcher's output.
#[derive(Debug, Serialize, Deserialize)]
pub struct Notes {
    pub round: usize,
    pub part: usize,
    /// What each search or action added, the best first.
    pub found: Vec<Vec<Note>>,
    pub searched: Vec<String>,
    pub charts: Vec<Chart>,
    /// How many actions were run.
    pub actions: usize,
    pub used: Allowance,
    /// What a lead said to the user in place of researching.
    pub remark: Option<String>,
}

impl Notes {
    /// One part's notes: every search's best, then every search's second best, so that cutting the list leaves some of
    /// each. The newest search comes first, since it was made for what the others lacked.
    pub fn of_part(all: &[Self], part: usize) -> Vec<Note> {
        let own = all.iter().rev().filter(|notes| notes.part == part);
        distinct(interleave(own.flat_map(|notes| notes.found.clone()).collect()))
    }
}

pub struct Wanted {
    pub searches: Vec<String>,
    pub sources: Vec<Arc<Source>>,
    /// What the index knows, if the sources include the best files for the one search.
    pub folder: FolderSearch,
    /// The most notes to take for each search.
    pub most: usize,
}

pub struct Chosen {
    /// For each search, the best first.
    pub notes: Vec<Vec<Note>>,
    /// Each source that is a copy, and its original.
    pub copies: HashMap<SourceId, SourceId>,
}

pub(super) async fn choose(
    job: &Job,
    context: &Context,
    research: &Research,
    wanted: Wanted,
) -> Outcome<Chosen> {
    let (plan, settings) = (&research.plan, Arc::clone(&job.settings));
    let mut questions = Vec::new();
    for search in &wanted.searches {
        // A search may be in the sources' language, and not in the report's.
        let question =
            Question::new(search, Some(crate::text::language_of(search, plan.lang)), plan.this_year);
        let models =
            RankingModels::for_passages(context, &question, &wanted.sources, &wanted.folder).await.ok();
        questions.push((question, models));
    }
    let this_year = research.brief.recent.then_some(plan.this_year);
    let work = move |cancelled: Cancelled<'_>| {
        let inquiry = Inquiry::new(&wanted.sources, wanted.folder, &settings, None, cancelled);
        let mut chosen = Chosen { notes: Vec::new(), copies: HashMap::new() };
        for (question, models) in &questions {
            let question = inquiry.adapted(question);
            let models = models.as_ref().map(|models| models.until(cancelled));
            let ranked = retrieve_passages(
                &inquiry.corpus,
                &question,
                &inquiry.folder,
                inquiry.strategy,
                models.as_ref(),
            );
            let related =
                related(&ranked, inquiry.corpus.passages.len(), wanted.most, &inquiry.strategy.retrieval);
            chosen.notes.push(weighed(&inquiry, &related, this_year, wanted.most));
        }
        let id = |place: usize| inquiry.corpus.sources[place].id().clone();
        let copies = inquiry.originals.iter().enumerate().filter(|(copy, original)| copy != *original);
        chosen.copies = copies.map(|(copy, original)| (id(copy), id(*original))).collect();
        chosen
    };
    context.compute(work).await
}

/// The places of the passages that may bear on the search, the best first. If there are no more than `most` passages,
/// all of them are given.
fn related(ranked: &[Scored], passages: usize, most: usize, rules: &Retrieval) -> Vec<usize> {
    let best_keyword = ranked.iter().map(|scored| scored.keyword).fold(0.0, f32::max);
    let is_related = |scored: &Scored| match scored.rerank {
        Some(logit) => logit >= rules.related_logit,
        None => {
            scored.keyword >= LEAST_KEYWORD_SHARE * best_keyword
                || scored.dense.is_some_and(|similarity| similarity >= rules.related_similarity)
        }
    };
    let is_few = passages <= most;
    let kept = ranked
        .iter()
        .enumerate()
        .filter(|(rank, scored)| is_few || *rank < ALWAYS_NOTED || is_related(scored));
    let mut related: Vec<usize> = kept.map(|(_, scored)| scored.passage).collect();
    if is_few {
        related
            .extend((0..passages).filter(|passage| ranked.iter().all(|scored| scored.passage != *passage)));
    }
    related
}

fn weighed(inquiry: &Inquiry<'_>, related: &[usize], this_year: Option<i32>, most: usize) -> Vec<Note> {
    let corpus = &inquiry.corpus;
    let mut heard = vec![0.0_f32; corpus.sources.len()];
    let mut worthy = Vec::new();
    for (rank, passage) in related.iter().copied().enumerate() {
        let source = corpus.passages[passage].source;
        let repeats = &mut heard[inquiry.voices[source]];
        let worth =
            1.0 / (1.0 + rank as f32 / HALF_WORTH_RANK) + standing(&corpus.sources[source], this_year);
        worthy.push((worth - repeats.min(MOST_FOR_VOICE), passage));
        *repeats += SAME_VOICE;
    }
    worthy.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut places = Vec::new();
    for (rank, (_, place)) in worthy.into_iter().enumerate() {
        places.push(place);
        let (own, next) = (&corpus.passages[place], corpus.passages.get(place + 1));
        let goes_on = next
            .is_some_and(|next| next.source == own.source && next.passage.headings == own.passage.headings);
        if rank < WITH_SEQUEL && goes_on {
            places.push(place + 1);
        }
    }
    let mut seen = HashSet::new();
    let quotes = places.into_iter().filter_map(|place| {
        let entry = &corpus.passages[place];
        corpus.sources[entry.source].quote(entry.passage.range.clone())
    });
    quotes.filter(|quote| seen.insert(quote.text().to_owned())).take(most).map(Note::Passage).collect()
}

/// A source's passages for which `is_wanted` holds, in order.
pub fn passages_of(source: &Source, is_wanted: impl Fn(&Passage) -> bool) -> Vec<Note> {
    let all = chunk(source.document(), language_of(source.document()));
    all.into_iter()
        .filter(is_wanted)
        .filter_map(|passage| source.quote(passage.range))
        .map(Note::Passage)
        .collect()
}

/// All of a source's passages, ordered so that the first few are spread over the whole text: of eight, 0, 4, 2, 6 and
/// so on.
pub fn across(source: &Source) -> Vec<Note> {
    let mut notes: Vec<(usize, Note)> = passages_of(source, |_| true).into_iter().enumerate().collect();
    notes.sort_by_key(|(place, _)| place.reverse_bits());
    notes.into_iter().map(|(_, note)| note).collect()
}

/// Each note once.
pub fn distinct(notes: Vec<Note>) -> Vec<Note> {
    let mut kept = Vec::new();
    for note in notes {
        if !kept.contains(&note) {
            kept.push(note);
        }
    }
    kept
}
