//! Puts the brief together.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::Datelike;
use serde_json::json;

use super::data::{self, COMMENTS, DOMAINS, STATISTICS, TRENDS};
use super::plan::Plan;
use super::{WORDING, estimates, rivals, size};
use crate::domain::{Block, Cause, Claim, Outcome, Report, Section, SectionKind, Source, fill, folded};
use crate::engine::{Finished, Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::ask::gathered::Gathered;
use crate::playbooks::figures::Figures;
use crate::playbooks::passages::{Wanted, best_passages};
use crate::playbooks::writing::{Assignment, Excerpter, Writer};
use crate::playbooks::{RankingModels, blank_report, distinct, finish, verifying_models, web};

pub const STEP: &str = "market-brief";

/// The length of a language model's summary, and of each section that it writes.
const WORDS: usize = 150;
const EVIDENCE_BYTES: usize = 6_000;

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let plan: Plan = job.input()?;
    let gathered = Gathered::from(&job)?;
    let mut data: HashMap<String, Figures> = job.outputs(data::STEP)?.into_iter().collect();
    let [statistics, trends, domains] =
        [STATISTICS, TRENDS, DOMAINS].map(|name| data.remove(name).unwrap_or_default());
    let pages =
        sources_of(job.earlier.iter().filter(|step| ![web::READ, data::STEP].contains(&step.kind.as_str())));
    let sellers = rivals::competitors(&context, &plan, pages).await?;
    let evidence = size::Evidence {
        customers: size::customers(&plan, &statistics),
        price: rivals::going_rate(&sellers, plan.lang),
    };
    let size = size::size(&plan.market.assumed, &evidence, plan.lang);
    let has_size = size.claim.is_some();
    // Whoever assumes every input and asks for no network still wants the arithmetic.
    if let Some(outage) = gathered.outage().filter(|outage| outage.cause != Cause::Offline || !has_size) {
        return Err(outage);
    }
    context.narrate("Writing the brief").await;
    let say = |key: &str| WORDING.say(plan.lang, key, &[]);
    let sources = distinct(job.sources());
    let (complaints, risks) = voices(&job, &context, &plan).await?;
    let competitors = rivals::table(&sellers, plan.lang);
    let read = sources.clone();
    let topic = plan.idea.topic();
    let year = job.today().year();
    let published = context.compute(move |_| estimates::find(&read, &topic, year)).await?;
    let estimated = estimates::section(&published, plan.lang);

    let title = match &plan.market.place {
        Some(place) => format!("{} ({})", plan.idea.text, place.name),
        None => plan.idea.text.clone(),
    };
    let mut report = Report {
        title: Some(WORDING.say(plan.lang, "title", &[("idea", &title)])),
        ..blank_report(&job, super::KIND, &plan.idea.text, plan.lang)
    };

    let unknown = [
        ("unknown_place", plan.market.place.is_none()),
        ("unknown_industry", plan.market.place.is_some() && plan.industry.is_none() && plan.buyers.is_none()),
        ("unknown_complaints", complaints.is_empty()),
        ("unknown_prices", competitors.claims.is_empty()),
        ("unknown_demand", trends.claims.is_empty()),
        ("unknown_domains", plan.market.domains.is_empty()),
        ("unknown_risks", risks.is_empty()),
        ("unknown_will", true),
    ];
    let unknown = unknown
        .into_iter()
        .filter(|(_, is_unknown)| *is_unknown)
        .map(|(key, _)| Claim::computed(say(key), "what the brief has no evidence for", json!({})));
    let mut demand = Section::new(SectionKind::Topic, say("demand")).with_list(trends.claims.clone());
    demand.blocks.extend(trends.chart.map(Block::Chart));
    let listed =
        |key: &str, claims: &[Claim]| Section::new(SectionKind::Topic, say(key)).with_list(claims.to_vec());
    let mut voiced = [listed("customers_say", &complaints), listed("risks", &risks)];
    report.summary = estimates::summary(&published, plan.lang);
    report.summary.extend(size.claim.clone());
    if published.is_empty() {
        report.summary.push(Claim::computed(
            say("no_estimate"),
            "count of estimates",
            json!({"estimates": 0}),
        ));
    }
    report.summary.extend(evidence.price.as_ref().map(|rate| rate.claim.clone()));
    report
        .summary
        .extend(complaints.first().map(|first| Claim { context: Some(say("a_complaint")), ..first.clone() }));

    let has_evidence = [
        &estimated.claims,
        &complaints,
        &risks,
        &competitors.claims,
        &statistics.claims,
        &trends.claims,
        &domains.claims,
    ]
    .iter()
    .flat_map(|claims| claims.iter())
    .any(|claim| !claim.quotes.is_empty());
    (report.gaps, report.assumptions) = (gathered.gaps, assumptions(&plan, &statistics));
    if let Some(model) = job.settings.model() {
        let scorer = if has_evidence { verifying_models(&context, plan.lang).await.ok() } else { None };
        let mut writer = Writer::new(&job, &context, model, scorer, &title, plan.lang);
        if let Some(failure) = &plan.model_failure {
            writer.note(failure.clone());
        }
        let best = (0..3).flat_map(|rank| {
            [&report.summary, &trends.claims, &complaints, &competitors.claims, &risks, &statistics.claims]
                .map(|claims| claims.get(rank))
        });
        let shown = Excerpter::new(&sources).of_claims(best.flatten());
        let prompts = &job.settings.strategy.writing;
        let assignment = |name: &str, task: &str| Assignment {
            name: name.to_owned(),
            task: format!("The idea: {title}\n{task}"),
            words: WORDS,
            bytes: EVIDENCE_BYTES,
        };
        for section in &mut voiced {
            let task = fill(&prompts.section, &[("topic", &section.title)]);
            let evidence = Excerpter::new(&sources).of_claims(&section.claims);
            let written = writer.write(&assignment(&section.title, &task), &evidence).await;
            if let Some(text) = written.filter(|text| writer.is_backed(text)) {
                *section = text.into_section(&section.title);
            }
        }
        writer.allow_repeats();
        let written = writer.write(&assignment("the summary", &prompts.market_summary), &shown).await;
        if let Some(text) = written.filter(|text| writer.is_backed(text)) {
            // The arithmetic is shown as it was done, whatever the model made of it.
            report.summary = text.claims().chain(&size.claim).cloned().collect();
        }
        writer.sign(&mut report);
    }
    let [customers, risks] = voiced;
    let others: Vec<Claim> =
        statistics.claims.iter().filter(|claim| !size.section.claims.contains(claim)).cloned().collect();
    size.add_data(&mut report, &plan.market.assumed, &evidence);
    let sections = [
        estimated,
        size.section,
        listed("official", &others),
        customers,
        competitors,
        demand,
        listed("domains", &domains.claims),
        risks,
        Section::new(SectionKind::Topic, say("unknown")).with_list(unknown),
    ];
    report.sections = sections.into_iter().filter(|section| !section.claims.is_empty()).collect();
    report.list_sources(&sources);
    for (name, value) in [
        ("place", json!(plan.market.place)),
        ("estimates", json!(published)),
        ("competitors", sellers.iter().map(rivals::Competitor::record).collect()),
        ("industry", json!(plan.industry)),
        ("customer_industry", json!(plan.buyers)),
        ("statistics", json!(statistics.statistics)),
    ] {
        report.data[name] = value;
    }
    Ok(finish(&context, report, has_evidence || has_size, "Wrote the brief").await)
}

