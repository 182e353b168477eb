//! Holds a model's statement against the very evidence that it cites.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::arithmetic;
use super::excerpt::{Excerpt, all_numbered};
use super::marks::Statement;
use crate::config::Strategy;
use crate::domain::{Claim, Document, Lang, Quote, Verdict};
use crate::gateway::Cancelled;
use crate::playbooks::WORDING;
use crate::text::{Inference, Scorer};
use crate::verify::{self, Cited, Support};

const LONGEST_LABEL: usize = 100;

#[derive(Debug, Clone)]
pub enum Checked {
    /// There is nothing to show, and nothing is lost.
    Empty,
    /// It must not be shown, for this reason.
    Fault(String),
    /// Its claim, and then the working of any sum in it.
    Kept(Vec<Claim>),
}

impl Checked {
    /// Why the model should try again, if it should.
    pub fn objection(&self) -> Option<String> {
        match self {
            Self::Empty => None,
            Self::Fault(reason) => Some(reason.clone()),
            Self::Kept(claims) if claims[0].verdict == Verdict::Unchecked => {
                Some("it has no mark".to_owned())
            }
            Self::Kept(claims) if claims[0].verdict == Verdict::Unconfirmed => claims[0].note.clone(),
            Self::Kept(_) => None,
        }
    }
}

/// For each excerpt that a statement cites, the places of the cited lines, in order.
type Citation = BTreeMap<usize, Vec<usize>>;

pub struct Checker {
    pub excerpts: Vec<Excerpt>,
    /// The request and the date, whose figures are not new.
    asked: String,
    /// All that the model was shown: the evidence, the request and the date.
    shown: String,
    scorer: Option<Arc<dyn Scorer>>,
    strategy: Arc<Strategy>,
    lang: Lang,
}

/// What the verifier made of a statement, and the words that it went by.
struct Finding {
    support: Support,
    quotes: Vec<Quote>,
}

impl Checker {
    pub fn new(
        excerpts: Vec<Excerpt>,
        asked: String,
        scorer: Option<Arc<dyn Scorer>>,
        strategy: Arc<Strategy>,
        lang: Lang,
    ) -> Self {
        let shown = excerpts.iter().map(passage).collect::<String>() + &asked;
        Self { excerpts, asked, shown, scorer, strategy, lang }
    }

    pub fn all(&self, statements: &[Statement], cancelled: Cancelled<'_>) -> Vec<Checked> {
        let check = |statement| if cancelled() { Checked::Empty } else { self.one(statement) };
        statements.par_iter().map(check).collect()
    }

    pub fn one(&self, statement: &Statement) -> Checked {
        if !statement.text.contains(char::is_alphanumeric) {
            return Checked::Empty;
        }
        let kept = if statement.is_code { self.code(&statement.text) } else { self.sentence(statement) };
        match kept {
            // "Do as follows:" says nothing that could be checked, and its list stands without it.
            Ok(claims) if claims[0].verdict == Verdict::Unchecked && is_only_a_lead_in(statement) => {
                Checked::Empty
            }
            Ok(claims) => Checked::Kept(claims),
            Err(reason) => Checked::Fault(reason),
        }
    }

    fn code(&self, code: &str) -> Result<Vec<Claim>, String> {
        if let Some(quote) = self.excerpts.iter().find_map(|excerpt| excerpt.quote_code(code)) {
            return Ok(vec![Claim::quoted(quote)]);
        }
        let is_address = |word: &&str| word.contains("://") || word.starts_with("www.");
        if code.split_whitespace().filter(is_address).any(|word| verify::has_own_link(word, &self.shown)) {
            return Err("it has a link of its own".to_owned());
        }
        let label = Some(WORDING.say(self.lang, "example", &[]));
        Ok(vec![Claim {
            is_example: true,
            context: label,
            ..Claim::new(code.to_owned(), Verdict::Opinion, Vec::new())
        }])
    }

    fn sentence(&self, statement: &Statement) -> Result<Vec<Claim>, String> {
        let text = statement.text.clone();
        if verify::has_own_link(&text, &self.shown) {
            return Err("it has a link or a citation mark of its own".to_owned());
        }
        let cited = self.citation(&statement.evidence).ok_or("it cites evidence that does not exist")?;
        if arithmetic::has_sum(&text) {
            return self.with_sums(&text, &cited);
        }
        let claimed = verify::with_double_quotes(&match &statement.cell {
            Some(labels) => format!("{labels}: {text}"),
            None => text.clone(),
        });
        if statement.is_opinion {
            return Ok(vec![self.unbacked(text, &claimed, Verdict::Opinion, &cited)?]);
        }
        if let Some(labels) = &statement.cell
            && cited.iter().any(|(excerpt, places)| {
                places.iter().any(|place| self.excerpts[*excerpt].has_cell(*place, labels, &text))
            })
        {
            let copied = Claim::new(text, Verdict::Supported, self.quotes(&cited));
            return Ok(vec![Claim { judge: Some(crate::domain::Judge::Rules), ..copied }]);
        }
        let nearby = self.citation(&statement.nearby).unwrap_or_default();
        let against = if cited.is_empty() { &nearby } else { &cited };
        let finding = (!against.is_empty()).then(|| self.verify(&claimed, against));
        let claim = match finding {
            Some(Finding { support, quotes }) if support.verdict.holds() && !quotes.is_empty() => {
                let mut claim =
                    Claim { judge: Some(support.judge), ..Claim::new(text, Verdict::Supported, quotes) };
                if claim.quotes.len() == 1 && claim.repeats_its_quote() && statement.cell.is_none() {
                    (claim.verdict, claim.judge) = (Verdict::Quoted, None);
                }
                claim
            }
            Some(Finding { support, .. }) if support.is_false => return Err(support.reason),
            Some(Finding { support, .. }) if !cited.is_empty() => Claim {
                note: Some(support.reason),
                judge: Some(support.judge),
                ..Claim::new(text, Verdict::Unconfirmed, self.quotes(&cited))
            },
            _ => self.unbacked(text, &claimed, Verdict::Unchecked, &cited)?,
        };
        Ok(vec![claim])
    }

