//! Finds hotels in each source, side by side, and merges them into one list.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::amenities::Wants;
use super::ranking::{self, Facts};
use super::{Brief, OwnFile, record, rooms};
use crate::domain::{Cause, Failure, Gap, Hit, Lang, Locality, Outcome, Sighting};
use crate::engine::{File, Job, StepResult, StepSpec};
use crate::gateway::{Cancelled, Context, Sighted};
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::venues::{self, Names, Venue};
use crate::playbooks::{counted, merged, web};
use crate::providers::overpass;
use crate::read::venues::LODGINGS;
use crate::read::wikitext;
use crate::text::Need;

pub const STEP: &str = "hotel-candidates";
pub const SOURCE: &str = "hotel-source";
pub const MERGE: &str = "hotel-merge";
const MAP_METRES: u32 = 3_000;

/// Where sources spell a hotel's name differently, that of the earlier one here is used.
const SOURCES: [&str; 5] = ["Google Hotels", "trivago", "OpenStreetMap", "Wikivoyage", "Web search"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Candidates {
    pub town: String,
    pub locality: Option<Locality>,
    /// The hotels to be compared, the most promising first. Videos are sought only for the first few.
    pub hotels: Vec<Venue>,
    pub found: usize,
    #[serde(default)]
    pub wants: Wants,
}

impl Candidates {
    pub fn of(job: &Job) -> Outcome<Self> {
        job.outputs(MERGE)?.pop().ok_or_else(|| Failure::new(Cause::Invalid, "there are no candidates"))
    }

    pub fn names(&self) -> Names {
        Names::new(&self.town)
    }
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let brief: Brief = job.input()?;
    let (locality, gaps) = match venues::locate(&context, &brief.place).await {
        Ok(locality) => (Some(locality), Vec::new()),
        Err(failure) if failure.cause == Cause::Invalid && failure.remedy.is_some() => return Err(failure),
        Err(failure) => {
            (None, vec![failure.so("the place was not located and OpenStreetMap not asked").about("Photon")])
        }
    };
    let note =
        format!("Looking for hotels in {}", locality.as_ref().map_or(brief.place.clone(), Locality::label));
    context.narrate(&note).await;
    let step = |name: &str| {
        StepSpec::new(
            format!("candidates/{}", crate::domain::slug(name)),
            SOURCE,
            "candidates",
            (name, &brief, &locality),
        )
        .optional()
    };
    let mut next: Vec<StepSpec> = SOURCES.map(step).into();
    next.push(StepSpec::new("candidates/merge", MERGE, "candidates", (&brief, &locality)).after(&next));
    Ok(StepResult { next, ..StepResult::new(note, (), gaps) })
}

/// Asks one source. Its output is the sightings.
pub async fn source(job: Job, context: Context) -> Outcome<StepResult> {
    let (name, brief, locality): (String, Brief, Option<Locality>) = job.input()?;
    let town = venues::town(&brief.place, locality.as_ref()).to_owned();
    let label = locality.as_ref().map_or(brief.place.clone(), Locality::label);
    let mut gaps = Vec::new();
    let found = match (name.as_str(), &locality) {
        ("Google Hotels", _) if context.travel().has_google_hotels() => {
            let answers = rooms::ask_google(&context, &label, &brief.stay, brief.stars, None).await;
            answers.into_iter().try_fold(Sighted::default(), |mut all, answer| {
                all.extend(answer?);
                Ok(all)
            })
        }
        ("trivago", _) => context.travel().trivago(&label, &brief.stay, brief.stars).await,
        ("OpenStreetMap", Some(place)) => {
            context.travel().venues_around(overpass::LODGINGS, &town, place.point, MAP_METRES).await
        }
        ("Wikivoyage", _) => venues::guide_listings(&job, &context, &town, wikitext::SLEEP).await,
        ("Web search", _) => Ok(on_the_web(&job, &context, &brief, &town, &mut gaps).await),
        _ => Ok(Sighted::default()),
    };
    Ok(match found {
        Ok(Sighted { sightings, sources }) => StepResult {
            sources,
            ..StepResult::new(format!("{name}: {}", counted(sightings.len(), "listing")), sightings, gaps)
        },
        Err(failure) => StepResult::failed_about(failure, name),
    })
}

async fn on_the_web(job: &Job, context: &Context, brief: &Brief, town: &str, gaps: &mut Vec<Gap>) -> Sighted {
    let (settings, wants) = (&job.settings, brief.wants.join(" "));
    let stars = |word: &str| brief.stars.map(|stars| format!("{stars} {word}")).unwrap_or_default();
    let queries = [
        (Lang::EN, format!("best {} hotels {wants} {}", stars("star"), brief.place)),
        (Lang::ES, format!("mejores hoteles {} {wants} {}", stars("estrellas"), brief.place)),
    ];
    let queries = queries
        .map(|(lang, text)| web::query(&crate::domain::shorten(&text, 200), lang, settings, job.today()));
    let mut lists: Vec<Vec<Hit>> = Vec::new();
    for searched in
        futures_util::future::join_all(queries.iter().map(|query| context.search(query, false))).await
    {
        gaps.extend(searched.gaps);
        lists.push(searched.hits);
    }
    let hits = web::choose(
        web::interleave(lists),
        Default::default(),
        settings.strategy.effort(settings.depth).pages,
        settings.strategy.synthesis.pages_per_site,
    );
    let own = brief
        .shortlist
        .iter()
        .flat_map(|file| file.listings.iter())
        .filter_map(|listing| listing.website.clone());
    let urls: Vec<_> =
        hits.into_iter().map(|hit| hit.url).filter(|url| !context.is_video(url)).chain(own).collect();
    let (sighted, unread) = venues::page_listings(context, &urls, LODGINGS, town).await;
    gaps.extend(unread);
    sighted
}

pub async fn merge(job: Job, context: Context) -> Outcome<StepResult> {
    let (brief, locality): (Brief, Option<Locality>) = job.input()?;
    let own = brief.shortlist.as_ref().map(|file| file.sighted(&job)).unwrap_or_default();
    let mut sightings: Vec<Sighting> = job.outputs::<Vec<Sighting>>(SOURCE)?.concat();
    sightings.retain(|sighting| venues::is_near(sighting.listing.point, &locality));
    let gaps = merged(job.gaps());
    if sightings.is_empty()
        && own.sightings.is_empty()
        && let Some(gap) = gaps.iter().find(|gap| gap.cause.may_pass() || gap.cause == Cause::Offline)
    {
        let listed: String = gaps.iter().map(|gap| format!("\n- {gap}")).collect();
        return Err(Failure::new(gap.cause, format!("No hotel was found, since sources failed.{listed}"))
            .remedy("Mend one of these, or name hotels with --shortlist."));
    }
    sightings.splice(0..0, own.sightings);
    let town = venues::town(&brief.place, locality.as_ref()).to_owned();
    let names = Names::new(&town);
    let mut hotels = context.compute(move |_: Cancelled<'_>| venues::merge(sightings, &names)).await?;
    hotels.retain(|hotel| brief.shortlist.is_none() || hotel.sightings[0].by == OwnFile::BY);
    // Among hotels that score the same, the better known and the more central come first.
    let metres = |hotel: &Venue| Some(hotel.point()?.metres_to(locality.as_ref()?.point) as u32);
    hotels.sort_by_cached_key(|hotel| (Reverse(hotel.sightings.len()), metres(hotel).unwrap_or(u32::MAX)));

    let wants = wants(&context, &brief, &hotels).await?;
    let mut gaps = Vec::new();
    let top = if brief.shortlist.is_some() { hotels.len() } else { brief.top };
    let chosen = choose(&context, &Brief { top, ..brief }, &hotels, &wants, &mut gaps).await;
    let others = (0..hotels.len()).filter(|place| !chosen.contains(place));
    let listed = chosen.iter().copied().chain(others);
    let listed: Vec<_> = listed.map(|place| record::entry(&hotels[place], chosen.contains(&place))).collect();
    let file = File::Json(json!({"schema": 1, "place": locality, "candidates": listed}));
    let compared = chosen.iter().map(|place| hotels[*place].clone()).collect();
    let candidates = Candidates { town, locality, hotels: compared, found: hotels.len(), wants };
    let note =
        format!("Found {}, and comparing {}", counted(candidates.found, "hotel"), candidates.hotels.len());
    context.narrate(&note).await;
    Ok(StepResult {
        sources: own.sources,
        files: vec![("candidates.json".to_owned(), file)],
        ..StepResult::new(note, candidates, gaps)
    })
}

/// The local model is fetched only for a want that the rules find in no list.
async fn wants(context: &Context, brief: &Brief, hotels: &[Venue]) -> Outcome<Wants> {
    let mut wants = Wants::default().with(&brief.wants);
    if !wants.need_a_model(hotels) {
        return Ok(wants);
    }
    let Ok(model) = context.models(&[Need::Inference]).await else { return Ok(wants) };
    let hotels = hotels.to_vec();
    let work = move |_: Cancelled<'_>| {
        wants.match_by_meaning(&hotels, &*model);
        wants
    };
    context.compute(work).await
}

/// Scores every hotel by the prices that came with the lists.
async fn choose(
    context: &Context,
    brief: &Brief,
    hotels: &[Venue],
    wants: &Wants,
    gaps: &mut Vec<Gap>,
) -> Vec<usize> {
    let deals: Vec<_> = hotels.iter().map(|hotel| rooms::deals(&hotel.sightings, &brief.stay)).collect();
    let currencies: Vec<&str> = deals.iter().flatten().map(rooms::Deal::currency).collect();
    let converter = Converter::new(context, &brief.stay.currency, currencies.into_iter(), gaps).await;
    let facts = hotels.iter().zip(&deals).map(|(hotel, deals)| {
        let lowest = deals.iter().filter_map(|deal| converter.convert(deal.total(), deal.currency())).min();
        Facts::of(hotel, wants, lowest)
    });
    ranking::choose(brief, &facts.collect::<Vec<_>>())
}
