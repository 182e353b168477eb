//! One seller's price for the stay: converted to the mission's currency, and worded as a claim that cites the offer.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::rooms::{Booking, Deal};
use crate::domain::{Claim, Stay};
use crate::playbooks::travel::Words;
use crate::playbooks::travel::currency::Converter;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Price {
    pub provider: String,
    pub night: Decimal,
    pub stay: Decimal,
    pub currency: String,
    pub tax_included: Option<bool>,
    pub claim: Claim,
}

pub fn per_night(total: Decimal, stay: &Stay) -> Decimal {
    (total / Decimal::from(stay.nights())).round_dp(2)
}

pub fn price(deal: &Deal<'_>, stay: &Stay, converter: &Converter, words: Words) -> Price {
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
