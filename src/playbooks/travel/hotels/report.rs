//! Puts the comparison together.

use serde_json::{Value, json};

use super::candidates::Candidates;
use super::digest::Digest;
use super::headline::{self, Ranked};
use super::prices::{self, Prices};
use super::ranking::{self, Facts};
use super::{Brief, Weights, photos, profile, record, reviews, videos};
use crate::domain::{Block, Cell, Claim, Image, Outcome, Section, SectionKind};
use crate::engine::{File, Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::travel::Words;
use crate::playbooks::{blank_report, counted, finish};

pub const STEP: &str = "hotel-report";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let brief: Brief = job.input()?;
    let mut candidates = Candidates::of(&job)?;
    let prices: Prices = job.outputs(prices::STEP)?.pop().unwrap_or_default();
    let digests: Vec<Digest> = job.outputs(reviews::STEP)?.pop().unwrap_or_default();
    let images: Vec<Vec<Image>> = job.outputs(photos::STEP)?.pop().unwrap_or_default();
    let said: Vec<Vec<Claim>> = job.outputs(videos::TRANSCRIPTS)?.pop().unwrap_or_default();
    for (hotel, more) in candidates.hotels.iter_mut().zip(prices.sightings) {
        hotel.sightings.extend(more);
    }
    tell_apart(&mut candidates.hotels);
    let hotels = &candidates.hotels;
    let offers = |n: usize| prices.offers.get(n).map_or(&[][..], Vec::as_slice);
    let lowest = |n: usize| offers(n).first().filter(|price| price.currency == brief.stay.currency);
    let (wants, words) = (candidates.wants.clone().with(&brief.wants), Words::of(&job));
    let facts = hotels.iter().enumerate().map(|(n, hotel)| Facts {
        reviews: digests.get(n).and_then(Digest::score),
        ..Facts::of(hotel, &wants, lowest(n).map(|price| price.stay))
    });
    let ranked: Vec<Ranked<'_>> = ranking::rank(&brief, &facts.collect::<Vec<_>>())
        .into_iter()
        .map(|standing| Ranked {
            hotel: &hotels[standing.candidate],
            price: lowest(standing.candidate),
            standing,
        })
        .collect();

    let mut report = blank_report(&job, super::KIND, &brief.title(words), words.lang);
    report.summary = headline::summary(&ranked, &brief, words);
    if !hotels.is_empty() {
        report.sections.push(table(&brief, &ranked, words));
    }
    let priced: Vec<_> =
        ranked.iter().map(|one| (one.hotel.name.as_str(), offers(one.standing.candidate))).collect();
    report.sections.extend(super::matrix::matrix(&priced, words));
    report.sections.extend(prices.history);
    let mut records = Vec::new();
    for (rank, one) in (1..).zip(&ranked) {
        let standing = &one.standing;
        let n = one.standing.candidate;
        let hotel = one.hotel;
        let mut section = Section::new(SectionKind::Topic, format!("{rank}. {}", hotel.name));
        section.blocks.extend(
            images
                .get(n)
                .filter(|images| !images.is_empty())
                .map(|images| Block::Images { images: images.clone() }),
        );
        let listed = [
            profile::facts(hotel, &wants, candidates.locality.as_ref(), words),
            said.get(n).cloned().unwrap_or_default(),
        ]
        .concat();
        if !listed.is_empty() {
            section = section.with_list(listed);
        }
        if let Some(digest) = digests.get(n) {
            section = digest.add_to(section, words);
        }
        if !section.blocks.is_empty() {
            report.sections.push(section);
        }
        let mut record = record::record(hotel);
        let offered = offers(n).iter().map(|price| {
            json!({"provider": price.provider, "per_night": price.night, "total": price.stay,
                "currency": price.currency, "tax_included": price.tax_included, "booking_link": price.claim.link})
        });
        let breakdown: Value =
            Weights::NAMES.into_iter().zip(standing.parts).map(|(name, part)| (name, json!(part))).collect();
        let more = [
            ("rank", json!(rank)),
            ("score", json!(standing.score)),
            ("breakdown", breakdown),
            ("limits", json!(standing.limits)),
            ("remarks", json!(one.remarks(&brief, words))),
            ("prices", offered.collect()),
            ("reviews", json!(digests.get(n).map(Digest::data))),
        ];
        for (name, value) in more {
            record[name] = value;
        }
        records.push((format!("hotels/{}.json", hotel.id), record));
    }
    report.gaps = job.gaps().cloned().collect();
    report.assumptions = assumptions(&brief, &candidates, words);
    report.assumptions.extend(prices.rates_note);
    if !context.travel().has_google_hotels() {
        report.assumptions.push(words.text("with_a_key"));
    }
    report.list_sources(job.sources());
    report.data = json!({"place": candidates.locality, "stay": brief.stay, "found": candidates.found, "hotels": records.iter().map(|(_, record)| record).collect::<Vec<_>>()});

    let files = records.into_iter().map(|(path, record)| (path, File::Json(record))).collect();
    let note = format!("Ranked {}", counted(hotels.len(), "hotel"));
    Ok(StepResult { files, ..finish(&context, report, !hotels.is_empty(), note).await })
}

