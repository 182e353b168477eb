//! A language model writes from numbered evidence, and every sentence is checked before a reader sees it.
//!
//! The model is shown [`CitedPassage`]s and cites their ids. A sentence with a fault gets one repair, and is then
//! removed and counted. One that is merely unconfirmed stays, marked.

mod check;

mod draft;
mod exhibit;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::NaiveDate;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::check::{Checked, Checker};
use self::draft::{Piece, Repairs, Reply, Sentence};
pub use self::exhibit::{CitedPassage, exhibits};
use super::WORDING;
use super::second_judge::{self, Hearing};
use crate::config::{Model, Strategy};
use crate::domain::{
    Cause, Claim, Failure, Gap, Lang, Quote, Report, Section, SectionKind, fill, folded, shorten,
};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::text::Scorer;
use crate::verify::Support;

const SECTION_TOKENS: u64 = 900;
const REPLY_TOKENS: u64 = 3_000;
/// The quotes that stand in for a text that could not be had.
const STAND_INS: usize = 4;

/// What became of the model's sentences.
#[derive(Debug, Default, Serialize)]
struct Tally {
    held: usize,
    marked: usize,
    repaired: usize,
    removed: usize,
}

pub struct Writer<'a> {
    context: &'a Context,
    model: Model,
    scorer: Option<Arc<dyn Scorer>>,
    strategy: Arc<Strategy>,
    question: String,
    lang: Lang,
    today: NaiveDate,
    tally: Tally,
    said: HashSet<String>,
    failures: Vec<Failure>,
}

/// A prompt with its `{language}` and `{today}`.
pub fn instruction(template: &str, lang: Lang, today: NaiveDate) -> String {
    fill(template, &[("language", &format!("the language whose ISO code is \"{lang}\"")), ("today", &today)])
}

/// How a report tells that the rules did what the model could not.
fn fell_back(model: &Model, failure: Failure) -> Gap {
    failure.so("the rules stood in").about(format!("The model {}", model.label))
}

impl<'a> Writer<'a> {
    pub fn new(
        job: &Job,
        context: &'a Context,
        model: Model,
        scorer: Option<Arc<dyn Scorer>>,
        question: &str,
        lang: Lang,
    ) -> Self {
        let (strategy, question, today) =
            (Arc::clone(&job.settings.strategy), question.to_owned(), job.today());
        Self {
            context,
            model,
            scorer,
            strategy,
            question,
            lang,
            today,
            tally: Tally::default(),
            said: HashSet::new(),
            failures: Vec::new(),
        }
    }

    /// Notes a failure of the model's. After any but a bad reply, it is not asked again.
    pub fn note(&mut self, failure: Failure) {
        self.failures.push(failure);
    }

    pub fn has_given_up(&self) -> bool {
        self.failures
            .iter()
            .any(|failure| !matches!(failure.cause, Cause::Shape | Cause::Policy | Cause::TooLarge))
    }

    /// One paragraph that answers the question. `None` if the model gave nothing.
    pub async fn summary(&mut self, task: &str, exhibits: &[CitedPassage]) -> Option<Vec<Claim>> {
        let section = self.write(SectionKind::Summary, "the summary", task, exhibits).await?;
        // A summary may say what a section goes on to say.
        self.said.clear();
        Some(section.claims)
    }

    /// A section on `topic`: the model's text, or failing that the best of the evidence itself.
    pub async fn section(&mut self, kind: SectionKind, topic: &str, exhibits: &[CitedPassage]) -> Section {
        let task = fill(&self.strategy.writing.section, &[("topic", &topic)]);
        let section = self.write(kind, topic, &task, exhibits).await;
        backed(section.unwrap_or_else(|| Section::new(kind, topic)), exhibits)
    }

    async fn write(
        &mut self,
        kind: SectionKind,
        title: &str,
        task: &str,
        exhibits: &[CitedPassage],
    ) -> Option<Section> {
        let (bytes, purpose) = (self.strategy.writing.section_bytes, format!("Writing {title}"));
        let (piece, shown): (Piece, _) =
            self.ask(&purpose, task, Piece::schema(false), SECTION_TOKENS, exhibits, bytes).await?;
        let section = self.checked(vec![piece], &exhibits[..shown]).await.pop()?;
        Some(Section { kind, title: title.to_owned(), ..section })
    }

