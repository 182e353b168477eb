//! A trip's own routes: from where the traveller arrives to the chosen hotel, and on to the chosen restaurants.

use chrono::{NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use super::dining::PlannedMeal;
use super::transit::{self, routes};
use super::{Words, dining, hotels, venues};
use crate::domain::{
    Cause, Claim, Failure, Findings, Locality, Outcome, Section, SectionKind, Waypoint, folded,
};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::agents::job;

pub const STEP: &str = "trip-routes";
const AIRPORT_METRES: f64 = 80_000.;
/// How long before a meal the traveller sets out.
const LEAD_TIME: TimeDelta = TimeDelta::minutes(45);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arrival {
    /// The town, as in "Lisbon, Portugal".
    pub place: String,
    /// The airport or station, if the traveller named one.
    pub at: Option<String>,
    /// The local time of arrival. `None` if the traveller's own journeys take the place of the way to the hotel.
    pub time: Option<NaiveDateTime>,
}

/// Its output is its findings.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let arrival: Arrival = job.input()?;
    let words = Words::of(&job);
    let answers: Vec<(String, Findings)> = job.outputs(job::CONSULT)?;
    let output = |agent: &str| answers.iter().find(|(name, _)| name == agent).map(|(_, found)| &found.output);
    let mut found = Findings::new((), Vec::new());
    let located = venues::locate(&context, &arrival.place).await;
    let hotel = output(hotels::KIND).and_then(|output| {
        let best = &output["hotels"][0];
        let point = serde_json::from_value(best["position"]["value"].clone()).ok()?;
        Some(Waypoint { name: best["name"]["value"].as_str()?.to_owned(), point, zone: None })
    });
    let centre = |town: &Locality| Waypoint {
        name: words.say("centre", &[("town", &town.name)]),
        point: town.point,
        zone: None,
    };
    let mut base = hotel.or(located.as_ref().ok().map(centre));

    if let Some(time) = arrival.time {
        let way = async {
            let town = located?;
            let from = gateway(&context, &arrival, &town).await?;
            let to = base.clone().unwrap_or(centre(&town));
            Outcome::Ok((routes::between(&job, &context, &from, &to, Some(time)).await?, from))
        };
        match way.await {
            Ok((planned, from)) => {
                if let Some(base) = &mut base {
                    base.zone.clone_from(&planned.zone_name);
                }
                planned.add_to(&mut found, &mut Vec::new(), words);
                if arrival.at.is_none() {
                    let time = time.format("%H:%M");
                    found
                        .assumptions
                        .push(words.say("assumed_arrival", &[("place", &from.name), ("time", &time)]));
                }
            }
            Err(failure) => {
                found.summary.push(Claim::stated(words.text("no_arrival_route"), Vec::new()));
                found.gaps.push(failure.about("The route from the airport or station"));
            }
        }
    }
    let meals = output(dining::NAME).and_then(|output| serde_json::from_value(output["days"].clone()).ok());
    if let Some(base) = &base {
        to_restaurants(&job, &context, base, meals.unwrap_or_default(), &mut found).await;
    }
    if !found.sections.is_empty() {
        found.assumptions.extend(transit::credit(&job));
    }
    let sources = std::mem::take(&mut found.sources);
    Ok(StepResult { sources, ..StepResult::new("Looked for the trip's routes", &found, found.gaps.clone()) })
}

/// The place that the traveller named, or else the town's airport, or else its station.
async fn gateway(context: &Context, arrival: &Arrival, town: &Locality) -> Outcome<Waypoint> {
    if let Some(name) = &arrival.at {
        return routes::find(context, name, Some(town.point)).await;
    }
    let hubs = [("Airport", "aerodrome", AIRPORT_METRES), ("Station", "station", venues::SAME_PLACE_METRES)];
    for (word, kind, metres) in hubs {
        let name = format!("{} {word}", town.name);
        let is_near = |point| town.point.metres_to(point) <= metres;
        let mapped = context.travel().geocode(&name, Some(town.point)).await?;
        if let Some(hub) = mapped.into_iter().find(|hub| hub.kind == kind && is_near(hub.point)) {
            return Ok(Waypoint { name: hub.name, point: hub.point, zone: None });
        }
        let stops = context.travel().waypoints(&name, Some(town.point)).await?;
        if let Some(stop) =
            stops.into_iter().find(|stop| folded(&stop.name).contains(&folded(word)) && is_near(stop.point))
        {
            return Ok(stop);
        }
    }
    Err(Failure::new(Cause::NotFound, format!("no airport or station of {} was found", town.name))
        .remedy("Name another place with --arrive-at."))
}

/// Adds the best route to each restaurant, on the day of its first visit.
async fn to_restaurants(
    job: &Job,
    context: &Context,
    base: &Waypoint,
    meals: Vec<PlannedMeal>,
    found: &mut Findings,
) {
    let words = Words::of(job);
    let mut seen = Vec::new();
    let mut claims = Vec::new();
    for meal in meals {
        let Some(name) = meal.restaurant.filter(|name| !seen.contains(name)) else { continue };
        seen.push(name.clone());
        let subject = format!("The route to {name}");
        let Some(point) = meal.position else {
            found.gaps.push(Failure::new(Cause::NotFound, "no source says where it is").about(subject));
            continue;
        };
        let label =
            words.say("to_restaurant", &[("restaurant", &name), ("day", &words.day(meal.time.date()))]);
        let to = Waypoint { name, point, zone: None };
        match routes::between(job, context, base, &to, Some(meal.time - LEAD_TIME)).await {
            Ok(planned) => {
                claims.extend(
                    planned
                        .claims(words)
                        .into_iter()
                        .take(1)
                        .map(|best| Claim { text: format!("{label}: {}", best.text), ..best }),
                );
                found.sources.push(planned.source);
            }
            Err(failure) => {
                let is_down = failure.cause != Cause::NotFound;
                found.gaps.push(failure.about(subject));
                if is_down {
                    break;
                }
            }
        }
    }
    if !claims.is_empty() {
        let title = words.say("to_restaurants", &[("hotel", &base.name)]);
        found.sections.push(Section::new(SectionKind::Topic, title).with_list(claims));
    }
}
