//! An optional last step for any playbook: Perplexity's own answer, with each sentence checked against the
//! pages that it cites.

use std::sync::Arc;

use futures_util::future::join_all;
use rayon::prelude::*;
use serde_json::json;

use super::{WORDING, distinct, status, verifying_models};
use crate::config::Judging;
use crate::domain::{Claim, Outcome, ReportStatus, Section, SectionKind, Source, Verdict};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::text::Inference;
use crate::verify::{self, Cited, Marked};

pub const STEP: &str = "synthesis";
const MOST_LEADS: usize = 10;

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let mut report = job.report()?;
    let (had_evidence, lang) = (report.status != ReportStatus::NoEvidence, report.lang);
    context.narrate("Asking Perplexity").await;
    let (sentences, mut leads) = match context.ask_perplexity(&job.input::<String>()?).await {
        Ok(synthesis) => (verify::sentences_with_marks(&synthesis.text, lang), synthesis.leads),
        Err(failure) => {
            report.gaps.push(failure.about("Perplexity"));
            Default::default()
        }
    };
    leads.retain(|(_, url)| job.settings.filters.admit_url(url));
    leads.sort_by_key(|(number, _)| !sentences.iter().any(|sentence| sentence.marks.contains(number)));
    leads.truncate(MOST_LEADS);
    let mut read = Vec::new();
    for ((number, url), outcome) in
        leads.iter().zip(join_all(leads.iter().map(|(_, url)| context.read_page(url))).await)
    {
        match outcome {
            Ok(source) => read.push((*number, source)),
            Err(failure) if report.gaps.iter().all(|gap| gap.subject != url.as_str()) => {
                report.gaps.push(failure.about(url.as_str()))
            }
            Err(_) => {}
        }
    }
    let sources = distinct(read.iter().map(|(_, source)| source));
    let models = if read.is_empty() { None } else { verifying_models(&context, lang).await.ok() };
    let (total, strategy) = (sentences.len(), Arc::clone(&job.settings.strategy));
    let work = move |cancelled: Cancelled<'_>| {
        let leads: Vec<_> = read
            .iter()
            .map(|(number, source)| (*number, &**source, Cited::of_document(source.document())))
            .collect();
        let model = models.as_deref().map(|model| model as &dyn Inference);
        sentences
            .par_iter()
            .filter(|_| !cancelled())
            .filter_map(|sentence| check(sentence, &leads, model, &strategy.judging))
            .collect::<Vec<_>>()
    };
    let claims = context.compute(work).await?;
    let held: Vec<Claim> = claims.iter().filter(|claim| claim.verdict.holds()).cloned().collect();
    let (marked, removed) = (claims.len() - held.len(), total - claims.len());
    let note = WORDING.say(
        lang,
        "synthesis_tally",
        &[("held", &held.len()), ("marked", &marked), ("removed", &removed)],
    );
    report.data["synthesis"] = json!({"held": held.len(), "marked": marked, "removed": removed});
    if total > 0 {
        report.assumptions.push(note.clone());
    }
    report.status = status(had_evidence || !held.is_empty(), &report.gaps);
    if report.summary.is_empty() {
        report.summary = held.into_iter().take(1).collect();
    }
    if !claims.is_empty() {
        let section =
            Section::new(SectionKind::Topic, WORDING.say(lang, "synthesis", &[])).with_prose(claims);
        context.publish(&section).await;
        report.sections.push(section);
    }
    report.list_sources(&sources);
    Ok(StepResult { sources, ..StepResult::reporting(note, report) })
}

/// `None` if the sentence is to be removed. `leads` are the pages that Perplexity cites, by number. A sentence may cite
/// the wrong one, so any of them can back it.
fn check(
    sentence: &Marked,
    leads: &[(u64, &Source, Cited<'_>)],
    model: Option<&dyn Inference>,
    rules: &Judging,
) -> Option<Claim> {
    let (statement, mut cited) = (verify::with_double_quotes(&sentence.text), Vec::new());
    if leads.iter().all(|(_, source, _)| verify::has_own_link(&sentence.text, source.text()))
        && verify::has_own_link(&sentence.text, "")
    {
        return None;
    }
    let (named, others): (Vec<_>, Vec<_>) =
        leads.iter().partition(|(number, ..)| sentence.marks.contains(number));
    for (place, (_, source, prepared)) in named.iter().chain(&others).enumerate() {
        let support =
            verify::verify_against(&statement, &[prepared], model.filter(|_| place < named.len()), rules);
        let quotes =
            support.passages.iter().take(2).filter_map(|place| source.quote(place.range.clone())).collect();
        if support.verdict.holds() {
            return Some(Claim::new(sentence.text.clone(), Verdict::Supported, quotes));
        } else if place < named.len() {
            cited.push((support, quotes));
        }
    }
    // With no page to hold it against, a figure or quotation would be Perplexity's word alone.
    let is_unread = cited.is_empty() && !verify::verify(&statement, "", None, rules).is_false;
    match cited.into_iter().find(|(support, _)| !support.is_false) {
        Some((support, quotes)) => Some(Claim {
            note: Some(support.reason),
            ..Claim::new(sentence.text.clone(), Verdict::Unconfirmed, quotes)
        }),
        None => is_unread.then(|| Claim::new(sentence.text.clone(), Verdict::Unchecked, Vec::new())),
    }
}
