//! How every playbook begins and ends its report.

use std::collections::HashSet;
use std::sync::Arc;

use crate::domain::{Cause, Gap, Lang, Phrases, Report, ReportStatus, Section, SectionKind, Source};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;

pub const CUT_SHORT: &str = "The research was cut short";

/// Merges the report's gaps, gives it its status, and streams it.
pub async fn finish(
    context: &Context,
    mut report: Report,
    has_evidence: bool,
    note: impl Into<String>,
) -> StepResult {
    report.gaps = merged(report.gaps.iter());
    report.status = status(has_evidence, &report.gaps);
    publish(context, &report).await;
    StepResult::reporting(note, report)
}

/// Each gap once. A spent cap is one gap, however many calls it stopped.
pub fn merged<'a>(gaps: impl Iterator<Item = &'a Gap>) -> Vec<Gap> {
    let mut seen = HashSet::new();
    let named = gaps.map(|gap| match gap.cause {
        Cause::Cap => Gap { subject: CUT_SHORT.to_owned(), ..gap.clone() },
        _ => gap.clone(),
    });
    named.filter(|gap| seen.insert((gap.subject.clone(), gap.cause))).collect()
}

/// A report that says nothing yet.
pub fn blank_report(job: &Job, kind: &str, question: &str, lang: Lang) -> Report {
    Report {
        lang,
        strategy_version: job.settings.strategy.version,
        ..Report::blank(job.mission.clone(), kind, question, job.now)
    }
}

/// Each snapshot once.
pub fn distinct<'a>(sources: impl IntoIterator<Item = &'a Arc<Source>>) -> Vec<Arc<Source>> {
    let mut seen = HashSet::new();
    sources.into_iter().filter(|source| seen.insert(source.id())).cloned().collect()
}

pub fn status(has_evidence: bool, gaps: &[Gap]) -> ReportStatus {
    match (has_evidence, gaps.is_empty()) {
        (true, true) => ReportStatus::Success,
        // Research that was cut short cannot say that there is no evidence.
        (false, _) if gaps.iter().all(|gap| gap.cause != Cause::Cap) => ReportStatus::NoEvidence,
        _ => ReportStatus::Partial,
    }
}

/// Streams the summary and the sections. Those that were streamed already are not sent again.
async fn publish(context: &Context, report: &Report) {
    let summary = Section::new(SectionKind::Summary, &Phrases::of(report.lang).summary)
        .with_list(report.summary.clone());
    for section in
        std::iter::once(&summary).chain(&report.sections).filter(|section| !section.claims.is_empty())
    {
        context.publish(section).await;
    }
}
