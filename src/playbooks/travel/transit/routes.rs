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
use crate::playbooks::counted;
use crate::playbooks::travel::venues;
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
    source: Source,
    /// `None` if the server named none, so that times are UTC.
    zone: Option<Zone>,
}

async fn find(context: &Context, name: &str, near: Option<Point>) -> Outcome<Waypoint> {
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
    let at = |zone: Option<Zone>| local.map_or(job.now, |local| zone.unwrap_or_default().universal(local));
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
    let (mut uri, mut found) = context.travel().journeys(&from, &to, at(zone(&from.zone))).await?;
    // An older geocoder names no zone, and it is learnt only from a first answer.
    let start = zone(&from.zone)
        .or_else(|| found.iter().flatten().find_map(|leg| zone(&leg.from_zone).or(zone(&leg.to_zone))));
    if at(start.clone()) != at(zone(&from.zone)) {
        (uri, found) = context.travel().journeys(&from, &to, at(start.clone())).await?;
    }
    let routes: Vec<Route> = found
        .iter()
        .filter_map(|legs| route(legs, &from, &to, &start.clone().unwrap_or_default()))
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
        source: Source::new(uri, Origin::Service(motis::SERVICE.label.to_owned()), table, job.now),
        zone: start,
    })
}

fn route(legs: &[Leg], from: &Waypoint, to: &Waypoint, usual: &Zone) -> Option<Route> {
    let local = |time: DateTime<Utc>, own: &Option<String>| zone(own).as_ref().unwrap_or(usual).local(time);
    let step = |leg: &Leg| {
        let (start, end) = (leg.from.as_ref().unwrap_or(&from.name), leg.to.as_ref().unwrap_or(&to.name));
        if leg.mode == "walk" {
            return format!("walk {} min to {end}", (leg.arrives - leg.departs).num_minutes().max(1));
        }
        let (line, towards) = (
            leg.line.iter().map(|line| format!(" {line}")),
            leg.headsign.iter().map(|sign| format!(" towards {sign}")),
        );
        format!(
            "{}{} from {start} at {} to {end}",
            leg.mode,
            line.chain(towards).collect::<String>(),
            local(leg.departs, &leg.from_zone).format("%H:%M")
        )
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

impl Planned {
    pub fn add_to(self, found: &mut Findings, all: &mut Vec<Route>) {
        let Some(best) = self.routes.first() else { return };
        let cited =
            |row: usize, text| Claim::stated(text, self.source.rows(row..row + 1).into_iter().collect());
        let changes = |route: &Route| {
            if route.changes == 0 { "no change".to_owned() } else { counted(route.changes, "change") }
        };
        let clock = self
            .zone
            .map_or("UTC, since the server named no time zone".to_owned(), |_| "local time".to_owned());
        let leaves = best.departs.format("%H:%M on %-d %B");
        found.summary.push(cited(
            0,
            format!(
                "From {} to {} takes {} min with {}, leaving at {leaves} ({clock}).",
                best.from,
                best.to,
                best.minutes,
                changes(best)
            ),
        ));
        let listed = self.routes.iter().enumerate().map(|(row, route)| {
            cited(
                row,
                format!(
                    "{} to {} ({} min, {}): {}.",
                    route.departs.format("%H:%M"),
                    route.arrives.format("%H:%M"),
                    route.minutes,
                    changes(route),
                    route.steps.join("; ")
                ),
            )
        });
        found.sections.push(
            Section::new(SectionKind::Topic, format!("From {} to {}", best.from, best.to)).with_list(listed),
        );
        found.sources.push(Arc::new(self.source));
        all.extend(self.routes);
    }
}
