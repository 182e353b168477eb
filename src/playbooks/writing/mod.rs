//! A language model writes from numbered evidence, and every sentence is checked before a reader sees it.
//!
//! The model is shown [`Excerpt`]s, and writes Markdown that cites their lines. A sentence that fails its check gets one
//! repair. After that a false one is removed and counted, and one that is merely unconfirmed stays, marked.

mod arithmetic;
mod check;
mod draft;
mod excerpt;
mod layout;
mod marks;
mod repair;

use std::collections::HashSet;
use std::sync::Arc;

use chrono::NaiveDate;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::check::{Checked, Checker};
use self::draft::Draft;
pub use self::excerpt::{Excerpt, Excerpter};
pub use self::layout::Text;
use self::marks::Statement;
use self::repair::Rejected;
use super::WORDING;
use super::second_judge::{self, Hearing};
use crate::config::{Model, Strategy};
use crate::domain::schema::{list, object, text};
use crate::domain::{Cause, Claim, Failure, Lang, Quote, Report, Section, Verdict, fill, folded, shorten};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::text::Scorer;
use crate::verify::Support;

/// The tokens allowed for one word, with its share of the citation marks and room to run over.
const TOKENS_A_WORD: u64 = 3;
const SPARE_TOKENS: u64 = 400;
/// This many passages stand in for a text that the model could not write.
const STAND_INS: usize = 3;

/// What became of the model's sentences.
#[derive(Debug, Default, Serialize)]
struct Tally {
    held: usize,
    marked: usize,
    repaired: usize,
    removed: usize,
}

/// One thing to be written.
pub struct Assignment {
    /// It names the text in the live feed, as in "Writing the summary".
    pub name: String,
    /// It follows the evidence in the prompt.
    pub task: String,
    pub words: usize,
    /// The most evidence to show, if the model's context allows.
    pub bytes: usize,
}

#[derive(Deserialize)]
struct Reply {
    markdown: String,
    #[serde(default)]
    unanswered: Vec<usize>,
}

pub struct Writer<'a> {
    context: &'a Context,
    model: Model,
    scorer: Option<Arc<dyn Scorer>>,
    strategy: Arc<Strategy>,
    request: String,
    lang: Lang,
    today: NaiveDate,
    tally: Tally,
    said: HashSet<String>,
    failures: Vec<Failure>,
}

/// Fills in a prompt's `{language}` and `{today}`.
pub fn instruction(template: &str, lang: Lang, today: NaiveDate) -> String {
    fill(template, &[("language", &format!("the language whose ISO code is \"{lang}\"")), ("today", &today)])
}

/// Whether the model is worth asking again after this.
pub fn is_only_a_bad_reply(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Shape | Cause::Policy | Cause::TooLarge)
}