    /// A whole reply: its title if that is sound, and its sections. `history` is the conversation so far.
    pub async fn reply(
        &mut self,
        history: &str,
        exhibits: &[CitedPassage],
    ) -> Option<(Option<String>, Vec<Section>)> {
        let (bytes, task) =
            (self.strategy.writing.reply_bytes, format!("{history}{}", self.strategy.writing.reply));
        let (reply, shown): (Reply, _) =
            self.ask("Writing the reply", &task, Reply::schema(), REPLY_TOKENS, exhibits, bytes).await?;
        let title = self.checker(&exhibits[..shown]).heading(&reply.title);
        Some((title, self.checked(reply.sections, &exhibits[..shown]).await))
    }

    /// Something said with no evidence at all, as an opinion, unless it has a figure, quotation or link.
    pub fn remark(&mut self, text: &str) -> Option<Claim> {
        let bare =
            Sentence { text: crate::verify::without_labels(text), opinion: true, ..Sentence::default() };
        let checked = self.checker(&[]).sentence(&bare);
        self.counted(checked).map(|claim| Claim { text: shorten(text, usize::MAX), ..claim })
    }

    /// The reply, and how many of the exhibits the model was shown.
    async fn ask<T: DeserializeOwned>(
        &mut self,
        purpose: &str,
        task: &str,
        schema: Value,
        max_tokens: u64,
        exhibits: &[CitedPassage],
        bytes: usize,
    ) -> Option<(T, usize)> {
        if self.has_given_up() || exhibits.is_empty() {
            return None;
        }
        let (shown, frame) = (AtomicUsize::new(0), format!("\nQuestion: {}\n{task}", self.question));
        let pack = |room: usize| {
            let lines =
                exhibit::within(exhibits.iter().enumerate(), room.saturating_sub(frame.len()).min(bytes));
            shown.store(lines.len(), Ordering::Relaxed);
            format!("Evidence:\n{}{frame}", lines.concat())
        };
        let system = instruction(&self.strategy.writing.rules, self.lang, self.today);
        let asked = self
            .context
            .ask_model(&self.model, LlmRequest { purpose, system, schema, max_tokens, pack: &pack })
            .await;
        asked.map(|reply| (reply, shown.into_inner())).map_err(|failure| self.note(failure)).ok()
    }

    fn checker(&self, exhibits: &[CitedPassage]) -> Checker {
        Checker::new(
            exhibits.to_vec(),
            format!("{}\n{}", self.question, self.today),
            self.scorer.clone(),
            Arc::clone(&self.strategy),
        )
    }

    async fn check_all(&self, checker: &Arc<Checker>, sentences: Vec<Sentence>) -> Vec<Checked> {
        let checker = Arc::clone(checker);
        self.context
            .compute(move |cancelled| checker.sentences(&sentences, cancelled))
            .await
            .unwrap_or_default()
    }

    /// The pieces that have anything left once each sentence has been checked.
    async fn checked(&mut self, pieces: Vec<Piece>, exhibits: &[CitedPassage]) -> Vec<Section> {
        let (checker, sentences) =
            (Arc::new(self.checker(exhibits)), pieces.iter().flat_map(Piece::sentences).collect::<Vec<_>>());
        let mut checked = self.check_all(&checker, sentences.clone()).await;
        let faults: Vec<_> = checked
            .iter()
            .enumerate()
            .filter_map(|(place, checked)| Some((place, checked.as_ref().err()?.clone())))
            .collect();
        let (places, repairs): (Vec<_>, Vec<_>) =
            self.repairs(&sentences, &faults, exhibits).await.into_iter().unzip();
        for (place, repaired) in places.into_iter().zip(self.check_all(&checker, repairs).await) {
            if matches!(repaired, Ok(Some(_))) {
                self.tally.repaired += 1;
                checked[place] = repaired;
            }
        }
        if self.strategy.judging.judge_own_writing && !self.has_given_up() {
            self.judge_again(&mut checked).await;
        }
        let mut claims =
            checked.into_iter().map(|checked| self.counted(checked)).collect::<Vec<_>>().into_iter();
        let sections = pieces.iter().map(|piece| piece.laid_out(&mut claims, &checker));
        let sections: Vec<_> = sections.filter(|section| !section.claims.is_empty()).collect();
        if !sections.iter().flat_map(|section| &section.claims).any(|claim| claim.verdict.holds()) {
            self.note(Failure::new(Cause::Shape, "it wrote a passage of which nothing could be confirmed"));
        }
        sections
    }

