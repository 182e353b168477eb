//! The first step: makes the plan, and adds the steps that search, read, look up figures and write the brief.

use super::data::{self, Wanted};
use super::plan::Plan;
use super::{Market, WORDING, brief, rivals};
use crate::domain::{Outcome, shorten};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::ask::given;
use crate::playbooks::web;

pub const STEP: &str = "market-plan";
/// The matters that are searched for, in the order of the plan's queries.
const ANGLES: [&str; 3] = ["complaints", "competitors", "risks"];

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let mut plan = Plan::new(job.input()?, &job);
    if let Some(model) = job.settings.model() {
        context.narrate(format!("Model: {}", model.label)).await;
        plan.model_failure = plan.improve(&job, &context, &model).await.err();
    }
    let note = format!("Planned a brief\n{}", plan.queries.join("\n"));
    Ok(StepResult { next: steps(&plan, &job), ..StepResult::new(note, (), Vec::new()) })
}

fn steps(plan: &Plan, job: &Job) -> Vec<StepSpec> {
    let Market { ask, place, domains, .. } = &plan.market;
    let settings = &job.settings;
    let mut steps = Vec::new();
    let query = |text: &str| web::query(text, plan.lang, settings, job.today());
    if ask.web {
        let pages = settings.strategy.effort(settings.depth).pages.div_ceil(ANGLES.len());
        let name = place.as_ref().map(|place| place.name.as_str()).unwrap_or_default();
        let size = shorten(
            &WORDING.say(plan.lang, "size_query", &[("idea", &plan.idea.text), ("place", &name)]),
            200,
        );
        for (angle, text) in ANGLES.iter().zip(&plan.queries).chain([(&"size", &size)]) {
            let search = web::search_step(angle, &[query(text)]);
            let read = match *angle {
                "competitors" => StepSpec::new("read/competitors", rivals::STEP, "read", (&ask.urls, pages)),
                _ => web::read_step(&format!("read/{angle}"), "read", &[], pages, &[]),
            };
            let read = read.after([&search]).optional();
            steps.extend([search, read]);
        }
        let industries = plan.industry.iter().chain(&plan.buyers).cloned().collect();
        let wanted = [
            place.clone().map(|place| Wanted::Statistics(place, industries)),
            Some(Wanted::Trends(plan.terms.clone(), place.clone())),
            (!domains.is_empty()).then(|| Wanted::Domains(domains.clone())),
            // `--search` names the only providers to use.
            (settings.search.is_empty() || settings.search.iter().any(|name| name == "hackernews"))
                .then(|| Wanted::Comments(query(&plan.terms[0]))),
        ];
        steps.extend(wanted.iter().flatten().map(|wanted| {
            StepSpec::new(format!("data/{}", wanted.name()), data::STEP, "data", (wanted, plan.lang))
                .optional()
        }));
    }
    if !ask.docs.is_empty() {
        steps.push(StepSpec::new(given::DOCUMENTS, given::DOCUMENTS, "read", (&ask.docs, &plan.idea)));
    }
    if !ask.urls.is_empty() && !ask.web {
        steps.push(StepSpec::new("read/competitors", rivals::STEP, "read", (&ask.urls, 0)).optional());
    }
    steps.extend(
        ask.from.iter().map(|id| StepSpec::new(format!("from/{id}"), given::EARLIER, "read", id).optional()),
    );
    steps.push(StepSpec::new("brief", brief::STEP, "report", plan).after(&steps));
    steps
}
