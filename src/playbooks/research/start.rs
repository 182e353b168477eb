//! The first step: makes the brief, and adds the steps that read what the user named, the first round and the report.

use serde_json::json;

use super::policy::Policy;
use super::state::{Order, Round, Track};
use super::{Request, Research, briefing, estimate, report};
use crate::config::{Depth, Settings, Tool};
use crate::domain::{
    Block, Cause, Cell, Claim, Conversation, Failure, Gap, MissionId, Outcome, Report, Section, SectionKind,
};
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::ask::gathered::RETRACTIONS;
use crate::playbooks::ask::plan::{Plan, part_id};
use crate::playbooks::ask::{self, Ask, given};
use crate::playbooks::writing::is_only_a_bad_reply;
use crate::playbooks::{CUT_SHORT, WORDING, blank_report, counted, finish, is_named_after_a_file, web};

pub const STEP: &str = "plan";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (Request { mut ask, manifest }, settings) = (job.input()?, &job.settings);
    if !ask.plan_only {
        context.warn_if_rules_stand_in().await;
    }
    let model = settings.model().filter(|_| !settings.per_source);
    let plan = Plan::new(&ask, settings, job.today());
    let mut gaps: Vec<Gap> = plan.left_out.iter().map(|part| briefing::left_out(part)).collect();
    let brief = ask.plan.clone().unwrap_or_else(|| briefing::by_rules(&ask, &plan));
    let manifest = manifest.filter(|_| model.is_some());
    let (conversation, mut public_missions) = (Conversation::of_questions(&ask.follows), Vec::new());
    let mut research =
        Research { plan, ask: ask.clone(), manifest, brief, conversation, policy: Policy::Rules };

    if let Some(model) = &model {
        context.narrate(format!("Model: {}", model.label)).await;
        if let Some(estimate) = estimate::told(model, &research, settings)
            && settings.depth == Depth::Deep
        {
            context.narrate(estimate).await;
        }
        public_missions = recall(&job, &context, &mut research).await;
        research.policy = Policy::Model;
        if ask.plan.is_none() {
            match briefing::by_model(&job, &context, model, &research).await {
                Ok(briefed) => (research.brief, gaps) = (briefed.brief, briefed.gaps),
                // The rules' brief will do, and the model may well write better than it plans.
                Err(failure) if is_only_a_bad_reply(&failure) => research.plan.model_failure = Some(failure),
                Err(failure) => {
                    (research.plan.model_failure, research.policy) = (Some(failure), Policy::Rules)
                }
            }
        }
    }
    if ask.plan_only {
        return Ok(finish(&context, plan_report(&job, &research, gaps), true, "Made the plan").await);
    }
    if research.policy == Policy::Rules {
        // The rules must not search where the lead that they stand in for could not.
        ask.web &=
            research.manifest.as_ref().is_none_or(|manifest| manifest.capabilities.contains(&Tool::Search));
    }

    let mut orders = research.policy.first_orders(&research, &job);
    let listed = orders.iter().map(|order| format!("\n{}", order.described(ask.web))).collect::<String>();
    let headline = match research.policy {
        Policy::Rules => format!("Planned {} sub-questions", orders.len()),
        Policy::Model => format!("Planned {}", counted(research.brief.parts.len(), "part")),
    };
    context.narrate(&headline).await;
    if ask.web {
        gaps.extend(keep_within_cap(&mut orders, settings));
    }
    let mut steps = gathering(&research, &ask, &public_missions, &orders, settings);
    if settings.scholar || web::searches_papers(settings) {
        steps.push(StepSpec::new(RETRACTIONS, RETRACTIONS, "check", ()).after(&steps).optional());
    }
    steps.push(StepSpec::new(report::STEP, report::STEP, "report", (&research, gaps)).after(&steps));
    Ok(StepResult { next: steps, ..StepResult::new(headline + &listed, (), Vec::new()) })
}

/// Adds the earlier replies that the planner may see, and gives the missions that hold nothing of the user's files.
async fn recall(job: &Job, context: &Context, research: &mut Research) -> Vec<MissionId> {
    let (mut public, may_see_files) = (Vec::new(), !research.ask.web || job.settings.queries_from_files);
    for id in &research.ask.from {
        // Reading a private mission makes only the branch private.
        let branch = context.branch();
        let Ok((report, _)) = branch.read_mission(id).await else { continue };
        let is_public = !branch.has_seen_local_text() && !is_named_after_a_file(&report.kind);
        if is_public {
            public.push(id.clone());
        } else if may_see_files {
            context.note_local_text();
        } else {
            continue;
        }
        research.conversation.learn_from(&report);
    }
    public
}

