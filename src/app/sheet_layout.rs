//! What the user says of a table that cannot be told from the file: its columns, its scale and its order of dates.

use crate::domain::{folded, shorten};
use crate::playbooks::travel::Words;

const ROLES: [&str; 13] = [
    "text", "venue", "rating", "scale", "source", "positive", "negative", "price", "date", "currency",
    "provider", "check in", "place",
];

#[derive(Debug, Clone, Default)]
pub struct Layout {
    named: Vec<Named>,
    /// The best possible rating.
    pub(super) scale: Option<f64>,
    pub(super) is_day_first: Option<bool>,
}

#[derive(Debug, Clone)]
struct Named {
    role: String,
    header: String,
}

/// A column that a table may have.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub role: &'static str,
    /// Its usual headers, folded and separated by commas.
    pub headers: &'a str,
}

impl Layout {
    /// Each of `columns` is like `venue=Property Name`.
    pub fn read(columns: &[String], scale: Option<u32>, date_order: Option<&str>) -> Result<Self, String> {
        let mut named = Vec::new();
        for given in columns {
            let (role, header) = given.split_once('=').unwrap_or((given, ""));
            let role = folded(role).replace("hotel", "venue");
            if !ROLES.contains(&role.as_str()) || folded(header).is_empty() {
                return Err(format!(
                    "--column: {:?} is not like venue=Property. Before the sign, write one of: {}",
                    shorten(given, 60),
                    ROLES.join(", ")
                ));
            }
            named.push(Named { role, header: header.trim().to_owned() });
        }
        if scale.is_some_and(|best| !(2..=100).contains(&best)) {
            return Err("--scale: give the best possible rating, such as 5, 10 or 100".to_owned());
        }
        let is_day_first = match date_order.map(folded).as_deref() {
            None => None,
            Some("day first" | "dmy") => Some(true),
            Some("month first" | "mdy") => Some(false),
            Some(_) => return Err("--date-order: write day-first or month-first".to_owned()),
        };
        Ok(Self { named, scale: scale.map(f64::from), is_day_first })
    }

    pub(super) fn header(&self, role: &str) -> Option<&str> {
        self.named.iter().rfind(|named| named.role == role).map(|named| named.header.as_str())
    }
}

/// Which header was read as what.
pub(super) fn told(columns: &[Column<'_>], head: &[String], words: Words) -> String {
    let mut listed = Vec::new();
    for (place, (column, name)) in columns.iter().zip(head).enumerate() {
        if !name.is_empty() && !head[place + 1..].contains(name) {
            listed.push(
                words.say("column", &[("name", &shorten(name, 40)), ("role", &words.term(column.role))]),
            );
        }
    }
    words.say("columns", &[("columns", &listed.join(", "))])
}
