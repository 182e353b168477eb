//! Holds a model's sentence against the very evidence that it cites.

use std::sync::Arc;

use rayon::prelude::*;

use super::draft::Sentence;
use super::exhibit::CitedPassage;
use crate::config::Strategy;
use crate::domain::{Claim, Quote, Verdict};
use crate::gateway::Cancelled;
use crate::text::{Inference, Scorer};
use crate::verify::{self, Cited, Marked, Support};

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
        let statement = verify::with_double_quotes(&match &sentence.cell {
            Some((row, column)) => {
                format!("{}, {}: {text}", verify::without_labels(row), verify::without_labels(column))
            }
            None => text.clone(),
        });
        let quotes = || cited.iter().flat_map(|exhibit| exhibit.claim.quotes.clone()).collect();
        let is_copy = |exhibit: &&&CitedPassage| exhibit.claim.text == text && sentence.cell.is_none();
        let claim = if sentence.opinion || cited.is_empty() {
            self.unbacked(text, &statement, sentence.opinion, &cited)?
        } else if let Some(same) = cited.iter().find(is_copy) {
            same.claim.clone()
        } else {
            let support = self.verify(&statement, &cited);
            if support.is_false {
                return Err(support.reason);
            }
            let claim = match support.verdict.holds() {
                true => Claim::new(text, Verdict::Supported, bearing(&cited, &support)),
                false => {
                    Claim { note: support.objection(), ..Claim::new(text, Verdict::Unconfirmed, quotes()) }
                }
            };
            Claim { judge: Some(support.judge), ..claim }
        };
        Ok(Some((claim, sentence.cell.is_some())))
    }

    /// An opinion needs no backing. But it may bring no figure of its own, and its evidence must not say otherwise.
    fn unbacked(
        &self,
        text: String,
        statement: &str,
        is_opinion: bool,
        cited: &[&CitedPassage],
    ) -> Result<Claim, String> {
        let quotes = cited.iter().flat_map(|exhibit| exhibit.claim.quotes.clone()).collect();
        let known = match (is_opinion, cited.is_empty()) {
            (true, true) => self.shown.clone(),
            (true, false) => text_of(cited) + &self.asked,
            (false, _) => self.asked.clone(),
        };
        let by_rules = self.by_rules(statement, &known);
        let support = if cited.is_empty() || by_rules.is_false {
            by_rules.clone()
        } else {
            self.verify(statement, cited)
        };
        if support.verdict == Verdict::Contradicted && !cited.is_empty() {
            let claim = Claim::new(text, Verdict::Contradicted, quotes);
            return Ok(Claim { note: support.objection(), judge: Some(support.judge), ..claim });
        } else if by_rules.is_false {
            return Err(by_rules.reason);
        }
        Ok(Claim::new(text, if is_opinion { Verdict::Opinion } else { Verdict::Unchecked }, quotes))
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
        let against = |dates: bool| {
            let texts: Vec<[String; 2]> =
                cited.iter().map(|exhibit| [exhibit.as_source(), self.about(exhibit, dates)]).collect();
            let sources: Vec<Cited> =
                texts.iter().map(|[words, about]| Cited::new(words).about(about)).collect();
            verify::verify_against(
                statement,
                &sources.iter().collect::<Vec<_>>(),
                model,
                &self.strategy.judging,
            )
        };
        match against(false) {
            // "A 2019 study" may take its year from the source's date, and "as of 2026" from today's.
            support if support.invents() => against(true),
            support => support,
        }
    }

    fn about(&self, exhibit: &CitedPassage, with_dates: bool) -> String {
        if with_dates {
            let today = self.asked.lines().next_back().unwrap_or_default();
            format!("{}. {}Read {today}", exhibit.speaker, dates_of(&[exhibit]))
        } else {
            exhibit.speaker.clone()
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
fn bearing(cited: &[&CitedPassage], support: &Support) -> Vec<Quote> {
    let bears =
        |number: usize| cited.len() == 1 || support.passages.iter().any(|place| place.source == number);
    let exhibits = cited.iter().enumerate().filter(|(number, _)| bears(*number));
    exhibits.flat_map(|(_, exhibit)| exhibit.claim.quotes.clone()).collect()
}
