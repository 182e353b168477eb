//! Sets sources that disagree side by side, and says who is on each side.

use std::collections::BTreeSet;

use serde_json::json;

use crate::answer::{Cues, Picker};
use crate::config::{Answering, Judging};
use crate::domain::{Claim, Conflict, ConflictKind, Phrases, fill};
use crate::retrieve::{Candidate, Corpus, Question, Ranked};
use crate::text::Scorer;
use crate::verify::{Label, compare};

/// A lone source against more than this many has more likely been misread than taken a side.
const MOST_AGAINST_ONE: usize = 7;
/// A source that the reranker has not read takes a side only with this share of the best support.
const UNJUDGED_SUPPORT: f32 = 0.7;

/// The sources that give one answer, the best first.
pub struct Side {
    pub name: String,
    pub voices: Vec<Candidate>,
}

/// A disagreement, and the sentence that tells of it in the summary.
pub struct Dispute {
    pub conflict: Conflict,
    pub notice: Claim,
}

/// All that is needed to count the sources that give an answer, and to quote them.
pub struct AnswerContext<'a> {
    pub question: &'a Question,
    pub corpus: &'a Corpus,
    pub ranked: &'a Ranked<'a>,
    pub originals: &'a [usize],
    /// For each source, the first one from the same site or manual. Such a group is a voice, and counts once.
    pub voices: &'a [usize],
    pub phrases: &'static Phrases,
    pub rules: &'a Answering,
    pub judging: &'a Judging,
    pub this_year: i32,
}

