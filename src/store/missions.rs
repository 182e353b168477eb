//! The rows that describe a mission: its task, its state and its report.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use rusqlite::types::{FromSqlError, Type};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Json, Sql, Tx, json};
use crate::config::{Settings, Strategy};
use crate::domain::{EventKind, Failure, MissionId, ReportStatus, Spend, State, Trouble, Usd, folded};

const COLUMNS: &str = "id, kind, title, state, phase, percent, summary, error, calls, tokens, micro_usd, \
    elapsed_ms, refresh_of, saved_as, created_at, updated_at";

/// Where a mission stands.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Mission {
    pub id: MissionId,
    pub kind: String,
    pub title: String,
    pub state: State,
    pub phase: String,
    pub percent: u8,
    pub summary: String,
    #[serde(flatten, serialize_with = "Trouble::write")]
    #[schemars(with = "Trouble")]
    pub error: Option<Failure>,
    pub spend: Spend,
    pub elapsed_ms: u64,
    pub refresh_of: Option<MissionId>,
    pub saved_as: Option<String>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    pub next_action: String,
}

/// Everything that a mission is a function of, apart from the replies in its journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    /// The playbook's name.
    pub kind: String,
    pub title: String,
    /// The playbook's own input.
    pub input: serde_json::Value,
    /// The mission whose report this one is to be compared with.
    pub baseline: Option<MissionId>,
    pub settings: Settings,
    pub now: DateTime<Utc>,
}

impl Task {
    /// The files and folders that it reads.
    pub fn docs(&self) -> impl Iterator<Item = &str> {
        self.input["docs"].as_array().into_iter().flatten().filter_map(serde_json::Value::as_str)
    }
}

/// What another process wants of a mission's owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Pause,
    Cancel,
}