    /// Code can vouch for the sum, but not for what the sentence makes of it. So that is the model's own inference.
    fn with_sums(&self, text: &str, cited: &Citation) -> Result<Vec<Claim>, String> {
        let quotes = self.quotes(cited);
        let lines = cited.iter().map(|(excerpt, places)| self.excerpts[*excerpt].document(places).text);
        let (request, _today) = self.asked.rsplit_once('\n').unwrap_or_default();
        let known = lines.collect::<String>() + request;
        let source_lang = cited.keys().next().map_or(self.lang, |excerpt| self.excerpts[*excerpt].lang);
        let worked = arithmetic::work_out(text, &known, &quotes, source_lang, self.lang)?;
        let claimed = verify::with_double_quotes(&worked.rest);
        let rest = self.by_rules(&claimed, &self.known(cited));
        if rest.invents() {
            return Err(rest.reason);
        }
        if !cited.is_empty() {
            let support = self.verify(&claimed, cited).support;
            if support.verdict == Verdict::Contradicted {
                return Err(support.reason);
            }
        }
        Ok([vec![Claim::new(worked.text, Verdict::Opinion, Vec::new())], worked.workings].concat())
    }

    /// An opinion needs no backing. But it may bring no figure of its own, and its evidence must not say otherwise.
    fn unbacked(
        &self,
        text: String,
        claimed: &str,
        verdict: Verdict,
        cited: &Citation,
    ) -> Result<Claim, String> {
        let known = match verdict {
            Verdict::Opinion if cited.is_empty() => self.shown.clone(),
            _ => self.known(cited),
        };
        let by_rules = self.by_rules(claimed, &known);
        let support = if cited.is_empty() || by_rules.is_false {
            by_rules.clone()
        } else {
            self.verify(claimed, cited).support
        };
        if support.verdict == Verdict::Contradicted && !cited.is_empty() {
            let claim = Claim::new(text, Verdict::Contradicted, self.quotes(cited));
            return Ok(Claim { note: support.objection(), judge: Some(support.judge), ..claim });
        }
        if by_rules.is_false {
            return Err(by_rules.reason);
        }
        Ok(Claim::new(text, verdict, self.quotes(cited)))
    }

    /// The heading, if it may be shown. It cites nothing, so it may have a figure only if the request has that figure,
    /// or the evidence says just what the heading does.
    pub fn heading(&self, heading: &str) -> Option<String> {
        let is_sound = |heading: &String| {
            let bare = verify::without_labels(heading);
            !self.by_rules(&bare, &self.asked).is_false || self.by_rules(&bare, &self.shown).verdict.holds()
        };
        // With a full stop it is a statement, and would stand there unchecked.
        self.label(heading).filter(|heading| !heading.ends_with(['.', '!']) && is_sound(heading))
    }

    /// Whether it has no link, and no figure or quotation that the request lacks.
    pub fn adds_nothing(&self, text: &str) -> bool {
        let claimed = verify::with_double_quotes(&verify::without_labels(text));
        !verify::has_own_link(text, &self.asked) && !self.by_rules(&claimed, &self.asked).invents()
    }

    /// The name of a row or column, unless it has a link, figure or quotation that the model was not shown.
    pub fn label(&self, label: &str) -> Option<String> {
        let label = Statement::whole(label.trim_start_matches(['#', ' '])).text.replace("**", "");
        let is_short = (1..=LONGEST_LABEL).contains(&label.chars().count());
        let claimed = verify::with_double_quotes(&verify::without_labels(&label));
        let is_sound = is_short
            && !verify::has_own_link(&label, &self.shown)
            && !self.by_rules(&claimed, &self.shown).invents();
        is_sound.then_some(label)
    }

    /// The excerpts that `statements` cite, as they were shown. All of them, if one cites nothing that exists.
    pub fn shown_for(&self, statements: &[&Statement]) -> Vec<String> {
        let mut wanted = Vec::new();
        for statement in statements {
            let ids = if statement.evidence.is_empty() { &statement.nearby } else { &statement.evidence };
            match self.citation(ids).filter(|cited| !cited.is_empty()) {
                Some(cited) => wanted.extend(cited.into_keys()),
                None => return all_numbered(&self.excerpts),
            }
        }
        let all = all_numbered(&self.excerpts).into_iter().enumerate();
        all.filter(|(place, _)| wanted.contains(place)).map(|(_, shown)| shown).collect()
    }

