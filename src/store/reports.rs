//! A mission's report, and the earlier ones that a retry has replaced.

use rusqlite::params;

use super::{Json, Sql, Tx, json};
use crate::domain::{MissionId, Origin, Report, folded};

impl Tx<'_> {
    /// The report before it, if there is one, is kept.
    pub fn set_report(&self, report: &Report) -> Sql<()> {
        let id = report.id.as_str();
        let keep = "INSERT INTO earlier_reports
            SELECT ?1, (SELECT count(*) + 1 FROM earlier_reports WHERE mission = ?1), report
            FROM reports WHERE mission = ?1";
        self.run(keep, [id])?;
        let mut words: String = report.claims().map(|claim| format!(" {}", folded(&claim.text))).collect();

        for source in &report.sources {
            let name = match source.origin {
                Origin::File => source.uri.rsplit(['/', '\\']).next().unwrap_or_default(),
                _ => "",
            };
            // A name is found whole, and by each of its parts.
            words += &format!(" {}", folded(&format!("{} {name} {}", source.title, name.replace('.', " "))));
        }
        let words = format!(" {}{words}", folded(&format!("{} {}", report.question, report.heading())));
        self.run("INSERT OR REPLACE INTO reports VALUES (?, ?, ?)", params![id, words, Json(report)])
            .map(drop)
    }

    pub fn report(&self, id: &MissionId) -> Sql<Option<Report>> {
        self.first("SELECT report FROM reports WHERE mission = ?", [id.as_str()], |row| json(row, 0))
    }

    /// Every report of the mission, the oldest first. Revision 1 is the first of them.
    pub fn revisions(&self, id: &MissionId) -> Sql<Vec<Report>> {
        let mut reports = Vec::new();
        // A home of the first format is read as it is where it cannot be written.
        if self.sql.table_exists(None::<&str>, "earlier_reports")? {
            let sql = "SELECT report FROM earlier_reports WHERE mission = ? ORDER BY revision";
            reports = self.all(sql, [id.as_str()], |row| json(row, 0))?;
        }
        reports.extend(self.report(id)?);
        Ok(reports)
    }
}
