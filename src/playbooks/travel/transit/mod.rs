//! Getting around a place: routes, departures from the user's feed, and the guide's advice.

pub(super) mod routes;

use std::sync::Arc;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::routes::{Journey, Route};
use crate::domain::{
    AgentCard, Board, Cause, Claim, Document, Failure, Findings, Lang, Origin, Outcome, Section, SectionKind,
    Source, Timetable,
};
use crate::engine::Job;
use crate::gateway::Context;
use crate::playbooks::agents::{invalid, local_time};
use crate::playbooks::travel::{Words, venues};
use crate::read::wikitext;

pub const NAME: &str = "transit";
const MOST_ASKED: usize = 20;
const ADVICE: usize = 6;
const LONGEST_ADVICE: usize = 700;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// The town whose guide is read, and near which names are looked for.
    place: Option<String>,
    #[serde(default)]
    journeys: Vec<Journey>,
    /// Stops to look up in the GTFS feed, beside those where journeys begin.
    #[serde(default)]
    stops: Vec<String>,
    /// Local, as in 2027-03-05 09:00. By default now.
    time: Option<String>,
    /// Of the findings: en or es.
    lang: Option<Lang>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Output {
    routes: Vec<Route>,
    stops: Vec<Board>,
    advice: Vec<String>,
}

pub fn card() -> AgentCard {
    AgentCard::of::<Brief, Output>(
        NAME,
        "Finds routes and departures by public transport, and how to get around",
    )
}

impl Brief {
    pub fn check(&self) -> Result<(), String> {
        match self.journeys.len() + self.stops.len() {
            0 if self.place.is_none() => return Err("name a place, a journey or a stop".to_owned()),
            ..=MOST_ASKED => {}
            _ => return Err(format!("ask for at most {MOST_ASKED} journeys and stops")),
        }
        let mut times = self.journeys.iter().filter_map(|journey| journey.time.as_ref()).chain(&self.time);
        times.try_for_each(|time| local_time(time).map(drop).map_err(|problem| format!("time: {problem}")))
    }
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let brief: Brief = crate::playbooks::agents::brief(&job)?;
    brief.check().map_err(invalid)?;
    let (job, words) = Words::for_brief(job, brief.lang);
    let (mut found, mut output) = (Findings::new((), Vec::new()), Output::default());
    let near = match &brief.place {
        Some(place) if !brief.journeys.is_empty() => match venues::locate(&context, place).await {
            Ok(place) => Some(place.point),
            Err(failure) => {
                let failure = failure.so("the ends of a route may be namesakes elsewhere");
                found.gaps.push(failure.about(format!("The geocoder, asked for {place}")));
                None
            }
        },
        _ => None,
    };
    let time_of = |journey: &Journey| {
        journey.time.as_ref().or(brief.time.as_ref()).and_then(|time| local_time(time).ok())
    };
    let planned = join_all(
        brief.journeys.iter().map(|journey| routes::plan(&job, &context, journey, time_of(journey), near)),
    )
    .await;
    for (journey, outcome) in brief.journeys.iter().zip(planned) {
        match outcome {
            Ok(planned) => planned.add_to(&mut found, &mut output.routes, words),
            Err(failure) => {
                found.gaps.push(failure.about(format!("The route from {} to {}", journey.from, journey.to)))
            }
        }
    }
    if !output.routes.is_empty() {
        found.assumptions.extend(credit(&job));
    }
    output.stops = departures(&job, &context, &brief, &mut found).await;
    if let Some(place) = &brief.place {
        output.advice = advice(&job, &context, venues::town(place, None), &mut found).await;
    }
    if found.sections.is_empty() {
        return Ok(Findings::failed(found.gaps));
    }
    let Findings { summary, sections, assumptions, sources, gaps, .. } = found;
    Ok(Findings { summary, sections, assumptions, sources, ..Findings::new(output, gaps) })
}

/// The attribution that Transitous asks for. `None` if the routes are from the user's own server.
pub(super) fn credit(job: &Job) -> Option<String> {
    let is_own = job.settings.endpoints.contains_key(crate::providers::motis::SERVICE.endpoint);
    (!is_own).then(|| Words::of(job).text("transitous"))
}

