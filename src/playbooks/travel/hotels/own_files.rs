//! Two of the tools by themselves, on the user's own files: `reviews FILE` and `prices FILE`.

use std::collections::BTreeMap;

use serde_json::json;

use super::OwnFile;
use super::digest::Digest;
use super::history::{self, Past};
use crate::domain::{Block, Bulk, Cell, Claim, Lang, Outcome, PriceSeen, Section, SectionKind};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::venues::Names;
use crate::playbooks::{blank_report, counted, finish};

/// Each is a kind of mission, and its one step.
pub const REVIEWS: &str = "reviews";
pub const PRICES: &str = "prices";

pub async fn reviews(job: Job, context: Context) -> Outcome<StepResult> {
    let file: OwnFile = job.input()?;
    let sighted = file.sighted(&job);
    let work = move |_: Cancelled<'_>| {
        sighted
            .sightings
            .iter()
            .map(|venue| (venue.listing.name.clone(), Digest::of(std::iter::once(venue))))
            .collect::<Vec<_>>()
    };
    let mut venues = context.compute(work).await?;
    venues.sort_by(|a, b| b.1.score().unwrap_or(0.).total_cmp(&a.1.score().unwrap_or(0.)));
    let title = format!("Reviews in {}", sighted.sources.first().map_or("a file", |source| source.title()));
    let (mut report, mut ranking) =
        (blank_report(&job, REVIEWS, &title, Lang::EN), Section::new(SectionKind::Topic, "Ranking"));
    let score = |text: String, digest: &Digest| {
        Claim::computed(text, "the mean on one scale, with ten reviews of 75 added", digest.data())
    };
    let points = |share: f64| format!("{:.0}", share * 100.);
    let rows = (1..).zip(&venues).map(|(rank, (name, digest))| {
        vec![
            Cell::Text(format!("{rank}. {name}")),
            Cell::Claims(ranking.add([score(points(digest.score().unwrap_or(0.)), digest)])),
            Cell::Text(points(digest.mean)),
            Cell::Text(digest.count.to_string()),
        ]
    });
    let rows = rows.collect();
    ranking.blocks.push(Block::Table {
        head: ["Venue", "Score", "Plain mean", "Reviews"].map(str::to_owned).into(),
        rows,
    });
    let opening = if venues.len() > 1 { "The best reviewed is " } else { "" };
    report.summary.extend(venues.first().map(|(name, digest)| {
        score(
            format!(
                "{opening}{name}: {} of 100, from {}.",
                points(digest.score().unwrap_or(0.)),
                counted(digest.count, "review")
            ),
            digest,
        )
    }));
    report.sections.extend((venues.len() > 1).then_some(ranking));
    report
        .sections
        .extend(venues.iter().map(|(name, digest)| digest.add_to(Section::new(SectionKind::Topic, name))));
    report.assumptions.push("A score is the mean of the ratings, on one scale, drawn towards 75 the fewer there are. A review without a rating counts by its words.".to_owned());
    report.assumptions.extend(file.columns);
    report.data = json!({"venues": venues.iter().map(|(name, digest)| json!({"name": name, "reviews": digest.data()})).collect::<Vec<_>>()});
    report.list_sources(&sighted.sources);
    let note = format!("Ranked {}", counted(venues.len(), "venue"));
    Ok(StepResult { sources: sighted.sources, ..finish(&context, report, !venues.is_empty(), note).await })
}

/// Adds the prices to the history, and sets each hotel's newest against those before it.
pub async fn prices(job: Job, context: Context) -> Outcome<StepResult> {
    let (title, currency, new): (String, String, Bulk<PriceSeen>) = job.input()?;
    let key = |seen: &PriceSeen| (seen.place.clone(), Names::new(&seen.place).words(&seen.hotel));
    let mut hotels: BTreeMap<_, Vec<&PriceSeen>> = BTreeMap::new();
    for seen in new.iter() {
        hotels.entry(key(seen)).or_default();
    }
    let imported = new.len();
    let places = hotels
        .keys()
        .map(|(place, _)| place.clone())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
    let (all, mut gaps) = (context.travel().price_history(new, places).await?, Vec::new());
    all.iter().for_each(|seen| hotels.get_mut(&key(seen)).into_iter().for_each(|known| known.push(seen)));
    let converter = Converter::new(
        &context,
        &currency,
        hotels.values().flatten().map(|seen| seen.price.currency.as_str()),
        &mut gaps,
    )
    .await;
    let pasts = hotels.into_values().filter_map(|seen| {
        let priced = seen
            .iter()
            .filter_map(|seen| Some((seen.on, converter.convert(seen.price.amount, &seen.price.currency)?)));
        Some(Past {
            name: &seen.first()?.hotel,
            now: priced.max_by_key(|(day, price)| (*day, -*price))?,
            caveat: if seen.iter().any(|other| other.check_in != seen[0].check_in) {
                " Those prices were for several dates of stay."
            } else {
                ""
            },
            seen,
        })
    });
    let (section, source) = history::section(&job, pasts.collect(), &currency, &converter);
    let mut report = blank_report(&job, PRICES, &title, Lang::EN);
    let note = format!("The file's {} are in the history.", counted(imported, "price"));
    report.summary.push(Claim::computed(note.clone(), "count of rows", json!({"prices": imported})));
    let measured =
        section.iter().flat_map(|section| &section.claims).filter(|claim| !claim.quotes.is_empty());
    let hotels: Vec<_> = measured.filter_map(|claim| Some(&claim.working.as_ref()?.inputs)).collect();
    report.data = json!({"imported": imported, "currency": currency, "hotels": hotels});
    (report.sections, report.assumptions) =
        (section.into_iter().collect(), converter.note().into_iter().collect());
    let sources: Vec<_> = source.into_iter().chain(converter.source()).collect();
    report.list_sources(&sources);
    report.gaps = gaps;
    Ok(StepResult { sources, ..finish(&context, report, true, note).await })
}
