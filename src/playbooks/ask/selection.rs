//! Chooses among the candidates: which open the summary, and which go under each sub-question.

use std::ops::Range;

use super::plan::{Plan, SubQuestion};
use crate::answer::{Cues, Picker};
use crate::config::{QuestionKind, Synthesis};
use crate::domain::{Claim, PartKind};
use crate::retrieve::chunk::PassageKind;
use crate::retrieve::{Candidate, Corpus, Ranked};
use crate::text::sentences::Ending;

/// A list that was cut into passages is shown up to this many of them.
const MAX_LIST_PASSAGES: usize = 3;

pub struct Selector<'a> {
    pub ranked: &'a Ranked<'a>,
    /// The best candidate's score.
    pub best: f32,
    pub picker: Picker<'a>,
    pub originals: &'a [usize],
    pub is_fact: bool,
    pub rules: &'a Synthesis,
    /// The summary takes no further passage once it has this many bytes.
    pub room: usize,
}

impl Selector<'_> {
    pub fn is_near_best(&self, candidate: &Candidate, share: f32) -> bool {
        candidate.score >= self.best * share
    }

    /// Gives each candidate to one sub-question, or angle: the facet that it or its headings name, else the one whose
    /// cues it has most of, else one that needs no cue.
    pub fn by_angle(&self, plan: &Plan, corpus: &Corpus, pool: &[Candidate]) -> Vec<Vec<Candidate>> {
        let subs = &plan.sub_questions;
        let cues_of = |sub: &SubQuestion| match sub.cues.first() {
            Some(facet) if sub.is_facet => Cues::subject(facet, plan.lang),
            _ if sub.affirmative => Cues::statements(&sub.cues),
            _ => Cues::markers(&sub.cues),
        };
        let (cues, mut angles): (Vec<Cues>, Vec<Vec<Candidate>>) =
            (subs.iter().map(cues_of).collect(), vec![Vec::new(); subs.len()]);
        let share = if self.is_fact { self.rules.fact_finding_score } else { self.rules.finding_score };
        for candidate in pool.iter().filter(|candidate| self.is_near_best(candidate, share)) {
            let counts = cues.iter().map(|cues| cues.count(corpus, candidate)).enumerate();
            let (facets, others): (Vec<_>, Vec<_>) =
                counts.filter(|(_, count)| *count > 0).partition(|(angle, _)| subs[*angle].is_facet);
            // Every sentence names the things compared, so it must be about one of them alone.
            let is_about = |angle: usize| facets.len() == 1 && cues[angle].open(corpus, candidate);
            let facets = facets
                .iter()
                .filter(|(angle, _)| plan.question.kind != QuestionKind::Comparison || is_about(*angle));
            // A sentence that names its facet speaks for it better than one that only stands under its heading.
            let facet = facets.min_by_key(|(angle, _)| angles[*angle].len()).map(|(angle, _)| (*angle, 2));
            let cued = || {
                others
                    .into_iter()
                    .max_by_key(|(angle, count)| (subs[*angle].side, *count, std::cmp::Reverse(*angle)))
            };
            let headed = || {
                if plan.question.kind == QuestionKind::Comparison {
                    return None;
                }
                let is_over = |angle: &usize| subs[*angle].is_facet && cues[*angle].head(corpus, candidate);
                Some(((0..subs.len()).find(is_over)?, 0))
            };
            if let Some((angle, count)) = facet
                .or_else(headed)
                .or_else(cued)
                .or_else(|| Some((subs.iter().position(|sub| sub.cues.is_empty())?, 0)))
            {
                angles[angle].push(candidate.raised(self.rules.cue * count.min(2) as f32));
            }
        }
        angles
    }

    /// Completes a summary that opens with `claims`, such as a table's rows or a list. With `adds_best`, the best
    /// sentence follows if it lies elsewhere.
    pub fn after(&mut self, mut claims: Vec<Claim>, adds_best: bool, pool: &[Candidate]) -> Vec<Claim> {
        self.picker.note_claims(&claims);
        let passage = |best: &Candidate| self.ranked.corpus.sentences[best.sentence].passage;
        if let Some(best) =
            pool.first().filter(|best| adds_best && !self.picker.quoted_passages().contains(&passage(best)))
        {
            claims.extend(self.picker.take(best));
        }
        claims
    }

    /// A section from its start, as far as there is room, and the best sentence if that lies elsewhere.
    pub fn section(&mut self, passages: Range<usize>, pool: &[Candidate]) -> Vec<Claim> {
        let mut chosen = Chosen::default();
        for passage in passages {
            if chosen.bytes() < self.room * 2 / 3 {
                self.picker.add_passage(&mut chosen.claims, passage);
            }
        }
        self.after(chosen.claims, true, pool)
    }

    /// The sentence that a short answer comes from, and what bears on it in its passage and in those as good.
    pub fn backing(&mut self, sentence: &Candidate, pool: &[Candidate]) -> Vec<Claim> {
        let mut chosen = Chosen::default();
        self.add(&mut vec![*sentence], &mut chosen);
        let passage = self.ranked.corpus.sentences[sentence.sentence].passage;
        self.picker.add_what_bears(&mut chosen.claims, passage, Some(sentence.sentence), self.rules);
        let as_good = pool
            .iter()
            .find(|other| !self.picker.has_taken(other) && self.is_near_best(other, self.rules.close_score));
        self.add(&mut as_good.into_iter().copied().collect(), &mut chosen);
        // A Yes or a few words seldom settle a question that asks for neither a figure nor a name.
        if self.ranked.question.wants.is_none() && self.ranked.measure.is_none() {
            self.complete_passages(pool, &mut chosen);
        }
        chosen.claims
    }

    /// The best sentences and each side's best, then the rest of the best passages while there is room, then a
    /// sentence of a few more. `angles` are the candidates of each of the plan's sub-questions.
    pub fn summary(&mut self, plan: &Plan, pool: &[Candidate], angles: &[Vec<Candidate>]) -> Vec<Claim> {
        let sides = plan.sub_questions.iter().zip(angles).filter(|(sub, _)| sub.side).map(|(_, side)| side);
        let side_leads = plan.sub_questions.first().is_some_and(|sub| sub.side && !sub.is_facet);
        // Unless a fact is asked for, the sentences of the first sub-question answer best, so they come first.
        let favoured = angles.first().into_iter().flatten().filter(|_| !self.is_fact);
        let pool = &favoured.chain(pool).copied().collect::<Vec<_>>();
        let rules = self.rules;
        let is_spread = self.ranked.is_spread();
        let share = if is_spread { rules.summary_score } else { rules.close_score };
        let mut close: Vec<_> = pool.iter().filter(|c| self.is_near_best(c, share)).copied().collect();
        // Where the question names its sides, a sentence that takes none is background.
        let takes_a_side =
            |candidate: &Candidate| sides.clone().flatten().any(|own| own.sentence == candidate.sentence);
        if side_leads && self.ranked.question.asks_for_sides() && close.iter().any(takes_a_side) {
            close.retain(takes_a_side);
        }
        let mut chosen = Chosen::default();
        let best =
            close.iter().copied().reduce(|best, other| if other.score > best.score { other } else { best });
        if let Some(best) = best.filter(|best| !side_leads && self.needs_its_passage(best)) {
            self.add_whole(&best, &mut chosen);
        } else if !side_leads {
            self.add(&mut close, &mut chosen);
        }
        for side in sides {
            if !side.iter().any(|candidate| self.picker.has_taken(candidate)) {
                self.add(&mut side.to_vec(), &mut chosen);
            }
        }
        let room = if is_spread { rules.spread_bytes } else { rules.summary_bytes };
        while chosen.claims.len() < rules.summary_claims && chosen.bytes() < room && !close.is_empty() {
            // One source's second-best sentence is likelier to hold a fact than another's best.
            if self.is_fact {
                chosen.sources.clear();
            }
            self.add(&mut close, &mut chosen);
        }
        // Where there are sides, one's whole passage would drown the others. The findings have room for each.
        if !self.ranked.question.asks_for_sides() {
            self.complete_passages(pool, &mut chosen);
            self.add_further_passages(pool, &mut chosen);
        }
        chosen.claims
    }

    /// Steps, lists and commands mean little unless they are whole and in order.
    fn needs_its_passage(&self, best: &Candidate) -> bool {
        let corpus = self.ranked.corpus;
        let sentence = &corpus.sentences[best.sentence];
        let has_list = corpus.passages[sentence.passage].passage.kind == PassageKind::List;
        let wants_one_thing = self.ranked.question.wants.is_some();
        let mut all = corpus.passages[sentence.passage].sentences.clone();
        let has_steps = all.any(|number| matches!(corpus.part_kind(number), PartKind::Item | PartKind::Code));
        (self.ranked.question.kind == QuestionKind::HowTo && has_steps)
            || (has_list && sentence.ending == Ending::LeadIn)
            || (corpus.part_kind(best.sentence) == PartKind::Item && !wants_one_thing && !self.is_fact)
    }

    /// The candidate's passage, and those in which its list goes on.
    fn add_whole(&mut self, best: &Candidate, chosen: &mut Chosen) {
        let corpus = self.ranked.corpus;
        let first = corpus.sentences[best.sentence].passage;
        self.picker.add_what_bears(&mut chosen.claims, first, Some(best.sentence), self.rules);
        chosen.sources.push(self.originals[best.source]);
        for next in (first + 1..corpus.texts[best.source].passages.end).take(MAX_LIST_PASSAGES - 1) {
            let sentences = &corpus.passages[next].sentences;
            let goes_on = !sentences.is_empty()
                && [sentences.start - 1, sentences.start]
                    .iter()
                    .all(|number| corpus.part_kind(*number) == PartKind::Item);
            if !goes_on || corpus.passages[next].passage.headings != corpus.passages[first].passage.headings {
                break;
            }
            self.picker.add_passage(&mut chosen.claims, next);
        }
    }

    /// The rest of the best sentence's passage, and then the passages that are nearly as good as the best.
    fn complete_passages(&mut self, pool: &[Candidate], chosen: &mut Chosen) {
        let corpus = self.ranked.corpus;
        let passage_of = |candidate: &Candidate| corpus.sentences[candidate.sentence].passage;
        let quoted = pool.iter().filter(|candidate| self.picker.has_taken(candidate));
        let lead = quoted.max_by(|a, b| a.score.total_cmp(&b.score)).map(passage_of);
        let near = self.ranked.passages.iter().take_while(|scored| {
            scored.score
                >= if scored.rerank.is_some() {
                    self.rules.reranked_passage_score
                } else {
                    self.rules.passage_score
                }
        });
        let near = near.map(|scored| scored.passage).filter(|passage| {
            pool.iter().any(|candidate| {
                passage_of(candidate) == *passage && self.originals[candidate.source] == candidate.source
            })
        });
        let passages: Vec<usize> = lead.into_iter().chain(near).collect();
        for passage in passages.iter().copied() {
            if chosen.bytes() >= self.room {
                break;
            }
            // A passage that was found by its meaning may have no word of the question.
            let best =
                pool.iter().find(|candidate| passage_of(candidate) == passage).map(|best| best.sentence);
            // What a passage elsewhere has around its best paragraph is seldom on the question.
            let is_one_text = |lead: usize| {
                corpus.passages[lead].source == corpus.passages[passage].source && lead.abs_diff(passage) <= 1
            };
            match best {
                Some(best) if !lead.is_some_and(is_one_text) => {
                    self.picker.add_paragraph(&mut chosen.claims, best)
                }
                _ => self.picker.add_what_bears(&mut chosen.claims, passage, best, self.rules),
            }
        }
        // A question that one figure or name cannot answer gets the rest of what bears on it, as far as there is room.
        for passage in passages {
            if self.ranked.question.wants.is_none() && chosen.bytes() < self.room {
                self.picker.add_what_bears(&mut chosen.claims, passage, None, self.rules);
            }
        }
    }

    fn add_further_passages(&mut self, pool: &[Candidate], chosen: &mut Chosen) {
        for candidate in pool {
            let quoted = self.picker.quoted_passages();
            if quoted.len() >= self.rules.summary_passages || self.room < self.rules.screen_bytes {
                break;
            }
            let passage = self.ranked.corpus.sentences[candidate.sentence].passage;
            let is_original = self.originals[candidate.source] == candidate.source;
            if is_original
                && self.is_near_best(candidate, self.rules.summary_score)
                && !quoted.contains(&passage)
            {
                chosen.claims.extend(self.picker.take(candidate));
            }
        }
    }

    /// Claims made of up to `most` of the candidates.
    pub fn take(&mut self, candidates: &[Candidate], most: usize) -> Vec<Claim> {
        let (mut left, mut chosen) = (candidates.to_vec(), Chosen::default());
        for _ in 0..most {
            self.add(&mut left, &mut chosen);
        }
        chosen.claims
    }

    /// Adds the best candidate in `left` that can be quoted, favouring sources that are not quoted yet.
    fn add(&mut self, left: &mut Vec<Candidate>, chosen: &mut Chosen) {
        let worth = |candidate: &Candidate| {
            let heard = chosen.sources.iter().filter(|source| **source == self.originals[candidate.source]);
            candidate.score - self.rules.same_source * heard.count() as f32
        };
        left.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let added = left.iter().position(|candidate| self.picker.add_to(&mut chosen.claims, candidate));
        chosen.sources.extend(added.map(|place| self.originals[left[place].source]));
        // Those that could not stand alone may yet continue a later claim.
        left.drain(added.map_or(0..left.len(), |place| place..place + 1));
    }
}

#[derive(Default)]
struct Chosen {
    claims: Vec<Claim>,
    /// The source of each sentence in them.
    sources: Vec<usize>,
}

impl Chosen {
    fn bytes(&self) -> usize {
        self.claims.iter().map(|claim| claim.text.len()).sum()
    }
}
