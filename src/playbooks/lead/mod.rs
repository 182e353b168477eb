//! The research lead: a model picks one action a step, until it has enough to reply.
//!
//! A turn is one step of the engine. The model's replies and the actions' results are journaled, so a turn that
//! is run again arrives where it was without repeating either.

mod actions;
mod notebook;
mod public_words;
mod reply;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::actions::{Actor, Choice};
use self::notebook::Notebook;
use super::ask::Ask;
use super::ask::plan::Plan;
use super::verifying_models;
use super::writing::{Writer, instruction};
use crate::config::{Manifest, Model, Tool};
use crate::domain::schema::{object, text};
use crate::domain::{Cause, Failure, Outcome, shorten};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::{Playbook, Step, Title};
use crate::store::Task;

pub const KIND: &str = "lead";
pub const STEP: &str = "lead";
const REPLY: &str = "reply";
const CHOICE_TOKENS: u64 = 400;

#[derive(Debug, Serialize, Deserialize)]
pub struct Lead {
    #[serde(flatten)]
    pub ask: Ask,
    pub manifest: Manifest,
}

pub(super) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| match task.settings.model() {
        Some(_) => Ok(first_steps(task)),
        // With no model to lead, the question is simply asked.
        None => (super::ask::PLAYBOOK.first_steps)(task),
    },
    steps: &[Step { kind: STEP, run: |job, context| run(job, context).boxed() }],
};

fn first_steps(task: &Task) -> Vec<StepSpec> {
    vec![StepSpec::new(STEP, STEP, "research", &task.input)]
}

pub(super) async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let lead: Lead = job.input()?;
    let model = job.settings.model().ok_or_else(|| Failure::new(Cause::Invalid, "a lead needs a model"))?;
    context.narrate(format!("Model: {}", model.label)).await;
    let plan = Plan::new(&lead.ask, &job.settings, job.today());
    let mut actor = Actor::new(&job, &context, &lead, &plan);
    let mut notebook = actor.prepare().await?;
    let ending = research(&mut actor, &mut notebook, &model).await;
    // A model that failed, or never looked, must not leave the question unasked.
    if notebook.evidence.is_empty()
        && !actor.has_searched()
        && !matches!(&ending, Ok(remark) if !remark.is_empty())
        && actor.granted().contains(&Tool::Search)
    {
        let search = Choice {
            action: Tool::Search.name().to_owned(),
            input: lead.ask.question.clone(),
            ..Choice::default()
        };
        actor.perform(&search, &search, &mut notebook).await;
    }
    let scorer =
        if notebook.evidence.is_empty() { None } else { verifying_models(&context, plan.lang).await.ok() };
    let mut writer = Writer::new(&job, &context, model, scorer, &lead.ask.question, plan.lang);
    let remark = ending.map_err(|failure| writer.note(failure)).unwrap_or_default();
    reply::write((&job, &context), &plan, notebook, writer, &remark).await
}

/// The loop. It gives whatever the model said as it chose to reply.
async fn research(actor: &mut Actor<'_>, notebook: &mut Notebook, model: &Model) -> Outcome<String> {
    let (context, manifest) = (actor.context, &actor.lead.manifest);
    let actions: Vec<&str> = actor.granted().into_iter().map(Tool::name).chain([REPLY]).collect();
    let described: String = actor.granted().into_iter().map(actions::describe).collect();
    let system = instruction(
        &format!("{}\n{}", manifest.prompt, include_str!("protocol.txt").replace("{actions}\n", &described)),
        actor.plan.lang,
        actor.job.today(),
    );
    let schema = object(&[
        ("thought", text()),
        ("action", json!({"type": "string", "enum": actions})),
        ("input", text()),
        ("place", text()),
    ]);
    let mut fruitless = 0;
    for _ in 0..manifest.limits.steps {
        let pack = |room| notebook.prompt(&actor.lead.ask.question, &actor.budget_left(), room);
        let errand = LlmRequest {
            purpose: "Choosing an action",
            system: system.clone(),
            schema: schema.clone(),
            max_tokens: CHOICE_TOKENS,
            pack: &pack,
        };
        let choice: Choice = context.ask_model(model, errand).await?;
        if !choice.thought.trim().is_empty() {
            context.narrate(shorten(&choice.thought, 300)).await;
        }
        if choice.action.trim() == REPLY {
            return Ok(choice.input);
        }
        let public = if actor.needs_public_words(&choice) {
            public_words::write(actor, notebook, model, &choice).await?
        } else {
            choice.clone()
        };
        fruitless = if actor.perform(&choice, &public, notebook).await { 0 } else { fruitless + 1 };
        if fruitless >= manifest.limits.fruitless.max(1) {
            context.narrate("Nothing new is arriving, so I will reply.").await;
            return Ok(String::new());
        }
    }
    let spent = Failure { cause: Cause::Cap, ..actions::spent(manifest.limits.steps, "steps") };
    notebook.gaps.push(spent.about(super::CUT_SHORT));
    Ok(String::new())
}
