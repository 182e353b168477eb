//! The sentences that bear on a claim, and how they are put to a model.

use std::collections::{BTreeSet, HashSet};

use super::Place;
use super::source::{Cited, Sentence};
use crate::config::Judging;
use crate::domain::{CELL_SEPARATOR, Lang, PartKind, folded};
use crate::text::quantity::Quantity;
use crate::verify::statement::{Lists, Statement, Word, tokens};

/// A sentence of this many bytes must match twice as well as a very short one.
const LENGTH_PENALTY: f32 = 1_000.;
/// What a word is worth when only the sentence's heading or the sentence before it has it.
const IN_CONTEXT: f32 = 0.4;
/// In two languages, words that share so many letters in a row are taken to be related.
const SHARED_LETTERS: usize = 4;
/// A longer heading with a negation in it says something of its own.
const DENIAL_WORDS: usize = 4;

/// One sentence of one of the sources.
#[derive(Clone, Copy)]
pub struct Evidence<'s> {
    pub source: &'s Cited<'s>,
    pub source_number: usize,
    pub number: usize,
}

impl<'s> Evidence<'s> {
    pub fn all(sources: &[&'s Cited<'s>]) -> Vec<Self> {
        let mut all = Vec::new();
        for (source_number, source) in sources.iter().enumerate() {
            all.extend((0..source.sentences.len()).map(|number| Self { source, source_number, number }));
        }
        all
    }

    pub fn sentence(&self) -> &'s Sentence<'s> {
        &self.source.sentences[self.number]
    }

    pub fn statement(&self) -> &'s Statement<'s> {
        &self.sentence().statement
    }

    pub fn place(&self) -> Place {
        Place { source: self.source_number, range: self.sentence().range.clone() }
    }

    fn other(&self, number: Option<usize>) -> Option<&'s Statement<'s>> {
        number.map(|number| &self.source.sentences[number].statement)
    }

    pub fn heading(&self) -> Option<&'s Statement<'s>> {
        self.other(self.sentence().heading)
    }

    pub fn table_head(&self) -> Option<&'s Statement<'s>> {
        self.other(self.sentence().table_head)
    }

    pub fn antecedent(&self) -> Option<&'s Statement<'s>> {
        self.other(self.sentence().antecedent)
    }

    fn lead_in(&self) -> Option<&'s Statement<'s>> {
        self.other(self.sentence().lead_in)
    }

    /// The heading or lead-in that takes the sentence back, such as "Myth" or "Never do any of these:".
    pub fn disowned_by(&self) -> Option<&'s str> {
        let lang = self.source.lang;
        let is_a_denial = |heading: &&Statement| {
            let all = tokens(heading.text);
            all.len() <= DENIAL_WORDS
                && all.iter().any(|token| Lists::of(lang).is_negation(&token.text, lang))
                && heading.words.len() <= 1
        };
        let denies = |lead_in: &&Statement| {
            lead_in.words.last().is_none_or(|word| word.denied)
                && tokens(lead_in.text).iter().any(|token| Lists::of(lang).is_negation(&token.text, lang))
        };
        let by = self.lead_in().filter(denies).or(self.heading().filter(is_a_denial));
        by.map(|by| by.text.trim_start_matches(['#', ' ']))
    }

    /// What the sentence is read under: its heading, its table's head, its lead-in and what its pronoun refers to.
    pub fn context(&self) -> impl Iterator<Item = &'s Statement<'s>> {
        [self.heading(), self.table_head(), self.lead_in(), self.antecedent()].into_iter().flatten()
    }

    pub fn has_in_context(&self, word: &Word) -> bool {
        self.statement().has(word) || self.context().any(|around| around.has(word))
    }

    /// A model cannot read a table, so a row's cells are each named by their head.
    fn in_words(&self) -> String {
        let text = self.statement().text;
        let Some(head) = self.table_head() else { return text.to_owned() };
        let mut cells = head.text.split(CELL_SEPARATOR).zip(text.split(CELL_SEPARATOR));
        let Some((kind, label)) = cells.next() else { return text.to_owned() };
        let values: Vec<String> = cells.map(|(head, cell)| format!("{head}: {cell}")).collect();
        format!("{label} {kind} has {}.", values.join("; "))
    }
}

/// A sentence, and how firmly it holds each of the claim's words and figures.
struct Candidate<'s> {
    evidence: Evidence<'s>,
    holds: Vec<f32>,
}

