//! The last step: the report that the model writes, or else that of the rules.

use std::sync::Arc;

use serde_json::json;

use super::notes::{Note, Notes};
use super::written::{Author, Written};
use super::{LEAD, Research, briefing, researcher};
use crate::config::Model;
use crate::domain::{Block, Claim, Gap, Outcome, Report, Section, SectionKind, shorten};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::ask::assumptions::assumptions;
use crate::playbooks::ask::gathered::Gathered;
use crate::playbooks::ask::report::{Answering, by_rules, unanswered};
use crate::playbooks::writing::Writer;
use crate::playbooks::{WORDING, ask, blank_report, counted, finish, verifying_models, web};

pub const STEP: &str = "report";

/// A longer request is too long for a heading, and gets a shortened title.
const LONGEST_TITLE: usize = 200;
/// A lead's shorter reply is a remark in the conversation, and not saved as a document.
const SUBSTANTIAL_CHARS: usize = 600;
/// A message of at most this many words, such as "Thanks!", may be an aside that needs no research.
const LONGEST_ASIDE: usize = 4;

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (mut research, unplanned): (Research, Vec<Gap>) = job.input()?;
    let mut gathered = Gathered::from(&job)?;
    if let Some(outage) = gathered.outage()
        && unplanned.is_empty()
        && research.manifest.is_none()
    {
        return Err(outage);
    }
    gathered.gaps.extend(unplanned);
    context.narrate(format!("Weighing the evidence of {}", counted(gathered.sources.len(), "source"))).await;
    let mut report = match job.settings.model() {
        Some(model) if !job.settings.per_source => {
            if research.brief.parts.is_empty() {
                research.brief = briefing::by_rules(&research.ask, &research.plan);
            }
            // This step asks nothing of the web, so it may know the whole conversation.
            for id in &research.ask.from {
                if let Ok((earlier, _)) = context.read_mission(id).await {
                    research.conversation.learn_from(&earlier);
                }
            }
            with_model(&job, &context, &model, &research, gathered).await?
        }
        _ => by_rules(&job, &context, research.plan, gathered, Answering::Allowed).await?,
    };
    report.title = report.title.take().or_else(|| short_title(&report.question));
    // A lead's remark, such as a question back, is no evidence.
    let has_evidence = report.summary.iter().any(|claim| claim.verdict.holds())
        || (!report.summary.is_empty() && report.claims().any(|claim| !claim.quotes.is_empty()));
    let note = format!("Wrote {}", counted(report.claims().count(), "claim"));
    Ok(finish(&context, report, has_evidence, note).await)
}

pub fn short_title(request: &str) -> Option<String> {
    (request.chars().count() > LONGEST_TITLE).then(|| shorten(request, LONGEST_TITLE / 2))
}

