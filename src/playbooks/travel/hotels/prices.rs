//! What each seller asks for the stay, in one currency. A price is only ever a source's own.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::candidates::Candidates;
use super::pricing::{Price, per_night, price};
use super::{Brief, history, rooms};
use crate::domain::{Bulk, Cause, Failure, Gap, Money, Outcome, PriceSeen, Section, Sighting, folded};
use crate::engine::{Job, StepResult};
use crate::gateway::{Context, Sighted};
use crate::playbooks::counted;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::venues::{Venue, is_near};

pub const STEP: &str = "hotel-prices";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Prices {
    /// For each candidate, its sellers' prices: those in the mission's currency, the lowest first, and then any others.
    pub offers: Vec<Vec<Price>>,
    /// For each candidate, what was learnt of it on the way.
    pub sightings: Vec<Vec<Sighting>>,
    pub history: Option<Section>,
    pub rates_note: Option<String>,
}

/// Each seller's price from Google Hotels, and trivago's for a hotel that nothing has priced.
async fn ask(
    context: &Context,
    brief: &Brief,
    candidates: &Candidates,
    hotel: &Venue,
) -> (Sighted, Vec<Gap>) {
    let query = format!("{} {}", hotel.name, candidates.town);
    let names = candidates.names();
    let mut gaps = Vec::new();
    let mut own = |asked: Outcome<Sighted>, subject: &str, is_sure: bool| {
        let mut sighted = asked.map_err(|failure| gaps.push(failure.about(subject))).unwrap_or_default();
        sighted.sightings.retain(|other| {
            is_sure
                || (is_near(other.listing.point, &candidates.locality)
                    && names
                        .is_same((&hotel.name, hotel.point()), (&other.listing.name, other.listing.point)))
        });
        // If two listings fit, either might be another branch, so neither is used.
        if sighted.sightings.len() == 1 { sighted } else { Sighted::default() }
    };
    let (token, mut found) = (hotel.first(|listing| listing.token.as_deref()), Sighted::default());
    if context.travel().has_google_hotels() {
        for answer in rooms::ask_google(context, &query, &brief.stay, None, token).await {
            found.extend(own(answer, "Google Hotels", token.is_some()));
        }
    }
    if rooms::deals(hotel.sightings.iter().chain(&found.sightings), &brief.stay).is_empty() {
        found.extend(own(context.travel().trivago(&query, &brief.stay, None).await, "trivago", false));
    }
    (found, gaps)
}

pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let brief: Brief = job.input()?;
    let candidates = Candidates::of(&job)?;
    let stay = &brief.stay;
    let mut prices = Prices::default();
    let mut gaps = Vec::new();
    let mut sources = Vec::new();
    for (sighted, failed) in
        join_all(candidates.hotels.iter().map(|hotel| ask(&context, &brief, &candidates, hotel))).await
    {
        prices.sightings.push(sighted.sightings);
        sources.extend(sighted.sources);
        gaps.extend(failed);
    }
    let (place, words) = (folded(&candidates.town), Words::of(&job));
    let (mut deals, mut seen) = (Vec::new(), Vec::new());
    for (hotel, new) in candidates.hotels.iter().zip(&prices.sightings) {
        // A source's detailed prices replace the one that its list gave.
        let is_replaced = |old: &Sighting| {
            new.iter().any(|new| new.by == old.by && new.room == old.room && !new.listing.offers.is_empty())
        };
        let current: Vec<&Sighting> =
            hotel.sightings.iter().filter(|old| !is_replaced(old)).chain(new).collect();
        let own = rooms::deals(current.iter().copied(), stay);
        if own.is_empty() && current.iter().any(|sighting| !sighting.listing.offers.is_empty()) {
            let why = "Google Hotels prices one room at a time, and had a price for only some of your rooms";
            gaps.push(Failure::new(Cause::NotFound, why).about(format!("The price of {}", hotel.name)));
        }
        seen.extend(own.iter().map(|deal| PriceSeen {
            hotel: hotel.name.clone(),
            place: place.clone(),
            point: hotel.point(),
            provider: deal.seller(),
            price: Money { amount: per_night(deal.total(), stay), currency: deal.currency().to_owned() },
            on: job.today(),
            check_in: Some(stay.check_in),
            party: Some(stay.party()),
        }));
        deals.push(own);
    }
    let mut seen: Bulk<PriceSeen> = [seen, brief.own_prices.to_vec()].concat().into();
    if brief.keeps_history {
        seen = context.travel().price_history(seen, vec![place.clone(), folded(&brief.place)]).await?;
    }
    let converter = Converter::new(
        &context,
        &stay.currency,
        seen.iter().map(|seen| seen.price.currency.as_str()),
        &mut gaps,
    )
    .await;
    for deals in &deals {
        let mut own: Vec<Price> = deals.iter().map(|deal| price(deal, stay, &converter, words)).collect();
        own.sort_by_key(|price| (price.currency != stay.currency, price.stay));
        let mut sellers = BTreeSet::new();
        own.retain(|price| sellers.insert(folded(&price.provider)));
        prices.offers.push(own);
    }
    if brief.keeps_history {
        let (section, source) =
            history::of_candidates(&job, &candidates, stay, &prices.offers, &seen, &converter);
        prices.history = section;
        sources.extend(source);
    }
    prices.rates_note = converter.note(words);
    sources.extend(converter.source());
    let note = format!("Found {}", counted(prices.offers.iter().map(Vec::len).sum(), "price"));
    context.narrate(&note).await;
    Ok(StepResult { sources, ..StepResult::new(note, prices, gaps) })
}
