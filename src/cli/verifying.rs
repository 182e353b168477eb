//! `verify`, of a mission, a bundle or anybody's report.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::running::{conclude, finish, watched};
use super::{Exit, Output, mailing};
use crate::app::{App, AppError, Format, Verification, input};
use crate::domain::{Claim, MissionId, SectionKind, Verdict, shorten};
use crate::store::bundle::is_bundle;

/// Rechecks a mission or a bundle, and audits any other file, or standard input for `-`.
pub async fn run(
    app: &App,
    target: &str,
    docs: &[PathBuf],
    id: Option<MissionId>,
    output: &Output,
) -> Result<Exit, AppError> {
    let file = Path::new(target);
    let is_large_archive = file.extension().is_some_and(|extension| extension == "zip");
    let bytes =
        (target == "-" || (file.is_file() && !is_large_archive)).then(|| input::bytes(file)).transpose()?;
    let Some(bytes) = bytes.filter(|bytes| !is_bundle(bytes)) else {
        return recheck(app, target, output).await;
    };
    let name = file
        .file_name()
        .filter(|_| target != "-")
        .map_or("the pasted report".into(), |name| name.to_string_lossy());
    let ended = watched(app, app.audit(&name, bytes, docs, id), output, true).await?;
    let Some((report, _)) = &ended.report else { return conclude(&ended, output) };
    let annotated = report.sections.iter().filter(|section| section.kind == SectionKind::Annotated);
    let Verification { checked, total, claims } =
        Verification::of(annotated.flat_map(|section| section.claims.clone()).collect());
    let fails = checked == 0
        || claims.iter().any(|claim| matches!(claim.verdict, Verdict::Contradicted | Verdict::Unconfirmed));
    if output.is_json() {
        output.json(&json!({
            "id": report.id,
            "summary": report.summary.first().map(|tally| &tally.text),
            "checked": checked,
            "total": total,
            "meaning_checked": report.data["meaning_checked"],
            "passed_over": report.data["passed_over"],
            "claims": claims,
            "gaps": report.gaps,
            "sources": report.sources,
        }))?;
    } else {
        finish(app, &ended, output)?;
    }
    mailing::send(app, &ended, &[], if fails { Exit::Unsupported } else { Exit::Done }, output).await
}

async fn recheck(app: &App, target: &str, output: &Output) -> Result<Exit, AppError> {
    if !matches!(output.format, Format::Markdown | Format::Json) {
        return Err(AppError::Usage("the check of a mission or a bundle is given as md or json. `export` writes its report in other forms".to_owned()));
    }
    let verification = app.verify(target).await?;
    let failing: Vec<&Claim> = verification.claims.iter().filter(|claim| !claim.verdict.holds()).collect();
    output.record(&verification, || {
        let line = |claim: &&Claim| {
            format!(
                "{}: {}\n  {}\n",
                claim.verdict.name(),
                claim.note.as_deref().unwrap_or_default(),
                shorten(&claim.text, 200)
            )
        };
        let (checked, total) = (verification.checked, verification.total);
        format!(
            "{}Checked {checked} of {total} claims: {} hold.",
            failing.iter().map(line).collect::<String>(),
            total - failing.len()
        )
    })?;
    Ok(if failing.is_empty() { Exit::Done } else { Exit::Unsupported })
}