/// The few sentences that together hold most of the claim's rare words and its figures, best first.
pub fn choose<'s>(all: &[Evidence<'s>], claim: &Statement, rules: &Judging) -> Vec<Evidence<'s>> {
    let figures: Vec<Quantity> = claim
        .quantities
        .iter()
        .flat_map(|figure| figure.parts().map_or_else(|| vec![figure.clone()], Vec::from))
        .collect();
    let mut candidates = Vec::new();
    let mut holders = vec![0_f32; claim.words.len() + figures.len()];
    for evidence in all.iter().filter(|evidence| evidence.sentence().kind != PartKind::TableHead) {
        let holds = holds(evidence, claim, &figures);
        if holds.contains(&1.0) {
            for (count, held) in holders.iter_mut().zip(&holds) {
                *count += held.floor();
            }
            candidates.push(Candidate { evidence: *evidence, holds });
        }
    }
    let mut weights: Vec<f32> =
        holders.iter().map(|holders| (all.len() as f32 / holders.max(1.)).ln_1p()).collect();
    let mut chosen = Vec::new();
    let mut room = rules.premise_bytes;
    while chosen.len() < rules.passages {
        candidates.retain(|candidate| candidate.evidence.sentence().range.len() <= room);
        let gain = |candidate: &Candidate| {
            let worth: f32 = candidate.holds.iter().zip(&weights).map(|(held, weight)| held * weight).sum();
            worth / (1. + candidate.evidence.sentence().range.len() as f32 / LENGTH_PENALTY)
        };
        let Some((best, _)) =
            candidates.iter().map(gain).enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            break;
        };
        let Candidate { evidence, holds } = candidates.remove(best);
        for (weight, _) in weights.iter_mut().zip(holds).filter(|(_, held)| *held == 1.0) {
            *weight *= rules.repeated_word;
        }
        room -= evidence.sentence().range.len();
        chosen.push(evidence);
    }
    chosen
}

fn holds(evidence: &Evidence, claim: &Statement, figures: &[Quantity]) -> Vec<f32> {
    let own = evidence.statement();
    let letters = (own.lang != claim.lang).then(|| runs_of_letters(own.text));
    let mut holds = Vec::new();
    for word in &claim.words {
        let is_related = letters
            .as_ref()
            .is_some_and(|letters| !letters.is_disjoint(&runs_of_letters(&claim.text[word.range.clone()])));
        holds.push(if own.has(word) || is_related {
            1.0
        } else if evidence.has_in_context(word) {
            IN_CONTEXT
        } else {
            0.0
        });
    }
    for figure in figures {
        holds.push(f32::from(own.quantities.iter().any(|stated| stated.backs(figure))));
    }
    holds
}

fn runs_of_letters(text: &str) -> HashSet<String> {
    let mut runs = HashSet::new();
    for word in folded(text).split(' ') {
        let letters: Vec<char> = word.chars().collect();
        runs.extend(letters.windows(SHARED_LETTERS).map(String::from_iter));
    }
    runs
}

/// The chosen sentences in their sources' order, with their headings and what their pronouns point at. Sources that
/// are short enough are given whole, since a paraphrase may share no word with the sentence that backs it.
pub fn premise(all: &[Evidence], chosen: &[Evidence], rules: &Judging) -> String {
    let bytes = |evidence: &Evidence| evidence.sentence().range.len();
    let is_short = is_short(all, rules);
    let mut wanted = BTreeSet::new();
    let mut room = rules.premise_bytes.saturating_sub(chosen.iter().map(bytes).sum());
    for evidence in chosen {
        wanted.insert((evidence.source_number, evidence.number));
        let antecedent = evidence
            .sentence()
            .lead_in
            .zip(evidence.lead_in())
            .or(evidence.sentence().antecedent.zip(evidence.antecedent()));
        if let Some((number, before)) = antecedent.filter(|(_, before)| before.text.len() <= room) {
            room -= before.text.len();
            wanted.insert((evidence.source_number, number));
        }
    }
    let is_wanted =
        |evidence: &&Evidence| is_short || wanted.contains(&(evidence.source_number, evidence.number));
    let mut premise = String::new();
    let mut last_label = String::new();
    for evidence in all.iter().filter(is_wanted) {
        let kind = evidence.sentence().kind;
        let heading = if kind == PartKind::Heading { Some(evidence.statement()) } else { evidence.heading() };
        let label = heading.map_or("", |heading| heading.text).trim_start_matches(['#', ' ']);
        if label != last_label && !label.is_empty() {
            premise += &format!("{label}: ");
        }
        label.clone_into(&mut last_label);
        if !matches!(kind, PartKind::Heading | PartKind::TableHead) {
            premise += &format!("{} ", evidence.in_words());
        }
    }
    premise.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn is_short(all: &[Evidence], rules: &Judging) -> bool {
    all.iter().map(|evidence| evidence.sentence().range.len()).sum::<usize>() <= rules.whole_source_bytes
}

/// The titles and dates of the chosen sentences' sources, where they have something of the claim that those lack.
pub fn titles(chosen: &[Evidence], claim: &Statement) -> String {
    let mut titles: Vec<&str> = Vec::new();
    for about in chosen.iter().map(|evidence| &evidence.source.about) {
        let only_there = |word: &Word| about.has(word) && !chosen.iter().any(|own| own.has_in_context(word));
        let dates_it = |figure: &Quantity| about.quantities.iter().any(|stated| stated.backs(figure));
        if (claim.words.iter().any(only_there) || claim.quantities.iter().any(dates_it))
            && !titles.contains(&about.text)
        {
            titles.push(about.text);
        }
    }
    titles.iter().map(|title| format!("{title}. ")).collect()
}

/// Whether the inference model can read it. It was trained on English, and carries over to these.
pub fn model_reads(lang: Lang) -> bool {
    ["en", "es", "de", "fr", "pt", "it"].contains(&lang.code())
}