    /// Finds the lines with these numbers. `None` if one of them does not exist.
    fn citation(&self, ids: &[usize]) -> Option<Citation> {
        let mut citation = Citation::new();
        for id in ids {
            let (mut excerpt, mut place) = (0, id.checked_sub(1)?);
            while place >= self.excerpts.get(excerpt)?.lines.len() {
                place -= self.excerpts[excerpt].lines.len();
                excerpt += 1;
            }
            let places = citation.entry(excerpt).or_default();
            if let Err(at) = places.binary_search(&place) {
                places.insert(at, place);
            }
        }
        Some(citation)
    }

    fn quotes(&self, cited: &Citation) -> Vec<Quote> {
        cited.iter().flat_map(|(excerpt, places)| self.excerpts[*excerpt].quotes(places)).collect()
    }

    fn known(&self, cited: &Citation) -> String {
        cited.keys().map(|excerpt| passage(&self.excerpts[*excerpt])).collect::<String>() + &self.asked
    }

    fn by_rules(&self, claimed: &str, source: &str) -> Support {
        verify::verify(claimed, source, None, &self.strategy.judging)
    }

    /// Checks against the cited lines, and failing that against their whole passages, since a mark is easily off by
    /// one.
    fn verify(&self, claimed: &str, cited: &Citation) -> Finding {
        let (mut lines, mut passages) = (Citation::new(), Citation::new());
        for (place, own) in cited {
            lines.insert(*place, self.excerpts[*place].with_context(own));
            passages.insert(*place, (0..self.excerpts[*place].lines.len()).collect());
        }
        let mut finding = self.verify_against(claimed, &lines, false);
        let is_settled = |finding: &Finding| {
            finding.support.verdict.holds() || finding.support.verdict == Verdict::Contradicted
        };
        if !is_settled(&finding) && lines != passages {
            finding = self.verify_against(claimed, &passages, false);
        }
        if finding.support.invents() {
            // "A 2019 study" may take its year from the source's date, and "as of 2026" from today's.
            finding = self.verify_against(claimed, &passages, true);
            // But "it was closed in 2019" may not, and no rule can tell the two apart.
            if finding.support.verdict.holds() {
                finding.support.verdict = Verdict::Unconfirmed;
                finding.support.reason = "its date is only that of the source, or today's".to_owned();
            }
        }
        finding
    }

    fn verify_against(&self, claimed: &str, cited: &Citation, with_dates: bool) -> Finding {
        struct Shown<'a> {
            excerpt: &'a Excerpt,
            places: &'a [usize],
            document: Document,
            about: String,
        }
        let mut all = Vec::new();
        for (place, places) in cited {
            let excerpt = &self.excerpts[*place];
            let mut about = excerpt.speaker();
            if with_dates {
                let today = self.asked.lines().next_back().unwrap_or_default();
                about += &format!(". {}Read {today}", published(excerpt));
            }
            all.push(Shown { excerpt, places, document: excerpt.document(places), about });
        }
        let sources: Vec<Cited> =
            all.iter().map(|own| Cited::of_document(&own.document).about(&own.about)).collect();
        let model = self.scorer.as_deref().map(|scorer| scorer as &dyn Inference);
        let support = verify::verify_against(
            claimed,
            &sources.iter().collect::<Vec<_>>(),
            model,
            &self.strategy.judging,
        );
        // A line that was cited for show, and has no word of the statement, is left out.
        let mut quotes = Vec::new();
        for (number, Shown { excerpt, places, document, .. }) in all.iter().enumerate() {
            let mut bearing = Vec::new();
            for place in support.passages.iter().filter(|place| place.source == number) {
                let ends = [place.range.start, place.range.end.saturating_sub(1)];
                bearing
                    .extend(ends.into_iter().filter_map(|offset| excerpt.line_at(places, document, offset)));
            }
            bearing.sort_unstable();
            bearing.dedup();
            quotes.extend(excerpt.quotes(&bearing));
        }
        Finding { support, quotes }
    }
}

/// Whether it merely introduces a list, as "Do as follows:" does. A longer sentence may hold a warning, and a numbered
/// step is never dropped.
fn is_only_a_lead_in(statement: &Statement) -> bool {
    const MOST_WORDS: usize = 5;
    statement.text.ends_with(':')
        && !statement.is_step
        && statement.text.split_whitespace().count() <= MOST_WORDS
}

fn passage(excerpt: &Excerpt) -> String {
    let whole: Vec<usize> = (0..excerpt.lines.len()).collect();
    format!("{}{}.\n\n{}", excerpt.document(&whole).text, excerpt.speaker(), published(excerpt))
}

fn published(excerpt: &Excerpt) -> String {
    excerpt.date().map(|date| format!("Published {date}.\n\n")).unwrap_or_default()
}
