//! A finished report in each of its forms, and the check that its quotes hold.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{App, AppError};
use crate::domain::{Claim, MissionId, Report, Source, Verdict};
use crate::store::bundle;
use crate::{render, verify};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
    /// HTML without the text that surrounds each quote.
    HtmlQuotesOnly,
    Json,
    Bundle,
    Docx,
    Pdf,
    Bibtex,
    Csv,
    Xlsx,
}

impl Format {
    /// Each with its name, its file's extension and its media type.
    pub const ALL: [(Self, &str, &str, &str); 9] = [
        (Self::Json, "json", "json", "application/json"),
        (Self::Markdown, "md", "md", "text/markdown; charset=utf-8"),
        (Self::Html, "html", "html", "text/html; charset=utf-8"),
        (
            Self::Docx,
            "docx",
            "docx",
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        ),
        (Self::Pdf, "pdf", "pdf", "application/pdf"),
        (Self::Csv, "csv", "csv", "text/csv; charset=utf-8"),
        (Self::Xlsx, "xlsx", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        (Self::Bibtex, "bibtex", "bib", "application/x-bibtex; charset=utf-8"),
        (Self::Bundle, "bundle", "zip", "application/zip"),
    ];
}

pub fn rendered(report: &Report, sources: &[Arc<Source>], format: Format) -> std::io::Result<Vec<u8>> {
    Ok(match format {
        Format::Markdown => render::markdown(report).into_bytes(),
        Format::Html => render::html(report, sources).into_bytes(),
        Format::HtmlQuotesOnly => render::html_of_quotes(report, sources).into_bytes(),
        Format::Json => (render::json(report)? + "\n").into_bytes(),
        Format::Docx => render::docx(report)?,
        Format::Pdf => {
            let mut fonts = fontdb::Database::new();
            fonts.load_system_fonts();
            render::pdf(report, sources, &fonts).map_err(std::io::Error::other)?
        }
        Format::Bibtex => render::bibtex(report).into_bytes(),
        Format::Csv => render::csv(report)?,
        Format::Xlsx => render::xlsx(report).map_err(std::io::Error::other)?,
        Format::Bundle => {
            let readable =
                [("report.md", render::markdown(report)), ("report.html", render::html(report, sources))];
            bundle::pack(report, sources, &readable)?
        }
    })
}

#[derive(Debug, Serialize)]
pub struct Verification {
    /// The claims whose sources could be read. Unchecked is not passed.
    pub checked: usize,
    pub total: usize,
    pub claims: Vec<Claim>,
}

impl App {
    /// Checks every quote of a stored mission or of a bundle file against its snapshots, offline.
    pub async fn verify(&self, target: &str) -> Result<Verification, AppError> {
        match target.parse::<MissionId>() {
            _ if Path::new(target).is_file() => {
                let (report, sources) = bundle::unpack(Path::new(target))?;
                Ok(Verification::of(verify::recheck(&report, &sources)))
            }
            Ok(id) => self.recheck(&id).await,
            Err(error) => Err(AppError::Usage(format!("there is no such file, and {error}"))),
        }
    }

    pub async fn recheck(&self, id: &MissionId) -> Result<Verification, AppError> {
        let (report, sources) = self.engine()?.report(id).await?;
        Ok(Verification::of(verify::recheck(&report, &sources)))
    }
}

impl Verification {
    /// The worst come first.
    pub fn of(mut claims: Vec<Claim>) -> Self {
        let worst = [Verdict::Contradicted, Verdict::Unconfirmed, Verdict::Unchecked];
        claims.sort_by_key(|claim| {
            worst.iter().position(|verdict| *verdict == claim.verdict).unwrap_or(worst.len())
        });
        let checked = claims.iter().filter(|claim| claim.verdict != Verdict::Unchecked).count();
        Self { checked, total: claims.len(), claims }
    }
}