async fn departures(job: &Job, context: &Context, brief: &Brief, found: &mut Findings) -> Vec<Board> {
    let mut gap = |cause, message: String, remedy: &str| {
        found.gaps.push(Failure::new(cause, message).remedy(remedy).about("The GTFS feed"))
    };
    let Some(feed) = &job.settings.travel.gtfs else {
        if !brief.stops.is_empty() {
            gap(
                Cause::Unconfigured,
                "none is named, so no stop was looked up".to_owned(),
                "Pass --gtfs FILE.",
            );
        }
        return Vec::new();
    };
    let at = |own: Option<&String>| own.or(brief.time.as_ref()).and_then(|time| local_time(time).ok());
    let starts = brief.journeys.iter().map(|journey| (journey.from.clone(), at(journey.time.as_ref())));
    let mut stops: Vec<_> = brief.stops.iter().map(|stop| (stop.clone(), at(None))).chain(starts).collect();
    stops.dedup();
    let days: Vec<_> =
        stops.iter().map(|(_, from)| from.map_or(job.now.date_naive(), |from| from.date())).collect();
    let mut table = match context.travel().timetable(feed, stops, job.now).await {
        Ok(table) => table,
        Err(failure) => {
            found.gaps.push(failure.about("The GTFS feed"));
            return Vec::new();
        }
    };
    if let Some((first, last)) = table.covers
        && let Some(day) = days.iter().find(|day| !(first..=last).contains(day))
    {
        gap(Cause::NotFound, format!("it covers {first} to {last}, and not {day}"), "Get a current one.");
    }
    for board in
        table.boards.iter().filter(|board| board.stops.is_empty() && brief.stops.contains(&board.asked))
    {
        gap(Cause::NotFound, format!("it has no stop named “{}”", board.asked), "Try a part of its name.");
    }
    table.boards.retain(|board| !board.stops.is_empty());
    for board in &table.boards {
        let (section, source) = board_section(&table, board, feed.display().to_string(), job);
        found.summary.extend(section.claims.get(1).map(|next| Claim {
            text: Words::of(job).say("next_departure", &[("stop", &board.asked), ("departure", &next.text)]),
            ..next.clone()
        }));
        found.sections.push(section);
        found.sources.push(source);
    }
    table.boards
}

fn board_section(table: &Timetable, board: &Board, uri: String, job: &Job) -> (Section, Arc<Source>) {
    let words = Words::of(job);
    let lines = if board.lines.is_empty() { words.text("none") } else { board.lines.join(", ") };
    let rows = board
        .departures
        .iter()
        .map(|next| vec![next.stop.clone(), next.line.clone(), next.time.to_string(), next.headsign.clone()]);
    let rows = std::iter::once(vec![board.stops.join("; "), lines.clone()]).chain(rows);
    let title = format!("{}: departures from {}", table.agency, board.asked);
    let source = Source::new(
        uri,
        Origin::Service("GTFS".to_owned()),
        Document::table(title, &["stop", "line", "departs", "towards"], rows),
        job.now,
    );
    let departures = board.departures.iter().map(|next| {
        let towards = (!next.headsign.is_empty()).then(|| words.say("towards", &[("sign", &next.headsign)]));
        let stop = (board.stops.len() > 1).then(|| words.say("from_stop", &[("stop", &next.stop)]));
        words.say(
            "departure",
            &[
                ("day", &words.day(next.time.date())),
                ("time", &next.time.format("%H:%M")),
                ("line", &next.line),
                ("towards", &towards.unwrap_or_default()),
                ("stop", &stop.unwrap_or_default()),
            ],
        )
    });
    let texts =
        std::iter::once(words.say("lines", &[("lines", &lines), ("zone", &table.zone)])).chain(departures);
    let claims = texts
        .enumerate()
        .map(|(row, text)| Claim::stated(text, source.rows(row..row + 1).into_iter().collect()));
    (
        Section::new(SectionKind::Topic, words.say("departures", &[("stop", &board.asked)]))
            .with_list(claims),
        Arc::new(source),
    )
}

/// The first paragraph under each subheading of the guide's "Get around".
async fn advice(job: &Job, context: &Context, town: &str, found: &mut Findings) -> Vec<String> {
    let none = || Failure::new(Cause::NotFound, format!("it says nothing on getting around {town}"));
    let read = venues::guide(context, town).await.and_then(|guide| {
        let (guide, _) = guide.ok_or_else(none)?;
        let mut paragraphs = wikitext::section(&guide.wikitext, &["get around", "desplazarse"]);
        paragraphs.retain(|(_, text)| text.len() <= LONGEST_ADVICE);
        paragraphs.dedup_by(|later, first| later.0 == first.0);
        paragraphs.truncate(ADVICE);
        if paragraphs.is_empty() { Err(none()) } else { Ok((guide, paragraphs)) }
    });
    let Ok((guide, paragraphs)) = read.map_err(|failure| found.gaps.push(failure.about("Wikivoyage"))) else {
        return Vec::new();
    };
    let rows = paragraphs.iter().map(|(heading, text)| vec![heading.clone(), text.clone()]);
    let table = Document::table(
        format!("Getting around {}, on Wikivoyage (CC BY-SA)", guide.title),
        &["under", "text"],
        rows,
    );
    let source = Source::new(guide.url.into(), Origin::Service("Wikivoyage".to_owned()), table, job.now);
    let claims: Vec<Claim> = paragraphs
        .iter()
        .enumerate()
        .filter_map(|(row, (_, text))| {
            source.rows(row..row + 1)?.narrowed(&crate::domain::shorten(text, usize::MAX))
        })
        .map(Claim::quoted)
        .collect();
    found.sections.push(
        Section::new(SectionKind::Topic, Words::of(job).say("getting_around", &[("town", &guide.title)]))
            .with_list(claims),
    );
    found.sources.push(Arc::new(source));
    paragraphs.into_iter().map(|(_, text)| text).collect()
}
