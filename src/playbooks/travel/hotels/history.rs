//! A night's price now, against what it has been.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::NaiveDate;
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::json;

use super::candidates::Candidates;
use super::prices::Price;
use crate::domain::{
    Block, Chart, Claim, Document, Money, Origin, PriceSeen, Section, SectionKind, Series, Source, Stay,
};
use crate::engine::Job;
use crate::playbooks::counted;
use crate::playbooks::travel::currency::Converter;

/// Fewer earlier days than this say nothing of what is usual.
const LEAST_DAYS: usize = 3;
const HALF_LIFE_DAYS: f64 = 30.;
/// In percent a month.
const STEADY: f64 = 2.;
/// A shorter history says nothing of a month.
const TREND_DAYS: i64 = 14;
const MOST_LINES: usize = 3;

#[derive(Debug, PartialEq, Serialize)]
struct Statistics {
    min: Decimal,
    max: Decimal,
    median: Decimal,
    /// The mean in which older days count less.
    usual: Decimal,
    /// In percent of the usual price: the change in 30 days, and how far below it the price now is.
    #[serde(rename = "trend_percent_per_month")]
    trend: f64,
    #[serde(rename = "discount_percent")]
    discount: f64,
}

/// `days` has each earlier day's lowest price.
fn statistics(days: &BTreeMap<NaiveDate, Decimal>, (today, now): (NaiveDate, Decimal)) -> Option<Statistics> {
    let mut sorted: Vec<Decimal> = days.values().copied().collect();
    sorted.sort();
    let newest = *days.keys().next_back().filter(|_| days.len() >= LEAST_DAYS)?;
    let point = |day: NaiveDate, price: Decimal| {
        // Ages are counted from the newest day, so that the weights of an old history do not all vanish.
        let age = (newest - day).num_days() as f64;
        (0.5_f64.powf(age.max(0.) / HALF_LIFE_DAYS), -age, f64::try_from(price).unwrap_or_default())
    };
    let mean = |points: &[(f64, f64, f64)], of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|(weight, x, y)| weight * of(*x, *y)).sum::<f64>()
            / points.iter().map(|point| point.0).sum::<f64>()
    };
    let mut points: Vec<_> = days.iter().map(|(day, price)| point(*day, *price)).collect();
    let usual = mean(&points, &|_, y| y);
    points.push(point(today, now));
    let (middle_x, middle_y) = (mean(&points, &|x, _| x), mean(&points, &|_, y| y));
    let slope = mean(&points, &|x, y| (x - middle_x) * (y - middle_y))
        / mean(&points, &|x, _| (x - middle_x).powi(2));
    let percent = |amount: f64| (amount / usual * 100.).round();
    Some(Statistics {
        min: *sorted.first()?,
        max: *sorted.last()?,
        median: (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / Decimal::TWO,
        usual: Decimal::try_from(usual).ok()?.round_dp(2),
        trend: percent(slope * 30.),
        discount: percent(usual - point(today, now).2),
    })
}

/// One hotel's prices, and its price now with the day of that.
pub struct Past<'a> {
    pub name: &'a str,
    pub seen: Vec<&'a PriceSeen>,
    pub now: (NaiveDate, Decimal),
    pub caveat: &'a str,
}

pub fn of_candidates(
    job: &Job,
    candidates: &Candidates,
    stay: &Stay,
    offers: &[Vec<Price>],
    seen: &[PriceSeen],
    converter: &Converter,
) -> (Option<Section>, Option<Arc<Source>>) {
    let (names, party, today) = (candidates.names(), stay.party(), job.today());
    let mut by_hotel: BTreeMap<&str, Vec<&PriceSeen>> = BTreeMap::new();
    seen.iter()
        .filter(|seen| seen.party.as_ref().is_none_or(|own| *own == party))
        .for_each(|seen| by_hotel.entry(&seen.hotel).or_default().push(seen));
    let pasts = candidates.hotels.iter().zip(offers).filter_map(|(hotel, offers)| {
        let now = offers.first().filter(|price| price.currency == stay.currency)?.night;
        let has_twin = candidates
            .hotels
            .iter()
            .filter(|other| names.is_same((&hotel.name, None), (&other.name, None)))
            .count()
            > 1;
        let is_here = |seen: &&PriceSeen| {
            seen.point
                .zip(hotel.point())
                .map_or(!has_twin, |(a, b)| names.is_same((&seen.hotel, Some(a)), (&hotel.name, Some(b))))
        };
        let named = by_hotel.iter().filter(|(name, _)| {
            hotel.sightings.iter().any(|known| names.is_same((name, None), (&known.listing.name, None)))
        });
        let all: Vec<&PriceSeen> = named.flat_map(|(_, seen)| seen.iter().copied()).filter(is_here).collect();
        let same_dates: Vec<&PriceSeen> =
            all.iter().copied().filter(|seen| seen.check_in.is_none_or(|day| day == stay.check_in)).collect();
        let is_enough = same_dates.len() == all.len()
            || same_dates
                .iter()
                .map(|seen| seen.on)
                .filter(|day| *day < today)
                .collect::<std::collections::BTreeSet<_>>()
                .len()
                >= LEAST_DAYS;
        let (seen, caveat) =
            if is_enough { (same_dates, "") } else { (all, " Some of those prices were for other dates.") };
        Some(Past { name: &hotel.name, seen, now: (today, now), caveat })
    });
    section(job, pasts.collect(), &stay.currency, converter)
}