    /// Has the model judge its own sentences against their quotes, in a call that knows nothing of how they were written.
    async fn judge_again(&mut self, checked: &mut [Checked]) {
        let mut claims: Vec<&mut Claim> =
            checked.iter_mut().flatten().flatten().map(|(claim, _)| claim).collect();
        claims.retain(|claim| claim.judge.is_some());
        let mut supports: Vec<Support> = claims.iter().map(|claim| Support::of_claim(claim)).collect();
        let hearings = claims.iter().zip(&mut supports).map(|(claim, support)| Hearing {
            claim: &claim.text,
            support,
            sources: claim.quotes.iter().map(Quote::text).collect(),
        });
        if let Err(failure) =
            second_judge::hear(self.context, &self.model, &self.strategy.judging, hearings.collect()).await
        {
            self.note(failure);
        }
        for (claim, support) in claims.into_iter().zip(supports) {
            (claim.verdict, claim.note, claim.judge) =
                (support.verdict, support.objection(), Some(support.judge));
        }
    }

    /// The model's second try at each faulty sentence, with that one's place.
    async fn repairs(
        &mut self,
        sentences: &[Sentence],
        faults: &[(usize, String)],
        exhibits: &[CitedPassage],
    ) -> Vec<(usize, Sentence)> {
        if faults.is_empty() {
            return Vec::new();
        }
        let listed = faults.iter().zip(1..).map(|((place, fault), number)| {
            let Sentence { text, evidence, .. } = &sentences[*place];
            format!("\n{number}. {} ({}): {fault}", shorten(text, 400), shorten(&evidence.join(", "), 40))
        });
        let task =
            instruction(&self.strategy.writing.repair, self.lang, self.today) + &listed.collect::<String>();
        let asked = self
            .ask::<Repairs>(
                "Repairing sentences",
                &task,
                Repairs::schema(),
                SECTION_TOKENS,
                exhibits,
                usize::MAX,
            )
            .await;
        let mut seen = HashSet::new();
        let repairs = asked
            .into_iter()
            .flat_map(|(repairs, _)| repairs.repairs)
            .filter(|repair| seen.insert(repair.number));
        repairs
            .filter_map(|repair| {
                let place = faults.get(repair.number.checked_sub(1)?)?.0;
                Some((place, Sentence { cell: sentences[place].cell.clone(), ..repair.sentence }))
            })
            .collect()
    }

    fn counted(&mut self, checked: Checked) -> Option<Claim> {
        let (claim, is_cell) = checked.inspect_err(|_| self.tally.removed += 1).ok()??;
        (is_cell || self.said.insert(folded(&claim.text))).then_some(())?;
        *(if claim.verdict.holds() { &mut self.tally.held } else { &mut self.tally.marked }) += 1;
        Some(claim)
    }

    /// Tells the reader who wrote, what became of its sentences, and where the rules stood in.
    pub fn sign(self, report: &mut Report) {
        let Tally { held, marked, repaired, removed } = &self.tally;
        if held + marked + removed > 0 {
            let values: [(&str, &dyn std::fmt::Display); 5] = [
                ("model", &self.model.label),
                ("held", held),
                ("marked", marked),
                ("repaired", repaired),
                ("removed", removed),
            ];
            let written = WORDING.say(self.lang, "written", &values);
            report.method =
                Some(report.method.take().map_or(written.clone(), |method| format!("{method} {written}")));
        }
        report.data["writing"] = json!(self.tally);
        report.data["writing"]["model"] = json!(self.model.label);
        for gap in self.failures.into_iter().map(|failure| fell_back(&self.model, failure)) {
            if !report.gaps.contains(&gap) {
                report.gaps.push(gap);
            }
        }
    }
}

/// `section`, followed by the best of the evidence itself if none of its own claims holds.
pub fn backed(section: Section, exhibits: &[CitedPassage]) -> Section {
    match section.claims.iter().any(|claim| claim.verdict.holds()) {
        true => section,
        false => section.with_list(exhibits.iter().take(STAND_INS).map(|exhibit| exhibit.claim.clone())),
    }
}

/// The model's summary, unless none of it holds: then it follows the rules' own.
pub fn summary_or(written: Option<Vec<Claim>>, by_rules: Vec<Claim>) -> Vec<Claim> {
    match written.unwrap_or_default() {
        written if written.iter().any(|claim| claim.verdict.holds()) => written,
        written => [by_rules, written].concat(),
    }
}
