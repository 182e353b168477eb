//! The history of hotels' prices. One seen on the web stays. One from a file goes with its mission.

use std::collections::HashSet;

use chrono::NaiveDate;
use rusqlite::params;

use super::{Json, Sql, Tx, json};
use crate::domain::{MissionId, PriceSeen};

/// What makes two prices from files the price of one thing.
#[derive(PartialEq, Eq, Hash)]
struct Subject<'a> {
    place: &'a str,
    hotel: &'a str,
    provider: &'a str,
    on: NaiveDate,
    check_in: Option<NaiveDate>,
}

impl<'a> Subject<'a> {
    fn of(seen: &'a PriceSeen) -> Self {
        let PriceSeen { place, hotel, provider, on, check_in, .. } = seen;
        Self { place, hotel, provider, on: *on, check_in: *check_in }
    }
}

/// A hotel that has a history.
#[derive(Debug, Clone, serde::Serialize)]
pub struct PricedHotel {
    pub hotel: String,
    /// Empty if it is not known.
    pub place: String,
}

impl Tx<'_> {
    /// A price that is there already is kept once.
    pub fn keep_prices(&self, mission: &MissionId, prices: Vec<PriceSeen>) -> Sql<()> {
        // A retry imports the mission's file again.
        self.run("DELETE FROM imported_prices WHERE mission = ?", [mission.as_str()])?;
        for seen in prices {
            if seen.is_imported() {
                let row = params![mission.as_str(), seen.place, Json(&seen)];
                self.run("INSERT INTO imported_prices VALUES (?, ?, ?)", row)?;
            } else {
                self.run("INSERT OR IGNORE INTO prices VALUES (?, ?)", params![seen.place, Json(&seen)])?;
            }
        }
        Ok(())
    }

    /// The prices seen in `places`, and those whose place is unknown. A later import hides an earlier one's price
    /// of the same hotel, seller, day and stay, so that a slip can be corrected.
    pub fn prices(&self, places: &[String]) -> Sql<Vec<PriceSeen>> {
        // An import is numbered by its mission, and the prices that belong to none count as the oldest.
        let sql = "WITH wanted (place) AS (SELECT '' UNION SELECT value FROM json_each(?))
            SELECT seen, 0 AS import FROM prices WHERE place IN wanted
            UNION SELECT seen, missions.rowid FROM imported_prices JOIN missions ON id = mission WHERE place IN wanted
            ORDER BY import DESC, seen";
        let mut imports: Vec<i64> = Vec::new();
        let mut prices: Vec<PriceSeen> = self.all(sql, [Json(places)], |row| {
            imports.push(row.get(1)?);
            json(row, 0)
        })?;
        let mut hidden = hidden_rows(&prices, &imports).into_iter();
        prices.retain(|_| hidden.next() != Some(true));
        Ok(prices)
    }

    pub fn priced_hotels(&self) -> Sql<Vec<PricedHotel>> {
        let sql = "SELECT seen ->> 'hotel', place FROM prices UNION SELECT seen ->> 'hotel', place FROM imported_prices";
        self.all(sql, [], |row| Ok(PricedHotel { hotel: row.get(0)?, place: row.get(1)? }))
    }

    /// A step journals the whole history of its places, other missions' imports included. Once the step has ended
    /// that is never read again, since a retry asks the history anew.
    pub(super) fn drop_journaled_prices(&self) -> Sql<()> {
        let sql = "DELETE FROM journal WHERE capability = 'local' AND step = 'prices'
AND mission IN (SELECT mission FROM steps WHERE path = 'prices' AND result != 'null')";
        self.run(sql, []).map(drop)
    }

    /// Removes a hotel's prices, and returns how many there were.
    pub fn forget_prices(&self, hotel: &PricedHotel) -> Sql<usize> {
        self.drop_journaled_prices()?;
        let key = [&hotel.place, &hotel.hotel];
        let seen = self.run("DELETE FROM prices WHERE place = ? AND seen ->> 'hotel' = ?", key)?;
        Ok(seen + self.run("DELETE FROM imported_prices WHERE place = ? AND seen ->> 'hotel' = ?", key)?)
    }
}

/// For each price, whether a later import has one for the same thing. The latest import comes first.
fn hidden_rows(prices: &[PriceSeen], imports: &[i64]) -> Vec<bool> {
    let mut hidden: Vec<bool> = Vec::with_capacity(prices.len());
    let mut later = HashSet::new();
    let mut import_start = 0;
    for (row, seen) in prices.iter().enumerate() {
        if imports[row] != imports[import_start] {
            later.extend(prices[import_start..row].iter().map(Subject::of));
            import_start = row;
        }
        hidden.push(seen.is_imported() && later.contains(&Subject::of(seen)));
    }
    hidden
}
