//! The summary of a comparison: the best hotels, or why there is no best.

use serde_json::json;

use super::pricing::Price;
use super::ranking::{Fit, Remark, Standing};
use super::{Brief, Tool};
use crate::domain::Claim;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;

const IN_SUMMARY: usize = 3;

/// A hotel in its place in the ranking.
pub struct Ranked<'a> {
    pub standing: Standing,
    pub hotel: &'a Venue,
    /// Its lowest price, in the mission's currency.
    pub price: Option<&'a Price>,
}

impl Ranked<'_> {
    pub fn remarks(&self, brief: &Brief, words: Words) -> Vec<String> {
        let told = |remark: &Remark| words.say(remark.key(), &[("stars", &brief.stars.unwrap_or_default())]);
        self.standing.remarks.iter().map(told).collect()
    }
}

pub fn summary(ranked: &[Ranked<'_>], brief: &Brief, words: Words) -> Vec<Claim> {
    let Some(best) = ranked.first() else { return Vec::new() };
    let unpriced = words.text(if brief.uses(Tool::Prices) { "no_price_found" } else { "not_looked_up" });
    let budget = brief.budget.as_ref().map(|budget| budget.told(words)).unwrap_or_default();
    if best.standing.remarks.contains(&Remark::NoPrice) {
        let text = words.say("none_priced", &[("budget", &budget), ("why", &unpriced)]);
        return vec![Claim::computed(text, "count of hotels with a price", json!({"priced": 0}))];
    }
    let is_over = |one: &Ranked<'_>| one.standing.remarks.contains(&Remark::OverBudget);
    let are_all_over = brief.budget.is_some() && ranked.iter().filter(|one| one.price.is_some()).all(is_over);
    let opening = match best.standing.limits {
        Fit::Within if best.standing.score.is_some() => "best_match",
        Fit::Within => "first_listed",
        Fit::Unknown => "none_known_within",
        Fit::Outside if are_all_over => "none_in_budget",
        Fit::Outside => "none_within",
    };
    let line = |opening: String, one: &Ranked<'_>| {
        let mut hotel = one.hotel.name.clone();
        if !one.standing.remarks.is_empty() {
            hotel += &format!(" ({})", one.remarks(brief, words).join("; "));
        }
        let Some(Price { claim, provider, .. }) = one.price else {
            return Claim::stated(
                format!("{opening} {hotel}. {unpriced}."),
                one.hotel.sightings[0].quotes("name"),
            );
        };
        let values: [(&str, &dyn std::fmt::Display); 4] =
            [("opening", &opening), ("hotel", &hotel), ("price", &claim.text), ("seller", provider)];
        Claim { text: words.say("priced_line", &values), ..claim.clone() }
    };
    let mut summary = vec![line(words.say(opening, &[("budget", &budget)]), best)];
    for one in ranked.iter().take(IN_SUMMARY).skip(1) {
        let is_in_the_running = one.standing.limits != Fit::Outside || are_all_over;
        if is_in_the_running
            && one.standing.score.is_some()
            && !one.standing.remarks.contains(&Remark::NoPrice)
        {
            summary.push(line(words.text("next"), one));
        }
    }
    summary
}