/// The section, and the table of observations that it cites.
pub fn section(
    job: &Job,
    mut pasts: Vec<Past<'_>>,
    currency: &str,
    converter: &Converter,
) -> (Option<Section>, Option<Arc<Source>>) {
    pasts
        .iter_mut()
        .for_each(|past| past.seen.sort_by_key(|seen| (seen.on, &seen.provider, seen.price.amount)));
    let rows = pasts.iter().flat_map(|past| &past.seen).map(|seen| {
        vec![seen.hotel.clone(), seen.on.to_string(), seen.provider.clone(), seen.price.to_string()]
    });
    let table = Document::table(
        "Your history of prices".to_owned(),
        &["hotel", "seen on", "seller", "a night"],
        rows,
    );
    let source = Arc::new(Source::new(
        "corrobora:prices".to_owned(),
        Origin::Service("price history".to_owned()),
        table,
        job.now,
    ));
    let (mut claims, mut series, mut short, mut row) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let money = |amount| Money { amount, currency: currency.to_owned() };
    for Past { name, seen, now, caveat } in &pasts {
        let mut days = BTreeMap::new();
        for (day, price) in seen
            .iter()
            .filter(|seen| seen.on < now.0)
            .filter_map(|seen| Some((seen.on, converter.convert(seen.price.amount, &seen.price.currency)?)))
        {
            days.entry(day).and_modify(|lowest: &mut Decimal| *lowest = price.min(*lowest)).or_insert(price);
        }
        let quotes = source.rows(row..row + seen.len()).into_iter().collect();
        row += seen.len();
        let Some(found) = statistics(&days, *now) else {
            short.push(format!("{name} ({})", days.len()));
            continue;
        };
        let against = if found.discount == 0. {
            "at".to_owned()
        } else {
            format!("{}% {}", found.discount.abs(), if found.discount > 0. { "below" } else { "above" })
        };
        let trend = if days.keys().next().is_none_or(|first| (now.0 - *first).num_days() < TREND_DAYS) {
            "too soon to tell a trend".to_owned()
        } else if found.trend.abs() < STEADY {
            "steady".to_owned()
        } else {
            format!(
                "{} by about {}% a month",
                if found.trend > 0. { "rising" } else { "falling" },
                if found.trend < 0. { found.trend.abs().min(100.) } else { found.trend }
            )
        };
        let text = format!(
            "{name}: {} a night on {} is {against} its usual {}. Over {} it ran from {} to {}, with a median of {}, and it is {trend}.{caveat}",
            money(now.1),
            now.0,
            money(found.usual),
            counted(days.len(), "earlier day"),
            money(found.min),
            money(found.max),
            money(found.median)
        );
        claims.push(Claim {
            quotes,
            ..Claim::computed(
                text,
                "each day's lowest price; a day counts half as much for each 30 days of age",
                json!({"hotel": name, "per_night": now.1, "history": found}),
            )
        });
        series.push(Series {
            name: (*name).to_owned(),
            points: days
                .into_iter()
                .chain([*now])
                .map(|(day, price)| (day, price.try_into().unwrap_or_default()))
                .collect(),
        });
    }
    let has_history = !claims.is_empty();
    if !short.is_empty() {
        let text = match has_history {
            true => format!(
                "There is too little history, of fewer than {LEAST_DAYS} earlier days, for: {}.",
                short.join(", ")
            ),
            false => format!(
                "There is too little history to tell whether these prices are low: that takes {LEAST_DAYS} earlier days. Each run or refresh adds one, and --prices FILE imports more."
            ),
        };
        claims.push(Claim::computed(text, "count of earlier days with a price", json!({"hotels": short})));
    }
    let mut section = Section::new(SectionKind::History, "Price history").with_list(claims);
    series.truncate(MOST_LINES);
    section.blocks.extend(has_history.then(|| {
        Block::Chart(Chart { title: format!("The lowest price of a night, in {currency}"), series })
    }));
    ((!pasts.is_empty()).then_some(section), has_history.then_some(source))
}

#[test]
fn older_days_count_less_and_two_days_are_too_few() {
    let day = |n| NaiveDate::from_yo_opt(2026, n).unwrap();
    let days =
        |prices: &[(u32, i32)]| prices.iter().map(|(n, price)| (day(*n), Decimal::from(*price))).collect();
    let found = statistics(&days(&[(1, 400), (31, 200), (61, 100)]), (day(62), 90.into())).unwrap();
    // (400 / 4 + 200 / 2 + 100) / 1.75
    assert_eq!(
        (found.min, found.median, found.max, found.usual.to_string().as_str(), found.discount),
        (100.into(), 200.into(), 400.into(), "171.43", 48.)
    );
    assert!(found.trend < -50. && statistics(&days(&[(1, 400), (2, 200)]), (day(3), 90.into())).is_none());
}