impl AnswerContext<'_> {
    /// Copies of one text count once, and so do the pages of one site or manual.
    pub fn count(&self, side: &[Candidate]) -> usize {
        side.iter().map(|candidate| self.voices[candidate.source]).collect::<BTreeSet<_>>().len()
    }

    pub fn best_of_each_voice(&self, pool: &[Candidate], most: usize) -> Vec<Candidate> {
        self.ranked.best_of_each_voice(pool.iter().copied(), self.voices, self.originals, most)
    }

    /// The number of independent sources on a side, as a claim such as "2 sources".
    pub fn counted(&self, side: &[Candidate]) -> Claim {
        let (phrases, count) = (&self.phrases.answers, self.count(side));
        let text =
            fill(if count == 1 { &phrases.side_of_one } else { &phrases.side_of_many }, &[("n", &count)]);
        Claim::computed(text, "count of sources, copies counted once", json!({"sources": count}))
    }

    /// The latest year in which any of them was published.
    pub fn newest(&self, side: &[Candidate]) -> Option<i32> {
        let year = |candidate: &Candidate| {
            let published = self.corpus.sources()[candidate.source].document().published.as_deref()?;
            crate::domain::PartialDate::find(published).map(|date| date.year())
        };
        side.iter().filter_map(year).max()
    }

    /// Whether two sentences give different figures for the same subject, measure and period.
    pub fn clash(&self, a: &Candidate, b: &Candidate) -> bool {
        let [a, b] = [a, b].map(|candidate| self.corpus.sentence(candidate));
        compare(a, b, Some(&self.question.text), None, self.judging).label == Label::Conflict
    }

    /// The sources that say yes and those that say no, if there are enough of both.
    pub fn by_stance(&self, voices: &[Candidate], model: &dyn Scorer) -> Option<Dispute> {
        // The model finds a stance in any sentence, so only those that are on the question are asked.
        let logit = |voice: &Candidate| voice.relevance.or(voice.passage_relevance);
        let best = voices.iter().filter_map(logit).fold(f32::MIN, f32::max);
        let mut voices = voices.to_vec();
        let most_support = voices.iter().map(|voice| voice.support).fold(0.0, f32::max);
        voices.retain(|voice| match logit(voice) {
            Some(logit) => logit >= best - self.rules.stance_logit,
            None => voice.support >= UNJUDGED_SUPPORT * most_support,
        });
        voices.retain(|voice| !self.ranked.is_of_another_file(voice));
        if self.count(&voices) < 2 {
            return None;
        }
        let mut stances = self.ranked.stances(&voices, model);
        stances.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let side = |sign: f32, name: &String| {
            let leaning: Vec<_> =
                stances.iter().filter(|(_, lean)| lean * sign >= self.rules.stance).collect();

            let is_outnumbered = stances.len() > MOST_AGAINST_ONE + 1;
            let is_firm = leaning.len() > 1
                || (!is_outnumbered && leaning.iter().any(|(_, lean)| lean.abs() >= self.rules.lone_stance));
            let voices = leaning.into_iter().map(|(candidate, _)| *candidate).collect();
            is_firm.then(|| Side { name: name.clone(), voices })
        };
        self.dispute(
            ConflictKind::Views,
            vec![side(1.0, &self.phrases.answers.yes)?, side(-1.0, &self.phrases.answers.no)?],
        )
    }

    /// For "X or Y?": the sources that affirm one of the two, and not the other.
    pub fn by_option(&self, voices: &[Candidate], options: [String; 2]) -> Option<Dispute> {
        let cues = options.each_ref().map(|option| Cues::statements(std::slice::from_ref(option)));
        let affirms = |option: usize, voice: &Candidate| cues[option].count(self.corpus, voice) > 0;
        let side = |(option, name): (usize, String)| {
            let affirms_only_it = |voice: &&Candidate| affirms(option, voice) && !affirms(1 - option, voice);
            Side { name, voices: voices.iter().filter(affirms_only_it).copied().collect() }
        };
        self.dispute(ConflictKind::Views, options.into_iter().enumerate().map(side).collect())
    }

    /// `None` unless two of the `sides` can be quoted, from different sources.
    pub fn dispute(&self, kind: ConflictKind, sides: Vec<Side>) -> Option<Dispute> {
        let phrases = &self.phrases.answers;
        let weighs_effects = sides.first().is_some_and(|side| side.name == phrases.benefits);
        let mut claims = Vec::new();
        let mut told = Vec::new();
        let mut speakers = BTreeSet::new();
        for Side { name, voices } in sides {
            let quoted = |candidate: &Candidate| Picker::without_echoes(self.ranked, 1.0).take(candidate);
            let mut said = voices
                .iter()
                .filter(|candidate| !speakers.contains(&candidate.source))
                .filter_map(|candidate| Some((*candidate, quoted(candidate)?)));
            let Some((speaker, mut claim)) = said.next() else { continue };
            let mut heard = vec![speaker];
            for (voice, other) in said {
                heard.push(voice);
                claim.quotes.extend(other.quotes);
            }
            speakers.insert(speaker.source);
            let dated = self.newest(&heard).map(|year| format!(", {year}")).unwrap_or_default();
            claims.push(Claim {
                note: Some(format!("{name} ({}{dated})", self.counted(&heard).text)),
                ..claim
            });
            let template = match (weighs_effects, self.count(&heard)) {
                (true, 1) => &phrases.one_reports,
                (true, _) => &phrases.many_report,
                (false, 1) => &phrases.one_says,
                (false, _) => &phrases.many_say,
            };
            let is_our_word = weighs_effects || name == phrases.yes || name == phrases.no;
            let answer = if is_our_word { name.to_lowercase() } else { name };
            told.push(fill(template, &[("n", &self.count(&heard)), ("answer", &answer)]));
        }
        let (last, others) = told.split_last().filter(|(_, others)| !others.is_empty())?;
        let template = match kind {
            ConflictKind::Outdated => &phrases.outdated,
            _ if weighs_effects => &phrases.both_ways,
            _ => &phrases.contested,
        };
        let text = fill(template, &[("sides", &format!("{}{}{last}", others.join(", "), phrases.and))]);
        let notice = Claim {
            quotes: claims.iter().map(|side| side.quotes[0].clone()).collect(),
            ..Claim::computed(text, "the independent sources on each side", json!({"sides": told}))
        };
        Some(Dispute { conflict: Conflict { kind, sides: claims }, notice })
    }
}
