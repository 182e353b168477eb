//! Where to eat. "Open" is never shown as "table available", and a diet that no source names is unknown.

mod brief;
mod option;
mod plan;
mod told;

use chrono::{Days, NaiveDateTime};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

pub use self::brief::Brief;
use self::brief::Wishes;
use self::option::{Candidate, Centre};
pub use self::plan::PlannedMeal;
use self::told::RestaurantOption;
use crate::domain::{
    AgentCard, Cause, Failure, Findings, Gap, Lang, Locality, Money, Origin, Outcome, PartKind,
};
use crate::engine::Job;
use crate::gateway::{Context, Sighted};
use crate::playbooks::agents::invalid;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::venues::{self, Names};
use crate::playbooks::{distinct, merged, web};
use crate::providers::{overpass, tables};
use crate::read::{self, wikitext};

pub const NAME: &str = "dining";
const OPTIONS: usize = 5;
/// A longer stay has a plan, and a cost, for its first so many days.
const MOST_DAYS: u32 = 31;
const PAGES: usize = 4;
const TOWN_METRES: u32 = 2_000;
const NEIGHBOURHOOD_METRES: u32 = 900;

#[derive(Serialize, JsonSchema)]
struct Output {
    /// The best first.
    options: Vec<RestaurantOption>,
    /// If the brief has a time and a number of meals, the pick for each day.
    #[serde(skip_serializing_if = "Option::is_none")]
    days: Option<Vec<PlannedMeal>>,
}

pub fn card() -> AgentCard {
    AgentCard::of::<Brief, Output>(NAME, "Finds restaurants, with their hours, prices, diets and free tables")
}

pub async fn run(job: Job, context: Context) -> Outcome<Findings> {
    let brief: Brief = crate::playbooks::agents::brief(&job)?;
    let mut gaps = Vec::new();
    let (job, words) = Words::for_brief(job, brief.lang);
    let mut wishes = brief.wishes().map_err(invalid)?;
    let (located, understood) = tokio::join!(
        venues::locate(&context, &brief.place),
        brief.interpret(&job, &context, &mut wishes, &mut gaps)
    );
    let place = match located {
        Err(failure) if failure.cause == Cause::Invalid && failure.remedy.is_some() => {
            return Ok(Findings::failed(vec![failure.about("The place")]));
        }
        located => located.map_err(|failure| gaps.push(failure.about("Photon"))).ok(),
    };
    let town = venues::town(&brief.place, place.as_ref());
    let (Mapped { mut sighted, centres, gaps: unmapped }, guided, (reviewed, unread)) = tokio::join!(
        on_the_map(&context, place.as_ref(), &wishes, words),
        venues::guide_listings(&job, &context, town, wikitext::EAT),
        on_the_web(&job, &context, &brief, &wishes, town)
    );
    match guided {
        Ok(found) => sighted.extend(found),
        Err(failure) => gaps.push(failure.about("Wikivoyage")),
    }
    sighted.extend(reviewed);
    gaps.extend(unmapped.into_iter().chain(unread));
    let Sighted { mut sightings, mut sources } = sighted;
    if sightings.is_empty() && !gaps.is_empty() && gaps.iter().all(|gap| gap.cause != Cause::Cap) {
        return Ok(Findings::failed(merged(gaps.iter())));
    }
    sightings.retain(|sighting| venues::is_near(sighting.listing.point, &place));
    let (names, own) = (Names::new(town), Names::new(town));
    let mut found = context.compute(move |_| venues::merge(sightings, &own)).await?;
    if !brief.shortlist.is_empty() {
        let is_it = |name: &str, venue: &venues::Venue| names.is_same_name(name, &venue.name);
        let missing = brief.shortlist.iter().filter(|name| !found.iter().any(|venue| is_it(name, venue)));
        gaps.extend(missing.map(|name| {
            Failure::new(Cause::NotFound, "no source lists it")
                .remedy("Check its spelling, or name its neighbourhood.")
                .about(name)
        }));
        found.retain(|venue| brief.shortlist.iter().any(|name| is_it(name, venue)));
    }
    let (total, is_named) = (found.len(), !brief.shortlist.is_empty());
    let candidates: Vec<Candidate> =
        found.into_iter().map(|venue| Candidate::new(venue, &wishes, &centres)).collect();
    if let Some(budget) = wishes.budget.clone() {
        let currencies: std::collections::BTreeSet<String> =
            candidates.iter().filter_map(Candidate::currency).collect();
        for currency in currencies {
            let converter =
                Converter::new(&context, &currency, [budget.currency.as_str()].into_iter(), &mut gaps).await;
            wishes.limits.extend(
                converter.convert(budget.amount, &budget.currency).map(|amount| Money { amount, currency }),
            );
        }
    }
    let days = 0..brief.meals.unwrap_or(0).min(MOST_DAYS);
    let times: Vec<NaiveDateTime> =
        days.filter_map(|day| wishes.time?.checked_add_days(Days::new(day.into()))).collect();
    let mut candidates = shortlist(candidates, &wishes, &times, is_named);
    let closer =
        candidates.iter_mut().map(|candidate| look_closer(&job, &context, candidate, &wishes, &names));
    for (more, missed) in join_all(closer).await {
        sources.extend(more.sources);
        gaps.extend(missed);
    }
    candidates.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.fit(&wishes.at(candidate.time))));
    let describe =
        |(rank, candidate): (usize, &Candidate)| candidate.describe(rank, &wishes.at(candidate.time), words);
    let (options, mut sections): (Vec<_>, Vec<_>) = (1..).zip(&candidates).map(describe).unzip();
    let (summary, costs, days);
    if times.is_empty() || candidates.is_empty() {
        summary = told::summary(candidates.first(), &wishes, town, total, words);
        let best = candidates.first().filter(|best| best.suits_the_diets(&wishes));
        costs =
            Vec::from_iter(best.and_then(|best| best.cost(wishes.party, brief.meals.unwrap_or(1), words)));
        days = None;
    } else {
        // Their own pages may have given other hours, so the days are planned again.
        let meals = plan::plan(&candidates, &wishes, &times);
        sections.insert(0, plan::section(&meals, &candidates, &wishes, words));
        summary = plan::summary(&meals, &candidates, words);
        costs = plan::costs(&meals, &candidates, wishes.party, words);
        days = Some(plan::records(&meals, &candidates));
    }
    let told = words.say(
        "assumed_dining",
        &[
            ("shown", &candidates.len()),
            ("found", &words.count(total, "restaurant")),
            ("party", &wishes.party),
        ],
    );
    Ok(Findings {
        summary: vec![summary],
        costs,
        sections,
        assumptions: std::iter::once(told).chain(understood).collect(),
        sources: distinct(&sources),
        ..Findings::new(Output { options, days }, merged(gaps.iter()))
    })
}

