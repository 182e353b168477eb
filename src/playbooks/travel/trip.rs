//! A trip: the specialists side by side, the sights, and then one dossier.
//!
//! Its task holds only the briefs. The traveller's profile is never stored.

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Arrival, Words, dining, hotels, total, transit, venues, visas, ways};
use crate::domain::{Claim, Findings, Gap, Outcome, Section, SectionKind, Sighting, StepStatus};
use crate::engine::{Job, StepResult, StepSpec, decode};
use crate::gateway::Context;
use crate::playbooks::agents::{Brief, job};
use crate::playbooks::{Playbook, Step, Title};
use crate::playbooks::{blank_report, counted, finish, merged};
use crate::read::wikitext;

pub const KIND: &str = "trip";
pub(super) const SIGHTS: &str = "sights";
pub(super) const DOSSIER: &str = "dossier";
const MOST_SIGHTS: usize = 8;
const LONGEST_DESCRIPTION: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct Trip {
    pub title: String,
    /// The town whose sights are wanted, if any are.
    pub town: Option<String>,
    pub currency: String,
    pub briefs: Vec<Brief>,
    /// If there is one, routes to the chosen hotel and restaurants are looked for.
    #[serde(default)]
    pub arrival: Option<Arrival>,
}

pub(in crate::playbooks) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| first_steps(&task.input),
    steps: &[
        Step { kind: SIGHTS, run: |job, context| sights(job, context).boxed() },
        Step { kind: ways::STEP, run: |job, context| ways::run(job, context).boxed() },
        Step { kind: DOSSIER, run: |job, context| dossier(job, context).boxed() },
    ],
};

fn first_steps(input: &Value) -> Outcome<Vec<StepSpec>> {
    let trip: Trip = decode(input)?;
    let mut steps: Vec<_> = trip.briefs.iter().map(|brief| job::step(brief, trip.briefs.len() + 1)).collect();
    if let Some(arrival) = &trip.arrival {
        steps.push(StepSpec::new("routes", ways::STEP, "specialists", arrival).after(&steps).optional());
    }
    steps.extend(trip.town.iter().map(|town| StepSpec::new(SIGHTS, SIGHTS, "specialists", town).optional()));
    steps.push(StepSpec::new(DOSSIER, DOSSIER, "report", (&trip.title, &trip.currency)).after(&steps));
    Ok(steps)
}

pub(super) async fn sights(job: Job, context: Context) -> Outcome<StepResult> {
    let sighted = match venues::guide_listings(&job, &context, &job.input::<String>()?, wikitext::SEE).await {
        Ok(sighted) => sighted,
        Err(failure) => return Ok(StepResult::failed_about(failure, "Wikivoyage")),
    };
    let told = |sight: &Sighting| {
        let listing = &sight.listing;
        let about = listing.description.as_ref().filter(|words| words.len() <= LONGEST_DESCRIPTION)?;
        let more = [("sight_price", &listing.price_range), ("hours", &listing.hours)].map(|(key, fact)| {
            let label = Words::of(&job).text(key);
            fact.as_ref().map(|fact| format!(" {label}: {}.", fact.trim_end_matches('.')))
        });
        let text = format!("{}: “{about}”{}", listing.name, more.into_iter().flatten().collect::<String>());
        Some(Claim::stated(
            text,
            ["description", "price_range", "hours"].map(|fact| sight.quotes(fact)).concat(),
        ))
    };
    // Wikivoyage's writers give a picture to the sights that matter most.
    let mut sights: Vec<&Sighting> = sighted.sightings.iter().collect();
    sights.sort_by_key(|sight| sight.listing.commons.is_none());
    let claims: Vec<Claim> = sights.into_iter().filter_map(told).take(MOST_SIGHTS).collect();
    Ok(StepResult {
        sources: sighted.sources,
        ..StepResult::new(format!("Found {}", counted(claims.len(), "sight")), claims, Vec::new())
    })
}

pub(super) async fn dossier(job: Job, context: Context) -> Outcome<StepResult> {
    let (title, currency): (String, String) = job.input()?;
    let words = Words::of(&job);
    let answers: Vec<(String, Findings)> = job.outputs(job::CONSULT)?;
    let mut gaps: Vec<Gap> = job.gaps().cloned().collect();
    if !answers.is_empty()
        && answers.iter().all(|(_, findings)| findings.failure().is_some())
        && let Some(failure) = Findings::failed(merged(gaps.iter())).failure()
    {
        return Err(failure);
    }
    let mut report = blank_report(&job, KIND, &title, words.lang);
    let total = total::of(&context, &answers, &currency, words, &mut gaps).await;
    report.summary.push(total.claim);
    if !total.parts.is_empty() {
        report.sections.push(Section::new(SectionKind::Topic, words.text("costs")).with_list(total.parts));
    }
    let routes: Vec<Findings> = job.outputs(ways::STEP)?;
    let routes = routes.iter().map(|found| (transit::NAME, found));
    for (name, findings) in answers.iter().map(|(name, found)| (name.as_str(), found)).chain(routes) {
        // A missing visa rule, hotel or meal plan matters too much to be left to the list of gaps, so the summary tells
        // of it.
        if findings.status == StepStatus::Failed && [visas::NAME, hotels::KIND, dining::NAME].contains(&name)
        {
            report.summary.push(Claim::stated(words.text(&format!("failed_{name}")), Vec::new()));
        }
        report.summary.extend(findings.summary.iter().cloned());
        report.sections.extend(findings.sections.iter().cloned());
        for assumption in &findings.assumptions {
            if !report.assumptions.contains(assumption) {
                report.assumptions.push(assumption.clone());
            }
        }
    }
    let sights = job.outputs::<Vec<Claim>>(SIGHTS)?.concat();
    if !sights.is_empty() {
        report.sections.push(Section::new(SectionKind::Topic, words.text("sights")).with_list(sights));
    }
    let specialists: Value =
        answers.iter().map(|(name, findings)| (name.clone(), job::record(findings))).collect();
    report.data = json!({"specialists": specialists, "total": total.data});
    report.list_sources(job.sources().chain(&total.rates));
    report.gaps = gaps;
    Ok(StepResult {
        sources: total.rates.into_iter().collect(),
        ..finish(&context, report, true, "Wrote the dossier").await
    })
}
