//! Sets sources that disagree side by side, and says who is on each side.

use std::collections::BTreeSet;

use serde_json::json;

use crate::answer::{Cues, Picker};
use crate::config::{Answering, Judging};
use crate::domain::{Claim, Conflict, ConflictKind, Origin, Phrases, fill, shorten};
use crate::retrieve::{Candidate, Corpus, Question, Ranked};
use crate::text::Scorer;
use crate::verify::{Label, compare};

/// Enough to show who is speaking.
const MOST_NAMED: usize = 3;

/// A disagreement, and the sentence that tells of it in the summary.
pub struct Dispute {
    pub conflict: Conflict,
    pub notice: Claim,
}

/// The sources, as witnesses to be counted and quoted.
pub struct AnswerContext<'a> {
    pub question: &'a Question,
    pub corpus: &'a Corpus,
    pub ranked: &'a Ranked<'a>,
    pub originals: &'a [usize],
    pub phrases: &'static Phrases,
    pub rules: &'a Answering,
    pub judging: &'a Judging,
    pub this_year: i32,
}

impl AnswerContext<'_> {
    /// Copies of one text count once.
    pub fn count(&self, side: &[Candidate]) -> usize {
        side.iter().map(|candidate| self.originals[candidate.source]).collect::<BTreeSet<_>>().len()
    }

    /// "2 sources".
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
        let mut stances = self.ranked.stances(voices, model);
        stances.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let side = |sign: f32, name: &String| {
            let leaning: Vec<_> =
                stances.iter().filter(|(_, lean)| lean * sign >= self.rules.stance).collect();

            let is_firm =
                leaning.len() > 1 || leaning.iter().any(|(_, lean)| lean.abs() >= self.rules.lone_stance);
            is_firm.then(|| (name.clone(), leaning.into_iter().map(|(candidate, _)| *candidate).collect()))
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
            (
                name,
                voices
                    .iter()
                    .filter(|voice| affirms(option, voice) && !affirms(1 - option, voice))
                    .copied()
                    .collect(),
            )
        };
        self.dispute(ConflictKind::Views, options.into_iter().enumerate().map(side).collect())
    }

    /// `None` unless two of the named `sides` can be quoted, from different sources.
    pub fn dispute(&self, kind: ConflictKind, sides: Vec<(String, Vec<Candidate>)>) -> Option<Dispute> {
        let phrases = &self.phrases.answers;
        let (mut claims, mut told, mut speakers) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (name, side) in sides {
            let quoted = |candidate: &Candidate| Picker::without_echoes(self.ranked, 1.0).take(candidate);
            let mut said = side
                .iter()
                .filter(|candidate| !speakers.contains(&candidate.source))
                .filter_map(|c| Some((c.source, quoted(c)?)));
            let Some((speaker, mut claim)) = said.next() else { continue };
            claim.quotes.extend(said.flat_map(|(_, other)| other.quotes));
            speakers.insert(speaker);
            let count = self.counted(&side).text;
            let dated = self.newest(&side).map(|year| format!(", {year}")).unwrap_or_default();
            claims.push(Claim { note: Some(format!("{name} ({count}{dated})")), ..claim });
            told.push(format!("{name} ({})", self.names(&side)));
        }
        let template = if kind == ConflictKind::Outdated { &phrases.outdated } else { &phrases.contested };
        let notice = Claim::computed(
            fill(template, &[("sides", &told.join("; "))]),
            "the sides of the disagreement",
            json!({"sides": told}),
        );
        (claims.len() > 1).then_some(Dispute { conflict: Conflict { kind, sides: claims }, notice })
    }

    /// A count is not a truth, so the reader is told who is speaking.
    fn names(&self, side: &[Candidate]) -> String {
        let name = |candidate: &Candidate| {
            let source = &self.corpus.sources()[candidate.source];
            source
                .site()
                .filter(|_| *source.origin() == Origin::Page)
                .unwrap_or_else(|| format!("“{}”", shorten(source.title(), 50)))
        };
        let mut names: Vec<String> = side.iter().map(name).collect();
        names.dedup();
        // A title is several times as long as a site's name.
        let most = if names.iter().any(|name| name.starts_with('“')) { 1 } else { MOST_NAMED };
        let more = if names.len() > most { ", …" } else { "" };
        names.truncate(most);
        names.join(", ") + more
    }
}
