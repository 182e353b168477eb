//! Sources, each text stored once however many missions read it.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::packed::{pack, pack_json, unpack, unpack_json};
use super::{Sql, Tx};
use crate::domain::{MissionId, Report, Source, SourceId};

/// How other rows name a source: one text may have been read at several times.
pub(super) type SourceRef = (SourceId, DateTime<Utc>);

impl Tx<'_> {
    pub(super) fn put_text(&self, sha256: &str, text: &str) -> Sql<()> {
        let sql = "SELECT text FROM texts WHERE sha256 = ?";
        let is_stored =
            self.first(sql, [sha256], |row| Ok(unpack(row, 0).is_ok_and(|stored| stored == text)))?;
        if is_stored != Some(true) {
            // Writing over a text that differs mends one that was damaged.
            let sql = "INSERT INTO texts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2";
            self.run(sql, params![sha256, pack(text)?])?;
        }
        Ok(())
    }

    pub(super) fn put_sources(&self, id: &MissionId, sources: &[Arc<Source>]) -> Sql<Vec<SourceRef>> {
        for source in sources {
            let pair = [id.as_str(), source.id().as_str()];
            if self
                .first("SELECT 1 FROM mission_sources WHERE mission = ? AND source = ?", pair, |_| Ok(()))?
                .is_none()
            {
                self.put_text(source.sha256(), source.text())?;
                if self
                    .first("SELECT 1 FROM sources WHERE id = ?", [source.id().as_str()], |_| Ok(()))?
                    .is_none()
                {
                    let bare = pack_json(&source.without_text())?;
                    self.run(
                        "INSERT INTO sources VALUES (?, ?, ?)",
                        params![source.id().as_str(), source.sha256(), bare],
                    )?;
                }
                self.run("INSERT INTO mission_sources VALUES (?, ?)", pair)?;
            }
        }
        Ok(sources.iter().map(|source| (source.id().clone(), source.retrieved_at())).collect())
    }

    /// Those of `refs` that are stored.
    pub(super) fn sources(&self, refs: &[SourceRef]) -> Sql<Vec<Arc<Source>>> {
        let sql = "SELECT source, text FROM sources JOIN texts USING (sha256) WHERE id = ?";
        let load = |(id, at): &SourceRef| {
            self.first(sql, [id.as_str()], |row| {
                Ok(Arc::new(unpack_json::<Source>(row, 0)?.with_text(unpack(row, 1)?, *at)))
            })
        };
        refs.iter().filter_map(|source| load(source).transpose()).collect()
    }

    /// A source that the mission has read, whether or not it has a report yet.
    pub fn source(&self, id: &MissionId, source: &str) -> Sql<Option<Arc<Source>>> {
        let sql =
            "SELECT sources.source, text FROM mission_sources JOIN sources ON id = mission_sources.source
                   JOIN texts USING (sha256) WHERE mission = ? AND id = ?";
        self.first(sql, [id.as_str(), source], |row| {
            let bare: Source = unpack_json(row, 0)?;
            let at = bare.retrieved_at();
            Ok(Arc::new(bare.with_text(unpack(row, 1)?, at)))
        })
    }

    pub fn report_with_sources(&self, id: &MissionId) -> Sql<Option<(Report, Vec<Arc<Source>>)>> {
        let Some(report) = self.report(id)? else { return Ok(None) };
        let sources = self.sources_of(&report)?;
        Ok(Some((report, sources)))
    }

    pub fn sources_of(&self, report: &Report) -> Sql<Vec<Arc<Source>>> {
        let refs: Vec<_> =
            report.sources.iter().map(|entry| (entry.id.clone(), entry.retrieved_at)).collect();
        self.sources(&refs)
    }
}