fn sources_of<'a>(steps: impl Iterator<Item = &'a Finished>) -> Vec<Arc<Source>> {
    distinct(steps.flat_map(|step| &step.result.sources))
}

/// The complaints, and the risks that are not among them.
async fn voices(job: &Job, context: &Context, plan: &Plan) -> Outcome<(Vec<Claim>, Vec<Claim>)> {
    let (strategy, words) = (&job.settings.strategy, job.settings.strategy.market(plan.lang));
    // What a seller says of its customers' troubles is advertising.
    let is_voice = |step: &&Finished| {
        step.kind != rivals::STEP && (step.kind != data::STEP || step.result.output[0] == COMMENTS)
    };
    let texts = sources_of(job.earlier.iter().filter(is_voice));
    let wanted = [&words.complaints, &words.risks].map(|cues| Wanted {
        topic: plan.idea.clone(),
        cues: cues.clone(),
        most: strategy.writing.passages,
    });
    let models = RankingModels::for_passages(context, &plan.idea, &texts, &Default::default()).await.ok();
    let mut found = best_passages(context, strategy, models, texts, wanted.into()).await?.into_iter();
    let (mut complaints, mut risks) = (found.next().unwrap_or_default(), found.next().unwrap_or_default());
    // Praise such as "never a problem" has a complaint's cue too, so positive sentences are dropped.
    complaints.retain(|claim| crate::answer::sentiment(&claim.text).score <= 0.);
    risks.retain(|risk| !complaints.contains(risk));
    Ok((complaints, risks))
}

fn assumptions(plan: &Plan, figures: &Figures) -> Vec<String> {
    let lang = plan.lang;
    let industries =
        [("industry", &plan.industry), ("buyers", &plan.buyers)].into_iter().filter_map(|(key, industry)| {
            let industry = industry.as_ref()?;
            let codes: Vec<_> = [("NAICS", &industry.naics), ("NACE", &industry.nace)]
                .iter()
                .filter_map(|(system, code)| Some(format!("{system} {}", code.as_ref()?)))
                .collect();
            Some(WORDING.say(lang, key, &[("name", &industry.name), ("codes", &codes.join(", "))]))
        });
    let town = plan.market.place.as_ref().and_then(|place| place.town.as_ref());
    let wider = town
        .zip(figures.statistics.first())
        .filter(|(town, statistic)| !folded(&statistic.place).starts_with(&folded(town)));
    industries
        .chain(wider.map(|(town, statistic)| {
            WORDING.say(lang, "wider", &[("town", town), ("area", &statistic.place)])
        }))
        .collect()
}
