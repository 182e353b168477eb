//! Puts the comparison together.

use serde_json::{Value, json};

use super::candidates::Candidates;
use super::digest::Digest;
use super::prices::{self, Price, Prices};
use super::ranking::{self, Facts, Fit, Standing};
use super::{Brief, Weights, photos, profile, record, reviews, videos};
use crate::domain::{Block, Cell, Claim, Image, Lang, Outcome, Section, SectionKind};
use crate::engine::{File, Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::{blank_report, counted, finish};

pub const STEP: &str = "hotel-report";
const IN_SUMMARY: usize = 3;
const WITH_A_KEY: &str =
    "With SERPAPI_API_KEY there would be more hotels, each seller's price, and guests' reviews.";

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (brief, mut candidates): (Brief, _) = (job.input()?, Candidates::of(&job)?);
    let prices: Prices = job.outputs(prices::STEP)?.pop().unwrap_or_default();
    let digests: Vec<Digest> = job.outputs(reviews::STEP)?.pop().unwrap_or_default();
    let images: Vec<Vec<Image>> = job.outputs(photos::STEP)?.pop().unwrap_or_default();
    let said: Vec<Vec<Claim>> = job.outputs(videos::TRANSCRIPTS)?.pop().unwrap_or_default();
    candidates.hotels.iter_mut().zip(prices.sightings).for_each(|(hotel, more)| hotel.sightings.extend(more));
    tell_apart(&mut candidates.hotels);
    let (hotels, offers) =
        (&candidates.hotels, |n: usize| prices.offers.get(n).map_or(&[][..], Vec::as_slice));
    let lowest = |n: usize| offers(n).first().filter(|price| price.currency == brief.stay.currency);
    let facts: Vec<Facts<'_>> = hotels
        .iter()
        .enumerate()
        .map(|(n, hotel)| Facts { hotel, price: lowest(n), reviews: digests.get(n) })
        .collect();
    let standings = ranking::rank(&brief, &facts);

    let mut report = blank_report(&job, super::KIND, &brief.title(), Lang::EN);
    report.summary = summary(&standings, &facts, brief.uses(super::Tool::Prices));
    report.sections.extend((!hotels.is_empty()).then(|| table(&brief, &standings, &facts)));
    report.sections.extend(super::matrix::matrix(
        &standings
            .iter()
            .map(|standing| (hotels[standing.candidate].name.as_str(), offers(standing.candidate)))
            .collect::<Vec<_>>(),
    ));
    report.sections.extend(prices.history);
    let mut records = Vec::new();
    for (rank, standing) in (1..).zip(&standings) {
        let (n, hotel) = (standing.candidate, &hotels[standing.candidate]);
        let mut section = Section::new(SectionKind::Topic, format!("{rank}. {}", hotel.name));
        section.blocks.extend(
            images
                .get(n)
                .filter(|images| !images.is_empty())
                .map(|images| Block::Images { images: images.clone() }),
        );
        let listed = [
            profile::facts(hotel, &brief, candidates.locality.as_ref()),
            said.get(n).cloned().unwrap_or_default(),
        ]
        .concat();
        section = if listed.is_empty() { section } else { section.with_list(listed) };
        section = digests.get(n).into_iter().fold(section, |section, digest| digest.add_to(section));
        report.sections.extend((!section.blocks.is_empty()).then_some(section));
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
            ("remarks", json!(standing.remarks)),
            ("prices", offered.collect()),
            ("reviews", json!(digests.get(n).map(Digest::data))),
        ];
        more.into_iter().for_each(|(name, value)| record[name] = value);
        records.push((format!("hotels/{}.json", hotel.id), record));
    }
    report.gaps = job.gaps().cloned().collect();
    report.assumptions = assumptions(&brief, &candidates);
    report.assumptions.extend(
        prices
            .rates_note
            .into_iter()
            .chain((!context.travel().has_google_hotels()).then(|| WITH_A_KEY.to_owned())),
    );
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

