//! The note that goes with a report sent by mail.

use super::one_line;
use super::xml::escape;
use crate::domain::{Claim, Report, ReportStatus, SectionKind, Verdict, fill};

/// The body of the mail, as plain text and as HTML. `alerts` come first.
pub fn email(report: &Report, alerts: &[String]) -> (String, String) {
    let changes = report
        .sections
        .iter()
        .filter(|section| section.kind == SectionKind::Changes)
        .filter_map(|section| section.claims.first());
    let said = |claim: &Claim| match claim.verdict {
        Verdict::Quoted => format!("“{}”", claim.text),
        verdict if verdict.holds() => claim.text.clone(),
        verdict => format!("{} ({})", claim.text, verdict.name()),
    };
    let points: Vec<String> = alerts
        .iter()
        .cloned()
        .chain(changes.chain(&report.answer).chain(&report.summary).map(said))
        .collect();
    let caveat = match report.status {
        ReportStatus::Success => "",
        ReportStatus::Partial => " Some sources could not be had: see its gaps.",
        ReportStatus::NoEvidence => " No evidence was found.",
    };
    let filled = |template: &str, spell: fn(&str) -> String, item: &str| {
        let points: String = points.iter().map(|point| fill(item, &[("point", &spell(point))])).collect();
        fill(
            template,
            &[
                ("title", &spell(report.heading())),
                ("points", &points),
                ("caveat", &caveat),
                ("id", &report.id),
                ("date", &report.created_at.date_naive()),
            ],
        )
    };
    (
        filled(include_str!("email.txt"), one_line, "- {point}\n"),
        filled(include_str!("email.html"), escape, "<li style=\"margin:8px 0\">{point}</li>"),
    )
}