async fn with_model(
    job: &Job,
    context: &Context,
    model: &Model,
    research: &Research,
    gathered: Gathered,
) -> Outcome<Report> {
    let (plan, brief) = (&research.plan, &research.brief);
    let notes: Vec<Notes> = job.outputs(researcher::STEP)?;
    let sources = gathered.sound_sources();
    let actions: usize = notes.iter().map(|notes| notes.actions).sum();
    let remark = notes.iter().find_map(|notes| notes.remark.as_deref());
    // "Thanks!" wants no evidence, however much the earlier turns found.
    let is_aside = actions == 0
        && remark.is_some()
        && !plan.as_typed().contains(['?', '？'])
        && plan.as_typed().split(' ').count() <= LONGEST_ASIDE;
    let will_write = !sources.is_empty() && !is_aside;
    let verifier = if will_write { Some(verifying_models(context, plan.lang).await) } else { None };
    // The figures in the user's own plan are theirs, as those in the request are.
    let own_parts = research.ask.plan.iter().flat_map(|plan| &plan.parts).map(|part| part.question.as_str());
    let request = std::iter::once(plan.as_typed()).chain(own_parts).collect::<Vec<_>>().join("\n");
    let scorer = verifier.as_ref().and_then(|verifier| verifier.as_ref().ok()).map(Arc::clone);
    let mut writer = Writer::new(job, context, model.clone(), scorer, &request, plan.lang);
    if let Some(failure) = &plan.model_failure {
        writer.note(failure.clone());
    }

    let mut written = Written::default();
    if will_write && !writer.has_given_up() {
        context.narrate("Writing, and checking each sentence").await;
        written = Author { job, context, model, research, notes: &notes, sources: &sources }
            .write(&mut writer)
            .await?;
    }
    let mut report = blank_report(job, ask::KIND, plan.as_typed(), plan.lang);
    if let Some(remark) = remark
        && !will_write
    {
        report.summary.extend(writer.remark(remark));
        (report.sources, report.gaps) = (gathered.entries(&written.copies), gathered.gaps);
    } else if written.summary.is_empty() {
        let answering = if written.has_declined && written.sections.is_empty() {
            Answering::Declined
        } else {
            Answering::Allowed
        };
        report = by_rules(job, context, plan.clone(), gathered, answering).await?;
    } else {
        if job.settings.explain {
            let ranked = by_rules(job, context, plan.clone(), gathered.clone(), Answering::Declined).await?;
            report.data["ranking"] = ranked.data["ranking"].clone();
            written.sections.extend(ranked.sections.into_iter().filter(|section| !section.kind.closes()));
        }
        let searched = job.earlier.iter().any(|step| step.kind == web::SEARCH);
        report.assumptions = assumptions(plan, searched.then_some(&job.settings.filters), job.today());
        report.method = verifier
            .and_then(Result::err)
            .map(|failure| WORDING.say(plan.lang, "wording_only", &[("why", &failure.message)]));
        (report.sources, report.gaps) = (gathered.entries(&written.copies), gathered.gaps);
        for (number, part) in (1..).zip(&brief.parts).filter(|(number, _)| !written.answered.contains(number))
        {
            let numbered = || WORDING.say(plan.lang, "part", &[("n", &number)]);
            let name = if writer.adds_nothing(&part.question) { part.question.clone() } else { numbered() };
            report.gaps.push(unanswered(&name, plan.lang));
        }
        let described = |(number, part): (usize, &crate::domain::BriefPart)| json!({"question": part.question, "queries": part.queries(), "answered": written.answered.contains(&number)});
        report.data["sub_questions"] = (1..).zip(&brief.parts).map(described).collect();
        report.data["question_kind"] = json!(plan.question.kind);
        (report.title, report.summary, report.sections) = (written.title, written.summary, written.sections);
        add_charts(&mut report, &notes);
    }
    report.data["topics"] = brief
        .parts
        .iter()
        .map(|part| json!({"question": part.question, "query": part.queries()[0]}))
        .collect();
    report.data["rounds"] = json!(notes.iter().map(|notes| notes.round + 1).max().unwrap_or(1));
    report.data["turns"] = json!(research.conversation);
    if research.manifest.is_some() {
        report.kind = LEAD.to_owned();
        report.data["actions"] = json!(actions);
        let length: usize = report.claims().map(|claim| claim.text.chars().count()).sum();
        report.is_remark = actions == 0 || length < SUBSTANTIAL_CHARS;
    }
    writer.sign(&mut report);
    Ok(report)
}

/// A section for each chart that a data service gave, with those of its figures that the report does not state yet.
fn add_charts(report: &mut Report, notes: &[Notes]) {
    for own in notes {
        for chart in &own.charts {
            let mut figures: Vec<Claim> = Vec::new();
            for note in own.found.iter().flatten() {
                if let Note::Figure(claim) = note
                    && chart.series.iter().any(|series| claim.text.contains(&series.name))
                    && !report.claims().any(|said| said.text == claim.text)
                {
                    figures.push(Claim::clone(claim));
                }
            }
            let mut section = Section::new(SectionKind::Topic, &chart.title);
            if !figures.is_empty() {
                section = section.with_list(figures);
            }
            section.blocks.push(Block::Chart(chart.clone()));
            report.sections.push(section);
        }
    }
}
