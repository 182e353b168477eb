//! Holds a model's sentence against the very evidence that it cites.

use std::sync::Arc;

use rayon::prelude::*;

use super::doubts::doubt;
use super::draft::Sentence;
use super::exhibit::CitedPassage;
use crate::config::Strategy;
use crate::domain::{Claim, Verdict};
use crate::gateway::Cancelled;
use crate::text::{Inference, Scorer};
use crate::verify::{self, Marked, Support};

const LONGEST_LABEL: usize = 100;

/// The claim and whether it is a table's cell, nothing if the sentence is empty, or its fault.
pub type Checked = Result<Option<(Claim, bool)>, String>;

pub struct Checker {
    exhibits: Vec<CitedPassage>,
    /// The question and the date, whose figures are not new.
    asked: String,
    /// Those, and all of the evidence.
    shown: String,
    scorer: Option<Arc<dyn Scorer>>,
    strategy: Arc<Strategy>,
}

impl Checker {
    pub fn new(
        exhibits: Vec<CitedPassage>,
        asked: String,
        scorer: Option<Arc<dyn Scorer>>,
        strategy: Arc<Strategy>,
    ) -> Self {
        let all: Vec<&CitedPassage> = exhibits.iter().collect();
        Self {
            shown: format!("{}{}{asked}", text_of(&all), dates_of(&all)),
            exhibits,
            asked,
            scorer,
            strategy,
        }
    }

    pub fn sentences(&self, sentences: &[Sentence], cancelled: Cancelled<'_>) -> Vec<Checked> {
        sentences
            .par_iter()
            .map(|sentence| if cancelled() { Ok(None) } else { self.sentence(sentence) })
            .collect()
    }

    pub fn sentence(&self, sentence: &Sentence) -> Checked {
        let Marked { text, marks } = verify::plain_sentence(&sentence.text, &["E"]);
        if !text.contains(char::is_alphanumeric) {
            return Ok(None);
        } else if verify::has_own_link(&text, &self.shown) {
            return Err("it has a link or a citation mark of its own".to_owned());
        }
        let cited = self.cited(&sentence.evidence, &marks)?;
        let statement = verify::with_double_quotes(
            &sentence
                .cell
                .iter()
                .fold(text.clone(), |text, (row, _)| format!("{}: {text}", verify::without_labels(row))),
        );
        let (support, verdict) = match (sentence.opinion, cited.is_empty()) {
            (true, true) => (self.by_rules(&statement, &self.shown), Some(Verdict::Opinion)),
            (true, false) => {
                (self.by_rules(&statement, &(text_of(&cited) + &self.asked)), Some(Verdict::Opinion))
            }
            (false, true) => (self.by_rules(&statement, &self.asked), Some(Verdict::Unchecked)),
            (false, false) => (self.verify(&statement, &cited), None),
        };
        if support.is_false {
            return Err(support.reason.unwrap_or_default());
        }
        let quotes = cited.iter().flat_map(|exhibit| exhibit.claim.quotes.clone()).collect();
        let claim = match (verdict, cited.iter().find(|exhibit| exhibit.claim.text == text)) {
            (Some(verdict), _) => Claim::new(text, verdict, quotes),
            (None, Some(same)) if sentence.cell.is_none() => same.claim.clone(),
            _ if let Some(doubt) = doubt(
                &verify::with_double_quotes(&text),
                sentence.cell.as_ref().map(|(_, column)| column.as_str()),
                &cited.iter().map(|exhibit| passage(exhibit)).collect::<Vec<_>>(),
            ) =>
            {
                Claim { note: Some(doubt.to_owned()), ..Claim::new(text, Verdict::Unconfirmed, quotes) }
            }
            _ if support.verdict.holds() => Claim::new(
                text,
                Verdict::Supported,
                bearing(&cited, &support).flat_map(|exhibit| exhibit.claim.quotes.clone()).collect(),
            ),
            _ => Claim { note: support.reason, ..Claim::new(text, Verdict::Unconfirmed, quotes) },
        };
        Ok(Some((claim, sentence.cell.is_some())))
    }

    /// A label that carries no mark, and so may have a figure only if the question has or the evidence says just that.
    pub fn heading(&self, heading: &str) -> Option<String> {
        let is_sound = |heading: &String| {
            let bare = verify::without_labels(heading);
            !self.by_rules(&bare, &self.asked).is_false || self.by_rules(&bare, &self.shown).verdict.holds()
        };
        self.label(heading).filter(is_sound)
    }

    /// The name of a row or column, unless it has a link, figure or quotation that the model was not shown.
    pub fn label(&self, label: &str) -> Option<String> {
        let label = verify::plain_sentence(label.trim_start_matches(['#', ' ']), &["E"]).text;
        let is_short = (1..=LONGEST_LABEL).contains(&label.chars().count());
        (is_short
            && !verify::has_own_link(&label, &self.shown)
            && !self
                .by_rules(&verify::with_double_quotes(&verify::without_labels(&label)), &self.shown)
                .invents())
        .then_some(label)
    }

    fn cited(&self, ids: &[String], marks: &[u64]) -> Result<Vec<&CitedPassage>, String> {
        let ids = ids
            .iter()
            .flat_map(|id| id.split(','))
            .map(|id| id.trim_matches(['[', ']', ' ']))
            .filter(|id| !id.is_empty());
        let mut places = Vec::new();
        for id in ids.map(str::to_owned).chain(marks.iter().map(u64::to_string)) {
            let number = id
                .trim_start_matches(['E', 'e'])
                .parse::<usize>()
                .ok()
                .filter(|number| (1..=self.exhibits.len()).contains(number));
            let place = number.ok_or("it cites evidence that does not exist")? - 1;
            places.extend((!places.contains(&place)).then_some(place));
        }
        Ok(places.into_iter().map(|place| &self.exhibits[place]).collect())
    }

    fn by_rules(&self, statement: &str, source: &str) -> Support {
        verify::verify(statement, source, None, &self.strategy.judging)
    }

    fn verify(&self, statement: &str, cited: &[&CitedPassage]) -> Support {
        let model = self.scorer.as_deref().map(|scorer| scorer as &dyn Inference);
        let against = |source: String| verify::verify(statement, &source, model, &self.strategy.judging);
        match against(text_of(cited)) {
            // "A 2019 study" may take its year from the source's date, and "as of 2026" from today's.
            support if support.invents() => against(
                text_of(cited) + &dates_of(cited) + self.asked.lines().next_back().unwrap_or_default(),
            ),
            support => support,
        }
    }
}

fn passage(exhibit: &CitedPassage) -> String {
    format!("{}\n\n{}.\n\n", exhibit.words(), exhibit.speaker)
}

fn text_of(exhibits: &[&CitedPassage]) -> String {
    exhibits.iter().map(|exhibit| passage(exhibit)).collect()
}

fn dates_of(exhibits: &[&CitedPassage]) -> String {
    exhibits.iter().filter_map(|exhibit| Some(format!("Published {}.\n\n", exhibit.date.as_ref()?))).collect()
}

/// Those that the verifier found words of the sentence in. One that was cited for show is left out.
fn bearing<'a>(cited: &'a [&CitedPassage], support: &'a Support) -> impl Iterator<Item = &'a CitedPassage> {
    let mut end = 0;
    cited.iter().copied().filter(move |exhibit| {
        let start = end;
        end += passage(exhibit).len();
        cited.len() == 1 || support.passages.iter().any(|passage| (start..end).contains(&passage.start))
    })
}
