//! Gives each sentence of an audited report its verdict, and writes the report back, worst first.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::Audit;
use super::cited::{self, Cited};
use crate::config::Judging;
use crate::domain::{
    Cause, Claim, Failure, Lang, Outcome, Report, Section, SectionKind, Source, SourceEntry, SourceId,
    Verdict,
};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::finish;
use crate::text::Inference;
use crate::verify::{self, Citing, Passage};

pub const STEP: &str = "verdicts";

const LOST_LINKS: &str = "Its citation marks lead to no address, as happens when a report is pasted as plain text. \
    Export it as Markdown, HTML or DOCX, with links or numbered references. Citations by author and year are not followed.";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let audit: Audit = job.input()?;
    let cited: Cited =
        job.outputs(cited::STEP)?.pop().ok_or_else(|| Failure::new(Cause::Invalid, "nothing was read"))?;
    let sources: Vec<Arc<Source>> = job.sources().cloned().collect();
    let models = if sources.is_empty() {
        Err(Failure::new(Cause::Policy, "nothing was read"))
    } else {
        context.models(&[crate::text::Need::Inference]).await
    };
    let method = crate::playbooks::method(models.as_ref(), Lang::EN);
    context.narrate(format!("Checking {} claims", audit.sentences().count())).await;
    let work = move |cancelled: Cancelled<'_>| {
        let model = models.as_deref().ok().map(|model| model as &dyn Inference);
        let prepared: HashMap<_, _> = sources
            .par_iter()
            .map(|source| (source.id(), (&**source, verify::Cited::new(source.text()))))
            .collect();
        let checker = Checker { cited: &cited, prepared, model, rules: &job.settings.strategy.judging };
        let sentences: Vec<&Citing> = audit.sentences().collect();
        let claims: Vec<Claim> =
            sentences.par_iter().filter(|_| !cancelled()).map(|citing| checker.check(citing)).collect();
        let entry = |source: &Arc<Source>| SourceEntry {
            retracted: cited.retracted.contains(source.id()),
            ..SourceEntry::from(&**source)
        };
        write(&job, &audit, claims, sources.iter().map(entry).collect(), method)
    };
    let report = context.compute(work).await?;
    let note = report.summary.first().map(|tally| tally.text.clone()).unwrap_or_default();
    let has_evidence = report.data["checked"] != 0;
    Ok(finish(&context, report, has_evidence, note).await)
}

struct Checker<'a> {
    cited: &'a Cited,
    prepared: HashMap<&'a SourceId, (&'a Source, verify::Cited<'a>)>,
    model: Option<&'a dyn Inference>,
    rules: &'a Judging,
}

impl Checker<'_> {
    /// One source that backs the sentence is enough. It is never unconfirmed while one is unread.
    fn check(&self, citing: &Citing) -> Claim {
        let unchecked = |why: String| Claim {
            note: Some(why),
            ..Claim::new(citing.text.clone(), Verdict::Unchecked, Vec::new())
        };
        let mut claims = Vec::new();
        for cite in &citing.cites {
            let claim = match self.cited.read.get(&cite.url) {
                Some(Ok(id)) => self.against(citing, id),
                Some(Err(why)) => Some(unchecked(format!("{} could not be read: {why}", cite.url))),
                None => None,
            };
            match claim {
                Some(claim) if claim.verdict.holds() => return claim,
                other => claims.extend(other),
            }
        }
        if let Some(claim) = self.jointly(citing) {
            return claim;
        }
        let telling = [Verdict::Contradicted, Verdict::Unchecked, Verdict::Unconfirmed];
        let none = || {
            unchecked(
                if citing.lost_its_link { "its citation leads to no address" } else { "it cites no source" }
                    .to_owned(),
            )
        };
        claims
            .into_iter()
            .min_by_key(|claim| telling.iter().position(|verdict| *verdict == claim.verdict))
            .unwrap_or_else(none)
    }

    /// A sentence with several citations may take one fact from each.
    fn jointly(&self, citing: &Citing) -> Option<Claim> {
        let ids: Vec<&SourceId> =
            citing.cites.iter().filter_map(|cite| self.cited.read.get(&cite.url)?.as_ref().ok()).collect();
        let (first, second) = [", and ", "; ", ", while ", ", but ", " and "]
            .iter()
            .find_map(|joint| citing.text.split_once(joint))?;
        let backed = |clause: &str| {
            let part = Citing { text: clause.to_owned(), ..citing.clone() };
            let is_statement = ids.len() > 1 && clause.split(' ').count() > 3;
            ids.iter()
                .filter(|_| is_statement)
                .find_map(|id| self.against(&part, id).filter(|claim| claim.verdict.holds()))
        };
        let (first, second) = (backed(first)?, backed(second)?);
        let quotes = [first.quotes, second.quotes].concat();
        Some(Claim {
            note: first.note.or(second.note),
            ..Claim::new(citing.text.clone(), Verdict::Supported, quotes)
        })
    }

    fn against(&self, citing: &Citing, id: &SourceId) -> Option<Claim> {
        let (source, prepared) = self.prepared.get(id)?;
        let support = prepared.verify(&citing.text, self.model, self.rules);
        let quotes = support.passages.into_iter().take(2).filter_map(|range| source.quote(range)).collect();
        let mut claim =
            Claim { note: support.reason, ..Claim::new(citing.text.clone(), support.verdict, quotes) };
        // It may differ from the source's own words in its quotation marks or spacing.
        if claim.verdict == Verdict::Quoted && !claim.repeats_its_quote() {
            claim.verdict = Verdict::Supported;
        }
        if self.cited.retracted.contains(id) {
            claim.note = Some(
                claim
                    .note
                    .iter()
                    .fold("its source has been retracted".to_owned(), |note, why| format!("{why}; {note}")),
            );
        }
        Some(claim)
    }
}