impl Tx<'_> {
    pub fn create_mission(&mut self, id: &MissionId, task: &Task, refresh_of: Option<&MissionId>) -> Sql<()> {
        self.run(
            "INSERT INTO missions (id, kind, title, state, refresh_of, created_at, updated_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
            params![
                id.as_str(),
                task.kind,
                task.title,
                State::Queued.name(),
                refresh_of.map(MissionId::as_str),
                task.now
            ],
        )?;
        self.set_task(id, task)?;
        self.push_event(id, EventKind::State { state: State::Queued }, None)
    }

    pub fn set_task(&self, id: &MissionId, task: &Task) -> Sql<()> {
        let strategy = &task.settings.strategy;
        self.put_text(strategy.sha256(), strategy.text())?;
        self.run("UPDATE missions SET title = ?2 WHERE id = ?1", [id.as_str(), &task.title])?;
        self.run(
            "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?)",
            params![id.as_str(), Json(task), strategy.sha256()],
        )?;
        for path in task.docs() {
            self.run("INSERT OR IGNORE INTO mission_paths VALUES (?, ?)", [id.as_str(), path])?;
        }
        Ok(())
    }

    pub fn task(&self, id: &MissionId) -> Sql<Task> {
        let sql = "SELECT task, text FROM tasks JOIN texts ON strategy = sha256 WHERE mission = ?";
        let task = self.first(sql, [id.as_str()], |row| {
            let mut task: Task = json(row, 0)?;
            let text = super::packed::unpack(row, 1)?;
            if text != task.settings.strategy.text() {
                task.settings.strategy =
                    Arc::new(Strategy::parse(&text).map_err(|problem| damaged(1, problem))?);
            }
            Ok(task)
        });
        task?.ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    pub fn mission(&self, id: &MissionId) -> Sql<Option<Mission>> {
        self.first(&format!("SELECT {COLUMNS} FROM missions WHERE id = ?"), [id.as_str()], mission)
    }

    /// The newest first.
    pub fn missions(&self, state: Option<State>, limit: Option<u32>) -> Sql<Vec<Mission>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM missions WHERE ?1 IS NULL OR state = ?1 ORDER BY rowid DESC LIMIT ?2"
        );
        self.all(&sql, params![state.map(State::name), limit.map_or(-1, i64::from)], mission)
    }

    /// Those whose reports have every word of `query`, at least as the start of a word. The newest first.
    pub fn search(&self, query: &str, state: Option<State>, limit: u32) -> Sql<Vec<Mission>> {
        let sql = format!(
"SELECT {COLUMNS} FROM missions JOIN reports ON id = mission WHERE (?2 IS NULL OR state = ?2) AND NOT EXISTS
             (SELECT 1 FROM json_each(?1) WHERE instr(words, value) = 0)
             ORDER BY missions.rowid DESC LIMIT ?3"
);
        // Chinese and Japanese put no space before a word.
        let term = |word: &str| {
            if word.starts_with(|c| c > '\u{2e7f}') { word.to_owned() } else { format!(" {word}") }
        };
        let terms: Vec<String> = folded(query).split_whitespace().take(12).map(term).collect();
        let mut found = self.all(&sql, params![Json(&terms), state.map(State::name), limit], mission)?;
        // A mission with no report has only its title, whose accents SQLite cannot fold.
        let sql = format!(
            "SELECT {COLUMNS} FROM missions WHERE id NOT IN (SELECT mission FROM reports) AND (?1 IS NULL OR state = ?1)"
        );
        for unfinished in self.all(&sql, params![state.map(State::name)], mission)? {
            let title = format!(" {}", folded(&unfinished.title));
            if terms.iter().all(|term| title.contains(term)) {
                found.push(unfinished);
            }
        }
        found.sort_by_key(|mission| std::cmp::Reverse(mission.created_at));
        found.truncate(limit as usize);
        Ok(found)
    }

    /// The newest mission that was asked as a follow-up of this one.
    pub fn follow_up_of(&self, id: &MissionId) -> Sql<Option<MissionId>> {
        let sql = "SELECT id FROM missions JOIN tasks ON id = mission
                   WHERE missions.rowid > (SELECT rowid FROM missions WHERE id = ?1) AND refresh_of IS NULL
                   AND iif(json_valid(task), task, '{}') ->> '$.input.previous' = ?1 ORDER BY missions.rowid DESC";
        self.first(sql, [id.as_str()], |row| mission_id(row.get(0)?))
    }

    /// The newest mission with a report on `question` in the series that began with `first`.
    pub fn latest_of_series(&self, first: &MissionId, question: &str) -> Sql<Option<MissionId>> {
        let sql = "SELECT id FROM missions JOIN reports ON id = mission
                   WHERE (id = ?1 OR refresh_of = ?1) AND report ->> 'question' = ?2
                   ORDER BY missions.rowid DESC";
        self.first(sql, [first.as_str(), question], |row| mission_id(row.get(0)?))
    }

    /// Moves the mission to `state` if that is legal, and says whether it was. A run that ends here
    /// gets its final event in the same transaction.
    pub fn transition(&mut self, id: &MissionId, state: State, error: Option<&Failure>) -> Sql<bool> {
        if !self.mission(id)?.is_some_and(|mission| mission.state.may_become(state)) {
            return Ok(false);
        }
        // A pause that was asked of a queued mission still holds when it starts.
        let sql = "UPDATE missions SET request = iif(state = 'queued' AND ?2 = 'running', request, 'null'),
                   state = ?2, error = ?3, updated_at = ?4 WHERE id = ?1";
        self.run(sql, params![id.as_str(), state.name(), Json(error), Utc::now()])?;
        self.push_event(id, EventKind::State { state }, None)?;
        if !state.is_active() {
            let sql = "SELECT report -> 'status' FROM reports WHERE mission = ?";
            let status: Option<ReportStatus> = self.first(sql, [id.as_str()], |row| json(row, 0))?;
            let status = status.filter(|_| state == State::Completed);
            self.push_event(
                id,
                EventKind::Final { state, status, next_action: state.next_action(id) },
                None,
            )?;
        }
        Ok(true)
    }

    pub fn set_progress(&mut self, id: &MissionId, phase: &str, percent: u8, elapsed_ms: u64) -> Sql<()> {
        let sql =
            "UPDATE missions SET phase = ?2, percent = ?3, elapsed_ms = ?4, updated_at = ?5 WHERE id = ?1";
        self.run(sql, params![id.as_str(), phase, percent, elapsed_ms, Utc::now()])?;
        let spend = self.mission(id)?.map(|mission| mission.spend).unwrap_or_default();
        self.push_event(id, EventKind::Progress { percent, phase: phase.to_owned(), spend }, None)
    }

    pub fn set_summary(&self, id: &MissionId, summary: &str) -> Sql<()> {
        self.run("UPDATE missions SET summary = ?2 WHERE id = ?1", [id.as_str(), summary]).map(drop)
    }

    pub fn add_spend(&self, id: &MissionId, spend: Spend, refund: Spend) -> Sql<()> {
        let sql = "UPDATE missions SET calls = calls + ?2, tokens = tokens + ?3, micro_usd = micro_usd + ?4
                   WHERE id = ?1";
        // A service may claim any cost, and SQLite's integers are signed.
        let net = |spend: u64, refund: u64| spend.min(1 << 50) as i64 - refund.min(1 << 50) as i64;
        let calls = net(spend.calls, refund.calls);
        let tokens = net(spend.tokens, refund.tokens);
        self.run(sql, params![id.as_str(), calls, tokens, net(spend.usd.0, refund.usd.0)]).map(drop)
    }

    pub fn withdraw_request(&self, id: &MissionId) -> Sql<()> {
        self.run("UPDATE missions SET request = 'null' WHERE id = ?", [id.as_str()]).map(drop)
    }

    pub fn request(&self, id: &MissionId) -> Sql<Option<Request>> {
        Ok(self
            .first("SELECT request FROM missions WHERE id = ?", [id.as_str()], |row| json(row, 0))?
            .flatten())
    }

    /// A pause never replaces a cancel.
    pub fn set_request(&self, id: &MissionId, request: Request) -> Sql<()> {
        let sql = "UPDATE missions SET request = ?2 WHERE id = ?1 AND state IN ('queued', 'running') AND request != ?3";
        self.run(sql, params![id.as_str(), Json(request), Json(Request::Cancel)]).map(drop)
    }

    /// Takes the first of `names` that no other mission has, unless this one has a name already.
    pub fn reserve_report_name(
        &self,
        id: &MissionId,
        names: impl Iterator<Item = String>,
    ) -> Sql<Option<String>> {
        if let Some(name) = self.mission(id)?.and_then(|mission| mission.saved_as) {
            return Ok(Some(name));
        }
        for name in names {
            if self.run("UPDATE OR IGNORE missions SET saved_as = ?2 WHERE id = ?1", [id.as_str(), &name])?
                > 0
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Forgets the steps and how far they got, so that the mission starts from its journal.
    pub fn start_over(&self, id: &MissionId) -> Sql<()> {
        self.run("DELETE FROM steps WHERE mission = ?", [id.as_str()])?;
        self.run("UPDATE events SET once = NULL WHERE mission = ?", [id.as_str()])?;
        self.run("UPDATE missions SET percent = 0, summary = '', saved_as = NULL WHERE id = ?", [id.as_str()])
            .map(drop)
    }
}

fn mission(row: &Row<'_>) -> Sql<Mission> {
    let id = mission_id(row.get(0)?)?;
    let state =
        row.get_ref(3)?.as_str().ok().and_then(State::named).ok_or_else(|| damaged(3, "unknown state"))?;
    Ok(Mission {
        next_action: state.next_action(&id),
        id,
        kind: row.get(1)?,
        title: row.get(2)?,
        state,
        phase: row.get(4)?,
        percent: row.get(5)?,
        summary: row.get(6)?,
        error: json(row, 7)?,
        spend: Spend { calls: row.get(8)?, tokens: row.get(9)?, usd: Usd(row.get(10)?) },
        elapsed_ms: row.get(11)?,
        refresh_of: row.get::<_, Option<String>>(12)?.map(mission_id).transpose()?,
        saved_as: row.get(13)?,
        created_at: row.get(14)?,
        updated_at: row.get(15)?,
    })
}

pub(super) fn mission_id(text: String) -> Sql<MissionId> {
    text.try_into().map_err(|error| FromSqlError::other(error).into())
}

fn damaged(column: usize, problem: impl Into<String>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, problem.into().into())
}