/// Branches of one name get their street, or else their position.
fn tell_apart(hotels: &mut [crate::playbooks::travel::venues::Venue]) {
    let names: Vec<String> = hotels.iter().map(|hotel| hotel.name.clone()).collect();
    for hotel in
        hotels.iter_mut().filter(|hotel| names.iter().filter(|name| **name == hotel.name).count() > 1)
    {
        let street = hotel.first(|listing| listing.address.as_ref()?.split(',').next().map(str::to_owned));
        hotel.name.extend(
            street
                .or(hotel.point().map(|point| format!("{:.3}, {:.3}", point.lat, point.lon)))
                .map(|place| format!(" ({place})")),
        );
    }
}

fn table(brief: &Brief, ranked: &[Ranked<'_>], words: Words) -> Section {
    let mut section = Section::new(SectionKind::Topic, words.text("ranking"));
    let shown: Vec<usize> =
        (0..4).filter(|part| ranked.iter().any(|one| one.standing.parts[*part].is_some())).collect();
    let points =
        |share: Option<f64>| share.map_or(words.text("unknown"), |share| format!("{:.0}", share * 100.));
    let has_limits = brief.stars.is_some() || brief.budget.is_some();

    let mut head = vec![words.text("hotel"), words.text("score")];
    head.extend(has_limits.then(|| words.text("your_limits")));
    let total: f64 = shown.iter().map(|part| brief.weights.0[*part]).sum::<f64>().max(f64::MIN_POSITIVE);
    for part in &shown {
        let name = words.text(&format!("part_{}", Weights::NAMES[*part]));
        head.push(format!("{name} ({:.0}%)", brief.weights.0[*part] / total * 100.));
    }
    let mut rows = Vec::new();
    for (rank, one) in (1..).zip(ranked) {
        let inputs = json!({"parts": one.standing.parts, "weights": brief.weights});
        let score = Claim::computed(points(one.standing.score), "the weighted mean of the parts", inputs);
        let mut row =
            vec![Cell::Text(format!("{rank}. {}", one.hotel.name)), Cell::Claims(section.add([score]))];
        if has_limits {
            let remarks = one.remarks(brief, words).join("; ");
            row.push(Cell::Text(if remarks.is_empty() { words.text("met") } else { remarks }));
        }
        row.extend(shown.iter().map(|part| Cell::Text(points(one.standing.parts[*part]))));
        rows.push(row);
    }
    section.blocks.push(Block::Table { head, rows });
    section
}

fn assumptions(brief: &Brief, candidates: &Candidates, words: Words) -> Vec<String> {
    let place = candidates.locality.as_ref().map_or(brief.place.clone(), |place| place.label());
    let (found, compared) = (words.count(candidates.found, "hotel"), candidates.hotels.len());
    let nights = words.count(brief.stay.nights() as usize, "night");
    let mut lines = vec![
        words.say("assumed_place", &[("place", &place), ("found", &found), ("compared", &compared)]),
        words.say("assumed_stay", &[("nights", &nights), ("party", &words.party(&brief.stay))]),
    ];
    let stars = brief.stars.map(|stars| words.say("least_stars", &[("stars", &stars)]));
    let budget =
        brief.budget.as_ref().map(|budget| words.say("most_price", &[("budget", &budget.told(words))]));
    let limits: Vec<String> = stars.into_iter().chain(budget).collect();
    if !limits.is_empty() {
        lines.push(words.say("assumed_limits", &[("limits", &limits.join("; "))]));
    }
    lines.push(words.text("assumed_scores"));
    lines.extend(brief.file_notes.iter().cloned());
    lines
}
