//! A restaurant for each day of a stay. Only one that is known to suit the diet is ever picked.

use std::cmp::Reverse;

use chrono::NaiveDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::brief::Wishes;
use super::option::{Candidate, Table};
use crate::domain::{Block, Cell, Claim, Cost, Point, Section, SectionKind};
use crate::playbooks::travel::Words;

/// A visit counts against a restaurant for this many days.
const ROUND: usize = 6;

pub struct Meal {
    pub time: NaiveDateTime,
    /// A place among the candidates. `None` if none fits.
    pub pick: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PlannedMeal {
    pub time: NaiveDateTime,
    /// Null if none is known to fit.
    pub restaurant: Option<String>,
    pub position: Option<Point>,
    /// Whether its cost is known, and so counted.
    pub is_priced: bool,
}

/// Picks a restaurant for each time. One that is known to be open comes first, then one that was not visited lately,
/// then the best.
pub fn plan(candidates: &[Candidate], wishes: &Wishes, times: &[NaiveDateTime]) -> Vec<Meal> {
    let suitable: Vec<usize> =
        (0..candidates.len()).filter(|n| candidates[*n].suits_the_diets(wishes)).collect();
    let mut meals: Vec<Meal> = Vec::new();
    for time in times {
        let wishes = wishes.at(Some(*time));
        let fitting = suitable.iter().copied().filter(|n| {
            let candidate = &candidates[*n];
            let is_full = candidate.time == Some(*time) && candidate.table() == Table::Full;
            !is_full && !candidate.is_ruled_out(&wishes)
        });
        let pick = fitting.min_by_key(|n| {
            let visits = meals.iter().rev().take(ROUND).filter(|meal| meal.pick == Some(*n)).count();
            (candidates[*n].is_open(&wishes).is_none(), visits, Reverse(candidates[*n].fit(&wishes)))
        });
        meals.push(Meal { time: *time, pick });
    }
    meals
}

pub fn records(meals: &[Meal], candidates: &[Candidate]) -> Vec<PlannedMeal> {
    let record = |meal: &Meal| {
        let picked = meal.pick.map(|n| &candidates[n]);
        PlannedMeal {
            time: meal.time,
            restaurant: picked.map(|picked| picked.venue.name.clone()),
            position: picked.and_then(|picked| picked.venue.point()),
            is_priced: picked.is_some_and(|picked| picked.price().is_some()),
        }
    };
    meals.iter().map(record).collect()
}

/// The picks, each once, in the order of their first visits.
pub fn picked(meals: &[Meal]) -> Vec<usize> {
    let mut picked = Vec::new();
    for n in meals.iter().filter_map(|meal| meal.pick) {
        if !picked.contains(&n) {
            picked.push(n);
        }
    }
    picked
}

/// A cost for each pick whose prices are known.
pub fn costs(meals: &[Meal], candidates: &[Candidate], party: u32, words: Words) -> Vec<Cost> {
    let cost = |n: usize| {
        let visits = meals.iter().filter(|meal| meal.pick == Some(n)).count();
        candidates[n].cost(party, visits as u32, words)
    };
    picked(meals).into_iter().filter_map(cost).collect()
}

pub fn summary(meals: &[Meal], candidates: &[Candidate], words: Words) -> Claim {
    let venues: Vec<_> = picked(meals).into_iter().map(|n| &candidates[n].venue).collect();
    if venues.is_empty() {
        return none_fits(words.text("plan_empty"), candidates);
    }
    let names: Vec<&str> = venues.iter().map(|venue| venue.name.as_str()).collect();
    let unplanned: Vec<String> =
        meals.iter().filter(|meal| meal.pick.is_none()).map(|meal| words.day(meal.time.date())).collect();
    let mut text = words.say(
        "plan_summary",
        &[
            ("planned", &(meals.len() - unplanned.len())),
            ("meals", &words.count(meals.len(), "meal")),
            ("restaurants", &names.join(", ")),
        ],
    );
    if !unplanned.is_empty() {
        text += &format!(" {}", words.say("plan_unplanned", &[("days", &unplanned.join(", "))]));
    }
    Claim::stated(text, venues.iter().flat_map(|venue| venue.sightings[0].quotes("name")).collect())
}

fn none_fits(text: String, candidates: &[Candidate]) -> Claim {
    Claim::computed(text, "no listing is left after the wishes", json!({"listed": candidates.len()}))
}

pub fn section(meals: &[Meal], candidates: &[Candidate], wishes: &Wishes, words: Words) -> Section {
    let (mut section, mut rows) = (Section::new(SectionKind::Topic, words.text("meal_plan")), Vec::new());
    for meal in meals {
        let day = Cell::Text(format!("{}, {}", words.day(meal.time.date()), meal.time.format("%H:%M")));
        let Some(picked) = meal.pick.map(|n| &candidates[n]) else {
            let text = words.text(if wishes.diets.is_empty() { "no_pick" } else { "no_pick_for_diet" });
            rows.push(vec![
                day,
                Cell::Claims(section.add([none_fits(text, candidates)])),
                Cell::Text(String::new()),
            ]);
            continue;
        };
        let mut quotes = picked.venue.sightings[0].quotes("name");
        quotes.extend(picked.hours().into_iter().flat_map(|(_, quotes)| quotes));
        quotes.extend(
            wishes.diets.iter().take(1).filter_map(|need| picked.diet(need)).flat_map(|(_, quotes)| quotes),
        );
        let mut doubts = picked.doubts(&wishes.at(Some(meal.time)), words);
        if picked.price().is_none() {
            doubts.push(words.text("price_unknown"));
        }
        let name = Claim::stated(picked.venue.name.clone(), quotes);
        rows.push(vec![day, Cell::Claims(section.add([name])), Cell::Text(doubts.join(" "))]);
    }
    let head = ["day", "restaurant", "to_confirm"].map(|key| words.text(key)).into();
    section.blocks.push(Block::Table { head, rows });
    section
}