/// The steps that read what the user named, and the first round on the web and on the user's own text. The two are
/// kept apart, so that no query can be made of a file's words.
fn gathering(
    research: &Research,
    ask: &Ask,
    public_missions: &[MissionId],
    orders: &[Order],
    settings: &Settings,
) -> Vec<StepSpec> {
    let (mut given, mut public) = (Vec::new(), Vec::new());
    if !ask.docs.is_empty() {
        let step =
            |path: String, question| StepSpec::new(path, given::DOCUMENTS, "read", (&ask.docs, question));
        if research.policy == Policy::Rules {
            let parts = research.plan.parts.iter().enumerate();
            given.extend(
                parts.map(|(place, part)| step(format!("documents/{}", part_id(place)), &part.question)),
            );
        }
        if given.is_empty() {
            given.push(step(given::DOCUMENTS.to_owned(), &research.plan.question));
        }
    }
    if !ask.urls.is_empty() {
        given.push(StepSpec::new(web::PAGES, web::PAGES, "read", &ask.urls).optional());
        // A page on the user's own network is as private as their files.
        if !settings.allow_private {
            public.push(web::PAGES.to_owned());
        }
    }
    for id in &ask.from {
        let path = format!("from/{id}");
        if public_missions.contains(id) {
            public.push(path.clone());
        }
        let earlier = if research.manifest.is_some() && !ask.web {
            given::Earlier::AsStored { as_stored: id.clone() }
        } else {
            given::Earlier::Usual(id.clone())
        };
        given.push(StepSpec::new(path, given::EARLIER, "read", earlier).optional());
    }
    let all: Vec<String> = given.iter().map(|step| step.path.clone()).collect();
    let own: Vec<String> = all.iter().filter(|path| !public.contains(path)).cloned().collect();
    let tracks = match research.policy {
        Policy::Rules if ask.web => vec![(Track::Web, public)],
        Policy::Rules => Vec::new(),
        Policy::Model if !ask.web => vec![(Track::Own, all)],
        Policy::Model if own.is_empty() => vec![(Track::Web, public)],
        Policy::Model if settings.queries_from_files => vec![(Track::Both, all)],
        Policy::Model => vec![(Track::Web, public), (Track::Own, own)],
    };
    let (mut steps, count) = (Vec::new(), tracks.len());
    for (place, (track, earlier)) in tracks.into_iter().enumerate() {
        steps.extend(Round::first(research, track, earlier, place, count).steps(orders, &ask.urls, settings));
    }
    let searches = steps.iter().take_while(|step| step.kind == web::SEARCH).count();
    steps.splice(searches..searches, given);
    steps
}

/// Searches get a third of a cap on calls, since they are useless if nothing can then be read.
fn keep_within_cap(orders: &mut [Order], settings: &Settings) -> Option<Gap> {
    let cap = settings.caps.calls?;
    let each = orders.iter().map(|order| order.queries.len()).max().unwrap_or(1).max(1) as u64;
    // With a model they get less, since it has still to write.
    let parts = if settings.model().is_some() { 4 } else { 3 };
    let (searched, planned) = ((cap / parts / each).max(1) as usize, orders.len());
    if searched >= planned {
        return None;
    }
    for order in &mut orders[searched..] {
        order.queries.clear();
    }
    let message =
        format!("the mission's cap of {cap} calls left room to search {searched} of {planned} sub-questions");
    Some(
        Failure::new(Cause::Cap, message)
            .remedy("Run `corrobora retry` with a higher --max-calls.")
            .about(CUT_SHORT),
    )
}

/// The plan is in `data.plan`, and is shown as a table.
fn plan_report(job: &Job, research: &Research, mut gaps: Vec<Gap>) -> Report {
    let (plan, model) = (&research.plan, job.settings.model());
    let say = |key: &str| WORDING.say(plan.lang, key, &[]);
    let row = |part: &crate::domain::BriefPart| {
        vec![Cell::Text(part.question.clone()), Cell::Text(part.queries().join("; "))]
    };
    let mut table = Section::new(SectionKind::Topic, say("parts"));
    table.blocks.push(Block::Table {
        head: vec![say("parts"), say("searches")],
        rows: research.brief.parts.iter().map(row).collect(),
    });
    if let Some((model, failure)) = model.as_ref().zip(plan.model_failure.clone()) {
        gaps.push(failure.so("the rules stood in").about(format!("The model {}", model.label)));
    }
    let estimate = model.map(|model| estimate::cost(&model, research, &job.settings));
    Report {
        title: report::short_title(plan.as_typed()),
        is_remark: true,
        summary: vec![Claim::computed(
            say("planned"),
            "the plan",
            json!({"parts": research.brief.parts.len()}),
        )],
        sections: vec![table],
        gaps,
        data: json!({"plan": research.brief, "estimated_usd": estimate}),
        ..blank_report(job, ask::KIND, plan.as_typed(), plan.lang)
    }
}
