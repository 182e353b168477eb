//! One part's researcher in one round: carries out its orders, then lets the model choose further actions.
//!
//! The model's replies and the actions' results are journaled, so a step that is run again repeats neither.

use serde_json::json;

use super::actions::{Action, Actor, Choice};
use super::allowance::spent;
use super::notebook::Notebook;
use super::notes::Notes;
use super::state::{Assignment, Track};
use super::{digest, stopped_early};
use crate::config::Model;
use crate::domain::schema::{object, text};
use crate::domain::{Cause, Failure, Outcome, shorten};
use crate::engine::{Job, StepResult};
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::ask::gathered::Gathered;
use crate::playbooks::writing::instruction;
use crate::playbooks::{CUT_SHORT, counted};

pub const STEP: &str = "researcher";
const REPLY: &str = "reply";
const CHOICE_TOKENS: u64 = 400;

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let assignment: Assignment = job.input()?;
    let Assignment { round, part, .. } = &assignment;
    let model =
        job.settings.model().ok_or_else(|| Failure::new(Cause::Invalid, "a researcher needs a model"))?;
    let earlier = Notes::of_part(&job.outputs(STEP)?, *part);
    let mut notebook = Notebook::new(earlier, Gathered::from(&job)?.sound_sources());
    let known = notebook.sources.len();
    let mut actor = Actor::new(&job, &context, &assignment)?;

    actor.carry_out_orders(&mut notebook).await?;
    let remark = choose_actions(&mut actor, &mut notebook, &model).await.unwrap_or_else(|failure| {
        notebook.gaps.push(stopped_early(&model, failure));
        None
    });
    // A lead that failed, or never looked, must not leave the question unasked.
    if round.number == 0 && actor.searched.is_empty() && notebook.found.is_empty() && remark.is_none() {
        actor.search_unasked(&mut notebook).await;
    }

    let passages: usize = notebook.found.iter().map(Vec::len).sum();
    let note = format!("Noted {} on: {}", counted(passages, "passage"), actor.question);
    let note = notebook.log.iter().fold(note, |note, line| format!("{note}\n{line}"));
    let notes = Notes {
        round: round.number,
        part: *part,
        found: notebook.found,
        searched: actor.searched,
        charts: notebook.charts,
        actions: actor.performed,
        used: actor.used,
        remark,
    };
    Ok(StepResult {
        sources: notebook.sources.split_off(known),
        ..StepResult::new(note, notes, notebook.gaps)
    })
}

/// Lets the model act until it replies, runs out of budget or finds nothing new. Returns a lead's reply, if it made
/// one.
async fn choose_actions(
    actor: &mut Actor<'_>,
    notebook: &mut Notebook,
    model: &Model,
) -> Outcome<Option<String>> {
    let (context, assignment) = (actor.context, actor.assignment);
    let research = &assignment.round.research;
    let names: Vec<&str> = actor.granted().into_iter().map(Action::name).chain([REPLY]).collect();
    let described: String = actor.granted().into_iter().map(Action::described).collect();
    let protocol = include_str!("protocol.txt").replace("{actions}\n", &described);
    let system =
        instruction(&format!("{}\n{protocol}", actor.manifest.prompt), research.plan.lang, actor.job.today());
    let schema = object(&[
        ("thought", text()),
        ("action", json!({"type": "string", "enum": names})),
        ("input", text()),
        ("place", text()),
    ]);
    let mut fruitless = 0;
    while actor.used.steps < assignment.allowance.steps && !context.has_spent_half() {
        let task =
            format!("{}\nYour part: {}\n{}", digest::request(research), actor.question, actor.budget_left());
        let request = LlmRequest {
            purpose: "Choosing an action",
            system: system.clone(),
            schema: schema.clone(),
            max_tokens: CHOICE_TOKENS,
            pack: &|room| notebook.prompt(&task, assignment.round.track != Track::Own, room),
        };
        actor.used.steps += 1;
        let choice: Choice = context.ask_model(model, request).await?;
        if !choice.thought.trim().is_empty() {
            context.narrate(shorten(&choice.thought, 300)).await;
        }
        if choice.action.trim() == REPLY {
            return Ok(Some(choice.input).filter(|remark| actor.is_lead() && !remark.trim().is_empty()));
        }
        fruitless = if actor.perform(&choice, notebook).await { 0 } else { fruitless + 1 };
        if fruitless >= actor.manifest.limits.fruitless.max(1) {
            context.narrate("Nothing new is arriving on this part.").await;
            return Ok(None);
        }
    }
    if actor.is_lead() && actor.used.steps == assignment.allowance.steps && actor.used.steps > 0 {
        let spent = spent(actor.manifest.limits.steps, "steps");
        notebook.gaps.push(Failure { cause: Cause::Cap, ..spent }.about(CUT_SHORT));
    }
    Ok(None)
}