impl<'a> Writer<'a> {
    pub fn new(
        job: &Job,
        context: &'a Context,
        model: Model,
        scorer: Option<Arc<dyn Scorer>>,
        request: &str,
        lang: Lang,
    ) -> Self {
        Self {
            context,
            model,
            scorer,
            strategy: Arc::clone(&job.settings.strategy),
            request: request.to_owned(),
            lang,
            today: job.today(),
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
        !self.failures.iter().all(is_only_a_bad_reply)
    }

    /// Whether any of it rests on a source. Where meaning cannot be checked, a marked sentence that cites one will do.
    pub fn is_backed(&self, text: &Text) -> bool {
        let will_do = |claim: &Claim| {
            claim.verdict.holds() || (claim.verdict == Verdict::Unconfirmed && self.scorer.is_none())
        };
        text.claims().any(|claim| !claim.quotes.is_empty() && will_do(claim))
    }

    /// Lets the next text say again what has been said, as a summary does.
    pub fn allow_repeats(&mut self) {
        self.said.clear();
    }

    /// `excerpts` has the best first. `None` if there are none, or the model failed.
    pub async fn write(&mut self, assignment: &Assignment, excerpts: &[Excerpt]) -> Option<Text> {
        if self.has_given_up() || excerpts.is_empty() {
            return None;
        }
        let frame = format!(
            "\n{}\nLength: about {} words, or fewer if the evidence is thin.",
            assignment.task, assignment.words
        );
        let shown = Mutex::new(Vec::new());
        let pack = |room: usize| {
            let mut shown = shown.lock();
            *shown = excerpt::packed(excerpts, room.saturating_sub(frame.len()).min(assignment.bytes));
            format!("Evidence:\n{}{frame}", excerpt::all_numbered(&shown).concat())
        };
        let rules = instruction(&self.strategy.writing.rules, self.lang, self.today);
        let request = LlmRequest {
            purpose: &format!("Writing {}", assignment.name),
            system: format!("{rules}\n{}", include_str!("protocol.txt").trim_end()),
            schema: object(&[("markdown", text()), ("unanswered", list(json!({"type": "integer"})))]),
            max_tokens: assignment.words as u64 * TOKENS_A_WORD + SPARE_TOKENS,
            pack: &pack,
        };
        let asked = self.context.ask_model(&self.model, request).await;
        let reply: Reply = asked.map_err(|failure| self.note(failure)).ok()?;

        let checker = Arc::new(self.checker(shown.into_inner()));
        let draft = Draft::read(&reply.markdown, self.lang);
        let mut checked = self.check(&checker, draft.statements.clone()).await;
        self.repair(&checker, &draft.statements, &mut checked).await;
        if self.strategy.judging.judge_own_writing && !self.has_given_up() {
            self.judge_again(&mut checked).await;
        }
        let claims: Vec<_> =
            checked.into_iter().zip(&draft.statements).map(|(own, of)| self.counted(own, of)).collect();
        let mut text = Text::new(&draft.pieces, &claims, &checker, self.lang);
        text.unanswered = reply.unanswered;
        // To say only what an earlier section has said is no fault.
        text.was_attempted &=
            claims.iter().any(|claims| claims.as_ref().is_none_or(|claims| !claims.is_empty()));
        if text.was_attempted
            && text.unanswered.is_empty()
            && !self.is_backed(&text)
            && !is_all_opinion(&text)
        {
            self.note(Failure::new(Cause::Shape, "it wrote a passage of which nothing could be confirmed"));
        }
        Some(text)
    }

    /// `heading`, unless it has a link or asserts a figure that neither the request nor the evidence has.
    pub fn heading(&self, heading: &str, excerpts: &[Excerpt]) -> Option<String> {
        self.checker(excerpts.to_vec()).heading(heading)
    }

    /// Whether words that a model made of the request, such as one of its parts, can be shown as they are.
    pub fn adds_nothing(&self, text: &str) -> bool {
        self.checker(Vec::new()).adds_nothing(text)
    }

    /// Something said with no evidence at all, as an opinion, unless it has a figure, quotation or link.
    pub fn remark(&mut self, text: &str) -> Option<Claim> {
        let bare =
            Statement { text: crate::verify::without_labels(text), is_opinion: true, ..Statement::default() };
        let checked = self.checker(Vec::new()).one(&bare);
        let claim = self.counted(checked, &bare)?.into_iter().next()?;
        Some(Claim { text: shorten(text, usize::MAX), ..claim })
    }

    fn checker(&self, excerpts: Vec<Excerpt>) -> Checker {
        let asked = format!("{}\n{}", self.request, self.today);
        Checker::new(excerpts, asked, self.scorer.clone(), Arc::clone(&self.strategy), self.lang)
    }

    async fn check(&self, checker: &Arc<Checker>, statements: Vec<Statement>) -> Vec<Checked> {
        let (checker, count) = (Arc::clone(checker), statements.len());
        let checked = self.context.compute(move |cancelled| checker.all(&statements, cancelled)).await;
        checked.unwrap_or_else(|failure| vec![Checked::Fault(failure.message); count])
    }

    async fn repair(&mut self, checker: &Arc<Checker>, statements: &[Statement], checked: &mut [Checked]) {
        let mut rejected = Vec::new();
        for (place, statement) in statements.iter().enumerate().filter(|(_, statement)| !statement.is_code) {
            rejected.extend(checked[place].objection().map(|reason| Rejected { place, statement, reason }));
        }
        if rejected.is_empty() {
            return;
        }
        let repairs = match repair::ask(self, checker, &rejected).await {
            Ok(repairs) => repairs,
            // The sentences stay marked or removed, which the report counts.
            Err(failure) if is_only_a_bad_reply(&failure) => return,
            Err(failure) => return self.note(failure),
        };
        let again =
            self.check(checker, repairs.iter().map(|repair| repair.statement.clone()).collect()).await;
        for (repair, again) in repairs.iter().zip(again) {
            let was_false = matches!(checked[repair.place], Checked::Fault(_));
            match again {
                Checked::Empty => checked[repair.place] = Checked::Fault("the model took it back".to_owned()),
                Checked::Kept(_) if was_false || again.objection().is_none() => {
                    self.tally.repaired += 1;
                    checked[repair.place] = again;
                }
                _ => {}
            }
        }
    }

    /// Has the model judge its own sentences against their quotes, in a call that knows nothing of how they were written.
    async fn judge_again(&mut self, checked: &mut [Checked]) {
        let mut claims: Vec<&mut Claim> = Vec::new();
        for own in checked {
            if let Checked::Kept(own) = own {
                claims.extend(own.iter_mut().filter(|claim| claim.judge.is_some()));
            }
        }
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

    /// Counts a statement in the tally, and gives its claims. `None` if it is removed, and an empty list if it is empty
    /// or repeats an earlier one.
    fn counted(&mut self, checked: Checked, statement: &Statement) -> Option<Vec<Claim>> {
        let claims = match checked {
            Checked::Empty => return Some(Vec::new()),
            Checked::Kept(claims) => claims,
            Checked::Fault(_) => {
                self.tally.removed += 1;
                return None;
            }
        };
        let may_repeat = statement.cell.is_some() || statement.is_code || statement.is_step;
        if !self.said.insert(folded(&claims[0].text)) && !may_repeat {
            return Some(Vec::new());
        }
        if claims[0].verdict.holds() {
            self.tally.held += 1;
        } else {
            self.tally.marked += 1;
        }
        Some(claims)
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
        for failure in self.failures {
            let gap = failure.so("the rules stood in").about(format!("The model {}", self.model.label));
            if !report.gaps.contains(&gap) {
                report.gaps.push(gap);
            }
        }
    }
}

/// Whether the text has nothing but opinions, as a section of advice does.
pub fn is_all_opinion(text: &Text) -> bool {
    text.claims().next().is_some() && text.claims().all(|claim| claim.verdict == Verdict::Opinion)
}

/// `section`, followed by the best of the evidence itself.
pub fn with_stand_ins(section: Section, excerpts: &[Excerpt]) -> Section {
    section.with_list(excerpts.iter().filter_map(Excerpt::quoted).take(STAND_INS))
}
