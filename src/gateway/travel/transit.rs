//! Routes from a MOTIS server, and timetables from the user's GTFS feed.

use std::path::Path;

use chrono::{DateTime, NaiveDateTime, Utc};

use super::Travel;
use crate::domain::{Capability, Cause, Failure, Leg, Outcome, Point, Timetable, Waypoint};
use crate::gateway::call::{Answer, Call};
use crate::providers::motis::{self, SERVICE};
use crate::read::gtfs;

impl Travel<'_> {
    pub async fn waypoints(self, name: &str, near: Option<Point>) -> Outcome<Vec<Waypoint>> {
        let request = motis::geocode(&self.endpoint(&SERVICE)?, name, near);
        self.ask(Capability::Places, &SERVICE, name.to_owned(), request, motis::parse_places).await
    }

    /// The URL that was asked, to cite, and the journeys that it gave.
    pub async fn journeys(
        self,
        from: &Waypoint,
        to: &Waypoint,
        time: DateTime<Utc>,
    ) -> Outcome<(String, Vec<Vec<Leg>>)> {
        let endpoint = self.endpoint(&SERVICE)?;
        let ask = async |path: &str| {
            let request = motis::plan(&endpoint, path, from.point, to.point, time);
            let uri = request.url.to_string();
            let target = format!("{} to {}", from.name, to.name);
            Outcome::Ok((
                uri,
                self.ask(Capability::Places, &SERVICE, target, request, motis::parse_plan).await?,
            ))
        };
        match ask(motis::PLANS[0]).await {
            Err(failure) if failure.cause == Cause::NotFound => ask(motis::PLANS[1]).await,
            outcome => outcome,
        }
    }

    /// The lines and the next departures at each of `stops`, from a time that is local or else `now`.
    pub async fn timetable(
        self,
        feed: &Path,
        stops: Vec<(String, Option<NaiveDateTime>)>,
        now: DateTime<Utc>,
    ) -> Outcome<Timetable> {
        let call = Call::new(Capability::Local, "GTFS", feed.display().to_string(), &(feed, &stops));
        let path = feed.to_owned();
        let read = move |_: crate::gateway::Cancelled<'_>| {
            let mut all = Timetable::default();
            for alike in stops.chunk_by(|a, b| a.1 == b.1) {
                let file =
                    std::fs::File::open(&path).map_err(|error| format!("it cannot be opened: {error}"))?;
                let names: Vec<String> = alike.iter().map(|(name, _)| name.clone()).collect();
                let table = gtfs::timetable(std::io::BufReader::new(file), &names, alike[0].1, now)?;
                all = Timetable { boards: [all.boards, table.boards].concat(), ..table };
            }
            Ok::<_, String>(all)
        };
        let work = async {
            let unreadable = |problem| {
                Failure::new(Cause::Unreadable, problem)
                    .remedy("Give the feed's zip file, as its publisher made it.")
            };
            self.compute(read).await?.map(Answer::new).map_err(unreadable)
        };
        Ok(self.call(call, work).await?.value)
    }
}
