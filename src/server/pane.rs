//! One turn as the web app shows it. Nothing in it names a flag, a command or a path of the server.

use std::collections::BTreeMap;

use axum::extract::State;
use schemars::JsonSchema;
use serde::Serialize;

use super::Problem;
use super::json::Json;
use super::routes::{Named, Server};
use crate::app::{remedies, suggestions};
use crate::domain::{Lang, Origin, Report, ReportStatus, SectionKind, SourceEntry, SourceId, slug};
use crate::render;

#[derive(Serialize, JsonSchema)]
pub struct Pane {
    /// The report so far, with all text escaped. Its markup may change in any release.
    html: String,
    lang: Lang,
    is_whole: bool,
    /// How many claims have each verdict. Of an audit, those of the audited text.
    verdicts: BTreeMap<&'static str, usize>,
    /// That of a whole report.
    status: Option<ReportStatus>,
    /// What a download is called, without its ending.
    file_name: String,
    /// All that was read, the cited first.
    sources: Vec<Card>,
    /// Questions to ask next.
    suggestions: Vec<String>,
    /// Whether the mission was allowed to search the web.
    web: bool,
    /// Why the mission failed, and what to do.
    trouble: Option<String>,
    /// Of a market brief that can be worked out again: what the user assumed, by name.
    assumed: Option<BTreeMap<String, String>>,
}

#[derive(Serialize, JsonSchema)]
struct Card {
    id: SourceId,
    /// By which the report cites it.
    number: Option<usize>,
    title: String,
    /// Its site, or its file's name.
    place: String,
    is_file: bool,
}

pub async fn pane(State(server): Server, id: Named) -> Result<Json<Pane>, Problem> {
    let (app, id) = (&server.desk.app, id?.0);
    let (mut report, mut sources, is_whole) = app.so_far(&id).await?;
    let paths = app.server_paths(&report).await?;
    paths.hide_in_gaps(&mut report);
    paths.hide_in_sources(&mut report, &mut sources);
    remedies::word_for_the_web(&mut report);
    let trouble = app.engine()?.status(&id).await?.error.map(|failure| {
        let message = remedies::message_for_the_web(&paths.shortened(&failure.message));
        let advice = failure.remedy.map(|remedy| remedies::advice_for_the_web(&paths.shortened(&remedy)));
        format!("{message}\n{}", advice.unwrap_or_default())
    });
    Ok(Json(Pane {
        html: render::pane(&report, &sources, is_whole),
        lang: report.lang,
        is_whole,
        verdicts: verdicts(&report),
        status: is_whole.then_some(report.status),
        file_name: slug(report.heading()),
        sources: cards(&report),
        suggestions: if is_whole { suggestions(&report, &sources) } else { Vec::new() },
        web: app.engine()?.task(&id).await?.input["web"] == true,
        trouble,
        assumed: serde_json::from_value(report.data["assumed"].clone()).ok().filter(|_| is_whole),
    }))
}

fn verdicts(report: &Report) -> BTreeMap<&'static str, usize> {
    let annotated = report.sections.iter().filter(|section| section.kind == SectionKind::Annotated);
    let mut claims: Vec<_> = annotated.flat_map(|section| &section.claims).collect();
    if claims.is_empty() {
        claims = report.claims().collect();
    }
    let mut verdicts = BTreeMap::new();
    for claim in claims {
        *verdicts.entry(claim.verdict.name()).or_default() += 1;
    }
    verdicts
}

fn cards(report: &Report) -> Vec<Card> {
    let cited = render::numbered_sources(report);
    let card = |entry: &SourceEntry| {
        let site = url::Url::parse(&entry.uri)
            .ok()
            .and_then(|url| Some(url.host_str()?.trim_start_matches("www.").to_owned()));
        let is_file = entry.origin == Origin::File;
        Card {
            id: entry.id.clone(),
            number: cited.iter().position(|own| own.id == entry.id).map(|place| place + 1),
            title: entry.title.clone(),
            place: if is_file { entry.uri.clone() } else { site.unwrap_or_default() },
            is_file,
        }
    };
    let mut cards: Vec<Card> =
        report.sources.iter().filter(|entry| entry.origin != Origin::Image).map(card).collect();
    cards.sort_by_key(|card| card.number.unwrap_or(usize::MAX));
    cards
}
