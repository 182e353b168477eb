//! What was taken for granted about meaning, place and period, where anything was.

use chrono::NaiveDate;

use super::plan::Plan;
use crate::domain::{Filters, Phrases, fill};

/// `filters` is `None` if nothing was searched, since they apply to searches only.
pub fn assumptions(plan: &Plan, filters: Option<&Filters>, today: NaiveDate) -> Vec<String> {
    let phrases = Phrases::of(plan.lang);
    let mut made: Vec<String> =
        plan.follows.iter().map(|earlier| fill(&phrases.follows, &[("question", earlier)])).collect();
    let Some(filters) = filters else { return made };
    made.extend(filters.region.iter().map(|region| fill(&phrases.place_given, &[("region", region)])));
    if filters.since.is_some() || filters.until.is_some() {
        let from = filters.since.map_or("…".to_owned(), |day| day.to_string());
        made.push(fill(
            &phrases.period_filtered,
            &[("from", &from), ("to", &filters.until.unwrap_or(today))],
        ));
    }
    made
}
