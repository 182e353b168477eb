//! A trip: the specialists side by side, the sights, and then one dossier.
//!
//! Its task holds only the briefs. The traveller's profile is never stored.

use std::sync::Arc;

use futures_util::FutureExt;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::currency::Converter;
use super::venues;
use crate::domain::{
    Claim, Cost, Findings, Gap, Lang, Money, Outcome, Section, SectionKind, Sighting, Source,
};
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
    /// Whose sights are wanted, if any are.
    pub town: Option<String>,
    pub currency: String,
    pub briefs: Vec<Brief>,
}

pub(in crate::playbooks) const PLAYBOOK: Playbook = Playbook {
    kind: KIND,
    title: Title::Typed,
    first_steps: |task| first_steps(&task.input),
    steps: &[
        Step { kind: SIGHTS, run: |job, context| sights(job, context).boxed() },
        Step { kind: DOSSIER, run: |job, context| dossier(job, context).boxed() },
    ],
};

fn first_steps(input: &Value) -> Outcome<Vec<StepSpec>> {
    let trip: Trip = decode(input)?;
    let mut steps: Vec<_> = trip.briefs.iter().map(|brief| job::step(brief, trip.briefs.len() + 1)).collect();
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
        let more = [("Price", &listing.price_range), ("Hours", &listing.hours)].map(|(label, fact)| {
            fact.as_ref().map(|fact| format!(" {label}: {}.", fact.trim_end_matches('.')))
        });
        let text = format!("{}: “{about}”{}", listing.name, more.into_iter().flatten().collect::<String>());
        Some(Claim::stated(
            text,
            ["description", "price_range", "hours"].map(|fact| sight.quotes(fact)).concat(),
        ))
    };
    // Its writers give a picture to the sights that matter most.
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
    let answers: Vec<(String, Findings)> = job.outputs(job::CONSULT)?;
    let mut gaps: Vec<Gap> = job.gaps().cloned().collect();
    if !answers.is_empty() && answers.iter().all(|(_, findings)| findings.failure().is_some()) {
        Findings::failed(merged(gaps.iter())).failure().map_or(Ok(()), Err)?;
    }
    let mut report = blank_report(&job, KIND, &title, Lang::EN);
    let (mut costs, total, rates) = costs(&context, &answers, &currency, &mut gaps).await;
    report.summary.extend(costs.pop());
    for (_, findings) in &answers {
        report.summary.extend(findings.summary.iter().cloned());
        report.sections.extend(findings.sections.iter().cloned());
        report.assumptions.extend(findings.assumptions.iter().cloned());
    }
    let sights = job.outputs::<Vec<Claim>>(SIGHTS)?.concat();
    report
        .sections
        .extend((!sights.is_empty()).then(|| Section::new(SectionKind::Topic, "Sights").with_list(sights)));
    report.sections.splice(
        0..0,
        (!costs.is_empty()).then(|| Section::new(SectionKind::Topic, "Costs").with_list(costs)),
    );
    let specialists: Value =
        answers.iter().map(|(name, findings)| (name.clone(), job::record(findings))).collect();
    report.data = json!({"specialists": specialists, "total": total});
    report.list_sources(job.sources().chain(&rates));
    report.gaps = gaps;
    Ok(StepResult {
        sources: rates.into_iter().collect(),
        ..finish(&context, report, true, "Wrote the dossier").await
    })
}

/// Each cost and then their total; that total as data; and the exchange rates that it used.
async fn costs(
    context: &Context,
    answers: &[(String, Findings)],
    currency: &str,
    gaps: &mut Vec<Gap>,
) -> (Vec<Claim>, Value, Option<Arc<Source>>) {
    let all: Vec<&Cost> = answers.iter().flat_map(|(_, findings)| &findings.costs).collect();
    let converter =
        Converter::new(context, currency, all.iter().map(|cost| cost.currency.as_str()), gaps).await;
    let converted = |cost: &Cost| {
        converter
            .convert(cost.low, &cost.currency)
            .zip(converter.convert(cost.high, &cost.currency))
            .filter(|_| cost.claim.verdict.holds())
    };
    let counts = |agent: &str| {
        answers.iter().any(|(name, findings)| {
            name == agent && findings.costs.iter().any(|cost| converted(cost).is_some())
        })
    };
    let mut left_out = vec![
        "flights",
        "local transport",
        if counts("dining") { "other meals" } else { "meals" },
        "tickets",
        "visa fees",
    ];
    left_out.extend((!counts("hotels")).then_some("the hotel"));
    left_out.extend(
        all.iter()
            .any(|cost| converted(cost).is_none())
            .then_some("a cost that could not be checked or converted"),
    );
    let parts: Vec<(Decimal, Decimal)> = all.iter().filter_map(|cost| converted(cost)).collect();
    let (low, high): (Decimal, Decimal) =
        (parts.iter().map(|part| part.0).sum(), parts.iter().map(|part| part.1).sum());
    let text = match parts.is_empty() {
        true => format!(
            "There is no total, since {}. Flights are never counted.",
            if all.is_empty() {
                "no price was found".to_owned()
            } else {
                format!("no cost could be checked and converted to {currency}")
            }
        ),
        false => format!(
            "The costs that were found come to {}. That leaves out: {}.",
            Money::range(low, high, currency),
            left_out.join(", ")
        ),
    };
    let quotes = all
        .iter()
        .filter(|cost| converted(cost).is_some())
        .flat_map(|cost| [cost.claim.quotes.clone(), converter.quotes(&cost.currency)].concat());
    let total = Claim {
        quotes: quotes.collect(),
        ..Claim::computed(text, "the sum of the costs", json!({"costs": parts}))
    };
    let rates = converter.note().map(|note| Claim::stated(note, Vec::new()));
    let claims = all.iter().map(|cost| cost.claim.clone()).chain(rates).chain([total]).collect();
    let data = (!parts.is_empty())
        .then(|| json!({"low": low, "high": high, "currency": currency, "leaves_out": left_out}));
    (claims, json!(data), converter.source())
}
