//! The passport-index table, as its JSON or as any of its CSV files.

use serde_json::Value;

use super::{delimited, sheet};
use crate::domain::{Entry, Place, folded};

/// The rule, and the days that it allows if the table gives them.
pub type Rule = (Entry, Option<u32>);

/// For each of `passports`, its rule for `destination`, if the table has one.
pub fn rules(text: &str, passports: &[Place], destination: &Place) -> Result<Vec<Option<Rule>>, String> {
    let mut known = std::collections::HashMap::new();
    let mut is = |cell: &str, place: &Place| {
        let code = known
            .entry(cell.to_owned())
            .or_insert_with(|| Place::country(cell).ok().map(|named| named.country));
        code.as_ref() == Some(&place.country)
    };
    let mut found = vec![None; passports.len()];
    let mut keep = |from: &str, to: &str, rule: &dyn Fn() -> Option<Rule>| {
        if is(to, destination) {
            for (passport, kept) in passports.iter().zip(&mut found) {
                if is(from, passport) {
                    *kept = rule();
                }
            }
        }
    };
    if text.trim_start().starts_with('{') {
        // Only the rows that are wanted are taken apart: the whole, as values, is some 40 MB.
        let table: std::collections::BTreeMap<String, &serde_json::value::RawValue> =
            serde_json::from_str(text.trim_end_matches('\u{1a}'))
                .map_err(|error| format!("it is not valid JSON ({error})"))?;
        for (from, row) in table
            .iter()
            .filter(|(from, _)| Place::country(from).is_ok_and(|named| passports.contains(&named)))
        {
            for (to, cell) in
                serde_json::from_str::<serde_json::Map<String, Value>>(row.get()).unwrap_or_default()
            {
                keep(from, &to, &|| {
                    Some((
                        rule(cell["status"].as_str()?)?.0,
                        super::venues::number(&cell["days"]).map(|days| days as u32),
                    ))
                });
            }
        }
    } else if let Some(matrix) =
        delimited::readings(text).find(|rows| rows.iter().any(|row| row.cells.len() > 20))
    {
        let mut rows = matrix
            .iter()
            .map(|row| &row.cells)
            .skip_while(|cells| cells.iter().filter(|cell| !cell.is_empty()).count() <= 20);
        let head = rows.next().cloned().unwrap_or_default();
        for row in rows {
            for (to, cell) in head.iter().zip(row).skip(1) {
                keep(&row[0], to, &|| rule(cell));
            }
        }
    } else {
        for sheet::Row { cells: [cell, from, to], .. } in
            sheet::rows(text, ["requirement,status", "passport", "destination"])?
        {
            keep(&from, &to, &|| rule(&cell));
        }
    }
    Ok(found)
}

fn rule(cell: &str) -> Option<Rule> {
    match (cell.trim().parse::<i32>(), folded(cell).as_str()) {
        (Ok(days), _) => {
            Some(u32::try_from(days).map_or((Entry::Citizen, None), |days| (Entry::VisaFree, Some(days))))
        }
        (_, "e visa" | "evisa") => Some((Entry::Electronic, None)),
        (_, words) => serde_json::from_value(words.into()).ok().map(|entry| (entry, None)),
    }
}
