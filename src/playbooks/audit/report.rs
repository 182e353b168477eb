//! Writes an audited report back with its verdicts, the worst first.

use serde_json::json;

use super::Audit;
use crate::domain::{Cause, Claim, Failure, Gap, Lang, Report, Section, SectionKind, SourceEntry, Verdict};
use crate::engine::Job;
use crate::playbooks::{blank_report, counted};
use crate::verify::{NoClaim, Passage};

const LOST_LINKS: &str = "Its citation marks lead to no address, as happens when a report is pasted as plain text. \
    Export it as Markdown, HTML, DOCX or PDF, with links or with references that have addresses.";
const MEANING_UNCHECKED: &str =
    "Meaning was not checked, so only claims in their source's own words could pass.";

/// Who judged the claims.
pub struct Judges {
    pub method: String,
    pub has_checked_meaning: bool,
    /// Why the second judge did not finish.
    pub failure: Option<Gap>,
}

pub fn write(
    job: &Job,
    audit: &Audit,
    claims: Vec<Claim>,
    sources: Vec<SourceEntry>,
    judges: Judges,
) -> Report {
    let count = |verdict: Verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    let total = claims.len();
    let unconfirmed = count(Verdict::Unconfirmed);
    let contradicted = count(Verdict::Contradicted);
    let checked = total - count(Verdict::Unchecked);
    let held = checked - unconfirmed - contradicted;
    let counts = json!({"checked": checked, "total": total, "held": held, "unconfirmed": unconfirmed, "contradicted": contradicted});
    let mut text = format!(
        "Checked {checked} of {total} claims: {held} hold, {unconfirmed} unconfirmed, {contradicted} contradicted. Unchecked is not passed."
    );
    if !judges.has_checked_meaning && checked > 0 {
        text += &format!(" {MEANING_UNCHECKED}");
    }
    let mut data = counts.clone();
    data["meaning_checked"] = json!(judges.has_checked_meaning);
    data["passed_over"] = json!(audit.passed_over);
    let mut sections = worst_first(audit, &claims);
    sections.extend(annotated(audit, claims));
    Report {
        summary: vec![Claim::computed(text, "count of verdicts", counts)],
        sections,
        method: Some(judges.method + &passed_over(audit)),
        gaps: gaps(audit).into_iter().chain(job.gaps().cloned()).chain(judges.failure).collect(),
        sources,
        data,
        ..blank_report(job, super::KIND, &audit.title, Lang::EN)
    }
}

fn worst_first(audit: &Audit, claims: &[Claim]) -> Vec<Section> {
    let groups = [
        (Verdict::Contradicted, "Contradicted"),
        (Verdict::Unconfirmed, "Not found in the source"),
        (Verdict::Unchecked, "Could not be checked"),
    ];
    let mut sections = Vec::new();
    for (verdict, title) in groups {
        let found = claims
            .iter()
            .zip(audit.sentences())
            .filter(|(claim, citing)| claim.verdict == verdict && !citing.cites.is_empty());
        let found: Vec<Claim> = found.map(|(claim, _)| claim.clone()).collect();
        if !found.is_empty() {
            sections.push(Section::new(SectionKind::Verdicts, title).with_list(found));
        }
    }
    sections
}

fn annotated(audit: &Audit, claims: Vec<Claim>) -> Vec<Section> {
    let mut claims = claims.into_iter();
    let mut sections = vec![Section::new(SectionKind::Annotated, "The report, annotated")];
    for passage in &audit.passages {
        match passage {
            Passage::Heading(title) if !sections[0].claims.is_empty() => {
                sections.push(Section::new(SectionKind::Annotated, title))
            }
            Passage::Heading(_) => {}
            Passage::Paragraph(sentences) => {
                let section =
                    sections.pop().map(|section| section.with_list(claims.by_ref().take(sentences.len())));
                sections.extend(section);
            }
        }
    }
    sections.retain(|section| !section.claims.is_empty());
    sections
}

fn passed_over(audit: &Audit) -> String {
    let name = |what: &NoClaim| match what {
        NoClaim::Heading => "heading",
        NoClaim::Question => "question",
        NoClaim::Fragment => "short fragment",
        NoClaim::Code => "code block",
        NoClaim::Reference => "reference",
    };
    let all: Vec<String> =
        audit.passed_over.iter().map(|(what, count)| counted(*count, name(what))).collect();
    if all.is_empty() { String::new() } else { format!(" Not taken for claims: {}.", all.join(", ")) }
}

/// The gaps in the audited report itself, such as lost links, as opposed to those in its sources.
fn gaps(audit: &Audit) -> Vec<Gap> {
    let mut failures = Vec::new();
    if let Some(id) = &audit.mission {
        let failure =
            Failure::new(Cause::NotFound, "corrobora wrote it from snapshots that this file does not hold");
        failures.push(
            failure.remedy(format!(
                "To check it against them, run `corrobora verify {id}`, or verify its bundle."
            )),
        );
    } else if audit.sentences().any(|citing| citing.lost_its_link)
        || audit.sentences().all(|citing| citing.cites.is_empty())
    {
        failures.push(Failure::new(Cause::NotFound, "links are missing").remedy(LOST_LINKS));
    }
    failures.extend(audit.unread.iter().map(|unread| Failure::new(Cause::Invalid, unread.clone())));
    failures.into_iter().map(|failure| failure.about("The report")).collect()
}
