//! What each seller asks for the stay, in one currency. A price is only ever a source's own.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidates::Candidates;
use super::rooms::{self, Booking, Deal};
use super::{Brief, history};
use crate::domain::{
    Bulk, Cause, Claim, Failure, Gap, Money, Outcome, PriceSeen, Section, Sighting, Stay, folded,
};
use crate::engine::{Job, StepResult};
use crate::gateway::{Context, Sighted};
use crate::playbooks::counted;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::currency::Converter;
use crate::playbooks::travel::venues::{Venue, is_near};

pub const STEP: &str = "hotel-prices";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Price {
    pub provider: String,
    pub night: Decimal,
    pub stay: Decimal,
    pub currency: String,
    pub tax_included: Option<bool>,
    pub claim: Claim,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Prices {
    /// For each candidate, its sellers' prices: those in the mission's currency, the lowest first, and then any others.
    pub offers: Vec<Vec<Price>>,
    /// For each candidate, what was learnt of it on the way.
    pub sightings: Vec<Vec<Sighting>>,
    pub history: Option<Section>,
    pub rates_note: Option<String>,
}

fn per_night(total: Decimal, stay: &Stay) -> Decimal {
    (total / Decimal::from(stay.nights())).round_dp(2)
}

fn price(deal: &Deal<'_>, stay: &Stay, converter: &Converter, words: Words) -> Price {
    let (total, currency) = match converter.convert(deal.total(), deal.currency()) {
        Some(total) => (total, stay.currency.as_str()),
        None => (deal.total(), deal.currency()),
    };
    let mut shown = words.money(total, currency);
    if currency != deal.currency() {
        shown += &format!(" ({})", words.money(deal.total(), deal.currency()));
    }
    let tax = words.text(match deal.tax_included() {
        Some(true) => "tax_included",
        Some(false) => "tax_excluded",
        None => "tax_unstated",
    });
    let each = |booking: &Booking<'_>| {
        format!(
            "{} × {}",
            words.count(booking.count as usize, "room"),
            words.money(booking.each, deal.currency())
        )
    };
    let rooms = deal.0.iter().map(each).collect::<Vec<_>>().join(" + ");
    let night = per_night(total, stay);
    let text = words.say(
        if deal.is_by_room() { "price_of_rooms" } else { "price" },
        &[("night", &words.money(night, currency)), ("total", &shown), ("rooms", &rooms), ("tax", &tax)],
    );

    let first = deal.0[0].offer();
    let mut inputs = json!({"per_night": first.night, "total": first.stay, "currency": first.currency, "nights": stay.nights()});
    if deal.is_by_room() {
        inputs["rooms"] =
            deal.0.iter().map(|booking| json!({"count": booking.count, "each": booking.each})).collect();
    }
    let offers =
        deal.0.iter().flat_map(|booking| booking.sighting.quotes(&format!("offer {}", booking.place)));
    let formula = "the total, or a night × nights, summed over the rooms; × the exchange rate; ÷ nights";
    Price {
        provider: deal.seller(),
        night,
        stay: total,
        currency: currency.to_owned(),
        tax_included: deal.tax_included(),
        claim: Claim {
            quotes: offers.chain(converter.quotes(deal.currency())).collect(),
            link: first.link.clone(),
            ..Claim::computed(text, formula, inputs)
        },
    }
}

/// Each seller's price from Google Hotels, and trivago's for a hotel that nothing has priced.
async fn ask(
    context: &Context,
    brief: &Brief,
    candidates: &Candidates,
    hotel: &Venue,
) -> (Sighted, Vec<Gap>) {
    let (query, names, mut gaps) =
        (format!("{} {}", hotel.name, candidates.town), candidates.names(), Vec::new());
    let mut own = |asked: Outcome<Sighted>, subject: &str, is_sure: bool| {
        let mut sighted = asked.map_err(|failure| gaps.push(failure.about(subject))).unwrap_or_default();
        sighted.sightings.retain(|other| {
            is_sure
                || (is_near(other.listing.point, &candidates.locality)
                    && names
                        .is_same((&hotel.name, hotel.point()), (&other.listing.name, other.listing.point)))
        });
        // Of two that fit, either might be another branch.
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
    let (brief, candidates): (Brief, _) = (job.input()?, Candidates::of(&job)?);
    let (stay, mut prices, mut gaps, mut sources) = (&brief.stay, Prices::default(), Vec::new(), Vec::new());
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
