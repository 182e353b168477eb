//! What each seller asks for the stay, in one currency. A price is only ever a source's own.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::candidates::Candidates;
use super::{Brief, history};
use crate::domain::{Bulk, Claim, Gap, Money, Offer, Outcome, PriceSeen, Section, Sighting, Stay, folded};
use crate::engine::{Job, StepResult};
use crate::gateway::{Context, Sighted};
use crate::playbooks::counted;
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

/// An offer's own amounts for a night and for the stay. Its total is what is paid, so that counts.
fn amounts(offer: &Offer, stay: &Stay) -> Option<(Decimal, Decimal)> {
    let nights = Decimal::from(stay.nights());
    let total = offer.stay.or(offer.night.map(|night| night * nights))?;
    Some(((total / nights).round_dp(2), total))
}

fn price(sighting: &Sighting, n: usize, stay: &Stay, converter: &Converter) -> Option<Price> {
    let offer = &sighting.listing.offers[n];
    let (_, own_total) = amounts(offer, stay)?;
    let (total, currency) = converter
        .convert(own_total, &offer.currency)
        .map_or((own_total, &offer.currency), |total| (total, &stay.currency));
    let (night, money) = ((total / Decimal::from(stay.nights())).round_dp(2), |amount, currency: &String| {
        Money { amount, currency: currency.clone() }
    });
    let original = if *currency == offer.currency {
        String::new()
    } else {
        format!(" ({})", money(own_total, &offer.currency))
    };
    let tax = match offer.tax_included {
        Some(true) => "tax included",
        Some(false) => "tax not included",
        None => "tax not stated",
    };
    let text = format!(
        "{} a night, {}{original} for the stay, {tax}",
        money(night, currency),
        money(total, currency)
    );
    let inputs = json!({"per_night": offer.night, "total": offer.stay, "currency": offer.currency, "nights": stay.nights()});
    let quotes = [sighting.quotes(&format!("offer {n}")), converter.quotes(&offer.currency)].concat();
    let claim = Claim {
        quotes,
        link: offer.link.clone(),
        ..Claim::computed(text, "the total, or a night × nights; × the exchange rate; ÷ nights", inputs)
    };
    Some(Price {
        provider: offer.provider.clone(),
        night,
        stay: total,
        currency: currency.clone(),
        tax_included: offer.tax_included,
        claim,
    })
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
        found = own(
            context.travel().google_hotels(&query, &brief.stay, None, token).await,
            "Google Hotels",
            token.is_some(),
        );
    }
    if hotel.sightings.iter().chain(&found.sightings).all(|sighting| sighting.listing.offers.is_empty()) {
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
    // A source's detailed prices replace the one that its list gave.
    let priced: Vec<Vec<&Sighting>> = candidates
        .hotels
        .iter()
        .zip(&prices.sightings)
        .map(|(hotel, new)| {
            hotel
                .sightings
                .iter()
                .filter(|old| new.iter().all(|new| new.by != old.by || new.listing.offers.is_empty()))
                .chain(new)
                .collect()
        })
        .collect();
    let (place, offers) = (folded(&candidates.town), |hotel: usize| {
        priced[hotel].iter().flat_map(|sighting| &sighting.listing.offers)
    });
    let seen = candidates
        .hotels
        .iter()
        .enumerate()
        .flat_map(|(n, hotel)| offers(n).map(move |offer| (hotel, offer)))
        .filter_map(|(hotel, offer)| {
            let price = Money { amount: amounts(offer, stay)?.0, currency: offer.currency.clone() };
            Some(PriceSeen {
                hotel: hotel.name.clone(),
                place: place.clone(),
                point: hotel.point(),
                provider: offer.provider.clone(),
                price,
                on: job.today(),
                check_in: Some(stay.check_in),
                party: Some(stay.party()),
            })
        });
    let mut seen: Bulk<PriceSeen> = seen.chain(brief.own_prices.iter().cloned()).collect::<Vec<_>>().into();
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
    for sightings in &priced {
        let mut own: Vec<Price> = sightings
            .iter()
            .flat_map(|sighting| {
                (0..sighting.listing.offers.len()).filter_map(|n| price(sighting, n, stay, &converter))
            })
            .collect();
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
    prices.rates_note = converter.note();
    sources.extend(converter.source());
    let note = format!("Found {}", counted(prices.offers.iter().map(Vec::len).sum(), "price"));
    context.narrate(&note).await;
    Ok(StepResult { sources, ..StepResult::new(note, prices, gaps) })
}