fn write(job: &Job, audit: &Audit, claims: Vec<Claim>, sources: Vec<SourceEntry>, method: String) -> Report {
    let count = |test: &dyn Fn(Verdict) -> bool| claims.iter().filter(|claim| test(claim.verdict)).count();
    let (total, checked, held) =
        (claims.len(), count(&|verdict| verdict != Verdict::Unchecked), count(&Verdict::holds));
    let contradicted = count(&|verdict| verdict == Verdict::Contradicted);
    let unconfirmed = checked - held - contradicted;
    let counts = json!({"checked": checked, "total": total, "held": held, "unconfirmed": unconfirmed, "contradicted": contradicted});
    let text = format!(
        "Checked {checked} of {total} claims: {held} hold, {unconfirmed} unconfirmed, {contradicted} contradicted. Unchecked is not passed."
    );

    let groups = [
        (Verdict::Contradicted, "Contradicted"),
        (Verdict::Unconfirmed, "Not found in the source"),
        (Verdict::Unchecked, "Could not be checked"),
    ];
    let mut sections = Vec::new();
    for (verdict, title) in groups {
        let cites = audit.sentences().map(|citing| !citing.cites.is_empty());
        let found: Vec<_> = claims
            .iter()
            .zip(cites)
            .filter(|(claim, cites)| claim.verdict == verdict && *cites)
            .map(|(claim, _)| claim.clone())
            .collect();
        sections
            .extend((!found.is_empty()).then(|| Section::new(SectionKind::Verdicts, title).with_list(found)));
    }
    let (mut claims, mut annotated) =
        (claims.into_iter(), vec![Section::new(SectionKind::Annotated, "The report, annotated")]);
    for passage in &audit.passages {
        match passage {
            Passage::Heading(title) if annotated.iter().any(|section| !section.claims.is_empty()) => {
                annotated.push(Section::new(SectionKind::Annotated, title))
            }
            Passage::Heading(_) => {}
            Passage::Paragraph(sentences) => {
                let section =
                    annotated.pop().map(|section| section.with_list(claims.by_ref().take(sentences.len())));
                annotated.extend(section);
            }
        }
    }
    sections.extend(annotated.into_iter().filter(|section| !section.claims.is_empty()));

    let mut gaps: Vec<_> = job.gaps().cloned().collect();
    if let Some(id) = &audit.mission {
        let failure =
            Failure::new(Cause::NotFound, "corrobora wrote it from snapshots that this file does not hold");
        let remedy = format!("To check it against them, run `corrobora verify {id}`, or verify its bundle.");
        gaps.insert(0, failure.remedy(remedy).about("The report"));
    } else if audit.sentences().any(|citing| citing.lost_its_link)
        || audit.sentences().all(|citing| citing.cites.is_empty())
    {
        gaps.insert(
            0,
            Failure::new(Cause::NotFound, "links are missing").remedy(LOST_LINKS).about("The report"),
        );
    }
    Report {
        summary: vec![Claim::computed(text, "count of verdicts", counts.clone())],
        sections,
        method: Some(method),
        gaps,
        sources,
        data: counts,
        ..crate::playbooks::blank_report(job, super::KIND, &audit.title, Lang::EN)
    }
}