fn summary(standings: &[Standing], facts: &[Facts<'_>], is_priced: bool) -> Vec<Claim> {
    let unpriced = if is_priced { "No price was found for your dates" } else { "Prices were not looked up" };
    let line = |(place, standing): (usize, &Standing)| {
        let Facts { hotel, price, .. } = facts[standing.candidate];
        let opening = match (place, standing.limits) {
            (0, Fit::Within) if standing.score.is_some() => "The best match is",
            (0, Fit::Within) => "No rating, price or review was found to rank by. The first listed is",
            (0, Fit::Unknown) => "No hotel is known to be within your limits. The best that may be is",
            (0, Fit::Outside) => "No hotel is within your limits. The best outside them is",
            _ => "Next is",
        };
        let remarks = if standing.remarks.is_empty() {
            String::new()
        } else {
            format!(" ({})", standing.remarks.join("; "))
        };
        match price {
            Some(Price { claim, provider, .. }) => Claim {
                text: format!("{opening} {}{remarks}: {}, from {provider}.", hotel.name, claim.text),
                ..claim.clone()
            },
            None => Claim::stated(
                format!("{opening} {}{remarks}. {unpriced}.", hotel.name),
                hotel.sightings[0].quotes("name"),
            ),
        }
    };
    standings
        .iter()
        .enumerate()
        .take(IN_SUMMARY)
        .filter(|(place, standing)| {
            *place == 0 || (standing.limits != Fit::Outside && standing.score.is_some())
        })
        .map(line)
        .collect()
}

fn table(brief: &Brief, standings: &[Standing], facts: &[Facts<'_>]) -> Section {
    let mut section = Section::new(SectionKind::Topic, "Ranking");
    let shown: Vec<usize> =
        (0..4).filter(|part| standings.iter().any(|standing| standing.parts[*part].is_some())).collect();
    let (points, has_limits) = (
        |share: Option<f64>| share.map_or("unknown".to_owned(), |share| format!("{:.0}", share * 100.)),
        brief.stars.is_some() || brief.budget.is_some(),
    );
    let rows = (1..).zip(standings).map(|(rank, standing)| {
        let score = Claim::computed(
            points(standing.score),
            "the weighted mean of the parts",
            json!({"parts": standing.parts, "weights": brief.weights}),
        );
        let limits = if standing.remarks.is_empty() { "met".to_owned() } else { standing.remarks.join("; ") };
        let cells = [
            Cell::Text(format!("{rank}. {}", facts[standing.candidate].hotel.name)),
            Cell::Claims(section.add([score])),
        ]
        .into_iter();
        cells
            .chain(has_limits.then_some(Cell::Text(limits)))
            .chain(shown.iter().map(|part| Cell::Text(points(standing.parts[*part]))))
            .collect()
    });
    let rows = rows.collect();
    let total: f64 = shown.iter().map(|part| brief.weights.0[*part]).sum::<f64>().max(f64::MIN_POSITIVE);
    let parts = shown.iter().map(|part| {
        format!(
            "{} ({:.0}%)",
            ["Rating", "Price", "Amenities", "Reviews"][*part],
            brief.weights.0[*part] / total * 100.
        )
    });
    let head = ["Hotel", "Score"]
        .into_iter()
        .chain(has_limits.then_some("Your limits"))
        .map(str::to_owned)
        .chain(parts)
        .collect();
    section.blocks.push(Block::Table { head, rows });
    section
}

fn assumptions(brief: &Brief, candidates: &Candidates) -> Vec<String> {
    let limits: Vec<String> = brief
        .stars
        .map(|stars| format!("at least {stars} stars"))
        .into_iter()
        .chain(
            brief
                .budget
                .as_ref()
                .map(|budget| format!("at most {budget}, by the seller's price, which may lack tax")),
        )
        .collect();
    let lines = [
        Some(format!("Place: {}. Of {} found, {} are compared.", candidates.locality.as_ref().map_or(brief.place.clone(), |place| place.label()), counted(candidates.found, "hotel"), candidates.hotels.len())),
        Some(format!("Stay: {}, for {}. Prices were seen when their source was read, and can change.", counted(brief.stay.nights() as usize, "night"), brief.stay.party())),
        (!limits.is_empty()).then(|| format!("Limits: {}. Hotels known to meet them come first, whatever their scores.", limits.join("; "))),
        Some("Scores run to 100. Ratings and reviews count for more the more there are. A part that is unknown counts as the average of the other hotels'.".to_owned()),
    ];
    lines.into_iter().flatten().collect()
}
