//! One journey's routes, in local time.

use std::sync::Arc;

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Cause, Claim, Document, Failure, Findings, Leg, Origin, Outcome, Point, Section, SectionKind, Source,
    Waypoint, Zone,
};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::travel::{Words, venues};
use crate::providers::motis;

const SHOWN: usize = 3;
/// One end of a journey, at least, is taken to be this near the town.
const FAR_METRES: f64 = 150_000.;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Journey {
    /// A stop, an address, or latitude and longitude.
    pub from: String,
    pub to: String,
    /// Local, if it is not the brief's.
    pub time: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Route {
    from: String,
    to: String,
    departs: DateTime<FixedOffset>,
    arrives: DateTime<FixedOffset>,
    minutes: i64,
    changes: usize,
    steps: Vec<String>,
}

pub struct Planned {
    routes: Vec<Route>,
    pub source: Arc<Source>,
    /// `None` if the server named none, so that times are UTC.
    pub zone_name: Option<String>,
}

pub async fn find(context: &Context, name: &str, near: Option<Point>) -> Outcome<Waypoint> {
    if let Some(point) = name
        .split_once(',')
        .and_then(|(lat, lon)| Point::new(lat.trim().parse().ok(), lon.trim().parse().ok()))
    {
        return Ok(Waypoint { name: name.to_owned(), point, zone: None });
    }
    let found = context.travel().waypoints(name, near).await?;
    let nearby = found
        .iter()
        .find(|place| near.is_some_and(|near| near.metres_to(place.point) <= 2. * venues::SAME_PLACE_METRES));
    let unknown = || {
        Failure::new(Cause::NotFound, format!("no place called “{name}” was found"))
            .remedy("Add its town, or give its latitude and longitude.")
    };
    nearby.or(found.first()).cloned().ok_or_else(unknown)
}

fn zone(name: &Option<String>) -> Option<Zone> {
    Zone::named(name.as_ref()?)
}

pub async fn plan(
    job: &Job,
    context: &Context,
    journey: &Journey,
    local: Option<NaiveDateTime>,
    near: Option<Point>,
) -> Outcome<Planned> {
    let from = find(context, &journey.from, near).await?;
    let to = find(context, &journey.to, near.or(Some(from.point))).await?;

    if near.is_some_and(|near| [&from, &to].iter().all(|end| near.metres_to(end.point) > FAR_METRES))
        || from.point == to.point
    {
        let message = format!(
            "its ends were taken for {} and {}, which are one place or far from the town",
            from.name, to.name
        );
        return Err(Failure::new(Cause::NotFound, message)
            .remedy("Name them more fully, or give their latitudes and longitudes."));
    }
    between(job, context, &from, &to, local).await
}

pub async fn between(
    job: &Job,
    context: &Context,
    from: &Waypoint,
    to: &Waypoint,
    local: Option<NaiveDateTime>,
) -> Outcome<Planned> {
    let at = |name: &Option<String>| {
        local.map_or(job.now, |local| zone(name).unwrap_or_default().universal(local))
    };
    let (mut uri, mut found) = context.travel().journeys(from, to, at(&from.zone)).await?;
    // An older geocoder names no zone, and it is learnt only from a first answer.
    let of_legs = found.iter().flatten().flat_map(|leg| [&leg.from_zone, &leg.to_zone]);
    let zone_name =
        std::iter::once(&from.zone).chain(of_legs).find(|name| zone(name).is_some()).cloned().flatten();
    if at(&zone_name) != at(&from.zone) {
        (uri, found) = context.travel().journeys(from, to, at(&zone_name)).await?;
    }
    let routes: Vec<Route> = found
        .iter()
        .filter_map(|legs| route(legs, from, to, &zone(&zone_name).unwrap_or_default(), Words::of(job)))
        .take(SHOWN)
        .collect();
    if routes.is_empty() {
        return Err(Failure::new(Cause::NotFound, "no route was found")
            .remedy("The server may have no timetable for that place or day: ask the local operator."));
    }
    let rows = routes
        .iter()
        .map(|route| vec![route.departs.to_rfc3339(), route.arrives.to_rfc3339(), route.steps.join("; ")]);
    let table = Document::table(
        format!("Routes from {} to {}", from.name, to.name),
        &["departs", "arrives", "by"],
        rows,
    );
    Ok(Planned {
        routes,
        source: Source::new(uri, Origin::Service(motis::SERVICE.label.to_owned()), table, job.now).into(),
        zone_name,
    })
}

fn route(legs: &[Leg], from: &Waypoint, to: &Waypoint, usual: &Zone, words: Words) -> Option<Route> {
    let local = |time: DateTime<Utc>, own: &Option<String>| zone(own).as_ref().unwrap_or(usual).local(time);
    let step = |leg: &Leg| {
        let (start, end) = (leg.from.as_ref().unwrap_or(&from.name), leg.to.as_ref().unwrap_or(&to.name));
        if leg.mode == "walk" {
            let minutes = (leg.arrives - leg.departs).num_minutes().max(1);
            return words.say("walk", &[("minutes", &minutes), ("to", end)]);
        }
        let mut line = words.term(&leg.mode);
        line.extend(leg.line.iter().map(|name| format!(" {name}")));
        line.extend(leg.headsign.iter().map(|sign| words.say("towards", &[("sign", sign)])));
        let time = local(leg.departs, &leg.from_zone).format("%H:%M");
        words.say("ride", &[("line", &line), ("from", start), ("time", &time), ("to", end)])
    };
    let (first, last) = legs.first().zip(legs.last())?;
    Some(Route {
        from: from.name.clone(),
        to: to.name.clone(),
        departs: local(first.departs, &first.from_zone),
        arrives: local(last.arrives, &last.to_zone),
        minutes: (last.arrives - first.departs).num_minutes(),
        changes: legs.iter().filter(|leg| leg.mode != "walk").count().saturating_sub(1),
        steps: legs.iter().map(step).collect(),
    })
}

impl Route {
    fn changes_told(&self, words: Words) -> String {
        if self.changes == 0 { words.text("no_change") } else { words.count(self.changes, "change") }
    }
}

impl Planned {
    fn cited(&self, row: usize, text: String) -> Claim {
        Claim::stated(text, self.source.rows(row..row + 1).into_iter().collect())
    }

    /// A claim for each route, the best first.
    pub fn claims(&self, words: Words) -> Vec<Claim> {
        let told = |(row, route): (usize, &Route)| {
            let mut text = words.say(
                "route",
                &[
                    ("departs", &route.departs.format("%H:%M")),
                    ("arrives", &route.arrives.format("%H:%M")),
                    ("minutes", &route.minutes),
                    ("changes", &route.changes_told(words)),
                    ("steps", &route.steps.join("; ")),
                ],
            );
            if self.zone_name.is_none() {
                text += " (UTC)";
            }
            self.cited(row, text)
        };
        self.routes.iter().enumerate().map(told).collect()
    }

    pub fn add_to(self, found: &mut Findings, all: &mut Vec<Route>, words: Words) {
        let Some(best) = self.routes.first() else { return };
        let text = words.say(
            "route_summary",
            &[
                ("from", &best.from),
                ("to", &best.to),
                ("minutes", &best.minutes),
                ("changes", &best.changes_told(words)),
                ("time", &best.departs.format("%H:%M")),
                ("date", &words.date(best.departs.date_naive())),
                ("clock", &words.text(if self.zone_name.is_some() { "local_time" } else { "no_zone" })),
            ],
        );
        found.summary.push(self.cited(0, text));
        let title = words.say("route_title", &[("from", &best.from), ("to", &best.to)]);
        found.sections.push(Section::new(SectionKind::Topic, title).with_list(self.claims(words)));
        found.sources.push(self.source);
        all.extend(self.routes);
    }
}