/// The candidates that are worth a closer look: each day's pick, and then the best of the others.
fn shortlist(
    mut all: Vec<Candidate>,
    wishes: &Wishes,
    times: &[NaiveDateTime],
    is_named: bool,
) -> Vec<Candidate> {
    let meals = plan::plan(&all, wishes, times);
    let picked = plan::picked(&meals);
    for (n, candidate) in all.iter_mut().enumerate() {
        let first_visit = meals.iter().find(|meal| meal.pick == Some(n)).map(|meal| meal.time);
        let first_fit =
            || times.iter().copied().find(|time| !candidate.is_ruled_out(&wishes.at(Some(*time))));
        candidate.time = first_visit.or_else(first_fit).or(wishes.time);
    }
    let mut kept: Vec<(usize, Candidate)> = all.into_iter().enumerate().collect();
    kept.retain(|(_, candidate)| is_named || !candidate.is_ruled_out(&wishes.at(candidate.time)));
    // Once the plan has picks that suit the diet, a place that is not known to suit it would be no help.
    kept.retain(|(_, candidate)| is_named || picked.is_empty() || candidate.suits_the_diets(wishes));
    kept.sort_by_cached_key(|(n, candidate)| {
        std::cmp::Reverse((picked.contains(n), candidate.fit(&wishes.at(candidate.time))))
    });
    kept.truncate(picked.len().max(if is_named { 4 * OPTIONS } else { OPTIONS }));
    kept.into_iter().map(|(_, candidate)| candidate).collect()
}

#[derive(Default)]
struct Mapped {
    sighted: Sighted,
    /// The places that were searched around.
    centres: Vec<Centre>,
    gaps: Vec<Gap>,
}

