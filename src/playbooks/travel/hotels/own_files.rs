//! Two of the tools by themselves, on the user's own files: `reviews FILE` and `prices FILE`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::OwnFile;
use super::digest::Digest;
use super::history::{self, Past};
use super::statistics::Dated;
use crate::domain::{Block, Bulk, Cell, Claim, Outcome, PriceSeen, Section, SectionKind};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::{Words, plain_name};
use crate::playbooks::{blank_report, counted, finish};

/// Each is a kind of mission, and its one step.
pub const REVIEWS: &str = "reviews";
pub const PRICES: &str = "prices";

const SCORE: &str = "the mean on one scale, or if that is less, the mean with ten reviews of 60 added";

struct Reviewed {
    name: String,
    digest: Digest,
}

pub async fn reviews(job: Job, context: Context) -> Outcome<StepResult> {
    let file: OwnFile = job.input()?;
    let words = Words::of(&job);
    let sighted = file.sighted(&job);
    let work = move |_: Cancelled<'_>| {
        let each = sighted.sightings.iter().map(|venue| Reviewed {
            name: venue.listing.name.clone(),
            digest: Digest::of(std::iter::once(venue), words),
        });
        each.collect::<Vec<_>>()
    };
    let mut venues = context.compute(work).await?;
    let score = |venue: &Reviewed| venue.digest.score().unwrap_or(0.);
    venues.sort_by(|a, b| score(b).total_cmp(&score(a)).then(b.digest.count.cmp(&a.digest.count)));
    let points = |share: f64| format!("{:.0}", share * 100.);

    let title = words.say("reviews_title", &[("file", &file.name())]);
    let mut report = blank_report(&job, REVIEWS, &title, words.lang);
    if let Some(best) = venues.first() {
        let reviews = words.count(best.digest.count, "review");
        let mut text = words.say(
            "standing",
            &[("venue", &best.name), ("points", &points(score(best))), ("reviews", &reviews)],
        );
        if venues.len() > 1 {
            text = words.say("best_reviewed", &[("standing", &text)]);
        }
        report.summary.push(Claim::computed(text, SCORE, best.digest.data()));
    }
    if venues.len() > 1 {
        let (mut ranking, mut rows) = (Section::new(SectionKind::Topic, words.text("ranking")), Vec::new());
        for (rank, venue) in (1..).zip(&venues) {
            rows.push(vec![
                Cell::Text(format!("{rank}. {}", venue.name)),
                Cell::Claims(ranking.add([Claim::computed(
                    points(score(venue)),
                    SCORE,
                    venue.digest.data(),
                )])),
                Cell::Text(points(venue.digest.mean)),
                Cell::Text(venue.digest.count.to_string()),
            ]);
        }
        let head = ["venue", "score", "plain_mean", "part_reviews"].map(|key| words.text(key)).into();
        ranking.blocks.push(Block::Table { head, rows });
        report.sections.push(ranking);
    }
    for Reviewed { name, digest } in &venues {
        report.sections.push(digest.add_to(Section::new(SectionKind::Topic, name), words));
    }
    report.assumptions.extend(file.columns);
    report.assumptions.push(words.text("assumed_reviews"));
    let records = venues.iter().map(|venue| json!({"name": venue.name, "reviews": venue.digest.data()}));
    report.data = json!({"venues": records.collect::<Vec<_>>()});
    report.list_sources(&sighted.sources);
    let note = format!("Ranked {}", counted(venues.len(), "venue"));
    Ok(StepResult { sources: sighted.sources, ..finish(&context, report, !venues.is_empty(), note).await })
}

/// A file's prices. Release 0.1.0 stored the first three as a list, so their order stays.
#[derive(Serialize, Deserialize)]
pub struct Import {
    pub title: String,
    /// The currency that the prices are shown in.
    pub currency: String,
    pub prices: Bulk<PriceSeen>,
    /// A sentence that tells the reader which column was read as what.
    #[serde(default)]
    pub columns: Option<String>,
}

/// Adds the prices to the history, and sets each hotel's newest against those before it.
pub async fn prices(job: Job, context: Context) -> Outcome<StepResult> {
    let (Import { title, currency, prices: new, columns }, words) = (job.input()?, Words::of(&job));
    let key = |seen: &PriceSeen| (seen.place.clone(), plain_name(&seen.hotel));
    let mut hotels: BTreeMap<_, Vec<&PriceSeen>> = new.iter().map(|seen| (key(seen), Vec::new())).collect();
    let imported = new.len();
    let places = Vec::from_iter(new.iter().map(|seen| seen.place.clone()).collect::<BTreeSet<_>>());
    let (all, mut gaps) = (context.travel().price_history(new, places).await?, Vec::new());
    for seen in all.iter() {
        if let Some(known) = hotels.get_mut(&key(seen)) {
            known.push(seen);
        }
    }
    let currencies = hotels.values().flatten().map(|seen| seen.price.currency.as_str());
    let converter = Converter::new(&context, &currency, currencies, &mut gaps).await;
    let pasts = hotels.into_values().filter_map(|seen| {
        let priced = seen.iter().filter_map(|seen| {
            Some(Dated { day: seen.on, price: converter.convert(seen.price.amount, &seen.price.currency)? })
        });
        Some(Past {
            name: &seen.first()?.hotel,
            now: priced.max_by_key(|seen| (seen.day, -seen.price))?,
            caveat: seen.iter().any(|other| other.check_in != seen[0].check_in).then_some("several_dates"),
            seen,
        })
    });
    let (section, source) = history::section(&job, pasts.collect(), &currency, &converter);
    let mut report = blank_report(&job, PRICES, &title, words.lang);
    let note = words.count(imported, "imported");
    report.summary.push(Claim::computed(note.clone(), "count of rows", json!({"prices": imported})));
    let measured = section.claims.iter().filter(|claim| !claim.quotes.is_empty());
    let hotels: Vec<_> = measured.filter_map(|claim| Some(&claim.working.as_ref()?.inputs)).collect();
    report.data = json!({"imported": imported, "currency": currency, "hotels": hotels});
    if !section.claims.is_empty() {
        report.sections.push(section);
    }
    report.assumptions.extend(columns.into_iter().chain(converter.note(words)));
    let sources: Vec<_> = source.into_iter().chain(converter.source()).collect();
    report.list_sources(&sources);
    report.gaps = gaps;
    Ok(StepResult { sources, ..finish(&context, report, true, note).await })
}

#[test]
fn the_list_that_the_first_release_stored_is_an_import() {
    let stored = json!(("Prices in a.csv", Some("EUR"), Bulk::<PriceSeen>::default()));
    assert_eq!(crate::engine::decode::<Import>(&stored).unwrap().currency, "EUR");
}
