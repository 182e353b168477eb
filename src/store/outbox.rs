//! The durable queue of mail.

use chrono::{DateTime, Utc};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Json, Sql, Tx, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Queued,
    Sending,
    Sent,
    /// It was being handed over when the process or the connection ended. Only the user sends it again.
    OutcomeUnknown,
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Letter {
    pub number: i64,
    pub mission: String,
    pub sender: String,
    pub recipient: String,
    pub subject: String,
    pub state: Delivery,
    pub attempts: u32,
    pub error: Option<String>,
    pub updated_at: DateTime<Utc>,
}

impl Tx<'_> {
    /// Queues a letter and returns its number. If the recipient already has one with the same `once`, returns that
    /// one's.
    pub fn post(&self, once: &str, letter: &Letter, message: &[u8]) -> Sql<i64> {
        let sql = "SELECT number FROM outbox WHERE once = ? AND recipient = ?";
        if let Some(number) = self.first(sql, [once, &letter.recipient], |row| row.get(0))? {
            return Ok(number);
        }
        let sql = "INSERT INTO outbox (once, mission, sender, recipient, subject, message, state, updated_at)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING number";
        let row = params![
            once,
            letter.mission,
            letter.sender,
            letter.recipient,
            letter.subject,
            message,
            Json(letter.state),
            letter.updated_at
        ];
        self.all(sql, row, |row| row.get(0))?.pop().ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    pub fn letters(&self) -> Sql<Vec<Letter>> {
        let sql = "SELECT number, mission, sender, recipient, subject, state, attempts, error, updated_at FROM outbox ORDER BY number";
        self.all(sql, [], |row| {
            Ok(Letter {
                number: row.get(0)?,
                mission: row.get(1)?,
                sender: row.get(2)?,
                recipient: row.get(3)?,
                subject: row.get(4)?,
                state: json(row, 5)?,
                attempts: row.get(6)?,
                error: row.get(7)?,
                updated_at: row.get(8)?,
            })
        })
    }

    pub fn message(&self, number: i64) -> Sql<Vec<u8>> {
        Ok(self
            .first("SELECT message FROM outbox WHERE number = ?", [number], |row| row.get(0))?
            .unwrap_or_default())
    }

    pub fn update_letter(&self, letter: &Letter) -> Sql<()> {
        let sql = "UPDATE outbox SET state = ?, attempts = ?, error = ?, updated_at = ?, message = iif(?, x'', message) WHERE number = ?";
        self.run(
            sql,
            params![
                Json(letter.state),
                letter.attempts,
                letter.error,
                Utc::now(),
                letter.state == Delivery::Sent,
                letter.number
            ],
        )
        .map(drop)
    }
}