/// The restaurants on the map around each neighbourhood that can be found, or else around the town's centre.
async fn on_the_map(context: &Context, town: Option<&Locality>, wishes: &Wishes, words: Words) -> Mapped {
    let Some(town) = town else { return Mapped::default() };
    let Mapped { mut sighted, mut centres, mut gaps } = Mapped::default();
    for name in &wishes.neighbourhoods {
        let unknown = || {
            Failure::new(Cause::NotFound, format!("no such place was found in {}", town.name))
                .remedy("Check its spelling.")
        };
        let found = context.travel().geocode(name, Some(town.point)).await;
        match found.and_then(|found| {
            found
                .into_iter()
                .find(|place| place.point.metres_to(town.point) <= venues::SAME_PLACE_METRES)
                .ok_or_else(unknown)
        }) {
            Ok(place) => centres.push(Centre { name: place.name, point: place.point }),
            Err(failure) => gaps.push(failure.about(name)),
        }
    }
    let metres = if centres.is_empty() { TOWN_METRES } else { NEIGHBOURHOOD_METRES };
    if centres.is_empty() {
        centres.push(Centre { name: words.say("centre", &[("town", &town.name)]), point: town.point });
    }
    let searches = centres.iter().map(|centre| {
        context.travel().venues_around(overpass::RESTAURANTS, &centre.name, centre.point, metres)
    });
    for outcome in join_all(searches).await {
        match outcome {
            Ok(found) => sighted.extend(found),
            Err(failure) => gaps.push(failure.about("OpenStreetMap")),
        }
    }
    Mapped { sighted, centres, gaps }
}

/// The restaurants on review sites and in lists, read from their schema.org data.
async fn on_the_web(
    job: &Job,
    context: &Context,
    brief: &Brief,
    wishes: &Wishes,
    town: &str,
) -> (Sighted, Vec<Gap>) {
    let about = if brief.shortlist.is_empty() {
        format!("best {}", [&wishes.diets[..], &wishes.cuisines].concat().join(" "))
    } else {
        brief.shortlist.join(" ")
    };
    let text = crate::domain::shorten(
        &format!("{about} restaurants {} {} reviews", wishes.neighbourhoods.join(" "), brief.place),
        200,
    );
    let searched = context.search(&web::query(&text, Lang::EN, &job.settings, job.today()), false).await;
    let hits = web::choose(searched.hits, Default::default(), usize::MAX, 2);
    let urls: Vec<Url> = hits
        .into_iter()
        .map(|hit| hit.url)
        .filter(|url| !tables::is_platform(url) && !context.is_video(url))
        .take(PAGES)
        .collect();
    let (sighted, unread) = venues::page_listings(context, &urls, read::venues::RESTAURANTS, town).await;
    (sighted, [searched.gaps, unread].concat())
}

/// Reads the restaurant's own page, for its details and its booking link, and asks for a table.
async fn look_closer(
    job: &Job,
    context: &Context,
    candidate: &mut Candidate,
    wishes: &Wishes,
    names: &Names,
) -> (Sighted, Vec<Gap>) {
    let mut sighted = Sighted::default();
    let mut gaps = Vec::new();
    let venue = &mut candidate.venue;
    if let Some(site) =
        venue.first(|listing| listing.website.clone()).filter(|site| !tables::is_platform(site))
    {
        match context.read_whole_page(&site).await {
            Ok(page) => {
                let described =
                    read::venues::listings(page.document(), read::venues::RESTAURANTS).into_iter();
                let mut listing = described
                    .into_iter()
                    .find(|listing| names.is_same_name(&listing.name, &venue.name))
                    .unwrap_or_default();
                let links = page
                    .document()
                    .parts
                    .iter()
                    .filter(|part| part.kind == PartKind::Code)
                    .filter_map(|part| page.text().get(part.range()));
                let links = links
                    .filter(|code| !code.starts_with(['{', '[', '#']))
                    .filter_map(|link| site.join(link).ok());
                let link = links
                    .filter(|link| link.scheme().starts_with("http"))
                    .min_by_key(|link| !tables::is_platform(link));
                (listing.name, listing.booking) = (venue.name.clone(), listing.booking.or(link));
                sighted = Sighted::of(
                    "its own page",
                    page.uri(),
                    Origin::Service("schema.org data".to_owned()),
                    page.title().to_owned(),
                    vec![listing],
                    page.retrieved_at(),
                );
                venue.sightings.splice(0..0, sighted.sightings.clone());
            }
            Err(failure) => gaps.push(failure.about(site.as_str())),
        }
    }
    let links: Vec<Url> = venue
        .sightings
        .iter()
        .flat_map(|sighting| sighting.listing.booking.iter().chain(&sighting.listing.website))
        .cloned()
        .collect();
    let own = job
        .settings
        .travel
        .tables
        .iter()
        .find(|(name, _)| names.is_same_name(name, &venue.name))
        .map(|(_, url)| url);
    if let Some(at) = candidate.time
        && let Some(outcome) = context.travel().free_tables(&venue.name, own, &links, at, wishes.party).await
    {
        candidate.tables = outcome
            .map_err(|failure| gaps.push(failure.about(format!("Tables at {}", candidate.venue.name))))
            .ok();
        sighted.sources.extend(candidate.tables.iter().flat_map(|(_, free)| free.source.clone()));
    }
    (sighted, gaps)
}
